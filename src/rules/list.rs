//! The clauses that a node of the tree keeps to itself.
//!
//! ```text
//! blocks:  price 10..25 │ price 19..41 │ price 38..60 │ volume 0..900
//!               │              │              │              │
//!            entries        entries        entries        entries
//! ```
//!
//! A block holds entries whose anchors are on one attribute and lie close together, in no order,
//! and knows the range that they cover. So an event reads few blocks, each from end to end, where a
//! predicate index would cost it a cache miss for each candidate.
//!
//! No block is empty. Blocks are sorted by `floor`, and the [`rank`] of an entry is at least its
//! block's floor and at most the next one's.

use super::entry::{Anchor, Entry, Subject};
use super::event::Cell;
use crate::Flow;
use crate::memory::{Array, Budget, Shortage};
use crate::simd::{prefetch, prefetch_line};

const BLOCK_SIZE: usize = 24;

type Rank = u128;

/// Sorts by attribute; then by width, so that a few wide ranges do not stretch every block; then by
/// position; and last by subject, so that an entry is found quickly among many of the same range.
fn rank(Anchor { attribute, low, high }: Anchor, subject: Subject) -> Rank {
    let (class, position) = match (low, high) {
        (0, _) => (0, high),
        (_, u64::MAX) => (1, low),
        _ => (2 + (high - low).leading_zeros() / 4, low),
    };
    let lane = Rank::from(attribute) << 8 | Rank::from(class);
    (lane << 64 | Rank::from(position)) << 40 | Rank::from(subject.word % (1 << 40))
}

/// The items that pass a test, of fewer than 64, found without a branch for each.
#[inline(always)]
fn passing<T>(items: &[T], test: impl Fn(&T) -> bool) -> impl Iterator<Item = &T> {
    let mut mask = items.iter().rfold(0_u64, |mask, item| mask << 1 | u64::from(test(item)));
    std::iter::from_fn(move || {
        let item = items.get(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(item)
    })
}

struct Block {
    floor: Rank,
    low: u64,
    high: u64,
    entries: Array<Entry>,
}

impl Block {
    fn new(floor: Rank, room: usize, items: &[Entry], budget: &Budget) -> Result<Self, Shortage> {
        let mut block = Self { floor, low: 0, high: 0, entries: Array::new(budget) };
        block.entries.reserve_exact(room)?;
        block.entries.extend_from_slice(items)?;
        block.measure();
        Ok(block)
    }

    /// Most lists are short, so a first block grows in small steps. One made by a split has all its
    /// room at once, since copying a block that has left the cache is slow.
    fn room_for(len: usize) -> usize {
        if len < 3 { len + 1 } else { (len + 1).next_multiple_of(BLOCK_SIZE / 4) }
    }

    #[inline(always)]
    fn attribute(&self) -> u16 {
        (self.floor >> (Rank::BITS - u16::BITS)) as u16
    }

    fn rank_of(attribute: u16, entry: &Entry) -> Rank {
        rank(Anchor { attribute, low: entry.low, high: entry.high }, entry.subject())
    }

    fn measure(&mut self) {
        (self.low, self.high) = self.extent();
    }

    fn extent(&self) -> (u64, u64) {
        let widen = |(low, high), entry: &Entry| (entry.low.min(low), entry.high.max(high));
        self.entries.iter().fold((u64::MAX, 0), widen)
    }

    fn push(&mut self, entry: Entry) -> Result<(), Shortage> {
        let len = self.entries.len();
        self.entries.reserve_exact(Self::room_for(len) - len)?;
        self.entries.push(entry)?;
        (self.low, self.high) = (self.low.min(entry.low), self.high.max(entry.high));
        Ok(())
    }
}

/// A block's entries, and an event's key for their anchors.
#[derive(Clone, Copy, Default)]
pub(super) struct Visit<'a> {
    pub(super) entries: &'a [Entry],
    key: u64,
}

impl<'a> Visit<'a> {
    /// The entries whose anchors hold the key.
    #[inline(always)]
    pub(super) fn hits(self) -> impl Iterator<Item = &'a Entry> {
        passing(self.entries, move |entry| {
            self.key.wrapping_sub(entry.low) <= entry.high - entry.low
        })
    }
}

pub(super) struct List {
    blocks: Array<Block>,
    len: usize,
}

impl List {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { blocks: Array::new(budget), len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn insert(
        &mut self,
        attribute: u16,
        entry: Entry,
        budget: &Budget,
    ) -> Result<(), Shortage> {
        let rank = Block::rank_of(attribute, &entry);
        let after = self.blocks_up_to(rank);
        let is_suitable =
            |&at: &usize| self.blocks.get(at).is_some_and(|block| block.attribute() == attribute);
        if let Some(mut position) = [after.wrapping_sub(1), after].into_iter().find(is_suitable) {
            if self.blocks[position].entries.len() == BLOCK_SIZE {
                self.split(position, budget)?;
                position += usize::from(self.blocks[position + 1].floor <= rank);
            }
            let block = &mut self.blocks[position];
            block.push(entry)?;
            block.floor = block.floor.min(rank);
        } else {
            // Many nodes never hold more than one entry.
            self.blocks.reserve_exact(1)?;
            self.blocks.insert(after, Block::new(rank, 1, &[entry], budget)?)?;
        }
        self.len += 1;
        Ok(())
    }

    /// How many blocks have a floor of at most `rank`.
    fn blocks_up_to(&self, rank: Rank) -> usize {
        self.blocks.partition_point(|block| block.floor <= rank)
    }

    fn split(&mut self, position: usize, budget: &Budget) -> Result<(), Shortage> {
        const HALF: usize = BLOCK_SIZE / 2;
        self.blocks.reserve(1)?;
        let block = &mut self.blocks[position];
        let attribute = block.attribute();
        prefetch(&*block.entries);
        let mut order: [_; BLOCK_SIZE] =
            std::array::from_fn(|at| (Block::rank_of(attribute, &block.entries[at]), at));
        order.select_nth_unstable(HALF);
        let entries = order.map(|(_, at)| block.entries[at]);
        let upper = Block::new(order[HALF].0, BLOCK_SIZE, &entries[HALF..], budget)?;
        block.entries.truncate(HALF);
        block.entries.copy_from_slice(&entries[..HALF]);
        block.measure();
        self.blocks.insert(position + 1, upper)
    }

    /// Says whether the entry was here.
    pub(super) fn remove(&mut self, anchor: Anchor, subject: Subject) -> bool {
        let rank = rank(anchor, subject);
        self.prefetch();
        for position in (0..self.blocks_up_to(rank)).rev() {
            let block = &mut self.blocks[position];
            prefetch(&*block.entries);
            if let Some(at) = block.entries.iter().position(|entry| entry.subject() == subject) {
                block.entries.swap_remove(at);
                self.len -= 1;
                self.tidy(position);
                return true;
            }
            if block.floor < rank {
                break;
            }
        }
        false
    }

    /// Gives memory back after a removal from a block, and joins it to the next if both are sparse.
    fn tidy(&mut self, position: usize) {
        if let [block, next, ..] = &mut self.blocks[position..]
            && block.attribute() == next.attribute()
            && block.entries.len() + next.entries.len() <= BLOCK_SIZE / 2
            && block.entries.extend_from_slice(&next.entries).is_ok()
        {
            self.blocks.remove(position + 1);
        }
        let block = &mut self.blocks[position];
        if block.entries.is_empty() {
            self.blocks.remove(position);
        } else {
            block.entries.trim();
            block.measure();
        }
        if self.len == 0 { self.blocks.clear() } else { self.blocks.trim() }
    }

    /// Starts loading the bounds of the blocks.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        prefetch(&*self.blocks);
    }

    pub(super) fn prefetch_start(&self) {
        prefetch_line(self.blocks.as_ptr().cast());
    }

    /// Starts loading what the insertion of an entry with this anchor will touch.
    pub(super) fn prefetch_place(&self, anchor: Anchor) {
        let after = self.blocks_up_to(rank(anchor, Subject { word: u64::MAX, is_decided: true }));
        let Some(Block { entries, .. }) = self.blocks.get(after.saturating_sub(1)) else { return };
        if entries.len() == BLOCK_SIZE {
            return prefetch(&**entries);
        }
        let end = entries.as_ptr_range().end.cast::<u8>();
        prefetch_line(end);
        prefetch_line(end.wrapping_add(size_of::<Entry>() - 1));
    }

    /// Visits each block that covers an event.
    #[inline(always)]
    pub(super) fn covering<'a>(
        &'a self,
        cells: &[Cell],
        mut visit: impl FnMut(Visit<'a>) -> Flow,
    ) -> Flow {
        for blocks in self.blocks.chunks(63) {
            let covering = passing(blocks, |block| {
                let Cell { key, is_null } = Cell::at(cells, block.attribute());
                !is_null & (key.wrapping_sub(block.low) <= block.high - block.low)
            });
            for block in covering {
                visit(Visit {
                    entries: &block.entries,
                    key: Cell::at(cells, block.attribute()).key,
                })?;
            }
        }
        Flow::Continue(())
    }

    /// Panics if an invariant is broken, and visits every subject.
    #[cfg(feature = "testing")]
    pub(super) fn validate(&self, visit: &mut dyn FnMut(Subject)) {
        assert_eq!(self.len, self.blocks.iter().map(|block| block.entries.len()).sum());
        for (position, block) in self.blocks.iter().enumerate() {
            assert!((1..=BLOCK_SIZE).contains(&block.entries.len()));
            assert_eq!((block.low, block.high), block.extent());
            let ceiling = self.blocks.get(position + 1).map_or(Rank::MAX, |next| next.floor);
            for entry in block.entries.iter() {
                assert!(
                    (block.floor..=ceiling).contains(&Block::rank_of(block.attribute(), entry))
                );
                visit(entry.subject());
            }
        }
    }
}
