//! Each kind of handle, as a trial uses it.

use std::hash::{DefaultHasher, Hash};
use std::io::Write;
use std::ops::Range;
use std::{mem, ptr};

use fastrand::Rng;
use streamdex::ordered::{Destructor, OrderedIndex};
use streamdex::predicates::{Op, Predicate, PredicateIndex};
use streamdex::rules::{ArrowArray, ArrowSchema, Rules, Value};
use streamdex::strings::{KeyRange, StringIndex};
use streamdex::window::{StringWindow, Top, Window};
use streamdex::{BatchError, Flow, Nearest, Order, Result, Statistic, Stats, ValueType, Wanted};

use crate::trial::{BATCH, Handle, Tally};

type Added = Result<(), BatchError>;

/// Makes a call for each item, and fails as a batch does.
fn singly(items: Range<u64>, mut add: impl FnMut(u64) -> Result<()>) -> Added {
    items.enumerate().try_for_each(|(applied, item)| {
        let mut failure = BatchError::from(match add(item) {
            Ok(()) => return Ok(()),
            Err(error) => error,
        });
        failure.applied = applied;
        Err(failure)
    })
}

/// A full column of a batch that starts with these items, and how much of it they fill.
fn column<T>(items: &Range<u64>, make: impl Fn(u64) -> T) -> ([T; BATCH], usize) {
    (std::array::from_fn(|at| make(items.start + at as u64)), items.clone().count())
}

/// Some keys come up twice, and some lie far from the rest.
fn key(item: u64) -> u64 {
    let mut rng = Rng::with_seed(item);
    rng.u64(..6000) << [0, 0, 0, 9, 30][rng.usize(..5)]
}

fn hash_all(hasher: &mut DefaultHasher, entry: impl Hash) -> Flow {
    entry.hash(hasher);
    Flow::Continue(())
}

/// The last bits of a variance depend on how the values are laid out.
fn digest(stats: Stats) -> impl Hash {
    let rounded = |real: f64| (real as f32).to_bits();
    let max = stats.max().map(|max| max.to_bits());
    (stats.count(), max, stats.mean().map(rounded), stats.variance().map(rounded))
}

/// Ids come in no promised order.
fn hash_ids(hasher: &mut DefaultHasher, query: impl FnOnce(&mut dyn FnMut(&[u64]) -> Flow)) {
    let mut sum = 0;
    query(&mut |ids| {
        sum += ids.iter().map(|&id| u128::from(Rng::with_seed(id).u64(..))).sum::<u128>();
        Flow::Continue(())
    });
    sum.hash(hasher);
}

impl Handle for OrderedIndex {
    fn add(&mut self, call: u8, items: Range<u64>, release: &Tally) -> Added {
        let ((keys, len), (values, _)) = (column(&items, key), column(&items, |item| item));
        match call % 6 {
            0 => self.insert_batch(&keys[..len], &values[..len]),
            1 => self.append_batch(&values.map(|item| 1 << 60 | item)[..len], &values[..len]),
            2 => singly(items, |item| self.replace(key(item), item).map(|old| release.note(old))),
            3 => singly(items, |item| {
                self.insert_new(key(item), item).map(|held| release.note(held.map(|_| item)))
            }),
            4 if self.value_type() == ValueType::I64 => {
                singly(items, |item| self.add(key(item), item).map(drop))
            }
            _ => singly(items, |item| self.insert(key(item), item)),
        }
    }

    fn remove(&mut self, call: u8, item: u64, release: &Tally) {
        match call % 4 {
            0 => _ = self.delete(key(item)),
            1 => release.note(self.take(key(item))),
            2 => _ = self.delete_batch(&[key(item), 1 << 60 | item]),
            _ => _ = self.delete_range(key(item)..key(item) + 9),
        }
    }

    fn read(&self, hasher: &mut DefaultHasher) {
        let _ = self.walk(.., Order::Descending, |key, value| hash_all(hasher, (key, value)));
        let sum = self.stats(9.., Wanted::All).sum().unwrap().to_bits();
        (self.len(), self.count(9..), sum, self.rank(999), self.select(9)).hash(hasher);
        digest(self.stats(..999, Wanted::Variance)).hash(hasher);
        (self.get(key(1)), self.nearest(999, Nearest::Below)).hash(hasher);
    }

    fn validate(&self) {
        self.validate();
    }

    fn bytes(&self) -> usize {
        self.bytes()
    }

    /// Those of signed values go without, so that they can add to them.
    fn own(&mut self, destructor: Destructor) -> bool {
        (self.value_type() != ValueType::I64).then(|| self.set_destructor(destructor)).is_some()
    }
}

/// Text on the stack.
struct Text([u8; 400], usize);

impl Text {
    fn new(text: std::fmt::Arguments) -> Self {
        let mut cursor = std::io::Cursor::new([0; 400]);
        cursor.write_fmt(text).unwrap();
        Self(*cursor.get_ref(), cursor.position() as usize)
    }

    /// On both sides of the longest key that a node holds.
    fn key(item: u64) -> Self {
        let width = [1, 40, 240, 300][key(item) as usize % 4];
        Self::new(format_args!("{:0width$}", key(item)))
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        &self.0[..self.1]
    }
}

impl Handle for StringIndex {
    fn add(&mut self, call: u8, items: Range<u64>, release: &Tally) -> Added {
        if call.is_multiple_of(4) {
            let (keys, len) = column(&items, Text::key);
            return self.insert_batch(&keys[..len], &column(&items, |item| item).0[..len]);
        }
        singly(items, |item| {
            let key = Text::key(item);
            let unkept = match call % 4 {
                1 => self.replace(key.as_ref(), item)?,
                2 => self.insert_new(key.as_ref(), item)?.map(|_| item),
                _ => return self.insert(key.as_ref(), item),
            };
            release.note(unkept);
            Ok(())
        })
    }

    fn remove(&mut self, call: u8, item: u64, release: &Tally) {
        let key = Text::key(item);
        match call % 4 {
            0 => _ = self.delete(key.as_ref()),
            1 => release.note(self.take(key.as_ref())),
            2 => _ = self.delete_batch([&key]),
            _ => _ = self.delete_range(KeyRange::prefix(&key.0[..key.1.max(4) - 1])),
        }
    }

    fn read(&self, hasher: &mut DefaultHasher) {
        let _ = self.walk(.., Order::Descending, |key, value| hash_all(hasher, (key, value)));
        let sum = self.stats(.., Wanted::All).sum().unwrap().to_bits();
        (self.len(), sum, self.rank(b"1"), self.select(9)).hash(hasher);
        digest(self.stats(KeyRange::prefix(b"1"), Wanted::Variance)).hash(hasher);
        (self.get(Text::key(1).as_ref()), self.nearest(b"1", Nearest::Below)).hash(hasher);
    }

    fn validate(&self) {
        self.validate();
    }

    fn bytes(&self) -> usize {
        self.bytes()
    }

    fn own(&mut self, destructor: Destructor) -> bool {
        self.set_destructor(destructor);
        true
    }
}

/// An item's time is its number, or for some a while before it.
fn time(item: u64) -> i64 {
    item as i64 - if item.is_multiple_of(7) { key(item) as i64 % 400 } else { 0 }
}

impl Handle for Window {
    fn add(&mut self, call: u8, items: Range<u64>, release: &Tally) -> Added {
        if call.is_multiple_of(2) {
            let ((times, len), (keys, _)) = (column(&items, time), column(&items, key));
            let values = column(&items, |item| item).0;
            let late = |at: usize| release.note(Some(values[at]));
            return self.add_batch(&times[..len], &keys[..len], &values[..len], late);
        }
        singly(items, |item| {
            let is_late = self.add(time(item), key(item), item)? == streamdex::window::Added::Late;
            release.note(is_late.then_some(item));
            Ok(())
        })
    }

    fn remove(&mut self, _: u8, item: u64, _: &Tally) {
        self.advance(item as i64 + 30);
    }

    fn read(&self, hasher: &mut DefaultHasher) {
        let _ = self.walk(.., .., |time, key, value| hash_all(hasher, (time, key, value)));
        self.stats_by_slide(.., 9.., Wanted::All).for_each(|it| (it.0, digest(it.1)).hash(hasher));
        (self.span(), self.late(), digest(self.stats(.., .., Wanted::Variance))).hash(hasher);
    }

    fn survey(&self, hasher: &mut DefaultHasher) -> Result<()> {
        let wanted = Wanted::Variance;
        let keys = self.stats_by_key(.., .., wanted)?;
        let groups = keys.chain(self.stats_by_group(.., .., 9, wanted)?);
        let groups = groups.chain(self.top(.., .., Top::lowest(5, Statistic::Max), wanted)?);
        groups.for_each(|(key, stats)| (key, digest(stats)).hash(hasher));
        self.quantiles(.., .., [0.5])?.map(|[median]| median.to_bits()).hash(hasher);
        Ok(())
    }

    fn validate(&self) {
        self.validate();
    }

    fn bytes(&self) -> usize {
        self.bytes()
    }

    fn own(&mut self, destructor: Destructor) -> bool {
        self.set_destructor(destructor).is_ok()
    }
}

impl Handle for StringWindow {
    fn add(&mut self, call: u8, items: Range<u64>, release: &Tally) -> Added {
        if call.is_multiple_of(2) {
            let ((times, len), (keys, _)) = (column(&items, time), column(&items, Text::key));
            let values = column(&items, |item| item).0;
            let late = |at: usize| release.note(Some(values[at]));
            return self.add_batch(&times[..len], &keys[..len], &values[..len], late);
        }
        singly(items, |item| {
            let added = self.add(time(item), Text::key(item).as_ref(), item)?;
            release.note((added == streamdex::window::Added::Late).then_some(item));
            Ok(())
        })
    }

    fn remove(&mut self, _: u8, item: u64, _: &Tally) {
        self.advance(item as i64 + 30);
    }

    fn read(&self, hasher: &mut DefaultHasher) {
        let some = KeyRange::prefix(b"0");
        let _ = self.walk(.., .., |time, key, value| hash_all(hasher, (time, key, value)));
        self.stats_by_slide(.., some, Wanted::All).for_each(|it| (it.0, digest(it.1)).hash(hasher));
        (self.count(.., some), digest(self.stats(.., some, Wanted::Variance))).hash(hasher);
    }

    fn survey(&self, hasher: &mut DefaultHasher) -> Result<()> {
        let (some, wanted) = (KeyRange::prefix(b"0"), Wanted::Variance);
        let top = self.top(.., .., Top::highest(5, Statistic::Sum), wanted)?;
        let keys = self.stats_by_key(.., some, wanted)?.chain(top);
        keys.for_each(|(key, stats)| (key, digest(stats)).hash(hasher));
        self.quantiles(.., some, [0.5])?.map(|[median]| median.to_bits()).hash(hasher);
        Ok(())
    }

    fn validate(&self) {
        self.validate();
    }

    fn bytes(&self) -> usize {
        self.bytes()
    }

    fn own(&mut self, destructor: Destructor) -> bool {
        self.set_destructor(destructor).is_ok()
    }
}

/// Mostly narrow ranges, with every other kind among them.
fn predicate(item: u64) -> (u64, Predicate<i64>) {
    let mut rng = Rng::with_seed(item);
    let (a, width) = (rng.i64(0..9000), rng.i64(0..9000) >> rng.u8(..14));
    let op = [Op::Lt, Op::Ge, Op::Eq, Op::Ne].get(rng.usize(..10)).copied();
    // A second upper half among the ids takes more memory.
    let id = item << if item % 100 == 99 { 32 } else { 0 };
    (id, Predicate::new(op.unwrap_or(Op::Between), a, a + width))
}

impl Handle for PredicateIndex {
    fn add(&mut self, call: u8, items: Range<u64>, _: &Tally) -> Added {
        match call % 3 {
            0 => self.insert_batch(items.map(predicate)).map(drop),
            1 => singly(items, |it| self.replace(predicate(it / 2).0, predicate(it).1).map(drop)),
            _ => singly(items, |item| self.insert(predicate(item).0, predicate(item).1).map(drop)),
        }
    }

    fn remove(&mut self, call: u8, item: u64, _: &Tally) {
        match call % 2 {
            0 => _ = self.delete(predicate(item).0),
            _ => _ = self.delete_batch(&[predicate(item).0]),
        }
    }

    fn read(&self, hasher: &mut DefaultHasher) {
        hash_ids(hasher, |visit| self.ids().for_each(|id| _ = visit(&[id])));
        hash_ids(hasher, |visit| _ = self.overlap_each(0, i64::MAX, visit).unwrap());
        for x in (0..9000_i64).step_by(1499) {
            hash_ids(hasher, |visit| _ = self.match_each(x, visit).unwrap());
            (self.count(x).unwrap(), self.match_into(x, &mut [0; 9]).unwrap()).hash(hasher);
        }
    }

    fn validate(&self) {
        self.validate();
    }

    fn bytes(&self) -> usize {
        self.bytes()
    }
}

pub const SCHEMA: &str = r#"s TEXT, "i""" INTEGER, x REAL"#;

fn rule(item: u64) -> Text {
    let (few, n) = (item % 3, key(item) % 50);
    match item % 7 {
        0 => Text::new(format_args!(r#"s = 'it''s {few}' AND "i""" = 1 AND x > {n}"#)),
        1 => Text::new(format_args!(r#"s IN ('a', 'a longer text') AND "i""" IN (1, {n})"#)),
        2 => Text::new(format_args!("(x < {n} OR s IS NULL) AND NOT (s = 'a' OR x = {few})")),
        3 => Text::new(format_args!(
            "s LIKE '%longer {n}%' OR s GLOB 'it?s {few}*' OR x * 2 > {item}"
        )),
        4 => Text::new(format_args!("lower(s) IN ('a longer text', '{item}') OR s > 'a long {n}'")),
        _ => Text::new(format_args!("x BETWEEN {n} AND {n}.5 OR x > {item}")),
    }
}

/// Matches a batch in Arrow's form, with one event for each value of `x`.
fn match_arrow(rules: &Rules, x: &[f64; 2]) -> usize {
    extern "C" fn release<T>(_: *mut T) {}
    // SAFETY: they are all integers and pointers that may be null.
    let (schema, array): (ArrowSchema, ArrowArray) = unsafe { mem::zeroed() };
    let schema = ArrowSchema { name: c"x".as_ptr(), release: Some(release), ..schema };
    let mut buffers = [ptr::null(), x.as_ptr().cast()];
    let array =
        ArrowArray { length: 2, buffers: buffers.as_mut_ptr(), release: Some(release), ..array };
    let mut field = ArrowSchema { format: c"g".as_ptr(), ..schema };
    let mut column = ArrowArray { n_buffers: 2, ..array };
    let (mut field, mut column) = (&raw mut field, &raw mut column);
    let schema =
        ArrowSchema { format: c"+s".as_ptr(), n_children: 1, children: &mut field, ..schema };
    let array = ArrowArray { n_buffers: 1, n_children: 1, children: &mut column, ..array };
    // SAFETY: all that they point to lasts through the call.
    unsafe { rules.match_arrow(&schema, &array, &mut [0; 9], &mut [0; 3]) }.unwrap()
}

impl Handle for Rules {
    fn add(&mut self, call: u8, items: Range<u64>, _: &Tally) -> Added {
        singly(items, |item| match call % 16 {
            0 => {
                let declaration = Text::new(format_args!("a{item} TEXT"));
                self.add_attribute(str::from_utf8(declaration.as_ref()).unwrap()).map(drop)
            }
            1..5 => self.replace(item / 2, rule(item)).map(drop),
            _ => self.insert(item, rule(item)).map(|is_new| assert!(is_new)),
        })
    }

    fn remove(&mut self, _: u8, item: u64, _: &Tally) {
        self.delete(item);
    }

    fn read(&self, hasher: &mut DefaultHasher) {
        hash_ids(hasher, |visit| self.ids().for_each(|id| _ = visit(&[id])));
        for (text, x) in [("a", 7.0), ("it's 1", 40.25), ("a longer text", 1e9)] {
            let event = [Value::Text(text.as_bytes()), Value::Integer(1), Value::Real(x)];
            hash_ids(hasher, |visit| _ = self.match_each(&event, visit).unwrap());
        }
        let json = r#"{"s": "a\u0020longer 7", "other": [{}], "x": 7}"#;
        hash_ids(hasher, |visit| _ = self.match_json_each(json, visit).unwrap());
        (match_arrow(self, &[7.0, 1e9]), self.attributes().len()).hash(hasher);
    }

    fn validate(&self) {
        self.validate();
    }

    fn bytes(&self) -> usize {
        self.bytes()
    }
}
