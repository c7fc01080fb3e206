//! The options of `sdx_predicates_create`.

use crate::Result;
use crate::ffi::args::OptionsStruct;
use crate::predicates::{AttributeType, Options};

/// The options of sdx_predicates_create.
#[repr(C)]
pub struct sdx_predicates_options {
    pub struct_size: usize,
    /// The most memory that the index may hold. The default is no cap.
    pub max_bytes: usize,
}

// SAFETY: it is all words, and starts with its size.
unsafe impl OptionsStruct for sdx_predicates_options {
    const FIRST_SIZE: usize = 2 * size_of::<usize>();
}

impl sdx_predicates_options {
    pub(super) fn convert<'a>(
        &self,
        engine: Option<&'a str>,
        _: AttributeType,
    ) -> Result<Options<'a>> {
        Ok(Options { engine, max_bytes: Some(self.max_bytes).filter(|&bytes| bytes > 0) })
    }
}
