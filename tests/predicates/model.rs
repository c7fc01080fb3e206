//! Seeded sequences of calls, compared with a list that is tested one predicate at a time.

use std::fmt::Debug;

use fastrand::Rng;
use streamdex::predicates::{Attribute, Op, Options, Predicate, PredicateIndex};
use streamdex::testing::with_allocations;
use streamdex::{ErrorKind, Flow};

pub const OPS: [Op; 10] = {
    use Op::*;
    [Lt, Le, Gt, Ge, Eq, Ne, Between, GtLt, GeLt, GtLe]
};

pub trait Value: Attribute + PartialOrd + Debug {
    /// The next value up, or this one if it is the greatest.
    fn up(self) -> Self;
    fn down(self) -> Self;
}

impl Value for i64 {
    fn up(self) -> Self {
        self.saturating_add(1)
    }

    fn down(self) -> Self {
        self.saturating_sub(1)
    }
}

impl Value for f64 {
    fn up(self) -> Self {
        self.next_up()
    }

    fn down(self) -> Self {
        self.next_down()
    }
}

pub fn holds<T: Value>(Predicate { op, a, b }: Predicate<T>, x: T) -> bool {
    match op {
        Op::Lt => x < a,
        Op::Le => x <= a,
        Op::Gt => x > a,
        Op::Ge => x >= a,
        Op::Eq => x == a,
        Op::Ne => x != a,
        Op::Between => a <= x && x <= b,
        Op::GtLt => a < x && x < b,
        Op::GeLt => a <= x && x < b,
        Op::GtLe => a < x && x <= b,
        _ => unreachable!(),
    }
}

/// The least value in a range that satisfies a predicate is the range's start, or next to `a`.
fn holds_somewhere<T: Value>(predicate: Predicate<T>, low: T, high: T) -> bool {
    let candidates = [low, predicate.a, predicate.a.up()];
    candidates.into_iter().any(|x| low <= x && x <= high && holds(predicate, x))
}

pub fn sorted(mut ids: Vec<u64>) -> Vec<u64> {
    ids.sort_unstable();
    ids
}

pub fn matches<T: Value>(index: &PredicateIndex, x: T) -> Vec<u64> {
    let mut ids = Vec::new();
    let flow = index.match_each(x, |run| {
        assert!(!run.is_empty());
        ids.extend(run);
        Flow::Continue(())
    });
    assert!(flow.unwrap().is_continue());
    sorted(ids)
}

/// Draws a pair of bounds in either order, given the number of the step.
pub type Bounds<T> = fn(&mut Rng, i64) -> (T, T);

pub const INTEGER_BOUNDS: [Bounds<i64>; 9] = [
    |rng, _| (rng.i64(-10..10), rng.i64(-10..10)),
    |rng, _| (rng.i64(0..1_000_000), rng.i64(0..1_000_000)),
    |rng, _| (rng.i64(..), rng.i64(..)),
    |rng, _| (i64::MAX.wrapping_add(rng.i64(-3..5)), i64::MAX.wrapping_add(rng.i64(-3..5))),
    |rng, _| {
        let low = rng.i64(-50_000..50_000);
        (low, low + (rng.i64(0..4096) >> rng.u32(..12)))
    },
    |rng, step| (step * 5, step * 5 + rng.i64(0..150)),
    |_, step| (-step, step),
    // Most share an upper half with their neighbours, and now and then one does not.
    |rng, _| {
        let low = rng.i64(0..4 << 32);
        (low, low + (rng.i64(0..1 << 33) >> rng.u32(..24)))
    },
    // On both sides of the greatest bounds that the table of ids holds in its short form.
    |rng, _| {
        let edge = rng.choice([-1 << 43, 1 << 43]).unwrap();
        (edge + rng.i64(-40..40), rng.choice([edge, 0]).unwrap() + rng.i64(-40..40))
    },
];

pub const DOUBLE_BOUNDS: [Bounds<f64>; 3] = [
    |rng, _| {
        let special =
            [f64::NEG_INFINITY, f64::MIN, -1.0, -5e-324, -0.0, 0.0, 5e-324, 1.0, f64::INFINITY];
        (rng.choice(special).unwrap(), rng.choice(special).unwrap())
    },
    |rng, _| (rng.f64() * 200.0 - 100.0, rng.f64() * 200.0 - 100.0),
    |rng, _| {
        let low = rng.f64() * 2.0 - 1.0;
        (low, low + rng.f64() / 100.0)
    },
];

pub fn random_integer_calls_agree_with_the_model(engine: &str) {
    for (seed, bounds) in INTEGER_BOUNDS.into_iter().enumerate() {
        Trial::new(&Options::new().engine(engine), bounds, seed as u64).run(900);
    }
}

pub fn random_double_calls_agree_with_the_model(engine: &str) {
    for (seed, bounds) in DOUBLE_BOUNDS.into_iter().enumerate() {
        Trial::new(&Options::new().engine(engine), bounds, seed as u64).run(900);
    }
}

pub struct Trial<T> {
    pub index: PredicateIndex,
    pub model: Vec<(u64, Predicate<T>)>,
    pub bounds: Bounds<T>,
    rng: Rng,
    step: i64,
    /// Whether ids come from one counter, as opposed to three that lie far apart.
    counts_ids: bool,
    /// The step at which that counter's upper half changes.
    carry_at: u64,
}

impl<T: Value> Trial<T> {
    pub fn new(options: &Options, bounds: Bounds<T>, seed: u64) -> Self {
        let index = PredicateIndex::new(T::TYPE, options).unwrap();
        Self {
            index,
            model: Vec::new(),
            bounds,
            rng: Rng::with_seed(seed),
            step: 0,
            counts_ids: seed % 2 == 1,
            carry_at: 700 + seed * seed,
        }
    }

    /// Grows the index, churns it, and drains it, for `steps` calls each.
    pub fn run(&mut self, steps: usize) {
        for insertions in [95, 50, 2] {
            for step in 0..steps {
                if self.rng.u32(..100) < insertions {
                    let (id, predicate) = self.draw();
                    assert!(self.index.insert(id, predicate).unwrap());
                    self.model.push((id, predicate));
                } else {
                    self.delete_one();
                }
                if step % 4 == 0 {
                    self.replace_one();
                }
                if step % (steps / 30) == 0 {
                    self.query();
                }
                if step % (steps / 6) == 0 {
                    self.compare_all();
                }
            }
        }
        self.index.clear();
        self.model.clear();
        self.compare_all();
    }

    /// A new id, and a predicate that is usually two-sided.
    pub fn draw(&mut self) -> (u64, Predicate<T>) {
        self.step += 1;
        let (a, b) = self.ordered_bounds();
        let op = if self.rng.bool() { self.rng.usize(6..10) } else { self.rng.usize(..10) };
        // Each of these is one to one, and together they reach 0 and u64::MAX.
        let step = self.step as u64 - 1;
        let id = [step / 3, !(step / 3), (step / 3 + 1) << 32][step as usize % 3];
        let id = if self.counts_ids { (8 << 32) - self.carry_at + step } else { id };
        (id, Predicate::new(OPS[op], a, if op < 6 { T::default() } else { b }))
    }

    pub fn delete_one(&mut self) {
        if !self.model.is_empty() {
            let (id, predicate) = self.model.swap_remove(self.rng.usize(..self.model.len()));
            assert_eq!(self.index.insert(id, predicate), Ok(false));
            assert!(self.index.delete(id));
            assert!(!self.index.delete(id));
        }
    }

    /// Half the time there is no memory at all, even to put the old predicate back.
    pub fn replace_one(&mut self) {
        let (unused_id, new) = self.draw();
        let at = self.rng.usize(..=self.model.len());
        let (id, old) = self.model.get(at).map_or((unused_id, None), |it| (it.0, Some(it.1)));
        let allowed = [0, 0, 1, usize::MAX][self.rng.usize(..4)];
        match with_allocations(allowed, || self.index.replace(id, new)).0 {
            Ok(replaced) => {
                assert_eq!(replaced, old);
                self.model.splice(at..at + usize::from(old.is_some()), [(id, new)]);
            }
            Err(error) => {
                assert_eq!((error.kind(), self.index.get(id)), (ErrorKind::NoMemory, Ok(old)))
            }
        }
    }

    pub fn compare_all(&mut self) {
        self.index.validate();
        assert_eq!(sorted(self.index.ids().collect()), self.expected(|_| true));
        for &(id, predicate) in &self.model {
            assert_eq!(self.index.get(id), Ok(Some(predicate)));
        }
        self.query();
    }

    fn ordered_bounds(&mut self) -> (T, T) {
        let (a, b) = (self.bounds)(&mut self.rng, self.step);
        if a <= b { (a, b) } else { (b, a) }
    }

    /// Usually at or next to a stored bound.
    fn value(&mut self) -> T {
        let fresh = self.ordered_bounds().1;
        let Some(&(_, Predicate { a, b, .. })) = self.rng.choice(&self.model) else { return fresh };
        self.rng.choice([a, a.up(), a.down(), b, b.up(), b.down(), fresh]).unwrap()
    }

    fn expected(&self, test: impl Fn(Predicate<T>) -> bool) -> Vec<u64> {
        sorted(self.model.iter().filter(|entry| test(entry.1)).map(|entry| entry.0).collect())
    }

    pub fn query(&mut self) {
        let values: Vec<_> = (0..6).map(|_| self.value()).collect();
        let (mut ids, mut offsets) = (vec![0; 6 * self.model.len()], [9; 7]);
        let total = self.index.match_batch(&values, &mut ids, &mut offsets).unwrap();
        assert_eq!((offsets[0], offsets[6]), (0, total));
        for (at, &x) in values.iter().enumerate() {
            let expected = self.expected(|predicate| holds(predicate, x));
            assert_eq!(matches(&self.index, x), expected, "at {x:?}");
            assert_eq!(sorted(ids[offsets[at]..offsets[at + 1]].to_vec()), expected);
            assert_eq!(self.index.count(x), Ok(expected.len() as u64));

            let mut whole = vec![0; expected.len()];
            assert_eq!(self.index.match_into(x, &mut whole), Ok(expected.len()));
            assert_eq!(sorted(whole), expected);
            let mut short = vec![0; expected.len() / 2];
            assert_eq!(self.index.match_into(x, &mut short), Ok(expected.len()));
            assert!(short.iter().all(|id| expected.binary_search(id).is_ok()));
            let mut calls = 0;
            let stopped = self
                .index
                .match_each(x, |_| {
                    calls += 1;
                    Flow::Break(())
                })
                .unwrap()
                .is_break();
            assert_eq!((stopped, calls), (!expected.is_empty(), expected.len().min(1)));
        }
        for (low, high) in
            [(values[0], values[1]), (values[1], values[0]), (values[2], values[2].up())]
        {
            let total = self.index.overlap_into(low, high, &mut ids).unwrap();
            let expected = self.expected(|predicate| holds_somewhere(predicate, low, high));
            assert_eq!(sorted(ids[..total].to_vec()), expected, "over {low:?}..={high:?}");
        }
        let (x, y) = (values[3], values[4]);
        let wide = if x <= y { (x, y) } else { (y, x) };
        for ranges in [[(x, x), (x.down(), x.up())], [wide, (y, y)], [(y, x), (x, y)]] {
            let (lows, highs) = (ranges.map(|it| it.0), ranges.map(|it| it.1));
            self.index.overlap_batch(&lows, &highs, &mut ids, &mut offsets[..3]).unwrap();
            for (at, (low, high)) in ranges.into_iter().enumerate() {
                let expected = self.expected(|predicate| holds_somewhere(predicate, low, high));
                assert_eq!(sorted(ids[offsets[at]..offsets[at + 1]].to_vec()), expected);
            }
        }
    }
}
