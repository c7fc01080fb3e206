//! `sdx_predicates`.

use std::ptr::null_mut;

use super::header::*;
use super::{Ids, Sum, add_ids, c_string, engine_names, fill, fill_batch};

handle!(Predicates(sdx_predicates): sdx_predicates_free, sdx_predicates_clear, sdx_predicates_length, sdx_predicates_bytes,
    sdx_predicates_save, sdx_predicates_load(sdx_predicates_options));

impl Predicates {
    pub fn engines() -> Vec<&'static str> {
        engine_names(|position, name| call!(sdx_predicates_engine_name(position, name)))
    }

    pub fn new(engine: &str, of: sdx_type) -> Self {
        Self::create(engine, of, sdx_predicates_options::default())
    }

    /// Of integers, most of which lie from 0 to `high`.
    pub fn with_domain(engine: &str, high: i64) -> Self {
        let domain_high = sdx_number { i64_: high };
        Self::create(engine, SDX_I64, sdx_predicates_options { domain_high, ..Default::default() })
    }

    fn create(engine: &str, of: sdx_type, options: sdx_predicates_options) -> Self {
        let options = sdx_predicates_options { struct_size: size_of_val(&options), ..options };
        let mut raw = null_mut();
        succeed!(sdx_predicates_create(c_string(engine).as_ptr(), of, &options, &mut raw));
        Self(raw)
    }

    #[inline]
    pub fn insert(&mut self, id: u64, op: sdx_op, a: i64, b: i64) {
        succeed!(sdx_predicates_insert_i64(self.0, id, op, a, b));
    }

    #[inline]
    pub fn replace(&mut self, id: u64, op: sdx_op, a: i64, b: i64) {
        assert_eq!(call!(sdx_predicates_replace_i64(self.0, id, op, a, b)), SDX_EXISTS);
    }

    #[inline]
    pub fn insert_f64(&mut self, id: u64, op: sdx_op, a: f64, b: f64) {
        succeed!(sdx_predicates_insert_f64(self.0, id, op, a, b));
    }

    #[inline]
    pub fn delete(&mut self, id: u64) -> bool {
        call!(sdx_predicates_delete(self.0, id)) == SDX_OK
    }

    /// Returns how many were there.
    pub fn delete_batch(&mut self, ids: &[u64]) -> u64 {
        let mut deleted = 0;
        succeed!(sdx_predicates_delete_batch(self.0, ids.as_ptr(), ids.len(), &mut deleted));
        deleted
    }

    #[inline]
    pub fn matches<'a>(&self, x: i64, ids: &'a mut Ids) -> &'a mut [u64] {
        fill(ids, |ids, room| {
            let mut count = 0;
            succeed!(sdx_predicates_match_into_i64(self.0, x, ids, room, &mut count));
            count
        })
    }

    #[inline]
    pub fn matches_f64<'a>(&self, x: f64, ids: &'a mut Ids) -> &'a mut [u64] {
        fill(ids, |ids, room| {
            let mut count = 0;
            succeed!(sdx_predicates_match_into_f64(self.0, x, ids, room, &mut count));
            count
        })
    }

    pub fn match_batch<'a>(&self, values: &[i64], ids: &'a mut Ids) -> &'a mut [u64] {
        let (count, values) = (values.len(), values.as_ptr());
        fill_batch(count, ids, |ids, room, offsets| {
            succeed!(sdx_predicates_match_batch_i64(self.0, values, count, ids, room, offsets))
        })
    }

    pub fn match_batch_f64<'a>(&self, values: &[f64], ids: &'a mut Ids) -> &'a mut [u64] {
        let (count, values) = (values.len(), values.as_ptr());
        fill_batch(count, ids, |ids, room, offsets| {
            succeed!(sdx_predicates_match_batch_f64(self.0, values, count, ids, room, offsets))
        })
    }

    /// Adds up a term for each run of matches, through a callback.
    #[inline]
    pub fn walk<F: Fn(&[u64]) -> u64>(&self, x: i64, term: F) -> u64 {
        Sum::over(term, |sum| {
            succeed!(sdx_predicates_match_i64(self.0, x, Some(add_ids::<F>), sum))
        })
    }
}
