//! Predicates as closed ranges of keys, for the engines that know no other kind.

use std::ops::{Index, IndexMut, Not};

use super::all_or_none;
#[cfg(feature = "testing")]
use super::coverage::Coverage;
use crate::memory::{Shortage, try_box};
use crate::predicates::engine::{Engine, Shape, Token};
use crate::walk::IdVisitor;
use crate::{Flow, Result};

/// A direction along the keys. It indexes pairs, so that mirrored cases are written once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The side of `pivot` on which a different `key` lies.
    #[inline]
    pub(super) fn of(key: u64, pivot: u64) -> Self {
        if key > pivot { Self::Right } else { Self::Left }
    }

    /// Maps keys so that those further to this side are less. It is its own inverse.
    #[inline]
    pub(super) fn rank(self, key: u64) -> u64 {
        if self == Self::Left { key } else { !key }
    }
}

impl Not for Side {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    #[inline]
    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    #[inline]
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}

/// The keys `start..=end`, of which there is at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    pub(super) start: u64,
    pub(super) end: u64,
}

impl Span {
    pub(super) const ALL: Self = Self { start: 0, end: u64::MAX };

    /// The keys from `bound` outwards.
    #[inline]
    pub(super) fn open(side: Side, bound: u64) -> Self {
        match side {
            Side::Left => Self { end: bound, ..Self::ALL },
            Side::Right => Self { start: bound, ..Self::ALL },
        }
    }

    /// One span, or two for `!=`.
    #[inline]
    pub(super) fn of(shape: Shape) -> impl Iterator<Item = Self> + Clone {
        let up_to = |end| Self::open(Side::Left, end);
        let from = |start| Self::open(Side::Right, start);
        let spans = match shape {
            Shape::AtMost(end) => [Some(up_to(end)), None],
            Shape::AtLeast(start) => [Some(from(start)), None],
            Shape::Equal(key) => [Some(Self { start: key, end: key }), None],
            Shape::NotEqual(key) => [key.checked_sub(1).map(up_to), key.checked_add(1).map(from)],
            Shape::Between(start, end) => [Some(Self { start, end }), None],
        };
        spans.into_iter().flatten()
    }

    /// For a one-sided span, the side on which it is open, and its bound.
    #[inline]
    pub(super) fn opening(self) -> Option<(Side, u64)> {
        match (self.start, self.end) {
            (0, end) => Some((Side::Left, end)),
            (start, u64::MAX) => Some((Side::Right, start)),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn holds(self, key: u64) -> bool {
        (self.start <= key) & (key <= self.end)
    }
}

/// An [`Engine`] of spans. Two spans may share an id if at least one key lies between them.
pub(super) trait SpanIndex: Send + Sync + Sized + 'static {
    fn insert(&mut self, id: u64, span: Span) -> Result<(), Shortage>;

    fn remove(&mut self, id: u64, span: Span);

    fn clear(&mut self);

    fn stab(&self, key: u64, visit: &mut IdVisitor) -> Flow;

    /// Checks the structure, and reports the keys for which it gives each id.
    #[cfg(feature = "testing")]
    fn validate(&self, coverage: &mut Coverage);

    fn into_engine(self) -> Result<Box<dyn Engine>> {
        Ok(try_box(BySpans(self))?)
    }
}

struct BySpans<I>(I);

impl<I: SpanIndex> Engine for BySpans<I> {
    fn insert(&mut self, id: u64, shape: Shape) -> Result<Token> {
        let insert = |index: &mut I, span| index.insert(id, span);
        all_or_none(&mut self.0, Span::of(shape), insert, |index, span| index.remove(id, span))?;
        Ok(0)
    }

    fn remove(&mut self, id: u64, shape: Shape, _: Token) {
        Span::of(shape).for_each(|span| self.0.remove(id, span));
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn stab(&self, key: u64, visit: &mut IdVisitor) -> Flow {
        self.0.stab(key, visit)
    }

    #[cfg(feature = "testing")]
    fn validate(&self, len: usize) {
        Coverage::check(len, |coverage| self.0.validate(coverage));
    }
}
