//! What the indexes' iterators have in common.

use crate::error::ensure;
use crate::walk::IdVisitor;
use crate::{Error, Flow, Result};

/// Implements the iterator traits for a type whose field `entries` has `step`, `fold` and `len`.
/// `decode` makes an item of an entry.
macro_rules! double_ended_iterator {
    ($name:ident<$($number:ident),+>, $item:ty, $decode:ident) => {
        impl<'a, $($number: $crate::Numeric),+> Iterator for $name<'a, $($number),+> {
            type Item = $item;

            #[inline(always)]
            fn next(&mut self) -> Option<$item> {
                self.entries.step($crate::Order::Ascending).map($decode)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                let len = self.entries.len();
                (len.unwrap_or(0), len)
            }

            #[inline]
            fn fold<B, F: FnMut(B, $item) -> B>(self, start: B, mut f: F) -> B {
                self.entries.fold($crate::Order::Ascending, start, |b, entry| f(b, $decode(entry)))
            }

            fn last(mut self) -> Option<$item> {
                self.next_back()
            }
        }

        impl<'a, $($number: $crate::Numeric),+> DoubleEndedIterator for $name<'a, $($number),+> {
            #[inline(always)]
            fn next_back(&mut self) -> Option<$item> {
                self.entries.step($crate::Order::Descending).map($decode)
            }

            #[inline]
            fn rfold<B, F: FnMut(B, $item) -> B>(self, start: B, mut f: F) -> B {
                self.entries.fold($crate::Order::Descending, start, |b, entry| f(b, $decode(entry)))
            }
        }

        impl<$($number: $crate::Numeric),+> std::iter::FusedIterator for $name<'_, $($number),+> {}
    };
}

pub(crate) use double_ended_iterator;

/// Gathers the ids that a walk visits.
pub(crate) fn collect_ids(walk: impl FnOnce(&mut IdVisitor) -> Result<Flow>) -> Result<Vec<u64>> {
    let mut ids = Vec::new();
    append_ids(&mut ids, walk).map(|()| ids)
}

/// Adds the ids that a walk visits to some.
#[inline]
pub fn append_ids<E: From<Error>>(
    ids: &mut Vec<u64>,
    walk: impl FnOnce(&mut IdVisitor) -> Result<Flow, E>,
) -> Result<(), E> {
    let flow = walk(&mut |run| {
        if ids.try_reserve(run.len()).is_err() {
            return Flow::Break(());
        }
        ids.extend_from_slice(run);
        Flow::Continue(())
    })?;
    ensure!(flow.is_continue(), NoMemory, "there is no memory for the ids that match");
    Ok(())
}
