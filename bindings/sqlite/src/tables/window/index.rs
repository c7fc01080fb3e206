//! A window's rows in memory, in three orders.
//!
//! The library's `Window` only ever adds and expires. SQL also deletes, updates and rolls back any
//! one row, so this has the same clock, and keeps the rows in string indexes.

use streamdex::dynamic::{extend, reserve, stats_of};
use streamdex::strings::{KeyRange, Options, StringIndex};
use streamdex::{Flow, Order, Stats, Wanted};

use super::clock::Timing;
use super::entry::{By, Entry, Region, decode, encode};
use crate::bounds::{Bounds, Numbers};
use crate::columns::{Type, bits_of, key_of, number_key};
use crate::error::{Result, push};
use crate::host::{OwnedValue, Value};
use crate::storage::{Index, Shadow};

const ORDERS: [By; 3] = [By::Rowid, By::Time, By::Key];

pub struct Entries {
    orders: [StringIndex; 3],
    timing: Timing,
    /// The times that queries see. Rows of others have been set aside by the clock.
    visible: Numbers,
    /// Room for one key and one entry, which is enough for any that has been put.
    key: Vec<u8>,
    packed: Vec<u8>,
}

impl Index for Entries {
    /// Its index finds the rows that expire.
    const CONSTRAINTS: &str = ", UNIQUE (time, id)";

    fn clear(&mut self) {
        self.orders.iter_mut().for_each(StringIndex::clear);
    }

    fn put(&mut self, row: &[Value]) -> Result<()> {
        self.remove(row[0]);
        encode(key_of(row[2]), &mut self.key)?;
        let entry = Entry { rowid: number_key(row[0]), time: number_key(row[1]), key: &self.key };
        self.packed.clear();
        reserve(&mut self.packed, entry.packed_len())?;
        for by in ORDERS {
            entry.pack(by, &mut self.packed);
            self.orders[by as usize].insert(&self.packed, bits_of(row[3]))?;
        }
        Ok(())
    }

    fn remove(&mut self, id: Value) {
        let rowid = number_key(id).to_be_bytes();
        let by_rowid = &self.orders[By::Rowid as usize];
        let Some((found, _)) = by_rowid.range(KeyRange::prefix(&rowid)).next() else { return };
        let Entry { rowid, time, key } = Entry::unpack(By::Rowid, found);
        self.key.clear();
        self.key.extend_from_slice(key);
        for by in ORDERS {
            Entry { rowid, time, key: &self.key }.pack(by, &mut self.packed);
            self.orders[by as usize].delete(&self.packed);
        }
    }

    fn refresh(&mut self, shadow: &Shadow) -> Result<()> {
        self.visible = Numbers::of_integers(self.timing.stored_clock(shadow)?.visible());
        Ok(())
    }
}

impl Entries {
    pub fn new(timing: Timing, value_type: Type) -> Result<Self> {
        let new = || StringIndex::new(&Options::new().value_type(value_type.value_type()));
        let orders = [new()?, new()?, new()?];
        Ok(Self { orders, timing, visible: Numbers::ALL, key: Vec::new(), packed: Vec::new() })
    }

    pub fn order(&self, by: By) -> &StringIndex {
        &self.orders[by as usize]
    }

    pub fn region(&self, rowids: Numbers, times: Numbers, keys: &Bounds) -> Result<Region> {
        Region::new(rowids, times.within(self.visible), keys)
    }

    pub fn stats(&self, region: &Region, wanted: Wanted) -> Result<Stats> {
        let whole = if region.has_one_key || self.has_only(region.times) {
            Some(By::Key)
        } else {
            region.has_all_keys.then_some(By::Time)
        };
        if let Some(by) = whole {
            return Ok(self.order(by).stats(region.stretch(by)?.range(), wanted));
        }
        let mut values = Vec::new();
        self.visit(region, |_, value| Ok(extend(&mut values, &[value])?))?;
        Ok(self.stats_of(&values, wanted))
    }

    pub fn key_stats(
        &self,
        region: &Region,
        kind: Type,
        wanted: Wanted,
    ) -> Result<Vec<(OwnedValue, Stats)>> {
        let (mut rows, mut values, mut answer) = (Vec::new(), Vec::new(), Vec::new());
        let by = self.visit(region, |entry, value| {
            push(&mut rows, (entry.key, entry.time, entry.rowid, value))
        })?;
        // In one order whichever index was read, so that sums are always rounded alike.
        if by != By::Key {
            rows.sort_unstable();
        }
        for group in rows.chunk_by(|a, b| a.0 == b.0) {
            values.clear();
            reserve(&mut values, group.len())?;
            values.extend(group.iter().map(|row| row.3));
            let key = decode(kind, group[0].0, |key| kind.of_key(key).copied())?;
            push(&mut answer, (key, self.stats_of(&values, wanted)))?;
        }
        Ok(answer)
    }

    /// Whether every row has one of some times.
    fn has_only(&self, times: Numbers) -> bool {
        let by_time = self.order(By::Time);
        let ends = [by_time.first_key_value(), by_time.last_key_value()];
        ends.into_iter()
            .flatten()
            .all(|(packed, _)| times.contains(Entry::unpack(By::Time, packed).time))
    }

    /// Visits a region's rows, by key or by time, whichever passes fewer others, and says which.
    fn visit<'a>(
        &'a self,
        region: &Region,
        mut visit: impl FnMut(Entry<'a>, u64) -> Result<()>,
    ) -> Result<By> {
        let stretches =
            [(By::Key, region.stretch(By::Key)?), (By::Time, region.stretch(By::Time)?)];
        let shortest = stretches.iter().min_by_key(|(by, it)| self.order(*by).count(it.range()));
        let (by, stretch) = shortest.expect("there are two");
        let mut outcome = Ok(());
        let _ = self.order(*by).walk(stretch.range(), Order::Ascending, |packed, value| {
            let entry = Entry::unpack(*by, packed);
            if region.contains(*by, entry) {
                outcome = visit(entry, value);
            }
            if outcome.is_ok() { Flow::Continue(()) } else { Flow::Break(()) }
        });
        outcome.map(|()| *by)
    }

    fn stats_of(&self, values: &[u64], wanted: Wanted) -> Stats {
        stats_of(values, self.order(By::Key).value_type(), wanted)
    }
}
