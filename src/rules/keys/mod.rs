//! Makes 64-bit keys of what is not a number, since the index knows nothing else.
//!
//! An attribute has one key of its own, which tells equal values from others. A rule that asks more
//! of it gives it a [facet](Facets), which the index takes for one more attribute:
//!
//! ```text
//!  lower(host) = 'db1'          the key of the text in lower case
//!  ip <<= '10.0.0.0/8'          a range of the address's first word
//!  path LIKE '/api/%'           among the keys of the needles that the text starts with
//!  'red' = ANY(tags)            among the keys of the list's members
//! ```
//!
//! In the last two an event has many keys, and the facet's tree is searched for each.

mod facets;
mod filter;
mod grams;
mod mixer;
mod needles;
mod texts;

pub(super) use facets::{Facets, View};
pub(super) use grams::{LONGEST_NEEDLE, Place};
pub(super) use needles::{Needle, Needles};
pub(super) use texts::Texts;

use crate::memory::{Array, Budget, Charged, Shortage};
use crate::rules::MAX_ATTRIBUTES;

/// The most attributes and facets.
pub(super) const MOST_CELLS: usize = MAX_ATTRIBUTES + facets::MOST_FACETS;

pub(super) struct Keys {
    pub(super) facets: Facets,
    pub(super) texts: Texts,
    /// Made for the first pattern, so that other sets are smaller.
    pub(super) needles: Option<Charged<Needles>>,
}

impl Keys {
    pub(super) fn new(attributes: usize, budget: &Budget) -> Self {
        let facets = Facets::new(attributes, budget);
        Self { facets, texts: Texts::new(budget), needles: None }
    }

    /// Holds an attribute or a facet for a rule, and adds it to what is to be released with the rule.
    pub(super) fn hold_cell(&mut self, cell: u16, held: &mut Array<u64>) -> Result<(), Shortage> {
        held.reserve(1)?;
        self.facets.hold(cell)?;
        held.push(cell_key(cell))
    }

    /// As [`Needles::hold`].
    pub(super) fn hold_needle(
        &mut self,
        needle: Needle,
        site: (u16, Place),
        held: &mut Array<u64>,
    ) -> Result<Option<u64>, Shortage> {
        if self.needles.is_none() {
            self.needles = Some(Charged::new(Needles::new(held.budget()), held.budget())?);
        }
        self.needles.as_mut().map_or(Ok(None), |needles| needles.hold(needle, site, held))
    }

    /// Gives up the texts, needles and cells that a rule held.
    pub(super) fn release(&mut self, held: &[u64]) {
        for &key in held {
            match (key >> u16::BITS) as u16 {
                _ if Texts::owns(key) => self.texts.release(key),
                cell if key == cell_key(cell) => self.facets.release(cell),
                _ => self.needles.as_mut().expect("one is held").release(key),
            }
        }
    }

    pub(super) fn drop_unused_needles(&mut self) {
        self.needles.take_if(|needles| needles.is_empty());
    }

    pub(super) fn reclaim(&mut self, bytes: usize) -> bool {
        self.texts.reclaim(bytes)
            | self.needles.as_mut().is_some_and(|needles| needles.reclaim(bytes))
    }

    /// Each key that is held, and how often.
    #[cfg(feature = "testing")]
    pub(super) fn holders(&self) -> impl Iterator<Item = (u64, u64)> {
        let cells = self.facets.holders().map(|(cell, holders)| (cell_key(cell), holders.into()));
        self.texts
            .holders()
            .chain(self.needles.iter().flat_map(|needles| needles.holders()))
            .chain(cells)
    }
}

/// It ends in a serial number that no needle can have.
fn cell_key(cell: u16) -> u64 {
    u64::from(cell) << u16::BITS | u64::from(u16::MAX)
}
