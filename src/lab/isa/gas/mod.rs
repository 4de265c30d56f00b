//! GNU assembler files, which RISC-V and MIPS share: from statements to blocks.

mod address;
mod cut;
pub mod dialect;
mod expression;
mod faults;
mod guards;
mod lower;
mod sections;
pub mod statement;
mod symbols;

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use cut::{Cuts, Member, Steering};
use dialect::Dialect;
use lower::{Source, blank};
use statement::Statement;
use symbols::Symbols;

use super::listing::Listing;
use crate::{
    fault::Result,
    lab::{block::Block, cores},
};

pub fn read(text: &str, statements: &[Statement], dialect: &Dialect) -> Result<Listing> {
    let steering = || statements.iter().map(|it| Steering::of(it, text, dialect)).collect();
    let (symbols, steering): (_, Vec<_>) =
        cores::both(statements.len(), || Symbols::of(text, statements), steering);
    let source = Source { text, statements, dialect, symbols: &symbols? };
    let cuts = Cuts::of(source, &steering);
    let blocks = lower_blocks(source, &cuts)?;
    Ok(cuts.link(source, blocks))
}

/// Each instruction is made in its final place, by whichever core is free.
fn lower_blocks(source: Source<'_>, cuts: &Cuts<'_>) -> Result<Vec<Block>> {
    let first_bad = AtomicU32::new(u32::MAX);
    let lower = |&Member { at, is_pinned }: &Member| {
        let mut instruction = blank();
        if at < first_bad.load(Relaxed) && source.lower(at, &mut instruction).is_err() {
            first_bad.fetch_min(at, Relaxed);
        }
        if is_pinned {
            guards::pin(&mut instruction);
        }
        instruction
    };
    let Dialect { isa, bits, ref names, .. } = *source.dialect;
    let names = Arc::new(names.clone());
    let blocks = cores::map(cuts.members.len(), &cuts.blocks, |cut| {
        let members = &cuts.members[cut.members.clone()];
        let mut instructions = cores::map(members.len(), members, lower);
        guards::frame(source, &cut.place.function, &mut instructions);
        guards::globals(source.dialect, &mut instructions);
        Block::new(isa, bits, names.clone(), instructions)
    });
    let at = first_bad.into_inner();
    if let Some(statement) = source.statements.get(at as usize) {
        source.lower(at, &mut blank()).map_err(|fault| fault.at_line(statement.line as usize))?;
    }
    Ok(blocks)
}
