//! Ids ordered by a key, in blocks that are not sorted inside.
//!
//! ```text
//! directory    (25, id 7)      (61, id 3)      MAX
//! keys        [12 25  9 ..]   [61 30 25 ..]   [90 64 ..]
//! ids         [ 4  7  1 ..]   [ 3  5  8 ..]   [ 2  6 ..]
//! ```
//!
//! The blocks are ordered by (key, id), so a pair has one place however many share its key. A
//! change appends or swap-removes. A search filters the two blocks at its ends, and hands over
//! those between them whole. No block is empty, and an id stands once in a list.

use super::block::{Block, Blocks, CAPACITY, Coding};
use super::directory::{Directory, Entry, Place, total_len};
use super::filter::{Within, filter};
use super::sink::Sink;
use crate::Flow;
use crate::memory::{Budget, Shortage};
use crate::simd::{Simd, prefetch};

/// How many blocks a search loads ahead of the one that it copies.
const LOOKAHEAD: usize = 3;

pub(super) struct List {
    pub(super) directory: Directory<u128>,
    pub(super) coding: Coding,
    pub(super) tag: u8,
}

#[inline(always)]
pub(super) fn pair(key: u64, id: u64) -> u128 {
    u128::from(key) << 64 | u128::from(id)
}

impl List {
    pub(super) fn new(tag: u8, budget: &Budget) -> Self {
        Self { directory: Directory::new(budget), coding: Coding::starting_with(0), tag }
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
    pub(super) fn insert(
        &mut self,
        blocks: &mut Blocks,
        key: u64,
        id: u64,
    ) -> Result<(), Shortage> {
        if self.is_empty() {
            self.start(blocks, id)?;
        }
        self.coding.admit(id);
        let mut place = self.directory.locate(pair(key, id));
        if self.directory.entry(place).len as usize == CAPACITY {
            place = self.split(blocks, place, pair(key, id))?;
        }
        let Entry { block, len } = self.directory.entry(place);
        blocks[block].set(self.coding, len as usize, (key, id));
        self.directory.set_len(place, len as usize + 1);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn remove<S: Simd>(&mut self, simd: S, blocks: &mut Blocks, key: u64, id: u64) {
        let place = self.approach(blocks, key, id);
        self.remove_at(simd, blocks, place, id);
    }

    /// Finds a stored pair's block, and starts loading what removing it will read.
    #[inline(always)]
    pub(super) fn approach(&self, blocks: &Blocks, key: u64, id: u64) -> Place {
        let place = self.directory.locate(pair(key, id));
        let Entry { block, len } = self.directory.entry(place);
        blocks[block].prefetch_ids(self.coding, CAPACITY);
        prefetch(&blocks[block].keys[len as usize - 1]);
        place
    }

    #[inline(always)]
    pub(super) fn remove_at<S: Simd>(
        &mut self,
        simd: S,
        blocks: &mut Blocks,
        place: Place,
        id: u64,
    ) {
        let Entry { block, len } = self.directory.entry(place);
        let (block, last) = (&mut blocks[block], len as usize - 1);
        let at = block.position(simd, self.coding, id);
        assert!(at <= last, "the id is stored");
        block.set(self.coding, at, block.get(self.coding, last));
        self.directory.set_len(place, last);
        if last < CAPACITY / 4 {
            self.tidy(blocks, place);
        }
    }

    /// Finds the ids whose keys are in `from..=to`.
    #[inline(always)]
    pub(super) fn search<S: Simd>(
        &self,
        simd: S,
        blocks: &Blocks,
        from: u64,
        to: u64,
        sink: &mut impl Sink,
    ) -> Flow {
        if self.is_empty() {
            return Flow::Continue(());
        }
        simd.run(
            #[inline(always)]
            || self.search_blocks(simd, blocks, from, to, sink),
        )
    }

    #[inline(always)]
    fn search_blocks<S: Simd, K: Sink>(
        &self,
        simd: S,
        blocks: &Blocks,
        from: u64,
        to: u64,
        sink: &mut K,
    ) -> Flow {
        let first = self.directory.locate(pair(from, 0));
        let last = match self.directory.bound(first) >= pair(to, u64::MAX) {
            true => first,
            false => self.directory.locate(pair(to, u64::MAX)),
        };
        let ends = [self.directory.entry(first), self.directory.entry(last)];
        let ends = &ends[..if first == last { 1 } else { 2 }];
        for &Entry { block, len } in ends {
            prefetch(&blocks[block].keys[..len as usize]);
            blocks[block].prefetch_ids(self.coding, len as usize);
        }

        if first != last {
            for (entries, total) in self.directory.between(first, last) {
                if K::COUNTS {
                    sink.take_count(total.unwrap_or_else(|| total_len(entries)));
                    continue;
                }
                for (at, &Entry { block, len }) in entries.iter().enumerate() {
                    if let Some(ahead) = entries.get(at + LOOKAHEAD) {
                        blocks[ahead.block].prefetch_ids(self.coding, ahead.len as usize);
                    }
                    sink.take_block(&blocks[block], self.coding, len as usize)?;
                }
            }
        }

        let within = Within::new(simd, from, to);
        for &Entry { block, len } in ends {
            let (keys, ids) = (&blocks[block].keys, &mut [0; CAPACITY]);
            blocks[block].copy_ids(self.coding, &mut ids[..len as usize]);
            filter(
                simd,
                ids,
                len as usize,
                #[inline(always)]
                |group| within.rejects(keys, group),
                sink,
            )?;
        }
        Flow::Continue(())
    }

    /// Follows one of this list's blocks to where it has moved.
    pub(super) fn repoint(&mut self, blocks: &Blocks, moved: u32) {
        let (key, id) = blocks[moved].get(self.coding, 0);
        self.directory.set_block(self.directory.locate(pair(key, id)), moved);
    }

    #[cold]
    fn start(&mut self, blocks: &mut Blocks, first_id: u64) -> Result<(), Shortage> {
        self.coding = Coding::starting_with(first_id);
        let block = blocks.allocate(Block::new(self.tag))?;
        self.directory.start(u128::MAX, block).inspect_err(|_| blocks.free(block))
    }

    /// Splits a full block, and returns the place for the pair that is arriving.
    #[inline(never)]
    fn split(
        &mut self,
        blocks: &mut Blocks,
        place: Place,
        arriving: u128,
    ) -> Result<Place, Shortage> {
        let full = self.directory.entry(place).block;
        let mut pairs = [0; CAPACITY];
        for (at, slot) in pairs.iter_mut().enumerate() {
            let (key, id) = blocks[full].get(self.coding, at);
            *slot = pair(key, id);
        }

        // Sorted arrival keeps to one end of the list, and should leave full blocks behind it.
        let rank = || pairs.iter().filter(|&&stored| stored < arriving).count();
        let keep = match (self.directory.before(place), self.directory.after(place)) {
            (_, None) if rank() >= CAPACITY * 7 / 8 => CAPACITY * 7 / 8,
            (None, _) if rank() <= CAPACITY / 8 => CAPACITY / 8,
            _ => CAPACITY / 2,
        };
        let bound = *pairs.select_nth_unstable(keep - 1).1;

        let fresh = blocks.allocate(Block::new(self.tag))?;
        let places =
            self.directory.divide(place, bound, fresh).inspect_err(|_| blocks.free(fresh))?;
        let (lower, upper) = pairs.split_at(keep);
        for (place, block, pairs) in [(places[0], fresh, lower), (places[1], full, upper)] {
            let block = &mut blocks[block];
            for (at, &pair) in pairs.iter().enumerate() {
                block.set(self.coding, at, ((pair >> 64) as u64, pair as u64));
            }
            self.directory.set_len(place, pairs.len());
        }
        Ok(places[usize::from(arriving > bound)])
    }

    #[inline(never)]
    fn tidy(&mut self, blocks: &mut Blocks, place: Place) {
        if let Some(places) = self.directory.pair_to_merge(place, CAPACITY * 3 / 4) {
            let [lower, upper] = places.map(|place| self.directory.entry(place));
            let [source, target] = blocks.pair_mut(lower.block, upper.block);
            let (moved, len) = (lower.len as usize, upper.len as usize);
            (0..moved)
                .for_each(|at| target.set(self.coding, len + at, source.get(self.coding, at)));
            self.directory.set_len(places[1], len + moved);
            self.directory.remove(places[0]);
            blocks.free(lower.block);
        } else if let Entry { block, len: 0 } = self.directory.entry(place) {
            blocks.free(block);
            self.clear();
        }
    }
}
