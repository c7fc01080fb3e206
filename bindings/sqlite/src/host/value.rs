//! SQL's values, on their way in and out.

use std::any::Any;
use std::ffi::{CStr, c_int};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::rc::Rc;
use std::{fmt, mem};

use super::api::{Api, Handle, TRANSIENT, UTF8, array};
use crate::error::{Code, Error, Result, copy};

/// Marks a pointer to an `Rc<dyn Any>`.
pub(super) const SHARED: &CStr = c"streamdex";

/// A value whose bytes, if it has any, are a `B`.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Datum<B> {
    #[default]
    Null,
    Integer(i64),
    /// Never NaN.
    Real(f64),
    /// UTF-8, as far as SQLite knows.
    Text(B),
    Blob(B),
}

pub type Value<'a> = Datum<&'a [u8]>;
pub type OwnedValue = Datum<Vec<u8>>;

impl Value<'_> {
    /// The shell imports a CSV file's empty field as empty text, even among numbers.
    pub fn empty_as_null(self) -> Self {
        if self == Self::Text(b"") { Self::Null } else { self }
    }

    pub fn copied(self) -> Result<OwnedValue> {
        Ok(match self {
            Self::Null => Datum::Null,
            Self::Integer(integer) => Datum::Integer(integer),
            Self::Real(real) => Datum::Real(real),
            Self::Text(text) => Datum::Text(copy(text)?),
            Self::Blob(blob) => Datum::Blob(copy(blob)?),
        })
    }
}

impl OwnedValue {
    pub fn borrowed(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(integer) => Value::Integer(*integer),
            Self::Real(real) => Value::Real(*real),
            Self::Text(text) => Value::Text(text),
            Self::Blob(blob) => Value::Blob(blob),
        }
    }
}

impl Hash for OwnedValue {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        mem::discriminant(self).hash(hasher);
        match self {
            Self::Null => {}
            Self::Integer(integer) => integer.hash(hasher),
            Self::Real(real) => real.to_bits().hash(hasher),
            Self::Text(bytes) | Self::Blob(bytes) => bytes.hash(hasher),
        }
    }
}

/// For messages, so a long text is cut short.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 60;
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Real(real) => write!(f, "{real:?}"),
            Self::Text(text) => {
                let (start, rest) = text.split_at(text.len().min(LONGEST));
                let dots = if rest.is_empty() { "" } else { "..." };
                write!(f, "'{}{dots}'", String::from_utf8_lossy(start).escape_debug())
            }
            Self::Blob(_) => f.write_str("a blob"),
        }
    }
}

/// A value that SQLite holds for `'a`: an argument, or a column of a row.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    api: Api,
    value: Handle,
    lifetime: PhantomData<&'a ()>,
}

const INTEGER: c_int = 1;
const REAL: c_int = 2;
const TEXT: c_int = 3;
const BLOB: c_int = 4;

// None of these conversions moves bytes that another has lent: a text only ever becomes UTF-8, which
// it is from the first loan on, and a blob stays a blob.
impl<'a> Given<'a> {
    pub(super) unsafe fn new(api: Api, value: Handle) -> Self {
        Self { api, value, lifetime: PhantomData }
    }

    /// As it is.
    #[inline]
    pub fn get(self) -> Result<Value<'a>> {
        // SAFETY: the value is alive.
        self.read(unsafe { self.api.value_type(self.value) })
    }

    /// As a column of numbers takes it: text that looks like a number becomes one.
    #[inline]
    pub fn for_numbers(self) -> Result<Value<'a>> {
        // SAFETY: the value is alive.
        self.read(unsafe { self.api.value_numeric_type(self.value) })
    }

    /// As a column of texts takes it: a number becomes text.
    #[inline]
    pub fn for_texts(self) -> Result<Value<'a>> {
        // SAFETY: the value is alive.
        match unsafe { self.api.value_type(self.value) } {
            INTEGER | REAL => self.read(TEXT),
            other => self.read(other),
        }
    }

    /// What [`Query::run_with`](super::Query::run_with) was given, if this is that. SQL cannot forge it.
    pub fn shared(self) -> Option<Rc<dyn Any>> {
        // SAFETY: only `run_with` makes pointers with this mark, and they live as long as the value.
        unsafe {
            self.api
                .value_pointer(self.value, SHARED.as_ptr())
                .cast::<Rc<dyn Any>>()
                .as_ref()
                .cloned()
        }
    }

    #[inline(always)]
    fn read(self, kind: c_int) -> Result<Value<'a>> {
        let Self { api, value, .. } = self;
        // SAFETY: the value lives for `'a`, and its length is asked for after its bytes, as it must be.
        unsafe {
            let bytes = |start: *const u8| match api.value_bytes(value) {
                len if start.is_null() && (len > 0 || kind == TEXT) => {
                    Err(Error::plain(Code::NO_MEMORY))
                }
                len => Ok(array(start, len)),
            };
            Ok(match kind {
                INTEGER => Value::Integer(api.value_int64(value)),
                REAL => Value::Real(api.value_double(value)),
                TEXT => Value::Text(bytes(api.value_text(value))?),
                BLOB => Value::Blob(bytes(api.value_blob(value))?),
                _ => Value::Null,
            })
        }
    }
}

/// Where a column's value goes. It is NULL unless it is set.
pub struct Output {
    pub(super) api: Api,
    pub(super) context: Handle,
}

impl Output {
    /// Whether an `UPDATE` asks only so that it can hand the value back unchanged.
    pub fn is_for_update(&self) -> bool {
        // SAFETY: the context is that of the call in progress.
        unsafe { self.api.vtab_nochange(self.context) != 0 }
    }

    #[inline]
    pub fn set(self, value: Value<'_>) {
        let Self { api, context } = self;
        // SAFETY: the context is that of the call in progress, and SQLite copies the bytes.
        unsafe {
            match value {
                Value::Null => api.result_null(context),
                Value::Integer(integer) => api.result_int64(context, integer),
                Value::Real(real) => api.result_double(context, real),
                Value::Text(it) => {
                    api.result_text64(context, it.as_ptr(), it.len() as u64, TRANSIENT, UTF8)
                }
                Value::Blob(it) => {
                    api.result_blob64(context, it.as_ptr(), it.len() as u64, TRANSIENT)
                }
            }
        }
    }
}
