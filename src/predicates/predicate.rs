//! Predicates as callers state them, and their meaning as sets of keys.

use super::engine::Shape;
use crate::error::ensure;
use crate::{Result, ValueType, key};

/// The type of the attribute that an index's predicates test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AttributeType {
    /// `i64`
    I64,
    /// `f64`
    F64,
}

impl AttributeType {
    /// The key of a number given as its bits. NaN has none.
    #[inline]
    pub(crate) fn key_of(self, bits: u64) -> Option<u64> {
        let value_type = if self == Self::I64 { ValueType::I64 } else { ValueType::F64 };
        (!value_type.is_nan(bits)).then(|| value_type.key_of(bits))
    }

    /// The least and greatest key of any number.
    #[inline]
    pub(crate) const fn key_limits(self) -> (u64, u64) {
        match self {
            Self::I64 => (0, u64::MAX),
            Self::F64 => (key::from_f64(f64::NEG_INFINITY), key::from_f64(f64::INFINITY)),
        }
    }
}

/// `i64` or `f64`. Other crates cannot implement it.
pub trait Attribute: Copy + Default + sealed::Bits {
    /// The type that an index must have to take these numbers.
    const TYPE: AttributeType;
}

impl Attribute for i64 {
    const TYPE: AttributeType = AttributeType::I64;
}

impl Attribute for f64 {
    const TYPE: AttributeType = AttributeType::F64;
}

pub(crate) mod sealed {
    pub trait Bits {
        fn into_word(self) -> u64;
        fn from_word(word: u64) -> Self;
    }

    impl Bits for i64 {
        #[inline]
        fn into_word(self) -> u64 {
            self as u64
        }

        #[inline]
        fn from_word(word: u64) -> Self {
            word as i64
        }
    }

    impl Bits for f64 {
        #[inline]
        fn into_word(self) -> u64 {
            self.to_bits()
        }

        #[inline]
        fn from_word(word: u64) -> Self {
            f64::from_bits(word)
        }
    }
}

/// A test of `x` against the bound `a`, or against `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Op {
    /// `x < a`
    Lt,
    /// `x <= a`
    Le,
    /// `x > a`
    Gt,
    /// `x >= a`
    Ge,
    /// `x == a`
    Eq,
    /// `x != a`
    Ne,
    /// `a <= x <= b`
    Between,
    /// `a < x < b`
    GtLt,
    /// `a <= x < b`
    GeLt,
    /// `a < x <= b`
    GtLe,
}

impl Op {
    /// In the order of declaration.
    pub(crate) const ALL: [Self; 10] = {
        use Op::*;
        [Lt, Le, Gt, Ge, Eq, Ne, Between, GtLt, GeLt, GtLe]
    };

    /// Whether it uses the bound `b`.
    #[inline]
    pub fn is_two_sided(self) -> bool {
        self as u8 >= Self::Between as u8
    }

    /// The keys that satisfy this test against bounds given as keys, if any number's key does.
    #[inline(always)]
    pub(crate) fn shape(self, a: u64, b: u64, attribute: AttributeType) -> Option<Shape> {
        let (least, greatest) = attribute.key_limits();
        let above = |key: u64, strictly: bool| key.checked_add(strictly.into());
        let below = |key: u64, strictly: bool| key.checked_sub(strictly.into());
        match self {
            Self::Lt | Self::Le => {
                below(a, self == Self::Lt).filter(|&end| end >= least).map(Shape::AtMost)
            }
            Self::Gt | Self::Ge => {
                above(a, self == Self::Gt).filter(|&start| start <= greatest).map(Shape::AtLeast)
            }
            Self::Eq => Some(Shape::Equal(a)),
            Self::Ne => Some(Shape::NotEqual(a)),
            Self::Between | Self::GtLt | Self::GeLt | Self::GtLe => {
                let start = above(a, matches!(self, Self::GtLt | Self::GtLe))?;
                let end = below(b, matches!(self, Self::GtLt | Self::GeLt))?;
                match start.cmp(&end) {
                    std::cmp::Ordering::Less => Some(Shape::Between(start, end)),
                    std::cmp::Ordering::Equal => Some(Shape::Equal(start)),
                    std::cmp::Ordering::Greater => None,
                }
            }
        }
    }
}

/// A condition on one attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Predicate<T> {
    /// The test.
    pub op: Op,
    /// The only bound, or the lower one.
    pub a: T,
    /// The upper bound. A test with one bound ignores it, and reads back as zero.
    pub b: T,
}

impl<T: Attribute> Predicate<T> {
    /// Any predicate.
    pub fn new(op: Op, a: T, b: T) -> Self {
        Self { op, a, b }
    }

    /// A predicate with one bound.
    pub fn comparison(op: Op, a: T) -> Self {
        Self { op, a, b: T::default() }
    }

    /// Refuses a NaN bound, or bounds in the wrong order.
    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        let a = T::TYPE.key_of(self.a.into_word());
        ensure!(a.is_some(), Argument, "the bound a is NaN");
        if self.op.is_two_sided() {
            let b = T::TYPE.key_of(self.b.into_word());
            ensure!(b.is_some(), Argument, "the bound b is NaN");
            ensure!(a <= b, Argument, "the lower bound a is greater than the upper bound b");
        }
        Ok(())
    }
}
