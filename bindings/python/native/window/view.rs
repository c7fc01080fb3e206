//! `WindowRange`, and the reads that it has in common with a whole `Window`.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use streamdex::dynamic::{self, AnyWindow, Key, KeyList, Place, Selected};
use streamdex::{Flow, Stats, Wanted};

use super::walk::Walk;
use super::{ALL_TIMES, Window};
use crate::Object;
use crate::convert::collected;
use crate::convert::keys::Span;
use crate::errors::OrRaise;
use crate::handle::Length;
use crate::statistics::{self, statistics_methods};

/// A live view of some keys and times of a Window, made by its range() or prefix(), or by window[key].
#[pyclass(module = "streamdex", frozen, generic)]
pub struct WindowRange {
    window: Py<Window>,
    times: (i64, i64),
    span: Span,
}

#[pymethods]
impl WindowRange {
    fn __repr__(&self, py: Python) -> PyResult<String> {
        if self.window.get().handle.is_closed(py)? {
            return Ok("<WindowRange closed>".into());
        }
        Ok(format!("<WindowRange len={}>", self.__len__(py)?))
    }
}

impl WindowRange {
    #[inline]
    pub(super) fn new(window: &Bound<Window>, times: (i64, i64), span: Span) -> Self {
        Self { window: window.clone().unbind(), times, span }
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_> {
        View { window: self.window.get(), times: self.times, span: &self.span }
    }

    fn as_range(this: &Bound<Self>) -> PyResult<Py<Self>> {
        Ok(this.clone().unbind())
    }
}

impl Window {
    pub(super) fn view(&self) -> View<'_> {
        View { window: self, times: ALL_TIMES, span: &self.everything }
    }

    fn as_range(this: &Bound<Self>) -> PyResult<Py<WindowRange>> {
        Py::new(this.py(), WindowRange::new(this, ALL_TIMES, this.get().everything.clone()))
    }
}

macro_rules! entries_methods {
    ($($class:ident),*) => {$(
        statistics_methods!($class);

        #[pymethods]
        impl $class {
            fn __len__(&self, py: Python) -> PyResult<usize> {
                self.view().read(py, Length::Usual, |selected| selected.count() as usize)
            }

            fn __iter__(this: &Bound<Self>) -> PyResult<Walk> {
                Self::as_range(this).map(Walk::new)
            }

            /// Takes a key, or a whole entry as iteration gives it.
            fn __contains__(this: &Bound<Self>, wanted: &Object) -> PyResult<bool> {
                if wanted.is_instance_of::<PyTuple>() {
                    return this.try_iter()?.contains(wanted);
                }
                this.get().view().has_key(wanted)
            }

            /// The exact quantile q, from 0 to 1, interpolated as in NumPy, or None if there are no values.
            fn quantile(&self, py: Python, q: f64) -> PyResult<Option<f64>> {
                let (view, mut quantile) = (self.view(), [0.0]);
                let find = |selected: Selected| selected.quantiles(&[q], &mut quantile);
                let has_values = view.read(py, view.length(py)?, find)?.or_raise()?;
                Ok(has_values.then_some(quantile[0]))
            }

            /// The statistics of each slide that has values, by its first time, oldest first.
            fn slides<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
                self.view().slides(py)
            }

            /// Columns with a row for each key that has values, in order, which a DataFrame takes.
            ///
            /// They are key, count, sum, min, max, mean, var and std. The last two are NaN for one value.
            /// The sums of integers are floats if any does not fit 64 bits.
            fn groups<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
                self.view().groups(py)
            }

            /// (key, figure) for the k keys with the greatest "count", "sum", "mean", "min" or "max".
            ///
            /// The greatest comes first, and of those that tie the lesser key. With lowest, it is the least.
            #[pyo3(signature = (k, by = "mean", *, lowest = false))]
            fn top<'py>(
                &self,
                py: Python<'py>,
                k: usize,
                by: &str,
                #[pyo3(from_py_with = Bound::is_truthy)] lowest: bool,
            ) -> PyResult<Vec<(Object<'py>, Option<Object<'py>>)>> {
                self.view().top(py, k, by, lowest)
            }

            /// Copies of the times, keys and values of the entries.
            fn to_arrays<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>, Object<'py>)> {
                self.view().arrays(py)
            }
        }
    )*};
}
entries_methods!(Window, WindowRange);

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) window: &'a Window,
    times: (i64, i64),
    span: &'a Span,
}

/// Some entries in a row, as they were at one moment.
pub(super) struct Page {
    pub(super) keys: KeyList,
    pub(super) places_and_words: Vec<(Place, u64)>,
    pub(super) changes: u64,
}

impl View<'_> {
    #[inline]
    pub(super) fn read<R: Send>(
        self,
        py: Python,
        length: Length,
        work: impl FnOnce(Selected) -> R + Send,
    ) -> PyResult<R> {
        let times = self.times.0..=self.times.1;
        self.window.handle.read(py, length, |inner| work(inner.select(times, self.span.keys())))
    }

    /// Of a call that may read all of it.
    #[inline]
    pub(super) fn length(self, py: Python) -> PyResult<Length> {
        match self.span.only_key() {
            Some(_) => Ok(Length::Usual),
            None => {
                self.window.handle.read(py, Length::Short, |inner| Length::of_scan(inner.0.len()))
            }
        }
    }

    #[inline]
    fn stats(self, py: Python, wanted: Wanted) -> PyResult<Stats> {
        // The others come mostly from summaries.
        let length = if wanted == Wanted::Variance { self.length(py)? } else { Length::Usual };
        self.read(py, length, |selected| selected.stats(wanted))
    }

    fn has_key(self, key: &Object) -> PyResult<bool> {
        let (py, key) = (key.py(), self.window.keys.possible(key)?);
        let Some(key) = key.filter(|&key| self.span.covers(key)) else { return Ok(false) };
        View { span: &Span::of(key), ..self }
            .read(py, Length::Short, |selected| selected.count() > 0)
    }

    fn slides<'py>(self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (mut all, slides) = (Vec::new(), PyDict::new(py));
        let gather = |selected: Selected| {
            selected
                .stats_by_slide(Wanted::All)
                .try_for_each(|slide| dynamic::extend(&mut all, &[slide]))
        };
        self.read(py, self.length(py)?, gather)?.or_raise()?;
        all.iter().try_for_each(|(time, stats)| {
            slides.set_item(self.window.time(py, *time)?, statistics::record(py, stats)?)
        })?;
        Ok(slides)
    }

    /// Up to `size` of the entries that come after one.
    pub(super) fn page(
        self,
        py: Python,
        after: Option<(Key, Place)>,
        size: usize,
    ) -> PyResult<Page> {
        let length = if size == usize::MAX { self.length(py)? } else { Length::Short };
        let read = |inner: &AnyWindow| {
            let mut page = Page {
                keys: KeyList::new(inner.key_type()),
                places_and_words: Vec::new(),
                changes: self.window.handle.changes(),
            };
            let mut outcome = Ok(());
            let _ = inner.walk(
                self.times.0..=self.times.1,
                self.span.keys(),
                after,
                size,
                |key, place, word| {
                    outcome = page.keys.push(key).and_then(|()| {
                        dynamic::extend(&mut page.places_and_words, &[(place, word)])
                    });
                    if outcome.is_ok() && page.places_and_words.len() < size {
                        Flow::Continue(())
                    } else {
                        Flow::Break(())
                    }
                },
            );
            outcome.map(|()| page)
        };
        self.window.handle.read(py, length, read)?.or_raise()
    }

    fn arrays<'py>(self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>, Object<'py>)> {
        let (window, Page { keys, places_and_words, .. }) =
            (self.window, self.page(py, None, usize::MAX)?);
        let times = collected(places_and_words.iter().map(|(place, _)| Ok(place.time() as u64)))?;
        let words = collected(places_and_words.iter().map(|&(_, word)| Ok(word)))?;
        Ok((
            window.times.array(py, times)?,
            window.keys.array(py, keys)?,
            window.stored.array(py, words)?,
        ))
    }
}
