//! `streamdex_window`.

mod clock;
mod cursor;
mod entry;
mod index;

use std::rc::Rc;

use streamdex::{Stats, Wanted};

use super::source::{SLOT_COLUMN, Source};
use crate::arguments::{Arguments, declared};
use crate::bounds::{Bounds, Numbers};
use crate::columns::{Column, Type, integer_of};
use crate::error::{Result, ensure};
use crate::host::{
    Change, Definition, Given, OwnedValue, Planner, Storage, StoredTable, Table, Value,
};
use crate::storage::{Shadow, Store};
use clock::{Clock, Timing};
use cursor::WindowCursor;
use entry::LONGEST_KEY;
use index::Entries;

const TIME: i32 = 0;
const KEY: i32 = 1;
const VALUE: i32 = 2;
const SLOT: i32 = 3;
const ADVANCE_TO: i32 = 4;
const CLEAR_ALL: i32 = 5;

pub struct WindowTable {
    store: Store<Entries>,
    clock: Clock,
    key_type: Type,
    value_type: Type,
}

impl Table for WindowTable {
    type Cursor = WindowCursor;

    fn connect(definition: &Definition) -> Result<(Self, String)> {
        let arguments = Arguments::parse(definition.arguments, Timing::OPTIONS)?;
        let [time, key, value] = arguments.columns([
            Column::new("time", Type::Integer),
            Column::new("key", Type::Integer).for_keys(LONGEST_KEY),
            Column::new("value", Type::Real),
        ])?;
        ensure!(
            time.kind == Type::Integer,
            ERROR,
            "{} is the time, and must be INTEGER",
            time.name
        );
        let (timing, key_type, value_type) = (Timing::of(&arguments)?, key.kind, value.kind);
        let columns = vec![Column::rowid(), time, key, value.for_statistics()?];
        let shown = format!(
            "({}, {SLOT_COLUMN}, advance_to HIDDEN, clear_all HIDDEN)",
            declared(&columns[1..])
        );
        let store = Store::new(definition, columns, Entries::new(timing, value_type)?);
        Ok((Self { clock: Clock::new(timing, &store.shadow), store, key_type, value_type }, shown))
    }

    fn plan(&self, planner: Planner) -> Result<()> {
        cursor::plan(planner, self.key_type)
    }

    fn open(self: Rc<Self>) -> WindowCursor {
        self.store.note_statement();
        WindowCursor::new(self)
    }
}

impl WindowTable {
    /// Carries out an `INSERT` into a column that is a command.
    fn obey(&self, change: &Change, command: i32) -> Result<()> {
        let (table, name) = (
            &self.store.shadow.home.name,
            if command == CLEAR_ALL { "clear_all" } else { "advance_to" },
        );
        for other in [TIME, KEY, VALUE, ADVANCE_TO, CLEAR_ALL] {
            let is_alone = change.is_insert()?
                && (other == command || change.column(other).get()? == Value::Null);
            ensure!(is_alone, ERROR, "{table}.{name} is inserted alone");
        }
        let number =
            integer_of(Column::new(name, Type::Integer).accept(table, change.column(command))?);
        self.store.change(|shadow| match command {
            ADVANCE_TO => self.clock.advance(shadow, number),
            _ if number != 0 => self.clock.clear(shadow),
            _ => Ok(()),
        })
    }

    /// A late row is not inserted, and no row may be made late, which would lose it.
    fn store_row(&self, shadow: &Shadow, change: &Change, row: &[Value]) -> Result<Option<i64>> {
        let (old, time) = (change.old_id().get()?, integer_of(row[1]));
        let stored = if old == Value::Null { None } else { shadow.find(old)? };
        let old_time = stored.map(|it| shadow.read(&it).map(|it| integer_of(it[1]))).transpose()?;
        // A row that this very UPDATE has expired, by the new times of others, is put back.
        let old = if old_time.is_some() { old } else { Value::Null };
        let write = || shadow.write(old, row, change.replaces).map(|id| Some(integer_of(id)));
        if old_time == Some(time) {
            return write();
        }
        self.clock.hear(shadow, time, |is_late| {
            let name = &shadow.home.name;
            ensure!(
                !is_late || change.is_insert()?,
                CHECK,
                "the time {time} has expired from {name}"
            );
            if is_late { Ok(None) } else { write() }
        })
    }
}

impl StoredTable for WindowTable {
    type Storage = Store<Entries>;

    fn storage(&self) -> &Self::Storage {
        &self.store
    }

    fn delete(&self, id: Given) -> Result<()> {
        self.store.delete(id)?;
        self.store.change(|shadow| self.clock.forget_if_empty(shadow))
    }

    fn write(&self, change: &Change) -> Result<Option<i64>> {
        for command in [ADVANCE_TO, CLEAR_ALL] {
            if change.column(command).get()? != Value::Null {
                return self.obey(change, command).map(|()| None);
            }
        }
        let accept = |column: i32| self.store.accept(column as usize + 1, change.column(column));
        let row = [self.store.new_rowid(change)?, accept(TIME)?, accept(KEY)?, accept(VALUE)?];
        self.store.change(|shadow| self.store_row(shadow, change, &row))
    }
}

impl Source for WindowTable {
    fn key_type(&self) -> Type {
        self.key_type
    }

    fn stats(&self, keys: &Bounds, times: Option<Numbers>, wanted: Wanted) -> Result<Stats> {
        let entries = self.store.index()?;
        entries.stats(&entries.region(Numbers::ALL, times.unwrap_or(Numbers::ALL), keys)?, wanted)
    }

    fn key_stats(
        &self,
        keys: &Bounds,
        times: Option<Numbers>,
        wanted: Wanted,
    ) -> Result<Vec<(OwnedValue, Stats)>> {
        let entries = self.store.index()?;
        let region = entries.region(Numbers::ALL, times.unwrap_or(Numbers::ALL), keys)?;
        entries.key_stats(&region, self.key_type, wanted)
    }
}
