//! Sets of intervals. They fit 32 bits, because the static peers take nothing wider.

use fastrand::Rng;

/// Both ends are included. A one-sided predicate has a missing end.
#[derive(Clone, Copy)]
pub struct Interval {
    pub id: u64,
    pub low: Option<i32>,
    pub high: Option<i32>,
}

impl Interval {
    /// For peers with no one-sided intervals: a missing end lies just outside every workload.
    #[inline]
    pub fn ends(&self) -> (i32, i32) {
        (self.low.unwrap_or(-1), self.high.unwrap_or(WIDE + 1))
    }
}

const PAPER: i32 = 1_000_000;
const WIDE: i32 = 1_000_000_000;

#[derive(Clone, Copy)]
pub enum Workload {
    /// The paper's: 128,000 with ends uniform over 0..1,000,000, half of them one-sided.
    Mixed,
    /// The same, all two-sided.
    TwoSided,
    /// 1M over 0..10^9 with lengths uniform up to 20,000, so that about 10 hold a value.
    Narrow,
    /// 1M over 0..10^9 with lengths log-uniform from 1 to 10^8.
    LogUniform,
}

impl Workload {
    pub fn label(self) -> &'static str {
        match self {
            Self::Mixed => "128,000, half one-sided",
            Self::TwoSided => "128,000 two-sided",
            Self::Narrow => "1M narrow",
            Self::LogUniform => "1M log-uniform",
        }
    }

    /// Ids count up from 0.
    pub fn intervals(self) -> Vec<Interval> {
        let mut rng = Rng::with_seed(1);
        let count = if self.domain() == PAPER { 128_000 } else { 1_000_000 };
        let draw = |id| {
            let a = rng.i32(0..=self.domain());
            let b = match self {
                Self::Mixed | Self::TwoSided => rng.i32(0..=PAPER),
                Self::Narrow => a + rng.i32(1..=20_000),
                Self::LogUniform => a + 1e8_f64.powf(rng.f64()) as i32,
            };
            match (self, rng.u8(..4)) {
                (Self::Mixed, 0) => Interval { id, low: None, high: Some(a) },
                (Self::Mixed, 1) => Interval { id, low: Some(a), high: None },
                _ => Interval { id, low: Some(a.min(b)), high: Some(a.max(b)) },
            }
        };
        (0..count).map(draw).collect()
    }

    /// Uniform values to match, enough to take a measurable time.
    pub fn values(self) -> Vec<i32> {
        let mut rng = Rng::with_seed(2);
        let count = match self {
            Self::Mixed | Self::TwoSided => 400,
            Self::Narrow => 400_000,
            Self::LogUniform => 800,
        };
        (0..count).map(|_| rng.i32(0..=self.domain())).collect()
    }

    fn domain(self) -> i32 {
        if matches!(self, Self::Mixed | Self::TwoSided) { PAPER } else { WIDE }
    }
}
