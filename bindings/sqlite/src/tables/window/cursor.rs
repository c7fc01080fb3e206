//! Queries for a window's rows.

use std::rc::Rc;

use streamdex::dynamic::{Key, KeyType};
use streamdex::{Flow, Order, key};

use super::entry::{By, Entry, Region, decode};
use super::{KEY, SLOT, TIME, VALUE, WindowTable};
use crate::bounds::{Bounds, Limits, Numbers, Strings};
use crate::columns::Type;
use crate::error::Result;
use crate::host::{Cursor, Output, Plan, Planner, ROWID, Value};
use crate::tables::pages::Pages;
use crate::tables::source::{self, LEND};

const WAYS: [(&str, By); 3] = [("rowid", By::Rowid), ("time", By::Time), ("key", By::Key)];
const DESCENDS: i32 = 1;

pub fn plan(mut planner: Planner, key_type: Type) -> Result<()> {
    let constraints = planner.constraints();
    if let Some(slot) = source::slot_among(&constraints, SLOT) {
        return source::plan_loan(planner, slot);
    }
    let [rowids, times] =
        [ROWID, TIME].map(|column| Limits::on(column, Type::Integer, &constraints));
    let keys = Limits::on(KEY, key_type, &constraints);
    [&rowids, &times, &keys].iter().for_each(|limits| limits.take(&mut planner));

    let order: Vec<_> = planner.order().collect();
    let descends = order.first().is_some_and(|it| it.1);
    let is_ordered_by = |columns: &[i32]| {
        order.len() <= columns.len()
            && order.iter().zip(columns).all(|(&it, &column)| it == (column, descends))
    };
    // The rows of one key are in order of time too, and the cursor takes that way if it can.
    let by_time = if keys.has_equality() { keys.rows(32) } else { times.rows(32) };
    let ways = [
        (By::Rowid, rowids.rows(1), is_ordered_by(&[ROWID])),
        (By::Key, keys.rows(32), is_ordered_by(&[KEY, TIME, ROWID])),
        (By::Time, by_time, is_ordered_by(&[TIME, ROWID])),
    ];
    let best = ways.into_iter().min_by_key(|&(_, rows, is_ordered)| (rows, !is_ordered));
    let (by, rows, is_ordered) = best.expect("there are three");
    if is_ordered {
        planner.give_order();
    }
    planner.choose(
        WAYS[by as usize].0,
        if descends { DESCENDS } else { 0 },
        rows,
        10.0 + rows as f64,
    )
}

pub struct WindowCursor {
    table: Rc<WindowTable>,
    walk: Option<Walk>,
    pages: Pages,
}

struct Walk {
    region: Region,
    by: By,
    stretch: Strings,
    order: Order,
}

impl WindowCursor {
    pub fn new(table: Rc<WindowTable>) -> Self {
        Self { table, walk: None, pages: Pages::new(KeyType::Strings) }
    }

    fn entry(&self) -> Entry<'_> {
        match (&self.walk, self.pages.key()) {
            (Some(walk), Key::String(packed)) => Entry::unpack(walk.by, packed),
            _ => unreachable!("the cursor is on a row"),
        }
    }
}

impl Cursor for WindowCursor {
    fn start(&mut self, plan: Plan) -> Result<bool> {
        if plan.way == LEND.as_bytes() {
            return source::lend(self.table.clone(), plan);
        }
        let (mut rowids, mut times, mut keys) =
            (Numbers::ALL, Numbers::ALL, Bounds::all(self.table.key_type));
        for (column, op, given) in plan.terms() {
            match column {
                ROWID => rowids.narrow(Type::Integer, op, given)?,
                TIME => times.narrow(Type::Integer, op, given)?,
                _ => keys.narrow(op, given)?,
            }
        }
        let region = self.table.store.index()?.region(rowids, times, &keys)?;
        let by =
            match WAYS.iter().find(|it| it.0.as_bytes() == plan.way).expect("the plan is ours").1 {
                By::Time if region.has_one_key => By::Key,
                planned => planned,
            };
        let order = if plan.flags & DESCENDS == 0 { Order::Ascending } else { Order::Descending };
        self.walk = Some(Walk { stretch: region.stretch(by)?, region, by, order });
        self.pages.restart();
        self.step()
    }

    fn step(&mut self) -> Result<bool> {
        let Some(Walk { region, by, stretch, order }) = &self.walk else { return Ok(false) };
        let entries = self.table.store.index()?;
        self.pages.step(self.table.store.edition(), |after, visit| {
            let rest = match (after, order) {
                (Some(Key::String(last)), Order::Ascending) => stretch.range().above(last),
                (Some(Key::String(last)), Order::Descending) => stretch.range().below(last),
                _ => stretch.range(),
            };
            Ok(entries.order(*by).walk(rest, *order, |packed, value| {
                match region.contains(*by, Entry::unpack(*by, packed)) {
                    true => visit(Key::String(packed), value),
                    false => Flow::Continue(()),
                }
            }))
        })
    }

    fn column(&self, column: i32, output: Output) -> Result<()> {
        let WindowTable { key_type, value_type, .. } = *self.table;
        match column {
            TIME => output.set(Value::Integer(key::to_i64(self.entry().time))),
            KEY => decode(key_type, self.entry().key, |key| output.set(key_type.of_key(key))),
            VALUE => output.set(value_type.of_bits(self.pages.value())),
            _ => {}
        }
        Ok(())
    }

    fn rowid(&self) -> Result<i64> {
        Ok(key::to_i64(self.entry().rowid))
    }
}
