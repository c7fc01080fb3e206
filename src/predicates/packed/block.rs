//! A block: some rows in no order, each an id with one key or two.
//!
//! Plainly, it is an array of rows.
//!
//! - Ids and each key lie in separate [`Column`]s, so copying ids reads no keys, and a vector
//!   comparison takes neighbouring keys.
//! - The block's length and [layout](super::layout), its [`Fill`], are kept in the directory. So all the lines that
//!   a call needs can be requested before any of them has arrived.
//! - The header has the extents of the ids and of the keys, which say whether they are wide. A
//!   removal leaves them as they are, and [`Block::write`] makes them exact again.

use super::column::{Column, Extent, GROUP, Line, join};
use super::layout::{Fill, Place};
use crate::memory::{view, view_mut};
use crate::simd::{LINE, Simd, prefetch, prefetch_line};

/// No block holds more.
pub(super) const MOST_ROWS: usize = 192;

#[derive(Clone, Copy)]
pub(super) struct Row<const KEYS: usize> {
    pub(super) keys: [u64; KEYS],
    pub(super) id: u64,
}

impl<const KEYS: usize> Row<KEYS> {
    pub(super) const BLANK: Self = Self { keys: [0; KEYS], id: 0 };
}

/// The extents of some rows.
#[derive(Clone, Copy)]
struct Extents {
    ids: Extent,
    keys: Extent,
}

impl Extents {
    const EMPTY: Self = Self { ids: Extent::EMPTY, keys: Extent::EMPTY };

    #[inline(always)]
    fn with<const KEYS: usize>(self, row: &Row<KEYS>) -> Self {
        Self {
            ids: self.ids.with(row.id),
            keys: row.keys.into_iter().fold(self.keys, Extent::with),
        }
    }
}

/// `LINES` is even, so that with the header the size is an odd number of cache lines. With a power
/// of two, the ids of all blocks would compete for the same few sets of the cache.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Block<const KEYS: usize, const LINES: usize> {
    header: Header,
    lines: [Line; LINES],
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Header {
    extents: Extents,
    owner: u64,
}

impl<const KEYS: usize, const LINES: usize> Block<KEYS, LINES> {
    /// The fill of a new block, whose capacity is the greatest.
    pub(super) const EMPTY: Fill = Fill::empty::<KEYS, LINES>(false, false);

    pub(super) fn new(owner: u64) -> Self {
        const { assert!(LINES / (1 + KEYS) * GROUP <= MOST_ROWS) };
        Self { header: Header { extents: Extents::EMPTY, owner }, lines: [[0; LINE]; LINES] }
    }

    /// What the block was made with: a word by which its directory's entry is found when it moves.
    pub(super) fn owner(&self) -> u64 {
        self.header.owner
    }

    #[inline(always)]
    pub(super) fn ids(&self, fill: Fill) -> Column<'_> {
        self.column(fill.ids(), self.header.extents.ids)
    }

    #[inline(always)]
    pub(super) fn keys(&self, fill: Fill, key: usize) -> Column<'_> {
        self.column(fill.keys(key), self.header.extents.keys)
    }

    #[inline(always)]
    fn row(&self, fill: Fill, at: usize) -> Row<KEYS> {
        let Extents { ids, keys } = self.header.extents;
        let mut row = Row { id: self.get(fill.ids(), at, ids.upper()), ..Row::BLANK };
        for key in 0..KEYS {
            row.keys[key] = self.get(fill.keys(key), at, keys.upper());
        }
        row
    }

    /// Copies the rows to the start of `room`, and returns that part of it.
    pub(super) fn read<'a, T: From<Row<KEYS>>>(
        &self,
        fill: Fill,
        room: &'a mut [T],
    ) -> &'a mut [T] {
        let rows = &mut room[..fill.len()];
        for (at, row) in rows.iter_mut().enumerate() {
            *row = self.row(fill, at).into();
        }
        rows
    }

    /// A row of a block that is not empty, for a caller who has not found its fill.
    pub(super) fn first_row(&self) -> Row<KEYS> {
        self.row(Self::layout_for(self.header.extents), 0)
    }

    #[inline(always)]
    pub(super) fn has_room_for(&self, fill: Fill, row: Row<KEYS>) -> bool {
        let layout = if self.suits(fill, row) { fill } else { self.layout_with(row) };
        fill.len() < layout.capacity()
    }

    /// Whether the columns can take a row as they are.
    #[inline(always)]
    fn suits(&self, fill: Fill, row: Row<KEYS>) -> bool {
        let Extents { ids, keys } = self.header.extents;
        (fill.has_wide_ids || ids.shares_upper_half(row.id))
            && (fill.has_wide_keys || row.keys.iter().all(|&key| keys.shares_upper_half(key)))
    }

    #[cold]
    fn layout_with(&self, row: Row<KEYS>) -> Fill {
        Self::layout_for(self.header.extents.with(&row))
    }

    /// How many rows a block could hold if it had the rows of this one and of another.
    pub(super) fn capacity_with(&self, other: &Self) -> usize {
        let [own, other] = [self, other].map(|block| block.header.extents);
        let extents = Extents { ids: own.ids.union(other.ids), keys: own.keys.union(other.keys) };
        Self::layout_for(extents).capacity()
    }

    /// Adds a row that there is room for.
    #[inline(always)]
    #[must_use]
    pub(super) fn push(&mut self, fill: Fill, row: Row<KEYS>) -> Fill {
        if !self.suits(fill, row) {
            return self.push_by_rewriting(fill, row);
        }
        self.header.extents = self.header.extents.with(&row);
        self.set(fill.ids(), fill.len(), row.id);
        (0..KEYS).for_each(|key| self.set(fill.keys(key), fill.len(), row.keys[key]));
        fill.with_len(fill.len() + 1)
    }

    #[cold]
    fn push_by_rewriting(&mut self, fill: Fill, row: Row<KEYS>) -> Fill {
        let rows = &mut [row; MOST_ROWS];
        self.read(fill, rows);
        self.write(&rows[..=fill.len()])
    }

    /// Takes out the row with an id, if it is here.
    #[inline(always)]
    #[must_use]
    pub(super) fn remove<S: Simd>(&mut self, simd: S, fill: Fill, id: u64) -> Option<Fill> {
        let at = self.ids(fill).position(simd, fill.len(), id)?;
        let last = fill.len() - 1;
        let mut fill_gap = |place| self.set(place, at, self.get(place, last, 0));
        fill_gap(fill.ids());
        (0..KEYS).for_each(|key| fill_gap(fill.keys(key)));
        Some(fill.with_len(last))
    }

    /// Replaces the contents with rows that fit, in the narrowest layout.
    #[must_use]
    pub(super) fn write(&mut self, rows: &[Row<KEYS>]) -> Fill {
        self.header.extents = rows.iter().fold(Extents::EMPTY, Extents::with);
        let fill = Self::layout_for(self.header.extents);
        assert!(rows.len() <= fill.capacity(), "the rows fit");
        self.write_column(fill.ids(), rows.iter().map(|row| row.id));
        for key in 0..KEYS {
            self.write_column(fill.keys(key), rows.iter().map(|row| row.keys[key]));
        }
        fill.with_len(rows.len())
    }

    /// Starts loading what copying the ids will read.
    #[inline(always)]
    pub(super) fn prefetch_ids(&self, fill: Fill) {
        prefetch(&self.header);
        self.prefetch_column(fill, fill.ids());
    }

    /// Starts loading what filtering the rows will read.
    #[inline(always)]
    pub(super) fn prefetch_rows(&self, fill: Fill) {
        self.prefetch_ids(fill);
        (0..KEYS).for_each(|key| self.prefetch_column(fill, fill.keys(key)));
    }

    /// Starts loading what a removal will read.
    #[inline(always)]
    pub(super) fn prefetch_removal(&self, fill: Fill) {
        self.prefetch_ids(fill);
        self.prefetch_keys_at(fill, fill.len().saturating_sub(1));
    }

    /// Starts loading what adding a row will touch.
    #[inline(always)]
    pub(super) fn prefetch_push(&self, fill: Fill) {
        prefetch(&self.header);
        self.prefetch_line(fill.ids().line_of(fill.len()));
        self.prefetch_keys_at(fill, fill.len());
    }

    #[inline(always)]
    fn prefetch_keys_at(&self, fill: Fill, at: usize) {
        (0..KEYS).for_each(|key| self.prefetch_line(fill.keys(key).line_of(at)));
    }

    /// The last line in use is requested again in place of each later one, which costs less than a
    /// branch on the length.
    #[inline(always)]
    fn prefetch_column(&self, fill: Fill, place: Place) {
        let start = self.lines.as_ptr().wrapping_add(place.line).cast::<u8>();
        let last = (place.line_of(fill.len().saturating_sub(1)) - place.line) * size_of::<Line>();
        let load =
            |line: usize| prefetch_line(start.wrapping_add(last.min(line * size_of::<Line>())));
        // With constant ends, these loops are unrolled.
        let [narrow, wide] = const { [LINES / (1 + KEYS), 2 * (LINES / (2 + KEYS))] };
        (0..narrow).for_each(load);
        if place.is_wide {
            (narrow..wide).for_each(load);
        }
    }

    #[inline(always)]
    fn prefetch_line(&self, line: usize) {
        prefetch_line(self.lines.as_ptr().wrapping_add(line).cast());
    }

    #[inline(always)]
    fn layout_for(extents: Extents) -> Fill {
        Fill::empty::<KEYS, LINES>(extents.ids.is_wide(), extents.keys.is_wide())
    }

    #[inline(always)]
    fn column(&self, Place { line, is_wide }: Place, extent: Extent) -> Column<'_> {
        Column { lines: &self.lines[line..], extent, is_wide }
    }

    #[inline(always)]
    fn get(&self, place: Place, at: usize, upper: u32) -> u64 {
        let (words, index) = (self.lines.as_flattened(), place.index_of(at));
        if place.is_wide { words[index] } else { join(upper, view(words)[index]) }
    }

    #[inline(always)]
    fn set(&mut self, place: Place, at: usize, word: u64) {
        let (words, index) = (self.lines.as_flattened_mut(), place.index_of(at));
        if place.is_wide { words[index] = word } else { view_mut(words)[index] = word as u32 }
    }

    #[inline(always)]
    fn write_column(&mut self, place: Place, words: impl Iterator<Item = u64>) {
        let slots = self.lines[place.line..].as_flattened_mut();
        if place.is_wide {
            slots.iter_mut().zip(words).for_each(|(slot, word)| *slot = word);
        } else {
            view_mut(slots).iter_mut().zip(words).for_each(|(slot, word)| *slot = word as u32);
        }
    }

    /// Checks the invariants, and returns the rows.
    #[cfg(feature = "testing")]
    pub(super) fn validate(&self, fill: Fill) -> Vec<Row<KEYS>> {
        let Extents { ids, keys } = self.header.extents;
        assert_eq!(fill, Self::layout_for(self.header.extents).with_len(fill.len()));
        assert!(fill.len() <= fill.capacity());
        let rows = Vec::from_iter((0..fill.len()).map(|at| self.row(fill, at)));
        for row in &rows {
            assert!(ids.holds(row.id) && row.keys.iter().all(|&key| keys.holds(key)));
        }
        rows
    }
}
