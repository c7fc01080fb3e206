//! One bucket for the ranges of a small index's thin levels, which every query scans.
//!
//! Plainly, each range that the slabs refuse goes to the forks. But a level of those costs a query
//! two searches, and takes two blocks and two directories, however few ranges it has. So a small
//! index starts a level only when this bucket is full, and then the one with the most ranges here.

use super::answer::Answer;
use super::block::Row;
use super::bucket::{Bucket, CAPACITY, Evict, Range};
use super::layout::Fill;
use super::sink::Sink;
use crate::Flow;
use crate::memory::{Budget, Charged, Shortage};
use crate::simd::{Scalar, Simd};

pub(super) struct Unindexed {
    /// There is none while it would be empty.
    pub(super) bucket: Option<Charged<Bucket>>,
    pub(super) fill: Fill,
}

impl Unindexed {
    pub(super) const EMPTY: Self = Self { bucket: None, fill: Bucket::EMPTY };

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.bucket.is_none()
    }

    /// Finds the ranges that overlap `low..=high`.
    #[inline(always)]
    pub(super) fn search<S: Simd>(
        &self,
        low: u64,
        high: u64,
        answer: &mut Answer<S, impl Sink>,
    ) -> Flow {
        let Some(bucket) = &self.bucket else { return Flow::Continue(()) };
        bucket.search(self.fill, [0, high], low, answer)
    }

    /// Stores a range if there is room, and says whether it did.
    pub(super) fn insert(&mut self, range: Range, budget: &Budget) -> Result<bool, Shortage> {
        let bucket = match &mut self.bucket {
            Some(bucket) => bucket,
            none => none.insert(Charged::new(Bucket::new(0), budget)?),
        };
        let has_room = bucket.has_room_for(self.fill, range.into());
        if has_room {
            self.fill = bucket.push(self.fill, range.into());
        }
        Ok(has_room)
    }

    #[inline(always)]
    pub(super) fn has<S: Simd>(&self, simd: S, id: u64) -> bool {
        let Some(bucket) = &self.bucket else { return false };
        bucket.ids(self.fill).position(simd, self.fill.len(), id).is_some()
    }

    #[inline(always)]
    pub(super) fn remove<S: Simd>(&mut self, simd: S, id: u64) {
        let bucket = self.bucket.as_mut().expect("the id is stored");
        self.fill = bucket.remove(simd, self.fill, id).expect("the id is stored");
        if self.fill.len() == 0 {
            *self = Self::EMPTY;
        }
    }

    /// Evicts the ranges of the level that has the most. No step loses a range, so a failure needs
    /// no undoing.
    #[cold]
    pub(super) fn evict_a_level(&mut self, evict: &mut Evict) -> Result<(), Shortage> {
        let Some(bucket) = &self.bucket else { return Ok(()) };
        let room = &mut [Row::BLANK.into(); CAPACITY];
        let ranges = bucket.read::<Range>(self.fill, room);
        ranges.sort_unstable_by_key(|range| range.level());
        let levels = ranges.chunk_by(|a, b| a.level() == b.level());
        for &range in levels.max_by_key(|level| level.len()).unwrap_or_default() {
            evict(range)?;
            self.remove(Scalar, range.id);
        }
        Ok(())
    }
}
