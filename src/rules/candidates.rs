//! Verifies what the tree finds. Blocks and targets wait in groups, so that their cache misses
//! overlap.
//!
//! A target is an address, and this is the one place where it is read. That is sound because only
//! the tree and the queue of one `Rules` give targets to a searcher, they hold only those of its
//! stored records, and it stays borrowed for the whole search.
#![allow(unsafe_code)]

use super::Value;
use super::condition::{Condition, Kind, Member};
use super::entry::Subject;
use super::event::Cell;
use super::lexer::unquote;
use super::list::{List, Visit};
use super::plan::{ACCEPT, Instruction};
use super::record::{Rule, Target};
use super::tree::Searcher;
use crate::simd::prefetch;
use crate::walk::IdVisitor;
use crate::{Flow, Result};

const GROUP: usize = 32;
const BLOCKS: usize = 8;

/// Gives an event's value for an attribute.
pub(super) type Source<'a, 'v> = dyn Fn(usize) -> Result<Value<'v>> + 'a;

pub(super) struct Candidates<'a, 'v> {
    blocks: [Visit<'a>; BLOCKS],
    blocks_len: usize,
    waiting: [Target; GROUP],
    waiting_len: usize,
    matches: [u64; GROUP],
    matches_len: usize,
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
        let (waiting, matches) = ([0; GROUP], [0; GROUP]);
        Self {
            blocks: Default::default(),
            blocks_len: 0,
            waiting,
            waiting_len: 0,
            matches,
            matches_len: 0,
            cells,
            source,
            visit,
        }
    }

    #[inline]
    fn push(&mut self, target: Target) -> Flow {
        // SAFETY: the target's record is stored and cannot change, as the module's comment says.
        unsafe { Rule::prefetch(target) };
        self.waiting[self.waiting_len] = target;
        self.waiting_len += 1;
        if self.waiting_len == GROUP { self.verify() } else { Flow::Continue(()) }
    }

    fn scan(&mut self) -> Flow {
        for position in 0..std::mem::take(&mut self.blocks_len) {
            for entry in self.blocks[position].hits() {
                match (entry.subject(), entry.passes(self.cells)) {
                    (Subject { word: id, is_decided: true }, passes) => {
                        self.report_if(passes, id)?
                    }
                    (Subject { word: target, .. }, true) => self.push(target)?,
                    (_, false) => {}
                }
            }
        }
        Flow::Continue(())
    }

    fn verify(&mut self) -> Flow {
        for position in 0..std::mem::take(&mut self.waiting_len) {
            // SAFETY: as in `push`.
            let (rule, clause) = unsafe { Rule::at(self.waiting[position]) };
            self.report_if(self.accepting_clause(rule) == Some(clause), rule.id())?;
        }
        Flow::Continue(())
    }

    #[inline(always)]
    fn report_if(&mut self, is_match: bool, id: u64) -> Flow {
        self.matches[self.matches_len] = id;
        self.matches_len += usize::from(is_match);
        if self.matches_len == GROUP { self.hand_over() } else { Flow::Continue(()) }
    }

    fn hand_over(&mut self) -> Flow {
        match std::mem::take(&mut self.matches_len) {
            0 => Flow::Continue(()),
            len => (self.visit)(&self.matches[..len]),
        }
    }

    /// A search ends with this.
    pub(super) fn flush(&mut self) -> Flow {
        self.scan()?;
        self.verify()?;
        self.hand_over()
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
        let Cell { key, is_null } = self.cells[usize::from(condition.attribute)];
        match condition.kind {
            Kind::Within => !is_null & (condition.low <= key) & (key <= condition.high),
            Kind::Unequal => !is_null & (key != condition.low),
            Kind::In => !is_null && self.is_listed(rule, condition, key),
            Kind::NotIn => !is_null && !self.is_listed(rule, condition, key),
            Kind::IsNull => is_null,
        }
    }

    fn is_listed(&self, rule: Rule, list: Condition, key: u64) -> bool {
        rule.members_with(list, key).any(|member @ Member { start, end, .. }| {
            member.is_exact() || {
                let literal = unquote(&rule.text()[start as usize..end as usize]);
                let value = (self.source)(list.attribute.into());
                matches!(value, Ok(Value::Text(text)) if literal.eq(text.iter().copied()))
            }
        })
    }
}

impl<'a> Searcher<'a> for Candidates<'a, '_> {
    #[inline]
    fn list(&mut self, list: &'a List) -> Flow {
        list.prefetch();
        list.covering(self.cells, |block| {
            prefetch(block.entries);
            self.blocks[self.blocks_len] = block;
            self.blocks_len += 1;
            if self.blocks_len == BLOCKS { self.scan() } else { Flow::Continue(()) }
        })
    }

    #[inline]
    fn run(&mut self, targets: &[Target]) -> Flow {
        targets.iter().try_for_each(|&target| self.push(target))
    }
}
