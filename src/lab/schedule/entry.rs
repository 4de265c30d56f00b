//! An instruction's standing in the ready list, packed so that two compare as numbers.

use super::Key;

/// Each key's figure, 32 bits wide, the first key highest. The greater entry is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pairs: (u64, u64, u64),
    pub node: u32,
}

impl Entry {
    pub fn new(figures: impl Iterator<Item = i32>, node: u32) -> Self {
        let mut pairs = [0; Key::MOST.div_ceil(2)];
        for (key, figure) in figures.enumerate() {
            let unsigned = u64::from(figure.abs_diff(i32::MIN));
            pairs[key / 2] |= unsigned << if key % 2 == 0 { 32 } else { 0 };
        }
        Self { pairs: pairs.into(), node }
    }

    /// The position of the first key that tells the two apart.
    pub fn first_difference(self, other: Self) -> usize {
        let [own, others]: [[u64; 3]; 2] = [self.pairs.into(), other.pairs.into()];
        let pair = own.iter().zip(&others).take_while(|(own, other)| own == other).count();
        2 * pair + (own[pair] ^ others[pair]).leading_zeros() as usize / 32
    }
}
