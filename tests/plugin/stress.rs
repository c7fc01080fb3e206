//! What only a plug-in, or the walks derived for it, can get wrong.

use std::collections::BTreeSet;
use std::thread;

use fastrand::Rng;
use streamdex::ordered::{Options, OrderedIndex};
use streamdex::{Flow, Nearest, Order};

fn index_of(engine: &str, keys: impl IntoIterator<Item = u64>) -> OrderedIndex {
    let mut index = OrderedIndex::new(&Options::new().engine(engine)).unwrap();
    keys.into_iter().for_each(|key| index.insert(key, !key).unwrap());
    index
}

pub fn clusters_at_every_scale_are_walked_both_ways(engine: &str) {
    let (mut random, mut keys) = (Rng::with_seed(1), BTreeSet::from([0, u64::MAX]));
    for _ in 0..200 {
        let (start, stride) = (random.u64(..) >> random.u32(..64), 1 << random.u32(..48));
        keys.extend((0..random.u64(..400)).map(|step| start.wrapping_add(step * stride)));
    }
    let index = index_of(engine, keys.iter().copied());
    for order in [Order::Ascending, Order::Descending] {
        let mut rest = keys.iter().copied();
        let _ = index.walk(.., order, |key, value| {
            let expected = if order == Order::Ascending { rest.next() } else { rest.next_back() };
            assert_eq!((Some(key), value), (expected, !key));
            Flow::Continue(())
        });
        assert_eq!(rest.next(), None);
    }
    for &key in keys.iter().step_by(7) {
        let below = index.nearest(key, Nearest::Below).map(|(key, _)| key);
        assert_eq!(below.as_ref(), keys.range(..key).next_back());
    }
    index.validate();
}

pub fn readers_share_an_index_on_small_stacks(engine: &str) {
    const KEYS: u64 = 50_000;
    let index = index_of(engine, 0..KEYS);
    thread::scope(|scope| {
        for seed in 0..4 {
            let (index, mut random) = (&index, Rng::with_seed(seed));
            let read = move || {
                let own = index_of(engine, 0..KEYS);
                for key in (0..KEYS).map(|_| random.u64(20..KEYS)) {
                    assert_eq!((index.get(key), own.get(key)), (Some(!key), Some(!key)));
                    assert_eq!(index.count(key - 20..key), 20);
                }
            };
            thread::Builder::new().stack_size(128 << 10).spawn_scoped(scope, read).unwrap();
        }
    });
}

#[cfg(target_os = "linux")]
pub fn deletion_works_when_memory_has_run_out(engine: &str) {
    let key = |number: u64| number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut index = index_of(engine, []);
    let (stored, refusal, wrong) = with_little_memory(|| {
        let (stored, refusal) = (0..)
            .find_map(|number| Some((number, index.insert(key(number), number).err()?.kind())))
            .unwrap();
        // Each block that a deletion frees is taken at once, so that the next one finds none.
        let wrong = (0..stored).step_by(2).filter(|&number| {
            take_all_memory();
            index.take(key(number)) != Some(number)
        });
        (stored, refusal, wrong.count())
    });
    assert_eq!((refusal, wrong), (streamdex::ErrorKind::NoMemory, 0));
    index.validate();
    for number in 0..=stored {
        let kept = (number % 2 == 1 && number < stored).then_some(number);
        assert_eq!(index.get(key(number)), kept);
        assert_eq!(index.replace(key(number), 0), Ok(kept));
    }
}

/// Runs `work` with no more address space, and with only 4 MiB of the heap free.
#[cfg(target_os = "linux")]
fn with_little_memory<R>(work: impl FnOnce() -> R) -> R {
    let allowance: Vec<_> = (0..64).map(|_| Vec::<u8>::with_capacity(64 << 10)).collect();
    let mut usual = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call writes only the struct that it is given.
    assert_eq!(unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut usual) }, 0);
    // SAFETY: the call only reads the struct that it is given.
    let set =
        |limit: libc::rlimit| assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
    set(libc::rlimit { rlim_cur: 0, ..usual });
    take_all_memory();
    drop(std::hint::black_box(allowance));
    let result = work();
    set(usual);
    result
}

#[cfg(target_os = "linux")]
fn take_all_memory() {
    for size in [4096, 256, 16] {
        // SAFETY: allocating has no precondition. The blocks are leaked.
        while !std::hint::black_box(unsafe { libc::malloc(size) }).is_null() {}
    }
}
