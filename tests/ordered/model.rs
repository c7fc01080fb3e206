//! Seeded sequences of calls, compared with a `BTreeMap`.

use std::collections::BTreeMap;

use fastrand::Rng;
use streamdex::ordered::{Options, OrderedIndex};
use streamdex::{Flow, Nearest, Number, Order, ValueType, Wanted};

#[derive(Clone, Copy, Debug)]
pub enum Keys {
    Dense,
    Sparse,
    Extreme,
    Compound,
    Ascending,
    Descending,
    Series,
}

impl Keys {
    pub const ALL: [Self; 7] = {
        use Keys::*;
        [Dense, Sparse, Extreme, Compound, Ascending, Descending, Series]
    };

    pub fn draw(self, rng: &mut Rng, step: u64, steps: u64) -> u64 {
        match self {
            Self::Dense => rng.u64(..steps),
            Self::Sparse => rng.u64(..),
            Self::Extreme => rng.u64(..steps / 4).wrapping_sub(steps / 8) ^ rng.u64(..2) << 63,
            Self::Compound => rng.u64(..16) << 28 | rng.u64(..4) << 20 | rng.u64(..steps / 8),
            Self::Ascending => step * 3 + rng.u64(..4),
            Self::Descending => u64::MAX - step * 3 - rng.u64(..4),
            Self::Series => rng.u64(..7) << 40 | step,
        }
    }
}

pub struct Trial {
    pub index: OrderedIndex,
    pub model: BTreeMap<u64, u64>,
    rng: Rng,
}

pub fn random_calls_agree_with_the_model(engine: &str) {
    for (seed, keys) in Keys::ALL.into_iter().enumerate() {
        let value_type = [ValueType::U64, ValueType::I64, ValueType::F64][seed % 3];
        let options = Options::new().engine(engine).value_type(value_type).summaries(seed % 2 == 1);
        Trial::new(&options, seed as u64).run(keys, 3000);
    }
}

impl Trial {
    pub fn new(options: &Options, seed: u64) -> Self {
        let index = OrderedIndex::new(options).unwrap();
        Self { index, model: BTreeMap::new(), rng: Rng::with_seed(seed) }
    }

    /// Grows the index, churns it, and drains it, for `steps` calls each.
    pub fn run(&mut self, keys: Keys, steps: u64) {
        for (phase, insertions) in [95, 50, 5].into_iter().enumerate() {
            for step in 0..steps {
                let key = keys.draw(&mut self.rng, phase as u64 * steps + step, steps);
                match self.rng.u32(..100) < insertions {
                    true => self.insert(key),
                    false => self.delete(key, phase == 2),
                }
                if step % (steps / 300) == 0 {
                    self.query(key);
                }
                if step % (steps / 10) == 0 {
                    self.compare_all();
                }
            }
        }
        self.index.clear();
        self.model.clear();
        self.compare_all();
        self.query(0);
    }

    /// Small, so that sums are exact in every type.
    pub fn value(&mut self) -> u64 {
        let number = self.rng.i64(-1000..1000);
        match self.index.value_type() {
            ValueType::I64 => number as u64,
            ValueType::F64 if number % 50 == 0 => f64::NAN.to_bits(),
            ValueType::F64 => (number as f64 / 4.0).to_bits(),
            _ => number.unsigned_abs() << 32 | number as u32 as u64,
        }
    }

    /// Usually a stored key, at or after `key`.
    fn stored_near(&mut self, key: u64) -> u64 {
        let from = if self.rng.bool() { key } else { self.rng.u64(..=key) };
        let stored = self.model.range(from..).chain(&self.model).next().map(|(&key, _)| key);
        stored.unwrap_or(key).wrapping_add([0, 0, 0, 0, 1, u64::MAX][self.rng.usize(..6)])
    }

    /// A range that holds up to about `width` keys.
    fn range_near(&mut self, key: u64, width: usize) -> (u64, u64) {
        let low = self.stored_near(key);
        let end = self.model.range(low..).nth(self.rng.usize(..=width)).map(|(&key, _)| key);
        (low, end.unwrap_or(u64::MAX).saturating_sub(self.rng.u64(..2)))
    }

    fn entries(&self, low: u64, high: u64) -> Vec<(u64, u64)> {
        self.model.range(low..).map(|(&k, &v)| (k, v)).take_while(|&(key, _)| key <= high).collect()
    }

    pub fn insert(&mut self, key: u64) {
        let (key, value) =
            (if self.rng.u8(..10) == 0 { self.stored_near(key) } else { key }, self.value());
        let old = self.model.get(&key).copied();
        match self.rng.u32(..200) {
            0 => {
                let keys: Vec<_> =
                    (0..self.rng.u64(..50)).map(|_| key ^ self.rng.u64(..300)).collect();
                let values: Vec<_> = keys.iter().map(|_| self.value()).collect();
                self.index.insert_batch(&keys, &values).unwrap();
                return self.model.extend(keys.into_iter().zip(values));
            }
            1 => {
                let top = self.model.last_key_value().map_or(0, |(&key, _)| key);
                let keys: Vec<_> =
                    (1..self.rng.u64(1..100)).filter_map(|n| top.checked_add(n)).collect();
                let values: Vec<_> = keys.iter().map(|_| self.value()).collect();
                self.index.append_batch(&keys, &values).unwrap();
                return self.model.extend(keys.into_iter().zip(values));
            }
            2..20 => {
                assert_eq!(self.index.insert_new(key, value).unwrap(), old);
                self.model.entry(key).or_insert(value);
                return;
            }
            20..40 if self.index.value_type() != ValueType::F64 => {
                let sum = old.unwrap_or(0).wrapping_add(value);
                assert_eq!(self.index.add(key, value).unwrap(), sum);
                self.model.insert(key, sum);
                return;
            }
            40..80 => assert_eq!(self.index.replace(key, value).unwrap(), old),
            _ => self.index.insert(key, value).unwrap(),
        }
        self.model.insert(key, value);
    }

    pub fn delete(&mut self, key: u64, draining: bool) {
        let key = self.stored_near(key);
        match self.rng.u32(..200) {
            0..2 => {
                let width = if draining { self.model.len() / 8 } else { 70 };
                let (low, high) = self.range_near(key, width);
                let doomed = self.entries(low, high);
                assert_eq!(self.index.delete_range(low..=high), doomed.len() as u64);
                doomed.iter().for_each(|(key, _)| _ = self.model.remove(key));
            }
            2 => {
                let keys: Vec<_> = (0..self.rng.u64(..40)).map(|_| self.stored_near(key)).collect();
                let stored = keys.iter().filter_map(|key| self.model.remove(key)).count();
                assert_eq!(self.index.delete_batch(&keys), stored as u64);
            }
            3..100 => assert_eq!(self.index.take(key), self.model.remove(&key)),
            _ => assert_eq!(self.index.delete(key), self.model.remove(&key).is_some()),
        }
    }

    pub fn query(&mut self, key: u64) {
        let keys: Vec<_> = (0..self.rng.u64(..40)).map(|_| self.stored_near(key)).collect();
        let (mut values, mut found) = (vec![7; keys.len()], vec![9; keys.len()]);
        self.index.get_batch(&keys, &mut values, &mut found).unwrap();
        for (at, key) in keys.iter().enumerate() {
            let stored = self.model.get(key).copied();
            assert_eq!(self.index.get(*key), stored);
            assert_eq!((found[at], values[at]), (stored.is_some().into(), stored.unwrap_or(7)));
        }

        let key = self.stored_near(key);
        let (index, model) = (&self.index, &self.model);
        for (side, expected) in [
            (Nearest::Below, model.range(..key).next_back()),
            (Nearest::AtOrBelow, model.range(..=key).next_back()),
            (Nearest::AtOrAbove, model.range(key..).next()),
            (Nearest::Above, model.range(key..).find(|&(&stored, _)| stored > key)),
        ] {
            assert_eq!(index.nearest(key, side), expected.map(|(&k, &v)| (k, v)), "{side:?} {key}");
        }
        let rank = model.range(..key).count() as u64;
        assert_eq!(index.rank(key), rank);
        assert_eq!(index.select(rank), index.nearest(key, Nearest::AtOrAbove));

        let width = [3, 60, self.model.len() / 4][self.rng.usize(..3)];
        let (low, high) = self.range_near(key, width);
        self.compare_range(low, high);
    }

    pub fn compare_all(&mut self) {
        self.index.validate();
        assert_eq!(self.index.len(), self.model.len() as u64);
        self.compare_range(0, u64::MAX);
    }

    fn compare_range(&mut self, low: u64, high: u64) {
        let mut expected = self.entries(low, high);
        assert_eq!(self.index.count(low..=high), expected.len() as u64);
        self.compare_stats(low, high, &expected);
        for order in [Order::Ascending, Order::Descending] {
            let (mut walked, stop) = (Vec::new(), self.rng.usize(1..=2 * expected.len() + 1));
            let flow = self.index.walk(low..=high, order, |key, value| {
                walked.push((key, value));
                if walked.len() == stop { Flow::Break(()) } else { Flow::Continue(()) }
            });
            assert_eq!(walked, expected[..stop.min(expected.len())]);
            assert_eq!(flow.is_break(), stop <= expected.len());
            assert_eq!(self.read_pages(low, high, order), expected);
            expected.reverse();
        }
    }

    fn read_pages(&mut self, mut low: u64, mut high: u64, order: Order) -> Vec<(u64, u64)> {
        let capacity = self.rng.usize(1..200);
        let (mut keys, mut values, mut entries) =
            (vec![0; capacity], vec![0; capacity], Vec::new());
        loop {
            let page = self.index.read(low..=high, order, &mut keys, &mut values);
            entries.extend(keys.iter().copied().zip(values.iter().copied()).take(page.len));
            match (page.next, order) {
                (Some(next), Order::Ascending) => low = next,
                (Some(next), Order::Descending) => high = next,
                (None, _) => return entries,
            }
            assert_eq!(page.len, capacity);
        }
    }

    fn compare_stats(&self, low: u64, high: u64, entries: &[(u64, u64)]) {
        let exact = |number: Number| match number {
            Number::U64(number) => Some(i128::from(number) * 4),
            Number::I64(number) => Some(i128::from(number) * 4),
            Number::F64(number) => (!number.is_nan()).then_some((number * 4.0) as i128),
            _ => unreachable!(),
        };
        let value_type = self.index.value_type();
        let quarters: Vec<_> =
            entries.iter().filter_map(|e| exact(value_type.number(e.1))).collect();
        let sum: i128 = quarters.iter().sum();
        let (n, squares) =
            (quarters.len() as i128, quarters.iter().map(|it| it * it).sum::<i128>());
        let variance =
            (n > 1).then(|| (n * squares - sum * sum) as f64 / (16 * n * (n - 1)) as f64);
        let found = self.index.stats(low..=high, Wanted::Variance).variance();
        assert!(found == variance || (found.unwrap() / variance.unwrap() - 1.0).abs() < 1e-9);
        for wanted in [Wanted::Totals, Wanted::All] {
            let stats = self.index.stats(low..=high, wanted);
            assert_eq!(stats.count(), quarters.len() as u64);
            assert_eq!(exact(stats.sum().unwrap()), Some(sum));
            assert_eq!(
                stats.mean(),
                quarters.first().map(|_| sum as f64 / 4.0 / quarters.len() as f64)
            );
            let extremes = [quarters.iter().min(), quarters.iter().max()];
            let expected =
                extremes.map(|extreme| extreme.copied().filter(|_| wanted == Wanted::All));
            assert_eq!([stats.min(), stats.max()].map(|extreme| extreme.and_then(exact)), expected);
        }
    }
}
