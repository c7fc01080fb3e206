//! Where the ids of an answer go: to a visitor, into a buffer, or into a count.

use super::block::MOST_ROWS;
use crate::Flow;
use crate::memory::StackWords;
use crate::output::{WriteOnly, write_only};
use crate::walk::{IdBuffer, IdVisitor};

pub(super) trait Sink {
    /// Whether only the number of ids matters, so that they need not be read.
    const COUNTS: bool = false;

    /// Takes `count` ids, which `write` puts in a slice of that length. Unless `COUNTS`, that is
    /// a block's worth at most.
    fn take(&mut self, count: usize, write: impl FnOnce(&mut [WriteOnly<u64>])) -> Flow;
}

pub(super) struct Emitter<'a, 'v> {
    visit: &'a mut IdVisitor<'v>,
    run: StackWords<MOST_ROWS>,
}

impl<'a, 'v> Emitter<'a, 'v> {
    #[inline(always)]
    pub(super) fn new(visit: &'a mut IdVisitor<'v>) -> Self {
        Self { visit, run: StackWords::new() }
    }
}

impl Sink for Emitter<'_, '_> {
    #[inline(always)]
    fn take(&mut self, count: usize, write: impl FnOnce(&mut [WriteOnly<u64>])) -> Flow {
        if count == 0 {
            return Flow::Continue(());
        }
        let run = self.run.first(count);
        write(write_only(run));
        (self.visit)(run)
    }
}

impl Sink for IdBuffer<'_> {
    #[inline(always)]
    fn take(&mut self, count: usize, write: impl FnOnce(&mut [WriteOnly<u64>])) -> Flow {
        // A run that does not fit is written aside, and then as much of it as does is copied.
        let mut aside = None;
        write(match self.claim(count) {
            Some(room) => room,
            None => write_only(&mut aside.insert([0; MOST_ROWS])[..count]),
        });
        aside.as_ref().map_or(Flow::Continue(()), |run| self.extend(&run[..count]))
    }
}

pub(super) struct Counter(pub(super) u64);

impl Sink for Counter {
    const COUNTS: bool = true;

    #[inline(always)]
    fn take(&mut self, count: usize, _write: impl FnOnce(&mut [WriteOnly<u64>])) -> Flow {
        self.0 += count as u64;
        Flow::Continue(())
    }
}

/// Stops a search at its first id.
pub(super) struct First;

impl Sink for First {
    const COUNTS: bool = true;

    #[inline(always)]
    fn take(&mut self, count: usize, _write: impl FnOnce(&mut [WriteOnly<u64>])) -> Flow {
        if count == 0 { Flow::Continue(()) } else { Flow::Break(()) }
    }
}
