//! The burst trie's containers: sorted arrays of one fixed capacity. A full one bursts into a node,
//! with a new container for each digit that its keys have there.

use super::children::{Children, DEPTHS, NIL, Step, digit};
use super::trie::{Path, Trie};
use crate::memory::Shortage;

const CAPACITY: usize = 32;

/// Marks a link as leading to a container and not to a node.
pub(super) const CONTAINER: u64 = 1 << 32;

#[derive(Clone, Copy)]
pub(super) struct Container {
    len: usize,
    keys: [u64; CAPACITY],
    values: [u64; CAPACITY],
}

impl Container {
    pub(super) fn keys(&self) -> &[u64] {
        &self.keys[..self.len]
    }

    pub(super) fn values(&self) -> &[u64] {
        &self.values[..self.len]
    }

    pub(super) fn get(&self, key: u64) -> Option<u64> {
        self.keys().binary_search(&key).ok().map(|position| self.values[position])
    }

    /// Adds or replaces a key, unless there is no room.
    pub(super) fn put(&mut self, key: u64, value: u64) -> bool {
        match self.keys().binary_search(&key) {
            Ok(position) => self.values[position] = value,
            Err(_) if self.len == CAPACITY => return false,
            Err(position) => {
                for (words, word) in [(&mut self.keys, key), (&mut self.values, value)] {
                    words[self.len] = word;
                    words[position..=self.len].rotate_right(1);
                }
                self.len += 1;
            }
        }
        true
    }

    /// Removes a key that is there.
    pub(super) fn remove(&mut self, key: u64) {
        let position = self.keys().partition_point(|&stored| stored < key);
        self.keys.copy_within(position + 1..self.len, position);
        self.values.copy_within(position + 1..self.len, position);
        self.len -= 1;
    }
}

impl<C: Children> Trie<C> {
    /// The word that stands for some sorted entries at `depth`: a container, or past the last node
    /// the one value.
    pub(super) fn contain(
        &mut self,
        depth: usize,
        keys: &[u64],
        values: &[u64],
    ) -> Result<u64, Shortage> {
        if depth == DEPTHS {
            return Ok(values[0]);
        }
        let mut container =
            Container { len: keys.len(), keys: [0; CAPACITY], values: [0; CAPACITY] };
        container.keys[..keys.len()].copy_from_slice(keys);
        container.values[..keys.len()].copy_from_slice(values);
        Ok(CONTAINER | u64::from(self.containers.allocate(container)?))
    }

    /// Replaces the container at the end of a path by a node.
    pub(super) fn burst(&mut self, path: &Path, reference: u32) -> Result<(), Shortage> {
        let (full, depth) = (self.containers[reference], path.depth);
        let groups = full.keys().chunk_by(|&a, &b| digit(a, depth) == digit(b, depth));
        self.cells.reserve(1)?;
        self.containers.reserve(if depth + 1 < DEPTHS { groups.clone().count() - 1 } else { 0 })?;
        self.containers.free(reference);
        let (mut node, mut values) = (NIL, full.values());
        for keys in groups {
            let word = self.contain(depth + 1, keys, &values[..keys.len()])?;
            node = C::put(&mut self.cells, node, Step { key: keys[0], depth }, word)?;
            values = &values[keys.len()..];
        }
        self.attach(path, Some(node.into()));
        Ok(())
    }
}
