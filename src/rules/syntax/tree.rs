//! A parsed rule: its steps, with those on constants already taken.

use std::ops::RangeInclusive;

use crate::memory::{Array, Budget, Shortage};
use crate::rules::evaluation::{Datum, Operation, Step, apply};
use crate::rules::values::Text;

/// A node's operands stand just before it, so each expression is one run of nodes.
#[derive(Clone, Copy)]
struct Node {
    operation: Operation,
    /// Where its run begins.
    start: u32,
    argument: u64,
}

pub(in crate::rules) struct Tree {
    nodes: Array<Node>,
    pub(in crate::rules) pool: Array<u64>,
    /// How many values are waiting for their operations.
    pub(super) pending: usize,
    /// The members of the lists that are being read.
    pub(super) members: Array<Step>,
    /// Where a name or a text is unquoted or copied.
    pub(super) scratch: Array<u8>,
}

impl Tree {
    pub(in crate::rules) fn new(budget: &Budget) -> Self {
        Self {
            nodes: Array::new(budget),
            pool: Array::new(budget),
            pending: 0,
            members: Array::new(budget),
            scratch: Array::new(budget),
        }
    }

    /// Empties it, and frees what a long rule has made large.
    pub(in crate::rules) fn reset(&mut self) {
        self.nodes.reset();
        self.pool.reset();
        self.members.reset();
        self.scratch.clear();
        self.pending = 0;
    }

    /// Makes room for an ordinary rule at once.
    pub(super) fn prepare(&mut self) -> Result<(), Shortage> {
        self.nodes.reserve(32)?;
        self.pool.reserve(32)?;
        self.members.reserve(16)
    }

    /// The latest node.
    #[inline(always)]
    pub(in crate::rules) fn root(&self) -> u32 {
        self.nodes.len() as u32 - 1
    }

    #[inline(always)]
    pub(in crate::rules) fn step(&self, at: u32) -> Step {
        let Node { operation, argument, .. } = self.nodes[at as usize];
        Step { operation, argument }
    }

    /// The operands of a node that has two.
    #[inline(always)]
    pub(in crate::rules) fn sides(&self, at: u32) -> (u32, u32) {
        (self.nodes[at as usize - 1].start - 1, at - 1)
    }

    /// A node and all that is under it.
    pub(in crate::rules) fn run(&self, at: u32) -> RangeInclusive<u32> {
        self.nodes[at as usize].start..=at
    }

    /// Adds a step, whose operands are the latest expressions. If they are constants it is taken now.
    #[inline(always)]
    pub(super) fn push(&mut self, step: Step) -> Result<u32, Shortage> {
        let (operands, mut start) = (step.operation.operands(), self.nodes.len());
        let mut is_constant = operands > 0;
        for _ in 0..operands {
            is_constant &= self.nodes[start - 1].operation.is_constant();
            start = self.nodes[start - 1].start as usize;
        }
        let Step { operation, argument } =
            if is_constant && self.is_cheap(step, start) { self.fold(step, start)? } else { step };
        self.nodes.push(Node { operation, start: start as u32, argument })?;
        self.pending = self.pending + 1 - operands;
        Ok(self.root())
    }

    /// Adds a test of an attribute against a constant.
    #[inline(always)]
    pub(super) fn push_test(
        &mut self,
        load: Step,
        constant: Step,
        test: Step,
    ) -> Result<u32, Shortage> {
        let start = self.nodes.len() as u32;
        let node = |Step { operation, argument }, start| Node { operation, start, argument };
        self.nodes.extend_from_slice(&[
            node(load, start),
            node(constant, start + 1),
            node(test, start),
        ])?;
        self.pending += 1;
        Ok(start + 2)
    }

    /// Takes back the latest expression, and gives its last step.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Step {
        let step = self.step(self.root());
        self.nodes.truncate(*self.run(self.root()).start() as usize);
        self.pending -= 1;
        step
    }

    pub(super) fn replace(&mut self, at: u32, Step { operation, argument }: Step) {
        self.nodes[at as usize] = Node { operation, start: at, argument };
    }

    /// Makes a constant of the members from `first` on.
    pub(super) fn take_list(&mut self, first: usize) -> Result<Step, Shortage> {
        let list = Step::list(self.members.len() - first, &mut self.pool)?;
        for (position, &member) in self.members[first..].iter().enumerate() {
            list.set_member(position, member, &mut self.pool);
        }
        self.members.truncate(first);
        Ok(list)
    }

    /// A test of two texts or two lists may take the product of their lengths, which parsing must not.
    #[inline(never)]
    fn is_cheap(&self, step: Step, first: usize) -> bool {
        const SHORT: usize = 64;
        let size = |step: Step| match step.operation {
            Operation::Text => step.members().len().max(1),
            _ => 1,
        };
        let is_short = |at: usize| match self.step(at as u32) {
            list if list.operation == Operation::List => {
                list.members().map(|it| size(list.member(it, &self.pool))).sum::<usize>() <= SHORT
            }
            other => size(other) <= SHORT,
        };
        !matches!(step.operation, Operation::Test | Operation::Any | Operation::All)
            || (first..self.nodes.len()).any(is_short)
    }

    /// Takes a step on the constants from `first` on, and removes those.
    #[inline(never)]
    fn fold(&mut self, step: Step, first: usize) -> Result<Step, Shortage> {
        let count = self.nodes.len() - first;
        let steps: [_; 3] = std::array::from_fn(|at| self.step((first + at.min(count - 1)) as u32));
        self.nodes.truncate(first);
        let operands = steps.map(|step| Datum::of_constant(step, &self.pool));
        Ok(match apply(step, &operands[..count]) {
            Datum::Null => Operation::Null.into(),
            Datum::Integer(integer) => Step::integer(integer),
            Datum::Real(real) => Step::real(real),
            // These give an operand as it is, and a long text must not be copied for each.
            _ if step.operation.operands() > 1 => match step.operation {
                Operation::Choose => steps[if operands[0].truth() == Some(true) { 1 } else { 2 }],
                Operation::Keep => steps[1],
                _ => steps[usize::from(operands[0].is_null())],
            },
            made => {
                let text = made.text().expect("one operand gives a number or a text");
                self.scratch.truncate(0);
                text.iter().try_for_each(|byte| self.scratch.push(byte))?;
                Step::text(Text::new(&self.scratch), &mut self.pool)?
            }
        })
    }
}
