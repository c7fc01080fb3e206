//! The hybrid paper's three data sets.

use fastrand::Rng;

use crate::library::header::*;

/// Bounds and values are uniform over `0..=DOMAIN`.
pub const DOMAIN: i64 = 1_000_000;

#[derive(Clone, Copy)]
pub struct Predicate {
    pub id: u64,
    pub op: sdx_op,
    pub a: i64,
    pub b: i64,
}

impl Predicate {
    /// Its lower and upper bound, strict or not. A missing one is the least or greatest number.
    pub fn ends(&self) -> [i64; 2] {
        match self.op {
            SDX_LT | SDX_LE => [i64::MIN, self.a],
            SDX_GT | SDX_GE => [self.a, i64::MAX],
            _ => [self.a, self.b],
        }
    }

    pub fn holds(&self, x: i64) -> bool {
        let Self { a, b, .. } = *self;
        match self.op {
            SDX_LT => x < a,
            SDX_LE => x <= a,
            SDX_GT => x > a,
            SDX_GE => x >= a,
            SDX_BETWEEN => a <= x && x <= b,
            SDX_GT_LT => a < x && x < b,
            SDX_GE_LT => a <= x && x < b,
            SDX_GT_LE => a < x && x <= b,
            _ => unreachable!("no other is drawn"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mix {
    TwoSided,
    Half,
    OneSided,
}

impl Mix {
    pub const ALL: [Self; 3] = [Self::TwoSided, Self::Half, Self::OneSided];

    pub fn label(self) -> &'static str {
        match self {
            Self::TwoSided => "all two-sided",
            Self::Half => "half and half",
            Self::OneSided => "all one-sided",
        }
    }

    fn draw(self, id: u64, rng: &mut Rng) -> Predicate {
        let (a, b, strictness) = (rng.i64(0..=DOMAIN), rng.i64(0..=DOMAIN), rng.usize(..4));
        if self == Self::OneSided || (self == Self::Half && id.is_multiple_of(2)) {
            return Predicate { id, op: [SDX_LT, SDX_LE, SDX_GT, SDX_GE][strictness], a, b: 0 };
        }
        let op = [SDX_BETWEEN, SDX_GT_LT, SDX_GE_LT, SDX_GT_LE][strictness];
        Predicate { id, op, a: a.min(b), b: a.max(b) }
    }
}

/// What every engine is given.
pub struct Data {
    /// Ids count up from 0.
    pub predicates: Vec<Predicate>,
    pub values: Vec<i64>,
    /// Every id, in random order.
    pub deletions: Vec<u64>,
}

impl Data {
    pub fn new(mix: Mix, size: usize, shrink: usize) -> Self {
        // Matches grow with the size, so fewer searches take as long.
        let searches = ((128_000_000 / size).min(100_000) / shrink).max(100);
        let mut rng = Rng::with_seed(1);
        let mut deletions: Vec<u64> = (0..size as u64).collect();
        let predicates = deletions.iter().map(|&id| mix.draw(id, &mut rng)).collect();
        rng.shuffle(&mut deletions);
        Self { predicates, deletions, values: (0..searches).map(|_| rng.i64(0..=DOMAIN)).collect() }
    }

    /// The right answer, in ascending order.
    pub fn matches(&self, x: i64) -> impl Iterator<Item = u64> {
        self.predicates.iter().filter(move |test| test.holds(x)).map(|test| test.id)
    }
}
