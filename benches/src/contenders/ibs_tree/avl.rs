//! A textbook AVL tree, which serves as the IBS-tree and as each of its auxiliary search trees.

pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// What a node holds beside its key.
pub trait Payload: Default {
    /// Called as `lower`, the child on `side` of `upper`, takes its place.
    fn rotate(_upper: &mut Self, _lower: &mut Self, _side: usize) {}
}

impl Payload for () {}

pub struct Tree<K, P = ()>(pub Option<Box<Node<K, P>>>);

pub struct Node<K, P> {
    pub key: K,
    pub payload: P,
    pub children: [Tree<K, P>; 2],
    height: u8,
}

impl<K, P> Default for Tree<K, P> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: Copy + Ord, P: Payload> Tree<K, P> {
    /// Adds a key unless it is there, and says whether the tree grew higher.
    pub fn insert(&mut self, key: K) -> bool {
        let Some(node) = &mut self.0 else {
            let (payload, children) = Default::default();
            self.0 = Some(Box::new(Node { key, payload, children, height: 1 }));
            return true;
        };
        key != node.key && node.children[usize::from(key > node.key)].insert(key) && self.balance()
    }

    pub fn contains(&self, key: K) -> bool {
        self.0.as_ref().is_some_and(|node| {
            key == node.key || node.children[usize::from(key > node.key)].contains(key)
        })
    }

    /// Visits the keys in order.
    pub fn each(&self, visit: &mut impl FnMut(K)) {
        if let Some(node) = &self.0 {
            node.children[LEFT].each(visit);
            visit(node.key);
            node.children[RIGHT].each(visit);
        }
    }

    fn height(&self) -> u8 {
        self.0.as_ref().map_or(0, |node| node.height)
    }

    /// Restores the balance after a child's height has changed, and says whether its own has.
    fn balance(&mut self) -> bool {
        let Some(node) = &mut self.0 else { return true };
        let (before, [left, right]) = (node.height, node.child_heights());
        if left.abs_diff(right) < 2 {
            node.measure();
        } else {
            let side = usize::from(right > left);
            let heights = node.children[side].0.as_ref().expect("it is higher").child_heights();
            if heights[1 - side] > heights[side] {
                node.children[side].rotate(1 - side);
            }
            self.rotate(side);
        }
        self.height() != before
    }

    /// Lifts the root's child on one side.
    fn rotate(&mut self, side: usize) {
        let mut upper = self.0.take().expect("a root");
        let mut lower = upper.children[side].0.take().expect("a child");
        P::rotate(&mut upper.payload, &mut lower.payload, side);
        upper.children[side] = std::mem::take(&mut lower.children[1 - side]);
        upper.measure();
        lower.children[1 - side] = Self(Some(upper));
        lower.measure();
        self.0 = Some(lower);
    }
}

impl<K: Copy + Ord> Tree<K> {
    /// Removes a key if it is there, and says whether the tree grew lower.
    pub fn remove(&mut self, key: K) -> bool {
        let Some(node) = &mut self.0 else { return false };
        let is_lower = if key != node.key {
            node.children[usize::from(key > node.key)].remove(key)
        } else if let Some(next) = node.children[RIGHT].least() {
            node.key = next;
            node.children[RIGHT].remove(next)
        } else {
            *self = std::mem::take(&mut node.children[LEFT]);
            return true;
        };
        is_lower && self.balance()
    }

    fn least(&self) -> Option<K> {
        self.0.as_ref().map(|node| node.children[LEFT].least().unwrap_or(node.key))
    }
}

impl<K: Copy + Ord, P: Payload> Node<K, P> {
    fn child_heights(&self) -> [u8; 2] {
        self.children.each_ref().map(Tree::height)
    }

    fn measure(&mut self) {
        let [left, right] = self.child_heights();
        self.height = 1 + left.max(right);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn is_balanced(tree: &Tree<u16>) -> bool {
        tree.0.as_ref().is_none_or(|node| {
            let [left, right] = node.child_heights();
            (left.abs_diff(right) < 2 && node.height == 1 + left.max(right))
                && node.children.iter().all(is_balanced)
        })
    }

    #[test]
    fn it_is_a_balanced_set() {
        let (mut tree, mut model) = (Tree::default(), BTreeSet::new());
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let (added, removed) = (rng.u16(..300), rng.u16(..300));
            tree.insert(added);
            model.insert(added);
            assert_eq!(tree.contains(removed), model.remove(&removed));
            tree.remove(removed);
            let mut keys = Vec::new();
            tree.each(&mut |key| keys.push(key));
            assert!(keys.iter().eq(&model) && is_balanced(&tree));
        }
    }
}
