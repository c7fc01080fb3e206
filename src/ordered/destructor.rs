//! The release of values that an index owns.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use crate::Result;
use crate::error::ensure;

/// Releases a value that an index no longer holds.
///
/// If it panics, the removal is finished first and its other values are released. The panic then
/// goes on to the caller.
pub type Destructor = Box<dyn Fn(u64) + Send + Sync>;

/// A borrowed [`Destructor`].
pub(crate) type Release = dyn Fn(u64) + Send + Sync;

/// Releases what a change has taken out.
#[inline]
pub(crate) fn release(destructor: Option<&Release>, value: Option<u64>) {
    if let Some((destructor, value)) = destructor.zip(value) {
        destructor(value);
    }
}

#[inline]
pub(crate) fn check_addable(destructor: Option<&Release>) -> Result<()> {
    ensure!(destructor.is_none(), Unsupported, "values with a destructor cannot be added to");
    Ok(())
}

/// A destructor's first panic, kept until the removal is whole. Values are released while they are
/// still stored, so unwinding at once would leave them there to be released again.
#[derive(Default)]
#[must_use]
pub(crate) struct HeldPanic(Option<Box<dyn Any + Send>>);

impl HeldPanic {
    #[inline]
    pub(crate) fn catch(&mut self, work: impl FnOnce()) {
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(work)) {
            self.0.get_or_insert(panic);
        }
    }

    pub(crate) fn release(&mut self, destructor: &Release, values: &[u64]) {
        values.iter().for_each(|&value| self.catch(|| destructor(value)));
    }

    pub(crate) fn resume(self) {
        if let Some(panic) = self.0 {
            panic::resume_unwind(panic);
        }
    }
}
