//! A window whose keys are byte strings. It only converts, and a [`Window`] does the work.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{RangeBounds, RangeInclusive};

use super::by_key::listed;
use super::typed::{window_of, with_values};
use super::{Added, Iter, Options, Top, Window};
use crate::ordered::Destructor;
use crate::snapshot::{Kind, Reader, Writer};
use crate::strings::KeyRange;
use crate::{BatchError, Flow, Numeric, Result, Snapshot, Stats, ValueType, Wanted};

/// A [`Window`] whose keys are byte strings of up to [`MAX_LENGTH`](crate::strings::MAX_LENGTH),
/// and whose values are `u64`, `i64` or `f64`. It keeps one copy of each key, until the key's last
/// entry goes.
///
/// ```
/// use streamdex::Wanted;
/// use streamdex::strings::KeyRange;
/// use streamdex::window::{Added, Options, StringWindow};
///
/// let mut load = StringWindow::<f64>::typed(300, 10, &Options::new())?;
/// for (time, host, percent) in [(0, "db-1", 80.0), (1, "web-1", 20.0), (2, "db-2", 60.0)] {
///     assert_eq!(load.add(time, host.as_bytes(), percent)?, Added::Stored);
/// }
/// assert_eq!(load.stats(.., KeyRange::prefix(b"db-"), Wanted::Totals).mean(), Some(70.0));
/// assert_eq!(load.count(.., "web-1"..="web-1"), 1);
/// # Ok::<(), streamdex::Error>(())
/// ```
pub struct StringWindow<V = u64> {
    window: Window,
    values: PhantomData<V>,
}

impl StringWindow {
    /// An empty window of 64-bit values, which are read as the options say. See [`Window::new`].
    pub fn new(duration: i64, slide: i64, options: &Options) -> Result<Self> {
        let window = Window::new(duration, slide, &Options { string_keys: true, ..*options })?;
        Ok(Self { window, values: PhantomData })
    }

    /// See [`Window::set_destructor`].
    pub fn set_destructor(&mut self, destructor: Destructor) -> Result<()> {
        self.window.set_destructor(destructor)
    }

    /// See [`Window::add_batch`].
    pub fn add_batch(
        &mut self,
        times: &[i64],
        keys: &[impl AsRef<[u8]>],
        values: &[u64],
        on_late: impl FnMut(usize),
    ) -> Result<(), BatchError> {
        self.window.add_strings(times, keys.iter().map(AsRef::as_ref), values, on_late)
    }
}

impl<V: Numeric> StringWindow<V> {
    /// An empty window of any type of value. Options under which the stored values would not be of
    /// type `V` are a `Type` error.
    pub fn typed(duration: i64, slide: i64, options: &Options) -> Result<Self> {
        let window = window_of::<V>(duration, slide, &Options { string_keys: true, ..*options })?;
        Ok(Self { window, values: PhantomData })
    }

    /// The number of entries.
    pub fn len(&self) -> u64 {
        self.window.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.window.is_empty()
    }

    /// See [`Window::bytes`].
    pub fn bytes(&self) -> usize {
        self.window.bytes()
    }

    /// See [`Window::value_type`].
    pub fn value_type(&self) -> ValueType {
        self.window.value_type()
    }

    /// See [`Window::duration`].
    pub fn duration(&self) -> i64 {
        self.window.duration()
    }

    /// See [`Window::slide`].
    pub fn slide(&self) -> i64 {
        self.window.slide()
    }

    /// How many values have come too late.
    pub fn late(&self) -> u64 {
        self.window.late()
    }

    /// See [`Window::strays`].
    pub fn strays(&self) -> u64 {
        self.window.strays()
    }

    /// See [`Window::span`].
    pub fn span(&self) -> Option<RangeInclusive<i64>> {
        self.window.span()
    }

    /// See [`Window::advance`].
    pub fn advance(&mut self, time: i64) {
        self.window.advance(time);
    }

    /// See [`Window::add`].
    pub fn add(&mut self, time: i64, key: &[u8], value: V) -> Result<Added> {
        self.window.add_string(time, key, value.to_value())
    }

    /// See [`Window::clear`].
    pub fn clear(&mut self) {
        self.window.clear();
    }

    /// See [`Window::count`].
    pub fn count<'k>(&self, times: impl RangeBounds<i64>, keys: impl Into<KeyRange<'k>>) -> u64 {
        self.window.select_strings(times, keys.into()).count()
    }

    /// See [`Window::stats`].
    pub fn stats<'k>(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl Into<KeyRange<'k>>,
        wanted: Wanted,
    ) -> Stats {
        self.window.select_strings(times, keys.into()).stats(wanted)
    }

    /// See [`Window::stats_by_slide`].
    pub fn stats_by_slide<'k>(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl Into<KeyRange<'k>>,
        wanted: Wanted,
    ) -> impl Iterator<Item = (i64, Stats)> {
        self.window.select_strings(times, keys.into()).stats_by_slide(wanted)
    }

    /// See [`Window::stats_by_key`].
    pub fn stats_by_key<'k>(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl Into<KeyRange<'k>>,
        wanted: Wanted,
    ) -> Result<impl DoubleEndedIterator<Item = (&[u8], Stats)> + ExactSizeIterator> {
        let groups = self.window.select_strings(times, keys.into()).by_group(0, wanted)?;
        Ok(listed(groups, |group| group.name))
    }

    /// See [`Window::top`].
    pub fn top<'k>(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl Into<KeyRange<'k>>,
        top: Top,
        wanted: Wanted,
    ) -> Result<impl DoubleEndedIterator<Item = (&[u8], Stats)> + ExactSizeIterator> {
        let groups = self.window.select_strings(times, keys.into()).top(top, wanted)?;
        Ok(listed(groups, |group| group.name))
    }

    /// See [`Window::quantiles`].
    pub fn quantiles<'k, F: AsMut<[f64]>>(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl Into<KeyRange<'k>>,
        fractions: F,
    ) -> Result<Option<F>> {
        self.window.select_strings(times, keys.into()).quantiles_in(fractions)
    }

    /// Visits each entry's time, key and value, until `visit` breaks. Keys ascend, and each one's
    /// values come by time and then as they arrived.
    pub fn walk<'a, 'k>(
        &'a self,
        times: impl RangeBounds<i64>,
        keys: impl Into<KeyRange<'k>>,
        mut visit: impl FnMut(i64, &'a [u8], V) -> Flow,
    ) -> Flow {
        self.window.walk_strings(times, keys.into(), None, usize::MAX, |key, after, value| {
            visit(after.time, key, V::from_value(value))
        })
    }

    /// The entry of a walk that follows another, found as C's paged read finds it.
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    pub fn entry_after(
        &self,
        times: impl RangeBounds<i64>,
        keys: KeyRange,
        before: Option<(&[u8], super::Position)>,
    ) -> Option<(&[u8], super::Position, u64)> {
        let (keys, mut entry) = (before.map_or(keys, |(key, _)| keys.at_or_above(key)), None);
        let _ = self.window.walk_strings(times, keys, before, 1, |key, after, value| {
            entry = Some((key, after, value));
            Flow::Break(())
        });
        entry
    }

    /// The time, key and value of every entry, as [`walk`](Self::walk) gives them.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (i64, &[u8], V)> {
        self.range(.., ..)
    }

    /// The same for a range of times and keys.
    pub fn range<'k>(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl Into<KeyRange<'k>>,
    ) -> impl DoubleEndedIterator<Item = (i64, &[u8], V)> {
        let all = self.window.select(times, ..);
        self.window.names().ids.range(keys).flat_map(move |(key, id)| {
            Iter::<u64, V>::new(all.of_key(id)).map(move |(time, _, value)| (time, key, value))
        })
    }

    /// Panics if the window's structure is broken.
    #[cfg(feature = "testing")]
    pub fn validate(&self) {
        self.window.validate();
    }
}

/// `V` must be the type of the saved values, unless it is `u64`, which holds the bits of any type.
impl<V: Numeric> Snapshot for StringWindow<V> {
    type Options<'a> = Options<'a>;
    const KIND: Kind = Kind::Window;

    fn encode(&self, writer: &mut Writer) -> Result<()> {
        self.window.encode(writer)
    }

    fn decode(reader: &mut Reader, options: &Options) -> Result<Self> {
        let window = Window::decode_keyed_by(reader, options, None)?;
        let window =
            if V::VALUE_TYPE == ValueType::U64 { window } else { with_values::<V>(window)? };
        Ok(Self { window, values: PhantomData })
    }
}

impl<V> fmt::Debug for StringWindow<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StringWindow").field("span", &self.window.span()).finish_non_exhaustive()
    }
}
