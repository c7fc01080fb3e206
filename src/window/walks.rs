//! Visiting a window's entries, all at once or in pages.

use std::ops::RangeBounds;

use super::Window;
use super::contents::Contents;
use super::region::Mark;
use super::selection::Selection;
use crate::Flow;
use crate::output::{WriteOnly, write_only};
use crate::strings::KeyRange;

/// An entry's place in a walk.
///
/// Kept values can share a time and a key, and these two then name the first of them. A page that
/// ends among such values gives a position with another key, to be passed back as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// Its time.
    pub time: i64,
    /// Its key.
    pub key: u64,
}

/// What one [`Window::read`] wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// How many entries.
    pub len: usize,
    /// The first entry that did not fit, from which the next page starts.
    pub next: Option<Position>,
}

/// Random bits, and no well-known constant, so that a serial number is unlike any key of a caller's.
const DISGUISE: u64 = 0x6d1c_f3a8_52e9_b407;

/// A page's times, keys and values.
type PageOutputs<'a> =
    (&'a mut [WriteOnly<i64>], &'a mut [WriteOnly<u64>], &'a mut [WriteOnly<u64>]);

impl Window {
    /// Visits each entry's time, key and value, until `visit` breaks. Slides come oldest first, and
    /// keys ascend within each. A key's values there come by time, and then as they arrived.
    pub fn walk(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
        mut visit: impl FnMut(i64, u64, u64) -> Flow,
    ) -> Flow {
        let visit = |mark: Mark, value| visit(mark.time, mark.key, value);
        self.select(times, keys).walk(Mark::FIRST, usize::MAX, visit)
    }

    /// Copies entries of a walk, as many as the shortest slice holds: from the start, or from the
    /// [`next`](Page::next) of the page before. The window may change between pages.
    pub fn read(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
        from: Option<Position>,
        (out_times, out_keys, out_values): (&mut [i64], &mut [u64], &mut [u64]),
    ) -> Page {
        let outputs = (write_only(out_times), write_only(out_keys), write_only(out_values));
        self.write_page(times, keys, from, outputs)
    }

    pub(crate) fn write_page(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
        from: Option<Position>,
        (out_times, out_keys, out_values): PageOutputs,
    ) -> Page {
        let mut places = out_times.iter_mut().zip(out_keys).zip(out_values);
        let (from, expected) = (from.map_or(Mark::FIRST, |it| self.mark_at(it)), places.len() + 1);
        let (mut page, mut before) = (Page { len: 0, next: None }, from);
        let _ = self.select(times, keys).walk(from, expected, |mark, value| {
            let Some(((out_time, out_key), out_value)) = places.next() else {
                page.next = Some(self.position_of(mark, before));
                return Flow::Break(());
            };
            out_time.set(mark.time);
            out_key.set(mark.key);
            out_value.set(value);
            (page.len, before) = (page.len + 1, mark);
            Flow::Continue(())
        });
        page
    }

    /// The position of an entry that follows `before`.
    ///
    /// Where its time and key would not tell the two apart, its serial number stands in for the key,
    /// disguised. So it does for a key that would itself be taken for one.
    fn position_of(&self, Mark { time, key, serial, .. }: Mark, before: Mark) -> Position {
        let is_ambiguous = matches!(&self.contents, Contents::Kept(kept)
            if (time, key) == (before.time, before.key) || kept.has_issued(key ^ DISGUISE));
        Position { time, key: if is_ambiguous { serial ^ DISGUISE } else { key } }
    }

    /// The inverse of [`position_of`](Self::position_of).
    fn mark_at(&self, Position { time, key }: Position) -> Mark {
        let slide = self.slides.number_of(time);
        match &self.contents {
            // A value leaves with its whole slide, so whatever is there after that is new.
            Contents::Kept(kept) if kept.has_issued(key ^ DISGUISE) => {
                kept.mark_of(key ^ DISGUISE).unwrap_or(Mark { slide, ..Mark::FIRST })
            }
            _ => Mark { slide, key, time, serial: 0 },
        }
    }

    /// A walk of a window of string keys, which goes by key and then by time. `visit` also gets the
    /// position just after the entry. Given as `from` with that key, it resumes the walk.
    pub(crate) fn walk_strings<'a>(
        &'a self,
        times: impl RangeBounds<i64>,
        keys: KeyRange,
        from: Option<(&[u8], Position)>,
        expected: usize,
        mut visit: impl FnMut(&'a [u8], Position, u64) -> Flow,
    ) -> Flow {
        let all = self.select(times, ..);
        self.names().ids.range(keys).try_for_each(|(name, id)| {
            let from = from.filter(|&(key, _)| key == name).map(|(_, from)| (id, from));
            self.resume(all.of_key(id), from, expected, |_, after, value| visit(name, after, value))
        })
    }

    /// The same for numbers, in the order of [`walk`](Self::walk).
    #[cfg(feature = "dynamic")]
    pub(crate) fn walk_numbers(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
        from: Option<(u64, Position)>,
        expected: usize,
        visit: impl FnMut(u64, Position, u64) -> Flow,
    ) -> Flow {
        self.resume(self.select(times, keys), from, expected, visit)
    }

    /// These positions have a serial number in place of a key.
    fn resume(
        &self,
        selection: Selection,
        from: Option<(u64, Position)>,
        expected: usize,
        mut visit: impl FnMut(u64, Position, u64) -> Flow,
    ) -> Flow {
        let from = from.map_or(Mark::FIRST, |(key, Position { time, key: serial })| Mark {
            slide: self.slides.number_of(time),
            key,
            time,
            serial,
        });
        selection.walk(from, expected, |mark, value| {
            visit(mark.key, Position { time: mark.time, key: mark.next().serial }, value)
        })
    }
}

impl Selection<'_> {
    /// For one region: numbers, or one string.
    #[inline]
    fn walk(self, from: Mark, expected: usize, visit: impl FnMut(Mark, u64) -> Flow) -> Flow {
        let Some(region) = self.region else { return Flow::Continue(()) };
        self.window.contents.walk(region, from, expected, visit)
    }
}
