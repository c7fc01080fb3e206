//! Vector kernels: small operations on a few cache lines of 64-bit words.
//!
//! [`Scalar`] is the plain version of each, a loop or a binary search, and is the place to read
//! what a kernel does. The AVX2, AVX-512 and NEON versions give the same results, with two gains:
//!
//! - One instruction compares or moves several words.
//! - They do not branch on the keys. Such a branch is often mispredicted, and only once its cache
//!   line has loaded, which throws away whatever the CPU has begun in the meantime.
//!
//! Testing the CPU in each kernel would cost more than the kernel. So an engine is generic over
//! [`Simd`], is compiled once for each instruction set, and picks one when it is created.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod scalar;
#[cfg(test)]
mod tests;

#[cfg(target_arch = "x86_64")]
pub(crate) use avx2::Avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) use avx512::Avx512;
#[cfg(target_arch = "aarch64")]
pub(crate) use neon::Neon;
pub(crate) use scalar::Scalar;

use crate::output::WriteOnly;

pub(crate) const LANES: usize = 4;

/// The words in a cache line.
pub(crate) const LINE: usize = 8;

/// The 32-bit words in a cache line.
pub(crate) const HALVES: usize = 2 * LINE;

/// The slots that [`Simd::rank`], [`Simd::shift_in`] and [`Simd::shift_out`] work on.
pub(crate) const WIDTH: usize = 32;

/// The 16-bit words that [`Simd::shorts_within`] works on.
pub(crate) const SHORTS: usize = 64;

/// An instruction set. Holding a value proves that the CPU has it.
pub(crate) trait Simd: Copy + Send + Sync + 'static {
    type Lanes: Lanes;

    /// Compiles `work` for this instruction set. The closure, and every function between it and
    /// a kernel, must be `#[inline(always)]`, or each instruction becomes a call.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    /// The same word in every lane.
    fn splat(self, word: u64) -> Self::Lanes;

    fn load(self, words: &[u64; LANES]) -> Self::Lanes;

    /// Loads up to four words, with zeros after them, and gives the mask of the lanes loaded.
    fn load_partial(self, words: &[u64]) -> (Self::Lanes, Self::Lanes);

    /// A bit for each word in `from..=to`, which is not empty.
    fn within(self, words: &[u64; LINE], from: u64, to: u64) -> u8;

    /// As [`within`](Self::within), for 32-bit words.
    fn halves_within(self, halves: &[u32; HALVES], from: u32, to: u32) -> u16;

    /// As [`within`](Self::within), for 16-bit words.
    fn shorts_within(self, shorts: &[u16; SHORTS], from: u16, to: u16) -> u64;

    /// A bit for each of `keys` that is no greater than `key`.
    fn at_most(self, keys: &[u64; WIDTH], key: u64) -> u32;

    /// Writes the words that `bits` names to the start of `room`, in order. The rest of `room` is
    /// then unspecified.
    fn compress(self, words: &[u64; LINE], bits: u8, room: &mut [u64; LINE]);

    /// As [`compress`](Self::compress), for 32-bit words.
    fn compress_halves(self, halves: &[u32; HALVES], bits: u16, room: &mut [u32; HALVES]);

    /// Writes words with these lower halves and one upper half to `room`, as far as they fit.
    fn widen(self, halves: &[u32; HALVES], upper: u32, room: &mut [WriteOnly<u64>]);

    /// How many of the sorted `keys` are less than `key`.
    fn rank(self, keys: &[u64; WIDTH], key: u64) -> usize;

    /// As [`rank`](Self::rank), for half as many keys.
    #[inline(always)]
    fn rank_half(self, keys: &[u64; WIDTH / 2], key: u64) -> usize {
        keys.iter().map(|&stored| usize::from(stored < key)).sum()
    }

    /// Puts `word` at `position` and moves the later slots up. The last one is lost.
    fn shift_in(self, slots: &mut [u64; WIDTH], position: usize, word: u64);

    /// Moves the slots after `position` down over it. The last one becomes `u64::MAX`.
    fn shift_out(self, slots: &mut [u64; WIDTH], position: usize);
}

/// Four 64-bit words. A mask has all of a lane's bits set, or none.
pub(crate) trait Lanes: Copy {
    fn to_array(self) -> [u64; LANES];
    fn and(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Wrapping integer addition.
    fn add(self, other: Self) -> Self;
    fn add_f64(self, other: Self) -> Self;
    /// Whether any lane is a NaN. Float traps must be masked.
    fn has_nan(self) -> bool;
    /// Each lane shifted right by 32.
    fn upper_halves(self) -> Self;
    /// The mask of `self == other`.
    fn equal(self, other: Self) -> Self;
    /// The mask of `self > other`, as signed integers.
    fn greater(self, other: Self) -> Self;
    /// Lane `i` takes the value of lane `(i + by) % 4`.
    fn rotate(self, by: usize) -> Self;
    /// With `self` a mask: `set` where it is set, and `clear` elsewhere.
    fn select(self, set: Self, clear: Self) -> Self;
}

pub(crate) enum Best {
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
    Scalar(Scalar),
}

impl Best {
    pub(crate) fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = Avx2::detect() {
            return Self::Avx2(simd);
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(simd) = Neon::detect() {
            return Self::Neon(simd);
        }
        Self::Scalar(Scalar)
    }
}

/// As [`Best`], with AVX-512 too: for code that gains enough to be compiled once more.
#[derive(Clone, Copy)]
pub(crate) enum Widest {
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
    Scalar(Scalar),
}

impl Widest {
    pub(crate) fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = Avx512::detect().map(Self::Avx512).or(Avx2::detect().map(Self::Avx2)) {
            return simd;
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(simd) = Neon::detect() {
            return Self::Neon(simd);
        }
        Self::Scalar(Scalar)
    }
}

/// Evaluates an expression with `$simd` bound to the best instruction set that the CPU has.
macro_rules! with_best_simd {
    ($simd:ident => $body:expr) => {
        match $crate::simd::Best::detect() {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Best::Avx2($simd) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Best::Neon($simd) => $body,
            $crate::simd::Best::Scalar($simd) => $body,
        }
    };
}

/// As [`with_best_simd`], for the [`Widest`]: the CPU's, or one that was detected before.
macro_rules! with_widest_simd {
    ($simd:ident => $body:expr) => {
        $crate::simd::with_widest_simd!($crate::simd::Widest::detect(), $simd => $body)
    };
    ($widest:expr, $simd:ident => $body:expr) => {
        match $widest {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Widest::Avx512($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Widest::Avx2($simd) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Widest::Neon($simd) => $body,
            $crate::simd::Widest::Scalar($simd) => $body,
        }
    };
}

pub(crate) use {with_best_simd, with_widest_simd};

/// The positions of the set bits, from the lowest up.
#[inline(always)]
pub(crate) fn bits(mask: impl Into<u64>) -> impl Iterator<Item = usize> + Clone {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// Starts loading every cache line of `data`, which is taken to start at a line.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(data: &T) {
    for offset in (0..size_of_val(data)).step_by(64) {
        prefetch_line(std::ptr::from_ref(data).cast::<u8>().wrapping_add(offset));
    }
}

/// As [`prefetch`], only as far as the second-level cache, which can wait for more lines at once.
/// It is for data that will not be read for a while.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch_far<T: ?Sized>(data: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(data)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        let line = std::ptr::from_ref(data).cast::<i8>().wrapping_add(offset);
        // SAFETY: a prefetch is only a hint, and every x86-64 has it.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(line) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    prefetch(data);
}

/// Starts loading some cache lines from any address on.
#[inline(always)]
pub(crate) fn prefetch_lines(start: *const u8, lines: usize) {
    // This keeps the loop from being unrolled. Some CPUs drop requests that come in such bursts.
    (0..lines).for_each(|line| prefetch_line(start.wrapping_add(64 * std::hint::black_box(line))));
}

/// Starts loading the cache line at any address, valid or not.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint, and every x86-64 has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch is only a hint, and every 64-bit Arm has it.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}
