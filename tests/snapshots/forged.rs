//! Contents that no handle wrote, under right checksums. The fuzz target shares [`try_loading`].

use streamdex::compound::Layout;
use streamdex::ordered::{self, OrderedIndex};
use streamdex::predicates::{self, PredicateIndex};
use streamdex::rules::{self, Rules};
use streamdex::strings::{self, StringIndex};
use streamdex::window::{self, StringWindow, Window};
use streamdex::{ErrorKind, Snapshot, Wanted};

use super::envelope::seal;

/// The contents must be refused, or give a handle that is sound, works, and can be saved. Says which.
pub fn try_loading(kind: u32, contents: &[u8]) -> bool {
    let snapshot = seal(1, kind, contents, 500);
    match kind {
        1 => try_one(&snapshot, &ordered::Options::new(), |index: &mut OrderedIndex| {
            index.validate()
        }),
        2 => {
            try_one(&snapshot, &strings::Options::new(), |index: &mut StringIndex| index.validate())
        }
        3 => {
            try_one(&snapshot, &window::Options::new(), use_window)
                | try_one(&snapshot, &window::Options::new(), use_string_window)
        }
        6 => try_one(&snapshot, &(), |layout: &mut Layout| assert!(layout.unpack(0).is_ok())),
        4 => try_one(&snapshot, &predicates::Options::new(), |index: &mut PredicateIndex| {
            index.validate()
        }),
        _ => try_one(&snapshot, &rules::Options::new(), |rules: &mut Rules| {
            rules.validate();
            rules.matches_json("{}").unwrap();
        }),
    }
}

fn try_one<T: Snapshot>(snapshot: &[u8], options: &T::Options<'_>, work: impl Fn(&mut T)) -> bool {
    let outcome = T::load_from(snapshot, options).map(|mut handle| {
        let mut again = Vec::new();
        handle.save_to(&mut again).unwrap();
        work(&mut T::load_from(&again[..], options).unwrap());
        work(&mut handle);
    });
    let is_refusal = |kind| matches!(kind, ErrorKind::Damaged | ErrorKind::Type);
    outcome.inspect_err(|error| assert!(is_refusal(error.kind()), "{error}")).is_ok()
}

/// Times near those that a window shows, and far from them.
fn times(span: Option<std::ops::RangeInclusive<i64>>) -> impl Iterator<Item = i64> {
    let (first, last) = span.map_or((0, 0), |span| span.into_inner());
    let times =
        [last, first, last.saturating_add(1), i64::MIN, 0, first.saturating_sub(1), i64::MAX];
    times.into_iter().flat_map(|time| [time; 9]).chain(times)
}

fn use_window(window: &mut Window) {
    window.validate();
    for time in times(window.span()) {
        let _ = window.add(time, 1, 1);
        let _ = (window.stats(.., .., Wanted::Variance), window.strays());
    }
    window.advance(i64::MAX);
    window.clear();
    assert!(window.is_empty());
}

fn use_string_window(window: &mut StringWindow) {
    window.validate();
    for time in times(window.span()) {
        let _ = window.add(time, b"a", 1);
        assert_eq!(window.iter().count() as u64, window.len());
    }
    window.clear();
    window.validate();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::envelope::open;
    use crate::samples;

    #[test]
    fn a_key_that_comes_twice_is_damage_even_if_its_sum_overflows() {
        let options = window::Options::new().combine(window::Combine::Sum);
        let (mut window, mut snapshot) = (Window::new(10, 10, &options).unwrap(), Vec::new());
        window.add_batch(&[0, 0], &[0xAAAA, 0xBBBB], &[u64::MAX; 2], |_| ()).unwrap();
        window.save_to(&mut snapshot).unwrap();
        let (kind, mut contents) = open(&snapshot);
        let second = contents.windows(2).position(|bytes| bytes == [0xBB; 2]).unwrap();
        contents[second..second + 2].fill(0xAA);
        assert!(!try_loading(kind, &contents));
    }

    #[test]
    fn a_mean_that_no_integers_give_is_damage() {
        let options = window::Options::new().combine(window::Combine::Mean);
        let (mut window, mut snapshot) = (Window::new(10, 10, &options).unwrap(), Vec::new());
        window.add_batch(&[0, 0], &[7, 7], &[1, 2], |_| ()).unwrap();
        window.save_to(&mut snapshot).unwrap();
        let (kind, contents) = open(&snapshot);
        let loads = |mean: f64, count: u64, sum: f64| {
            let words = [mean.to_bits(), count, sum.to_bits()].map(u64::to_le_bytes);
            try_loading(kind, &[&contents[..contents.len() - 24], words.as_flattened()].concat())
        };
        assert!(loads(1.5, 2, 3.0) && loads(3.0, 0, 0.0) && loads(0.15, 20, 3.0));
        for mean in [0.5, -0.0, 1e-300, 1e300, f64::INFINITY, f64::NAN] {
            assert!(!loads(mean, 0, 0.0) && !loads(mean, 21, mean * 21.0), "{mean}");
        }
        assert!(!loads(1.5, 2, 4.0) && !loads(0.0, 2, -0.0) && !loads(3.0, 1, 3.0));
    }

    #[test]
    fn any_word_may_be_anything() {
        for (name, snapshot) in samples::all() {
            let (kind, contents) = open(&snapshot);
            assert!(try_loading(kind, &contents), "{name}");
            for at in 0..contents.len().min(700) - 7 {
                let word = u64::from_le_bytes(*contents[at..].first_chunk().unwrap());
                let near = [word.wrapping_add(1), word.wrapping_sub(1)];
                let others = [0, 1 << 31, 1 << 57, i64::MAX as u64, 1 << 63, u64::MAX];
                for word in
                    near.into_iter().chain(others.into_iter().filter(|_| at % 8 == 0 || kind == 5))
                {
                    let mut forged = contents.clone();
                    forged[at..at + 8].copy_from_slice(&word.to_le_bytes());
                    try_loading(kind, &forged);
                }
                assert!(!try_loading(kind, &contents[..at]), "{name}");
            }
            assert!(!try_loading(kind, &[&contents[..], &[0]].concat()), "{name}");
        }
    }
}
