//! Using a second core, where a block is large enough to pay for it.

use rayon::prelude::*;

fn is_worth_it(instructions: usize) -> bool {
    instructions >= 4096
}

/// Does two pieces of work on a block of this size.
pub fn both<A: Send, B: Send>(
    instructions: usize,
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    if is_worth_it(instructions) { rayon::join(one, other) } else { (one(), other()) }
}

/// Does a piece of work on each of some blocks. For a few, starting the threads takes longer.
pub fn each<T: Send, U: Send>(blocks: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    const BATCH: usize = 16;
    match blocks.len() < 2 * BATCH {
        true => blocks.into_iter().map(work).collect(),
        false => blocks.into_par_iter().with_min_len(BATCH).map(work).collect(),
    }
}

/// Drops what belongs to a block of this size. Nobody need wait while much memory is freed.
pub fn discard(instructions: usize, done_with: impl Send + 'static) {
    if is_worth_it(instructions) {
        rayon::spawn(move || drop(done_with));
    }
}

/// What `each` makes of every item, in order. Together they hold this many instructions.
pub fn map<I: Sync, T: Send>(
    instructions: usize,
    items: &[I],
    each: impl Fn(&I) -> T + Send + Sync,
) -> Vec<T> {
    match is_worth_it(instructions) {
        true => items.par_iter().map(each).collect(),
        false => items.iter().map(each).collect(),
    }
}
