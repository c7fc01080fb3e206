//! The kernels in AVX-512, eight words at a time.
//!
//! It compares unsigned words and compresses lanes directly, so a kernel takes fewer instructions
//! than in AVX2. More calls then fit in the CPU's window of pending instructions, and it can start
//! on the next key while one waits for memory.
//!
//! An [`Avx512`] comes only from [`Avx512::detect`], which is what "detected" means below.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::avx2::{Avx2, Vector};
use super::{HALVES, LANES, LINE, SHORTS, Simd, WIDTH};
use crate::output::WriteOnly;

#[derive(Clone, Copy)]
pub(crate) struct Avx512(Avx2);

impl Avx512 {
    pub(crate) fn detect() -> Option<Self> {
        #[cfg(feature = "testing")]
        if crate::testing::avx2_forced() {
            return None;
        }
        // VBMI2 is not used. It marks the CPUs on which wide vectors do not lower the clock.
        let detected = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vbmi2");
        Avx2::detect().filter(|_| detected && !cfg!(without_avx512)).map(Self)
    }

    #[inline(always)]
    fn lines(self, slots: &[u64; WIDTH]) -> [__m512i; WIDTH / LINE] {
        // SAFETY: both types are 256 plain bytes.
        unsafe { transmute(*slots) }
    }

    #[inline(always)]
    fn store(self, slots: &mut [u64; WIDTH], lines: [__m512i; WIDTH / LINE]) {
        // SAFETY: both types are 256 plain bytes.
        *slots = unsafe { transmute::<[__m512i; WIDTH / LINE], [u64; WIDTH]>(lines) };
    }
}

impl Simd for Avx512 {
    type Lanes = Vector;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: detected.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Vector {
        self.0.splat(word)
    }

    #[inline(always)]
    fn load(self, words: &[u64; LANES]) -> Vector {
        self.0.load(words)
    }

    #[inline(always)]
    fn load_partial(self, words: &[u64]) -> (Vector, Vector) {
        self.0.load_partial(words)
    }

    #[inline(always)]
    fn halves_within(self, halves: &[u32; HALVES], from: u32, to: u32) -> u16 {
        // SAFETY: detected, and both types are 64 plain bytes.
        unsafe {
            let halves = transmute::<[u32; HALVES], __m512i>(*halves);
            let offsets = _mm512_sub_epi32(halves, _mm512_set1_epi32(from as i32));
            _mm512_cmple_epu32_mask(offsets, _mm512_set1_epi32((to - from) as i32))
        }
    }

    #[inline(always)]
    fn within(self, words: &[u64; LINE], from: u64, to: u64) -> u8 {
        // SAFETY: detected, and both types are 64 plain bytes.
        unsafe {
            let words = transmute::<[u64; LINE], __m512i>(*words);
            let offsets = _mm512_sub_epi64(words, _mm512_set1_epi64(from as i64));
            _mm512_cmple_epu64_mask(offsets, _mm512_set1_epi64((to - from) as i64))
        }
    }

    #[inline(always)]
    fn shorts_within(self, shorts: &[u16; SHORTS], from: u16, to: u16) -> u64 {
        // SAFETY: detected, and both types are 128 plain bytes.
        unsafe {
            let [low, high] = transmute::<[u16; SHORTS], [__m512i; 2]>(*shorts);
            let (start, width) =
                (_mm512_set1_epi16(from as i16), _mm512_set1_epi16((to - from) as i16));
            let low = _mm512_cmple_epu16_mask(_mm512_sub_epi16(low, start), width);
            let high = _mm512_cmple_epu16_mask(_mm512_sub_epi16(high, start), width);
            u64::from(low) | u64::from(high) << 32
        }
    }

    #[inline(always)]
    fn at_most(self, keys: &[u64; WIDTH], key: u64) -> u32 {
        let [a, b, c, d] = self.lines(keys);
        // SAFETY: detected.
        unsafe {
            let key = _mm512_set1_epi64(key as i64);
            let (a, b) = (_mm512_cmple_epu64_mask(a, key), _mm512_cmple_epu64_mask(b, key));
            let (c, d) = (_mm512_cmple_epu64_mask(c, key), _mm512_cmple_epu64_mask(d, key));
            u32::from_le_bytes([a, b, c, d])
        }
    }

    #[inline(always)]
    fn compress(self, words: &[u64; LINE], bits: u8, room: &mut [u64; LINE]) {
        // SAFETY: detected, and both types are 64 plain bytes.
        *room = unsafe {
            let words = transmute::<[u64; LINE], __m512i>(*words);
            transmute::<__m512i, [u64; LINE]>(_mm512_maskz_compress_epi64(bits, words))
        };
    }

    #[inline(always)]
    fn compress_halves(self, halves: &[u32; HALVES], bits: u16, room: &mut [u32; HALVES]) {
        // SAFETY: detected, and both types are 64 plain bytes.
        *room = unsafe {
            let halves = transmute::<[u32; HALVES], __m512i>(*halves);
            transmute::<__m512i, [u32; HALVES]>(_mm512_maskz_compress_epi32(bits, halves))
        };
    }

    #[inline(always)]
    fn widen(self, halves: &[u32; HALVES], upper: u32, room: &mut [WriteOnly<u64>]) {
        let fitting = ((1_u32 << room.len().min(HALVES)) - 1).to_le_bytes();
        // SAFETY: detected; both types are 64 plain bytes; only the lanes inside `room` are written.
        unsafe {
            let upper = _mm512_set1_epi64(i64::from(upper) << 32);
            let lines = transmute::<[u32; HALVES], [__m256i; 2]>(*halves);
            for (line, halves) in lines.into_iter().enumerate() {
                let words = _mm512_or_si512(_mm512_cvtepu32_epi64(halves), upper);
                let start = room.as_mut_ptr().wrapping_add(line * LINE);
                _mm512_mask_storeu_epi64(start.cast(), fitting[line], words);
            }
        }
    }

    #[inline(always)]
    fn rank(self, keys: &[u64; WIDTH], key: u64) -> usize {
        let [a, b, c, d] = self.lines(keys);
        // SAFETY: detected.
        let less = unsafe {
            let key = _mm512_set1_epi64(key as i64);
            let (a, b) = (_mm512_cmplt_epu64_mask(a, key), _mm512_cmplt_epu64_mask(b, key));
            let (c, d) = (_mm512_cmplt_epu64_mask(c, key), _mm512_cmplt_epu64_mask(d, key));
            let (low, high) =
                (_mm512_kunpackb(b.into(), a.into()), _mm512_kunpackb(d.into(), c.into()));
            _mm512_kunpackw(high.into(), low.into())
        };
        less.count_ones() as usize
    }

    #[inline(always)]
    fn rank_half(self, keys: &[u64; WIDTH / 2], key: u64) -> usize {
        // SAFETY: detected, and both types are 128 plain bytes.
        let less = unsafe {
            let [a, b] = transmute::<[u64; WIDTH / 2], [__m512i; 2]>(*keys);
            let key = _mm512_set1_epi64(key as i64);
            _mm512_kunpackb(
                _mm512_cmplt_epu64_mask(b, key).into(),
                _mm512_cmplt_epu64_mask(a, key).into(),
            )
        };
        less.count_ones() as usize
    }

    #[inline(always)]
    fn shift_in(self, slots: &mut [u64; WIDTH], position: usize, word: u64) {
        let [a, b, c, d] = self.lines(slots);
        let moved = (u32::MAX << (position % WIDTH)).to_le_bytes();
        // SAFETY: detected.
        let shifted = unsafe {
            [
                _mm512_mask_alignr_epi64::<7>(a, moved[0], a, a),
                _mm512_mask_alignr_epi64::<7>(b, moved[1], b, a),
                _mm512_mask_alignr_epi64::<7>(c, moved[2], c, b),
                _mm512_mask_alignr_epi64::<7>(d, moved[3], d, c),
            ]
        };
        self.store(slots, shifted);
        slots[position] = word;
    }

    #[inline(always)]
    fn shift_out(self, slots: &mut [u64; WIDTH], position: usize) {
        let [a, b, c, d] = self.lines(slots);
        let moved = (u32::MAX << (position % WIDTH)).to_le_bytes();
        // SAFETY: detected.
        let shifted = unsafe {
            [
                _mm512_mask_alignr_epi64::<1>(a, moved[0], b, a),
                _mm512_mask_alignr_epi64::<1>(b, moved[1], c, b),
                _mm512_mask_alignr_epi64::<1>(c, moved[2], d, c),
                _mm512_mask_alignr_epi64::<1>(d, moved[3], _mm512_set1_epi64(-1), d),
            ]
        };
        self.store(slots, shifted);
    }
}
