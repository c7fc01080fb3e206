//! A failure as SQLite reports it: a result code and a message.

use std::collections::TryReserveError;
use std::ffi::c_int;
use std::fmt::Display;

use streamdex::ErrorKind;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One of SQLite's extended result codes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code(pub c_int);

impl Code {
    pub const ERROR: Self = Self(1);
    pub const INTERNAL: Self = Self(2);
    pub const LOCKED: Self = Self(6);
    pub const NO_MEMORY: Self = Self(7);
    pub const TOO_BIG: Self = Self(18);
    pub const MISMATCH: Self = Self(20);
    pub const DAMAGED: Self = Self(11 | 1 << 8);
    // `OR IGNORE` skips a row that fails with a constraint's code, so nothing may be stored by then.
    pub const CONSTRAINT: Self = Self(19);
    pub const CHECK: Self = Self(19 | 1 << 8);
    pub const NOT_NULL: Self = Self(19 | 5 << 8);
    pub const PRIMARY_KEY: Self = Self(19 | 6 << 8);
}

pub struct Error {
    pub code: Code,
    /// If it is empty, SQLite gives the code's own.
    pub message: String,
}

impl Error {
    pub const fn plain(code: Code) -> Self {
        Self { code, message: String::new() }
    }

    /// Says what it was that failed, unless there is no memory to say it in.
    pub fn about(self, subject: impl Display) -> Self {
        match self.code {
            Code::NO_MEMORY => self,
            code => Self { code, message: format!("{subject}: {}", self.message) },
        }
    }
}

impl From<streamdex::Error> for Error {
    fn from(error: streamdex::Error) -> Self {
        match error.kind() {
            ErrorKind::NoMemory => Self::plain(Code::NO_MEMORY),
            _ => Self { code: Code::ERROR, message: error.to_string() },
        }
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::plain(Code::NO_MEMORY)
    }
}

/// Makes an [`Error`] from the name of a code and a format string.
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Error { code: $crate::error::Code::$code, message: format!($($message)+) }
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($error)+));
        }
    };
}

pub(crate) use {ensure, error};

/// Adds to a list whose length users decide, with an error in place of an abort.
pub fn push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    list.try_reserve(1)?;
    list.push(item);
    Ok(())
}

/// Copies bytes in the same way.
pub fn copy(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut copy = Vec::new();
    streamdex::dynamic::extend(&mut copy, bytes)?;
    Ok(copy)
}
