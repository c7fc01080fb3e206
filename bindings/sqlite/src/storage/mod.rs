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
mod shelf;

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use follower::Follower;
pub use follower::Index;
pub use shadow::{Removal, Shadow};
use shelf::Retire;
pub use shelf::Shelf;

use crate::columns::Column;
use crate::error::{Error, Result, ensure, error};
use crate::host::{Change, Definition, Given, ROWID, Storage, Value};

pub struct Store<I> {
    pub shadow: Shadow,
    held: Rc<Held<I>>,
    shelf: Rc<Shelf>,
}

/// What all of a connection's views of one table share.
struct Held<I> {
    follower: RefCell<Follower<I>>,
    state: Cell<State>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Current,
    /// The rows may have changed since the index last caught up.
    MayBeBehind,
    /// The table's name no longer leads to it.
    Retired,
}

impl<I: Index> Retire for Held<I> {
    fn retire(&self) {
        self.state.set(State::Retired);
        if let Ok(mut follower) = self.follower.try_borrow_mut() {
            follower.give_up();
        }
    }
}

impl<I: Index> Store<I> {
    /// The first column is the rowid or the key, and the index is empty.
    pub fn new(definition: &Definition, columns: Vec<Column>, index: I) -> Self {
        let shadow = Shadow::new(definition, columns);
        let shelf: Rc<Shelf> =
            definition.context.clone().downcast().expect("modules have the shelf");
        let new = Held {
            follower: RefCell::new(Follower::new(index)),
            state: Cell::new(State::MayBeBehind),
        };
        let held = shelf.share(&shadow.home, definition.arguments.join(","), new);
        Self { shadow, held, shelf }
    }

    /// Another connection may have committed since the last statement, but not during this one.
    pub fn note_statement(&self) {
        self.held.state.set(State::MayBeBehind);
    }

    /// The index, equal to the stored rows.
    #[inline]
    pub fn index(&self) -> Result<Ref<'_, I>> {
        if self.held.state.get() != State::Current {
            self.catch_up()?;
        }
        Ok(Ref::map(self.follower()?, Follower::index))
    }

    /// That of the [`index`](Self::index) just given: the same for as long as its contents are.
    pub fn edition(&self) -> u64 {
        self.held.follower.borrow().edition()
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

    /// Every change to the shadow tables goes through here.
    pub fn change<R>(&self, change: impl FnOnce(&Shadow) -> Result<R>) -> Result<R> {
        let Shadow { config, log, .. } = &self.shadow;
        config.check_format()?;
        self.note_statement();
        if log.is_due_for_trimming(config)? {
            // Otherwise a long transaction would cost its own connection a rebuild.
            if self.follower()?.is_built() {
                self.catch_up()?;
            }
            log.trim(config)?;
        }
        let outcome = change(&self.shadow);
        self.held.state.set(State::MayBeBehind);
        outcome
    }

    #[inline]
    fn follower(&self) -> Result<Ref<'_, Follower<I>>> {
        self.held.follower.try_borrow().map_err(|_| self.in_use())
    }

    fn catch_up(&self) -> Result<()> {
        let (Held { follower, state }, name) = (&*self.held, &self.shadow.home.name);
        ensure!(
            state.get() != State::Retired,
            ERROR,
            "{name} was renamed or dropped during the query"
        );
        follower.try_borrow_mut().map_err(|_| self.in_use())?.catch_up(&self.shadow)?;
        state.set(State::Current);
        Ok(())
    }

    /// Only a hook of the host's, called from one of the table's own statements, can meet this.
    #[cold]
    fn in_use(&self) -> Error {
        error!(LOCKED, "{} is being read into memory", self.shadow.home.name)
    }
}

impl<I: Index> Storage for Store<I> {
    const SHADOW_NAMES: &[&str] = home::SHADOW_NAMES;

    /// The id is converted like a new one, since SQLite may hand back a whole `REAL` as an integer.
    fn delete(&self, id: Given) -> Result<()> {
        self.change(|shadow| shadow.delete(self.accept(0, id)?))
    }

    fn create(&self) -> Result<()> {
        self.shadow.create(I::CONSTRAINTS)
    }

    fn destroy(&self) -> Result<()> {
        self.shadow.home.destroy().map(|()| self.shelf.forget(&self.shadow.home))
    }

    fn rename(&self, name: &str) -> Result<()> {
        self.shadow.home.rename(name).map(|()| self.shelf.forget(&self.shadow.home))
    }

    fn note_rollback(&self) {
        self.held
            .state
            .update(|state| if state == State::Current { State::MayBeBehind } else { state });
    }
}

impl<I> Drop for Store<I> {
    fn drop(&mut self) {
        if !self.shadow.home.is_attached() {
            self.shelf.forget(&self.shadow.home);
        }
    }
}
