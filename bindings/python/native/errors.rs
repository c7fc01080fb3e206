//! The library's errors as exceptions.

use std::io;

use pyo3::exceptions::{
    PyKeyError, PyMemoryError, PyNotImplementedError, PyOSError, PyOverflowError, PyRuntimeError,
    PyTypeError, PyValueError,
};
use pyo3::prelude::*;
use streamdex::{BatchError, Error, ErrorKind};

use crate::Object;

pyo3::create_exception!(
    streamdex,
    LimitError,
    PyOverflowError,
    "max_bytes or a stated limit was reached, or an integer sum does not fit 64 bits."
);

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    #[inline]
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| exception(&error, error.to_string()))
    }
}

impl<T> OrRaise<T> for Result<T, BatchError> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|fault| {
            partly_applied(exception(&fault.error, fault.error.to_string()), fault.applied)
        })
    }
}

#[cold]
fn exception(error: &Error, message: String) -> PyErr {
    match error.kind() {
        ErrorKind::Argument | ErrorKind::Syntax | ErrorKind::Exists | ErrorKind::Damaged => {
            PyValueError::new_err(message)
        }
        ErrorKind::Type => PyTypeError::new_err(message),
        ErrorKind::NoMemory => PyMemoryError::new_err(message),
        ErrorKind::Limit => LimitError::new_err(message),
        ErrorKind::Unsupported => PyNotImplementedError::new_err(message),
        ErrorKind::Plugin => PyOSError::new_err(message),
        ErrorKind::Io => {
            io::Error::new(error.io_kind().unwrap_or(io::ErrorKind::Other), message).into()
        }
        _ => PyRuntimeError::new_err(message),
    }
}

/// The exception for a fault in `text`. The library's offset counts bytes, and Python's characters.
#[cold]
pub fn in_text(error: &Error, text: &str) -> PyErr {
    placed(error, |offset| text.char_indices().take_while(|&(start, _)| start < offset).count())
}

#[cold]
pub fn in_bytes(error: &Error) -> PyErr {
    placed(error, |offset| offset)
}

fn placed(error: &Error, position_of: impl FnOnce(usize) -> usize) -> PyErr {
    let message = error.to_string();
    let Some(offset) = error.offset() else { return exception(error, message) };
    let position = position_of(offset);
    let message =
        message.replacen(&format!("at offset {offset}"), &format!("at offset {position}"), 1);
    amended(exception(error, message), |error| error.setattr("position", position))
}

/// How many items of a batch of `len` were applied.
pub fn applied<T>(outcome: &Result<T, BatchError>, len: usize) -> usize {
    outcome.as_ref().err().map_or(len, |fault| fault.applied)
}

/// Records on a batch's exception how many items went in before it.
#[cold]
pub fn partly_applied(error: PyErr, applied: usize) -> PyErr {
    amended(error, |error| {
        error.setattr(
            "args",
            (format!("{error} (at item {applied}; those before it were applied)"),),
        )?;
        error.setattr("applied", applied)
    })
}

fn amended(error: PyErr, amend: impl FnOnce(&Object) -> PyResult<()>) -> PyErr {
    Python::attach(|py| amend(error.value(py))).err().unwrap_or(error)
}

#[cold]
pub fn wrong_type(what: &str, wanted: &str, given: &Object) -> PyErr {
    match given.get_type().name() {
        Ok(name) => PyTypeError::new_err(format!("the {what} must be {wanted}, not {name}")),
        Err(other) => other,
    }
}

#[cold]
pub fn no_such_key(key: &Object) -> PyErr {
    // Alone, a tuple would be taken for the arguments.
    PyKeyError::new_err((key.clone().unbind(),))
}
