//! A window that is saved and loaded again and again, beside one that never is.

use fastrand::Rng;
use streamdex::ordered::engine_names;
use streamdex::window::{Combine, Expiry, Options, StringWindow, Window};
use streamdex::{ValueType, Wanted};

use crate::reloaded;
use crate::samples::COMBINATIONS;

/// Values are compared bit for bit.
pub fn assert_same(loaded: &Window, other: &Window) {
    loaded.validate();
    let state = |it: &Window| {
        (it.span(), it.late(), it.strays(), it.duration(), it.slide(), it.value_type())
    };
    assert_eq!(state(loaded), state(other));
    assert!(loaded.iter().eq(other.iter()));
}

/// Times from a few clocks, which take turns, stick, leap and come late.
struct Stream {
    random: Rng,
    clocks: [i64; 3],
    weights: [u8; 2],
}

impl Stream {
    fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), clocks: [-50, 1 << 20, 1 << 40], weights: [0; 2] }
    }

    fn next(&mut self) -> (i64, u64, u64) {
        let random = &mut self.random;
        if random.u16(..400) == 0 {
            self.weights =
                random.choice([[0, 0], [0, 0], [3, 1], [75, 75], [50, 20], [100, 0]]).unwrap();
        }
        let draw = random.u8(..100);
        let clock = &mut self.clocks[self.weights.iter().filter(|&&weight| draw < weight).count()];
        *clock +=
            if random.u16(..700) == 0 { random.i64(0..500) } else { (random.u8(..8) == 0).into() };
        let time = *clock - if random.u8(..10) == 0 { random.i64(0..60) } else { 0 };
        let value = match random.u8(..100) {
            0 => random
                .choice([f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, 1e300, -0.0])
                .unwrap(),
            _ => random.f64() * 100.0,
        };
        (time, random.u64(..6), value.to_bits())
    }
}

fn any_layout(random: &mut Rng) -> Options<'static> {
    let expiry = random.choice([Expiry::Bulk, Expiry::Incremental, Expiry::Background]).unwrap();
    Options::new().engine(random.choice(Vec::from_iter(engine_names())).unwrap()).expiry(expiry)
}

#[test]
fn it_goes_on_as_it_would_have() {
    for (seed, (_, combine)) in (0..21).zip(COMBINATIONS.iter().cycle()) {
        let options = Options::new().value_type(ValueType::F64).combine(*combine);
        let options = options.group_bits(seed as u32 % 2).advance_only(seed % 10 == 9);
        let [mut restarted, mut steady] = [(); 2].map(|()| Window::new(40, 10, &options).unwrap());
        let mut stream = Stream::new(seed);
        for step in 0..6000 {
            if step < 40 || stream.random.u8(..60) == 0 {
                assert_same(&restarted, &steady);
                restarted = reloaded(&restarted, &any_layout(&mut stream.random)).unwrap();
                assert_same(&restarted, &steady);
            }
            let (time, key, value) = stream.next();
            if stream.random.u16(..if seed % 10 == 9 { 50 } else { 3000 }) == 0 {
                [&mut restarted, &mut steady]
                    .into_iter()
                    .for_each(|it| it.advance(stream.clocks[0]));
            }
            assert_eq!(restarted.add(time, key, value), steady.add(time, key, value));
            assert_eq!((restarted.span(), restarted.strays()), (steady.span(), steady.strays()));
        }
    }
}

#[test]
fn so_do_means_of_integers_of_any_size_and_number() {
    let mut random = Rng::with_seed(1);
    for value_type in [ValueType::U64, ValueType::I64] {
        let options = Options::new().value_type(value_type).combine(Combine::Mean);
        let [mut restarted, mut steady] = [(); 2].map(|()| Window::new(1, 1, &options).unwrap());
        for _ in 0..20 {
            for key in 0..64 {
                let value = (random.i64(..) >> key) as u64;
                assert_eq!(restarted.add(0, key, value), steady.add(0, key, value));
            }
            restarted = reloaded(&restarted, &any_layout(&mut random)).unwrap();
            assert_same(&restarted, &steady);
        }
    }
}

#[test]
fn so_does_a_long_dispute_between_two_clocks() {
    let [mut restarted, mut steady] =
        [(); 2].map(|()| Window::new(40, 10, &Options::new()).unwrap());
    for step in 0..4000 {
        if step % 97 == 0 {
            restarted = reloaded(&restarted, &Options::new()).unwrap();
        }
        // The earlier clock is followed at first, is outvoted, and at last sticks.
        let time = if step < 20 || step % 5 == 0 { step.min(1500) / 100 } else { 9000 + step };
        assert_eq!(restarted.add(time, 0, 1), steady.add(time, 0, 1));
        assert_eq!((restarted.span(), restarted.strays()), (steady.span(), steady.strays()));
    }
    assert!(steady.late() > 0);
}

#[test]
fn so_does_one_of_strings() {
    for (seed, combine) in [Combine::Keep, Combine::Mean].into_iter().enumerate() {
        let options = Options::new().combine(combine);
        let [mut restarted, mut steady] =
            [(); 2].map(|()| StringWindow::<f64>::typed(40, 10, &options).unwrap());
        let mut stream = Stream::new(seed as u64);
        for step in 0..4000 {
            let (time, key, value) = stream.next();
            let (key, value) = (format!("host {}", key + step / 300), f64::from_bits(value));
            assert_eq!(
                restarted.add(time, key.as_bytes(), value),
                steady.add(time, key.as_bytes(), value)
            );
            if step % 50 == 0 {
                restarted = reloaded(&restarted, &any_layout(&mut stream.random)).unwrap();
                restarted.validate();
                let entries = |it: &StringWindow<f64>| format!("{:?}", Vec::from_iter(it.iter()));
                assert_eq!(entries(&restarted), entries(&steady));
            }
        }
    }
}

#[test]
fn values_of_one_time_and_key_keep_their_order_across_segments() {
    let mut window = Window::new(4000, 10, &Options::new()).unwrap();
    let mut random = Rng::with_seed(1);
    for n in 0..100_000 {
        let _ = window.add(n / 20 - random.i64(0..300), random.u64(..2), n as u64).unwrap();
    }
    let loaded: Window = reloaded(&window, &Options::new()).unwrap();
    assert_same(&loaded, &window);
    assert_eq!(
        loaded.stats(.., 1..=1, Wanted::Totals).sum(),
        window.stats(.., 1..=1, Wanted::Totals).sum()
    );
}

#[test]
fn a_window_that_is_at_its_cap_loads_under_the_same() {
    for combine in [Combine::Keep, Combine::Sum, Combine::Mean] {
        for cap in [20_000, 100_000, 700_000, 3_000_000] {
            let options = Options::new().combine(combine).max_bytes(cap);
            let mut window = Window::new(cap as i64, cap as i64 / 20, &options).unwrap();
            let (mut random, mut refused) = (Rng::with_seed(1), 0);
            for time in 0..cap as i64 * 2 / 5 {
                refused += window.add(5 * time, random.u64(..cap as u64 / 50), 1).is_err() as u64;
                if time % (cap as i64 / 25) == 0 {
                    let loaded: Window = reloaded(&window, &options).unwrap();
                    assert!(loaded.len() == window.len() && loaded.bytes() <= cap);
                }
            }
            assert!(refused > 0, "{combine:?} under {cap}");
        }
    }
}

#[test]
fn a_small_window_loads_under_the_cap_that_the_manual_advises() {
    let mut random = Rng::with_seed(1);
    for cap in (8_000..30_000).step_by(500) {
        let mut window = StringWindow::new(60, 10, &Options::new().max_bytes(cap)).unwrap();
        let advised = Options::new().max_bytes(cap + cap / 8 + (16 << 10));
        for step in 0..1000 {
            let _ = window.add(step / 10, &random.u8(..).to_be_bytes(), 1);
            if step % 50 == 0 {
                let loaded: StringWindow = reloaded(&window, &advised).unwrap();
                assert_eq!(loaded.len(), window.len());
            }
        }
    }
}
