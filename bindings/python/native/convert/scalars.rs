//! One number or time as a *word*: the 64 bits that the library stores.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyOverflowError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt};
use streamdex::{ValueType, key};

use super::located::{Located, Origin};
use super::times::{self, NOT_A_TIME, Time};
use crate::Object;
use crate::errors::wrong_type;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Int,
    Uint,
    Float,
    Time,
}

impl Scalar {
    pub fn of(stored: ValueType, is_time: bool) -> Self {
        match stored {
            ValueType::I64 if is_time => Self::Time,
            ValueType::I64 => Self::Int,
            ValueType::U64 => Self::Uint,
            ValueType::F64 => Self::Float,
            _ => unreachable!("the library has no other type"),
        }
    }

    pub fn stored(self) -> ValueType {
        match self {
            Self::Int | Self::Time => ValueType::I64,
            Self::Uint => ValueType::U64,
            Self::Float => ValueType::F64,
        }
    }

    /// As it is written in a call.
    pub fn name(self) -> &'static str {
        match self {
            Self::Int => "int",
            Self::Uint => "'uint64'",
            Self::Float => "float",
            Self::Time => "datetime",
        }
    }

    /// The word as a key, which sorts as the number does.
    #[inline]
    pub fn key_of(self, word: u64) -> u64 {
        match self {
            Self::Int | Self::Time => key::from_i64(word as i64),
            Self::Uint => word,
            Self::Float => key::from_f64(f64::from_bits(word)),
        }
    }

    #[inline]
    pub fn word_of(self, key: u64) -> u64 {
        match self {
            Self::Int | Self::Time => key::to_i64(key) as u64,
            Self::Uint => key,
            Self::Float => key::to_f64(key).to_bits(),
        }
    }

    /// `what` names it in errors.
    #[inline]
    pub fn reader(self, what: &str) -> Reader<'_> {
        Reader { scalar: self, what, rounds: false, zone: None, allows_nat: false }
    }

    /// A time is in UTC if `is_zoned`, and otherwise has no zone.
    #[inline]
    pub fn object(self, py: Python<'_>, word: u64, is_zoned: bool) -> PyResult<Object<'_>> {
        match self {
            Self::Int => (word as i64).into_bound_py_any(py),
            Self::Uint => word.into_bound_py_any(py),
            Self::Float => f64::from_bits(word).into_bound_py_any(py),
            Self::Time => times::datetime(py, word as i64, is_zoned),
        }
    }

    /// An array that takes the words over.
    pub fn array(self, py: Python<'_>, mut words: Vec<u64>) -> PyResult<Object<'_>> {
        let dtype = match self {
            Self::Int => "int64",
            Self::Uint => "uint64",
            Self::Float => "float64",
            Self::Time => "datetime64[us]",
        };
        words.shrink_to_fit();
        words.into_pyarray(py).call_method1(crate::intern!(py, "view"), (dtype,))
    }
}

/// Whether a handle has been given a time with a zone to store. It then gives its times back in UTC.
#[derive(Default)]
pub struct Zone(AtomicBool);

impl Zone {
    pub fn new(is_zoned: bool) -> Self {
        Self(is_zoned.into())
    }

    /// Takes on what a [reader noted](Reader::noting), once that has been stored.
    #[inline]
    pub fn adopt(&self, noted: &Self) {
        if noted.is_set() {
            self.0.store(true, Relaxed);
        }
    }

    #[inline]
    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Reads one kind of argument.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub scalar: Scalar,
    pub what: &'a str,
    rounds: bool,
    zone: Option<&'a Zone>,
    allows_nat: bool,
}

/// Why a number is not one of a type.
#[derive(Clone, Copy, PartialEq)]
enum Misfit {
    TooLarge,
    Inexact,
    MayBeRounded,
}

impl<'a> Reader<'a> {
    /// It then takes a `Decimal` to the nearest float, and a time down to the microsecond.
    pub fn rounding(self, rounds: bool) -> Self {
        Self { rounds, ..self }
    }

    /// It then gives [`NOT_A_TIME`] for NaT.
    pub fn allowing_nat(self) -> Self {
        Self { allows_nat: true, ..self }
    }

    /// It then notes any time that has a zone.
    pub fn noting(self, zone: &'a Zone) -> Self {
        Self { zone: Some(zone), ..self }
    }

    pub fn note_zone(self, is_zoned: bool) {
        if let (Some(zone), true) = (self.zone, is_zoned) {
            zone.0.store(true, Relaxed);
        }
    }

    #[inline(always)]
    pub fn one(self, given: &Object) -> PyResult<u64> {
        match self.plain(given) {
            Some(word) => Ok(word),
            None => self.word(self.locate(given)?),
        }
    }

    /// The word of something that is to be looked up, unless it could not have been stored.
    #[inline(always)]
    pub fn possible(self, given: &Object) -> PyResult<Option<u64>> {
        if let Some(word) = self.plain(given) {
            return Ok(Some(word));
        }
        let Some(located) = self.try_locating(given)? else { return Ok(None) };
        match self.fit(located) {
            // Either answer might be wrong.
            Err(Misfit::MayBeRounded) => Err(self.refusal(located, Misfit::MayBeRounded)),
            other => Ok(other.ok()),
        }
    }

    /// What nearly every call is given.
    #[inline(always)]
    fn plain(self, given: &Object) -> Option<u64> {
        match self.scalar {
            Scalar::Int => {
                given.cast_exact::<PyInt>().ok()?.extract::<i64>().ok().map(|it| it as u64)
            }
            Scalar::Uint => given.cast_exact::<PyInt>().ok()?.extract().ok(),
            Scalar::Float => Some(given.cast_exact::<PyFloat>().ok()?.value().to_bits()),
            Scalar::Time => None,
        }
    }

    pub fn locate(self, given: &Object) -> PyResult<Located> {
        self.try_locating(given)?.ok_or_else(|| wrong_type(self.what, self.wanted(), given))
    }

    pub fn wanted(self) -> &'static str {
        if self.scalar == Scalar::Time { "a datetime" } else { "a number" }
    }

    fn try_locating(self, given: &Object) -> PyResult<Option<Located>> {
        if self.scalar != Scalar::Time {
            return Located::of(given);
        }
        Ok(Time::of(given)?.inspect(|time| self.note_zone(time.is_zoned)).map(Time::located))
    }

    #[inline]
    pub fn word(self, located: Located) -> PyResult<u64> {
        self.fit(located).map_err(|misfit| self.refusal(located, misfit))
    }

    #[inline]
    fn fit(self, located: Located) -> Result<u64, Misfit> {
        let Located { whole, from_whole, nearest, from_nearest, origin } = located;
        let word = match self.scalar {
            Scalar::Float if from_nearest.is_eq() || (self.rounds && origin == Origin::Decimal) => {
                return Ok(nearest.to_bits());
            }
            Scalar::Float => return Err(Misfit::Inexact),
            Scalar::Time if self.allows_nat && located.is_nan() => return Ok(NOT_A_TIME as u64),
            Scalar::Uint => u64::try_from(whole),
            Scalar::Int | Scalar::Time => i64::try_from(whole).map(|it| it as u64),
        };
        let may_drop_the_rest = self.rounds && self.scalar == Scalar::Time && !located.is_nan();
        match word {
            Err(_) => Err(Misfit::TooLarge),
            Ok(_) if from_whole.is_ne() && !may_drop_the_rest => Err(Misfit::Inexact),
            Ok(_) if located.may_be_rounded() => Err(Misfit::MayBeRounded),
            Ok(word) => Ok(word),
        }
    }

    #[cold]
    fn refusal(self, number: Located, misfit: Misfit) -> PyErr {
        let what = self.what;
        let message = match (misfit, self.scalar) {
            (Misfit::TooLarge, Scalar::Time) => {
                format!("the {what} does not fit 64 bits of microseconds")
            }
            (Misfit::TooLarge, Scalar::Uint) => format!("the {what} {number} does not fit uint64"),
            (Misfit::TooLarge, _) => format!("the {what} {number} does not fit int64"),
            (Misfit::Inexact, Scalar::Time) if number.is_nan() => format!("the {what} is NaT"),
            (Misfit::Inexact, Scalar::Time) => {
                format!("the {what} has nanoseconds; round it to a microsecond")
            }
            (Misfit::Inexact, Scalar::Float) => {
                format!("the {what} {number} is not exactly a float")
            }
            (Misfit::Inexact, _) => format!("the {what} {number} is not a whole number"),
            (Misfit::MayBeRounded, _) => format!(
                "the {what} {number} is a float of 2**53 or more, so it may be a rounded integer, \
                 as in a row of a frame that also has floats; give an int"
            ),
        };
        if misfit == Misfit::TooLarge {
            PyOverflowError::new_err(message)
        } else {
            PyValueError::new_err(message)
        }
    }

    /// The first and the last key between any two numbers or times. If there are none, they cross.
    #[inline]
    pub fn keys_between(
        self,
        low: Option<&Object>,
        high: Option<&Object>,
        inclusive: (bool, bool),
    ) -> PyResult<(u64, u64)> {
        let low = low.map_or(Ok(0), |low| self.key_beside(low, 1, inclusive.0))?.max(0);
        let high = high
            .map_or(Ok(i128::MAX), |high| self.key_beside(high, -1, inclusive.1))?
            .min(u64::MAX.into());
        Ok(if low <= high { (low as u64, high as u64) } else { (1, 0) })
    }

    /// The nearest key on one side of an end, which may be out of the range of keys.
    fn key_beside(self, end: &Object, side: i8, is_included: bool) -> PyResult<i128> {
        let end = self.locate(end)?;
        if end.is_nan() {
            return Err(PyValueError::new_err("NaN or NaT cannot be the end of a range"));
        }
        let (key, from_key) = match self.scalar {
            Scalar::Float => (key::from_f64(end.nearest).into(), end.from_nearest),
            _ => (end.whole.saturating_add(self.scalar.key_of(0).into()), end.from_whole),
        };
        let is_outside = from_key as i8 == side || (from_key.is_eq() && !is_included);
        Ok(key + i128::from(side * i8::from(is_outside)))
    }
}
