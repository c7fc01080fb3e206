//! A column of a block: its ids, or one key of each row.
//!
//! Plainly, it is an array of 64-bit words. But neighbouring keys mostly have the same upper half,
//! and so do ids from a counter. A column of such words is *narrow*: it stores only their lower
//! halves. That halves its memory, the cache lines that a query loads, and its vector comparisons.
//! Any other column is *wide*.

use crate::memory::view;
use crate::output::{OutputSlice, WriteOnly};
use crate::simd::{HALVES, LINE, Simd};

/// The slots that are tested at once. They take one cache line of a narrow column.
pub(super) const GROUP: usize = HALVES;

pub(super) type Line = [u64; LINE];

/// Bounds on some words.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    least: u64,
    greatest: u64,
}

impl Extent {
    pub(super) const EMPTY: Self = Self { least: u64::MAX, greatest: 0 };

    #[inline(always)]
    pub(super) fn with(self, word: u64) -> Self {
        self.union(Self { least: word, greatest: word })
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    /// Whether the words may differ in their upper halves.
    #[inline(always)]
    pub(super) fn is_wide(self) -> bool {
        self.least >> 32 < self.greatest >> 32
    }

    #[inline(always)]
    pub(super) fn is_within(self, from: u64, to: u64) -> bool {
        (from <= self.least) & (self.greatest <= to)
    }

    #[cfg(feature = "testing")]
    pub(super) fn holds(self, word: u64) -> bool {
        (self.least..=self.greatest).contains(&word)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    /// It starts at the first of these, and may end before the last.
    pub(super) lines: &'a [Line],
    pub(super) extent: Extent,
    pub(super) is_wide: bool,
}

impl<'a> Column<'a> {
    /// What to add to a lower half of a narrow column.
    #[inline(always)]
    pub(super) fn base(self) -> u64 {
        self.extent.least >> 32 << 32
    }

    #[inline(always)]
    pub(super) fn get(self, at: usize) -> u64 {
        let words = self.lines.as_flattened();
        if self.is_wide { words[at] } else { self.base() | u64::from(view::<u32>(words)[at]) }
    }

    /// A group of a narrow column.
    #[inline(always)]
    pub(super) fn halves(self, group: usize) -> &'a [u32; GROUP] {
        view(&self.lines[group]).first_chunk().expect("a line of halves")
    }

    /// Fills `room` from the first slots.
    #[inline(always)]
    pub(super) fn copy_to<S: Simd>(self, simd: S, room: &mut [WriteOnly<u64>]) {
        let words = self.lines.as_flattened();
        if self.is_wide {
            room.copy_from(&words[..room.len()]);
        } else {
            widen(simd, view(words), self.base(), room);
        }
    }

    /// A test for the words in `from..=to`, unless the extent shows that there are none.
    #[inline(always)]
    pub(super) fn filter(self, from: u64, to: u64) -> Option<Filter<'a>> {
        let (from, to) = (from.max(self.extent.least), to.min(self.extent.greatest));
        (from <= to).then_some(Filter { column: self, from, to })
    }

    /// The first of `len` slots that holds a word.
    #[inline(always)]
    pub(super) fn position<S: Simd>(self, simd: S, len: usize, word: u64) -> Option<usize> {
        let (filter, mut found) = (self.filter(word, word)?, len);
        // No early exit: that branch would be mispredicted, and only once its line had loaded.
        for group in (0..len.div_ceil(GROUP)).rev() {
            let passed = filter.passed(simd, group);
            let at = group * GROUP + passed.trailing_zeros() as usize;
            found = std::hint::select_unpredictable(passed != 0, at, found);
        }
        (found < len).then_some(found)
    }
}

/// A range of words within a column's extent. So in a narrow column, lower halves decide.
#[derive(Clone, Copy)]
pub(super) struct Filter<'a> {
    column: Column<'a>,
    from: u64,
    to: u64,
}

impl Filter<'_> {
    /// A bit for each slot of a group whose word is in the range, in use or not.
    #[inline(always)]
    pub(super) fn passed<S: Simd>(self, simd: S, group: usize) -> u16 {
        let Self { column, from, to } = self;
        if column.is_wide {
            let [first, second] = &column.lines.as_chunks().0[group];
            u16::from_le_bytes([simd.within(first, from, to), simd.within(second, from, to)])
        } else {
            simd.halves_within(column.halves(group), from as u32, to as u32)
        }
    }
}

/// Fills `room` with `base` plus each of the first `halves`, of which there is a group at least.
#[inline(always)]
pub(super) fn widen<S: Simd>(simd: S, halves: &[u32], base: u64, room: &mut [WriteOnly<u64>]) {
    let group_at = |start: usize| halves[start..].first_chunk().expect("a whole group");
    let Some(last) = room.len().checked_sub(GROUP) else {
        return simd.widen(group_at(0), base, room);
    };
    // Every step is a whole group, so there is no remainder to branch on. The first and the last
    // overlap their neighbours, so that the steps between can start on a cache line.
    let start = GROUP - room.as_ptr().addr() / size_of::<u64>() % LINE;
    simd.widen(group_at(0), base, &mut room[..GROUP]);
    let groups = halves[start..].as_chunks().0;
    for (room, group) in room[start..].as_chunks_mut::<GROUP>().0.iter_mut().zip(groups) {
        simd.widen(group, base, room);
    }
    simd.widen(group_at(last), base, &mut room[last..][..GROUP]);
}
