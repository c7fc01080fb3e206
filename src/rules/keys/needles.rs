//! Finds which *needles* are in a text: the literals of patterns, each with a key.
//!
//! Plainly, each would be sought in turn. An automaton would find them all in one pass, but must be
//! built anew when one comes or goes. Here each needle is kept under one [gram](super::grams) of its
//! own, and the text's grams are looked up:
//!
//! ```text
//!  gram ──▶ filter ──▶ table ──▶ │ used │ holders, shape, bytes │ holders, shape, bytes │
//!                                 a block with all the needles of that gram
//! ```
//!
//! A needle that may be anywhere takes the gram that seems rarest, so that few texts have the gram
//! without the needle. Its key is its gram, and a serial number within the block.

use super::filter::Filter;
use super::grams::{Grams, LONGEST_NEEDLE, Place, Widths};
use super::mixer::Mixer;
use crate::memory::{Arena, Array, Budget, IdMap, Shortage, view, view_mut, words_for};
use crate::rules::values::Text;

/// A needle that would make its block larger than this is not taken.
const MOST_WORDS: usize = 32 << 10;

/// The counters that tell how often grams have been seen in needles.
const COUNTERS: usize = 16 << 10;

/// The most hits that are looked up together.
const HITS: usize = 32;

const SERIAL_BITS: u32 = u16::BITS;

#[derive(Clone, Copy)]
pub(in crate::rules) struct Needle<'a> {
    pub(in crate::rules) bytes: &'a [u8],
    pub(in crate::rules) is_caseless: bool,
}

impl Needle<'_> {
    #[inline(always)]
    fn equals(self, bytes: &[u8]) -> bool {
        let text = |bytes| Text::new(bytes).lower_if(self.is_caseless);
        text(self.bytes).equals(text(bytes))
    }
}

/// A needle in its block.
#[derive(Clone, Copy)]
struct Stored<'a> {
    needle: Needle<'a>,
    facet: u16,
    serial: u16,
    /// Which of its bytes make the gram.
    offset: u8,
    width: u8,
    /// The word that counts its holders. Its shape and its bytes follow.
    at: usize,
}

impl<'a> Stored<'a> {
    /// The needles of a block, in order of serial number.
    #[inline(always)]
    fn all_in(block: &'a [u64]) -> impl Iterator<Item = Self> {
        let read = move |at: usize| {
            (at < block[0] as usize).then(|| {
                let (shape, bytes) = (block[at + 1], view(&block[at + 2..]));
                let [.., len, is_caseless, offset, width] = shape.to_le_bytes();
                let (bytes, is_caseless) = (&bytes[..len.into()], is_caseless != 0);
                let needle = Needle { bytes, is_caseless };
                Self {
                    needle,
                    facet: shape as u16,
                    serial: (shape >> 16) as u16,
                    offset,
                    width,
                    at,
                }
            })
        };
        std::iter::successors(read(1), move |stored| read(stored.end()))
    }

    fn write(self, block: &mut [u64]) {
        let Needle { bytes, is_caseless } = self.needle;
        let rest = [bytes.len() as u8, is_caseless.into(), self.offset, self.width];
        let shape = u64::from(u32::from_le_bytes(rest)) << 32 | u64::from(self.serial) << 16;
        block[self.at..self.at + 2].copy_from_slice(&[1, shape | u64::from(self.facet)]);
        view_mut(&mut block[self.at + 2..])[..bytes.len()].copy_from_slice(bytes);
    }

    #[inline(always)]
    fn end(self) -> usize {
        self.at + 2 + words_for::<u8>(self.needle.bytes.len())
    }

    #[inline(always)]
    fn key(self, gram: u64) -> u64 {
        gram << SERIAL_BITS | u64::from(self.serial)
    }
}

/// A gram of a text that has passed the filter.
#[derive(Clone, Copy, Default)]
struct Hit {
    /// Its width is in the lowest byte.
    gram: u64,
    at: usize,
}

/// What a look at each of a needle's grams finds.
enum Survey {
    Held {
        gram: u64,
        at: usize,
        key: u64,
    },
    /// The gram that seems rarest, and where in the needle that is.
    New {
        gram: u64,
        offset: usize,
    },
}

/// The widths of one facet's grams, and how many needles have each.
struct Census {
    widths: Widths,
    counts: [u32; LONGEST_NEEDLE],
}

pub(in crate::rules) struct Needles {
    filter: Filter,
    addresses: IdMap<u32>,
    blocks: Arena<2>,
    /// By facet.
    censuses: IdMap<Census>,
    /// A gram counts in one of these, with many others. All are halved now and then.
    counters: Array<u8>,
    counted: usize,
    mixer: Mixer,
}

impl Needles {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            filter: Filter::new(budget),
            addresses: IdMap::new(budget),
            blocks: Arena::new(budget),
            censuses: IdMap::new(budget),
            counters: Array::new(budget),
            counted: 0,
            mixer: Mixer::random(),
        }
    }

    /// Visits the key of each of a facet's needles in a text, as often as it is there.
    #[inline]
    pub(in crate::rules) fn find(
        &self,
        (facet, place): (u16, Place),
        text: &[u8],
        mut visit: impl FnMut(u64) -> Result<(), Shortage>,
    ) -> Result<(), Shortage> {
        let widths = self.censuses.get(facet.into()).map_or(0, |census| census.widths);
        let (mut hits, mut len) = ([Hit::default(); HITS], 0);
        Grams::new(self.mixer, (facet, place)).for_each(
            text,
            widths,
            self.filter.tester(),
            |at, width, gram| {
                if len == HITS {
                    self.compare(&hits[..std::mem::take(&mut len)], facet, text, &mut visit)?;
                }
                (hits[len], len) = (Hit { gram: gram << u8::BITS | width as u64, at }, len + 1);
                Ok(())
            },
        )?;
        if len == 0 { Ok(()) } else { self.compare(&hits[..len], facet, text, &mut visit) }
    }

    /// Each hit is three cache misses in a row, so each step is taken for all of them at once.
    #[inline(never)]
    fn compare(
        &self,
        hits: &[Hit],
        facet: u16,
        text: &[u8],
        visit: &mut impl FnMut(u64) -> Result<(), Shortage>,
    ) -> Result<(), Shortage> {
        let (grams, mut addresses) = (hits.iter().map(|hit| hit.gram >> u8::BITS), [None; HITS]);
        self.addresses.prefetch_each(grams.clone());
        for (address, gram) in addresses.iter_mut().zip(grams.clone()) {
            *address = self
                .addresses
                .get(gram)
                .copied()
                .inspect(|&address| self.blocks.prefetch(address, 2));
        }
        for ((hit, gram), address) in hits.iter().zip(grams).zip(addresses) {
            let Some(address) = address else { continue };
            for stored @ Stored { needle, offset, .. } in Stored::all_in(self.blocks.get(address)) {
                #[cfg(feature = "testing")]
                crate::testing::count_work(1);
                let there = hit
                    .at
                    .checked_sub(offset.into())
                    .and_then(|at| text[at..].get(..needle.bytes.len()));
                if (stored.facet, stored.width) == (facet, hit.gram as u8)
                    && there.is_some_and(|it| needle.equals(it))
                {
                    visit(stored.key(gram))?;
                }
            }
        }
        Ok(())
    }

    /// The key of a rule's needle, unless thousands like it leave no room. It is added to `held`,
    /// to be released with the rule.
    pub(in crate::rules) fn hold(
        &mut self,
        needle: Needle,
        (facet, place): (u16, Place),
        held: &mut Array<u64>,
    ) -> Result<Option<u64>, Shortage> {
        held.reserve(1)?;
        let key = match self.survey(needle, (facet, place)) {
            Survey::Held { gram, at, key } => {
                self.blocks.get_mut(*self.addresses.get(gram).expect("it was found"))[at] += 1;
                Some(key)
            }
            Survey::New { gram, offset } => self.add(needle, (facet, place), offset, gram)?,
        };
        held.extend_from_slice(key.as_slice())?;
        Ok(key)
    }

    /// How often rules hold a needle.
    pub(in crate::rules) fn holders_of(&self, needle: Needle, site: (u16, Place)) -> u64 {
        let Survey::Held { gram, at, .. } = self.survey(needle, site) else { return 0 };
        self.blocks.get(*self.addresses.get(gram).expect("it was found"))[at]
    }

    fn survey(&self, needle: Needle, (facet, place): (u16, Place)) -> Survey {
        let (width, mut best) = (place.width(needle.bytes.len()), (usize::MAX, 0, 0));
        let outcome = Grams::new(self.mixer, (facet, place)).for_each(
            needle.bytes,
            1 << (width - 1),
            |_| true,
            |at, _, gram| {
                let mut sharers = 0;
                for stored @ Stored { needle: other, .. } in self.under_filtered(gram) {
                    let is_alike = (stored.facet, other.is_caseless) == (facet, needle.is_caseless);
                    if is_alike && other.equals(needle.bytes) {
                        return Err(Survey::Held { gram, at: stored.at, key: stored.key(gram) });
                    }
                    sharers += 1;
                }
                best = best.min((
                    self.commonness(&needle.bytes[at..at + width], gram, sharers),
                    at,
                    gram,
                ));
                Ok(())
            },
        );
        outcome.err().unwrap_or(Survey::New { gram: best.2, offset: best.1 })
    }

    /// Texts are taken to be like the needles, and to be mostly small letters and spaces.
    fn commonness(&self, bytes: &[u8], gram: u64, sharers: usize) -> usize {
        let plain = bytes.iter().filter(|byte| matches!(byte, b'a'..=b'z' | b' ')).count();
        let seen = self.counters.get(gram as usize % COUNTERS).copied().unwrap_or(0);
        usize::from(seen) + 2 * plain + 8 * sharers
    }

    fn add(
        &mut self,
        needle: Needle,
        (facet, place): (u16, Place),
        offset: usize,
        gram: u64,
    ) -> Result<Option<u64>, Shortage> {
        let width = place.width(needle.bytes.len());
        let mut stored =
            Stored { needle, facet, serial: 0, offset: offset as u8, width: width as u8, at: 1 };
        for before in self.under(gram).zip(0..).take_while(|(it, serial)| it.serial == *serial) {
            (stored.serial, stored.at) = (before.1 + 1, before.0.end());
        }
        let address = self.addresses.get(gram).copied();
        let used = address.map_or(1, |address| self.blocks.get(address)[0] as usize);
        let size = used + stored.end() - stored.at;
        if size > MOST_WORDS {
            return Ok(None);
        }
        if width < needle.bytes.len() {
            self.count_grams(needle.bytes, facet, width)?;
        }
        if self.censuses.get(facet.into()).is_none() {
            self.censuses.insert(facet.into(), Census { widths: 0, counts: [0; _] })?;
        }
        let block = self.make_room(gram, address, size)?;
        block.copy_within(stored.at..used, stored.end());
        block[0] = size as u64;
        stored.write(block);
        self.count_width(facet, width, 1);
        self.blocks.tidy(|gram, address| self.addresses.replace(gram, address));
        Ok(Some(stored.key(gram)))
    }

    fn make_room(
        &mut self,
        gram: u64,
        address: Option<u32>,
        size: usize,
    ) -> Result<&mut [u64], Shortage> {
        if let Some(address) = address {
            let address = self.blocks.resize(address, size)?;
            self.addresses.replace(gram, address);
            return Ok(self.blocks.get_mut(address));
        }
        self.filter.add(gram, &self.addresses)?;
        self.addresses.reserve()?;
        let address = self.blocks.allocate(size, gram)?;
        self.addresses.insert(gram, address)?;
        Ok(self.blocks.get_mut(address))
    }

    fn count_grams(&mut self, bytes: &[u8], facet: u16, width: usize) -> Result<(), Shortage> {
        self.counters.resize(COUNTERS, 0)?;
        Grams::new(self.mixer, (facet, Place::Anywhere)).for_each(
            bytes,
            1 << (width - 1),
            |_| true,
            |_, _, gram| {
                let counter = &mut self.counters[gram as usize % COUNTERS];
                (*counter, self.counted) = (counter.saturating_add(1), self.counted + 1);
                if self.counted.is_multiple_of(8 * COUNTERS) {
                    self.counters.iter_mut().for_each(|counter| *counter /= 2);
                }
                Ok(())
            },
        )
    }

    fn count_width(&mut self, facet: u16, width: usize, change: i32) {
        let Census { widths, counts } = self.censuses.get_mut(facet.into()).expect("it was made");
        counts[width - 1] = counts[width - 1].wrapping_add_signed(change);
        *widths =
            *widths & !(1 << (width - 1)) | Widths::from(counts[width - 1] > 0) << (width - 1);
    }

    pub(super) fn release(&mut self, key: u64) {
        let gram = key >> SERIAL_BITS;
        let stored = self.under(gram).find(|it| it.key(gram) == key).expect("the key is held");
        let (at, end, facet, width) = (stored.at, stored.end(), stored.facet, stored.width);
        let address = *self.addresses.get(gram).expect("it was found");
        let block = self.blocks.get_mut(address);
        block[at] -= 1;
        if block[at] > 0 {
            return;
        }
        block.copy_within(end..block[0] as usize, at);
        block[0] -= (end - at) as u64;
        if block[0] == 1 {
            self.addresses.remove(gram);
            self.blocks.free(address);
            self.blocks.tidy(|gram, address| self.addresses.replace(gram, address));
            self.filter.tidy(&self.addresses);
        }
        self.count_width(facet, width.into(), -1);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.addresses.len() == 0
    }

    pub(super) fn reclaim(&mut self, bytes: usize) -> bool {
        self.blocks.reclaim(bytes, |gram, address| self.addresses.replace(gram, address))
    }

    #[cfg(feature = "testing")]
    pub(super) fn holders(&self) -> impl Iterator<Item = (u64, u64)> {
        self.addresses.iter().flat_map(|(gram, &address)| {
            assert!(self.filter.tester()(gram));
            let block = self.blocks.get(address);
            Stored::all_in(block).map(move |stored| (stored.key(gram), block[stored.at]))
        })
    }

    #[inline(always)]
    fn under(&self, gram: u64) -> impl Iterator<Item = Stored<'_>> {
        Stored::all_in(self.addresses.get(gram).map_or(&[0], |&address| self.blocks.get(address)))
    }

    fn under_filtered(&self, gram: u64) -> impl Iterator<Item = Stored<'_>> {
        self.filter.tester()(gram).then(|| self.under(gram)).into_iter().flatten()
    }
}
