//! Inserting or removing many keys, so that their cache misses overlap.
//!
//! The changes are made one at a time and in order, as single calls would make them. But each first
//! starts to load the leaf of a later key, the branch of one later still, and so on up.

use super::Tree;
use crate::BatchError;
use crate::ordered::engine::BATCH;
use crate::simd::{Simd, prefetch_far};

/// How many keys ahead a leaf is loaded. Its branch is loaded as many before that.
const LAG: usize = 8;

/// A tree with fewer leaves stays in the cache, so nothing is gained by loading ahead.
const FEW_LEAVES: usize = 1024;

impl<S: Simd> Tree<S> {
    #[inline(always)]
    pub(super) fn insert_each(
        &mut self,
        keys: &[u64],
        values: &[u64],
        replaced: &mut dyn FnMut(u64),
    ) -> Result<(), BatchError> {
        let mut branches = [u32::MAX; LAG];
        for (at, (&key, &value)) in keys.iter().zip(values).enumerate() {
            // A key that needs no search is probably followed by more of the same.
            if !(self.append_on_path(key, value) || self.append_to_tail(key, value)) {
                self.look_ahead(keys, at, &mut branches);
                let old = self.store(key, move |_| Ok(value));
                if let Some(old) = old.map_err(|error| BatchError { applied: at, error })? {
                    replaced(old);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn remove_each(&mut self, keys: &[u64], removed: &mut dyn FnMut(u64)) {
        let mut branches = [u32::MAX; LAG];
        for (at, &key) in keys.iter().enumerate() {
            self.look_ahead(keys, at, &mut branches);
            if let Some(old) = self.remove_key(key) {
                removed(old);
            }
        }
    }

    /// Comes before the change to `keys[at]`. `branches` is a ring with the lowest branches of the
    /// keys whose leaves are to be loaded next.
    #[inline(always)]
    fn look_ahead(&self, keys: &[u64], at: usize, branches: &mut [u32; LAG]) {
        if self.leaves.len() < FEW_LEAVES || self.path.leads_to(keys[at]) {
            return;
        }
        if at == 0 {
            for (branch, &key) in branches.iter_mut().zip(keys.iter().skip(LAG)) {
                *branch = self.leaf_parent_of(key);
            }
            self.prefetch_leaves(&keys[..keys.len().min(LAG)]);
        }
        let branch = &mut branches[at % LAG];
        if let Some(&key) = keys.get(at + LAG) {
            self.prefetch_leaf(*branch, key);
        }
        if let Some(&key) = keys.get(at + 2 * LAG) {
            *branch = self.leaf_parent_of(key);
        }
        if let Some(&key) = keys.get(at + 3 * LAG) {
            self.prefetch_place(key);
        }
        if let Some(&key) = keys.get(at + 4 * LAG) {
            self.shortcuts.prefetch_cell(key);
        }
    }

    /// Starts loading the leaves of up to [`BATCH`] keys.
    #[inline(always)]
    pub(super) fn prefetch_leaves(&self, keys: &[u64]) {
        // A batch that starts in the leaf changed last is probably ascending, and needs no
        // prefetching.
        if self.leaves.len() < FEW_LEAVES || keys.first().is_none_or(|&key| self.path.leads_to(key))
        {
            return;
        }
        let mut branches = [0; BATCH];
        for (branch, &key) in branches.iter_mut().zip(keys) {
            *branch = self.leaf_parent_of(key);
        }
        for (&branch, &key) in branches.iter().zip(keys) {
            self.prefetch_leaf(branch, key);
        }
    }

    /// `branch` led to `key` a few changes ago, so it may have gone since.
    #[inline(always)]
    fn prefetch_leaf(&self, branch: u32, key: u64) {
        if self.places.get(branch).is_some_and(|place| place.height() == 1) {
            prefetch_far(&self.leaves[self.edge_towards(branch, key).node()]);
        }
    }
}
