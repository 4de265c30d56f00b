//! One figure that is asked for, and the ways in which it may be written.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::Table;
use crate::{
    exercise::typed,
    experiment::{Figures, agrees},
    fault::{Fault, Result, excerpt},
    strict_toml,
};

const VERDICTS: [&str; 3] = ["correct", "wrong", "unproven"];

#[derive(Deserialize)]
struct Own<T> {
    ask: T,
}

pub struct Question {
    pub label: String,
    pub path: String,
    pub value: Value,
    /// The value as a sentence has it.
    pub written: String,
}

/// Takes out each label and its figure, in the author's order.
pub fn read_asked(text: &str, table: &mut Table) -> Result<Vec<(String, String)>> {
    let own = strict_toml::take(text, table, &["ask"])?;
    if !own.get_ref().get("ask").is_some_and(|ask| ask.get_ref().is_table()) {
        let Own::<Vec<String>> { ask } = strict_toml::from_table(text, own)?;
        return Ok(ask.into_iter().map(|path| (path.clone(), path)).collect());
    }
    let Own::<IndexMap<String, String>> { ask } = strict_toml::from_table(text, own)?;
    Ok(ask.into_iter().collect())
}

impl Question {
    pub fn new(label: String, path: String, figures: &Figures) -> Result<Self> {
        let value = figures.get(&path.split('.').map(str::trim).collect::<Vec<_>>())?.clone();
        // A figure that is absent, such as a first swap that never came, can be predicted too.
        let value = if value.is_null() { Value::from("none") } else { value };
        let written = if value == "none" { String::new() } else { figures.quote(&path)? };
        let written = if written.is_empty() { "none".to_owned() } else { written };
        Ok(Self { label, path, value, written })
    }

    pub fn is_answered_by(&self, said: &str) -> Result<bool> {
        let unreadable = |what: &str| {
            let help = format!("`{}` is {what}", self.label);
            Fault::new(format!("`{}` is not {what}", excerpt(said)), help)
        };
        let said_words = words(said);
        match &self.value {
            Value::Number(_) => {
                let number =
                    one_number(said).ok_or_else(|| unreadable("a number, such as 12 or 1.75"))?;
                Ok(agrees(&Value::from(number), &self.value))
            }
            Value::String(sum) if sum.parse::<u64>().is_ok() => {
                let number = said_words.concat().replace('_', "").parse::<u64>();
                Ok(number.map_err(|_| unreadable("a whole number"))?.to_string() == *sum)
            }
            Value::String(verdict) if VERDICTS.contains(&&**verdict) => match &said_words[..] {
                [word] if VERDICTS.contains(&&**word) => Ok(word == verdict),
                _ => Err(unreadable("correct, wrong or unproven")),
            },
            Value::Bool(truth) => match &*said_words.concat() {
                "true" | "yes" | "y" => Ok(*truth),
                "false" | "no" | "n" => Ok(!truth),
                _ => Err(unreadable("yes or no")),
            },
            _ if said_words.is_empty() => Ok(self.written == "none"),
            Value::Array(items)
                if items.iter().any(Value::is_number) && !are_numbers(&said_words) =>
            {
                Err(unreadable("a list of numbers, such as 2 0 1"))
            }
            _ => Ok(said_words == words(&self.written)),
        }
    }

    pub fn form(&self) -> &'static str {
        match &self.value {
            Value::Number(_) => "a number",
            Value::Bool(_) => "yes or no",
            Value::Array(_) => "a list, or none",
            Value::String(text) if text.parse::<u64>().is_ok() => "a number",
            _ => "a word",
        }
    }
}

/// A unit may follow it, as in `9 cycles`. A second guess may not.
fn one_number(text: &str) -> Option<f64> {
    let (number, unit) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let number = number
        .trim_matches(['"', '\'', '`', '*', '%'])
        .trim_end_matches(['.', ','])
        .parse::<f64>()
        .ok();
    number.filter(|number| number.is_finite() && !unit.contains(char::is_numeric))
}

fn are_numbers(words: &[String]) -> bool {
    words == ["none"] || words.iter().all(|word| word.parse::<f64>().is_ok())
}

fn words(text: &str) -> Vec<String> {
    let text = typed::without_arrows(&typed::plain(text)).to_lowercase();
    let words = text.split(|c: char| c.is_whitespace() || ",;[](){}\"'`*".contains(c));
    let words = words.map(|word| word.trim_end_matches('.'));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
