//! `packed` on input that makes other interval indexes degrade, beside ordinary input.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

use fastrand::Rng;
use harness::{Bench, Table, Work, check, exports, figure, publish};

type Handle = *mut c_void;

const SDX_F64: i32 = 2;
const SDX_BETWEEN: i32 = 7;
const COUNT: usize = 1_000_000;
const VALUES: usize = 400;

exports!(Api {
    sdx_predicates_create(*const c_char, i32, *const c_void, *mut Handle);
    sdx_predicates_clear(Handle);
    sdx_predicates_insert_f64(Handle, u64, i32, f64, f64);
    sdx_predicates_delete(Handle, u64);
    sdx_predicates_match_into_f64(Handle, f64, *mut u64, usize, *mut usize);
});

/// Makes a range from its position and two uniform numbers in 0..1. Values to match lie in -1..1.
type Shape = fn(f64, f64, f64) -> (f64, f64);

const SHAPES: [(&str, Shape); 7] = [
    ("Ordinary: narrow", |_, a, b| (2.0 * a - 1.0, 2.0 * a - 1.0 + b * 4e-5)),
    ("Narrow, in sorted order", |at, _, b| (2.0 * at - 1.0, 2.0 * at - 1.0 + b * 4e-5)),
    ("Narrow, under one that covers all", |at, a, b| match at == 0.0 {
        true => (f64::NEG_INFINITY, f64::INFINITY),
        false => (2.0 * a - 1.0, 2.0 * a - 1.0 + b * 4e-5),
    }),
    ("Narrow, all across zero", |_, a, b| (-a * 1e-9, b * 1e-9)),
    ("Ordinary: wide", |_, a, b| (2.0 * a.min(b) - 1.0, 2.0 * a.max(b) - 1.0)),
    ("Nested", |at, _, _| (-at, at)),
    ("All equal", |_, _, _| (-0.25, 0.5)),
];

struct Case {
    index: Handle,
    ranges: Vec<(f64, f64)>,
    matches: usize,
}

fn main() {
    let (api, bench) = (Api::load(), &mut Bench::default());
    let mut rng = Rng::with_seed(1);
    let mut cases = SHAPES.map(|(name, shape)| {
        let ranges = (0..COUNT).map(|at| shape(at as f64 / COUNT as f64, rng.f64(), rng.f64()));
        let mut index = null_mut();
        // SAFETY: the arguments are as the header asks. The index lives as long as the program.
        check(unsafe { (api.sdx_predicates_create)(null(), SDX_F64, null(), &mut index) });
        (name, Case { index, ranges: ranges.collect(), matches: 0 })
    });
    let values: Vec<f64> = (0..VALUES).map(|_| 2.0 * rng.f64() - 1.0).collect();
    let (mut shuffled, mut ids) = (Vec::from_iter(0..COUNT as u64), vec![0; COUNT]);
    rng.shuffle(&mut shuffled);

    let insert = |case: &mut Case, slice: std::ops::Range<usize>| {
        for id in slice {
            let (a, b) = case.ranges[id];
            // SAFETY: the index is live.
            check(unsafe {
                (api.sdx_predicates_insert_f64)(case.index, id as u64, SDX_BETWEEN, a, b)
            });
        }
    };
    let clear = |(_, case): &mut (&str, Case)| {
        // SAFETY: the index is live.
        check(unsafe { (api.sdx_predicates_clear)(case.index) });
    };
    let fill = |case: &mut (&str, Case)| {
        clear(case);
        insert(&mut case.1, 0..COUNT);
    };

    let changes = Work { items: COUNT, slices: 11, passes: 1 };
    let inserting = bench.race("awkward insert", changes, &mut cases, clear, |(_, case), slice| {
        insert(case, slice);
        0
    });
    let queries = Work { items: VALUES, slices: 11, passes: 1 };
    let prepare = |case: &mut (&str, Case)| {
        fill(case);
        case.1.matches = 0;
    };
    let matching = bench.race("awkward match", queries, &mut cases, prepare, |(_, case), slice| {
        for &x in &values[slice] {
            let (call, mut count) = (api.sdx_predicates_match_into_f64, 0);
            // SAFETY: the index is live, and the buffer is that long.
            check(unsafe { call(case.index, x, ids.as_mut_ptr(), ids.len(), &mut count) });
            case.matches += count;
        }
        0
    });
    let deleting = bench.race("awkward delete", changes, &mut cases, fill, |(_, case), slice| {
        // SAFETY: the index is live.
        let delete =
            |&id: &u64| check(unsafe { (api.sdx_predicates_delete)(case.index, id) }) as u64;
        shuffled[slice].iter().map(delete).sum()
    });

    let mut table = Table::new("1M ranges of doubles");
    for (at, (name, case)) in cases.iter().enumerate() {
        let times =
            [("Insert, ns", &inserting), ("Delete, ns", &deleting), ("Match, ns", &matching)];
        let times =
            times.into_iter().filter_map(|(column, times)| Some((column, times.as_ref()?[at].1)));
        let cells = times.chain([("Ids a value", case.matches as f64 / VALUES as f64)]);
        table.row(name, cells.map(|(column, number)| (column.to_owned(), figure(number))));
    }
    publish("awkward", &[&table]);
}
