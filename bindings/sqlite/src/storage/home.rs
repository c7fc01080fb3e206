//! Where a table's shadow tables are.

use std::ffi::CString;
use std::fmt::Display;

use crate::error::{Error, Result, error};
use crate::host::{Connection, Definition, Query};
use crate::names::Quoted;

pub const SHADOW_NAMES: &[&str] = &["rows", "changes", "config"];

pub struct Home {
    pub connection: Connection,
    schema: CString,
    quoted_schema: String,
    /// That of the virtual table.
    pub name: String,
}

impl Home {
    pub fn of(definition: &Definition) -> Self {
        Self {
            connection: definition.connection,
            schema: CString::new(definition.schema).expect("it was a C string"),
            quoted_schema: Quoted(definition.schema).to_string(),
            name: definition.name.into(),
        }
    }

    /// A shadow table, as SQL names it.
    pub fn table(&self, suffix: &str) -> String {
        format!("{}.{}", self.quoted_schema, shadow_name(&self.name, suffix))
    }

    pub fn query(&self, sql: String) -> Query {
        Query::new(self.connection, sql)
    }

    pub fn data_version(&self) -> Option<u32> {
        self.connection.data_version(&self.schema)
    }

    pub fn is_attached(&self) -> bool {
        self.data_version().is_some()
    }

    pub fn exists(&self) -> bool {
        CString::new(&*self.name).is_ok_and(|name| self.connection.has_table(&self.schema, &name))
    }

    pub fn is(&self, other: &Self) -> bool {
        (&self.schema, &self.name) == (&other.schema, &other.name)
    }

    pub fn destroy(&self) -> Result<()> {
        self.for_each(|suffix| format!("DROP TABLE IF EXISTS {}", self.table(suffix)))
    }

    /// SQLite then connects to the table afresh, so this keeps the old name.
    pub fn rename(&self, name: &str) -> Result<()> {
        self.for_each(|it| {
            format!("ALTER TABLE {} RENAME TO {}", self.table(it), shadow_name(name, it))
        })
    }

    #[cold]
    pub fn damaged(&self, suffix: &str, cause: impl Display) -> Error {
        error!(DAMAGED, "{}_{suffix} is damaged: {cause}", self.name)
    }

    fn for_each(&self, sql: impl Fn(&str) -> String) -> Result<()> {
        SHADOW_NAMES.iter().try_for_each(|suffix| self.connection.execute(sql(suffix)))
    }
}

fn shadow_name(table: &str, suffix: &str) -> String {
    Quoted(&format!("{table}_{suffix}")).to_string()
}
