//! What a predicate engine must do.

use super::Config;
use crate::memory::{Budget, Charged};
use crate::output::WriteOnly;
use crate::walk::{IdBuffer, IdVisitor};
use crate::{Flow, Result};

/// A predicate as a set of order-preserving keys, with all ends included. It is never empty:
/// predicates that nothing satisfies stay in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    AtMost(u64),
    AtLeast(u64),
    Equal(u64),
    NotEqual(u64),
    /// The first key is less than the second.
    Between(u64, u64),
}

impl Shape {
    /// Whether it holds some key in `low..=high`, where `low <= high`.
    #[inline]
    pub(crate) fn overlaps(self, low: u64, high: u64) -> bool {
        match self {
            Self::AtMost(end) => low <= end,
            Self::AtLeast(start) => start <= high,
            Self::Equal(key) => low <= key && key <= high,
            Self::NotEqual(key) => low != key || high != key,
            Self::Between(start, end) => low <= end && start <= high,
        }
    }
}

/// An engine's own note on a stored predicate, below [`TOKEN_LIMIT`]. The index keeps it and
/// hands it back on removal.
pub(crate) type Token = u8;

pub(crate) const TOKEN_LIMIT: Token = 16;

pub(crate) const BATCH: usize = 64;
/// Fewer, so that they more often lie near each other.
pub(crate) const RANGE_BATCH: usize = 16;

/// Makes an empty engine, whose containers draw on the configuration's budget.
pub(crate) type Constructor = fn(&Config) -> Result<Charged<dyn Engine>>;

/// Stores shapes under ids and finds those that hold a key. The index has checked everything: an
/// inserted id is new, and a removed one is stored with that shape and token. An insertion that
/// fails leaves the contents as they were. Removal and queries never fail.
pub(crate) trait Engine: Send + Sync {
    fn insert(&mut self, id: u64, shape: Shape) -> Result<Token>;

    fn remove(&mut self, id: u64, shape: Shape, token: Token);

    /// Called before a deletion, while the index's table of ids is loading. An engine may use the
    /// wait to start loading something of its own.
    fn prepare_change(&mut self) {}

    /// Removes everything and gives the memory back.
    fn clear(&mut self);

    /// Visits each id whose shape holds `key`, once.
    fn stab(&self, key: u64, visit: &mut IdVisitor) -> Flow;

    /// Panics if an invariant of the structure is broken, or it does not hold `len` predicates.
    #[cfg(feature = "testing")]
    fn validate(&self, len: usize);

    fn count(&self, key: u64) -> u64 {
        let mut count = 0;
        let _ = self.stab(key, &mut |ids| {
            count += ids.len() as u64;
            Flow::Continue(())
        });
        count
    }

    /// Visits each id whose shape holds a key in `low..=high`, once, where `low < high`. An engine
    /// with no such query returns `None`, and the index scans its own table.
    fn overlap(&self, _low: u64, _high: u64, _visit: &mut IdVisitor) -> Option<Flow> {
        None
    }

    /// As [`stab`](Self::stab), for an engine that can write straight into the buffer.
    fn stab_into(&self, key: u64, buffer: &mut IdBuffer) {
        let _ = self.stab(key, &mut |ids| buffer.extend(ids));
    }

    /// Stabs up to [`BATCH`] keys in turn, and notes the buffer's total after each.
    fn stab_batch(&self, keys: &[u64], buffer: &mut IdBuffer, ends: &mut [WriteOnly<usize>]) {
        for (&key, end) in keys.iter().zip(ends) {
            self.stab_into(key, buffer);
            end.set(buffer.total);
        }
    }

    /// As [`stab_batch`](Self::stab_batch), for 1 to [`RANGE_BATCH`] ranges whose ends do not cross. An engine with
    /// no such query returns `false`.
    fn overlap_batch(
        &self,
        _ranges: &[(u64, u64)],
        _buffer: &mut IdBuffer,
        _ends: &mut [WriteOnly<usize>],
    ) -> bool {
        false
    }

    /// What a constructor returns.
    fn boxed(self, budget: &Budget) -> Result<Charged<dyn Engine>>
    where
        Self: Sized + 'static,
    {
        Ok(Charged::<dyn Engine>::new_as(self, budget, |boxed| boxed)?)
    }
}
