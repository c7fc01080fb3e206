//! Checks the invariants stated in `node.rs` and the places of the branches, for the tests.

use super::Tree;
use super::node::Step;
use super::places::Place;
use crate::ValueType;
use crate::simd::Simd;

impl<S: Simd> Tree<S> {
    pub(super) fn check_invariants(&self) {
        let mut nodes = [0; 2];
        if !self.is_empty() {
            self.check_subtree(Step::ROOT, 0, u64::MAX, &mut nodes);
        }
        assert_eq!(nodes, [self.leaves.len(), self.branches.len()], "every node is reachable");
        assert_eq!(self.places.in_use(), self.branches.len(), "a free branch has no place");
    }

    fn check_subtree(&self, step: Step, from: u64, to: u64, nodes: &mut [usize; 2]) {
        let edge = self.edge_at(step);
        assert!(edge.count() > 0, "no node is empty");
        nodes[edge.height().min(1)] += 1;
        let is_leaf = edge.height() == 0;
        let node = if is_leaf { &self.leaves[edge.node()] } else { &self.branches[edge.node()] };
        let len = if is_leaf { edge.count() as usize } else { node.degree() };
        let (keys, padding) = node.keys.split_at(if is_leaf { len } else { len - 1 });
        assert!(
            keys.is_sorted_by(|a, b| a < b) && keys.iter().all(|key| (from..=to).contains(key))
        );
        assert!(padding.iter().chain(&node.values[len..]).all(|&word| word == u64::MAX));

        if !is_leaf {
            assert_eq!(self.places[edge.node()], Place::new(step, edge.height(), from, to));
            assert_eq!(node.count_before(len), edge.count());
            for (slot, child) in node.edges(0..len).enumerate() {
                assert_eq!(child.height() + 1, edge.height());
                let child_from = if slot == 0 { from } else { node.keys[slot - 1] + 1 };
                let step = Step { branch: edge.node(), slot: slot as u32 };
                self.check_subtree(step, child_from, to.min(node.keys[slot]), nodes);
            }
        }
        if let Some(summaries) = &self.summaries {
            let (mut kept, fresh) = (summaries[edge], self.summary_from_below(summaries, edge));
            if summaries.value_type == ValueType::F64 {
                // Sums of doubles depend on the order of addition.
                kept.set_float_sum(fresh.float_sum());
            }
            assert_eq!(kept, fresh);
        }
    }
}
