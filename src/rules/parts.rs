//! A batch whose columns come in several forms, as those of a data frame do. Only the bindings use it.
#![allow(unsafe_code)]

use super::events::{Batch, Reading, with_reading};
use super::{ArrowArray, ArrowNode, ArrowSchema, Column, Rules, Type, Value};
use crate::error::{ensure, error};
use crate::iter::append_ids;
use crate::memory::{Shortage, try_box};
use crate::{Flow, Result};

/// Some rows in Arrow, as a struct array.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    node: ArrowNode<'a>,
    /// Their number.
    pub rows: usize,
}

// SAFETY: it only reads what does not change.
unsafe impl Send for Chunk<'_> {}
// SAFETY: as above.
unsafe impl Sync for Chunk<'_> {}

impl<'a> Chunk<'a> {
    /// # Safety
    /// As for [`Rules::match_arrow`], for all of `'a`.
    pub unsafe fn new(schema: &'a ArrowSchema, array: &'a ArrowArray) -> Result<Self> {
        // SAFETY: promised by the caller.
        let node = unsafe { ArrowNode::new(schema, array) }?;
        Ok(Self { node, rows: node.len()? })
    }
}

/// Some of a batch's attributes, for all its rows. No two parts may have the same attribute.
pub enum Part<'a> {
    /// Those that the fields name, in chunks of rows.
    Arrow(Vec<Chunk<'a>>),
    /// The one at a position.
    Column(usize, Column<'a>),
    /// The same.
    Values(usize, Vec<Value<'a>>),
}

/// The ids for row `i` are `ids[offsets[i]..offsets[i + 1]]`.
#[allow(missing_docs)]
pub struct Matches {
    pub ids: Vec<u64>,
    pub offsets: Vec<usize>,
}

impl Matches {
    /// Has `find` visit the ids of each row in turn.
    #[inline]
    pub fn collect(
        rows: usize,
        mut find: impl FnMut(usize, &mut dyn FnMut(&[u64]) -> Flow) -> Result<Flow>,
    ) -> Result<Self> {
        let (mut ids, mut offsets) = (Vec::new(), Vec::new());
        offsets.try_reserve_exact(rows.saturating_add(1)).map_err(|_| Shortage::System)?;
        offsets.push(0);
        for row in 0..rows {
            append_ids(&mut ids, |visit| find(row, visit))?;
            offsets.push(ids.len());
        }
        Ok(Self { ids, offsets })
    }
}

/// How far the chunks of one part have been read.
struct Cursor<'s, 'a> {
    later: std::slice::Iter<'a, Chunk<'a>>,
    batch: Box<Batch<'s, 'a>>,
    /// The row after the open chunk.
    end: usize,
}

#[doc(hidden)]
impl Rules {
    /// Whether some attribute's name is this, a dot and more.
    pub fn nests_under(&self, name: &str) -> bool {
        self.schema.attribute_under(name.as_bytes()).is_some()
    }

    /// The type of the attribute at a position.
    pub fn attribute_type(&self, position: usize) -> Option<Type> {
        self.schema.types.get(position).copied()
    }

    /// Refuses a rule as [`insert`](Self::insert) would, and stores nothing.
    pub fn check(&mut self, text: &[u8]) -> Result<()> {
        self.store.check(text, &self.schema)
    }

    /// Whether the formats of a chunk suit their attributes.
    pub fn can_read(&self, chunk: Chunk) -> bool {
        Batch::new(&self.schema).open(chunk.node).is_ok()
    }

    /// Matches a batch of so many rows.
    pub fn match_parts<'a>(&self, parts: &'a [Part<'a>], rows: usize) -> Result<Matches> {
        let mut cursors = Vec::new();
        cursors.try_reserve_exact(parts.len()).map_err(|_| Shortage::System)?;
        for part in parts {
            match part {
                Part::Arrow(chunks) => cursors.push(Cursor {
                    later: chunks.iter(),
                    batch: try_box(Batch::new(&self.schema))?,
                    end: 0,
                }),
                Part::Column(_, column) => {
                    ensure!(column.has_rows(rows), Argument, "a column is too short")
                }
                Part::Values(_, values) => {
                    ensure!(values.len() == rows, Argument, "a column is too short")
                }
            }
        }
        with_reading(&self.schema, &self.store.keys, |reading| {
            Matches::collect(rows, |row, visit| {
                reading.clear();
                cursors.iter_mut().try_for_each(|cursor| self.read_chunks(cursor, row, reading))?;
                parts.iter().try_for_each(|part| self.read_column(part, row, reading))?;
                Ok(self.store.search(reading, visit))
            })
        })
    }

    #[inline]
    fn read_chunks<'s, 'a>(
        &'s self,
        cursor: &mut Cursor<'s, 'a>,
        row: usize,
        reading: &mut Reading<'_, 'a>,
    ) -> Result<()> {
        while row == cursor.end {
            let chunk =
                cursor.later.next().ok_or_else(|| error!(Argument, "a column is too short"))?;
            *cursor.batch = Batch::new(&self.schema);
            cursor.batch.open(chunk.node)?;
            (cursor.batch.first_row, cursor.end) = (row, row + chunk.rows);
        }
        cursor.batch.read(row, reading)
    }

    #[inline]
    fn read_column<'a>(
        &self,
        part: &Part<'a>,
        row: usize,
        reading: &mut Reading<'_, 'a>,
    ) -> Result<()> {
        let (attribute, value) = match *part {
            Part::Arrow(_) => return Ok(()),
            Part::Column(attribute, column) => (attribute, column.value(row)?),
            Part::Values(attribute, ref values) => (attribute, values[row]),
        };
        let outcome = match value {
            Value::List(members) => reading.set_list(attribute, members.iter().copied().map(Ok)),
            single => reading.set(attribute, single),
        };
        outcome.map_err(|fault| self.schema.locate(fault, attribute, Some(row)))
    }
}
