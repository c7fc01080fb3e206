//! Large blocks on Linux: anonymous mappings that ask for huge pages and grow without copying.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

use super::region::HUGE_PAGE;

/// Maps `bytes`, a multiple of the page size, at the start of a huge page.
pub(super) fn map(bytes: usize) -> Option<NonNull<u8>> {
    let start = map_aligned(bytes, libc::PROT_READ | libc::PROT_WRITE)?;
    // SAFETY: the mapping was just made. It is only advice: without it the block is merely slower.
    unsafe { libc::madvise(start.as_ptr().cast(), bytes, libc::MADV_HUGEPAGE) };
    Some(start)
}

/// Resizes a mapping by editing page tables. On failure it keeps its size and contents, but it may
/// have moved.
///
/// # Safety
/// `start` and `old` are one whole mapping from this module, with no borrow of it alive.
pub(super) unsafe fn remap(start: &mut NonNull<u8>, old: usize, new: usize) -> Option<()> {
    // SAFETY: the caller owns the mapping. The kernel resizes it in place or moves it to addresses
    // that are free, so nothing else is touched.
    let resize = |start: NonNull<u8>, flags| unsafe {
        mapped(libc::mremap(start.as_ptr().cast(), old, new, flags))
    };
    if resize(*start, 0).is_none() {
        if new > old {
            // SAFETY: as the caller promises.
            *start = unsafe { move_to_room(*start, old, new) }.unwrap_or(*start);
        }
        *start = resize(*start, libc::MREMAP_MAYMOVE)?;
    }
    Some(())
}

/// Moves a mapping to the start of a huge page, where it has room to grow to `new` bytes. Left to
/// choose, the kernel may take any page, and must then split every huge one: 9 ms a gigabyte.
///
/// # Safety
/// As for [`remap`], and `new > old`.
unsafe fn move_to_room(start: NonNull<u8>, old: usize, new: usize) -> Option<NonNull<u8>> {
    let room = map_aligned(new, libc::PROT_NONE)?;
    // SAFETY: the move replaces only what is left of the room, which is ours. Should it fail, the
    // room may be gone and its addresses another thread's, so it is not unmapped. The size does not
    // change in this step, so that no memory limit can make it fail.
    unsafe {
        unmap(room.add(old), new - old);
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        mapped(libc::mremap(start.as_ptr().cast(), old, old, flags, room.as_ptr()))
    }
}

fn map_aligned(bytes: usize, protection: c_int) -> Option<NonNull<u8>> {
    let padded = bytes.checked_add(HUGE_PAGE)?;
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
        Some(start)
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_that_must_move_keeps_its_contents_and_its_huge_pages() {
        // A cap leads to such sizes, and no kernel aligns them by itself.
        const STEP: usize = 64 << 10;
        let (old, new) = (HUGE_PAGE + STEP, HUGE_PAGE + 3 * STEP);
        let first = map(old + STEP).unwrap();
        let mut start = first;
        // SAFETY: all of it lies in the mapping, whose last step is left behind to stand in the way.
        unsafe {
            start.add(old - 1).write(7);
            remap(&mut start, old, new).unwrap();
            assert_ne!(start, first);
            assert_eq!([old - 1, new - 1].map(|at| start.add(at).read()), [7, 0]);
            unmap(start, new);
            unmap(first.add(old), STEP);
        }
        assert!(start.addr().get().is_multiple_of(HUGE_PAGE));
    }
}
