//! The table of ids: each predicate as it was given, for reading it back and for deleting it.
//!
//! Plainly, it is one hash table, whose entries take 32 bytes. But ids mostly come from a counter,
//! and integer bounds seldom need all their bits. So an id of 32 bits whose bounds fit 44 goes to a
//! second table, whose entries take 20. An id is in one of the two, and usually the other is empty.

use super::engine::{Shape, TOKEN_LIMIT, Token};
use super::{Attribute, AttributeType, Op, Predicate};
use crate::Result;
use crate::memory::{Budget, IdMap, Shortage};

/// A predicate and its token. Packed, so that its table's entries need no padding.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Record {
    a: u64,
    b: u64,
    /// The operator above [`TOKEN_LIMIT`], and the engine's token below it.
    tag: u8,
}

impl Record {
    #[inline(always)]
    fn new(op: Op, a: u64, b: u64, token: Token) -> Self {
        assert!(token < TOKEN_LIMIT);
        Self { a, b, tag: op as u8 * TOKEN_LIMIT + token }
    }

    /// It has no token yet.
    #[inline(always)]
    pub(super) fn checked<T: Attribute>(predicate: Predicate<T>) -> Result<Self> {
        predicate.check()?;
        let Predicate { op, a, b } = predicate;
        Ok(Self::new(op, a.into_word(), if op.is_two_sided() { b.into_word() } else { 0 }, 0))
    }

    #[inline(always)]
    pub(super) fn with_token(self, token: Token) -> Self {
        Self::new(self.op(), self.a, self.b, token)
    }

    #[inline]
    fn op(self) -> Op {
        Op::ALL[usize::from(self.tag / TOKEN_LIMIT)]
    }

    pub(super) fn predicate<T: Attribute>(self) -> Predicate<T> {
        Predicate::new(self.op(), T::from_word(self.a), T::from_word(self.b))
    }

    #[inline]
    pub(super) fn token(self) -> Token {
        self.tag % TOKEN_LIMIT
    }

    #[inline(always)]
    pub(super) fn shape(self, attribute: AttributeType) -> Option<Shape> {
        self.op().shape(attribute.key_of(self.a)?, attribute.key_of(self.b)?, attribute)
    }
}

/// A record whose bounds, as signed integers, fit [`BOUND_BITS`].
#[derive(Clone, Copy)]
struct ShortRecord {
    lower_halves: [u32; 2],
    /// The other 12 bits of `a`, then those of `b`, then the tag.
    rest: u32,
}

/// Enough for milliseconds since 1970.
const BOUND_BITS: u32 = 44;
const UPPER_BITS: u32 = BOUND_BITS - 32;

impl ShortRecord {
    /// The entry for the short table, if that can hold it.
    #[inline(always)]
    fn entry(id: u64, Record { a, b, tag }: Record) -> Option<(u32, Self)> {
        let upper = |bound: u64| (bound >> 32) as u32 % (1 << UPPER_BITS);
        let rest = upper(a) | upper(b) << UPPER_BITS | u32::from(tag) << (2 * UPPER_BITS);
        let short = Self { lower_halves: [a as u32, b as u32], rest };
        Some((id.try_into().ok()?, short)).filter(|_| sign_extend(a) == a && sign_extend(b) == b)
    }

    #[inline(always)]
    fn record(self) -> Record {
        let Self { lower_halves: [a, b], rest } = self;
        let join = |upper: u32, lower: u32| sign_extend(u64::from(upper) << 32 | u64::from(lower));
        let tag = (rest >> (2 * UPPER_BITS)) as u8;
        Record { a: join(rest, a), b: join(rest >> UPPER_BITS, b), tag }
    }
}

/// The signed integer in the lowest [`BOUND_BITS`] of a word.
#[inline(always)]
fn sign_extend(word: u64) -> u64 {
    ((word << (64 - BOUND_BITS)) as i64 >> (64 - BOUND_BITS)) as u64
}

pub(super) struct Records {
    short: IdMap<ShortRecord, u32>,
    long: IdMap<Record>,
}

impl Records {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { short: IdMap::new(budget), long: IdMap::new(budget) }
    }

    pub(super) fn len(&self) -> usize {
        self.short.len() + self.long.len()
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (u64, Record)> + Clone {
        (0..self.len()).map(|position| match position.checked_sub(self.short.len()) {
            Some(position) => {
                let (id, &record) = self.long.at(position);
                (id, record)
            }
            None => {
                let (id, short) = self.short.at(position);
                (id.into(), short.record())
            }
        })
    }

    #[inline(always)]
    pub(super) fn get(&self, id: u64) -> Option<Record> {
        let short = self.short_id(id).and_then(|id| self.short.get(id));
        short.map(|short| short.record()).or_else(|| self.long.get(id).copied())
    }

    /// Starts loading the records of some ids, with the cache misses overlapping.
    #[inline(always)]
    pub(super) fn prefetch(&self, ids: &[u64]) {
        self.short.prefetch_each(ids.iter().filter_map(|&id| self.short_id(id)));
        self.long.prefetch(ids);
    }

    /// After this, inserting the record cannot fail, whatever its token.
    #[inline(always)]
    pub(super) fn reserve(&mut self, id: u64, record: Record) -> Result<(), Shortage> {
        match ShortRecord::entry(id, record) {
            _ if self.len() >= u32::MAX as usize => Err(Shortage::References),
            Some(_) => self.short.reserve(),
            None => self.long.reserve(),
        }
    }

    /// Adds an id that is not in the table.
    #[inline(always)]
    pub(super) fn insert(&mut self, id: u64, record: Record) -> Result<(), Shortage> {
        match ShortRecord::entry(id, record) {
            Some((id, short)) => self.short.insert(id, short),
            None => self.long.insert(id, record),
        }
    }

    /// Makes the room that [`replace`](Self::replace) needs for a record, whatever its token.
    pub(super) fn reserve_replacement(&mut self, id: u64, new: Record) -> Result<(), Shortage> {
        let moves = ShortRecord::entry(id, new).is_none() && self.long.get(id).is_none();
        if moves { self.long.reserve() } else { Ok(()) }
    }

    /// Gives a new record to an id that is in the table. A long one stays long.
    pub(super) fn replace(&mut self, id: u64, new: Record) {
        if let Some(stored) = self.long.get_mut(id) {
            *stored = new;
        } else if let Some((id, short)) = ShortRecord::entry(id, new) {
            self.short.replace(id, short);
        } else {
            self.remove(id);
            self.long.insert(id, new).expect("the room was reserved");
        }
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, id: u64) -> Option<Record> {
        let short = self.short_id(id).and_then(|id| self.short.remove(id));
        short.map(ShortRecord::record).or_else(|| self.long.remove(id))
    }

    pub(super) fn clear(&mut self) {
        self.short.clear();
        self.long.clear();
    }

    /// The id as the short table has it, unless that cannot have it.
    #[inline(always)]
    fn short_id(&self, id: u64) -> Option<u32> {
        id.try_into().ok().filter(|_| self.short.len() > 0)
    }
}
