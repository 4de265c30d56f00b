//! Which values are alive where.
//!
//! A value lives from its definition, or from the entry, to its last read. A name's final value lives
//! to the end when it is a result (nothing reads it) or is carried round a loop (the name is an input).

use smallvec::SmallVec;

use super::block::Block;

/// For each register, whether it is live at the block's end.
pub fn live_out(block: &Block) -> Vec<bool> {
    let mut unread = vec![false; block.names.len()];
    for instruction in &block.instructions {
        instruction.reads().for_each(|reg| unread[reg.index()] = false);
        instruction.defs.iter().for_each(|reg| unread[reg.index()] = true);
    }
    let mut is_input = vec![false; block.names.len()];
    block.inputs().iter().for_each(|reg| is_input[reg.index()] = true);
    let mut live = vec![false; block.names.len()];
    for (name, holder) in block.outputs() {
        live[holder.index()] = unread[holder.index()] || is_input[name.index()];
    }
    live
}

/// The live values at the entry and after each instruction of `order`.
pub fn pressure(block: &Block, live_out: &[bool], order: &[u32]) -> Vec<u32> {
    let mut live = live_out.to_vec();
    let mut count = live.iter().filter(|&&live| live).count() as u32;
    // What is live from the start of the walk is never counted again.
    block.linked_names().iter().for_each(|reg| live[reg.index()] = true);
    let mut counts = vec![count; order.len() + 1];
    for (position, &index) in order.iter().enumerate().rev() {
        let instruction = block.at(index);
        for reg in &instruction.defs {
            count -= u32::from(std::mem::replace(&mut live[reg.index()], false));
        }
        instruction.reads().for_each(|reg| {
            count += u32::from(!std::mem::replace(&mut live[reg.index()], true));
        });
        counts[position] = count;
    }
    counts
}

pub fn peak(block: &Block, live_out: &[bool], order: &[u32]) -> u32 {
    pressure(block, live_out, order).into_iter().max().unwrap_or(0)
}

#[derive(Clone, Debug, Default)]
pub struct Value {
    /// An input has none.
    pub definer: Option<u32>,
    /// Ascending, each once.
    pub readers: SmallVec<[u32; 4]>,
    pub live_out: bool,
}

impl Value {
    pub fn is_dead(&self) -> bool {
        self.readers.is_empty() && !self.live_out
    }
}

/// The values of a legal order. Instructions are named by their positions in it.
pub struct Values {
    pub all: Vec<Value>,
    /// For each instruction, the values that it reads, each once.
    pub read: Vec<SmallVec<[u32; 4]>>,
    /// For each instruction, how many values that are not dead it defines.
    pub defined: Vec<u32>,
}

impl Values {
    pub fn of(block: &Block, order: &[u32]) -> Self {
        let mut all: Vec<Value> = Vec::new();
        let mut current: Vec<Option<u32>> = vec![None; block.names.len()];
        let mut read = vec![SmallVec::new(); order.len()];
        let create = |all: &mut Vec<Value>, definer| {
            all.push(Value { definer, ..Value::default() });
            all.len() as u32 - 1
        };
        for (node, &index) in (0..).zip(order) {
            for reg in block.at(index).reads().filter(|reg| !block.linked_names().contains(reg)) {
                let value = *current[reg.index()].get_or_insert_with(|| create(&mut all, None));
                let readers = &mut all[value as usize].readers;
                if readers.last() != Some(&node) {
                    readers.push(node);
                    read[node as usize].push(value);
                }
            }
            for reg in &block.at(index).defs {
                current[reg.index()] = Some(create(&mut all, Some(node)));
            }
        }
        for (value, live_out) in current.into_iter().zip(live_out(block)) {
            value.into_iter().for_each(|value| all[value as usize].live_out = live_out);
        }
        let mut defined = vec![0; order.len()];
        let definers =
            all.iter().filter(|value| !value.is_dead()).filter_map(|value| value.definer);
        definers.for_each(|node| defined[node as usize] += 1);
        Self { all, read, defined }
    }
}
