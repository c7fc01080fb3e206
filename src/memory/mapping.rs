//! Large blocks on Linux: anonymous mappings that ask for huge pages and grow without copying.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::{self, NonNull};

use super::region::HUGE_PAGE;

/// Maps `bytes`, a multiple of the page size, at the start of a huge page.
pub(super) fn map(bytes: usize) -> Option<NonNull<u8>> {
    let padded = bytes.checked_add(HUGE_PAGE)?;
    let protection = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a new anonymous mapping touches no existing memory.
    let raw = mapped(unsafe { libc::mmap(ptr::null_mut(), padded, protection, flags, -1, 0) })?;
    let lead = raw.addr().get().next_multiple_of(HUGE_PAGE) - raw.addr().get();
    // SAFETY: the lead, the block and the tail are the three parts of the mapping just made.
    unsafe {
        let start = raw.add(lead);
        if lead > 0 {
            unmap(raw, lead);
        }
        unmap(start.add(bytes), HUGE_PAGE - lead);
        // Only advice: without huge pages the block is merely slower.
        libc::madvise(start.as_ptr().cast(), bytes, libc::MADV_HUGEPAGE);
        Some(start)
    }
}

/// Resizes a mapping by editing page tables. On failure it is left as it was.
///
/// # Safety
/// `start` and `old` are one whole mapping from this module, with no borrow of it alive.
pub(super) unsafe fn remap(start: NonNull<u8>, old: usize, new: usize) -> Option<NonNull<u8>> {
    let address = start.as_ptr().cast();
    // SAFETY: the caller owns the mapping. The kernel resizes it in place or moves it to addresses
    // that are free, so nothing else is touched.
    mapped(unsafe { libc::mremap(address, old, new, libc::MREMAP_MAYMOVE) })
}

/// # Safety
/// The range was mapped by this module and is never used again.
pub(super) unsafe fn unmap(start: NonNull<u8>, bytes: usize) {
    // SAFETY: the caller gives the range up.
    unsafe { libc::munmap(start.as_ptr().cast(), bytes) };
}

fn mapped(address: *mut c_void) -> Option<NonNull<u8>> {
    if address == libc::MAP_FAILED { None } else { NonNull::new(address.cast()) }
}
