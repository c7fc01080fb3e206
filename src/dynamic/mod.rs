//! For this repository's bindings, whose users choose a handle's types at run time. Not a stable interface.

mod index;
mod snapshots;
mod window;

pub use index::AnyIndex;
pub use snapshots::{Source, save, write_labelled};
pub use window::{AnyWindow, Place, Selected};

use crate::error::error;
pub use crate::iter::append_ids;
use crate::memory::Shortage;
pub use crate::rules::parts::{Chunk, Matches, Part};
use crate::stats::summarize;
use crate::strings::KeyRange;
pub use crate::window::timekeeper::Timekeeper;
use crate::{Error, Result, Shared, Stats, ValueType, Wanted, float_traps};

/// What a handle's keys are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyType {
    /// They are held as [`key`](crate::key) makes them.
    Numbers(ValueType),
    /// Byte strings.
    Strings,
}

/// A key. Giving a handle one of the other kind is a bug, and panics. So it is for the next two types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Key<'a> {
    Number(u64),
    String(&'a [u8]),
}

/// A range of keys.
#[derive(Clone, Copy)]
pub enum Keys<'a> {
    /// The first and the last, which may cross.
    Numbers(u64, u64),
    #[allow(missing_docs)]
    Strings(KeyRange<'a>),
}

/// Keys in a row.
pub enum KeyList {
    #[allow(missing_docs)]
    Numbers(Vec<u64>),
    /// Their bytes end to end, and where each one ends.
    Strings(Vec<u8>, Vec<usize>),
}

impl KeyList {
    /// An empty one.
    pub fn new(key_type: KeyType) -> Self {
        match key_type {
            KeyType::Numbers(_) => Self::Numbers(Vec::new()),
            KeyType::Strings => Self::Strings(Vec::new(), Vec::new()),
        }
    }

    /// Adds a key to the end.
    #[inline]
    pub fn push(&mut self, key: Key) -> Result<()> {
        match (self, key) {
            (Self::Numbers(numbers), Key::Number(number)) => extend(numbers, &[number]),
            (Self::Strings(bytes, ends), Key::String(string)) => {
                extend(bytes, string)?;
                extend(ends, &[bytes.len()])
            }
            _ => other_kind(),
        }
    }

    /// Removes the keys, and keeps their room.
    pub fn clear(&mut self) {
        match self {
            Self::Numbers(numbers) => numbers.clear(),
            Self::Strings(bytes, ends) => {
                bytes.clear();
                ends.clear();
            }
        }
    }

    /// The key at a position.
    #[inline]
    pub fn get(&self, position: usize) -> Key<'_> {
        match self {
            Self::Numbers(numbers) => Key::Number(numbers[position]),
            Self::Strings(bytes, ends) => Key::String(string_at(bytes, ends, position)),
        }
    }

    /// The keys in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Key<'_>> {
        let len = match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Strings(_, ends) => ends.len(),
        };
        (0..len).map(|position| self.get(position))
    }
}

fn each_string<'a>(bytes: &'a [u8], ends: &'a [usize]) -> impl ExactSizeIterator<Item = &'a [u8]> {
    (0..ends.len()).map(|position| string_at(bytes, ends, position))
}

#[inline]
fn string_at<'a>(bytes: &'a [u8], ends: &[usize], position: usize) -> &'a [u8] {
    &bytes[position.checked_sub(1).map_or(0, |before| ends[before])..ends[position]]
}

/// Grows a vector, with an error in place of an abort.
#[inline]
pub fn extend<T: Copy>(vector: &mut Vec<T>, items: &[T]) -> Result<()> {
    reserve(vector, items.len()).map(|()| vector.extend_from_slice(items))
}

/// The same, for room alone.
#[inline]
pub fn reserve<T>(vector: &mut Vec<T>, additional: usize) -> Result<()> {
    vector.try_reserve(additional).map_err(|_| Shortage::System.into())
}

/// The statistics that an index would give of some values.
pub fn stats_of(values: &[u64], value_type: ValueType, wanted: Wanted) -> Stats {
    let summary = float_traps::masked(|| summarize(values, value_type));
    Stats::new(summary, value_type, wanted).with_variance(|visit| visit(values))
}

/// The handle within, for a caller that has its own way to keep other threads out.
#[inline]
pub fn unlocked<T>(shared: &Shared<T>) -> *mut T {
    shared.as_ptr()
}

/// An `Argument` error of the binding's own.
pub fn refusal(cause: &str) -> Error {
    error!(Argument, "{cause}")
}

#[cold]
fn other_kind() -> ! {
    panic!("the keys are of the other kind")
}
