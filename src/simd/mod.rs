//! Vector kernels. Code is written once against [`Simd`], and an engine takes [`Avx2`] or
//! [`Scalar`] when it is created. The B+-tree takes [`Avx512`] where it can.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod scalar;

#[cfg(target_arch = "x86_64")]
pub(crate) use avx2::Avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) use avx512::Avx512;
pub(crate) use scalar::Scalar;

pub(crate) const LANES: usize = 4;

/// The slots that [`Simd::rank`], [`Simd::shift_in`] and [`Simd::shift_out`] work on.
pub(crate) const WIDTH: usize = 32;

/// An instruction set. Holding a value proves that the CPU has it.
pub(crate) trait Simd: Copy + Send + Sync + 'static {
    type Lanes: Lanes;

    /// Compiles `work` for this instruction set. The closure, and every function between it and
    /// a kernel, must be `#[inline(always)]`, or each instruction becomes a call.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    fn splat(self, word: u64) -> Self::Lanes;

    fn load(self, words: &[u64; LANES]) -> Self::Lanes;

    /// Loads up to four words, with zeros after them, and gives the mask of the lanes loaded.
    fn load_partial(self, words: &[u64]) -> (Self::Lanes, Self::Lanes);

    /// A bit for each of eight 32-bit words that equals `wanted`.
    #[inline(always)]
    fn equal_halves(self, halves: &[u32; 2 * LANES], wanted: u32) -> u8 {
        halves.iter().rev().fold(0, |bits, &half| bits << 1 | u8::from(half == wanted))
    }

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
    /// Each lane shifted right by 32.
    fn upper_halves(self) -> Self;
    /// The mask of `self > other`, as signed integers.
    fn greater(self, other: Self) -> Self;
    fn equal(self, other: Self) -> Self;
    /// Lane `i` takes the value of lane `(i + by) % 4`.
    fn rotate(self, by: usize) -> Self;
    /// With `self` a mask: `set` where it is set, and `clear` elsewhere.
    fn select(self, set: Self, clear: Self) -> Self;
    /// With `self` a mask: a bit for each lane.
    fn bits(self) -> usize;
    /// Moves the lanes named by `bits` to the front, in order. The rest are unspecified.
    fn compress(self, bits: usize) -> Self;
}

pub(crate) enum Best {
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    Scalar(Scalar),
}

impl Best {
    pub(crate) fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = Avx2::detect() {
            return Self::Avx2(simd);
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
            $crate::simd::Best::Scalar($simd) => $body,
        }
    };
}

pub(crate) use with_best_simd;

/// Starts loading every cache line of `data`, which is taken to start at a line.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(data: &T) {
    for offset in (0..size_of_val(data)).step_by(64) {
        prefetch_line(std::ptr::from_ref(data).cast::<u8>().wrapping_add(offset));
    }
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
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
