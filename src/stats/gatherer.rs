//! Summaries of values that lie in one short run, or apart. Float traps must be masked.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::slice;

use super::{Accumulator, Summary, Wanted};
use crate::ValueType;
use crate::simd::{Simd, with_best_simd};

/// Below this many values, joining an [`Accumulator`]'s lanes costs more than they save.
const FEW: usize = 6;

/// The summary of a run, with its extremes.
#[inline]
pub(crate) fn summarize(values: &[u64], value_type: ValueType) -> Summary {
    if values.len() >= FEW {
        return accumulate(values, value_type);
    }
    let mut summary = Summary::EMPTY;
    values.iter().for_each(|&value| summary.merge(&Summary::of(value, value_type), value_type));
    summary
}

fn accumulate(values: &[u64], value_type: ValueType) -> Summary {
    with_best_simd!(simd => simd.run(#[inline(always)] || {
        let mut accumulator = Accumulator::new(simd, value_type, Wanted::All);
        accumulator.add(values);
        accumulator.finish(|visit| visit(values))
    }))
}

/// Takes values a few at a time, and summarises them a run at a time.
pub(crate) struct Gatherer {
    /// Only the first `len` are set. Clearing the rest would take up to a fifth of a query.
    run: [MaybeUninit<u64>; 256],
    len: usize,
    total: Summary,
    value_type: ValueType,
}

impl Gatherer {
    #[inline]
    pub(crate) fn new(value_type: ValueType) -> Self {
        Self {
            run: [const { MaybeUninit::uninit() }; _],
            len: 0,
            total: Summary::EMPTY,
            value_type,
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, value: u64) {
        self.extend(&[value]);
    }

    #[inline(always)]
    pub(crate) fn extend(&mut self, values: &[u64]) {
        if values.len() > self.run.len() {
            return self.merge(&accumulate(values, self.value_type));
        }
        if self.len + values.len() > self.run.len() {
            (self.total, self.len) = (self.summary(), 0);
        }
        for (slot, &value) in self.run[self.len..][..values.len()].iter_mut().zip(values) {
            slot.write(value);
        }
        self.len += values.len();
    }

    #[inline]
    pub(crate) fn merge(&mut self, summary: &Summary) {
        self.total.merge(summary, self.value_type);
    }

    #[inline]
    pub(crate) fn summary(&self) -> Summary {
        // SAFETY: `extend` sets each slot before `len` counts it.
        let run = unsafe { slice::from_raw_parts(self.run.as_ptr().cast(), self.len) };
        let mut total = self.total;
        total.merge(&summarize(run, self.value_type), self.value_type);
        total
    }
}
