//! Where the ids of an answer go: to a visitor, into a buffer, or into a count.

use super::block::{Block, CAPACITY, Coding};
use crate::Flow;
use crate::walk::{IdBuffer, IdVisitor};

pub(super) trait Sink {
    /// Whether only the number of ids matters, so that whole blocks need not be read.
    const COUNTS: bool = false;

    /// Takes a run, which may be empty.
    fn take(&mut self, ids: &[u64]) -> Flow;

    /// Takes the first `len` ids of a block.
    #[inline(always)]
    fn take_block(&mut self, block: &Block, coding: Coding, len: usize) -> Flow {
        take_by_copying(self, block, coding, len)
    }

    /// Takes the number of some ids in place of them. Only where `COUNTS`.
    fn take_count(&mut self, _count: u64) {
        unreachable!("this sink needs the ids themselves");
    }
}

#[inline(always)]
fn take_by_copying(
    sink: &mut (impl Sink + ?Sized),
    block: &Block,
    coding: Coding,
    len: usize,
) -> Flow {
    let ids = &mut [0; CAPACITY][..len];
    block.copy_ids(coding, ids);
    sink.take(ids)
}

pub(super) struct Emitter<'a, 'v> {
    pub(super) visit: &'a mut IdVisitor<'v>,
    /// An id that is yet to be found, and must be left out.
    pub(super) omit: Option<u64>,
}

impl Emitter<'_, '_> {
    #[cold]
    fn take_all_but(&mut self, omitted: u64, ids: &[u64]) -> Flow {
        self.omit = Some(omitted).filter(|id| !ids.contains(id));
        ids.split(|&id| id == omitted).filter(|run| !run.is_empty()).try_for_each(&mut *self.visit)
    }
}

impl Sink for Emitter<'_, '_> {
    #[inline(always)]
    fn take(&mut self, ids: &[u64]) -> Flow {
        match self.omit {
            Some(omitted) => self.take_all_but(omitted, ids),
            None if ids.is_empty() => Flow::Continue(()),
            None => (self.visit)(ids),
        }
    }
}

impl Sink for IdBuffer<'_> {
    #[inline(always)]
    fn take(&mut self, ids: &[u64]) -> Flow {
        self.extend(ids)
    }

    #[inline(always)]
    fn take_block(&mut self, block: &Block, coding: Coding, len: usize) -> Flow {
        let Some(room) = self.claim(len) else { return take_by_copying(self, block, coding, len) };
        block.copy_ids(coding, room);
        Flow::Continue(())
    }
}

pub(super) struct Counter(pub(super) u64);

impl Sink for Counter {
    const COUNTS: bool = true;

    #[inline(always)]
    fn take(&mut self, ids: &[u64]) -> Flow {
        self.0 += ids.len() as u64;
        Flow::Continue(())
    }

    #[inline(always)]
    fn take_count(&mut self, count: u64) {
        self.0 += count;
    }
}
