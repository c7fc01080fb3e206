//! As much of `fastrand::Rng` as the models use.

use std::ops::{Bound, RangeBounds};

use crate::tape::choose;

/// Every one of these reads the same input, so a seed means nothing.
pub struct Rng;

macro_rules! integers {
    ($($name:ident)*) => {$(
        pub fn $name(&mut self, range: impl RangeBounds<$name>) -> $name {
            let low = match range.start_bound() {
                Bound::Included(&low) => low,
                Bound::Excluded(&below) => below + 1,
                Bound::Unbounded => $name::MIN,
            };
            let high = match range.end_bound() {
                Bound::Included(&high) => high,
                Bound::Excluded(&above) => above - 1,
                Bound::Unbounded => $name::MAX,
            };
            low.wrapping_add(choose(high.abs_diff(low) as u64) as $name)
        }
    )*};
}

impl Rng {
    integers!(u8 u16 u32 u64 usize i8 i16 i32 i64);

    pub fn with_seed(_: u64) -> Self {
        Self
    }

    pub fn bool(&mut self) -> bool {
        choose(1) == 1
    }

    pub fn f64(&mut self) -> f64 {
        f64::from(self.u32(..)) / 2_f64.powi(32)
    }

    pub fn choice<I: IntoIterator<IntoIter: ExactSizeIterator>>(
        &mut self,
        items: I,
    ) -> Option<I::Item> {
        let mut items = items.into_iter();
        let last = items.len().checked_sub(1)?;
        items.nth(self.usize(..=last))
    }

    /// One of some items, of which there is at least one.
    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> T {
        self.choice(Vec::from_iter(items)).expect("there is an item")
    }
}
