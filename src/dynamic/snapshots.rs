//! Snapshots with a *label*, in which a binding notes types of its own.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::index::for_strings;
use super::{AnyIndex, AnyWindow};
use crate::ordered::{self, OrderedIndex};
use crate::snapshot::{Kind, Reader, load_all, load_file, save_file, save_stream};
use crate::strings::StringIndex;
use crate::window::{self, Window};
use crate::{ErrorKind, Result, Shared, Snapshot};

/// As [`Shared::save`], with `write` to write the snapshot.
pub fn save<T>(
    shared: &Shared<T>,
    path: &Path,
    write: impl Fn(&T, &File) -> Result<()>,
) -> Result<()> {
    save_file(path, |target| shared.read_long(|handle| target.draft(|file| write(handle, file))))
}

/// As [`Snapshot::save_to`].
pub fn write_labelled<T: Snapshot>(handle: &T, label: u16, sink: &mut dyn Write) -> Result<()> {
    save_stream(sink, T::KIND, label, |writer| handle.encode(writer))
}

/// Where a snapshot is. Each call gives its handle and its label.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Source<'a> {
    File(&'a Path),
    Bytes(&'a [u8]),
}

#[allow(missing_docs)]
impl Source<'_> {
    pub fn load<T: Snapshot>(self, options: &T::Options<'_>) -> Result<(T, u16)> {
        self.decode(T::KIND, |reader| T::decode(reader, options))
    }

    pub fn load_index(self, options: &ordered::Options) -> Result<(AnyIndex, u16)> {
        match self.decode(Kind::Ordered, |reader| OrderedIndex::decode_any_keys(reader, options)) {
            Ok((index, label)) => Ok((AnyIndex::Numbers(index), label)),
            Err(first) if first.kind() == ErrorKind::Type => {
                let decode =
                    |reader: &mut Reader| StringIndex::decode(reader, &for_strings(options)?);
                match self.decode(Kind::Strings, decode) {
                    Ok((index, label)) => Ok((AnyIndex::Strings(index), label)),
                    Err(second) => {
                        Err(if second.kind() == ErrorKind::Type { first } else { second })
                    }
                }
            }
            Err(other) => Err(other),
        }
    }

    pub fn load_window(self, options: &window::Options) -> Result<(AnyWindow, u16)> {
        self.decode(Kind::Window, |reader| Window::decode_any_keys(reader, options).map(AnyWindow))
    }

    fn decode<T>(
        self,
        kind: Kind,
        decode: impl FnOnce(&mut Reader) -> Result<T>,
    ) -> Result<(T, u16)> {
        let labelled = |reader: &mut Reader| Ok((decode(reader)?, reader.label));
        match self {
            Self::File(path) => load_file(path, kind, labelled),
            Self::Bytes(mut bytes) => load_all(&mut bytes, kind, labelled),
        }
    }
}
