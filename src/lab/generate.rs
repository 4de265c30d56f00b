//! Random kernels, as text. A shape and a seed give the same one on every platform.

use std::fmt::{self, Write};

use super::random::Random;

/// What a generated kernel is like. A share is a number from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Shape {
    /// Instructions.
    pub size: u32,
    /// The share of instructions that are loads or stores.
    pub memory: f64,
    /// The share of the arithmetic that multiplies.
    pub multiplies: f64,
    /// The share of accesses that meet an earlier one, or may.
    pub traps: f64,
    /// The share of results that overwrite a name in use.
    pub reuse: f64,
    /// An operand is one of this many latest results: few make chains, many a wide graph.
    pub reach: u32,
}

impl Default for Shape {
    fn default() -> Self {
        Self { size: 20, memory: 0.35, multiplies: 0.25, traps: 0.2, reuse: 0.0, reach: 6 }
    }
}

/// One instruction a line. Addresses are off `p`, and those of some traps off `q`.
pub fn kernel(shape: &Shape, seed: u64) -> String {
    let mut writer = Writer {
        shape,
        random: Random::with_seed(seed),
        results: Vec::new(),
        names: 0,
        loaded: Vec::new(),
        stored: Vec::new(),
    };
    let mut text = String::new();
    for _ in 0..shape.size {
        writer.instruction(&mut text).expect("a string takes any text");
    }
    text
}

struct Writer<'a> {
    shape: &'a Shape,
    random: Random,
    /// The name that each result so far went to.
    results: Vec<u32>,
    names: u32,
    /// The offsets of the loads so far, and of the stores.
    loaded: Vec<u32>,
    stored: Vec<u32>,
}

impl Writer<'_> {
    /// The order of the draws is fixed: it makes each student's problem.
    fn instruction(&mut self, text: &mut String) -> fmt::Result {
        if self.happens(self.shape.memory) {
            if !self.results.is_empty() && self.happens(0.35) {
                let (base, offset) = self.address(true);
                return writeln!(text, "st [{base}+{offset}], v{}", self.operand());
            }
            let (base, offset) = self.address(false);
            return writeln!(text, "v{} = ld [{base}+{offset}]", self.destination());
        }
        if self.results.is_empty() || self.happens(0.1) {
            let number = self.number();
            return writeln!(text, "v{} = mov {number}", self.destination());
        }
        let (opcode, left) = (self.opcode(), self.operand());
        let (prefix, right) = match self.operand() {
            right if right != left && !self.happens(0.25) => ("v", right),
            _ => ("", self.number()),
        };
        writeln!(text, "v{} = {opcode} v{left}, {prefix}{right}", self.destination())
    }

    fn opcode(&mut self) -> &'static str {
        match self.happens(self.shape.multiplies) {
            true => "mul",
            false => ["add", "add", "sub", "xor"][self.random.u32(0..4) as usize],
        }
    }

    fn happens(&mut self, share: f64) -> bool {
        f64::from(self.random.u32(0..1000)) < share * 1000.0
    }

    fn number(&mut self) -> u32 {
        self.random.u32(2..100)
    }

    fn operand(&mut self) -> u32 {
        recent(&mut self.random, &self.results, self.shape.reach)
    }

    fn destination(&mut self) -> u32 {
        let name = if !self.results.is_empty() && self.happens(self.shape.reuse) {
            recent(&mut self.random, &self.results, self.shape.reach.saturating_mul(2))
        } else {
            self.names += 1;
            self.names - 1
        };
        self.results.push(name);
        name
    }

    /// A slot of its own or, as a trap, that of a recent access of the other kind: exactly, in
    /// part, or through another pointer.
    fn address(&mut self, is_store: bool) -> (&'static str, u32) {
        let mut base = "p";
        let mut offset = 16 * (self.loaded.len() + self.stored.len()) as u32;
        let is_trap = self.happens(self.shape.traps);
        let others = if is_store { &self.loaded } else { &self.stored };
        if is_trap && !others.is_empty() {
            offset = recent(&mut self.random, others, 3) / 16 * 16;
            match self.random.u32(0..6) {
                0 => base = "q",
                1 => offset += 4,
                _ => {}
            }
        }
        (if is_store { &mut self.stored } else { &mut self.loaded }).push(offset);
        (base, offset)
    }
}

/// One of the last `reach` of `items`. Drawn as a `u32`, since a `usize` differs between platforms.
fn recent(random: &mut Random, items: &[u32], reach: u32) -> u32 {
    items[items.len() - 1 - random.u32(0..reach.clamp(1, items.len() as u32)) as usize]
}
