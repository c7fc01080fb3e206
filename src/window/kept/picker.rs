//! Finds the next page of a walk among entries that are offered in any order.
//!
//! Plainly, it would take them all and sort them. Instead, once it has a page it wants nothing beyond
//! that page's last entry. It has room for two, and keeps the better one when that fills. Those who
//! offer can see what is still wanted, and skip the rest. So a walk needs no memory, and keeps no
//! state between pages but a mark.

use std::cmp::Reverse;
use std::ops::Range;

use crate::memory::Scratch;
use crate::window::region::{Interval, Mark, Region, Slides, covers};
use crate::{Flow, Order};

pub(super) const LONGEST_PAGE: usize = 256;

pub(super) struct Picker {
    pub(super) slides: Slides,
    pub(super) order: Order,
    /// What is still wanted lies between these, and in that region.
    pub(super) marks: Interval<Mark>,
    pub(super) region: Option<Region>,
    /// The slide of the last entry that was offered and its times, which spare most divisions.
    recent: (i64, Interval<i64>),
    page_len: usize,
    entries: Scratch<(Mark, u64), { 2 * LONGEST_PAGE }>,
}

impl Picker {
    #[inline]
    pub(super) fn new(slides: Slides, order: Order, page_len: usize) -> Self {
        Self {
            slides,
            order,
            marks: (Mark::FIRST, Mark::LAST),
            region: None,
            recent: (0, (0, 0)),
            page_len: page_len.clamp(1, LONGEST_PAGE),
            entries: Scratch::new(),
        }
    }

    pub(super) fn start(&mut self, region: Region, marks: Interval<Mark>) {
        self.region = Some(region);
        self.entries.truncate(0);
        self.want_only(marks);
    }

    /// A range, in the direction of the walk.
    #[inline]
    pub(super) fn in_order(&self, range: Range<usize>) -> impl Iterator<Item = usize> + use<> {
        let (is_ascending, Range { start, end }) = (self.order == Order::Ascending, range);
        (start..end).map(move |at| if is_ascending { at } else { end - 1 - (at - start) })
    }

    #[inline]
    pub(super) fn slide_of(&mut self, time: i64) -> i64 {
        if !covers(self.recent.1, (time, time)) {
            let slide = self.slides.number_of(time);
            self.recent = (slide, self.slides.times_of((slide, slide)).unwrap_or((time, time)));
        }
        self.recent.0
    }

    /// Takes an entry of the region. Breaks if it lies beyond what is wanted.
    #[inline]
    pub(super) fn offer(&mut self, time: i64, key: u64, serial: u64, value: u64) -> Flow {
        let mark = Mark { slide: self.slide_of(time), key, time, serial };
        let (is_before, is_after) = (mark < self.marks.0, mark > self.marks.1);
        if !is_before && !is_after {
            self.entries.push((mark, value)).expect("two pages fit on the stack");
            if [self.page_len, 2 * self.page_len].contains(&self.entries.len()) {
                self.narrow();
            }
        }
        let is_beyond = if self.order == Order::Ascending { is_after } else { is_before };
        if is_beyond { Flow::Break(()) } else { Flow::Continue(()) }
    }

    /// The page, in the order of the walk, and whether it is full.
    pub(super) fn finish(&mut self) -> (&[(Mark, u64)], bool) {
        let entries = &mut *self.entries;
        match self.order {
            Order::Ascending => entries.sort_unstable_by_key(|entry| entry.0),
            Order::Descending => entries.sort_unstable_by_key(|entry| Reverse(entry.0)),
        }
        (&entries[..entries.len().min(self.page_len)], entries.len() >= self.page_len)
    }

    /// Keeps the best page of what it has, and wants nothing beyond that.
    fn narrow(&mut self) {
        let (entries, (first, last)) = (&mut self.entries, self.marks);
        if entries.len() > self.page_len {
            match self.order {
                Order::Ascending => entries.select_nth_unstable_by_key(self.page_len, |it| it.0),
                Order::Descending => {
                    entries.select_nth_unstable_by_key(self.page_len, |it| Reverse(it.0))
                }
            };
        }
        entries.truncate(self.page_len);
        let kept = entries.iter().map(|entry| entry.0);
        let marks = match self.order {
            Order::Ascending => (first, kept.max().unwrap_or(last)),
            Order::Descending => (kept.min().unwrap_or(first), last),
        };
        self.want_only(marks);
    }

    fn want_only(&mut self, (first, last): Interval<Mark>) {
        self.marks = (first, last);
        self.region = self.region.and_then(|region| {
            let region = region.during(self.slides.times_of((first.slide, last.slide))?)?;
            if first.slide == last.slide {
                region.with_keys((first.key, last.key))
            } else {
                Some(region)
            }
        });
    }
}
