//! The paper's three data sets.

use fastrand::Rng;

/// Bounds and values are uniform over `0..=DOMAIN`.
pub const DOMAIN: i64 = 1_000_000;

/// The values of `sdx_op`.
#[derive(Clone, Copy)]
pub enum Op {
    Lt = 1,
    Le = 2,
    Gt = 3,
    Ge = 4,
    Between = 7,
    GtLt = 8,
    GeLt = 9,
    GtLe = 10,
}

#[derive(Clone, Copy)]
pub struct Predicate {
    pub id: u64,
    pub op: Op,
    pub a: i64,
    pub b: i64,
}

impl Predicate {
    pub fn holds(&self, x: i64) -> bool {
        let Self { a, b, .. } = *self;
        match self.op {
            Op::Lt => x < a,
            Op::Le => x <= a,
            Op::Gt => x > a,
            Op::Ge => x >= a,
            Op::Between => a <= x && x <= b,
            Op::GtLt => a < x && x < b,
            Op::GeLt => a <= x && x < b,
            Op::GtLe => a < x && x <= b,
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
            return Predicate { id, op: [Op::Lt, Op::Le, Op::Gt, Op::Ge][strictness], a, b: 0 };
        }
        let op = [Op::Between, Op::GtLt, Op::GeLt, Op::GtLe][strictness];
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
    pub fn new(mix: Mix, size: usize) -> Self {
        // Matches grow with the size, so fewer searches take as long.
        let searches = (128_000_000 / size).clamp(100, 100_000);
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
