//! `streamdex_intervals`.

use std::cell::Cell;
use std::hint::black_box;
use std::rc::Rc;

use streamdex::dynamic::Key;
use streamdex::predicates::{AttributeType, Op as Test, Options, Predicate, PredicateIndex};
use streamdex::{Flow, key};

use super::by_rowid::{RowidCursor, SCAN, Scan, id_of};
use crate::arguments::declared;
use crate::bounds::{Limits, Numbers, USUAL_ROWS};
use crate::columns::{Column, Type, integer_of, number_key};
use crate::error::{Result, ensure, error};
use crate::host::{Change, Cursor, Definition, Op, Output, Plan, Planner};
use crate::host::{StoredTable, Table, Value};
use crate::storage::{Index, Store};

const LOW: i32 = 0;
const HIGH: i32 = 1;

/// How many rows' bounds are fetched at once, so that their cache misses overlap.
const FETCHED_AHEAD: usize = 64;

/// It holds the keys of the bounds, so one index of integers does for either type.
pub struct Intervals(PredicateIndex);

impl Intervals {
    /// Whether it has an id, with a low and a high bound that are among some.
    #[inline]
    fn has_within(&self, id: u64, [lows, highs]: [Numbers; 2]) -> bool {
        self.get(id).is_some_and(|[low, high]| lows.contains(low) && highs.contains(high))
    }

    #[inline]
    fn get(&self, id: u64) -> Option<[u64; 2]> {
        let found = self.0.get::<i64>(id).expect("the index holds integers");
        found.map(|it| [it.a, it.b].map(key::from_i64))
    }
}

impl Index for Intervals {
    fn clear(&mut self) {
        self.0.clear();
    }

    fn put(&mut self, row: &[Value]) -> Result<()> {
        let [low, high] = keys_of(row)?;
        Ok(self.0.replace(id_of(row[0]), Predicate::new(Test::Between, low, high)).map(drop)?)
    }

    fn remove(&mut self, id: Value) {
        self.0.delete(id_of(id));
    }
}

/// The bounds of a stored row, as the index holds them.
fn keys_of(row: &[Value]) -> Result<[i64; 2]> {
    let [low, high] = [row[1], row[2]].map(|bound| key::to_i64(number_key(bound)));
    ensure!(low <= high, DAMAGED, "its low is above its high");
    Ok([low, high])
}

pub struct IntervalsTable {
    store: Store<Intervals>,
    scan: Scan,
    kind: Type,
}

impl Table for IntervalsTable {
    type Cursor = IntervalsCursor;

    fn connect(definition: &Definition) -> Result<(Self, String)> {
        let kind = if let [name] = definition.arguments { Type::named(name) } else { None };
        let kind = kind
            .filter(|&it| it != Type::Text)
            .ok_or_else(|| error!(ERROR, "expected (INTEGER) or (REAL)"))?;
        let columns = vec![Column::rowid(), Column::new("low", kind), Column::new("high", kind)];
        let shown = format!("({})", declared(&columns[1..]));
        let index = Intervals(PredicateIndex::new(AttributeType::I64, &Options::new())?);
        let store = Store::new(definition, columns, index);
        Ok((Self { scan: Scan::new(&store.shadow), store, kind }, shown))
    }

    fn plan(&self, mut planner: Planner) -> Result<()> {
        let constraints = planner.constraints();
        let bounds = [LOW, HIGH].map(|column| Limits::on(column, self.kind, &constraints));
        // A limit on either bound is one on the interval, since neither passes the other.
        let is_limited = |side| bounds.iter().any(|limits| limits.any(side));
        let rows = match (is_limited(Op::limits_below), is_limited(Op::limits_above)) {
            (true, true) => 10,
            (false, false) => USUAL_ROWS,
            _ => USUAL_ROWS / 4,
        };
        let rowids = Scan::rowids(&constraints);
        if rowids.rows(1) <= rows {
            return Scan::plan(planner, &rowids);
        }
        bounds.iter().for_each(|limits| limits.take(&mut planner));
        planner.choose("overlap", 0, rows, 5.0 + rows as f64)
    }

    fn open(self: Rc<Self>) -> IntervalsCursor {
        self.store.note_statement();
        IntervalsCursor {
            table: self,
            rows: RowidCursor::default(),
            bounds: [Numbers::ALL; 2],
            fetched: Cell::new(0),
        }
    }
}

impl StoredTable for IntervalsTable {
    type Storage = Store<Intervals>;

    fn storage(&self) -> &Self::Storage {
        &self.store
    }

    fn write(&self, change: &Change) -> Result<Option<i64>> {
        let store = &self.store;
        let (low, high) =
            (store.accept(1, change.column(LOW))?, store.accept(2, change.column(HIGH))?);
        ensure!(
            number_key(low) <= number_key(high),
            CHECK,
            "CHECK constraint failed: {}.low <= high, for {low} and {high}",
            store.shadow.home.name
        );
        let row = [store.new_rowid(change)?, low, high];
        store.write(change, &row).map(|id| Some(integer_of(id)))
    }
}

pub struct IntervalsCursor {
    table: Rc<IntervalsTable>,
    rows: RowidCursor,
    /// What the low and the high bound may be.
    bounds: [Numbers; 2],
    /// How many rows, from this one on, have been fetched.
    fetched: Cell<usize>,
}

impl IntervalsCursor {
    fn search(&mut self, plan: Plan) -> Result<()> {
        self.bounds = [Numbers::ALL; 2];
        for (column, op, given) in plan.terms() {
            self.bounds[column as usize].narrow(self.table.kind, op, given)?;
        }
        // Each interval that is wanted starts by `start` and ends at `end` or later. So it overlaps
        // the range between them or, if they are the other way round, holds both.
        let [lows, highs] = self.bounds;
        let (start, end) = (lows.last.min(highs.last), highs.first.max(lows.first));
        let store = &self.table.store;
        self.rows.search(store, |intervals, visit| {
            if lows.is_empty() || highs.is_empty() {
                return Ok(Flow::Continue(()));
            }
            Ok(intervals.0.overlap_each(key::to_i64(end.min(start)), key::to_i64(start), visit)?)
        })?;
        if end > start || lows.first > 0 || highs.last < u64::MAX {
            let intervals = store.index()?;
            self.rows.retain(|id| intervals.has_within(id, self.bounds));
        }
        self.fetched.set(0);
        Ok(())
    }
}

impl Cursor for IntervalsCursor {
    fn start(&mut self, plan: Plan) -> Result<bool> {
        match plan.way == SCAN.as_bytes() {
            true => self.rows.scan(&self.table.scan, &self.table.store.shadow, plan)?,
            false => self.search(plan)?,
        }
        self.step()
    }

    fn step(&mut self) -> Result<bool> {
        self.fetched.update(|rows| rows.saturating_sub(1));
        self.rows.step(&self.table.store, |intervals, id| Ok(intervals.has_within(id, self.bounds)))
    }

    fn column(&self, column: i32, output: Output) -> Result<()> {
        let (IntervalsTable { store, kind, .. }, column) = (&*self.table, column as usize);
        if let Some(row) = self.rows.stored() {
            let row = store.shadow.read(row)?;
            keys_of(&row).map_err(|error| store.shadow.damaged(row[0], error.message))?;
            output.set(row[column + 1]);
            return Ok(());
        }
        let intervals = store.index()?;
        if self.fetched.get() == 0 {
            self.fetched.set(FETCHED_AHEAD);
            for &id in self.rows.found_from_here().iter().take(FETCHED_AHEAD) {
                black_box(intervals.get(id));
            }
        }
        let bounds = intervals.get(self.rows.rowid as u64);
        output.set(bounds.map_or(Value::Null, |it| kind.of_key(Key::Number(it[column]))));
        Ok(())
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.rows.rowid)
    }
}
