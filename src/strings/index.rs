//! The string index: creation, and the calls on one key.

use std::marker::PhantomData;

use super::tree::{Cursor, Tree};
use super::{KeyRange, Options, check_key_len};
use crate::memory::Budget;
use crate::numeric::value_type_for;
use crate::ordered::destructor::{Destructor, check_addable, release};
use crate::{Nearest, Numeric, Order, Result, ValueType};

/// A sorted map from byte strings to `u64`, `i64` or `f64`. It keeps its own copy of each key.
///
/// Storing a key longer than [`MAX_LENGTH`](super::MAX_LENGTH) is a `Limit` error.
pub struct StringIndex<V = u64> {
    pub(super) tree: Tree,
    pub(super) destructor: Option<Destructor>,
    pub(super) value_type: ValueType,
    pub(super) budget: Budget,
    values: PhantomData<V>,
}

impl StringIndex {
    /// An empty index of 64-bit values, which are read as the options say.
    pub fn new(options: &Options) -> Result<Self> {
        Self::create(options)
    }

    /// An empty index that is part of another handle, and draws on its budget.
    pub(crate) fn within(budget: &Budget) -> Self {
        Self::empty(ValueType::U64, budget.clone())
    }

    /// From now on, each value that leaves the index without being returned to the caller is given
    /// to `destructor`, once: on replacement, deletion, clearing and drop.
    pub fn set_destructor(&mut self, destructor: Destructor) {
        self.destructor = Some(destructor);
    }
}

impl<V: Numeric> StringIndex<V> {
    /// An empty index of any type of value, as in `StringIndex::<f64>::typed(&options)`.
    ///
    /// Options that set another value type than `V` are a `Type` error.
    pub fn typed(options: &Options) -> Result<Self> {
        Self::create(&options.value_type(value_type_for::<V>(options.value_type)?))
    }

    pub(super) fn create(options: &Options) -> Result<Self> {
        Ok(Self::empty(options.value_type, Budget::new(options.max_bytes, size_of::<Self>())?))
    }

    fn empty(value_type: ValueType, budget: Budget) -> Self {
        Self { tree: Tree::new(&budget), destructor: None, value_type, budget, values: PhantomData }
    }

    /// The number of keys.
    pub fn len(&self) -> u64 {
        self.tree.len()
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
    pub fn get(&self, key: &[u8]) -> Option<V> {
        self.tree.get(key).map(V::from_value)
    }

    /// Whether a key has a value.
    #[inline]
    pub fn contains_key(&self, key: &[u8]) -> bool {
        self.get(key).is_some()
    }

    /// Stores a value, in place of any that the key had.
    #[inline]
    pub fn insert(&mut self, key: &[u8], value: V) -> Result<()> {
        self.insert_at(key, &mut Cursor::new(), value)
    }

    /// Stores a value, and hands back any that the key had.
    #[inline]
    pub fn replace(&mut self, key: &[u8], value: V) -> Result<Option<V>> {
        let value = value.to_value();
        Ok(self.store(key, &mut Cursor::new(), value, |_| Ok(value))?.map(V::from_value))
    }

    /// Stores a value only if the key has none. Otherwise returns the one that stays.
    pub fn insert_new(&mut self, key: &[u8], value: V) -> Result<Option<V>> {
        Ok(self.store(key, &mut Cursor::new(), value.to_value(), Ok)?.map(V::from_value))
    }

    /// Adds to a key's value, or stores `amount` if it has none, and returns the result.
    ///
    /// An integer that does not fit is a `Limit` error. An index with a destructor refuses.
    pub fn add(&mut self, key: &[u8], amount: V) -> Result<V> {
        check_addable(self.destructor.as_deref())?;
        let amount = amount.to_value();
        let (value_type, mut sum) = (self.value_type, amount);
        self.store(key, &mut Cursor::new(), amount, |stored| {
            value_type.add(stored, amount).inspect(|&new| sum = new)
        })?;
        Ok(V::from_value(sum))
    }

    /// Removes a key, and says whether it was there.
    #[inline]
    pub fn delete(&mut self, key: &[u8]) -> bool {
        self.delete_at(key, &mut Cursor::new())
    }

    /// Removes a key, and hands back its value.
    #[inline]
    pub fn take(&mut self, key: &[u8]) -> Option<V> {
        self.tree.remove(key, &mut Cursor::new()).map(V::from_value)
    }

    /// Removes every key and gives the memory back.
    pub fn clear(&mut self) {
        let panic = self.release_range(KeyRange::ALL);
        self.tree.clear();
        panic.resume();
    }

    /// The least key and its value.
    pub fn first_key_value(&self) -> Option<(&[u8], V)> {
        self.select(0)
    }

    /// The greatest key and its value.
    pub fn last_key_value(&self) -> Option<(&[u8], V)> {
        self.select(self.len().checked_sub(1)?)
    }

    /// The key and value nearest to `key` on one side.
    pub fn nearest(&self, key: &[u8], side: Nearest) -> Option<(&[u8], V)> {
        let all = KeyRange::ALL;
        let entry = match side {
            Nearest::Below => self.tree.beside(all.below(key).end, Order::Descending),
            Nearest::AtOrBelow => self.tree.beside(all.at_or_below(key).end, Order::Descending),
            Nearest::AtOrAbove => self.tree.beside(all.at_or_above(key).start, Order::Ascending),
            Nearest::Above => self.tree.beside(all.above(key).start, Order::Ascending),
        };
        entry.map(decode)
    }

    /// The number of keys less than `key`.
    pub fn rank(&self, key: &[u8]) -> u64 {
        self.count(..key)
    }

    /// The key and value that have `rank` keys below them.
    pub fn select(&self, rank: u64) -> Option<(&[u8], V)> {
        (rank < self.len()).then(|| decode(self.tree.select(rank)))
    }

    /// Panics if the structure is broken.
    #[cfg(feature = "testing")]
    pub fn validate(&self) {
        self.tree.validate();
    }

    #[inline]
    pub(super) fn insert_at(&mut self, key: &[u8], cursor: &mut Cursor, value: V) -> Result<()> {
        let value = value.to_value();
        let old = self.store(key, cursor, value, |_| Ok(value))?;
        release(self.destructor.as_deref(), old);
        Ok(())
    }

    #[inline]
    pub(super) fn delete_at(&mut self, key: &[u8], cursor: &mut Cursor) -> bool {
        let old = self.tree.remove(key, cursor);
        release(self.destructor.as_deref(), old);
        old.is_some()
    }

    #[inline]
    fn store(
        &mut self,
        key: &[u8],
        cursor: &mut Cursor,
        if_absent: u64,
        if_present: impl FnOnce(u64) -> Result<u64>,
    ) -> Result<Option<u64>> {
        check_key_len(key.len())?;
        self.tree.store(key, cursor, if_absent, if_present)
    }
}

impl<V> Drop for StringIndex<V> {
    fn drop(&mut self) {
        self.release_range(KeyRange::ALL).resume();
    }
}

#[inline]
pub(super) fn decode<V: Numeric>((key, value): (&[u8], u64)) -> (&[u8], V) {
    (key, V::from_value(value))
}
