//! The stored rules, and what keeps their parts in step.

use super::condition::{Cell, Point};
use super::evaluation::Event;
use super::events::Reading;
use super::index::{Candidate, Entry, Label, MOST_CANDIDATES, Route};
use super::keys::Keys;
use super::lowering::{Expression, lower};
use super::planning::Plan;
use super::records::{Contents, Records};
use super::selectivity::Samples;
use super::shards::{Home, Ids, Shard, Shards};
use super::syntax::{Schema, Tree, parse};
use crate::memory::{Budget, Charged, Shortage};
use crate::simd::Widest;
use crate::walk::IdVisitor;
use crate::{Flow, Result, float_traps};

/// So many entries' leaves load while the record, and the entries before them, are written.
const ROUTED_AHEAD: usize = 8;

/// The bytes that an insertion first sweeps when it meets the cap.
const FIRST_SWEEP: usize = 256 << 10;

/// What to do with a rule whose id is in use.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IfInUse {
    Decline,
    Replace,
}

pub(super) struct Store {
    pub(super) records: Records,
    pub(super) keys: Keys,
    shards: Shards,
    samples: Samples,
    /// Made by the first insertion, so that an empty set is small.
    workspace: Option<Charged<Workspace>>,
    budget: Budget,
}

/// The room that an insertion works in, which is empty between calls.
struct Workspace {
    tree: Tree,
    expression: Expression,
    plan: Plan,
}

impl Workspace {
    fn new(budget: &Budget) -> Result<Charged<Self>, Shortage> {
        let (tree, expression) = (Tree::new(budget), Expression::new(budget));
        Charged::new(Self { tree, expression, plan: Plan::new(budget) }, budget)
    }

    /// One of the entries that have been planned.
    #[inline(always)]
    fn entry(&mut self, label: Label) -> Entry<'_> {
        self.plan.entry(label, &self.expression.pool)
    }
}

impl Store {
    pub(super) fn new(schema: &Schema, simd: Widest, budget: &Budget) -> Self {
        Self {
            records: Records::new(budget),
            keys: Keys::new(schema.types.len(), budget),
            shards: Shards::new(simd, budget),
            samples: Samples::new(budget),
            workspace: None,
            budget: budget.clone(),
        }
    }

    /// Stores a rule, and says whether its id was in use. One that it replaces goes last of all, so
    /// that a failure can leave it there.
    pub(super) fn insert(
        &mut self,
        id: u64,
        text: &[u8],
        if_in_use: IfInUse,
        schema: &Schema,
    ) -> Result<bool> {
        let mut outcome = self.try_insert(id, text, if_in_use, schema);
        // What deletions have freed must be gathered before the cap may refuse. Little is often enough.
        let (mut bytes, mut has_garbage) = (FIRST_SWEEP, true);
        while outcome.as_ref().is_err_and(|error| *error == Shortage::Cap.into()) {
            let had_garbage = std::mem::replace(&mut has_garbage, self.reclaim(bytes));
            // A failed attempt leaves garbage of its own, so there may always be some.
            if !had_garbage || bytes / 16 > self.budget.used().max(FIRST_SWEEP) {
                break;
            }
            (outcome, bytes) = (self.try_insert(id, text, if_in_use, schema), 4 * bytes);
        }
        outcome
    }

    /// Finds any fault that [`insert`](Self::insert) would, but for a want of memory.
    #[cfg(feature = "dynamic")]
    pub(super) fn check(&mut self, text: &[u8], schema: &Schema) -> Result<()> {
        let mut work = self.workspace.take().map_or_else(|| Workspace::new(&self.budget), Ok)?;
        let outcome = float_traps::masked(|| parse(text, schema, &mut work.tree));
        work.tree.reset();
        self.workspace = Some(work);
        outcome
    }

    fn try_insert(
        &mut self,
        id: u64,
        text: &[u8],
        if_in_use: IfInUse,
        schema: &Schema,
    ) -> Result<bool> {
        self.records.prefetch_id(id);
        let mut work = self.workspace.take().map_or_else(|| Workspace::new(&self.budget), Ok)?;
        let outcome = float_traps::masked(|| {
            parse(text, schema, &mut work.tree)?;
            let old = self.records.get(id).map(|record| record.home());
            if old.is_none() || if_in_use == IfInUse::Replace {
                self.add(id, text, old, schema, &mut work)?;
                self.retire(id);
            }
            Ok(old.is_some())
        });
        if outcome.is_err() {
            self.keys.release(&work.expression.held);
            self.keys.drop_unused_needles();
        }
        self.samples.finish_rule(outcome.is_err());
        work.tree.reset();
        work.expression.reset();
        work.plan.reset();
        self.workspace = Some(work);
        outcome
    }

    fn add(
        &mut self,
        id: u64,
        text: &[u8],
        old: Option<Home>,
        schema: &Schema,
        work: &mut Workspace,
    ) -> Result<(), Shortage> {
        let root = lower(&work.tree, schema, &mut self.keys, &mut work.expression)?;
        work.tree.reset();
        work.plan.make(&work.expression, root, &mut self.samples, self.shards.len())?;
        let home = if work.plan.is_numbered() { self.shards.enrol(id)? } else { Home::MAIN };
        let home = old.map_or(home, |old| home.succeeding(old));
        self.store(id, text, home, work).inspect_err(|_| self.shards.leave(home))
    }

    /// Writes the record and the entries that have been planned.
    fn store(
        &mut self,
        id: u64,
        text: &[u8],
        home: Home,
        work: &mut Workspace,
    ) -> Result<(), Shortage> {
        let entries = work.plan.entry_count();
        let mut routes = [None; ROUTED_AHEAD];
        for (entry, route) in (0..entries).zip(&mut routes) {
            *route = self.route(home, work.entry(home.label(id, entry)));
        }
        let Expression { pool, held, .. } = &work.expression;
        let (terms, pool) = work.plan.program().map_or((&[][..], &[][..]), |it| (it, pool));
        let contents = Contents { text, held, entries, home, terms, pool };
        self.records.insert(id, contents, work.plan.clauses())?;
        for entry in 0..entries {
            let (route, later) = (&mut routes[entry % ROUTED_AHEAD], entry + ROUTED_AHEAD);
            self.add_entry(home, work.entry(home.label(id, entry)), *route).inspect_err(|_| {
                self.records.detach(id);
                self.discard(id, home, entry);
            })?;
            *route = if later < entries {
                self.route(home, work.entry(home.label(id, later)))
            } else {
                None
            };
        }
        Ok(())
    }

    fn route(&mut self, home: Home, entry: Entry) -> Option<Route> {
        self.shards.at(home).0.route(entry)
    }

    fn add_entry(
        &mut self,
        home: Home,
        entry: Entry,
        route: Option<Route>,
    ) -> Result<(), Shortage> {
        let (records, (index, ids)) = (&mut self.records, self.shards.at(home));
        index.insert(entry, route, &self.samples, &mut |labels, leaf| {
            records.place(labels, ids, leaf)
        })
    }

    /// Removes a rule, and says whether its id was in use.
    pub(super) fn delete(&mut self, id: u64) -> bool {
        self.records.detach(id);
        self.retire(id)
    }

    /// Removes the rule whose record is detached, and says whether there was one.
    fn retire(&mut self, id: u64) -> bool {
        let Some(record) = self.records.detached() else { return false };
        let home = record.home();
        self.keys.release(record.held());
        self.discard(id, home, record.leaves().len());
        self.shards.leave(home);
        true
    }

    /// Removes the detached record, and those of its entries that are in the index.
    fn discard(&mut self, id: u64, home: Home, entries: usize) {
        let (records, (index, ids)) = (&mut self.records, self.shards.at(home));
        for entry in 0..entries {
            // Removing one entry may move the next.
            let leaf = records.detached().expect("it is there").leaves()[entry];
            index.remove(leaf, home.label(id, entry), &mut |labels, leaf| {
                records.place(labels, ids, leaf)
            });
        }
        records.free_detached();
    }

    /// For when memory is short: sweeps some bytes of each arena, and says whether garbage is left.
    fn reclaim(&mut self, bytes: usize) -> bool {
        self.records.reclaim(bytes) | self.keys.reclaim(bytes) | self.shards.reclaim(bytes)
    }

    /// Visits the ids of the rules that are true of an event.
    #[inline]
    pub(super) fn search(&self, reading: &mut Reading, visit: &mut IdVisitor) -> Flow {
        let (Point { cells, present, found }, data) = reading.finish();
        let search = |shard: &Shard, visit: &mut IdVisitor| {
            let judge = |candidates: &[Candidate], cells: &[Cell], visit: &mut IdVisitor| {
                self.judge(candidates, shard.ids(), &Event { cells, found, data }, visit)
            };
            shard.index.search(Point { cells, present, found }, &judge, visit)
        };
        self.shards.search(search, visit)
    }

    fn judge(
        &self,
        candidates: &[Candidate],
        ids: Ids,
        event: &Event,
        visit: &mut IdVisitor,
    ) -> Flow {
        self.records.prefetch(candidates.iter().map(|candidate| ids.of(candidate.label)));
        let (mut matches, mut len) = ([0; MOST_CANDIDATES], 0);
        for &Candidate { label, key } in candidates {
            let (program, clause) =
                self.records.get(ids.of(label)).expect("it is stored").clause(label);
            matches[len] = label.id;
            len += usize::from(program.is_reported_by(clause, key, event));
        }
        if len > 0 { visit(&matches[..len]) } else { Flow::Continue(()) }
    }

    #[cfg(feature = "testing")]
    pub(super) fn validate(&self) {
        use std::collections::BTreeMap;
        let (mut entries, mut holders) = (BTreeMap::new(), BTreeMap::new());
        for (id, record) in (0..self.records.len()).map(|position| self.records.at(position)) {
            let label = |entry| Label { id, ..record.home().label(id, entry) };
            entries.extend((0..).map(label).zip(record.leaves().iter().copied()));
            record.held().iter().for_each(|&key| *holders.entry(key).or_insert(0) += 1);
        }
        assert!(self.shards.validate() == entries, "the records know where their entries are");
        assert!(BTreeMap::from_iter(self.keys.holders()) == holders, "each held key is counted");
    }
}
