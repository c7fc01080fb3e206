//! Divides an ordered space among blocks: a sorted array of their upper bounds, cut into pages so
//! that no change moves more than a few kilobytes.
//!
//! ```text
//! tops     40          MAX               each page's last bound
//! pages   [12 25 40]  [61 77 MAX]        a block takes what is above the bound before its own
//! ```
//!
//! No page is empty. Unless the directory is, its last bound is the greatest possible.

use crate::memory::{Array, Budget, Shortage};
use crate::simd::prefetch;

const ROW: usize = 8;
const PAGE_CAPACITY: usize = ROW * ROW;

/// A block, and how many of its slots are in use.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) block: u32,
    pub(super) len: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    page: usize,
    slot: usize,
}

struct Page<K> {
    bounds: Array<K>,
    entries: Array<Entry>,
    /// The sum of the entries' lengths.
    total: u64,
}

pub(super) struct Directory<K> {
    tops: Array<K>,
    pages: Array<Page<K>>,
}

impl<K: Copy + Ord> Directory<K> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { tops: Array::new(budget), pages: Array::new(budget) }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// Gives an empty directory one empty block, for everything up to `greatest`.
    pub(super) fn start(&mut self, greatest: K, block: u32) -> Result<(), Shortage> {
        let mut page = Page::new(self.pages.budget());
        page.bounds.push(greatest)?;
        page.entries.push(Entry { block, len: 0 })?;
        self.tops.reserve(1)?;
        self.pages.push(page)?;
        self.tops.push(greatest)
    }

    pub(super) fn clear(&mut self) {
        self.tops.clear();
        self.pages.clear();
    }

    /// The block for a key, in a directory that is not empty.
    #[inline(always)]
    pub(super) fn locate(&self, key: K) -> Place {
        let page = self.tops.partition_point(|&top| top < key);
        let Page { bounds, entries, .. } = &self.pages[page];
        // Two rounds of independent loads, where a binary search would wait for each in turn.
        let below =
            |bounds: &[K]| bounds.iter().map(|&bound| usize::from(bound < key)).sum::<usize>();
        let Some(last_row) = bounds.len().checked_sub(ROW) else {
            return Place { page, slot: below(bounds) };
        };
        let ends: [K; ROW - 1] =
            std::array::from_fn(|row| bounds[last_row.min(row * ROW) + ROW - 1]);
        let row = last_row.min(ROW * below(&ends));
        prefetch(&entries[row]);
        Place { page, slot: row + below(&bounds[row..row + ROW - 1]) }
    }

    #[inline(always)]
    pub(super) fn entry(&self, place: Place) -> Entry {
        self.pages[place.page].entries[place.slot]
    }

    #[inline(always)]
    pub(super) fn bound(&self, place: Place) -> K {
        self.pages[place.page].bounds[place.slot]
    }

    #[inline(always)]
    pub(super) fn set_len(&mut self, place: Place, len: usize) {
        let page = &mut self.pages[place.page];
        let old = std::mem::replace(&mut page.entries[place.slot].len, len as u32);
        page.total = page.total - u64::from(old) + len as u64;
    }

    pub(super) fn set_block(&mut self, place: Place, block: u32) {
        self.pages[place.page].entries[place.slot].block = block;
    }

    #[inline(always)]
    pub(super) fn after(&self, Place { page, slot }: Place) -> Option<Place> {
        if slot + 1 < self.pages[page].entries.len() {
            return Some(Place { page, slot: slot + 1 });
        }
        (page + 1 < self.pages.len()).then_some(Place { page: page + 1, slot: 0 })
    }

    pub(super) fn before(&self, Place { page, slot }: Place) -> Option<Place> {
        match slot.checked_sub(1) {
            Some(slot) => Some(Place { page, slot }),
            None => page
                .checked_sub(1)
                .map(|page| Place { page, slot: self.pages[page].entries.len() - 1 }),
        }
    }

    /// The entries strictly between two different places, a page at a time. A whole page comes
    /// with the sum of its lengths.
    #[inline(always)]
    pub(super) fn between(
        &self,
        first: Place,
        last: Place,
    ) -> impl Iterator<Item = (&[Entry], Option<u64>)> {
        (first.page..last.page + 1).map(move |number| {
            let Page { entries, total, .. } = &self.pages[number];
            let start = if number == first.page { first.slot + 1 } else { 0 };
            let end = if number == last.page { last.slot } else { entries.len() };
            (&entries[start..end], (end - start == entries.len()).then_some(*total))
        })
    }

    /// Gives an empty block the part of the space at `place` that reaches up to `bound`. Returns
    /// the places of the new block and of the old one.
    pub(super) fn divide(
        &mut self,
        mut place: Place,
        bound: K,
        block: u32,
    ) -> Result<[Place; 2], Shortage> {
        if self.pages[place.page].entries.len() == PAGE_CAPACITY {
            self.split_page(place.page)?;
            place = self.locate(bound);
        }
        let page = &mut self.pages[place.page];
        page.entries.reserve(1)?;
        page.bounds.insert(place.slot, bound)?;
        page.entries.insert(place.slot, Entry { block, len: 0 })?;
        Ok([place, Place { slot: place.slot + 1, ..place }])
    }

    /// Of a block and its smaller neighbour, the places in order, if they hold no more than `limit`
    /// together or the block is empty.
    pub(super) fn pair_to_merge(&self, place: Place, limit: usize) -> Option<[Place; 2]> {
        let len = |place: Place| self.entry(place).len as usize;
        let other = self
            .before(place)
            .into_iter()
            .chain(self.after(place))
            .min_by_key(|&other| len(other))?;
        (len(place) == 0 || len(place) + len(other) <= limit)
            .then_some([place.min(other), place.max(other)])
    }

    /// Drops a block that is not the last. The next one takes over its part of the space.
    pub(super) fn remove(&mut self, place: Place) {
        self.set_len(place, 0);
        let page = &mut self.pages[place.page];
        page.bounds.remove(place.slot);
        page.entries.remove(place.slot);
        page.bounds.trim();
        page.entries.trim();
        if let Some(&top) = page.bounds.last() {
            self.tops[place.page] = top;
        } else {
            self.tops.remove(place.page);
            self.pages.remove(place.page);
            self.tops.trim();
            self.pages.trim();
        }
    }

    fn split_page(&mut self, number: usize) -> Result<(), Shortage> {
        const HALF: usize = PAGE_CAPACITY / 2;
        self.tops.reserve(1)?;
        self.pages.reserve(1)?;
        let mut upper = Page::new(self.pages.budget());
        let lower = &mut self.pages[number];
        upper.bounds.extend_from_slice(&lower.bounds[HALF..])?;
        upper.entries.extend_from_slice(&lower.entries[HALF..])?;
        upper.total = total_len(&upper.entries);
        lower.bounds.truncate(HALF);
        lower.entries.truncate(HALF);
        lower.total -= upper.total;
        self.tops.insert(number, lower.bounds[HALF - 1])?;
        self.pages.insert(number + 1, upper)
    }

    /// Checks the invariants, and returns each block with its bound and the bound before it.
    #[cfg(feature = "testing")]
    pub(super) fn validate(&self, greatest: K) -> Vec<(Option<K>, K, Entry)> {
        assert!(self.tops.last().is_none_or(|&top| top == greatest));
        assert!(
            self.tops
                .iter()
                .copied()
                .map(Some)
                .eq(self.pages.iter().map(|page| page.bounds.last().copied()))
        );
        let (mut blocks, mut previous) = (Vec::new(), None);
        for page in self.pages.iter() {
            assert_eq!(
                (page.total, page.bounds.len()),
                (total_len(&page.entries), page.entries.len())
            );
            for (&bound, &entry) in page.bounds.iter().zip(page.entries.iter()) {
                assert!(previous < Some(bound));
                blocks.push((previous.replace(bound), bound, entry));
            }
        }
        blocks
    }
}

impl<K> Page<K> {
    fn new(budget: &Budget) -> Self {
        Self { bounds: Array::new(budget), entries: Array::new(budget), total: 0 }
    }
}

#[inline(always)]
pub(super) fn total_len(entries: &[Entry]) -> u64 {
    entries.iter().map(|entry| u64::from(entry.len)).sum()
}
