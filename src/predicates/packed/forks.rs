//! An interval tree, for ranges that overlap many others.
//!
//! A plain interval tree gives each node a centre, and stores a range at the highest node whose
//! centre it spans, which is called its *fork*. A node lists its ranges twice, by low end and by
//! high end. A query visits one node on each level. If its key is left of the centre, it takes the
//! ranges that start at or before the key, and otherwise those that end at or after it.
//!
//! ```text
//!              cell: the keys that agree with both ends above that bit
//!              |-------------------------|-------------------------|
//!              start                   centre                     end
//!                       low |------------+-------| high
//! ```
//!
//! - The centres are fixed: the root halves all keys, its children halve the halves, and so on. So
//!   nothing needs balancing, and a range's level is the highest bit in which its ends differ.
//! - Nodes are not stored. The cells of one level do not overlap, so they all share two [`List`]s.
//!   A key left of its centre is held by the ranges whose low end is in `start..=key`, and a key
//!   right of it by those whose high end is in `key..=end`. Either is one run of one list.
//! - A query skips the levels that are empty, and those on which no range reaches as far from its
//!   centre as the key is.

use std::hint::select_unpredictable;

use super::answer::Answer;
use super::block::Row;
use super::bucket::Range;
use super::directory::Position;
use super::list::{Blocks, List};
use super::runs::Runs;
use super::sink::{First, Sink};
use crate::Flow;
use crate::memory::{Array, Budget, Shortage};
use crate::simd::{Simd, bits};

/// The tags below this are for the engine's other lists.
const FIRST_TAG: u8 = 4;

pub(super) const ALL_LEVELS: u64 = u64::MAX;

pub(super) struct Level {
    pub(super) bit: u32,
    /// No range that this level has held reaches further from its centre. Short ranges seldom fall
    /// on high levels, so most keys are beyond this and skip the level.
    pub(super) reach: u64,
    pub(super) by_low: List,
    pub(super) by_high: List,
}

pub(super) struct Forks {
    /// The levels that hold ranges, in ascending order.
    pub(super) levels: Array<Level>,
    /// Bit `b` is set if the level of bit `b` is in `levels`.
    present: u64,
}

/// Where a range is, until the next change.
#[derive(Clone, Copy)]
pub(super) struct Location {
    level: usize,
    low: Position,
    high: Position,
}

/// How far a key is from the centre of its cell, which lies between two keys.
#[inline(always)]
pub(super) fn distance_from_centre(key: u64, bit: u32) -> u64 {
    let is_left = key >> bit & 1 == 0;
    (if is_left { !key } else { key }) & ((1 << bit) - 1)
}

impl Level {
    /// Finds the ranges that hold `low`, and those that start in `low + 1..=high`.
    #[inline(always)]
    fn search<'a, S: Simd>(
        &'a self,
        runs: &mut Runs<'a>,
        low: u64,
        high: u64,
        answer: &mut Answer<S, impl Sink>,
    ) -> Flow {
        let (half, is_left) = ((1 << self.bit) - 1, low >> self.bit & 1 == 0);
        if distance_from_centre(low, self.bit) <= self.reach {
            let list = select_unpredictable(is_left, &self.by_low, &self.by_high);
            let from = select_unpredictable(is_left, low & !half, low);
            let to = select_unpredictable(is_left, low, low | half);
            runs.add(list, (from, to), answer)?;
        }
        // A range starts within reach of a centre, and to the left of it.
        let before_next_centre = (low | half).saturating_add(if is_left { 0 } else { half + 1 });
        if low < high && before_next_centre - self.reach <= high {
            runs.add(&self.by_low, (low + 1, high), answer)?;
        }
        Flow::Continue(())
    }
}

impl Forks {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { levels: Array::new(budget), present: 0 }
    }

    #[inline(always)]
    pub(super) fn has_level(&self, bit: u32) -> bool {
        self.present >> bit & 1 == 1
    }

    /// Forgets the blocks, which the caller frees.
    pub(super) fn clear(&mut self) {
        self.levels.clear();
        self.present = 0;
    }

    #[inline(always)]
    pub(super) fn insert<S: Simd>(
        &mut self,
        simd: S,
        blocks: &mut Blocks,
        range @ Range { id, low, high }: Range,
    ) -> Result<(), Shortage> {
        let bit = range.level();
        let index = self.level_index(bit);
        if !self.has_level(bit) {
            self.add_level(bit)?;
        }
        let level = &mut self.levels[index];
        level.reach =
            level.reach.max(distance_from_centre(low, bit)).max(distance_from_centre(high, bit));
        // Both blocks are found first, so that their cache misses overlap.
        let low_at = level.by_low.prepare_insertion(simd, blocks, low, id);
        let high_at = level.by_high.prepare_insertion(simd, blocks, high, id);
        let mut outcome = level.by_low.insert_at(blocks, low_at, Row { keys: [low], id });
        if outcome.is_ok() {
            outcome = level.by_high.insert_at(blocks, high_at, Row { keys: [high], id });
            if outcome.is_err() {
                level.by_low.remove(simd, blocks, low, id);
            }
        }
        outcome.inspect_err(|_| self.drop_level_if_empty(index))
    }

    /// Finds a stored range, and starts loading what removing it will read.
    #[inline(always)]
    pub(super) fn prepare_removal<S: Simd>(
        &self,
        simd: S,
        blocks: &Blocks,
        range @ Range { id, low, high }: Range,
    ) -> Location {
        let level = self.level_index(range.level());
        let Level { by_low, by_high, .. } = &self.levels[level];
        let low = by_low.prepare_removal(simd, blocks, low, id);
        Location { level, low, high: by_high.prepare_removal(simd, blocks, high, id) }
    }

    #[inline(always)]
    pub(super) fn remove_at<S: Simd>(
        &mut self,
        simd: S,
        blocks: &mut Blocks,
        location: Location,
        id: u64,
    ) {
        let Level { by_low, by_high, .. } = &mut self.levels[location.level];
        by_low.remove_at(simd, blocks, location.low, id);
        by_high.remove_at(simd, blocks, location.high, id);
        self.drop_level_if_empty(location.level);
    }

    /// Finds the ranges that overlap `low..=high`, on the levels whose positions are set in `levels`.
    #[inline(always)]
    pub(super) fn search<'a, S: Simd>(
        &'a self,
        runs: &mut Runs<'a>,
        levels: u64,
        (low, high): (u64, u64),
        answer: &mut Answer<S, impl Sink>,
    ) -> Flow {
        let present = ALL_LEVELS.unbounded_shr(64 - self.levels.len() as u32);
        for at in bits(levels & present) {
            self.levels[at].search(runs, low, high, answer)?;
        }
        Flow::Continue(())
    }

    /// The positions of the levels on which some range overlaps `low..=high`.
    #[inline(always)]
    pub(super) fn levels_in<S: Simd>(
        &self,
        blocks: &Blocks,
        (low, high): (u64, u64),
        answer: &mut Answer<S, First>,
    ) -> u64 {
        let (runs, mut levels) = (&mut Runs::new(blocks), 0);
        for (at, level) in self.levels.iter().enumerate() {
            let is_found =
                level.search(runs, low, high, answer).is_break() || runs.read(answer).is_break();
            levels |= u64::from(is_found) << at;
        }
        levels
    }

    /// The list whose blocks have this tag.
    pub(super) fn list_mut(&mut self, tag: u8) -> &mut List {
        let index = self.level_index(u32::from(tag - FIRST_TAG) / 2);
        let Level { by_low, by_high, .. } = &mut self.levels[index];
        if tag == by_low.tag { by_low } else { by_high }
    }

    #[inline(always)]
    fn level_index(&self, bit: u32) -> usize {
        (self.present & ((1 << bit) - 1)).count_ones() as usize
    }

    #[cold]
    fn add_level(&mut self, bit: u32) -> Result<(), Shortage> {
        let [by_low, by_high] = [0, 1]
            .map(|side| List::new(FIRST_TAG + 2 * bit as u8 + side, bit, self.levels.budget()));
        self.levels.insert(self.level_index(bit), Level { bit, reach: 0, by_low, by_high })?;
        self.present |= 1 << bit;
        Ok(())
    }

    #[inline(always)]
    fn drop_level_if_empty(&mut self, index: usize) {
        if self.levels[index].by_low.is_empty() {
            self.present ^= 1 << self.levels.remove(index).bit;
            self.levels.trim();
        }
    }
}
