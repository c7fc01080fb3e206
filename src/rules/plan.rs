//! Turns an expression into a program that decides it and clauses to index it by.
//!
//! A clause is a set of conditions, and whenever the rule is true, all those of some clause are.
//! An `OR` gives a clause for each alternative. An `AND` shares its conditions among the clauses
//! of at most one `OR` below it, so there are never more clauses than conditions:
//!
//! ```text
//! s = 1 AND (a = 2 OR b = 3) AND (c = 4 OR d = 5)    →    {s = 1, a = 2}  {s = 1, b = 3}
//! ```
//!
//! An event may reach several clauses of a rule. The program accepts by way of exactly one, the
//! last that it enters, and only that one reports the rule.

use super::condition::{Condition, Kind};
use super::expression::{Expression, Junction, Part, Term, TermId};
use super::selectivity::{ALL, Sample, Share};
use crate::memory::{Array, Budget, Shortage};

/// Where a program ends. Every other jump is to a later instruction.
pub(super) const ACCEPT: u16 = u16::MAX - 1;
pub(super) const REJECT: u16 = u16::MAX;

/// The most conditions that lead a clause down the tree.
pub(super) const DEPTH: usize = 3;

/// The most places that a clause's lists and alternatives may multiply to. One list alone may be
/// of any length.
const FAN_OUT: usize = 16;

/// How many of a clause's conditions are considered.
const SHORTLIST: usize = 8;

/// An equality this selective is worth a level of the tree even if a range is narrower.
const SELECTIVE: Share = ALL / 8;

/// A range is too wide for a predicate index if rules like it would give an event this many
/// candidates, each of which is a cache miss.
const CROWD: u64 = 64;

#[derive(Clone, Copy)]
pub(super) struct Instruction {
    pub(super) condition: Condition,
    pub(super) if_true: u16,
    pub(super) if_false: u16,
    /// The clause whose alternative this is part of, or 0 if several share it.
    pub(super) clause: u16,
}

/// The conditions that a clause is filed under, as the numbers of their instructions.
#[derive(Clone, Copy)]
pub(super) struct Route {
    /// The conditions that lead down the tree, in order, and last a range for a predicate index.
    /// The former are equalities, and then perhaps a wide range.
    pub(super) steps: [u16; DEPTH + 1],
    /// For each depth, the condition that orders it in a list there.
    pub(super) anchors: [u16; DEPTH + 1],
}

impl Route {
    const NONE: u16 = u16::MAX;

    pub(super) fn step(self, depth: usize) -> Option<u16> {
        self.steps[..DEPTH].get(depth).copied().filter(|&step| step != Self::NONE)
    }

    pub(super) fn range(self) -> Option<u16> {
        Some(self.steps[DEPTH]).filter(|&step| step != Self::NONE)
    }

    pub(super) fn anchor(self, depth: usize) -> Option<u16> {
        Some(self.anchors[depth]).filter(|&step| step != Self::NONE)
    }

    /// How many places the route leads to from a node at `depth`.
    pub(super) fn places(self, depth: usize, condition: impl Fn(u16) -> Condition) -> usize {
        let steps = (depth..DEPTH).map_while(|depth| self.step(depth));
        steps.filter_map(|step| condition(step).key_count()).product()
    }
}

/// The most selective of some conditions, best first.
#[derive(Clone, Copy, Default)]
pub(super) struct Shortlist {
    steps: [u16; SHORTLIST],
    len: u16,
}

impl Shortlist {
    pub(super) fn iter(&self) -> impl Iterator<Item = u16> {
        self.steps[..usize::from(self.len)].iter().copied()
    }

    pub(super) fn len(&self) -> usize {
        self.len.into()
    }

    fn add(&mut self, step: u16, shares: &[Share]) {
        let share = |step: u16| shares[usize::from(step)];
        let mut rank = usize::from(self.len);
        while rank > 0 && share(self.steps[rank - 1]) > share(step) {
            if rank < SHORTLIST {
                self.steps[rank] = self.steps[rank - 1];
            }
            rank -= 1;
        }
        if rank < SHORTLIST {
            self.steps[rank] = step;
            self.len = (self.len + 1).min(SHORTLIST as u16);
        }
    }

    fn retain(&mut self, keep: impl Fn(u16) -> bool) {
        let all = std::mem::take(self);
        for step in all.iter().filter(|&step| keep(step)) {
            self.steps[usize::from(self.len)] = step;
            self.len += 1;
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Clause {
    pub(super) conditions: Shortlist,
    pub(super) route: Route,
}

/// Room for a plan.
pub(super) struct Buffers {
    pub(super) program: Array<Instruction>,
    pub(super) clauses: Array<Clause>,
    pub(super) shares: Array<Share>,
}

impl Buffers {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            program: Array::new(budget),
            clauses: Array::new(budget),
            shares: Array::new(budget),
        }
    }
}

pub(super) struct Plan<'a> {
    pub(super) expression: &'a Expression,
    pub(super) program: &'a mut Array<Instruction>,
    pub(super) clauses: &'a mut Array<Clause>,
    /// The selectivity of each instruction's condition.
    shares: &'a mut Array<Share>,
    /// How many are stored already.
    rules: usize,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        expression: &'a Expression,
        root: TermId,
        samples: &[Sample],
        rules: usize,
        Buffers { program, clauses, shares }: &'a mut Buffers,
    ) -> Result<Self, Shortage> {
        let mut plan = Self { expression, program, clauses, shares, rules };
        let root = Part { term: expression.term(root), start: 0 };
        plan.compile(root, ACCEPT, REJECT)?;
        for &Instruction { condition, .. } in plan.program.iter() {
            let sample = &samples[usize::from(condition.attribute)];
            plan.shares.push(sample.share(condition, &expression.members))?;
        }
        plan.cover(root, Shortlist::default())?;
        Ok(plan)
    }

    pub(super) fn condition(&self, step: u16) -> Condition {
        self.program[usize::from(step)].condition
    }

    fn compile(&mut self, part: Part, if_true: u16, if_false: u16) -> Result<(), Shortage> {
        for child in self.expression.children(part) {
            let (if_true, if_false) = match child.end() {
                next if next == part.end() => (if_true, if_false),
                next if part.term.is(Junction::And) => (next, if_false),
                next => (if_true, next),
            };
            match *child.term {
                Term::Leaf(condition) => {
                    self.program.push(Instruction { condition, if_true, if_false, clause: 0 })?;
                }
                Term::Group { .. } => self.compile(child, if_true, if_false)?,
            }
        }
        Ok(())
    }

    /// Makes the clauses of a part, each with the conditions `known` to hold around it.
    fn cover(&mut self, part: Part<'a>, mut known: Shortlist) -> Result<(), Shortage> {
        let expression = self.expression;
        if part.term.is(Junction::Or) {
            for alternative in expression.children(part) {
                self.cover(alternative, known)?;
            }
            return Ok(());
        }
        let mut has_choice = false;
        for child in expression.children(part) {
            match *child.term {
                Term::Leaf(_) => known.add(child.start, self.shares),
                Term::Group { .. } => has_choice = true,
            }
        }
        if has_choice && let Some(choice) = self.choice_to_expand(part, known) {
            known.retain(|step| self.may_repeat(step, choice.term.size().into()));
            return self.cover(choice, known);
        }
        let clause = self.clauses.len() as u16;
        let instructions = &mut self.program[part.start.into()..part.end().into()];
        instructions.iter_mut().for_each(|instruction| instruction.clause = clause);
        self.clauses.push(Clause { conditions: known, route: self.route(known) })
    }

    /// The most selective `OR` in an `AND`, if it beats the known conditions or costs little.
    fn choice_to_expand(&self, part: Part<'a>, known: Shortlist) -> Option<Part<'a>> {
        let choices = self.expression.children(part).filter(|child| child.term.is(Junction::Or));
        let choice = choices.min_by_key(|&choice| self.share(choice))?;
        let Some(best) = known.iter().next() else { return Some(choice) };
        let copies = choice.term.size().into();
        let is_cheap = copies <= FAN_OUT && self.may_repeat(best, copies);
        (is_cheap || self.share(choice) < self.shares[usize::from(best)]).then_some(choice)
    }

    fn may_repeat(&self, step: u16, copies: usize) -> bool {
        let keys = self.condition(step).key_count().unwrap_or(1);
        keys <= 1 || keys * copies <= FAN_OUT
    }

    fn share(&self, part: Part) -> Share {
        if let Term::Leaf(_) = part.term {
            return self.shares[usize::from(part.start)];
        }
        let shares = self.expression.children(part).map(|child| u64::from(self.share(child)));
        let all = u64::from(ALL);
        match part.term.is(Junction::And) {
            true => shares.fold(all, |product, share| (product * share).div_ceil(all)) as Share,
            false => shares.sum::<u64>().min(all) as Share,
        }
    }

    fn is_wide(&self, range: u16) -> bool {
        let Condition { kind, low, high, .. } = self.condition(range);
        let candidates = u64::from(self.shares[usize::from(range)]) * self.rules as u64;
        kind == Kind::Within && low > 0 && high < u64::MAX && candidates > CROWD * u64::from(ALL)
    }

    fn route(&self, conditions: Shortlist) -> Route {
        let share = |step: u16| self.shares[usize::from(step)];
        let range = conditions.iter().find(|&step| self.condition(step).key_count().is_none());
        let mut steps = [Route::NONE; DEPTH + 1];
        steps[DEPTH] = range.unwrap_or(Route::NONE);
        let (mut depth, mut places) = (0, 1);
        for step in conditions.iter() {
            let condition = self.condition(step);
            let Some(keys) = condition.key_count() else { continue };
            // One equality is always taken: it costs a look-up, and a range may be misjudged.
            let is_first = depth == 0 && keys == 1 && condition.kind != Kind::IsNull;
            let is_useful = is_first || share(step) <= range.map_or(ALL, share).max(SELECTIVE);
            if depth < DEPTH && is_useful && (places == 1 || self.may_repeat(step, places)) {
                steps[depth] = step;
                (depth, places) = (depth + 1, places * keys);
            }
        }
        if let Some(range) = range
            && depth < DEPTH
            && conditions.len() > depth + 1
            && self.is_wide(range)
        {
            steps[depth] = range;
            depth += 1;
        }
        let mut anchors = [Route::NONE; DEPTH + 1];
        for (depth, anchor) in anchors[..=depth].iter_mut().enumerate() {
            let is_anchor =
                |step: &u16| self.condition(*step).is_one_range() && !steps[..depth].contains(step);
            *anchor = conditions.iter().find(is_anchor).unwrap_or(Route::NONE);
        }
        Route { steps, anchors }
    }
}
