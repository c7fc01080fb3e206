//! Picking ids out of a block or a bucket, four at a time.

use super::sink::Sink;
use crate::Flow;
use crate::simd::{LANES, Lanes, Simd};

const SIGN: u64 = 1 << 63;

/// A test of four keys at once against `from..=to`.
#[derive(Clone, Copy)]
pub(super) struct Within<S: Simd> {
    simd: S,
    shift: S::Lanes,
    limit: S::Lanes,
}

impl<S: Simd> Within<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, from: u64, to: u64) -> Self {
        Self {
            simd,
            shift: simd.splat(SIGN.wrapping_sub(from)),
            limit: simd.splat((to - from) ^ SIGN),
        }
    }

    /// A bit for each of the keys in group `group` that lies outside.
    #[inline(always)]
    pub(super) fn rejects(self, keys: &[u64], group: usize) -> usize {
        self.simd.load(&keys.as_chunks().0[group]).add(self.shift).greater(self.limit).bits()
    }
}

/// Hands `sink` those of the first `len` ids that `rejects` does not name, a group of four at a
/// time. The slots after `len` may hold anything.
#[inline(always)]
pub(super) fn filter<S: Simd, const N: usize>(
    simd: S,
    ids: &[u64; N],
    len: usize,
    rejects: impl Fn(usize) -> usize,
    sink: &mut impl Sink,
) -> Flow {
    const { assert!(N.is_multiple_of(LANES)) };
    let (mut kept, mut count) = ([0; N], 0);
    for (group, lanes) in ids.as_chunks::<LANES>().0.iter().enumerate().take(len.div_ceil(LANES)) {
        let in_use = (1 << (len - group * LANES).min(LANES)) - 1;
        let wanted = in_use & !rejects(group);
        kept[count..][..LANES].copy_from_slice(&simd.load(lanes).compress(wanted).to_array());
        count += wanted.count_ones() as usize;
    }
    sink.take(&kept[..count])
}

/// The position of an id among the first `len`.
#[inline(always)]
pub(super) fn position<S: Simd>(simd: S, ids: &[u64], len: usize, id: u64) -> Option<usize> {
    let wanted = simd.splat(id);
    let groups = ids.as_chunks::<{ 2 * LANES }>().0.iter().take(len.div_ceil(2 * LANES));
    for (line, ids) in groups.enumerate() {
        let halves = ids.as_chunks().0;
        let equal = simd.load(&halves[0]).equal(wanted).bits()
            | simd.load(&halves[1]).equal(wanted).bits() << LANES;
        if equal != 0 {
            return Some(line * 2 * LANES + equal.trailing_zeros() as usize).filter(|&at| at < len);
        }
    }
    None
}
