//! Refuses each allocation of a handle's life in turn, beside a twin that is refused nothing.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;
use streamdex::ordered::Destructor;
use streamdex::{BatchError, ErrorKind, Result};

use crate::heap::{ALL, Account};

/// The most items in one call.
pub const BATCH: usize = 8;

/// What a handle holds is named by *items*, numbers that also serve as values. Only `survey`,
/// `validate` and `own` may allocate for themselves.
pub trait Handle {
    /// Adds up to [`BATCH`] items by one of the calls that can, which `call` chooses. A value that
    /// the handle hands back, or does not take, goes to `release`.
    fn add(&mut self, call: u8, items: Range<u64>, release: &Tally) -> Result<(), BatchError>;

    /// Removes an item, and perhaps others, by the call that `call` chooses.
    fn remove(&mut self, call: u8, item: u64, release: &Tally);

    /// Hashes the contents, as each kind of query sees them.
    fn read(&self, hasher: &mut DefaultHasher);

    /// Hashes the answers of the queries that need memory.
    fn survey(&self, _: &mut DefaultHasher) -> Result<()> {
        Ok(())
    }

    fn validate(&self);

    fn bytes(&self) -> usize;

    /// Sets the destructor, and says whether this handle takes one.
    fn own(&mut self, _: Destructor) -> bool {
        false
    }
}

/// How often each value has been released.
#[derive(Clone)]
pub struct Tally(Arc<[AtomicU8]>);

impl Tally {
    fn new(values: u64) -> Self {
        Self((0..values).map(|_| AtomicU8::new(0)).collect())
    }

    pub fn note(&self, value: Option<u64>) {
        // Handles with no destructor hand back sums, which may be anything.
        if let Some(count) = value.and_then(|value| self.0.get(value as usize)) {
            count.fetch_add(1, Relaxed);
        }
    }
}

/// Creates something with each allocation refused in turn. No failed attempt keeps any memory.
pub fn create<H>(account: Account, make: impl Fn() -> Result<H>) -> H {
    for first in 0.. {
        for refused in [first..first + 1, first..usize::MAX] {
            match account.run(refused, &make) {
                (Ok(handle), false) => return handle,
                (Ok(_), true) => {}
                (Err(error), met) => assert!(met && error.kind() == ErrorKind::NoMemory, "{error}"),
            }
            assert_eq!(account.bytes(), 0);
        }
    }
    unreachable!()
}

/// Fills a handle with `count` items and empties it: once with a lasting shortage that starts at
/// each allocation in turn, and once with shortages of a single allocation.
pub fn survives<H: Handle>(count: u64, make: impl Fn() -> Result<H>) {
    for shortage in [usize::MAX / 2, 1] {
        let (account, tally) = (Account::new(), Tally::new(count));
        let (mut handle, mut twin) = (create(account, &make), make().unwrap());
        let noted = tally.clone();
        let owns = handle.own(Box::new(move |value| noted.note(Some(value))));
        twin.own(Box::new(drop));
        let mut trial = Trial { handle, twin, account, tally: tally.clone(), shortage };
        trial.run(count);
        drop(trial);
        assert_eq!(account.bytes(), 0);
        assert_eq!(tally.0.iter().position(|count| owns && count.load(Relaxed) != 1), None);
    }
}

struct Trial<H> {
    handle: H,
    twin: H,
    account: Account,
    tally: Tally,
    /// How many allocations in a row are refused.
    shortage: usize,
}

impl<H: Handle> Trial<H> {
    fn run(&mut self, count: u64) {
        let (mut rng, mut next, mut refusals) = (Rng::with_seed(1), 0, 0);
        while next < count {
            let items = next..count.min(next + rng.u64(1..=BATCH as u64));
            next = items.end;
            let first = if self.shortage == 1 { rng.usize(..3) } else { 0 };
            refusals += self.add(rng.u8(..), items, first);
            self.remove(rng.u8(..), rng.u64(..next), rng.usize(..2));
        }
        assert!(refusals > 0);
        self.compare_surveys();
        for item in 0..count {
            if item % (count / 8) == 0 {
                self.compare();
            }
            self.remove(rng.u8(..), item, rng.usize(..2));
        }
        self.compare();
    }

    /// Tries until the call succeeds, and returns how many tries met a refusal.
    fn add(&mut self, call: u8, mut items: Range<u64>, mut first: usize) -> usize {
        for refusals in 0.. {
            let (held, refused) = (self.account.bytes(), first..first + self.shortage);
            let (outcome, met) =
                self.account.run(refused, || self.handle.add(call, items.clone(), &self.tally));
            let end =
                outcome.as_ref().err().map_or(items.end, |it| items.start + it.applied as u64);
            self.twin.add(call, items.start..end, &Tally::new(0)).unwrap();
            let Err(BatchError { error, applied, .. }) = outcome else {
                return refusals + usize::from(met);
            };
            assert!(met && error.kind() == ErrorKind::NoMemory, "{error}");
            drop(error);
            self.compare();
            items.start = end;
            // What a failed call has gained it need not ask for again, so the numbers move down.
            if applied > 0 {
                first = first.min(1);
            } else if self.account.bytes() <= held {
                first += 1;
            }
        }
        unreachable!()
    }

    fn remove(&mut self, call: u8, item: u64, first: usize) {
        let refused = first..first + self.shortage;
        self.account.run(refused, || self.handle.remove(call, item, &self.tally));
        self.twin.remove(call, item, &Tally::new(0));
    }

    fn compare_surveys(&self) {
        let survey = |handle: &H| {
            let mut hasher = DefaultHasher::new();
            handle.survey(&mut hasher).map(|()| hasher.finish())
        };
        let expected = survey(&self.twin).unwrap();
        create(Account::new(), || survey(&self.handle).map(|found| assert_eq!(found, expected)));
    }

    fn compare(&self) {
        self.handle.validate();
        let [ours, twins] = [&self.handle, &self.twin].map(|handle| {
            let mut hasher = DefaultHasher::new();
            assert!(!self.account.run(ALL, || handle.read(&mut hasher)).1, "a query allocates");
            hasher.finish()
        });
        assert_eq!(ours, twins, "the contents differ");
        // In this order, since a helper thread may free more between the two.
        let (reported, held) = (self.handle.bytes(), self.account.bytes());
        assert!(held <= reported, "{held} bytes are held, and {reported} are reported");
    }
}
