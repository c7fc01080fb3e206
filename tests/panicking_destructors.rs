//! A destructor that panics still gets each value once, and the removal is whole.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use streamdex::ordered::{self, Destructor, OrderedIndex};
use streamdex::strings::{self, StringIndex};
use streamdex::window::{self, Expiry, Window};

#[derive(Clone, Default)]
struct Released(Arc<Mutex<Vec<u64>>>);

impl Released {
    /// It panics on every tenth value, without the noise of the panic hook.
    fn destructor(&self) -> Destructor {
        let released = self.clone();
        Box::new(move |value| {
            released.0.lock().unwrap().push(value);
            if value.is_multiple_of(10) {
                panic::resume_unwind(Box::new(value));
            }
        })
    }

    /// Expects `removal` to release these values, and to pass on the first one's panic.
    #[track_caller]
    fn expect<R>(&self, values: std::ops::Range<u64>, removal: impl FnOnce() -> R) {
        let panic = panic::catch_unwind(AssertUnwindSafe(removal)).err().expect("a panic");
        assert_eq!(panic.downcast_ref(), Some(&values.start));
        assert_eq!(std::mem::take(&mut *self.0.lock().unwrap()), Vec::from_iter(values));
    }
}

#[test]
fn in_an_ordered_index() {
    let released = Released::default();
    let mut index = OrderedIndex::new(&ordered::Options::new()).unwrap();
    index.set_destructor(released.destructor());
    (0..200).for_each(|key| index.insert(key, key).unwrap());
    released.expect(0..100, || index.delete_range(..100));
    released.expect(100..200, || index.clear());
    (0..20).for_each(|key| index.insert(key, key).unwrap());
    released.expect(0..20, || drop(index));
}

#[test]
fn a_batch_stops_after_the_key() {
    let released = Released::default();
    let keys = Vec::from_iter(0..1000);
    // Only the value of key 300 panics.
    let values = Vec::from_iter(keys.iter().map(|&key| if key == 300 { 10 } else { 1 }));
    let mut index = OrderedIndex::new(&ordered::Options::new()).unwrap();
    index.set_destructor(released.destructor());
    index.insert_batch(&keys, &values).unwrap();
    assert!(panic::catch_unwind(AssertUnwindSafe(|| index.insert_batch(&keys, &values))).is_err());
    assert!(panic::catch_unwind(AssertUnwindSafe(|| index.delete_batch(&keys))).is_err());
    index.validate();
    assert_eq!((index.len(), released.0.lock().unwrap().len()), (699, 602));
}

#[test]
fn in_a_string_index() {
    let released = Released::default();
    let mut index = StringIndex::new(&strings::Options::new()).unwrap();
    index.set_destructor(released.destructor());
    (0..200).for_each(|key| index.insert(&[key], key.into()).unwrap());
    released.expect(0..100, || index.delete_range(..&[100]));
    released.expect(100..200, || index.clear());
    (0..20).for_each(|key| index.insert(&[key], key.into()).unwrap());
    released.expect(0..20, || drop(index));
}

#[test]
fn in_a_window() {
    for expiry in [Expiry::Bulk, Expiry::Incremental] {
        let released = Released::default();
        let mut window = Window::new(200, 50, &window::Options::new().expiry(expiry)).unwrap();
        window.set_destructor(released.destructor()).unwrap();
        (0..200).for_each(|key| _ = window.add(key as i64, key, key).unwrap());
        released.expect(0..100, || window.advance(250));
        window.validate();
        assert_eq!(window.count(.., ..), 100);
        released.expect(100..200, || window.clear());
        assert_eq!(window.span(), None);
        (0..20).for_each(|key| _ = window.add(0, key, key).unwrap());
        released.expect(0..20, || drop(window));
    }
}
