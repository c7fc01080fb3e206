//! The memory that handles hold. Every allocation here can fail and is charged to a [`Budget`].
//!
//! What belongs to a call or to its caller, such as a query's working room or an iterator's page, is
//! not charged to the handle, and may be a `Vec` that grows by `try_reserve`. Nothing may grow in a
//! way that aborts the host when memory runs out, as `Box::new` does.

mod arena;
mod array;
mod boxed;
mod budget;
mod charged;
mod id_hash;
mod id_map;
#[cfg(target_os = "linux")]
mod mapping;
mod pool;
mod region;
mod scratch;
mod shortage;
mod stack_words;
mod words;

pub(crate) use arena::{Arena, BLOCK_HEADER};
pub(crate) use array::Array;
pub(crate) use boxed::try_box;
pub(crate) use budget::Budget;
pub(crate) use charged::Charged;
pub(crate) use id_hash::secret;
pub(crate) use id_map::IdMap;
pub(crate) use pool::Pool;
pub(crate) use scratch::Scratch;
pub(crate) use shortage::Shortage;
pub(crate) use stack_words::StackWords;
pub(crate) use words::{view, view_mut, words_for};

/// A multiple of every page size in use.
const PAGE: usize = 64 << 10;

const HUGE_PAGE: usize = 2 << 20;
