//! `OrderedIndex`: the calls on many keys.

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use streamdex::dynamic::{AnyIndex, KeyList};

use super::OrderedIndex;
use crate::Object;
use crate::convert::batches::{common_length, objects};
use crate::convert::scalars::Zone;
use crate::convert::{collected, filled};
use crate::errors::{OrRaise, applied, partly_applied};
use crate::handle::Length;

const WORTH_SORTING: usize = 4096;

#[pymethods]
impl OrderedIndex {
    /// Stores each key with its value, in order.
    fn insert_batch(&self, py: Python, keys: &Object, values: &Object) -> PyResult<()> {
        let noted = Zone::default();
        let (keys, len) = self.keys.many(keys, &noted)?;
        if self.objects.is_some() {
            let values = objects(values, "value")?;
            common_length(&[("keys", len), ("values", values.len())])?;
            let mut items = keys.iter().zip(&values).enumerate();
            return items.try_for_each(|(at, (key, value))| {
                self.set(key, value).map_err(|error| partly_applied(error, at))?;
                self.keys.zone.adopt(&noted);
                Ok(())
            });
        }
        let values = self.values.reader("value").many(values)?;
        common_length(&[("keys", len), ("values", values.len())])?;
        let sorted = match &keys {
            KeyList::Numbers(keys)
                if len >= WORTH_SORTING && self.__len__(py)? == 0 && !keys.is_sorted() =>
            {
                nearly_sorted(py, keys, &values).ok()
            }
            _ => None,
        };
        let insert = |index: &mut AnyIndex| {
            // A failure must leave the start of the caller's batch, so only an empty index, where one
            // can be undone, takes the batch in another order.
            if let Some((keys, values)) = sorted.filter(|_| index.is_empty()) {
                if index.insert_batch(&KeyList::Numbers(keys), &values).is_ok() {
                    return Ok(());
                }
                index.clear();
            }
            index.insert_batch(&keys, &values)
        };
        let outcome = self.handle.write(py, Length::of_batch(len), insert)?;
        if applied(&outcome, len) > 0 {
            self.keys.zone.adopt(&noted);
        }
        outcome.or_raise()
    }

    /// The value of each key or else default, and whether each was found. default is 0, or None for objects.
    #[pyo3(signature = (keys, default = None))]
    fn get_batch<'py>(
        &self,
        keys: &Object<'py>,
        default: Option<&Object<'py>>,
    ) -> PyResult<(Object<'py>, Object<'py>)> {
        let (py, (keys, len)) = (keys.py(), self.keys.many(keys, &Zone::default())?);
        let absent = default
            .filter(|_| self.objects.is_none())
            .map_or(Ok(0), |it| self.values.reader("default").one(it))?;
        let (mut words, mut found) = (filled(absent, len)?, filled(0, len)?);
        self.handle
            .read(py, Length::of_batch(len), |index| {
                index.get_batch(&keys, &mut words, &mut found)
            })?
            .or_raise()?;
        let values = match &self.objects {
            Some(objects) => {
                let absent = || default.map_or_else(|| py.None(), |it| it.clone().unbind());
                let value = |(&word, &is_found)| {
                    Ok(if is_found == 1 { objects.get(py, word).unbind() } else { absent() })
                };
                collected(words.iter().zip(&found).map(value))?.into_pyarray(py).into_any()
            }
            None => self.values.array(py, words)?,
        };
        Ok((values, found.into_pyarray(py).call_method1("view", ("bool",))?))
    }

    /// Deletes those of the keys that are stored, and returns how many they were.
    fn delete_batch(&self, py: Python, keys: &Object) -> PyResult<u64> {
        let (keys, len) = self.keys.many(keys, &Zone::default())?;
        if self.objects.is_none() {
            return self.handle.write(py, Length::of_batch(len), |index| index.delete_batch(&keys));
        }
        let take = |key| self.handle.write(py, Length::Short, |index| index.take(key));
        keys.iter().try_fold(0, |deleted, key| {
            Ok(deleted + take(key)?.map(|word| self.release(word)).map_or(0, |()| 1))
        })
    }
}

/// A batch in an order that stays in the cache as it goes in. Equal keys keep their order.
///
/// It sorts each key's leading bits joined to its position. NumPy does that with vector instructions,
/// several times as fast as pairs can be sorted.
fn nearly_sorted(py: Python, keys: &[u64], values: &[u64]) -> PyResult<(Vec<u64>, Vec<u64>)> {
    let (least, greatest) = keys
        .iter()
        .fold((u64::MAX, 0), |(least, greatest), &key| (least.min(key), greatest.max(key)));
    let (shift, positions) =
        ((greatest - least).leading_zeros(), u64::MAX >> (keys.len() as u64).leading_zeros());
    let joined = keys
        .iter()
        .enumerate()
        .map(|(at, key)| Ok((key - least) << shift & !positions | at as u64));
    let order = collected(joined)?.into_pyarray(py);
    order.call_method0("sort")?;
    let order = order.try_readonly()?;
    let order = order.as_slice()?;
    let gathered = |words: &[u64]| {
        collected(order.iter().map(|joined| Ok(words[(joined & positions) as usize])))
    };
    py.detach(|| Ok((gathered(keys)?, gathered(values)?)))
}
