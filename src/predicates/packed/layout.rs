//! Where the columns of a [block](super::block) lie.
//!
//! All blocks of a kind have one size, so that one pool holds them. A wide column takes twice the
//! room of a narrow one, so a block with wide columns holds fewer rows.
//!
//! ```text
//! narrow       | header |    ids     |    keys    |    192 rows of a list
//! wide keys    | header |  ids  |      keys       |    128
//! both wide    | header |    ids     |    keys    |     96
//! ```

use super::column::GROUP;
use crate::simd::LINE;

/// How many rows a block holds, and how they are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(4))]
pub(super) struct Fill {
    len: u8,
    /// The groups of slots in each column.
    groups: u8,
    pub(super) has_wide_ids: bool,
    pub(super) has_wide_keys: bool,
}

impl Fill {
    /// That of a block with no rows, in which some `LINES` are shared by the ids and some `KEYS`.
    #[inline(always)]
    pub(super) const fn empty<const KEYS: usize, const LINES: usize>(
        has_wide_ids: bool,
        has_wide_keys: bool,
    ) -> Self {
        // Each of these is a constant, so nothing is divided at run time.
        let groups = match (has_wide_ids, has_wide_keys) {
            (false, false) => LINES / (1 + KEYS),
            (true, false) => LINES / (2 + KEYS),
            (false, true) => LINES / (1 + 2 * KEYS),
            (true, true) => LINES / (2 + 2 * KEYS),
        };
        Self { len: 0, groups: groups as u8, has_wide_ids, has_wide_keys }
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        self.len.into()
    }

    #[inline(always)]
    pub(super) const fn capacity(self) -> usize {
        self.groups as usize * GROUP
    }

    #[inline(always)]
    pub(super) fn is_sparse(self) -> bool {
        self.len() < self.capacity() / 4
    }

    #[inline(always)]
    pub(super) fn with_len(self, len: usize) -> Self {
        Self { len: len as u8, ..self }
    }

    #[inline(always)]
    pub(super) fn ids(self) -> Place {
        Place { line: 0, is_wide: self.has_wide_ids }
    }

    #[inline(always)]
    pub(super) fn keys(self, key: usize) -> Place {
        let before = lines_a_group(self.has_wide_ids) + key * lines_a_group(self.has_wide_keys);
        Place { line: before * usize::from(self.groups), is_wide: self.has_wide_keys }
    }
}

/// Where a column starts.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) line: usize,
    pub(super) is_wide: bool,
}

impl Place {
    /// A slot's position among the block's words, or among its halves if the column is narrow.
    #[inline(always)]
    pub(super) fn index_of(self, slot: usize) -> usize {
        self.line * if self.is_wide { LINE } else { GROUP } + slot
    }

    #[inline(always)]
    pub(super) fn line_of(self, slot: usize) -> usize {
        self.line + (slot << u8::from(self.is_wide)) / GROUP
    }
}

#[inline(always)]
const fn lines_a_group(is_wide: bool) -> usize {
    1 + is_wide as usize
}
