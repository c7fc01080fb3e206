//! The shipped shared object, called as any C program would call it.

use std::ffi::{CStr, c_char};
use std::sync::LazyLock;

use libloading::Library;

pub type Status = i32;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let built = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/release/libstreamdex.so");
    let path = std::env::var("STREAMDEX_LIBRARY").unwrap_or_else(|_| built.into());
    // SAFETY: the library runs no code when it is loaded.
    unsafe { Library::new(&path) }
        .unwrap_or_else(|error| panic!("{path}: {error}; run `make library`"))
});

/// An exported function.
///
/// # Safety
/// `F` is the function's pointer type, as the header declares it.
pub unsafe fn symbol<F: Copy>(name: &str) -> F {
    // SAFETY: promised by the caller, and the library is never unloaded.
    *unsafe { LIBRARY.get::<F>(name) }.unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// Declares a struct with a field for each of some exports, all of which return a status, and a
/// function `load` that fills it.
#[macro_export]
macro_rules! exports {
    ($name:ident { $($function:ident($($argument:ty),*);)* }) => {
        #[derive(Clone, Copy)]
        struct $name {
            $($function: unsafe extern "C" fn($($argument),*) -> $crate::Status,)*
        }

        impl $name {
            fn load() -> Self {
                // SAFETY: the declarations repeat the header's.
                unsafe { Self { $($function: $crate::symbol(stringify!($function)),)* } }
            }
        }
    };
}

/// Panics with the cause if a status is an error, and otherwise returns it.
#[inline]
pub fn check(status: Status) -> Status {
    #[cold]
    fn fail() -> ! {
        // SAFETY: that is the function's type, and it returns a string.
        let cause = unsafe {
            CStr::from_ptr(symbol::<extern "C" fn() -> *const c_char>("sdx_last_error")())
        };
        panic!("{}", cause.to_string_lossy())
    }
    if status < 0 { fail() } else { status }
}
