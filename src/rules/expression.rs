//! A parsed rule: conditions under `AND` and `OR`, with no `NOT` left.
//!
//! No group stands directly in a group of its own kind, and each has at least two children.

use super::condition::{Condition, Member};
use crate::memory::{Array, Budget, Shortage};

const NONE: u32 = u32::MAX;

/// How many of a group's children a new range is compared with. Missing a merger only costs
/// speed, and the bound keeps parsing linear.
const MERGE_REACH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Junction {
    And,
    Or,
}

impl Junction {
    /// De Morgan's laws.
    pub(super) fn negated_if(self, negate: bool) -> Self {
        if (self == Self::And) == negate { Self::Or } else { Self::And }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Term {
    Leaf(Condition),
    Group { junction: Junction, first: u32, last: u32, size: u16 },
}

/// Names a term of an expression.
#[derive(Clone, Copy)]
pub(super) struct TermId(u32);

pub(super) struct Node {
    term: Term,
    /// Its sibling.
    next: u32,
}

/// A term, and the number of its first condition when all are numbered from left to right.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) term: &'a Term,
    pub(super) start: u16,
}

impl Term {
    /// How many conditions it holds.
    pub(super) fn size(&self) -> u16 {
        match *self {
            Self::Leaf(_) => 1,
            Self::Group { size, .. } => size,
        }
    }

    pub(super) fn is(&self, wanted: Junction) -> bool {
        matches!(*self, Self::Group { junction, .. } if junction == wanted)
    }
}

impl Part<'_> {
    pub(super) fn end(self) -> u16 {
        self.start + self.term.size()
    }
}

pub(super) struct Expression {
    pub(super) nodes: Array<Node>,
    /// The items of all the `IN` lists.
    pub(super) members: Array<Member>,
    /// Where a name or a text is unquoted.
    pub(super) scratch: Array<u8>,
}

impl Expression {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { nodes: Array::new(budget), members: Array::new(budget), scratch: Array::new(budget) }
    }

    #[inline(always)]
    pub(super) fn leaf(&mut self, condition: Condition) -> Result<TermId, Shortage> {
        self.allocate(Term::Leaf(condition))
    }

    /// Both terms, neither of which may be used again.
    pub(super) fn join(
        &mut self,
        junction: Junction,
        left: TermId,
        right: TermId,
    ) -> Result<TermId, Shortage> {
        let mut group = left;
        if !self.term(left).is(junction) {
            let (only, size) = (left.0, self.term(left).size());
            group = self.allocate(Term::Group { junction, first: only, last: only, size })?;
        }
        let mut child = match *self.term(right) {
            term @ Term::Group { first, .. } if term.is(junction) => first,
            _ => right.0,
        };
        while let Some(node) = self.nodes.get_mut(child as usize) {
            let next = std::mem::replace(&mut node.next, NONE);
            self.append(group, TermId(child));
            child = next;
        }
        Ok(match *self.term(group) {
            Term::Group { first, last, .. } if first == last => TermId(first),
            _ => group,
        })
    }

    #[inline(always)]
    fn append(&mut self, group: TermId, child: TermId) {
        let Term::Group { junction, first, .. } = *self.term(group) else { unreachable!() };
        if let Term::Leaf(condition) = *self.term(child)
            && junction == Junction::And
            && self.merge(first, condition)
        {
            return;
        }
        let added = self.term(child).size();
        let Term::Group { last, size, .. } = &mut self.nodes[group.0 as usize].term else {
            unreachable!()
        };
        *size += added;
        let previous = std::mem::replace(last, child.0);
        self.nodes[previous as usize].next = child.0;
    }

    /// Folds a range into a sibling on the same attribute, so that `x > 1 AND x < 5` is indexed as
    /// the narrow range that it is.
    fn merge(&mut self, mut sibling: u32, condition: Condition) -> bool {
        for _ in 0..MERGE_REACH {
            let Some(node) = self.nodes.get_mut(sibling as usize) else { break };
            if let Term::Leaf(held) = &mut node.term
                && let Some(both) = held.intersect(condition)
            {
                *held = both;
                return true;
            }
            sibling = node.next;
        }
        false
    }

    #[inline(always)]
    fn allocate(&mut self, term: Term) -> Result<TermId, Shortage> {
        self.nodes.push(Node { term, next: NONE })?;
        Ok(TermId(self.nodes.len() as u32 - 1))
    }

    pub(super) fn term(&self, id: TermId) -> &Term {
        &self.nodes[id.0 as usize].term
    }

    /// A group's children, from left to right. A leaf gives itself.
    #[inline(always)]
    pub(super) fn children<'a>(&'a self, part: Part<'a>) -> impl Iterator<Item = Part<'a>> {
        let (mut only, mut next) = match *part.term {
            Term::Leaf(_) => (Some(part), NONE),
            Term::Group { first, .. } => (None, first),
        };
        let (nodes, mut start) = (&*self.nodes, part.start);
        std::iter::from_fn(move || {
            let Some(node) = nodes.get(next as usize) else { return only.take() };
            let child = Part { term: &node.term, start };
            (next, start) = (node.next, child.end());
            Some(child)
        })
    }
}
