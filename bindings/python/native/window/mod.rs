//! `Window`: making one, and changing it.

mod groups;
mod view;
mod walk;

use std::io::Write;

use numpy::IntoPyArray;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use streamdex::dynamic::{self, AnyWindow};
use streamdex::key;
use streamdex::window::{Added, Combine, Expiry, Options};

pub use self::view::WindowRange;
use crate::Object;
use crate::convert::batches::common_length;
use crate::convert::filled;
use crate::convert::keys::{KeyFormat, Span, label};
use crate::convert::options::{NUMBERS, Setup, by_name, by_type, key_kind, name_of, set_up};
use crate::convert::scalars::{Reader, Scalar, Zone};
use crate::convert::times::{self, Time};
use crate::errors::{OrRaise, applied};
use crate::handle::{Handle, Length};
use crate::lifetime::{self, Owner, lifetime_methods};

const COMBINATIONS: [(&str, Combine); 7] = [
    ("keep", Combine::Keep),
    ("replace", Combine::Replace),
    ("sum", Combine::Sum),
    ("min", Combine::Min),
    ("max", Combine::Max),
    ("count", Combine::Count),
    ("mean", Combine::Mean),
];
const EXPIRIES: [(&str, Expiry); 3] = [
    ("bulk", Expiry::Bulk),
    ("incremental", Expiry::Incremental),
    ("background", Expiry::Background),
];

const ALL_TIMES: (i64, i64) = (i64::MIN, i64::MAX);

/// Keys and values over the latest `duration` of time, which expire a `slide` at a time.
///
/// With lengths that are timedeltas, times are datetimes. With integers, they are integers in any unit.
/// key_type is as for OrderedIndex, but "uint64" by default. value_type is int, float or "uint64".
///
/// By default every value is kept, with its exact time. Any other combine leaves a key one value in
/// each slide, at the slide's first time, and then statistics are kept ready for each group of keys that
/// differ only in their low group_bits. With advance_only, only advance() moves time. All kinds of
/// expiry give the same answers.
#[pyclass(module = "streamdex", frozen, generic, mapping, weakref)]
pub struct Window {
    handle: Handle<AnyWindow>,
    times: Scalar,
    zone: Zone,
    keys: KeyFormat,
    everything: Span,
    added: Scalar,
    stored: Scalar,
    expiry: Expiry,
    setup: Setup,
}

lifetime_methods!(Window);

#[pymethods]
impl Window {
    #[new]
    #[pyo3(signature = (
        duration, slide, *, key_type = None, value_type = None, combine = "keep", expiry = "bulk", group_bits = 0,
        advance_only = false, engine = None, max_bytes = None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn new(
        duration: &Object,
        slide: &Object,
        key_type: Option<&Object>,
        value_type: Option<&Object>,
        combine: &str,
        expiry: &str,
        group_bits: u32,
        #[pyo3(from_py_with = Bound::is_truthy)] advance_only: bool,
        engine: Option<&Object>,
        max_bytes: Option<&Object>,
    ) -> PyResult<Self> {
        let ((times, duration), (of_slide, slide)) =
            (length(duration, "duration")?, length(slide, "slide")?);
        if times != of_slide {
            return Err(PyTypeError::new_err(
                "duration and slide must both be timedeltas, or both integers",
            ));
        }
        let (kind, setup) = (key_kind(key_type, Scalar::Uint)?, Setup::new(engine, max_bytes)?);
        let expiry = by_name("expiry", &EXPIRIES, expiry)?;
        let options = Options::new()
            .value_type(
                value_type
                    .map_or(Ok(Scalar::Int), |it| by_type("value_type", &NUMBERS, it))?
                    .stored(),
            )
            .combine(by_name("combine", &COMBINATIONS, combine)?)
            .expiry(expiry)
            .group_bits(group_bits)
            .advance_only(advance_only);
        let inner =
            AnyWindow::new(duration, slide, kind.stored(), &set_up!(options, setup)).or_raise()?;
        Self::of(
            inner,
            KeyFormat::new(kind).label() | label::bit(label::TIMES, times == Scalar::Time),
            expiry,
            setup,
        )
    }

    /// Makes a window from what save() wrote, given a path or a binary file. It goes on as that one would have.
    #[classmethod]
    #[pyo3(signature = (path, *, expiry = "bulk", engine = None, max_bytes = None))]
    fn load(
        _class: &Bound<PyType>,
        path: &Object,
        expiry: &str,
        engine: Option<&Object>,
        max_bytes: Option<&Object>,
    ) -> PyResult<Self> {
        let (expiry, setup) =
            (by_name("expiry", &EXPIRIES, expiry)?, Setup::new(engine, max_bytes)?);
        let (inner, label) = lifetime::load(path, |source| {
            source.load_window(&set_up!(Options::new().expiry(expiry), setup))
        })?;
        Self::of(inner, label, expiry, setup)
    }

    /// The memory held, which is what max_bytes caps.
    #[getter]
    fn nbytes(&self, py: Python) -> PyResult<usize> {
        self.handle.read(py, Length::Short, |window| window.0.bytes())
    }

    /// The first and last time that the live slides cover, or None before any time is seen.
    #[getter]
    fn span<'py>(&self, py: Python<'py>) -> PyResult<Option<(Object<'py>, Object<'py>)>> {
        let span = self.handle.read(py, Length::Short, |window| window.0.span())?;
        span.map(|span| Ok((self.time(py, *span.start())?, self.time(py, *span.end())?)))
            .transpose()
    }

    /// How many values have come after their slide expired.
    #[getter]
    fn late(&self, py: Python) -> PyResult<u64> {
        self.handle.read(py, Length::Short, |window| window.0.late())
    }

    /// How many values leapt past the whole window, after which the stream fell back.
    #[getter]
    fn strays(&self, py: Python) -> PyResult<u64> {
        self.handle.read(py, Length::Short, |window| window.0.strays())
    }

    /// Adds a value and advances to its time. Returns False if it was too late to be stored.
    ///
    /// What a leap past the whole window displaces is set aside, and comes back if that time proves a stray.
    fn add(&self, py: Python, time: &Object, key: &Object, value: &Object) -> PyResult<bool> {
        let noted = <[Zone; 2]>::default();
        let (value, key) = (self.added.reader("value").one(value)?, self.keys.one(key, &noted[0])?);
        let time = self.time_reader().noting(&noted[1]).one(time)? as i64;
        let is_stored = self
            .handle
            .write(py, Length::Short, |window| window.add(time, key, value))?
            .or_raise()?
            == Added::Stored;
        if is_stored {
            self.adopt_zones(&noted);
        }
        Ok(is_stored)
    }

    /// Adds each value in order, and returns whether each was in time.
    fn add_batch<'py>(
        &self,
        py: Python<'py>,
        times: &Object,
        keys: &Object,
        values: &Object,
    ) -> PyResult<Object<'py>> {
        let noted = <[Zone; 2]>::default();
        let (values, (keys, len)) =
            (self.added.reader("value").many(values)?, self.keys.many(keys, &noted[0])?);
        let times: Vec<i64> = self
            .time_reader()
            .noting(&noted[1])
            .many(times)?
            .into_iter()
            .map(|time| time as i64)
            .collect();
        let mut in_time = filled(
            true,
            common_length(&[("times", times.len()), ("keys", len), ("values", values.len())])?,
        )?;
        let add = |window: &mut AnyWindow| {
            window.add_batch(&times, &keys, &values, |late| in_time[late] = false)
        };
        let outcome = self.handle.write(py, Length::of_batch(len), add)?;
        if in_time[..applied(&outcome, len)].contains(&true) {
            self.adopt_zones(&noted);
        }
        outcome.or_raise().map(|()| in_time.into_pyarray(py).into_any())
    }

    /// Moves forward to time, never back, and expires what that leaves behind for good.
    fn advance(&self, time: &Object) -> PyResult<()> {
        let (py, time) = (time.py(), self.time_reader().noting(&self.zone).one(time)? as i64);
        self.handle.write(py, Length::Short, |window| window.0.advance(time))
    }

    /// Deletes everything, forgets the time, and gives the memory back.
    fn clear(&self, py: Python) -> PyResult<()> {
        self.handle.write(py, self.view().length(py)?, |window| window.0.clear())
    }

    /// A live view of the keys low to high and the times first to last. An end of None is open.
    ///
    /// Where values are combined, it has the whole of each slide that those times touch.
    #[pyo3(signature = (low = None, high = None, *, first = None, last = None))]
    fn range(
        this: &Bound<Self>,
        low: Option<&Object>,
        high: Option<&Object>,
        first: Option<&Object>,
        last: Option<&Object>,
    ) -> PyResult<WindowRange> {
        let (window, both) = (this.get(), (true, true));
        // A time stands for the microsecond that a value added with it would have.
        let floored =
            |time: Option<&Object>| time.map(|time| window.time_reader().one(time)).transpose();
        let times = match window.times {
            Scalar::Time => (
                floored(first)?.map_or(i64::MIN, |it| it as i64),
                floored(last)?.map_or(i64::MAX, |it| it as i64),
            ),
            integers => integers
                .reader("time")
                .keys_between(first, last, both)
                .map(|(first, last)| (key::to_i64(first), key::to_i64(last)))?,
        };
        Ok(WindowRange::new(this, times, window.keys.between(low, high, both)?))
    }

    /// A live view of the bytes or str keys that start with prefix.
    fn prefix(this: &Bound<Self>, prefix: &Object) -> PyResult<WindowRange> {
        Ok(WindowRange::new(this, ALL_TIMES, this.get().keys.prefix(prefix)?))
    }

    fn __getitem__(this: &Bound<Self>, key: &Object) -> PyResult<WindowRange> {
        Ok(WindowRange::new(this, ALL_TIMES, Span::of(this.get().keys.one(key, &Zone::default())?)))
    }
}

impl Window {
    fn of(inner: AnyWindow, label: u16, expiry: Expiry, setup: Setup) -> PyResult<Self> {
        let keys = KeyFormat::loaded(inner.key_type(), label);
        Ok(Self {
            times: if label & label::TIMES == 0 { Scalar::Int } else { Scalar::Time },
            zone: Zone::new(label & label::ZONED_TIMES != 0),
            everything: keys.everything(),
            keys,
            added: Scalar::of(inner.added_type(), false),
            stored: Scalar::of(inner.0.value_type(), false),
            handle: Handle::new("Window", inner)?,
            expiry,
            setup,
        })
    }

    #[inline(always)]
    fn time_reader(&self) -> Reader<'_> {
        self.times.reader("time").rounding(true)
    }

    /// Takes those of the keys and of the times.
    #[inline]
    fn adopt_zones(&self, noted: &[Zone; 2]) {
        self.keys.zone.adopt(&noted[0]);
        self.zone.adopt(&noted[1]);
    }

    fn time<'py>(&self, py: Python<'py>, time: i64) -> PyResult<Object<'py>> {
        self.times.object(py, time as u64, self.zone.is_set())
    }
}

/// The type of times that a length calls for, and the length in their unit.
fn length(length: &Object, what: &str) -> PyResult<(Scalar, i64)> {
    Ok(match Time::of_length(length)? {
        Some(length) => (Scalar::Time, Scalar::Time.reader(what).word(length.located())? as i64),
        None => (Scalar::Int, Scalar::Int.reader(what).one(length)? as i64),
    })
}

impl Owner for Window {
    type Inner = AnyWindow;

    fn handle(&self) -> &Handle<AnyWindow> {
        &self.handle
    }

    fn describe(&self, py: Python) -> PyResult<String> {
        let shape = |window: &AnyWindow| {
            (window.0.duration(), window.0.slide(), window.combine(), window.0.len())
        };
        let (duration, slide, combine, len) = self.handle.read(py, Length::Short, shape)?;
        let shown = |length: i64| match self.times {
            Scalar::Time => times::timedelta(py, length).map(|length| length.to_string()),
            _ => Ok(length.to_string()),
        };
        let span =
            self.span(py)?.map_or("None".into(), |(first, last)| format!("({first}, {last})"));
        Ok(format!(
            "duration={} slide={} combine='{}' span={span} len={len}",
            shown(duration)?,
            shown(slide)?,
            name_of(&COMBINATIONS, combine)
        ))
    }

    fn write_snapshot(&self, window: &AnyWindow, sink: &mut dyn Write) -> streamdex::Result<()> {
        let of_times = label::bit(label::TIMES, self.times == Scalar::Time)
            | label::bit(label::ZONED_TIMES, self.zone.is_set());
        dynamic::write_labelled(&window.0, self.keys.label() | of_times, sink)
    }

    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let options = self.setup.to_dict(py)?;
        options.set_item("expiry", name_of(&EXPIRIES, self.expiry))?;
        Ok(options)
    }
}
