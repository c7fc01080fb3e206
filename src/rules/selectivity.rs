//! Guesses what share of events a condition lets through. Float traps must be masked.
//!
//! Matching changes nothing, so the events are unknown. They are taken to be spread as the rules'
//! own constants are: a value that most rules name is common, and a range that holds few of the
//! constants is narrow. A bad guess costs time and never an answer.

use super::condition::{Condition, Kind};
use crate::memory::{Array, Budget, Shortage};

const SAMPLE_SIZE: usize = 128;

/// A full sample is searched as rows of this many.
const ROW: usize = 16;

/// The density of constants in a narrow range is judged from this many on each side of it.
const NEIGHBOURS: usize = 6;

/// The counters that tell apart the keys of needles and of lists' members.
const COUNTERS: usize = 2048;

/// A sample for each attribute.
pub(super) struct Samples {
    all: Array<Sample>,
    /// How many there were before the rule in hand, and those that have taken memory for it.
    old_len: usize,
    grown: Array<u16>,
}

impl Samples {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { all: Array::new(budget), old_len: 0, grown: Array::new(budget) }
    }

    /// The sample of an attribute that has been [observed](Self::observe).
    pub(super) fn of(&self, attribute: u16) -> &Sample {
        &self.all[usize::from(attribute)]
    }

    /// Offers a condition's constants to its attribute's sample. Their chance is set by the size
    /// of the `population` now stored, so that the sample follows as old rules give way to new.
    #[inline(always)]
    pub(super) fn observe(
        &mut self,
        condition: Condition,
        members: &[u64],
        population: usize,
    ) -> Result<(), Shortage> {
        while self.all.len() <= condition.attribute.into() {
            self.all.push(Sample::new(self.all.budget()))?;
        }
        let sample = &mut self.all[usize::from(condition.attribute)];
        let room = sample.room();
        let outcome = sample.observe(condition, members, population);
        if sample.room() > room
            && let Err(shortage) = self.grown.push(condition.attribute)
        {
            *sample = Sample::new(self.grown.budget());
            return Err(shortage);
        }
        outcome
    }

    /// A rule that was refused must keep no memory, so the samples that grew for it start again.
    /// The others keep what they learnt.
    #[inline]
    pub(super) fn finish_rule(&mut self, is_refused: bool) {
        if is_refused {
            for &attribute in self.grown.iter() {
                self.all[usize::from(attribute)] = Sample::new(self.grown.budget());
            }
            if self.all.len() > self.old_len {
                self.all.truncate(self.old_len);
                self.all.shrink_to_fit();
            }
        }
        self.old_len = self.all.len();
        self.grown.reset();
    }
}

/// A random sample of the constants that one attribute is compared with.
pub(super) struct Sample {
    /// Sorted.
    keys: Array<u64>,
    /// The first key of each row but the first, once there are all of them.
    row_starts: [u64; SAMPLE_SIZE / ROW - 1],
    /// The share of a value that is too rare to repeat in `keys`.
    rare: f64,
    offered: u64,
    /// Where an event has many keys, a box is found by only one of those that it asks for. So a key
    /// that one rule in a hundred names must be told from one of its own, which a sample cannot do.
    /// Each key counts in one of these, and all are halved now and then.
    counters: Array<u16>,
    counted: u16,
}

impl Sample {
    fn new(budget: &Budget) -> Self {
        let (keys, counters) = (Array::new(budget), Array::new(budget));
        Self { keys, row_starts: [0; _], rare: 0.0, offered: 0, counters, counted: 0 }
    }

    /// How many items its arrays have memory for.
    #[inline(always)]
    fn room(&self) -> usize {
        self.keys.len() + self.keys.room() + self.counters.len()
    }

    #[inline(always)]
    fn observe(
        &mut self,
        Condition { kind, low, high, .. }: Condition,
        members: &[u64],
        population: usize,
    ) -> Result<(), Shortage> {
        if kind == Kind::HasAny {
            self.count(&members[low as usize..high as usize])?;
        }
        let mut offer = |&key: &u64| self.offer(key, population);
        match (kind, low, high) {
            (Kind::IsNull | Kind::HasWithin | Kind::HasNone | Kind::Check, ..)
            | (Kind::Within, 0, u64::MAX) => Ok(()),
            (Kind::Within, 0, bound) | (Kind::Within, bound, u64::MAX) => offer(&bound),
            (Kind::Within, ..) if low == high => offer(&low),
            (Kind::Within, ..) => [low, high].iter().try_for_each(offer),
            (Kind::In | Kind::NotIn | Kind::HasAny, ..) => {
                members[low as usize..high as usize].iter().try_for_each(offer)
            }
        }
    }

    #[inline(always)]
    pub(super) fn share(&self, condition: Condition, members: &[u64]) -> f64 {
        match (condition.kind, condition.low, condition.high) {
            (Kind::NotIn, ..) | (Kind::Within, 0, u64::MAX) => 1.0,
            (Kind::IsNull, ..) => 0.5,
            (Kind::HasAny, ..) => {
                let counts =
                    members[condition.members()].iter().map(|&key| self.counters[counter(key)]);
                (counts.map(f64::from).sum::<f64>() / f64::from(self.counted)).min(1.0)
            }
            (Kind::In, ..) => {
                let shares = members[condition.members()].iter().map(|&key| self.share_of_key(key));
                shares.sum::<f64>().min(1.0)
            }
            (_, low, high) if low == high => self.share_of_key(low),
            // An open end may hold any number of events, however few constants lie that way.
            (_, 0, high) => 0.25 + 0.7 * self.roughly_below(high + 1),
            (_, low, u64::MAX) => 0.95 - 0.7 * self.roughly_below(low),
            (_, low, high) => self.share_of_range(low, high),
        }
    }

    /// The share of events whose key is less. It rises strictly, between the sampled keys and
    /// beyond them, so that it can measure boxes which are far smaller than the sample can show.
    #[inline]
    pub(super) fn below(&self, key: u64) -> f64 {
        let (position, keys, len) = (self.position(key), &*self.keys, self.keys.len());
        let beyond = |distance: u64| {
            let step = (keys[len - 1] - keys[0]) as f64 / len as f64 + 1.0;
            distance as f64 / (distance as f64 + step)
        };
        let fraction = match position {
            _ if len == 0 => 0.5,
            0 => 1.0 - beyond(keys[0] - key),
            _ if position == len => beyond(key - keys[len - 1]),
            _ => {
                let (before, after) = (keys[position - 1], keys[position]);
                (key - before) as f64 / (after - before) as f64
            }
        };
        (position as f64 + fraction) / (len + 1) as f64
    }

    /// The share of events whose key is no greater.
    #[inline]
    pub(super) fn through(&self, key: u64) -> f64 {
        key.checked_add(1).map_or(1.0, |next| self.below(next))
    }

    /// It reads no more than the sample's own cache lines, of which a wide schema has many.
    #[inline(always)]
    fn roughly_below(&self, key: u64) -> f64 {
        match self.keys.len() {
            SAMPLE_SIZE => count_less(&self.row_starts, key) as f64 / self.row_starts.len() as f64,
            _ => self.below(key),
        }
    }

    /// How many of the sampled keys are less than `key`.
    #[inline(always)]
    fn position(&self, key: u64) -> usize {
        if self.keys.len() < SAMPLE_SIZE {
            return self.keys.partition_point(|&held| held < key);
        }
        // Two rounds of independent comparisons wait for less memory than seven dependent ones.
        let row = count_less(&self.row_starts, key);
        row * ROW + count_less(&self.keys.as_chunks::<ROW>().0[row], key)
    }

    #[inline]
    fn share_of_key(&self, key: u64) -> f64 {
        let position = self.position(key);
        if self.keys.get(position + 2) != Some(&key) {
            return self.rare;
        }
        self.keys[position..].partition_point(|&held| held == key) as f64 / self.keys.len() as f64
    }

    /// Takes the constants to lie as densely within the range as they do around it.
    fn share_of_range(&self, low: u64, high: u64) -> f64 {
        let (start, len) = (self.position(low), self.keys.len());
        let end = self.position(high + 1);
        if end - start >= NEIGHBOURS {
            return 0.9 * (end - start) as f64 / len as f64;
        }
        let (first, last) = (start.saturating_sub(NEIGHBOURS), (end + NEIGHBOURS).min(len) - 1);
        let around = (self.keys[last] - self.keys[first]) as f64 + 1.0;
        (last - first + 1) as f64 / len as f64 * ((high - low + 1) as f64 / around).min(0.9)
    }

    fn count(&mut self, keys: &[u64]) -> Result<(), Shortage> {
        self.counters.resize(COUNTERS, 0)?;
        for &key in keys {
            if self.counted == u16::MAX {
                self.counters.iter_mut().for_each(|count| *count /= 2);
                self.counted /= 2;
            }
            self.counters[counter(key)] += 1;
            self.counted += 1;
        }
        Ok(())
    }

    /// Reservoir sampling.
    #[inline(always)]
    fn offer(&mut self, key: u64, population: usize) -> Result<(), Shortage> {
        self.offered += 1;
        if self.keys.len() == SAMPLE_SIZE {
            let population = self.offered.min((SAMPLE_SIZE + population) as u64);
            let random = self.offered.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let random = (random ^ random >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
            match ((u128::from(random) * u128::from(population)) >> 64) as usize {
                victim @ ..SAMPLE_SIZE => self.keys.remove(victim),
                _ => return Ok(()),
            };
        }
        self.admit(key)
    }

    #[cold]
    fn admit(&mut self, key: u64) -> Result<(), Shortage> {
        if self.keys.len() == ROW {
            self.keys.reserve_exact(SAMPLE_SIZE - ROW)?;
        }
        self.keys.insert(self.position(key), key)?;
        if self.keys.len() == SAMPLE_SIZE {
            self.row_starts = std::array::from_fn(|row| self.keys[(row + 1) * ROW]);
            // One key changes the estimate little.
            if !self.offered.is_multiple_of(16) {
                return Ok(());
            }
        }
        let (mut singles, mut doubles) = (1.0, 0.5);
        for run in self.keys.chunk_by(u64::eq) {
            singles += f64::from(run.len() == 1);
            doubles += f64::from(run.len() == 2);
        }
        // The Good-Turing estimate for a value that was seen once.
        self.rare = f64::min(2.0, 2.0 * doubles / singles) / self.keys.len() as f64;
        Ok(())
    }
}

fn counter(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - COUNTERS.ilog2())) as usize
}

#[inline(always)]
fn count_less<const N: usize>(keys: &[u64; N], key: u64) -> usize {
    keys.iter().filter(|&&held| held < key).count()
}
