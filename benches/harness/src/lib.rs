//! What the benchmarks share: the shipped library, interleaved races, and Markdown tables.

mod library;
mod race;
mod table;

pub use library::{Status, check, symbol};
pub use race::{Bench, Contender, Times, Work};
pub use table::{Table, figure, publish};

/// Okabe and Ito's colours, which the colour-blind can tell apart, with grey in place of yellow.
pub const COLOURS: [(u8, u8, u8); 8] = [
    (0, 0, 0),
    (213, 94, 0),
    (0, 114, 178),
    (204, 121, 167),
    (0, 158, 115),
    (230, 159, 0),
    (86, 180, 233),
    (150, 150, 150),
];

/// The bytes that `malloc` has handed out, which is how the peers' memory is measured.
pub fn heap_bytes() -> usize {
    // SAFETY: it only reads the allocator's counters.
    let info = unsafe { libc::mallinfo2() };
    info.uordblks + info.hblkhd
}
