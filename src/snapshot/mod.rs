//! Saving a handle, and loading it again. `docs/snapshot-format.md` has the format.
//!
//! Each handle turns its own contents into words and texts, in its `snapshot.rs`. The [`writer`] and
//! the [`reader`] carry those in checksummed [`frames`], and a [`file`] is replaced in one step.

mod file;
mod frames;
mod reader;
mod system;
mod writer;

use std::fmt::Debug;
use std::io::{Read, Write};
use std::path::Path;

#[cfg(feature = "dynamic")]
pub(crate) use file::load_all;
pub(crate) use file::{load_file, save_file};
pub(crate) use frames::Kind;
pub(crate) use reader::{Reader, damaged, load_stream};
pub(crate) use writer::{Writer, save_stream};

use crate::error::ensure;
use crate::{Result, ValueType};

/// A handle that can be saved, and loaded by this release or any later one.
///
/// A snapshot has the contents and the options that affect answers. The engine, the cap and the way of
/// expiry are the loader's to choose. Its other options must be at their defaults, or as they were.
///
/// Other crates cannot implement it.
///
/// ```
/// use streamdex::Snapshot;
/// use streamdex::ordered::{Options, OrderedIndex};
///
/// let prices = OrderedIndex::<i64, f64>::try_from_iter([(-1, 99.5), (20, 101.0)])?;
/// let mut bytes = Vec::new();
/// prices.save_to(&mut bytes)?;
/// let again = OrderedIndex::<i64, f64>::load_from(&bytes[..], &Options::new().engine("trie"))?;
/// assert!(again.iter().eq(&prices));
/// # Ok::<(), streamdex::Error>(())
/// ```
pub trait Snapshot: Sized {
    /// What the handle is made with.
    type Options<'a>;

    /// Replaces a file in one step, and returns once it is on the disk. After a crash or an error,
    /// the file is an earlier snapshot or this one, whole.
    ///
    /// Values that have a destructor are not data, and are an `Unsupported` error.
    fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save_file(path.as_ref(), |target| target.draft(|file| self.save_to(file)))
    }

    /// Writes a snapshot in large pieces, and flushes it.
    fn save_to(&self, mut sink: impl Write) -> Result<()> {
        save_stream(&mut sink, Self::KIND, 0, |writer| self.encode(writer))
    }

    /// Makes a handle from a file. One that is cut short or changed is a `Damaged` error, one of another
    /// handle or of other types a `Type` error, and one of a later format an `Unsupported` error.
    fn load(path: impl AsRef<Path>, options: &Self::Options<'_>) -> Result<Self> {
        load_file(path.as_ref(), Self::KIND, |reader| Self::decode(reader, options))
    }

    /// As [`load`](Self::load). It reads no further than the snapshot's end.
    fn load_from(mut source: impl Read, options: &Self::Options<'_>) -> Result<Self> {
        load_stream(&mut source, Self::KIND, |reader| Self::decode(reader, options))
    }

    // Other crates cannot name these types.
    #[doc(hidden)]
    const KIND: Kind;
    #[doc(hidden)]
    fn encode(&self, writer: &mut Writer) -> Result<()>;
    #[doc(hidden)]
    fn decode(reader: &mut Reader, options: &Self::Options<'_>) -> Result<Self>;
}

/// The word that stands for each of some choices. Those of a released format never change.
pub(crate) type Codes<T> = [(u64, T)];

pub(crate) const VALUE_TYPES: &Codes<ValueType> =
    &[(1, ValueType::I64), (2, ValueType::F64), (3, ValueType::U64)];

/// Takes an option from a snapshot. The loader may repeat it, or leave it at the default.
pub(crate) fn agreed<T: Debug + Default + PartialEq>(name: &str, saved: T, given: T) -> Result<T> {
    if given != T::default() {
        check_same(name, &saved, &given)?;
    }
    Ok(saved)
}

pub(crate) fn check_same<T: Debug + PartialEq>(name: &str, saved: T, wanted: T) -> Result<()> {
    ensure!(saved == wanted, Type, "the snapshot's {name} is {saved:?}, not {wanted:?}");
    Ok(())
}

/// Refuses values that may be pointers.
pub(crate) fn check_plain_values(has_destructor: bool) -> Result<()> {
    ensure!(!has_destructor, Unsupported, "values with a destructor cannot be saved or loaded");
    Ok(())
}
