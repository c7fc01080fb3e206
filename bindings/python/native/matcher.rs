//! What `PredicateIndex` and `Rules` have in common: conditions under ids, and matches.

use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use streamdex::dynamic::{self, Matches};
use streamdex::{BatchError, ErrorKind, Flow};

use crate::convert::scalars::{Reader, Scalar};
use crate::errors::partly_applied;
use crate::{Object, imported};

pub fn id_reader() -> Reader<'static> {
    Scalar::Uint.reader("id")
}

pub fn check_stored(id: u64, is_stored: bool) -> PyResult<()> {
    if is_stored { Ok(()) } else { Err(id_in_use(id)) }
}

fn id_in_use(id: u64) -> PyErr {
    PyValueError::new_err(format!("the id {id} is already in use"))
}

/// The exception for a batch of insertions. `other` makes that of any cause but an id in use.
pub fn batch_failure(fault: &BatchError, ids: &[u64], other: impl FnOnce() -> PyErr) -> PyErr {
    let error = if fault.error.kind() == ErrorKind::Exists {
        id_in_use(ids[fault.applied])
    } else {
        other()
    };
    partly_applied(error, fault.applied)
}

/// All the ids that `find` visits.
#[inline]
pub fn all_ids(
    find: impl FnOnce(&mut (dyn FnMut(&[u64]) -> Flow + '_)) -> streamdex::Result<Flow>,
) -> streamdex::Result<Vec<u64>> {
    let mut ids = Vec::with_capacity(64);
    dynamic::append_ids(&mut ids, find).map(|()| ids)
}

/// A `streamdex.Matches`.
pub fn matches(py: Python<'_>, Matches { mut ids, offsets }: Matches) -> PyResult<Object<'_>> {
    ids.shrink_to_fit();
    let offsets: Vec<isize> = offsets.into_iter().map(usize::cast_signed).collect();
    imported!(py, "streamdex._results", "Matches")?
        .call1((ids.into_pyarray(py), offsets.into_pyarray(py)))
}

/// The class has a method `find`, and a handle on one of the library's two matchers.
macro_rules! matcher_methods {
    ($class:ident) => {
        $crate::lifetime::lifetime_methods!($class);
        $crate::mapping::mapping_methods!($class, "KeysView", "ValuesView", "ItemsView");

        #[pymethods]
        impl $class {
            fn __len__(&self, py: Python) -> PyResult<usize> {
                self.handle.read(py, Length::Short, |inner| inner.len() as usize)
            }

            /// The memory held, which is what max_bytes caps.
            #[getter]
            fn nbytes(&self, py: Python) -> PyResult<usize> {
                self.handle.read(py, Length::Short, |inner| inner.bytes())
            }

            /// Deletes everything and gives the memory back.
            fn clear(&self, py: Python) -> PyResult<()> {
                self.handle.write(py, Length::of_batch(self.__len__(py)?), |inner| inner.clear())
            }

            fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Object<'py>> {
                let (py, mut ids) = (this.py(), Vec::new());
                let length = Length::of_scan(this.get().__len__(py)? as u64);
                this.get()
                    .handle
                    .read(py, length, |inner| {
                        inner.ids().try_for_each(|id| dynamic::extend(&mut ids, &[id]))
                    })?
                    .or_raise()?;
                // An id that is deleted meanwhile is passed over.
                $crate::imported!(py, "builtins", "filter")?
                    .call1((this.getattr("__contains__")?, ids))
            }

            /// Deletes the condition that has an id, or raises KeyError.
            fn delete(&self, id: &Object) -> PyResult<()> {
                let possible = id_reader().possible(id)?;
                let was_there = self.handle.write(id.py(), Length::Short, |inner| {
                    possible.is_some_and(|id| inner.delete(id))
                })?;
                if was_there { Ok(()) } else { Err($crate::errors::no_such_key(id)) }
            }

            fn __delitem__(&self, id: &Object) -> PyResult<()> {
                self.delete(id)
            }

            fn __setitem__(&self, _id: &Object, _condition: &Object) -> PyResult<()> {
                Err(pyo3::exceptions::PyTypeError::new_err(
                    "store a condition with insert() or replace()",
                ))
            }

            /// Deletes the conditions that have any of the ids, and returns how many they were.
            fn delete_batch(&self, py: Python, ids: &Object) -> PyResult<u64> {
                let ids = id_reader().many(ids)?;
                self.handle.write(py, Length::of_batch(ids.len()), |inner| inner.delete_batch(&ids))
            }
        }
    };
}
pub(crate) use matcher_methods;
