//! Ranges that overlap few others, kept so that a query reads only one bucket.
//!
//! The plain algorithm cuts the keys into consecutive stretches, called *slabs*, and lists each
//! range in the bucket of every slab that it touches. A query finds its key's slab and tests each
//! range in that bucket. A full bucket is split by cutting its slab in two.
//!
//! ```text
//! slabs    |    0    |   1   |   2   |    3    |   the keys are cut into slabs, each with a bucket
//!            |--|  |----|                          in bucket 0; in buckets 0 and 1
//!                |------------------------|        touches four slabs: not kept here
//! ```
//!
//! - A long range would be copied into many buckets, so one that touches more than three slabs is
//!   refused. One that a cut would leave in four, or that lies across a cut which cannot thin out
//!   the bucket, is *evicted*. Both go [elsewhere](super::insertion) and never come back.
//! - A query loads all the lines in use of its [bucket](super::bucket) at once, and tests them with
//!   vector comparisons.
//! - Sparse neighbours merge, so that memory goes back.

use super::CACHED_BLOCKS;
use super::answer::Answer;
use super::block::Row;
use super::bucket::{Bucket, CAPACITY, Evict, Range};
use super::directory::{Directory, Entry, Position};
use super::merge::merge;
use super::sink::Sink;
use crate::Flow;
use crate::memory::{Budget, Pool, Shortage};
use crate::simd::{Scalar, Simd};

/// How full two buckets may be once they are merged.
const MERGED_EIGHTHS: usize = 5;

/// How many slabs a range may touch. With only two, a bucket of wide columns refuses some of the
/// ordinary ranges, and even a few in the forks cost every query a search at each of their levels.
pub(super) const MOST_SLABS: usize = 3;

/// The slabs that a range touches, until the next change.
#[derive(Clone, Copy)]
pub(super) struct Location {
    positions: [Position; MOST_SLABS],
    len: usize,
}

impl Location {
    #[inline(always)]
    fn slabs(self) -> impl Iterator<Item = Position> {
        self.positions.into_iter().take(self.len)
    }
}

pub(super) struct Slabs {
    pub(super) directory: Directory<()>,
    /// The owner of each is its slab's upper bound.
    pub(super) buckets: Pool<Bucket>,
}

impl Slabs {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { directory: Directory::new(budget), buckets: Pool::new(budget) }
    }

    pub(super) fn clear(&mut self) {
        self.directory.clear();
        self.buckets.clear();
    }

    #[inline(always)]
    pub(super) fn slab_of<S: Simd>(&self, simd: S, key: u64) -> Option<Entry> {
        Some(self.directory.entry(self.position_of(simd, key)?))
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slab: Option<Entry>) {
        if let Some(Entry { block, fill }) = slab
            && self.buckets.len() > CACHED_BLOCKS
        {
            self.buckets[block].prefetch_rows(fill);
        }
    }

    #[inline(always)]
    pub(super) fn stab<S: Simd>(
        &self,
        slab: Option<Entry>,
        key: u64,
        answer: &mut Answer<S, impl Sink>,
    ) -> Flow {
        let Some(Entry { block, fill }) = slab else { return Flow::Continue(()) };
        self.buckets[block].search(fill, [0, key], key, answer)
    }

    #[inline(always)]
    pub(super) fn overlap<S: Simd>(
        &self,
        slab_of_low: Option<Position>,
        low: u64,
        high: u64,
        answer: &mut Answer<S, impl Sink>,
    ) -> Flow {
        let mut next = slab_of_low;
        // A range in several slabs is reported from the first: later ones skip what starts before them.
        let mut least_low = 0;
        while let Some(position) = next {
            let Entry { block, fill } = self.directory.entry(position);
            self.buckets[block].search(fill, [least_low, high], low, answer)?;
            let bound = self.directory.key(position);
            next = if bound < high { self.directory.after(position) } else { None };
            least_low = bound.wrapping_add(1);
        }
        Flow::Continue(())
    }

    /// Stores a range unless it touches too many slabs, and says whether it did.
    #[inline(always)]
    pub(super) fn insert<S: Simd>(
        &mut self,
        simd: S,
        range: Range,
        evict: &mut Evict,
    ) -> Result<bool, Shortage> {
        loop {
            if self.directory.is_empty() {
                self.start()?;
            }
            let Some(location) = self.location_of(simd, range) else { return Ok(false) };
            for position in location.slabs() {
                let Entry { block, fill } = self.directory.entry(position);
                self.buckets[block].prefetch_push(fill);
            }
            let mut full = None;
            for position in location.slabs() {
                if !self.has_room_for(position, range) {
                    full = Some(position);
                }
            }
            if let Some(full) = full {
                self.make_room(full, evict)?;
                continue;
            }
            for position in location.slabs() {
                self.push(position, range);
            }
            return Ok(true);
        }
    }

    /// Finds where a range would be, and starts loading what removing it will read.
    #[inline(always)]
    pub(super) fn prepare_removal<S: Simd>(&self, simd: S, range: Range) -> Option<Location> {
        let location = self.location_of(simd, range)?;
        for position in location.slabs() {
            let Entry { block, fill } = self.directory.entry(position);
            self.buckets[block].prefetch_removal(fill);
        }
        Some(location)
    }

    /// Removes a range if it is at its location, and says whether it was.
    #[inline(always)]
    pub(super) fn remove_at<S: Simd>(&mut self, simd: S, location: Location, range: Range) -> bool {
        let Some(is_sparse) = self.take_out(simd, location, range.id) else { return false };
        if is_sparse {
            self.tidy(&location.positions.map(|at| self.directory.key(at))[..location.len]);
        }
        true
    }

    #[inline(always)]
    pub(super) fn position_of<S: Simd>(&self, simd: S, key: u64) -> Option<Position> {
        if self.directory.is_empty() { None } else { Some(self.directory.first_for(simd, key)) }
    }

    #[inline(always)]
    fn location_of<S: Simd>(&self, simd: S, range: Range) -> Option<Location> {
        let mut positions = [self.position_of(simd, range.low)?; MOST_SLABS];
        for at in 0..MOST_SLABS {
            if at > 0 {
                positions[at] = self.directory.after(positions[at - 1])?;
            }
            if range.high <= self.directory.key(positions[at]) {
                return Some(Location { positions, len: at + 1 });
            }
        }
        None
    }

    #[inline(always)]
    fn has_room_for(&self, position: Position, range: Range) -> bool {
        let Entry { block, fill } = self.directory.entry(position);
        self.buckets[block].has_room_for(fill, range.into())
    }

    #[inline(always)]
    fn push(&mut self, position: Position, range: Range) {
        let Entry { block, fill } = self.directory.entry(position);
        self.directory.set_fill(position, self.buckets[block].push(fill, range.into()));
    }

    /// Takes a range out of its buckets, if it is here, and says whether that left one sparse.
    #[inline(always)]
    fn take_out<S: Simd>(&mut self, simd: S, location: Location, id: u64) -> Option<bool> {
        let mut is_sparse = false;
        for position in location.slabs() {
            let Entry { block, fill } = self.directory.entry(position);
            let fill = self.buckets[block].remove(simd, fill, id)?;
            self.directory.set_fill(position, fill);
            is_sparse |= fill.is_sparse();
        }
        Some(is_sparse)
    }

    fn allocate(&mut self, bound: u64) -> Result<Entry, Shortage> {
        self.buckets.reserve_snugly()?;
        Ok(Entry { block: self.buckets.allocate(Bucket::new(bound))?, fill: Bucket::EMPTY })
    }

    #[cold]
    fn start(&mut self) -> Result<(), Shortage> {
        let fresh = self.allocate(u64::MAX)?;
        self.directory.start((), fresh).inspect_err(|_| self.clear())
    }

    /// Cuts a full slab at the median of its ranges' midpoints. If that would not help, it evicts
    /// the ranges across that key instead. No step loses a range, so a failure needs no undoing.
    #[inline(never)]
    fn make_room(&mut self, position: Position, evict: &mut Evict) -> Result<(), Shortage> {
        let Entry { block, fill } = self.directory.entry(position);
        let room = &mut [Row::BLANK.into(); CAPACITY];
        let ranges = &*self.buckets[block].read::<Range>(fill, room);
        let from =
            self.directory.before(position).map_or(0, |before| self.directory.key(before) + 1);
        let to = self.directory.key(position);

        let (len, midpoints) = (ranges.len(), &mut [0; CAPACITY][..ranges.len()]);
        midpoints
            .iter_mut()
            .zip(ranges)
            .for_each(|(it, range)| *it = range.low.midpoint(range.high));
        let cut = *midpoints.select_nth_unstable(len / 2).1;
        let left = ranges.iter().filter(|range| range.low <= cut).count();
        let right = ranges.iter().filter(|range| range.high > cut).count();
        // A cut that leaves nearly all of them on one side is not worth making.
        let helps = (from..to).contains(&cut) && left.max(right) <= len * 13 / 16;

        // Ranges inserted in order all land in the last slab. A late cut leaves a nearly full
        // bucket behind them.
        let is_sorted = helps && to == u64::MAX && ranges.is_sorted_by_key(|range| range.low);
        let late = ranges[len * 7 / 8].low;
        let is_late = is_sorted && cut < late && late < ranges[len - 1].low;
        let cut = if is_late { late } else { cut };

        // The outermost ends of the evicted ranges.
        let mut ends: Option<(u64, u64)> = None;
        for &range in ranges {
            if !range.crosses(cut) || helps && from <= range.low && range.high <= to {
                continue;
            }
            let location = self.location_of(Scalar, range).expect("the range is stored");
            if !helps || location.len == MOST_SLABS {
                evict(range)?;
                self.take_out(Scalar, location, range.id);
                let (low, high) = ends.unwrap_or((range.low, range.high));
                ends = Some((low.min(range.low), high.max(range.high)));
            }
        }
        if helps {
            self.split(position, cut)?;
        }
        if let Some((low, high)) = ends {
            self.tidy(&[low, from.saturating_sub(1), from, to, to.saturating_add(1), high]);
        }
        Ok(())
    }

    fn split(&mut self, position: Position, cut: u64) -> Result<(), Shortage> {
        let (full, fresh) = (self.directory.entry(position), self.allocate(cut)?);
        let positions = (self.directory.divide(position, (cut, ()), fresh))
            .inspect_err(|_| self.buckets.free(fresh.block))?;
        let [lower, upper] = &mut [[Row::BLANK; CAPACITY]; 2];
        let (mut left, mut right) = (0, 0);
        for at in 0..self.buckets[full.block].read(full.fill, upper).len() {
            // To avoid a branch, each range is written to both sides, and counted only on those
            // that it touches.
            let row = upper[at];
            (lower[left], upper[right]) = (row, row);
            left += usize::from(Range::from(row).low <= cut);
            right += usize::from(Range::from(row).high > cut);
        }
        self.directory.set_fill(positions[0], self.buckets[fresh.block].write(&lower[..left]));
        self.directory.set_fill(positions[1], self.buckets[full.block].write(&upper[..right]));
        Ok(())
    }

    /// Merges the slabs of these keys with neighbours, where they are sparse.
    #[inline(never)]
    fn tidy(&mut self, keys: &[u64]) {
        for &key in keys {
            while let Some(position) = self.position_of(Scalar, key) {
                match self.directory.with_neighbour(position) {
                    Some(pair) if self.merge(pair) => {}
                    None if self.directory.entry(position).fill.len() == 0 => self.clear(),
                    _ => break,
                }
            }
        }
        while let Some((_, moved)) = self.buckets.compact() {
            let position = self.directory.first_for(Scalar, self.buckets[moved].owner());
            self.directory.set_block(position, moved);
        }
    }

    /// A range across the cut is in both buckets, and is kept once.
    fn merge(&mut self, pair: [Position; 2]) -> bool {
        let cut = self.directory.key(pair[0]);
        merge(&mut self.directory, &mut self.buckets, pair, MERGED_EIGHTHS, |&row| {
            !Range::from(row).crosses(cut)
        })
    }
}
