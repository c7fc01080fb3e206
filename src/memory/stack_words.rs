//! Words on the stack, which start as zeros but are cleared only as far as they are used.
//!
//! A query needs room for its largest step, and most use little of it. Clearing all of it would
//! take a third of a short query.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::slice;

pub(crate) struct StackWords<const N: usize> {
    /// Only the first `reached` are set.
    words: [MaybeUninit<u64>; N],
    reached: usize,
}

impl<const N: usize> StackWords<N> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { words: [const { MaybeUninit::uninit() }; N], reached: 0 }
    }

    /// The first `len` words, as they were last left.
    #[inline(always)]
    pub(crate) fn first(&mut self, len: usize) -> &mut [u64] {
        let words = &mut self.words[..len];
        if self.reached < len {
            words[self.reached..].fill(MaybeUninit::new(0));
            self.reached = len;
        }
        // SAFETY: they are among the first `reached`, and the layouts are the same.
        unsafe { slice::from_raw_parts_mut(words.as_mut_ptr().cast(), len) }
    }
}
