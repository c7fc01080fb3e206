//! Interval indexes behind one interface, and the workloads to try them on.

mod peers;
mod streamdex;
mod workload;

pub use peers::{Coitrees, Iset, Memcpy, Superintervals};
pub use streamdex::Streamdex;
pub use workload::{Interval, Workload};

/// Each method loops over its items itself, so that a peer's calls can be inlined.
pub trait Index: harness::Contender {
    /// Starts again with these intervals, by the index's usual means.
    fn build(&mut self, intervals: &[Interval]);

    fn len(&self) -> usize;

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Writes the ids of the intervals that hold `x` into a buffer that the index keeps.
    fn stab(&mut self, x: i32) -> &[u64];

    /// Returns the number of matches.
    fn stab_each(&mut self, values: &[i32]) -> u64 {
        values.iter().map(|&x| std::hint::black_box(self.stab(x)).len() as u64).sum()
    }

    /// As `stab_each`, by the fastest means that the index has.
    fn stab_batch(&mut self, values: &[i32]) -> u64 {
        self.stab_each(values)
    }
}

/// An index that can be changed.
pub trait Dynamic: Index {
    fn insert(&mut self, intervals: &[Interval]);

    /// Returns how many were there.
    fn delete(&mut self, intervals: &[Interval]) -> u64;

    /// As `delete`, by the fastest means that the index has.
    fn delete_batch(&mut self, intervals: &[Interval]) -> u64 {
        self.delete(intervals)
    }

    /// Memory that does not come from `malloc` alone, and so must be asked for.
    fn own_bytes(&self) -> Option<usize> {
        None
    }
}
