//! Verifies what the tree finds. Candidates wait in groups, so that their cache misses overlap.
#![allow(unsafe_code)]

use super::Value;
use super::condition::{Condition, Kind, Member};
use super::event::Cell;
use super::lexer::unquote;
use super::list::List;
use super::plan::{ACCEPT, Instruction};
use super::record::{Rule, Target};
use super::tree::Searcher;
use crate::walk::IdVisitor;
use crate::{Flow, Result};

const GROUP: usize = 64;

/// Gives an event's value for an attribute.
pub(super) type Source<'a, 'v> = dyn Fn(usize) -> Result<Value<'v>> + 'a;

pub(super) struct Candidates<'a, 'v> {
    /// Targets, which the ids of those that match then overwrite.
    group: [u64; GROUP],
    len: usize,
    cells: &'a [Cell],
    source: &'a Source<'a, 'v>,
    visit: &'a mut IdVisitor<'a>,
}

impl<'a, 'v> Candidates<'a, 'v> {
    pub(super) fn new(
        cells: &'a [Cell],
        source: &'a Source<'a, 'v>,
        visit: &'a mut IdVisitor<'a>,
    ) -> Self {
        Self { group: [0; GROUP], len: 0, cells, source, visit }
    }

    /// Takes a target from the tree of a `Rules` that stays borrowed while `self` lives.
    #[inline]
    fn push(&mut self, target: Target) -> Flow {
        // SAFETY: a record leaves the tree before it is dropped, and none changes while borrowed.
        unsafe { Rule::prefetch(target) };
        self.group[self.len] = target;
        self.len += 1;
        if self.len == GROUP { self.flush() } else { Flow::Continue(()) }
    }

    /// Verifies those that wait, and reports the matches. A search ends with this.
    pub(super) fn flush(&mut self) -> Flow {
        let mut matches = 0;
        for position in 0..std::mem::take(&mut self.len) {
            // SAFETY: as in `push`.
            let (rule, clause) = unsafe { Rule::at(self.group[position]) };
            self.group[matches] = rule.id();
            matches += usize::from(self.accepting_clause(rule) == Some(clause));
        }
        if matches == 0 { Flow::Continue(()) } else { (self.visit)(&self.group[..matches]) }
    }

    /// Runs a rule's program.
    #[inline(always)]
    fn accepting_clause(&self, rule: Rule) -> Option<u16> {
        let (mut step, mut last_entered) = (0, 0);
        while step < ACCEPT {
            let Instruction { condition, if_true, if_false, clause } = rule.instruction(step);
            last_entered = clause.max(last_entered);
            step = if self.holds(rule, condition) { if_true } else { if_false };
        }
        (step == ACCEPT).then_some(last_entered)
    }

    #[inline(always)]
    fn holds(&self, rule: Rule, condition: Condition) -> bool {
        let Cell { key, is_null, .. } = self.cells[usize::from(condition.attribute)];
        match condition.kind {
            Kind::Within => !is_null & (condition.low <= key) & (key <= condition.high),
            Kind::Unequal => !is_null & (key != condition.low),
            Kind::In => !is_null && self.is_listed(rule, condition, key),
            Kind::NotIn => !is_null && !self.is_listed(rule, condition, key),
            Kind::IsNull => is_null,
        }
    }

    fn is_listed(&self, rule: Rule, list: Condition, key: u64) -> bool {
        rule.members_with(list, key).any(|Member { start, end, .. }| {
            start == end || {
                let literal = unquote(&rule.text()[start as usize..end as usize]);
                let value = (self.source)(list.attribute.into());
                matches!(value, Ok(Value::Text(text)) if literal.eq(text.iter().copied()))
            }
        })
    }
}

impl Searcher for Candidates<'_, '_> {
    #[inline]
    fn list(&mut self, list: &List) -> Flow {
        list.scan(self.cells, |target| self.push(target))
    }

    #[inline]
    fn run(&mut self, targets: &[Target]) -> Flow {
        targets.iter().try_for_each(|&target| self.push(target))
    }
}
