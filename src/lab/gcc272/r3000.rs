//! What GCC 2.7.2 knows about the R3000.

use crate::lab::{
    block::{Class, Instruction, Op},
    isa::GHOST,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Alu,
    Load,
    Store,
    Multiply,
    Divide,
    HiLoMove,
    Ghost,
}

pub const UNITS: usize = 2;
const MEMORY: usize = 0;
const MULDIV: usize = 1;

impl Kind {
    pub const COUNT: usize = Self::Ghost as usize + 1;
    pub const WITH_A_UNIT: [Self; 5] =
        [Self::Load, Self::Store, Self::Multiply, Self::Divide, Self::HiLoMove];

    pub fn of(instruction: &Instruction) -> Self {
        match (instruction.op, instruction.opcode) {
            (Op::Load(..), _) => Self::Load,
            (Op::Store(_), _) => Self::Store,
            (_, GHOST) => Self::Ghost,
            (_, "mflo" | "mfhi" | "mtlo" | "mthi") => Self::HiLoMove,
            (_, opcode) if opcode.starts_with("div") || opcode.starts_with("rem") => Self::Divide,
            _ if instruction.class == Class::Multiply => Self::Multiply,
            _ => Self::Alu,
        }
    }

    pub fn unit(self) -> Option<usize> {
        match self {
            Self::Alu | Self::Ghost => None,
            Self::Load | Self::Store => Some(MEMORY),
            Self::Multiply | Self::Divide | Self::HiLoMove => Some(MULDIV),
        }
    }

    pub fn latency(self) -> u32 {
        match self {
            Self::Load => 2,
            Self::Multiply => 12,
            Self::Divide => 35,
            _ => 1,
        }
    }

    /// The least distance in ticks to `next`, the following user of the same unit.
    pub fn blockage(self, next: Self) -> u32 {
        match (self, next) {
            (Self::Load, Self::Store) => 2,
            (Self::Multiply | Self::Divide, _) => self.latency(),
            (Self::HiLoMove, _) => 3,
            _ => 1,
        }
    }

    /// `users` counts each unit's instructions in the whole block.
    pub fn potential_hazard(self, users: &[u64; UNITS]) -> u64 {
        let weight = match self {
            Self::Load => 66,
            Self::Store => 67,
            _ => 261,
        };
        self.unit().map_or(0, |unit| weight * ((users[unit] - 1) * 4096 + unit as u64))
    }
}
