//! A window with either kind of key.

use std::ops::RangeInclusive;

use super::{Key, KeyList, KeyType, Keys, each_string, other_kind};
use crate::window::{Added, Combine, Group, Options, Position, Selection, Settings, Top, Window};
use crate::{BatchError, Flow, Result, Stats, ValueType, Wanted};

/// Calls that take no key go to the window within.
pub struct AnyWindow(pub Window);

/// The place just after an entry, among those of its key.
#[derive(Clone, Copy)]
pub struct Place(Position);

impl Place {
    /// The entry's time.
    pub fn time(self) -> i64 {
        self.0.time
    }
}

/// The entries of some times and keys.
#[derive(Clone, Copy)]
pub struct Selected<'a> {
    selection: Selection<'a>,
    has_strings: bool,
}

#[allow(missing_docs)]
impl AnyWindow {
    pub fn new(duration: i64, slide: i64, key_type: KeyType, options: &Options) -> Result<Self> {
        let options = match key_type {
            KeyType::Numbers(key_type) => Options { key_type, ..*options },
            KeyType::Strings => Options { string_keys: true, ..*options },
        };
        Window::new(duration, slide, &options).map(Self)
    }

    pub fn key_type(&self) -> KeyType {
        let Settings { string_keys, key_type, .. } = self.0.settings;
        if string_keys { KeyType::Strings } else { KeyType::Numbers(key_type) }
    }

    pub fn added_type(&self) -> ValueType {
        self.0.settings.value_type
    }

    pub fn combine(&self) -> Combine {
        self.0.settings.combine
    }

    #[inline]
    pub fn add(&mut self, time: i64, key: Key, value: u64) -> Result<Added> {
        match key {
            Key::Number(key) => self.0.add(time, key, value),
            Key::String(key) => self.0.add_string(time, key, value),
        }
    }

    pub fn add_batch(
        &mut self,
        times: &[i64],
        keys: &KeyList,
        values: &[u64],
        on_late: impl FnMut(usize),
    ) -> Result<(), BatchError> {
        match keys {
            KeyList::Numbers(keys) => self.0.add_batch(times, keys, values, on_late),
            KeyList::Strings(bytes, ends) => {
                self.0.add_strings(times, each_string(bytes, ends), values, on_late)
            }
        }
    }

    #[inline]
    pub fn select(&self, times: RangeInclusive<i64>, keys: Keys) -> Selected<'_> {
        let selection = match keys {
            Keys::Numbers(low, high) => self.0.select(times, low..=high),
            Keys::Strings(keys) => self.0.select_strings(times, keys),
        };
        Selected { selection, has_strings: self.0.settings.string_keys }
    }

    /// Visits the entries that come after one, if it is given, until `visit` breaks. The caller
    /// expects to take about `expected`.
    pub fn walk(
        &self,
        times: RangeInclusive<i64>,
        keys: Keys,
        after: Option<(Key, Place)>,
        expected: usize,
        mut visit: impl FnMut(Key, Place, u64) -> Flow,
    ) -> Flow {
        match (keys, after) {
            (Keys::Numbers(low, high), None | Some((Key::Number(_), _))) => {
                let from = after.and_then(|after| {
                    if let (Key::Number(key), Place(at)) = after { Some((key, at)) } else { None }
                });
                self.0.walk_numbers(times, low..=high, from, expected, |key, at, value| {
                    visit(Key::Number(key), Place(at), value)
                })
            }
            (Keys::Strings(keys), None | Some((Key::String(_), _))) => {
                let from = after.and_then(|after| {
                    if let (Key::String(key), Place(at)) = after { Some((key, at)) } else { None }
                });
                let keys = from.map_or(keys, |(key, _)| keys.at_or_above(key));
                self.0.walk_strings(times, keys, from, expected, |key, at, value| {
                    visit(Key::String(key), Place(at), value)
                })
            }
            _ => other_kind(),
        }
    }
}

#[allow(missing_docs)]
impl<'a> Selected<'a> {
    pub fn count(self) -> u64 {
        self.selection.count()
    }

    #[inline]
    pub fn stats(self, wanted: Wanted) -> Stats {
        self.selection.stats(wanted)
    }

    pub fn stats_by_slide(self, wanted: Wanted) -> impl Iterator<Item = (i64, Stats)> {
        self.selection.stats_by_slide(wanted)
    }

    /// Says whether there are any values.
    pub fn quantiles(self, fractions: &[f64], quantiles: &mut [f64]) -> Result<bool> {
        self.selection.quantiles(fractions, |at, quantile| quantiles[at] = quantile)
    }

    /// Each key and its statistics in order of key, or else the top ones.
    pub fn groups(
        self,
        top: Option<Top>,
        wanted: Wanted,
    ) -> Result<impl ExactSizeIterator<Item = (Key<'a>, Stats)>> {
        let groups = match top {
            Some(top) => self.selection.top(top, wanted)?,
            None => self.selection.by_group(0, wanted)?,
        };
        Ok((0..groups.len()).map(move |at| {
            let Group { key, name, stats, .. } = groups[at];
            (if self.has_strings { Key::String(name) } else { Key::Number(key) }, stats)
        }))
    }
}
