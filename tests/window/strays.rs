//! Times that leap past the whole window, in error or after a real gap.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use streamdex::window::{Added, Combine, Options, StringWindow, Window};
use streamdex::{ErrorKind, Wanted};

use crate::model::EXPIRIES;

const NOW: i64 = 1_700_000_040;
const WEEKEND: i64 = 2 * 86_400;

fn configurations() -> impl Iterator<Item = Options<'static>> {
    let combines =
        |it| [Combine::Keep, Combine::Sum].map(|by| Options::new().expiry(it).combine(by));
    EXPIRIES.into_iter().flat_map(combines)
}

/// An hour in minutes, with the value 1 at each of some times.
fn hour(options: &Options, times: impl IntoIterator<Item = i64>) -> Window {
    let mut window = Window::new(3600, 60, options).unwrap();
    add_all(&mut window, times);
    window
}

fn add_all(window: &mut Window, times: impl IntoIterator<Item = i64>) {
    times
        .into_iter()
        .for_each(|time| assert_eq!(window.add(time, 0, 1), Ok(Added::Stored), "{time}"));
    window.validate();
}

fn sum(window: &Window) -> u64 {
    window.stats(.., .., Wanted::Totals).sum().unwrap().to_bits()
}

#[test]
fn strays_in_a_row_lose_nothing_wherever_they_come() {
    for options in configurations() {
        for (before, strays) in
            [0, 1, 5, 100].into_iter().flat_map(|it| [(it, 1), (it, 8), (it, 15)])
        {
            for step in [0, 1000, 1 << 40, -(1 << 30)] {
                let mut window = hour(&options, NOW..NOW + before);
                add_all(&mut window, (0..strays).map(|number| NOW * 1000 + number * step));
                add_all(&mut window, [NOW + before]);
                assert_eq!((sum(&window), window.strays()), (before as u64 + 1, strays as u64));
                add_all(&mut window, NOW + before + 1..NOW + 200);
                assert_eq!((sum(&window), window.strays(), window.late()), (200, strays as u64, 0));
                assert_eq!(window.span(), hour(&options, NOW..NOW + 200).span());
            }
        }
    }
}

#[test]
fn strays_that_recur_lose_nothing_and_take_bounded_memory() {
    let clocks: [fn(i64) -> i64; 3] = [|time| time * 1000, |time| time + WEEKEND, |_| i64::MAX];
    for (options, clock) in configurations().flat_map(|it| clocks.map(|clock| (it, clock))) {
        for every in [1, 3, 20] {
            let (mut window, mut clean) = (hour(&options, []), hour(&options, []));
            for time in NOW..NOW + 6000 {
                if time % every == 0 {
                    assert_eq!(window.add(clock(time), time as u64, 1), Ok(Added::Stored));
                }
                [&mut window, &mut clean]
                    .into_iter()
                    .for_each(|it| _ = it.add(time, 0, 1).unwrap());
            }
            assert_eq!((sum(&window), window.strays()), (sum(&clean), 6000 / every as u64));
            assert!(window.bytes() < clean.bytes() + 150_000);
        }
    }
}

#[test]
fn a_stray_that_is_only_just_past_the_window_loses_nothing() {
    for options in configurations() {
        let mut window = hour(&options, (0..60).map(|minute| NOW + 60 * minute));
        add_all(&mut window, [NOW + 7200]);
        add_all(&mut window, (60..80).map(|minute| NOW + 60 * minute));
        assert_eq!((sum(&window), window.strays()), (60, 1));
    }
}

#[test]
fn a_real_gap_is_right_from_its_first_value() {
    for options in configurations() {
        let mut window = hour(&options, NOW..NOW + 1000);
        for count in 1..=16 {
            add_all(&mut window, [NOW + WEEKEND + count]);
            assert_eq!((sum(&window), window.strays()), (count as u64, 0));
        }
        assert_eq!(window.add(NOW + 1000, 0, 1), Ok(Added::Late));
    }
}

#[test]
fn a_straggler_from_before_a_gap_loses_nothing_that_came_after_it() {
    for options in configurations() {
        let mut window = hour(&options, NOW..NOW + 1000);
        add_all(&mut window, [NOW + WEEKEND, NOW + WEEKEND + 1, NOW + 999, NOW + WEEKEND + 2]);
        assert_eq!((sum(&window), window.strays()), (3, 0));
    }
}

#[test]
fn bursts_of_strays_never_outvote_a_clock_that_moves() {
    for (options, good) in configurations().flat_map(|it| [(it, 1), (it, 4)]) {
        let mut window = hour(&options, NOW..NOW + 100);
        for second in NOW + 100..NOW + 1100 {
            add_all(&mut window, (0..8).map(|it| second * 1000 + it).chain(vec![second; good]));
        }
        assert_eq!((sum(&window), window.strays()), (100 + 1000 * good as u64, 8000));
    }
}

#[test]
fn a_late_value_ends_a_run_of_strays() {
    for options in configurations() {
        let mut window = hour(&options, (NOW..NOW + 100).chain([NOW * 1000; 8]));
        assert_eq!(window.add(NOW - 4000, 0, 1), Ok(Added::Late));
        add_all(&mut window, [NOW * 1000; 8].into_iter().chain([NOW + 100]));
        assert_eq!((sum(&window), window.strays()), (101, 16));
    }
}

#[test]
fn a_stuck_clock_among_many_does_not_hold_the_window_back() {
    for options in configurations() {
        let mut window = hour(&options, NOW..NOW + 1000);
        for second in 0..2000 {
            let _ = window.add(if second % 10 == 0 { NOW } else { NOW + WEEKEND + second }, 0, 1);
        }
        assert_eq!((sum(&window), window.strays()), (1800, 0));
        assert_eq!(window.add(NOW, 0, 1), Ok(Added::Late));

        // Here each poll is a leap, and one sensor of the ten always says 0.
        let mut window = hour(&options, []);
        for (poll, sensor) in (0..500).flat_map(|poll| (0..10).map(move |sensor| (poll, sensor))) {
            let _ = window.add(if sensor == 0 { 0 } else { NOW + poll * 7200 }, sensor, 1);
        }
        assert!(sum(&window) == 9 && window.strays() < 1024 && window.late() > 380);
    }
}

#[test]
fn a_watermark_that_trails_a_sparse_stream_makes_no_strays() {
    for options in configurations() {
        let mut window = hour(&options, []);
        for time in (0..100).map(|poll| NOW + poll * 7200) {
            add_all(&mut window, [time]);
            window.advance(time - 11 * 3600);
            assert_eq!((sum(&window), window.strays()), (1, 0));
        }
    }
}

#[test]
fn a_sparse_stream_is_right_and_stays_small() {
    for options in configurations() {
        let mut window = hour(&options, []);
        for day in 0..500 {
            if day % 7 == 3 {
                add_all(&mut window, [i64::MAX - day * 86_400]);
            }
            add_all(&mut window, [NOW + day * 86_400]);
            assert!(window.iter().eq([(NOW + day * 86_400, 0, 1)]) && window.bytes() < 64_000);
        }
        assert_eq!((window.strays(), window.late()), (71, 0));
    }
}

#[test]
fn a_value_is_late_at_once_where_time_came_by_steps() {
    for options in configurations() {
        let mut window = hour(&options, [NOW, NOW + 3000, NOW + 6000]);
        assert_eq!(window.add(NOW, 0, 1), Ok(Added::Late));
        let mut tumbling = Window::new(60, 60, &options).unwrap();
        add_all(&mut tumbling, [59, 60]);
        assert_eq!(tumbling.add(59, 0, 1), Ok(Added::Late));
    }
}

#[test]
fn advancing_is_final() {
    for options in configurations() {
        for leaps_first in [false, true] {
            let mut window =
                hour(&options, (NOW..NOW + 100).chain(leaps_first.then_some(NOW * 1000)));
            window.advance(NOW * 1000);
            assert!((NOW..NOW + 100).all(|time| window.add(time, 0, 1) == Ok(Added::Late)));
            assert_eq!((sum(&window), window.strays()), (leaps_first.into(), 0));
        }
    }
}

#[test]
fn advancing_to_the_true_time_does_not_vouch_for_a_stray() {
    for (options, before) in configurations().flat_map(|it| [(it, 0), (it, 100)]) {
        let mut window = hour(&options, (NOW..NOW + before).chain([NOW * 1000]));
        let span = window.span();
        window.advance(NOW + 200);
        assert_eq!(window.span(), span);
        add_all(&mut window, [NOW + 200]);
        assert_eq!((sum(&window), window.strays()), (before as u64 + 1, 1));
    }
}

#[test]
fn under_advance_only_keys_may_lag_one_another() {
    for options in configurations() {
        let mut window =
            hour(&options.advance_only(true), (0..200).map(|it| NOW + it % 2 * WEEKEND));
        assert_eq!((sum(&window), window.strays(), window.span()), (200, 0, None));
        window.advance(NOW + 3599);
        assert_eq!((sum(&window), window.span()), (200, Some(NOW..=NOW + 3599)));
        window.advance(NOW + 3600);
        assert_eq!((sum(&window), window.add(NOW, 0, 1)), (100, Ok(Added::Late)));
    }
}

#[test]
fn what_is_set_aside_is_reported_and_gives_way_to_the_cap() {
    const CAP: usize = 400_000;
    let fill = |window: &mut Window, start: i64, in_a_second: i64| {
        let mut add = |key| window.add(start + key as i64 / in_a_second, key, 1).err();
        let (stored, error) = (0..).find_map(|key| Some((key, add(key)?))).unwrap();
        assert!(error.kind() == ErrorKind::Limit && window.bytes() <= CAP && sum(window) == stored);
        stored
    };
    for options in configurations() {
        let mut window = hour(&options, NOW..NOW + 3000);
        let before = window.bytes();
        add_all(&mut window, [NOW + WEEKEND]);
        assert!(window.bytes() >= before);

        for in_a_second in [20, i64::MAX] {
            let mut window = hour(&options.max_bytes(CAP), []);
            let stored = fill(&mut window, NOW, in_a_second);
            assert!(fill(&mut window, NOW + WEEKEND, in_a_second) > stored * 3 / 4);

            let (stored, now) = (sum(&window), *window.span().unwrap().end());
            add_all(&mut window, [NOW * 1000; 8]);
            let added = u64::from(window.add(now, 0, 1).is_ok());
            assert_eq!((sum(&window), window.strays()), (stored + added, 8));
        }
    }
}

#[test]
fn strays_that_recur_cost_a_full_window_nothing() {
    for (options, cap) in configurations().flat_map(|it| [(it, 64_000), (it, 400_000)]) {
        let mut window = hour(&options.max_bytes(cap), []);
        let mut add = |time, key| u64::from(window.add(time, key, 1) == Ok(Added::Stored));
        let mut stored: u64 = (0..30_000).map(|key| add(NOW + key as i64 / 20_000, key)).sum();
        for stray in 0..2000 {
            assert_eq!(add(NOW * 1000 + stray as i64, stray), 1, "{options:?}");
            stored += (0..5).map(|it| add(NOW + 1, 30_000 + 5 * stray + it)).sum::<u64>();
        }
        assert_eq!((sum(&window), window.strays(), window.late()), (stored, 2000, 0));
        assert!(window.bytes() <= cap);
    }
}

#[test]
fn strays_that_need_all_of_a_cap_do_not_make_the_stream_late() {
    let mut window = StringWindow::new(60, 60, &Options::new().max_bytes(150_000)).unwrap();
    assert!((0..20).all(|_| window.add(0, &[b'a'; 50_000], 1) == Ok(Added::Stored)));
    assert_eq!(window.add(NOW, &[b'b'; 50_000], 1), Ok(Added::Stored));
    assert_eq!((window.add(1, b"c", 1), window.strays()), (Ok(Added::Stored), 1));
}

/// No stream could be sensibly read in these times, but no value may be lost track of.
#[test]
fn any_times_at_all_keep_the_books_straight() {
    let mut random = Rng::with_seed(5);
    for (expiry, round) in EXPIRIES.into_iter().flat_map(|it| (0..60).map(move |round| (it, round)))
    {
        let combine = if round % 2 == 0 { Combine::Keep } else { Combine::Replace };
        let cap = if round % 3 == 0 { 30_000 } else { usize::MAX };
        let options = Options::new().expiry(expiry).combine(combine).max_bytes(cap);
        let mut window = Window::new(random.i64(1..6) * 3, 3, &options).unwrap();
        let (released, mut stored) = (Arc::new(Mutex::new(Vec::new())), BTreeMap::new());
        let log = released.clone();
        window.set_destructor(Box::new(move |value| log.lock().unwrap().push(value))).unwrap();
        let (reach, mut final_time) = (4 << random.u8(..8), i64::MIN);
        for value in 0..1500 {
            let near = value as i64 + random.i64(-reach..reach);
            let time = [i64::MIN, i64::MAX].get(random.usize(..40)).map_or(near, |&end| end);
            if random.u8(..100) == 0 && time == near {
                window.advance(time);
                final_time = final_time.max(time);
            } else if window.add(time, value, value) == Ok(Added::Stored) {
                stored.insert(value, time);
                assert_eq!(window.count(time..=time, value..=value), 1);
            }
            window.validate();
            let span = window.span().unwrap_or(i64::MIN..=i64::MIN);
            assert!(*span.end() >= final_time);
            assert!(window.iter().all(|(_, _, value)| span.contains(&stored[&value])));
        }
        drop(window);
        released.lock().unwrap().sort();
        assert!(released.lock().unwrap().iter().eq(stored.keys()));
    }
}

#[test]
fn a_sum_that_overflows_does_not_break_the_run_after_a_leap() {
    let mut window = hour(&Options::new().combine(Combine::Sum), []);
    window.advance(NOW);
    assert_eq!(window.add(NOW, 7, u64::MAX), Ok(Added::Stored));
    add_all(&mut window, [NOW + WEEKEND; 15]);
    assert_eq!(window.add(NOW, 7, 1).unwrap_err().kind(), ErrorKind::Limit);
    add_all(&mut window, [NOW + WEEKEND]);
    assert_eq!(window.add(NOW, 8, 1), Ok(Added::Late));
}
