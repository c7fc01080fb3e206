//! Hidden columns that are a query's inputs. SQLite turns `t(a, b)` into equalities on them.

use std::ops::Range;

use crate::error::{Result, ensure};
use crate::host::{Constraint, Op, OwnedValue, Plan, Planner, Value};

/// Their type. It has SQLite convert nothing that they are compared with.
pub const HIDDEN: &str = "BLOB HIDDEN";

/// The way of a plan that must fail, because the statement uses an input that it does not give.
pub const INCOMPLETE: &str = "incomplete";

pub enum Choice {
    /// One equality for each input that has any.
    Ready(Vec<Constraint>),
    /// One of those needs a table that is joined later.
    TooEarly,
    /// An input with no equality is used, as in `x > 5` or `x = 1 OR y = 2`. It would be NULL there.
    Incomplete,
}

pub fn choose(planner: &Planner, constraints: &[Constraint], columns: Range<i32>) -> Choice {
    let (mut chosen, mut is_complete) = (Vec::new(), true);
    for column in columns {
        let tests = || constraints.iter().filter(|it| it.column == column);
        match tests().find(|it| it.op.is_equality() && it.is_usable) {
            Some(equality) => chosen.push(*equality),
            None if tests().any(|it| it.op.is_equality()) => return Choice::TooEarly,
            None => is_complete &= tests().next().is_none() && !planner.names(column),
        }
    }
    if is_complete { Choice::Ready(chosen) } else { Choice::Incomplete }
}

/// It is not refused yet, as SQLite may have a better plan: one for each part of an `OR`.
pub fn plan_incomplete(planner: Planner) -> Result<()> {
    planner.choose(INCOMPLETE, 0, 1, 1e30)
}

/// The inputs of the present query, which are also the values of their columns.
#[derive(Default, Hash)]
pub struct Parameters(Vec<(i32, OwnedValue)>);

impl Parameters {
    pub fn read(&mut self, plan: Plan, columns: Range<i32>) -> Result<()> {
        self.0.clear();
        for (column, op, given) in plan.terms().filter(|term| columns.contains(&term.0)) {
            let value = given.get()?;
            // SQLite would test `NULL = NULL` on each row, and silently give none.
            ensure!(
                value != Value::Null || op != Op::EqualAgain,
                ERROR,
                "SQLite cannot pass NULL after a table's 16th condition: write `column IS value`"
            );
            self.0.push((column, value.copied()?));
        }
        Ok(())
    }

    pub fn get(&self, column: i32) -> Option<Value<'_>> {
        self.0.iter().find(|it| it.0 == column).map(|it| it.1.borrowed())
    }
}
