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

use super::form::Form;
use super::groups::Groups;
use super::tallies::Tallies;
use crate::error::ensure;
use crate::memory::Charged;
use crate::ordered::destructor::Release;
use crate::ordered::engine::BATCH;
use crate::ordered::{Config, Entries, Table, engine_names};
use crate::snapshot::{Reader, Writer, damaged};
use crate::stats::Summary;
use crate::window::disposal::Piece;
use crate::window::region::ALL_KEYS;
use crate::window::{Combine, Expiry, Options};
use crate::{Flow, Order, Result, ValueType, Wanted, float_traps};

/// This leaves room for the numbers that stand for string keys.
const MOST_TAG_BITS: u32 = 32;

/// What a window's slides have in common.
pub(super) struct Store {
    engine: Option<&'static str>,
    /// Its value type is that of the stored values.
    config: Config,
    added_type: ValueType,
    combine: Combine,
    pub(super) form: Form,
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
            form: Form::new(combine, added_type),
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
    pub(super) fn stored_value(&self, value: u64) -> u64 {
        self.combine.first(value, self.added_type)
    }

    /// Makes a slide, to which `fill` adds the first entry.
    pub(super) fn open(
        &mut self,
        number: i64,
        fill: impl FnOnce(&mut Slide, &mut Self) -> Result<()>,
    ) -> Result<Charged<Slide>> {
        let Self { config, group_bits, form, .. } = &*self;
        let tag = self.free_tag(number);
        let own = tag.is_none().then(|| Table::new(self.engine, config)).transpose()?;
        let tallies =
            (self.combine == Combine::Mean).then(|| Tallies::new(*form, config)).transpose()?;
        let groups = (*group_bits > 0).then(|| Groups::new(*group_bits, config)).transpose()?;
        let mut slide =
            Charged::new(Slide { own, tag: tag.unwrap_or(0), tallies, groups }, &config.budget)?;
        fill(&mut slide, self)?;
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
    tallies: Option<Tallies>,
    groups: Option<Groups>,
}

impl Slide {
    /// Takes a value of the stored type, and returns the one that the key had. Float traps must be masked.
    #[inline]
    pub(super) fn add(&mut self, store: &mut Store, key: u64, value: u64) -> Result<Option<u64>> {
        self.merge(store, key, value, store.form.word(value, 1))
    }

    /// `word` is what the index is to hold if the key is new.
    #[inline]
    fn merge(&mut self, store: &mut Store, key: u64, value: u64, word: u64) -> Result<Option<u64>> {
        let (combine, form, stored_type) = (store.combine, store.form, store.config.value_type);
        let group = self.groups.as_mut().map(|groups| groups.locate(key)).transpose()?;
        let table = self.own.as_mut().or(store.shared.as_mut()).expect("one index or the other");
        let (mut new, mut undo) = (word, None);

        let outcome = match combine {
            Combine::Replace => table.insert(self.tag | key, word),
            _ => table.update(self.tag | key, &mut |old| {
                match (old, &mut self.tallies) {
                    (None, _) => {}
                    (Some(old), Some(tallies)) if !stored_type.is_missing(value) => {
                        (new, undo) = tallies.fold(key, old, f64::from_bits(value))?;
                    }
                    (Some(old), _) => new = combine.fold(old, value, stored_type)?,
                }
                Ok(new)
            }),
        };
        if let (Err(_), Some(tallies), Some(undo)) = (&outcome, &mut self.tallies, undo) {
            tallies.undo(undo);
        }
        let old = outcome?.map(|old| form.value(old));
        if let (Some(groups), Some(group)) = (&mut self.groups, group) {
            groups.change(group, old, form.value(new));
        }
        Ok(old)
    }

    /// Brings into the cache what adding up to [`BATCH`] keys will touch.
    pub(super) fn prefetch(&self, store: &Store, keys: &[u64]) {
        let mut tagged = [0; BATCH];
        tagged.iter_mut().zip(keys).for_each(|(tagged, key)| *tagged = self.tag | key);
        self.table(store).prefetch(&tagged[..keys.len()]);
        self.tallies.iter().for_each(|tallies| tallies.prefetch(keys));
    }

    pub(super) fn count(&self, store: &Store, keys: (u64, u64)) -> u64 {
        self.tagged(store, keys).map_or(0, |(low, high)| self.table(store).count(low, high))
    }

    /// Float traps must be masked.
    pub(super) fn summarize(&self, store: &Store, keys: (u64, u64), wanted: Wanted) -> Summary {
        let search = |low, high| {
            self.tagged(store, (low, high)).map_or(Summary::EMPTY, |keys| {
                store.form.summarize(self.table(store), keys, store.config.value_type, wanted)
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
        let form = store.form;
        self.walk_words(store, keys, |key, word| visit(key, form.value(word)))
    }

    fn walk_words(
        &self,
        store: &Store,
        keys: (u64, u64),
        mut visit: impl FnMut(u64, u64) -> Flow,
    ) -> Flow {
        let Some((low, high)) = self.tagged(store, keys) else { return Flow::Continue(()) };
        self.table(store).walk(low, high, Order::Ascending, &mut |keys, words| {
            keys.iter().zip(words).try_for_each(|(&key, &word)| visit(key ^ self.tag, word))
        })
    }

    /// Writes each entry, and returns their number.
    pub(super) fn encode(&self, store: &Store, time: i64, writer: &mut Writer) -> Result<u64> {
        let mut count = 0;
        let _ = self.walk_words(store, ALL_KEYS, |key, word| {
            writer.words([time as u64, key, store.form.value(word)]);
            self.tallies.iter().for_each(|tallies| writer.words(tallies.saved(key, word)));
            count += 1;
            Flow::Continue(())
        });
        self.table(store).check_walks().map(|()| count)
    }

    /// Stores a snapshot's entry, and reads what lies behind it if it is a mean.
    pub(super) fn decode_entry(
        &mut self,
        store: &mut Store,
        key: u64,
        value: u64,
        reader: &mut Reader,
    ) -> Result<()> {
        if self.table(store).get(self.tag | key).is_some() {
            return Err(damaged("a slide has a key twice"));
        }
        let saved = self.tallies.as_ref().map(|_| reader.words()).transpose()?;
        float_traps::masked(|| {
            let word = match self.tallies.as_mut().zip(saved) {
                Some((tallies, saved)) => tallies.restore(key, f64::from_bits(value), saved)?,
                None => value,
            };
            self.merge(store, key, value, word).map(drop)
        })
    }

    /// The tag that the slide's keys carry, and its keys and words.
    pub(super) fn entries<'a>(&'a self, store: &'a Store, keys: (u64, u64)) -> (u64, Entries<'a>) {
        (self.tag, Entries::new(&**self.table(store), self.tagged(store, keys)))
    }

    fn table<'a>(&'a self, store: &'a Store) -> &'a Table {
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
