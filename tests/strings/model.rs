//! Random sequences of every call.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeBounds;

use fastrand::Rng;
use streamdex::strings::{KeyRange, StringIndex};
use streamdex::testing::with_scalar;
use streamdex::{Nearest, Number, Order, Wanted};

use crate::{KeyValue, Shape, entries, index_of};

pub struct Pair {
    pub index: StringIndex,
    pub model: BTreeMap<Vec<u8>, u64>,
    pub random: Rng,
    pub shape: Shape,
}

impl Pair {
    /// A fresh key, or often a stored one.
    pub fn key(&mut self) -> Vec<u8> {
        let fresh = (self.shape)(&mut self.random);
        let stored = self.model.range(fresh.clone()..).next().filter(|_| self.random.bool());
        stored.map_or(fresh, |(key, _)| key.clone())
    }

    pub fn grow(&mut self) {
        let (key, value) = (self.key(), self.random.u64(..1 << 32));
        let old = self.model.get(&key).copied();
        let new = match self.random.u8(..3) {
            0 => {
                assert_eq!(self.index.replace(&key, value).unwrap(), old);
                value
            }
            1 => {
                assert_eq!(self.index.insert_new(&key, value).unwrap(), old);
                old.unwrap_or(value)
            }
            _ => {
                assert_eq!(self.index.add(&key, value).unwrap(), old.unwrap_or(0) + value);
                old.unwrap_or(0) + value
            }
        };
        self.model.insert(key, new);
    }

    pub fn shrink(&mut self) {
        let key = self.key();
        assert_eq!(self.index.take(&key), self.model.remove(&key));
    }

    pub fn check_key(&mut self) {
        let key = self.key();
        assert_eq!(self.index.get(&key), self.model.get(&key).copied());
        let key = &key[..];
        for (side, bounds) in [
            (Nearest::Below, (Unbounded, Excluded(key))),
            (Nearest::AtOrBelow, (Unbounded, Included(key))),
            (Nearest::AtOrAbove, (Included(key), Unbounded)),
            (Nearest::Above, (Excluded(key), Unbounded)),
        ] {
            let mut beyond = self.model.range::<[u8], _>(bounds);
            let nearest = if bounds.0 == Unbounded { beyond.next_back() } else { beyond.next() };
            let expected = nearest.map(|(key, &value)| (&key[..], value));
            assert_eq!(self.index.nearest(key, side), expected, "{side:?} {key:?}");
            if side == Nearest::AtOrAbove {
                assert_eq!(self.index.select(self.index.rank(key)), expected);
            }
        }
    }

    pub fn check_range(&mut self, delete: bool) {
        let (mut low, high) = (self.key(), self.key());
        let (low_kind, is_prefix) = (self.random.u8(..3), self.random.bool());
        if is_prefix {
            low.truncate(low.len().saturating_sub(self.random.usize(..10)));
        }
        let (low, high) = (&low[..], &high[..]);
        let (range, bounds) = match low_kind {
            _ if is_prefix => (KeyRange::prefix(low), (Unbounded, Unbounded)),
            0 => ((low..=high).into(), (Included(low), Included(high))),
            1 => (KeyRange::from(..high).above(low), (Excluded(low), Excluded(high))),
            _ => ((low..).into(), (Included(low), Unbounded)),
        };
        let inside = |key: &[u8]| {
            if is_prefix {
                key.starts_with(low)
            } else {
                RangeBounds::<[u8]>::contains::<[u8]>(&bounds, key)
            }
        };
        let selected = self.model.iter().filter(|(key, _)| inside(key));
        let mut expected: Vec<KeyValue> =
            selected.map(|(key, &value)| (key.clone(), value)).collect();

        assert_eq!(self.index.count(range), expected.len() as u64);
        let stats = with_scalar(self.random.bool(), || self.index.stats(range, Wanted::Variance));
        let values = expected.iter().map(|entry| entry.1);
        assert_eq!(stats.sum().unwrap(), Number::U64(values.clone().sum()));
        let squares = values.clone().map(|it| (it as f64 - stats.mean().unwrap()).powi(2));
        let variance =
            (expected.len() > 1).then(|| squares.sum::<f64>() / (expected.len() - 1) as f64);
        let found = stats.variance();
        assert!(found == variance || (found.unwrap() / variance.unwrap() - 1.0).abs() < 1e-9);
        assert_eq!(stats.max(), values.max().map(Number::U64));
        for order in [Order::Ascending, Order::Descending] {
            assert_eq!(entries(&self.index, range, order), expected);
            assert_eq!(paged(&self.index, range, order), expected);
            expected.reverse();
        }
        if delete {
            assert_eq!(self.index.delete_range(range), expected.len() as u64);
            self.model.retain(|key, _| !inside(key));
        }
    }

    pub fn check_batches(&mut self) {
        let keys: Vec<_> = (0..self.random.usize(..40)).map(|_| self.key()).collect();
        let (mut values, mut found) = (vec![7; keys.len()], vec![9; keys.len()]);
        self.index.get_batch(&keys, &mut values, &mut found).unwrap();
        for (position, key) in keys.iter().enumerate() {
            let expected = self.model.get(key).map_or((0, 7), |&value| (1, value));
            assert_eq!((found[position], values[position]), expected);
        }
        if self.random.bool() {
            self.index.insert_batch(&keys, &values).unwrap();
            self.model.extend(keys.into_iter().zip(values));
        } else {
            let stored = keys.iter().filter_map(|key| self.model.remove(key)).count();
            assert_eq!(self.index.delete_batch(&keys), stored as u64);
        }
    }
}

fn paged<'a>(index: &'a StringIndex, mut range: KeyRange<'a>, order: Order) -> Vec<KeyValue> {
    let (mut bytes, mut lengths, mut values, mut all) = ([0; 1000], [0; 50], [0; 50], Vec::new());
    loop {
        let page = index.read(range, order, &mut bytes, &mut lengths, &mut values);
        let mut keys = &bytes[..];
        for (&length, &value) in lengths.iter().zip(&values).take(page.len) {
            all.push((keys.split_off(..length).unwrap().to_vec(), value));
        }
        range = match (page.next, order) {
            (None, _) => return all,
            (Some(next), Order::Ascending) => range.at_or_above(next),
            (Some(next), Order::Descending) => range.at_or_below(next),
        };
    }
}

/// Grows, shrinks key by key, grows again and shrinks range by range.
fn agrees_with_the_model(shape: Shape) {
    for (seed, steps) in (0..20).map(|seed| (seed, 300)).chain([(20, 3_000), (21, 20_000)]) {
        let (index, model) = (index_of([""; 0]), BTreeMap::new());
        let mut pair = Pair { index, model, random: Rng::with_seed(seed), shape };
        for (growth, cuts_ranges) in [(90, false), (5, false), (90, false), (50, true)] {
            for step in 0..steps {
                if pair.random.u8(..100) < growth {
                    pair.grow()
                } else {
                    pair.shrink()
                }
                pair.check_key();
                if step % (steps / 30) == 0 {
                    pair.check_range(cuts_ranges);
                    pair.check_batches();
                    pair.index.validate();
                    assert_eq!(pair.index.len(), pair.model.len() as u64);
                }
            }
        }
    }
}

#[test]
fn short_keys_agree() {
    agrees_with_the_model(crate::short);
}

#[test]
fn paths_agree() {
    agrees_with_the_model(crate::paths);
}

#[test]
fn long_keys_agree() {
    agrees_with_the_model(crate::long);
}
