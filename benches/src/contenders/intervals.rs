//! Interval indexes: `packed` and `iset`, which can be changed, two that cannot, and a bare copy of
//! the answer.

use std::collections::HashMap;

use coitrees::{COITree, IntervalTree};

use super::BATCH;
use crate::library::header::{SDX_BETWEEN, SDX_F64, SDX_GE, SDX_I64, SDX_LE};
use crate::library::{Handle, Ids, Predicates, room_for_ids};
use crate::workloads::intervals::{Interval, holding};

pub trait Index {
    /// Starts again with these intervals, by the index's usual means.
    fn build(&mut self, intervals: &[Interval]);

    fn len(&self) -> usize;

    /// Writes the ids of the intervals that hold `x` into a buffer that the index keeps.
    fn stab(&mut self, x: i32) -> &[u64];

    /// Returns the number of matches.
    fn stab_each(&mut self, values: &[i32]) -> u64 {
        values.iter().map(|&x| std::hint::black_box(self.stab(x)).len() as u64).sum()
    }

    /// As `stab_each`, by the fastest means that the index has.
    fn stab_batch(&mut self, values: &[i32]) -> u64 {
        self.stab_each(values)
    }
}

/// An index that can be changed.
pub trait Dynamic: Index {
    fn insert(&mut self, intervals: &[Interval]);

    /// Returns how many were there.
    fn delete(&mut self, intervals: &[Interval]) -> u64;

    /// As `delete`, by the fastest means that the index has.
    fn delete_batch(&mut self, intervals: &[Interval]) -> u64 {
        self.delete(intervals)
    }

    /// Memory that does not come from `malloc` alone, and so must be asked for.
    fn own_bytes(&self) -> Option<usize> {
        None
    }
}

pub struct Packed {
    index: Predicates,
    has_doubles: bool,
    ids: Box<Ids>,
}

impl Packed {
    pub fn new(has_doubles: bool) -> Self {
        let index = Predicates::new("packed", if has_doubles { SDX_F64 } else { SDX_I64 });
        Self { index, has_doubles, ids: room_for_ids(1 << 20) }
    }
}

impl Index for Packed {
    fn build(&mut self, intervals: &[Interval]) {
        self.index.clear();
        self.insert(intervals);
    }

    fn len(&self) -> usize {
        self.index.length()
    }

    fn stab(&mut self, x: i32) -> &[u64] {
        match self.has_doubles {
            true => self.index.matches_f64(x.into(), &mut self.ids),
            false => self.index.matches(x.into(), &mut self.ids),
        }
    }

    fn stab_batch(&mut self, values: &[i32]) -> u64 {
        let stab = |values: &[i32]| match self.has_doubles {
            true => self.index.match_batch_f64(&widened(values), &mut self.ids).len() as u64,
            false => self.index.match_batch(&widened(values), &mut self.ids).len() as u64,
        };
        values.chunks(BATCH).map(stab).sum()
    }
}

fn widened<T: From<i32>>(values: &[i32]) -> Vec<T> {
    values.iter().map(|&x| x.into()).collect()
}

impl Dynamic for Packed {
    fn insert(&mut self, intervals: &[Interval]) {
        for interval in intervals {
            let (low, high) = interval.ends();
            let (op, a) = match interval {
                Interval { low: None, .. } => (SDX_LE, high),
                Interval { high: None, .. } => (SDX_GE, low),
                _ => (SDX_BETWEEN, low),
            };
            match self.has_doubles {
                true => self.index.insert_f64(interval.id, op, a.into(), high.into()),
                false => self.index.insert(interval.id, op, a.into(), high.into()),
            }
        }
    }

    fn delete(&mut self, intervals: &[Interval]) -> u64 {
        intervals.iter().filter(|interval| self.index.delete(interval.id)).count() as u64
    }

    fn delete_batch(&mut self, intervals: &[Interval]) -> u64 {
        let ids = |batch: &[Interval]| Vec::from_iter(batch.iter().map(|interval| interval.id));
        intervals.chunks(BATCH).map(|batch| self.index.delete_batch(&ids(batch))).sum()
    }

    fn own_bytes(&self) -> Option<usize> {
        Some(self.index.bytes())
    }
}

#[derive(Default)]
pub struct Iset(iset::IntervalMap<i32, u64>, Vec<u64>);

fn half_open(interval: &Interval) -> std::ops::Range<i32> {
    let (low, high) = interval.ends();
    low..high + 1
}

impl Index for Iset {
    fn build(&mut self, intervals: &[Interval]) {
        self.0 = iset::IntervalMap::new();
        self.insert(intervals);
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn stab(&mut self, x: i32) -> &[u64] {
        self.1.clear();
        self.1.extend(self.0.values_overlap(x));
        &self.1
    }
}

impl Dynamic for Iset {
    fn insert(&mut self, intervals: &[Interval]) {
        intervals.iter().for_each(|interval| self.0.force_insert(half_open(interval), interval.id));
    }

    /// It is told each interval, and so is spared a table of ids.
    fn delete(&mut self, intervals: &[Interval]) -> u64 {
        let remove =
            |interval: &Interval| self.0.remove_where(half_open(interval), |&id| id == interval.id);
        intervals.iter().filter_map(remove).count() as u64
    }
}

#[derive(Default)]
pub struct Coitrees(Option<COITree<u64, u32>>, usize, Vec<u64>);

impl Index for Coitrees {
    fn build(&mut self, intervals: &[Interval]) {
        let convert = |interval: &Interval| {
            coitrees::Interval::new(interval.ends().0, interval.ends().1, interval.id)
        };
        self.0 = Some(COITree::new(&intervals.iter().map(convert).collect::<Vec<_>>()));
        self.1 = intervals.len();
    }

    fn len(&self) -> usize {
        self.1
    }

    fn stab(&mut self, x: i32) -> &[u64] {
        use std::borrow::Borrow;
        self.2.clear();
        if let Some(tree) = &self.0 {
            // The id comes by value or by reference, depending on the CPU.
            tree.query(x, x, |found| self.2.push(*Borrow::<u64>::borrow(found.metadata)));
        }
        &self.2
    }
}

/// It has three searches, each best on different data.
pub struct Superintervals {
    map: superintervals::IntervalMap<u64>,
    search: usize,
    ids: Vec<u64>,
}

impl Superintervals {
    pub fn each_search() -> [Self; 3] {
        [0, 1, 2].map(|search| Self {
            map: superintervals::IntervalMap::new(),
            search,
            ids: Vec::new(),
        })
    }
}

impl Index for Superintervals {
    fn build(&mut self, intervals: &[Interval]) {
        self.map.clear();
        intervals
            .iter()
            .for_each(|interval| self.map.add(interval.ends().0, interval.ends().1, interval.id));
        self.map.build();
    }

    fn len(&self) -> usize {
        self.map.size()
    }

    fn stab(&mut self, x: i32) -> &[u64] {
        self.ids.clear();
        match self.search {
            0 => self.map.search_stabbed(x, &mut self.ids),
            1 => self.map.search_values(x, x, &mut self.ids),
            _ => self.map.search_values_large(x, x, &mut self.ids),
        }
        &self.ids
    }
}

/// Knows how many ids each value has, and copies that many from one array that stays in the cache.
pub struct Memcpy {
    counts: HashMap<i32, usize>,
    source: Vec<u64>,
    target: Vec<u64>,
}

impl Memcpy {
    /// It is built here, since it has no answers to check.
    pub fn new(intervals: &[Interval], values: &[i32]) -> Self {
        let counts = values.iter().map(|&x| (x, holding(intervals, x).count())).collect();
        let mut copier = Self { counts, source: Vec::new(), target: Vec::new() };
        copier.build(intervals);
        copier
    }
}

impl Index for Memcpy {
    fn build(&mut self, intervals: &[Interval]) {
        self.source = intervals.iter().map(|interval| interval.id).collect();
        self.target = self.source.clone();
    }

    fn len(&self) -> usize {
        self.source.len()
    }

    fn stab(&mut self, x: i32) -> &[u64] {
        let count = self.counts[&x];
        self.target[..count].copy_from_slice(&self.source[..count]);
        &self.target[..count]
    }
}
