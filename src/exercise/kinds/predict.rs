//! `predict`: give figures of an experiment before seeing it.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::{Given, Table, Task, own_builds, section};
use crate::{
    exercise::{
        grade::{Grade, Mark, Remark},
        posed::{Posed, fenced},
        typed,
    },
    experiment::{Experiment, Figures, Report, Request, Setting, agrees, schedule},
    fault::{Fault, Result, excerpt},
    plural::counted,
    strict_toml,
};

const HOW: &str = "Write each figure after its name, one a line: `name = value`.";

const VERDICTS: [&str; 3] = ["correct", "wrong", "unproven"];

#[derive(Deserialize)]
struct Own<T> {
    ask: T,
}

#[derive(Deserialize)]
struct Options {
    #[serde(default)]
    own_builds: bool,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct NoGoal {}

struct Question {
    label: String,
    path: String,
    value: Value,
    /// The value as a sentence has it.
    written: String,
}

pub struct Predict {
    statement: String,
    questions: Vec<Question>,
    has_room: bool,
    /// Whether an answer may bring two builds of its own.
    own_builds: bool,
    /// Shown once all is right.
    report: Arc<Report>,
}

impl Predict {
    pub(super) fn new<'a>(given: &Given<'a>, mut table: Table<'a>) -> Result<Self> {
        given.goal::<NoGoal>()?;
        let text = given.text;
        let asked = read_asked(text, &mut table)?;
        let Options { own_builds } =
            strict_toml::from_table(text, strict_toml::take(text, &mut table, &["own_builds"])?)?;
        let request = match section(text, &mut table, "experiment")? {
            Some(request) => strict_toml::from_table::<NoGoal>(text, table).map(|_| request)?,
            None => table,
        };
        let written = strict_toml::from_table(text, request.clone())?;
        let mut experiment = Experiment::from_table(text, request)?;
        let mut posed = None;
        if let Request::Schedule(request) = &mut experiment.request {
            given.supply(request)?;
            // The learner is to work out what these two do.
            let plain = schedule::Request { rename: false, unroll: None, ..*request.clone() };
            // Two builds, or a file of several blocks, are shown as they are. Any other fault comes
            // up again below.
            posed = Posed::load(plain, given.setting).ok().filter(|_| request.against.is_none());
        }
        let has_room =
            posed.as_ref().is_some_and(|it| it.checker().is_ok_and(|it| !it.graph.is_forced()));
        let report = Arc::new(experiment.run(given.setting)?);
        let figures = report.figures();
        if let Some(fault) = figures.refute(&experiment.expect).into_iter().next() {
            return Err(fault);
        }
        if asked.is_empty() {
            return Err(given.refuse(
                "ask",
                "nothing is asked",
                "name a figure: [\"critical_path\"]",
            ));
        }
        if own_builds && !matches!(*report, Report::Against(_)) {
            let help = "give a second build as `against`, or leave this key out";
            return Err(given.refuse("own_builds", "no two builds are compared", help));
        }
        let question = |(label, path)| Question::new(label, path, &figures);
        let questions = asked.into_iter().map(question).collect::<Result<_>>();
        Ok(Self {
            report,
            statement: statement(posed, written, given.setting)?,
            has_room,
            own_builds,
            questions: questions.map_err(given.lines.place("ask"))?,
        })
    }

    /// The same questions, asked of another report.
    fn about(&self, report: Report) -> Result<Self> {
        let figures = report.figures();
        let again = |it: &Question| Question::new(it.label.clone(), it.path.clone(), &figures);
        let questions = self.questions.iter().map(again).collect::<Result<_>>()?;
        let (statement, report) = (String::new(), Arc::new(report));
        Ok(Self { statement, questions, report, has_room: true, own_builds: false })
    }

    /// For each question, its line and what that says. Lines without a name answer in turn.
    fn parse<'a>(&self, answer: &'a str) -> Result<Vec<(usize, &'a str)>> {
        let mut replies = vec![None; self.questions.len()];
        for (turn, (line, text)) in typed::statements(answer).enumerate() {
            let (at, said) = match text.rsplit_once(['=', ':']) {
                Some((label, said)) => {
                    (self.asked(label).map_err(|f| f.at_line(line))?, said.trim())
                }
                None => (turn, text),
            };
            let blank = ["", "?"].contains(&said);
            match replies.get_mut(at) {
                Some(reply @ None) => *reply = Some((line, said)).filter(|_| !blank),
                _ => return Err(Fault::new("this line answers no new question", HOW).at_line(line)),
            }
        }
        let answered = |(reply, question): (Option<_>, &Question)| {
            reply.ok_or_else(|| Fault::new(format!("`{}` has no value yet", question.label), HOW))
        };
        replies.into_iter().zip(&self.questions).map(answered).collect()
    }

    /// The question with this label, or the only one whose label ends so.
    fn asked(&self, label: &str) -> Result<usize> {
        let key = |text: &str| typed::squeezed(text).replace(['_', '-', '.', '"'], "");
        let keys: Vec<String> =
            self.questions.iter().map(|question| key(&question.label)).collect();
        let ending: Vec<usize> =
            (0..keys.len()).filter(|&at| keys[at].ends_with(&key(label))).collect();
        let only = (ending.len() == 1).then(|| ending[0]);
        keys.iter().position(|known| *known == key(label)).or(only).ok_or_else(|| {
            Fault::unknown("figure", label.trim(), self.questions.iter().map(|it| &*it.label))
        })
    }
}

/// The code, and then the rest of the request.
fn statement(posed: Option<Posed>, mut request: toml::Table, setting: &Setting) -> Result<String> {
    let mut parts = Vec::from_iter(posed.map(|posed| posed.statement(true)));
    let said = if parts.is_empty() { &[][..] } else { &["kernel", "source", "machine", "isa"] };
    request.retain(|key, _| !said.contains(&key) && !["expect", "name", "show"].contains(&key));
    for key in ["kernel", "assembly", "against"] {
        if let Some(toml::Value::String(path)) = request.remove(key) {
            parts.push(format!("`{path}`:\n\n{}", fenced("", &setting.read(&path)?.1)));
        }
    }
    if !request.is_empty() {
        parts.push(format!("The experiment:\n\n{}", fenced("toml", &request.to_string())));
    }
    Ok(parts.join("\n"))
}

/// Takes out each label and its figure, in the author's order.
fn read_asked(text: &str, table: &mut Table) -> Result<Vec<(String, String)>> {
    let own = strict_toml::take(text, table, &["ask"])?;
    if !own.get_ref().get("ask").is_some_and(|ask| ask.get_ref().is_table()) {
        let Own::<Vec<String>> { ask } = strict_toml::from_table(text, own)?;
        return Ok(ask.into_iter().map(|path| (path.clone(), path)).collect());
    }
    let Own::<IndexMap<String, String>> { ask } = strict_toml::from_table(text, own)?;
    Ok(ask.into_iter().collect())
}

impl Question {
    fn new(label: String, path: String, figures: &Figures) -> Result<Self> {
        let value = figures.get(&path.split('.').map(str::trim).collect::<Vec<_>>())?.clone();
        // A figure that is absent, such as a first swap that never came, can be predicted too.
        let value = if value.is_null() { Value::from("none") } else { value };
        let written = if value == "none" { String::new() } else { figures.quote(&path)? };
        let written = if written.is_empty() { "none".to_owned() } else { written };
        Ok(Self { label, path, value, written })
    }

    fn is_answered_by(&self, said: &str) -> Result<bool> {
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
            _ => Ok(said_words == words(&self.written)),
        }
    }

    fn form(&self) -> &'static str {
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
    let number = number.trim_matches(['"', '%']).trim_end_matches('.').parse::<f64>().ok();
    number.filter(|number| number.is_finite() && !unit.contains(char::is_numeric))
}

fn words(text: &str) -> Vec<String> {
    let text = typed::without_arrows(text).to_lowercase();
    let words = text.split(|c: char| c.is_whitespace() || ",;[](){}\"'`".contains(c));
    let words = words.map(|word| word.trim_end_matches('.'));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl Task for Predict {
    fn statement(&self) -> String {
        match self.own_builds {
            true => format!("{}\n{}\n", self.statement, own_builds::HOW),
            false => self.statement.clone(),
        }
    }

    fn goal(&self) -> String {
        let labels: Vec<_> = self.questions.iter().map(|it| format!("`{}`", it.label)).collect();
        format!("Predict, without running it: {}.", labels.join(", "))
    }

    fn how(&self) -> String {
        let asks = |is: fn(&Value) -> bool| self.questions.iter().any(|it| is(&it.value));
        let fraction = asks(Value::is_f64).then_some("Give a fraction to two decimals.");
        let list = asks(Value::is_array).then_some("Write a list with spaces or commas.");
        [Some(HOW), fraction, list].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn starter(&self) -> String {
        self.questions.iter().map(|it| format!("{} = ?    # {}\n", it.label, it.form())).collect()
    }

    fn solution(&self) -> Result<String> {
        Ok(self.questions.iter().map(|it| format!("{} = {}\n", it.label, it.written)).collect())
    }

    fn grade(&self, answer: &str) -> Result<Grade> {
        if self.own_builds
            && let Some((figures, report)) = own_builds::split(answer)?
        {
            return self.about(report)?.grade(&figures);
        }
        let mut remarks = Vec::new();
        for (question, (line, said)) in self.questions.iter().zip(self.parse(answer)?) {
            let is_right = question.is_answered_by(said).map_err(|fault| fault.at_line(line))?;
            let (label, said) = (&question.label, excerpt(said));
            remarks.push(match is_right {
                true => Remark::new(Mark::Right, format!("`{label}` is {}.", question.written)),
                false => Remark::wrong(format!("`{label}` is not {said}.")),
            });
        }
        let right = remarks.iter().filter(|remark| remark.mark == Mark::Right).count();
        let summary = format!("{right} of {} right.", counted(remarks.len(), "figure"));
        let grade = match right == remarks.len() {
            true => Grade { report: Some(self.report.clone()), ..Grade::pass(summary) },
            false => Grade::fail(right as f64 / remarks.len() as f64, summary),
        };
        Ok(Grade { feedback: remarks, ..grade }.with("right", right))
    }

    fn has_room(&self) -> bool {
        self.has_room
    }
}
