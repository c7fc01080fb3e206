//! Figures 8 to 12 of the ordered indexing thesis, for every engine and for Judy.
//!
//! Usage: `thesis FOLDER [PLUG-IN...]`. It prints the tables and writes the plots to the folder.

mod engines;
mod figure;
mod linear_road;

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use fastrand::Rng;
use figure::Figure;
use harness::{heap_bytes, publish};
use ordered::{Keys, value_of};

/// An index grows and shrinks by this many keys between measurements, as in the thesis.
const STEP: usize = 500_000;
const STEPS: usize = 6;

/// Each search covers one key in `SELECTIVITY`.
const SEARCHES: usize = 500;
const SELECTIVITY: usize = 1000;

/// An engine that takes more memory than this drops out of the figure for random keys.
const CEILING: usize = 1 << 30;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = PathBuf::from(arguments.next().ok_or("usage: thesis FOLDER [PLUG-IN...]")?);
    std::fs::create_dir_all(&folder)?;
    arguments.for_each(|path| engines::load_plugin(&path));

    let [insertion, deletion, search, road_memory] = on_linear_road_keys();
    let figures = [insertion, deletion, search, on_random_keys(), road_memory];
    for figure in &figures {
        figure.plot(&folder)?;
    }
    publish("thesis", &figures.each_ref().map(Figure::table).each_ref());
    Ok(())
}

fn on_linear_road_keys() -> [Figure; 4] {
    let mut insertion = Figure::new(8, "insertion", "ns a key");
    let mut deletion = Figure::new(9, "deletion", "ns a key");
    let mut search = Figure::new(10, "range search", "µs a range");
    let mut memory = Figure::new(12, "memory on Linear Road keys", "MB");
    let keys = linear_road::keys(STEPS * STEP);
    let mut maps = engines::all();
    let mut heap = vec![0; maps.len()];

    for (step, arriving) in keys.chunks(STEP).enumerate() {
        let size = (step + 1) * STEP;
        let values = Vec::from_iter(arriving.iter().copied().map(value_of));
        let (ranges, mut agreed) = (ranges(&keys[..size]), None);
        for (map, heap) in maps.iter_mut().zip(&mut heap) {
            let before = heap_bytes();
            let ((), seconds) = timed(|| map.insert(arriving, &values));
            *heap += heap_bytes().saturating_sub(before);
            assert_eq!(map.len(), size, "{} lost keys", map.name());
            insertion.add(map.name(), size, seconds * 1e9 / STEP as f64);
            memory.add(map.name(), size, map.own_bytes().unwrap_or(*heap) as f64 / 1e6);

            let (sum, seconds) =
                timed(|| ranges.iter().map(|&(low, high)| map.sum(low, high)).sum::<u64>());
            assert_eq!(sum, *agreed.get_or_insert(sum), "{} disagrees", map.name());
            search.add(map.name(), size, seconds * 1e6 / SEARCHES as f64);
        }
    }
    for (step, leaving) in keys.chunks(STEP).enumerate() {
        for map in &mut maps {
            let (deleted, seconds) = timed(|| map.delete(leaving));
            assert_eq!(deleted, STEP as u64, "{} lost keys", map.name());
            deletion.add(map.name(), (STEPS - step) * STEP, seconds * 1e9 / STEP as f64);
        }
    }
    [insertion, deletion, search, memory]
}

fn on_random_keys() -> Figure {
    let mut memory = Figure::new(11, "memory on random keys", "MB");
    // Small batches stop an engine soon after the ceiling, and sorting them spares the lists' time.
    let (mut keys, batch_len) = (Keys::Random.generate(STEPS * STEP), STEP / 50);
    keys.chunks_mut(batch_len).for_each(<[u64]>::sort_unstable);
    for mut map in engines::all() {
        let before = heap_bytes();
        for batch in keys.chunks(batch_len) {
            map.insert(batch, batch);
            let is_over = map.own_bytes().is_some_and(|bytes| bytes > CEILING);
            if is_over || map.len().is_multiple_of(STEP) {
                let bytes = map.own_bytes().unwrap_or_else(|| heap_bytes() - before);
                memory.add(map.name(), map.len(), bytes as f64 / 1e6);
            }
            if is_over {
                break;
            }
        }
    }
    memory
}

fn ranges(keys: &[u64]) -> Vec<(u64, u64)> {
    let (mut sorted, mut rng) = (keys.to_vec(), Rng::with_seed(1));
    sorted.sort_unstable();
    let width = keys.len() / SELECTIVITY;
    let starts = (0..SEARCHES).map(|_| rng.usize(..=keys.len() - width));
    starts.map(|start| (sorted[start], sorted[start + width - 1])).collect()
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}
