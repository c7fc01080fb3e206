//! Picks a query's ids out of blocks, a group of slots at a time.
//!
//! Plainly, each id whose row passes the query's filters goes to the sink. Narrow ids are instead
//! picked as 32-bit halves, which takes half the instructions, into a buffer where a vector may
//! spill past the last of them. Those from several blocks are then widened in one run.

use super::block::MOST_ROWS;
use super::column::{Column, Filter, GROUP, widen};
use super::sink::Sink;
use crate::Flow;
use crate::simd::{LINE, Scalar, Simd};

const MOST_PICKED: usize = 2 * MOST_ROWS;

/// The sink has all the ids only after [`flush`](Self::flush).
pub(super) struct Answer<'a, S, K> {
    pub(super) simd: S,
    pub(super) sink: &'a mut K,
    /// An id that is still stored, and must be left out.
    pub(super) omit: Option<u64>,
    /// The first `len` are the lower halves of ids that share `base`.
    picked: [u32; MOST_PICKED + GROUP],
    len: usize,
    base: u64,
}

impl<'a, S: Simd, K: Sink> Answer<'a, S, K> {
    #[inline(always)]
    pub(super) fn new(simd: S, sink: &'a mut K) -> Self {
        Self { simd, sink, omit: None, picked: [0; _], len: 0, base: 0 }
    }

    /// Adds the first `len` ids of a column.
    #[inline(always)]
    pub(super) fn add_all(&mut self, ids: Column, len: usize) -> Flow {
        if let Some(omitted) = self.omitted_slot(ids, len) {
            return self.add_all_but(omitted, ids, len, []);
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
        if let Some(omitted) = self.omitted_slot(ids, len) {
            return self.add_all_but(omitted, ids, len, filters);
        }
        let simd = self.simd;
        if K::COUNTS || ids.is_wide {
            let (mut chosen, mut count) = ([0; MOST_ROWS / GROUP], 0);
            for (group, chosen) in chosen[..len.div_ceil(GROUP)].iter_mut().enumerate() {
                *chosen = passed(simd, filters, len, group);
                count += chosen.count_ones() as usize;
            }
            return self.add_wide(ids, &chosen, count);
        }
        if self.len + len > MOST_PICKED || self.base != ids.base() {
            self.flush()?;
            self.base = ids.base();
        }
        let mut count = self.len;
        for group in 0..len.div_ceil(GROUP) {
            let chosen = passed(simd, filters, len, group);
            let room = self.picked[count..].first_chunk_mut().expect("room to spill");
            simd.compress_halves(ids.halves(group), chosen, room);
            count += chosen.count_ones() as usize;
        }
        self.len = count;
        Flow::Continue(())
    }

    /// Hands the picked ids to the sink.
    #[inline(always)]
    pub(super) fn flush(&mut self) -> Flow {
        let (simd, len) = (self.simd, std::mem::take(&mut self.len));
        let mut start = 0;
        while start < len {
            self.sink.take(
                MOST_ROWS.min(len - start),
                #[inline(always)]
                |room| widen(simd, &self.picked[start..], self.base, room),
            )?;
            start += MOST_ROWS;
        }
        Flow::Continue(())
    }

    /// Adds the `count` slots of a wide column that are set in `chosen`.
    #[inline(always)]
    fn add_wide(&mut self, ids: Column, chosen: &[u16], count: usize) -> Flow {
        let simd = self.simd;
        self.sink.take(
            count,
            #[inline(always)]
            |mut room| {
                let mut line = 0;
                while !room.is_empty() {
                    let bits = (chosen[line / 2] >> (line % 2 * LINE)) as u8;
                    simd.compress(ids.lines[line], bits, room);
                    room = &mut room[bits.count_ones() as usize..];
                    line += 1;
                }
            },
        )
    }

    #[inline(always)]
    fn omitted_slot(&self, ids: Column, len: usize) -> Option<usize> {
        ids.position(self.simd, len, self.omit?)
    }

    #[cold]
    fn add_all_but<const N: usize>(
        &mut self,
        omitted: usize,
        ids: Column,
        len: usize,
        filters: [Filter; N],
    ) -> Flow {
        let mut chosen = [0; MOST_ROWS / GROUP];
        (0..len.div_ceil(GROUP)).for_each(|group| chosen[group] = passed(Scalar, filters, len, group));
        chosen[omitted / GROUP] &= !(1 << (omitted % GROUP));
        let slots = (0..len).filter(|at| chosen[at / GROUP] >> (at % GROUP) & 1 == 1);
        self.sink.take(slots.clone().count(), |room| {
            room.iter_mut().zip(slots).for_each(|(id, at)| id.set(ids.get(at)))
        })
    }
}

/// A bit for each slot of a group that is among the first `len`, and passes every filter.
#[inline(always)]
fn passed<S: Simd, const N: usize>(simd: S, filters: [Filter; N], len: usize, group: usize) -> u16 {
    let mut passed = ((1_u32 << (len - group * GROUP).min(GROUP)) - 1) as u16;
    for filter in &filters {
        passed &= filter.passed(simd, group);
    }
    passed
}
