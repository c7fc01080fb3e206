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
use crate::storage::{SHADOW_NAMES, Store};
use clock::{Clock, Lengths};
use cursor::WindowCursor;
use entry::LONGEST_KEY;
use index::Entries;

const TIME: i32 = 0;
const KEY: i32 = 1;
const VALUE: i32 = 2;
const SLOT: i32 = 3;
const ADVANCE_TO: i32 = 4;

pub struct WindowTable {
    store: Store<Entries>,
    clock: Clock,
    key_type: Type,
    value_type: Type,
}

impl Table for WindowTable {
    type Cursor = WindowCursor;

    fn connect(definition: &Definition) -> Result<(Self, String)> {
        let arguments = Arguments::parse(definition.arguments, &["duration", "slide"])?;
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
        let (lengths, key_type, value_type) = (Lengths::of(&arguments)?, key.kind, value.kind);
        let columns = vec![Column::rowid(), time, key, value.for_statistics()?];
        let shown = format!("({}, {SLOT_COLUMN}, advance_to HIDDEN)", declared(&columns[1..]));
        let store = Store::new(definition, columns, Entries::new(lengths, value_type)?);
        Ok((Self { clock: Clock::new(lengths, &store.shadow), store, key_type, value_type }, shown))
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
    fn advance(&self, change: &Change) -> Result<()> {
        let name = &self.store.shadow.home.name;
        for other in
            [change.old_id(), change.column(TIME), change.column(KEY), change.column(VALUE)]
        {
            ensure!(other.get()? == Value::Null, ERROR, "{name}.advance_to is inserted alone");
        }
        let time =
            Column::new("advance_to", Type::Integer).accept(name, change.column(ADVANCE_TO))?;
        self.store.change(|shadow| self.clock.advance(shadow, integer_of(time)))
    }
}

impl StoredTable for WindowTable {
    const SHADOW_NAMES: &[&str] = SHADOW_NAMES;

    fn storage(&self) -> &impl Storage {
        &self.store
    }

    fn delete(&self, id: Given) -> Result<()> {
        self.store.delete(id)?;
        self.store.change(|shadow| self.clock.forget_if_empty(shadow))
    }

    fn write(&self, change: &Change) -> Result<Option<i64>> {
        if change.column(ADVANCE_TO).get()? != Value::Null {
            return self.advance(change).map(|()| None);
        }
        let accept = |column: i32| self.store.accept(column as usize + 1, change.column(column));
        let row = [self.store.new_rowid(change)?, accept(TIME)?, accept(KEY)?, accept(VALUE)?];
        let rowid = self.store.change(|shadow| {
            let old = change.old_id().get()?;
            let old_time = match old {
                Value::Null => None,
                _ => shadow
                    .find(old)?
                    .map(|row| shadow.read(&row).map(|it| integer_of(it[1])))
                    .transpose()?,
            };
            // A row that this very UPDATE has expired, by the new times of others, is put back.
            let old = if old_time.is_some() { old } else { Value::Null };
            let (time, store) =
                (integer_of(row[1]), || shadow.write(old, &row, change.replaces).map(integer_of));
            if old_time == Some(time) { store() } else { self.clock.hear(shadow, time, store) }
        });
        rowid.map(Some)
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
