//! A window's rows as byte strings, which sort by rowid, by time or by key.

use std::borrow::Cow;

use streamdex::dynamic::{Key, extend};

use crate::bounds::{Bounds, Numbers, Strings};
use crate::columns::Type;
use crate::error::{Result, copy};

/// Even with every byte escaped, it fits a key of the string index.
pub const LONGEST_KEY: usize = 32_000;

const WORD: usize = size_of::<u64>();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum By {
    /// Rowid, time, key.
    Rowid,
    /// Time, rowid, key.
    Time,
    /// Key, time, rowid.
    Key,
}

/// A row without its value. The numbers are [keys](streamdex::key), and the key is [encoded](encode).
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub rowid: u64,
    pub time: u64,
    pub key: &'a [u8],
}

impl<'a> Entry<'a> {
    /// `packed` must have room for it.
    pub fn pack(self, by: By, packed: &mut Vec<u8>) {
        let (rowid, time) = (&self.rowid.to_be_bytes()[..], &self.time.to_be_bytes()[..]);
        let parts = match by {
            By::Rowid => [rowid, time, self.key],
            By::Time => [time, rowid, self.key],
            By::Key => [self.key, time, rowid],
        };
        packed.clear();
        parts.iter().for_each(|part| packed.extend_from_slice(part));
    }

    pub fn packed_len(self) -> usize {
        2 * WORD + self.key.len()
    }

    #[inline]
    pub fn unpack(by: By, packed: &'a [u8]) -> Self {
        let (numbers, key) = match by {
            By::Rowid | By::Time => packed.split_at(2 * WORD),
            By::Key => {
                let (key, numbers) = packed.split_at(packed.len() - 2 * WORD);
                (numbers, key)
            }
        };
        let (first, second) = (word(numbers), word(&numbers[WORD..]));
        let (rowid, time) = if by == By::Rowid { (first, second) } else { (second, first) };
        Self { rowid, time, key }
    }
}

#[inline]
fn word(bytes: &[u8]) -> u64 {
    u64::from_be_bytes(*bytes.first_chunk().expect("it was packed there"))
}

/// Bytes that sort as a key does, and are not the start of another's. A text ends with 0 0, and
/// has 0 1 for each NUL.
pub fn encode(key: Key, encoded: &mut Vec<u8>) -> Result<()> {
    encoded.clear();
    match key {
        Key::Number(number) => extend(encoded, &number.to_be_bytes())?,
        Key::String(text) => {
            for part in text.split(|&byte| byte == 0) {
                extend(encoded, part)?;
                extend(encoded, &[0, 1])?;
            }
            *encoded.last_mut().expect("there is always a part") = 0;
        }
    }
    Ok(())
}

/// Lends the key that was encoded.
pub fn decode<R>(kind: Type, encoded: &[u8], use_key: impl FnOnce(Key) -> R) -> R {
    if kind != Type::Text {
        return use_key(Key::Number(word(encoded)));
    }
    let mut text = Cow::Borrowed(&encoded[..encoded.len() - 2]);
    if text.contains(&0) {
        let mut before = 1;
        text.to_mut().retain(|&byte| std::mem::replace(&mut before, byte) != 0);
    }
    use_key(Key::String(&text))
}

/// The rows that a query is about.
pub struct Region {
    pub rowids: Numbers,
    pub times: Numbers,
    /// Encoded.
    keys: Strings,
    pub has_one_key: bool,
    pub has_all_keys: bool,
}

impl Region {
    pub fn new(rowids: Numbers, times: Numbers, keys: &Bounds) -> Result<Self> {
        let has_all_keys = match keys {
            Bounds::Numbers(_, keys) => *keys == Numbers::ALL,
            Bounds::Texts(keys) => keys.start.is_empty() && keys.end.is_none(),
        };
        let (keys, has_one_key) = match keys {
            Bounds::Numbers(_, keys) => {
                (followed_by(&Strings::default(), *keys)?, keys.first == keys.last)
            }
            Bounds::Texts(Strings { start, end }) => {
                let encoded = |text: &[u8]| {
                    let mut encoded = Vec::new();
                    encode(Key::String(text), &mut encoded).map(|()| encoded)
                };
                let has_one_key =
                    end.as_ref().is_some_and(|end| end.strip_suffix(&[0]) == Some(start));
                (
                    Strings {
                        start: encoded(start)?,
                        end: end.as_deref().map(encoded).transpose()?,
                    },
                    has_one_key,
                )
            }
        };
        Ok(Self { rowids, times, keys, has_one_key, has_all_keys })
    }

    /// Whether it has an entry that lies in its [stretch](Self::stretch) of an order.
    #[inline]
    pub fn contains(&self, by: By, entry: Entry) -> bool {
        self.times.contains(entry.time)
            && self.rowids.contains(entry.rowid)
            && (by == By::Key || self.has_all_keys || self.keys.contains(entry.key))
    }

    /// The shortest stretch of an order that has all of it.
    pub fn stretch(&self, by: By) -> Result<Strings> {
        match by {
            By::Rowid => followed_by(&Strings::default(), self.rowids),
            By::Time => followed_by(&Strings::default(), self.times),
            By::Key if self.has_one_key => followed_by(&self.keys, self.times),
            By::Key => Ok(Strings { start: copy(&self.keys.start)?, end: end_of(&self.keys)? }),
        }
    }
}

/// Of the strings that begin with `prefixed.start`, those that go on with one of some numbers.
fn followed_by(prefixed: &Strings, numbers: Numbers) -> Result<Strings> {
    let bound = |number: u64| -> Result<Vec<u8>> {
        let mut bound = copy(&prefixed.start)?;
        extend(&mut bound, &number.to_be_bytes())?;
        Ok(bound)
    };
    let end = numbers
        .last
        .checked_add(1)
        .map_or_else(|| end_of(prefixed), |next| bound(next).map(Some))?;
    Ok(Strings { start: bound(numbers.first)?, end })
}

fn end_of(strings: &Strings) -> Result<Option<Vec<u8>>> {
    strings.end.as_deref().map(copy).transpose()
}
