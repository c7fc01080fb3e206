//! A plain model of a window, and a check of every query against it. The fuzz target shares it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fastrand::Rng;
use streamdex::window::{Added, Combine, Expiry, Top, Window};
use streamdex::{Flow, Number, Statistic, Stats, ValueType, Wanted};

pub(crate) const EXPIRIES: [Expiry; 3] = [Expiry::Bulk, Expiry::Incremental, Expiry::Background];
pub(crate) const COMBINES: [Combine; 7] = [
    Combine::Keep,
    Combine::Replace,
    Combine::Sum,
    Combine::Min,
    Combine::Max,
    Combine::Count,
    Combine::Mean,
];
pub(crate) const SLIDE: i64 = 10;
pub(crate) const SLIDES: i64 = 4;
/// How many values must follow a leap before an older one is sure to be late.
const PATIENCE: u64 = 16;

/// It is never given a stray, so that it says what a window holds "as if they had never come".
/// The values are small multiples of a half, so that doubles hold them and their sums exactly.
pub(crate) struct Model {
    combine: Combine,
    advance_only: bool,
    slide: i64,
    duration: i64,
    /// The times and values that were added, by the start of their slide and their key.
    added: BTreeMap<(i64, u64), Vec<(i64, f64)>>,
    /// The start of the newest slide.
    newest: Option<i64>,
    /// Where the last leap landed and how many values have followed, until that is enough.
    leap: Option<(i64, u64)>,
    late: u64,
    strays: u64,
}

impl Model {
    pub(crate) fn new(duration: i64, slide: i64, combine: Combine, advance_only: bool) -> Self {
        let (added, newest, leap) = (BTreeMap::new(), None, None);
        Self { combine, advance_only, slide, duration, added, newest, leap, late: 0, strays: 0 }
    }

    /// A time as near as can be to this one, that cannot be taken for falling back from a leap.
    pub(crate) fn unambiguous(&self, time: i64) -> i64 {
        self.leap.map_or(time, |(landing, _)| time.max(landing))
    }

    pub(crate) fn advance(&mut self, time: i64) {
        self.move_to(time);
        self.leap = None;
    }

    pub(crate) fn add(&mut self, time: i64, key: u64, value: f64) -> Added {
        let start = self.start_of(time);
        if self.newest.is_some_and(|newest| start <= newest - self.duration) {
            self.late += 1;
            return Added::Late;
        }
        if !self.advance_only {
            if self.newest.is_none_or(|newest| start >= newest + self.duration) {
                self.leap = Some((start, 0));
            }
            self.leap = self.leap.map(|(at, count)| (at, count + 1)).filter(|it| it.1 < PATIENCE);
            self.move_to(time);
        }
        self.added.entry((start, key)).or_default().push((time, value));
        Added::Stored
    }

    /// Gives a window up to eight strays in a row, some of them near each other, and then a value
    /// of the present.
    pub(crate) fn stray(&mut self, window: &mut Window, random: &mut Rng) {
        let Some(now) = self.newest.filter(|_| !self.advance_only) else { return };
        // No two bursts are near each other, or they would be a stream of their own.
        let base = (1 << 60) + (self.strays as i64) * (1 << 40);
        for _ in 0..random.u8(1..=8) {
            let time =
                self.start_of(base + random.i64(0..4) * (1 << 30)) + random.i64(0..self.duration);
            assert_eq!(window.add(time, random.u64(..8), 1), Ok(Added::Stored));
            self.strays += 1;
        }
        assert_eq!(window.add(now, 0, 0), Ok(self.add(now, 0, 0.0)));
    }

    fn start_of(&self, time: i64) -> i64 {
        time - time.rem_euclid(self.slide)
    }

    fn move_to(&mut self, time: i64) {
        let start = self.start_of(time);
        if self.newest < Some(start) {
            self.newest = Some(start);
            self.added = self.added.split_off(&(start - self.duration + 1, 0));
        }
    }

    fn combined(&self, added: &[(i64, f64)]) -> f64 {
        let present = || added.iter().filter_map(|&(_, value)| present(value));
        let sum = present().reduce(|a, b| a + b).unwrap_or(f64::NAN);
        match self.combine {
            Combine::Replace => added[added.len() - 1].1,
            Combine::Sum => sum,
            Combine::Min => present().fold(f64::NAN, f64::min),
            Combine::Max => present().fold(f64::NAN, f64::max),
            Combine::Count => present().count() as f64,
            _ => sum / present().count() as f64,
        }
    }

    fn entries(&self, times: &RangeInclusive<i64>, keys: &RangeInclusive<u64>) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (&(start, key), added) in self.added.iter().filter(|((_, key), _)| keys.contains(key)) {
            if self.combine == Combine::Keep {
                let mut chosen = Vec::from_iter(added.iter().filter(|it| times.contains(&it.0)));
                chosen.sort_by_key(|it| it.0);
                entries.extend(chosen.iter().map(|&&(time, value)| (time, key, present(value))));
            } else if (start..start + self.slide).any(|time| times.contains(&time)) {
                entries.push((start, key, present(self.combined(added))));
            }
        }
        entries
    }
}

type Entry = (i64, u64, Option<f64>);

fn present(value: f64) -> Option<f64> {
    Some(value).filter(|value| !value.is_nan())
}

pub(crate) fn real(number: Number) -> f64 {
    match number {
        Number::U64(number) => number as f64,
        Number::I64(number) => number as f64,
        other => f64::from_bits(other.to_bits()),
    }
}

pub(crate) fn draw(random: &mut Rng, value_type: ValueType) -> Number {
    match value_type {
        ValueType::U64 => Number::U64(random.u64(..50)),
        ValueType::I64 => Number::I64(random.i64(-50..50)),
        _ if random.u8(..8) == 0 => Number::F64(f64::NAN),
        _ => Number::F64(f64::from(random.i32(-50..50)) / 2.0),
    }
}

/// Only what is computed from means or by division can round.
fn assert_near(found: Option<f64>, expected: Option<f64>) {
    let is_near = found.zip(expected).is_some_and(|(a, b)| (a - b).abs() < 1e-7);
    assert!(is_near || found == expected, "{found:?} is not {expected:?}");
}

fn check_stats(stats: Stats, wanted: Wanted, values: &[f64]) {
    let (count, sum) = (values.len() as f64, values.iter().sum::<f64>());
    assert_eq!(stats.count(), values.len() as u64);
    assert_near(Some(real(stats.sum().unwrap())), Some(sum));
    if wanted != Wanted::Totals {
        assert_eq!(stats.min().map(real), values.iter().copied().reduce(f64::min));
        assert_eq!(stats.max().map(real), values.iter().copied().reduce(f64::max));
    }
    let squares = values.iter().map(|value| (value - sum / count).powi(2)).sum::<f64>();
    let variance = (wanted == Wanted::Variance && count > 1.0).then(|| squares / (count - 1.0));
    assert_near(stats.variance(), variance);
}

/// The values that are not missing, under what `group` makes of their time and key.
fn grouped<G: Ord>(entries: &[Entry], group: impl Fn(i64, u64) -> G) -> BTreeMap<G, Vec<f64>> {
    let mut groups = BTreeMap::<G, Vec<f64>>::new();
    for &(time, key, value) in entries {
        value.into_iter().for_each(|it| groups.entry(group(time, key)).or_default().push(it));
    }
    groups
}

fn check_groups<G: Ord + std::fmt::Debug>(
    found: impl Iterator<Item = (G, Stats)>,
    wanted: Wanted,
    expected: BTreeMap<G, Vec<f64>>,
) {
    let (groups, stats): (Vec<G>, Vec<Stats>) = found.unzip();
    assert_eq!(Vec::from_iter(&groups), Vec::from_iter(expected.keys()));
    stats
        .into_iter()
        .zip(expected.values())
        .for_each(|(it, values)| check_stats(it, wanted, values));
}

pub(crate) fn check(
    window: &Window,
    model: &Model,
    times: RangeInclusive<i64>,
    keys: RangeInclusive<u64>,
) {
    let expected = model.entries(&times, &keys);
    window.validate();
    assert_eq!((window.late(), window.strays()), (model.late, model.strays));
    assert_eq!(window.span().map(|span| *span.end()), model.newest.map(|it| it + model.slide - 1));
    assert_eq!(window.count(times.clone(), keys.clone()), expected.len() as u64);
    check_walks(window, &expected, &times, &keys);

    let (times, keys) = (|| times.clone(), || keys.clone());
    let mut values = Vec::from_iter(expected.iter().filter_map(|entry| entry.2));
    for wanted in [Wanted::Totals, Wanted::Variance] {
        check_stats(window.stats(times(), keys(), wanted), wanted, &values);
        let slides = grouped(&expected, |time, _| model.start_of(time));
        check_groups(window.stats_by_slide(times(), keys(), wanted), wanted, slides);
    }
    for (bits, wanted) in [(0, Wanted::All), (2, Wanted::Variance)] {
        let found = window.stats_by_group(times(), keys(), bits, wanted).unwrap();
        check_groups(found, wanted, grouped(&expected, |_, key| key >> bits << bits));
    }

    check_top(window, &expected, times(), keys());

    values.sort_by(f64::total_cmp);
    let median = |len: usize| values[(len - 1) / 2].midpoint(values[len / 2]);
    let found = window.quantiles(times(), keys(), [0.5]).unwrap();
    assert_near(found.map(|it| it[0]), Some(values.len()).filter(|&len| len > 0).map(median));
}

/// The number of entries chooses the question, so that each check asks only one.
fn check_top(
    window: &Window,
    entries: &[Entry],
    times: RangeInclusive<i64>,
    keys: RangeInclusive<u64>,
) {
    use Statistic::*;
    let choice = entries.len();
    let (k, bits, by) = (choice % 7, choice as u32 % 3, [Count, Sum, Mean, Min, Max][choice % 5]);
    let (top, sign) = [(Top::highest(k, by), -1.0), (Top::lowest(k, by), 1.0)][choice % 2];
    let groups = grouped(entries, |_, key| key >> bits << bits);
    let score = |key: &u64| {
        let values = groups[key].iter().copied();
        match by {
            Count => values.len() as f64,
            Sum => values.sum(),
            Mean => values.sum::<f64>() / groups[key].len() as f64,
            Min => values.fold(f64::NAN, f64::min),
            _ => values.fold(f64::NAN, f64::max),
        }
    };
    let mut ranked = Vec::from_iter(groups.keys().map(|key| (sign * score(key), *key)));
    ranked.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let found = window.top(times, keys, top.group_bits(bits), Wanted::Variance).unwrap();
    assert_eq!(found.len(), k.min(ranked.len()));
    for ((key, stats), (_, expected)) in found.zip(ranked) {
        check_stats(stats, Wanted::Variance, &groups[&key]);
        // Rounding may break a tie of sums or means either way.
        assert!(key == expected || matches!(by, Sum | Mean), "{key} is not {expected}");
        assert_near(Some(score(&key)), Some(score(&expected)));
    }
}

fn check_walks(
    window: &Window,
    expected: &[Entry],
    times: &RangeInclusive<i64>,
    keys: &RangeInclusive<u64>,
) {
    let (times, keys) = (|| times.clone(), || keys.clone());
    let entry = |time, key, value| (time, key, present(real(window.value_type().number(value))));
    let mut walked = Vec::new();
    let _ = window.walk(times(), keys(), |time, key, value| {
        walked.push(entry(time, key, value));
        Flow::Continue(())
    });
    assert_eq!(walked, expected);

    let iterated = window.range(times(), keys()).map(|(time, key, value)| entry(time, key, value));
    for from_front in [0, 1 + expected.len() / 2].map(|count| count.min(expected.len())) {
        let (mut both_ends, (front, back)) = (iterated.clone(), expected.split_at(from_front));
        assert_eq!(Vec::from_iter(both_ends.by_ref().take(from_front)), front);
        assert!(both_ends.clone().rev().eq(back.iter().rev().cloned()));
        assert_eq!(both_ends.next_back().as_ref(), back.last());
        assert_eq!(Vec::from_iter(both_ends), back[..back.len().saturating_sub(1)]);
    }

    let (mut read, mut from, len) = (Vec::new(), None, 7.max(expected.len() / 20));
    loop {
        let mut out = (vec![0; len], vec![0; len], vec![0; len]);
        let page = window.read(times(), keys(), from, (&mut out.0, &mut out.1, &mut out.2));
        read.extend((0..page.len).map(|at| entry(out.0[at], out.1[at], out.2[at])));
        from = page.next;
        if from.is_none() {
            break;
        }
    }
    assert_eq!(read, expected);
}
