//! The options of `sdx_predicates_create`.

use crate::ffi::args::{OptionsStruct, cap};
use crate::ffi::types::sdx_number;
use crate::predicates::{AttributeType, Options};

/// The options of sdx_predicates_create.
#[repr(C)]
pub struct sdx_predicates_options {
    pub struct_size: usize,
    /// The most memory that the index may hold. The default is no cap.
    pub max_bytes: usize,
    /// The values that the cei engine should expect, in the index's type, where low < high and both
    /// are finite. Those outside get right answers too, by a scan. The default, both 0, is every
    /// number. Other engines check and ignore the domain and the segment size.
    pub domain_low: sdx_number,
    pub domain_high: sdx_number,
    /// The length of the segments into which cei cuts that domain, of which there may be 65,536.
    /// An integer is rounded up to a power of two. The default is a sixteenth of the domain.
    pub segment_size: sdx_number,
    /// 1 lets any threads read and change it at once. Each call is then atomic.
    pub shared: u64,
}

// SAFETY: it is all words, and starts with its size.
unsafe impl OptionsStruct for sdx_predicates_options {
    const FIRST_SIZE: usize = 2 * size_of::<usize>() + 4 * size_of::<u64>();
}

pub(super) fn convert<'a>(
    engine: Option<&'a str>,
    attribute: AttributeType,
    given: &sdx_predicates_options,
) -> Options<'a> {
    let numbers = [given.domain_low, given.domain_high, given.segment_size];
    // SAFETY: each member fills the union, and any bits make a `u64`.
    let [low, high, size] = numbers.map(|number| unsafe { number.u64 });
    Options {
        engine,
        max_bytes: cap(given.max_bytes),
        domain: (low | high != 0).then_some((attribute, [low, high])),
        segment_size: (size != 0).then_some((attribute, size)),
    }
}
