//! Windows in every configuration against the model, on streams with disorder, gaps and strays.

use fastrand::Rng;
use streamdex::ordered::engine_names;
use streamdex::testing::{with_allocations, with_scalar};
use streamdex::window::{Added, Combine, Expiry, Options, Window};
use streamdex::{ErrorKind, ValueType, Wanted};

use crate::model::{COMBINES, EXPIRIES, Model, SLIDE, SLIDES, check, draw, real};

/// Makes an addition with each of its allocations failing in turn, and then with none.
fn add_starved(window: &mut Window, model: &Model, time: i64, key: u64, value: u64) -> Added {
    for allowed in 0.. {
        match with_allocations(allowed, || window.add(time, key, value)).0 {
            Ok(added) => return added,
            Err(error) => assert_eq!(error.kind(), ErrorKind::NoMemory),
        }
        check(window, model, i64::MIN..=i64::MAX, 0..=u64::MAX);
    }
    unreachable!()
}

fn exercise(options: Options, combine: Combine, value_type: ValueType, seed: u64) {
    let advance_only = seed % 5 == 4;
    let options = options.combine(combine).value_type(value_type).advance_only(advance_only);
    let mut window = Window::new(SLIDE * SLIDES, SLIDE, &options).unwrap();
    let mut model = Model::new(SLIDE * SLIDES, SLIDE, combine, advance_only);
    let (mut random, mut now) = (Rng::with_seed(seed), -60);
    for _ in 0..120 {
        now += if random.u8(..30) == 0 { SLIDE << random.u32(1..33) } else { random.i64(..) & 3 };
        let event = |random: &mut Rng, model: &Model| {
            let delay = if random.u8(..4) == 0 { random.i64(0..60) } else { 0 };
            (model.unambiguous(now - delay), random.u64(..64), draw(random, value_type))
        };
        let (time, key, value) = event(&mut random, &model);
        match random.u8(..9) {
            0 => {
                window.advance(time);
                model.advance(time);
            }
            1 => model.stray(&mut window, &mut random),
            2..5 => {
                let batch = (0..key).map(|_| {
                    let (time, key, value) = event(&mut random, &model);
                    (time, key, value.to_bits(), model.add(time, key, real(value)))
                });
                let (times, keys, values, expected): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
                    batch.collect();
                let mut outcomes = vec![Added::Stored; times.len()];
                window.add_batch(&times, &keys, &values, |at| outcomes[at] = Added::Late).unwrap();
                assert_eq!(outcomes, expected);
            }
            _ => {
                let added = add_starved(&mut window, &model, time, key, value.to_bits());
                assert_eq!(added, model.add(time, key, real(value)));
            }
        }
        let high = if random.bool() { random.u64(..70) } else { u64::MAX };
        let times = now - random.i64(0..60)..=now - random.i64(-10..20);
        check(&window, &model, times, random.u64(..40).saturating_sub(10)..=high);
    }
}

#[test]
fn every_combination_matches_the_model() {
    let mut seeds = 0..;
    for combine in COMBINES {
        for value_type in [ValueType::U64, ValueType::I64, ValueType::F64] {
            for (expiry, group_bits) in
                EXPIRIES.into_iter().flat_map(|it| [(it, 0), (it, 3), (it, 64)])
            {
                let options = Options::new().expiry(expiry).group_bits(group_bits);
                let seed = seeds.next().unwrap();
                with_scalar(seed % 2 == 1, || exercise(options, combine, value_type, seed));
            }
        }
    }
}

#[test]
fn every_engine_matches_the_model() {
    for engine in engine_names() {
        for expiry in EXPIRIES {
            let options = Options::new().engine(engine).expiry(expiry);
            exercise(options, Combine::Keep, ValueType::F64, 0);
            exercise(options, Combine::Replace, ValueType::I64, 1);
            exercise(options.group_bits(4), Combine::Mean, ValueType::F64, 2);
            exercise(options, Combine::Mean, ValueType::I64, 3);
        }
    }
}

/// Enough values for many segments, with slides and keys that are few and many.
#[test]
fn long_streams_of_kept_values_match_the_model() {
    let mut random = Rng::with_seed(7);
    let shapes =
        [(3, 3000), (1000, 6)].into_iter().flat_map(|it| [1, 40, 1 << 40].map(|n| (it, n)));
    for (((slides, slide), keys), delay) in shapes.flat_map(|it| [(it, 1), (it, 100), (it, 7000)]) {
        let options = Options::new().value_type(ValueType::F64);
        let mut window = Window::new(slides * slide, slide, &options).unwrap();
        let mut model = Model::new(slides * slide, slide, Combine::Keep, false);
        for now in 0..30_000 {
            let time = model.unambiguous(now / 2 - random.i64(0..delay));
            let (key, value) = (random.u64(..keys), draw(&mut random, ValueType::F64));
            let added = match with_allocations(random.usize(..16), || {
                window.add(time, key, value.to_bits())
            })
            .0
            {
                Ok(added) => added,
                Err(_) => window.add(time, key, value.to_bits()).unwrap(),
            };
            assert_eq!(added, model.add(time, key, real(value)));
            if random.u16(..500) == 0 {
                model.stray(&mut window, &mut random);
            }
            if now % 10_000 == 9_999 {
                let part = now / 2 - random.i64(0..5000)..=now / 2 - random.i64(0..50);
                check(&window, &model, i64::MIN..=i64::MAX, 0..=u64::MAX);
                check(&window, &model, i64::MIN..=i64::MAX, key..=key);
                check(&window, &model, part.clone(), 0..=u64::MAX);
                check(&window, &model, part, keys / 4..=keys / 4 * 3);
            }
        }
    }
}

#[test]
fn sums_of_doubles_round_alike_in_every_engine_and_expiry() {
    for combine in [Combine::Keep, Combine::Replace] {
        let sum = |engine, expiry| {
            let options = Options::new().engine(engine).expiry(expiry).combine(combine);
            let mut window = Window::new(5, 1, &options.value_type(ValueType::F64)).unwrap();
            let mut random = Rng::with_seed(3);
            for time in 0..8000 {
                let (key, value) = (random.u64(..1 << 40), random.f64() * 1e9);
                assert_eq!(window.add(time / 1000, key, value.to_bits()), Ok(Added::Stored));
            }
            window.stats(.., 1 << 30.., Wanted::Totals).sum().unwrap()
        };
        for engine in engine_names() {
            assert_eq!(EXPIRIES.map(|expiry| sum(engine, expiry)), [sum("btree", Expiry::Bulk); 3]);
        }
    }
}
