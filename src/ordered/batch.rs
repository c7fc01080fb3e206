//! The ordered index's calls on arrays of keys.

use super::OrderedIndex;
use super::destructor::release;
use crate::error::{ensure, same_length};
use crate::output::{WriteOnly, write_only};
use crate::{BatchError, Nearest, Numeric, Result};

/// How many keys are encoded on the stack, and given to the engine, at once.
const PART: usize = 256;

impl<K: Numeric, V: Numeric> OrderedIndex<K, V> {
    /// Inserts each key with its value, in order. A panic in the destructor stops the batch after that key.
    pub fn insert_batch(&mut self, keys: &[K], values: &[V]) -> Result<(), BatchError> {
        same_length([keys.len(), values.len()])?;
        let mut replaced = |old| release(self.destructor.as_deref(), Some(old));
        let (mut key_room, mut value_room) = ([0; PART], [0; PART]);
        for (part, (keys, values)) in keys.chunks(PART).zip(values.chunks(PART)).enumerate() {
            let keys = encode(keys, K::to_key, &mut key_room);
            let values = encode(values, V::to_value, &mut value_room);
            self.engine.insert_batch(keys, values, &mut replaced).map_err(|failure| {
                BatchError { applied: part * PART + failure.applied, ..failure }
            })?;
        }
        Ok(())
    }

    /// Deletes each key, and says how many were there. A panic in the destructor stops the batch after that key.
    pub fn delete_batch(&mut self, keys: &[K]) -> u64 {
        let (mut deleted, mut room) = (0, [0; PART]);
        for keys in keys.chunks(PART) {
            self.engine.remove_batch(encode(keys, K::to_key, &mut room), &mut |old| {
                deleted += 1;
                release(self.destructor.as_deref(), Some(old));
            });
        }
        deleted
    }

    /// The keys ascend, from above the greatest one stored.
    pub(super) fn append(&mut self, keys: &[u64], values: &[u64]) -> Result<(), BatchError> {
        let mut applied = 0;
        while applied < keys.len() {
            let appended = self.engine.append(&keys[applied..], &values[applied..]);
            applied += appended.map_err(|error| BatchError { applied, error })?;
        }
        Ok(())
    }
}

fn encode<'a, T: Copy>(items: &[T], to_word: impl Fn(T) -> u64, room: &'a mut [u64]) -> &'a [u64] {
    room.iter_mut().zip(items).for_each(|(word, &item)| *word = to_word(item));
    &room[..items.len()]
}

/// These hand their arrays to the engine as they are, so they are for `u64` only.
impl OrderedIndex {
    /// Looks up many keys, several times faster than one by one. Sets `found[i]` to 1 and
    /// `values[i]` to the value, or `found[i]` to 0 and leaves `values[i]` alone.
    pub fn get_batch(&self, keys: &[u64], values: &mut [u64], found: &mut [u8]) -> Result<()> {
        self.write_values(keys, write_only(values), write_only(found))
    }

    pub(crate) fn write_values(
        &self,
        keys: &[u64],
        values: &mut [WriteOnly<u64>],
        found: &mut [WriteOnly<u8>],
    ) -> Result<()> {
        same_length([keys.len(), values.len(), found.len()])?;
        self.engine.get_batch(keys, values, found);
        Ok(())
    }

    /// Appends sorted input in linear time. The keys must ascend strictly, from above the greatest
    /// one stored; if they do not, none is applied.
    pub fn append_batch(&mut self, keys: &[u64], values: &[u64]) -> Result<(), BatchError> {
        same_length([keys.len(), values.len()])?;
        let disorder = keys.windows(2).position(|pair| pair[0] >= pair[1]).map(|before| before + 1);
        ensure!(
            disorder.is_none(),
            Argument,
            "keys[{}] is not above the key before it",
            disorder.unwrap_or_default()
        );
        let overlaps = keys.first().and_then(|&first| self.nearest(first, Nearest::AtOrAbove));
        ensure!(overlaps.is_none(), Argument, "keys[0] is not above every key in the index");
        self.append(keys, values)
    }
}
