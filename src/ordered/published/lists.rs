//! A node as a linked list of its children, in the order of their digits.

use std::iter;
use std::ops::RangeInclusive;

use super::children::{Children, NIL, Step, digit};
use crate::memory::{Pool, Shortage};

pub(super) struct Lists;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The key that the cell was made for, which holds its digit.
    route: u64,
    word: u64,
    next: u32,
}

/// The last cell whose digit is below the step's, and the one after it. Either may be `NIL`.
/// The search also ends, without reading it, at the cell `stop`.
fn seek(cells: &Pool<Cell>, node: u32, step: Step, stop: u32) -> (u32, u32) {
    let (mut before, mut at) = (NIL, node);
    while at != NIL && at != stop && step.digit_of(cells[at].route) < step.digit() {
        (before, at) = (at, cells[at].next);
    }
    (before, at)
}

fn holds(cells: &Pool<Cell>, cell: u32, step: Step) -> bool {
    cell != NIL && step.digit_of(cells[cell].route) == step.digit()
}

/// Makes `cell` follow `before`, and returns the head of the list.
fn link(cells: &mut Pool<Cell>, node: u32, before: u32, cell: u32) -> u32 {
    if before == NIL {
        return cell;
    }
    cells[before].next = cell;
    node
}

impl Children for Lists {
    type Cell = Cell;

    fn route(cell: &Cell) -> u64 {
        cell.route
    }

    fn get(cells: &Pool<Cell>, node: u32, step: Step) -> Option<u64> {
        let (_, at) = seek(cells, node, step, NIL);
        holds(cells, at, step).then(|| cells[at].word)
    }

    fn put(cells: &mut Pool<Cell>, node: u32, step: Step, word: u64) -> Result<u32, Shortage> {
        let (before, at) = seek(cells, node, step, NIL);
        if holds(cells, at, step) {
            cells[at].word = word;
            return Ok(node);
        }
        let cell = cells.allocate(Cell { route: step.key, word, next: at })?;
        Ok(link(cells, node, before, cell))
    }

    fn remove(cells: &mut Pool<Cell>, node: u32, step: Step) -> u32 {
        let (before, at) = seek(cells, node, step, NIL);
        let next = cells[at].next;
        cells.free(at);
        link(cells, node, before, next)
    }

    fn for_each(
        cells: &Pool<Cell>,
        node: u32,
        depth: usize,
        digits: RangeInclusive<u8>,
        mut visit: impl FnMut(u8, u64),
    ) {
        iter::successors(Some(&cells[node]), |cell| (cell.next != NIL).then(|| &cells[cell.next]))
            .map(|cell| (digit(cell.route, depth), cell.word))
            .skip_while(|(digit, _)| digit < digits.start())
            .take_while(|(digit, _)| digit <= digits.end())
            .for_each(|(digit, word)| visit(digit, word));
    }

    fn relink(cells: &mut Pool<Cell>, node: u32, step: Step, from: u32, to: u32) -> bool {
        let (before, at) = seek(cells, node, step, from);
        if at == from {
            link(cells, node, before, to);
        }
        at == from
    }
}
