//! What the benchmarks share: the shipped library, interleaved races, and Markdown tables.

mod library;
mod race;
mod table;

pub use library::{Status, check, symbol};
pub use race::{Bench, Contender, Times, Work};
pub use table::{Table, figure, publish};

/// The bytes that `malloc` has handed out, which is how the peers' memory is measured.
pub fn heap_bytes() -> usize {
    // SAFETY: it only reads the allocator's counters.
    let info = unsafe { libc::mallinfo2() };
    info.uordblks + info.hblkhd
}
