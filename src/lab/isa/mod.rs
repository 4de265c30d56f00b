//! Real code: RISC-V, MIPS and ILOC read into blocks, and written back in a new order.

mod arithmetic;
pub mod compare;
mod detect;
pub mod emit;
mod function;
mod gas;
pub mod iloc;
mod listing;
mod mips;
mod riscv;
#[cfg(test)]
mod tests;

pub use detect::{detect, needs_compiling};
pub use function::Function;
pub use listing::{Ending, Listing, Place};
pub use mips::GHOST;

use super::{
    block::{Block, Isa},
    kernel,
};
use crate::fault::{Fault, Result};

pub fn read(text: &str, isa: Isa) -> Result<Listing> {
    let listing = match isa {
        Isa::Kernel => Listing::of_one(kernel::parse(text)?),
        Isa::Iloc => Listing::of_one(iloc::read(text)?),
        Isa::Riscv => riscv::read(text)?,
        Isa::Mips => mips::read(text)?,
    };
    if listing.blocks.iter().all(Block::is_empty) {
        return Err(Fault::new("the file has no instructions", "add some, or name another file"));
    }
    Ok(listing)
}

/// The opcodes of every language, as a machine names them. Later tables are made only on demand.
pub fn opcodes() -> impl Iterator<Item = &'static str> {
    let assembly = [mips::opcodes, riscv::opcodes::<64>].into_iter();
    kernel::opcodes().chain(iloc::opcodes()).chain(assembly.flat_map(|table| table().0.into_keys()))
}

pub fn default_machine(isa: Isa) -> &'static str {
    match isa {
        Isa::Kernel | Isa::Riscv => "unit",
        Isa::Mips => "r3000",
        Isa::Iloc => "iloc",
    }
}
