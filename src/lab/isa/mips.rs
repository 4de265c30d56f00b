//! MIPS I integer code, little-endian, with the assembler's usual macros and `ghost`.

use super::{
    arithmetic::{self as int, signed},
    gas::{
        self,
        dialect::{self, Dialect, Flow, Meaning, Opcodes, Registers},
        statement::{self, Kind, words},
    },
    listing::Listing,
};
use crate::{
    fault::Result,
    lab::block::{Fill, Isa, Op, Reg},
};

/// Takes a scheduler's tick and emits nothing.
pub const GHOST: &str = "ghost";

const NAMES: &str = "$zero $at $v0 $v1 $a0 $a1 $a2 $a3 $t0 $t1 $t2 $t3 $t4 $t5 $t6 $t7 \
    $s0 $s1 $s2 $s3 $s4 $s5 $s6 $s7 $t8 $t9 $k0 $k1 $gp $sp $fp $ra";

pub fn read(text: &str) -> Result<Listing> {
    let statements = statement::split(text)?;
    let instructions = statements.iter().filter(|statement| statement.kind == Kind::Instruction);
    let used = || instructions.clone().flat_map(|instruction| words(instruction.rest(text)));
    let numbers: Vec<String> = (0..32).map(|number| format!("${number}")).collect();
    let spellings = (0..).zip(NAMES.split(' ')).chain([(30, "$s8")]).flat_map(|(number, name)| {
        // Disassemblers leave the dollar out.
        [name, &name[1..], &numbers[number as usize]].map(|it| (it.to_owned(), Reg(number)))
    });
    // Reports spell registers as the file does.
    let is_numbered =
        used().any(|word| word.starts_with('$') && matches!(word[1..].parse(), Ok(1..32)));
    let names = if is_numbered { &numbers.join(" ") } else { NAMES };
    let dialect = Dialect {
        isa: Isa::Mips,
        bits: 32,
        bits_are_stated: true,
        immediate_bits: 16,
        opcodes: opcodes(),
        names: dialect::names(names, "hi lo"),
        registers: Registers::new(spellings),
        stack_pointer: Reg(29),
        global_pointer: Some(Reg(28)),
        return_address: Reg(31),
        contested: used().any(|word| matches!(word, "$1" | "$at" | "at")).then_some(Reg(1)),
    };
    gas::read(text, &statements, &dialect)
}

pub fn opcodes() -> Opcodes {
    let mut table = Opcodes::default();
    integer(&mut table);
    multiplier(&mut table);
    memory(&mut table);
    control(&mut table);
    table
}

fn integer(table: &mut Opcodes) {
    const ANY: &str = "dss dsi dsn! bs bn!";
    table.pure("nop", "0", Op::Mov);
    table.pure(GHOST, "b", Op::Mov);
    table.pure("move", "ds", Op::Mov);
    table.pure("li", "dn", Op::Mov);
    table.pure("lui", "du", Op::Mov);
    table.pure("la", "da", Op::Add);
    table.pure("add addu", ANY, Op::Add);
    table.pure("addi addiu", "dsi bi", Op::Add);
    table.pure("sub subu", ANY, Op::Sub);
    table.pure("neg negu", "d0s", Op::Sub);
    let mut both = |name, immediate, forms, f| {
        table.compute(name, "dss dsn! bs bn!", f);
        table.compute(immediate, forms, f);
    };
    both("and", "andi", "dsz bz", |a, b, _| a & b);
    both("or", "ori", "dsz bz", |a, b, _| a | b);
    both("xor", "xori", "dsz bz", |a, b, _| a ^ b);
    both("slt", "slti", "dsi", int::less::<32>);
    both("sltu", "sltiu", "dsi", |a, b, _| u64::from(a < b));
    table.compute("sll sllv", "dss dsw", int::shift_left::<32>);
    table.compute("srl srlv", "dss dsw", int::shift_right::<32>);
    table.compute("sra srav", "dss dsw", int::shift_right_signed::<32>);
    table.compute("nor", ANY, |a, b, _| !(a | b));
    table.compute("not", "ds", |a, _, _| !a);
    table.compute("abs", "ds", |a, _, _| signed::<32>(a).unsigned_abs());
    table.compute("rol", "dss! dsw!", |a, by, _| (a as u32).rotate_left(by as u32).into());
    table.compute("ror", "dss! dsw!", |a, by, _| (a as u32).rotate_right(by as u32).into());
    table.compute("seq", ANY, |a, b, _| u64::from(a == b));
    table.compute("sne", ANY, |a, b, _| u64::from(a != b));
    table.compute("sgt", ANY, |a, b, _| int::less::<32>(b, a, 0));
    table.compute("sge", ANY, |a, b, _| 1 - int::less::<32>(a, b, 0));
    table.compute("sle", ANY, |a, b, _| 1 - int::less::<32>(b, a, 0));
    table.compute("sgtu", ANY, |a, b, _| u64::from(a > b));
    table.compute("sgeu", ANY, |a, b, _| u64::from(a >= b));
    table.compute("sleu", ANY, |a, b, _| u64::from(a <= b));
}

/// Each defines HI, LO and then, as a macro, its destination.
fn multiplier(table: &mut Opcodes) {
    const MACRO: &str = "HLdss! HLdsn!";
    const DIVIDE: &str = "HLss HLdss! HLdsn!";
    let mut many = |names, forms, f| table.pure(names, forms, Op::ComputeMany(f));
    let product: fn(u64, u64, u64) -> [u64; 3] =
        |a, b, _| [int::multiply_high::<32>(a, b, 0), a.wrapping_mul(b), a.wrapping_mul(b)];
    many("mult", "HLss", product);
    many("mul", MACRO, product);
    many("multu", "HLss", |a, b, _| {
        [int::multiply_high_unsigned::<32>(a, b, 0), a.wrapping_mul(b), 0]
    });
    many("div", DIVIDE, |a, b, _| {
        [int::remainder::<32>, int::divide::<32>, int::divide::<32>].map(|f| f(a, b, 0))
    });
    many("rem", MACRO, |a, b, _| {
        [int::remainder::<32>, int::divide::<32>, int::remainder::<32>].map(|f| f(a, b, 0))
    });
    many("divu", DIVIDE, |a, b, _| {
        let quotient = int::divide_unsigned::<32>(a, b, 0);
        [int::remainder_unsigned::<32>(a, b, 0), quotient, quotient]
    });
    many("remu", MACRO, |a, b, _| {
        let remainder = int::remainder_unsigned::<32>(a, b, 0);
        [remainder, int::divide_unsigned::<32>(a, b, 0), remainder]
    });
    table.pure("mfhi", "dI", Op::Mov);
    table.pure("mflo", "dO", Op::Mov);
    table.pure("mthi", "Hs", Op::Mov);
    table.pure("mtlo", "Ls", Op::Mov);
}

fn memory(table: &mut Opcodes) {
    table.add("lb", "dm", Meaning::Load(1, Fill::Sign));
    table.add("lh", "dm", Meaning::Load(2, Fill::Sign));
    table.add("lbu", "dm", Meaning::Load(1, Fill::Zeros));
    table.add("lhu", "dm", Meaning::Load(2, Fill::Zeros));
    table.add("lw", "dm", Meaning::Load(4, Fill::Zeros));
    table.add("ulh", "dm!", Meaning::Load(2, Fill::Sign));
    table.add("ulhu", "dm!", Meaning::Load(2, Fill::Zeros));
    table.add("ulw", "dm!", Meaning::Load(4, Fill::Zeros));
    table.add("sb", "sm", Meaning::Store(1));
    table.add("sh", "sm", Meaning::Store(2));
    table.add("sw", "sm", Meaning::Store(4));
    table.add("ush", "sm!", Meaning::Store(2));
    table.add("usw", "sm!", Meaning::Store(4));
    // Which bytes these touch depends on the address.
    table.barrier("lwl lwr", "bm", Flow::Next);
    table.barrier("swl swr", "sm", Flow::Next);
}

fn control(table: &mut Opcodes) {
    let compare = "beq bne blt ble bgt bge bltu bleu bgtu bgeu";
    table.barrier(compare, "snt sst", Flow::Branch);
    table.barrier("beqz bnez bltz blez bgtz bgez", "st", Flow::Branch);
    table.barrier("b", "t", Flow::Jump);
    table.barrier("j", "s t", Flow::Jump);
    table.barrier("jr", "s", Flow::Jump);
    table.barrier("jal", "Rs Rc ds", Flow::Call);
    table.barrier("jalr", "Rs ds", Flow::Call);
    table.barrier("bal", "Rc", Flow::Call);
    table.barrier("bltzal bgezal", "Rsc", Flow::Call);
    table.barrier("syscall break", "- n nn", Flow::Next);
    table.barrier("sync rfe", "-", Flow::Next);
    table.barrier("mfc0", "dx", Flow::Next);
    table.barrier("mtc0", "sx", Flow::Next);
}
