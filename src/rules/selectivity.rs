//! Guesses what share of events a condition lets through.
//!
//! Matching changes nothing, so the events are unknown. They are taken to be spread as the rules'
//! own constants are: a value that most rules name is common, and a range that holds few of the
//! constants is narrow. A bad guess costs time and never an answer.

use super::condition::{Condition, Kind, Member};
use crate::memory::{Array, Budget, Shortage};

/// A fraction of [`ALL`].
pub(super) type Share = u32;

pub(super) const ALL: Share = 1 << 30;

const SAMPLE_SIZE: usize = 64;

/// Fewer sampled constants than this in a range may be there by chance.
const SIGNIFICANT: usize = 4;

fn fraction(part: usize, whole: usize) -> Share {
    (u64::from(ALL) * part as u64 / whole.max(1) as u64).min(ALL.into()) as Share
}

/// A random sample of the constants that one attribute is compared with.
pub(super) struct Sample {
    /// Sorted.
    keys: Array<u64>,
    /// The share of a value too rare to show in `keys`, judged by how many keys repeat.
    typical: Share,
    offered: u64,
}

impl Sample {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { keys: Array::new(budget), typical: 0, offered: 0 }
    }

    pub(super) fn clear(&mut self) {
        self.keys.clear();
        (self.typical, self.offered) = (0, 0);
    }

    pub(super) fn share(&self, condition: Condition, members: &[Member]) -> Share {
        let Condition { low, high, .. } = condition;
        match condition.kind {
            Kind::NotIn => ALL,
            Kind::Within if (low, high) == (0, u64::MAX) => ALL,
            Kind::Unequal => ALL - 1,
            Kind::IsNull => ALL / 2,
            Kind::In => members[condition.members()]
                .iter()
                .fold(0, |sum, member| ALL.min(sum + self.share_of_key(member.key))),
            Kind::Within if low == high => self.share_of_key(low),
            Kind::Within => {
                let (spread, bound) = match (low, high) {
                    (0, bound) | (bound, u64::MAX) => (self.share_of_ray(low, high), bound),
                    _ => (self.share_of_range(low, high), low),
                };
                // A range that covers the whole sample still beats the conditions above, which
                // exclude next to nothing, and one with a bound of its own beats a shared one.
                spread - spread / 8 + self.excess_share_of_key(bound) / 16
            }
        }
    }

    fn positions(&self, low: u64, high: u64) -> std::ops::Range<usize> {
        self.keys.partition_point(|&key| key < low)..self.keys.partition_point(|&key| key <= high)
    }

    fn share_of_key(&self, key: u64) -> Share {
        let from = &self.keys[self.keys.partition_point(|&held| held < key)..];
        match from.get(SIGNIFICANT - 1) == Some(&key) {
            true => fraction(from.partition_point(|&held| held == key), self.keys.len()),
            false => self.typical.max(1),
        }
    }

    fn excess_share_of_key(&self, key: u64) -> Share {
        self.share_of_key(key).saturating_sub(self.typical.max(1))
    }

    /// An open end may hold any number of events, however few constants lie that way.
    fn share_of_ray(&self, low: u64, high: u64) -> Share {
        ALL / 4 + fraction(self.positions(low, high).len(), self.keys.len()) / 4 * 3
    }

    fn share_of_range(&self, low: u64, high: u64) -> Share {
        let (inside, len) = (self.positions(low, high), self.keys.len());
        if inside.len() >= SIGNIFICANT || len == 0 {
            return fraction(inside.len(), len);
        }
        // Take the constants to lie as densely within the range as they do around it.
        let first = inside.start.saturating_sub(SIGNIFICANT);
        let last = (inside.end + SIGNIFICANT).min(len) - 1;
        let around = u128::from(self.keys[last] - self.keys[first]) + 1;
        let width = around.min(u128::from(high - low) + 1);
        (u128::from(fraction(last - first + 1, len)) * width / around).max(1) as Share
    }

    /// Offers a condition's constants to the sample. Their chance is set by the number of `rules`
    /// now stored, so that the sample follows as old rules give way to new ones.
    pub(super) fn observe(
        &mut self,
        condition: Condition,
        members: &[Member],
        rules: usize,
    ) -> Result<(), Shortage> {
        match condition.kind {
            Kind::Within => [condition.low, condition.high]
                .into_iter()
                .take(if condition.low == condition.high { 1 } else { 2 })
                .filter(|&key| condition.low == condition.high || (key != 0 && key != u64::MAX))
                .try_for_each(|key| self.offer(key, rules)),
            Kind::In => members[condition.members()]
                .iter()
                .try_for_each(|member| self.offer(member.key, rules)),
            Kind::Unequal | Kind::NotIn | Kind::IsNull => Ok(()),
        }
    }

    /// Reservoir sampling.
    fn offer(&mut self, key: u64, rules: usize) -> Result<(), Shortage> {
        self.offered += 1;
        if self.keys.len() == SAMPLE_SIZE {
            let population = self.offered.min((SAMPLE_SIZE + rules) as u64);
            let random = self.offered.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let random = (random ^ random >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
            match ((u128::from(random) * u128::from(population)) >> 64) as usize {
                victim @ ..SAMPLE_SIZE => self.keys.remove(victim),
                _ => return Ok(()),
            };
        }
        self.keys.insert(self.keys.partition_point(|&held| held < key), key)?;
        let repeats = self.keys.windows(2).filter(|pair| pair[0] == pair[1]).count();
        self.typical = fraction(repeats, self.keys.len() * self.keys.len() / 2);
        Ok(())
    }
}
