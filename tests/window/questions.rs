//! Variance, quantiles and top keys, on values that are hard for them.

use streamdex::ordered::{self, OrderedIndex, engine_names};
use streamdex::strings::{self, StringIndex};
use streamdex::window::{Added, Options, Top, TypedWindow};
use streamdex::{ErrorKind, Numeric, Statistic, Stats, Wanted};

fn window_of<V: Numeric>(entries: impl IntoIterator<Item = (u64, V)>) -> TypedWindow<u64, V> {
    let mut window = TypedWindow::new(60, 1, &Options::new()).unwrap();
    for (key, value) in entries {
        assert_eq!(window.add(0, key, value), Ok(Added::Stored));
    }
    window
}

fn one_key<V: Numeric>(values: &[V]) -> TypedWindow<u64, V> {
    window_of(values.iter().map(|&value| (0, value)))
}

/// The statistics of some values, from every call that gives a variance.
fn every_answer<V: Numeric>(values: &[V]) -> Vec<Stats> {
    let (window, wanted) = (one_key(values), Wanted::Variance);
    let mut answers = vec![window.stats(.., .., wanted)];
    answers.extend(window.stats_by_slide(.., .., wanted).map(|it| it.1));
    answers.extend(window.stats_by_key(.., .., wanted).unwrap().map(|it| it.1));
    answers
        .extend(window.top(.., .., Top::lowest(1, Statistic::Sum), wanted).unwrap().map(|it| it.1));
    let each = engine_names().map(|engine| ordered::Options::new().engine(engine));
    for options in each.chain([ordered::Options::new().summaries(true)]) {
        let mut index = OrderedIndex::<u64, V>::typed(&options).unwrap();
        (0..).zip(values).for_each(|(key, &value)| index.insert(key, value).unwrap());
        answers.push(index.stats(.., wanted));
    }
    let mut index = StringIndex::<V>::typed(&strings::Options::new()).unwrap();
    (0_u32..)
        .zip(values)
        .for_each(|(key, &value)| index.insert(&key.to_be_bytes(), value).unwrap());
    answers.push(index.stats(.., wanted));
    answers
}

#[track_caller]
fn check_deviation<V: Numeric>(values: &[V], expected: f64) {
    for stats in every_answer(values) {
        let found = stats.standard_deviation().unwrap();
        assert!((found - expected).abs() <= expected * 1e-13, "{found} is not {expected}");
    }
}

#[test]
fn the_variance_of_large_close_values_is_right() {
    assert!(every_answer(&[1e9 - 3.0, 1e9, 1e9 + 3.0]).iter().all(|it| it.variance() == Some(9.0)));
    check_deviation(&[1e15 + 3.0, 1e15 - 3.0].repeat(500), (9000.0_f64 / 999.0).sqrt());
    check_deviation(&[u64::MAX, u64::MAX - 3, u64::MAX - 6], 3.0);
    check_deviation(&[i64::MIN, i64::MIN + 3, i64::MIN + 6], 3.0);
    check_deviation(&[[4_u64].as_slice(), &[5; 9999]].concat(), 0.01);
    check_deviation(&[0.1; 1000], 0.0);
}

#[test]
fn the_standard_deviation_is_right_at_the_ends_of_the_range() {
    check_deviation(&[-1e308, 0.0, 1e308], 1e308);
    check_deviation(&[1e-300, 2e-300, 3e-300], 1e-300);
    check_deviation(&[i64::MIN, 0, i64::MAX], 2_f64.powi(63));
    assert!(every_answer(&[-1e200, 1e200]).iter().all(|it| it.variance() == Some(f64::INFINITY)));
}

#[test]
fn a_variance_needs_two_finite_values() {
    check_deviation(&[1.0, f64::NAN, 2.0, 3.0], 1.0);
    assert!(every_answer(&[7.0, f64::NAN]).iter().all(|stats| stats.variance().is_none()));
    for infinities in [[1.0, f64::INFINITY], [f64::NEG_INFINITY, f64::INFINITY]] {
        assert!(every_answer(&infinities).iter().all(|stats| stats.variance().unwrap().is_nan()));
    }
    assert_eq!(one_key(&[1.0, 2.0]).stats(.., .., Wanted::All).variance(), None);
}

#[test]
fn quantiles_are_those_of_numpy() {
    // From numpy.quantile([15, -20, 35, 40, 50.5], fractions).
    let fractions = [0.0, 1.0, 0.5, 0.4, 0.05, 0.99];
    let expected = [-20.0, 50.5, 35.0, 27.0, -13.0, 50.08];
    let window = one_key(&[15.0, -20.0, f64::NAN, 35.0, 40.0, 50.5]);
    assert_eq!(window.quantiles(.., .., fractions), Ok(Some(expected)));
    assert_eq!(window.quantiles(.., .., fractions.repeat(3)), Ok(Some(expected.repeat(3))));
    assert_eq!(one_key(&[-3_i64, 2]).quantiles(.., .., [0.5]), Ok(Some([-0.5])));
    assert_eq!(window.quantiles(1.., .., [0.5]), Ok(None));
    assert_eq!(one_key(&[f64::NAN]).quantiles(.., .., [0.5]), Ok(None));
}

#[test]
fn quantiles_of_extreme_values_are_not_nan() {
    let window = one_key(&[f64::MIN, f64::MAX, f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY]);
    let expected = [f64::NEG_INFINITY, f64::MIN, 0.0, f64::MAX, f64::INFINITY, f64::INFINITY];
    assert_eq!(window.quantiles(.., .., [0.1, 0.25, 0.375, 0.5, 0.9, 1.0]), Ok(Some(expected)));
}

#[test]
fn a_fraction_outside_0_to_1_is_refused() {
    for fraction in [-0.1, 95.0, f64::NAN] {
        let error = one_key::<u64>(&[]).quantiles(.., .., [0.5, fraction]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Argument);
        assert!(error.to_string().starts_with(&format!("fraction 1 is {fraction}")));
    }
}

#[test]
fn keys_rank_by_each_statistic() {
    let window = window_of([(1, -9_i64), (1, 20), (2, 7), (3, 4), (3, 4), (3, 4), (4, 7)]);
    let keys =
        |top| Vec::from_iter(window.top(.., .., top, Wanted::Totals).unwrap().map(|it| it.0));
    assert_eq!(keys(Top::highest(9, Statistic::Count)), [3, 1, 2, 4]);
    assert_eq!(keys(Top::highest(2, Statistic::Sum)), [3, 1]);
    assert_eq!(keys(Top::highest(3, Statistic::Mean)), [2, 4, 1]);
    assert_eq!(keys(Top::lowest(2, Statistic::Min)), [1, 3]);
    assert_eq!(keys(Top::lowest(3, Statistic::Max)), [3, 2, 4]);
    assert_eq!(keys(Top::highest(1, Statistic::Sum).group_bits(1)), [2]);
    assert_eq!(keys(Top::highest(0, Statistic::Sum)), []);

    let huge = window_of([(1, u64::MAX), (1, 1), (2, u64::MAX), (2, 2)]);
    let top = huge.top(.., .., Top::highest(1, Statistic::Sum), Wanted::Totals);
    assert_eq!(top.unwrap().next().unwrap().0, 2);
}
