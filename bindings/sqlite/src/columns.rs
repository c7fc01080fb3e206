//! The columns that tables store: what each type takes, and how the library holds it.

use std::fmt;

use streamdex::dynamic::{Key, KeyType};
use streamdex::{Number, ValueType, key};

use crate::error::{Result, ensure, error};
use crate::host::{Given, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Integer,
    Real,
    Text,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Integer => "INTEGER",
            Self::Real => "REAL",
            Self::Text => "TEXT",
        })
    }
}

impl Type {
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_uppercase().as_str() {
            "INTEGER" | "INT" | "BIGINT" => Some(Self::Integer),
            "REAL" | "DOUBLE" | "FLOAT" => Some(Self::Real),
            "TEXT" => Some(Self::Text),
            _ => None,
        }
    }

    /// How the library reads numbers of this type.
    pub fn value_type(self) -> ValueType {
        if self == Self::Real { ValueType::F64 } else { ValueType::I64 }
    }

    pub fn key_type(self) -> KeyType {
        if self == Self::Text { KeyType::Strings } else { KeyType::Numbers(self.value_type()) }
    }

    /// The inverse of [`key_of`].
    pub fn of_key(self, key: Key<'_>) -> Value<'_> {
        match key {
            Key::Number(key) if self == Self::Real => Value::Real(key::to_f64(key)),
            Key::Number(key) => Value::Integer(key::to_i64(key)),
            Key::String(text) => Value::Text(text),
        }
    }

    /// The inverse of [`bits_of`].
    pub fn of_bits(self, bits: u64) -> Value<'static> {
        of_number(self.value_type().number(bits))
    }

    /// A value converted as SQLite would for a column of this type, unless it would lose something.
    fn convert(self, given: Given<'_>) -> Result<Value<'_>> {
        let value = if self == Self::Text { given.for_texts()? } else { given.for_numbers()? };
        let converted = match (self, value) {
            (Self::Integer, Value::Real(real)) => {
                i64::try_from(real as i128).ok().filter(|_| real.fract() == 0.0).map(Value::Integer)
            }
            (Self::Real, Value::Integer(integer)) => {
                (integer as f64 as i128 == integer.into()).then_some(Value::Real(integer as f64))
            }
            _ => Some(value).filter(|&it| it == Value::Null || self.holds(it)),
        };
        converted.ok_or_else(|| error!(MISMATCH, "{self} cannot hold {value}"))
    }

    fn holds(self, value: Value) -> bool {
        matches!(
            (self, value),
            (Self::Integer, Value::Integer(_))
                | (Self::Real, Value::Real(_))
                | (Self::Text, Value::Text(_))
        )
    }
}

/// The key that sorts as a stored value does.
pub fn key_of(value: Value<'_>) -> Key<'_> {
    match value {
        Value::Text(text) => Key::String(text),
        number => Key::Number(number_key(number)),
    }
}

pub fn number_key(number: Value) -> u64 {
    match number {
        Value::Real(real) => key::from_f64(real),
        other => key::from_i64(integer_of(other)),
    }
}

/// For a value whose column has been seen to be an `INTEGER`.
pub fn integer_of(value: Value) -> i64 {
    let Value::Integer(integer) = value else { unreachable!("{value} is not an integer") };
    integer
}

/// A stored number as the library holds it. NULL is its missing value.
pub fn bits_of(number: Value) -> u64 {
    match number {
        Value::Null => f64::NAN.to_bits(),
        Value::Real(real) => real.to_bits(),
        other => integer_of(other) as u64,
    }
}

pub fn of_number(number: Number) -> Value<'static> {
    match number {
        Number::F64(real) if real.is_nan() => Value::Null,
        Number::F64(real) => Value::Real(real),
        integer => Value::Integer(integer.to_bits() as i64),
    }
}

#[derive(Clone)]
pub struct Column {
    /// What users call it.
    pub name: String,
    /// What the shadow table calls it.
    pub stored_name: &'static str,
    pub kind: Type,
    pub may_be_null: bool,
    /// If it is a key, the most bytes in a text.
    longest_key: Option<usize>,
}

impl Column {
    pub fn new(name: &'static str, kind: Type) -> Self {
        Self { name: name.into(), stored_name: name, kind, may_be_null: false, longest_key: None }
    }

    pub fn rowid() -> Self {
        Self { stored_name: "id", ..Self::new("rowid", Type::Integer) }
    }

    pub fn for_keys(self, longest: usize) -> Self {
        Self { longest_key: Some(longest), ..self }
    }

    pub fn is_text_key(&self) -> bool {
        self.kind == Type::Text && self.longest_key.is_some()
    }

    fn longest(&self) -> usize {
        self.longest_key.unwrap_or(usize::MAX)
    }

    /// Makes it the column whose statistics are kept.
    pub fn for_statistics(self) -> Result<Self> {
        ensure!(self.kind != Type::Text, ERROR, "{} must be INTEGER or REAL", self.name);
        // The library has a missing value for doubles alone.
        Ok(Self { may_be_null: self.kind == Type::Real, ..self })
    }

    /// What is to be stored for a value that a user gave.
    pub fn accept<'a>(&self, table: &str, given: Given<'a>) -> Result<Value<'a>> {
        let place = format_args!("{table}.{}", self.name);
        if self.may_be_null && given.get()?.empty_as_null() == Value::Null {
            return Ok(Value::Null);
        }
        match self.kind.convert(given).map_err(|error| error.about(place))? {
            Value::Null => Err(error!(NOT_NULL, "NOT NULL constraint failed: {place}")),
            Value::Text(text) if text.len() > self.longest() => Err(error!(
                TOO_BIG,
                "{place} holds up to {} bytes, not {}",
                self.longest(),
                text.len()
            )),
            value => Ok(value),
        }
    }

    /// Whether [`accept`](Self::accept) can have given a value.
    pub fn holds(&self, value: Value) -> bool {
        match value {
            Value::Null => self.may_be_null,
            Value::Text(text) if text.len() > self.longest() => false,
            _ => self.kind.holds(value),
        }
    }
}
