//! What an ordered engine must do, and what the library derives for one that does no more.

use super::Config;
use crate::memory::{Budget, Charged};
use crate::output::WriteOnly;
use crate::simd::{Simd, with_best_simd};
use crate::stats::{Accumulator, Summary};
use crate::{BatchError, Flow, Order, Result, ValueType, Wanted};

/// Receives a run of keys and their values. A run is never empty, and always ascends.
pub(crate) type RunVisitor<'a> = dyn FnMut(&[u64], &[u64]) -> Flow + 'a;

/// Computes a key's new value from its present one, if it has one.
pub(crate) type Updater<'a> = dyn FnMut(Option<u64>) -> Result<u64> + 'a;

/// Makes an empty engine, which draws on the configuration's budget.
pub(crate) type Constructor = fn(&Config) -> Result<Charged<dyn Engine>>;

/// [`Engine::prefetch`] is given this many keys at most.
pub(crate) const BATCH: usize = 16;

/// Entries that an engine lends from its own arrays. They ascend, and there may be none.
pub(crate) struct Loan<'a> {
    pub(crate) keys: &'a [u64],
    pub(crate) values: &'a [u64],
    /// The walk has no other entries as far as this key.
    pub(crate) reach: u64,
}

/// Where an engine's next [`Loan`] lies: `left` children of a node from `slot` on, which hold the
/// keys as far as `reach`. With none left, as by default, the engine must search.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bookmark {
    pub(crate) node: u32,
    pub(crate) slot: u8,
    pub(crate) left: u8,
    pub(crate) reach: u64,
}

/// Stores `u64` keys and values in order. The index has checked every argument: `low <= high`,
/// and slices that go together are equally long. A change that fails leaves the contents as they
/// were, and removal never fails.
pub(crate) trait Engine: Send + Sync {
    fn len(&self) -> u64;

    fn get(&self, key: u64) -> Option<u64>;

    /// Stores a value, and returns the one that it replaces.
    fn insert(&mut self, key: u64, value: u64) -> Result<Option<u64>>;

    fn remove(&mut self, key: u64) -> Option<u64>;

    /// Removes everything and gives the memory back.
    fn clear(&mut self);

    /// Visits the runs of `low..=high`. `order` is the order of the runs, not within them.
    fn walk(&self, low: u64, high: u64, order: Order, visit: &mut RunVisitor) -> Flow;

    /// Panics if an invariant of the structure is broken.
    #[cfg(feature = "testing")]
    fn validate(&self);

    /// Lends the first entries of a walk, if the engine keeps them in arrays. `bookmark` is new, or
    /// is from the loan before, which reached to just short of this range. The far end of the
    /// range may have moved in since, as far as a loan in the other order reached.
    fn lend(&self, _low: u64, _high: u64, _order: Order, _: &mut Bookmark) -> Option<Loan<'_>> {
        None
    }

    /// Fails if a walk has ever been cut short by a fault, which only a plug-in's can be.
    fn check_walks(&self) -> Result<()> {
        Ok(())
    }

    /// Calls `update` once and stores its result. Returns the value from before.
    fn update(&mut self, key: u64, update: &mut Updater) -> Result<Option<u64>> {
        let value = update(self.get(key))?;
        self.insert(key, value)
    }

    /// Stores a prefix of ascending keys that are above all stored ones, at least one of them,
    /// and says how many.
    fn append(&mut self, keys: &[u64], values: &[u64]) -> Result<usize> {
        self.insert(keys[0], values[0]).map(|_| 1)
    }

    /// Returns the number of keys removed.
    fn remove_range(&mut self, low: u64, high: u64) -> u64 {
        let (mut removed, mut from) = (0, low);
        loop {
            let (mut doomed, mut len) = ([0; 128], 0);
            let flow = self.walk(from, high, Order::Ascending, &mut |keys, _| {
                let taken = keys.len().min(doomed.len() - len);
                doomed[len..len + taken].copy_from_slice(&keys[..taken]);
                len += taken;
                if len == doomed.len() { Flow::Break(()) } else { Flow::Continue(()) }
            });
            for &key in &doomed[..len] {
                self.remove(key);
                from = key;
            }
            removed += len as u64;
            if flow.is_continue() {
                return removed;
            }
        }
    }

    fn count(&self, low: u64, high: u64) -> u64 {
        let mut count = 0;
        let _ = self.walk(low, high, Order::Ascending, &mut |keys, _| {
            count += keys.len() as u64;
            Flow::Continue(())
        });
        count
    }

    /// The first entry of a walk.
    fn first(&self, low: u64, high: u64, order: Order) -> Option<(u64, u64)> {
        let mut entry = None;
        let _ = self.walk(low, high, order, &mut |keys, values| {
            let position = if order == Order::Ascending { 0 } else { keys.len() - 1 };
            entry = Some((keys[position], values[position]));
            Flow::Break(())
        });
        entry
    }

    /// The entry with `rank` keys below it, where `rank < len`.
    fn select(&self, rank: u64) -> Option<(u64, u64)> {
        let (mut entry, mut skip) = (None, rank);
        let _ = self.walk(0, u64::MAX, Order::Ascending, &mut |keys, values| {
            if skip < keys.len() as u64 {
                entry = Some((keys[skip as usize], values[skip as usize]));
                return Flow::Break(());
            }
            skip -= keys.len() as u64;
            Flow::Continue(())
        });
        entry
    }

    /// The index masks floating-point traps around this.
    fn summarize(&self, low: u64, high: u64, value_type: ValueType, wanted: Wanted) -> Summary {
        with_best_simd!(simd => {
            let mut accumulator = Accumulator::new(simd, value_type, wanted);
            self.walk_values(low, high, &mut |values| {
                simd.run(#[inline(always)] || accumulator.add(values));
            });
            accumulator.finish(|visit| self.walk_values(low, high, visit))
        })
    }

    /// Visits all the runs of values in `low..=high`, in ascending order of key.
    fn walk_values(&self, low: u64, high: u64, visit: &mut dyn FnMut(&[u64])) {
        let _ = self.walk(low, high, Order::Ascending, &mut |_, values| {
            visit(values);
            Flow::Continue(())
        });
    }

    /// Sets `found[i]` to 1 or 0, and `values[i]` where it is 1.
    fn get_batch(&self, keys: &[u64], values: &mut [WriteOnly<u64>], found: &mut [WriteOnly<u8>]) {
        for ((&key, value), found) in keys.iter().zip(values).zip(found) {
            let stored = self.get(key);
            value.set_if(stored.is_some(), stored.unwrap_or_default());
            found.set(stored.is_some().into());
        }
    }

    /// Inserts keys in order, and passes on each value that is replaced. `replaced` may panic.
    fn insert_batch(
        &mut self,
        keys: &[u64],
        values: &[u64],
        replaced: &mut dyn FnMut(u64),
    ) -> Result<(), BatchError> {
        for (applied, (&key, &value)) in keys.iter().zip(values).enumerate() {
            if applied.is_multiple_of(BATCH) {
                self.prefetch(&keys[applied..keys.len().min(applied + BATCH)]);
            }
            let old = self.insert(key, value).map_err(|error| BatchError { applied, error })?;
            old.into_iter().for_each(&mut *replaced);
        }
        Ok(())
    }

    /// Removes keys in order, and passes on each value that goes. `removed` may panic.
    fn remove_batch(&mut self, keys: &[u64], removed: &mut dyn FnMut(u64)) {
        for keys in keys.chunks(BATCH) {
            self.prefetch(keys);
            keys.iter().filter_map(|&key| self.remove(key)).for_each(&mut *removed);
        }
    }

    /// Brings into the cache what changing these keys will touch, with the misses overlapping.
    fn prefetch(&self, _keys: &[u64]) {}

    /// What a constructor returns.
    fn boxed(self, budget: &Budget) -> Result<Charged<dyn Engine>>
    where
        Self: Sized + 'static,
    {
        Ok(Charged::<dyn Engine>::new_as(self, budget, |boxed| boxed)?)
    }
}
