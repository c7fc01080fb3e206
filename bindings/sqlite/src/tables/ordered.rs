//! `streamdex_ordered`.

use std::rc::Rc;

use streamdex::dynamic::AnyIndex;
use streamdex::ordered::Options;
use streamdex::{Order, Stats, Wanted, strings};

use super::pages::Pages;
use super::source::{self, LEND, SLOT_COLUMN, Source};
use crate::arguments::{Arguments, declared};
use crate::bounds::{Bounds, Limits, Numbers};
use crate::columns::{Column, Type, bits_of, key_of};
use crate::error::{Result, ensure, error};
use crate::host::{Change, Cursor, Definition, Output, OwnedValue, Plan, Planner};
use crate::host::{StoredTable, Table, Value};
use crate::names::Quoted;
use crate::storage::{Index, Store};

const KEY: i32 = 0;
const VALUE: i32 = 1;
const SLOT: i32 = 2;

const DESCENDING: &str = "descending";

impl Index for AnyIndex {
    fn clear(&mut self) {
        self.clear();
    }

    fn put(&mut self, row: &[Value]) -> Result<()> {
        Ok(self.replace(key_of(row[0]), bits_of(row[1])).map(drop)?)
    }

    fn remove(&mut self, id: Value) {
        self.take(key_of(id));
    }
}

pub struct OrderedTable {
    store: Store<AnyIndex>,
    key_type: Type,
    value_type: Type,
}

impl Table for OrderedTable {
    type Cursor = OrderedCursor;

    fn connect(definition: &Definition) -> Result<(Self, String)> {
        let arguments = Arguments::parse(definition.arguments, &["engine"])?;
        let mut key = Column::new("key", Type::Integer).for_keys(strings::MAX_LENGTH);
        key.stored_name = "id";
        let [key, value] = arguments.columns([key, Column::new("value", Type::Real)])?;
        let (key_type, value_type) = (key.kind, value.kind);

        let options = Options::new().value_type(value_type.value_type()).summaries(true);
        let options = arguments.option("engine").map_or(options, |name| options.engine(name));
        let index = AnyIndex::new(key_type.key_type(), &options)?;

        let columns = vec![key, value.for_statistics()?];
        let (shown, key) = (declared(&columns), Quoted(&columns[0].name));
        let shown = format!("({shown}, {SLOT_COLUMN}, PRIMARY KEY ({key})) WITHOUT ROWID");
        Ok((Self { store: Store::new(definition, columns, index), key_type, value_type }, shown))
    }

    fn plan(&self, mut planner: Planner) -> Result<()> {
        let constraints = planner.constraints();
        if let Some(slot) = source::slot_among(&constraints, SLOT) {
            return source::plan_loan(planner, slot);
        }
        let keys = Limits::on(KEY, self.key_type, &constraints);
        keys.take(&mut planner);
        // Several texts can equal one number.
        if keys.has_equality() && self.key_type != Type::Text {
            planner.give_one_row_at_most();
        }
        let order = planner.order().next().filter(|it| it.0 == KEY);
        if order.is_some() {
            planner.give_order();
        }
        let (way, rows) =
            (if order.is_some_and(|it| it.1) { DESCENDING } else { "ascending" }, keys.rows(1));
        planner.choose(way, 0, rows, 5.0 + rows as f64)
    }

    fn open(self: Rc<Self>) -> OrderedCursor {
        self.store.note_statement();
        let (keys, pages) = (Bounds::all(self.key_type), Pages::new(self.key_type.key_type()));
        OrderedCursor { table: self, keys, order: Order::Ascending, pages }
    }
}

impl StoredTable for OrderedTable {
    type Storage = Store<AnyIndex>;

    fn storage(&self) -> &Self::Storage {
        &self.store
    }

    fn write(&self, change: &Change) -> Result<Option<i64>> {
        let row = [
            self.store.accept(0, change.column(KEY))?,
            self.store.accept(1, change.column(VALUE))?,
        ];
        self.store.write(change, &row).map(|_| None)
    }
}

impl Source for OrderedTable {
    fn key_type(&self) -> Type {
        self.key_type
    }

    fn stats(&self, keys: &Bounds, times: Option<Numbers>, wanted: Wanted) -> Result<Stats> {
        ensure!(
            times.is_none(),
            ERROR,
            "{} is not a window, and has no times",
            self.store.shadow.home.name
        );
        Ok(self.store.index()?.stats(keys.keys(), wanted))
    }

    fn key_stats(
        &self,
        _: &Bounds,
        _: Option<Numbers>,
        _: Wanted,
    ) -> Result<Vec<(OwnedValue, Stats)>> {
        Err(error!(
            ERROR,
            "{} is not a window, and has one value for each key", self.store.shadow.home.name
        ))
    }
}

pub struct OrderedCursor {
    table: Rc<OrderedTable>,
    keys: Bounds,
    order: Order,
    pages: Pages,
}

impl Cursor for OrderedCursor {
    fn start(&mut self, plan: Plan) -> Result<bool> {
        if plan.way == LEND.as_bytes() {
            return source::lend(self.table.clone(), plan);
        }
        self.keys = Bounds::all(self.table.key_type);
        plan.terms().try_for_each(|(_, op, given)| self.keys.narrow(op, given))?;
        self.order =
            if plan.way == DESCENDING.as_bytes() { Order::Descending } else { Order::Ascending };
        self.pages.restart();
        self.step()
    }

    fn step(&mut self) -> Result<bool> {
        let index = self.table.store.index()?;
        self.pages.step(self.table.store.edition(), |after, visit| {
            Ok(index.walk(self.keys.keys(), self.order, after, visit)?)
        })
    }

    fn column(&self, column: i32, output: Output) -> Result<()> {
        match column {
            KEY => output.set(self.table.key_type.of_key(self.pages.key())),
            VALUE => output.set(self.table.value_type.of_bits(self.pages.value())),
            _ => {}
        }
        Ok(())
    }

    fn rowid(&self) -> Result<i64> {
        Err(error!(ERROR, "{} has no rowid", self.table.store.shadow.home.name))
    }
}
