//! Ranges that overlap few others, kept where one cache miss finds all that hold a key.
//!
//! ```text
//! slabs    |     0     |    1    |      2      |   the keys are cut into slabs, each with a bucket
//!            |--|   |-----|                        in bucket 0; in buckets 0 and 1
//!                |---------------------|           touches three slabs: not kept here
//! ```
//!
//! A range is in the bucket of each slab that it touches, and touches two at most. A full bucket
//! is cut in two. Ranges that would then touch three slabs, or that lie so thick that no cut helps,
//! are evicted for good, so each is moved once at most.

use super::directory::{Directory, Entry, Place};
use super::filter::{Within, filter, position};
use super::sink::Sink;
use crate::Flow;
use crate::memory::{Budget, Pool, Shortage};
use crate::simd::{Scalar, Simd, prefetch};

const CAPACITY: usize = 64;

/// A cut that leaves more than this on one side is not worth making.
const CROWDED: usize = CAPACITY * 13 / 16;

/// Stores an evicted range elsewhere, given its id, low end and high end.
pub(super) type Evict<'a> = dyn FnMut(u64, u64, u64) -> Result<(), Shortage> + 'a;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Bucket {
    lows: [u64; CAPACITY],
    highs: [u64; CAPACITY],
    ids: [u64; CAPACITY],
    /// The slab's upper bound, for when the bucket is moved.
    pub(super) bound: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Range {
    pub(super) id: u64,
    pub(super) low: u64,
    pub(super) high: u64,
}

impl Range {
    /// Whether it has keys on both sides of a cut just after `key`.
    fn crosses(self, key: u64) -> bool {
        self.low <= key && key < self.high
    }
}

impl Bucket {
    fn new(bound: u64) -> Self {
        Self { lows: [0; CAPACITY], highs: [0; CAPACITY], ids: [0; CAPACITY], bound }
    }

    #[inline(always)]
    pub(super) fn get(&self, at: usize) -> Range {
        Range { id: self.ids[at], low: self.lows[at], high: self.highs[at] }
    }

    #[inline(always)]
    fn set(&mut self, at: usize, range: Range) {
        (self.ids[at], self.lows[at], self.highs[at]) = (range.id, range.low, range.high);
    }

    /// Finds the ranges whose low end is in `lows` and whose high end is at least `least_high`.
    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        len: u32,
        lows: [u64; 2],
        least_high: u64,
        sink: &mut impl Sink,
    ) -> Flow {
        let (starts, ends) =
            (Within::new(simd, lows[0], lows[1]), Within::new(simd, least_high, u64::MAX));
        filter(
            simd,
            &self.ids,
            len as usize,
            #[inline(always)]
            |group| starts.rejects(&self.lows, group) | ends.rejects(&self.highs, group),
            sink,
        )
    }
}

pub(super) struct Slabs {
    pub(super) directory: Directory<u64>,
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
    pub(super) fn slab_of(&self, key: u64) -> Option<Entry> {
        if self.directory.is_empty() {
            None
        } else {
            Some(self.directory.entry(self.directory.locate(key)))
        }
    }

    /// Nothing here waits for the key before, so the searches' cache misses overlap.
    #[inline(always)]
    pub(super) fn slabs_of(&self, keys: &[u64], slabs: &mut [Option<Entry>]) {
        for (&key, slab) in keys.iter().zip(slabs) {
            *slab = self.slab_of(key);
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slab: Option<Entry>) {
        if let Some(Entry { block, len }) = slab {
            let Bucket { lows, highs, ids, .. } = &self.buckets[block];
            for line in (0..CAPACITY.min(len as usize)).step_by(8) {
                [lows, highs, ids].into_iter().for_each(|words| prefetch(&words[line]));
            }
        }
    }

    #[inline(always)]
    pub(super) fn stab<S: Simd>(
        &self,
        simd: S,
        slab: Option<Entry>,
        key: u64,
        sink: &mut impl Sink,
    ) -> Flow {
        let Some(Entry { block, len }) = slab else { return Flow::Continue(()) };
        self.buckets[block].search(simd, len, [0, key], key, sink)
    }

    #[inline(always)]
    pub(super) fn overlap<S: Simd>(
        &self,
        simd: S,
        low: u64,
        high: u64,
        sink: &mut impl Sink,
    ) -> Flow {
        let mut next = (!self.directory.is_empty()).then(|| self.directory.locate(low));
        // A range that starts before a later slab was found in the one before it.
        let mut least_low = 0;
        while let Some(place) = next {
            let (Entry { block, len }, bound) =
                (self.directory.entry(place), self.directory.bound(place));
            self.buckets[block].search(simd, len, [least_low, high], low, sink)?;
            next = self.directory.after(place).filter(|_| bound < high);
            least_low = bound.wrapping_add(1);
        }
        Flow::Continue(())
    }

    /// Stores a range if it belongs here, and says whether it did.
    #[inline(always)]
    pub(super) fn insert(
        &mut self,
        id: u64,
        low: u64,
        high: u64,
        evict: &mut Evict,
    ) -> Result<bool, Shortage> {
        loop {
            if self.directory.is_empty() {
                self.start()?;
            }
            let Some((first, second)) = self.places_of(low, high) else { return Ok(false) };
            let places = std::iter::once(first).chain(second);
            match places.clone().find(|&place| self.directory.entry(place).len as usize == CAPACITY)
            {
                Some(full) => self.make_room(full, evict)?,
                None => {
                    places.for_each(|place| self.push(place, Range { id, low, high }));
                    return Ok(true);
                }
            }
        }
    }

    /// Removes a range if it is here, and says whether it was.
    #[inline(always)]
    pub(super) fn remove<S: Simd>(&mut self, simd: S, id: u64, low: u64, high: u64) -> bool {
        let Some(is_sparse) = self.unlist(simd, Range { id, low, high }) else { return false };
        if is_sparse {
            self.tidy([low, high]);
        }
        true
    }

    /// Starts loading what removing a range will read, and says whether it could be here.
    #[inline(always)]
    pub(super) fn approach(&self, low: u64, high: u64) -> bool {
        self.places_of(low, high).inspect(|&places| self.prefetch_for_removal(places)).is_some()
    }

    #[inline(always)]
    fn prefetch_for_removal(&self, (first, second): (Place, Option<Place>)) {
        for place in [first, second.unwrap_or(first)] {
            let Entry { block, len } = self.directory.entry(place);
            let (bucket, last) = (&self.buckets[block], (len as usize).wrapping_sub(1) % CAPACITY);
            prefetch(&bucket.ids);
            prefetch(&bucket.lows[last]);
            prefetch(&bucket.highs[last]);
        }
    }

    /// The one or two slabs that a range touches.
    #[inline(always)]
    fn places_of(&self, low: u64, high: u64) -> Option<(Place, Option<Place>)> {
        let first = (!self.directory.is_empty()).then(|| self.directory.locate(low))?;
        if high <= self.directory.bound(first) {
            return Some((first, None));
        }
        let second = self.directory.after(first)?;
        (high <= self.directory.bound(second)).then_some((first, Some(second)))
    }

    #[inline(always)]
    fn push(&mut self, place: Place, range: Range) {
        let Entry { block, len } = self.directory.entry(place);
        self.buckets[block].set(len as usize, range);
        self.directory.set_len(place, len as usize + 1);
    }

    /// Takes a range out of its buckets, if it is here, and says whether that left one sparse.
    #[inline(always)]
    fn unlist<S: Simd>(&mut self, simd: S, range: Range) -> Option<bool> {
        let (first, second) = self.places_of(range.low, range.high)?;
        self.prefetch_for_removal((first, second));
        let mut is_sparse = false;
        for place in std::iter::once(first).chain(second) {
            let Entry { block, len } = self.directory.entry(place);
            let (bucket, last) = (&mut self.buckets[block], (len as usize).checked_sub(1)?);
            let filler = bucket.get(last);
            bucket.set(position(simd, &bucket.ids, len as usize, range.id)?, filler);
            self.directory.set_len(place, last);
            is_sparse |= last < CAPACITY / 4;
        }
        Some(is_sparse)
    }

    #[cold]
    fn start(&mut self) -> Result<(), Shortage> {
        let bucket = self.buckets.allocate(Bucket::new(u64::MAX))?;
        self.directory.start(u64::MAX, bucket).inspect_err(|_| self.clear())
    }

    /// Cuts a full slab at the median of its ranges' midpoints, or evicts what lies across that.
    /// No step loses a range, so one that fails needs no undoing.
    #[inline(never)]
    fn make_room(&mut self, place: Place, evict: &mut Evict) -> Result<(), Shortage> {
        let bucket = &self.buckets[self.directory.entry(place).block];
        let ranges: [Range; CAPACITY] = std::array::from_fn(|at| bucket.get(at));
        let from =
            self.directory.before(place).map_or(0, |before| self.directory.bound(before) + 1);
        let to = self.directory.bound(place);

        let mut midpoints = ranges.map(|range| range.low.midpoint(range.high));
        let cut = *midpoints.select_nth_unstable(CAPACITY / 2).1;
        let left = ranges.iter().filter(|range| range.low <= cut).count();
        let right = ranges.iter().filter(|range| range.high > cut).count();
        let helps = (from..to).contains(&cut) && left.max(right) <= CROWDED;

        // Sorted arrival keeps to the last slab, and should leave full buckets behind it.
        let is_sorted = helps && to == u64::MAX && ranges.is_sorted_by_key(|range| range.low);
        let late = ranges[CAPACITY * 7 / 8].low;
        let is_late = is_sorted && cut < late && late < ranges[CAPACITY - 1].low;
        let cut = if is_late { late } else { cut };

        let mut evicted = false;
        for range in ranges {
            if range.crosses(cut) && (!helps || range.low < from || range.high > to) {
                evict(range.id, range.low, range.high)?;
                self.unlist(Scalar, range);
                evicted = true;
            }
        }
        if helps {
            self.split(place, cut)?;
        }
        if evicted {
            self.tidy([from.saturating_sub(1), from, to, to.saturating_add(1)]);
        }
        Ok(())
    }

    fn split(&mut self, place: Place, cut: u64) -> Result<(), Shortage> {
        let Entry { block, len } = self.directory.entry(place);
        let fresh = self.buckets.allocate(Bucket::new(cut))?;
        let places =
            self.directory.divide(place, cut, fresh).inspect_err(|_| self.buckets.free(fresh))?;
        let [lower, upper] = self.buckets.pair_mut(fresh, block);
        let mut lens = [0; 2];
        for at in 0..len as usize {
            // Written to both sides and counted only where it belongs, to avoid branches.
            let range = upper.get(at);
            lower.set(lens[0], range);
            upper.set(lens[1], range);
            lens =
                [lens[0] + usize::from(range.low <= cut), lens[1] + usize::from(range.high > cut)];
        }
        places.into_iter().zip(lens).for_each(|(place, len)| self.directory.set_len(place, len));
        Ok(())
    }

    /// Merges the slabs of these keys with neighbours, where they are sparse.
    #[inline(never)]
    fn tidy<const N: usize>(&mut self, keys: [u64; N]) {
        for key in keys {
            while !self.directory.is_empty() {
                let place = self.directory.locate(key);
                match self.directory.pair_to_merge(place, CAPACITY * 5 / 8) {
                    Some(places) => self.merge(places),
                    None if self.directory.entry(place).len == 0 => self.clear(),
                    None => break,
                }
            }
        }
        while let Some((_, moved)) = self.buckets.compact() {
            self.directory.set_block(self.directory.locate(self.buckets[moved].bound), moved);
        }
    }

    fn merge(&mut self, [lower, upper]: [Place; 2]) {
        let (Entry { block, len }, cut) =
            (self.directory.entry(lower), self.directory.bound(lower));
        for at in 0..len as usize {
            let range = self.buckets[block].get(at);
            if !range.crosses(cut) {
                self.push(upper, range);
            }
        }
        self.directory.remove(lower);
        self.buckets.free(block);
    }
}
