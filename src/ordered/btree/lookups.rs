//! Looking up many keys, so that their cache misses overlap.
//!
//! Plainly, each lookup waits for one load after another. Here it goes through *stages*, each of
//! which reads what the one before began to load. All the stages work in each turn, each a few
//! groups of keys behind the one before, so memory is kept busy while the CPU computes.
//!
//! - When misses overlap, their cost is the number of cache lines. So a node is searched in three
//!   stages, which read its middle key, one half of its keys, and one value.
//! - A stage takes a few keys in a row, because the CPU looks up the pages of addresses together
//!   only if they come close together.

use super::Tree;
use super::node::{Edge, Node};
use super::search::holds;
use crate::output::WriteOnly;
use crate::simd::{Simd, WIDTH, prefetch_far};

const GROUP: usize = 4;

/// How many groups a stage is behind the one before.
const LAG: usize = 3;
const LAST_STAGE: usize = 8;
const RING: usize = (LAST_STAGE * LAG + 1).next_power_of_two();

const HALF: usize = WIDTH / 2;

/// A key on its way through a branch and then a leaf.
#[derive(Clone, Copy)]
struct Lookup<'a> {
    key: u64,
    node: &'a Node,
    /// As much as is known of the key's rank in the node.
    rank: usize,
    /// The edge to the leaf.
    edge: Edge,
}

impl<'a> Lookup<'a> {
    const IDLE: Self = Self { key: 0, node: &Node::EMPTY, rank: 0, edge: Edge::EMPTY };

    #[inline(always)]
    fn enter(&mut self, node: &'a Node) {
        self.node = node;
        prefetch_far(&node.keys[HALF - 1]);
    }

    #[inline(always)]
    fn choose_half(&mut self) {
        self.rank = HALF * usize::from(self.node.keys[HALF - 1] < self.key);
        prefetch_far(&self.node.keys[self.rank..][..HALF]);
    }

    #[inline(always)]
    fn search_half(&mut self, simd: impl Simd) {
        self.rank += simd.rank_half(&self.node.keys.as_chunks().0[self.rank / HALF % 2], self.key);
        prefetch_far(&self.node.values[self.rank % WIDTH]);
    }
}

/// The lookups that are under way.
struct Pipeline<'a> {
    ring: [[Lookup<'a>; GROUP]; RING],
    groups: usize,
    lag: usize,
    turn: usize,
}

impl<'a> Pipeline<'a> {
    /// Works on each lookup that has come to a stage, given its position in the batch.
    #[inline(always)]
    fn stage(&mut self, number: usize, mut work: impl FnMut(usize, &mut Lookup<'a>)) {
        let group = self.turn.wrapping_sub(number * self.lag);
        if group < self.groups {
            for (member, lookup) in self.ring[group % RING].iter_mut().enumerate() {
                work(group * GROUP + member, lookup);
            }
        }
    }
}

impl<S: Simd> Tree<S> {
    #[inline(always)]
    pub(super) fn find_each(
        &self,
        keys: &[u64],
        values: &mut [WriteOnly<u64>],
        found: &mut [WriteOnly<u8>],
    ) {
        let mut answer = |at: usize, is_stored: bool, value: u64| {
            values[at].set_if(is_stored, value);
            found[at].set(is_stored.into());
        };
        // A low tree stays in the cache, and a few keys are not worth setting up for.
        if self.root.height() < 2 || keys.len() < GROUP {
            for (at, &key) in keys.iter().enumerate() {
                let value = self.find(key);
                answer(at, value.is_some(), value.unwrap_or_default());
            }
            return;
        }

        // The last group is filled up with repeats of the last key.
        let (groups, last) = (keys.len().div_ceil(GROUP), keys.len() - 1);
        let ring = [[Lookup::IDLE; GROUP]; RING];
        let mut pipeline = Pipeline { ring, groups, lag: LAG.min(groups), turn: 0 };
        while pipeline.turn < groups + LAST_STAGE * pipeline.lag {
            macro_rules! stage {
                ($number:expr, |$at:pat_param, $lookup:ident| $work:expr) => {
                    pipeline.stage(
                        $number,
                        #[inline(always)]
                        |$at, $lookup| $work,
                    )
                };
            }
            stage!(0, |at, lookup| {
                lookup.key = keys[at.min(last)];
                self.shortcuts.prefetch_cell(lookup.key);
            });
            stage!(1, |_, lookup| self.prefetch_place(lookup.key));
            stage!(2, |_, lookup| {
                let guess = self.shortcuts.guess(lookup.key);
                lookup.enter(&self.branches[self.lowest_branch(guess, lookup.key)]);
            });
            stage!(3, |_, lookup| lookup.choose_half());
            stage!(4, |_, lookup| lookup.search_half(self.simd));
            stage!(5, |_, lookup| {
                lookup.edge = lookup.node.edge(lookup.rank);
                lookup.enter(&self.leaves[lookup.edge.node()]);
            });
            stage!(6, |_, lookup| lookup.choose_half());
            stage!(7, |_, lookup| lookup.search_half(self.simd));
            stage!(LAST_STAGE, |at, lookup| {
                let Lookup { key, node, rank, edge } = *lookup;
                answer(at.min(last), holds(node, edge, rank, key), node.values[rank % WIDTH]);
            });
            pipeline.turn += 1;
        }
    }
}
