//! An ordered engine whose box is charged to the window's budget.

use std::ops::{Deref, DerefMut};

use crate::Result;
use crate::memory::Budget;
use crate::ordered::engine::Engine;
use crate::ordered::{Config, registry};

pub(super) struct Table {
    engine: Box<dyn Engine>,
    budget: Budget,
}

impl Table {
    /// No name means the default engine, in which replacing a value cannot fail.
    pub(super) fn new(engine: Option<&str>, config: &Config) -> Result<Self> {
        let engine = registry::create(engine, config)?;
        config.budget.charge(size_of_val(&*engine))?;
        Ok(Self { engine, budget: config.budget.clone() })
    }
}

impl Deref for Table {
    type Target = dyn Engine;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &*self.engine
    }
}

impl DerefMut for Table {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.engine
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.budget.refund(size_of_val(&*self.engine));
    }
}
