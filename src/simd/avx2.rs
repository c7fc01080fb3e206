//! The kernels in AVX2, four words at a time.
//!
//! AVX2 compares only signed words, so unsigned ones have their top bit flipped first. It has no
//! instruction to compress lanes, so that is a permutation from a table. No kernel uses a masked
//! store, which before Zen 4 takes AMD's CPUs over ten cycles.
//!
//! An [`Avx2`] comes only from [`Avx2::detect`], and a [`Vector`] only from an `Avx2`. So wherever
//! either exists the CPU has the instructions, which is what "detected" means below.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{HALVES, LANES, LINE, Lanes, SHORTS, Scalar, Simd, WIDTH};
use crate::output::{OutputSlice, WriteOnly};

#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

#[derive(Clone, Copy)]
pub(crate) struct Vector(__m256i);

impl Avx2 {
    pub(crate) fn detect() -> Option<Self> {
        #[cfg(feature = "testing")]
        if crate::testing::scalar_forced() {
            return None;
        }
        let detected = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        detected.then_some(Self(()))
    }

    #[inline(always)]
    fn load_at(self, words: &[u64], start: usize) -> Vector {
        self.load(words[start..].first_chunk().expect("four words"))
    }

    /// For each slot, the mask of whether it lies before slot `position`.
    #[inline(always)]
    fn before(position: usize) -> &'static [u64] {
        const EDGE: [[u64; WIDTH]; 2] = [[!0; WIDTH], [0; WIDTH]];
        &EDGE.as_flattened()[WIDTH - position.min(WIDTH)..][..WIDTH]
    }
}

impl Simd for Avx2 {
    type Lanes = Vector;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: detected.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Vector {
        // SAFETY: detected.
        Vector(unsafe { _mm256_set1_epi64x(word as i64) })
    }

    #[inline(always)]
    fn load(self, words: &[u64; LANES]) -> Vector {
        // SAFETY: detected, and the reference covers the 32 bytes read.
        Vector(unsafe { _mm256_loadu_si256(words.as_ptr().cast()) })
    }

    #[inline(always)]
    fn load_partial(self, words: &[u64]) -> (Vector, Vector) {
        let present = self.load_at(Self::before(words.len()), 0);
        // SAFETY: detected, and only the lanes inside `words` are read.
        (Vector(unsafe { _mm256_maskload_epi64(words.as_ptr().cast(), present.0) }), present)
    }

    #[inline(always)]
    fn halves_within(self, halves: &[u32; HALVES], from: u32, to: u32) -> u16 {
        const SIGN: u32 = 1 << 31;
        // SAFETY: detected, and both types are 64 plain bytes.
        unsafe {
            let [low, high] = transmute::<[u32; HALVES], [__m256i; 2]>(*halves);
            let shift = _mm256_set1_epi32(SIGN.wrapping_sub(from) as i32);
            let limit = _mm256_set1_epi32(((to - from) ^ SIGN) as i32);
            let low = _mm256_cmpgt_epi32(_mm256_add_epi32(low, shift), limit);
            let high = _mm256_cmpgt_epi32(_mm256_add_epi32(high, shift), limit);
            let low = _mm256_movemask_ps(_mm256_castsi256_ps(low));
            let high = _mm256_movemask_ps(_mm256_castsi256_ps(high));
            !(high << LINE | low) as u16
        }
    }

    #[inline(always)]
    fn within(self, words: &[u64; LINE], from: u64, to: u64) -> u8 {
        const SIGN: u64 = 1 << 63;
        let (shift, limit) = (self.splat(SIGN.wrapping_sub(from)), self.splat((to - from) ^ SIGN));
        let low = self.load_at(words, 0).add(shift).greater(limit);
        let high = self.load_at(words, LANES).add(shift).greater(limit);
        !(high.bits() << LANES | low.bits())
    }

    #[inline(always)]
    fn shorts_within(self, shorts: &[u16; SHORTS], from: u16, to: u16) -> u64 {
        // SAFETY: detected, and both types are 128 plain bytes.
        unsafe {
            let mut vectors = transmute::<[u16; SHORTS], [__m256i; 4]>(*shorts);
            let (start, width) =
                (_mm256_set1_epi16(from as i16), _mm256_set1_epi16((to - from) as i16));
            for vector in &mut vectors {
                let excess = _mm256_subs_epu16(_mm256_sub_epi16(*vector, start), width);
                *vector = _mm256_cmpeq_epi16(excess, _mm256_setzero_si256());
            }
            // Packing interleaves the halves of its operands, and the permutation undoes that.
            let low = _mm256_permute4x64_epi64::<0xd8>(_mm256_packs_epi16(vectors[0], vectors[1]));
            let high = _mm256_permute4x64_epi64::<0xd8>(_mm256_packs_epi16(vectors[2], vectors[3]));
            u64::from(_mm256_movemask_epi8(low) as u32) | (_mm256_movemask_epi8(high) as u64) << 32
        }
    }

    #[inline(always)]
    fn at_most(self, keys: &[u64; WIDTH], key: u64) -> u32 {
        let sign = self.splat(1 << 63);
        let (limit, mut greater) = (self.splat(key).xor(sign), 0);
        for start in (0..WIDTH).step_by(LANES) {
            greater |=
                u32::from(self.load_at(keys, start).xor(sign).greater(limit).bits()) << start;
        }
        !greater
    }

    #[inline(always)]
    fn compress(self, words: &[u64; LINE], bits: u8, room: &mut [u64; LINE]) {
        let (low_bits, high_bits) = (usize::from(bits % 16), usize::from(bits / 16));
        let low = self.load_at(words, 0).permute(&COMPRESSIONS[low_bits]);
        let high = self.load_at(words, LANES).permute(&COMPRESSIONS[high_bits]);
        room[..LANES].copy_from_slice(&low.to_array());
        room[low_bits.count_ones() as usize..][..LANES].copy_from_slice(&high.to_array());
    }

    #[inline(always)]
    fn compress_halves(self, halves: &[u32; HALVES], bits: u16, room: &mut [u32; HALVES]) {
        let mut len = 0;
        for (halves, bits) in halves.as_chunks::<LINE>().0.iter().zip(bits.to_le_bytes()) {
            // SAFETY: detected, and both types are 32 plain bytes.
            let kept = unsafe {
                let lanes = _mm_cvtsi64_si128(i64::from_le_bytes(LANES_OF[usize::from(bits)]));
                let halves = transmute::<[u32; LINE], __m256i>(*halves);
                let kept = _mm256_permutevar8x32_epi32(halves, _mm256_cvtepu8_epi32(lanes));
                transmute::<__m256i, [u32; LINE]>(kept)
            };
            room[len..][..LINE].copy_from_slice(&kept);
            len = bits.count_ones() as usize;
        }
    }

    #[inline(always)]
    fn widen(self, halves: &[u32; HALVES], upper: u32, room: &mut [WriteOnly<u64>]) {
        let Some(last) = room.len().checked_sub(LANES) else {
            return Scalar.widen(halves, upper, room);
        };
        let upper = self.splat(u64::from(upper) << 32);
        // In a short room, the later stores overlap the earlier ones.
        for start in (0..HALVES).step_by(LANES) {
            let start = start.min(last);
            let halves = *halves[start..].first_chunk().expect("four halves");
            // SAFETY: detected, and both types are 16 plain bytes.
            let words =
                unsafe { _mm256_cvtepu32_epi64(transmute::<[u32; LANES], __m128i>(halves)) };
            room[start..start + LANES].copy_from(&Vector(words).xor(upper).to_array());
        }
    }

    /// Three scalar comparisons pick one of the four cache lines, and two vector comparisons count
    /// the lesser keys in it.
    #[inline(always)]
    fn rank(self, keys: &[u64; WIDTH], key: u64) -> usize {
        let line = 8 * [7, 15, 23].map(|last| usize::from(keys[last] < key)).iter().sum::<usize>();
        let sign = self.splat(1 << 63);
        let wanted = self.splat(key).xor(sign);
        let first = wanted.greater(self.load_at(keys, line).xor(sign));
        let second = wanted.greater(self.load_at(keys, line + LANES).xor(sign));
        // SAFETY: detected.
        let less = unsafe {
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_blend_epi32::<0x55>(first.0, second.0)))
        };
        line + less.count_ones() as usize
    }

    /// Rewrites every slot, so that no branch waits for the position to arrive from memory.
    #[inline(always)]
    fn shift_in(self, slots: &mut [u64; WIDTH], position: usize, word: u64) {
        for start in (0..WIDTH).step_by(LANES).rev() {
            let here = self.load_at(slots, start);
            let below = if start == 0 { here.rotate(3) } else { self.load_at(slots, start - 1) };
            let shifted = self.load_at(Self::before(position), start).select_bytes(here, below);
            slots[start..start + LANES].copy_from_slice(&shifted.to_array());
        }
        slots[position] = word;
    }

    #[inline(always)]
    fn shift_out(self, slots: &mut [u64; WIDTH], position: usize) {
        for start in (0..WIDTH).step_by(LANES) {
            let here = self.load_at(slots, start);
            let is_last = start + LANES == WIDTH;
            let above = if is_last { here.rotate(1) } else { self.load_at(slots, start + 1) };
            let shifted = self.load_at(Self::before(position), start).select_bytes(here, above);
            slots[start..start + LANES].copy_from_slice(&shifted.to_array());
        }
        slots[WIDTH - 1] = u64::MAX;
    }
}

/// For each set of lanes, the 32-bit permutation that brings them to the front.
const COMPRESSIONS: [[u32; 8]; 16] = {
    let mut table = [[0; 8]; 16];
    let mut bits = 0;
    while bits < 16 {
        let (mut half, mut kept) = (0, 0);
        while half < 8 {
            table[bits][kept] = half;
            kept += bits >> (half / 2) & 1;
            half += 1;
        }
        bits += 1;
    }
    table
};

/// For each set of eight lanes, their positions in order.
const LANES_OF: [[u8; LINE]; 256] = {
    let mut table = [[0; LINE]; 256];
    let mut bits = 0;
    while bits < 256 {
        let (mut lane, mut kept) = (0, 0);
        while lane < LINE {
            table[bits][kept] = lane as u8;
            kept += bits >> lane & 1;
            lane += 1;
        }
        bits += 1;
    }
    table
};

impl Vector {
    #[inline(always)]
    fn permute(self, halves: &[u32; 8]) -> Self {
        // SAFETY: detected, and the reference covers the 32 bytes read.
        Self(unsafe {
            _mm256_permutevar8x32_epi32(self.0, _mm256_loadu_si256(halves.as_ptr().cast()))
        })
    }

    /// As [`select`](Lanes::select), which the compiler would make a masked store of.
    #[inline(always)]
    fn select_bytes(self, set: Self, clear: Self) -> Self {
        // SAFETY: detected.
        Self(unsafe { _mm256_blendv_epi8(clear.0, set.0, self.0) })
    }

    /// With `self` a mask: a bit for each lane.
    #[inline(always)]
    fn bits(self) -> u8 {
        // SAFETY: detected.
        unsafe { _mm256_movemask_pd(self.doubles()) as u8 }
    }

    #[inline(always)]
    fn doubles(self) -> __m256d {
        // SAFETY: detected.
        unsafe { _mm256_castsi256_pd(self.0) }
    }
}

impl Lanes for Vector {
    #[inline(always)]
    fn to_array(self) -> [u64; LANES] {
        // SAFETY: both types are 32 plain bytes.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: detected.
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: detected.
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: detected.
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn add_f64(self, other: Self) -> Self {
        // SAFETY: detected.
        Self(unsafe { _mm256_castpd_si256(_mm256_add_pd(self.doubles(), other.doubles())) })
    }

    #[inline(always)]
    fn upper_halves(self) -> Self {
        // SAFETY: detected.
        Self(unsafe { _mm256_srli_epi64::<32>(self.0) })
    }

    #[inline(always)]
    fn has_nan(self) -> bool {
        // SAFETY: detected.
        unsafe {
            _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_UNORD_Q>(self.doubles(), self.doubles())) != 0
        }
    }

    #[inline(always)]
    fn equal(self, other: Self) -> Self {
        // SAFETY: detected.
        Self(unsafe { _mm256_cmpeq_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        // SAFETY: detected.
        Self(unsafe { _mm256_cmpgt_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn rotate(self, by: usize) -> Self {
        const TWICE: [u32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7];
        self.permute(TWICE[2 * (by % LANES)..].first_chunk().expect("eight halves"))
    }

    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        // SAFETY: detected.
        Self(unsafe {
            _mm256_castpd_si256(_mm256_blendv_pd(clear.doubles(), set.doubles(), self.doubles()))
        })
    }
}
