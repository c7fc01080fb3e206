//! Many small handles at once.

use harness::{Table, figure};

use crate::handle::Handle;
use crate::process::{mappings, resident_bytes, trimmed_resident_bytes};
use crate::subject::{Items, Keys};
use crate::{Choice, add_row};

const HANDLES: u64 = 100_000;
const ITEMS: u64 = 10;

pub fn run(choice: &Choice) -> Vec<Table> {
    let (mut table, count) = (Table::new("Bytes a handle"), HANDLES / choice.divisor);
    for subject in choice.subjects() {
        let items = Items { kind: subject.kind, keys: Keys::Random, count: ITEMS };
        let contents: Vec<_> = (0..ITEMS).map(|number| items.get(number)).collect();
        // Filled now, so that its own pages are not counted.
        let mut handles: Vec<_> = (0..count).map(|_| std::hint::black_box(None)).collect();
        let (before, mappings_before) = (trimmed_resident_bytes(), mappings());
        let resident = || figure((resident_bytes() - before) / count as f64);

        handles.fill_with(|| Some(Handle::empty(items)));
        let (empty, empty_resident) = (figure(Handle::empty(items).bytes()), resident());
        for item in &contents {
            handles.iter_mut().flatten().for_each(|handle| handle.insert(item));
        }
        for handle in handles.iter().flatten() {
            contents.iter().for_each(|item| handle.find(item));
        }
        let cells = [
            ("Empty", empty),
            ("Empty, resident", empty_resident),
            ("10 items", figure(Handle::full(items).bytes())),
            ("10 items, resident", resident()),
            ("New mappings", mappings().saturating_sub(mappings_before).to_string()),
        ];
        add_row(&mut table, subject.name, cells);
    }
    vec![table]
}
