//! The inputs that have caught the users of radix trees.

use streamdex::strings::{KeyRange, MAX_LENGTH, StringIndex};
use streamdex::{ErrorKind, Flow, Nearest, Order};

use crate::{entries, index_of};

fn values<'k>(index: &StringIndex, range: impl Into<KeyRange<'k>>) -> Vec<u64> {
    entries(index, range.into(), Order::Ascending).into_iter().map(|entry| entry.1).collect()
}

#[test]
fn a_key_may_be_a_prefix_of_another() {
    let pairs: [[&[u8]; 2]; 4] =
        [[b"test", b"tester"], [&[0], &[0, 1]], [&[0], &[0, 0]], [&[], &[0]]];
    for [short, long] in pairs {
        for (keys, order) in [([short, long], [0, 1]), ([long, short], [1, 0])] {
            let mut index = index_of(keys);
            assert_eq!(values(&index, KeyRange::prefix(short)), order);
            assert_eq!(values(&index, KeyRange::prefix(long)), order[1..]);
            assert_eq!(index.take(keys[0]), Some(0));
            assert_eq!(keys.map(|key| index.get(key)), [None, Some(1)]);
        }
    }
}

#[test]
fn the_empty_key_may_be_alone() {
    let mut index = index_of([""]);
    assert_eq!((index.get(b""), index.get(&[0])), (Some(0), None));
    assert_eq!(values(&index, ""..=""), [0]);
    assert_eq!(index.nearest(b"a", Nearest::Below), Some((&b""[..], 0)));
    assert_eq!(index.nearest(b"", Nearest::Below), None);
    assert!(index.delete(b"") && index.is_empty());
}

#[test]
fn a_search_may_end_inside_a_stored_key() {
    let index = index_of(["", "aaa", "bbb"]);
    assert_eq!(index.nearest(b"aa", Nearest::AtOrAbove), Some((&b"aaa"[..], 1)));
    assert_eq!(index.nearest(b"aa", Nearest::AtOrBelow), Some((&b""[..], 0)));
}

#[test]
fn ten_thousand_nested_keys_fit_a_small_stack() {
    let work = || {
        let longest = vec![b'a'; 10_000];
        let mut index = index_of((1..=10_000).map(|len| &longest[..len]));
        let mut expected = 1..;
        let _ = index.walk(.., Order::Ascending, |key, _| {
            assert_eq!(Some(key.len()), expected.next());
            Flow::Continue(())
        });
        assert_eq!(expected.next(), Some(10_001));
        assert_eq!(index.delete_range(KeyRange::prefix(&longest[..5_001])), 5_000);
        index.validate();
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_prefix_may_be_all_ones() {
    let keys: [&[u8]; 6] =
        [&[0xfe, 0xff], &[0xff], &[0xff, 0], &[0xff; 2], &[0xff; 9], &[0xff; MAX_LENGTH]];
    let mut index = index_of(keys);
    assert_eq!(values(&index, KeyRange::prefix(&[0xfe, 0xff])), [0]);
    assert_eq!(values(&index, KeyRange::prefix(&[0xff])), [1, 2, 3, 4, 5]);
    assert_eq!(values(&index, KeyRange::prefix(&[0xff; MAX_LENGTH])), [5]);
    assert_eq!(index.delete_range(KeyRange::prefix(&[0xff; 2])), 3);
    assert_eq!(values(&index, ..), [0, 1, 2]);
}

#[test]
fn a_longer_key_is_refused() {
    let mut index = index_of([[7; MAX_LENGTH]]);
    let too_long = [7; MAX_LENGTH + 1];
    assert_eq!(index.insert(&too_long, 1).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!((index.get(&too_long), index.len()), (None, 1));
    let failure = index.insert_batch([&b"fine"[..], &too_long], &[1, 2]).unwrap_err();
    assert_eq!((failure.applied, failure.error.kind()), (1, ErrorKind::Limit));
}

/// The stranger agrees with the stored keys in the bytes that nodes compare, but not before them.
#[test]
fn a_key_may_differ_only_in_bytes_that_all_others_share() {
    let mut index = index_of((0..20_000).map(|number| format!("shared/{number:05}")));
    for (stranger, rank) in [("sharec/10000", 0), ("sharee/10000", 20_001), ("share", 0)] {
        assert_eq!((index.get(stranger.as_bytes()), index.rank(stranger.as_bytes())), (None, rank));
        index.insert(stranger.as_bytes(), 0).unwrap();
        index.validate();
    }
}
