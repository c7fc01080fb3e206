//! A window's time, which is kept in its config, and the expiry of its rows.

use std::cell::Cell;
use std::ops::RangeInclusive;

use streamdex::ErrorKind;
use streamdex::dynamic::Timekeeper;
use streamdex::window::Added;

use crate::arguments::Arguments;
use crate::error::{Result, copy, error};
use crate::host::{Query, Value};
use crate::storage::{Removal, Shadow};

#[derive(Clone, Copy)]
pub struct Lengths {
    duration: i64,
    slide: i64,
}

impl Lengths {
    pub fn of(arguments: &Arguments) -> Result<Self> {
        let duration = arguments.integer("duration")?;
        let duration = duration
            .ok_or_else(|| error!(ERROR, "a window needs a length, such as duration = 300"))?;
        let lengths = Self { duration, slide: arguments.integer("slide")?.unwrap_or(1) };
        Ok(Timekeeper::new(lengths.duration, lengths.slide).map(|_| lengths)?)
    }

    pub fn stored_clock(self, shadow: &Shadow) -> Result<Timekeeper> {
        with_saved(shadow, |saved| self.load(saved, shadow))
    }

    fn load(self, saved: &[u8], shadow: &Shadow) -> Result<Timekeeper> {
        let new = Timekeeper::new(self.duration, self.slide)?;
        if saved.is_empty() {
            return Ok(new);
        }
        new.load(saved).map_err(|error| match error.kind() {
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

pub struct Clock {
    lengths: Lengths,
    /// The clock as it was last read or written, which spares loading it if the bytes are the same.
    known: Cell<Option<(Vec<u8>, Timekeeper)>>,
    expiry: Removal,
    any_row: Query,
}

impl Clock {
    pub fn new(lengths: Lengths, shadow: &Shadow) -> Self {
        let (expiry, any_row) =
            (shadow.removal("time BETWEEN ?1 AND ?2"), shadow.select("LIMIT 1"));
        Self { lengths, known: Cell::new(None), expiry, any_row }
    }

    /// Takes the time of a row, which `store` writes. One that is late expires at once.
    pub fn hear(
        &self,
        shadow: &Shadow,
        time: i64,
        store: impl FnOnce() -> Result<i64>,
    ) -> Result<i64> {
        let (saved, mut keeper) = self.read(shadow)?;
        let rowid = store()?;
        if keeper.is_steady_at(time) {
            self.known.set(Some((saved, keeper)));
            return Ok(rowid);
        }
        let mut expired = Vec::new();
        if keeper.hear(time, |times| expired.push(times)) == Added::Late {
            shadow.delete(Value::Integer(rowid))?;
            let late = shadow.config.count("late")?.saturating_add(1);
            shadow.config.set("late", Value::Integer(late))?;
        }
        self.write(shadow, &saved, keeper, &expired).map(|()| rowid)
    }

    pub fn advance(&self, shadow: &Shadow, time: i64) -> Result<()> {
        let ((saved, mut keeper), mut expired) = (self.read(shadow)?, Vec::new());
        keeper.advance(time, |times| expired.push(times));
        self.write(shadow, &saved, keeper, &expired)
    }

    /// After a deletion. A table that users have emptied starts afresh, so it can be filled again.
    pub fn forget_if_empty(&self, shadow: &Shadow) -> Result<()> {
        if self.any_row.first(&[])?.is_some() {
            Ok(())
        } else {
            shadow.publish("clock", Value::Null)
        }
    }

    fn read(&self, shadow: &Shadow) -> Result<(Vec<u8>, Timekeeper)> {
        with_saved(shadow, |saved| match self.known.take() {
            Some(known) if known.0 == saved => Ok(known),
            _ => Ok((copy(saved)?, self.lengths.load(saved, shadow)?)),
        })
    }

    fn write(
        &self,
        shadow: &Shadow,
        old: &[u8],
        keeper: Timekeeper,
        expired: &[RangeInclusive<i64>],
    ) -> Result<()> {
        for times in expired {
            shadow.remove(&self.expiry, &[*times.start(), *times.end()].map(Value::Integer))?;
        }
        let saved = keeper.save()?;
        if saved != old {
            shadow.publish("clock", Value::Blob(&saved))?;
        }
        if shadow.config.count("strays")? != keeper.strays() as i64 {
            shadow.config.set("strays", Value::Integer(keeper.strays() as i64))?;
        }
        self.known.set(Some((saved, keeper)));
        Ok(())
    }
}
