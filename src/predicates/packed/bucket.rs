//! A range, and a [block](super::block) of them: its two keys are the low end and the high end.

use super::answer::Answer;
use super::block::{Block, Row};
use super::layout::Fill;
use super::sink::Sink;
use crate::Flow;
use crate::memory::Shortage;
use crate::simd::Simd;

/// It holds 96 ranges, or down to 48 with wide columns.
pub(super) type Bucket = Block<2, 20>;

pub(super) const CAPACITY: usize = Bucket::EMPTY.capacity();

/// Stores elsewhere a range that is leaving a bucket.
pub(super) type Evict<'a> = dyn FnMut(Range) -> Result<(), Shortage> + 'a;

/// Both ends are included, and they differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Range {
    pub(super) id: u64,
    pub(super) low: u64,
    pub(super) high: u64,
}

impl Range {
    /// Whether it has keys on both sides of a cut just after `key`.
    pub(super) fn crosses(self, key: u64) -> bool {
        self.low <= key && key < self.high
    }

    /// Its level in the [forks](super::forks): the highest bit in which its ends differ.
    #[inline(always)]
    pub(super) fn level(self) -> u32 {
        (self.low ^ self.high).ilog2()
    }
}

impl From<Row<2>> for Range {
    #[inline(always)]
    fn from(Row { keys: [low, high], id }: Row<2>) -> Self {
        Self { id, low, high }
    }
}

impl From<Range> for Row<2> {
    #[inline(always)]
    fn from(Range { id, low, high }: Range) -> Self {
        Self { keys: [low, high], id }
    }
}

impl Bucket {
    /// Finds the ranges whose low end is in `lows` and whose high end is at least `least_high`.
    #[inline(always)]
    pub(super) fn search<S: Simd>(
        &self,
        fill: Fill,
        lows: [u64; 2],
        least_high: u64,
        answer: &mut Answer<S, impl Sink>,
    ) -> Flow {
        let lows = self.keys(fill, 0).filter(lows[0], lows[1]);
        let highs = self.keys(fill, 1).filter(least_high, u64::MAX);
        let (Some(lows), Some(highs)) = (lows, highs) else { return Flow::Continue(()) };
        answer.add_passing(self.ids(fill), fill.len(), [lows, highs])
    }
}
