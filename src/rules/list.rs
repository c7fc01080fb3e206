//! The clauses that a node of the tree keeps to itself, each behind coarse copies of its best
//! conditions, so that a scan passes over most of them without reading their records.

use super::Type;
use super::condition::{Condition, Kind, Member};
use super::event::Cell;
use super::record::Target;
use crate::memory::{Array, Budget, Shortage};
use crate::simd::prefetch;
use crate::{Flow, key};

/// How many of a clause's conditions its entry has a copy of.
pub(super) const FILTERS: usize = 2;

/// A 32-bit stand-in for a key, which never reverses an order. The least key has the code 0.
#[inline]
pub(super) fn code(key: u64, attribute: Type) -> u32 {
    if attribute != Type::Integer {
        return (key >> 32) as u32;
    }
    // Small integers differ only in their low bits, so keep the leading bits, as a float does.
    let integer = key::to_i64(key);
    let magnitude = integer.unsigned_abs();
    let shift = (u64::BITS - magnitude.leading_zeros()).saturating_sub(26);
    let scaled = (shift << 25) + (magnitude >> shift) as u32;
    let zero = 39 << 25;
    if integer < 0 { zero - scaled } else { zero + scaled }
}

/// Passes every value that a condition holds for, and some others.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub(super) struct Filter {
    low: u32,
    width: u32,
    attribute: u16,
}

impl Filter {
    pub(super) const OPEN: Self = Self { low: 0, width: u32::MAX, attribute: 0 };

    pub(super) fn new(condition: Condition, members: &[Member], types: &[Type]) -> Option<Self> {
        let attribute = condition.attribute;
        let ends = match condition.kind {
            Kind::Within | Kind::IsNull => [condition.low, condition.high],
            Kind::In => {
                let members = &members[condition.members()];
                [members.first()?.key, members.last()?.key]
            }
            Kind::Unequal | Kind::NotIn => return None,
        };
        let [low, high] = ends.map(|key| code(key, types[usize::from(attribute)]));
        Some(Self { low, width: high - low, attribute })
    }

    #[inline(always)]
    fn passes(self, cells: &[Cell]) -> bool {
        cells[usize::from(self.attribute)].code.wrapping_sub(self.low) <= self.width
    }
}

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Entry {
    target: Target,
    filters: [Filter; FILTERS],
}

pub(super) struct List(Array<Entry>);

impl List {
    pub(super) fn new(budget: &Budget) -> Self {
        Self(Array::new(budget))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn push(
        &mut self,
        target: Target,
        filters: [Filter; FILTERS],
    ) -> Result<(), Shortage> {
        self.0.push(Entry { target, filters })
    }

    /// Says whether the target was here.
    pub(super) fn remove(&mut self, target: Target) -> bool {
        let Some(position) = self.0.iter().position(|entry| { entry.target } == target) else {
            return false;
        };
        self.0.swap_remove(position);
        if self.0.is_empty() {
            self.0.clear()
        } else {
            self.0.trim()
        }
        true
    }

    /// Visits the targets whose filters an event passes.
    #[inline]
    pub(super) fn scan(&self, cells: &[Cell], mut visit: impl FnMut(Target) -> Flow) -> Flow {
        const CHUNK: usize = 32;
        prefetch(&*self.0);
        for entries in self.0.chunks(CHUNK) {
            let (mut passed, mut count) = ([0; CHUNK], 0);
            for entry in entries {
                passed[count % CHUNK] = entry.target;
                let passes =
                    entry.filters.iter().fold(true, |all, filter| all & filter.passes(cells));
                count += usize::from(passes);
            }
            passed[..count].iter().try_for_each(|&target| visit(target))?;
        }
        Flow::Continue(())
    }

    #[cfg(feature = "testing")]
    pub(super) fn targets(&self) -> impl Iterator<Item = Target> {
        self.0.iter().map(|entry| entry.target)
    }
}
