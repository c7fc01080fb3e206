//! A column of a block: its ids, or one key of each row.
//!
//! Plainly, it is an array of 64-bit words. But neighbouring keys mostly have the same upper half,
//! and so do ids from a counter. A column of such words is *narrow*: it stores only their lower
//! halves. That halves its memory, the cache lines that a query loads, and its vector comparisons.
//! Any other column is *wide*.

use std::ops::ControlFlow::{self, Break, Continue};

use crate::memory::view;
use crate::output::{OutputSlice, WriteOnly};
use crate::simd::{HALVES, LINE, Simd};

/// The slots that are tested at once. They take one cache line of a narrow column.
pub(super) const GROUP: usize = HALVES;

pub(super) type Line = [u64; LINE];

#[inline(always)]
pub(super) fn join(upper: u32, lower: u32) -> u64 {
    u64::from(upper) << 32 | u64::from(lower)
}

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

    /// The upper half of the least, which in a narrow column is that of every word.
    #[inline(always)]
    pub(super) fn upper(self) -> u32 {
        (self.least >> 32) as u32
    }

    /// Whether a word has the upper half of the least.
    #[inline(always)]
    pub(super) fn shares_upper_half(self, word: u64) -> bool {
        (self.least ^ word) >> 32 == 0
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
    #[inline(always)]
    pub(super) fn get(self, at: usize) -> u64 {
        let words = self.lines.as_flattened();
        if self.is_wide { words[at] } else { join(self.extent.upper(), view(words)[at]) }
    }

    /// Fills `room` from the first slots.
    #[inline(always)]
    pub(super) fn copy_to<S: Simd>(self, simd: S, room: &mut [WriteOnly<u64>]) {
        let words = self.lines.as_flattened();
        if self.is_wide {
            copy_groups(
                words,
                room,
                #[inline(always)]
                |group, room| room.copy_from(&group[..room.len()]),
            );
        } else {
            widen(simd, view(words), self.extent.upper(), room);
        }
    }

    /// The groups of a narrow column that have its first `len` slots.
    #[inline(always)]
    pub(super) fn halves(self, len: usize) -> &'a [[u32; GROUP]] {
        &view(self.lines.as_flattened()).as_chunks().0[..len.div_ceil(GROUP)]
    }

    /// The same for a wide column.
    #[inline(always)]
    pub(super) fn wide_groups(self, len: usize) -> &'a [[Line; 2]] {
        &self.lines.as_chunks().0[..len.div_ceil(GROUP)]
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
        let found = scan(
            simd,
            [self.filter(word, word)?],
            len,
            #[inline(always)]
            |group, passed| match passed {
                0 => Continue(()),
                _ => Break(group * GROUP + passed.trailing_zeros() as usize),
            },
        );
        found.break_value().filter(|&at| at < len)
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
    /// A bit for each slot of a group whose word is in the range, in use or not. The group has
    /// some of the first `len` slots.
    #[inline(always)]
    fn passed<S: Simd>(self, simd: S, is_wide: bool, len: usize, group: usize) -> u16 {
        let Self { column, from, to } = self;
        if is_wide {
            let [low, high] = &column.wide_groups(len)[group];
            u16::from_le_bytes([simd.within(low, from, to), simd.within(high, from, to)])
        } else {
            simd.halves_within(&column.halves(len)[group], from as u32, to as u32)
        }
    }
}

/// Calls `visit` with each group that has some of the first `len` slots, and with a bit for each of
/// its slots, in use or not, that passes every filter. Their columns are equally wide.
#[inline(always)]
pub(super) fn scan<S: Simd, B, const N: usize>(
    simd: S,
    filters: [Filter; N],
    len: usize,
    visit: impl FnMut(usize, u16) -> ControlFlow<B>,
) -> ControlFlow<B> {
    // The compiler would not make a loop for each width by itself.
    match filters[0].column.is_wide {
        true => scan_as(true, simd, filters, len, visit),
        false => scan_as(false, simd, filters, len, visit),
    }
}

#[inline(always)]
fn scan_as<S: Simd, B, const N: usize>(
    is_wide: bool,
    simd: S,
    filters: [Filter; N],
    len: usize,
    mut visit: impl FnMut(usize, u16) -> ControlFlow<B>,
) -> ControlFlow<B> {
    for group in 0..len.div_ceil(GROUP) {
        let mut passed = u16::MAX;
        for filter in &filters {
            passed &= filter.passed(simd, is_wide, len, group);
        }
        visit(group, passed)?;
    }
    Continue(())
}

/// Fills `room` from lower `halves`, of which there is a group at least, and one upper half.
#[inline(always)]
pub(super) fn widen<S: Simd>(simd: S, halves: &[u32], upper: u32, room: &mut [WriteOnly<u64>]) {
    copy_groups(
        halves,
        room,
        #[inline(always)]
        |group, room| simd.widen(group, upper, room),
    );
}

/// Fills `room` from the first `items`. `copy` is given room for a group, or for all if that is less.
#[inline(always)]
fn copy_groups<T>(
    items: &[T],
    room: &mut [WriteOnly<u64>],
    copy: impl Fn(&[T; GROUP], &mut [WriteOnly<u64>]),
) {
    let Some(last) = room.len().checked_sub(GROUP) else { return copy(group_at(items, 0), room) };
    // Every step is a whole group, so there is no remainder to branch on. The first and the last
    // overlap their neighbours, so that the steps between can start on a cache line.
    let start = GROUP - room.as_ptr().addr() / size_of::<u64>() % LINE;
    copy(group_at(items, 0), &mut room[..GROUP]);
    let groups = items[start..].as_chunks().0;
    for (room, group) in room[start..].as_chunks_mut::<GROUP>().0.iter_mut().zip(groups) {
        copy(group, room);
    }
    copy(group_at(items, last), &mut room[last..][..GROUP]);
}

#[inline(always)]
fn group_at<T>(items: &[T], start: usize) -> &[T; GROUP] {
    items[start..].first_chunk().expect("a whole group")
}
