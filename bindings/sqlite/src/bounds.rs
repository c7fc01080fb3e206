//! The keys that a query's constraints leave, by SQLite's rules of comparison.

use std::ops::RangeInclusive;

use streamdex::dynamic::{Keys, extend};
use streamdex::key;
use streamdex::strings::KeyRange;

use crate::columns::Type;
use crate::error::{Result, copy};
use crate::host::{Constraint, Given, Op, Planner, Value};

/// What a table is taken to hold, as SQLite takes of one that has not been analysed.
pub const USUAL_ROWS: i64 = 1 << 20;

/// The keys of some numbers. It is empty if the ends cross.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Numbers {
    pub first: u64,
    pub last: u64,
}

impl Numbers {
    pub const ALL: Self = Self { first: 0, last: u64::MAX };
    pub const NONE: Self = Self { first: u64::MAX, last: 0 };

    pub fn of_integers(range: RangeInclusive<i64>) -> Self {
        Self { first: key::from_i64(*range.start()), last: key::from_i64(*range.end()) }
    }

    pub fn integers(self) -> [Value<'static>; 2] {
        [self.first, self.last].map(|end| Value::Integer(key::to_i64(end)))
    }

    pub fn is_empty(self) -> bool {
        self.first > self.last
    }

    pub fn contains(self, key: u64) -> bool {
        self.first <= key && key <= self.last
    }

    pub fn within(self, other: Self) -> Self {
        Self { first: self.first.max(other.first), last: self.last.min(other.last) }
    }

    /// Keeps those for which `column op given` is true, in a column of a `kind`.
    #[inline]
    pub fn narrow(&mut self, kind: Type, op: Op, given: Given) -> Result<()> {
        let Some((not_below, above)) = first_keys(kind, given.for_numbers()?) else {
            *self = Self::NONE;
            return Ok(());
        };
        let (mut first, mut last) = (i128::from(self.first), i128::from(self.last));
        if op.limits_below() {
            first = first.max(if op == Op::Greater { above } else { not_below });
        }
        if op.limits_above() {
            last = last.min(if op == Op::Less { not_below } else { above } - 1);
        }
        *self = if first <= last {
            Self { first: first as u64, last: last as u64 }
        } else {
            Self::NONE
        };
        Ok(())
    }
}

/// The first key that is not below a value, and the first that is above it. They may lie beyond all
/// keys. NULL has none.
#[inline]
fn first_keys(kind: Type, value: Value) -> Option<(i128, i128)> {
    const BEYOND: i128 = 1 << 64;
    let exactly = |key: u64| (key.into(), i128::from(key) + 1);
    Some(match value {
        Value::Null => return None,
        Value::Text(_) | Value::Blob(_) => (BEYOND, BEYOND),
        Value::Integer(integer) if kind == Type::Integer => exactly(key::from_i64(integer)),
        Value::Real(real) if kind == Type::Real => exactly(key::from_f64(real)),
        Value::Real(real) => {
            let key_of = |whole: f64| (whole as i128).clamp(-BEYOND, BEYOND) - i128::from(i64::MIN);
            (key_of(real.ceil()), key_of(real.floor()) + 1)
        }
        Value::Integer(integer) => {
            let nearest = integer as f64;
            let (key, rounding) =
                (i128::from(key::from_f64(nearest)), nearest as i128 - i128::from(integer));
            (key + i128::from(rounding < 0), key + i128::from(rounding <= 0))
        }
    })
}

/// The byte strings from `start` up to `end`, which is not one of them.
#[derive(Default)]
pub struct Strings {
    pub start: Vec<u8>,
    pub end: Option<Vec<u8>>,
}

impl Strings {
    pub fn range(&self) -> KeyRange<'_> {
        let from_start = KeyRange::ALL.at_or_above(&self.start);
        self.end.as_ref().map_or(from_start, |end| from_start.below(end))
    }

    pub fn contains(&self, string: &[u8]) -> bool {
        *self.start <= *string && self.end.as_deref().is_none_or(|end| string < end)
    }

    /// Keeps those for which `column op value` may be true. Whether a number is compared as text
    /// depends on where it came from, which SQLite does not say, so one narrows nothing.
    pub fn narrow(&mut self, op: Op, value: Value) -> Result<()> {
        match value {
            Value::Text(text) => {
                // The least string above another is that and a NUL.
                let bound = |is_above: bool| -> Result<Vec<u8>> {
                    let mut bound = copy(text)?;
                    extend(&mut bound, if is_above { &[0] } else { &[] })?;
                    Ok(bound)
                };
                if op.limits_below() {
                    self.start = bound(op == Op::Greater)?.max(std::mem::take(&mut self.start));
                }
                if op.limits_above() {
                    self.end =
                        [Some(bound(op != Op::Less)?), self.end.take()].into_iter().flatten().min();
                }
            }
            // Every text is less than a blob.
            Value::Blob(_) if !op.limits_below() => {}
            Value::Blob(_) | Value::Null => self.end = Some(Vec::new()),
            Value::Integer(_) | Value::Real(_) => {}
        }
        Ok(())
    }
}

/// Some keys of a column of any type.
pub enum Bounds {
    Numbers(Type, Numbers),
    Texts(Strings),
}

impl Bounds {
    pub fn all(kind: Type) -> Self {
        match kind {
            Type::Text => Self::Texts(Strings::default()),
            _ => Self::Numbers(kind, Numbers::ALL),
        }
    }

    pub fn narrow(&mut self, op: Op, given: Given) -> Result<()> {
        match self {
            Self::Numbers(kind, numbers) => numbers.narrow(*kind, op, given),
            Self::Texts(texts) => texts.narrow(op, given.get()?),
        }
    }

    /// The same for a function's argument, where a number that is given for a text is that text.
    pub fn narrow_to_input(&mut self, op: Op, given: Given) -> Result<()> {
        match self {
            Self::Numbers(..) => self.narrow(op, given),
            Self::Texts(texts) => texts.narrow(op, given.for_texts()?),
        }
    }

    pub fn keys(&self) -> Keys<'_> {
        match self {
            Self::Numbers(_, numbers) => Keys::Numbers(numbers.first, numbers.last),
            Self::Texts(texts) => Keys::Strings(texts.range()),
        }
    }
}

/// The constraints on one column that can become bounds.
pub struct Limits {
    kind: Type,
    constraints: Vec<Constraint>,
}

impl Limits {
    pub fn on(column: i32, kind: Type, all: &[Constraint]) -> Self {
        let is_bound = |it: &&Constraint| {
            it.column == column
                && it.is_usable
                && (it.op.limits_below() || it.op.limits_above())
                && (it.is_binary || kind != Type::Text)
        };
        Self { kind, constraints: all.iter().filter(is_bound).copied().collect() }
    }

    pub fn any(&self, test: fn(Op) -> bool) -> bool {
        self.constraints.iter().any(|it| test(it.op))
    }

    pub fn has_equality(&self) -> bool {
        self.any(Op::is_equality)
    }

    /// A guess at how many rows are left, if an equality leaves `equal`.
    pub fn rows(&self, equal: i64) -> i64 {
        match (self.any(Op::limits_below), self.any(Op::limits_above)) {
            _ if self.has_equality() => equal,
            (true, true) => USUAL_ROWS >> 12,
            (false, false) => USUAL_ROWS,
            _ => USUAL_ROWS >> 2,
        }
    }

    pub fn take(&self, planner: &mut Planner) {
        self.constraints.iter().for_each(|it| planner.take(it, self.kind != Type::Text));
    }
}
