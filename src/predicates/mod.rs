//! Predicate indexes: which of many standing conditions does a value satisfy?
//!
//! ```
//! use streamdex::predicates::{AttributeType, Op, Options, Predicate, PredicateIndex};
//!
//! let mut alerts = PredicateIndex::new(AttributeType::F64, &Options::new())?;
//! alerts.insert(17, Predicate::new(Op::Between, 16.5, 20.0))?;
//! alerts.insert(18, Predicate::comparison(Op::Ge, 30.0))?;
//!
//! let mut ids = [0; 8];
//! let count = alerts.match_into(18.2, &mut ids)?;
//! assert_eq!(ids[..count], [17]);
//! # Ok::<(), streamdex::Error>(())
//! ```

pub(crate) mod engine;
pub(crate) mod engines;
mod index;
mod options;
pub(crate) mod packed;
mod predicate;
#[cfg(feature = "published")]
mod published;
mod queries;
mod records;
mod snapshot;
mod storage;

pub use engines::engine_names;
pub use index::PredicateIndex;
pub(crate) use options::Config;
pub use options::Options;
pub use predicate::{Attribute, AttributeType, Op, Predicate};
