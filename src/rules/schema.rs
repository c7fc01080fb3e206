//! The names and types of the attributes.

use std::ffi::CStr;
use std::fmt;

use super::MAX_ATTRIBUTES;
use super::lexer::{Lexer, Token};
use crate::memory::{Array, Budget};
use crate::{ErrorKind, Result};

/// The type of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// `INTEGER`: an `i64`.
    Integer,
    /// `REAL`: an `f64`.
    Real,
    /// `TEXT`: any bytes.
    Text,
}

impl Type {
    fn keyword(self) -> &'static str {
        match self {
            Self::Integer => "INTEGER",
            Self::Real => "REAL",
            Self::Text => "TEXT",
        }
    }

    fn named(word: &[u8]) -> Option<Self> {
        let is_named = |kind: &Self| kind.keyword().as_bytes().eq_ignore_ascii_case(word);
        [Self::Integer, Self::Real, Self::Text].into_iter().find(is_named)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.keyword())
    }
}

pub(super) struct Schema {
    pub(super) types: Array<Type>,
    /// The names, each followed by a NUL for C's sake.
    names: Array<u8>,
    /// Where each name starts, and then where the next would.
    starts: Array<u32>,
    /// Each name's [`fingerprint`] and attribute, sorted.
    by_name: Array<(u32, u16)>,
}

impl Schema {
    pub(super) fn parse(text: &str, budget: &Budget) -> Result<Self> {
        let mut schema = Self {
            types: Array::new(budget),
            names: Array::new(budget),
            starts: Array::new(budget),
            by_name: Array::new(budget),
        };
        schema.starts.push(0)?;
        let mut lexer = Lexer::new(text.as_bytes())?;
        let mut scratch = Array::new(budget);
        loop {
            schema.parse_attribute(&mut lexer, &mut scratch)?;
            if !lexer.accept(Token::Comma)? {
                return lexer.expect(Token::End, "a comma or the end").map(|()| schema);
            }
        }
    }

    fn parse_attribute(&mut self, lexer: &mut Lexer, scratch: &mut Array<u8>) -> Result<()> {
        let lexeme = lexer.advance()?;
        let name = lexeme.meaning(scratch)?;
        let is_name = matches!(lexeme.token, Token::Name | Token::QuotedName);
        if !is_name || name.is_empty() || name.contains(&0) {
            return Err(lexeme.unexpected("an attribute's name"));
        }
        if self.types.len() == MAX_ATTRIBUTES {
            let cause = format_args!("more than {MAX_ATTRIBUTES} attributes");
            return Err(lexeme.error(ErrorKind::Limit, cause));
        }
        if self.find(name).is_some() {
            return Err(lexeme.error(ErrorKind::Syntax, format_args!("{lexeme} is declared twice")));
        }
        let keyword = lexer.advance()?;
        let kind = Type::named(keyword.source);
        let item = (fingerprint(name), self.types.len() as u16);
        self.by_name.insert(self.by_name.partition_point(|&held| held < item), item)?;
        self.types.push(kind.ok_or_else(|| keyword.unexpected("INTEGER, REAL or TEXT"))?)?;
        self.names.extend_from_slice(name)?;
        self.names.push(0)?;
        Ok(self.starts.push(self.names.len() as u32)?)
    }

    pub(super) fn find(&self, name: &[u8]) -> Option<u16> {
        let wanted = fingerprint(name);
        let from = &self.by_name[self.by_name.partition_point(|&(print, _)| print < wanted)..];
        let alike = from.iter().take_while(|&&(print, _)| print == wanted);
        alike.map(|&(_, attribute)| attribute).find(|&attribute| {
            let [start, next] = [0, 1].map(|step| self.starts[usize::from(attribute) + step]);
            self.names[start as usize..next as usize - 1].eq_ignore_ascii_case(name)
        })
    }

    pub(super) fn c_name(&self, attribute: usize) -> &CStr {
        CStr::from_bytes_until_nul(&self.names[self.starts[attribute] as usize..])
            .expect("a NUL follows each name")
    }

    pub(super) fn name(&self, attribute: usize) -> &str {
        self.c_name(attribute).to_str().expect("names are cut from a str at ASCII bytes")
    }
}

/// A quick hash that ignores ASCII case, from the length and the bytes at the ends.
fn fingerprint(name: &[u8]) -> u32 {
    let byte = |position: usize| name.get(position).map_or(0, u8::to_ascii_lowercase);
    let [last, before] = [1, 2].map(|back| byte(name.len().wrapping_sub(back)));
    u32::from_le_bytes([name.len() as u8, byte(0), before, last])
}
