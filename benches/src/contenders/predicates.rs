//! Indexes of the hybrid paper's predicates: the library's engines, and the IBS-tree as published.

use super::ibs_tree::IbsTree;
use crate::library::header::SDX_I64;
use crate::library::{Handle, Ids, Predicates, room_for_ids};
use crate::workloads::paper::Predicate;

pub trait Index {
    fn clear(&mut self);

    fn insert(&mut self, predicates: &[Predicate]);

    /// Writes the ids of the predicates that hold `x` into a buffer that the index keeps.
    fn matches(&mut self, x: i64) -> &[u64];

    /// Returns the number of matches.
    fn match_each(&mut self, values: &[i64]) -> u64 {
        values.iter().map(|&x| std::hint::black_box(self.matches(x)).len() as u64).sum()
    }
}

pub struct Engine(Predicates, Box<Ids>);

impl Engine {
    /// For up to `size` predicates.
    pub fn new(name: &str, size: usize) -> Self {
        Self(Predicates::new(name, SDX_I64), room_for_ids(size))
    }
}

impl Index for Engine {
    fn clear(&mut self) {
        self.0.clear();
    }

    fn insert(&mut self, predicates: &[Predicate]) {
        predicates.iter().for_each(|it| self.0.insert(it.id, it.op, it.a, it.b));
    }

    fn matches(&mut self, x: i64) -> &[u64] {
        self.0.matches(x, &mut self.1)
    }
}

#[derive(Default)]
pub struct PublishedIbs(IbsTree, Vec<u64>);

impl Index for PublishedIbs {
    fn clear(&mut self) {
        self.0 = IbsTree::default();
    }

    fn insert(&mut self, predicates: &[Predicate]) {
        predicates.iter().for_each(|predicate| self.0.insert(predicate));
    }

    fn matches(&mut self, x: i64) -> &[u64] {
        self.1.clear();
        self.0.search(x, &mut self.1);
        &self.1
    }
}
