//! The shared library that `STREAMDEX_LIBRARY` names, called as a C program would call it.
//!
//! Each wrapper owns its handle. A benchmark expects no error, so any error is a panic.

/// Calls an export, and returns its status unless that is an error.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: only the wrappers in this module use it. Each passes its own live handle, and
        // takes every pointer and length from one live reference or checks them against it.
        super::check(unsafe { super::LIBRARY.$function($($argument),*) })
    };
}

/// The same, for a call that must give `SDX_OK`.
macro_rules! succeed {
    ($($call:tt)*) => {
        assert_eq!(call!($($call)*), SDX_OK)
    };
}

/// Declares a wrapper, with the calls that every handle has.
macro_rules! handle {
    ($name:ident($raw:ty): $free:ident, $clear:ident, $length:ident, $bytes:ident, $save:ident, $load:ident($options:ident)) => {
        pub struct $name(*mut $raw);

        impl $name {
            pub fn load(path: &std::ffi::CStr, is_shared: bool) -> Self {
                let (struct_size, shared) = (size_of::<$options>(), is_shared.into());
                let (options, mut raw) =
                    ($options { struct_size, shared, ..Default::default() }, std::ptr::null_mut());
                succeed!($load(std::ptr::null(), path.as_ptr(), &options, &mut raw));
                Self(raw)
            }
        }

        // SAFETY: the calls that take `&self` only read, which any number of threads may do.
        unsafe impl Sync for $name {}

        impl super::Handle for $name {
            fn clear(&mut self) {
                succeed!($clear(self.0));
            }

            fn length(&self) -> usize {
                let mut length = 0;
                succeed!($length(self.0, &mut length));
                length as usize
            }

            fn bytes(&self) -> usize {
                let mut bytes = 0;
                succeed!($bytes(self.0, &mut bytes));
                bytes
            }

            fn save(&self, path: &std::ffi::CStr) {
                succeed!($save(self.0, path.as_ptr()));
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                succeed!($free(self.0));
            }
        }
    };
}

mod ordered;
mod predicates;
mod rules;
mod strings;
mod window;

/// The header, as bindgen translates it.
#[allow(nonstandard_style, unused, clippy::all, clippy::undocumented_unsafe_blocks)]
pub mod header {
    include!(concat!(env!("OUT_DIR"), "/streamdex.rs"));
}

use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::{LazyLock, OnceLock};

use header::{Exports, SDX_OK, sdx_status};
pub use ordered::Ordered;
pub use predicates::Predicates;
pub use rules::{Column, RawEvent, Rules, Value};
pub use strings::Strings;
pub use window::{Window, WindowOptions};

pub trait Handle {
    fn clear(&mut self);
    fn length(&self) -> usize;
    fn bytes(&self) -> usize;
    fn save(&self, path: &CStr);
}

static PATH: OnceLock<String> = OnceLock::new();

static LIBRARY: LazyLock<Exports> = LazyLock::new(|| {
    let path = std::env::var("STREAMDEX_LIBRARY").unwrap_or_else(|_| "libstreamdex.so".into());
    // SAFETY: the library runs no code when it is loaded.
    unsafe { Exports::new(PATH.get_or_init(|| path)) }.unwrap_or_else(|error| {
        let cause = std::error::Error::source(&error).unwrap_or(&error);
        eprintln!("bench: STREAMDEX_LIBRARY: {cause}");
        std::process::exit(1)
    })
});

/// The library's file, if it has been called.
pub fn path() -> Option<&'static str> {
    PATH.get().map(String::as_str)
}

#[inline]
fn check(status: sdx_status) -> sdx_status {
    #[cold]
    fn fail() -> ! {
        // SAFETY: the cause is a string, which lasts until this thread's next error.
        panic!("{}", unsafe { CStr::from_ptr(LIBRARY.sdx_last_error()) }.to_string_lossy())
    }
    if status < 0 { fail() } else { status }
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("a name has no NUL")
}

/// The names that an `_engine_name` call gives, the default first.
fn engine_names(name_at: impl Fn(usize, &mut *const c_char) -> sdx_status) -> Vec<&'static str> {
    let name_at = |position| {
        let mut name = std::ptr::null();
        // SAFETY: on success the name is static text.
        (name_at(position, &mut name) == SDX_OK).then(|| unsafe { CStr::from_ptr(name) })
    };
    (0..).map_while(name_at).map(|name| name.to_str().expect("names are UTF-8")).collect()
}

/// Room for the ids that match. It need not be cleared, which would cost as much as a match.
pub type Ids = [MaybeUninit<u64>];

/// Its pages are touched here, so that no match pays for them.
pub fn room_for_ids(count: usize) -> Box<Ids> {
    vec![MaybeUninit::new(u64::MAX); count].into()
}

/// Lends the room to a call, which writes ids and returns how many.
#[inline]
fn fill(ids: &mut Ids, call: impl FnOnce(*mut u64, usize) -> usize) -> &mut [u64] {
    let count = call(ids.as_mut_ptr().cast(), ids.len());
    // SAFETY: the call wrote that many.
    unsafe { std::slice::from_raw_parts_mut(ids[..count].as_mut_ptr().cast(), count) }
}

/// The same for a call on `count` inputs, which also writes where the ids of each one start.
fn fill_batch(
    count: usize,
    ids: &mut Ids,
    call: impl FnOnce(*mut u64, usize, *mut usize),
) -> &mut [u64] {
    fill(ids, |ids, room| {
        let mut offsets = vec![0; count + 1];
        call(ids, room, offsets.as_mut_ptr());
        offsets[count]
    })
}

/// The context of a walk, which adds up a term for each thing that it visits.
struct Sum<F> {
    total: u64,
    term: F,
}

impl<F> Sum<F> {
    /// `walk` passes its argument as the context of a callback that calls [`Self::add`].
    #[inline]
    fn over(term: F, walk: impl FnOnce(*mut c_void)) -> u64 {
        let mut sum = Self { total: 0, term };
        walk((&raw mut sum).cast());
        sum.total
    }

    /// # Safety
    /// The context is the one that [`Self::over`] is lending.
    #[inline]
    unsafe fn add(context: *mut c_void, apply: impl FnOnce(&F) -> u64) -> i32 {
        // SAFETY: promised by the caller.
        let sum = unsafe { &mut *context.cast::<Self>() };
        sum.total += apply(&sum.term);
        0
    }
}

unsafe extern "C" fn add_ids<F: Fn(&[u64]) -> u64>(
    sum: *mut c_void,
    ids: *const u64,
    count: usize,
) -> i32 {
    // SAFETY: the library passes back the context, with `count` ids.
    unsafe { Sum::<F>::add(sum, |term| term(std::slice::from_raw_parts(ids, count))) }
}
