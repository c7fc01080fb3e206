//! The envelope of every snapshot. Numbers are little-endian, and these are all 32 bits.
//!
//! ```text
//!  header   magic (8 bytes) │ version │ kind and label │ checksum
//!  frame    length │ up to 64 KiB of the contents │ checksum
//!  ...
//!  end      0 │ checksum
//! ```
//!
//! Each checksum is the CRC-32 of all the bytes before it but the other checksums, so a frame that is
//! lost or moved is found too. A reader checks a frame before it uses any of it.

use crate::Result;
use crate::memory::Shortage;

/// As in PNG, its odd bytes are those that a transfer as text would change.
pub(super) const MAGIC: [u8; 8] = *b"\x89SDX\r\n\x1a\n";
pub(super) const VERSION: u32 = 1;

pub(super) const LONGEST_FRAME: usize = 64 << 10;
/// The bytes of a length, a checksum, the version or the kind.
pub(super) const FIELD: usize = size_of::<u32>();

/// The handle that a snapshot is of.
#[derive(Clone, Copy)]
pub enum Kind {
    Ordered = 1,
    Strings = 2,
    Window = 3,
    Predicates = 4,
    Rules = 5,
    Compound = 6,
    Clock = 7,
}

pub(super) fn name_of_kind(code: u32) -> &'static str {
    const NAMES: [&str; 7] = [
        "an ordered index",
        "a string index",
        "a window",
        "a predicate index",
        "rules",
        "a compound key",
        "a window's clock",
    ];
    NAMES.get(code.wrapping_sub(1) as usize).unwrap_or(&"an unknown kind of handle")
}

/// An empty buffer, with room for the header, a frame and the end. It is not the handle's, and is not charged.
pub(super) fn buffer() -> Result<Vec<u8>> {
    let mut buffer = Vec::new();
    Shortage::inject()?;
    buffer
        .try_reserve_exact(MAGIC.len() + LONGEST_FRAME + 7 * FIELD)
        .map_err(|_| Shortage::System)?;
    Ok(buffer)
}
