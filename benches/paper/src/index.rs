//! A predicate index of any engine, through the shipped library's C interface.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use harness::{check, exports};

use crate::data::{DOMAIN, Predicate};

type Handle = *mut c_void;

const SDX_OK: i32 = 0;
const SDX_I64: i32 = 1;

/// `sdx_predicates_options`
#[derive(Default)]
#[repr(C)]
struct Options {
    struct_size: usize,
    max_bytes: usize,
    domain: [i64; 2],
    segment_size: i64,
}

exports!(Api {
    sdx_predicates_engine_name(usize, *mut *const c_char);
    sdx_predicates_create(*const c_char, i32, *const Options, *mut Handle);
    sdx_predicates_free(Handle);
    sdx_predicates_bytes(Handle, *mut usize);
    sdx_predicates_insert_i64(Handle, u64, i32, i64, i64);
    sdx_predicates_delete(Handle, u64);
    sdx_predicates_match_into_i64(Handle, i64, *mut u64, usize, *mut usize);
});

/// The library's engines, the default first.
pub fn engines() -> Vec<&'static CStr> {
    let name_at = |position| {
        let mut name = null();
        // SAFETY: the name is static text, which is set when the call succeeds.
        unsafe {
            let status = check((Api::load().sdx_predicates_engine_name)(position, &mut name));
            (status == SDX_OK).then(|| CStr::from_ptr(name))
        }
    };
    (0..).map_while(name_at).collect()
}

/// It owns its handle, which is what makes each call below sound.
pub struct Index {
    api: Api,
    handle: Handle,
}

impl Index {
    /// `cei` is told the true domain, and picks its own segment size.
    pub fn new(engine: &CStr) -> Self {
        let (api, mut handle) = (Api::load(), null_mut());
        let struct_size = size_of::<Options>();
        let options = Options { struct_size, domain: [0, DOMAIN], ..Options::default() };
        // SAFETY: the arguments are as the header asks.
        check(unsafe {
            (api.sdx_predicates_create)(engine.as_ptr(), SDX_I64, &options, &mut handle)
        });
        Self { api, handle }
    }

    pub fn insert(&mut self, &Predicate { id, op, a, b }: &Predicate) {
        // SAFETY: the handle is ours.
        let status =
            unsafe { (self.api.sdx_predicates_insert_i64)(self.handle, id, op as i32, a, b) };
        assert_eq!(check(status), SDX_OK);
    }

    pub fn delete(&mut self, id: u64) {
        // SAFETY: the handle is ours.
        assert_eq!(check(unsafe { (self.api.sdx_predicates_delete)(self.handle, id) }), SDX_OK);
    }

    pub fn search<'a>(&self, x: i64, ids: &'a mut [u64]) -> &'a mut [u64] {
        let (call, mut count) = (self.api.sdx_predicates_match_into_i64, 0);
        // SAFETY: the handle is ours, and the buffer is that long.
        check(unsafe { call(self.handle, x, ids.as_mut_ptr(), ids.len(), &mut count) });
        &mut ids[..count]
    }

    pub fn bytes(&self) -> usize {
        let mut bytes = 0;
        // SAFETY: the handle is ours.
        check(unsafe { (self.api.sdx_predicates_bytes)(self.handle, &mut bytes) });
        bytes
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and is not used again.
        check(unsafe { (self.api.sdx_predicates_free)(self.handle) });
    }
}
