//! `PredicateIndex`.

use std::io::Write;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use numpy::{PyArray1, PyArrayMethods, dtype};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyString, PyType};
use streamdex::Flow;
use streamdex::dynamic::{self, Matches};
use streamdex::predicates::{self, AttributeType, Op, Predicate};

use self::grid::Grid;
use crate::convert::batches::{Batch, common_length, objects};
use crate::convert::keys::label;
use crate::convert::options::{Setup, by_name, by_type, name_of, text, type_named};
use crate::convert::scalars::{Reader, Scalar, Zone};
use crate::convert::times::{NOT_A_TIME, timedelta};
use crate::convert::{collected, filled};
use crate::errors::{OrRaise, applied, in_bytes};
use crate::handle::{Handle, Length};
use crate::lifetime::{self, Owner};
use crate::matcher::{all_ids, batch_failure, check_stored, id_reader, matcher_methods, matches};
use crate::{Object, imported};

const TYPES: [(&str, Scalar); 3] =
    [("int", Scalar::Int), ("float", Scalar::Float), ("datetime", Scalar::Time)];

const OPERATORS: [(&str, Op); 10] = [
    ("<", Op::Lt),
    ("<=", Op::Le),
    (">", Op::Gt),
    (">=", Op::Ge),
    ("==", Op::Eq),
    ("!=", Op::Ne),
    ("[]", Op::Between),
    ("()", Op::GtLt),
    ("[)", Op::GeLt),
    ("(]", Op::GtLe),
];

/// The most ids to make room for before their number is known.
const LARGEST_GUESS: usize = 1 << 26;

/// Evaluates `$work` with `$number` as the function from a word to the attribute's type in Rust.
macro_rules! typed {
    ($scalar:expr, $number:ident => $work:expr) => {
        if $scalar == Scalar::Float {
            let $number = f64::from_bits;
            $work
        } else {
            let $number = u64::cast_signed;
            $work
        }
    };
}

mod grid;

/// Standing conditions on one attribute, each under an unsigned 64-bit id: a mapping from id to Predicate.
///
/// attribute_type is float (the default), int or datetime, and engine is one of predicate_engines(). A query
/// gives each matching id once, in no promised order. NaN matches nothing. The "cei" engine should be given
/// the domain (low, high) of the values to expect, and may be given the size of its segments.
#[pyclass(module = "streamdex", frozen, mapping, weakref)]
pub struct PredicateIndex {
    handle: Handle<predicates::PredicateIndex>,
    scalar: Scalar,
    zone: Zone,
    setup: Setup,
    grid: Grid,
    /// The room to make for each row of a batch.
    ids_in_a_row: AtomicUsize,
}

matcher_methods!(PredicateIndex);

#[pymethods]
impl PredicateIndex {
    #[new]
    #[pyo3(signature = (attribute_type = None, *, engine = None, max_bytes = None, domain = None, segment_size = None))]
    fn new(
        attribute_type: Option<&Object>,
        engine: Option<&Object>,
        max_bytes: Option<&Object>,
        domain: Option<[Object; 2]>,
        segment_size: Option<&Object>,
    ) -> PyResult<Self> {
        let scalar =
            attribute_type.map_or(Ok(Scalar::Float), |it| by_type("attribute_type", &TYPES, it))?;
        let (setup, grid) =
            (Setup::new(engine, max_bytes)?, Grid::new(scalar, domain, segment_size)?);
        let stored = if scalar == Scalar::Float { AttributeType::F64 } else { AttributeType::I64 };
        let inner =
            predicates::PredicateIndex::new(stored, &grid.options(scalar, &setup)).or_raise()?;
        Self::of(inner, scalar, Zone::default(), setup, grid)
    }

    /// Makes an index from what save() wrote, given a path or a binary file.
    ///
    /// A domain or a segment_size needs attribute_type too, unless that is float.
    #[classmethod]
    #[pyo3(signature = (
        path, *, attribute_type = None, engine = None, max_bytes = None, domain = None, segment_size = None,
    ))]
    fn load(
        _class: &Bound<PyType>,
        path: &Object,
        attribute_type: Option<&Object>,
        engine: Option<&Object>,
        max_bytes: Option<&Object>,
        domain: Option<[Object; 2]>,
        segment_size: Option<&Object>,
    ) -> PyResult<Self> {
        let given = attribute_type.map(|it| by_type("attribute_type", &TYPES, it)).transpose()?;
        let assumed = given.unwrap_or(Scalar::Float);
        let (setup, grid) =
            (Setup::new(engine, max_bytes)?, Grid::new(assumed, domain, segment_size)?);
        let (inner, label) = lifetime::load(path, |source| {
            source.load::<predicates::PredicateIndex>(&grid.options(assumed, &setup))
        })?;
        let scalar = match inner.attribute_type() {
            AttributeType::F64 => Scalar::Float,
            _ if label & label::TIME_KEYS != 0 => Scalar::Time,
            _ => Scalar::Int,
        };
        if given.is_some_and(|given| given != scalar) {
            return Err(PyValueError::new_err(format!(
                "the snapshot's attribute_type is {}",
                scalar.name()
            )));
        }
        let zone = Zone::new(label & label::ZONED_KEYS != 0);
        Self::of(inner, scalar, zone, setup, grid)
    }

    /// Stores a predicate, such as (">", 5) or ("[)", 5, 10). An id in use is a ValueError.
    #[pyo3(signature = (id, op, a, b = None))]
    fn insert(
        &self,
        py: Python,
        id: &Object,
        op: &str,
        a: &Object,
        b: Option<&Object>,
    ) -> PyResult<()> {
        let (id, ((op, a, b), noted)) = (id_reader().one(id)?, self.predicate(op, a, b)?);
        let insert = |inner: &mut predicates::PredicateIndex| {
            typed!(self.scalar, number => {
                inner.insert(id, Predicate::new(op, number(a), number(b)))
            })
        };
        check_stored(id, self.handle.write(py, Length::Short, insert)?.or_raise()?)
            .map(|()| self.zone.adopt(&noted))
    }

    /// Stores a predicate in place of any that has its id, and says whether there was one.
    ///
    /// It is one step to other threads. If the new one is refused, the old one stays.
    #[pyo3(signature = (id, op, a, b = None))]
    fn replace(
        &self,
        py: Python,
        id: &Object,
        op: &str,
        a: &Object,
        b: Option<&Object>,
    ) -> PyResult<bool> {
        let (id, ((op, a, b), noted)) = (id_reader().one(id)?, self.predicate(op, a, b)?);
        let replace = |inner: &mut predicates::PredicateIndex| {
            typed!(self.scalar, number => {
                let predicate = Predicate::new(op, number(a), number(b));
                inner.replace(id, predicate).map(|old| old.is_some())
            })
        };
        self.handle
            .write(py, Length::Short, replace)?
            .or_raise()
            .inspect(|_| self.zone.adopt(&noted))
    }

    /// Stores predicates in order. op is one operator or a batch. One with one bound skips b.
    #[pyo3(signature = (ids, op, a, b = None))]
    fn insert_batch(
        &self,
        py: Python,
        ids: &Object,
        op: &Object,
        a: &Object,
        b: Option<&Object>,
    ) -> PyResult<()> {
        let ids = id_reader().many(ids)?;
        let checked = |op: &Object| {
            let op = operator(text(op, "operator")?)?;
            if op.is_two_sided() && b.is_none() { Err(wrong_bounds(op)) } else { Ok(op) }
        };
        let ops = match op.is_instance_of::<PyString>() {
            true => filled(checked(op)?, ids.len())?,
            false => collected(objects(op, "operator")?.iter().map(checked))?,
        };
        let noted = Zone::default();
        let bound = self.reader("bound").noting(&noted);
        let (a, b) = (bound.many(a)?, b.map(|b| upper_bounds(b, &ops, bound)).transpose()?);
        let b = b.as_ref().unwrap_or(&a);
        let len = common_length(&[
            ("ids", ids.len()),
            ("op", ops.len()),
            ("a", a.len()),
            ("b", b.len()),
        ])?;
        let insert = |inner: &mut predicates::PredicateIndex| {
            typed!(self.scalar, number => {
                let predicate = |at: usize| Predicate::new(ops[at], number(a[at]), number(b[at]));
                inner.insert_batch((0..len).map(|at| (ids[at], predicate(at))))
            })
        };
        let outcome = self.handle.write(py, Length::of_batch(len), insert)?;
        if applied(&outcome, len) > 0 {
            self.zone.adopt(&noted);
        }
        match outcome {
            Err(fault) => Err(batch_failure(&fault, &ids, || in_bytes(&fault.error))),
            Ok(_) => Ok(()),
        }
    }

    /// The ids of the predicates that x satisfies.
    #[pyo3(name = "match")]
    fn match_one(&self, py: Python, x: &Object) -> PyResult<Vec<u64>> {
        let Some(x) = self.value(x)? else { return Ok(Vec::new()) };
        self.handle
            .read(py, Length::Usual, |inner| {
                all_ids(|visit| typed!(self.scalar, number => inner.match_each(number(x), visit)))
            })?
            .or_raise()
    }

    /// The ids of the predicates that some x from low to high, both included, satisfies.
    fn match_range(&self, py: Python, low: &Object, high: &Object) -> PyResult<Vec<u64>> {
        let (low, high) = (self.reader("value").one(low)?, self.reader("value").one(high)?);
        let find = |inner: &predicates::PredicateIndex| {
            all_ids(
                |visit| typed!(self.scalar, number => inner.overlap_each(number(low), number(high), visit)),
            )
        };
        self.handle.read(py, Length::Usual, find)?.or_raise()
    }

    /// The ids of the predicates that each value satisfies.
    fn match_batch<'py>(&self, values: &Object<'py>) -> PyResult<Object<'py>> {
        let (py, reader) = (values.py(), self.reader("value").allowing_nat());
        if self.scalar == Scalar::Time {
            let times = reader.many(values)?;
            let find = |inner: &predicates::PredicateIndex| {
                Matches::collect(times.len(), |row, visit| {
                    if self.is_nat(times[row]) {
                        Ok(Flow::Continue(()))
                    } else {
                        inner.match_each(times[row] as i64, visit)
                    }
                })
            };
            return matches(
                py,
                self.handle.read(py, Length::of_batch(times.len()), find)?.or_raise()?,
            );
        }
        typed!(self.scalar, number => {
            let values = reader.column(values, number)?;
            let values = values.as_slice()?;
            self.match_rows(py, values.len(), |inner, ids, offsets| inner.match_batch(values, ids, offsets))
        })
    }

    /// As match_range, for each low and its high.
    fn match_range_batch<'py>(
        &self,
        lows: &Object<'py>,
        highs: &Object<'py>,
    ) -> PyResult<Object<'py>> {
        typed!(self.scalar, number => {
            let (py, reader) = (lows.py(), self.reader("value"));
            let (lows, highs) = (reader.column(lows, number)?, reader.column(highs, number)?);
            let (lows, highs) = (lows.as_slice()?, highs.as_slice()?);
            let rows = common_length(&[("lows", lows.len()), ("highs", highs.len())])?;
            self.match_rows(py, rows, |inner, ids, offsets| {
                inner.overlap_batch(lows, highs, ids, offsets)
            })
        })
    }

    /// The number of predicates that x satisfies, without listing them.
    fn count(&self, py: Python, x: &Object) -> PyResult<u64> {
        let Some(x) = self.value(x)? else { return Ok(0) };
        self.handle
            .read(py, Length::Usual, |inner| typed!(self.scalar, number => inner.count(number(x))))?
            .or_raise()
    }
}

impl PredicateIndex {
    fn of(
        inner: predicates::PredicateIndex,
        scalar: Scalar,
        zone: Zone,
        setup: Setup,
        grid: Grid,
    ) -> PyResult<Self> {
        Ok(Self {
            handle: Handle::new("PredicateIndex", inner)?,
            scalar,
            zone,
            setup,
            grid,
            ids_in_a_row: 24.into(),
        })
    }

    /// As in a rule, a Decimal stands for the float that its digits would give.
    #[inline]
    fn reader(&self, what: &'static str) -> Reader<'static> {
        self.scalar.reader(what).rounding(self.scalar == Scalar::Float)
    }

    /// The library's batches need their room in advance, and run again if it was too little. So it is guessed
    /// from the last batch, and comes from NumPy, which asks for huge pages and touches none of them.
    fn match_rows<'py>(
        &self,
        py: Python<'py>,
        rows: usize,
        find: impl Fn(&predicates::PredicateIndex, &mut [u64], &mut [usize]) -> streamdex::Result<usize>
        + Sync,
    ) -> PyResult<Object<'py>> {
        let empty = |len: usize, dtype| imported!(py, "numpy", "empty")?.call1((len, dtype));
        let offsets = empty(rows + 1, dtype::<usize>(py))?.cast_into::<PyArray1<usize>>()?;
        let mut room = LARGEST_GUESS.min(rows.saturating_mul(self.ids_in_a_row.load(Relaxed)));
        loop {
            let ids = empty(room, dtype::<u64>(py))?.cast_into::<PyArray1<u64>>()?;
            let total = {
                let (mut ids, mut offsets) = (ids.try_readwrite()?, offsets.try_readwrite()?);
                let (ids, offsets) = (ids.as_slice_mut()?, offsets.as_slice_mut()?);
                self.handle
                    .read(py, Length::of_batch(rows), |inner| find(inner, ids, offsets))?
                    .or_raise()?
            };
            if total <= room {
                self.ids_in_a_row.store((total + total / 2) / rows.max(1) + 1, Relaxed);
                ids.call_method(
                    "resize",
                    (total,),
                    Some(&[("refcheck", false)].into_py_dict(py)?),
                )?;
                let offsets = offsets.call_method1("view", (dtype::<isize>(py),))?;
                return imported!(py, "streamdex._results", "Matches")?.call1((ids, offsets));
            }
            // Another thread may be adding predicates.
            room = total + total / 8;
        }
    }

    /// There is none for NaT, which matches nothing, as NaN does.
    #[inline]
    fn value(&self, x: &Object) -> PyResult<Option<u64>> {
        Ok(Some(self.reader("value").allowing_nat().one(x)?).filter(|&word| !self.is_nat(word)))
    }

    fn is_nat(&self, word: u64) -> bool {
        self.scalar == Scalar::Time && word as i64 == NOT_A_TIME
    }

    fn predicate(
        &self,
        op: &str,
        a: &Object,
        b: Option<&Object>,
    ) -> PyResult<((Op, u64, u64), Zone)> {
        let (op, noted) = (operator(op)?, Zone::default());
        if op.is_two_sided() != b.is_some() {
            return Err(wrong_bounds(op));
        }
        let bound = self.reader("bound").noting(&noted);
        Ok(((op, bound.one(a)?, b.map_or(Ok(0), |b| bound.one(b))?), noted))
    }

    fn find<'py>(&self, id: &Object<'py>) -> PyResult<Option<Object<'py>>> {
        let (py, id) = (id.py(), id_reader().possible(id)?);
        let get = |inner: &predicates::PredicateIndex| match (id, self.scalar) {
            (None, _) => Ok(None),
            (Some(id), Scalar::Float) => {
                Ok(inner.get::<f64>(id)?.map(|it| (it.op, it.a.to_bits(), it.b.to_bits())))
            }
            (Some(id), _) => {
                inner.get::<i64>(id).map(|found| found.map(|it| (it.op, it.a as u64, it.b as u64)))
            }
        };
        let Some((op, a, b)) = self.handle.read(py, Length::Short, get)?.or_raise()? else {
            return Ok(None);
        };
        let bound = |word| self.scalar.object(py, word, self.zone.is_set());
        let fields =
            (name_of(&OPERATORS, op), bound(a)?, op.is_two_sided().then(|| bound(b)).transpose()?);
        imported!(py, "streamdex._results", "Predicate")?.call1(fields).map(Some)
    }
}

/// Where an operator has one bound, there may be anything in the batch, such as a gap.
fn upper_bounds(bounds: &Object, ops: &[Op], reader: Reader) -> PyResult<Vec<u64>> {
    let batch = Batch::of(bounds, reader.what)?;
    if ops.iter().all(|&op| op.is_two_sided())
        || batch.plain.cast::<PyArray1<f64>>().is_ok_and(|_| reader.scalar == Scalar::Float)
    {
        return batch.words(reader);
    }
    let is_used = |at: usize| ops.get(at).is_some_and(|&op| op.is_two_sided());
    reader.note_zone(batch.is_zoned && (0..ops.len()).any(is_used));
    collected(
        (0..batch.plain.len()?)
            .map(|at| if is_used(at) { reader.one(&batch.plain.get_item(at)?) } else { Ok(0) }),
    )
}

fn operator(name: &str) -> PyResult<Op> {
    by_name("the operator", &OPERATORS, name)
}

fn wrong_bounds(op: Op) -> PyErr {
    let bounds = if op.is_two_sided() { "two bounds" } else { "one bound" };
    PyTypeError::new_err(format!("'{}' takes {bounds}", name_of(&OPERATORS, op)))
}

impl Owner for PredicateIndex {
    type Inner = predicates::PredicateIndex;

    fn handle(&self) -> &Handle<Self::Inner> {
        &self.handle
    }

    fn describe(&self, py: Python) -> PyResult<String> {
        Ok(format!("{} len={}", self.scalar.name(), self.__len__(py)?))
    }

    fn write_snapshot(&self, inner: &Self::Inner, sink: &mut dyn Write) -> streamdex::Result<()> {
        let label = label::bit(label::TIME_KEYS, self.scalar == Scalar::Time)
            | label::bit(label::ZONED_KEYS, self.zone.is_set());
        dynamic::write_labelled(inner, label, sink)
    }

    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (options, number) =
            (self.setup.to_dict(py)?, |word| self.scalar.object(py, word, false));
        let size = |size| {
            if self.scalar == Scalar::Time { timedelta(py, size as i64) } else { number(size) }
        };
        options.set_item("attribute_type", type_named(py, self.scalar.name())?)?;
        options.set_item(
            "domain",
            self.grid
                .domain
                .map(|[low, high]| PyResult::Ok((number(low)?, number(high)?)))
                .transpose()?,
        )?;
        options.set_item("segment_size", self.grid.segment_size.map(size).transpose()?)?;
        Ok(options)
    }
}
