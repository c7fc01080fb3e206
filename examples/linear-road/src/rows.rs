//! Reads rows of comma-separated integers, and says where and why one is wrong.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow};
use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};

pub struct Rows {
    name: String,
    columns: &'static [&'static str],
    reader: Reader<Box<dyn Read + Send>>,
    row: ByteRecord,
    may_be_header: bool,
}

impl Rows {
    /// `-` is standard input.
    pub fn open(path: &Path, columns: &'static [&'static str]) -> Result<Self> {
        let (name, source): (_, Box<dyn Read + Send>) = match path.to_str() {
            Some("-") => ("standard input".to_owned(), Box::new(io::stdin())),
            _ => {
                let file = File::open(path).with_context(|| format!("cannot open {path:?}"))?;
                (path.display().to_string(), Box::new(file))
            }
        };
        // With each row ended by one LF, the reader's position gives the row's line.
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .terminator(Terminator::Any(b'\n'))
            .from_reader(Box::new(source.chain(&b"\n"[..])) as Box<dyn Read + Send>);
        Ok(Self { name, columns, reader, row: ByteRecord::new(), may_be_header: true })
    }

    /// Moves to the next row that is neither blank nor the header, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            let read = self.reader.read_byte_record(&mut self.row);
            if !read.with_context(|| format!("cannot read {}", self.name))? {
                return Ok(false);
            }
            if self.row.as_slice().trim_ascii().is_empty() {
                continue;
            }
            let (found, expected) = (self.row.len(), self.columns.len());
            if found != expected {
                return Err(self
                    .fault(format!("expected {expected} comma-separated fields, found {found}")));
            }
            if !(std::mem::take(&mut self.may_be_header) && self.is_header()?) {
                return Ok(true);
            }
        }
    }

    pub fn integer(&self, column: usize) -> Result<i64> {
        let text = self.row[column].trim_ascii();
        str::from_utf8(text).ok().and_then(|text| text.parse().ok()).ok_or_else(|| {
            let (name, text) = (self.columns[column], text.escape_ascii().to_string());
            self.fault(format!("{name} is \"{text:.40}\", not a 64-bit integer"))
        })
    }

    /// An integer for which any value outside `range` is an error.
    pub fn within<T: Integer>(&self, column: usize, range: RangeInclusive<T>) -> Result<T> {
        let (name, value) = (self.columns[column], self.integer(column)?);
        narrow(value, &range).ok_or_else(|| {
            self.fault(format!("{name} is {value}, outside {}..{}", range.start(), range.end()))
        })
    }

    /// An integer, unless it is outside `range`.
    pub fn if_within<T: Integer>(
        &self,
        column: usize,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>> {
        Ok(narrow(self.integer(column)?, &range))
    }

    /// An error at the present row.
    pub fn fault(&self, cause: impl Display) -> Error {
        anyhow!("{}, line {}: {cause}", self.name, self.reader.position().line() - 1)
    }

    /// A header has no numbers. One that puts a known name in another place is an error, since the
    /// rows after it would be misread.
    fn is_header(&self) -> Result<bool> {
        if (0..self.row.len()).any(|column| self.integer(column).is_ok()) {
            return Ok(false);
        }
        for (title, expected) in self.row.iter().zip(self.columns) {
            let is_named = |name: &&&str| title.trim_ascii().eq_ignore_ascii_case(name.as_bytes());
            if let Some(name) = self.columns.iter().find(is_named).filter(|name| *name != expected)
            {
                let order = self.columns.join(",");
                return Err(
                    self.fault(format!("{name} is out of place; the order must be {order}"))
                );
            }
        }
        Ok(true)
    }
}

pub trait Integer: TryFrom<i64> + PartialOrd + Display {}

impl<T: TryFrom<i64> + PartialOrd + Display> Integer for T {}

fn narrow<T: Integer>(value: i64, range: &RangeInclusive<T>) -> Option<T> {
    T::try_from(value).ok().filter(|value| range.contains(value))
}
