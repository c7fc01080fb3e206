//! The predicate index: creation and changes.

use std::fmt;

use super::records::{Record, Records};
use super::storage::Storage;
use super::{Attribute, AttributeType, Config, Options, Predicate, engines};
use crate::error::{check_stored, ensure};
use crate::memory::Budget;
use crate::{BatchError, Result};

/// Standing conditions on one attribute, each under an id of the caller's choosing.
///
/// A call with numbers of another type than the index's is a `Type` error.
pub struct PredicateIndex {
    pub(super) attribute: AttributeType,
    pub(super) storage: Storage,
    pub(super) records: Records,
    budget: Budget,
}

impl PredicateIndex {
    /// An empty index.
    pub fn new(attribute: AttributeType, options: &Options) -> Result<Self> {
        let budget = Budget::new(options.max_bytes, size_of::<Self>())?;
        let engine = engines::create(options.engine, &Config::new(attribute, options, &budget)?)?;
        Ok(Self {
            attribute,
            storage: Storage::new(engine),
            records: Records::new(&budget),
            budget,
        })
    }

    /// The type of the attribute.
    pub fn attribute_type(&self) -> AttributeType {
        self.attribute
    }

    /// The number of predicates.
    pub fn len(&self) -> u64 {
        self.records.len() as u64
    }

    /// Whether there are no predicates.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The memory that the index holds.
    pub fn bytes(&self) -> usize {
        self.budget.used()
    }

    /// The ids in use, in no promised order.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.records.iter().map(|(id, _)| id)
    }

    /// The predicate that has an id, as it was inserted.
    pub fn get<T: Attribute>(&self, id: u64) -> Result<Option<Predicate<T>>> {
        self.check_type::<T>()?;
        Ok(self.records.get(id).map(|record| record.predicate()))
    }

    /// Each id with its predicate, in no promised order.
    pub fn iter<T: Attribute>(
        &self,
    ) -> Result<impl ExactSizeIterator<Item = (u64, Predicate<T>)> + Clone> {
        self.check_type::<T>()?;
        Ok(self.records.iter().map(|(id, record)| (id, record.predicate())))
    }

    /// Stores a predicate, unless the id is in use, and says whether it did. A NaN bound, or
    /// `a > b`, is an `Argument` error.
    #[inline]
    pub fn insert<T: Attribute>(&mut self, id: u64, predicate: Predicate<T>) -> Result<bool> {
        self.check_type::<T>()?;
        self.insert_record(id, Record::checked(predicate)?)
    }

    fn insert_record(&mut self, id: u64, record: Record) -> Result<bool> {
        if self.records.get(id).is_some() {
            return Ok(false);
        }
        self.records.reserve(id, record)?;
        let token = self.storage.insert(id, record.shape(self.attribute))?;
        self.records.insert(id, record.with_token(token))?;
        Ok(true)
    }

    /// Stores a predicate in place of any that has its id, and hands that back. The errors are those
    /// of [`insert`](Self::insert), and after any of them the old predicate stays.
    pub fn replace<T: Attribute>(
        &mut self,
        id: u64,
        predicate: Predicate<T>,
    ) -> Result<Option<Predicate<T>>> {
        self.check_type::<T>()?;
        let new = Record::checked(predicate)?;
        let Some(old) = self.records.get(id) else {
            return self.insert_record(id, new).map(|_| None);
        };
        self.records.reserve_replacement(id, new)?;
        let mut token = old.token();
        let outcome =
            self.storage.replace(id, [old, new].map(|it| it.shape(self.attribute)), &mut token);
        self.records.replace(id, if outcome.is_ok() { new } else { old }.with_token(token));
        outcome.map(|()| Some(old.predicate()))
    }

    /// Inserts predicates in order, and returns their number. An id in use stops the batch with an
    /// [`Exists`](crate::ErrorKind::Exists) error.
    pub fn insert_batch<T: Attribute>(
        &mut self,
        predicates: impl IntoIterator<Item = (u64, Predicate<T>)>,
    ) -> Result<usize, BatchError> {
        self.check_type::<T>()?;
        BatchError::count_applied(predicates, |(id, predicate)| {
            check_stored(id, self.insert(id, predicate)?)
        })
    }

    /// Removes a predicate, and says whether its id was in use.
    pub fn delete(&mut self, id: u64) -> bool {
        self.records.prefetch(&[id]);
        self.storage.prepare_change();
        let Some(record) = self.records.remove(id) else { return false };
        self.storage.remove(id, record.shape(self.attribute), record.token());
        true
    }

    /// Deletes each id, faster than one by one, and says how many were in use.
    pub fn delete_batch(&mut self, ids: &[u64]) -> u64 {
        let mut deleted = 0;
        for ids in ids.chunks(16) {
            self.records.prefetch(ids);
            deleted += ids.iter().filter(|&&id| self.delete(id)).count() as u64;
        }
        deleted
    }

    /// Removes every predicate and gives the memory back.
    pub fn clear(&mut self) {
        self.storage.clear();
        self.records.clear();
    }

    /// Panics if the engine's structure is broken.
    #[cfg(feature = "testing")]
    pub fn validate(&self) {
        let shapes = self.records.iter().filter_map(|(_, record)| record.shape(self.attribute));
        self.storage.validate(shapes.count());
    }

    #[inline]
    pub(super) fn check_type<T: Attribute>(&self) -> Result<()> {
        let held = self.attribute;
        ensure!(held == T::TYPE, Type, "the index holds {held:?} predicates, not {:?}", T::TYPE);
        Ok(())
    }
}

impl fmt::Debug for PredicateIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PredicateIndex")
            .field("attribute", &self.attribute)
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
