//! A table's rows, and the index that follows them.
//!
//! The [shadow tables](shadow) are the truth, and SQLite's transactions cover them. A change goes
//! there and into their [log](log), and never straight to the index. Before a query, the index's
//! [follower](follower) finds its place in the log and reads again each row that is named after it.
//!
//! ```text
//!   the log           ... 41   42   43'  44'       a rollback took 43, and more was written
//!   what was applied  ... 41   42   43
//!                               ^ the last that both have: the rows of 43, 43' and 44' are read again
//! ```
//!
//! So one path serves this connection's changes, those of others, and every kind of rollback, and no
//! order of SQLite's calls can leave the index wrong. A connection that only writes has no index.

mod config;
mod follower;
mod home;
mod log;
mod shadow;

use std::cell::{Cell, Ref, RefCell};

use follower::Follower;
pub use follower::Index;
pub use home::SHADOW_NAMES;
pub use shadow::{Removal, Shadow};

use crate::columns::Column;
use crate::error::{Error, Result, error};
use crate::host::{Change, Definition, Given, ROWID, Storage, Value};

pub struct Store<I> {
    pub shadow: Shadow,
    follower: RefCell<Follower<I>>,
    /// The rows may have changed since the index last caught up.
    may_be_behind: Cell<bool>,
    /// How often the index has changed.
    edition: Cell<u64>,
}

impl<I: Index> Store<I> {
    /// The first column is the rowid or the key, and the index is empty.
    pub fn new(definition: &Definition, columns: Vec<Column>, index: I) -> Self {
        Self {
            shadow: Shadow::new(definition, columns),
            follower: RefCell::new(Follower::new(index)),
            may_be_behind: Cell::new(true),
            edition: Cell::new(0),
        }
    }

    /// Another connection may have committed since the last statement, but not during this one.
    pub fn note_statement(&self) {
        self.may_be_behind.set(true);
    }

    /// The index, equal to the stored rows.
    #[inline]
    pub fn index(&self) -> Result<Ref<'_, I>> {
        if self.may_be_behind.get() {
            self.catch_up()?;
        }
        Ok(Ref::map(self.follower.try_borrow().map_err(|_| self.in_use())?, Follower::index))
    }

    /// A number that is the same for as long as [`index`](Self::index) gives the same contents.
    pub fn edition(&self) -> u64 {
        self.edition.get()
    }

    /// The rowid that a change asks for, or NULL if the table is to choose one.
    pub fn new_rowid<'a>(&self, change: &Change<'a>) -> Result<Value<'a>> {
        let is_open = change.is_insert()? && change.column(ROWID).get()? == Value::Null;
        if is_open { Ok(Value::Null) } else { self.accept(0, change.column(ROWID)) }
    }

    /// What is to be stored in a column of the shadow table.
    pub fn accept<'a>(&self, column: usize, given: Given<'a>) -> Result<Value<'a>> {
        self.shadow.columns[column].accept(&self.shadow.home.name, given)
    }

    /// Inserts or updates a row, whose values have been accepted. Returns its id.
    pub fn write<'a>(&self, change: &Change, row: &[Value<'a>]) -> Result<Value<'a>> {
        let old = if change.is_insert()? { Value::Null } else { self.accept(0, change.old_id())? };
        self.change(|shadow| shadow.write(old, row, change.replaces))
    }

    /// The id is converted like a new one, since SQLite may hand back a whole `REAL` as an integer.
    pub fn delete(&self, id: Given) -> Result<()> {
        self.change(|shadow| shadow.delete(self.accept(0, id)?))
    }

    /// Every change to the shadow tables goes through here.
    pub fn change<R>(&self, change: impl FnOnce(&Shadow) -> Result<R>) -> Result<R> {
        let Shadow { config, log, .. } = &self.shadow;
        config.check_format()?;
        if log.is_due_for_trimming(config)? {
            // Otherwise a long transaction would cost its own connection a rebuild.
            if self.follower.try_borrow().map_err(|_| self.in_use())?.is_built() {
                self.catch_up()?;
            }
            log.trim(config)?;
        }
        let outcome = change(&self.shadow);
        self.may_be_behind.set(true);
        outcome
    }

    fn catch_up(&self) -> Result<()> {
        let mut follower = self.follower.try_borrow_mut().map_err(|_| self.in_use())?;
        let has_changed = follower.catch_up(&self.shadow);
        self.edition.set(self.edition.get() + u64::from(!matches!(has_changed, Ok(false))));
        self.may_be_behind.set(has_changed.is_err());
        has_changed.map(drop)
    }

    /// Only a hook of the host's, called from one of the table's own statements, can meet this.
    #[cold]
    fn in_use(&self) -> Error {
        error!(LOCKED, "{} is being read into memory", self.shadow.home.name)
    }
}

impl<I: Index> Storage for Store<I> {
    fn create(&self) -> Result<()> {
        self.shadow.create(I::CONSTRAINTS)
    }

    fn destroy(&self) -> Result<()> {
        self.shadow.home.destroy()
    }

    fn rename(&self, name: &str) -> Result<()> {
        self.shadow.home.rename(name)
    }

    fn note_rollback(&self) {
        self.may_be_behind.set(true);
    }
}
