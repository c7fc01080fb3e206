//! Memory: the cap, failed allocations, and giving it back.

use std::collections::BTreeMap;

use fastrand::Rng;
use streamdex::ErrorKind;
use streamdex::ordered::{Options, OrderedIndex};
use streamdex::testing::with_allocations;

use super::cases::entries;

pub fn the_cap_refuses_and_changes_nothing(engine: &str) {
    const CAP: usize = 200_000;
    let mut index = OrderedIndex::new(&Options::new().engine(engine).max_bytes(CAP)).unwrap();
    let mut rng = Rng::with_seed(1);
    let keys: Vec<_> = (0..CAP).map(|_| rng.u64(..1 << 24)).collect();
    let failure = index.insert_batch(&keys, &keys).unwrap_err();
    assert_eq!(failure.error.kind(), ErrorKind::Limit);
    assert!((CAP / 2..=CAP).contains(&index.bytes()));

    index.validate();
    let model: BTreeMap<_, _> = keys[..failure.applied].iter().map(|&key| (key, key)).collect();
    assert_eq!(entries(&index), Vec::from_iter(model));
    index.delete_batch(&keys[..failure.applied]);
    index.insert(keys[failure.applied], 0).unwrap();
    assert_eq!(index.len(), 1);
}

pub fn a_failed_allocation_changes_nothing(engine: &str) {
    let options = Options::new().engine(engine).summaries(true);
    let mut index = (0..)
        .find_map(|allowed| with_allocations(allowed, || OrderedIndex::new(&options)).0.ok())
        .unwrap();
    let (mut rng, mut model, mut refusals) = (Rng::with_seed(2), BTreeMap::new(), 0);
    for value in 0..2000 {
        let key = rng.u64(..1 << 18);
        for allowed in 0.. {
            let Err(error) = with_allocations(allowed, || index.insert(key, value)).0 else {
                break;
            };
            refusals += 1;
            assert_eq!(error.kind(), ErrorKind::NoMemory);
            index.validate();
            assert_eq!(entries(&index), Vec::from_iter(model.clone()));
        }
        model.insert(key, value);
    }
    assert!(refusals > 0);

    with_allocations(0, || {
        assert_eq!(index.delete_range(..1 << 16), model.range(..1 << 16).count() as u64);
        model.range(1 << 16..).for_each(|(&key, &value)| assert_eq!(index.take(key), Some(value)));
    });
    index.validate();
    assert!(index.is_empty());
}

pub fn memory_follows_the_live_keys(engine: &str) {
    const LIVE: u64 = 4000;
    let mut index = OrderedIndex::new(&Options::new().engine(engine)).unwrap();
    let empty = index.bytes();
    (0..LIVE).for_each(|key| index.insert(key, key).unwrap());
    let full = index.bytes();
    for key in LIVE..20 * LIVE {
        index.insert(key, key).unwrap();
        index.delete(key - LIVE);
    }
    assert!(index.bytes() <= 2 * full + 8192, "{} bytes, against {full} at first", index.bytes());
    index.clear();
    assert_eq!(index.bytes(), empty);
}
