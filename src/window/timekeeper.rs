//! A window's clock alone, for a binding that stores the entries itself.

use std::ops::RangeInclusive;

use super::clock::Clock;
use super::index::check_lengths;
use super::region::{ALL_TIMES, Interval, Slides, covers};
use crate::Result;
use crate::snapshot::{Kind, check_same, load_all, save_stream};

/// It judges times as a [`Window`](super::Window) does. Each `expire` is given times whose entries must go.
pub struct Timekeeper {
    clock: Clock,
    slides: Slides,
    advance_only: bool,
}

impl Timekeeper {
    /// One that has been told no time.
    pub fn new(duration: i64, slide: i64, advance_only: bool) -> Result<Self> {
        check_lengths(duration, slide)?;
        Ok(Self {
            clock: Clock::new(duration / slide, advance_only),
            slides: Slides { length: slide },
            advance_only,
        })
    }

    /// Whether an entry's time would change nothing, and need not be heard.
    pub fn is_steady_at(&self, time: i64) -> bool {
        let slide = self.slides.number_of(time);
        self.clock.steady().is_some_and(|steady| covers(steady, (slide, slide)))
    }

    /// Whether an entry's time has expired.
    pub fn is_late(&self, time: i64) -> bool {
        self.clock.is_late(self.slides.number_of(time))
    }

    /// Takes the time of a new entry, which has been stored unless it is late.
    pub fn hear(&mut self, time: i64, expire: impl FnMut(RangeInclusive<i64>)) {
        let slide = self.slides.number_of(time);
        match self.clock.is_late(slide) {
            true => self.clock.hear_late(slide),
            false => self.clock.hear(slide, time, &mut in_slides(self.slides, expire)),
        }
    }

    /// See [`Window::advance`](super::Window::advance).
    pub fn advance(&mut self, time: i64, expire: impl FnMut(RangeInclusive<i64>)) {
        self.clock.advance(self.slides.number_of(time), &mut in_slides(self.slides, expire));
    }

    /// The times that queries see. Entries of others are set aside.
    pub fn visible(&self) -> RangeInclusive<i64> {
        let (first, last) = self.slides.times_of(self.clock.visible()).unwrap_or(ALL_TIMES);
        first..=last
    }

    /// See [`Window::strays`](super::Window::strays).
    pub fn strays(&self) -> u64 {
        self.clock.strays()
    }

    /// A snapshot of it, which is under 1 KiB.
    pub fn save(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        save_stream(&mut bytes, Kind::Clock, 0, |writer| {
            writer.words(self.settings());
            self.clock.encode(writer);
            Ok(())
        })?;
        Ok(bytes)
    }

    /// Sets a new one from a snapshot of one with the same settings.
    pub fn load(mut self, mut bytes: &[u8]) -> Result<Self> {
        load_all(&mut bytes, Kind::Clock, |reader| {
            check_same("duration, slide and advance_only", reader.words()?, self.settings())?;
            self.clock.decode(reader, self.slides)
        })?;
        Ok(self)
    }

    fn settings(&self) -> [u64; 3] {
        let slide = self.slides.length;
        [(self.clock.slides * slide) as u64, slide as u64, self.advance_only.into()]
    }
}

fn in_slides(
    slides: Slides,
    mut expire: impl FnMut(RangeInclusive<i64>),
) -> impl FnMut(Interval<i64>) {
    move |numbers| {
        slides.times_of(numbers).into_iter().for_each(|(first, last)| expire(first..=last))
    }
}
