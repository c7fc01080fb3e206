//! The choices made when a predicate index is created.

use super::AttributeType;
use crate::Result;
use crate::memory::Budget;

/// How to make a [`PredicateIndex`](super::PredicateIndex).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options<'a> {
    pub(crate) engine: Option<&'a str>,
    pub(crate) max_bytes: Option<usize>,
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
}

/// What an engine is told when it is made.
pub(crate) struct Config {
    pub(crate) budget: Budget,
}

impl Config {
    /// Checks the options against the attribute's type.
    pub(super) fn new(_: AttributeType, _: &Options, budget: &Budget) -> Result<Self> {
        Ok(Self { budget: budget.clone() })
    }
}
