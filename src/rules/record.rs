//! A stored rule: one block of words that never moves, with what matching reads at its front.
//!
//! ```text
//!  marks      │ id │ program  │ members  │ routes     │ tokens    │ text │ contents
//!  a word for │    │ 3 words  │ 2 words  │ 2 words for│ a word    │      │ 2 words
//!  each clause│    │ each     │ each     │ each clause│ each place│      │
//! ```
//!
//! The tree names a clause by the address of its mark, so a candidate is one step from its
//! program. The marks run from the last clause to the first, and each holds its clause's number
//! and the count of words from it to the end. Other positions are counted in words from the id.
#![allow(unsafe_code)]

use std::{ptr, slice};

use super::condition::{Condition, Kind, Member};
use super::plan::{Instruction, Plan, Route};
use crate::memory::{Array, Budget, Shortage};
use crate::predicates::engine::Token;
use crate::simd::prefetch;

type Word = [u8; 8];

const KINDS: [Kind; 5] = [Kind::Within, Kind::Unequal, Kind::In, Kind::NotIn, Kind::IsNull];
const ATTRIBUTE_BITS: u32 = super::MAX_ATTRIBUTES.ilog2();

/// The fewest words from a mark to the end: itself, the id, an instruction, a route, some text and
/// the contents.
const LEAST_WORDS: usize = 10;

fn from_halves(low: usize, high: usize) -> Word {
    (low as u64 | (high as u64) << 32).to_le_bytes()
}

#[inline(always)]
fn halves(word: Word) -> (usize, usize) {
    let word = u64::from_le_bytes(word);
    (word as u32 as usize, (word >> 32) as usize)
}

fn from_quarters(quarters: [u16; 4]) -> Word {
    quarters.iter().rfold(0, |word, &quarter| word << 16 | u64::from(quarter)).to_le_bytes()
}

#[inline(always)]
fn quarters(word: Word) -> [u16; 4] {
    [0, 16, 32, 48].map(|shift| (u64::from_le_bytes(word) >> shift) as u16)
}

/// The address of a clause's mark.
pub(super) type Target = u64;

fn target_of(mark: &Word) -> Target {
    ptr::from_ref(mark).addr() as Target
}

/// Room for the predicate engine's token at one of a clause's places.
pub(super) type Slot = Word;

/// No engine holds the clause at this place.
const VACANT: Slot = [u8::MAX; 8];

pub(super) fn fill_slot(slot: &mut Slot, token: Token) {
    *slot = u64::from(token).to_le_bytes();
}

pub(super) fn token_in(slot: Slot) -> Option<Token> {
    u64::from_le_bytes(slot).try_into().ok()
}

pub(super) struct Record(Array<Word>);

impl Record {
    pub(super) fn new(
        id: u64,
        text: &[u8],
        plan: &Plan,
        budget: &Budget,
    ) -> Result<Self, Shortage> {
        let Plan { program, clauses, expression, .. } = plan;
        let places = |route: Route| route.places(0, |step| plan.condition(step));
        let members_start = 1 + 3 * program.len();
        let routes_start = members_start + 2 * expression.members.len();
        let slots: usize = clauses.iter().map(|clause| places(clause.route)).sum();
        let text_start = routes_start + 2 * clauses.len() + slots;
        let body_len = text_start + text.len().div_ceil(8) + 2;

        let mut words = Array::new(budget);
        words.reserve_exact(clauses.len() + body_len)?;
        for clause in (0..clauses.len()).rev() {
            words.push(from_halves(clause, clause + 1 + body_len))?;
        }
        words.push(id.to_le_bytes())?;
        for &Instruction { condition, if_true, if_false, clause } in program.iter() {
            let Condition { attribute, kind, low, high } = condition;
            let head = [attribute | (kind as u16) << ATTRIBUTE_BITS, if_true, if_false, clause];
            words.extend_from_slice(&[
                from_quarters(head),
                low.to_le_bytes(),
                high.to_le_bytes(),
            ])?;
        }
        for &Member { key, start, end } in expression.members.iter() {
            words.extend_from_slice(&[key.to_le_bytes(), from_halves(start as _, end as _)])?;
        }
        for clause in clauses.iter() {
            words.extend_from_slice(
                &[clause.route.steps, clause.route.anchors].map(from_quarters),
            )?;
        }
        words.resize(clauses.len() + body_len - 2, VACANT)?;
        words[clauses.len() + text_start..].as_flattened_mut()[..text.len()].copy_from_slice(text);
        words.push(from_halves(members_start, routes_start))?;
        words.push(from_halves(text_start, text.len()))?;
        Ok(Self(words))
    }

    fn clause_count(&self) -> usize {
        halves(self.0[0]).0 + 1
    }

    pub(super) fn rule(&self) -> Rule<'_> {
        Rule(&self.0[self.clause_count()..])
    }

    #[cfg(feature = "testing")]
    pub(super) fn targets(&self) -> impl Iterator<Item = Target> {
        self.0[..self.clause_count()].iter().map(target_of)
    }

    /// Calls `visit` with each clause's number, what the tree needs to know of it, and its slots.
    pub(super) fn try_for_each_clause<E>(
        &mut self,
        mut visit: impl FnMut(usize, &Filing, &mut [Slot]) -> Result<(), E>,
    ) -> Result<(), E> {
        let count = self.clause_count();
        let (members_start, routes_start) = halves(self.0[self.0.len() - 2]);
        let (front, mut slots) = self.0.split_at_mut(count + routes_start + 2 * count);
        let (marks, body) = front.split_at(count);
        let (members, routes) = body[members_start..].split_at(routes_start - members_start);
        let routes = routes.as_chunks().0.iter().map(|route| route.map(quarters));
        let outcome = routes.enumerate().try_for_each(|(clause, [steps, anchors])| {
            let filing = Filing {
                target: target_of(&marks[count - 1 - clause]),
                route: Route { steps, anchors },
                body,
                members: members.as_chunks().0,
            };
            let own = slots.split_off_mut(..filing.places(0)).expect("a slot for each place");
            visit(clause, &filing, own)
        });
        // `Rule::at` takes its right to read from here, after the last write.
        self.0.as_ptr().expose_provenance();
        outcome
    }
}

/// A clause as the tree sees it.
pub(super) struct Filing<'a> {
    pub(super) target: Target,
    pub(super) route: Route,
    body: &'a [Word],
    members: &'a [[Word; 2]],
}

impl Filing<'_> {
    pub(super) fn id(&self) -> u64 {
        Rule(self.body).id()
    }

    pub(super) fn condition(&self, step: u16) -> Condition {
        instruction(self.body, step).condition
    }

    pub(super) fn places(&self, depth: usize) -> usize {
        self.route.places(depth, |step| self.condition(step))
    }

    /// The distinct keys of an equality.
    pub(super) fn keys(&self, condition: Condition) -> impl Iterator<Item = u64> {
        let (single, list) = match condition.kind {
            Kind::In => (None, &self.members[condition.members()]),
            _ => (Some(condition.low), &[][..]),
        };
        let distinct = list.chunk_by(|a, b| a[0] == b[0]).map(|run| u64::from_le_bytes(run[0][0]));
        single.into_iter().chain(distinct)
    }
}

#[inline(always)]
fn instruction(body: &[Word], step: u16) -> Instruction {
    let words = &body[1 + 3 * usize::from(step)..][..3];
    let [head, if_true, if_false, clause] = quarters(words[0]);
    let condition = Condition {
        attribute: head % (1 << ATTRIBUTE_BITS),
        kind: KINDS[usize::from(head >> ATTRIBUTE_BITS)],
        low: u64::from_le_bytes(words[1]),
        high: u64::from_le_bytes(words[2]),
    };
    Instruction { condition, if_true, if_false, clause }
}

/// A record from its id on.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a>(&'a [Word]);

impl<'a> Rule<'a> {
    /// The rule and the number of the clause that a target names.
    ///
    /// # Safety
    /// `target` is from a [`Filing`] of a record that lives unchanged for `'a`.
    #[inline(always)]
    pub(super) unsafe fn at(target: Target) -> (Self, u16) {
        let mark = ptr::with_exposed_provenance::<Word>(target as usize);
        // SAFETY: the record is alive, and its mark tells how many of its words start there.
        let (clause, words) = unsafe {
            let (clause, len) = halves(mark.read());
            (clause, slice::from_raw_parts(mark, len))
        };
        (Self(&words[clause + 1..]), clause as u16)
    }

    /// Starts loading what [`at`](Self::at) and a short program will read.
    ///
    /// # Safety
    /// As for [`at`](Self::at).
    #[inline(always)]
    pub(super) unsafe fn prefetch(target: Target) {
        // SAFETY: the record is alive, and has that many words from any mark on.
        prefetch(unsafe { &*ptr::with_exposed_provenance::<[Word; LEAST_WORDS]>(target as usize) });
    }

    #[inline(always)]
    pub(super) fn id(self) -> u64 {
        u64::from_le_bytes(self.0[0])
    }

    #[inline(always)]
    pub(super) fn instruction(self, step: u16) -> Instruction {
        instruction(self.0, step)
    }

    pub(super) fn text(self) -> &'a [u8] {
        let (start, len) = halves(self.0[self.0.len() - 1]);
        &self.0[start..].as_flattened()[..len]
    }

    /// The members of a list that have `key`.
    #[inline]
    pub(super) fn members_with(self, list: Condition, key: u64) -> impl Iterator<Item = Member> {
        let members_start = halves(self.0[self.0.len() - 2]).0;
        let members = &self.0[members_start..].as_chunks::<2>().0[list.members()];
        let first = members.partition_point(|member| u64::from_le_bytes(member[0]) < key);
        let equal =
            members[first..].iter().take_while(move |member| member[0] == key.to_le_bytes());
        equal.map(move |member| {
            let (start, end) = halves(member[1]);
            Member { key, start: start as u32, end: end as u32 }
        })
    }
}
