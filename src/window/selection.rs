//! The entries that a query is about, and their statistics. Every kind of key comes to this.

use std::cell::Cell;
use std::iter;
use std::ops::RangeBounds;

use super::Window;
use super::contents::Contents;
use super::names::Names;
use super::region::{ALL_KEYS, Interval, KeyVisitor, Mark, Region};
use crate::stats::{Sample, Summary, summarize};
use crate::strings::KeyRange;
use crate::walk::closed;
use crate::{Flow, Result, Stats, Wanted, float_traps, key};

#[derive(Clone, Copy)]
pub(crate) struct Selection<'a> {
    pub(super) window: &'a Window,
    /// None if it is plainly empty.
    pub(super) region: Option<Region>,
    /// Only these of the region's keys, if they are some of the strings but not one or all.
    strings: Option<Strings<'a>>,
}

/// A range of string keys, whose ids lie anywhere.
#[derive(Clone, Copy)]
struct Strings<'a> {
    names: &'a Names,
    keys: Interval<&'a [u8]>,
    count: u64,
}

impl Window {
    #[inline]
    pub(crate) fn select(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
    ) -> Selection<'_> {
        let region =
            closed_times(times).zip(closed(keys)).map(|(times, keys)| Region { times, keys });
        Selection {
            window: self,
            region: region.and_then(|it| it.during(self.visible)),
            strings: None,
        }
    }

    /// For a window of string keys.
    pub(crate) fn select_strings(
        &self,
        times: impl RangeBounds<i64>,
        keys: KeyRange,
    ) -> Selection<'_> {
        let (all, names) = (self.select(times, ..), self.names());
        let nothing = Selection { region: None, ..all };
        // One lookup is much cheaper than finding both ends of a range.
        if let Some(key) = keys.only_key() {
            return names.ids.get(key).map_or(nothing, |id| all.of_key(id));
        }
        let mut ends = names.ids.range(keys);
        let Some((first, id)) = ends.next() else { return nothing };
        let Some((last, _)) = ends.next_back() else { return all.of_key(id) };
        let strings = Strings { names, keys: (first, last), count: names.ids.count(keys) };
        Selection { strings: Some(strings).filter(|it| it.count < names.ids.len()), ..all }
    }

    pub(super) fn names(&self) -> &Names {
        self.names.as_ref().expect("the keys are strings")
    }
}

impl<'a> Selection<'a> {
    pub(crate) fn count(self) -> u64 {
        let mut count = 0;
        match self.regions() {
            Some(regions) => regions.for_each(|region| count += self.window.contents.count(region)),
            None => self.scan(&mut |_, values| count += values.len() as u64),
        }
        count
    }

    #[inline]
    pub(crate) fn stats(self, wanted: Wanted) -> Stats {
        self.stats_from(self.summarize(wanted), wanted)
    }

    /// The first time and the statistics of each slide that has values, oldest first.
    #[inline]
    pub(crate) fn stats_by_slide(self, wanted: Wanted) -> impl Iterator<Item = (i64, Stats)> {
        let Window { contents, slides, .. } = self.window;
        let mut stored = match (contents, self.region, self.strings) {
            (Contents::Combined(it), Some(region), None) => Some(it.summaries(region, wanted)),
            _ => None,
        };
        let mut next =
            self.region.filter(|_| stored.is_none()).map(|it| slides.number_of(it.times.0));
        let summaries = iter::from_fn(move || match &mut stored {
            Some(stored) => stored.next(),
            None => self.summarize_slide(&mut next, wanted),
        });
        summaries.filter(|(_, summary)| summary.count > 0).map(move |(slide, summary)| {
            let stats = Stats::new(summary, self.window.value_type(), wanted)
                .with_variance(|visit| self.in_slides((slide, slide)).scan(&mut |_, it| visit(it)));
            (slides.start_of(slide), stats)
        })
    }

    /// Gives `report` the position and the quantile of each fraction, or says that there are no
    /// values.
    #[cfg(any(feature = "dynamic", feature = "ffi"))]
    pub(crate) fn quantiles(
        self,
        fractions: &[f64],
        report: impl FnMut(usize, f64),
    ) -> Result<bool> {
        self.sample()?.quantiles(fractions.iter().copied(), report)
    }

    /// For Rust's callers: each quantile takes the place of its fraction.
    pub(super) fn quantiles_in<F: AsMut<[f64]>>(self, mut fractions: F) -> Result<Option<F>> {
        let places = Cell::from_mut(fractions.as_mut()).as_slice_of_cells();
        let has_values =
            self.sample()?.quantiles(places.iter().map(Cell::get), |at, it| places[at].set(it))?;
        Ok(has_values.then_some(fractions))
    }

    fn sample(self) -> Result<Sample> {
        let visit_values =
            |visit: &mut dyn FnMut(&[u64])| self.scan(&mut |_, values| visit(values));
        Sample::copy(self.count(), self.window.value_type(), visit_values)
    }

    /// Visits the values, in whatever order is cheapest.
    pub(super) fn scan(self, visit: &mut KeyVisitor) {
        let contents = &self.window.contents;
        if let Some(regions) = self.regions() {
            regions.for_each(|region| contents.scan(region, visit));
        } else if let Some((region, Strings { names, keys, .. })) = self.region.zip(self.strings) {
            contents.scan(region, &mut |id, values| {
                if (keys.0..=keys.1).contains(&names.name(id)) {
                    visit(id, values);
                }
            });
        }
    }

    /// The part that has one key, or one string's id.
    pub(super) fn of_key(self, key: u64) -> Self {
        Self { region: self.region.and_then(|it| it.with_keys((key, key))), strings: None, ..self }
    }

    fn in_slides(self, slides: Interval<i64>) -> Self {
        let times = self.window.slides.times_of(slides);
        Self { region: self.region.and_then(|region| region.during(times?)), ..self }
    }

    /// The regions that make it up: the one, or one for each string. None if there are so many
    /// strings that it is cheaper to read every entry of those times.
    #[inline]
    fn regions(self) -> Option<impl Iterator<Item = Region>> {
        let contents = &self.window.contents;
        let strings = self.region.zip(self.strings);
        if strings.is_some_and(|(region, it)| it.count * contents.pieces() > contents.count(region))
        {
            return None;
        }
        let whole = self.region.filter(|_| strings.is_none());
        let each = strings.into_iter().flat_map(|(region, Strings { names, keys, .. })| {
            debug_assert!(region.keys == ALL_KEYS);
            names.ids.range(keys.0..=keys.1).map(move |(_, id)| Region { keys: (id, id), ..region })
        });
        Some(whole.into_iter().chain(each))
    }

    #[inline]
    fn summarize(self, wanted: Wanted) -> Summary {
        let (contents, value_type) = (&self.window.contents, self.window.value_type());
        float_traps::masked(|| {
            if let (Some(region), None) = (self.region, self.strings) {
                return contents.summarize(region, wanted);
            }
            let mut total = Summary::EMPTY;
            let mut merge = |part: Summary| total.merge(&part, value_type);
            match self.regions() {
                Some(regions) => regions.for_each(|it| merge(contents.summarize(it, wanted))),
                None => self.scan(&mut |_, values| merge(summarize(values, value_type))),
            }
            total
        })
    }

    #[inline]
    fn stats_from(self, summary: Summary, wanted: Wanted) -> Stats {
        Stats::new(summary, self.window.value_type(), wanted)
            .with_variance(|visit| self.scan(&mut |_, values| visit(values)))
    }

    /// Summarises the slide `next`, and moves that on: to the one after, or past an empty stretch.
    fn summarize_slide(self, next: &mut Option<i64>, wanted: Wanted) -> Option<(i64, Summary)> {
        let slide = next.take()?;
        let summary = self.in_slides((slide, slide)).summarize(wanted);
        let later = slide.checked_add(1).and_then(|it| self.in_slides((it, i64::MAX)).region);
        if let Some(later) = later {
            *next = (summary.count > 0).then_some(slide + 1).or_else(|| self.first_slide(later));
        }
        Some((slide, summary))
    }

    fn first_slide(self, region: Region) -> Option<i64> {
        let mut first = None;
        let _ = self.window.contents.walk(region, Mark::FIRST, 1, |mark, _| {
            first = Some(mark.slide);
            Flow::Break(())
        });
        first
    }
}

/// The first and last time of a range, unless it is empty.
#[inline]
fn closed_times(times: impl RangeBounds<i64>) -> Option<Interval<i64>> {
    let ends = [times.start_bound(), times.end_bound()];
    let [start, end] = ends.map(|bound| bound.cloned().map(key::from_i64));
    closed((start, end)).map(|(first, last)| (key::to_i64(first), key::to_i64(last)))
}
