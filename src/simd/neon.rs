//! The kernels in NEON, two words at a time. Every 64-bit Arm with an operating system has it.
//!
//! NEON has no instruction that makes bits of a mask. So masks are narrowed to a byte for each lane,
//! each byte keeps a bit of its own, and those are added up. Nor can it compress lanes, and with
//! two to a vector a table would gain nothing, so that is left to [`Scalar`].
#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::array::from_fn;
use std::mem::transmute;

use super::{HALVES, LANES, LINE, Lanes, SHORTS, Scalar, Simd, WIDTH};
use crate::output::WriteOnly;

/// Evaluates instructions that touch no memory, and casts between vectors and arrays.
macro_rules! neon {
    ($work:expr) => {
        // SAFETY: the CPU has NEON, and any bits are a valid vector.
        unsafe { $work }
    };
}

#[derive(Clone, Copy)]
pub(crate) struct Neon(());

#[derive(Clone, Copy)]
pub(crate) struct Vector([uint64x2_t; 2]);

impl Neon {
    pub(crate) fn detect() -> Option<Self> {
        #[cfg(feature = "testing")]
        if crate::testing::scalar_forced() {
            return None;
        }
        Some(Self(()))
    }
}

#[inline(always)]
fn pair(words: [u64; 2]) -> uint64x2_t {
    neon!(transmute::<[u64; 2], uint64x2_t>(words))
}

#[inline(always)]
fn words_of(pair: uint64x2_t) -> [u64; 2] {
    neon!(transmute::<uint64x2_t, [u64; 2]>(pair))
}

#[inline(always)]
fn pair_at(words: &[u64], position: usize) -> uint64x2_t {
    pair(words.as_chunks().0[position])
}

/// The mask of those of slots `2 * pair_number` and the next that lie before slot `position`.
#[inline(always)]
fn before(position: usize, pair_number: usize) -> uint64x2_t {
    let first = 2 * pair_number as u64;
    neon!(vcltq_u64(pair([first, first + 1]), pair([position as u64; 2])))
}

/// The masks of eight words, as those of eight 16-bit lanes.
#[inline(always)]
fn narrow_words([a, b, c, d]: [uint64x2_t; 4]) -> uint16x8_t {
    let join = |a, b| neon!(vuzp1q_u32(vreinterpretq_u32_u64(a), vreinterpretq_u32_u64(b)));
    narrow_halves([join(a, b), join(c, d)])
}

#[inline(always)]
fn narrow_halves([a, b]: [uint32x4_t; 2]) -> uint16x8_t {
    neon!(vuzp1q_u16(vreinterpretq_u16_u32(a), vreinterpretq_u16_u32(b)))
}

/// A bit for each lane of some masks, of which `mask` gives each eight in turn.
#[inline(always)]
fn bits_of<const EIGHTS: usize>(mask: impl Fn(usize) -> uint16x8_t) -> u64 {
    const WEIGHTS: [u8; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
    let byte =
        |at| neon!(vaddv_u8(vand_u8(vmovn_u16(mask(at)), vcreate_u8(u64::from_le_bytes(WEIGHTS)))));
    (0..EIGHTS).fold(0, |bits, at| bits | u64::from(byte(at)) << (8 * at))
}

#[inline(always)]
fn count_less(keys: &[u64], key: u64) -> usize {
    // A mask is -1.
    let count = |total, &two| neon!(vsubq_u64(total, vcltq_u64(pair(two), pair([key; 2]))));
    let totals = keys.as_chunks().0.iter().fold(pair([0; 2]), count);
    neon!(vaddvq_u64(totals)) as usize
}

impl Simd for Neon {
    type Lanes = Vector;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Vector {
        Vector([pair([word; 2]); 2])
    }

    #[inline(always)]
    fn load(self, words: &[u64; LANES]) -> Vector {
        Vector(from_fn(|at| pair_at(words, at)))
    }

    #[inline(always)]
    fn load_partial(self, words: &[u64]) -> (Vector, Vector) {
        (self.load(&Scalar.load_partial(words).0), Vector(from_fn(|at| before(words.len(), at))))
    }

    #[inline(always)]
    fn within(self, words: &[u64; LINE], from: u64, to: u64) -> u8 {
        let (start, width) = (pair([from; 2]), pair([to - from; 2]));
        let holds = |at| neon!(vcleq_u64(vsubq_u64(pair_at(words, at), start), width));
        bits_of::<1>(|_| narrow_words(from_fn(holds))) as u8
    }

    #[inline(always)]
    fn halves_within(self, halves: &[u32; HALVES], from: u32, to: u32) -> u16 {
        let halves = neon!(transmute::<[u32; HALVES], [[uint32x4_t; 2]; 2]>(*halves));
        let holds =
            |four| neon!(vcleq_u32(vsubq_u32(four, vdupq_n_u32(from)), vdupq_n_u32(to - from)));
        bits_of::<2>(|at| narrow_halves(halves[at].map(holds))) as u16
    }

    #[inline(always)]
    fn shorts_within(self, shorts: &[u16; SHORTS], from: u16, to: u16) -> u64 {
        let shorts = neon!(transmute::<[u16; SHORTS], [uint16x8_t; 8]>(*shorts));
        bits_of::<8>(|at| {
            neon!(vcleq_u16(vsubq_u16(shorts[at], vdupq_n_u16(from)), vdupq_n_u16(to - from)))
        })
    }

    #[inline(always)]
    fn at_most(self, keys: &[u64; WIDTH], key: u64) -> u32 {
        let holds = |at| neon!(vcleq_u64(pair_at(keys, at), pair([key; 2])));
        bits_of::<4>(|line| narrow_words(from_fn(|at| holds(4 * line + at)))) as u32
    }

    #[inline(always)]
    fn compress(self, words: &[u64; LINE], bits: u8, room: &mut [u64; LINE]) {
        Scalar.compress(words, bits, room);
    }

    #[inline(always)]
    fn compress_halves(self, halves: &[u32; HALVES], bits: u16, room: &mut [u32; HALVES]) {
        Scalar.compress_halves(halves, bits, room);
    }

    #[inline(always)]
    fn widen(self, halves: &[u32; HALVES], upper: u32, room: &mut [WriteOnly<u64>]) {
        Scalar.widen(halves, upper, room);
    }

    #[inline(always)]
    fn rank(self, keys: &[u64; WIDTH], key: u64) -> usize {
        count_less(keys, key)
    }

    #[inline(always)]
    fn rank_half(self, keys: &[u64; WIDTH / 2], key: u64) -> usize {
        count_less(keys, key)
    }

    #[inline(always)]
    fn shift_in(self, slots: &mut [u64; WIDTH], position: usize, word: u64) {
        let mut earlier = pair([0; 2]);
        for (at, two) in slots.as_chunks_mut().0.iter_mut().enumerate() {
            let old = pair(*two);
            *two =
                words_of(neon!(vbslq_u64(before(position, at), old, vextq_u64::<1>(earlier, old))));
            earlier = old;
        }
        slots[position] = word;
    }

    #[inline(always)]
    fn shift_out(self, slots: &mut [u64; WIDTH], position: usize) {
        let mut later = pair([u64::MAX; 2]);
        for (at, two) in slots.as_chunks_mut().0.iter_mut().enumerate().rev() {
            let old = pair(*two);
            *two =
                words_of(neon!(vbslq_u64(before(position, at), old, vextq_u64::<1>(old, later))));
            later = old;
        }
    }
}

impl Vector {
    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(uint64x2_t, uint64x2_t) -> uint64x2_t) -> Self {
        Self(from_fn(|at| combine(self.0[at], other.0[at])))
    }
}

impl Lanes for Vector {
    #[inline(always)]
    fn to_array(self) -> [u64; LANES] {
        let [[a, b], [c, d]] = self.0.map(words_of);
        [a, b, c, d]
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(vandq_u64(a, b)))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(veorq_u64(a, b)))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(vaddq_u64(a, b)))
    }

    #[inline(always)]
    fn add_f64(self, other: Self) -> Self {
        self.zip(other, |a, b| {
            neon!(vreinterpretq_u64_f64(vaddq_f64(
                vreinterpretq_f64_u64(a),
                vreinterpretq_f64_u64(b)
            )))
        })
    }

    #[inline(always)]
    fn has_nan(self) -> bool {
        // This maximum is NaN if any lane is.
        let [a, b] = self.0.map(|two| neon!(vreinterpretq_f64_u64(two)));
        neon!(vmaxvq_f64(vmaxq_f64(a, b))).is_nan()
    }

    #[inline(always)]
    fn upper_halves(self) -> Self {
        Self(self.0.map(|two| neon!(vshrq_n_u64::<32>(two))))
    }

    #[inline(always)]
    fn equal(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(vceqq_u64(a, b)))
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(vcgtq_s64(vreinterpretq_s64_u64(a), vreinterpretq_s64_u64(b))))
    }

    #[inline(always)]
    fn rotate(self, by: usize) -> Self {
        Neon(()).load(&self.to_array().rotate(by))
    }

    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        Self(from_fn(|at| neon!(vbslq_u64(self.0[at], set.0[at], clear.0[at]))))
    }
}
