//! The ways from a node of the tree to its children.
//!
//! An equality leads to the child for its key. For a range, the keys are cut into stripes of the
//! least power of two that is wider, and it leads to the child for the stripe that it starts in. It
//! then ends there or in the next, so an event visits two children: its own stripe's and the one
//! before.

use super::condition::{Condition, Kind};
use super::event::Cell;

/// How a branch divides events among its children.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Division {
    pub(super) attribute: u16,
    /// The bits of a key that vary within a stripe. With none, each key has a child.
    shift: u8,
}

impl Division {
    pub(super) fn by_key(attribute: u16) -> Self {
        Self { attribute, shift: 0 }
    }

    pub(super) fn of(Condition { attribute, kind, low, high }: Condition) -> Self {
        let width = if kind == Kind::Within { high - low } else { 0 };
        Self { attribute, shift: (u64::BITS - width.leading_zeros()).min(u64::BITS - 1) as u8 }
    }

    /// The keys of the children that an event must visit.
    #[inline(always)]
    pub(super) fn keys(self, cells: &[Cell]) -> impl Iterator<Item = u64> {
        let own = Cell::at(cells, self.attribute).key >> self.shift;
        (0..1 + u64::from(self.shift > 0)).map(move |back| own.wrapping_sub(back))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) division: Division,
    pub(super) key: u64,
}

impl Edge {
    /// `None` for an `IN` list, which has an edge for each item.
    pub(super) fn of(condition: Condition) -> Option<Self> {
        let division = Division::of(condition);
        (condition.kind != Kind::In)
            .then_some(Self { division, key: condition.low >> division.shift })
    }

    #[inline(always)]
    pub(super) fn admits(self, cells: &[Cell]) -> bool {
        self.division.keys(cells).any(|key| key == self.key)
    }
}
