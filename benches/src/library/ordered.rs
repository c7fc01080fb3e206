//! `sdx_ordered`.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::header::*;
use super::{Sum, c_string, engine_names};

handle!(Ordered(sdx_ordered): sdx_ordered_free, sdx_ordered_clear, sdx_ordered_length, sdx_ordered_bytes,
    sdx_ordered_save, sdx_ordered_load(sdx_ordered_options));

impl Ordered {
    pub fn engines() -> Vec<&'static str> {
        engine_names(|position, name| call!(sdx_ordered_engine_name(position, name)))
    }

    /// Adds an engine, whose code the user vouches for.
    pub fn load_plugin(path: &str) {
        succeed!(sdx_plugin_load(c_string(path).as_ptr(), null_mut()));
    }

    pub fn new(engine: &str) -> Self {
        Self::create(engine, 0)
    }

    pub fn with_summaries(engine: &str) -> Self {
        Self::create(engine, 1)
    }

    fn create(engine: &str, summaries: u32) -> Self {
        let (struct_size, mut raw) = (size_of::<sdx_ordered_options>(), null_mut());
        let options = sdx_ordered_options { struct_size, summaries, ..Default::default() };
        succeed!(sdx_ordered_create(c_string(engine).as_ptr(), &options, &mut raw));
        Self(raw)
    }

    #[inline]
    pub fn insert(&mut self, key: u64, value: u64) {
        succeed!(sdx_ordered_insert(self.0, key, value));
    }

    pub fn insert_batch(&mut self, keys: &[u64], values: &[u64]) {
        assert_eq!(keys.len(), values.len());
        let (count, applied) = (keys.len(), null_mut());
        succeed!(sdx_ordered_insert_batch(self.0, keys.as_ptr(), values.as_ptr(), count, applied));
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<u64> {
        let mut value = 0;
        (call!(sdx_ordered_get(self.0, key, &mut value)) == SDX_OK).then_some(value)
    }

    /// Takes up to `N` keys. A value that is missing is 0.
    pub fn get_batch<const N: usize>(&self, keys: &[u64]) -> [u64; N] {
        assert!(keys.len() <= N);
        let (mut values, mut found) = ([0; N], [0; N]);
        let (into, found) = (values.as_mut_ptr(), found.as_mut_ptr());
        succeed!(sdx_ordered_get_batch(self.0, keys.as_ptr(), keys.len(), into, found));
        values
    }

    #[inline]
    pub fn delete(&mut self, key: u64) -> bool {
        call!(sdx_ordered_delete(self.0, key)) == SDX_OK
    }

    /// Returns how many were there.
    pub fn delete_batch(&mut self, keys: &[u64]) -> u64 {
        let mut deleted = 0;
        succeed!(sdx_ordered_delete_batch(self.0, keys.as_ptr(), keys.len(), &mut deleted));
        deleted
    }

    pub fn delete_range(&mut self, low: u64, high: u64) {
        succeed!(sdx_ordered_delete_range(self.0, low, high, null_mut()));
    }

    #[inline]
    pub fn sum(&self, low: u64, high: u64) -> u64 {
        let mut stats = sdx_stats::default();
        succeed!(sdx_ordered_stats(self.0, low, high, SDX_STATS_SUM as _, &mut stats));
        // SAFETY: any bits are a `u64`.
        unsafe { stats.sum.u64_ }
    }

    /// Adds up a term for each key and value in a range, through a callback.
    #[inline]
    pub fn walk<F: Fn(u64, u64) -> u64>(&self, low: u64, high: u64, term: F) -> u64 {
        Sum::over(term, |sum| {
            succeed!(sdx_ordered_range_map(self.0, low, high, Some(add::<F>), sum))
        })
    }
}

unsafe extern "C" fn add<F: Fn(u64, u64) -> u64>(sum: *mut c_void, key: u64, value: u64) -> i32 {
    // SAFETY: the library passes back the context.
    unsafe { Sum::<F>::add(sum, |term| term(key, value)) }
}
