//! The ordered front: creation, and the calls on one key.

use std::fmt;

use super::engine::Engine;
use super::{Config, Options, registry};
use crate::error::ensure;
use crate::memory::Budget;
use crate::{Nearest, Order, Result, ValueType};

/// Releases a value that an index no longer holds.
pub type Destructor = Box<dyn Fn(u64) + Send + Sync>;

/// A sorted map from `u64` keys to 64-bit values. The [`key`](crate::key) module turns other
/// numbers into keys.
pub struct OrderedIndex {
    pub(super) engine: Box<dyn Engine>,
    pub(super) destructor: Option<Destructor>,
    pub(super) value_type: ValueType,
    budget: Budget,
}

impl OrderedIndex {
    /// An empty index.
    pub fn new(options: &Options) -> Result<Self> {
        Self::with_budget(options, &Budget::new(options.max_bytes, size_of::<Self>())?)
    }

    /// An index that draws on another handle's budget, and not on the options' cap.
    pub(crate) fn with_budget(options: &Options, budget: &Budget) -> Result<Self> {
        let Options { value_type, summaries, .. } = *options;
        let config = Config { budget: budget.clone(), value_type, summaries };
        let engine = registry::create(options.engine, &config)?;
        budget.charge(size_of_val(&*engine))?;
        Ok(Self { engine, destructor: None, value_type, budget: config.budget })
    }

    /// From now on, each value that leaves the index without being returned to the caller is given
    /// to `destructor`, once: on replacement, deletion, clearing and drop.
    pub fn set_destructor(&mut self, destructor: Destructor) {
        self.destructor = Some(destructor);
    }

    /// The number of keys.
    pub fn len(&self) -> u64 {
        self.engine.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The memory that the index holds.
    pub fn bytes(&self) -> usize {
        self.budget.used()
    }

    /// How arithmetic and statistics read the values.
    pub fn value_type(&self) -> ValueType {
        self.value_type
    }

    /// The value of a key.
    #[inline]
    pub fn get(&self, key: u64) -> Option<u64> {
        self.engine.get(key)
    }

    /// Stores a value, in place of any that the key had.
    #[inline]
    pub fn insert(&mut self, key: u64, value: u64) -> Result<()> {
        let old = self.engine.insert(key, value)?;
        self.release(old);
        Ok(())
    }

    /// Stores a value, and hands back any that the key had.
    #[inline]
    pub fn replace(&mut self, key: u64, value: u64) -> Result<Option<u64>> {
        self.engine.insert(key, value)
    }

    /// Stores a value only if the key has none. Otherwise returns the one that stays.
    pub fn insert_new(&mut self, key: u64, value: u64) -> Result<Option<u64>> {
        self.engine.update(key, &mut |stored| Ok(stored.unwrap_or(value)))
    }

    /// Adds to a key's value, or stores `amount` if it has none, and returns the result.
    ///
    /// An integer that does not fit is a `Limit` error. An index with a destructor refuses.
    pub fn add(&mut self, key: u64, amount: u64) -> Result<u64> {
        ensure!(
            self.destructor.is_none(),
            Unsupported,
            "values with a destructor cannot be added to"
        );
        let (value_type, mut sum) = (self.value_type, amount);
        self.engine.update(key, &mut |stored| {
            sum = stored.map_or(Ok(amount), |stored| value_type.add(stored, amount))?;
            Ok(sum)
        })?;
        Ok(sum)
    }

    /// Removes a key, and says whether it was there.
    #[inline]
    pub fn delete(&mut self, key: u64) -> bool {
        let old = self.engine.remove(key);
        self.release(old);
        old.is_some()
    }

    /// Removes a key, and hands back its value.
    #[inline]
    pub fn take(&mut self, key: u64) -> Option<u64> {
        self.engine.remove(key)
    }

    /// Removes every key and gives the memory back.
    pub fn clear(&mut self) {
        self.release_range(0, u64::MAX);
        self.engine.clear();
    }

    /// The key and value nearest to `key` on one side.
    pub fn nearest(&self, key: u64, side: Nearest) -> Option<(u64, u64)> {
        match side {
            Nearest::Below => self.engine.first(0, key.checked_sub(1)?, Order::Descending),
            Nearest::AtOrBelow => self.engine.first(0, key, Order::Descending),
            Nearest::AtOrAbove => self.engine.first(key, u64::MAX, Order::Ascending),
            Nearest::Above => self.engine.first(key.checked_add(1)?, u64::MAX, Order::Ascending),
        }
    }

    /// The number of keys less than `key`.
    pub fn rank(&self, key: u64) -> u64 {
        self.count(..key)
    }

    /// The key and value that have `rank` keys below them.
    pub fn select(&self, rank: u64) -> Option<(u64, u64)> {
        if rank < self.len() { self.engine.select(rank) } else { None }
    }

    /// Panics if the engine's structure is broken.
    #[cfg(feature = "testing")]
    pub fn validate(&self) {
        self.engine.validate();
    }

    #[inline]
    fn release(&self, value: Option<u64>) {
        if let (Some(destructor), Some(value)) = (&self.destructor, value) {
            destructor(value);
        }
    }
}

impl Drop for OrderedIndex {
    fn drop(&mut self) {
        self.release_range(0, u64::MAX);
        self.budget.refund(size_of_val(&*self.engine));
    }
}

impl fmt::Debug for OrderedIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OrderedIndex").field("len", &self.len()).finish_non_exhaustive()
    }
}
