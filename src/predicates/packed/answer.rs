//! Picks a query's ids out of blocks, a group of slots at a time.
//!
//! Plainly, each id whose row passes the query's filters goes to the sink. They are instead picked
//! into a buffer, where a vector may spill past the last of them. Narrow ids are picked as 32-bit
//! halves, which takes half the instructions, and those from several blocks are widened in one run.

use super::block::MOST_ROWS;
use super::column::{Column, Filter, GROUP, scan, widen};
use super::sink::Sink;
use crate::Flow;
use crate::memory::{StackWords, view, view_mut, words_for};
use crate::output::OutputSlice;
use crate::simd::{LINE, Simd};

const MOST_PICKED: usize = 512;

/// A bit for each slot of a block.
type Slots = [u16; MOST_ROWS / GROUP];

/// The sink has all the ids only after [`flush`](Self::flush).
pub(super) struct Answer<'a, S, K> {
    pub(super) simd: S,
    pub(super) sink: &'a mut K,
    /// An id that is still stored, and must be left out.
    pub(super) omit: Option<u64>,
    /// Its first `len` halves are the lower ones of ids that have this upper half.
    picked: StackWords<{ words_for::<u32>(MOST_PICKED + GROUP) }>,
    len: usize,
    upper: u32,
}

impl<'a, S: Simd, K: Sink> Answer<'a, S, K> {
    #[inline(always)]
    pub(super) fn new(simd: S, sink: &'a mut K) -> Self {
        Self { simd, sink, omit: None, picked: StackWords::new(), len: 0, upper: 0 }
    }

    /// Adds the first `len` ids of a column.
    #[inline(always)]
    pub(super) fn add_all(&mut self, ids: Column, len: usize) -> Flow {
        if let Some(omitted) = self.omitted_slot(ids, len) {
            return self.add_all_but(omitted, ids, len, [u16::MAX; _]);
        }
        let simd = self.simd;
        self.sink.take(
            len,
            #[inline(always)]
            |room| ids.copy_to(simd, room),
        )
    }

    /// Adds those of the first `len` ids whose slots pass every filter.
    #[inline(always)]
    pub(super) fn add_passing<const N: usize>(
        &mut self,
        ids: Column,
        len: usize,
        filters: [Filter; N],
    ) -> Flow {
        let omitted = self.omitted_slot(ids, len);
        if !K::COUNTS && !ids.is_wide && omitted.is_none() {
            return self.pick(ids, len, filters);
        }
        let (mut chosen, mut count): (Slots, _) = ([0; _], 0);
        scan(
            self.simd,
            filters,
            len,
            #[inline(always)]
            |group, passed| {
                chosen[group] = passed & in_use(len - group * GROUP);
                count += chosen[group].count_ones() as usize;
                Flow::Continue(())
            },
        )?;
        match omitted {
            Some(omitted) => self.add_all_but(omitted, ids, len, chosen),
            None => self.add_wide(ids, len, &chosen, count),
        }
    }

    #[inline(always)]
    fn pick<const N: usize>(&mut self, ids: Column, len: usize, filters: [Filter; N]) -> Flow {
        if self.len + len > MOST_PICKED || self.upper != ids.extent.upper() {
            self.flush()?;
            self.upper = ids.extent.upper();
        }
        let (simd, halves, mut count, mut last) = (self.simd, ids.halves(len), self.len, 0);
        let picked = view_mut(self.picked.first(words_for::<u32>(count + len + GROUP)));
        scan(
            simd,
            filters,
            len,
            #[inline(always)]
            |group, passed| {
                let room = picked[count..].first_chunk_mut().expect("room");
                simd.compress_halves(&halves[group], passed, room);
                (count, last) = (count + passed.count_ones() as usize, passed);
                Flow::Continue(())
            },
        )?;
        // Slots that are not in use were picked last, so they need no test in the loop.
        self.len = count - (last & !in_use(len.wrapping_sub(1) % GROUP + 1)).count_ones() as usize;
        Flow::Continue(())
    }

    /// Hands the picked ids to the sink.
    #[inline(always)]
    pub(super) fn flush(&mut self) -> Flow {
        if self.len == 0 { Flow::Continue(()) } else { self.widen_picked() }
    }

    #[inline(never)]
    fn widen_picked(&mut self) -> Flow {
        let (simd, len) = (self.simd, std::mem::take(&mut self.len));
        let picked = view(self.picked.first(words_for::<u32>(len + GROUP)));
        simd.run(
            #[inline(always)]
            || {
                for run in 0..len.div_ceil(MOST_ROWS) {
                    let start = run * MOST_ROWS;
                    self.sink.take(
                        MOST_ROWS.min(len - start),
                        #[inline(always)]
                        |room| widen(simd, &picked[start..], self.upper, room),
                    )?;
                }
                Flow::Continue(())
            },
        )
    }

    /// Adds the `count` slots of a wide column that are set in `chosen`.
    #[inline(always)]
    fn add_wide(&mut self, ids: Column, len: usize, chosen: &Slots, count: usize) -> Flow {
        if count == 0 {
            return Flow::Continue(());
        }
        self.flush()?;
        let (simd, picked) = (self.simd, &mut self.picked);
        self.sink.take(
            count,
            #[inline(always)]
            |room| {
                let (picked, mut at) = (picked.first(count + LINE), 0);
                for (lines, bits) in ids.wide_groups(len).iter().zip(chosen) {
                    for (line, bits) in lines.iter().zip(bits.to_le_bytes()) {
                        simd.compress(line, bits, picked[at..].first_chunk_mut().expect("room"));
                        at += bits.count_ones() as usize;
                    }
                }
                room.copy_from(&picked[..count]);
            },
        )
    }

    #[inline(always)]
    fn omitted_slot(&self, ids: Column, len: usize) -> Option<usize> {
        ids.position(self.simd, len, self.omit?)
    }

    #[cold]
    fn add_all_but(&mut self, omitted: usize, ids: Column, len: usize, chosen: Slots) -> Flow {
        let is_chosen = |&at: &usize| at != omitted && chosen[at / GROUP] >> (at % GROUP) & 1 == 1;
        let slots = (0..len).filter(is_chosen);
        self.sink.take(slots.clone().count(), |room| {
            room.iter_mut().zip(slots).for_each(|(id, at)| id.set(ids.get(at)))
        })
    }
}

/// A bit for each of the first `len` slots of a group.
#[inline(always)]
fn in_use(len: usize) -> u16 {
    ((1_u32 << len.min(GROUP)) - 1) as u16
}
