//! The shadow table of named values.

use std::cell::Cell;
use std::rc::Rc;

use super::home::Home;
use crate::error::{Result, error};
use crate::host::{Query, Rows, Value};

/// To change the shadow tables, raise this, migrate the old ones, and add a file to `tests/databases/`.
const FORMAT: i64 = 1;

pub struct Config {
    home: Rc<Home>,
    get: Query,
    set: Query,
    is_known_format: Cell<bool>,
}

impl Config {
    pub fn new(home: &Rc<Home>) -> Self {
        let table = home.table("config");
        Self {
            home: home.clone(),
            get: home.query(format!("SELECT value FROM {table} WHERE name = ?1")),
            set: home.query(format!("INSERT OR REPLACE INTO {table}(name, value) VALUES (?1, ?2)")),
            is_known_format: Cell::new(false),
        }
    }

    pub fn create(&self) -> Result<()> {
        let table = self.home.table("config");
        let sql = format!("CREATE TABLE {table}(name TEXT PRIMARY KEY, value) WITHOUT ROWID");
        self.home.connection.execute(sql)?;
        self.set("format", Value::Integer(FORMAT))
    }

    pub fn check_format(&self) -> Result<()> {
        if self.is_known_format.get() {
            return Ok(());
        }
        match self.count("format")? {
            FORMAT => {
                self.is_known_format.set(true);
                Ok(())
            }
            0 => Err(self.home.damaged("config", "it names no format")),
            later => Err(error!(
                ERROR,
                "{} has format {later}, which needs a later streamdex", self.home.name
            )),
        }
    }

    /// The value is the row's one column.
    pub fn get(&self, name: &str) -> Result<Option<Rows>> {
        self.get.first(&[Value::Text(name.as_bytes())])
    }

    /// A value that counts something. It is 0 until it is set.
    pub fn count(&self, name: &str) -> Result<i64> {
        let Some(row) = self.get(name)? else { return Ok(0) };
        match row.get(0)? {
            Value::Integer(count @ 0..) => Ok(count),
            other => Err(self.home.damaged("config", format_args!("its {name} is {other}"))),
        }
    }

    pub fn add(&self, name: &str, amount: i64) -> Result<()> {
        self.set(name, Value::Integer(self.count(name)?.saturating_add(amount).max(0)))
    }

    pub fn set(&self, name: &str, value: Value) -> Result<()> {
        self.set.execute(&[Value::Text(name.as_bytes()), value])
    }
}
