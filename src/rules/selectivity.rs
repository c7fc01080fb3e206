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
                let bound = if low == 0 { high } else { low };
                let position = self.position(bound);
                let spread = match (low, high) {
                    (0, _) => self.share_of_ray(self.position_after(high, position)),
                    (_, u64::MAX) => self.share_of_ray(self.keys.len() - position),
                    _ => self.share_of_range(low, high, position),
                };
                let excess = self.share_at(bound, position).saturating_sub(self.typical.max(1));
                // A range that covers the whole sample still beats the conditions above, which
                // exclude next to nothing, and one with a bound of its own beats a shared one.
                spread - spread / 8 + excess / 16
            }
        }
    }

    /// How many of the sampled keys are less than `key`.
    fn position(&self, key: u64) -> usize {
        const ROW: usize = SAMPLE_SIZE.isqrt();
        let Ok(rows) = <&[[u64; ROW]; ROW]>::try_from(self.keys.as_chunks().0) else {
            return self.keys.partition_point(|&held| held < key);
        };
        // Two rounds of independent comparisons take half as long as six dependent ones.
        let row = rows[1..].iter().filter(|row| row[0] < key).count();
        row * ROW + rows[row].iter().filter(|&&held| held < key).count()
    }

    /// How many are at most `key`, given that the first `known` are. That is often all of them.
    fn position_after(&self, key: u64, known: usize) -> usize {
        match &self.keys[known..] {
            rest @ [next, ..] if *next <= key => known + rest.partition_point(|&held| held <= key),
            _ => known,
        }
    }

    fn share_of_key(&self, key: u64) -> Share {
        self.share_at(key, self.position(key))
    }

    fn share_at(&self, key: u64, position: usize) -> Share {
        match self.keys.get(position + SIGNIFICANT - 1) == Some(&key) {
            true => fraction(self.position_after(key, position) - position, self.keys.len()),
            false => self.typical.max(1),
        }
    }

    /// An open end may hold any number of events, however few constants lie that way.
    fn share_of_ray(&self, inside: usize) -> Share {
        ALL / 4 + fraction(inside, self.keys.len()) / 4 * 3
    }

    fn share_of_range(&self, low: u64, high: u64, start: usize) -> Share {
        let (inside, len) = (start..self.position_after(high, start), self.keys.len());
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
            Kind::Within => match (condition.low, condition.high) {
                (0, u64::MAX) => Ok(()),
                (0, bound) | (bound, u64::MAX) => self.offer(bound, rules),
                (low, high) if low == high => self.offer(low, rules),
                (low, high) => self.offer(low, rules).and_then(|()| self.offer(high, rules)),
            },
            Kind::In => members[condition.members()]
                .iter()
                .try_for_each(|member| self.offer(member.key, rules)),
            Kind::Unequal | Kind::NotIn | Kind::IsNull => Ok(()),
        }
    }

    /// Reservoir sampling.
    #[inline(always)]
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
        self.admit(key)
    }

    #[cold]
    fn admit(&mut self, key: u64) -> Result<(), Shortage> {
        self.keys.insert(self.position(key), key)?;
        let repeats = self.keys.windows(2).filter(|pair| pair[0] == pair[1]).count();
        self.typical = fraction(repeats, self.keys.len() * self.keys.len() / 2);
        Ok(())
    }
}
