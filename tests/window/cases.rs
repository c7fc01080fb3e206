//! The window's promises about time, arithmetic, memory and ownership.

use std::sync::{Arc, Mutex};
use std::thread;

use streamdex::testing::with_allocations;
use streamdex::window::{Added, Combine, Expiry, Options, StringWindow, Top, TypedWindow, Window};
use streamdex::{ErrorKind, Flow, Number, Statistic, ValueType, Wanted};

use crate::model::EXPIRIES;

fn configurations() -> impl Iterator<Item = Options<'static>> {
    EXPIRIES.into_iter().flat_map(|expiry| {
        let options = replacing().expiry(expiry);
        [options, options.group_bits(8), options.combine(Combine::Keep)]
    })
}

fn replacing() -> Options<'static> {
    Options::new().combine(Combine::Replace)
}

fn entries(window: &Window) -> Vec<(i64, u64, u64)> {
    let mut entries = Vec::new();
    let _ = window.walk(.., .., |time, key, value| {
        entries.push((time, key, value));
        Flow::Continue(())
    });
    assert_eq!(Vec::from_iter(window), entries);
    entries
}

/// A window of `length` over one value at each time from 0.
fn after(options: Options, length: i64, values: &[f64]) -> Window {
    let mut window = Window::new(length, 1, &options.value_type(ValueType::F64)).unwrap();
    for (time, value) in (0..).zip(values) {
        assert_eq!(window.add(time, 0, value.to_bits()).unwrap(), Added::Stored);
    }
    window
}

#[test]
fn sums_do_not_drift() {
    for options in configurations() {
        let window = after(options, 2, &[2.06, 0.888889, 0.0, 0.0]);
        assert_eq!(window.stats(.., .., Wanted::All).sum().unwrap().to_bits(), 0);
    }
}

#[test]
fn expired_nans_and_infinities_leave_no_trace() {
    for options in configurations() {
        for odd in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300] {
            let values = [1.0, 2.0, 3.0, odd, 1.0, 2.0, 3.0, 4.0];
            let mean = |len| after(options, 3, &values[..len]).stats(.., .., Wanted::All).mean();
            assert_eq!([mean(7), mean(8)], [Some(2.0), Some(3.0)]);
        }
    }
}

#[test]
fn replaced_values_leave_no_trace_in_their_group() {
    for odd in [0.888889, 1e17, 1e300, 1e-300, f64::INFINITY, f64::NAN] {
        let mut window = after(replacing().group_bits(8), 1, &[2.06]);
        for (key, value) in [(1, odd), (2, 1e-9), (1, 0.0), (0, 0.0), (2, 0.1)] {
            assert_eq!(window.add(0, key, f64::to_bits(value)).unwrap(), Added::Stored);
        }
        assert_eq!(window.stats(.., .., Wanted::Totals).sum(), Ok(Number::F64(0.1)));
        assert_eq!(window.stats(.., .., Wanted::All).max(), Some(Number::F64(0.1)));
    }
}

#[test]
fn a_mean_is_one_division() {
    let options = Options::new().combine(Combine::Mean).value_type(ValueType::I64);
    let mut random = fastrand::Rng::with_seed(9);
    for (bits, group_bits) in (0..64).flat_map(|bits| [(bits, 0), (bits, 8)]) {
        let (mut window, mut sum) =
            (Window::new(1, 1, &options.group_bits(group_bits)).unwrap(), 0.0);
        for count in 1..if bits == 7 { 2000 } else { 20 } {
            let value = random.i64(..) >> (63 - bits);
            sum += value as f64;
            let mean = sum / f64::from(count);
            assert_eq!(window.add(0, 0, value as u64).unwrap(), Added::Stored);
            assert_eq!(entries(&window), [(0, 0, mean.to_bits())]);
            let stats = window.stats(.., .., Wanted::All);
            assert_eq!((stats.mean(), stats.min()), (Some(mean), Some(Number::F64(mean))));
        }
    }
}

#[test]
fn a_mean_of_a_few_integers_takes_no_more_room_than_one() {
    let mut window = Window::new(1, 1, &Options::new().combine(Combine::Mean)).unwrap();
    let bytes = Vec::from_iter((0..16).map(|value| {
        (0..1000).for_each(|key| _ = window.add(0, key, key * value).unwrap());
        window.bytes()
    }));
    assert!(bytes[14] == bytes[0] && bytes[15] > bytes[0], "{bytes:?}");
}

#[test]
fn a_sum_that_does_not_fit_changes_nothing() {
    for options in configurations() {
        let mut window = Window::new(2, 1, &options.combine(Combine::Sum)).unwrap();
        let failure = window.add_batch(&[0; 3], &[1, 1, 2], &[u64::MAX, 1, 1], drop).unwrap_err();
        assert_eq!((failure.applied, failure.error.kind()), (1, ErrorKind::Limit));
        assert_eq!(window.stats(.., .., Wanted::All).sum(), Ok(Number::U64(u64::MAX)));
    }
}

#[test]
fn every_time_is_usable() {
    for options in configurations() {
        let mut window = Window::new(14, 7, &options).unwrap();
        assert_eq!(window.span(), None);
        assert_eq!(window.add(i64::MIN, 1, 1).unwrap(), Added::Stored);
        assert_eq!(entries(&window), [(i64::MIN, 1, 1)]);
        assert_eq!(window.span(), Some(i64::MIN..=i64::MIN));
        window.advance(-1);
        assert_eq!(window.add(-7, 2, 2).unwrap(), Added::Stored);
        assert_eq!(window.span(), Some(-14..=-1));
        assert_eq!(
            [-14, -15].map(|time| window.add(time, 3, 3)),
            [Ok(Added::Stored), Ok(Added::Late)]
        );
        assert_eq!(entries(&window), [(-14, 3, 3), (-7, 2, 2)]);
        assert_eq!(window.add(i64::MAX, 4, 4).unwrap(), Added::Stored);
        assert_eq!(window.add(i64::MIN, 5, 5), Ok(Added::Late));
        assert_eq!((entries(&window), window.late()), (vec![(i64::MAX, 4, 4)], 2));
        assert_eq!(window.span(), Some(i64::MAX - 7..=i64::MAX));
        window.clear();
        assert_eq!((window.is_empty(), window.late(), window.span()), (true, 0, None));
    }
}

#[test]
fn empty_slides_cost_nothing() {
    for options in configurations() {
        let mut window = Window::new(i64::MAX, 1, &options).unwrap();
        for time in [i64::MIN, -5, 1 << 62, 7] {
            assert_eq!(window.add(time, 0, 1).unwrap(), Added::Stored);
        }
        assert_eq!(entries(&window), [(-5, 0, 1), (7, 0, 1), (1 << 62, 0, 1)]);
    }
}

#[test]
fn slides_made_in_the_worst_order_keep_apart() {
    for slides in 1..=9 {
        let mut window = Window::new(slides, 1, &replacing().expiry(Expiry::Incremental)).unwrap();
        for jump in 1..40 {
            let newest = jump << 32;
            for time in (newest - slides + 1..=newest).rev().chain(newest + 1..=newest + slides) {
                assert_eq!(window.add(time, 0, time as u64).unwrap(), Added::Stored);
                window.validate();
                assert!(entries(&window).iter().all(|&(time, _, value)| value == time as u64));
            }
        }
    }
}

#[test]
fn only_incremental_expiry_narrows_the_key() {
    for expiry in EXPIRIES {
        let mut window = Window::new(6, 1, &replacing().expiry(expiry)).unwrap();
        assert_eq!(window.add(0, (1 << 60) - 1, 1).unwrap(), Added::Stored);
        match window.add(1, 1 << 60, 2) {
            Ok(_) => assert_ne!(expiry, Expiry::Incremental),
            Err(error) => {
                assert_eq!((expiry, error.kind()), (Expiry::Incremental, ErrorKind::Argument));
                assert!(error.to_string().contains("wider than the 60 bits"));
                assert_eq!((window.count(.., 1 << 60..), window.span()), (0, Some(-5..=0)));
            }
        }
    }
}

#[test]
fn memory_stays_flat_and_goes_back() {
    let run = |window: &mut Window, times: std::ops::Range<i64>| {
        let peaks = times.map(|time| {
            (0..50).for_each(|key| _ = window.add(time, time as u64 * 9 + key / 2, key).unwrap());
            window.bytes()
        });
        peaks.max().unwrap()
    };
    let mean = |options: Options<'static>| options.combine(Combine::Mean);
    // The margins are for a helper thread's longest backlog: eight slides, or 64 pieces.
    let kept = EXPIRIES
        .map(|it| (Options::new().expiry(it), if it == Expiry::Background { 20.0 } else { 1.25 }));
    for (options, margin) in configurations().map(|it| (mean(it), 1.75)).chain(kept) {
        let mut window = Window::new(20, 1, &options).unwrap();
        let empty = window.bytes();
        let early = run(&mut window, 0..200);
        assert!((run(&mut window, 200..10_000) as f64) < early as f64 * margin, "{options:?}");
        window.advance(1_000_000_000);
        // An addition waits for the helper thread before it gives up.
        assert!(with_allocations(0, || window.add(1_000_000_000, 0, 0)).0.is_err());
        assert!(window.bytes() < empty + early / 50, "{options:?}");
    }
}

#[test]
fn a_full_window_takes_data_again_as_time_passes() {
    for options in configurations() {
        let mut window = Window::new(1, 1, &options.max_bytes(100_000)).unwrap();
        let mut fill = |time| {
            let (stored, error) =
                (0..).find_map(|key| Some((key, window.add(time, key, 0).err()?))).unwrap();
            assert_eq!((error.kind(), window.len()), (ErrorKind::Limit, stored));
            assert!(window.bytes() <= 100_000);
            stored
        };
        assert!((0..20).all(|time| fill(time) > 1500));
    }
}

#[test]
fn each_stored_value_is_released_once() {
    let combines = |expiry| [Combine::Keep, Combine::Replace].map(|combine| (expiry, combine));
    for (expiry, combine) in EXPIRIES.into_iter().flat_map(combines) {
        let released = Arc::new(Mutex::new(Vec::new()));
        let (log, caller) = (released.clone(), thread::current().id());
        let mut window =
            Window::new(3, 1, &Options::new().expiry(expiry).combine(combine)).unwrap();
        let release =
            move |value| log.lock().unwrap().push((value, thread::current().id() != caller));
        window.set_destructor(Box::new(release)).unwrap();

        let (mut random, mut stored) = (fastrand::Rng::with_seed(4), Vec::new());
        for value in 0..5000 {
            let (time, key) = (value as i64 / 250 - random.i64(0..5), random.u64(..40));
            let outcome = with_allocations(random.usize(..32), || window.add(time, key, value)).0;
            stored.extend((outcome == Ok(Added::Stored)).then_some(value));
        }
        drop(window);

        let mut released = released.lock().unwrap();
        released.sort();
        assert!(released.iter().map(|release| release.0).eq(stored));
        assert_eq!(released.iter().any(|release| release.1), expiry == Expiry::Background);
    }
}

#[test]
fn creation_survives_each_allocation_failing() {
    for options in configurations() {
        for allowed in 0.. {
            match with_allocations(allowed, || Window::new(4, 2, &options)) {
                (Ok(_), false) => break,
                (Ok(_), true) => panic!("a failed allocation went unnoticed"),
                (Err(error), _) => assert_eq!(error.kind(), ErrorKind::NoMemory),
            }
        }
    }
}

#[test]
fn a_typed_window_takes_and_gives_numbers() {
    let mut window =
        TypedWindow::<i64, f64>::new(20, 10, &Options::new().combine(Combine::Sum)).unwrap();
    for (time, key, value) in [(0, 3, 1.0), (1, -2, -0.5), (2, -2, -2.0), (15, -7, 8.0)] {
        assert_eq!(window.add(time, key, value), Ok(Added::Stored));
    }
    assert_eq!(format!("{:?}", window.iter()), "[(0, -2, -2.5), (0, 3, 1.0), (10, -7, 8.0)]");
    assert!(window.range(..10, ..0).eq([(0, -2, -2.5)]));
    assert_eq!(window.stats(.., ..0, Wanted::Totals).sum(), Ok(Number::F64(5.5)));
    let by_slide = window.stats_by_slide(.., -2.., Wanted::Totals);
    assert!(by_slide.map(|(time, stats)| (time, stats.mean())).eq([(0, Some(-0.75))]));
    assert_eq!((window.count(.., -7..3), window.len()), (2, 3));

    window.advance(20);
    assert_eq!(window.add(9, 0, 0.0), Ok(Added::Late));
    assert_eq!((window.late(), window.span(), window.len()), (1, Some(10..=29), 1));
    window.clear();
    assert!(window.is_empty());
}

#[test]
fn a_typed_window_refuses_options_that_do_not_suit_its_types() {
    let refusal = |options| TypedWindow::<i64, i64>::new(20, 10, &options).unwrap_err().kind();
    assert_eq!(refusal(Options::new().combine(Combine::Mean)), ErrorKind::Type);
    assert_eq!(refusal(Options::new().combine(Combine::Count)), ErrorKind::Type);
    assert_eq!(refusal(Options::new().value_type(ValueType::F64)), ErrorKind::Type);
    assert_eq!(refusal(replacing().expiry(Expiry::Incremental)), ErrorKind::Unsupported);
}

#[test]
fn only_u64_keys_have_groups() {
    let top = Top::highest(1, Statistic::Count).group_bits(60);
    let window = TypedWindow::<f64, u64>::new(20, 10, &Options::new()).unwrap();
    let refusal = window.top(.., .., top, Wanted::Totals).err().map(|error| error.kind());
    assert_eq!(refusal, Some(ErrorKind::Argument));
}

#[test]
fn every_window_tells_its_duration_and_slide() {
    let typed = TypedWindow::<i64, f64>::new(20, 10, &Options::new()).unwrap();
    let strings = StringWindow::new(30, 5, &Options::new()).unwrap();
    assert_eq!(
        [typed.duration(), typed.slide(), strings.duration(), strings.slide()],
        [20, 10, 30, 5]
    );
}
