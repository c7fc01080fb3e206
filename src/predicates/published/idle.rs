//! The count of endpoint nodes that no predicate uses.
//!
//! Taking a node out moves marks, which can need memory, yet removal may not fail. So a node that
//! cannot be taken out stays, where it changes no answer, and later removals try again.

/// How many nodes a removal examines while any is idle.
const SWEEP: usize = 8;

#[derive(Default)]
pub(super) struct Idle {
    count: usize,
    cursor: usize,
}

impl Idle {
    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Notes one more use of a node.
    #[inline]
    pub(super) fn hold(&mut self, uses: &mut u32) {
        self.count -= usize::from(*uses == 0);
        *uses += 1;
    }

    /// Notes one use fewer, and says whether it was the last.
    #[inline]
    pub(super) fn release(&mut self, uses: &mut u32) -> bool {
        *uses -= 1;
        self.count += usize::from(*uses == 0);
        *uses == 0
    }

    /// Notes that an idle node was taken out.
    pub(super) fn forget(&mut self) {
        self.count -= 1;
    }

    /// The next few of `len` nodes to examine, last first: removing one moves no earlier node.
    #[inline]
    pub(super) fn sweep(&mut self, len: usize) -> impl Iterator<Item = u32> + use<> {
        let end = if (1..=len).contains(&self.cursor) { self.cursor } else { len };
        self.cursor = if self.count == 0 { end } else { end.saturating_sub(SWEEP) };
        (self.cursor as u32..end as u32).rev()
    }
}
