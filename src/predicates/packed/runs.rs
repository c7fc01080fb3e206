//! The runs of lists that a query reads, gathered so that they are all found before any is read.
//!
//! Plainly, a query searches one list, copies its run, and goes on to the next. But a search is a
//! chain of loads, and copying ends in a mispredicted branch, so the CPU would wait for each chain
//! in turn. Searches made one after another have no such branches between them, and overlap. So do
//! the cache misses of the blocks that they find.

use super::CACHED_BLOCKS;
use super::answer::Answer;
use super::directory::{Directory, Entry, Position, total_len};
use super::layout::Fill;
use super::list::{Blocks, List};
use super::sink::Sink;
use crate::Flow;
use crate::simd::Simd;

/// The runs are read when this many have been found.
const MOST_RUNS: usize = 8;

/// How many blocks are loaded ahead of the one being copied.
const LOOKAHEAD: usize = 3;

/// A block at an end of a run, in which only the keys in `from..=to` count.
#[derive(Clone, Copy)]
struct End {
    entry: Entry,
    from: u64,
    to: u64,
}

/// The blocks strictly between the ends of a run.
type Middle<'a> = (&'a Directory<u64>, Position, Position);

/// The answer has all their ids only after [`read`](Self::read).
pub(super) struct Runs<'a> {
    blocks: &'a Blocks,
    ends: [End; 2 * MOST_RUNS],
    end_count: usize,
    middles: [Option<Middle<'a>>; MOST_RUNS],
    middle_count: usize,
}

impl<'a> Runs<'a> {
    #[inline(always)]
    pub(super) fn new(blocks: &'a Blocks) -> Self {
        let unused = End { entry: Entry { block: 0, fill: Fill::default() }, from: 0, to: 0 };
        Self { blocks, ends: [unused; _], end_count: 0, middles: [None; _], middle_count: 0 }
    }

    /// Adds the ids of a list whose keys are in `from..=to`.
    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &mut self,
        List { directory, .. }: &'a List,
        (from, to): (u64, u64),
        answer: &mut Answer<S, impl Sink>,
    ) -> Flow {
        if directory.is_empty() {
            return Flow::Continue(());
        }
        #[cfg(feature = "testing")]
        crate::testing::count_work(1);
        let first = directory.first_for(answer.simd, from);
        let last = directory.locate(answer.simd, to, u64::MAX);
        // To avoid branches, everything is written, and then counted only if it is needed.
        self.ends[self.end_count] = End { entry: directory.entry(first), from, to };
        self.ends[self.end_count + 1] = End { entry: directory.entry(last), from, to };
        self.end_count += 1 + usize::from(first != last);
        self.middles[self.middle_count] = Some((directory, first, last));
        self.middle_count += usize::from(first.may_be_apart_from(last));
        if self.end_count + 2 > self.ends.len() { self.read(answer) } else { Flow::Continue(()) }
    }

    /// Adds the ids of the runs to the answer, and forgets the runs.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&mut self, answer: &mut Answer<S, impl Sink>) -> Flow {
        if self.end_count == 0 {
            return Flow::Continue(());
        }
        let ends = &self.ends[..std::mem::take(&mut self.end_count)];
        let middles = &self.middles[..std::mem::take(&mut self.middle_count)];
        read(self.blocks, ends, middles, answer)
    }
}

/// Out of line, since a query may call it from many places.
#[inline(never)]
fn read<S: Simd>(
    blocks: &Blocks,
    ends: &[End],
    middles: &[Option<Middle>],
    answer: &mut Answer<S, impl Sink>,
) -> Flow {
    answer.simd.run(
        #[inline(always)]
        || read_blocks(blocks, ends, middles, answer),
    )
}

#[inline(always)]
fn read_blocks<S: Simd, K: Sink>(
    blocks: &Blocks,
    ends: &[End],
    middles: &[Option<Middle>],
    answer: &mut Answer<S, K>,
) -> Flow {
    let is_large = blocks.len() > CACHED_BLOCKS;
    for End { entry, .. } in if is_large { ends } else { &[] } {
        blocks[entry.block].prefetch_rows(entry.fill);
    }

    for &(directory, first, last) in middles.iter().flatten() {
        for (page, total) in directory.between(first, last) {
            if K::COUNTS {
                answer.sink.take(total.unwrap_or_else(|| total_len(page)) as usize, |_| ())?;
                continue;
            }
            for (at, &Entry { block, fill }) in page.iter().enumerate() {
                if is_large && let Some(ahead) = page.get(at + LOOKAHEAD) {
                    blocks[ahead.block].prefetch_ids(ahead.fill);
                }
                answer.add_all(blocks[block].ids(fill), fill.len())?;
            }
        }
    }

    for &End { entry: Entry { block, fill }, from, to } in ends {
        let (ids, keys) = (blocks[block].ids(fill), blocks[block].keys(fill, 0));
        if keys.extent.is_within(from, to) {
            answer.add_all(ids, fill.len())?;
        } else if let Some(filter) = keys.filter(from, to) {
            answer.add_passing(ids, fill.len(), [filter])?;
        }
    }
    Flow::Continue(())
}
