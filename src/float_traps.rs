//! Keeps floating-point arithmetic from trapping in hosts that turn traps on, as SBCL does.
#![allow(unsafe_code)]

/// Runs `arithmetic` with traps masked. All floating-point arithmetic and comparison in the
/// library goes inside this. Where traps are masked already, it costs one register read.
#[inline]
pub(crate) fn masked<R>(arithmetic: impl FnOnce() -> R) -> R {
    /// Never inlined, so that the compiler cannot move arithmetic out from under the mask.
    #[inline(never)]
    fn call<R>(arithmetic: impl FnOnce() -> R) -> R {
        std::hint::black_box(arithmetic())
    }

    #[cfg(target_arch = "x86_64")]
    let _restored_on_drop = x86::Mask::raise();
    call(arithmetic)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;

    /// The six exception masks of MXCSR.
    const MASKS: u32 = 0x1f80;

    /// The host's control word, while ours is in force.
    pub(super) struct Mask(u32);

    impl Mask {
        #[inline]
        pub(super) fn raise() -> Option<Self> {
            let mut host = 0_u32;
            // SAFETY: stores four bytes into `host`.
            unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut host, options(nostack)) };
            (host & MASKS != MASKS).then(|| {
                load(host | MASKS);
                Self(host)
            })
        }
    }

    impl Drop for Mask {
        fn drop(&mut self) {
            load(self.0);
        }
    }

    fn load(control: u32) {
        // SAFETY: the word is the host's own, or that with the masks that Rust code expects.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const control, options(nostack)) };
    }
}
