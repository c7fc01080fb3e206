//! Iterating over combined entries. Each end opens a slide at a time, and when none are left goes
//! on into the other end's slide.

use super::Combined;
use crate::window::region::{Interval, Region};
use crate::{Order, ordered};

#[derive(Clone)]
pub(in crate::window) struct Entries<'a> {
    combined: &'a Combined,
    /// The slides that are yet to be opened, and the keys that are wanted.
    unopened: Option<(Interval<i64>, Interval<u64>)>,
    front: Option<OpenSlide<'a>>,
    back: Option<OpenSlide<'a>>,
}

#[derive(Clone)]
struct OpenSlide<'a> {
    time: i64,
    tag: u64,
    entries: ordered::Entries<'a>,
}

impl<'a> Entries<'a> {
    pub(in crate::window) fn new(combined: &'a Combined, region: Option<Region>) -> Self {
        let unopened = region.map(|region| (combined.numbers(region), region.keys));
        Self { combined, unopened, front: None, back: None }
    }

    /// The next entry from the front if `order` is ascending, or else from the back.
    #[inline(always)]
    pub(in crate::window) fn step(&mut self, order: Order) -> Option<(i64, u64, u64)> {
        let form = self.combined.store.form;
        loop {
            if let (Some(OpenSlide { time, tag, entries }), _) = self.ends(order)
                && let Some((key, word)) = entries.step(order)
            {
                return Some((*time, key ^ *tag, form.value(word)));
            }
            let opened = self.open_slide(order);
            let (near, far) = self.ends(order);
            *near = Some(opened.or_else(|| far.take())?);
        }
    }

    fn open_slide(&mut self, order: Order) -> Option<OpenSlide<'a>> {
        let Combined { slides, store, timeline, .. } = self.combined;
        let ((first, last), keys) = self.unopened.take()?;
        let (number, slide) = match order {
            Order::Ascending => timeline.between(first, last).next()?,
            Order::Descending => timeline.last_between(first, last)?,
        };
        self.unopened = match order {
            Order::Ascending => (number < last).then(|| ((number + 1, last), keys)),
            Order::Descending => (number > first).then(|| ((first, number - 1), keys)),
        };
        let (tag, entries) = slide.entries(store, keys);
        Some(OpenSlide { time: slides.start_of(number), tag, entries })
    }

    /// The end at which a walk starts, and the other.
    #[inline(always)]
    fn ends(&mut self, order: Order) -> (&mut Option<OpenSlide<'a>>, &mut Option<OpenSlide<'a>>) {
        let Self { front, back, .. } = self;
        if order == Order::Ascending { (front, back) } else { (back, front) }
    }
}
