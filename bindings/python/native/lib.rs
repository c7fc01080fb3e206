//! `streamdex._native`: the classes of the Python package. Their doc comments are what `help()` shows.
//!
//! Each call turns its arguments into plain Rust ([`convert`]), gives a closure to its [`handle`], and
//! turns the answer back. No Python code runs in that closure. So it can run without the GIL, and a
//! signal handler or a finalizer never finds a handle half changed.
#![deny(unsafe_code)]

mod cached;
mod compound;
mod convert;
mod errors;
mod handle;
mod index;
mod lifetime;
mod mapping;
mod matcher;
mod paging;
mod predicates;
mod rules;
mod statistics;
mod window;

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::cached::{imported, intern};
use crate::errors::OrRaise;

type Object<'py> = Bound<'py, PyAny>;

/// The engines of OrderedIndex and Window. The first is the default.
#[pyfunction]
fn ordered_engines() -> Vec<&'static str> {
    streamdex::ordered::engine_names().collect()
}

/// The engines of PredicateIndex. The first is the default.
#[pyfunction]
fn predicate_engines() -> Vec<&'static str> {
    streamdex::predicates::engine_names().collect()
}

/// Loads a shared object, which runs its code, and returns the name of its ordered engine.
#[pyfunction]
#[allow(unsafe_code)]
fn load_plugin(path: PathBuf) -> PyResult<&'static str> {
    // SAFETY: the caller vouches for the plug-in, as for any extension that they import.
    unsafe { streamdex::ordered::plugin::load(path) }.or_raise()
}

#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        compound::CompoundKey,
        errors::LimitError,
        index::{OrderedIndex, Range},
        load_plugin, ordered_engines, predicate_engines,
        predicates::PredicateIndex,
        rules::Rules,
        window::{Window, WindowRange},
    };

    #[pymodule_init]
    fn init(module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        pyo3::types::PyModuleMethods::add(module, "__version__", env!("CARGO_PKG_VERSION"))?;
        super::cached::prepare(module.py())
    }
}
