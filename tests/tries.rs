//! What is particular to the tries: key patterns that reach every kind of node, and their memory.
//! The tests in `ordered/` cover what all engines share.

use std::collections::BTreeMap;

use fastrand::Rng;
use streamdex::ordered::{Options, OrderedIndex, engine_names};
use streamdex::testing::{with_allocations, with_scalar};
use streamdex::{ErrorKind, Flow, Nearest, Number, Order, Wanted};

/// Each is the bits that vary among the keys of one test.
const PATTERNS: [u64; 10] = [
    0xFF,
    0xFFF,
    0x3_FFFF,
    0xFF3F,
    0xFF_FF00,
    0x3F_0000_01FF,
    0x0303_0303_0303_0303,
    0x8181_0000_0081_81FF,
    0xFF00_0000_0000_001F,
    u64::MAX,
];

fn create(engine: &str) -> OrderedIndex {
    OrderedIndex::new(&Options::new().engine(engine)).unwrap()
}

fn filled(keys: impl IntoIterator<Item = u64>) -> OrderedIndex {
    let mut index = create("trie");
    keys.into_iter().for_each(|key| index.insert(key, key).unwrap());
    index.validate();
    index
}

fn random_keys(len: usize) -> Vec<u64> {
    let mut rng = Rng::with_seed(1);
    (0..len).map(|_| rng.u64(..)).collect()
}

/// An index beside its model.
struct Trial {
    index: OrderedIndex,
    model: BTreeMap<u64, u64>,
    rng: Rng,
    pattern: u64,
    base: u64,
}

impl Trial {
    fn new(engine: &str, pattern: u64, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let base = [0, u64::MAX, rng.u64(..)][seed as usize % 3];
        Self { index: create(engine), model: BTreeMap::new(), rng, pattern, base }
    }

    /// A key of the pattern, or now and then one that leaves it at a single bit.
    fn key(&mut self) -> u64 {
        let stray = if self.rng.u8(..) == 0 { 1 << self.rng.u32(..64) } else { 0 };
        self.base ^ self.rng.u64(..) & self.pattern ^ stray
    }

    fn stored_key(&mut self) -> u64 {
        let key = self.key();
        self.model.range(key..).next().map_or(key, |(&stored, _)| stored)
    }

    /// A range of up to `len` keys, whose ends may lie a little off the stored ones.
    fn range(&mut self, len: usize) -> (u64, u64) {
        let low = self.stored_key();
        let high = self
            .model
            .range(low..)
            .take(self.rng.usize(1..=len))
            .last()
            .map_or(low, |(&key, _)| key);
        let [below, above] = [(); 2].map(|()| self.rng.u64(..) >> self.rng.u32(54..64) >> 1);
        (low.saturating_sub(below), high.saturating_add(above))
    }

    fn change(&mut self, inserts_in_100: u8) {
        if self.rng.u8(..100) < inserts_in_100 {
            let (key, value) = (self.key(), self.rng.u64(..1 << 40));
            assert_eq!(self.index.replace(key, value).unwrap(), self.model.insert(key, value));
        } else if self.rng.u8(..) > 2 {
            let key = if self.rng.u8(..8) == 0 { self.key() } else { self.stored_key() };
            assert_eq!(self.index.take(key), self.model.remove(&key));
        } else {
            let (low, high) = self.range(self.model.len() / 16 + 1);
            self.delete_range(low, high);
        }
    }

    fn delete_range(&mut self, low: u64, high: u64) {
        let doomed: Vec<u64> = self.model.range(low..=high).map(|(&key, _)| key).collect();
        assert_eq!(self.index.delete_range(low..=high), doomed.len() as u64);
        doomed.iter().for_each(|key| _ = self.model.remove(key));
    }

    fn check(&mut self) {
        self.index.validate();
        let keys = [(); 20].map(|()| if self.rng.bool() { self.key() } else { self.stored_key() });
        let (low, high) = self.range(2000);
        let Self { index, model, .. } = self;

        let (mut values, mut found) = ([0; 20], [0; 20]);
        index.get_batch(&keys, &mut values, &mut found).unwrap();
        for (at, key) in keys.into_iter().enumerate() {
            let entry = |(&key, &value): (&u64, &u64)| (key, value);
            assert_eq!(index.get(key), model.get(&key).copied());
            assert_eq!((found[at] == 1).then_some(values[at]), index.get(key));
            assert_eq!(
                index.nearest(key, Nearest::Below),
                model.range(..key).next_back().map(entry)
            );
            assert_eq!(
                index.nearest(key, Nearest::AtOrAbove),
                model.range(key..).next().map(entry)
            );
        }

        let mut expected: Vec<_> =
            model.range(low..=high).map(|(&key, &value)| (key, value)).collect();
        assert_eq!(index.count(low..=high), expected.len() as u64);
        assert_eq!(index.select(index.rank(low)), index.nearest(low, Nearest::AtOrAbove));
        let sum = expected.iter().map(|entry| entry.1).sum();
        assert_eq!(index.stats(low..=high, Wanted::Totals).sum().unwrap(), Number::U64(sum));
        for order in [Order::Ascending, Order::Descending] {
            let mut walked = Vec::new();
            let _ = index.walk(low..=high, order, |key, value| {
                walked.push((key, value));
                Flow::Continue(())
            });
            assert_eq!(walked, expected);
            expected.reverse();
        }
    }

    /// Grows, churns and shrinks.
    fn run(mut self, changes: usize) {
        for inserts_in_100 in [100, 60, 5, 0] {
            for change in 1..=changes {
                self.change(inserts_in_100);
                if change % (changes / 10) == 0 || self.model.len() < 4 && change % 16 == 0 {
                    self.check();
                }
            }
        }
    }
}

#[test]
fn the_trie_agrees_with_a_model_on_every_pattern() {
    for (seed, pattern) in (0..).zip(PATTERNS) {
        with_scalar(true, || Trial::new("trie", pattern, seed + 1)).run(1000);
        Trial::new("trie", pattern, seed).run(30_000);
    }
}

#[test]
fn the_published_tries_agree_with_a_model_on_every_pattern() {
    let names = engine_names().map(|name| name.to_string());
    for engine in names.filter(|name| name.ends_with("-trie")) {
        (0..)
            .zip(PATTERNS)
            .for_each(|(seed, pattern)| Trial::new(&engine, pattern, seed).run(1500));
    }
}

#[test]
fn the_trie_agrees_with_a_model_on_ascending_series_that_expire() {
    for (series, stride) in [(1, 1), (1, 1000), (40, 3), (300, 1 << 20)] {
        let mut trial = Trial::new("trie", 0x1FF_0000_FFFF, 0);
        for tick in 0..40_000 / series {
            for base in (0..series).map(|sensor| sensor << 32) {
                let key = base + tick * stride + trial.rng.u64(..stride);
                assert_eq!(trial.index.replace(key, tick).unwrap(), trial.model.insert(key, tick));
                if trial.rng.u64(..4000 / series) == 0 {
                    trial.delete_range(base, base + tick * stride / 2);
                }
            }
            if tick % (4000 / series) == 0 {
                trial.check();
            }
        }
    }
}

#[test]
fn a_loaded_trie_agrees_with_a_model_on_every_pattern() {
    for (seed, pattern) in (0..).zip(PATTERNS) {
        let mut trial = Trial::new("trie", pattern, seed);
        trial.model = (0..10_000).map(|value| (trial.key(), value)).collect();
        let (keys, values): (Vec<u64>, Vec<u64>) = trial.model.clone().into_iter().unzip();
        trial.index.append_batch(&keys, &values).unwrap();
        trial.check();
        trial.run(100);
    }
}

#[test]
fn a_branch_passes_through_every_size_in_both_directions() {
    let mut index = create("trie");
    let mut digits: Vec<u64> = (0..256).collect();
    Rng::with_seed(2).shuffle(&mut digits);
    for &digit in &digits {
        (0..64).for_each(|low| index.insert(digit << 8 | low, digit).unwrap());
        index.validate();
    }
    Rng::with_seed(3).shuffle(&mut digits);
    for &digit in &digits {
        assert_eq!(index.get(digit << 8 | 63), Some(digit));
        assert_eq!(index.delete_range(digit << 8..(digit + 1) << 8), 64);
        index.validate();
    }
    assert_eq!(index.bytes(), create("trie").bytes());
}

#[test]
fn a_failed_insert_changes_nothing_and_deletion_needs_no_memory() {
    for pattern in PATTERNS {
        let mut trial = Trial::new("trie", pattern, 2);
        let mut failures = 0;
        for _ in 0..5000 {
            let key = trial.key();
            if let (Err(error), _) = with_allocations(0, || trial.index.insert(key, 7)) {
                assert_eq!(error.kind(), ErrorKind::NoMemory);
                trial.check();
                assert_eq!(trial.index.len(), trial.model.len() as u64);
                trial.index.insert(key, 7).unwrap();
                failures += 1;
            }
            trial.model.insert(key, 7);
        }
        assert!(failures > 3);
        with_allocations(0, || (0..3000).for_each(|_| trial.change(0)));
        trial.check();
    }
}

#[test]
fn the_trie_stores_only_what_keys_do_not_share() {
    // These sizes end just short of a step in the arena's growth.
    assert!(filled(0..980_000).bytes() < 980_000 * 9);
    assert!(filled(random_keys(440_000)).bytes() < 440_000 * 20);
    assert!(filled([]).bytes() < 1024 && filled([5]).bytes() < 1024);
}

#[test]
fn the_trie_gives_memory_back_when_it_thins_out() {
    for mut keys in [random_keys(100_000), (0..100_000).collect()] {
        let mut index = filled(keys.iter().copied());
        Rng::with_seed(4).shuffle(&mut keys);
        // At worst a leaf is half full, and the arena keeps over twice what it uses.
        for left in [10_000, 1000, 100] {
            let before = index.bytes();
            keys.drain(left..).for_each(|key| assert!(index.delete(key)));
            index.validate();
            assert!(
                index.bytes() < before && index.bytes() < 96 * left + 1024,
                "{} for {left}",
                index.bytes()
            );
        }
    }
}

#[test]
#[cfg(feature = "published")]
fn the_naive_trie_meets_its_cap_on_sparse_keys_only() {
    let cap = 4 << 20;
    let mut index = OrderedIndex::new(&Options::new().engine("naive-trie").max_bytes(cap)).unwrap();
    let error = random_keys(1000).into_iter().find_map(|key| index.insert(key, 0).err()).unwrap();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("memory cap") && index.bytes() <= cap);
    index.validate();

    index.clear();
    (0..100_000).for_each(|key| index.insert(key, 0).unwrap());
}
