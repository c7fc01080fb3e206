//! A window of other numbers than `u64`. It only converts, and a [`Window`] does the work.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{RangeBounds, RangeInclusive};

use super::by_key::listed;
use super::{Added, Iter, Options, Settings, Top, Window};
use crate::error::ensure;
use crate::numeric::{key_bounds, value_type_for};
use crate::snapshot::{Kind, Reader, Writer, check_same};
use crate::{Numeric, Result, Snapshot, Stats, ValueType, Wanted};

/// A [`Window`] whose keys and values are each `u64`, `i64` or `f64`. See [`Numeric`] for the order
/// of doubles.
///
/// ```
/// use streamdex::window::{Added, Combine, Options, TypedWindow};
///
/// let mut lowest = TypedWindow::<u64, f64>::new(300, 60, &Options::new().combine(Combine::Min))?;
/// for (time, sensor, degrees) in [(0, 7, -1.5), (10, 7, -4.0), (70, 7, 2.5)] {
///     assert_eq!(lowest.add(time, sensor, degrees)?, Added::Stored);
/// }
/// assert!(lowest.iter().eq([(0, 7, -4.0), (60, 7, 2.5)]));
/// # Ok::<(), streamdex::Error>(())
/// ```
pub struct TypedWindow<K, V> {
    window: Window,
    types: PhantomData<(K, V)>,
}

impl<K: Numeric, V: Numeric> TypedWindow<K, V> {
    /// An empty window, as from [`Window::new`].
    ///
    /// Options under which the stored values would not be of type `V` are a `Type` error: a mean
    /// is an `f64`, and a count a `u64`. Where [incremental expiry](super::Expiry::Incremental) takes the top bits of each
    /// key, other keys than `u64` are an `Unsupported` error.
    pub fn new(duration: i64, slide: i64, options: &Options) -> Result<Self> {
        let options = Options { key_type: K::VALUE_TYPE, ..*options };
        Ok(Self { window: window_of::<V>(duration, slide, &options)?, types: PhantomData })
    }

    /// See [`Window::len`].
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
    pub fn add(&mut self, time: i64, key: K, value: V) -> Result<Added> {
        self.window.add(time, key.to_key(), value.to_value())
    }

    /// See [`Window::clear`].
    pub fn clear(&mut self) {
        self.window.clear();
    }

    /// See [`Window::count`].
    pub fn count(&self, times: impl RangeBounds<i64>, keys: impl RangeBounds<K>) -> u64 {
        self.window.count(times, key_bounds(keys))
    }

    /// See [`Window::stats`].
    pub fn stats(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<K>,
        wanted: Wanted,
    ) -> Stats {
        self.window.stats(times, key_bounds(keys), wanted)
    }

    /// See [`Window::stats_by_slide`].
    pub fn stats_by_slide(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<K>,
        wanted: Wanted,
    ) -> impl Iterator<Item = (i64, Stats)> {
        self.window.stats_by_slide(times, key_bounds(keys), wanted)
    }

    /// See [`Window::stats_by_key`].
    pub fn stats_by_key(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<K>,
        wanted: Wanted,
    ) -> Result<impl DoubleEndedIterator<Item = (K, Stats)> + ExactSizeIterator> {
        let groups = self.window.select(times, key_bounds(keys)).by_group(0, wanted)?;
        Ok(listed(groups, |group| K::from_key(group.key)))
    }

    /// See [`Window::top`]. Only `u64` keys have [groups](Top::group_bits).
    pub fn top(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<K>,
        top: Top,
        wanted: Wanted,
    ) -> Result<impl DoubleEndedIterator<Item = (K, Stats)> + ExactSizeIterator> {
        let (group_bits, key_type) = (top.group_bits, K::VALUE_TYPE);
        ensure!(
            group_bits == 0 || key_type == ValueType::U64,
            Argument,
            "group_bits is {group_bits}, but {key_type:?} keys have no groups"
        );
        let groups = self.window.select(times, key_bounds(keys)).top(top, wanted)?;
        Ok(listed(groups, |group| K::from_key(group.key)))
    }

    /// See [`Window::quantiles`].
    pub fn quantiles<F: AsMut<[f64]>>(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<K>,
        fractions: F,
    ) -> Result<Option<F>> {
        self.window.quantiles(times, key_bounds(keys), fractions)
    }

    /// See [`Window::iter`].
    pub fn iter(&self) -> Iter<'_, K, V> {
        self.range(.., ..)
    }

    /// See [`Window::range`].
    pub fn range(&self, times: impl RangeBounds<i64>, keys: impl RangeBounds<K>) -> Iter<'_, K, V> {
        Iter::new(self.window.select(times, key_bounds(keys)))
    }
}

/// A window that takes and stores values of type `V`.
pub(super) fn window_of<V: Numeric>(
    duration: i64,
    slide: i64,
    options: &Options,
) -> Result<Window> {
    let added = value_type_for::<V>(options.value_type)?;
    let window = Window::new(duration, slide, &options.value_type(added))?;
    with_values::<V>(window)
}

/// Refuses a window that takes or stores other values than `V`.
pub(super) fn with_values<V: Numeric>(window: Window) -> Result<Window> {
    let (Settings { value_type: added, combine, .. }, stored) =
        (window.settings, window.value_type());
    check_same("value type", added, V::VALUE_TYPE)?;
    ensure!(stored == added, Type, "Combine::{combine:?} gives {stored:?} values, not {added:?}");
    Ok(window)
}

impl<K: Numeric, V: Numeric> Snapshot for TypedWindow<K, V> {
    type Options<'a> = Options<'a>;
    const KIND: Kind = Kind::Window;

    fn encode(&self, writer: &mut Writer) -> Result<()> {
        self.window.encode(writer)
    }

    fn decode(reader: &mut Reader, options: &Options) -> Result<Self> {
        let window = Window::decode_keyed_by(reader, options, Some(K::VALUE_TYPE))?;
        Ok(Self { window: with_values::<V>(window)?, types: PhantomData })
    }
}

impl<'a, K: Numeric, V: Numeric> IntoIterator for &'a TypedWindow<K, V> {
    type Item = (i64, K, V);
    type IntoIter = Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<K, V> fmt::Debug for TypedWindow<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypedWindow").field("span", &self.window.span()).finish_non_exhaustive()
    }
}
