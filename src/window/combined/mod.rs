//! The entries of a window that combines values: for each slide, an ordered index from a key to its
//! one value there. A query covers the whole of each slide that its times touch, and visits each.

mod combine;
mod entries;
mod form;
mod groups;
mod slide;
mod tallies;
mod timeline;

pub(super) use entries::Entries;
use slide::{Slide, Store};
use timeline::Timeline;

use super::Options;
use super::disposal::Piece;
use super::outlet::Outlet;
use super::region::{ALL_KEYS, Interval, KeyVisitor, Mark, Region, Slides};
use crate::ordered::Config;
use crate::snapshot::{Reader, Writer};
use crate::stats::Summary;
use crate::{Flow, Result, ValueType, Wanted, float_traps};

pub(super) struct Combined {
    slides: Slides,
    value_type: ValueType,
    store: Store,
    timeline: Timeline,
}

impl Combined {
    pub(super) fn new(
        slides: Slides,
        live: u64,
        options: &Options,
        config: Config,
    ) -> Result<Self> {
        let (value_type, timeline) = (config.value_type, Timeline::new(&config.budget));
        Ok(Self { slides, value_type, store: Store::new(live, options, config)?, timeline })
    }

    #[inline]
    pub(super) fn check_key(&self, key: u64) -> Result<()> {
        self.store.check_key(key)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, number: i64, key: u64, value: u64) -> Result<Option<u64>> {
        let value = self.store.stored_value(value);
        match self.timeline.get_mut(number) {
            Some(slide) => slide.add(&mut self.store, key, value),
            None => self.open(number, key, value).map(|()| None),
        }
    }

    #[inline(never)]
    fn open(&mut self, number: i64, key: u64, value: u64) -> Result<()> {
        let fill = |slide: &mut Slide, store: &mut Store| slide.add(store, key, value).map(drop);
        self.timeline.insert(number, || self.store.open(number, fill))
    }

    /// Brings into the cache what adding some keys at a time will touch.
    pub(super) fn prefetch(&mut self, time: i64, keys: &[u64]) {
        if let Some(slide) = self.timeline.get_mut(self.slides.number_of(time)) {
            slide.prefetch(&self.store, keys);
        }
    }

    pub(super) fn remove(&mut self, (first, last): Interval<i64>, outlet: &mut Outlet) {
        while let Some(slide) = self.timeline.pop_between(first, last) {
            if let Some(names) = &mut outlet.names {
                let _ = slide.walk(&self.store, ALL_KEYS, |id, _| {
                    names.let_go(id);
                    Flow::Continue(())
                });
            }
            outlet.panic.catch(|| self.store.evict(&slide, outlet.disposal.destructor()));
            outlet.take_piece(slide.into_dyn::<dyn Piece>(|boxed| boxed));
        }
    }

    pub(super) fn pieces(&self) -> u64 {
        self.timeline.len() as u64
    }

    pub(super) fn oldest_slide(&self) -> Option<i64> {
        self.timeline.between(i64::MIN, i64::MAX).next().map(|(number, _)| number)
    }

    pub(super) fn count(&self, region: Region) -> u64 {
        self.touched(region).map(|(_, slide)| slide.count(&self.store, region.keys)).sum()
    }

    pub(super) fn summarize(&self, region: Region, wanted: Wanted) -> Summary {
        let mut total = Summary::EMPTY;
        for (_, slide) in self.touched(region) {
            total.merge(&slide.summarize(&self.store, region.keys, wanted), self.value_type);
        }
        total
    }

    /// The number and the summary of each slide that has any entries. It masks float traps itself.
    #[inline]
    pub(super) fn summaries(
        &self,
        region: Region,
        wanted: Wanted,
    ) -> impl Iterator<Item = (i64, Summary)> {
        self.touched(region).map(move |(number, slide)| {
            (number, float_traps::masked(|| slide.summarize(&self.store, region.keys, wanted)))
        })
    }

    pub(super) fn scan(&self, region: Region, visit: &mut KeyVisitor) {
        let _ = self.walk(region, Mark::FIRST, |mark, value| {
            visit(mark.key, &[value]);
            Flow::Continue(())
        });
    }

    #[inline]
    pub(super) fn walk(
        &self,
        region: Region,
        from: Mark,
        mut visit: impl FnMut(Mark, u64) -> Flow,
    ) -> Flow {
        let ((first, last), (low, high)) = (self.numbers(region), region.keys);
        self.timeline.between(first.max(from.slide), last).try_for_each(|(number, slide)| {
            let resumed = if number == from.slide {
                from.key.checked_add(from.serial.min(1))
            } else {
                Some(0)
            };
            let Some(low) = resumed.map(|key| key.max(low)).filter(|&low| low <= high) else {
                return Flow::Continue(());
            };
            let time = self.slides.start_of(number);
            slide.walk(&self.store, (low, high), |key, value| {
                visit(Mark { slide: number, key, time, serial: 0 }, value)
            })
        })
    }

    /// Writes each entry, and returns their number.
    pub(super) fn encode(&self, writer: &mut Writer) -> Result<u64> {
        let slides = self.touched(Region::ALL);
        slides
            .map(|(number, it)| it.encode(&self.store, self.slides.start_of(number), writer))
            .sum()
    }

    /// Stores an entry, and reads what lies behind it if it is a mean.
    pub(super) fn decode_entry(
        &mut self,
        number: i64,
        key: u64,
        value: u64,
        reader: &mut Reader,
    ) -> Result<()> {
        self.check_key(key)?;
        let mut fill =
            |slide: &mut Slide, store: &mut Store| slide.decode_entry(store, key, value, reader);
        match self.timeline.get_mut(number) {
            Some(slide) => fill(slide, &mut self.store),
            None => self.timeline.insert(number, || self.store.open(number, fill)),
        }
    }

    #[cfg(feature = "testing")]
    pub(super) fn validate(&self, may_hold: &dyn Fn(i64) -> bool) {
        let slides = || self.touched(Region::ALL);
        assert!(slides().all(|(number, _)| may_hold(number)));
        assert!(slides().is_sorted_by(|a, b| a.0 < b.0));
        self.store.validate(slides().map(|(_, slide)| slide));
    }

    #[inline]
    fn numbers(&self, region: Region) -> Interval<i64> {
        (self.slides.number_of(region.times.0), self.slides.number_of(region.times.1))
    }

    #[inline]
    fn touched(&self, region: Region) -> impl Iterator<Item = (i64, &Slide)> {
        let (first, last) = self.numbers(region);
        self.timeline.between(first, last)
    }
}
