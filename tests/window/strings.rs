//! String keys, against a window of numbers that sort alike.

use fastrand::Rng;
use streamdex::ErrorKind;
use streamdex::strings::{KeyRange, MAX_LENGTH};
use streamdex::testing::with_allocations;
use streamdex::window::{Added, Combine, Options, StringWindow, Window};

use crate::model::{COMBINES, EXPIRIES};
use crate::twins::{compare, name};

#[test]
fn strings_answer_as_numbers_do() {
    let mut random = Rng::with_seed(2);
    for (combine, expiry) in COMBINES.into_iter().flat_map(|it| EXPIRIES.map(|expiry| (it, expiry)))
    {
        let options = Options::new().combine(combine).expiry(expiry);
        let mut strings = StringWindow::new(100, 10, &options).unwrap();
        let mut numbers = Window::new(100, 10, &options).unwrap();
        for step in 0..3000 {
            let now = step / 8 + step / 1000 * 5000;
            let time = if random.u8(..50) == 0 { now << 20 } else { now - random.i64(0..110) };
            let (key, value) = (random.u64(..1 + step as u64 % 100), random.u64(..99));
            let (text, mut allowed) = (name(key), 0..);
            let mut add = |allowed| with_allocations(allowed, || strings.add(time, &text, value)).0;
            assert_eq!(allowed.find_map(|it| add(it).ok()), numbers.add(time, key, value).ok());
            if step % 97 == 0 {
                for (low, more) in [(0, 99), (key, 0), (key / 2, 2), (10, 50)] {
                    compare(&strings, &numbers, now - random.i64(0..150), (low, low + more));
                }
            }
        }
        assert_eq!((strings.late(), strings.strays()), (numbers.late(), numbers.strays()));
    }
}

#[test]
fn any_bytes_are_a_key() {
    let mut window = StringWindow::new(10, 1, &Options::new()).unwrap();
    let keys = [&b""[..], b"\0", b"db", b"db\xff", &[b'x'; MAX_LENGTH]];
    window.add_batch(&[0; 5], &keys, &[1; 5], |_| unreachable!()).unwrap();
    assert!(window.iter().map(|entry| entry.1).eq(keys));
    assert_eq!([b"", &b"db"[..], b"e"].map(|it| window.count(.., KeyRange::prefix(it))), [5, 2, 0]);
    assert_eq!(window.add(0, &[0; MAX_LENGTH + 1], 1).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_keys_memory_goes_with_its_last_value() {
    for combine in [Combine::Keep, Combine::Sum] {
        let mut window = StringWindow::new(1000, 1, &Options::new().combine(combine)).unwrap();
        for (time, letter) in [(0, b'a'), (0, b'b'), (1, b'b'), (2, b'c')] {
            assert_eq!(window.add(time, &[letter; 50_000], 1), Ok(Added::Stored));
        }
        // Each key is held twice.
        let keys_at = |time| {
            window.advance(time);
            window.bytes() / 100_000
        };
        assert_eq!([999, 1000, 1001, 1002].map(keys_at), [3, 2, 1, 0]);
        assert_eq!(window.add(0, &[b'd'; 50_000], 1), Ok(Added::Late));
        assert!(window.bytes() < 4000);
    }
}

#[test]
fn strings_have_no_groups() {
    let error = StringWindow::new(10, 1, &Options::new().group_bits(8)).unwrap_err();
    assert!(error.kind() == ErrorKind::Argument && error.to_string().contains("prefix"));
}
