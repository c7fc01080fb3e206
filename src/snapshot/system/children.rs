//! Closes drafts in the child of a `fork`.
//!
//! A lock lasts while any process has its file open. So a child would keep the lock of a parent that
//! died in a save, and all later saves would wait for the child, even its own.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};

use crate::cancellation;

const VACANT: i32 = -1;

/// A save that finds no place here goes without.
static DESCRIPTORS: [AtomicI32; 256] = [const { AtomicI32::new(VACANT) }; _];

/// It must be dropped before its file is.
pub(crate) struct KeptFromChildren(Option<&'static AtomicI32>);

impl KeptFromChildren {
    pub(in crate::snapshot) fn new(file: &File) -> io::Result<Self> {
        // Threads that race here may each install the handler, which does no harm.
        static HAS_HANDLER: AtomicBool = AtomicBool::new(false);
        if !HAS_HANDLER.load(SeqCst) {
            // SAFETY: the handler takes no lock and allocates nothing. Unloading the library removes it.
            match unsafe { libc::pthread_atfork(None, None, Some(close_all)) } {
                0 => HAS_HANDLER.store(true, SeqCst),
                code => return Err(io::Error::from_raw_os_error(code)),
            }
        }
        let take = |place: &&AtomicI32| {
            place.compare_exchange(VACANT, file.as_raw_fd(), SeqCst, SeqCst).is_ok()
        };
        Ok(Self(DESCRIPTORS.iter().find(take)))
    }
}

impl Drop for KeptFromChildren {
    fn drop(&mut self) {
        if let Some(place) = self.0 {
            place.store(VACANT, SeqCst);
        }
    }
}

extern "C" fn close_all() {
    for place in DESCRIPTORS.iter().filter(|place| place.load(SeqCst) != VACANT) {
        // SAFETY: a save to a file calls none of the host's code, so the thread that owns this is gone.
        cancellation::postponed(|| unsafe { libc::close(place.swap(VACANT, SeqCst)) });
    }
}
