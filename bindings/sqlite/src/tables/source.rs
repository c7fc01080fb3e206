//! How the functions of statistics reach a table that is given by name.
//!
//! They query it, with a slot as its argument, and it puts itself in the slot. So SQLite resolves
//! the name, and holds a read of that database open for as long as they keep the query.

use std::cell::Cell;
use std::rc::Rc;

use streamdex::{Stats, Wanted};

use crate::bounds::{Bounds, Numbers};
use crate::columns::Type;
use crate::error::{Code, Result, error};
use crate::host::{Connection, Constraint, OwnedValue, Plan, Planner, Query, Rows, Value};
use crate::names::Quoted;

/// The first hidden column of such a table.
pub const SLOT_COLUMN: &str = "streamdex_slot HIDDEN";

pub const LEND: &str = "lend";

/// A table that has statistics.
pub trait Source {
    fn key_type(&self) -> Type;

    fn stats(&self, keys: &Bounds, times: Option<Numbers>, wanted: Wanted) -> Result<Stats>;

    /// Those of each key, in order.
    fn key_stats(
        &self,
        keys: &Bounds,
        times: Option<Numbers>,
        wanted: Wanted,
    ) -> Result<Vec<(OwnedValue, Stats)>>;
}

type Slot = Cell<Option<Rc<dyn Source>>>;

/// The constraint that has a slot, if this is the query that [`Loan`] makes.
pub fn slot_among(constraints: &[Constraint], column: i32) -> Option<&Constraint> {
    constraints.iter().find(|it| it.column == column && it.op.is_equality())
}

pub fn plan_loan(mut planner: Planner, slot: &Constraint) -> Result<()> {
    if !slot.is_usable {
        return planner.refuse();
    }
    planner.take(slot, true);
    planner.choose(LEND, 0, 1, 1.0)
}

/// Carries out that plan, which gives no rows.
pub fn lend(source: Rc<dyn Source>, plan: Plan) -> Result<bool> {
    let shared = plan.terms().find_map(|(_, _, given)| given.shared());
    let slot = shared.as_ref().and_then(|it| it.downcast_ref::<Slot>());
    slot.ok_or_else(|| {
        error!(ERROR, "this table takes no arguments: for statistics, use streamdex_stats")
    })?
    .set(Some(source));
    Ok(false)
}

/// A way to borrow one table.
pub struct Lender {
    /// The schema, if one was given, and the table, as SQL names them.
    pub name: String,
    query: Query,
}

pub struct Loan {
    pub source: Rc<dyn Source>,
    _open_read: Rows,
}

impl Lender {
    pub fn name(schema: Option<Value>, table: Value) -> Result<String> {
        let quoted = |name: Value| {
            let text = if let Value::Text(text) = name { str::from_utf8(text).ok() } else { None };
            let text = text.filter(|it| !it.contains('\0'));
            text.map(|it| Quoted(it).to_string())
                .ok_or_else(|| error!(ERROR, "{name} is not a name"))
        };
        match schema {
            Some(schema) => Ok(format!("{}.{}", quoted(schema)?, quoted(table)?)),
            None => quoted(table),
        }
    }

    pub fn new(connection: Connection, name: String) -> Self {
        // Counting gives a row, on which the query stays open. No other kind of table has that column.
        let sql = format!("SELECT count(*) FROM {name}(?1) WHERE typeof(streamdex_slot) NOT NULL");
        Self { query: Query::of_virtual_table(connection, sql), name }
    }

    pub fn borrow(&self) -> Result<Loan> {
        let slot = Rc::new(Slot::new(None));
        let unsuited =
            || error!(ERROR, "{} is not a streamdex_ordered or streamdex_window table", self.name);
        let mut read = self.query.run_with(slot.clone()).map_err(|error| match error.code {
            Code::ERROR if !error.message.starts_with("no such table") => unsuited(),
            _ => error,
        })?;
        read.step()?;
        Ok(Loan { source: slot.take().ok_or_else(unsuited)?, _open_read: read })
    }
}
