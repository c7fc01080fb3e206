//! Starts loading what a group of events will read.
//!
//! Most of a cache miss on a list or a block is the look-up of its page. The CPU makes several of
//! those at once, but only if they come close together. So the first line of each is asked for in
//! one tight loop, ahead of the rest.

use super::entry::Entry;
use super::event::Cell;
use super::list::List;
use super::record::Target;
use super::tree::{Node, Searcher};
use crate::Flow;
use crate::simd::{prefetch, prefetch_line};

/// The most events in a group.
pub(super) const GROUP: usize = 16;

/// Reading the bounds of such a list twice costs more than looking ahead saves.
const LONG_LIST: usize = 512;

/// The first few of some items. An event that needs more has enough misses of its own to overlap.
#[derive(Clone, Copy)]
struct Few<T> {
    items: [Option<T>; 4],
    len: usize,
}

impl<T: Copy> Few<T> {
    const NONE: Self = Self { items: [None; 4], len: 0 };

    /// Breaks once it is full.
    #[inline(always)]
    fn push(&mut self, item: T) -> Flow {
        let Some(place) = self.items.get_mut(self.len) else { return Flow::Break(()) };
        *place = Some(item);
        self.len += 1;
        Flow::Continue(())
    }

    fn iter(&self) -> impl Iterator<Item = T> {
        self.items.iter().map_while(|&item| item)
    }
}

impl<'a> Searcher<'a> for Few<&'a List> {
    const STABS: bool = false;

    #[inline(always)]
    fn list(&mut self, list: &'a List) -> Flow {
        if list.len() < LONG_LIST { self.push(list) } else { Flow::Continue(()) }
    }

    fn run(&mut self, _: &[Target]) -> Flow {
        Flow::Continue(())
    }
}

/// The first blocks of each event.
pub(super) struct Lookahead<'a>([Few<&'a [Entry]>; GROUP]);

impl<'a> Lookahead<'a> {
    /// `cells` has `width` for each event.
    pub(super) fn new(root: &'a Node, cells: &[Cell], width: usize) -> Self {
        let mut lists = [Few::NONE; GROUP];
        for (event, lists) in cells.chunks(width).zip(&mut lists) {
            let _ = root.search_below(event, lists);
        }
        lists.iter().flat_map(Few::iter).for_each(List::prefetch_start);
        lists.iter().flat_map(Few::iter).for_each(List::prefetch);
        let mut blocks = [Few::NONE; GROUP];
        for ((event, lists), blocks) in cells.chunks(width).zip(&lists).zip(&mut blocks) {
            let mut add = |list: &'a List| list.covering(event, |block| blocks.push(block.entries));
            let _ = lists.iter().try_for_each(&mut add);
        }
        blocks.iter().flat_map(Few::iter).for_each(|block| prefetch_line(block.as_ptr().cast()));
        Self(blocks)
    }

    /// Starts loading the whole of an event's blocks, if the group has that event.
    pub(super) fn prefetch(&self, event: usize) {
        self.0.get(event).into_iter().flat_map(Few::iter).for_each(prefetch);
    }
}
