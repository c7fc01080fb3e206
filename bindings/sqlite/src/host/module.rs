//! `sqlite3_module`, for any [`Table`].
//!
//! SQLite calls each function here with pointers that are valid for the call, and with only those
//! tables and cursors that `connect` and `open` made for the same type. That is the reason for every
//! `unsafe` block in them.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::any::Any;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;
use std::rc::Rc;

use super::api::{Api, Handle, OK, array, bytes_of, drop_box};
use super::entry::guard;
use super::planner::IndexInfo;
use super::{Change, Connection, Cursor, Definition, Given, Output, Plan, Planner};
use super::{Storage, StoredTable, Table};
use crate::error::{Result, error};

const CONSTRAINT_SUPPORT: c_int = 1;
/// It may be used in the views and triggers of a schema that is not trusted.
const INNOCUOUS: c_int = 2;
const ON_CONFLICT_REPLACE: c_int = 5;

struct ModuleData {
    api: Api,
    context: Rc<dyn Any>,
}

/// It starts with `sqlite3_vtab`, which SQLite writes to, so no reference is made to the whole.
#[repr(C)]
struct RawTable<T> {
    module: *const c_void,
    references: c_int,
    message: *mut c_char,
    connection: Connection,
    table: Rc<T>,
}

/// It starts with `sqlite3_vtab_cursor`.
#[repr(C)]
struct RawCursor<T: Table> {
    table: *mut RawTable<T>,
    is_on_row: bool,
    cursor: T::Cursor,
}

type Connect<T> = unsafe extern "C" fn(
    Handle,
    &ModuleData,
    c_int,
    *const *const c_char,
    *mut *mut RawTable<T>,
    *mut *mut c_char,
) -> c_int;
type OnTable<T> = Option<unsafe extern "C" fn(*mut RawTable<T>) -> c_int>;
type OnSavepoint<T> = Option<unsafe extern "C" fn(*mut RawTable<T>, c_int) -> c_int>;
type OnCursor<T> = unsafe extern "C" fn(*mut RawCursor<T>) -> c_int;
type Filter<T> =
    unsafe extern "C" fn(*mut RawCursor<T>, c_int, *const c_char, c_int, *const Handle) -> c_int;
type Update<T> = unsafe extern "C" fn(*mut RawTable<T>, c_int, *const Handle, *mut i64) -> c_int;

#[repr(C)]
struct Module<T: Table> {
    version: c_int,
    create: Option<Connect<T>>,
    connect: Connect<T>,
    best_index: unsafe extern "C" fn(*mut RawTable<T>, *mut IndexInfo) -> c_int,
    disconnect: OnTable<T>,
    destroy: OnTable<T>,
    open: unsafe extern "C" fn(*mut RawTable<T>, *mut *mut RawCursor<T>) -> c_int,
    close: OnCursor<T>,
    filter: Filter<T>,
    next: OnCursor<T>,
    eof: OnCursor<T>,
    column: unsafe extern "C" fn(*mut RawCursor<T>, Handle, c_int) -> c_int,
    rowid: unsafe extern "C" fn(*mut RawCursor<T>, *mut i64) -> c_int,
    update: Option<Update<T>>,
    begin: OnTable<T>,
    sync: OnTable<T>,
    commit: OnTable<T>,
    rollback: OnTable<T>,
    find_function: *const c_void,
    rename: Option<unsafe extern "C" fn(*mut RawTable<T>, *const c_char) -> c_int>,
    savepoint: OnSavepoint<T>,
    release: OnSavepoint<T>,
    rollback_to: OnSavepoint<T>,
    shadow_name: Option<unsafe extern "C" fn(*const c_char) -> c_int>,
}

impl<T: Table> Module<T> {
    /// With no `create`, the module's name is that of its one table.
    const FUNCTION: Self = Self {
        version: 3,
        create: None,
        connect,
        best_index,
        disconnect: Some(disconnect),
        destroy: None,
        open,
        close,
        filter,
        next,
        eof,
        column,
        rowid,
        update: None,
        begin: None,
        sync: None,
        commit: None,
        rollback: None,
        find_function: ptr::null(),
        rename: None,
        savepoint: None,
        release: None,
        rollback_to: None,
        shadow_name: None,
    };
}

impl<T: StoredTable> Module<T> {
    const STORED: Self = Self {
        create: Some(create),
        destroy: Some(destroy),
        update: Some(update),
        rename: Some(rename),
        // SQLite tells a table of rollbacks only if it has these two.
        begin: Some(begin),
        savepoint: Some(savepoint),
        rollback: Some(rollback),
        rollback_to: Some(rollback_to),
        shadow_name: Some(shadow_name::<T>),
        ..Self::FUNCTION
    };
}

impl Connection {
    /// Adds a module for `CREATE VIRTUAL TABLE`. Each of its tables is given the `context`.
    pub fn add_module<T: StoredTable>(self, name: &CStr, context: Rc<dyn Any>) -> Result<()> {
        self.add(name, &Module::<T>::STORED, context)
    }

    /// Adds a function whose value is a table.
    pub fn add_function<T: Table>(self, name: &CStr) -> Result<()> {
        self.add(name, &Module::<T>::FUNCTION, Rc::new(()))
    }

    fn add<T: Table>(
        self,
        name: &CStr,
        module: &'static Module<T>,
        context: Rc<dyn Any>,
    ) -> Result<()> {
        let (Self { api, db }, module) = (self, ptr::from_ref(module).cast());
        let data = Box::into_raw(Box::new(ModuleData { api, context })).cast();
        self.check(unsafe {
            api.create_module_v2(db, name.as_ptr(), module, data, drop_box::<ModuleData>)
        })
    }
}

unsafe fn text_of<'a>(string: *const c_char) -> Result<&'a str> {
    str::from_utf8(unsafe { bytes_of(string) })
        .map_err(|_| error!(ERROR, "the table's name or definition is not UTF-8"))
}

unsafe fn new_table<T: Table>(
    db: Handle,
    &ModuleData { api, ref context }: &ModuleData,
    words: &[*const c_char],
    prepare: impl FnOnce(&T) -> Result<()>,
) -> Result<*mut RawTable<T>> {
    let (connection, context) = (Connection { api, db }, context.clone());
    let words: Vec<&str> = words.iter().map(|&it| unsafe { text_of(it) }).collect::<Result<_>>()?;
    let definition = Definition {
        connection,
        context,
        schema: words[1],
        name: words[2],
        arguments: &words[3..],
    };
    let (table, columns) = T::connect(&definition).map_err(|error| error.about(words[0]))?;
    let sql = CString::new(format!("CREATE TABLE t{columns}")).expect("the names were C strings");
    unsafe {
        connection.check(api.declare_vtab(db, sql.as_ptr()))?;
        connection.check(api.vtab_config(db, CONSTRAINT_SUPPORT, 1))?;
        connection.check(api.vtab_config(db, INNOCUOUS, 0))?;
    }
    prepare(&table)?;
    let (module, message, table) = (ptr::null(), ptr::null_mut(), Rc::new(table));
    Ok(Box::into_raw(Box::new(RawTable { module, references: 0, message, connection, table })))
}

#[inline(always)]
unsafe fn with_table<T>(
    raw: *mut RawTable<T>,
    body: impl FnOnce(&Rc<T>, Connection) -> Result<()>,
) -> c_int {
    unsafe {
        let connection = (*raw).connection;
        guard(connection.api, &raw mut (*raw).message, || body(&(*raw).table, connection))
    }
}

#[inline(always)]
unsafe fn with_cursor<T: Table>(
    raw: *mut RawCursor<T>,
    body: impl FnOnce(&mut RawCursor<T>, Api) -> Result<()>,
) -> c_int {
    unsafe { with_table((*raw).table, |_, connection| body(&mut *raw, connection.api)) }
}

unsafe extern "C" fn create<T: StoredTable>(
    db: Handle,
    data: &ModuleData,
    count: c_int,
    words: *const *const c_char,
    out: *mut *mut RawTable<T>,
    message: *mut *mut c_char,
) -> c_int {
    let prepare = |table: &T| table.storage().create();
    unsafe {
        guard(data.api, message, || {
            new_table(db, data, array(words, count), prepare).map(|it| out.write(it))
        })
    }
}

unsafe extern "C" fn connect<T: Table>(
    db: Handle,
    data: &ModuleData,
    count: c_int,
    words: *const *const c_char,
    out: *mut *mut RawTable<T>,
    message: *mut *mut c_char,
) -> c_int {
    unsafe {
        guard(data.api, message, || {
            new_table(db, data, array(words, count), |_| Ok(())).map(|it| out.write(it))
        })
    }
}

unsafe extern "C" fn disconnect<T>(raw: *mut RawTable<T>) -> c_int {
    unsafe {
        let table = Box::from_raw(raw);
        table.connection.api.free(table.message.cast());
    }
    OK
}

unsafe extern "C" fn destroy<T: StoredTable>(raw: *mut RawTable<T>) -> c_int {
    match unsafe { with_table(raw, |table, _| table.storage().destroy()) } {
        OK => unsafe { disconnect(raw) },
        failure => failure,
    }
}

unsafe extern "C" fn rename<T: StoredTable>(raw: *mut RawTable<T>, name: *const c_char) -> c_int {
    unsafe { with_table(raw, |table, _| table.storage().rename(text_of(name)?)) }
}

unsafe extern "C" fn shadow_name<T: StoredTable>(suffix: *const c_char) -> c_int {
    let suffix = unsafe { bytes_of(suffix) };
    T::Storage::SHADOW_NAMES.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(suffix)).into()
}

unsafe extern "C" fn update<T: StoredTable>(
    raw: *mut RawTable<T>,
    count: c_int,
    values: *const Handle,
    rowid: *mut i64,
) -> c_int {
    let change = |table: &Rc<T>, Connection { api, db }| unsafe {
        // Writing to the shadow tables changes this, which users must not see.
        let last_rowid = api.last_insert_rowid(db);
        let outcome = match array(values, count) {
            &[id] => table.delete(Given::new(api, id)).map(|()| None),
            values => {
                let replaces = api.vtab_on_conflict(db) == ON_CONFLICT_REPLACE;
                table.write(&Change { api, values, replaces })
            }
        };
        api.set_last_insert_rowid(db, last_rowid);
        outcome.map(|new| rowid.write(new.unwrap_or(last_rowid)))
    };
    unsafe { with_table(raw, change) }
}

extern "C" fn begin<T>(_: *mut RawTable<T>) -> c_int {
    OK
}

extern "C" fn savepoint<T>(_: *mut RawTable<T>, _: c_int) -> c_int {
    OK
}

unsafe extern "C" fn rollback<T: StoredTable>(raw: *mut RawTable<T>) -> c_int {
    unsafe { (*raw).table.storage().note_rollback() };
    OK
}

unsafe extern "C" fn rollback_to<T: StoredTable>(raw: *mut RawTable<T>, _: c_int) -> c_int {
    unsafe { rollback(raw) }
}

unsafe extern "C" fn best_index<T: Table>(raw: *mut RawTable<T>, info: *mut IndexInfo) -> c_int {
    unsafe {
        with_table(raw, |table, connection| table.plan(Planner::new(connection.api, &mut *info)))
    }
}

unsafe extern "C" fn open<T: Table>(raw: *mut RawTable<T>, out: *mut *mut RawCursor<T>) -> c_int {
    unsafe {
        with_table(raw, |table, _| {
            let cursor = RawCursor { table: raw, is_on_row: false, cursor: table.clone().open() };
            out.write(Box::into_raw(Box::new(cursor)));
            Ok(())
        })
    }
}

unsafe extern "C" fn close<T: Table>(raw: *mut RawCursor<T>) -> c_int {
    drop(unsafe { Box::from_raw(raw) });
    OK
}

unsafe extern "C" fn filter<T: Table>(
    raw: *mut RawCursor<T>,
    flags: c_int,
    text: *const c_char,
    count: c_int,
    values: *const Handle,
) -> c_int {
    unsafe {
        with_cursor(raw, |raw, api| {
            let plan = Plan::new(api, flags, bytes_of(text), array(values, count));
            raw.cursor.start(plan).map(|is_on_row| raw.is_on_row = is_on_row)
        })
    }
}

unsafe extern "C" fn next<T: Table>(raw: *mut RawCursor<T>) -> c_int {
    unsafe {
        with_cursor(raw, |raw, _| raw.cursor.step().map(|is_on_row| raw.is_on_row = is_on_row))
    }
}

unsafe extern "C" fn eof<T: Table>(raw: *mut RawCursor<T>) -> c_int {
    unsafe { (!(*raw).is_on_row).into() }
}

unsafe extern "C" fn column<T: Table>(raw: *mut RawCursor<T>, context: Handle, at: c_int) -> c_int {
    unsafe { with_cursor(raw, |raw, api| raw.cursor.column(at, Output { api, context })) }
}

unsafe extern "C" fn rowid<T: Table>(raw: *mut RawCursor<T>, out: *mut i64) -> c_int {
    unsafe { with_cursor(raw, |raw, _| raw.cursor.rowid().map(|rowid| out.write(rowid))) }
}
