//! Makes a plug-in an [`Engine`]: counts its keys and charges its memory to the handle.

use std::sync::atomic::{AtomicBool, Ordering};

use super::chunk::Chunk;
use super::foreign::{Instance, Plugin};
use crate::error::ensure;
use crate::memory::{Budget, Charged, Shortage};
use crate::ordered::Config;
use crate::ordered::engine::{Engine, RunVisitor};
use crate::{Flow, Order, Result};

/// What a key counts as, for a plug-in that does not report its memory.
const ASSUMED_BYTES_PER_KEY: usize = 16;

pub(super) struct Driver {
    plugin: &'static Plugin,
    /// Absent after a `clear` that found no memory for a new one, until the next insertion.
    instance: Option<Instance>,
    len: u64,
    budget: Budget,
    charged: usize,
    /// The most that the plug-in has grown in one call, and no more than it holds.
    largest_step: usize,
    /// The most keys that it has held since it last shrank. For fewer it seldom has to grow.
    most_keys: u64,
    /// A read cannot fail, so a faulty walk is cut short and later insertions and iterators report it.
    walked_wrongly: AtomicBool,
}

pub(in crate::ordered) fn create(
    plugin: &'static Plugin,
    config: &Config,
) -> Result<Charged<dyn Engine>> {
    let mut driver = Driver {
        plugin,
        instance: Some(Instance::new(plugin)?),
        len: 0,
        budget: config.budget.clone(),
        charged: 0,
        largest_step: 0,
        most_keys: 0,
        walked_wrongly: AtomicBool::new(false),
    };
    driver.update_budget()?;
    driver.largest_step = 0;
    driver.boxed(&config.budget)
}

impl Driver {
    /// Fills a chunk with up to `limit` entries from the start of `low..=high`.
    pub(super) fn read<const N: usize>(
        &self,
        low: u64,
        high: u64,
        limit: usize,
        chunk: &mut Chunk<N>,
    ) {
        let Some(instance) = &self.instance else { return chunk.reset(low, high, limit) };
        instance.read(low, high, limit, chunk);
        if chunk.is_faulty() {
            self.walked_wrongly.store(true, Ordering::Relaxed);
        }
    }

    /// Brings the budget into line with what the plug-in now holds.
    fn update_budget(&mut self) -> Result<(), Shortage> {
        let assumed = ASSUMED_BYTES_PER_KEY.saturating_mul(self.len as usize);
        let held = self.instance.as_ref().and_then(Instance::bytes).unwrap_or(assumed);
        let charged = std::mem::replace(&mut self.charged, held);
        self.largest_step = self.largest_step.min(held).max(held.saturating_sub(charged));
        self.most_keys = if held < charged { self.len } else { self.most_keys.max(self.len) };
        if held > charged {
            self.budget.record(held - charged)?;
        } else if held < charged {
            self.budget.refund(charged - held);
        }
        Ok(())
    }

    /// The plug-in may keep memory that it took for a refused key, so a growth must fit beforehand.
    fn has_room_for_a_key(&self) -> bool {
        let remaining = self.budget.remaining();
        remaining >= self.largest_step || remaining > 0 && self.len < self.most_keys
    }
}

impl Engine for Driver {
    fn check_walks(&self) -> Result<()> {
        ensure!(
            !self.walked_wrongly.load(Ordering::Relaxed),
            Plugin,
            "the range_map of plug-in \"{}\" left its range, lost its order or did not stop",
            self.plugin.name()
        );
        Ok(())
    }

    fn len(&self) -> u64 {
        self.len
    }

    fn get(&self, key: u64) -> Option<u64> {
        self.instance.as_ref()?.get(key)
    }

    /// The cost of a key is known only once it is in, so one that passes the cap is taken out.
    fn insert(&mut self, key: u64, value: u64) -> Result<Option<u64>> {
        self.check_walks()?;
        if !self.has_room_for_a_key() && self.get(key).is_none() {
            return Err(Shortage::Cap.into());
        }
        let instance = match &mut self.instance {
            Some(instance) => instance,
            absent => absent.insert(Instance::new(self.plugin)?),
        };
        let outcome = instance.insert(key, value);
        if let Ok(None) = outcome {
            self.len += 1;
            self.update_budget().inspect_err(|_| _ = self.remove(key))?;
        } else {
            // A plug-in may rearrange itself even where it gains no key.
            let _ = self.update_budget();
        }
        outcome
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let old = self.instance.as_mut()?.remove(key)?;
        self.len = self.len.saturating_sub(1);
        // A deletion stands even if the plug-in grew past the cap in making it.
        let _ = self.update_budget();
        Some(old)
    }

    fn clear(&mut self) {
        (self.instance, self.len) = (None, 0);
        self.instance = Instance::new(self.plugin).ok();
        let _ = self.update_budget();
    }

    fn walk(&self, low: u64, high: u64, order: Order, visit: &mut RunVisitor) -> Flow {
        match order {
            Order::Ascending => self.ascend(low, high, visit),
            Order::Descending => self.descend(low, high, visit),
        }
    }

    fn first(&self, low: u64, high: u64, order: Order) -> Option<(u64, u64)> {
        match order {
            Order::Ascending => self.least(low, high),
            Order::Descending => self.greatest(low, high),
        }
    }

    #[cfg(feature = "testing")]
    fn validate(&self) {
        assert_eq!(self.count(0, u64::MAX), self.len, "range_map disagrees with insert and remove");
        self.check_walks().unwrap_or_else(|fault| panic!("{fault}"));
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.instance = None;
        self.budget.refund(self.charged);
    }
}
