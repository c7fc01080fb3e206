//! Finds the block that a key belongs in, for a list or for the slabs.
//!
//! Plainly, it is a sorted array of the blocks' upper bounds. A block takes what is above the
//! previous bound, up to and including its own.
//!
//! ```text
//! tops     40          MAX               the key of each page's last bound
//! pages   [12 25 40]  [61 77 MAX]        a block takes what is above the bound before its own
//! ```
//!
//! - The array is cut into pages of 32 bounds, so adding a block shifts only one page. Splitting or
//!   dropping a page shifts the arrays above the pages, which have 12 bytes for each.
//! - A search bisects the tops until 32 are left, then ranks the key among those and in one page
//!   with vector comparisons. Both are padded with `u64::MAX`, so it needs no lengths.
//! - A bound is a key and a tie-break, which for a list is an id. Tie-breaks lie apart, and are
//!   read only when the keys are equal.
//! - Each block's fill is kept here and each page has their sum, so counting a run takes one
//!   addition for each whole page, and reads only the blocks at its ends.
//!
//! No page is empty. The last bound, if there is any, is the greatest possible.

use super::layout::Fill;
use crate::memory::{Array, Budget, Shortage};
use crate::simd::{Scalar, Simd, WIDTH, prefetch};

/// A key and a tie-break.
type Bound<T> = (u64, T);

/// A block, and what it holds.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) block: u32,
    pub(super) fill: Fill,
}

/// Where a block is in the directory. It is valid until a block is added or removed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    /// The page's position in the order of the keys.
    rank: u32,
    /// The page and the slot in it, together so that a position fits a register.
    address: u32,
}

impl Position {
    #[inline(always)]
    fn new(rank: usize, page: u32, slot: usize) -> Self {
        Self { rank: rank as u32, address: page * WIDTH as u32 + slot as u32 }
    }

    #[inline(always)]
    fn page(self) -> usize {
        self.address as usize / WIDTH
    }

    #[inline(always)]
    fn slot(self) -> usize {
        self.address as usize % WIDTH
    }

    /// False only if no block lies between it and a position that is not before it.
    #[inline(always)]
    pub(super) fn may_be_apart_from(self, later: Self) -> bool {
        (self.rank != later.rank) | (self.slot() + 1 < later.slot())
    }

    /// A position further on in the same page.
    #[inline(always)]
    fn plus(self, slots: usize) -> Self {
        Self { address: self.address + slots as u32, ..self }
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Page<T> {
    keys: [u64; WIDTH],
    blocks: [Entry; WIDTH],
    ties: [T; WIDTH],
    len: usize,
    /// The sum of the blocks' lengths.
    total: u64,
}

pub(super) struct Directory<T> {
    /// The key of each page's last bound, padded to `WIDTH` items unless the directory is empty.
    tops: Array<u64>,
    /// The page for each top.
    order: Array<u32>,
    pages: Array<Page<T>>,
}

impl<T: Copy + Ord> Directory<T> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { tops: Array::new(budget), order: Array::new(budget), pages: Array::new(budget) }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// Gives an empty directory one empty block, which takes all keys.
    pub(super) fn start(&mut self, greatest_tie: T, empty: Entry) -> Result<(), Shortage> {
        let (blocks, ties) = ([empty; WIDTH], [greatest_tie; WIDTH]);
        let page = Page { keys: [u64::MAX; WIDTH], blocks, ties, len: 1, total: 0 };
        (self.tops.resize(WIDTH, u64::MAX))
            .and_then(|()| self.pages.push(page))
            .and_then(|()| self.order.push(0))
            .inspect_err(|_| self.clear())
    }

    pub(super) fn clear(&mut self) {
        self.tops.clear();
        self.order.clear();
        self.pages.clear();
    }

    /// The first block that may hold a key, in a directory that is not empty.
    #[inline(always)]
    pub(super) fn first_for<S: Simd>(&self, simd: S, key: u64) -> Position {
        if let [only] = &self.pages[..] {
            return Position::new(0, 0, simd.rank(&only.keys, key));
        }
        let (mut start, mut len) = (0, self.tops.len());
        while len > WIDTH {
            let half = len / 2;
            start += half * usize::from(self.tops[start + half - 1] < key);
            len -= half;
        }
        start = start.min(self.tops.len() - WIDTH);
        let rank = start + simd.rank(self.tops[start..].first_chunk().expect("padding"), key);
        let page = self.order[rank];
        let Page { keys, blocks, .. } = &self.pages[page as usize];
        prefetch(blocks);
        Position::new(rank, page, simd.rank(keys, key))
    }

    /// The block for a key and a tie-break, in a directory that is not empty.
    #[inline(always)]
    pub(super) fn locate<S: Simd>(&self, simd: S, key: u64, tie: T) -> Position {
        let position = self.first_for(simd, key);
        if self.key(position) == key { self.break_tie(position, (key, tie)) } else { position }
    }

    #[inline(never)]
    fn break_tie(&self, first: Position, wanted: Bound<T>) -> Position {
        if self.bound(first) >= wanted {
            return first;
        }
        let is_before = |&page: &u32| self.pages[page as usize].top() < wanted;
        let rank = first.rank as usize;
        let position = self.first_of(rank + self.order[rank..].partition_point(is_before));
        let page = self.page(position);
        position.plus((0..page.len).filter(|&slot| page.bound(slot) < wanted).count())
    }

    #[inline(always)]
    pub(super) fn entry(&self, position: Position) -> Entry {
        self.page(position).blocks[position.slot()]
    }

    /// The key of a block's bound.
    #[inline(always)]
    pub(super) fn key(&self, position: Position) -> u64 {
        self.page(position).keys[position.slot()]
    }

    #[inline(always)]
    pub(super) fn set_fill(&mut self, position: Position, fill: Fill) {
        let page = &mut self.pages[position.page()];
        let old = std::mem::replace(&mut page.blocks[position.slot()].fill, fill);
        page.total = page.total - old.len() as u64 + fill.len() as u64;
    }

    pub(super) fn set_block(&mut self, position: Position, block: u32) {
        self.pages[position.page()].blocks[position.slot()].block = block;
    }

    #[inline(always)]
    pub(super) fn after(&self, position: Position) -> Option<Position> {
        if position.slot() + 1 < self.page(position).len {
            return Some(position.plus(1));
        }
        let rank = position.rank as usize + 1;
        (rank < self.order.len()).then(|| self.first_of(rank))
    }

    #[inline(always)]
    pub(super) fn before(&self, position: Position) -> Option<Position> {
        if position.slot() > 0 {
            return Some(Position { address: position.address - 1, ..position });
        }
        let first = self.first_of((position.rank as usize).checked_sub(1)?);
        Some(first.plus(self.page(first).len - 1))
    }

    /// The blocks strictly between two different positions, a page at a time. A whole page comes
    /// with the sum of its lengths.
    #[inline(always)]
    pub(super) fn between(
        &self,
        first: Position,
        last: Position,
    ) -> impl Iterator<Item = (&[Entry], Option<u64>)> {
        (first.rank..last.rank + 1).map(
            #[inline(always)]
            move |rank| {
                if let Some(&next) = self.order.get(rank as usize + 1) {
                    prefetch(&self.pages[next as usize].blocks);
                    prefetch(&self.pages[next as usize].len);
                }
                let Page { blocks, len, total, .. } = self.page(self.first_of(rank as usize));
                let start = if rank == first.rank { first.slot() + 1 } else { 0 };
                let end = if rank == last.rank { last.slot() } else { *len };
                (&blocks[start..end], (end - start == *len).then_some(*total))
            },
        )
    }

    /// Adds an empty block before the one at `position`, to take over its keys up to a new bound.
    /// Returns the positions of the new block and of the old one.
    pub(super) fn divide(
        &mut self,
        mut position: Position,
        (key, tie): Bound<T>,
        empty: Entry,
    ) -> Result<[Position; 2], Shortage> {
        if self.page(position).len == WIDTH {
            self.split_page(position)?;
            position = self.locate(Scalar, key, tie);
        }
        let (page, slot) = (&mut self.pages[position.page()], position.slot());
        page.shift(slot..WIDTH - 1, slot + 1);
        (page.keys[slot], page.ties[slot]) = (key, tie);
        page.blocks[slot] = empty;
        page.len += 1;
        Ok([position, position.plus(1)])
    }

    /// The positions, in order, of a block and its smaller neighbour.
    pub(super) fn with_neighbour(&self, position: Position) -> Option<[Position; 2]> {
        let other = self
            .before(position)
            .into_iter()
            .chain(self.after(position))
            .min_by_key(|&other| self.entry(other).fill.len())?;
        Some([position.min(other), position.max(other)])
    }

    /// Drops a block that is not the last. Its keys then belong to the next one.
    pub(super) fn remove(&mut self, position: Position) {
        let page = &mut self.pages[position.page()];
        page.total -= page.blocks[position.slot()].fill.len() as u64;
        page.shift(position.slot() + 1..WIDTH, position.slot());
        page.keys[WIDTH - 1] = u64::MAX;
        page.len -= 1;
        match page.len {
            0 => self.drop_page(position),
            _ => self.tops[position.rank as usize] = page.top().0,
        }
    }

    #[inline(always)]
    fn page(&self, position: Position) -> &Page<T> {
        &self.pages[position.page()]
    }

    fn bound(&self, position: Position) -> Bound<T> {
        self.page(position).bound(position.slot())
    }

    #[inline(always)]
    fn first_of(&self, rank: usize) -> Position {
        Position::new(rank, self.order[rank], 0)
    }

    fn split_page(&mut self, position: Position) -> Result<(), Shortage> {
        const HALF: usize = WIDTH / 2;
        if self.pages.len() == u32::MAX as usize / WIDTH {
            return Err(Shortage::References);
        }
        self.tops.reserve(1)?;
        self.order.reserve(1)?;
        self.pages.push(*self.page(position))?;
        let (upper, others) = self.pages.split_last_mut().expect("one was just added");
        let (fresh, rank) = (others.len() as u32, position.rank as usize);
        let lower = &mut others[position.page()];
        upper.shift(HALF..WIDTH, 0);
        upper.truncate(HALF);
        lower.truncate(HALF);
        self.tops.insert(rank, lower.top().0)?;
        self.order.insert(rank + 1, fresh)?;
        self.tops.truncate(self.order.len().max(WIDTH));
        Ok(())
    }

    fn drop_page(&mut self, position: Position) {
        // The last top is `u64::MAX`, and stays behind as padding.
        self.tops.copy_within(position.rank as usize + 1.., position.rank as usize);
        self.order.remove(position.rank as usize);
        self.tops.truncate(self.order.len().max(WIDTH));
        self.pages.swap_remove(position.page());
        let (from, to) = (self.pages.len() as u32, position.page() as u32);
        self.order.iter_mut().filter(|page| **page == from).for_each(|page| *page = to);
        self.tops.trim();
        self.order.trim();
        self.pages.trim();
    }

    /// Checks the invariants, and returns each block with the bound before it and its own.
    #[cfg(feature = "testing")]
    pub(super) fn validate(&self, greatest_tie: T) -> Vec<([Option<Bound<T>>; 2], Entry)> {
        let is_padding = |keys: &[u64]| keys.iter().all(|&key| key == u64::MAX);
        assert!(self.order.len() == self.pages.len() && is_padding(&self.tops[self.order.len()..]));
        let (mut found, mut previous) = (Vec::new(), None);
        for (&top, &page) in self.tops.iter().zip(self.order.iter()) {
            let page = &self.pages[page as usize];
            assert_eq!((top, page.total), (page.top().0, total_len(&page.blocks[..page.len])));
            assert!(is_padding(&page.keys[page.len..]));
            for (slot, &block) in page.blocks[..page.len].iter().enumerate() {
                let bound = Some(page.bound(slot));
                assert!(previous < bound);
                found.push(([std::mem::replace(&mut previous, bound), bound], block));
            }
        }
        assert!(previous.is_none_or(|last| last == (u64::MAX, greatest_tie)));
        found
    }
}

impl<T: Copy> Page<T> {
    fn bound(&self, slot: usize) -> Bound<T> {
        (self.keys[slot], self.ties[slot])
    }

    fn top(&self) -> Bound<T> {
        self.bound(self.len - 1)
    }

    fn shift(&mut self, slots: std::ops::Range<usize>, to: usize) {
        self.keys.copy_within(slots.clone(), to);
        self.ties.copy_within(slots.clone(), to);
        self.blocks.copy_within(slots, to);
    }

    fn truncate(&mut self, len: usize) {
        self.keys[len..].fill(u64::MAX);
        (self.len, self.total) = (len, total_len(&self.blocks[..len]));
    }
}

#[inline(always)]
pub(super) fn total_len(blocks: &[Entry]) -> u64 {
    blocks.iter().map(|entry| entry.fill.len() as u64).sum()
}
