//! The part of validation that all the engines share.

use super::id_set::IdSet;
use super::span::Span;
use crate::predicates::engine::Shape;

/// For each place where an engine keeps an id, the keys whose search finds it there.
pub(super) struct Coverage(Vec<(u64, Span)>);

impl Coverage {
    /// Panics unless there are `len` ids, each in pieces that make up one predicate exactly once.
    pub(super) fn check(len: usize, report: impl FnOnce(&mut Self)) {
        let mut coverage = Self(Vec::new());
        report(&mut coverage);
        coverage.0.sort_unstable();
        let predicates = coverage.0.chunk_by(|a, b| a.0 == b.0);
        assert_eq!(predicates.clone().count(), len, "the number of ids");
        for pieces in predicates {
            let (id, start, end) = (pieces[0].0, pieces[0].1.start, pieces[pieces.len() - 1].1.end);
            let mut missing = 0;
            for pair in pieces.windows(2) {
                assert!(pair[0].1.end < pair[1].1.start, "id {id} is found twice");
                missing += pair[1].1.start - pair[0].1.end - 1;
            }
            let is_not_equal = missing == 1 && Span { start, end } == Span::ALL;
            assert!(missing == 0 || is_not_equal, "id {id} has a hole");
        }
    }

    pub(super) fn add(&mut self, id: u64, span: Span) {
        self.0.push((id, span));
    }

    pub(super) fn add_shape(&mut self, id: u64, shape: Shape) {
        Span::of(shape).for_each(|span| self.add(id, span));
    }

    pub(super) fn add_set(&mut self, set: &IdSet, span: Span) {
        set.validate();
        set.ids().iter().for_each(|&id| self.add(id, span));
    }
}
