//! The host's functions, which it hands to an extension as an array.
//!
//! Extensions usually keep that array in a global. Here it travels with each connection and value,
//! since a process may have two copies of SQLite, and both may load this one library.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::{mem, ptr};

pub const OK: c_int = 0;
pub const UTF8: u8 = 1;

/// In place of a destructor, it has SQLite copy the bytes.
pub const TRANSIENT: isize = -1;

/// One of SQLite's objects, whose contents are its own.
pub type Handle = *mut c_void;

type Destructor = unsafe extern "C" fn(*mut c_void);

/// A pointer to `sqlite3_api_routines`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Api(pub *const *const c_void);

/// Declares functions, each after its position in the struct in `sqlite3ext.h`.
macro_rules! routines {
    ($($position:literal $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        impl Api {$(
            #[inline]
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn $name(self, $($argument: $type),*) $(-> $result)? {
                type Routine = unsafe extern "C" fn($($type),*) $(-> $result)?;
                // SAFETY: the host's version has this routine, and the caller keeps its contract.
                unsafe { mem::transmute::<*const c_void, Routine>(*self.0.add($position))($($argument),*) }
            }
        )*}
    };
}

routines! {
    3 bind_double(statement: Handle, at: c_int, real: f64) -> c_int;
    5 bind_int64(statement: Handle, at: c_int, integer: i64) -> c_int;
    6 bind_null(statement: Handle, at: c_int) -> c_int;
    39 column_value(statement: Handle, at: c_int) -> Handle;
    50 declare_vtab(db: Handle, sql: *const c_char) -> c_int;
    53 errmsg(db: Handle) -> *const c_char;
    57 finalize(statement: Handle) -> c_int;
    58 free(block: *mut c_void);
    65 last_insert_rowid(db: Handle) -> i64;
    67 libversion_number() -> c_int;
    68 malloc(bytes: c_int) -> *mut c_void;
    77 reset(statement: Handle) -> c_int;
    79 result_double(context: Handle, real: f64);
    83 result_int64(context: Handle, integer: i64);
    84 result_null(context: Handle);
    94 step(statement: Handle) -> c_int;
    95 table_column_metadata(db: Handle, schema: *const c_char, table: *const c_char, column: *const c_char, kind: Handle, collation: Handle, not_null: Handle, key: Handle, counts: Handle) -> c_int;
    102 value_blob(value: Handle) -> *const u8;
    103 value_bytes(value: Handle) -> c_int;
    105 value_double(value: Handle) -> f64;
    107 value_int64(value: Handle) -> i64;
    108 value_numeric_type(value: Handle) -> c_int;
    109 value_text(value: Handle) -> *const u8;
    113 value_type(value: Handle) -> c_int;
    118 clear_bindings(statement: Handle) -> c_int;
    119 create_module_v2(db: Handle, name: *const c_char, module: *const c_void, data: *mut c_void, drop: Destructor) -> c_int;
    127 file_control(db: Handle, schema: *const c_char, op: c_int, data: *mut c_void) -> c_int;
    148 randomness(len: c_int, bytes: *mut c_void);
    166 extended_errcode(db: Handle) -> c_int;
    178 vtab_on_conflict(db: Handle) -> c_int;
    193 bind_blob64(statement: Handle, at: c_int, bytes: *const u8, len: u64, drop: isize) -> c_int;
    194 bind_text64(statement: Handle, at: c_int, bytes: *const u8, len: u64, drop: isize, encoding: u8) -> c_int;
    201 result_blob64(context: Handle, bytes: *const u8, len: u64, drop: isize);
    202 result_text64(context: Handle, bytes: *const u8, len: u64, drop: isize, encoding: u8);
    216 set_last_insert_rowid(db: Handle, rowid: i64);
    217 prepare_v3(db: Handle, sql: *const c_char, len: c_int, flags: c_uint, statement: *mut Handle, rest: *mut *const c_char) -> c_int;
    219 bind_pointer(statement: Handle, at: c_int, pointer: *mut c_void, kind: *const c_char, drop: Destructor) -> c_int;
    221 value_pointer(value: Handle, kind: *const c_char) -> *mut c_void;
    222 vtab_nochange(context: Handle) -> c_int;
    224 vtab_collation(info: Handle, constraint: c_int) -> *const c_char;
}

impl Api {
    /// The one routine that takes any number of arguments, which is another way of calling.
    pub unsafe fn vtab_config(self, db: Handle, op: c_int, argument: c_int) -> c_int {
        type Routine = unsafe extern "C" fn(Handle, c_int, ...) -> c_int;
        // SAFETY: as for the others.
        unsafe { mem::transmute::<*const c_void, Routine>(*self.0.add(177))(db, op, argument) }
    }

    /// A C string for SQLite to free, or null if there is no memory or no text.
    pub fn new_string(self, text: &str) -> *mut c_char {
        let size = c_int::try_from(text.len() + 1).ok().filter(|_| !text.is_empty());
        // SAFETY: the block has room for the text and a NUL.
        unsafe {
            let block = size.map_or(ptr::null_mut(), |size| self.malloc(size)).cast::<u8>();
            if !block.is_null() {
                block.copy_from_nonoverlapping(text.as_ptr(), text.len());
                block.add(text.len()).write(0);
            }
            block.cast()
        }
    }
}

/// The bytes of a C string that lasts for `'a`, or none if it is null.
pub unsafe fn bytes_of<'a>(string: *const c_char) -> &'a [u8] {
    // SAFETY: the caller's.
    if string.is_null() { &[] } else { unsafe { CStr::from_ptr(string).to_bytes() } }
}

/// An array that lasts for `'a`. An empty one may be null.
pub unsafe fn array<'a, T>(items: *const T, len: c_int) -> &'a [T] {
    // SAFETY: the caller's.
    if len <= 0 { &[] } else { unsafe { std::slice::from_raw_parts(items, len as usize) } }
}

/// The destructor of a `Box<T>` that SQLite was given.
pub unsafe extern "C" fn drop_box<T>(pointer: *mut c_void) {
    // SAFETY: SQLite calls it once, even if the call that took the box failed.
    drop(unsafe { Box::from_raw(pointer.cast::<T>()) });
}
