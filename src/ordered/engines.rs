//! The table of built-in ordered engines, which the tests and benchmarks also read.

use std::ffi::CStr;

use super::btree;
use super::engine::Constructor;

pub(super) struct BuiltIn {
    pub(super) name: &'static CStr,
    pub(super) create: Constructor,
}

/// The first is the default.
pub(super) static ENGINES: &[BuiltIn] = &[BuiltIn { name: c"btree", create: btree::create }];
