//! One slide's entries, in an index of its own or in its part of a shared one.
//!
//! Plainly, each slide has an ordered index, and expiry frees it whole. With incremental expiry
//! the slides share one index instead. Each has a *tag* in the top bits of its keys, so that its
//! entries are one range, and expiry deletes that range.
//!
//! ```text
//! bulk, background   slide -> [ key ]          an index for each slide
//! incremental        slide -> [ tag | key ]    one index, in `Store`
//! ```
//!
//! A slide's number could take all 64 bits, so its tag is only the low ones. They are enough to
//! tell the live slides apart. A slide far from those, as a stray's is, may find its tag in use. It
//! then has an index of its own.

use super::combine::Repeats;
use super::groups::Groups;
use crate::error::ensure;
use crate::memory::Charged;
use crate::ordered::destructor::Release;
use crate::ordered::engine::BATCH;
use crate::ordered::{Config, Entries, Table, engine_names};
use crate::stats::Summary;
use crate::window::disposal::Piece;
use crate::window::{Combine, Expiry, Options};
use crate::{Flow, Order, Result, ValueType, Wanted};

/// This leaves room for the numbers that stand for string keys.
const MOST_TAG_BITS: u32 = 32;

/// What a window's slides have in common.
pub(super) struct Store {
    engine: Option<&'static str>,
    /// Its value type is that of the stored values.
    config: Config,
    added_type: ValueType,
    combine: Combine,
    group_bits: u32,
    shared: Option<Table>,
    max_key: u64,
}

impl Store {
    pub(super) fn new(slides: u64, options: &Options, config: Config) -> Result<Self> {
        let Options { value_type: added_type, combine, group_bits, .. } = *options;
        // Made for every strategy, so that a bad engine is refused now.
        let table = Table::new(options.engine, &config)?;
        let shared = (options.expiry == Expiry::Incremental).then_some(table);
        let tag_bits = if shared.is_some() { slides.next_power_of_two().ilog2() + 1 } else { 0 };
        Ok(Self {
            engine: engine_names().find(|&name| Some(name) == options.engine),
            config,
            added_type,
            combine,
            group_bits,
            shared,
            max_key: u64::MAX >> tag_bits.min(MOST_TAG_BITS),
        })
    }

    #[inline]
    pub(super) fn check_key(&self, key: u64) -> Result<()> {
        ensure!(
            key <= self.max_key,
            Argument,
            "the key {key} is wider than the {} bits that incremental expiry leaves in this window",
            self.max_key.count_ones()
        );
        Ok(())
    }

    /// What is stored for a key's only value.
    #[inline]
    pub(super) fn stored_form(&self, value: u64) -> u64 {
        self.combine.first(value, self.added_type)
    }

    /// Makes a slide with one entry.
    pub(super) fn open(&mut self, number: i64, key: u64, value: u64) -> Result<Charged<Slide>> {
        let Self { config, group_bits, .. } = &*self;
        let tag = self.free_tag(number);
        let own = tag.is_none().then(|| Table::new(self.engine, config)).transpose()?;
        let repeats = (self.combine == Combine::Mean).then(|| Repeats::new(config)).transpose()?;
        let groups = (*group_bits > 0).then(|| Groups::new(*group_bits, config)).transpose()?;
        let mut slide =
            Charged::new(Slide { own, tag: tag.unwrap_or(0), repeats, groups }, &config.budget)?;
        slide.add(self, key, value)?;
        Ok(slide)
    }

    /// A new slide's tag, unless there is no shared index or the tag is in use.
    fn free_tag(&self, number: i64) -> Option<u64> {
        let shared = self.shared.as_ref()?;
        let tag = (number as u64) << self.max_key.count_ones();
        shared.first(tag, tag | self.max_key, Order::Ascending).is_none().then_some(tag)
    }

    /// Takes a slide's entries out of the shared index, if they are in it, and releases their values.
    pub(super) fn evict(&mut self, slide: &Slide, destructor: Option<&Release>) {
        if let (Some(shared), None) = (&mut self.shared, &slide.own) {
            shared.discard(slide.tag, slide.tag | self.max_key, destructor);
        }
    }

    #[cfg(feature = "testing")]
    pub(super) fn validate<'a>(&self, slides: impl Iterator<Item = &'a Slide>) {
        let mut tagged = 0;
        for slide in slides {
            let count = slide.count(self, (0, u64::MAX));
            assert!(count > 0, "a slide is empty");
            slide.own.iter().for_each(|own| own.validate());
            tagged += if slide.own.is_none() { count } else { 0 };
        }
        if let Some(shared) = &self.shared {
            shared.validate();
            assert_eq!(shared.len(), tagged, "the slides do not divide up the shared index");
        }
    }
}

pub(super) struct Slide {
    own: Option<Table>,
    /// In the top bits. 0 in a slide with its own index.
    tag: u64,
    pub(super) repeats: Option<Repeats>,
    groups: Option<Groups>,
}

impl Slide {
    /// Takes a value in its stored form, and returns the one that the key had. Float traps must be masked.
    #[inline]
    pub(super) fn add(&mut self, store: &mut Store, key: u64, value: u64) -> Result<Option<u64>> {
        let (combine, stored_type) = (store.combine, store.config.value_type);
        let group = self.groups.as_mut().map(|groups| groups.locate(key)).transpose()?;
        let table = self.own.as_mut().or(store.shared.as_mut()).expect("one index or the other");
        let (mut new, mut undo) = (value, None);

        let outcome = match combine {
            Combine::Replace => table.insert(self.tag | key, value),
            _ => table.update(self.tag | key, &mut |old| {
                new = match (old, &mut self.repeats) {
                    (None, _) => value,
                    (Some(old), Some(repeats)) if !stored_type.is_missing(value) => {
                        let (mean, before) =
                            repeats.fold(key, f64::from_bits(old), f64::from_bits(value))?;
                        undo = Some(before);
                        mean.to_bits()
                    }
                    (Some(old), _) => combine.fold(old, value, stored_type)?,
                };
                Ok(new)
            }),
        };
        let old = outcome.inspect_err(|_| {
            if let (Some(repeats), Some(before)) = (&mut self.repeats, undo) {
                repeats.undo(key, before);
            }
        })?;
        if let (Some(groups), Some(group)) = (&mut self.groups, group) {
            groups.change(group, old, new);
        }
        Ok(old)
    }

    /// Brings into the cache what adding up to [`BATCH`] keys will touch.
    pub(super) fn prefetch(&self, store: &Store, keys: &[u64]) {
        let mut tagged = [0; BATCH];
        tagged.iter_mut().zip(keys).for_each(|(tagged, key)| *tagged = self.tag | key);
        self.table(store).prefetch(&tagged[..keys.len()]);
        self.repeats.iter().for_each(|repeats| repeats.prefetch(keys));
    }

    pub(super) fn has(&self, store: &Store, key: u64) -> bool {
        self.table(store).get(self.tag | key).is_some()
    }

    pub(super) fn count(&self, store: &Store, keys: (u64, u64)) -> u64 {
        self.tagged(store, keys).map_or(0, |(low, high)| self.table(store).count(low, high))
    }

    /// Float traps must be masked.
    pub(super) fn summarize(&self, store: &Store, keys: (u64, u64), wanted: Wanted) -> Summary {
        let search = |low, high| {
            self.tagged(store, (low, high)).map_or(Summary::EMPTY, |(low, high)| {
                self.table(store).summarize(low, high, store.config.value_type, wanted)
            })
        };
        match &self.groups {
            Some(groups) => groups.summarize(keys, wanted, search),
            None => search(keys.0, keys.1),
        }
    }

    pub(super) fn walk(
        &self,
        store: &Store,
        keys: (u64, u64),
        mut visit: impl FnMut(u64, u64) -> Flow,
    ) -> Flow {
        let Some((low, high)) = self.tagged(store, keys) else { return Flow::Continue(()) };
        self.table(store).walk(low, high, Order::Ascending, &mut |keys, values| {
            keys.iter().zip(values).try_for_each(|(&key, &value)| visit(key ^ self.tag, value))
        })
    }

    /// The tag that the slide's keys carry, and its entries.
    pub(super) fn entries<'a>(&'a self, store: &'a Store, keys: (u64, u64)) -> (u64, Entries<'a>) {
        (self.tag, Entries::new(&**self.table(store), self.tagged(store, keys)))
    }

    pub(super) fn table<'a>(&'a self, store: &'a Store) -> &'a Table {
        self.own.as_ref().or(store.shared.as_ref()).expect("one index or the other")
    }

    /// A range of the caller's keys as one of the index's, unless it can hold none.
    fn tagged(&self, store: &Store, (low, high): (u64, u64)) -> Option<(u64, u64)> {
        (low <= store.max_key).then(|| (self.tag | low, self.tag | high.min(store.max_key)))
    }
}

impl Piece for Slide {
    fn backlog(&self) -> usize {
        8
    }

    /// Those in a shared index have been released already.
    fn release(&self, destructor: &Release) {
        self.own.iter().for_each(|own| own.release(0, u64::MAX, Some(destructor)).resume());
    }
}
