//! Running out of memory, giving it back, and the ownership of values.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use streamdex::strings::{KeyRange, Options, StringIndex};
use streamdex::testing::with_allocations;
use streamdex::{ErrorKind, Order};

use crate::{entries, index_of, long, paths, short};

#[test]
fn each_failed_allocation_changes_nothing() {
    let (mut random, mut failures) = (Rng::with_seed(1), 0);
    let (mut index, mut twin) = (index_of([""; 0]), index_of([""; 0]));
    for value in 0..1_000 {
        let key = long(&mut random);
        for allowed in 0.. {
            let Err(error) = with_allocations(allowed, || index.insert(&key, value)).0 else {
                break;
            };
            assert_eq!(error.kind(), ErrorKind::NoMemory);
            index.validate();
            let [left, expected] =
                [&index, &twin].map(|index| entries(index, KeyRange::ALL, Order::Ascending));
            assert_eq!(left, expected);
            failures += 1;
        }
        twin.insert(&key, value).unwrap();
    }
    assert!(failures > 100);
}

#[test]
fn deletion_needs_no_memory_and_gives_it_back() {
    for shape in [paths, long] {
        let mut random = Rng::with_seed(2);
        let mut keys: Vec<_> = (0..30_000).map(|_| shape(&mut random)).collect();
        keys.sort();
        keys.dedup();
        random.shuffle(&mut keys);
        let (empty, mut index) = (index_of([""; 0]).bytes(), index_of(&keys));
        let (full, tenth) = (index.bytes(), keys.len() / 10);

        with_allocations(0, || assert!(keys[..5 * tenth].iter().all(|key| index.delete(key))));
        index.validate();
        assert_eq!(index.delete_batch(&keys[5 * tenth..9 * tenth]), 4 * tenth as u64);
        assert!(index.bytes() < full / 3, "{} of {full} bytes are left", index.bytes());
        with_allocations(0, || index.delete_range(..));
        assert_eq!(index.bytes(), empty);
    }
}

#[test]
fn the_cap_holds_and_the_index_carries_on() {
    let mut index = StringIndex::new(&Options::new().max_bytes(100_000)).unwrap();
    let mut random = Rng::with_seed(3);
    let refusal = (0..10_000).find_map(|value| index.insert(&long(&mut random), value).err());
    assert_eq!(refusal.unwrap().kind(), ErrorKind::Limit);
    assert!((80_000..=100_000).contains(&index.bytes()));
    index.validate();
    index.delete_range(KeyRange::prefix(&[0]));
    index.insert(&[0; 300], 1).unwrap();
}

#[test]
fn ascending_series_pack_better_than_random_keys() {
    let key = |number: u32| format!("sensor{:02}/{:07}", number % 20, number / 20);
    let mut numbers: Vec<u32> = (0..400_000).collect();
    let in_series = index_of(numbers.iter().copied().map(key)).bytes();
    Rng::with_seed(4).shuffle(&mut numbers);
    assert!(in_series < index_of(numbers.into_iter().map(key)).bytes());
}

#[test]
fn each_value_is_released_once_or_handed_back() {
    let released = Arc::new(Mutex::new(Vec::new()));
    let (mut index, log) = (index_of(["a", "b", "c", "da", "db", "e"]), released.clone());
    index.set_destructor(Box::new(move |value| log.lock().unwrap().push(value)));
    index.insert(b"a", 10).unwrap();
    assert_eq!(index.replace(b"a", 11), Ok(Some(10)));
    assert_eq!(index.insert_new(b"a", 12), Ok(Some(11)));
    assert_eq!(index.add(b"a", 1).unwrap_err().kind(), ErrorKind::Unsupported);
    assert!(index.delete(b"b"));
    assert_eq!(index.take(b"c"), Some(2));
    index.delete_range(KeyRange::prefix(b"d"));
    index.clear();
    index.insert(b"f", 13).unwrap();
    drop(index);
    assert_eq!(*released.lock().unwrap(), [0, 1, 3, 4, 11, 5, 13]);
}

/// A batch finds its leaves ahead, and its own earlier keys then split, merge and move them.
#[test]
fn batches_follow_the_tree_as_it_grows_and_shrinks() {
    for (shape, sorted) in [short, paths, long].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut random = Rng::with_seed(5);
        let mut keys: Vec<_> = (0..6_000).map(|_| shape(&mut random)).collect();
        if sorted {
            keys.sort();
        }
        let (mut index, mut twin) = (index_of([""; 0]), index_of(&keys));
        index.insert_batch(&keys, &Vec::from_iter(0..keys.len() as u64)).unwrap();
        for doomed in keys.chunks(1_000) {
            index.validate();
            assert!(
                entries(&index, KeyRange::ALL, Order::Ascending)
                    == entries(&twin, KeyRange::ALL, Order::Ascending)
            );
            let stored = doomed.iter().filter(|key| twin.delete(key)).count();
            assert_eq!(index.delete_batch(doomed), stored as u64);
        }
        assert!(index.is_empty());
    }
}

#[test]
fn deleting_a_range_frees_its_subtrees() {
    for shape in [paths, long] {
        let mut random = Rng::with_seed(6);
        let mut keys: Vec<_> = (0..10_000).map(|_| shape(&mut random)).collect();
        let mut index = index_of(&keys);
        let full = index.bytes();
        keys.sort();
        keys.dedup();
        for turn in (0..3).cycle().take(30) {
            let len = keys.len() / 7;
            let start = [0, random.usize(..keys.len() - len), keys.len() - len - 1][turn];
            let deleted = index.delete_range(&keys[start]..=&keys[start + len]);
            assert_eq!(deleted, keys.drain(start..=start + len).count() as u64);
            index.validate();
            let left = entries(&index, KeyRange::ALL, Order::Ascending);
            assert!(left.iter().map(|entry| &entry.0).eq(&keys));
        }
        assert!(index.bytes() < full / 10, "{} of {full} bytes are left", index.bytes());
    }
}
