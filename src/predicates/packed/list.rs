//! Ids ordered by a key, for finding all those whose keys are in a range.
//!
//! Plainly, this is a sorted array of (key, id) pairs, in which a search finds the two ends of a
//! run and copies the ids between them. An insertion would move half of such an array, so it is cut
//! into blocks, and a [`Directory`] holds an upper bound for each.
//!
//! ```text
//! directory    (25, id 7)      (61, id 3)      MAX
//! keys        [12 25  9 ..]   [61 30 25 ..]   [90 64 ..]
//! ids         [ 4  7  1 ..]   [ 3  5  8 ..]   [ 2  6 ..]
//! ```
//!
//! - A [block](super::block) is not sorted inside, so an insertion appends and a removal moves one
//!   pair into the gap. A [search](super::runs) copies the blocks between its ends whole, and
//!   filters the two at the ends with vector comparisons.
//! - Blocks are ordered by (key, id) and not by key alone, so that a removal finds its block at
//!   once however many pairs share the key.
//! - A full block splits at its median, or near one end if keys seem to be inserted in order, so
//!   that sorted input leaves nearly full blocks.
//! - If many runs will end at a key near the median, it splits there instead. A search then copies
//!   the block at that end whole.
//! - A block under a quarter full merges with a neighbour if they fit, so that memory goes back.
//!
//! No block is empty, and an id is in a list at most once.

use super::block::{Block, MOST_ROWS, Row};
use super::directory::{Directory, Entry, Position};
use super::merge::merge;
use crate::memory::{Budget, Pool, Shortage};
use crate::simd::{Scalar, Simd};

type ListBlock = Block<1, 24>;

/// How full two blocks may be once they are merged.
const MERGED_EIGHTHS: usize = 6;

/// The owner of each is its list's tag.
pub(super) type Blocks = Pool<ListBlock>;

pub(super) struct List {
    pub(super) directory: Directory<u64>,
    pub(super) tag: u8,
    /// The keys that agree from this bit up are a *stretch*. Most runs end where one does.
    stretch_bit: u8,
}

impl List {
    pub(super) fn new(tag: u8, stretch_bit: u32, budget: &Budget) -> Self {
        Self { directory: Directory::new(budget), tag, stretch_bit: stretch_bit as u8 }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.directory.is_empty()
    }

    /// Forgets the blocks, which the caller frees.
    pub(super) fn clear(&mut self) {
        self.directory.clear();
    }

    #[inline(always)]
    pub(super) fn insert<S: Simd>(
        &mut self,
        simd: S,
        blocks: &mut Blocks,
        key: u64,
        id: u64,
    ) -> Result<(), Shortage> {
        let position = self.prepare_insertion(simd, blocks, key, id);
        self.insert_at(blocks, position, Row { keys: [key], id })
    }

    /// Finds a new pair's block, if the list has any, and starts loading what inserting will touch.
    #[inline(always)]
    pub(super) fn prepare_insertion<S: Simd>(
        &self,
        simd: S,
        blocks: &Blocks,
        key: u64,
        id: u64,
    ) -> Option<Position> {
        if self.is_empty() {
            return None;
        }
        let position = self.directory.locate(simd, key, id);
        let Entry { block, fill } = self.directory.entry(position);
        blocks[block].prefetch_push(fill);
        Some(position)
    }

    #[inline(always)]
    pub(super) fn insert_at(
        &mut self,
        blocks: &mut Blocks,
        position: Option<Position>,
        row: Row<1>,
    ) -> Result<(), Shortage> {
        let mut position = position.map_or_else(|| self.start(blocks), Ok)?;
        loop {
            let Entry { block, fill } = self.directory.entry(position);
            if blocks[block].has_room_for(fill, row) {
                self.directory.set_fill(position, blocks[block].push(fill, row));
                return Ok(());
            }
            // A row that widens a column may need a second split.
            position = self.split(blocks, position, row)?;
        }
    }

    #[inline(always)]
    pub(super) fn remove<S: Simd>(&mut self, simd: S, blocks: &mut Blocks, key: u64, id: u64) {
        let position = self.prepare_removal(simd, blocks, key, id);
        self.remove_at(simd, blocks, position, id);
    }

    /// Finds a stored pair's block, and starts loading what removing it will read.
    #[inline(always)]
    pub(super) fn prepare_removal<S: Simd>(
        &self,
        simd: S,
        blocks: &Blocks,
        key: u64,
        id: u64,
    ) -> Position {
        let position = self.directory.locate(simd, key, id);
        let Entry { block, fill } = self.directory.entry(position);
        blocks[block].prefetch_removal(fill);
        position
    }

    #[inline(always)]
    pub(super) fn remove_at<S: Simd>(
        &mut self,
        simd: S,
        blocks: &mut Blocks,
        position: Position,
        id: u64,
    ) {
        let Entry { block, fill } = self.directory.entry(position);
        let fill = blocks[block].remove(simd, fill, id).expect("the id is stored");
        self.directory.set_fill(position, fill);
        if fill.is_sparse() {
            self.tidy(blocks, position);
        }
    }

    /// Updates the directory after the pool has moved one of this list's blocks to `moved`.
    pub(super) fn repoint(&mut self, blocks: &Blocks, moved: u32) {
        let Row { keys: [key], id } = blocks[moved].first_row();
        self.directory.set_block(self.directory.locate(Scalar, key, id), moved);
    }

    fn allocate(&self, blocks: &mut Blocks) -> Result<Entry, Shortage> {
        blocks.reserve_snugly()?;
        Ok(Entry { block: blocks.allocate(Block::new(self.tag.into()))?, fill: ListBlock::EMPTY })
    }

    #[cold]
    fn start(&mut self, blocks: &mut Blocks) -> Result<Position, Shortage> {
        let fresh = self.allocate(blocks)?;
        self.directory.start(u64::MAX, fresh).inspect_err(|_| blocks.free(fresh.block))?;
        Ok(self.directory.first_for(Scalar, 0))
    }

    /// Splits a block, and returns the position of the half in which `inserted` belongs.
    #[inline(never)]
    fn split(
        &mut self,
        blocks: &mut Blocks,
        position: Position,
        inserted: Row<1>,
    ) -> Result<Position, Shortage> {
        let (full, room) = (self.directory.entry(position), &mut [Row::BLANK; MOST_ROWS]);
        let rows = blocks[full.block].read(full.fill, room);
        let (kept, last) = self.partition(rows, self.aim_of_split(rows, position, inserted));

        let fresh = self.allocate(blocks)?;
        let [lower, upper] = (self.directory.divide(position, (last.keys[0], last.id), fresh))
            .inspect_err(|_| blocks.free(fresh.block))?;
        self.directory.set_fill(lower, blocks[fresh.block].write(&rows[..kept]));
        self.directory.set_fill(upper, blocks[full.block].write(&rows[kept..]));
        Ok(if sort_key(&inserted) <= sort_key(&last) { lower } else { upper })
    }

    /// Moves about `aim` of the least rows to the front. Returns their number, and a bound for them.
    fn partition(&self, rows: &mut [Row<1>], aim: usize) -> (usize, Row<1>) {
        let stretch = |row: &Row<1>| row.keys[0] >> self.stretch_bit;
        let len = rows.len();
        let (lower, &mut last, upper) = rows.select_nth_unstable_by_key(aim - 1, sort_key);
        if aim != len / 2 {
            return (aim, last);
        }
        // The two ends of the median's stretch.
        let start = lower.iter().filter(|row| stretch(row) < stretch(&last)).count();
        let end = aim + upper.iter().filter(|row| stretch(row) == stretch(&last)).count();
        let edge = if aim - start < end - aim { start } else { end };
        if edge.abs_diff(aim) > len * 3 / 10 {
            return (aim, last);
        }
        if edge != aim {
            rows.select_nth_unstable_by_key(edge, sort_key);
        }
        let next = rows[edge..].iter().map(stretch).min().expect("some are left");
        (edge, Row { keys: [(next << self.stretch_bit) - 1], id: u64::MAX })
    }

    /// How many rows of a full block should go to its lower half. Keys inserted in order all land
    /// at one end of the list, so a split there is uneven and leaves the other half nearly full.
    fn aim_of_split(&self, rows: &[Row<1>], position: Position, inserted: Row<1>) -> usize {
        let rank = || rows.iter().filter(|row| sort_key(row) < sort_key(&inserted)).count();
        match (self.directory.before(position), self.directory.after(position)) {
            (_, None) if rank() >= rows.len() * 7 / 8 => rows.len() * 7 / 8,
            (None, _) if rank() <= rows.len() / 8 => rows.len() / 8,
            _ => rows.len() / 2,
        }
    }

    /// Merges a sparse block with a neighbour if they fit, or frees the only block if it is empty.
    #[inline(never)]
    fn tidy(&mut self, blocks: &mut Blocks, position: Position) {
        let entry = self.directory.entry(position);
        match self.directory.with_neighbour(position) {
            Some(pair) => _ = merge(&mut self.directory, blocks, pair, MERGED_EIGHTHS, |_| true),
            None if entry.fill.len() == 0 => {
                blocks.free(entry.block);
                self.clear();
            }
            None => {}
        }
    }
}

/// The order of a list, as one number so that comparing needs no branch.
#[inline(always)]
fn sort_key(&Row { keys: [key], id }: &Row<1>) -> u128 {
    u128::from(key) << 64 | u128::from(id)
}
