//! Folds a value into the one that its key has. Folding needs float traps masked.

use crate::number::COMPUTED_NAN;
use crate::window::Combine;
use crate::{Number, Result, ValueType};

impl Combine {
    /// The type of the stored values, given that of the added ones.
    pub(in crate::window) fn stored_type(self, added: ValueType) -> ValueType {
        match self {
            Self::Count => ValueType::U64,
            Self::Mean => ValueType::F64,
            _ => added,
        }
    }

    /// What is stored for a key's only value.
    #[inline]
    pub(super) fn first(self, value: u64, added: ValueType) -> u64 {
        match (self, added.number(value)) {
            (Self::Count, _) => u64::from(!added.is_missing(value)),
            (Self::Mean, Number::U64(number)) => (number as f64).to_bits(),
            (Self::Mean, Number::I64(number)) => (number as f64).to_bits(),
            _ => value,
        }
    }

    /// Combines two stored values. Two means need their weights, which `Tallies` has.
    #[inline]
    pub(super) fn fold(self, old: u64, new: u64, stored: ValueType) -> Result<u64> {
        let order = |&value: &u64| stored.key_of(value);
        Ok(match self {
            Self::Keep | Self::Replace => new,
            Self::Sum | Self::Count => stored.add(old, new)?,
            _ if stored.is_missing(new) => old,
            _ if stored.is_missing(old) => new,
            _ if stored.is_nan(old) || stored.is_nan(new) => COMPUTED_NAN,
            Self::Min => std::cmp::min_by_key(old, new, order),
            Self::Max => std::cmp::max_by_key(new, old, order),
            Self::Mean => unreachable!("means are folded by `Tallies`"),
        })
    }
}
