//! What a virtual table must do.

use std::any::Any;
use std::rc::Rc;

use super::api::{Api, Handle};
use super::{Connection, Given, Output, Plan, Planner, Value};
use crate::error::Result;

/// The parts of `CREATE VIRTUAL TABLE schema.name USING module(arguments)`.
pub struct Definition<'a> {
    pub connection: Connection,
    /// What the module was added with.
    pub context: Rc<dyn Any>,
    pub schema: &'a str,
    pub name: &'a str,
    pub arguments: &'a [&'a str],
}

/// One connection's view of a table. SQLite makes a new one whenever it rereads the schema.
pub trait Table: Sized + 'static {
    type Cursor: Cursor;

    /// Also returns the columns, as they would follow `CREATE TABLE t`. It touches no stored data, so
    /// that a damaged table can be dropped.
    fn connect(definition: &Definition) -> Result<(Self, String)>;

    fn plan(&self, planner: Planner) -> Result<()>;

    /// Called at least once in each run of a statement that reads the table.
    fn open(self: Rc<Self>) -> Self::Cursor;
}

/// `start` and `step` say whether the cursor is then on a row.
pub trait Cursor {
    /// In a join, it is called again for each outer row.
    fn start(&mut self, plan: Plan) -> Result<bool>;
    fn step(&mut self) -> Result<bool>;
    fn column(&self, column: i32, output: Output) -> Result<()>;
    fn rowid(&self) -> Result<i64>;
}

/// A table that has rows of its own.
pub trait StoredTable: Table {
    type Storage: Storage;

    fn storage(&self) -> &Self::Storage;

    fn delete(&self, id: Given) -> Result<()> {
        self.storage().delete(id)
    }

    /// Inserts or updates a row. Returns its rowid, if it has one and was stored.
    fn write(&self, change: &Change) -> Result<Option<i64>>;
}

pub trait Storage {
    /// Each shadow table has the table's name, an underscore and one of these.
    const SHADOW_NAMES: &[&str];

    /// Removes the row with a rowid, or in a table without them a key.
    fn delete(&self, id: Given) -> Result<()>;

    fn create(&self) -> Result<()>;
    fn destroy(&self) -> Result<()>;
    fn rename(&self, name: &str) -> Result<()>;

    /// Called when SQLite has undone something that the table may have written.
    fn note_rollback(&self);
}

/// An `INSERT` or an `UPDATE` of one row.
pub struct Change<'a> {
    pub(super) api: Api,
    pub(super) values: &'a [Handle],
    /// The statement says `OR REPLACE`.
    pub replaces: bool,
}

impl<'a> Change<'a> {
    pub fn is_insert(&self) -> Result<bool> {
        Ok(self.old_id().get()? == Value::Null)
    }

    /// The rowid or key that the row had, or NULL for an `INSERT`.
    pub fn old_id(&self) -> Given<'a> {
        self.value(0)
    }

    /// A new value, which may be the [rowid](super::ROWID).
    pub fn column(&self, column: i32) -> Given<'a> {
        self.value((column + 2) as usize)
    }

    fn value(&self, position: usize) -> Given<'a> {
        // SAFETY: the values last as long as the call that they were given to.
        unsafe { Given::new(self.api, self.values[position]) }
    }
}
