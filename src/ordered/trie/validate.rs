//! The tests' check of every invariant.

use std::ops::RangeInclusive;

use super::Trie;
use super::arena::{CLASS_LINES, CLASSES, LINE_WORDS};
use super::branch::{self, Branch, LINEAR};
use super::digits;
use super::edge::{Edge, Kind};
use super::leaf::{Leaf, MAX_LEN};

impl Trie {
    pub(super) fn validate(&self) {
        let (arena, mut lines) = (&self.arena, [0; CLASSES]);
        if !self.is_empty() {
            self.check_node(self.root, 0..=u64::MAX, &mut lines);
        }
        assert_eq!(lines, arena.regions.clone().map(|region| region.len()), "a block is lost");
        assert_eq!(lines.iter().sum::<usize>(), arena.used);
        assert!(arena.regions.is_sorted_by(|region, next| region.end <= next.start));
        assert!(arena.regions[CLASSES - 1].end <= arena.len());
    }

    /// `route` is the keys that lead to the node. Adds up the lines in use for each class.
    fn check_node(&self, edge: Edge, route: RangeInclusive<u64>, lines: &mut [usize; CLASSES]) {
        let (arena, class) = (&self.arena, self.arena.class_of(edge.block()));
        let (region, anchor) = (&arena.regions[class], arena.anchor(edge.block()));
        assert!(
            region.contains(&edge.block())
                && (edge.block() - region.start).is_multiple_of(CLASS_LINES[class])
        );
        assert!(
            route.contains(&anchor) && anchor as u8 == 0,
            "an anchor does not lead to its block"
        );
        lines[class] += CLASS_LINES[class];

        if edge.is_leaf() {
            let (leaf, mut keys) = (Leaf(edge), [0; MAX_LEN]);
            assert!((1..=leaf.capacity()).contains(&leaf.len()) && leaf.class() == class);
            assert!(leaf.value(leaf.capacity()) <= edge.start() + CLASS_LINES[class] * LINE_WORDS);
            assert!(
                !leaf.is_bitmap() || digits::Digits::load(arena, edge.block()).len() == leaf.len()
            );
            leaf.decode(arena, 0..leaf.len(), &mut keys);
            for (position, &key) in keys[..leaf.len()].iter().enumerate() {
                assert!(route.contains(&key), "a key is in the wrong leaf");
                assert_eq!(leaf.rank(arena, key), (position, true));
            }
            return;
        }

        let (branch, shift) = (Branch(edge), 8 * edge.level());
        let (degree, bounds) = (branch.degree(arena), branch.bounds(arena));
        let prefix = anchor & !edge.suffix_mask();
        assert!(route.contains(&prefix) && route.contains(&(anchor | edge.suffix_mask())));
        assert!(degree >= 2 && degree == bounds.len() + 1 && branch::class_for(degree) <= class);
        assert_eq!(edge.kind() == Kind::Linear, class == LINEAR);
        assert_eq!(edge.kind() == Kind::Uncompressed, degree == 256);
        assert_eq!(branch.count_in(arena, 0..degree), edge.count(), "a count is wrong");
        let mut first = prefix;
        for slot in 0..degree {
            let bound = if slot + 1 < degree { bounds.select(slot) } else { u8::MAX };
            let last = prefix | u64::from(bound) << shift | edge.suffix_mask() >> 8;
            let child = branch.child(arena, slot);
            assert_eq!([first, last].map(|key| branch.slot(arena, key)), [slot; 2]);
            assert!(
                child.level() < edge.level() + usize::from(child.is_leaf()),
                "levels do not fall"
            );
            self.check_node(child, first..=last, lines);
            first = last.wrapping_add(1);
        }
    }
}
