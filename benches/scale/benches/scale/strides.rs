//! Ids and keys in regular strides, through each use of a hash table.

use harness::{Table, figure};

use crate::handle::Handle;
use crate::size::mean_time;
use crate::subject::{Condition, Items, Keys, Kind, Subject, packed};
use crate::{Choice, add_row};

const ITEMS: u64 = 10_000;
const TRIALS: usize = 3;

pub static HASHED: [Subject; 4] = [
    Subject::new("`packed`: ids", packed(Condition::Equal), ITEMS),
    Subject::new("rules: ids and values", Kind::Rules(Condition::Equal), ITEMS),
    Subject::new(
        "`grouped-filter`: values",
        Kind::Predicates(c"grouped-filter", Condition::Equal),
        ITEMS,
    ),
    Subject::new("`ibs`: a set of ids", Kind::Predicates(c"ibs", Condition::Shared), ITEMS),
];

/// Powers of two and their neighbours, powers of ten, and the Fibonacci numbers that defeat hashing
/// by the golden ratio.
fn strides() -> impl Iterator<Item = u64> + Clone {
    let twos = (1..=48).map(|shift| 1 << shift);
    let neighbours = (8..=48).step_by(8).flat_map(|shift| [(1 << shift) - 1, (1 << shift) + 1]);
    let tens = (1..=14).map(|power| 10_u64.pow(power));
    twos.chain(neighbours).chain(tens).chain([6765, 832_040, 102_334_155, 12_586_269_025])
}

pub fn run(choice: &Choice) -> Vec<Table> {
    let mut table = Table::new("Insert and delete, ns");
    for subject in choice.among(&HASHED) {
        let count = subject.large / choice.divisor;
        let all =
            [Keys::Strided(1), Keys::Irregular].into_iter().chain(strides().map(Keys::Strided));
        let mut times = vec![f64::MAX; all.clone().count()];
        // A stride's trials are far apart, so that a slow spell of the machine spoils only one.
        for _ in 0..TRIALS {
            for (least, keys) in times.iter_mut().zip(all.clone()) {
                *least = least.min(cycle(Items { kind: subject.kind, keys, count }));
            }
        }
        let [counter, irregular, strided @ ..] = &mut times[..] else { unreachable!() };
        strided.sort_by(f64::total_cmp);
        let cells = [
            ("A counter", figure(*counter)),
            ("Random steps", figure(*irregular)),
            ("Median stride", figure(strided[strided.len() / 2])),
            ("Slowest stride", figure(strided[strided.len() - 1])),
        ];
        add_row(&mut table, subject.name, cells);
    }
    vec![table]
}

fn cycle(items: Items) -> f64 {
    let mut handle = Handle::empty(items);
    let insert = mean_time(items, 0..items.count, |item| handle.insert(item));
    assert_eq!(handle.length(), items.count);
    insert + mean_time(items, items.scattered(), |item| handle.delete(item))
}
