//! The ordered index: creation, and the calls on one key.

use std::fmt;
use std::marker::PhantomData;

use super::destructor::{Destructor, check_addable, release};
use super::{Config, Options, Table};
use crate::memory::Budget;
use crate::numeric::{decode, value_type_for};
use crate::{Nearest, Numeric, Order, Result, ValueType};

/// A sorted map whose keys and values are each `u64`, `i64` or `f64`. See [`Numeric`] for the
/// order of doubles.
pub struct OrderedIndex<K = u64, V = u64> {
    pub(super) engine: Table,
    pub(super) destructor: Option<Destructor>,
    pub(crate) key_type: ValueType,
    pub(super) value_type: ValueType,
    pub(crate) has_summaries: bool,
    types: PhantomData<(K, V)>,
}

impl OrderedIndex {
    /// An empty index of `u64` keys and 64-bit values, which are read as the options say.
    pub fn new(options: &Options) -> Result<Self> {
        Self::create(options)
    }
}

impl<K> OrderedIndex<K, u64> {
    /// From now on, each value that leaves the index without being returned to the caller is given
    /// to `destructor`, once: on replacement, deletion, clearing and drop.
    pub fn set_destructor(&mut self, destructor: Destructor) {
        self.destructor = Some(destructor);
    }
}

impl<K: Numeric, V: Numeric> OrderedIndex<K, V> {
    /// An empty index of any types, as in `OrderedIndex::<i64, f64>::typed(&options)`.
    ///
    /// Options that set another value type than `V` are a `Type` error.
    pub fn typed(options: &Options) -> Result<Self> {
        let value_type = value_type_for::<V>(options.value_type)?;
        Self::create(&Options { key_type: K::VALUE_TYPE, value_type, ..*options })
    }

    pub(super) fn create(options: &Options) -> Result<Self> {
        let Options { engine, key_type, value_type, summaries, max_bytes } = *options;
        let budget = Budget::new(max_bytes, size_of::<Self>())?;
        let engine = Table::new(engine, &Config { budget, value_type, summaries })?;
        Ok(Self {
            engine,
            destructor: None,
            key_type,
            value_type,
            has_summaries: summaries,
            types: PhantomData,
        })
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
        self.engine.budget().used()
    }

    /// How arithmetic and statistics read the values.
    pub fn value_type(&self) -> ValueType {
        self.value_type
    }

    /// The value of a key.
    #[inline]
    pub fn get(&self, key: K) -> Option<V> {
        self.engine.get(key.to_key()).map(V::from_value)
    }

    /// Whether a key has a value.
    #[inline]
    pub fn contains_key(&self, key: K) -> bool {
        self.get(key).is_some()
    }

    /// Stores a value, in place of any that the key had.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Result<()> {
        let old = self.engine.insert(key.to_key(), value.to_value())?;
        release(self.destructor.as_deref(), old);
        Ok(())
    }

    /// Stores a value, and hands back any that the key had.
    #[inline]
    pub fn replace(&mut self, key: K, value: V) -> Result<Option<V>> {
        Ok(self.engine.insert(key.to_key(), value.to_value())?.map(V::from_value))
    }

    /// Stores a value only if the key has none. Otherwise returns the one that stays.
    pub fn insert_new(&mut self, key: K, value: V) -> Result<Option<V>> {
        let mut keep = |stored: Option<u64>| Ok(stored.unwrap_or(value.to_value()));
        Ok(self.engine.update(key.to_key(), &mut keep)?.map(V::from_value))
    }

    /// Adds to a key's value, or stores `amount` if it has none, and returns the result.
    ///
    /// An integer that does not fit is a `Limit` error. An index with a destructor refuses.
    pub fn add(&mut self, key: K, amount: V) -> Result<V> {
        check_addable(self.destructor.as_deref())?;
        let amount = amount.to_value();
        let (value_type, mut sum) = (self.value_type, amount);
        self.engine.update(key.to_key(), &mut |stored| {
            sum = stored.map_or(Ok(amount), |stored| value_type.add(stored, amount))?;
            Ok(sum)
        })?;
        Ok(V::from_value(sum))
    }

    /// Removes a key, and says whether it was there.
    #[inline]
    pub fn delete(&mut self, key: K) -> bool {
        let old = self.engine.remove(key.to_key());
        release(self.destructor.as_deref(), old);
        old.is_some()
    }

    /// Removes a key, and hands back its value.
    #[inline]
    pub fn take(&mut self, key: K) -> Option<V> {
        self.engine.remove(key.to_key()).map(V::from_value)
    }

    /// Removes every key and gives the memory back.
    pub fn clear(&mut self) {
        let panic = self.engine.release(0, u64::MAX, self.destructor.as_deref());
        self.engine.clear();
        panic.resume();
    }

    /// The least key and its value.
    pub fn first_key_value(&self) -> Option<(K, V)> {
        self.engine.first(0, u64::MAX, Order::Ascending).map(decode)
    }

    /// The greatest key and its value.
    pub fn last_key_value(&self) -> Option<(K, V)> {
        self.engine.first(0, u64::MAX, Order::Descending).map(decode)
    }

    /// The key and value nearest to `key` on one side.
    pub fn nearest(&self, key: K, side: Nearest) -> Option<(K, V)> {
        let key = key.to_key();
        let entry = match side {
            Nearest::Below => self.engine.first(0, key.checked_sub(1)?, Order::Descending),
            Nearest::AtOrBelow => self.engine.first(0, key, Order::Descending),
            Nearest::AtOrAbove => self.engine.first(key, u64::MAX, Order::Ascending),
            Nearest::Above => self.engine.first(key.checked_add(1)?, u64::MAX, Order::Ascending),
        };
        entry.map(decode)
    }

    /// The number of keys less than `key`.
    pub fn rank(&self, key: K) -> u64 {
        self.count(..key)
    }

    /// The key and value that have `rank` keys below them.
    pub fn select(&self, rank: u64) -> Option<(K, V)> {
        if rank < self.len() { self.engine.select(rank).map(decode) } else { None }
    }

    /// Fails if a plug-in has ever cut a walk short.
    pub(crate) fn check_walks(&self) -> Result<()> {
        self.engine.check_walks()
    }

    /// Panics if the engine's structure is broken.
    #[cfg(feature = "testing")]
    pub fn validate(&self) {
        self.engine.validate();
    }
}

impl<K, V> Drop for OrderedIndex<K, V> {
    fn drop(&mut self) {
        self.engine.release(0, u64::MAX, self.destructor.as_deref()).resume();
    }
}

impl<K: Numeric, V: Numeric> fmt::Debug for OrderedIndex<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}
