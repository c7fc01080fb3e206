//! The kernels in plain Rust, for any CPU.

use std::array;

use super::{HALVES, LANES, LINE, Lanes, SHORTS, Simd, WIDTH};
use crate::output::WriteOnly;

#[derive(Clone, Copy)]
pub(crate) struct Scalar;

impl Simd for Scalar {
    type Lanes = [u64; LANES];

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline]
    fn splat(self, word: u64) -> Self::Lanes {
        [word; LANES]
    }

    #[inline]
    fn load(self, words: &[u64; LANES]) -> Self::Lanes {
        *words
    }

    #[inline]
    fn load_partial(self, words: &[u64]) -> (Self::Lanes, Self::Lanes) {
        let lanes = array::from_fn(|lane| words.get(lane).copied().unwrap_or(0));
        (lanes, array::from_fn(|lane| mask(lane < words.len())))
    }

    #[inline]
    fn halves_within(self, halves: &[u32; HALVES], from: u32, to: u32) -> u16 {
        bits_of(halves.map(|half| u8::from(half.wrapping_sub(from) <= to - from))) as u16
    }

    #[inline]
    fn within(self, words: &[u64; LINE], from: u64, to: u64) -> u8 {
        let holds = |word: u64| word.wrapping_sub(from) <= to - from;
        words.iter().rev().fold(0, |bits, &word| bits << 1 | u8::from(holds(word)))
    }

    #[inline]
    fn shorts_within(self, shorts: &[u16; SHORTS], from: u16, to: u16) -> u64 {
        bits_of(shorts.map(|short| u8::from(short.wrapping_sub(from) <= to - from)))
    }

    #[inline]
    fn at_most(self, keys: &[u64; WIDTH], key: u64) -> u32 {
        bits_of(keys.map(|stored| u8::from(stored <= key))) as u32
    }

    #[inline]
    fn compress(self, words: &[u64; LINE], bits: u8, room: &mut [u64; LINE]) {
        let mut len = 0;
        for (lane, &word) in words.iter().enumerate() {
            room[len] = word;
            len += usize::from(bits >> lane & 1);
        }
    }

    #[inline]
    fn compress_halves(self, halves: &[u32; HALVES], bits: u16, room: &mut [u32; HALVES]) {
        room.iter_mut().zip(super::bits(bits)).for_each(|(slot, lane)| *slot = halves[lane]);
    }

    #[inline]
    fn widen(self, halves: &[u32; HALVES], upper: u32, room: &mut [WriteOnly<u64>]) {
        let upper = u64::from(upper) << 32;
        room.iter_mut().zip(halves).for_each(|(slot, &half)| slot.set(upper | u64::from(half)));
    }

    #[inline]
    fn rank(self, keys: &[u64; WIDTH], key: u64) -> usize {
        keys.partition_point(|&stored| stored < key)
    }

    #[inline]
    fn shift_in(self, slots: &mut [u64; WIDTH], position: usize, word: u64) {
        slots.copy_within(position..WIDTH - 1, position + 1);
        slots[position] = word;
    }

    #[inline]
    fn shift_out(self, slots: &mut [u64; WIDTH], position: usize) {
        slots.copy_within(position + 1.., position);
        slots[WIDTH - 1] = u64::MAX;
    }
}

#[inline]
fn mask(set: bool) -> u64 {
    u64::from(set).wrapping_neg()
}

#[inline]
fn zip(a: [u64; LANES], b: [u64; LANES], combine: impl Fn(u64, u64) -> u64) -> [u64; LANES] {
    array::from_fn(|lane| combine(a[lane], b[lane]))
}

impl Lanes for [u64; LANES] {
    #[inline]
    fn to_array(self) -> Self {
        self
    }

    #[inline]
    fn and(self, other: Self) -> Self {
        zip(self, other, |a, b| a & b)
    }

    #[inline]
    fn xor(self, other: Self) -> Self {
        zip(self, other, |a, b| a ^ b)
    }

    #[inline]
    fn add(self, other: Self) -> Self {
        zip(self, other, u64::wrapping_add)
    }

    #[inline]
    fn add_f64(self, other: Self) -> Self {
        zip(self, other, |a, b| (f64::from_bits(a) + f64::from_bits(b)).to_bits())
    }

    #[inline]
    fn upper_halves(self) -> Self {
        self.map(|lane| lane >> 32)
    }

    #[inline]
    fn has_nan(self) -> bool {
        self.into_iter().any(|lane| f64::from_bits(lane).is_nan())
    }

    #[inline]
    fn equal(self, other: Self) -> Self {
        zip(self, other, |a, b| mask(a == b))
    }

    #[inline]
    fn greater(self, other: Self) -> Self {
        zip(self, other, |a, b| mask(a as i64 > b as i64))
    }

    #[inline]
    fn rotate(self, by: usize) -> Self {
        array::from_fn(|lane| self[(lane + by) % LANES])
    }

    #[inline]
    fn select(self, set: Self, clear: Self) -> Self {
        set.xor(clear).and(self).xor(clear)
    }
}

/// A bit for each byte, which is 0 or 1. A compiler can make vectors of the loop that gives the bytes.
#[inline(always)]
fn bits_of<const N: usize>(flags: [u8; N]) -> u64 {
    // The product gathers the low bit of each byte in its top byte.
    let gather =
        |&eight: &[u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |bits, eight| bits << 8 | gather(eight))
}
