//! Brings an index level with the stored rows.

use std::mem;

use super::Shadow;
use super::log::{Entry, FEWEST_KEPT};
use crate::error::{Code, Result, push};
use crate::host::{Rows, Value};

/// What a table keeps in memory. A row's values suit their columns, and the first is its id.
pub trait Index: 'static {
    /// Any that the shadow table of rows is to have, each after a comma.
    const CONSTRAINTS: &str = "";

    fn clear(&mut self);

    /// Adds a row, in place of any with its id.
    fn put(&mut self, row: &[Value]) -> Result<()>;

    /// The id need not be in use.
    fn remove(&mut self, id: Value);

    /// Reads what else it depends on, after anything has changed.
    fn refresh(&mut self, _: &Shadow) -> Result<()> {
        Ok(())
    }
}

pub(super) struct Follower<I> {
    index: I,
    /// The latest entries that the index has taken in, back to one that cannot be rolled back if
    /// that is known. Empty unless the index is whole.
    applied: Vec<Entry>,
    /// The database's, when they were applied.
    data_version: Option<u32>,
    edition: u64,
}

impl<I: Index> Follower<I> {
    pub fn new(index: I) -> Self {
        Self { index, applied: Vec::new(), data_version: None, edition: 0 }
    }

    pub fn index(&self) -> &I {
        &self.index
    }

    pub fn is_built(&self) -> bool {
        !self.applied.is_empty()
    }

    /// A number that is the same for as long as the index's contents are.
    pub fn edition(&self) -> u64 {
        self.edition
    }

    pub fn give_up(&mut self) {
        self.applied = Vec::new();
        self.index.clear();
    }

    /// If it fails on the way, the index is given up.
    pub fn catch_up(&mut self, shadow: &Shadow) -> Result<()> {
        shadow.config.check_format()?;
        let last = shadow.log.last()?;
        if self.applied.last().is_none_or(|entry| entry.mark != last) {
            self.edition += 1;
            self.applied =
                self.apply_through(last.number, shadow).inspect_err(|_| self.give_up())?;
            self.data_version = shadow.home.data_version();
        }
        Ok(())
    }

    fn apply_through(&mut self, last: i64, shadow: &Shadow) -> Result<Vec<Entry>> {
        let applied = mem::take(&mut self.applied);
        let applied = match self.replay(applied, shadow)? {
            Some(applied) => applied,
            None => self.build(shadow, last)?,
        };
        self.index.refresh(shadow).map(|()| applied)
    }

    /// Returns the entries that are then applied, unless the log does not lead from them to now.
    fn replay(&mut self, mut applied: Vec<Entry>, shadow: &Shadow) -> Result<Option<Vec<Entry>>> {
        let mut standing = applied.len();
        while standing > 0 && !shadow.log.has(applied[standing - 1].mark)? {
            standing -= 1;
        }
        let Some(common) = standing.checked_sub(1) else { return Ok(None) };
        for undone in applied.drain(standing..) {
            self.read_again(undone.id.borrowed(), shadow)?;
        }
        let mut next = applied[common].mark.number + 1;
        // Whatever transaction they were seen in has ended, so those that stand are committed.
        if self.data_version != shadow.home.data_version() {
            applied = applied.split_off(common);
        }
        let mut has_gap = false;
        shadow.log.read(next, |entry| {
            has_gap |= entry.mark.number != next;
            next += 1;
            self.read_again(entry.id.borrowed(), shadow)?;
            push(&mut applied, entry)
        })?;
        Ok((!has_gap).then_some(applied))
    }

    fn build(&mut self, shadow: &Shadow, last: i64) -> Result<Vec<Entry>> {
        self.index.clear();
        let mut rows = shadow.select("").run(&[])?;
        while rows.step()? {
            self.put(&rows, shadow)?;
        }
        // The latest entries may be of a transaction that is still open.
        let mut applied = Vec::new();
        shadow.log.read(last - FEWEST_KEPT, |entry| push(&mut applied, entry))?;
        Ok(applied)
    }

    fn read_again(&mut self, id: Value, shadow: &Shadow) -> Result<()> {
        if id == Value::Null {
            return Ok(());
        }
        if !shadow.columns[0].holds(id) {
            return Err(shadow.home.damaged("changes", format_args!("it names the row {id}")));
        }
        let Some(row) = shadow.find(id)? else {
            self.index.remove(id);
            return Ok(());
        };
        self.put(&row, shadow)
    }

    fn put(&mut self, rows: &Rows, shadow: &Shadow) -> Result<()> {
        let row = shadow.read(rows)?;
        // What the index refuses was refused when it was written too.
        self.index.put(&row).map_err(|error| match error.code {
            Code::NO_MEMORY => error,
            _ => shadow.damaged(row[0], error.message),
        })
    }
}
