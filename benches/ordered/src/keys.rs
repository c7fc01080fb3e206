//! Sets of distinct keys, in their order of arrival.

use std::collections::HashSet;

use fastrand::Rng;

#[derive(Clone, Copy, Debug)]
pub enum Keys {
    /// Uniform over 64 bits.
    Random,
    /// Linear Road's {expressway:4, direction:1, segment:7, vehicle:20}, each field uniform.
    Compound,
    /// `0..count`, shuffled.
    Dense,
    /// Timestamps: in order, 1 to 1,000 apart.
    Ascending,
}

impl Keys {
    pub fn generate(self, count: usize) -> Vec<u64> {
        let mut rng = Rng::with_seed(count as u64);
        let mut seen = HashSet::new();
        match self {
            Self::Random => (0..count).map(|_| rng.u64(..u64::MAX)).collect(),
            Self::Compound => {
                let draw = || rng.u64(..32) << 27 | rng.u64(..100) << 20 | rng.u64(..1 << 20);
                std::iter::repeat_with(draw).filter(|&key| seen.insert(key)).take(count).collect()
            }
            Self::Dense => {
                let mut keys = Vec::from_iter(0..count as u64);
                rng.shuffle(&mut keys);
                keys
            }
            Self::Ascending => {
                std::iter::successors(Some(1 << 50), |time| Some(time + rng.u64(1..=1000)))
                    .take(count)
                    .collect()
            }
        }
    }
}

/// Small enough for any sum to fit.
pub fn value_of(key: u64) -> u64 {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40
}
