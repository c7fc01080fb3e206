//! The choices made when a predicate index is created.

mod grid;

use super::{Attribute, AttributeType};
use crate::Result;
use crate::memory::Budget;
pub(crate) use grid::Grid;

/// How to make a [`PredicateIndex`](super::PredicateIndex).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options<'a> {
    pub(crate) engine: Option<&'a str>,
    pub(crate) max_bytes: Option<usize>,
    /// Numbers are kept as their type and bits, until the attribute's type is known.
    pub(crate) domain: Option<(AttributeType, [u64; 2])>,
    pub(crate) segment_size: Option<(AttributeType, u64)>,
}

impl<'a> Options<'a> {
    /// The defaults: the `packed` engine, and no memory cap.
    pub fn new() -> Self {
        Self::default()
    }

    /// One of [`engine_names`](super::engine_names).
    pub fn engine(self, name: &'a str) -> Self {
        Self { engine: Some(name), ..self }
    }

    /// A change that would take the index past this many bytes is a `Limit` error.
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes: Some(max_bytes), ..self }
    }

    /// The values that the `cei` engine should expect, where `low < high`. Those outside get right
    /// answers too, by a scan. The default is every number. Other engines check and ignore this.
    pub fn domain<T: Attribute>(self, low: T, high: T) -> Self {
        Self { domain: Some((T::TYPE, [low.into_word(), high.into_word()])), ..self }
    }

    /// The length of the segments into which `cei` cuts the [`domain`](Self::domain), of which
    /// there may be 65,536. An integer is rounded up to a power of two. The default is a sixteenth
    /// of the domain.
    pub fn segment_size<T: Attribute>(self, size: T) -> Self {
        Self { segment_size: Some((T::TYPE, size.into_word())), ..self }
    }
}

/// What an engine is told when it is made.
pub(crate) struct Config {
    pub(crate) budget: Budget,
    #[cfg_attr(not(feature = "published"), expect(dead_code))]
    pub(crate) grid: Grid,
}

impl Config {
    /// For an engine with the default options, inside another structure.
    pub(crate) fn plain(budget: &Budget) -> Self {
        Self { budget: budget.clone(), grid: Grid::EVERY_KEY }
    }

    /// Checks the options against the attribute's type.
    pub(super) fn new(
        attribute: AttributeType,
        options: &Options,
        budget: &Budget,
    ) -> Result<Self> {
        Ok(Self { grid: Grid::new(attribute, options)?, ..Self::plain(budget) })
    }
}
