//! Statistics of doubles that overflow, or that cancel as infinities, by every route to a statistic.

use fastrand::Rng;
use streamdex::ordered::{self, OrderedIndex, engine_names};
use streamdex::strings::{self, StringIndex};
use streamdex::testing::with_scalar;
use streamdex::window::{self, Combine, Expiry, Window};
use streamdex::{Number, Stats, ValueType, Wanted};

const INFINITY: f64 = f64::INFINITY;

fn ordered_indexes() -> impl Iterator<Item = OrderedIndex> {
    let options = ordered::Options::new().value_type(ValueType::F64);
    let each = engine_names().map(move |engine| options.engine(engine));
    each.chain([options.summaries(true)]).flat_map(|options| {
        [false, true].map(|scalar| with_scalar(scalar, || OrderedIndex::new(&options).unwrap()))
    })
}

fn string_index() -> StringIndex {
    StringIndex::new(&strings::Options::new().value_type(ValueType::F64)).unwrap()
}

fn windows(combine: Combine) -> impl Iterator<Item = Window> {
    let options = window::Options::new().value_type(ValueType::F64).combine(combine);
    [Expiry::Bulk, Expiry::Incremental, Expiry::Background].into_iter().flat_map(move |expiry| {
        [0, 2, 32].map(|bits| Window::new(4, 1, &options.expiry(expiry).group_bits(bits)).unwrap())
    })
}

/// The statistics of values under keys of their own, from every kind of handle.
fn every_answer(values: &[f64]) -> Vec<Stats> {
    let entries = || (0..).zip(values.iter().map(|value| value.to_bits()));
    let mut answers = Vec::new();
    for mut index in ordered_indexes() {
        entries().for_each(|(key, value)| index.insert(key, value).unwrap());
        answers.push(index.stats(.., Wanted::All));
    }
    let mut index = string_index();
    entries().for_each(|(key, value)| index.insert(&u64::to_be_bytes(key), value).unwrap());
    answers.push(index.stats(.., Wanted::All));
    for slides in [1, 4] {
        for mut window in windows(Combine::Keep).chain(windows(Combine::Replace)) {
            entries()
                .for_each(|(key, value)| _ = window.add(key as i64 % slides, key, value).unwrap());
            answers.push(window.stats(.., .., Wanted::All));
        }
    }
    answers
}

/// The means of values that are added under one key.
fn combined_means(values: &[f64]) -> impl Iterator<Item = f64> {
    windows(Combine::Mean).map(|mut window| {
        values.iter().for_each(|value| _ = window.add(0, 0, value.to_bits()).unwrap());
        window.stats(.., .., Wanted::Totals).mean().unwrap()
    })
}

fn real(number: Number) -> f64 {
    f64::from_bits(number.to_bits())
}

#[track_caller]
fn check(values: &[f64], sum: f64, mean: f64) {
    for stats in every_answer(values) {
        assert_eq!((real(stats.sum().unwrap()), stats.mean()), (sum, Some(mean)));
    }
    combined_means(values).for_each(|combined| assert_eq!(combined, mean));
}

#[track_caller]
fn check_undefined(stats: Stats, count: u64) {
    let [sum, min, max] = [stats.sum().ok(), stats.min(), stats.max()].map(|it| real(it.unwrap()));
    let figures = [sum, min, max, stats.mean().unwrap()];
    assert!(stats.count() == count && figures.iter().all(|it| it.is_nan()), "{stats:?}");
}

#[test]
fn a_mean_is_right_where_the_sum_overflows() {
    check(&[1.5e308, 1.5e308], INFINITY, 1.5e308);
    check(&[-1.5e308, f64::NAN, -1.5e308], -INFINITY, -1.5e308);
    check(&[2_f64.powi(1023); 1000], INFINITY, 2_f64.powi(1023));
    for count in 2..40 {
        let values = vec![f64::MAX; count];
        let means = every_answer(&values).into_iter().map(|stats| stats.mean().unwrap());
        for mean in means.chain(combined_means(&values)) {
            assert!((f64::MAX * (1.0 - 1e-14)..=f64::MAX).contains(&mean), "{mean} of {count}");
        }
    }
}

#[test]
fn an_overflow_on_the_way_leaves_no_trace() {
    let huge = 2_f64.powi(1023);
    check(&[huge, huge, huge, -huge, -huge], huge, huge / 5.0);
    check(&[[huge; 64], [-huge; 64]].concat(), 0.0, 0.0);
    check(&[-huge, -huge, -huge, INFINITY], INFINITY, INFINITY);
}

#[test]
fn huge_values_give_the_scaled_mean_of_small_ones() {
    let (mut random, scale) = (Rng::with_seed(1), 2_f64.powi(1014));
    for _ in 0..20 {
        let small = Vec::from_iter((0..random.u8(1..)).map(|_| f64::from(random.i16(-900..1000))));
        let (sum, count) = (small.iter().sum::<f64>(), small.len() as f64);
        check(&Vec::from_iter(small.iter().map(|it| it * scale)), sum * scale, sum / count * scale);
    }
}

#[test]
fn opposite_infinities_under_one_key_are_not_a_missing_value() {
    let added = [(1, INFINITY), (1, -INFINITY), (1, f64::NAN), (1, 3.0), (2, 5.0), (3, f64::NAN)];
    let added = added.map(|(key, value)| (key, value.to_bits()));
    for mut window in windows(Combine::Sum).chain(windows(Combine::Mean)) {
        added.iter().for_each(|&(key, value)| _ = window.add(0, key, value).unwrap());
        check_undefined(window.stats(.., .., Wanted::All), 2);
        check_undefined(window.stats_by_slide(.., 1..=1, Wanted::All).next().unwrap().1, 1);
        assert_eq!(window.stats(.., 2.., Wanted::All).mean(), Some(5.0));
    }
    for mut index in ordered_indexes() {
        added.iter().for_each(|&(key, value)| _ = index.add(key, value).unwrap());
        check_undefined(index.stats(.., Wanted::All), 2);
        index.validate();
        assert!(index.delete(1));
        assert_eq!(index.stats(.., Wanted::All).mean(), Some(5.0));
    }
    let mut index = string_index();
    added.iter().for_each(|&(key, value)| _ = index.add(&key.to_be_bytes(), value).unwrap());
    check_undefined(index.stats(.., Wanted::All), 2);
}

#[test]
fn a_computed_nan_counts_wherever_it_is_stored() {
    let computed = real(every_answer(&[INFINITY, -INFINITY, 5.0])[0].sum().unwrap());
    for values in [[1.0, computed, f64::NAN], [f64::NAN, -computed, 1.0]] {
        every_answer(&values).into_iter().for_each(|stats| check_undefined(stats, 2));
    }
    for combine in [Combine::Sum, Combine::Min, Combine::Max, Combine::Mean] {
        let orders = [[1.0, computed], [computed, 1.0]].into_iter().cycle();
        for (mut window, values) in windows(combine).zip(orders) {
            values.iter().for_each(|value| _ = window.add(0, 0, value.to_bits()).unwrap());
            check_undefined(window.stats(.., .., Wanted::All), 1);
        }
    }
}

#[test]
fn a_replaced_computed_nan_leaves_no_trace() {
    let computed = every_answer(&[INFINITY, -INFINITY])[0].sum().unwrap().to_bits();
    for mut window in windows(Combine::Replace) {
        [computed, 2_f64.to_bits()].into_iter().for_each(|it| _ = window.add(0, 0, it).unwrap());
        let stats = window.stats(.., .., Wanted::All);
        assert_eq!([stats.sum().ok(), stats.min(), stats.max()], [Some(Number::F64(2.0)); 3]);
    }
}
