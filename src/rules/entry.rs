//! A clause as a list holds it: a cache line that is usually enough to decide the whole rule.

use super::MAX_ATTRIBUTES;
use super::condition::{Condition, Kind, NULL_KEY};
use super::event::Cell;
use super::plan::Shortlist;
use super::record::Filing;

/// The attribute of a clause with no condition to be found by. Every event has the key 0 for it.
pub(super) const UNCONDITIONAL: u16 = u16::MAX;

/// The range that a list orders a clause by.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub(super) attribute: u16,
    pub(super) low: u64,
    pub(super) high: u64,
}

impl Anchor {
    pub(super) fn of(filing: &Filing, depth: usize) -> Self {
        let Some(step) = filing.route.anchor(depth) else {
            return Self { attribute: UNCONDITIONAL, low: 0, high: 0 };
        };
        let condition @ Condition { attribute, low, high, .. } = filing.condition(step);
        let member = (condition.kind == Kind::In).then(|| filing.members(condition).next());
        let key = member.flatten().map(|only| only.key);
        Self { attribute, low: key.unwrap_or(low), high: key.unwrap_or(high) }
    }
}

const CHECKS: usize = 4;

// A check is an attribute, and above it a bit for each outcome that passes.
const BELOW: u16 = MAX_ATTRIBUTES as u16;
const EQUAL: u16 = BELOW << 1;
const ABOVE: u16 = BELOW << 2;
const NULL: u16 = BELOW << 3;

/// Set in the first check if the entry decides its rule.
const DECISIVE: u16 = BELOW << 4;

/// What an entry that passes stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Subject {
    /// The id of a rule that is true if `is_decided`, and otherwise a target to be verified.
    pub(super) word: u64,
    pub(super) is_decided: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// The ends of the anchor, whose attribute the list knows.
    pub(super) low: u64,
    pub(super) high: u64,
    word: u64,
    /// Each check compares an attribute with its bound.
    bounds: [u64; CHECKS],
    checks: [u16; CHECKS],
}

impl Entry {
    /// The entry for a list at `depth`. It checks the best conditions that the way there has not.
    pub(super) fn new(filing: &Filing, conditions: Shortlist, depth: usize) -> Self {
        let Anchor { low, high, .. } = Anchor::of(filing, depth);
        let checks = [BELOW | EQUAL | ABOVE | NULL; CHECKS];
        let mut entry = Self { low, high, word: filing.target, bounds: [0; CHECKS], checks };
        // Only a plain conjunction has one clause with all of the conditions.
        let mut is_decisive = conditions.len() == filing.condition_count();
        let mut used = 0;
        for step in conditions.iter() {
            let condition @ Condition { attribute, kind, low, high } = filing.condition(step);
            let mut check = |outcomes: u16, bound: u64| {
                if used < CHECKS {
                    (entry.checks[used], entry.bounds[used]) = (attribute | outcomes, bound);
                }
                used += 1;
            };
            let is_on_the_way = filing.route.steps[..depth].contains(&step);
            match kind {
                Kind::Within if filing.route.anchor(depth) == Some(step) => {}
                Kind::Within if is_on_the_way && low == high && low != NULL_KEY => {}
                Kind::Within if low == high => check(EQUAL, low),
                Kind::Within if high == u64::MAX => check(EQUAL | ABOVE, low),
                Kind::Within if low == 0 => check(BELOW | EQUAL, high),
                Kind::Within => {
                    check(EQUAL | ABOVE, low);
                    check(BELOW | EQUAL, high);
                }
                Kind::Unequal => check(BELOW | ABOVE, low),
                Kind::IsNull => check(NULL, 0),
                Kind::In if is_on_the_way => {
                    let mut members = filing.members(condition);
                    is_decisive &= members.all(|item| item.is_exact() && item.key != NULL_KEY);
                }
                Kind::In | Kind::NotIn => {
                    if condition.is_one_range() {
                        filing.members(condition).for_each(|only| check(EQUAL, only.key));
                    }
                    is_decisive = false;
                }
            }
        }
        if is_decisive && used <= CHECKS {
            entry.word = filing.id();
            entry.checks[0] |= DECISIVE;
        }
        entry
    }

    #[inline(always)]
    pub(super) fn subject(&self) -> Subject {
        Subject { word: self.word, is_decided: self.checks[0] & DECISIVE != 0 }
    }

    /// Makes all of the checks, which costs less than a mispredicted branch.
    #[inline(always)]
    pub(super) fn passes(&self, cells: &[Cell]) -> bool {
        let mut passed = BELOW;
        for (&check, &bound) in self.checks.iter().zip(&self.bounds) {
            let Cell { key, is_null } = cells[usize::from(check % BELOW)];
            let outcome =
                (u8::from(key >= bound) + u8::from(key > bound)) | (3 * u8::from(is_null));
            passed &= check >> outcome;
        }
        passed != 0
    }
}
