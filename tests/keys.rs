//! The order-preserving key encoders.

use fastrand::Rng;
use streamdex::key;

#[test]
fn integer_keys_keep_order_and_decode() {
    let numbers = [i64::MIN, i64::MIN + 1, -1, 0, 1, 1768907725507217522, i64::MAX];
    assert!(numbers.map(key::from_i64).is_sorted_by(|a, b| a < b));
    assert_eq!(numbers.map(key::from_i64).map(key::to_i64), numbers);
}

#[test]
fn double_keys_keep_order_and_decode() {
    let mut rng = Rng::with_seed(1);
    let special =
        [f64::NEG_INFINITY, f64::MIN, -5e-324, -0.0, 0.0, 5e-324, f64::MAX, f64::INFINITY];
    let random = (0..300).map(|_| f64::from_bits(rng.u64(..))).filter(|number| !number.is_nan());
    let numbers: Vec<_> = random.chain(special).collect();
    for &a in &numbers {
        assert_eq!(key::to_f64(key::from_f64(a)), a);
        for &b in &numbers {
            assert_eq!(Some(key::from_f64(a).cmp(&key::from_f64(b))), a.partial_cmp(&b));
        }
    }
}

#[test]
fn every_nan_has_the_last_key() {
    assert_eq!([f64::NAN, -f64::NAN].map(key::from_f64), [u64::MAX; 2]);
    assert!(key::to_f64(u64::MAX).is_nan() && key::to_f64(0).is_nan());
}
