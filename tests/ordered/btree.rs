//! What the default engine promises beyond the others, at sizes that make it tall.

use fastrand::Rng;
use streamdex::ordered::{Options, OrderedIndex};
use streamdex::testing::with_scalar;
use streamdex::{Number, ValueType, Wanted};

use super::model::{Keys, Trial};

fn filled(keys: impl IntoIterator<Item = u64>) -> OrderedIndex {
    let mut index = OrderedIndex::new(&Options::new()).unwrap();
    keys.into_iter().for_each(|key| index.insert(key, key).unwrap());
    index.validate();
    index
}

#[test]
fn tall_trees_agree_with_the_model() {
    for (seed, keys) in Keys::ALL.into_iter().enumerate() {
        let options = Options::new().value_type(ValueType::I64).summaries(seed % 2 == 0);
        Trial::new(&options, 100 + seed as u64).run(keys, 45_000);
    }
}

#[test]
fn leaves_stay_full_on_random_keys_and_on_series() {
    const KEYS: u64 = 1_000_000;
    let bytes_per_key = |index: OrderedIndex| index.bytes() as f64 / KEYS as f64;
    let mut rng = Rng::with_seed(3);
    assert!(filled([]).bytes() < 1024);
    assert!(bytes_per_key(filled((0..KEYS).map(|_| rng.u64(..)))) <= 25.0);
    assert!(bytes_per_key(filled(0..KEYS)) <= 18.0);
    assert!(bytes_per_key(filled((0..KEYS).map(|n| (n % 100) << 40 | (n / 100)))) <= 20.0);
    assert!(bytes_per_key(filled((0..KEYS).map(|n| (1 << 40) - n))) <= 20.0);
}

#[test]
fn memory_goes_back_after_scattered_deletion() {
    let mut keys = Vec::from_iter(0..400_000);
    let mut index = filled(keys.clone());
    let full = index.bytes();
    Rng::with_seed(4).shuffle(&mut keys);
    index.delete_batch(&keys[4000..]);
    index.validate();
    assert!(index.bytes() < full / 15, "{} of {full} bytes", index.bytes());
}

#[test]
fn sums_of_doubles_round_alike_however_the_leaves_are_cut() {
    let mut rng = Rng::with_seed(5);
    let mut entries: Vec<_> = (0..5000).map(|key| (key, (rng.f64() * 1e6).to_bits())).collect();
    let sums = [false, true, false].map(|scalar| {
        let options = Options::new().value_type(ValueType::F64);
        let mut index = with_scalar(scalar, || OrderedIndex::new(&options)).unwrap();
        entries.iter().for_each(|&(key, value)| index.insert(key, value).unwrap());
        rng.shuffle(&mut entries);
        index.stats(17..4321, Wanted::Totals).sum().map(Number::to_bits)
    });
    assert_eq!(sums[..2], sums[1..]);
}

#[test]
fn keys_that_only_look_like_a_series_do_not_get_a_leaf_each() {
    let group = |base: u64| {
        let closing_in = std::iter::successors(Some(1_u64 << 48), |gap| Some(gap / 100 * 49));
        (0..31).chain(closing_in.take_while(|&gap| gap > 100)).map(move |offset| base + offset)
    };
    let index = filled((3..1000).rev().flat_map(|number| group(number << 50)));
    assert!(index.bytes() < 50 * index.len() as usize, "{index:?} takes {} bytes", index.bytes());
}
