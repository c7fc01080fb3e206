//! Handing ids to the caller, as `sdx_predicates` and `sdx_rules` both do.

use std::ffi::c_void;

use super::args::{Out, array_mut, required};
use super::handle::{self, Opaque};
use super::status::{filled, flow, sdx_status, walked};
use super::types::sdx_ids_fn;
use crate::walk::IdVisitor;
use crate::{Flow, Result};

/// Runs a query whose ids go to a callback.
///
/// # Safety
/// `visit` can be called with `context`.
#[inline(always)]
pub(super) unsafe fn map<H: Opaque>(
    index: Option<&H>,
    visit: sdx_ids_fn,
    context: *mut c_void,
    query: impl FnOnce(&H::Index, &mut IdVisitor) -> Result<Flow>,
) -> sdx_status {
    handle::walk(index, |index| {
        let visit = required(visit, "visit")?;
        // SAFETY: promised by the caller.
        let mut each = |ids: &[u64]| flow(unsafe { visit(context, ids.as_ptr(), ids.len()) });
        query(index, &mut each).map(walked)
    })
}

/// Runs a query whose ids go to a buffer.
///
/// # Safety
/// As for [`array_mut`].
#[inline(always)]
pub(super) unsafe fn fill<H: Opaque>(
    index: Option<&H>,
    ids: *mut u64,
    capacity: usize,
    count: Out<usize>,
    query: impl FnOnce(&H::Index, &mut [u64]) -> Result<usize>,
) -> sdx_status {
    handle::read(index, |index| {
        let count = required(count, "count")?;
        // SAFETY: promised by the caller.
        let total = query(index, unsafe { array_mut(ids, capacity, "ids") }?)?;
        Ok(filled(*count.write(total), capacity))
    })
}

/// Writes those of `total` ids that fit, and returns `total`.
pub(super) fn list(ids: impl Iterator<Item = u64>, total: u64, slots: &mut [u64]) -> usize {
    slots.iter_mut().zip(ids).for_each(|(slot, id)| *slot = id);
    total as usize
}
