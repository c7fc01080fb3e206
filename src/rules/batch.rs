//! Changes to many rules.

use super::Rules;
use crate::BatchError;

impl Rules {
    /// Inserts rules in order, up to the first whose id is in use, and says how many that was.
    pub fn insert_batch(
        &mut self,
        rules: impl IntoIterator<Item = (u64, impl AsRef<[u8]>)>,
    ) -> Result<usize, BatchError> {
        BatchError::count_applied(rules, |(id, text)| self.insert(id, text))
    }

    /// Deletes each id, and says how many were in use.
    pub fn delete_batch(&mut self, ids: &[u64]) -> u64 {
        ids.iter().map(|&id| u64::from(self.delete(id))).sum()
    }
}
