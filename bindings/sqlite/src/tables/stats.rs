//! `streamdex_stats` and `streamdex_key_stats`. SQLite cannot hand an aggregate to a table, so
//! statistics are the rows of a function.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::rc::Rc;

use streamdex::{Number, Stats, Wanted};

use super::parameters::{self, Choice, HIDDEN, INCOMPLETE, Parameters};
use super::source::{Lender, Loan};
use crate::bounds::{Bounds, Limits, Numbers};
use crate::columns::{Type, of_number};
use crate::error::{Result, ensure};
use crate::host::{Connection, Cursor, Definition, Op, Output, OwnedValue, Plan, Planner};
use crate::host::{Table, Value};

/// `streamdex_key_stats` has the key before these, and so numbers them from 1.
const SHOWN_COLUMNS: &str = "count, sum, mean, min, max";
const HIDDEN_COLUMNS: [&str; 8] = [
    "table_name",
    "first_key",
    "last_key",
    "first_time",
    "last_time",
    "schema_name",
    "variance",
    "stddev",
];
const KEY: i32 = -1;
const COUNT: i32 = 0;
const SUM: i32 = 1;
const MEAN: i32 = 2;
const MIN: i32 = 3;
const MAX: i32 = 4;
const TABLE_NAME: i32 = 5;
const FIRST_KEY: i32 = 6;
const LAST_KEY: i32 = 7;
const FIRST_TIME: i32 = 8;
const LAST_TIME: i32 = 9;
const SCHEMA_NAME: i32 = 10;
const VARIANCE: i32 = 11;
const STDDEV: i32 = 12;

const WAYS: [(&str, Wanted); 3] =
    [("totals", Wanted::Totals), ("extremes", Wanted::All), ("variance", Wanted::Variance)];

/// How many tables' queries are kept compiled.
const MOST_LENDERS: usize = 16;

pub struct StatsFunction<const BY_KEY: bool> {
    connection: Connection,
    lenders: RefCell<Vec<Rc<Lender>>>,
}

impl<const BY_KEY: bool> StatsFunction<BY_KEY> {
    const FIRST: i32 = BY_KEY as i32;
    const INPUTS: Range<i32> = Self::FIRST + TABLE_NAME..Self::FIRST + VARIANCE;

    fn lender(&self, name: String) -> Rc<Lender> {
        let mut lenders = self.lenders.borrow_mut();
        if let Some(known) = lenders.iter().find(|it| it.name == name) {
            return known.clone();
        }
        lenders.truncate(MOST_LENDERS - 1);
        lenders.insert(0, Rc::new(Lender::new(self.connection, name)));
        lenders[0].clone()
    }
}

impl<const BY_KEY: bool> Table for StatsFunction<BY_KEY> {
    type Cursor = StatsCursor<BY_KEY>;

    fn connect(definition: &Definition) -> Result<(Self, String)> {
        let function = Self { connection: definition.connection, lenders: RefCell::default() };
        let hidden = HIDDEN_COLUMNS.map(|name| format!(", {name} {HIDDEN}")).concat();
        Ok((function, format!("({}{SHOWN_COLUMNS}{hidden})", if BY_KEY { "key, " } else { "" })))
    }

    fn plan(&self, mut planner: Planner) -> Result<()> {
        let constraints = planner.constraints();
        match parameters::choose(&planner, &constraints, Self::INPUTS) {
            Choice::TooEarly => return planner.refuse(),
            Choice::Ready(chosen)
                if chosen.iter().any(|it| it.column == Self::FIRST + TABLE_NAME) =>
            {
                chosen.iter().for_each(|constraint| planner.take(constraint, true));
            }
            _ => return parameters::plan_incomplete(planner),
        }
        let mut rows = 1;
        if BY_KEY {
            // The keys' type is not known yet, so this takes the care that texts need.
            let keys = Limits::on(Self::FIRST + KEY, Type::Text, &constraints);
            keys.take(&mut planner);
            rows = keys.rows(1).min(1000);
        }
        let reads = |columns: [i32; 2]| columns.iter().any(|it| planner.may_read(Self::FIRST + it));
        let way = if reads([VARIANCE, STDDEV]) { 2 } else { usize::from(reads([MIN, MAX])) };
        planner.choose(WAYS[way].0, 0, rows, 10.0 * rows as f64)
    }

    fn open(self: Rc<Self>) -> Self::Cursor {
        StatsCursor {
            function: self,
            inputs: Parameters::default(),
            loan: None,
            rows: Vec::new(),
            at: 0,
        }
    }
}

pub struct StatsCursor<const BY_KEY: bool> {
    function: Rc<StatsFunction<BY_KEY>>,
    inputs: Parameters,
    /// With the schema and the table that it was made for.
    loan: Option<(Option<OwnedValue>, OwnedValue, Loan)>,
    rows: Vec<(OwnedValue, Stats)>,
    at: usize,
}

impl<const BY_KEY: bool> StatsCursor<BY_KEY> {
    fn input(&self, column: i32) -> Option<Value<'_>> {
        self.inputs.get(StatsFunction::<BY_KEY>::FIRST + column)
    }

    /// Borrows the table that is named, unless it is the one from the last time.
    fn renew_loan(&mut self) -> Result<()> {
        let table = self.input(TABLE_NAME).unwrap_or_default();
        let schema = self.input(SCHEMA_NAME);
        let is_same = |(old_schema, old_table, _): &(Option<OwnedValue>, OwnedValue, Loan)| {
            old_schema.as_ref().map(OwnedValue::borrowed) == schema && old_table.borrowed() == table
        };
        if !self.loan.as_ref().is_some_and(is_same) {
            let loan = self.function.lender(Lender::name(schema, table)?).borrow()?;
            self.loan = Some((schema.map(Value::copied).transpose()?, table.copied()?, loan));
        }
        Ok(())
    }
}

impl<const BY_KEY: bool> Cursor for StatsCursor<BY_KEY> {
    fn start(&mut self, plan: Plan) -> Result<bool> {
        ensure!(
            plan.way != INCOMPLETE.as_bytes(),
            ERROR,
            "statistics need a table's name, and take their other arguments only by position or by `=`"
        );
        self.inputs.read(plan, StatsFunction::<BY_KEY>::INPUTS)?;
        self.renew_loan()?;
        let source = &self.loan.as_ref().expect("it was just renewed").2.source;
        let (mut keys, mut times) = (Bounds::all(source.key_type()), None);
        for (column, op, given) in plan.terms() {
            let mut narrow_times =
                |op| times.get_or_insert(Numbers::ALL).narrow(Type::Integer, op, given);
            match column - StatsFunction::<BY_KEY>::FIRST {
                KEY => keys.narrow(op, given)?,
                FIRST_KEY if self.input(LAST_KEY).is_none() => {
                    keys.narrow_to_input(Op::Equal, given)?
                }
                FIRST_KEY => keys.narrow_to_input(Op::AtLeast, given)?,
                LAST_KEY => keys.narrow_to_input(Op::AtMost, given)?,
                FIRST_TIME => narrow_times(Op::AtLeast)?,
                LAST_TIME => narrow_times(Op::AtMost)?,
                _ => {}
            }
        }
        let (_, wanted) =
            *WAYS.iter().find(|it| it.0.as_bytes() == plan.way).expect("the plan is ours");
        if BY_KEY {
            self.rows = source.key_stats(&keys, times, wanted)?;
        } else {
            self.rows.clear();
            self.rows.push((OwnedValue::Null, source.stats(&keys, times, wanted)?));
        }
        self.at = 0;
        Ok(!self.rows.is_empty())
    }

    fn step(&mut self) -> Result<bool> {
        self.at += 1;
        Ok(self.at < self.rows.len())
    }

    fn column(&self, column: i32, output: Output) -> Result<()> {
        let (key, stats) = &self.rows[self.at];
        let real = |real: Option<f64>| real.map(Number::F64);
        let number = match column - StatsFunction::<BY_KEY>::FIRST {
            COUNT => Some(Number::U64(stats.count())),
            SUM => (stats.count() > 0).then(|| stats.sum()).transpose()?,
            MEAN => real(stats.mean()),
            MIN => stats.min(),
            MAX => stats.max(),
            VARIANCE => real(stats.variance()),
            STDDEV => real(stats.standard_deviation()),
            other => {
                output.set(if other == KEY {
                    key.borrowed()
                } else {
                    self.input(other).unwrap_or_default()
                });
                return Ok(());
            }
        };
        output.set(number.map_or(Value::Null, of_number));
        Ok(())
    }

    /// By these SQLite merges the parts of an `OR`, and knows a row again in a `RIGHT JOIN`.
    fn rowid(&self) -> Result<i64> {
        let identity = (&self.inputs, &self.rows[self.at].0);
        Ok(BuildHasherDefault::<DefaultHasher>::new().hash_one(identity) as i64)
    }
}
