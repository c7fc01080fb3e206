//! A database connection.

use std::ffi::{CStr, c_int};
use std::ptr;

use super::Query;
use super::api::{Api, Handle, OK, bytes_of};
use crate::error::{Code, Error, Result};

/// It outlives every table and statement, since SQLite does not close while it has any.
#[derive(Clone, Copy)]
pub struct Connection {
    pub(super) api: Api,
    pub(super) db: Handle,
}

impl Connection {
    /// Runs one statement that has no parameters.
    pub fn execute(self, sql: String) -> Result<()> {
        Query::new(self, sql).execute(&[])
    }

    pub fn last_insert_rowid(self) -> i64 {
        // SAFETY: the connection is open.
        unsafe { self.api.last_insert_rowid(self.db) }
    }

    /// A number that changes with each commit to a database, by any connection, if that is attached.
    pub fn data_version(self, schema: &CStr) -> Option<u32> {
        const DATA_VERSION: c_int = 35;
        let mut version = 0_u32;
        let place = (&raw mut version).cast();
        // SAFETY: that operation writes an unsigned int.
        let status =
            unsafe { self.api.file_control(self.db, schema.as_ptr(), DATA_VERSION, place) };
        (status == OK).then_some(version)
    }

    /// By the schema as it was last read.
    pub fn has_table(self, schema: &CStr, table: &CStr) -> bool {
        let (Self { api, db }, [schema, table], none) =
            (self, [schema, table].map(CStr::as_ptr), ptr::null_mut());
        // SAFETY: with no column it looks for the table, and each output may be null.
        unsafe {
            api.table_column_metadata(db, schema, table, ptr::null(), none, none, none, none, none)
                == OK
        }
    }

    /// It does not come from SQL's `random`, which a host may replace.
    pub fn random(self) -> i64 {
        let mut random = 0_i64;
        // SAFETY: it writes that many bytes.
        unsafe { self.api.randomness(size_of::<i64>() as c_int, (&raw mut random).cast()) };
        random
    }

    /// Makes an error of the status that a call on this connection has just returned.
    #[inline]
    pub(super) fn check(self, status: c_int) -> Result<()> {
        if status == OK { Ok(()) } else { Err(self.last_error(status)) }
    }

    #[cold]
    fn last_error(self, status: c_int) -> Error {
        // SAFETY: the connection is open, and its message is copied before the next call.
        let (code, message) =
            unsafe { (self.api.extended_errcode(self.db), bytes_of(self.api.errmsg(self.db))) };
        match code as u8 == status as u8 && Code(code) != Code::NO_MEMORY {
            true => Error { code: Code(code), message: String::from_utf8_lossy(message).into() },
            false => Error::plain(Code(status)),
        }
    }
}
