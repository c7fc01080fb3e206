//! In-memory indexes for data streams.
//!
//! | Type | Holds | Answers |
//! | --- | --- | --- |
//! | [`PredicateIndex`](predicates::PredicateIndex) | conditions on one number | which a value satisfies |
//! | [`Rules`](rules::Rules) | SQL conditions on many attributes | which are true of an event |
//! | [`OrderedIndex`](ordered::OrderedIndex) | a sorted map of [numbers](Numeric) | ranges, ranks and statistics |
//! | [`StringIndex`](strings::StringIndex) | a sorted map of byte strings | the same, and prefixes |
//! | [`Window`](window::Window) | keys and values over a sliding window | statistics, quantiles and top keys |
//! | [`StringWindow`](window::StringWindow) | the same, with byte strings as keys | the same, and prefixes |
//!
//! ```
//! use streamdex::Wanted;
//! use streamdex::ordered::OrderedIndex;
//!
//! let mut prices = OrderedIndex::<u64, f64>::try_from_iter([(10, 99.5), (20, 101.0)])?;
//! prices.insert(30, 104.0)?;
//! assert!(prices.range(15..).rev().eq([(30, 104.0), (20, 101.0)]));
//! assert_eq!(prices.stats(.., Wanted::Totals).mean(), Some(101.5));
//! # Ok::<(), streamdex::Error>(())
//! ```
//!
//! Each is a [`Snapshot`], which can be saved and loaded, and threads can use it as [`Shared`].
//!
//! No call aborts when memory runs out: whatever stores returns a [`Result`], and a call that
//! fails has changed nothing, except that a window which is short of memory may have moved on in
//! time. A batch keeps the items before the one that failed, and its [`BatchError`] says how many.
//!
//! # Features
//! Both are on by default.
//! - `ffi`: the C interface of `include/streamdex.h`. A Rust program does not need it.
//! - `published`: more engines, from the literature.
#![deny(unsafe_code)]
// The unit tests are built without `ffi`, which is the only user of some items.
#![cfg_attr(test, allow(dead_code, unused_imports))]

mod cancellation;
mod error;
mod float_traps;
mod iter;
pub mod key;
mod memory;
mod number;
mod numeric;
mod output;
mod quoted;
mod sharing;
mod simd;
mod snapshot;
mod stats;
mod walk;

pub mod compound;
pub mod ordered;
pub mod predicates;
pub mod rules;
pub mod strings;
pub mod window;

#[cfg(feature = "dynamic")]
#[doc(hidden)]
pub mod dynamic;
// No unit test calls it, and its exports would have the whole library compiled a second time.
#[cfg(all(feature = "ffi", not(test)))]
mod ffi;
#[cfg(feature = "testing")]
#[doc(hidden)]
pub mod testing;

pub use error::{BatchError, Error, ErrorKind, Result};
pub use number::{Number, ValueType};
pub use numeric::Numeric;
pub use sharing::Shared;
pub use snapshot::Snapshot;
pub use stats::{Statistic, Stats, Wanted};
pub use walk::{Flow, Nearest, Order};

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Guide;
