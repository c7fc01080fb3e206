//! `sdx_predicates`, through the shipped library's C interface.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

use harness::{Contender, check, exports};

use crate::{Dynamic, Index, Interval};

type Handle = *mut c_void;

const SDX_I64: i32 = 1;
const SDX_LE: i32 = 2;
const SDX_GE: i32 = 4;
const SDX_BETWEEN: i32 = 7;
const BATCH: usize = 1024;

exports!(Api {
    sdx_predicates_create(*const c_char, i32, *const c_void, *mut Handle);
    sdx_predicates_free(Handle);
    sdx_predicates_clear(Handle);
    sdx_predicates_length(Handle, *mut u64);
    sdx_predicates_bytes(Handle, *mut usize);
    sdx_predicates_insert_i64(Handle, u64, i32, i64, i64);
    sdx_predicates_delete(Handle, u64);
    sdx_predicates_delete_batch(Handle, *const u64, usize, *mut u64);
    sdx_predicates_match_into_i64(Handle, i64, *mut u64, usize, *mut usize);
    sdx_predicates_match_batch_i64(Handle, *const i64, usize, *mut u64, usize, *mut usize);
});

/// It owns its index, which is what makes each call below sound.
pub struct Streamdex {
    api: Api,
    index: Handle,
    ids: Vec<u64>,
}

impl Default for Streamdex {
    fn default() -> Self {
        let (api, mut index) = (Api::load(), null_mut());
        // SAFETY: the arguments are as the header asks.
        check(unsafe { (api.sdx_predicates_create)(null(), SDX_I64, null(), &mut index) });
        Self { api, index, ids: vec![0; 1 << 20] }
    }
}

impl Contender for Streamdex {
    fn name(&self) -> &str {
        "packed"
    }
}

impl Index for Streamdex {
    fn build(&mut self, intervals: &[Interval]) {
        // SAFETY: the index is ours.
        check(unsafe { (self.api.sdx_predicates_clear)(self.index) });
        self.insert(intervals);
    }

    fn len(&self) -> usize {
        let mut length = 0;
        // SAFETY: the index is ours.
        check(unsafe { (self.api.sdx_predicates_length)(self.index, &mut length) });
        length as usize
    }

    fn stab(&mut self, x: i32) -> &[u64] {
        let (call, mut count) = (self.api.sdx_predicates_match_into_i64, 0);
        // SAFETY: the index is ours, and the buffer is that long.
        check(unsafe {
            call(self.index, x.into(), self.ids.as_mut_ptr(), self.ids.len(), &mut count)
        });
        &self.ids[..count]
    }

    fn stab_batch(&mut self, values: &[i32]) -> u64 {
        let (call, mut offsets) = (self.api.sdx_predicates_match_batch_i64, [0; BATCH + 1]);
        let stab = |values: &[i32]| {
            let values: Vec<i64> = values.iter().map(|&x| x.into()).collect();
            let (ids, capacity) = (self.ids.as_mut_ptr(), self.ids.len());
            // SAFETY: the index is ours, and the arrays are long enough.
            let status = unsafe {
                call(self.index, values.as_ptr(), values.len(), ids, capacity, offsets.as_mut_ptr())
            };
            assert_eq!(check(status), 0, "every id is written");
            offsets[values.len()] as u64
        };
        values.chunks(BATCH).map(stab).sum()
    }
}

impl Dynamic for Streamdex {
    fn insert(&mut self, intervals: &[Interval]) {
        for interval in intervals {
            let (low, high) = interval.ends();
            let (op, a) = match interval {
                Interval { low: None, .. } => (SDX_LE, high),
                Interval { high: None, .. } => (SDX_GE, low),
                _ => (SDX_BETWEEN, low),
            };
            // SAFETY: the index is ours.
            check(unsafe {
                (self.api.sdx_predicates_insert_i64)(
                    self.index,
                    interval.id,
                    op,
                    a.into(),
                    high.into(),
                )
            });
        }
    }

    fn delete(&mut self, intervals: &[Interval]) -> u64 {
        let delete = |interval: &Interval| {
            // SAFETY: the index is ours.
            check(unsafe { (self.api.sdx_predicates_delete)(self.index, interval.id) })
        };
        intervals.iter().map(delete).filter(|&status| status == 0).count() as u64
    }

    fn delete_batch(&mut self, intervals: &[Interval]) -> u64 {
        let delete = |intervals: &[Interval]| {
            let ids: Vec<u64> = intervals.iter().map(|interval| interval.id).collect();
            let (call, mut deleted) = (self.api.sdx_predicates_delete_batch, 0);
            // SAFETY: the index is ours, and the array is that long.
            check(unsafe { call(self.index, ids.as_ptr(), ids.len(), &mut deleted) });
            deleted
        };
        intervals.chunks(BATCH).map(delete).sum()
    }

    fn own_bytes(&self) -> Option<usize> {
        let mut bytes = 0;
        // SAFETY: the index is ours.
        check(unsafe { (self.api.sdx_predicates_bytes)(self.index, &mut bytes) });
        Some(bytes)
    }
}

impl Drop for Streamdex {
    fn drop(&mut self) {
        // SAFETY: the index is ours, and is not used again.
        check(unsafe { (self.api.sdx_predicates_free)(self.index) });
    }
}
