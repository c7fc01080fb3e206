//! Walks in both directions, made of short ascending reads.
//!
//! A visitor runs only between reads. So it may panic or read the index again, and the plug-in
//! sees neither.

use super::chunk::Chunk;
use super::driver::Driver;
use crate::Flow;
use crate::ordered::engine::RunVisitor;

/// The most entries in one read: enough to hide the search with which each read starts.
const RUN: usize = 128;

/// The entries in a read that is likely to be the only one, or is only for taking bearings.
const GLANCE: usize = 8;

impl Driver {
    pub(super) fn ascend(&self, low: u64, high: u64, visit: &mut RunVisitor) -> Flow {
        let (mut chunk, mut next, mut limit) = (Chunk::<RUN>::new(), Some(low), GLANCE);
        while let Some(from) = next {
            self.read(from, high, limit, &mut chunk);
            hand_over(&chunk, visit)?;
            (next, limit) = (chunk.rest(), RUN.min(4 * limit));
        }
        Flow::Continue(())
    }

    /// Slides a window down the keys, and fits its width to their density so that each read is
    /// about half a run. Gaps are crossed by bisection.
    pub(super) fn descend(&self, low: u64, mut high: u64, visit: &mut RunVisitor) -> Flow {
        let (mut chunk, mut width) = (Chunk::<RUN>::new(), high - low);
        loop {
            let from = high.saturating_sub(width).max(low);
            self.read(from, high, RUN, &mut chunk);
            if let Some(rest) = chunk.rest() {
                width = (rest - 1 - chunk.keys()[0]) / 2;
                high = self.greatest(rest, high).map_or(rest - 1, |(key, _)| key);
                continue;
            }
            hand_over(&chunk, visit)?;
            if from == low {
                return Flow::Continue(());
            }
            high = from - 1;
            if chunk.keys().len() < RUN / 4 {
                width = width.saturating_mul(2) | 1;
            }
            if chunk.keys().is_empty() {
                let Some((key, _)) = self.greatest(low, high) else { return Flow::Continue(()) };
                high = key;
            }
        }
    }

    pub(super) fn least(&self, low: u64, high: u64) -> Option<(u64, u64)> {
        let mut chunk = Chunk::<1>::new();
        self.read(low, high, 1, &mut chunk);
        chunk.last()
    }

    /// Bisects the range, in 65 reads at most.
    pub(super) fn greatest(&self, mut low: u64, mut high: u64) -> Option<(u64, u64)> {
        let (mut chunk, mut best, mut from) = (Chunk::<GLANCE>::new(), None, low);
        loop {
            self.read(from, high, GLANCE, &mut chunk);
            match (chunk.last(), chunk.rest()) {
                (None, _) if from == low => return best,
                (None, _) => high = from - 1,
                (last, None) => return last,
                (last, Some(rest)) => (best, low) = (last, rest),
            }
            from = low.midpoint(high);
        }
    }
}

fn hand_over(chunk: &Chunk<RUN>, visit: &mut RunVisitor) -> Flow {
    if chunk.keys().is_empty() { Flow::Continue(()) } else { visit(chunk.keys(), chunk.values()) }
}
