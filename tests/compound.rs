//! Compound keys.

use streamdex::ErrorKind;
use streamdex::compound::Layout;

fn thesis() -> Layout {
    Layout::new(&[("x", 4), ("d", 1), ("s", 7), ("v", 20)]).unwrap()
}

#[track_caller]
fn refused<T>(outcome: streamdex::Result<T>, cause: &str) {
    let error = outcome.err().expect("it was accepted");
    assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Argument, cause));
}

#[test]
fn packs_the_first_field_highest() {
    let layout = thesis();
    assert_eq!(layout.pack(&[0xA, 1, 0x15, 0xBCDEF]), Ok(0xA95B_CDEF));
    assert_eq!(layout.range(&[0xA, 1, 0x15]), Ok(0xA950_0000..=0xA95F_FFFF));
    assert_eq!(layout.range(&[]), Ok(0..=0xFFFF_FFFF));
    assert_eq!(layout.range(&[0, 0, 0, 9]), Ok(9..=9));
    assert_eq!([0, 1, 3, 4, 99].map(|prefix| layout.bits_after(prefix)), [32, 28, 20, 0, 0]);
}

#[test]
fn keys_sort_as_their_fields_and_come_back() {
    let mut random = fastrand::Rng::with_seed(5);
    let shapes: [&[u32]; 5] = [&[64], &[1; 64], &[1, 63], &[63, 1], &[3, 2, 9]];
    for widths in shapes {
        let layout =
            Layout::new(&widths.iter().map(|&width| ("", width)).collect::<Vec<_>>()).unwrap();
        for _ in 0..500 {
            let mut draw = || widths.iter().map(|width| random.u64(..) >> (64 - width)).collect();
            let (a, b): (Vec<u64>, Vec<u64>) = (draw(), draw());
            let (key_a, key_b) = (layout.pack(&a).unwrap(), layout.pack(&b).unwrap());
            assert_eq!(key_a.cmp(&key_b), a.cmp(&b));
            assert_eq!(layout.unpack(key_a).unwrap().collect::<Vec<_>>(), a);
            let prefix = &a[..random.usize(..=a.len())];
            assert!(layout.range(prefix).unwrap().contains(&key_a));
            assert_eq!(layout.range(prefix).unwrap().contains(&key_b), b.starts_with(prefix));
        }
    }
}

#[test]
fn errors_name_the_field() {
    let layout = thesis();
    refused(layout.pack(&[0, 0, 128, 0]), "field 2 (\"s\") is 128, which does not fit its 7 bits");
    refused(layout.range(&[16]), "field 0 (\"x\") is 16, which does not fit its 4 bits");
    refused(layout.pack(&[0; 3]), "the key has 4 fields, not 3");
    refused(layout.range(&[0; 5]), "the key has 4 fields, not 5");
    refused(layout.unpack(1 << 32), "the key 4294967296 is wider than 32 bits");
    refused(Layout::new(&[]), "a key needs at least one field");
    refused(Layout::new(&[("a", 1), ("", 0)]), "field 1 has a width of 0");
    refused(
        Layout::new(&[("a", 60), ("b", 5)]),
        "field 1 (\"b\") takes the key to 65 bits, over 64",
    );
    let long = "n".repeat(32);
    refused(Layout::new(&[(&long, 1)]), &format!("field 0 (\"{long}\") has a name over 31 bytes"));
}
