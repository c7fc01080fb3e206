//! The shadow table that names the rows which changed lately, in order.

use std::cell::Cell;
use std::rc::Rc;

use super::config::Config;
use super::home::Home;
use crate::columns::integer_of;
use crate::error::Result;
use crate::host::{OwnedValue, Query, Rows, Value};

/// Trimming leaves this many entries, or a quarter as many as there are rows if that is more. An
/// index that is further behind is rebuilt, which then costs little more than catching up would.
pub const FEWEST_KEPT: i64 = 4096;

/// No log gets this far, and no sum of two such numbers overflows.
const LAST_NUMBER: i64 = 1 << 61;

/// An entry's place in the history of the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    /// One more than that of the entry before.
    pub number: i64,
    /// Random. It tells the entry from another that had its number and was rolled back.
    stamp: i64,
}

pub struct Entry {
    pub mark: Mark,
    /// The row that was inserted, updated or deleted, or NULL if something else changed.
    pub id: OwnedValue,
}

pub struct Log {
    home: Rc<Home>,
    append: Query,
    last: Query,
    from: Query,
    /// How many more entries may be appended before it is worth asking whether trimming is due.
    room: Cell<i64>,
}

impl Log {
    pub fn new(home: &Rc<Home>) -> Self {
        let table = home.table("changes");
        let select = format!("SELECT number, stamp, id FROM {table}");
        Self {
            home: home.clone(),
            append: home.query(format!("INSERT INTO {table}(stamp, id) VALUES (?1, ?2)")),
            last: home.query(format!("{select} ORDER BY number DESC LIMIT 1")),
            from: home.query(format!("{select} WHERE number >= ?1 ORDER BY number")),
            room: Cell::new(0),
        }
    }

    /// It always has an entry, so that even an empty index has a place in it.
    pub fn create(&self) -> Result<()> {
        let columns = "number INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, id";
        self.home
            .connection
            .execute(format!("CREATE TABLE {}({columns})", self.home.table("changes")))?;
        self.append(Value::Null)
    }

    /// After this, only a failure that rolls the transaction back can keep an entry from the log.
    pub fn prepare(&self) -> Result<()> {
        self.append.prepare()
    }

    pub fn append(&self, id: Value) -> Result<()> {
        self.room.set(self.room.get() - 1);
        self.append.execute(&[self.new_stamp(), id])
    }

    /// Makes the query that [`append_all`](Self::append_all) runs, for the rows that meet a
    /// condition with two parameters.
    pub fn query_to_append(&self, condition: &str) -> Query {
        let [log, rows] = ["changes", "rows"].map(|suffix| self.home.table(suffix));
        self.home.query(format!(
            "INSERT INTO {log}(stamp, id) SELECT ?3, id FROM {rows} WHERE {condition}"
        ))
    }

    pub fn append_all(&self, query: &Query, [first, second]: [Value; 2]) -> Result<()> {
        self.room.set(0);
        query.execute(&[first, second, self.new_stamp()])
    }

    pub fn last(&self) -> Result<Mark> {
        self.mark(
            &self.last.first(&[])?.ok_or_else(|| self.home.damaged("changes", "it is empty"))?,
        )
    }

    pub fn has(&self, mark: Mark) -> Result<bool> {
        let row = self.from.first(&[Value::Integer(mark.number)])?;
        row.map_or(Ok(false), |row| Ok(self.mark(&row)? == mark))
    }

    /// Visits the entries from a number on.
    pub fn read(&self, number: i64, mut visit: impl FnMut(Entry) -> Result<()>) -> Result<()> {
        let mut rows = self.from.run(&[Value::Integer(number)])?;
        while rows.step()? {
            visit(Entry { mark: self.mark(&rows)?, id: rows.get(2)?.copied()? })?;
        }
        Ok(())
    }

    pub fn is_due_for_trimming(&self, config: &Config) -> Result<bool> {
        if self.room.get() <= 0 {
            self.room.set(config.count("trim_at")? - self.last()?.number);
        }
        Ok(self.room.get() <= 0)
    }

    /// It is next due when the log has doubled, which pays for counting the rows.
    pub fn trim(&self, config: &Config) -> Result<()> {
        let [log, rows] = ["changes", "rows"].map(|suffix| self.home.table(suffix));
        let mut count = self.home.query(format!("SELECT count(*) FROM {rows}")).run(&[])?;
        count.step()?;
        let (kept, last) = (FEWEST_KEPT.max(integer_of(count.get(0)?) / 4), self.last()?.number);
        let delete = self.home.query(format!("DELETE FROM {log} WHERE number <= ?1"));
        delete.execute(&[Value::Integer(last - kept)])?;
        config.set("trim_at", Value::Integer(last + kept))
    }

    fn new_stamp(&self) -> Value<'static> {
        Value::Integer(self.home.connection.random())
    }

    fn mark(&self, row: &Rows) -> Result<Mark> {
        match (row.get(0)?, row.get(1)?) {
            (Value::Integer(number @ 0..LAST_NUMBER), Value::Integer(stamp)) => {
                Ok(Mark { number, stamp })
            }
            (number, stamp) => Err(self
                .home
                .damaged("changes", format_args!("entry {number} has the stamp {stamp}"))),
        }
    }
}
