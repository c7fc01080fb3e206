//! The memory that is left when 99 items in 100 have been deleted, and the pauses of deleting them.

use harness::{Table, figure};

use crate::handle::Handle;
use crate::pauses::Pauses;
use crate::process::{resident_bytes, trimmed_resident_bytes};
use crate::subject::{Items, Keys};
use crate::{Choice, add_row};

const ITEMS: u64 = 2_000_000;

#[derive(Clone, Copy)]
enum Way {
    Random,
    OldestFirst,
    Range,
}

const WAYS: [(Way, &str); 3] =
    [(Way::Random, "at random"), (Way::OldestFirst, "oldest first"), (Way::Range, "as a range")];

pub fn run(choice: &Choice) -> Vec<Table> {
    let (mut memory, mut stalls) = (Table::new("99% deleted"), Table::new("One delete, µs"));
    for subject in choice.subjects() {
        let mut pauses = None;
        for (way, name) in WAYS {
            let keys = if let Way::Random = way { Keys::Random } else { Keys::Ascending };
            let items = Items { kind: subject.kind, keys, count: ITEMS / choice.divisor };
            let is_possible = match way {
                Way::Range => Handle::empty(items).deletes_ranges(),
                _ => Handle::empty(items).deletes_items(),
            };
            if is_possible {
                let cells = empty(items, way, &mut pauses);
                add_row(&mut memory, &format!("{}: {name}", subject.name), cells);
            }
        }
        pauses.inspect(|pauses| pauses.add_to(&mut stalls, subject.name));
    }
    vec![memory, stalls]
}

fn empty(items: Items, way: Way, pauses: &mut Option<Pauses>) -> [(&'static str, String); 4] {
    let (before, doomed) = (trimmed_resident_bytes(), items.count / 100 * 99);
    let mut handle = Handle::full(items);
    let (reported, resident) = (handle.bytes(), resident_bytes() - before);

    let mut numbers: Box<dyn Iterator<Item = u64>> = match way {
        Way::Random => Box::new(items.scattered()),
        _ => Box::new(0..items.count),
    };
    let first = numbers.by_ref().take(doomed as usize);
    if let Way::Range = way {
        handle.delete_through(&items.get(first.last().expect("there are items")));
    } else {
        let pauses = pauses.get_or_insert_with(Pauses::new);
        items.in_chunks(first, |chunk| pauses.time_each(chunk, |item| handle.delete(item)));
    }
    let percent = |share: f64| format!("{:.1}%", 100.0 * share.max(0.0));
    let cells = [
        ("Full, MB", figure(reported / 1e6)),
        ("Reported", percent(handle.bytes() / reported)),
        ("Resident", percent((resident_bytes() - before) / resident)),
        ("After `malloc_trim`", percent((trimmed_resident_bytes() - before) / resident)),
    ];
    assert_eq!(handle.length(), items.count - doomed);
    items.in_chunks(numbers, |chunk| chunk.iter().for_each(|item| handle.find(item)));
    cells
}
