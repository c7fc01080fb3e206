//! A window's time, which is kept in its config, and the expiry of its rows.

use std::cell::Cell;
use std::ops::RangeInclusive;

use streamdex::ErrorKind;
use streamdex::dynamic::Timekeeper;

use crate::arguments::Arguments;
use crate::error::{Result, copy, error};
use crate::host::{Query, Value};
use crate::storage::{Removal, Shadow};

/// The options of a window's time.
#[derive(Clone, Copy)]
pub struct Timing {
    duration: i64,
    slide: i64,
    advance_only: bool,
}

impl Timing {
    pub const OPTIONS: &[&str] = &["duration", "slide", "advance_only"];

    pub fn of(arguments: &Arguments) -> Result<Self> {
        let duration = arguments.integer("duration")?;
        let timing = Self {
            duration: duration
                .ok_or_else(|| error!(ERROR, "a window needs a length, such as duration = 300"))?,
            slide: arguments.integer("slide")?.unwrap_or(1),
            advance_only: arguments.flag("advance_only")?,
        };
        timing.new_clock().map(|_| timing)
    }

    pub fn stored_clock(self, shadow: &Shadow) -> Result<Timekeeper> {
        with_saved(shadow, |saved| self.load(saved, shadow))
    }

    fn new_clock(self) -> Result<Timekeeper> {
        Ok(Timekeeper::new(self.duration, self.slide, self.advance_only)?)
    }

    fn load(self, saved: &[u8], shadow: &Shadow) -> Result<Timekeeper> {
        if saved.is_empty() {
            return self.new_clock();
        }
        self.new_clock()?.load(saved).map_err(|error| match error.kind() {
            ErrorKind::NoMemory => error.into(),
            _ => shadow.home.damaged("config", format_args!("its clock: {error}")),
        })
    }
}

/// A window that has no time yet has no bytes for it.
fn with_saved<R>(shadow: &Shadow, read: impl FnOnce(&[u8]) -> Result<R>) -> Result<R> {
    let row = shadow.config.get("clock")?;
    match row.as_ref().map(|row| row.get(0)).transpose()?.unwrap_or_default() {
        Value::Blob(saved) => read(saved),
        Value::Null => read(&[]),
        other => Err(shadow.home.damaged("config", format_args!("its clock is {other}"))),
    }
}

/// The clock, and the bytes that are stored for it.
struct Known {
    keeper: Timekeeper,
    saved: Vec<u8>,
}

pub struct Clock {
    timing: Timing,
    /// As it was last read or written, which spares loading it while the bytes are the same.
    known: Cell<Option<Known>>,
    expiry: Removal,
    any_row: Query,
}

impl Clock {
    pub fn new(timing: Timing, shadow: &Shadow) -> Self {
        let (expiry, any_row) =
            (shadow.removal("time BETWEEN ?1 AND ?2"), shadow.select("LIMIT 1"));
        Self { timing, known: Cell::new(None), expiry, any_row }
    }

    /// Takes the time of a row. `store` is told whether it is late, and otherwise writes it.
    pub fn hear<R>(
        &self,
        shadow: &Shadow,
        time: i64,
        store: impl FnOnce(bool) -> Result<R>,
    ) -> Result<R> {
        let known = self.read(shadow)?;
        let is_late = known.keeper.is_late(time);
        let stored = store(is_late)?;
        if is_late {
            shadow.config.add("late", 1)?;
        }
        match known.keeper.is_steady_at(time) {
            true => self.known.set(Some(known)),
            false => self.change(shadow, known, |keeper, expire| keeper.hear(time, expire))?,
        }
        Ok(stored)
    }

    pub fn advance(&self, shadow: &Shadow, time: i64) -> Result<()> {
        self.change(shadow, self.read(shadow)?, |keeper, expire| keeper.advance(time, expire))
    }

    /// Removes every row, and forgets the time and the counts.
    pub fn clear(&self, shadow: &Shadow) -> Result<()> {
        self.expire(shadow, i64::MIN..=i64::MAX)?;
        shadow.publish("clock", Value::Null)?;
        ["late", "strays"].iter().try_for_each(|name| shadow.config.set(name, Value::Integer(0)))
    }

    /// After a deletion. Otherwise all that was put back into an emptied table could be late.
    pub fn forget_if_empty(&self, shadow: &Shadow) -> Result<()> {
        let keeps_time = self.timing.advance_only || self.any_row.first(&[])?.is_some();
        if keeps_time { Ok(()) } else { shadow.publish("clock", Value::Null) }
    }

    fn read(&self, shadow: &Shadow) -> Result<Known> {
        with_saved(shadow, |saved| match self.known.take() {
            Some(known) if known.saved == saved => Ok(known),
            _ => Ok(Known { keeper: self.timing.load(saved, shadow)?, saved: copy(saved)? }),
        })
    }

    fn change(
        &self,
        shadow: &Shadow,
        Known { mut keeper, saved: old }: Known,
        change: impl FnOnce(&mut Timekeeper, &mut dyn FnMut(RangeInclusive<i64>)),
    ) -> Result<()> {
        let (strays_before, mut expired) = (keeper.strays(), Vec::new());
        change(&mut keeper, &mut |times| expired.push(times));
        expired.into_iter().try_for_each(|times| self.expire(shadow, times))?;
        let saved = keeper.save()?;
        if saved != old {
            shadow.publish("clock", Value::Blob(&saved))?;
        }
        if keeper.strays() != strays_before {
            shadow.config.add("strays", keeper.strays() as i64 - strays_before as i64)?;
        }
        self.known.set(Some(Known { keeper, saved }));
        Ok(())
    }

    fn expire(&self, shadow: &Shadow, times: RangeInclusive<i64>) -> Result<()> {
        shadow.remove(&self.expiry, [*times.start(), *times.end()].map(Value::Integer))
    }
}
