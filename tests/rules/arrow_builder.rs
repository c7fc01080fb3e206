//! Makes batches in the Arrow C data interface: by hand, or from events in encodings picked at random.

use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::c_char;
use std::net::IpAddr;
use std::ops::Range;
use std::ptr::{null, null_mut};

use fastrand::Rng;
use streamdex::Result;
use streamdex::rules::{ArrowArray, ArrowSchema, Rules, Type, Value};

const DAY: i64 = 86_400_000_000;
/// The years 0 to 9999.
const TIMES_WITH_TEXT: Range<i64> = -719_528 * DAY..2_932_897 * DAY;

/// The sorted ids that match each event, found through Arrow. The events must suit the schema, and
/// one that gives a time as text may not have another outside the years 0 to 9999 in that list.
pub fn match_as_arrow(rules: &Rules, events: &[Vec<Value>], rng: &mut Rng) -> Vec<Vec<u64>> {
    // A column that has some times as text needs them all as text.
    let batches = events.chunk_by(|a, b| a.iter().chain(b).all(has_text));
    let matches = batches.flat_map(|events| {
        let columns = rules.attributes().enumerate().map(|(position, (name, kind))| {
            let values =
                events.iter().map(|event| *event.get(position).unwrap_or(&Value::Null)).collect();
            Column { name, kind, values }
        });
        let batch = Encoder { rules, rng }.structure("", columns.collect(), events.len());
        batch.matches(rules).unwrap()
    });
    matches.collect()
}

fn has_text(value: &Value) -> bool {
    match value {
        Value::Timestamp(time) => TIMES_WITH_TEXT.contains(time),
        Value::List(members) => members.iter().all(has_text),
        _ => true,
    }
}

/// An array and its type. An empty buffer is lent as NULL, and the others at odd addresses.
#[derive(Clone, Default)]
pub struct Array {
    pub format: String,
    pub name: String,
    pub length: i64,
    pub null_count: i64,
    pub offset: i64,
    pub buffers: Vec<Vec<u8>>,
    pub children: Vec<Array>,
    pub dictionary: Option<Box<Array>>,
}

impl Array {
    /// `buffers` are those after the validity bitmap.
    pub fn new(format: &str, length: usize, buffers: &[Vec<u8>]) -> Self {
        let buffers = [&[vec![]], buffers].concat();
        Self { format: format.into(), length: length as i64, buffers, ..Self::default() }
    }

    pub fn nulls(length: usize) -> Self {
        Self { buffers: vec![], null_count: length as i64, ..Self::new("n", length, &[]) }
    }

    /// Of any format that is laid out as integers of `width` bytes.
    pub fn integers(format: &str, width: usize, values: &[i128]) -> Self {
        Self::new(format, values.len(), &[packed(width, values.iter().copied())])
    }

    pub fn runs(length: usize, ends: Self, values: Self) -> Self {
        Self { buffers: vec![], ..Self::new("+r", length, &[]).over([ends, values]) }
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn over(self, children: impl IntoIterator<Item = Self>) -> Self {
        Self { children: Vec::from_iter(children), ..self }
    }

    pub fn indexing(self, dictionary: Self) -> Self {
        Self { dictionary: Some(dictionary.into()), ..self }
    }

    pub fn valid(mut self, is_valid: &[bool]) -> Self {
        self.buffers[0] = bitmap(is_valid);
        Self { null_count: -1, ..self }
    }

    pub fn skip(self, count: usize) -> Self {
        Self { offset: self.offset + count as i64, length: self.length - count as i64, ..self }
    }

    /// The sorted ids that match each row.
    pub fn matches(&self, rules: &Rules) -> Result<Vec<Vec<u64>>> {
        self.matches_after(rules, |_, _| {})
    }

    /// The same, after a change to the outermost structs that leaves their pointers usable.
    pub fn matches_after(
        &self,
        rules: &Rules,
        change: impl FnOnce(&mut ArrowSchema, &mut ArrowArray),
    ) -> Result<Vec<Vec<u64>>> {
        let mut memory = Memory::default();
        let (mut schema, mut array) = memory.lend(self);
        change(&mut schema, &mut array);
        let rows = self.length.max(0) as usize;
        let (mut ids, mut offsets) = (vec![0; rows * rules.len() as usize], vec![0; rows + 1]);
        // SAFETY: `memory` holds all that they point to.
        let total = unsafe { rules.match_arrow(&schema, &array, &mut ids, &mut offsets) }?;
        assert_eq!(total, offsets[rows]);
        let sorted = offsets.windows(2).map(|ends| {
            ids[ends[0]..ends[1]].sort_unstable();
            ids[ends[0]..ends[1]].to_vec()
        });
        Ok(sorted.collect())
    }
}

/// Integers in two's complement, of up to 32 bytes each.
pub fn packed(width: usize, values: impl IntoIterator<Item = i128>) -> Vec<u8> {
    let bytes = values.into_iter().flat_map(|value| {
        let mut bytes = [value.to_le_bytes(), (value >> 127).to_le_bytes()].concat();
        bytes.truncate(width);
        if cfg!(target_endian = "big") {
            bytes.reverse();
        }
        bytes
    });
    bytes.collect()
}

fn bitmap(bits: &[bool]) -> Vec<u8> {
    let byte = |bits: &[bool]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
    bits.chunks(8).map(byte).collect()
}

/// What the C structs point to.
#[derive(Default)]
struct Memory(Vec<Box<dyn Any>>);

impl Memory {
    fn keep<T: 'static>(&mut self, mut items: Vec<T>) -> *mut T {
        let start = if items.is_empty() { null_mut() } else { items.as_mut_ptr() };
        self.0.push(Box::new(items));
        start
    }

    fn text(&mut self, text: &str) -> *const c_char {
        self.keep([text.as_bytes(), &[0]].concat()).cast()
    }

    fn lend_pointers(&mut self, array: &Array) -> (*mut ArrowSchema, *mut ArrowArray) {
        let (schema, array) = self.lend(array);
        (self.keep(vec![schema]), self.keep(vec![array]))
    }

    fn lend(&mut self, given: &Array) -> (ArrowSchema, ArrowArray) {
        extern "C" fn release<T>(_: *mut T) {
            panic!("a borrowed batch was released");
        }
        let (schemas, arrays) = given.children.iter().map(|it| self.lend_pointers(it)).unzip();
        let dictionary = given.dictionary.as_ref().map(|it| self.lend_pointers(it));
        let dictionary = dictionary.unwrap_or((null_mut(), null_mut()));
        let buffers = Vec::from_iter(given.buffers.iter().map(|bytes| match bytes.is_empty() {
            true => null(),
            false => self.keep([&[0], &bytes[..]].concat()).cast_const().wrapping_add(1).cast(),
        }));
        let schema = ArrowSchema {
            format: self.text(&given.format),
            name: if given.name.is_empty() { null() } else { self.text(&given.name) },
            metadata: null(),
            flags: 0,
            n_children: given.children.len() as i64,
            children: self.keep(schemas),
            dictionary: dictionary.0,
            release: Some(release),
            private_data: null_mut(),
        };
        let array = ArrowArray {
            length: given.length,
            null_count: given.null_count,
            offset: given.offset,
            n_buffers: buffers.len() as i64,
            n_children: schema.n_children,
            buffers: self.keep(buffers),
            children: self.keep(arrays),
            dictionary: dictionary.1,
            release: Some(release),
            private_data: null_mut(),
        };
        (schema, array)
    }
}

struct Column<'a> {
    /// What is left of it, within the structs that are open.
    name: &'a str,
    kind: Type,
    values: Vec<Value<'a>>,
}

/// Wherever nothing should be read, it puts a decoy: some other value of the same column.
struct Encoder<'a> {
    rules: &'a Rules,
    rng: &'a mut Rng,
}

impl Encoder<'_> {
    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(1..=count) == count
    }

    fn offset(&mut self) -> usize {
        if self.rng.bool() { self.rng.usize(1..12) } else { 0 }
    }

    fn decoy<'v>(&mut self, values: &[Value<'v>]) -> Value<'v> {
        self.rng.choice(values).copied().unwrap_or_default()
    }

    /// Puts decoys where `is_valid` is false, and `offset` of them in front.
    fn disguise<'v>(
        &mut self,
        values: &[Value<'v>],
        offset: usize,
        is_valid: &[bool],
    ) -> Vec<Value<'v>> {
        let slots = is_valid.iter().enumerate().map(|(slot, &is_valid)| match slot >= offset {
            true if is_valid => values[slot - offset],
            _ => self.decoy(values),
        });
        slots.collect()
    }

    /// Gives an array its offset and its nulls.
    fn finish(&mut self, array: Array, offset: usize, is_valid: &[bool]) -> Array {
        let nulls = is_valid[offset..].iter().filter(|&&is_valid| !is_valid).count();
        let array = if nulls > 0 || self.rng.bool() { array.valid(is_valid) } else { array };
        Array { null_count: if self.rng.bool() { -1 } else { nulls as i64 }, ..array.skip(offset) }
    }

    fn structure(&mut self, path: &str, columns: Vec<Column>, rows: usize) -> Array {
        let offset = self.offset();
        let has_value = |row: usize| columns.iter().any(|it| it.values[row] != Value::Null);
        let is_valid = Vec::from_iter(
            (0..offset + rows)
                .map(|slot| slot >= offset && has_value(slot - offset) || self.rng.bool()),
        );
        let (mut fields, mut nested) = (vec![], BTreeMap::<_, Vec<_>>::new());
        for Column { name, kind, values } in columns {
            let values = self.disguise(&values, offset, &is_valid);
            let is_free = |head| self.rules.attribute_position(&format!("{path}{head}")).is_none();
            match name.split_once('.').filter(|&(head, _)| path.len() < 32 && is_free(head)) {
                Some((head, name)) if !self.one_in(4) => {
                    nested.entry(head).or_default().push(Column { name, kind, values });
                }
                _ if values.iter().all(|it| *it == Value::Null) && self.rng.bool() => {}
                _ => fields.push(self.column(&values, kind, 2).named(name)),
            }
        }
        for (head, columns) in nested {
            let inner = self.structure(&format!("{path}{head}."), columns, is_valid.len());
            fields.push(inner.named(head));
        }
        for position in 0..fields.len() {
            if self.one_in(4) {
                fields[position].name.make_ascii_uppercase();
            }
            fields.swap(position, self.rng.usize(..=position));
        }
        self.finish(Array::new("+s", is_valid.len(), &[]).over(fields), offset, &is_valid)
    }

    /// `encodings` is how many more dictionaries and runs may lie one within another.
    fn column(&mut self, values: &[Value], kind: Type, encodings: u8) -> Array {
        let values = Vec::from_iter(values.iter().map(|&value| plain(value, kind)));
        if values.iter().all(|it| *it == Value::Null) && self.rng.bool() {
            return Array::nulls(values.len());
        }
        let offset = self.offset();
        let encoding = if encodings > 0 { self.rng.u8(..6) } else { 0 };
        if encoding == 5 {
            let slots = self.disguise(&values, offset, &vec![true; offset + values.len()]);
            return self.runs(&slots, kind, encodings - 1).skip(offset);
        }
        // A dictionary may hold a null, and have a valid index for it.
        let is_valid =
            Vec::from_iter((0..offset + values.len()).map(|slot| match slot >= offset {
                true => values[slot - offset] != Value::Null || encoding == 4 && self.rng.bool(),
                false => self.rng.bool(),
            }));
        let slots = self.disguise(&values, offset, &is_valid);
        let array = match kind.member() {
            _ if encoding == 4 => self.dictionary(&slots, kind, encodings - 1),
            Some(kind) => self.lists(&slots, kind),
            None => self.scalars(&slots, kind),
        };
        self.finish(array, offset, &is_valid)
    }

    fn runs(&mut self, slots: &[Value], kind: Type, encodings: u8) -> Array {
        let (mut ends, mut values) = (vec![], vec![]);
        for run in slots.chunk_by(is_same) {
            ends.push(ends.last().unwrap_or(&0) + run.len() as i128);
            values.push(run[0]);
        }
        let skipped = self.offset();
        let ends = self.indices(&["s", "i", "l"], &[vec![0; skipped], ends].concat());
        Array::runs(slots.len(), ends.skip(skipped), self.column(&values, kind, encodings))
    }

    fn dictionary(&mut self, slots: &[Value], kind: Type, encodings: u8) -> Array {
        let mut values = vec![self.decoy(slots)];
        let indices = Vec::from_iter(slots.iter().map(|value| {
            let found = values.iter().position(|it| is_same(it, value));
            values.extend(found.is_none().then_some(value));
            found.unwrap_or(values.len() - 1) as i128
        }));
        self.indices(&INTEGERS, &indices).indexing(self.column(&values, kind, encodings))
    }

    fn indices(&mut self, formats: &[&'static str], indices: &[i128]) -> Array {
        let slots = Vec::from_iter(indices.iter().map(|&it| Value::Integer(it as i64)));
        let (format, items) = self.pick_format(formats, &slots);
        Array::new(format, slots.len(), &[items.concat()])
    }

    fn lists(&mut self, slots: &[Value], kind: Type) -> Array {
        let lists = slots.iter().map(|slot| if let Value::List(it) = *slot { it } else { &[] });
        let mut lists = Vec::from_iter(lists);
        let sizes = Vec::from_iter(lists.iter().map(|it| it.len() as i128));
        let (width, letter) = if self.rng.bool() { (4, "l") } else { (8, "L") };
        let ends = offsets(sizes.iter().copied());
        let (format, buffers) = match sizes.first() {
            Some(size) if sizes.iter().all(|it| it == size) && self.rng.bool() => {
                (format!("+w:{size}"), vec![])
            }
            _ if self.one_in(3) => {
                lists.reverse();
                let starts = ends[1..].iter().map(|end| ends[slots.len()] - end);
                (format!("+v{letter}"), vec![packed(width, starts), packed(width, sizes)])
            }
            _ => (format!("+{letter}"), vec![packed(width, ends)]),
        };
        Array::new(&format, slots.len(), &buffers).over([self.column(&lists.concat(), kind, 1)])
    }

    fn scalars(&mut self, slots: &[Value], kind: Type) -> Array {
        // The library refuses these as floats, which may have been rounded.
        let is_long = |it: &Value| matches!(it, Value::Integer(it) if it.unsigned_abs() >= 1 << 53);
        let formats = match kind {
            Type::Integer if slots.iter().any(is_long) => [&INTEGERS[..], &DECIMALS].concat(),
            Type::Integer | Type::Real => [&INTEGERS[..], &DECIMALS, &["f", "g"]].concat(),
            Type::Boolean => vec!["b", "b", "C"],
            Type::Timestamp => [&TEXTS[..], &TIMES].concat(),
            _ => [TEXTS, BINARIES].concat(),
        };
        // Text would not be read as an address from a binary column.
        let is_text = kind == Type::Inet && slots.iter().any(|it| matches!(it, Value::Text(_)));
        let (format, items) = self.pick_format(if is_text { &TEXTS } else { &formats }, slots);
        let ends = offsets(items.iter().map(|it| it.len() as i128));
        let size = items.first().map(Vec::len).filter(|&it| kind == Type::Text || it > 0);
        let buffers = match (format, size) {
            ("b", _) => vec![bitmap(&Vec::from_iter(items.iter().map(|it| it == &[1])))],
            ("z" | "Z", Some(size)) if items.iter().all(|it| it.len() == size) => {
                return Array::new(&format!("w:{size}"), slots.len(), &[items.concat()]);
            }
            ("u" | "z", _) => vec![packed(4, ends), items.concat()],
            ("U" | "Z", _) => vec![packed(8, ends), items.concat()],
            ("vu" | "vz", _) => self.views(&items),
            _ => vec![items.concat()],
        };
        Array::new(format, slots.len(), &buffers)
    }

    /// One of the formats that can hold every slot, and the bytes of each slot in it.
    fn pick_format(
        &mut self,
        formats: &[&'static str],
        slots: &[Value],
    ) -> (&'static str, Vec<Vec<u8>>) {
        let first = self.rng.usize(..formats.len());
        let mut formats = formats[first..].iter().chain(&formats[..first]);
        let found = formats.find_map(|&format| {
            let items = slots.iter().map(|&slot| bytes(slot, format));
            Some((format, items.collect::<Option<_>>()?))
        });
        found.expect("some format holds the values")
    }

    fn views(&mut self, items: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let (mut views, mut buffers) = (vec![], Vec::<Vec<u8>>::new());
        for item in items {
            views.extend(packed(4, [item.len() as i128]));
            if item.len() <= 12 {
                views.extend(item.iter().chain(&[0; 12]).take(12));
                continue;
            }
            let number = self.rng.usize(..3);
            buffers.resize(buffers.len().max(number + 1), vec![]);
            views.extend(&item[..4]);
            views.extend(packed(4, [number as i128, buffers[number].len() as i128]));
            buffers[number].extend(item);
        }
        let sizes = packed(8, buffers.iter().map(|it| it.len() as i128));
        [vec![views], buffers, vec![sizes]].concat()
    }
}

const INTEGERS: [&str; 8] = ["c", "C", "s", "S", "i", "I", "l", "L"];
const DECIMALS: [&str; 4] = ["d:9,2,32", "d:18,2,64", "d:38,2", "d:76,2,256"];
const TIMES: [&str; 6] = ["tdD", "tdm", "tss:", "tsm:UTC", "tsn:+05:30", "tsu:Europe/Paris"];
const TEXTS: [&str; 3] = ["u", "U", "vu"];
const BINARIES: [&str; 3] = ["z", "Z", "vz"];

fn offsets(sizes: impl Iterator<Item = i128>) -> Vec<i128> {
    sizes.fold(vec![0], |mut ends, size| {
        ends.push(ends[ends.len() - 1] + size);
        ends
    })
}

/// Unlike `==`, it tells 0.0 from -0.0.
fn is_same(a: &Value, b: &Value) -> bool {
    a == b && format!("{a:?}") == format!("{b:?}")
}

/// A number in its attribute's own type.
fn plain(value: Value, kind: Type) -> Value {
    match (value, kind) {
        (Value::Real(real), _) if real.is_nan() => Value::Null,
        (Value::Real(real), Type::Integer) => Value::Integer(real as i64),
        (Value::Integer(integer), Type::Real) => Value::Real(integer as f64),
        (Value::Boolean(truth), _) => Value::Integer(truth.into()),
        _ => value,
    }
}

/// `None` if the format cannot hold the value exactly. Any bytes will do for a null.
fn bytes(value: Value, format: &str) -> Option<Vec<u8>> {
    if TEXTS.contains(&format) || BINARIES.contains(&format) {
        return match value {
            Value::Null => Some(vec![]),
            Value::Text(text) => Some(text.to_vec()),
            Value::Timestamp(time) => has_text(&value).then(|| time_text(time).into()),
            Value::Inet(address) if TEXTS.contains(&format) => Some(address.to_string().into()),
            Value::Inet(IpAddr::V4(address)) => Some(address.octets().into()),
            Value::Inet(IpAddr::V6(address)) => Some(address.octets().into()),
            _ => None,
        };
    }
    let real = match value {
        Value::Real(real) => Some(real),
        Value::Integer(integer) => Some(integer as f64).filter(|&it| it as i128 == integer.into()),
        _ => Some(0.0),
    };
    // The value is stored times `up` and over `down`.
    let (width, up, down) = match format {
        "g" => return real.map(|it| it.to_ne_bytes().into()),
        "f" => {
            let single = real.map(|it| it as f32).filter(|&it| Some(it.into()) == real);
            return single.map(|it| it.to_ne_bytes().into());
        }
        "b" | "c" | "C" => (1, 1, 1),
        "s" | "S" => (2, 1, 1),
        "i" | "I" => (4, 1, 1),
        "d:9,2,32" => (4, 100, 1),
        "d:18,2,64" => (8, 100, 1),
        "d:38,2" => (16, 100, 1),
        "d:76,2,256" => (32, 100, 1),
        "tdD" => (4, 1, DAY.into()),
        "tss:" => (8, 1, 1_000_000),
        "tdm" | "tsm:UTC" => (8, 1, 1000),
        "tsn:+05:30" => (8, 1000, 1),
        _ => (8, 1, 1),
    };
    let stored = match value {
        Value::Null => 0,
        Value::Integer(it) | Value::Timestamp(it) if i128::from(it) % down == 0 => {
            i128::from(it) * up / down
        }
        Value::Real(real) if real.abs() < 1e12 => {
            let scaled = (real * up as f64).round() as i128;
            ((scaled as f64 / up as f64).to_bits() == real.to_bits()).then_some(scaled)?
        }
        _ => return None,
    };
    let limit = 1_i128 << (8 * width.min(15) - 1);
    let range = if ["C", "S", "I", "L"].contains(&format) { 0..2 * limit } else { -limit..limit };
    range.contains(&stored).then(|| packed(width, [stored]))
}

fn time_text(time: i64) -> String {
    let mut days = (time - TIMES_WITH_TEXT.start) / DAY;
    // The calendar repeats after 400 years.
    let (mut year, mut month) = (days / 146_097 * 400, 1);
    days %= 146_097;
    loop {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = match month {
            2 => 28 + i64::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if days < length {
            break;
        }
        (days, year, month) = (days - length, year + month / 12, month % 12 + 1);
    }
    let (seconds, fraction) = (time.rem_euclid(DAY) / 1_000_000, time.rem_euclid(1_000_000));
    let (day, hour, minute, second) = (days + 1, seconds / 3600, seconds / 60 % 60, seconds % 60);
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{fraction:06}Z")
}
