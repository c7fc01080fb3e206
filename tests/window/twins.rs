//! Checks a window of string keys against one of numbers that sort alike. The fuzz target shares it.

use streamdex::strings::KeyRange;
use streamdex::window::{StringWindow, Top, Window};
use streamdex::{Flow, Statistic, Stats, Wanted};

pub(crate) fn name(key: u64) -> Vec<u8> {
    format!("{key:020}").into_bytes()
}

/// It equals statistics that differ only in the last few digits, as the order of addition makes them.
#[derive(Debug)]
struct Near(Stats);

impl PartialEq for Near {
    fn eq(&self, other: &Self) -> bool {
        let [a, b] = [self.0, other.0].map(|it| (it.count(), it.min(), it.max()));
        let is_near = |of: fn(&Stats) -> Option<f64>| match (of(&self.0), of(&other.0)) {
            (Some(a), Some(b)) => (a - b).abs() < 1e-7,
            (a, b) => a == b,
        };
        a == b && is_near(|it| it.mean()) && is_near(|it| it.variance())
    }
}

pub(crate) fn compare(
    strings: &StringWindow,
    numbers: &Window,
    from: i64,
    (low, high): (u64, u64),
) {
    let ends = [name(low), name(high)];
    let (range, wanted) = (KeyRange::from(&ends[0]..=&ends[1]), Wanted::Variance);
    strings.validate();
    assert_eq!((strings.len(), strings.span()), (numbers.len(), numbers.span()));
    assert_eq!((strings.late(), strings.strays()), (numbers.late(), numbers.strays()));
    assert_eq!(strings.count(from.., range), numbers.count(from.., low..=high));
    let stats = numbers.stats(from.., low..=high, wanted);
    assert_eq!(Near(strings.stats(from.., range, wanted)), Near(stats));
    let fractions = [0.25, 0.9];
    assert_eq!(
        strings.quantiles(from.., range, fractions),
        numbers.quantiles(from.., low..=high, fractions)
    );

    let slides = numbers.stats_by_slide(from.., low..=high, wanted).map(|it| (it.0, Near(it.1)));
    assert!(strings.stats_by_slide(from.., range, wanted).map(|it| (it.0, Near(it.1))).eq(slides));
    let of_number = |(key, stats)| (name(key), Near(stats));
    let of_string = |(key, stats): (&[u8], Stats)| (key.to_vec(), Near(stats));
    let keys = numbers.stats_by_key(from.., low..=high, wanted).unwrap().map(of_number);
    assert!(strings.stats_by_key(from.., range, wanted).unwrap().map(of_string).eq(keys));
    let top = Top::highest(4, Statistic::Max);
    let keys = numbers.top(from.., low..=high, top, wanted).unwrap().map(of_number);
    assert!(strings.top(from.., range, top, wanted).unwrap().map(of_string).eq(keys));

    let mut entries =
        Vec::from_iter(numbers.range(from.., low..=high).map(|it| (it.0, name(it.1), it.2)));
    entries.sort_by(|a, b| a.1.cmp(&b.1));
    let mut walked = Vec::new();
    let _ = strings.walk(from.., range, |time, key, value| {
        walked.push((time, key.to_vec(), value));
        Flow::Continue(())
    });
    assert_eq!(walked, entries);
    let after = |before| strings.entry_after(from.., range, before);
    let paged = std::iter::successors(after(None), |&(key, at, _)| after(Some((key, at))));
    let paged = paged.map(|(key, at, value)| (at.time, key.to_vec(), value));
    assert!(paged.take(100).eq(walked.into_iter().take(100)));
    let backwards = strings.range(from.., range).rev().map(|it| (it.0, it.1.to_vec(), it.2));
    assert!(backwards.eq(entries.into_iter().rev()));
}
