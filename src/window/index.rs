//! The window: creation, adding, and the passing of time.

use std::fmt;
use std::ops::RangeInclusive;

use super::clock::{Clock, Discard};
use super::contents::Contents;
use super::disposal::Disposal;
use super::names::Names;
use super::outlet::Outlet;
use super::region::{ALL_TIMES, Interval, Slides, covers};
use super::reserve::Reserve;
use super::{Combine, Expiry, Options, Settings};
use crate::error::{ensure, same_length};
use crate::memory::{Budget, Shortage};
use crate::ordered::Config;
use crate::ordered::destructor::{Destructor, HeldPanic, release};
use crate::ordered::engine::BATCH;
use crate::strings::check_key_len;
use crate::{BatchError, Error, ErrorKind, Result, ValueType, float_traps};

/// What became of an added value. The compiler warns if this is ignored:
///
/// ```compile_fail
/// #![deny(unused_must_use)]
/// # use streamdex::window::{Options, Window};
/// let mut window = Window::new(300, 60, &Options::new())?;
/// window.add(0, 7, 1)?;
/// # Ok::<(), streamdex::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a late value was not stored"]
pub enum Added {
    /// It is in its slide.
    Stored,
    /// Its slide has expired. It was counted and not stored, and is still the caller's.
    Late,
}

/// Keys and values over a sliding window of time. See the [module](super) for the terms.
pub struct Window {
    pub(super) contents: Contents,
    /// Present if the keys are strings.
    pub(super) names: Option<Names>,
    pub(super) slides: Slides,
    /// The times that queries see. The contents may hold others, which the clock has set aside.
    pub(super) visible: Interval<i64>,
    /// The times at which a value needs no attention from the clock, if there are any.
    steady: Option<Interval<i64>>,
    pub(super) clock: Clock,
    pub(super) reserve: Reserve,
    pub(super) disposal: Disposal,
    pub(crate) settings: Settings,
    value_type: ValueType,
    pub(super) late: u64,
}

impl Window {
    /// An empty window. `duration` is a multiple of `slide`, and both are in the caller's unit.
    pub fn new(duration: i64, slide: i64, options: &Options) -> Result<Self> {
        let Options { combine, group_bits, string_keys, .. } = *options;
        check_lengths(duration, slide)?;
        check_group_bits(group_bits, string_keys)?;
        check_key_type(options)?;
        let (slides, live) = (Slides { length: slide }, duration / slide);
        let value_type = combine.stored_type(options.value_type);
        let budget = Budget::new(options.max_bytes, size_of::<Self>())?;
        let config = Config { budget: budget.clone(), value_type, summaries: false };
        let clock = Clock::new(live, options.advance_only);
        Ok(Self {
            contents: Contents::new(slides, live as u64, options, config)?,
            names: string_keys.then(|| Names::new(&budget)),
            slides,
            visible: ALL_TIMES,
            steady: clock.steady().and_then(|steady| slides.times_of(steady)),
            reserve: Reserve::new(options, &budget),
            clock,
            disposal: Disposal::new(options.expiry == Expiry::Background, &budget)?,
            settings: Settings::of(options),
            value_type,
            late: 0,
        })
    }

    /// From now on, each stored value is given to `destructor`, once: on replacement, expiry and
    /// drop, and when it has proved a stray. With background expiry two threads may call it at the
    /// same time.
    ///
    /// Only values that are not computed with can have one, so this needs [`Combine::Keep`] or
    /// [`Combine::Replace`].
    pub fn set_destructor(&mut self, destructor: Destructor) -> Result<()> {
        ensure!(
            matches!(self.settings.combine, Combine::Keep | Combine::Replace),
            Unsupported,
            "values with a destructor can only be kept or replaced, not combined"
        );
        self.disposal.set_destructor(destructor);
        Ok(())
    }

    /// The memory that the window holds, with what it has set aside after a leap in time, and what
    /// its helper thread has yet to free.
    pub fn bytes(&self) -> usize {
        self.reserve.used_without()
    }

    /// The type of the stored values, which walks and statistics give. It is that of the added
    /// ones, except with [`Combine::Count`] and [`Combine::Mean`].
    pub fn value_type(&self) -> ValueType {
        self.value_type
    }

    /// The length of the window, in the caller's unit.
    pub fn duration(&self) -> i64 {
        self.clock.slides * self.slides.length
    }

    /// The length of a slide.
    pub fn slide(&self) -> i64 {
        self.slides.length
    }

    /// How many values have come too late.
    pub fn late(&self) -> u64 {
        self.late
    }

    /// How many values have leapt past the whole window, after which the stream fell back. The
    /// number falls again if the stream returns to them within 16 values.
    pub fn strays(&self) -> u64 {
        self.clock.strays()
    }

    /// The times that the live slides cover, once the window has been told a time.
    pub fn span(&self) -> Option<RangeInclusive<i64>> {
        let (first, last) = self.slides.times_of(self.clock.live()?)?;
        Some(first..=last)
    }

    /// Moves the window forward to `time`, and expires what that leaves behind, for good. It never
    /// moves the window back. The cost does not depend on how far it moves.
    pub fn advance(&mut self, time: i64) {
        let slide = self.slides.number_of(time);
        self.change_clock(|clock, discard| clock.advance(slide, discard));
    }

    /// Adds a value, and moves the window forward to its time.
    ///
    /// If that leaps past the whole window, what it displaces is only set aside, until 16 values in
    /// a row have followed the leap. Should the stream fall back before then, the leap was a
    /// [stray](Self::strays), and the window goes on as if it had never come.
    ///
    /// A failure changes nothing, unless it is for want of memory. A value from before a leap then
    /// still breaks the run of 16. And a window at its cap first moves, and gives up what it has set
    /// aside. It stays so should the value still not fit.
    #[inline]
    pub fn add(&mut self, time: i64, key: u64, value: u64) -> Result<Added> {
        if self.try_append(time, key, value) {
            return Ok(Added::Stored);
        }
        float_traps::masked(|| self.add_number(time, key, value))
    }

    /// Adds each value with its time and key, in order and faster than one by one. `on_late` is
    /// given the position of each that is late, which counts as applied.
    pub fn add_batch(
        &mut self,
        times: &[i64],
        keys: &[u64],
        values: &[u64],
        on_late: impl FnMut(usize),
    ) -> Result<(), BatchError> {
        same_length([times.len(), keys.len(), values.len()])?;
        add_each(times.len(), on_late, |at| {
            if let (0, Contents::Combined(combined)) = (at % BATCH, &mut self.contents) {
                combined.prefetch(times[at], &keys[at..keys.len().min(at + BATCH)]);
            }
            if self.try_append(times[at], keys[at], values[at]) {
                return Ok(Added::Stored);
            }
            self.add_number(times[at], keys[at], values[at])
        })
    }

    /// Removes every entry, and forgets the time and the counts of late values and strays.
    pub fn clear(&mut self) {
        self.late = 0;
        self.change_clock(Clock::reset);
    }

    /// Panics if the window's structure is broken.
    #[cfg(feature = "testing")]
    pub fn validate(&self) {
        assert!(self.clock.is_possible(self.slides));
        self.contents.validate(&|slide| self.clock.holds(slide));
        if let Some(names) = &self.names {
            names.validate(self.contents.count(super::region::Region::ALL));
        }
    }

    #[cfg(feature = "ffi")]
    pub(crate) fn has_string_keys(&self) -> bool {
        self.names.is_some()
    }

    /// [`add`](Self::add), for a window of string keys.
    pub(crate) fn add_string(&mut self, time: i64, key: &[u8], value: u64) -> Result<Added> {
        float_traps::masked(|| self.add_named(time, key, value))
    }

    /// [`add_batch`](Self::add_batch), for a window of string keys.
    pub(crate) fn add_strings<'k>(
        &mut self,
        times: &[i64],
        mut keys: impl ExactSizeIterator<Item = &'k [u8]>,
        values: &[u64],
        on_late: impl FnMut(usize),
    ) -> Result<(), BatchError> {
        same_length([times.len(), keys.len(), values.len()])?;
        add_each(times.len(), on_late, |at| {
            self.add_named(times[at], keys.next().unwrap_or_default(), values[at])
        })
    }

    /// The usual case for a kept value, which needs neither its slide nor float traps masked.
    #[inline(always)]
    fn try_append(&mut self, time: i64, key: u64, value: u64) -> bool {
        let is_steady = self.is_steady_at(time);
        let Contents::Kept(kept) = &mut self.contents else { return false };
        is_steady && kept.try_append(time, key, value)
    }

    #[inline(always)]
    fn is_steady_at(&self, time: i64) -> bool {
        self.steady.is_some_and(|steady| covers(steady, (time, time)))
    }

    #[inline(always)]
    fn add_number(&mut self, time: i64, key: u64, value: u64) -> Result<Added> {
        self.contents.check_key(key)?;
        self.add_by(
            time,
            #[inline(always)]
            |window, slide| window.contents.add(slide, time, key, value),
        )
    }

    #[inline]
    fn add_named(&mut self, time: i64, key: &[u8], value: u64) -> Result<Added> {
        check_key_len(key.len())?;
        self.add_by(time, |Self { contents, names, .. }, slide| {
            let names = names.as_mut().expect("the keys are strings");
            let id = names.hold(key)?;
            let outcome = contents.add(slide, time, id, value);
            if outcome != Ok(None) {
                names.let_go(id);
            }
            outcome
        })
    }

    /// `store` puts the value in a slide, and returns any that it replaced. Float traps must be
    /// masked.
    #[inline(always)]
    fn add_by(
        &mut self,
        time: i64,
        store: impl Fn(&mut Self, i64) -> Result<Option<u64>>,
    ) -> Result<Added> {
        let (slide, is_steady) = (self.slides.number_of(time), self.is_steady_at(time));
        if !is_steady {
            if self.clock.is_late(slide) {
                self.late += 1;
                self.clock.hear_late(slide);
                return Ok(Added::Late);
            }
            self.reserve.set_held(!self.clock.is_in_doubt(slide));
        }
        for failures in 0.. {
            // Spare room that a leap paid for is not for other values, or they would use it all up.
            let is_full = !is_steady && self.reserve.is_overdrawn();
            match if is_full { Err(Shortage::Cap.into()) } else { store(self, slide) } {
                Ok(replaced) => {
                    release(self.disposal.destructor(), replaced);
                    break;
                }
                Err(error) => self.make_room(slide, time, error, failures)?,
            }
        }
        if !is_steady {
            self.change_clock(|clock, discard| clock.hear(slide, time, discard));
        }
        Ok(Added::Stored)
    }

    /// After an addition has failed, frees something for another try, or returns the error. Without
    /// this, a window at its cap would refuse a stream for ever. What loses least comes first.
    #[cold]
    fn make_room(&mut self, slide: i64, time: i64, error: Error, failures: u32) -> Result<()> {
        let is_at_cap = error == Shortage::Cap.into();
        if !is_at_cap && error.kind() != ErrorKind::NoMemory {
            return Err(error);
        }
        if failures == 0 {
            self.clock.hear_refused(slide, time);
            if self.disposal.wait() {
                return Ok(());
            }
        }
        let Some(oldest) = self.contents.oldest_slide().filter(|_| is_at_cap) else {
            return Err(error);
        };
        // Each further failure gives up twice as many slides.
        let kept_from = oldest.saturating_add(1 << failures.saturating_sub(2).min(62));
        let has_freed = self
            .change_clock(|clock, discard| clock.move_early(slide, oldest, discard))
            || self.contents.compact()
            || self.change_clock(|clock, discard| clock.give_up(kept_from, discard));
        self.disposal.wait();
        if has_freed { Ok(()) } else { Err(error) }
    }

    #[inline(never)]
    pub(super) fn change_clock<R>(
        &mut self,
        change: impl FnOnce(&mut Clock, &mut Discard) -> R,
    ) -> R {
        let Self { clock, contents, names, disposal, .. } = self;
        let mut outlet = Outlet { names: names.as_mut(), disposal, panic: HeldPanic::default() };
        let result = change(clock, &mut |slides| {
            float_traps::masked(|| contents.remove(slides, &mut outlet))
        });
        self.visible = self.slides.times_of(clock.visible()).unwrap_or(ALL_TIMES);
        if clock.steady().is_some() {
            self.reserve.set_held(true);
        }
        let steady = clock.steady().filter(|_| !self.reserve.is_overdrawn());
        self.steady = steady.and_then(|slides| self.slides.times_of(slides));
        outlet.panic.resume();
        result
    }
}

/// Makes `count` additions with float traps masked, until one fails.
#[inline(always)]
fn add_each(
    count: usize,
    mut on_late: impl FnMut(usize),
    mut add: impl FnMut(usize) -> Result<Added>,
) -> Result<(), BatchError> {
    float_traps::masked(|| {
        for applied in 0..count {
            match add(applied) {
                Ok(Added::Stored) => {}
                Ok(Added::Late) => on_late(applied),
                Err(error) => return Err(BatchError { applied, error }),
            }
        }
        Ok(())
    })
}

pub(super) fn check_lengths(duration: i64, slide: i64) -> Result<()> {
    ensure!(slide > 0, Argument, "the slide must be positive, not {slide}");
    ensure!(
        duration > 0 && duration % slide == 0,
        Argument,
        "the duration must be a positive multiple of the slide, {slide}, not {duration}"
    );
    Ok(())
}

pub(super) fn check_group_bits(group_bits: u32, string_keys: bool) -> Result<()> {
    ensure!(group_bits <= u64::BITS, Argument, "group_bits is {group_bits}, over 64");
    ensure!(
        group_bits == 0 || !string_keys,
        Argument,
        "group_bits is {group_bits}, but string keys have no groups; ask for a prefix"
    );
    Ok(())
}

/// Refuses signed keys and doubles where their top bits are taken.
fn check_key_type(&Options { expiry, combine, key_type, .. }: &Options) -> Result<()> {
    let narrows_keys = expiry == Expiry::Incremental && combine != Combine::Keep;
    ensure!(
        !narrows_keys || key_type == ValueType::U64,
        Unsupported,
        "incremental expiry of combined values needs u64 keys"
    );
    Ok(())
}

impl Drop for Window {
    fn drop(&mut self) {
        if self.disposal.destructor().is_some() {
            self.clear();
        }
    }
}

impl fmt::Debug for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Window").field("span", &self.span()).finish_non_exhaustive()
    }
}
