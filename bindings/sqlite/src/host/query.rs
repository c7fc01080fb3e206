//! Statements of the extension's own.

use std::any::Any;
use std::cell::Cell;
use std::ffi::{c_int, c_uint};
use std::ptr;
use std::rc::Rc;

use super::api::{Handle, TRANSIENT, UTF8, drop_box};
use super::value::SHARED;
use super::{Connection, Given, Value};
use crate::error::{Code, Error, Result};

const NO_VIRTUAL_TABLES: c_uint = 4;

/// A statement that is compiled when it is first run, and kept. Several runs may be open at once.
pub struct Query(Rc<Kept>);

struct Kept {
    connection: Connection,
    sql: String,
    flags: c_uint,
    /// A compiled statement that is not running, or null.
    idle: Cell<Handle>,
}

impl Query {
    /// It cannot use virtual tables, so a damaged schema cannot lead it back to the one that runs it.
    pub fn new(connection: Connection, sql: String) -> Self {
        Self::with_flags(connection, sql, NO_VIRTUAL_TABLES)
    }

    pub fn of_virtual_table(connection: Connection, sql: String) -> Self {
        Self::with_flags(connection, sql, 0)
    }

    fn with_flags(connection: Connection, sql: String, flags: c_uint) -> Self {
        Self(Rc::new(Kept { connection, sql, flags, idle: Cell::new(ptr::null_mut()) }))
    }

    /// Compiles it now, so that running it fails only for want of memory or of the disk.
    pub fn prepare(&self) -> Result<()> {
        if self.0.idle.get().is_null() { self.start().map(drop) } else { Ok(()) }
    }

    /// Runs one that gives no rows.
    pub fn execute(&self, parameters: &[Value]) -> Result<()> {
        self.run(parameters)?.step().map(drop)
    }

    /// The first row, if there is one.
    pub fn first(&self, parameters: &[Value]) -> Result<Option<Rows>> {
        let mut rows = self.run(parameters)?;
        Ok(rows.step()?.then_some(rows))
    }

    pub fn run(&self, parameters: &[Value]) -> Result<Rows> {
        let (rows, Connection { api, .. }) = (self.start()?, self.0.connection);
        let statement = rows.statement;
        for (at, parameter) in (1..).zip(parameters) {
            // SAFETY: the statement is not running, and SQLite copies the bytes.
            self.0.connection.check(unsafe {
                match *parameter {
                    Value::Null => api.bind_null(statement, at),
                    Value::Integer(integer) => api.bind_int64(statement, at, integer),
                    Value::Real(real) => api.bind_double(statement, at, real),
                    Value::Text(it) => api.bind_text64(
                        statement,
                        at,
                        it.as_ptr(),
                        it.len() as u64,
                        TRANSIENT,
                        UTF8,
                    ),
                    Value::Blob(it) => {
                        api.bind_blob64(statement, at, it.as_ptr(), it.len() as u64, TRANSIENT)
                    }
                }
            })?;
        }
        Ok(rows)
    }

    /// Its one parameter is NULL to SQL, and [`Given::shared`] to the extension.
    pub fn run_with(&self, shared: Rc<dyn Any>) -> Result<Rows> {
        let (rows, connection) = (self.start()?, self.0.connection);
        let pointer = Box::into_raw(Box::new(shared)).cast();
        // SAFETY: the statement is not running, and the mark is static.
        connection.check(unsafe {
            connection.api.bind_pointer(
                rows.statement,
                1,
                pointer,
                SHARED.as_ptr(),
                drop_box::<Rc<dyn Any>>,
            )
        })?;
        Ok(rows)
    }

    fn start(&self) -> Result<Rows> {
        let Kept { connection, sql, flags, idle } = &*self.0;
        let mut statement = idle.replace(ptr::null_mut());
        if statement.is_null() {
            let len = c_int::try_from(sql.len()).map_err(|_| Error::plain(Code::TOO_BIG))?;
            let Connection { api, db } = *connection;
            // SAFETY: the text has that length.
            connection.check(unsafe {
                api.prepare_v3(
                    db,
                    sql.as_ptr().cast(),
                    len,
                    *flags,
                    &mut statement,
                    ptr::null_mut(),
                )
            })?;
        }
        Ok(Rows { query: self.0.clone(), statement })
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        // SAFETY: the statement is this one's alone, or null, which is allowed.
        unsafe { self.connection.api.finalize(self.idle.get()) };
    }
}

/// One run of a query.
pub struct Rows {
    query: Rc<Kept>,
    statement: Handle,
}

impl Rows {
    /// Moves to the next row, and says whether there is one.
    pub fn step(&mut self) -> Result<bool> {
        const ROW: c_int = 100;
        const DONE: c_int = 101;
        let connection = self.query.connection;
        // SAFETY: the statement is this one's alone.
        match unsafe { connection.api.step(self.statement) } {
            ROW => Ok(true),
            DONE => Ok(false),
            status => connection.check(status).map(|()| false),
        }
    }

    /// A column of the row. One that is not there is NULL.
    pub fn get(&self, column: usize) -> Result<Value<'_>> {
        let api = self.query.connection.api;
        // SAFETY: the value lasts until the next step, and the connection's mutex is held.
        unsafe { Given::new(api, api.column_value(self.statement, column as c_int)) }.get()
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        let api = self.query.connection.api;
        // SAFETY: both statements are ours alone, and null may be finalised.
        unsafe {
            api.reset(self.statement);
            api.clear_bindings(self.statement);
            api.finalize(self.query.idle.replace(self.statement));
        }
    }
}
