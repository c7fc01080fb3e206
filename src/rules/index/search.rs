//! Finds the entries that hold an event.
//!
//! Plainly, it descends into each child whose outer box holds the event. But each node low in a tree
//! is a cache miss. So such a node is only asked for when it is found, and waits in a short queue
//! while the search goes on, and the misses overlap. A leaf's ids are asked for with it only while
//! the leaves before it have had matches often enough.
//!
//! Where an event has many keys, the facet's tree is searched for each, and those searches share the queues.

use super::branch::NodeLink;
use super::entry::Label;
use super::forest::Forest;
use super::leaf::{Leaf, MOST_ROWS};
use crate::Flow;
use crate::memory::Scratch;
use crate::rules::condition::{Cell, Found, Point};
use crate::simd::{LINE, Simd, bits, prefetch_line};
use crate::walk::IdVisitor;

/// Is given undecided entries that hold the event, and visits the ids of those that match.
pub(in crate::rules) type Judge<'a> = dyn Fn(&[Candidate], &[Cell], &mut IdVisitor) -> Flow + 'a;

/// The most entries that a judge is given at once.
pub(in crate::rules) const MOST_CANDIDATES: usize = 32;

/// An undecided entry that holds the event.
#[derive(Clone, Copy)]
pub(in crate::rules) struct Candidate {
    pub(in crate::rules) label: Label,
    /// In the tree of a facet with many keys, the one by which it was found.
    pub(in crate::rules) key: u64,
}

/// Once more leaves than this have had no match for each that had one, ids are not asked for ahead.
const MISSES_PER_HIT: usize = 4;

/// The latest `N` items.
struct Queue<T, const N: usize> {
    items: [T; N],
    pushed: usize,
    popped: usize,
}

impl<T: Copy + Default, const N: usize> Queue<T, N> {
    fn new() -> Self {
        Self { items: [T::default(); N], pushed: 0, popped: 0 }
    }

    /// Returns the oldest, if that had to make room.
    #[inline(always)]
    fn push(&mut self, item: T) -> Option<T> {
        let oldest = if self.pushed - self.popped == N { self.pop() } else { None };
        self.items[self.pushed % N] = item;
        self.pushed += 1;
        oldest
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<T> {
        (self.popped < self.pushed).then(|| {
            self.popped += 1;
            self.items[(self.popped - 1) % N]
        })
    }
}

/// A node to visit: a branch's number or a leaf's address.
#[derive(Clone, Copy, Default)]
struct Visit {
    node: u32,
    /// Its inner box holds the event.
    is_whole: bool,
    /// Which of the keys that were found it is searched for, if any.
    probe: Probe,
}

/// A position among the keys that were found, or else one past any.
type Probe = u32;

pub(super) struct Search<'a, 'v, S> {
    simd: S,
    forest: &'a Forest,
    cells: &'a mut [Cell],
    found: &'a [Found],
    /// The lowest branches.
    branches: Queue<Visit, 4>,
    leaves: Queue<Visit, 8>,
    /// The leaves that have been tested: those in which some row matched, and the others.
    hits: usize,
    misses: usize,
    /// Matches from leaves of which only some rows match.
    ids: [u64; 3 * MOST_ROWS],
    ids_len: usize,
    candidates: &'a mut Scratch<Candidate, MOST_CANDIDATES>,
    judge: &'a Judge<'a>,
    visit: &'a mut IdVisitor<'v>,
}

impl<'a, 'v, S: Simd> Search<'a, 'v, S> {
    pub(super) fn run(
        simd: S,
        forest: &'a Forest,
        Point { cells, present, found }: Point<'a>,
        judge: &'a Judge<'a>,
        visit: &'a mut IdVisitor<'v>,
    ) -> Flow {
        let candidates = &mut Scratch::new();
        let mut search = Search {
            simd,
            forest,
            cells,
            found,
            branches: Queue::new(),
            leaves: Queue::new(),
            hits: 0,
            misses: 0,
            ids: [0; _],
            ids_len: 0,
            candidates,
            judge,
            visit,
        };
        let Some((&unconditional, roots)) = forest.roots.split_first() else {
            return Flow::Continue(());
        };
        if let Some(root) = unconditional {
            search.reach(root, false, Probe::MAX)?;
        }
        for (&present, roots) in present.iter().zip(roots.chunks(u64::BITS as usize)) {
            for root in bits(present).filter_map(|attribute| *roots.get(attribute)?) {
                search.reach(root, false, Probe::MAX)?;
            }
        }
        for (probe, found) in (0..).zip(found) {
            if let Some(&Some(root)) = roots.get(usize::from(found.facet)) {
                search.reach(root, false, probe)?;
            }
        }
        while let Some(branch) = search.branches.pop() {
            search.branch(branch)?;
        }
        while let Some(leaf) = search.leaves.pop() {
            search.leaf(leaf)?;
        }
        search.flush_ids()?;
        search.flush_candidates()
    }

    #[inline(always)]
    fn reach(&mut self, link: NodeLink, is_whole: bool, probe: Probe) -> Flow {
        match link {
            NodeLink::Leaf { address, lines } => {
                match is_whole {
                    true => prefetch_line(self.forest.leaves.start_of(address)),
                    false => self.forest.prefetch_bounds(address, lines),
                }
                if is_whole || self.misses <= MISSES_PER_HIT * (self.hits + 1) {
                    self.forest.prefetch_ids(address, lines);
                }
                let due = self.leaves.push(Visit { node: address, is_whole, probe });
                due.map_or(Flow::Continue(()), |leaf| self.leaf(leaf))
            }
            NodeLink::Branch(node) => {
                if !is_whole {
                    self.forest.branches.prefetch_keys(node);
                }
                let due = match self.forest.branches[node].height {
                    1 => self.branches.push(Visit { node, is_whole, probe }),
                    _ => Some(Visit { node, is_whole, probe }),
                };
                due.map_or(Flow::Continue(()), |branch| self.branch(branch))
            }
        }
    }

    #[inline]
    fn branch(&mut self, Visit { node, is_whole, probe }: Visit) -> Flow {
        self.simd.run(
            #[inline(always)]
            || {
                self.focus(probe);
                let branches = &self.forest.branches;
                let branch = &branches[node];
                let (outer, inner) = match is_whole {
                    true => (branch.used, branch.used),
                    false => branches.select(self.simd, node, self.cells),
                };
                if branch.height > 1 {
                    for slot in bits(outer) {
                        if let NodeLink::Branch(child) = branch.link(slot) {
                            branches.prefetch(child);
                        }
                    }
                }
                for slot in bits(outer) {
                    self.reach(branch.link(slot), inner >> slot & 1 == 1, probe)?;
                }
                Flow::Continue(())
            },
        )
    }

    #[inline]
    fn leaf(&mut self, Visit { node, is_whole, probe }: Visit) -> Flow {
        self.simd.run(
            #[inline(always)]
            || {
                let key = self.focus(probe);
                let leaf = Leaf::new(self.forest.leaves.get(node));
                #[cfg(feature = "testing")]
                crate::testing::count_work(leaf.len());
                let rows = if is_whole { leaf.live() } else { self.test(leaf) };
                for row in bits(rows & leaf.undecided()) {
                    self.propose(Candidate { label: leaf.label(row), key })?;
                }
                self.report(leaf, rows & !leaf.undecided())
            },
        )
    }

    /// Makes a key that was found its facet's own, and returns it.
    #[inline(always)]
    fn focus(&mut self, probe: Probe) -> u64 {
        self.found.get(probe as usize).map_or(0, |&Found { facet, key }| {
            self.cells[usize::from(facet)].key = key;
            key
        })
    }

    #[inline(always)]
    fn test(&mut self, leaf: Leaf) -> u64 {
        let rows = leaf.matching(self.simd, self.cells, self.found);
        self.hits += usize::from(rows != 0);
        self.misses += usize::from(rows == 0);
        rows
    }

    #[inline(always)]
    fn report(&mut self, leaf: Leaf, rows: u64) -> Flow {
        let count = rows.count_ones() as usize;
        if count == 0 {
            return Flow::Continue(());
        } else if count == leaf.len() {
            return (self.visit)(&leaf.ids()[..count]);
        }
        let (room, mut len) = (&mut self.ids[self.ids_len..], 0);
        for (ids, bits) in leaf.ids().as_chunks::<LINE>().0.iter().zip(rows.to_le_bytes()) {
            self.simd.compress(ids, bits, room[len..].first_chunk_mut().expect("room"));
            len += bits.count_ones() as usize;
        }
        self.ids_len += count;
        if self.ids_len + MOST_ROWS > self.ids.len() {
            self.flush_ids()
        } else {
            Flow::Continue(())
        }
    }

    fn propose(&mut self, candidate: Candidate) -> Flow {
        self.candidates.push(candidate).expect("they are judged before they fill their room");
        if self.candidates.len() == MOST_CANDIDATES {
            self.flush_candidates()
        } else {
            Flow::Continue(())
        }
    }

    fn flush_ids(&mut self) -> Flow {
        match std::mem::take(&mut self.ids_len) {
            0 => Flow::Continue(()),
            len => (self.visit)(&self.ids[..len]),
        }
    }

    fn flush_candidates(&mut self) -> Flow {
        if !self.candidates.is_empty() {
            (self.judge)(self.candidates, self.cells, self.visit)?;
            self.candidates.truncate(0);
        }
        Flow::Continue(())
    }
}
