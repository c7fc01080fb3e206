//! Section 4 of the hybrid paper, repeated for every predicate engine and for two pairs of rivals.

mod engines;
mod rivals;

use crate::harness::{Bench, Result, Table};

const SIZES: [usize; 5] = [8000, 16_000, 32_000, 64_000, 128_000];

pub fn run(bench: &mut Bench) -> Result<Vec<Table>> {
    let given = &bench.settings.sizes;
    let sizes = if given.is_empty() { &SIZES } else { &given[..] };
    let mut sizes = Vec::from_iter(sizes.iter().map(|&size| bench.size(size)));
    sizes.sort_unstable();
    sizes.dedup();

    let mut tables = vec![rivals::packed(bench, &sizes)];
    tables.extend(rivals::hybrid(bench, &sizes));
    if bench.picks("all engines") {
        tables.push(engines::run(bench, &sizes)?);
    }
    Ok(tables)
}
