//! The rows of a table whose index answers with rowids. What it cannot answer is read from the
//! shadow table, for which it need not even be built.

use streamdex::Flow;
use streamdex::dynamic::append_ids;

use crate::bounds::{Limits, Numbers};
use crate::columns::{Type, integer_of};
use crate::error::Result;
use crate::host::{Constraint, Plan, Planner, Query, ROWID, Rows, Value};
use crate::storage::{Index, Shadow, Store};

/// The way of a plan that reads the shadow table.
pub const SCAN: &str = "scan";

/// The flag of such a plan that goes backwards.
const DESCENDS: i32 = 1;

pub struct Scan([Query; 2]);

impl Scan {
    pub fn new(shadow: &Shadow) -> Self {
        Self(
            ["", "DESC"]
                .map(|it| shadow.select(&format!("WHERE id BETWEEN ?1 AND ?2 ORDER BY id {it}"))),
        )
    }

    pub fn rowids(constraints: &[Constraint]) -> Limits {
        Limits::on(ROWID, Type::Integer, constraints)
    }

    pub fn plan(mut planner: Planner, rowids: &Limits) -> Result<()> {
        rowids.take(&mut planner);
        if rowids.has_equality() {
            planner.give_one_row_at_most();
        }
        let order = planner.order().next().filter(|it| it.0 == ROWID);
        if order.is_some() {
            planner.give_order();
        }
        let flags = if order.is_some_and(|it| it.1) { DESCENDS } else { 0 };
        let rows = rowids.rows(1);
        planner.choose(SCAN, flags, rows, 30.0 + 3.0 * rows as f64)
    }
}

#[derive(Default)]
pub struct RowidCursor {
    pub rowid: i64,
    stored: Option<Rows>,
    /// If there is no `stored`, what the index found, and how many of those have been passed.
    found: Vec<u64>,
    passed: usize,
    edition: u64,
}

impl RowidCursor {
    pub fn scan(&mut self, scan: &Scan, shadow: &Shadow, plan: Plan) -> Result<()> {
        shadow.config.check_format()?;
        let mut rowids = Numbers::ALL;
        plan.terms().try_for_each(|(_, op, given)| rowids.narrow(Type::Integer, op, given))?;
        // Ending the last run first frees its statement for this one.
        self.stored = None;
        self.stored = Some(scan.0[usize::from(plan.flags == DESCENDS)].run(&rowids.integers())?);
        Ok(())
    }

    /// Takes the ids that `search` visits. They are copied, so the table may change meanwhile.
    #[inline]
    pub fn search<I: Index>(
        &mut self,
        store: &Store<I>,
        search: impl FnOnce(&I, &mut dyn FnMut(&[u64]) -> Flow) -> Result<Flow>,
    ) -> Result<()> {
        let index = store.index()?;
        (self.stored, self.passed, self.edition) = (None, 0, store.edition());
        self.found.clear();
        append_ids(&mut self.found, |visit| search(&index, visit))
    }

    /// Drops some of those.
    pub fn retain(&mut self, keep: impl Fn(u64) -> bool) {
        self.found.retain(|&id| keep(id));
    }

    /// Moves on. If the table has changed since the search, an id must pass `check`.
    #[inline]
    pub fn step<I: Index>(
        &mut self,
        store: &Store<I>,
        check: impl Fn(&I, u64) -> Result<bool>,
    ) -> Result<bool> {
        if let Some(rows) = &mut self.stored {
            let is_on_row = rows.step()?;
            if is_on_row {
                self.rowid = match rows.get(0)? {
                    Value::Integer(rowid) => rowid,
                    other => return Err(store.shadow.damaged(other, "that is no rowid")),
                };
            }
            return Ok(is_on_row);
        }
        while let Some(&id) = self.found.get(self.passed) {
            (self.rowid, self.passed) = (id as i64, self.passed + 1);
            let index = store.index()?;
            if store.edition() == self.edition || check(&index, id)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// If the index found the rows, the id of this one and those to come.
    pub fn found_from_here(&self) -> &[u64] {
        &self.found[self.passed - 1..]
    }

    /// The row, if it comes from the shadow table.
    pub fn stored(&self) -> Option<&Rows> {
        self.stored.as_ref()
    }
}

/// A rowid as the library's id.
pub fn id_of(rowid: Value) -> u64 {
    integer_of(rowid) as u64
}
