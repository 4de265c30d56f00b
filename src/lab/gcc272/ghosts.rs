//! The search for one ghost that makes a wanted output possible.

use std::collections::BTreeSet;

use rayon::prelude::*;
use smallvec::smallvec;

use super::{Census, Wanted, census};
use crate::lab::{
    block::{Block, Class, Instruction, Op, Operand, Reg},
    isa::GHOST,
};

/// However many ghosts share the limit, each is tried on this many orders.
const LEAST_ORDERS: u32 = 100;

pub struct Ghost {
    pub register: Reg,
    /// The instruction that it is written before, or the block's length.
    pub before: u32,
    /// In its examples the ghost's index is the block's length.
    pub census: Census,
}

/// The ghosts with which some source order gives what is wanted, the most reliable first, and how
/// many were tried.
pub fn helpful_ghosts(block: &Block, wanted: &Wanted, limit: u32) -> (Vec<Ghost>, usize) {
    let places = places(block);
    let limit = share_of(limit, places.len());
    let try_ghost = |&(before, register): &(u32, Reg)| {
        let mut haunted = block.clone();
        haunted.instructions.push(ghost(register));
        let mut written = block.source_order();
        written.insert(before as usize, block.len() as u32);
        Ghost { register, before, census: census(&haunted, written, wanted, limit) }
    };
    let mut ghosts: Vec<_> =
        places.par_iter().map(try_ghost).filter(|g| g.census.hits > 0).collect();
    let share = |ghost: &Ghost| f64::from(ghost.census.hits) / f64::from(ghost.census.orders);
    ghosts.sort_by(|one, other| share(other).total_cmp(&share(one)));
    (ghosts, places.len())
}

/// The most orders that [`helpful_ghosts`] tries, given the census without a ghost.
pub fn most_ghost_orders(block: &Block, plain: &Census, limit: u32) -> usize {
    let places = places(block).len();
    places * (share_of(limit, places) as usize).min(plain.orders as usize * (block.len() + 1))
}

fn share_of(limit: u32, ghosts: usize) -> u32 {
    (2 * limit / ghosts.max(1) as u32).max(LEAST_ORDERS)
}

/// For each register: before each instruction that reads it, and after the last that names it.
/// No asm can be tied to HI or LO, or follow a closing branch.
fn places(block: &Block) -> Vec<(u32, Reg)> {
    let (mut places, mut named) = (BTreeSet::new(), BTreeSet::new());
    for (index, instruction) in block.instructions.iter().enumerate().rev() {
        let index = index as u32;
        let closes = matches!(instruction.op, Op::Barrier) && index as usize + 1 == block.len();
        for reg in instruction.reads().chain(instruction.defs.iter().copied()) {
            if named.insert(reg) && !closes {
                places.insert((index + 1, reg));
            }
        }
        places.extend(instruction.reads().map(|reg| (index, reg)));
    }
    let is_hi_or_lo = |reg| {
        let name = block.name(reg).trim_start_matches('$');
        name.eq_ignore_ascii_case("hi") || name.eq_ignore_ascii_case("lo")
    };
    places.into_iter().filter(|&(_, reg)| !is_hi_or_lo(reg)).collect()
}

fn ghost(register: Reg) -> Instruction {
    Instruction {
        defs: [register].into_iter().collect(),
        operands: smallvec![Operand::Reg(register)],
        text: GHOST.into(),
        ..Instruction::bare(GHOST, Op::Mov, Class::Default)
    }
}
