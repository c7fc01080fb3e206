//! Particular inputs that ordered containers are known to get wrong.

use std::sync::{Arc, Mutex};

use streamdex::ordered::{Options, OrderedIndex};
use streamdex::{ErrorKind, Flow, Nearest, Number, Order, ValueType, Wanted};

pub fn entries(index: &OrderedIndex) -> Vec<(u64, u64)> {
    let mut entries = Vec::new();
    let _ = index.walk(.., Order::Ascending, |key, value| {
        entries.push((key, value));
        Flow::Continue(())
    });
    entries
}

fn plain(engine: &str) -> OrderedIndex {
    OrderedIndex::new(&Options::new().engine(engine)).unwrap()
}

/// With summaries and without.
fn typed(engine: &str, value_type: ValueType) -> [OrderedIndex; 2] {
    let options = Options::new().engine(engine).value_type(value_type);
    [false, true].map(|summaries| OrderedIndex::new(&options.summaries(summaries)).unwrap())
}

pub fn extreme_keys_are_stored_found_and_walked(engine: &str) {
    let mut index = plain(engine);
    index.insert(5, 5).unwrap();
    assert_eq!((index.get(0), index.get(u64::MAX), index.take(u64::MAX)), (None, None, None));
    index.insert(u64::MAX, 0).unwrap();
    index.insert(0, u64::MAX).unwrap();
    assert_eq!(entries(&index), [(0, u64::MAX), (5, 5), (u64::MAX, 0)]);
    assert_eq!((index.count(u64::MAX..), index.count(..=0), index.count(..0)), (1, 1, 0));
    assert_eq!(index.nearest(0, Nearest::Below), None);
    assert_eq!(index.nearest(u64::MAX, Nearest::Above), None);
    assert_eq!(index.nearest(6, Nearest::Above), Some((u64::MAX, 0)));
    assert_eq!(index.delete_range(6..), 1);
    assert_eq!(index.get(u64::MAX), None);
}

pub fn a_key_below_a_loaded_minimum_is_found(engine: &str) {
    let (mut index, keys) = (plain(engine), Vec::from_iter(1000..6000));
    index.append_batch(&keys, &keys).unwrap();
    index.insert(3, 30).unwrap();
    index.validate();
    assert_eq!((index.get(3), index.select(0), index.rank(1000)), (Some(30), Some((3, 30)), 1));
}

pub fn loading_refuses_disorder(engine: &str) {
    let mut index = plain(engine);
    index.insert(10, 1).unwrap();
    for (keys, cause) in
        [([11, 12, 12], "keys[2]"), ([12, 11, 13], "keys[1]"), ([10, 11, 12], "keys[0]")]
    {
        let failure = index.append_batch(&keys, &[0; 3]).unwrap_err();
        assert_eq!((failure.error.kind(), failure.applied), (ErrorKind::Argument, 0));
        assert!(failure.error.to_string().contains(cause));
    }
    assert_eq!(entries(&index), [(10, 1)]);
}

pub fn integer_sums_never_wrap(engine: &str) {
    for mut index in typed(engine, ValueType::I64) {
        for key in 0..200 {
            index.insert(key, if key < 100 { i64::MAX } else { i64::MIN } as u64).unwrap();
        }
        let high = index.stats(..100, Wanted::All);
        assert_eq!(high.sum().unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!((high.mean(), high.max()), (Some(i64::MAX as f64), Some(Number::I64(i64::MAX))));
        assert_eq!(index.stats(.., Wanted::Totals).sum(), Ok(Number::I64(-100)));
        assert_eq!(index.add(0, 1).unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(index.get(0), Some(i64::MAX as u64));
    }
    for mut index in typed(engine, ValueType::U64) {
        index.insert_batch(&[1, 2], &[u64::MAX, 1]).unwrap();
        assert_eq!(index.stats(..=1, Wanted::Totals).sum(), Ok(Number::U64(u64::MAX)));
        assert_eq!(index.stats(.., Wanted::Totals).sum().unwrap_err().kind(), ErrorKind::Limit);
    }
}

pub fn nan_is_missing_and_removed_values_leave_no_trace(engine: &str) {
    for mut index in typed(engine, ValueType::F64) {
        let values = [2.06, 0.888889, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -f64::NAN];
        for key in 0..1000 {
            index.insert(key, values.get(key as usize).unwrap_or(&0.0).to_bits()).unwrap();
        }
        let stats = index.stats(.., Wanted::All);
        assert_eq!((stats.count(), stats.max()), (998, Some(Number::F64(f64::INFINITY))));
        assert_eq!(index.stats(4..6, Wanted::All).min(), None);
        assert_eq!(index.delete_batch(&[0, 1, 2, 3]), 4);
        assert_eq!(index.stats(.., Wanted::Totals).sum(), Ok(Number::F64(0.0)));
        assert_eq!(index.add(4, 1.5_f64.to_bits()), Ok(1.5_f64.to_bits()));
        assert_eq!(index.add(4, 2_f64.to_bits()), Ok(3.5_f64.to_bits()));
        let sums =
            [f64::INFINITY, f64::NEG_INFINITY, 5.0].map(|x| index.add(4, x.to_bits()).unwrap());
        assert_eq!(sums.map(|sum| f64::from_bits(sum).is_nan()), [false, true, true]);
    }
}

pub fn the_destructor_runs_once_for_each_value(engine: &str) {
    let (mut index, released) = (plain(engine), Arc::new(Mutex::new(Vec::new())));
    let log = released.clone();
    index.set_destructor(Box::new(move |value| log.lock().unwrap().push(value)));
    let taken = || std::mem::take(&mut *released.lock().unwrap());

    (0..500).for_each(|key| index.insert(key, key).unwrap());
    index.insert(0, 1000).unwrap();
    assert!(index.delete(1));
    index.insert_batch(&[2, 2], &[1001, 1002]).unwrap();
    assert_eq!(taken(), [0, 1, 2, 1001]);

    assert_eq!((index.replace(3, 1003), index.take(4)), (Ok(Some(3)), Some(4)));
    assert_eq!(index.insert_new(5, 9), Ok(Some(5)));
    assert_eq!(index.add(5, 1).unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(taken(), []);

    assert_eq!(index.delete_range(5..400), 395);
    assert_eq!(taken(), Vec::from_iter(5..400));
    index.clear();
    assert_eq!(taken(), Vec::from_iter([1000, 1002, 1003].into_iter().chain(400..500)));
    index.insert(7, 70).unwrap();
    drop(index);
    assert_eq!(taken(), [70]);
}
