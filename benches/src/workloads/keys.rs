//! Sets of distinct keys, in their order of arrival.

use std::collections::HashSet;

use fastrand::Rng;

#[derive(Clone, Copy)]
pub enum Keys {
    /// Uniform over 64 bits.
    Random,
    /// Linear Road's {expressway:4, direction:1, segment:7, vehicle:20}, each field uniform.
    Compound,
    /// `0..count`, shuffled.
    Dense,
    /// Timestamps: in order, 1 to 1,000 apart.
    Ascending,
    /// The readings of this many sensors, each as likely as any other to be next.
    Series(u64),
    /// As 500 series, but each sensor counts its own readings, so its keys are dense.
    Counted,
    /// As 50,000 series, of which 20 have nine readings in ten.
    Skewed,
    /// As 500 series, but one reading in ten is overtaken by up to 2,000 others.
    Late,
}

impl Keys {
    pub fn name(self) -> String {
        match self {
            Self::Random => "random".into(),
            Self::Compound => "compound".into(),
            Self::Dense => "dense".into(),
            Self::Ascending => "ascending".into(),
            Self::Series(sensors) => format!("in {sensors} series"),
            Self::Counted => "in counted series".into(),
            Self::Skewed => "in skewed series".into(),
            Self::Late => "in late series".into(),
        }
    }

    pub fn generate(self, count: usize) -> Vec<u64> {
        let mut rng = Rng::with_seed(count as u64);
        let mut seen = HashSet::new();
        match self {
            Self::Random => (0..count).map(|_| rng.u64(..u64::MAX)).collect(),
            Self::Compound => {
                let draw = || rng.u64(..32) << 27 | rng.u64(..100) << 20 | rng.u64(..1 << 20);
                std::iter::repeat_with(draw).filter(|&key| seen.insert(key)).take(count).collect()
            }
            Self::Dense => super::shuffled(0..count as u64, count as u64),
            Self::Ascending => {
                std::iter::successors(Some(1 << 50), |time| Some(time + rng.u64(1..=1000)))
                    .take(count)
                    .collect()
            }
            Self::Series(sensors) => readings(count, &mut rng, |rng| rng.u64(..sensors)),
            Self::Counted => {
                let mut latest = Vec::from_iter((0..500).map(|sensor| sensor << 44));
                let read = || {
                    let key = &mut latest[rng.usize(..500)];
                    *key += 1;
                    *key
                };
                std::iter::repeat_with(read).take(count).collect()
            }
            Self::Skewed => readings(count, &mut rng, |rng| match rng.u8(..10) {
                0 => rng.u64(..50_000),
                _ => rng.u64(..20) * 2500,
            }),
            Self::Late => {
                let mut turns = Vec::from_iter((0..).zip(Self::Series(500).generate(count)));
                for (turn, _) in &mut turns {
                    *turn += if rng.u8(..10) == 0 { rng.u64(1..=2000) } else { 0 };
                }
                turns.sort_unstable();
                turns.into_iter().map(|(_, key)| key).collect()
            }
        }
    }
}

/// Keys of {sensor:20, time:44}. All sensors share a clock, which rises by 1 to 1,000 a reading.
fn readings(count: usize, rng: &mut Rng, sensor: impl Fn(&mut Rng) -> u64) -> Vec<u64> {
    let mut time = 1_700_000_000_000;
    let read = || {
        time += rng.u64(1..=1000);
        sensor(rng) << 44 | time
    };
    std::iter::repeat_with(read).take(count).collect()
}

/// Keys with their values, in the orders that the races need.
pub struct Dataset {
    pub arriving: Vec<u64>,
    pub values: Vec<u64>,
    pub shuffled: Vec<u64>,
    pub sorted: Vec<u64>,
}

impl Dataset {
    pub fn new(arriving: Vec<u64>) -> Self {
        let values = arriving.iter().copied().map(value_of).collect();
        let (shuffled, mut sorted) = (super::shuffled(arriving.clone(), 2), arriving.clone());
        sorted.sort_unstable();
        Self { arriving, values, shuffled, sorted }
    }

    /// The ends of ranges of `width` keys, at random places.
    pub fn ranges(&self, count: usize, width: usize) -> Vec<(u64, u64)> {
        let mut rng = Rng::with_seed(1);
        let starts = (0..count).map(|_| rng.usize(..self.sorted.len() - width));
        starts.map(|start| (self.sorted[start], self.sorted[start + width - 1])).collect()
    }
}

/// Small enough for any sum to fit.
pub fn value_of(key: u64) -> u64 {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40
}
