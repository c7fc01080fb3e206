//! The library and its peers, behind a trait for each kind of index.
//!
//! A race makes one virtual call for a whole slice of its work. The loop is inside, so a peer in
//! Rust or C++ is inlined into it.

pub mod any;
mod foreign;
mod ibs_tree;
pub mod intervals;
pub mod json;
pub mod networks;
pub mod ordered;
pub mod predicates;
pub mod rules;
pub mod scan;
pub mod strings;
pub mod substrings;

pub use foreign::RStarTree;

/// The items in one batch call.
pub const BATCH: usize = 1024;
