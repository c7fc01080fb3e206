//! Ranges of byte strings.

use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

/// A place between keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cut<'a> {
    Before(&'a [u8]),
    After(&'a [u8]),
    /// After every key that starts with these bytes.
    AfterPrefix(&'a [u8]),
}

/// The keys between two bounds. Rust's ranges of `&[u8]` or `&str` convert to one, and so
/// does a pair of [`Bound`]s.
///
/// Each method sets one end and keeps the other, so the rest of a walk over a prefix is
/// `KeyRange::prefix(prefix).above(last_key)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct KeyRange<'a> {
    pub(super) start: Cut<'a>,
    pub(super) end: Cut<'a>,
}

impl<'a> KeyRange<'a> {
    /// Every key.
    pub const ALL: Self = Self::prefix(&[]);

    /// The keys that start with `prefix`, which is one of them.
    pub const fn prefix(prefix: &'a [u8]) -> Self {
        Self { start: Cut::Before(prefix), end: Cut::AfterPrefix(prefix) }
    }

    /// Starts with `key`.
    pub const fn at_or_above(self, key: &'a [u8]) -> Self {
        Self { start: Cut::Before(key), ..self }
    }

    /// Starts just after `key`.
    pub const fn above(self, key: &'a [u8]) -> Self {
        Self { start: Cut::After(key), ..self }
    }

    /// Ends with `key`.
    pub const fn at_or_below(self, key: &'a [u8]) -> Self {
        Self { end: Cut::After(key), ..self }
    }

    /// Ends just before `key`.
    pub const fn below(self, key: &'a [u8]) -> Self {
        Self { end: Cut::Before(key), ..self }
    }

    /// The key that it both starts and ends with, if there is one.
    #[inline]
    pub(crate) fn only_key(self) -> Option<&'a [u8]> {
        match (self.start, self.end) {
            (Cut::Before(first), Cut::After(last)) if first == last => Some(first),
            _ => None,
        }
    }
}

impl From<RangeFull> for KeyRange<'_> {
    fn from(_: RangeFull) -> Self {
        Self::ALL
    }
}

impl<'a, K: AsRef<[u8]> + ?Sized> From<Range<&'a K>> for KeyRange<'a> {
    fn from(range: Range<&'a K>) -> Self {
        Self::from(range.start..).below(range.end.as_ref())
    }
}

impl<'a, K: AsRef<[u8]> + ?Sized> From<RangeInclusive<&'a K>> for KeyRange<'a> {
    fn from(range: RangeInclusive<&'a K>) -> Self {
        let (low, high) = range.into_inner();
        Self::from(low..).at_or_below(high.as_ref())
    }
}

impl<'a, K: AsRef<[u8]> + ?Sized> From<RangeFrom<&'a K>> for KeyRange<'a> {
    fn from(range: RangeFrom<&'a K>) -> Self {
        Self::ALL.at_or_above(range.start.as_ref())
    }
}

impl<'a, K: AsRef<[u8]> + ?Sized> From<RangeTo<&'a K>> for KeyRange<'a> {
    fn from(range: RangeTo<&'a K>) -> Self {
        Self::ALL.below(range.end.as_ref())
    }
}

impl<'a, K: AsRef<[u8]> + ?Sized> From<RangeToInclusive<&'a K>> for KeyRange<'a> {
    fn from(range: RangeToInclusive<&'a K>) -> Self {
        Self::ALL.at_or_below(range.end.as_ref())
    }
}

impl<'a, K: AsRef<[u8]> + ?Sized> From<(Bound<&'a K>, Bound<&'a K>)> for KeyRange<'a> {
    fn from((start, end): (Bound<&'a K>, Bound<&'a K>)) -> Self {
        let range = match start {
            Bound::Included(key) => Self::ALL.at_or_above(key.as_ref()),
            Bound::Excluded(key) => Self::ALL.above(key.as_ref()),
            Bound::Unbounded => Self::ALL,
        };
        match end {
            Bound::Included(key) => range.at_or_below(key.as_ref()),
            Bound::Excluded(key) => range.below(key.as_ref()),
            Bound::Unbounded => range,
        }
    }
}
