//! The arrays that an insertion works in. They are kept from one to the next, since allocating
//! them would be a tenth of its time.

use super::expression::Expression;
use super::plan::Buffers;
use crate::memory::{Array, Budget};

pub(super) struct Workspace {
    pub(super) expression: Expression,
    pub(super) buffers: Buffers,
}

impl Workspace {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { expression: Expression::new(budget), buffers: Buffers::new(budget) }
    }

    /// Empties the arrays, and frees those that a long rule or a list has made large.
    pub(super) fn reset(&mut self) {
        fn reset<T>(array: &mut Array<T>, most_kept: usize) {
            if array.len() > most_kept { array.clear() } else { array.truncate(0) }
        }

        const MOST_KEPT: usize = 16;
        let Self { expression: Expression { nodes, members, scratch }, buffers } = self;
        reset(nodes, MOST_KEPT);
        reset(members, 0);
        reset(scratch, 0);
        reset(&mut buffers.program, MOST_KEPT);
        reset(&mut buffers.clauses, MOST_KEPT);
        reset(&mut buffers.shares, MOST_KEPT);
    }
}
