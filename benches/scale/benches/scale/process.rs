//! What the system says of this process.

use std::fs::read_to_string;
use std::time::Duration;

pub fn resident_bytes() -> f64 {
    let status = read_to_string("/proc/self/smaps_rollup").expect("this is Linux");
    let line = status.lines().find_map(|line| line.strip_prefix("Anonymous:")?.strip_suffix("kB"));
    1024.0 * line.and_then(|number| number.trim().parse::<f64>().ok()).expect("a number of KiB")
}

/// The same, once `malloc` has given up the free pages that it was keeping.
pub fn trimmed_resident_bytes() -> f64 {
    // SAFETY: it only tidies free memory.
    unsafe { libc::malloc_trim(0) };
    resident_bytes()
}

pub fn mappings() -> usize {
    read_to_string("/proc/self/maps").expect("this is Linux").lines().count()
}

/// Leaves out the time in which another thread, or another machine on the same host, had the CPU.
pub fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live local.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

pub fn page_faults() -> i64 {
    // SAFETY: zeros are a valid `rusage`, which is all that the call writes.
    unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage.ru_minflt
    }
}
