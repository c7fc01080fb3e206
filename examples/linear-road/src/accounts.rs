//! Vehicles' balances and toll history, each in an ordered index.

use anyhow::{Result, bail};
use streamdex::compound::Layout;
use streamdex::ordered::{Options, OrderedIndex};

use crate::output::Answer;
use crate::road::{Query, Question, Toll, VID_BITS};

/// Balances are looked up this many at a time, so that their cache misses overlap.
const BATCH: usize = 64;

/// A toll that a vehicle now owes.
#[derive(Clone, Copy, Debug)]
pub struct Charge {
    pub vid: u32,
    pub toll: Toll,
}

pub struct Accounts {
    /// Only those above 0.
    balances: OrderedIndex,
    history: OrderedIndex,
    history_key: Layout,
}

impl Accounts {
    pub fn new(engine: &str) -> Result<Self> {
        let index = || OrderedIndex::new(&Options::new().engine(engine));
        let history_key = Layout::new(&[("VID", VID_BITS), ("Day", 7), ("XWay", 16)])?;
        Ok(Self { balances: index()?, history: index()?, history_key })
    }

    pub fn remember(&mut self, vid: u32, day: u8, xway: u16, tolls: u64) -> Result<()> {
        match self.history.replace(self.history_key(vid, day, xway)?, tolls)? {
            Some(earlier) if earlier != tolls => {
                bail!(
                    "Tolls is {tolls}, but an earlier row has {earlier} for this VID, Day and XWay"
                )
            }
            _ => Ok(()),
        }
    }

    pub fn charge(&mut self, charges: &[Charge]) -> Result<()> {
        for charges in charges.chunks(BATCH) {
            self.warm(charges)?;
            for &Charge { vid, toll } in charges {
                self.balances.add(vid.into(), toll.amount())?;
            }
        }
        Ok(())
    }

    pub fn answer(&self, Query { vid, qid, question }: Query) -> Result<Option<Answer>> {
        Ok(match question {
            Question::Balance => {
                Some(Answer::Balance { qid, balance: self.balances.get(vid.into()).unwrap_or(0) })
            }
            Question::Daily { xway, day } => {
                let tolls = self.history.get(self.history_key(vid, day, xway)?);
                Some(Answer::Daily { qid, tolls: tolls.unwrap_or(0) })
            }
            Question::Travel => None,
        })
    }

    /// Brings the balances into the cache. The values found are not used, because one vehicle can
    /// have several charges in a batch.
    fn warm(&self, charges: &[Charge]) -> Result<()> {
        let (mut vids, mut values, mut found) = ([0; BATCH], [0; BATCH], [0; BATCH]);
        vids.iter_mut().zip(charges).for_each(|(vid, charge)| *vid = charge.vid.into());
        let len = charges.len();
        Ok(self.balances.get_batch(&vids[..len], &mut values[..len], &mut found[..len])?)
    }

    fn history_key(&self, vid: u32, day: u8, xway: u16) -> Result<u64> {
        Ok(self.history_key.pack(&[vid.into(), day.into(), xway.into()])?)
    }
}
