//! The library's one error type. Making an error never aborts, even with no memory left.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::io;
use std::path::Path;

/// The result of a call that can fail. The crate's first page says what a failure leaves.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kinds of failure. Each is one of C's `SDX_ERR_` statuses, or `SDX_EXISTS`. `Io` also stands for
/// `SDX_ERR_NO_FILE`, which [`Error::io_kind`] tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is invalid.
    Argument,
    /// The type of a number or a key is not the index's.
    Type,
    /// The handle is in the middle of another call.
    Busy,
    /// The system has no memory to give.
    NoMemory,
    /// A memory cap or a stated limit was reached, or a sum does not fit its type.
    Limit,
    /// The engine or the options do not allow this.
    Unsupported,
    /// A plug-in could not be loaded or registered, or it misbehaved.
    Plugin,
    /// Text could not be parsed.
    Syntax,
    /// A bug in this library.
    Internal,
    /// A batch came to an id that is in use.
    Exists,
    /// A snapshot could not be written or read.
    Io,
    /// A snapshot is cut short or changed, or is no snapshot.
    Damaged,
}

/// A failure and its cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    cause: Cow<'static, str>,
    offset: Option<u32>,
    io_kind: Option<io::ErrorKind>,
}

impl Error {
    pub(crate) const fn new(kind: ErrorKind, cause: &'static str) -> Self {
        Self { kind, cause: Cow::Borrowed(cause), offset: None, io_kind: None }
    }

    #[cold]
    pub(crate) fn formatted(kind: ErrorKind, cause: fmt::Arguments<'_>) -> Self {
        if let Some(text) = cause.as_str() {
            return Self::new(kind, text);
        }
        let mut text = FallibleText(String::new());
        match text.write_fmt(cause) {
            Ok(()) => Self { cause: Cow::Owned(text.0), ..Self::new(kind, "") },
            Err(fmt::Error) => Self::new(kind, "no memory was left to describe the error"),
        }
    }

    /// A fault in a rule, a schema or JSON.
    #[cold]
    pub(crate) fn at_offset(offset: usize, kind: ErrorKind, cause: fmt::Arguments<'_>) -> Self {
        let error = Self::formatted(kind, format_args!("at offset {offset}: {cause}"));
        Self { offset: offset.try_into().ok(), ..error }
    }

    pub(crate) fn with_io_kind(self, io_kind: io::ErrorKind) -> Self {
        Self { io_kind: Some(io_kind), ..self }
    }

    /// Names the file that this happened in. The name comes last, since C gets only the start of a long cause.
    #[cold]
    pub(crate) fn in_file(self, path: &Path) -> Self {
        let Self { cause, .. } =
            Self::formatted(self.kind, format_args!("{self}: {}", path.display()));
        Self { cause, ..self }
    }

    /// What sort of failure this is. The `Display` text names the cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Where the fault is in the text of a rule, a schema or a JSON event, in bytes from 0.
    pub fn offset(&self) -> Option<usize> {
        self.offset.map(|offset| offset as usize)
    }

    /// What the system, or the reader or writer, said of an `Io` error.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

/// A batch that stopped at an item. The items before it were applied and the rest were not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchError {
    /// How many items were applied.
    pub applied: usize,
    /// Why the next one was not.
    pub error: Error,
}

impl BatchError {
    /// Applies items in order until one fails, and says how many were applied.
    #[inline]
    pub(crate) fn count_applied<T>(
        items: impl IntoIterator<Item = T>,
        mut apply: impl FnMut(T) -> Result<()>,
    ) -> Result<usize, Self> {
        let mut applied = 0;
        for item in items {
            apply(item).map_err(|error| Self { applied, error })?;
            applied += 1;
        }
        Ok(applied)
    }
}

impl From<Error> for BatchError {
    fn from(error: Error) -> Self {
        Self { applied: 0, error }
    }
}

impl fmt::Display for BatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} items were applied)", self.error, self.applied)
    }
}

impl std::error::Error for BatchError {}

/// Whether the system would refuse even a small block.
pub(crate) fn heap_is_empty() -> bool {
    std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(4096).is_err()
}

struct FallibleText(String);

impl Write for FallibleText {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.try_reserve(text.len()).map_err(|_| fmt::Error)?;
        self.0.push_str(text);
        Ok(())
    }
}

/// Makes an [`Error`] from a kind and a format string.
macro_rules! error {
    ($kind:ident, $($cause:tt)+) => {
        $crate::Error::formatted($crate::ErrorKind::$kind, format_args!($($cause)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($cause:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($kind, $($cause)+).into());
        }
    };
}

pub(crate) use {ensure, error};

/// Refuses a name that is not among `known`, and lists those.
pub(crate) fn unknown_engine<'a>(
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Error {
    struct List<I>(I);

    impl<'a, I: Iterator<Item = &'a str> + Clone> fmt::Display for List<I> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            let mut names = self.0.clone();
            f.write_str(names.next().unwrap_or_default())?;
            names.try_for_each(|name| write!(f, ", {name}"))
        }
    }

    error!(Argument, "unknown engine \"{name:.64}\"; the engines are {}", List(known))
}

/// Makes an error of an insertion that was declined because its id is in use.
#[inline]
pub(crate) fn check_stored(id: u64, is_stored: bool) -> Result<()> {
    ensure!(is_stored, Exists, "the id {id} is in use");
    Ok(())
}

/// Refuses arrays that go together but differ in length.
pub(crate) fn same_length<const N: usize>(lengths: [usize; N]) -> Result<()> {
    let same = lengths.iter().all(|&length| length == lengths[0]);
    ensure!(same, Argument, "the arrays must be equally long, but their lengths are {lengths:?}");
    Ok(())
}
