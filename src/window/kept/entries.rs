//! Iterating over kept values. Each end copies a page at a time from what neither has claimed, and
//! when nothing is left goes on into the other end's page.

use std::collections::VecDeque;

use super::Kept;
use super::picker::{LONGEST_PAGE, Picker};
use crate::Order;
use crate::window::region::{Interval, Mark, Region};

type Page = VecDeque<(Mark, u64)>;

pub(in crate::window) struct Entries<'a> {
    kept: &'a Kept,
    region: Option<Region>,
    unclaimed: Option<Interval<Mark>>,
    /// Each is in the order of its own end's walk.
    front: Page,
    back: Page,
}

impl<'a> Entries<'a> {
    pub(in crate::window) fn new(kept: &'a Kept, region: Option<Region>) -> Self {
        let unclaimed = Some((Mark::FIRST, Mark::LAST));
        Self { kept, region, unclaimed, front: Page::new(), back: Page::new() }
    }

    /// The next entry from the front if `order` is ascending, or else from the back.
    #[inline]
    pub(in crate::window) fn step(&mut self, order: Order) -> Option<(i64, u64, u64)> {
        let near = self.ends(order).0.pop_front();
        let entry = near.or_else(|| self.claim(order)).or_else(|| self.ends(order).1.pop_back());
        entry.map(|(mark, value)| (mark.time, mark.key, value))
    }

    /// Claims a page, and returns its first entry. With no memory, that is the whole page.
    fn claim(&mut self, order: Order) -> Option<(Mark, u64)> {
        let (kept, region, (first, last)) = (self.kept, self.region?, self.unclaimed.take()?);
        let has_room = self.ends(order).0.try_reserve(LONGEST_PAGE).is_ok();
        let mut picker = Picker::new(kept.slides, order, if has_room { LONGEST_PAGE } else { 1 });
        let (page, is_full) = kept.pick(&mut picker, region, (first, last));
        let (end, _) = page.last()?;
        let rest = is_full.then(|| match order {
            Order::Ascending => (end.next(), last),
            Order::Descending => (first, end.previous()),
        });
        self.unclaimed = rest.filter(|(first, last)| first <= last);
        self.ends(order).0.extend(&page[1..]);
        Some(page[0])
    }

    /// The marks between which the entries that are left lie, claimed or not.
    fn marks_left(&self) -> Option<Interval<Mark>> {
        let outer = [&self.front, &self.back].into_iter().flat_map(|it| [it.front(), it.back()]);
        let unclaimed = self.unclaimed.into_iter().flat_map(<[Mark; 2]>::from);
        let marks = outer.flatten().map(|&(mark, _)| mark).chain(unclaimed);
        marks.clone().min().zip(marks.max())
    }

    /// The end at which a walk starts, and the other.
    #[inline]
    fn ends(&mut self, order: Order) -> (&mut Page, &mut Page) {
        let Self { front, back, .. } = self;
        if order == Order::Ascending { (front, back) } else { (back, front) }
    }
}

/// A clone starts with nothing claimed, so that making one needs no memory.
impl Clone for Entries<'_> {
    fn clone(&self) -> Self {
        Self { unclaimed: self.marks_left(), ..Self::new(self.kept, self.region) }
    }
}
