//! The pauses of the three kinds of expiry, and what grouped statistics cost and save.

use std::ffi::{c_char, c_void};
use std::hint::black_box;
use std::ptr::{null, null_mut};
use std::time::Instant;

use harness::{Table, check, exports, figure, publish};

const KEYS: usize = 1_000_000;
const SLIDES: i64 = 5;
const EXPIRED: i64 = 11;
const EXPIRIES: [&str; 3] = ["bulk", "incremental", "background"];
const KEY_BITS: u32 = 48;
/// 1,024 groups, of about 1,000 keys a slide.
const GROUP_BITS: u32 = KEY_BITS - 10;
const SDX_STATS_SUM: u32 = 1;

#[derive(Default)]
#[repr(C)]
struct Options {
    struct_size: usize,
    max_bytes: usize,
    value_type: i32,
    combine: i32,
    expiry: i32,
    group_bits: u32,
    destructor: Option<extern "C" fn(usize, u64)>,
    destructor_context: usize,
}

exports!(Api {
    sdx_window_create(*const c_char, i64, i64, *const Options, *mut *mut c_void);
    sdx_window_free(*mut c_void);
    sdx_window_add_batch(*mut c_void, *const i64, *const u64, *const u64, usize, *mut u8, *mut usize);
    sdx_window_advance(*mut c_void, i64);
    sdx_window_stats(*mut c_void, i64, i64, u64, u64, u32, *mut [u64; 5]);
});

struct Window {
    api: Api,
    handle: *mut c_void,
}

impl Window {
    fn new(options: Options) -> Self {
        let (api, mut handle) = (Api::load(), null_mut());
        let options = Options { struct_size: size_of::<Options>(), ..options };
        // SAFETY: both pointers are to live locals.
        check(unsafe { (api.sdx_window_create)(null(), SLIDES, 1, &options, &mut handle) });
        Self { api, handle }
    }

    /// Adds a slide of random keys, and returns the seconds that it took.
    fn fill(&mut self, time: i64) -> f64 {
        let mut random = fastrand::Rng::with_seed(time as u64);
        let keys: Vec<_> = (0..KEYS).map(|_| random.u64(..1 << KEY_BITS)).collect();
        let (times, values) =
            (vec![time; KEYS], keys.iter().map(|key| key % 100).collect::<Vec<_>>());
        let (add, times, keys, values) =
            (self.api.sdx_window_add_batch, times.as_ptr(), keys.as_ptr(), values.as_ptr());
        timed(|| {
            // SAFETY: the handle is live, and each array has `KEYS` items.
            check(unsafe { add(self.handle, times, keys, values, KEYS, null_mut(), null_mut()) })
        })
        .0
    }

    /// Returns the seconds that it took.
    fn advance(&mut self, time: i64) -> f64 {
        // SAFETY: the handle is live.
        timed(|| check(unsafe { (self.api.sdx_window_advance)(self.handle, time) })).0
    }

    /// The count and the sum of a range of keys, over the whole window.
    fn totals(&self, low: u64, high: u64) -> [u64; 2] {
        let (query, mut stats) = (self.api.sdx_window_stats, [0; 5]);
        // SAFETY: the handle is live, and an `sdx_stats` is five words.
        check(unsafe {
            query(self.handle, i64::MIN, i64::MAX, low, high, SDX_STATS_SUM, &mut stats)
        });
        [stats[0], stats[1]]
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        check(unsafe { (self.api.sdx_window_free)(self.handle) });
    }
}

fn timed<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

/// The median and the greatest.
fn spread(times: impl Iterator<Item = f64>) -> (f64, f64) {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    (times[times.len() / 2], times[times.len() - 1])
}

extern "C" fn release(_context: usize, value: u64) {
    black_box(value);
}

fn pauses() -> Table {
    let (mut table, mut answers) = (Table::new("Expiry of 1M keys"), Vec::new());
    for (destructor, suffix) in [(None, ""), (Some(release as _), ", with a destructor")] {
        for (expiry, name) in (0..).zip(EXPIRIES) {
            let mut window = Window::new(Options { expiry, destructor, ..Options::default() });
            let slides =
                (0..SLIDES + EXPIRED).map(|time| (window.advance(time), window.fill(time)));
            let full = slides.collect::<Vec<_>>().split_off(SLIDES as usize);
            let (pause, worst) = spread(full.iter().map(|slide| slide.0));
            let (adding, _) = spread(full.iter().map(|slide| slide.1));
            answers.push(window.totals(0, u64::MAX));
            let cells = [
                ("Adding them, ms", figure(adding * 1e3)),
                ("Median pause, µs", figure(pause * 1e6)),
                ("Worst pause, µs", figure(worst * 1e6)),
                ("Pause / adding", format!("{}%", figure(100.0 * pause / adding))),
            ];
            table.row(
                &format!("`{name}`{suffix}"),
                cells.map(|(column, cell)| (column.into(), cell)),
            );
        }
    }
    assert!(answers.iter().all(|answer| *answer == answers[0]), "the expiries disagree");
    table
}

fn groups() -> Table {
    let (mut table, mut answers) = (Table::new("Statistics"), Vec::new());
    for (group_bits, name) in [(0, "by range search"), (GROUP_BITS, "grouped")] {
        let mut window = Window::new(Options { group_bits, ..Options::default() });
        let (adding, _) = spread((0..SLIDES).map(|time| window.fill(time)));
        let mut random = fastrand::Rng::with_seed(1);
        let lows = (0..20_000).map(|_| random.u64(..1 << KEY_BITS) >> GROUP_BITS << GROUP_BITS);
        let queries = lows.map(|low| window.totals(low, low + (1 << GROUP_BITS) - 1));
        let (querying, totals) = timed(|| queries.collect::<Vec<_>>());
        let cells = [
            ("Add, ns a key", adding * 1e9 / KEYS as f64),
            ("Sum of a prefix, ns", querying * 1e9 / totals.len() as f64),
        ];
        table.row(name, cells.map(|(column, time)| (column.into(), figure(time))));
        answers.push(totals);
    }
    assert!(answers[0] == answers[1], "grouped statistics disagree with the search");
    table
}

fn main() {
    publish("window", &[&pauses(), &groups()]);
}
