//! The shadow table of rows, each change to which is logged.

use std::rc::Rc;

use super::config::Config;
use super::home::Home;
use super::log::Log;
use crate::columns::{Column, Type};
use crate::error::{Code, Error, Result, error};
use crate::host::{Definition, Query, Rows, Value};

const MOST_COLUMNS: usize = 4;

pub struct Shadow {
    pub home: Rc<Home>,
    pub config: Config,
    pub(super) log: Log,
    /// The first is the id.
    pub columns: Vec<Column>,
    /// These two are as they are, and `OR REPLACE`.
    insert: [Query; 2],
    update: [Query; 2],
    delete: Query,
    one: Query,
}

/// Deletes the rows that meet a condition with two parameters.
pub struct Removal {
    log: Query,
    delete: Query,
}

impl Shadow {
    pub(super) fn new(definition: &Definition, columns: Vec<Column>) -> Self {
        let home = Rc::new(Home::of(definition));
        let (table, names) = (home.table("rows"), names(&columns));
        let values = listed((1..=columns.len()).map(|at| format!("?{at}")));
        let either =
            |sql: &dyn Fn(&str) -> String| ["", "OR REPLACE"].map(|it| home.query(sql(it)));
        let old_id = MOST_COLUMNS + 1;
        Self {
            insert: either(&|or| format!("INSERT {or} INTO {table}({names}) VALUES ({values})")),
            update: either(&|or| {
                format!("UPDATE {or} {table} SET ({names}) = ({values}) WHERE id = ?{old_id}")
            }),
            delete: home.query(format!("DELETE FROM {table} WHERE id = ?1")),
            one: home.query(format!("SELECT {names} FROM {table} WHERE id = ?1")),
            config: Config::new(&home),
            log: Log::new(&home),
            columns,
            home,
        }
    }

    pub(super) fn create(&self, constraints: &str) -> Result<()> {
        let columns = listed(self.columns.iter().enumerate().map(|(at, column)| {
            let rule = if at == 0 {
                " PRIMARY KEY"
            } else if column.may_be_null {
                ""
            } else {
                " NOT NULL"
            };
            format!("{} {}{rule}", column.stored_name, column.kind)
        }));
        if self.columns.iter().any(|column| column.is_text_key()) {
            self.check_order_of_text()?;
        }
        let id = self.columns[0].kind;
        let (table, ending) =
            (self.home.table("rows"), if id == Type::Integer { "" } else { " WITHOUT ROWID" });
        self.home
            .connection
            .execute(format!("CREATE TABLE {table}({columns}{constraints}){ending}"))?;
        self.log.create()?;
        self.config.create()
    }

    /// A query for whole rows, whose text goes on with `ending`.
    pub fn select(&self, ending: &str) -> Query {
        self.home.query(format!(
            "SELECT {} FROM {} {ending}",
            names(&self.columns),
            self.home.table("rows")
        ))
    }

    pub fn find(&self, id: Value) -> Result<Option<Rows>> {
        self.one.first(&[id])
    }

    /// The values of a whole row, each of which suits its column.
    #[inline]
    pub fn read<'a>(&self, rows: &'a Rows) -> Result<[Value<'a>; MOST_COLUMNS]> {
        let mut row = [Value::Null; MOST_COLUMNS];
        for (at, column) in self.columns.iter().enumerate() {
            row[at] = rows.get(at)?;
            if !column.holds(row[at]) {
                return Err(
                    self.damaged(row[0], format_args!("its {} is {}", column.stored_name, row[at]))
                );
            }
        }
        Ok(row)
    }

    #[cold]
    pub fn damaged(&self, id: Value, cause: impl std::fmt::Display) -> Error {
        self.home.damaged("rows", format_args!("row {id}: {cause}"))
    }

    /// Inserts a row if `old` is NULL, and otherwise puts it in place of that one. Returns its id.
    pub fn write<'a>(&self, old: Value, row: &[Value<'a>], replaces: bool) -> Result<Value<'a>> {
        self.log.prepare()?;
        let outcome = if old == Value::Null {
            self.insert[usize::from(replaces)].execute(row)
        } else {
            let mut parameters = [Value::Null; MOST_COLUMNS + 1];
            parameters[..row.len()].copy_from_slice(row);
            parameters[MOST_COLUMNS] = old;
            self.update[usize::from(replaces)].execute(&parameters)
        };
        outcome.map_err(|error| self.in_users_terms(error))?;
        let id = match row[0] {
            Value::Null => Value::Integer(self.home.connection.last_insert_rowid()),
            given => given,
        };
        if old != Value::Null && old != id {
            self.log.append(old)?;
        }
        self.log.append(id).map(|()| id)
    }

    pub fn delete(&self, id: Value) -> Result<()> {
        self.log.append(id)?;
        self.delete.execute(&[id])
    }

    pub fn removal(&self, condition: &str) -> Removal {
        let delete = format!("DELETE FROM {} WHERE {condition}", self.home.table("rows"));
        Removal { log: self.log.query_to_append(condition), delete: self.home.query(delete) }
    }

    pub fn remove(&self, removal: &Removal, parameters: [Value; 2]) -> Result<()> {
        self.log.append_all(&removal.log, parameters)?;
        removal.delete.execute(&parameters)
    }

    /// Sets a value in the config that indexes depend on.
    pub fn publish(&self, name: &str, value: Value) -> Result<()> {
        self.log.append(Value::Null)?;
        self.config.set(name, value)
    }

    /// The library orders text as UTF-8, and SQLite in the database's encoding.
    fn check_order_of_text(&self) -> Result<()> {
        let encoding = self.home.query("PRAGMA encoding".into()).first(&[])?;
        match encoding.as_ref().map(|row| row.get(0)).transpose()? {
            Some(Value::Text(b"UTF-8")) => Ok(()),
            _ => Err(error!(ERROR, "TEXT keys need a database in UTF-8")),
        }
    }

    fn in_users_terms(&self, error: Error) -> Error {
        if error.code == Code::PRIMARY_KEY {
            return error!(
                PRIMARY_KEY,
                "UNIQUE constraint failed: {}.{}", self.home.name, self.columns[0].name
            );
        }
        error
    }
}

fn names(columns: &[Column]) -> String {
    listed(columns.iter().map(|column| column.stored_name.to_owned()))
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
