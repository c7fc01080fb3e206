//! The fixed grid of the `cei` engine, from the domain and segment size that a caller expects.

use super::Options;
use crate::error::{ensure, error};
use crate::predicates::AttributeType;
use crate::{Result, float_traps, key};

/// A predicate is filed once for each segment that it covers, so their number is limited.
const MAX_SEGMENTS: u64 = 1 << 16;

/// Without a segment size, there are up to `2^DEFAULT_SEGMENT_BITS` segments.
const DEFAULT_SEGMENT_BITS: u32 = 4;

/// A segment of doubles has `2^COARSE_LEVELS` cells.
const COARSE_LEVELS: u32 = 16;

/// Numbers the cells of a domain from 0, in the order of their keys.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// The least key of the domain.
    pub(crate) low: u64,
    /// Its greatest key.
    pub(crate) high: u64,
    /// A segment has `2^top_level` cells.
    pub(crate) top_level: u32,
    /// For a domain of doubles, how many cells make up a length of 1. Otherwise a cell is one key.
    scale: Option<f64>,
}

impl Grid {
    pub(super) const EVERY_KEY: Self =
        Self { low: 0, high: u64::MAX, top_level: u64::BITS - DEFAULT_SEGMENT_BITS, scale: None };

    pub(super) fn new(attribute: AttributeType, options: &Options) -> Result<Self> {
        let Options { domain, segment_size, .. } = *options;
        let types = [domain.map(|(given, _)| given), segment_size.map(|(given, _)| given)];
        for (given, name) in types.into_iter().zip(["domain", "segment size"]) {
            let given = given.unwrap_or(attribute);
            ensure!(
                given == attribute,
                Type,
                "the index is {attribute:?}, but its {name} {given:?}"
            );
        }
        let Some((_, [low, high])) = domain else {
            ensure!(segment_size.is_none(), Argument, "a segment size needs a domain");
            return Ok(Self::EVERY_KEY);
        };
        let (Some(low), Some(high)) = (attribute.key_of(low), attribute.key_of(high)) else {
            return Err(error!(Argument, "an end of the domain is NaN"));
        };
        ensure!(low < high, Argument, "the low end of the domain must be less than its high end");
        let size = segment_size.map(|(_, bits)| bits);
        let is_positive = |bits| attribute.key_of(bits) > attribute.key_of(0);
        ensure!(size.is_none_or(is_positive), Argument, "the segment size must be positive");
        match attribute {
            AttributeType::I64 => Self::exact(low, high, size),
            AttributeType::F64 => float_traps::masked(|| Self::coarse(low, high, size)),
        }
    }

    fn exact(low: u64, high: u64, size: Option<u64>) -> Result<Self> {
        let top_level = match size {
            Some(size) => size.next_power_of_two().ilog2(),
            None => ((high - low).ilog2() + 1).saturating_sub(DEFAULT_SEGMENT_BITS),
        };
        Self { low, high, top_level, scale: None }.checked()
    }

    fn coarse(low: u64, high: u64, size: Option<u64>) -> Result<Self> {
        let length = key::to_f64(high) - key::to_f64(low);
        ensure!(length.is_finite(), Argument, "the length of the domain must be finite");
        let size = size.map_or(length / f64::from(1 << DEFAULT_SEGMENT_BITS), f64::from_bits);
        let scale = f64::from(1 << COARSE_LEVELS) / size;
        ensure!(
            scale.is_normal(),
            Argument,
            "the segment size is too small or too large to divide"
        );
        Self { low, high, top_level: COARSE_LEVELS, scale: Some(scale) }.checked()
    }

    fn checked(self) -> Result<Self> {
        // The high end may lie just on the edge of one more segment.
        let fits = self.cell(self.high).saturating_sub(1) >> self.top_level < MAX_SEGMENTS;
        ensure!(
            fits,
            Argument,
            "the segment size cuts the domain into over {MAX_SEGMENTS} segments"
        );
        Ok(self)
    }

    /// Whether each cell is one key.
    #[cfg(feature = "published")]
    pub(crate) fn is_exact(self) -> bool {
        self.scale.is_none()
    }

    /// The cell of a key in the domain.
    #[inline]
    pub(crate) fn cell(self, key: u64) -> u64 {
        let Some(scale) = self.scale else { return key - self.low };
        float_traps::masked(|| ((key::to_f64(key) - key::to_f64(self.low)) * scale) as u64)
    }
}
