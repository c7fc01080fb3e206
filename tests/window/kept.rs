//! The default, which keeps every value.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use streamdex::window::{Added, Expiry, Options, Position, Window};
use streamdex::{Number, Wanted};

use crate::model::EXPIRIES;

fn add(window: &mut Window, time: i64, key: u64, value: u64) {
    assert_eq!(window.add(time, key, value), Ok(Added::Stored));
}

/// One page's values, and where the next starts.
fn page<const N: usize>(window: &Window, from: Option<Position>) -> (Vec<u64>, Option<Position>) {
    let mut values = [0; N];
    let page = window.read(.., .., from, (&mut [0; N], &mut [0; N], &mut values));
    (values[..page.len].to_vec(), page.next)
}

#[test]
fn every_value_counts_at_its_own_time() {
    let mut window = Window::new(3600, 60, &Options::new()).unwrap();
    add(&mut window, 7, 1, 10);
    add(&mut window, 5, 1, 20);
    let stats = window.stats(.., 1..=1, Wanted::Totals);
    assert_eq!((stats.count(), stats.sum()), (2, Ok(Number::U64(30))));
    assert!(window.iter().eq([(5, 1, 20), (7, 1, 10)]));
    assert_eq!([window.count(6.., ..), window.count(..5, ..), window.count(6..7, ..)], [1, 0, 0]);
}

#[test]
fn incremental_expiry_takes_any_key() {
    let mut window = Window::new(60, 1, &Options::new().expiry(Expiry::Incremental)).unwrap();
    add(&mut window, 0, u64::MAX, 1);
    assert!(window.iter().eq([(0, u64::MAX, 1)]));
}

#[test]
fn pages_resume_among_values_of_one_time_and_key() {
    for (time, key) in [(5, 9), (i64::MIN, u64::MAX - 3), (i64::MAX, 0)] {
        let mut window = Window::new(10, 10, &Options::new()).unwrap();
        (0..700).for_each(|value| add(&mut window, time, key, value));
        let (mut read, mut from) = page::<7>(&window, None);
        // The values that come meanwhile move those of the log into a segment.
        let mut later = 700..1500;
        while from.is_some() {
            later.by_ref().take(20).for_each(|value| add(&mut window, time, key, value));
            let (values, next) = page::<7>(&window, from);
            assert_eq!(page::<0>(&window, from), (vec![], from));
            (read, from) = ([read, values].concat(), next);
        }
        assert_eq!(read, Vec::from_iter(0..1500));
    }
}

#[test]
fn a_page_goes_on_from_the_oldest_value_if_its_place_has_expired() {
    let mut window = Window::new(2, 1, &Options::new()).unwrap();
    (0..2000).for_each(|value| add(&mut window, value as i64 / 1000, 0, value));
    let (_, next) = page::<3>(&window, None);
    window.advance(2);
    assert_eq!(page::<3>(&window, next).0, [1000, 1001, 1002]);
}

#[test]
fn a_page_does_not_start_again_if_its_place_was_a_stray() {
    let mut window = Window::new(100, 10, &Options::new()).unwrap();
    (0..20).for_each(|number| add(&mut window, number as i64, number, number));
    let (_, next) = page::<1>(&window, None);
    (100..102).for_each(|value| add(&mut window, 99_999, 7, value));
    let (values, next) = page::<1>(&window, next);
    assert!(values == [100] && next.is_some());
    // Enough to discard the strays, and to seal the log that had them.
    (0..400).for_each(|value| add(&mut window, 20, 0, value));
    assert_eq!(page::<1>(&window, next), (vec![], None));
}

#[test]
fn a_page_starts_at_a_key_that_was_hashed_with_the_golden_ratio() {
    let mut window = Window::new(100, 10, &Options::new()).unwrap();
    let key = 0x9e37_79b9_7f4a_7c15 ^ 1;
    add(&mut window, 0, 1, 10);
    add(&mut window, 0, key, 20);
    assert_eq!(page::<2>(&window, Some(Position { time: 0, key })), (vec![20], None));
}

#[test]
fn values_are_released_as_their_slide_expires() {
    for expiry in EXPIRIES {
        let released = Arc::new(AtomicU64::new(0));
        let mut window = Window::new(500, 1, &Options::new().expiry(expiry)).unwrap();
        let count = released.clone();
        window
            .set_destructor(Box::new(move |it| _ = count.fetch_add(it, Ordering::Relaxed)))
            .unwrap();
        for number in 0..20_000 {
            add(&mut window, number as i64 / 10, number % 7, 1);
            let accounted = released.load(Ordering::Relaxed) + window.len();
            assert!(
                accounted == number + 1 || (expiry == Expiry::Background && accounted <= number)
            );
        }
        drop(window);
        assert_eq!(released.load(Ordering::Relaxed), 20_000);
    }
}

#[test]
fn a_value_takes_under_48_bytes() {
    const VALUES: i64 = 86_400;
    let mut random = Rng::with_seed(1);
    for (slide, keys) in [1, 1440].into_iter().flat_map(|it| [(it, 1), (it, 999), (it, u64::MAX)]) {
        let mut window = Window::new(VALUES, slide, &Options::new()).unwrap();
        for time in 0..2 * VALUES {
            add(&mut window, time, random.u64(..keys), 1);
            if time >= VALUES - 1 {
                let each = window.bytes() as f64 / (VALUES - slide + 1 + time % slide) as f64;
                assert!(
                    each < 48.0,
                    "{each} bytes at {time}, with {keys} keys and slides of {slide}"
                );
            }
        }
    }
}

#[test]
fn the_memory_of_a_burst_goes_back_while_a_trickle_goes_on() {
    let mut window = Window::new(100, 1, &Options::new()).unwrap();
    (0..200_000).for_each(|key| add(&mut window, 0, key, 0));
    add(&mut window, 50, 0, 0);
    window.advance(100);
    assert!(window.len() == 1 && window.bytes() < 20_000, "{} bytes", window.bytes());
}

#[test]
fn a_stream_that_fits_its_cap_is_never_refused() {
    let mut window = Window::new(1000, 1, &Options::new().max_bytes(40 * 50_000)).unwrap();
    (0..300_000).for_each(|number| add(&mut window, number as i64 / 50, number % 100, 0));
    assert_eq!(window.len(), 50_000);
}

#[test]
fn a_small_window_goes_on_under_a_small_cap() {
    let mut window = Window::new(10, 1, &Options::new().max_bytes(16_000)).unwrap();
    (0..5000).for_each(|time| add(&mut window, time, time as u64, 0));
}

#[test]
fn values_far_ahead_of_a_watermark_pin_little_memory() {
    let mut window = Window::new(100, 1, &Options::new().advance_only(true)).unwrap();
    for time in 0..400_000 {
        add(&mut window, if time % 200 == 0 { i64::MAX } else { time }, 0, 0);
        window.advance(time);
    }
    assert!(window.len() == 2100 && window.bytes() < 800_000, "{} bytes", window.bytes());
}
