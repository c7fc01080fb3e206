//! Joins sparse neighbours in a directory, so that memory goes back. It allocates nothing.

use super::block::{Block, MOST_ROWS, Row};
use super::directory::{Directory, Position};
use crate::memory::Pool;

/// Moves the lower block's rows to the upper one and frees it, if either is empty or together they
/// fill at most `eighths` of a block. Says whether it did. Only the rows that are `wanted` move.
pub(super) fn merge<T: Copy + Ord, const KEYS: usize, const LINES: usize>(
    directory: &mut Directory<T>,
    blocks: &mut Pool<Block<KEYS, LINES>>,
    positions: [Position; 2],
    eighths: usize,
    wanted: impl Fn(&Row<KEYS>) -> bool,
) -> bool {
    let [lower, upper] = positions.map(|position| directory.entry(position));
    let [source, target] = blocks.pair_mut(lower.block, upper.block);
    let fit = |capacity: usize| lower.fill.len() + upper.fill.len() <= capacity * eighths / 8;
    // The first test of room is only to spare loading the neighbour.
    let should_merge = lower.fill.len().min(upper.fill.len()) == 0
        || fit(upper.fill.capacity()) && fit(source.capacity_with(target));
    if should_merge {
        let rows = &mut [Row::BLANK; MOST_ROWS];
        let (mut len, end) = (upper.fill.len(), upper.fill.len() + lower.fill.len());
        target.read(upper.fill, rows);
        source.read(lower.fill, &mut rows[len..]);
        for at in upper.fill.len()..end {
            rows[len] = rows[at];
            len += usize::from(wanted(&rows[at]));
        }
        directory.set_fill(positions[1], target.write(&rows[..len]));
        directory.remove(positions[0]);
        blocks.free(lower.block);
    }
    should_merge
}
