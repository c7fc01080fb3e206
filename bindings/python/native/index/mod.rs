//! `OrderedIndex`: making one, and the calls on one key.

mod batches;
mod objects;
mod view;
mod walk;

use std::io::Write;

use pyo3::exceptions::{PyIndexError, PyKeyError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit};
use streamdex::dynamic::{self, AnyIndex, Key, KeyList};
use streamdex::ordered::Options;

use self::objects::Objects;
pub use self::view::Range;
use crate::convert::keys::{KeyFormat, Span};
use crate::convert::options::{NUMBERS, Setup, by_type, key_kind, set_up, type_named};
use crate::convert::scalars::{Scalar, Zone};
use crate::errors::{OrRaise, no_such_key};
use crate::handle::{Handle, Length};
use crate::lifetime::{self, Owner, lifetime_methods};
use crate::mapping::{given, mapping_methods};
use crate::{Object, imported};

/// A mapping that keeps its keys in order. It may change during iteration.
///
/// key_type is int (signed, the default), "uint64", float, datetime, bytes or str. value_type is one
/// of the first three, or object. With number keys, engine is one of ordered_engines(), and summaries
/// makes aggregates O(log n) and changes slower. A change that would pass max_bytes raises LimitError.
#[pyclass(module = "streamdex", frozen, generic, mapping, weakref)]
pub struct OrderedIndex {
    handle: Handle<AnyIndex>,
    keys: KeyFormat,
    everything: Span,
    values: Scalar,
    /// If there are these, a value's word is its place among them.
    objects: Option<Objects>,
    setup: Setup,
}

lifetime_methods!(OrderedIndex);
mapping_methods!(OrderedIndex, "SortedKeys", "SortedValues", "SortedItems");

#[pymethods]
impl OrderedIndex {
    #[new]
    #[pyo3(signature = (
        items = None, *, key_type = None, value_type = None, engine = None, summaries = false, max_bytes = None,
    ))]
    fn new<'py>(
        py: Python<'py>,
        items: Option<&Object<'py>>,
        key_type: Option<&Object>,
        value_type: Option<&Object>,
        engine: Option<&Object>,
        #[pyo3(from_py_with = Bound::is_truthy)] summaries: bool,
        max_bytes: Option<&Object>,
    ) -> PyResult<Bound<'py, Self>> {
        let [int, float, uint] = NUMBERS.map(|(name, scalar)| (name, Some(scalar)));
        let numbers = value_type.map_or(Ok(int.1), |it| {
            by_type("value_type", &[int, float, uint, ("object", None)], it)
        })?;
        let (kind, setup) = (key_kind(key_type, Scalar::Int)?, Setup::new(engine, max_bytes)?);
        let options = Options::new()
            .value_type(numbers.unwrap_or(Scalar::Uint).stored())
            .summaries(summaries);
        let inner = AnyIndex::new(kind.stored(), &set_up!(options, setup)).or_raise()?;
        let index =
            Bound::new(py, Self::of(inner, KeyFormat::new(kind), numbers.is_none(), setup)?)?;
        if let Some(items) = items {
            index.call_method1("update", (items,))?;
        }
        Ok(index)
    }

    /// Makes an index from what save() wrote, given a path or a binary file.
    #[classmethod]
    #[pyo3(signature = (path, *, engine = None, max_bytes = None))]
    fn load(
        _class: &Bound<PyType>,
        path: &Object,
        engine: Option<&Object>,
        max_bytes: Option<&Object>,
    ) -> PyResult<Self> {
        let setup = Setup::new(engine, max_bytes)?;
        let (inner, label) =
            lifetime::load(path, |source| source.load_index(&set_up!(Options::new(), setup)))?;
        let keys = KeyFormat::loaded(inner.key_type(), label);
        Self::of(inner, keys, false, setup)
    }

    fn __len__(&self, py: Python) -> PyResult<usize> {
        self.handle.read(py, Length::Short, |index| index.len() as usize)
    }

    /// The memory held, which is what max_bytes caps. Objects are not counted.
    #[getter]
    fn nbytes(&self, py: Python) -> PyResult<usize> {
        self.handle.read(py, Length::Short, AnyIndex::bytes)
    }

    /// Deletes everything and gives the memory back.
    fn clear(&self, py: Python) -> PyResult<()> {
        self.handle.write(py, Length::of_scan(self.__len__(py)? as u64), AnyIndex::clear)?;
        self.objects.iter().for_each(Objects::clear);
        Ok(())
    }

    fn __setitem__(&self, key: &Object, value: &Object) -> PyResult<()> {
        let noted = Zone::default();
        self.set(self.keys.one(key, &noted)?, value).map(|()| self.keys.zone.adopt(&noted))
    }

    fn __delitem__(&self, key: &Object) -> PyResult<()> {
        self.take(key)?.map(|word| self.release(word)).ok_or_else(|| no_such_key(key))
    }

    /// Deletes a key and returns its value. If there is none, it returns default or raises KeyError.
    #[pyo3(signature = (key, /, default = None), text_signature = "($self, key, /, default=...)")]
    fn pop<'py>(
        &self,
        key: &Object<'py>,
        #[pyo3(from_py_with = given)] default: Option<Object<'py>>,
    ) -> PyResult<Object<'py>> {
        match self.take(key)? {
            Some(word) => self.taken_value(key.py(), word),
            None => default.ok_or_else(|| no_such_key(key)),
        }
    }

    /// Deletes and returns the item with the greatest key, or else the least.
    #[pyo3(signature = (last = true))]
    fn popitem<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = Bound::is_truthy)] last: bool,
    ) -> PyResult<(Object<'py>, Object<'py>)> {
        let mut key = KeyList::new(self.keys.kind.stored());
        let take = |index: &mut AnyIndex| {
            let rank = if last { index.len().saturating_sub(1) } else { 0 };
            index
                .select(rank)
                .map(|(found, _)| key.push(found))
                .transpose()
                .map(|found| found.and_then(|()| index.take(key.get(0))))
        };
        let word = self.handle.write(py, Length::Short, take)?.or_raise()?;
        let value = self.taken_value(
            py,
            word.ok_or_else(|| PyKeyError::new_err("the OrderedIndex is empty"))?,
        )?;
        Ok((self.keys.object(py, key.get(0))?, value))
    }

    /// Stores default unless the key has a value, and returns the value that it then has.
    #[pyo3(signature = (key, default = None, /))]
    fn setdefault<'py>(
        &self,
        key: &Object<'py>,
        default: Option<Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, noted) = (key.py(), Zone::default());
        let (key, word) = (
            self.keys.one(key, &noted)?,
            self.hold(&default.unwrap_or_else(|| py.None().into_bound(py)))?,
        );
        let outcome = self
            .handle
            .write(py, Length::Short, |index| index.insert_new(key, word))
            .and_then(OrRaise::or_raise);
        match outcome {
            Ok(None) => self.keys.zone.adopt(&noted),
            _ => self.release(word),
        }
        self.value(py, outcome?.unwrap_or(word))
    }

    /// Stores the items of a mapping or the pairs of an iterable, as dict.update does.
    #[pyo3(signature = (other = None, /, **more), text_signature = "($self, other=..., /, **more)")]
    fn update(
        this: &Bound<Self>,
        other: Option<Object>,
        more: Option<&Bound<PyDict>>,
    ) -> PyResult<()> {
        let (py, mutable) = (this.py(), imported!(this.py(), "collections.abc", "MutableMapping")?);
        mutable
            .call_method(
                "update",
                (this, other.unwrap_or_else(|| PyTuple::empty(py).into_any())),
                more,
            )
            .map(drop)
    }

    /// Adds to a key's value, or stores amount if it has none, and returns the result.
    fn add<'py>(&self, key: &Object<'py>, amount: &Object) -> PyResult<Object<'py>> {
        self.check_numbers()?;
        let (py, noted) = (key.py(), Zone::default());
        let (amount, key) = (self.values.reader("value").one(amount)?, self.keys.one(key, &noted)?);
        let sum =
            self.handle.write(py, Length::Short, |index| index.add(key, amount))?.or_raise()?;
        self.keys.zone.adopt(&noted);
        self.value(py, sum)
    }

    /// A live view of the keys from low to high, both included by default. An end of None is open.
    #[pyo3(signature = (low = None, high = None, *, inclusive = (true, true)))]
    fn range(
        this: &Bound<Self>,
        low: Option<&Object>,
        high: Option<&Object>,
        inclusive: (bool, bool),
    ) -> PyResult<Range> {
        Ok(Range::new(this, this.get().keys.between(low, high, inclusive)?))
    }

    /// A live view of the bytes or str keys that start with prefix.
    fn prefix(this: &Bound<Self>, prefix: &Object) -> PyResult<Range> {
        Ok(Range::new(this, this.get().keys.prefix(prefix)?))
    }

    /// The number of keys less than key, which need not be stored.
    fn rank(&self, key: &Object) -> PyResult<u64> {
        let (py, key) = (key.py(), self.keys.one(key, &Zone::default())?);
        self.handle.read(py, Length::Short, |index| index.rank(key))
    }

    /// The item that has rank keys below it. A negative rank counts from the end.
    fn select<'py>(&self, py: Python<'py>, rank: i128) -> PyResult<(Object<'py>, Object<'py>)> {
        let mut key = KeyList::new(self.keys.kind.stored());
        let (len, found) = self.handle.read(py, Length::Short, |index| {
            let from_start =
                u64::try_from(if rank < 0 { rank + i128::from(index.len()) } else { rank });
            let found = from_start.ok().and_then(|rank| index.select(rank));
            (index.len(), found.map(|(found, word)| key.push(found).map(|()| word)))
        })?;
        let word = found
            .ok_or_else(|| {
                PyIndexError::new_err(format!("there is no rank {rank} among {len} keys"))
            })?
            .or_raise()?;
        self.item(py, key.get(0), word)
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        self.objects.iter().try_for_each(|objects| objects.traverse(&visit))
    }

    fn __clear__(&self, py: Python) -> PyResult<()> {
        self.objects.iter().try_for_each(|_| self.shut(py))
    }
}

impl OrderedIndex {
    fn of(inner: AnyIndex, keys: KeyFormat, has_objects: bool, setup: Setup) -> PyResult<Self> {
        Ok(Self {
            values: Scalar::of(inner.value_type(), false),
            // The index and the table of objects must change together.
            handle: Handle::new("OrderedIndex", inner)?.never_leaving(has_objects),
            everything: keys.everything(),
            keys,
            objects: has_objects.then(Objects::default),
            setup,
        })
    }

    #[inline(always)]
    fn find<'py>(&self, key: &Object<'py>) -> PyResult<Option<Object<'py>>> {
        self.find_key(key.py(), self.keys.possible(key)?)
    }

    #[inline(always)]
    fn find_key<'py>(&self, py: Python<'py>, key: Option<Key>) -> PyResult<Option<Object<'py>>> {
        self.handle
            .read(py, Length::Short, |index| index.get(key?))?
            .map(|word| self.value(py, word))
            .transpose()
    }

    #[inline(always)]
    fn set(&self, key: Key, value: &Object) -> PyResult<()> {
        let word = self.hold(value)?;
        let outcome = self
            .handle
            .write(value.py(), Length::Short, |index| index.replace(key, word))
            .and_then(OrRaise::or_raise);
        if let Some(unused) = *outcome.as_ref().unwrap_or(&Some(word)) {
            self.release(unused);
        }
        outcome.map(drop)
    }

    #[inline(always)]
    fn take(&self, key: &Object) -> PyResult<Option<u64>> {
        let (py, key) = (key.py(), self.keys.possible(key)?);
        self.handle.write(py, Length::Short, |index| index.take(key?))
    }

    /// The word of a value. It must be stored, or released.
    #[inline(always)]
    fn hold(&self, value: &Object) -> PyResult<u64> {
        match &self.objects {
            Some(objects) => objects.hold(value),
            None => self.values.reader("value").one(value),
        }
    }

    /// It may run a finalizer.
    #[inline(always)]
    fn release(&self, word: u64) {
        drop(self.objects.as_ref().map(|objects| objects.take(word)));
    }

    /// No Python code may have run since the word was read, or its object may be gone.
    #[inline(always)]
    fn value<'py>(&self, py: Python<'py>, word: u64) -> PyResult<Object<'py>> {
        match &self.objects {
            Some(objects) => Ok(objects.get(py, word)),
            None => self.values.object(py, word, false),
        }
    }

    fn taken_value<'py>(&self, py: Python<'py>, word: u64) -> PyResult<Object<'py>> {
        self.value(py, word).inspect(|_| self.release(word))
    }

    #[inline(always)]
    fn item<'py>(
        &self,
        py: Python<'py>,
        key: Key,
        word: u64,
    ) -> PyResult<(Object<'py>, Object<'py>)> {
        // Making a key can run Python code.
        let value = self.value(py, word)?;
        Ok((self.keys.object(py, key)?, value))
    }

    fn check_numbers(&self) -> PyResult<()> {
        match self.objects {
            Some(_) => Err(PyTypeError::new_err("the values are objects, and this needs numbers")),
            None => Ok(()),
        }
    }
}

impl Owner for OrderedIndex {
    type Inner = AnyIndex;

    fn handle(&self) -> &Handle<AnyIndex> {
        &self.handle
    }

    fn describe(&self, py: Python) -> PyResult<String> {
        let values = if self.objects.is_some() { "object" } else { self.values.name() };
        Ok(format!("{} -> {values} {}", self.keys.kind.name(), self.view().preview(py)?))
    }

    fn write_snapshot(&self, index: &AnyIndex, sink: &mut dyn Write) -> streamdex::Result<()> {
        match index {
            AnyIndex::Numbers(index) => dynamic::write_labelled(index, self.keys.label(), sink),
            AnyIndex::Strings(index) => dynamic::write_labelled(index, self.keys.label(), sink),
        }
    }

    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.setup.to_dict(py)
    }

    fn check_savable(&self) -> PyResult<()> {
        match self.objects {
            Some(_) => Err(PyTypeError::new_err("a snapshot cannot hold objects; use pickle")),
            None => Ok(()),
        }
    }

    fn shut(&self, py: Python) -> PyResult<()> {
        self.handle.close(py)?;
        self.objects.iter().for_each(Objects::clear);
        Ok(())
    }

    /// Objects are pickled as a dict's are, so they may refer to the index.
    fn reduce<'py>(&self, this: &Object<'py>) -> PyResult<Bound<'py, PyTuple>> {
        if self.objects.is_none() {
            return lifetime::reduce_to_snapshot(self, this);
        }
        let (py, options) = (this.py(), self.options(this.py())?);
        options.set_item("key_type", type_named(py, self.keys.kind.name())?)?;
        options.set_item("value_type", type_named(py, "object")?)?;
        let make = lifetime::with_options(this.get_type().into_any(), &options)?;
        (make, PyTuple::empty(py), py.None(), py.None(), this.call_method0("items")?.try_iter()?)
            .into_pyobject(py)
    }
}
