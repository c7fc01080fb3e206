//! A buffer for one call of a plug-in's `range_map`.

/// The first entries of a range. It takes only what a correct walk would give it.
pub(super) struct Chunk<const N: usize> {
    keys: [u64; N],
    values: [u64; N],
    len: usize,
    limit: usize,
    /// The least key that may come next, if any may.
    next: Option<u64>,
    high: u64,
    is_faulty: bool,
}

impl<const N: usize> Chunk<N> {
    pub(super) fn new() -> Self {
        let (keys, values) = ([0; N], [0; N]);
        Self { keys, values, len: 0, limit: N, next: None, high: 0, is_faulty: false }
    }

    /// Makes ready for up to `limit` entries of a range.
    pub(super) fn reset(&mut self, low: u64, high: u64, limit: usize) {
        (self.len, self.limit, self.next, self.high) = (0, limit.min(N), Some(low), high);
        self.is_faulty = false;
    }

    /// Takes an entry, and says whether it wants more. Runs under the plug-in's frames, so it
    /// must not panic.
    #[inline]
    pub(super) fn push(&mut self, key: u64, value: u64) -> bool {
        let is_due = self.next.is_some_and(|next| (next..=self.high).contains(&key));
        if !is_due || self.is_full() {
            self.is_faulty = true;
            return false;
        }
        (self.keys[self.len], self.values[self.len]) = (key, value);
        self.len += 1;
        self.next = key.checked_add(1);
        !self.is_full()
    }

    pub(super) fn keys(&self) -> &[u64] {
        &self.keys[..self.len]
    }

    pub(super) fn values(&self) -> &[u64] {
        &self.values[..self.len]
    }

    pub(super) fn last(&self) -> Option<(u64, u64)> {
        self.keys().last().copied().zip(self.values().last().copied())
    }

    /// Where the range goes on, unless this is known to be all of it.
    pub(super) fn rest(&self) -> Option<u64> {
        self.next.filter(|&next| self.is_full() && next <= self.high)
    }

    /// Whether an entry came out of order, out of range, or after the walk was told to stop.
    pub(super) fn is_faulty(&self) -> bool {
        self.is_faulty
    }

    fn is_full(&self) -> bool {
        self.len >= self.limit
    }
}
