//! The IBS-tree as section 2.2 of the hybrid paper gives it, to see what `hybrid` gains on that.
//!
//! Unlike the library's `ibs`, it stores all three slots of a node, and each slot is an auxiliary
//! binary search tree of ids. The paper has no deletion, so neither has this.

mod avl;

use avl::{LEFT, Payload, RIGHT, Tree};

use crate::workloads::paper::Predicate;

#[derive(Default)]
struct Slots {
    /// LT and GT: the predicates that hold every value whose search leaves the node on that side.
    beside: [Tree<u64>; 2],
    equal: Tree<u64>,
}

impl Payload for Slots {
    /// The paper's rule, and the step that it leaves out: a predicate between the two nodes that
    /// does not also cover the far side of `upper` moves down with it.
    fn rotate(upper: &mut Self, lower: &mut Self, side: usize) {
        upper.beside[side].each(&mut |id| {
            lower.beside[side].insert(id);
            lower.equal.insert(id);
        });
        let mut moving = Vec::new();
        lower.beside[1 - side].each(&mut |id| {
            if upper.beside[1 - side].contains(id) {
                upper.beside[1 - side].remove(id);
                upper.equal.remove(id);
            } else {
                moving.push(id);
            }
        });
        for id in moving {
            lower.beside[1 - side].remove(id);
            upper.beside[side].insert(id);
        }
    }
}

#[derive(Default)]
pub struct IbsTree(Tree<i64, Slots>);

impl IbsTree {
    pub fn insert(&mut self, predicate: &Predicate) {
        let ends = predicate.ends();
        let sides = [LEFT, RIGHT].into_iter().filter(|&side| ends[side] != UNBOUNDED[side]);
        sides.clone().for_each(|side| _ = self.0.insert(ends[side]));
        sides.for_each(|side| self.mark(predicate, side));
    }

    /// The paper's `AddLeft` or `AddRight`: marks the path to a predicate's end on one side.
    fn mark(&mut self, predicate: &Predicate, side: usize) {
        let ends = predicate.ends();
        let is_covered = |low: i64, high: i64| ends[LEFT] <= low && high <= ends[RIGHT];
        // Its `leftUp` and `rightUp`: the nearest ancestors on either side.
        let (mut tree, mut up) = (&mut self.0, UNBOUNDED);
        while let Some(node) = &mut tree.0 {
            if predicate.holds(node.key) {
                node.payload.equal.insert(predicate.id);
            }
            let inner = up[1 - side];
            if is_covered(node.key.min(inner), node.key.max(inner)) {
                node.payload.beside[1 - side].insert(predicate.id);
            }
            if node.key == ends[side] {
                return;
            }
            let next = usize::from(ends[side] > node.key);
            up[1 - next] = node.key;
            tree = &mut node.children[next];
        }
    }

    /// Appends the ids of the predicates that hold `x`.
    pub fn search(&self, x: i64, ids: &mut Vec<u64>) {
        let mut tree = &self.0;
        while let Some(node) = &tree.0 {
            if x == node.key {
                return node.payload.equal.each(&mut |id| ids.push(id));
            }
            let side = usize::from(x > node.key);
            node.payload.beside[side].each(&mut |id| ids.push(id));
            tree = &node.children[side];
        }
    }
}

const UNBOUNDED: [i64; 2] = [i64::MIN, i64::MAX];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workloads::paper::{DOMAIN, Data, Mix};

    /// In the smaller domain, many predicates share their ends, and some hold nothing.
    #[test]
    fn it_agrees_with_a_scan_at_every_value() {
        for (mix, domain) in Mix::ALL.into_iter().flat_map(|mix| [(mix, 20), (mix, 2000)]) {
            let (mut data, mut tree) = (Data::new(mix, 500, 1000), IbsTree::default());
            for predicate in &mut data.predicates {
                predicate.a /= DOMAIN / domain;
                predicate.b /= DOMAIN / domain;
                tree.insert(predicate);
            }
            for x in -1..=domain + 1 {
                let mut ids = Vec::new();
                tree.search(x, &mut ids);
                ids.sort_unstable();
                assert!(data.matches(x).eq(ids), "{} at {x}", mix.label());
            }
        }
    }
}
