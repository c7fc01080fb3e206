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

#[derive(Clone, Copy)]
pub(super) struct Node {
    term: Term,
    next: u32,
}

/// A term, and the number of its first condition when all are numbered from left to right.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) term: Term,
    pub(super) start: u16,
}

impl Term {
    /// How many conditions it holds.
    pub(super) fn size(self) -> u16 {
        match self {
            Self::Leaf(_) => 1,
            Self::Group { size, .. } => size,
        }
    }

    pub(super) fn is(self, wanted: Junction) -> bool {
        matches!(self, Self::Group { junction, .. } if junction == wanted)
    }
}

impl Part {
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

    pub(super) fn join(
        &mut self,
        junction: Junction,
        left: Term,
        right: Term,
    ) -> Result<Term, Shortage> {
        let mut group = left;
        if !left.is(junction) {
            let only = self.allocate(left)?;
            group = Term::Group { junction, first: only, last: only, size: left.size() };
        }
        match right {
            Term::Group { first: mut child, .. } if right.is(junction) => {
                while let Some(&Node { term, next }) = self.nodes.get(child as usize) {
                    self.append(&mut group, term)?;
                    child = next;
                }
            }
            _ => self.append(&mut group, right)?,
        }
        Ok(match group {
            Term::Group { first, last, .. } if first == last => self.nodes[first as usize].term,
            _ => group,
        })
    }

    fn append(&mut self, group: &mut Term, child: Term) -> Result<(), Shortage> {
        let Term::Group { junction, first, last, size } = group else { unreachable!() };
        let is_merged = match child {
            Term::Leaf(condition) if *junction == Junction::And => self.merge(*first, condition),
            _ => false,
        };
        if !is_merged {
            let added = self.allocate(child)?;
            self.nodes[*last as usize].next = added;
            (*last, *size) = (added, *size + child.size());
        }
        Ok(())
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

    fn allocate(&mut self, term: Term) -> Result<u32, Shortage> {
        self.nodes.push(Node { term, next: NONE })?;
        Ok(self.nodes.len() as u32 - 1)
    }

    /// A group's children, from left to right. A leaf gives itself.
    pub(super) fn children(&self, part: Part) -> impl Iterator<Item = Part> {
        let first = match part.term {
            Term::Leaf(_) => Node { term: part.term, next: NONE },
            Term::Group { first, .. } => self.nodes[first as usize],
        };
        let nodes =
            std::iter::successors(Some(first), |node| self.nodes.get(node.next as usize).copied());
        nodes.scan(part.start, |start, Node { term, .. }| {
            Some(Part { term, start: std::mem::replace(start, *start + term.size()) })
        })
    }
}
