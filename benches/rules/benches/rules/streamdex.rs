//! `sdx_rules`, through the shipped library.

use std::ffi::{CString, c_char, c_void};
use std::ops::Range;
use std::ptr;

use harness::{check, exports};

use crate::matchers::{Matcher, checksum};
use crate::workload::{ATTRIBUTES, Event, Type, text_of};

#[repr(C)]
struct Value {
    kind: i32,
    number: u64,
    text: *const u8,
    length: usize,
}

#[repr(C)]
struct Column {
    kind: i32,
    values: *const c_void,
    offsets: *const usize,
    nulls: *const u8,
}

exports!(Api {
    sdx_rules_create(*const c_char, *const c_char, *const c_void, *mut *mut c_void);
    sdx_rules_free(*mut c_void);
    sdx_rules_bytes(*mut c_void, *mut usize);
    sdx_rules_insert(*mut c_void, u64, *const c_char);
    sdx_rules_delete(*mut c_void, u64);
    sdx_rules_match_into(*mut c_void, *const Value, usize, *mut u64, usize, *mut usize);
    sdx_rules_match_batch(*mut c_void, *const Column, usize, usize, *mut u64, usize, *mut usize);
});

pub struct Rules {
    api: Api,
    handle: *mut c_void,
}

impl Rules {
    pub fn new() -> Self {
        let declarations = ATTRIBUTES.map(|(name, kind)| match kind {
            Type::Integer => format!("{name} INTEGER"),
            Type::Real => format!("{name} REAL"),
            Type::Text => format!("{name} TEXT"),
        });
        let schema = CString::new(declarations.join(", ")).unwrap();
        let (api, mut handle) = (Api::load(), ptr::null_mut());
        // SAFETY: a string, no options, and an output.
        check(unsafe {
            (api.sdx_rules_create)(ptr::null(), schema.as_ptr(), ptr::null(), &mut handle)
        });
        Self { api, handle }
    }

    pub fn insert(&mut self, id: usize, text: &CString) {
        // SAFETY: a live handle and a string.
        let status = unsafe { (self.api.sdx_rules_insert)(self.handle, id as u64, text.as_ptr()) };
        assert_eq!(check(status), 0);
    }

    pub fn delete(&mut self, id: usize) {
        // SAFETY: a live handle.
        assert_eq!(check(unsafe { (self.api.sdx_rules_delete)(self.handle, id as u64) }), 0);
    }

    pub fn bytes(&self) -> usize {
        let mut bytes = 0;
        // SAFETY: a live handle and an output.
        check(unsafe { (self.api.sdx_rules_bytes)(self.handle, &mut bytes) });
        bytes
    }
}

impl Drop for Rules {
    fn drop(&mut self) {
        // SAFETY: the handle is not used again.
        check(unsafe { (self.api.sdx_rules_free)(self.handle) });
    }
}

/// An attribute's values in all the events.
struct Data {
    kind: i32,
    numbers: Vec<u64>,
    text: String,
    offsets: Vec<usize>,
}

impl Data {
    fn new(attribute: usize, events: &[Event]) -> Self {
        let (mut numbers, mut text, mut offsets) = (Vec::new(), String::new(), vec![0]);
        let kind = ATTRIBUTES[attribute].1;
        for value in events.iter().map(|event| event[attribute]) {
            match kind {
                Type::Integer => numbers.push(value as u64),
                Type::Real => numbers.push((value as f64 / 100.0).to_bits()),
                Type::Text => {
                    text += &text_of(attribute, value);
                    offsets.push(text.len());
                }
            }
        }
        // SDX_I64, SDX_F64 or SDX_TEXT.
        Self { kind: 1 << kind as i32, numbers, text, offsets }
    }

    fn value(&self, row: usize) -> Value {
        let kind = self.kind;
        if let Some(&number) = self.numbers.get(row) {
            return Value { kind, number, text: ptr::null(), length: 0 };
        }
        let text = &self.text.as_bytes()[self.offsets[row]..self.offsets[row + 1]];
        Value { kind, number: 0, text: text.as_ptr(), length: text.len() }
    }

    fn column_from(&self, row: usize) -> Column {
        let (values, offsets) = match self.numbers.is_empty() {
            true => (self.text.as_ptr().cast(), self.offsets[row..].as_ptr()),
            false => (self.numbers[row..].as_ptr().cast(), ptr::null()),
        };
        Column { kind: self.kind, values, offsets, nulls: ptr::null() }
    }
}

/// Gives events to rules one by one, or in batches.
pub struct Feed<'a> {
    rules: &'a Rules,
    data: [Data; ATTRIBUTES.len()],
    is_batched: bool,
    ids: Vec<u64>,
}

const BATCH: usize = 1000;

impl<'a> Feed<'a> {
    pub fn new(rules: &'a Rules, events: &[Event], is_batched: bool) -> Self {
        let data = std::array::from_fn(|attribute| Data::new(attribute, events));
        Self { rules, data, is_batched, ids: vec![0; 100 * BATCH] }
    }

    /// Matches one event, or a batch of them.
    pub fn matches(&mut self, rows: Range<usize>) -> &[u64] {
        let Rules { api, handle } = *self.rules;
        let (ids, capacity, width) = (self.ids.as_mut_ptr(), self.ids.len(), self.data.len());
        let mut count = 0;
        let status = if self.is_batched {
            let columns = self.data.each_ref().map(|data| data.column_from(rows.start));
            let offsets = &mut [0; BATCH + 1][..=rows.len()];
            let (columns, ends) = (columns.as_ptr(), offsets.as_mut_ptr());
            // SAFETY: each array is as long as is stated.
            let status = unsafe {
                (api.sdx_rules_match_batch)(handle, columns, width, rows.len(), ids, capacity, ends)
            };
            count = offsets[rows.len()];
            status
        } else {
            let values = self.data.each_ref().map(|data| data.value(rows.start));
            // SAFETY: each array is as long as is stated.
            unsafe {
                (api.sdx_rules_match_into)(
                    handle,
                    values.as_ptr(),
                    width,
                    ids,
                    capacity,
                    &mut count,
                )
            }
        };
        check(status);
        &self.ids[..count]
    }
}

impl Matcher for Feed<'_> {
    fn run(&mut self, events: Range<usize>) -> u64 {
        let step = if self.is_batched { BATCH } else { 1 };
        let calls = events.clone().step_by(step).map(|start| start..events.end.min(start + step));
        calls.map(|rows| checksum(self.matches(rows).iter().copied())).fold(0, u64::wrapping_add)
    }
}
