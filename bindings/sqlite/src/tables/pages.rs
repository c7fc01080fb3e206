//! A walk of an index, copied a page at a time, so that the table may change between rows.

use std::mem;

use streamdex::Flow;
use streamdex::dynamic::{Key, KeyList, KeyType, extend};

use crate::error::Result;

/// Pages start small, for a query that stops early, and double.
const FIRST_LEN: usize = 4;
const MOST_LEN: usize = 256;

pub struct Pages {
    keys: KeyList,
    values: Vec<u64>,
    /// The page before, whose key says where this one starts.
    spare: KeyList,
    at: usize,
    is_last: bool,
    /// That of the index that the page was copied from.
    edition: u64,
}

impl Pages {
    pub fn new(key_type: KeyType) -> Self {
        let (keys, spare) = (KeyList::new(key_type), KeyList::new(key_type));
        Self { keys, values: Vec::new(), spare, at: 0, is_last: false, edition: 0 }
    }

    pub fn restart(&mut self) {
        self.values.clear();
    }

    /// Moves on, and says whether there is an entry. `walk` visits those after a key, or all.
    #[inline]
    pub fn step(
        &mut self,
        edition: u64,
        walk: impl FnOnce(Option<Key>, &mut dyn FnMut(Key, u64) -> Flow) -> Result<Flow>,
    ) -> Result<bool> {
        let has_begun = !self.values.is_empty();
        let is_current = has_begun && edition == self.edition;
        if is_current && (self.at + 1 < self.values.len() || self.is_last) {
            self.at += 1;
            return Ok(self.at < self.values.len());
        }
        let len = if is_current { MOST_LEN.min(2 * self.values.len()) } else { FIRST_LEN };
        mem::swap(&mut self.keys, &mut self.spare);
        self.keys.clear();
        self.values.clear();
        let mut outcome = Ok(());
        let flow = walk(has_begun.then(|| self.spare.get(self.at)), &mut |key, value| {
            outcome = self.keys.push(key).and_then(|()| extend(&mut self.values, &[value]));
            if outcome.is_ok() && self.values.len() < len {
                Flow::Continue(())
            } else {
                Flow::Break(())
            }
        })?;
        outcome?;
        (self.at, self.is_last, self.edition) = (0, flow.is_continue(), edition);
        Ok(!self.values.is_empty())
    }

    pub fn key(&self) -> Key<'_> {
        self.keys.get(self.at)
    }

    pub fn value(&self) -> u64 {
        self.values[self.at]
    }
}
