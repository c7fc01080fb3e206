//! The options of `sdx_predicates_create`.

use crate::Result;
use crate::error::ensure;
use crate::ffi::args::OptionsStruct;
use crate::predicates::{AttributeType, Options};

/// The options of sdx_predicates_create.
#[repr(C)]
pub struct sdx_predicates_options {
    pub struct_size: usize,
    /// The most memory that the index may hold. The default is no cap.
    pub max_bytes: usize,
    /// The values that the cei engine should expect in an SDX_I64 index, where low < high. Those
    /// outside get right answers too, by a scan. The default, both 0, is every number. Other
    /// engines check and ignore the domain and the segment size.
    pub domain_low_i64: i64,
    pub domain_high_i64: i64,
    /// The length of the segments into which cei cuts that domain, of which there may be 65,536.
    /// It is rounded up to a power of two. The default is a sixteenth of the domain.
    pub segment_size_i64: i64,
    /// The same for an SDX_F64 index, with finite numbers and no rounding. Setting the fields of
    /// the other type than the index's is SDX_ERR_TYPE.
    pub domain_low_f64: f64,
    pub domain_high_f64: f64,
    pub segment_size_f64: f64,
}

// SAFETY: it is all words, and starts with its size.
unsafe impl OptionsStruct for sdx_predicates_options {
    const FIRST_SIZE: usize = 2 * size_of::<usize>() + 6 * size_of::<u64>();
}

impl sdx_predicates_options {
    pub(super) fn convert<'a>(
        &self,
        engine: Option<&'a str>,
        attribute: AttributeType,
    ) -> Result<Options<'a>> {
        let integers = [self.domain_low_i64, self.domain_high_i64, self.segment_size_i64];
        let doubles = [self.domain_low_f64, self.domain_high_f64, self.segment_size_f64];
        let (integers, doubles) = (integers.map(i64::cast_unsigned), doubles.map(f64::to_bits));
        let ([low, high, size], unused, suffix) = match attribute {
            AttributeType::I64 => (integers, doubles, "_f64"),
            AttributeType::F64 => (doubles, integers, "_i64"),
        };
        ensure!(
            unused == [0; 3],
            Type,
            "an {suffix} option is set, but the index is {attribute:?}"
        );
        Ok(Options {
            engine,
            max_bytes: Some(self.max_bytes).filter(|&bytes| bytes > 0),
            domain: (low | high != 0).then_some((attribute, [low, high])),
            segment_size: (size != 0).then_some((attribute, size)),
        })
    }
}
