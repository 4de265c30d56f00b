//! What a survey asks for.

use serde::Deserialize;
use toml::{Spanned, de::DeTable};

use crate::{
    experiment::{KeyLines, names::UpTo, schedule},
    fault::{Fault, Result},
    lab::generate::Shape,
    strict_toml,
};

const MOST_BLOCKS: usize = 10_000;
const MOST_SIZE: usize = 500;
const MOST_INSTRUCTIONS: usize = 200_000;

pub const SHAPE_KEYS: [&str; 6] = ["size", "memory", "multiplies", "traps", "reuse", "reach"];
/// Of a scheduling request's keys, those that are about one particular kernel.
const FOREIGN_KEYS: [&str; 13] = [
    "kernel",
    "source",
    "order",
    "orders",
    "input",
    "restrict",
    "adjacent",
    "output",
    "isa",
    "function",
    "emit",
    "against",
    "against_source",
];
const DEFAULT_SCHEDULERS: [&str; 5] = ["index", "height", "dragon", "cycle", "backward"];

#[derive(Clone, Debug)]
pub struct Request {
    pub blocks: usize,
    /// That of the first block; each next block has the next seed.
    pub seed: u32,
    pub shape: Shape,
    /// What is done with each block.
    pub each: schedule::Request,
}

#[derive(Deserialize)]
struct Written {
    blocks: Option<UpTo<MOST_BLOCKS>>,
    #[serde(default)]
    seed: u32,
    size: Option<UpTo<MOST_SIZE>>,
    memory: Option<Share>,
    multiplies: Option<Share>,
    traps: Option<Share>,
    reuse: Option<Share>,
    reach: Option<UpTo<MOST_SIZE>>,
}

#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Share(f64);

impl TryFrom<f64> for Share {
    type Error = String;

    fn try_from(share: f64) -> Result<Self, String> {
        let complaint = || format!("expected a share from 0 to 1, such as 0.25, not {share}");
        (0.0..=1.0).contains(&share).then_some(Self(share)).ok_or_else(complaint)
    }
}

impl Request {
    /// `table` is all or part of `text`.
    pub fn read(text: &str, mut table: Spanned<DeTable<'_>>) -> Result<Self> {
        let lines = KeyLines::of(text, table.get_ref());
        if let Some(key) = FOREIGN_KEYS.into_iter().find(|&key| table.get_ref().contains_key(key)) {
            let message = format!("a survey makes its own blocks, so it has no `{key}`");
            return Err(lines.place(key)(Fault::new(message, "remove it")));
        }
        let own_keys = [&["blocks", "seed"], &SHAPE_KEYS[..]].concat();
        let own = strict_toml::take(text, &mut table, &own_keys)?;
        let written: Written = strict_toml::from_table(text, own)?;
        let (blocks, shape) = (written.blocks.map_or(100, |it| it.0), written.shape());
        let mut each = schedule::Request::read(text, table)?;
        if (blocks * shape.size as usize).saturating_mul(each.unroll.unwrap_or(1))
            > MOST_INSTRUCTIONS
        {
            let message = format!("the blocks have over {MOST_INSTRUCTIONS} instructions in all");
            return Err(lines.place("blocks")(Fault::new(
                message,
                "ask for fewer or smaller ones",
            )));
        }
        each.schedulers.get_or_insert_with(|| DEFAULT_SCHEDULERS.map(str::to_owned).to_vec());
        Ok(Self { blocks, seed: written.seed, shape, each })
    }
}

impl Written {
    fn shape(&self) -> Shape {
        let usual = Shape::default();
        let count = |it: Option<UpTo<MOST_SIZE>>, usual| it.map_or(usual, |it| it.0 as u32);
        let share = |it: &Option<Share>, usual| it.as_ref().map_or(usual, |it| it.0);
        Shape {
            size: count(self.size, usual.size),
            memory: share(&self.memory, usual.memory),
            multiplies: share(&self.multiplies, usual.multiplies),
            traps: share(&self.traps, usual.traps),
            reuse: share(&self.reuse, usual.reuse),
            reach: count(self.reach, usual.reach),
        }
    }
}
