//! The set of rules: creation and changes.

use std::ffi::CStr;
use std::fmt;

use super::Type;
use super::store::{IfInUse, Store};
use super::syntax::Schema;
use crate::Result;
use crate::memory::Budget;
use crate::simd::Widest;

/// How to make [`Rules`].
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) max_bytes: Option<usize>,
}

impl Options {
    /// The defaults: no memory cap.
    pub fn new() -> Self {
        Self::default()
    }

    /// A change that would take the rules past this many bytes is a `Limit` error.
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes: Some(max_bytes) }
    }
}

/// Standing SQL conditions on the attributes of a schema, each under an id of the caller's choosing.
pub struct Rules {
    pub(super) schema: Schema,
    /// The attributes that it was made with. An event may leave out those that were added.
    pub(super) first_attributes: usize,
    pub(super) store: Store,
    simd: Widest,
    pub(super) budget: Budget,
}

impl Rules {
    /// No rules yet, for a schema such as `symbol TEXT, price REAL, volume INTEGER`.
    pub fn new(schema: &str, options: &Options) -> Result<Self> {
        Self::with_schema(options, |budget| Schema::parse(schema, budget))
    }

    pub(super) fn with_schema(
        options: &Options,
        make: impl FnOnce(&Budget) -> Result<Schema>,
    ) -> Result<Self> {
        let budget = Budget::new(options.max_bytes, size_of::<Self>())?;
        let (schema, simd) = (make(&budget)?, Widest::detect());
        let (store, first_attributes) = (Store::new(&schema, simd, &budget), schema.types.len());
        Ok(Self { schema, first_attributes, store, simd, budget })
    }

    /// Adds an attribute, such as `b REAL`, to the end of the schema, and returns its position. No
    /// rule is touched. An event may leave it out, and then has NULL for it.
    ///
    /// A name that is in use is a `Syntax` error. So are `TRUE`, `FALSE`, `CASE` and `DISTINCT`,
    /// since the stored rules may have them as words of SQL.
    pub fn add_attribute(&mut self, declaration: &str) -> Result<usize> {
        self.store.keys.facets.reserve_attribute(self.schema.types.len())?;
        let position = self.schema.add(declaration)?;
        self.store.keys.facets.add_attribute(position);
        Ok(position)
    }

    /// The names and types of the attributes, in the order of the schema.
    pub fn attributes(&self) -> impl ExactSizeIterator<Item = (&str, Type)> {
        let types = self.schema.types.iter().enumerate();
        types.map(|(position, &kind)| (self.schema.name(position), kind))
    }

    #[cfg_attr(not(feature = "ffi"), expect(dead_code))]
    pub(crate) fn c_attribute(&self, position: usize) -> Option<(&CStr, Type)> {
        self.schema.types.get(position).map(|&kind| (self.schema.c_name(position), kind))
    }

    /// Where an attribute stands in the schema. ASCII case is ignored.
    pub fn attribute_position(&self, name: &str) -> Option<usize> {
        self.schema.find(name.as_bytes()).map(usize::from)
    }

    /// The number of rules.
    pub fn len(&self) -> u64 {
        self.store.records.len() as u64
    }

    /// Whether there are no rules.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The memory that the rules hold.
    pub fn bytes(&self) -> usize {
        self.budget.used()
    }

    /// The ids in use, in no promised order.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.store.records.ids()
    }

    /// The text of the rule that has an id, as it was inserted.
    pub fn get(&self, id: u64) -> Option<&[u8]> {
        self.store.records.get(id).map(|record| record.text())
    }

    /// Stores a rule, unless the id is in use, and says whether it did.
    ///
    /// Bad grammar or an unknown name is a `Syntax` error, and a literal or an operator that does
    /// not suit its attribute is a `Type` error. Each has the fault's [offset](crate::Error::offset).
    pub fn insert(&mut self, id: u64, text: impl AsRef<[u8]>) -> Result<bool> {
        self.put(id, text.as_ref(), IfInUse::Decline).map(|was_in_use| !was_in_use)
    }

    /// Stores a rule in place of any that has its id, and says whether there was one. The errors
    /// are those of [`insert`](Self::insert), and after any of them the old rule stays.
    pub fn replace(&mut self, id: u64, text: impl AsRef<[u8]>) -> Result<bool> {
        self.put(id, text.as_ref(), IfInUse::Replace)
    }

    fn put(&mut self, id: u64, text: &[u8], if_in_use: IfInUse) -> Result<bool> {
        let outcome = self.store.insert(id, text, if_in_use, &self.schema);
        if self.is_empty() {
            self.clear();
        }
        outcome
    }

    /// Removes a rule, and says whether its id was in use.
    pub fn delete(&mut self, id: u64) -> bool {
        let was_in_use = self.store.delete(id);
        if was_in_use && self.is_empty() {
            self.clear();
        }
        was_in_use
    }

    /// Removes every rule and gives the memory back.
    pub fn clear(&mut self) {
        self.store = Store::new(&self.schema, self.simd, &self.budget);
    }

    /// Panics if the structure is broken.
    #[cfg(feature = "testing")]
    pub fn validate(&self) {
        self.store.validate();
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules")
            .field("attributes", &self.schema.types.len())
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
