//! Turns a lowered rule into entries for the index, and a program for what they leave undecided.
//! Float traps must be masked.
//!
//! A *clause* is a set of conditions, and whenever the rule is true, all those of some clause are.
//! An `OR` gives a clause for each alternative. An `AND` shares its conditions among the clauses
//! of at most one `OR` below it, so their number is linear in the rule's length:
//!
//! ```text
//! s = 1 AND (a = 2 OR b = 3) AND (c = 4 OR d = 5)    →    {s = 1, a = 2}  {s = 1, b = 3}
//! ```
//!
//! Each clause then becomes one or more [boxes]. It is *decided* if an event in one of them is
//! sure to satisfy the rule, and no other clause will report it. A rule that events commonly
//! satisfy goes in a [numbered shard](super::shards), where it does not matter if another does. There
//! a few short `OR`s are multiplied out.

mod boxes;
mod draft;
mod rivals;
mod shortlist;
mod strategy;

use std::ops::Range;

use boxes::Boxes;
use draft::Draft;
use rivals::Rivals;
use shortlist::{Pick, Shortlist};

use super::condition::{Condition, Junction, Kind};
use super::evaluation::{Clause, Node, Term, Terms};
use super::index::{Entry, Label};
use super::lowering::{Expression, ParsedId};
use super::selectivity::Samples;
use crate::memory::{Array, Budget, Shortage};

/// A rule whose program would have this many terms read for each event, on average, is common.
const COMMON: f64 = 0.01;

/// The share of events taken to pass a check, or to have none of some keys.
const UNKNOWN: f64 = 0.9;

/// It is kept from one insertion to the next, since allocating its arrays would be a tenth of the time.
pub(super) struct Plan {
    terms: Draft,
    /// The share of events that satisfy each term.
    shares: Array<f64>,
    rivals: Rivals,
    boxes: Boxes,
}

impl Plan {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            terms: Draft::new(budget),
            shares: Array::new(budget),
            rivals: Rivals::new(budget),
            boxes: Boxes::new(budget),
        }
    }

    /// Fills an empty plan. The index has `entries` already.
    pub(super) fn make(
        &mut self,
        expression: &Expression,
        root: ParsedId,
        samples: &mut Samples,
        entries: usize,
    ) -> Result<(), Shortage> {
        let members = &*expression.pool;
        self.terms.append(expression, root, None)?;
        self.shares.resize(self.terms.len(), 0.0)?;
        let population = 2 * (entries + self.terms.len() + members.len());
        for at in (0..self.terms.len() as u32).rev() {
            let children = self.terms.children(at).map(|child| self.shares[child as usize]);
            self.shares[at as usize] = match self.terms.node(at) {
                Node::Condition(Condition { kind: Kind::Check | Kind::HasNone, .. }) => UNKNOWN,
                Node::Condition(mut condition) => {
                    let is_lone = self.terms.len() == 1 && condition.kind.is_plain();
                    if condition.kind == Kind::HasWithin {
                        condition.kind = Kind::Within;
                    }
                    samples.observe(condition, members, population)?;
                    // A lone condition leaves nothing to choose.
                    let sample = samples.of(condition.attribute);
                    if is_lone { 1.0 } else { sample.share(condition, members) }
                }
                Node::Group { junction: Junction::And, .. } => children.product(),
                Node::Group { junction: Junction::Or, .. } => children.sum::<f64>().min(1.0),
            };
        }
        self.cover(0, &mut Shortlist::new(), members)?;
        if self.is_common() {
            self.boxes.number_if_overlapping();
        }
        Ok(())
    }

    /// Whether the rule must go in a numbered shard.
    pub(super) fn is_numbered(&self) -> bool {
        self.boxes.is_numbered
    }

    /// Empties the plan, and frees what a long rule has made large.
    pub(super) fn reset(&mut self) {
        self.terms.reset();
        self.shares.reset();
        self.rivals.reset();
        self.boxes.reset();
    }

    /// The rule's terms, if any of its entries is undecided.
    pub(super) fn program(&self) -> Option<&[Term]> {
        self.boxes.has_undecided().then_some(&self.terms)
    }

    pub(super) fn entry_count(&self) -> usize {
        self.boxes.len()
    }

    /// The clause of each entry.
    pub(super) fn clauses(&self) -> impl Iterator<Item = Clause> {
        self.boxes.clauses()
    }

    /// One of the rule's entries, by its number in the label.
    #[inline(always)]
    pub(super) fn entry(&mut self, label: Label, members: &[u64]) -> Entry<'_> {
        self.boxes.entry(label, members)
    }

    fn is_common(&self) -> bool {
        self.shares[0] * self.terms.len() as f64 >= COMMON
    }

    /// Makes the clauses of a term, each with the conditions `known` to hold around it.
    fn cover(&mut self, at: u32, known: &mut Shortlist, members: &[u64]) -> Result<(), Shortage> {
        let Node::Group { junction: Junction::Or, end } = self.terms.node(at) else {
            return match self.gather(at, known) {
                Some(_) if self.multiply(at, known, members)? => Ok(()),
                Some((choice, choices)) if self.split(choice, choices, known) => {
                    self.cover(choice, known, members)
                }
                _ => self.boxes.add_clause(at, known, &self.terms, members),
            };
        };
        self.rivals.link(&mut self.terms, at, members)?;
        let mut alternative = at + 1;
        while alternative < end {
            let (term, mut known) = (self.terms[alternative as usize], *known);
            known.has_rival |= term.rival.is_some();
            self.cover(alternative, &mut known, members)?;
            alternative = term.end(alternative);
        }
        Ok(())
    }

    /// Adds the conditions of an `AND`, or a lone one, to those known. Returns the most selective
    /// `OR` in it, and how many there are.
    fn gather(&self, at: u32, known: &mut Shortlist) -> Option<(u32, usize)> {
        let (mut best, mut choices) = (None, 0);
        for term in self.terms.conjuncts(at) {
            let share = self.shares[term as usize] as f32;
            match self.terms.node(term) {
                Node::Condition(Condition { kind: Kind::Check, .. }) => known.is_decisive = false,
                Node::Condition(_) => known.add(Pick { term, share, copies: 1 }),
                Node::Group { .. } => {
                    best = best.filter(|&(_, least)| least <= share).or(Some((term, share)));
                    choices += 1;
                }
            }
        }
        best.map(|(choice, _)| (choice, choices))
    }

    /// Decides whether one of an `AND`'s choices gets a clause for each alternative.
    fn split(&self, choice: u32, choices: usize, known: &mut Shortlist) -> bool {
        let alternatives = self.terms.children(choice).count();
        let splits =
            strategy::splits(alternatives, self.shares[choice as usize] as f32, known, &self.terms);
        known.is_decisive &= splits && choices == 1;
        if splits {
            // Alternatives within alternatives make more clauses, but about as many as there are terms.
            let copies =
                if self.is_flat(choice) { alternatives } else { self.within(choice).len() };
            known.iter_mut().for_each(|pick| pick.copies = pick.copies.max(copies as u32));
        }
        splits
    }

    /// Makes a clause of each way to satisfy all the choices of an `AND`, if that is worthwhile, and
    /// says whether it did.
    #[inline(never)]
    fn multiply(&mut self, at: u32, known: &Shortlist, members: &[u64]) -> Result<bool, Shortage> {
        let terms = &self.terms;
        let choices =
            || terms.children(at).filter(|&it| matches!(terms.node(it), Node::Group { .. }));
        let combinations =
            choices().fold(1, |all: usize, it| all.saturating_mul(terms.children(it).count()));
        let is_worthwhile = self.is_common()
            && choices().nth(1).is_some()
            && strategy::multiplies(combinations, known, terms)
            && choices().all(|choice| self.is_flat(choice));
        if !is_worthwhile {
            return Ok(false);
        }
        for mut combination in 0..combinations {
            let mut known = *known;
            for choice in choices() {
                let count = terms.children(choice).count();
                self.gather(
                    terms.children(choice).nth(combination % count).expect("it is there"),
                    &mut known,
                );
                combination /= count;
            }
            known.has_rival = true;
            known.iter_mut().for_each(|pick| pick.copies *= combinations as u32);
            self.boxes.add_clause(at, &known, terms, members)?;
        }
        Ok(true)
    }

    /// Whether an `OR` has no other within it.
    fn is_flat(&self, choice: u32) -> bool {
        !self
            .within(choice)
            .any(|it| matches!(self.terms.node(it), Node::Group { junction: Junction::Or, .. }))
    }

    fn within(&self, group: u32) -> Range<u32> {
        group + 1..self.terms[group as usize].end(group)
    }
}
