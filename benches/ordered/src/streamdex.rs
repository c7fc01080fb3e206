//! `sdx_ordered`, through the shipped library's C interface.

use std::ffi::{CString, c_char, c_void};
use std::ptr::null_mut;

use harness::{Contender, check, exports};

use crate::Map;

type Index = *mut c_void;

#[derive(Default)]
#[repr(C)]
struct Options {
    struct_size: usize,
    max_bytes: usize,
    value_type: i32,
    summaries: u32,
    destructor: [usize; 2],
}

/// Count, sum, min, max and mean.
type Stats = [u64; 5];

const SDX_STATS_SUM: u32 = 1;
const BATCH: usize = 1024;

exports!(Api {
    sdx_ordered_create(*const c_char, *const Options, *mut Index);
    sdx_ordered_free(Index);
    sdx_ordered_clear(Index);
    sdx_ordered_length(Index, *mut u64);
    sdx_ordered_bytes(Index, *mut usize);
    sdx_ordered_insert(Index, u64, u64);
    sdx_ordered_get(Index, u64, *mut u64);
    sdx_ordered_get_batch(Index, *const u64, usize, *mut u64, *mut u8);
    sdx_ordered_delete(Index, u64);
    sdx_ordered_stats(Index, u64, u64, u32, *mut Stats);
});

/// It owns its index, which is what makes each call below sound.
pub struct Streamdex {
    api: Api,
    index: Index,
    engine: String,
}

impl Streamdex {
    pub fn new(engine: &str) -> Self {
        Self::with_options(engine, Options::default())
    }

    pub fn with_summaries(engine: &str) -> Self {
        Self::with_options(engine, Options { summaries: 1, ..Options::default() })
    }

    fn with_options(engine: &str, options: Options) -> Self {
        let (api, mut index) = (Api::load(), null_mut());
        let name = CString::new(engine).expect("an engine's name has no NUL");
        let options = Options { struct_size: size_of::<Options>(), ..options };
        // SAFETY: the arguments are as the header asks.
        check(unsafe { (api.sdx_ordered_create)(name.as_ptr(), &options, &mut index) });
        Self { api, index, engine: engine.into() }
    }
}

impl Contender for Streamdex {
    fn name(&self) -> &str {
        &self.engine
    }
}

impl Map for Streamdex {
    fn len(&self) -> usize {
        let mut length = 0;
        // SAFETY: the index is ours.
        check(unsafe { (self.api.sdx_ordered_length)(self.index, &mut length) });
        length as usize
    }

    fn reset(&mut self) {
        // SAFETY: the index is ours.
        check(unsafe { (self.api.sdx_ordered_clear)(self.index) });
    }

    fn insert(&mut self, keys: &[u64], values: &[u64]) {
        for (&key, &value) in keys.iter().zip(values) {
            // SAFETY: the index is ours.
            check(unsafe { (self.api.sdx_ordered_insert)(self.index, key, value) });
        }
    }

    fn get(&self, keys: &[u64]) -> u64 {
        let get = |&key: &u64| {
            let mut value = 0;
            // SAFETY: the index is ours.
            check(unsafe { (self.api.sdx_ordered_get)(self.index, key, &mut value) });
            value
        };
        keys.iter().map(get).sum()
    }

    fn get_batch(&self, keys: &[u64]) -> u64 {
        let get = |keys: &[u64]| {
            let (mut values, mut found) = ([0; BATCH], [0; BATCH]);
            let call = self.api.sdx_ordered_get_batch;
            // SAFETY: the index is ours, and the arrays are long enough.
            check(unsafe {
                call(self.index, keys.as_ptr(), keys.len(), values.as_mut_ptr(), found.as_mut_ptr())
            });
            values.iter().sum::<u64>()
        };
        keys.chunks(BATCH).map(get).sum()
    }

    fn delete(&mut self, keys: &[u64]) -> u64 {
        // SAFETY: the index is ours.
        let delete = |&key: &u64| check(unsafe { (self.api.sdx_ordered_delete)(self.index, key) });
        keys.iter().map(delete).filter(|&status| status == 0).count() as u64
    }

    fn sum(&self, low: u64, high: u64) -> u64 {
        let mut stats = Stats::default();
        // SAFETY: the index is ours.
        check(unsafe {
            (self.api.sdx_ordered_stats)(self.index, low, high, SDX_STATS_SUM, &mut stats)
        });
        stats[1]
    }

    fn own_bytes(&self) -> Option<usize> {
        let mut bytes = 0;
        // SAFETY: the index is ours.
        check(unsafe { (self.api.sdx_ordered_bytes)(self.index, &mut bytes) });
        Some(bytes)
    }
}

impl Drop for Streamdex {
    fn drop(&mut self) {
        // SAFETY: the index is ours, and is not used again.
        check(unsafe { (self.api.sdx_ordered_free)(self.index) });
    }
}
