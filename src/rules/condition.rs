//! One test of one attribute, in terms of 64-bit keys.
//!
//! A number's key keeps its order. A short text's key is its bytes; a long text's is a
//! hash, so that a match must be confirmed from the bytes.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use super::Type;
use crate::{float_traps, key};

/// The key under which NULL is looked up. A value may share it, since candidates are verified.
pub(super) const NULL_KEY: u64 = 0;

/// Says of a text of this length that no other text has its key.
pub(super) fn has_own_key(length: usize) -> bool {
    length < size_of::<u64>()
}

#[inline]
pub(super) fn text_key(text: &[u8]) -> u64 {
    if has_own_key(text.len()) {
        // The leading 1 tells the length, and leaves the top bit clear.
        return text.iter().fold(1, |word, &byte| word << 8 | u64::from(byte));
    }
    let mut hasher = DefaultHasher::new();
    hasher.write(text);
    hasher.finish() | 1 << 63
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Comparison {
    /// The comparison with its sides exchanged.
    pub(super) fn mirrored(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::Eq | Self::Ne => self,
        }
    }

    pub(super) fn negated_if(self, negate: bool) -> Self {
        match self {
            _ if !negate => self,
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
        }
    }
}

/// Where a literal falls among an attribute's keys: the nearest at or below it, and at or above
/// it. They differ if no value equals it, and may lie beyond the keys.
#[derive(Clone, Copy)]
pub(super) struct Place {
    floor: i128,
    ceiling: i128,
}

impl Place {
    pub(super) fn of_key(key: u64) -> Self {
        Self { floor: key.into(), ceiling: key.into() }
    }

    #[inline(always)]
    pub(super) fn of_integer(literal: i64, attribute: Type) -> Self {
        if attribute == Type::Integer {
            return Self::of_key(key::from_i64(literal));
        }
        let (nearest, excess) = float_traps::masked(|| {
            let nearest = literal as f64;
            (i128::from(key::from_f64(nearest)), nearest as i128 - i128::from(literal))
        });
        Self { floor: nearest - i128::from(excess > 0), ceiling: nearest + i128::from(excess < 0) }
    }

    #[inline(always)]
    pub(super) fn of_real(literal: f64, attribute: Type) -> Self {
        if attribute == Type::Real {
            return Self::of_key(key::from_f64(literal));
        }
        let key = |whole: f64| (whole as i128).clamp(-1 << 64, 1 << 64) - i128::from(i64::MIN);
        float_traps::masked(|| Self { floor: key(literal.floor()), ceiling: key(literal.ceil()) })
    }

    /// The key of the value that equals the literal.
    pub(super) fn key(self) -> Option<u64> {
        u64::try_from(self.floor).ok().filter(|_| self.floor == self.ceiling)
    }
}

/// An item of an `IN` list.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) key: u64,
    /// Where a long text stands in the rule, with its quotes. Empty if the key says it all.
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Member {
    pub(super) fn is_exact(self) -> bool {
        self.start == self.end
    }
}

/// NULL fails every test but `IsNull`. With `NOT` pushed down into the tests, that is all there is
/// to three-valued logic: above them, unknown acts as false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The key is in `low..=high`, which is not empty.
    Within,
    /// The key is not `low`, which equals `high`.
    Unequal,
    /// The value is among the members `low..high`, which are sorted by key.
    In,
    NotIn,
    /// Both bounds are [`NULL_KEY`].
    IsNull,
}

#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub(super) attribute: u16,
    pub(super) kind: Kind,
    pub(super) low: u64,
    pub(super) high: u64,
}

impl Condition {
    pub(super) fn never(attribute: u16) -> Self {
        Self::list(attribute, 0..0, false)
    }

    pub(super) fn null(attribute: u16, negate: bool) -> Self {
        match negate {
            true => Self::within(attribute, 0, u64::MAX.into()),
            false => Self { attribute, kind: Kind::IsNull, low: NULL_KEY, high: NULL_KEY },
        }
    }

    pub(super) fn list(attribute: u16, members: Range<usize>, negate: bool) -> Self {
        let kind = if negate { Kind::NotIn } else { Kind::In };
        Self { attribute, kind, low: members.start as u64, high: members.end as u64 }
    }

    #[inline(always)]
    pub(super) fn compare(attribute: u16, comparison: Comparison, place: Place) -> Self {
        let (low, high) = match comparison {
            Comparison::Eq => (place.ceiling, place.floor),
            Comparison::Lt => (i128::MIN, place.ceiling - 1),
            Comparison::Le => (i128::MIN, place.floor),
            Comparison::Gt => (place.floor + 1, i128::MAX),
            Comparison::Ge => (place.ceiling, i128::MAX),
            Comparison::Ne => {
                let unequal = |key| Self { attribute, kind: Kind::Unequal, low: key, high: key };
                return place.key().map_or(Self::null(attribute, true), unequal);
            }
        };
        Self::within(attribute, low, high)
    }

    fn within(attribute: u16, low: i128, high: i128) -> Self {
        let (low, high) = (low.max(0), high.min(u64::MAX.into()));
        match low <= high {
            true => Self { attribute, kind: Kind::Within, low: low as u64, high: high as u64 },
            false => Self::never(attribute),
        }
    }

    /// The one condition that means both, if they are ranges of one attribute.
    #[inline(always)]
    pub(super) fn intersect(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (self.attribute == other.attribute && [self.kind, other.kind] == [Kind::Within; 2])
            .then(|| Self::within(self.attribute, low.into(), high.into()))
    }

    pub(super) fn members(self) -> Range<usize> {
        self.low as usize..self.high as usize
    }

    /// Whether the keys that it may hold for lie side by side.
    pub(super) fn is_one_range(self) -> bool {
        self.kind == Kind::Within || (self.kind == Kind::In && self.members().len() == 1)
    }

    /// How many keys to look up, if it holds only for keys that it names one by one.
    pub(super) fn key_count(self) -> Option<usize> {
        match self.kind {
            Kind::In => Some(self.members().len()),
            Kind::Within | Kind::IsNull if self.low == self.high => Some(1),
            _ => None,
        }
    }
}
