//! Ordered maps behind one interface, the keys to try them on, and the races between them.

mod foreign;
mod keys;
mod native;
mod races;
mod streamdex;

pub use foreign::{Abseil, Judy};
pub use keys::{Keys, value_of};
pub use native::{Brie, Standard};
pub use races::{Dataset, bytes_per_key};
pub use streamdex::Streamdex;

/// Each method loops over its keys itself, so that a peer's calls can be inlined.
pub trait Map: harness::Contender {
    fn len(&self) -> usize;

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Starts again, with all memory given back.
    fn reset(&mut self);

    /// Inserts each key, one call at a time.
    fn insert(&mut self, keys: &[u64], values: &[u64]);

    /// Returns the sum of the values found.
    fn get(&self, keys: &[u64]) -> u64;

    /// As `get`, by the fastest means that the map has.
    fn get_batch(&self, keys: &[u64]) -> u64 {
        self.get(keys)
    }

    /// Returns how many were there.
    fn delete(&mut self, keys: &[u64]) -> u64;

    fn sum(&self, low: u64, high: u64) -> u64;

    /// Memory that does not come from `malloc` alone, and so must be asked for.
    fn own_bytes(&self) -> Option<usize> {
        None
    }
}
