//! Hidden columns that are a query's inputs. SQLite turns `t(a, b)` into equalities on them.

use std::ops::Range;

use crate::error::{Result, ensure};
use crate::host::{Constraint, Op, OwnedValue, Plan, Planner, Value};

/// One equality for each of some columns that has any, or `None` if one cannot be used yet.
pub fn choose(constraints: &[Constraint], columns: Range<i32>) -> Option<Vec<Constraint>> {
    let all = constraints.iter().filter(|it| columns.contains(&it.column) && it.op.is_equality());
    let mut chosen: Vec<Constraint> = Vec::new();
    let is_among = |chosen: &[Constraint], it: &Constraint| {
        chosen.iter().any(|other| other.column == it.column)
    };
    for constraint in all.clone().filter(|it| it.is_usable) {
        if !is_among(&chosen, constraint) {
            chosen.push(*constraint);
        }
    }
    { all }.all(|it| is_among(&chosen, it)).then_some(chosen)
}

/// Takes what was chosen, and returns the flags for the plan.
pub fn take(planner: &mut Planner, chosen: &[Constraint]) -> i32 {
    chosen.iter().for_each(|constraint| planner.take(constraint, true));
    chosen.iter().take_while(|it| !it.is_always_checked()).count() as i32
}

/// The inputs of the present query, which are also the values of their columns.
#[derive(Default)]
pub struct Parameters(Vec<(i32, OwnedValue)>);

impl Parameters {
    pub fn read(&mut self, plan: Plan) -> Result<()> {
        self.0.clear();
        for (at, (column, op, given)) in (0..).zip(plan.terms()) {
            let value = given.get()?;
            // SQLite would test `NULL = NULL` on each row, and silently give none.
            ensure!(
                value != Value::Null || op == Op::Is || at < plan.flags,
                ERROR,
                "SQLite cannot pass NULL after a table's 16th condition: write `column IS value`"
            );
            self.0.push((column, value.copied()?));
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn get(&self, column: i32) -> Option<Value<'_>> {
        self.0.iter().find(|it| it.0 == column).map(|it| it.1.borrowed())
    }
}
