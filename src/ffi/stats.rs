//! Statistics of a range of values.

use crate::error::ensure;
use crate::{Number, Result, Stats, Wanted};

/// Which statistics to compute: any of SDX_SUM, SDX_MIN, SDX_MAX and SDX_MEAN joined by |, or 0
/// for all of them. Leaving out both extremes makes a scan faster.
pub type sdx_wanted = u32;
/// Statistic: the sum.
pub const SDX_SUM: sdx_wanted = 1;
/// Statistic: the least value.
pub const SDX_MIN: sdx_wanted = 2;
/// Statistic: the greatest value.
pub const SDX_MAX: sdx_wanted = 4;
/// Statistic: the mean.
pub const SDX_MEAN: sdx_wanted = 8;

const EVERYTHING: sdx_wanted = SDX_SUM | SDX_MIN | SDX_MAX | SDX_MEAN;

/// A number whose type is the handle's: use the member of that name.
#[derive(Clone, Copy)]
#[repr(C)]
pub union sdx_number {
    pub u64: u64,
    pub i64: i64,
    pub f64: f64,
}

/// Statistics of some values. A NaN value is missing, and is left out of all of them. A field that
/// was not wanted is 0, and so is every field when count is.
#[repr(C)]
pub struct sdx_stats {
    /// How many values there are. Always computed.
    pub count: u64,
    /// Exact for integers: one that does not fit is SDX_ERR_LIMIT. Doubles are added in no promised
    /// order, so values near DBL_MAX of both signs can overflow to NaN.
    pub sum: sdx_number,
    pub min: sdx_number,
    pub max: sdx_number,
    /// Right even where an integer sum does not fit.
    pub mean: f64,
}

/// A checked `sdx_wanted`.
#[derive(Clone, Copy)]
pub(super) struct Request(sdx_wanted);

impl Request {
    #[inline]
    pub(super) fn new(flags: sdx_wanted) -> Result<Self> {
        ensure!(flags & !EVERYTHING == 0, Argument, "wanted is {flags}, which has unknown flags");
        Ok(Self(if flags == 0 { EVERYTHING } else { flags }))
    }

    #[inline]
    pub(super) fn wanted(self) -> Wanted {
        if self.has(SDX_MIN | SDX_MAX) { Wanted::All } else { Wanted::Totals }
    }

    #[inline]
    pub(super) fn answer(self, stats: &Stats) -> Result<sdx_stats> {
        let number = |number: Option<Number>| sdx_number { u64: number.map_or(0, Number::to_bits) };
        Ok(sdx_stats {
            count: stats.count(),
            sum: number(self.has(SDX_SUM).then(|| stats.sum()).transpose()?),
            min: number(stats.min().filter(|_| self.has(SDX_MIN))),
            max: number(stats.max().filter(|_| self.has(SDX_MAX))),
            mean: self.has(SDX_MEAN).then(|| stats.mean()).flatten().unwrap_or(0.0),
        })
    }

    fn has(self, flags: sdx_wanted) -> bool {
        self.0 & flags != 0
    }
}
