//! `sdx_rules`.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::{null, null_mut};

use super::header::*;
use super::{Ids, Sum, add_ids, c_string, fill, fill_batch};

handle!(Rules(sdx_rules): sdx_rules_free, sdx_rules_clear, sdx_rules_length, sdx_rules_bytes,
    sdx_rules_save, sdx_rules_load(sdx_rules_options));

/// An attribute of one event.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(&'a [u8]),
    /// 4 or 16 bytes, in network order.
    Address(&'a [u8]),
}

impl Value<'_> {
    #[inline]
    fn raw(self) -> sdx_rules_value {
        let (type_, number, text) = match self {
            Self::Null => (SDX_NULL, sdx_number { u64_: 0 }, &[][..]),
            Self::Integer(i64_) => (SDX_I64, sdx_number { i64_ }, &[][..]),
            Self::Real(f64_) => (SDX_F64, sdx_number { f64_ }, &[][..]),
            Self::Text(text) => (SDX_TEXT, sdx_number { u64_: 0 }, text),
            Self::Address(bytes) => (SDX_INET, sdx_number { u64_: 0 }, bytes),
        };
        sdx_rules_value { type_, number, text: text.as_ptr().cast(), text_length: text.len() }
    }
}

/// An event of any length, in the form that the library takes.
pub struct RawEvent<'a>(Vec<sdx_rules_value>, PhantomData<Value<'a>>);

impl<'a> FromIterator<Value<'a>> for RawEvent<'a> {
    fn from_iter<I: IntoIterator<Item = Value<'a>>>(values: I) -> Self {
        Self(values.into_iter().map(Value::raw).collect(), PhantomData)
    }
}

/// An attribute of many events.
pub enum Column {
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    Texts(Texts),
}

/// Texts end to end. Its offsets ascend, and lie within its bytes.
pub struct Texts {
    bytes: Vec<u8>,
    offsets: Vec<usize>,
}

impl FromIterator<String> for Texts {
    fn from_iter<I: IntoIterator<Item = String>>(texts: I) -> Self {
        let (mut bytes, mut offsets) = (Vec::new(), vec![0]);
        for text in texts {
            bytes.extend(text.bytes());
            offsets.push(bytes.len());
        }
        Self { bytes, offsets }
    }
}

impl Column {
    #[inline]
    pub fn get(&self, row: usize) -> Value<'_> {
        match self {
            Self::Integers(values) => Value::Integer(values[row]),
            Self::Reals(values) => Value::Real(values[row]),
            Self::Texts(Texts { bytes, offsets }) => {
                Value::Text(&bytes[offsets[row]..offsets[row + 1]])
            }
        }
    }

    fn raw(&self, rows: Range<usize>) -> sdx_rules_column {
        let (type_, values, offsets) = match self {
            Self::Integers(values) => (SDX_I64, values[rows].as_ptr().cast(), null()),
            Self::Reals(values) => (SDX_F64, values[rows].as_ptr().cast(), null()),
            Self::Texts(Texts { bytes, offsets }) => {
                (SDX_TEXT, bytes.as_ptr().cast(), offsets[rows.start..=rows.end].as_ptr())
            }
        };
        sdx_rules_column { type_, values, offsets, nulls: null() }
    }
}

impl Rules {
    pub fn new(schema: &str) -> Self {
        let mut raw = null_mut();
        succeed!(sdx_rules_create(null(), c_string(schema).as_ptr(), null(), &mut raw));
        Self(raw)
    }

    #[inline]
    pub fn insert(&mut self, id: u64, text: &CStr) {
        succeed!(sdx_rules_insert(self.0, id, text.as_ptr()));
    }

    #[inline]
    pub fn replace(&mut self, id: u64, text: &CStr) {
        assert_eq!(call!(sdx_rules_replace(self.0, id, text.as_ptr())), SDX_EXISTS);
    }

    #[inline]
    pub fn delete(&mut self, id: u64) -> bool {
        call!(sdx_rules_delete(self.0, id)) == SDX_OK
    }

    #[inline]
    pub fn matches<'a, const N: usize>(
        &self,
        event: [Value; N],
        ids: &'a mut Ids,
    ) -> &'a mut [u64] {
        self.match_into(&event.map(Value::raw), ids)
    }

    #[inline]
    pub fn matches_raw<'a>(&self, event: &RawEvent, ids: &'a mut Ids) -> &'a mut [u64] {
        self.match_into(&event.0, ids)
    }

    #[inline]
    fn match_into<'a>(&self, values: &[sdx_rules_value], ids: &'a mut Ids) -> &'a mut [u64] {
        fill(ids, |ids, room| {
            let mut count = 0;
            succeed!(sdx_rules_match_into(
                self.0,
                values.as_ptr(),
                values.len(),
                ids,
                room,
                &mut count
            ));
            count
        })
    }

    #[inline]
    pub fn matches_json<'a>(&self, event: &[u8], ids: &'a mut Ids) -> &'a mut [u64] {
        fill(ids, |ids, room| {
            let (json, length, mut count) = (event.as_ptr().cast(), event.len(), 0);
            succeed!(sdx_rules_match_json_into(self.0, json, length, ids, room, &mut count));
            count
        })
    }

    /// The matches of some rows, end to end.
    pub fn match_batch<'a, const N: usize>(
        &self,
        columns: &[Column; N],
        rows: Range<usize>,
        ids: &'a mut Ids,
    ) -> &'a mut [u64] {
        let columns = columns.each_ref().map(|column| column.raw(rows.clone()));
        let (count, columns) = (rows.len(), columns.as_ptr());
        fill_batch(count, ids, |ids, room, offsets| {
            succeed!(sdx_rules_match_batch(self.0, columns, N, count, ids, room, offsets))
        })
    }

    /// Adds up a term for each run of matches, through a callback.
    #[inline]
    pub fn walk<F: Fn(&[u64]) -> u64, const N: usize>(&self, event: [Value; N], term: F) -> u64 {
        let values = event.map(Value::raw);
        Sum::over(term, |sum| {
            succeed!(sdx_rules_match(self.0, values.as_ptr(), N, Some(add_ids::<F>), sum))
        })
    }
}
