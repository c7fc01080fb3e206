//! `Range`, and the reads that it has in common with a whole `OrderedIndex`.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};
use streamdex::dynamic::{self, AnyIndex, Key, KeyList};
use streamdex::{Flow, Order, Stats, Wanted};

use super::OrderedIndex;
use super::walk::{Part, Walk};
use crate::convert::collected;
use crate::convert::keys::Span;
use crate::errors::OrRaise;
use crate::handle::Length;
use crate::mapping::mapping_methods;
use crate::statistics::statistics_methods;
use crate::{Object, imported};

const SHOWN_IN_REPR: usize = 4;

/// A live view of some keys of an OrderedIndex, made by its range() or prefix().
#[pyclass(module = "streamdex", frozen, generic, mapping)]
pub struct Range {
    index: Py<OrderedIndex>,
    span: Span,
}

mapping_methods!(Range, "SortedKeys", "SortedValues", "SortedItems");

#[pymethods]
impl Range {
    fn __len__(&self, py: Python) -> PyResult<usize> {
        self.view().len(py).map(|len| len as usize)
    }

    /// Deletes these keys from the index, and returns how many there were.
    fn delete(&self, py: Python) -> PyResult<u64> {
        let view @ View { index, span } = self.view();
        let length = view.length(py)?;
        let words = index.objects.as_ref().map_or(Ok(Vec::new()), |_| {
            view.page(py, Order::Ascending, None, usize::MAX).map(|page| page.words)
        })?;
        let mut doomed = Vec::new();
        dynamic::reserve(&mut doomed, words.len()).or_raise()?;
        let deleted = index.handle.write(py, length, |inner| inner.delete_range(span.keys()))?;
        // All leave the table before any finalizer runs.
        doomed.extend(
            index.objects.iter().flat_map(|objects| words.iter().map(|&word| objects.take(word))),
        );
        Ok(deleted)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let is_closed = self.index.get().handle.is_closed(py)?;
        Ok(format!(
            "<Range {}>",
            if is_closed { "closed".into() } else { self.view().preview(py)? }
        ))
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.index)
    }
}

impl Range {
    pub(super) fn new(index: &Bound<OrderedIndex>, span: Span) -> Self {
        Self { index: index.clone().unbind(), span }
    }

    pub(super) fn view(&self) -> View<'_> {
        View { index: self.index.get(), span: &self.span }
    }

    fn as_range(this: &Bound<Self>) -> PyResult<Py<Self>> {
        Ok(this.clone().unbind())
    }

    fn find<'py>(&self, key: &Object<'py>) -> PyResult<Option<Object<'py>>> {
        let index = self.index.get();
        index.find_key(key.py(), index.keys.possible(key)?.filter(|&key| self.span.covers(key)))
    }
}

impl OrderedIndex {
    pub(super) fn view(&self) -> View<'_> {
        View { index: self, span: &self.everything }
    }

    fn as_range(this: &Bound<Self>) -> PyResult<Py<Range>> {
        Py::new(this.py(), Range::new(this, this.get().everything.clone()))
    }
}

macro_rules! sorted_methods {
    ($($class:ident),*) => {$(
        statistics_methods!($class);

        #[pymethods]
        impl $class {
            fn __iter__(this: &Bound<Self>) -> PyResult<Walk> {
                Self::_walk(this, true, false, false)
            }

            fn __reversed__(this: &Bound<Self>) -> PyResult<Walk> {
                Self::_walk(this, true, false, true)
            }

            /// For the views in `_views.py`.
            fn _walk(this: &Bound<Self>, keys: bool, values: bool, reverse: bool) -> PyResult<Walk> {
                let part = if keys && values { Part::Item } else if keys { Part::Key } else { Part::Value };
                Ok(Walk::new(Self::as_range(this)?, part, if reverse { Order::Descending } else { Order::Ascending }))
            }

            /// The item with the least key, or None if there are none.
            fn first<'py>(&self, py: Python<'py>) -> PyResult<Option<(Object<'py>, Object<'py>)>> {
                self.view().end(py, Order::Ascending)
            }

            /// The item with the greatest key, or None if there are none.
            fn last<'py>(&self, py: Python<'py>) -> PyResult<Option<(Object<'py>, Object<'py>)>> {
                self.view().end(py, Order::Descending)
            }

            /// Copies of the keys, ascending, and of their values. Strings come as objects.
            fn to_arrays<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
                self.view().arrays(py)
            }
        }
    )*};
}
sorted_methods!(OrderedIndex, Range);

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) index: &'a OrderedIndex,
    span: &'a Span,
}

/// Some entries in a row, as they were at one moment.
pub(super) struct Page {
    pub(super) keys: KeyList,
    pub(super) words: Vec<u64>,
    pub(super) changes: u64,
}

impl View<'_> {
    /// Up to `size` of the entries that come after a key.
    pub(super) fn page(
        self,
        py: Python,
        order: Order,
        after: Option<Key>,
        size: usize,
    ) -> PyResult<Page> {
        let length = if size == usize::MAX { self.length(py)? } else { Length::Short };
        let read = |inner: &AnyIndex| {
            let mut page = Page {
                keys: KeyList::new(inner.key_type()),
                words: Vec::new(),
                changes: self.index.handle.changes(),
            };
            let mut outcome = Ok(());
            let _ = inner.walk(self.span.keys(), order, after, |key, word| {
                outcome =
                    page.keys.push(key).and_then(|()| dynamic::extend(&mut page.words, &[word]));
                if outcome.is_ok() && page.words.len() < size {
                    Flow::Continue(())
                } else {
                    Flow::Break(())
                }
            })?;
            outcome.map(|()| page)
        };
        self.index.handle.read(py, length, read)?.or_raise()
    }

    fn len(self, py: Python) -> PyResult<u64> {
        self.index.handle.read(py, Length::Short, |inner| inner.count(self.span.keys()))
    }

    /// Of a call that reads all of it.
    fn length(self, py: Python) -> PyResult<Length> {
        match Length::of_scan(self.index.__len__(py)? as u64) {
            Length::Long => self.len(py).map(Length::of_scan),
            short => Ok(short),
        }
    }

    fn stats(self, py: Python, wanted: Wanted) -> PyResult<Stats> {
        self.index.check_numbers()?;
        let is_quick = wanted != Wanted::Variance
            && self.index.handle.read(py, Length::Short, AnyIndex::has_summaries)?;
        let length = if is_quick { Length::Usual } else { self.length(py)? };
        self.index.handle.read(py, length, |inner| inner.stats(self.span.keys(), wanted))
    }

    fn end<'py>(
        self,
        py: Python<'py>,
        order: Order,
    ) -> PyResult<Option<(Object<'py>, Object<'py>)>> {
        let page = self.page(py, order, None, 1)?;
        page.words.first().map(|&word| self.index.item(py, page.keys.get(0), word)).transpose()
    }

    fn arrays<'py>(self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let Page { keys, words, .. } = self.page(py, Order::Ascending, None, usize::MAX)?;
        let values = match &self.index.objects {
            Some(objects) => {
                collected(words.iter().map(|&word| Ok(objects.get(py, word).unbind())))?
                    .into_pyarray(py)
                    .into_any()
            }
            None => self.index.values.array(py, words)?,
        };
        Ok((self.index.keys.array(py, keys)?, values))
    }

    pub(super) fn preview(self, py: Python) -> PyResult<String> {
        let (len, page) = (self.len(py)?, self.page(py, Order::Ascending, None, SHOWN_IN_REPR)?);
        let values = collected(page.words.iter().map(|&word| self.index.value(py, word)))?;
        let keys = collected(page.keys.iter().map(|key| self.index.keys.object(py, key)))?;
        let identity = std::ptr::from_ref(self.index).addr();
        imported!(py, "streamdex._views", "preview")?
            .call1((identity, len, keys, values))?
            .extract()
    }
}
