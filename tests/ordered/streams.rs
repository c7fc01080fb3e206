//! The default engine's guesses and batches, which begin only in trees of tens of thousands of keys.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use streamdex::ErrorKind;
use streamdex::ordered::{Options, OrderedIndex};
use streamdex::testing::{examined_by, on_each_path, with_allocations};

use super::cases::entries;
use super::model::Trial;

/// Makes a key of a sensor and a time.
type Packing = fn(u64, u64) -> u64;

const PACKINGS: [Packing; 5] = [
    |sensor, time| sensor << 32 | time,
    |sensor, time| sensor * 1_000_000 + time,
    |sensor, time| (sensor % 10) << 56 | (sensor / 10) << 24 | time,
    |sensor, time| sensor.wrapping_mul(0xd6e8_feb8_6659_fd93) >> 24 << 24 | time,
    |sensor, time| !(sensor << 40) - (1 << 30) + time,
];

fn readings(sensors: u64, count: u64, pack: Packing) -> Vec<u64> {
    let mut rng = Rng::with_seed(sensors);
    (0..count).map(|time| pack(rng.u64(..sensors), time)).collect()
}

fn random(count: usize) -> Vec<u64> {
    let mut rng = Rng::with_seed(1);
    (0..count).map(|_| rng.u64(..)).collect()
}

fn filled(keys: &[u64]) -> OrderedIndex {
    let mut index = OrderedIndex::new(&Options::new()).unwrap();
    index.insert_batch(keys, keys).unwrap();
    index
}

fn branches_for_each(keys: &[u64], mut call: impl FnMut(u64)) -> f64 {
    examined_by(|| keys.iter().for_each(|&key| call(key))) as f64 / keys.len() as f64
}

fn branches_for_a_get(index: &OrderedIndex, keys: &[u64]) -> f64 {
    branches_for_each(keys, |key| assert_eq!(index.get(key), Some(key)))
}

#[test]
fn a_search_skips_the_upper_branches() {
    let mut with_strays = Vec::from_iter(random(100_000).iter().map(|key| key >> 30 | 1 << 50));
    with_strays.splice(..0, [0, u64::MAX]);
    for keys in [random(100_000), with_strays, Vec::from_iter(0..100_000)] {
        let mut index = filled(&keys);
        assert!((1.0..1.4).contains(&branches_for_a_get(&index, &keys)));
        // This merges branches, and moves others to shrink the pool.
        index.delete_batch(&keys[50_000..]);
        assert!(branches_for_a_get(&index, &keys[..50_000]) < 1.4);
    }
}

#[test]
fn shortcuts_follow_keys_that_move_on_and_spread_out() {
    const LIVE: usize = 60_000;
    let keys = Vec::from_iter((0..5 * LIVE as u64).map(|time| time * time));
    let mut index = filled(&keys[..LIVE]);
    for (&old, &new) in keys.iter().zip(&keys[LIVE..]) {
        index.insert(new, new).unwrap();
        assert!(index.delete(old));
    }
    index.validate();
    assert!(branches_for_a_get(&index, &keys[4 * LIVE..]) < 1.5);
}

#[test]
fn series_are_extended_without_a_search_however_they_are_packed() {
    for (number, pack) in PACKINGS.into_iter().enumerate() {
        for sensors in [3, 200] {
            let keys = readings(sensors, 150_000, pack);
            let mut index = filled(&keys[..100_000]);
            let branches =
                branches_for_each(&keys[100_000..], |key| index.insert(key, key).unwrap());
            assert!(branches < 0.4, "packing {number} of {sensors} series: {branches}");
            index.validate();
        }
    }
}

/// Deletions free, move and reuse the branches that the guesses name, while the series go on.
#[test]
fn series_with_late_readings_and_expiry_agree_with_the_model() {
    const SENSORS: u64 = 60;
    on_each_path(|| {
        for (seed, pack) in PACKINGS.into_iter().enumerate() {
            let mut rng = Rng::with_seed(seed as u64);
            let mut trial = Trial::new(&Options::new().summaries(seed == 1), seed as u64);
            for time in 1000..70_000 {
                let delay = if rng.u8(..10) == 0 { rng.u64(..1000) } else { 0 };
                let key = pack(rng.u64(..SENSORS), time - delay);
                trial.index.insert(key, time).unwrap();
                trial.model.insert(key, time);
                match time {
                    ..35_000 => continue,
                    _ if time % 300 == 0 => {
                        // The old readings of one sensor, its newest, or several whole sensors.
                        let sensor = rng.u64(..SENSORS);
                        let ends = match rng.u8(..8) {
                            0 => [pack(sensor, 0), pack(sensor + 4, 0)],
                            1..4 => [pack(sensor, time - rng.u64(..30_000)), pack(sensor, time)],
                            _ => [pack(sensor, 0), pack(sensor, time - rng.u64(..5000))],
                        };
                        let range = ends[0].min(ends[1])..=ends[0].max(ends[1]);
                        let doomed = Vec::from_iter(trial.model.range(range.clone()).map(|e| *e.0));
                        assert_eq!(trial.index.delete_range(range), doomed.len() as u64);
                        doomed.iter().for_each(|key| _ = trial.model.remove(key));
                        trial.index.validate();
                        trial.query(key);
                    }
                    _ if time % 7 == 0 => trial.delete(key, false),
                    _ => (),
                }
            }
            trial.compare_all();
        }
    });
}

#[test]
fn a_failed_allocation_loses_no_key_and_a_table_of_guesses_is_optional() {
    for (keys, summaries) in [(random(40_000), true), (readings(50, 40_000, PACKINGS[0]), false)] {
        let mut index = OrderedIndex::new(&Options::new().summaries(summaries)).unwrap();
        let mut done_without = 0;
        for (len, &key) in keys.iter().enumerate() {
            for allowed in 0.. {
                match with_allocations(allowed, || index.insert(key, key)) {
                    (Ok(()), has_failed) => {
                        done_without += usize::from(has_failed);
                        break;
                    }
                    (Err(error), _) => assert_eq!(error.kind(), ErrorKind::NoMemory),
                }
                index.validate();
                assert_eq!((index.len(), index.get(key)), (len as u64, None));
            }
        }
        assert!(done_without > 0);
        with_allocations(0, || {
            keys[100..].iter().for_each(|&key| assert_eq!(index.take(key), Some(key)));
        });
        index.validate();
    }
}

#[test]
fn the_tables_go_when_the_keys_do() {
    let keys = readings(100, 400_000, PACKINGS[0]);
    let (mut index, empty) = (filled(&keys), filled(&[]).bytes());
    index.delete_range(PACKINGS[0](0, 2000)..);
    assert!(!index.is_empty() && index.bytes() < 8 << 10, "{} bytes", index.bytes());
    index = filled(&keys);
    index.clear();
    assert_eq!(index.bytes(), empty);
}

/// A key comes up to three times in a batch, and the branches that were loaded ahead split and merge.
#[test]
fn batches_do_what_single_calls_would() {
    on_each_path(|| {
        let series = |sensors| readings(sensors, 60_000, PACKINGS[0]);
        for (keys, summaries) in
            [(random(60_000), false), (series(100), false), (series(900), true)]
        {
            let mut index = OrderedIndex::new(&Options::new().summaries(summaries)).unwrap();
            let released = Arc::new(Mutex::new(Vec::new()));
            let log = released.clone();
            index.set_destructor(Box::new(move |value| log.lock().unwrap().push(value)));
            let (mut rng, mut model, mut expected) = (Rng::with_seed(2), BTreeMap::new(), vec![]);

            for is_growing in [true, false] {
                let mut rest = &keys[..];
                while !rest.is_empty() {
                    let most = rng.choice([5, 40, 700]).unwrap();
                    let part = rest.split_off(..rng.usize(..=most.min(rest.len()))).unwrap();
                    let batch = [part, &part[..part.len() / 4], &part[..part.len() / 8]].concat();
                    compare_lookups(&index, &model, &batch, &keys, &mut rng);
                    if is_growing {
                        let values = Vec::from_iter(batch.iter().map(|_| rng.u64(..1000)));
                        index.insert_batch(&batch, &values).unwrap();
                        let pairs = batch.into_iter().zip(values);
                        expected.extend(pairs.filter_map(|(key, value)| model.insert(key, value)));
                    } else {
                        assert_eq!(index.delete_batch(&batch), part.len() as u64);
                        expected.extend(batch.iter().filter_map(|key| model.remove(key)));
                    }
                }
                index.validate();
                assert_eq!(entries(&index), Vec::from_iter(model.clone()));
                assert_eq!(*released.lock().unwrap(), expected);
            }
        }
    });
}

/// Looks up a mixture of a batch and any other keys, stored or not.
fn compare_lookups(
    index: &OrderedIndex,
    model: &BTreeMap<u64, u64>,
    batch: &[u64],
    others: &[u64],
    rng: &mut Rng,
) {
    let keys = Vec::from_iter(batch.iter().map(|&key| match rng.u8(..20) {
        0 => u64::MAX,
        1..10 => others[rng.usize(..others.len())],
        _ => key,
    }));
    let (mut values, mut found) = (vec![u64::MAX; keys.len()], vec![9; keys.len()]);
    index.get_batch(&keys, &mut values, &mut found).unwrap();
    for (at, key) in keys.iter().enumerate() {
        let expected = model.get(key).map_or((0, u64::MAX), |&value| (1, value));
        assert_eq!((found[at], values[at]), expected);
    }
}
