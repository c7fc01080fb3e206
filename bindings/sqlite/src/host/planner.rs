//! What SQLite's planner asks of a table, and the plan that it later hands back.
//!
//! A plan travels as the text that `EXPLAIN QUERY PLAN` shows, such as `overlap 0<= 1>=`: a word for
//! the way to the rows, and then the column and operator of each value that the cursor is to get.

use std::ffi::{c_char, c_int, c_void};
use std::fmt::Write;

use super::Given;
use super::api::{Api, Handle, array, bytes_of};
use crate::error::{Code, Error, Result};

/// The number of the rowid among the columns.
pub const ROWID: i32 = -1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Equal,
    /// `Equal` after a table's 16th constraint, which SQLite tests again whatever it is told.
    EqualAgain,
    Is,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Match,
    /// One that no table serves.
    Other,
}

/// SQLite's number for each operator, and its sign in a plan.
const OPS: [(u8, Op, &str); 9] = [
    (2, Op::Equal, "="),
    (8, Op::AtMost, "<="),
    (32, Op::AtLeast, ">="),
    (16, Op::Less, "<"),
    (4, Op::Greater, ">"),
    (72, Op::Is, "is"),
    // `IS NULL`, whose value SQLite gives as NULL.
    (71, Op::Is, "is"),
    (64, Op::Match, "match"),
    (2, Op::EqualAgain, "=="),
];

impl Op {
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::EqualAgain | Self::Is)
    }

    /// Whether it keeps a column from being too low.
    pub fn limits_below(self) -> bool {
        self.is_equality() || matches!(self, Self::Greater | Self::AtLeast)
    }

    pub fn limits_above(self) -> bool {
        self.is_equality() || matches!(self, Self::Less | Self::AtMost)
    }
}

/// `sqlite3_index_info`
#[repr(C)]
pub(super) struct IndexInfo {
    constraint_count: c_int,
    constraints: *const RawConstraint,
    order_count: c_int,
    order: *const RawOrder,
    usage: *mut RawUsage,
    number: c_int,
    text: *mut c_char,
    frees_text: c_int,
    gives_order: c_int,
    cost: f64,
    rows: i64,
    flags: c_int,
    columns_used: u64,
}

#[repr(C)]
struct RawConstraint {
    column: c_int,
    op: u8,
    is_usable: u8,
    private: c_int,
}

#[repr(C)]
struct RawOrder {
    column: c_int,
    is_descending: u8,
}

#[repr(C)]
struct RawUsage {
    argument: c_int,
    omits_check: u8,
}

/// A test of a column against a value.
#[derive(Clone, Copy)]
pub struct Constraint {
    position: usize,
    pub column: i32,
    pub op: Op,
    /// False if the value comes from a table that is joined later.
    pub is_usable: bool,
    /// False if it has a collation that does not compare bytes.
    pub is_binary: bool,
}

pub struct Planner<'a> {
    api: Api,
    info: &'a mut IndexInfo,
    terms: String,
    taken: c_int,
}

impl<'a> Planner<'a> {
    pub(super) unsafe fn new(api: Api, info: &'a mut IndexInfo) -> Self {
        Self { api, info, terms: String::new(), taken: 0 }
    }

    pub fn constraints(&mut self) -> Vec<Constraint> {
        // These are about no column.
        const LIMIT_AND_OFFSET: [u8; 2] = [73, 74];
        // SAFETY: SQLite filled the array.
        let all = unsafe { array(self.info.constraints, self.info.constraint_count) };
        let info: *mut c_void = (&raw mut *self.info).cast();
        let tests = all.iter().enumerate().filter(|(_, raw)| !LIMIT_AND_OFFSET.contains(&raw.op));
        let tests = tests.map(|(position, raw)| {
            let op = OPS.iter().find(|it| it.0 == raw.op).map_or(Op::Other, |it| it.1);
            let op = if op == Op::Equal && position >= 16 { Op::EqualAgain } else { op };
            // SAFETY: the constraint exists, and the name is read at once.
            let collation = unsafe { bytes_of(self.api.vtab_collation(info, position as c_int)) };
            let (is_usable, is_binary) =
                (raw.is_usable != 0, collation.eq_ignore_ascii_case(b"binary"));
            Constraint { position, column: raw.column, op, is_usable, is_binary }
        });
        tests.collect()
    }

    /// Each column of `ORDER BY`, and whether it descends.
    pub fn order(&self) -> impl ExactSizeIterator<Item = (i32, bool)> {
        // SAFETY: SQLite filled the array.
        let order = unsafe { array(self.info.order, self.info.order_count) };
        order.iter().map(|it| (it.column, it.is_descending != 0))
    }

    /// Whether the statement is known to name a column. SQLite does not tell those from the 64th on
    /// apart, and takes an `UPDATE` to name all.
    pub fn names(&self, column: i32) -> bool {
        let used = self.info.columns_used;
        column < 63 && used != u64::MAX && used >> column & 1 != 0
    }

    /// Whether it may read one of the first 63.
    pub fn may_read(&self, column: i32) -> bool {
        self.info.columns_used >> column & 1 != 0
    }

    /// Has the cursor given a constraint's value. If it `is_decisive`, every row will pass the test.
    pub fn take(&mut self, constraint: &Constraint, is_decisive: bool) {
        assert!(constraint.position < self.info.constraint_count as usize);
        self.taken += 1;
        let usage = RawUsage { argument: self.taken, omits_check: is_decisive.into() };
        // SAFETY: there is one for each constraint.
        unsafe { self.info.usage.add(constraint.position).write(usage) };
        let sign = OPS.iter().find(|it| it.1 == constraint.op).map_or("", |it| it.2);
        _ = write!(self.terms, " {}{sign}", constraint.column);
    }

    /// Promises the rows in the order that was asked for.
    pub fn give_order(&mut self) {
        self.info.gives_order = 1;
    }

    pub fn give_one_row_at_most(&mut self) {
        self.info.flags |= 1;
    }

    /// `cost` is in visits to a row of an ordinary table.
    pub fn choose(self, way: &str, flags: i32, rows: i64, cost: f64) -> Result<()> {
        let text = self.api.new_string(&format!("{way}{}", self.terms));
        (self.info.text, self.info.frees_text, self.info.number) = (text, 1, flags);
        (self.info.rows, self.info.cost) = (rows, cost);
        if text.is_null() { Err(Error::plain(Code::NO_MEMORY)) } else { Ok(()) }
    }

    /// Has SQLite try another order of the joined tables.
    pub fn refuse(self) -> Result<()> {
        Err(Error::plain(Code::CONSTRAINT))
    }
}

/// What was [chosen](Planner::choose), with the values of the constraints that were taken.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    api: Api,
    pub way: &'a [u8],
    pub flags: i32,
    terms: &'a [u8],
    values: &'a [Handle],
}

impl<'a> Plan<'a> {
    pub(super) unsafe fn new(api: Api, flags: i32, text: &'a [u8], values: &'a [Handle]) -> Self {
        let (way, terms) = text.split_at(text.iter().take_while(|&&byte| byte != b' ').count());
        Self { api, way, flags, terms, values }
    }

    /// The column, operator and value of each constraint, in the order that they were taken.
    #[inline]
    pub fn terms(self) -> impl Iterator<Item = (i32, Op, Given<'a>)> {
        let terms = self.terms.split(|&byte| byte == b' ').skip(1);
        terms.zip(self.values).map(move |(term, &value)| {
            let (number, sign) = term.split_at(term.iter().take_while(|&&it| it <= b'9').count());
            let column = match number {
                [b'-', ..] => ROWID,
                digits => {
                    digits.iter().fold(0, |column, digit| 10 * column + i32::from(digit - b'0'))
                }
            };
            let (_, op, _) = OPS
                .iter()
                .find(|it| it.2.bytes().eq(sign.iter().copied()))
                .expect("a plan is ours");
            // SAFETY: the values last as long as the call that they were given to.
            (column, *op, unsafe { Given::new(self.api, value) })
        })
    }
}
