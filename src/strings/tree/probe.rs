//! The string being searched for, as integers and as bytes.

use std::cmp::Ordering;

use crate::strings::key_range::Cut;

#[derive(Clone, Copy)]
pub(super) struct Probe<'a> {
    pub(super) key: &'a [u8],
    /// Whether it stands for a place after all the keys that start with `key`.
    past_prefix: bool,
}

impl<'a> Probe<'a> {
    #[inline(always)]
    pub(super) fn exact(key: &'a [u8]) -> Self {
        Self { key, past_prefix: false }
    }

    /// The eight bytes after `skip`, as an integer that sorts as they do. Bytes beyond the end
    /// are zeros, or all ones when past a prefix.
    #[inline(always)]
    pub(super) fn word(self, skip: usize) -> u64 {
        let (start, word) = match self.key.len().checked_sub(8) {
            Some(last) => {
                let start = skip.min(last);
                (start, self.key[start..].first_chunk().map_or(0, |&word| u64::from_be_bytes(word)))
            }
            None => (0, short_word(self.key)),
        };
        let word = word.unbounded_shl(8 * (skip - start) as u32);
        let real_bytes = self.key.len().saturating_sub(skip).min(8) as u32;
        if self.past_prefix { word | u64::MAX.unbounded_shr(8 * real_bytes) } else { word }
    }

    /// How a stored key compares with this.
    #[inline(always)]
    pub(super) fn order_of(self, stored: &[u8]) -> Ordering {
        match self.past_prefix {
            true => stored[..stored.len().min(self.key.len())].cmp(self.key).then(Ordering::Less),
            false => stored.cmp(self.key),
        }
    }
}

impl<'a> From<Cut<'a>> for Probe<'a> {
    #[inline(always)]
    fn from(cut: Cut<'a>) -> Self {
        match cut {
            Cut::Before(key) | Cut::After(key) => Self::exact(key),
            Cut::AfterPrefix(key) => Self { key, past_prefix: true },
        }
    }
}

/// Up to seven bytes at the top of a word, by overlapping loads and not by a loop.
#[inline(always)]
fn short_word(bytes: &[u8]) -> u64 {
    let len = bytes.len();
    if let Some((&first, &last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        let [first, last] = [first, last].map(|half| u64::from(u32::from_be_bytes(half)));
        return first << 32 | last << (64 - 8 * len);
    }
    let placed = |at: usize| bytes.get(at).map_or(0, |&byte| u64::from(byte) << (56 - 8 * at));
    placed(0) | placed(1) | placed(2)
}

/// How many leading bytes two strings share.
pub(super) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    fn matching<T: PartialEq>(a: &[T], b: &[T]) -> usize {
        a.iter().zip(b).take_while(|(a, b)| a == b).count()
    }

    let whole = 8 * matching(a.as_chunks::<8>().0, b.as_chunks().0);
    whole + matching(&a[whole..], &b[whole..])
}
