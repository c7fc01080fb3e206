//! Costs at a large size against a tenth of it, and the pauses on the way there.

use std::time::Duration;

use harness::{Table, figure};

use crate::handle::Handle;
use crate::pauses::{Pauses, of_an_empty_loop, of_new_huge_pages};
use crate::process::thread_time;
use crate::subject::{Item, Items, Keys};
use crate::{Choice, add_row};

const COLUMNS: [&str; 4] = ["Insert, ns", "Find, ns", "Delete, ns", "Bytes an item"];

/// The most items that one figure is taken over.
const SAMPLE: u64 = 400_000;

pub fn run(choice: &Choice) -> Vec<Table> {
    let (mut costs, mut stalls) = (Table::new("A tenth → all"), Table::new("One insert, µs"));
    for subject in choice.subjects() {
        let count = subject.large / choice.divisor;
        let items = Items { kind: subject.kind, keys: Keys::Random, count };
        let small = costs_of(Items { count: count / 10, ..items }, &mut Pauses::new());
        let mut pauses = Pauses::new();
        let large = costs_of(items, &mut pauses);
        let cells = std::array::from_fn::<_, 4, _>(|column| {
            let pair = small[column].zip(large[column]);
            let cell = pair.map(|(small, large)| format!("{} → {}", figure(small), figure(large)));
            (COLUMNS[column], cell.unwrap_or_default())
        });
        let label = format!("{}: {}M", subject.name, count as f64 / 1e6);
        add_row(&mut costs, &label, cells);
        pauses.add_to(&mut stalls, &label);
    }
    let divisor = choice.divisor as u32;
    of_an_empty_loop(Duration::from_secs(5) / divisor).add_to(&mut stalls, "*an empty loop*");
    of_new_huge_pages(1000 / divisor as usize).add_to(&mut stalls, "*touching a new huge page*");
    vec![costs, stalls]
}

/// The last items are inserted without a clock between them, for the mean time at full size.
fn costs_of(items: Items, pauses: &mut Pauses) -> [Option<f64>; 4] {
    let (mut handle, sample) = (Handle::empty(items), SAMPLE.min(items.count / 10));
    let last = items.count - sample;
    items.in_chunks(0..last, |chunk| pauses.time_each(chunk, |item| handle.insert(item)));
    let insert = mean_time(items, last..items.count, |item| handle.insert(item));
    assert_eq!(handle.length(), items.count);
    let bytes = handle.bytes() / items.count as f64;

    let scattered = |skipped| items.scattered().skip(skipped as usize).take(sample as usize);
    let find = mean_time(items, scattered(0), |item| handle.find(item));
    let delete = handle.deletes_items().then(|| {
        let time = mean_time(items, scattered(sample), |item| handle.delete(item));
        assert_eq!(handle.length(), last);
        time
    });
    [Some(insert), Some(find), delete, Some(bytes)]
}

/// In nanoseconds of the thread's own time.
pub fn mean_time(
    items: Items,
    numbers: impl Iterator<Item = u64>,
    mut call: impl FnMut(&Item),
) -> f64 {
    let (mut total, mut calls) = (Duration::ZERO, 0);
    items.in_chunks(numbers, |chunk| {
        let start = thread_time();
        chunk.iter().for_each(&mut call);
        total += thread_time() - start;
        calls += chunk.len();
    });
    total.as_nanos() as f64 / calls as f64
}
