//! SQL's tokens, for both schemas and rules.

use std::fmt;

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, delimited, dispatch, empty, fail, not, opt, peek, repeat};
use winnow::error::EmptyError;
use winnow::token::{any, one_of, take_till, take_while};
use winnow::{Parser, Result as Parsed};

use super::MAX_LENGTH;
use super::condition::Comparison;
use crate::error::error;
use crate::memory::{Array, Shortage};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Name,
    QuotedName,
    Text,
    Number,
    Compare(Comparison),
    And,
    Or,
    Not,
    Between,
    In,
    Is,
    Null,
    Open,
    Close,
    Comma,
    Plus,
    Minus,
    End,
}

const KEYWORDS: [(&[u8], Token); 7] = [
    (b"AND", Token::And),
    (b"OR", Token::Or),
    (b"NOT", Token::Not),
    (b"BETWEEN", Token::Between),
    (b"IN", Token::In),
    (b"IS", Token::Is),
    (b"NULL", Token::Null),
];

#[inline]
fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn word(input: &mut &[u8]) -> Parsed<Token, EmptyError> {
    let word = take_while(1.., is_name_byte).parse_next(input)?;
    let keyword = KEYWORDS.iter().find(|(keyword, _)| keyword.eq_ignore_ascii_case(word));
    Ok(keyword.map_or(Token::Name, |&(_, token)| token))
}

fn number(input: &mut &[u8]) -> Parsed<Token, EmptyError> {
    let digits = alt(((digit1, opt((b'.', digit0))).void(), (b'.', digit1).void()));
    let exponent = (one_of([b'e', b'E']), opt(one_of([b'+', b'-'])), digit1);
    let boundary = not(one_of(|byte| is_name_byte(byte) || byte == b'.'));
    (digits, opt(exponent), boundary).value(Token::Number).parse_next(input)
}

/// A doubled quote stands for itself, so a quoted token is some quoted pieces with nothing between.
fn quoted<'a>(quote: u8) -> impl Parser<&'a [u8], (), EmptyError> {
    repeat(1.., delimited(quote, take_till(0.., quote), quote).void())
}

fn punctuation(input: &mut &[u8]) -> Parsed<Token, EmptyError> {
    use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
    dispatch! { any;
        b'(' => empty.value(Token::Open),
        b')' => empty.value(Token::Close),
        b',' => empty.value(Token::Comma),
        b'+' => empty.value(Token::Plus),
        b'-' => empty.value(Token::Minus),
        b'=' => opt(b'=').value(Token::Compare(Eq)),
        b'!' => b'='.value(Token::Compare(Ne)),
        b'<' => alt((b'='.value(Le), b'>'.value(Ne), empty.value(Lt))).map(Token::Compare),
        b'>' => alt((b'='.value(Ge), empty.value(Gt))).map(Token::Compare),
        _ => fail,
    }
    .parse_next(input)
}

fn token(input: &mut &[u8]) -> Parsed<Token, EmptyError> {
    dispatch! { peek(opt(any));
        None => empty.value(Token::End),
        Some(b'0'..=b'9' | b'.') => number,
        Some(b'A'..=b'Z' | b'a'..=b'z' | b'_' | 0x80..) => word,
        Some(b'\'') => quoted(b'\'').value(Token::Text),
        Some(b'"') => quoted(b'"').value(Token::QuotedName),
        Some(_) => punctuation,
    }
    .parse_next(input)
}

/// A token and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Lexeme<'a> {
    pub(super) token: Token,
    pub(super) offset: usize,
    pub(super) source: &'a [u8],
}

impl<'a> Lexeme<'a> {
    /// What a name or a text stands for. `scratch` is used only if it holds a doubled quote.
    pub(super) fn meaning<'s>(self, scratch: &'s mut Array<u8>) -> Result<&'s [u8], Shortage>
    where
        'a: 's,
    {
        match self.source {
            [quote @ (b'\'' | b'"'), inside @ .., _] if inside.contains(quote) => {
                scratch.truncate(0);
                unquote(self.source).try_for_each(|byte| scratch.push(byte))?;
                Ok(scratch)
            }
            [b'\'' | b'"', inside @ .., _] => Ok(inside),
            bare => Ok(bare),
        }
    }

    #[cold]
    pub(super) fn error(self, kind: ErrorKind, cause: fmt::Arguments<'_>) -> Error {
        Error::formatted(kind, format_args!("at offset {}: {cause}", self.offset))
    }

    #[cold]
    pub(super) fn unexpected(self, wanted: &str) -> Error {
        self.error(ErrorKind::Syntax, format_args!("expected {wanted}, found {self}"))
    }
}

impl fmt::Display for Lexeme<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 40;
        if self.token == Token::End {
            return f.write_str("the end");
        }
        let start = &self.source[..self.source.len().min(LONGEST)];
        let readable = start.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let more = if readable.len() < self.source.len() { "..." } else { "" };
        write!(f, "`{readable}{more}`")
    }
}

/// The bytes that a quoted token stands for.
pub(super) fn unquote(source: &[u8]) -> impl Iterator<Item = u8> {
    let mut inside = source[1..source.len() - 1].iter();
    std::iter::from_fn(move || {
        let byte = *inside.next()?;
        if byte == source[0] {
            inside.next();
        }
        Some(byte)
    })
}

/// Reads tokens, one ahead.
pub(super) struct Lexer<'a> {
    text: &'a [u8],
    pub(super) next: Lexeme<'a>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8]) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            return Err(error!(Limit, "the text has {} bytes, over {MAX_LENGTH}", text.len()));
        }
        let mut lexer = Self { text, next: Lexeme { token: Token::End, offset: 0, source: &[] } };
        lexer.advance()?;
        Ok(lexer)
    }

    /// Moves past the next token and returns it.
    #[inline]
    pub(super) fn advance(&mut self) -> Result<Lexeme<'a>> {
        let passed = self.next;
        self.read_next().map(|()| passed)
    }

    fn read_next(&mut self) -> Result<()> {
        let rest = self.text[self.next.offset + self.next.source.len()..].trim_ascii_start();
        let offset = self.text.len() - rest.len();
        let Ok((after, token)) = token.parse_peek(rest) else {
            return Err(unreadable(offset, rest[0]));
        };
        let source = &rest[..rest.len() - after.len()];
        self.next = Lexeme { token, offset, source };
        Ok(())
    }

    /// Moves past the next token if it is this one.
    #[inline]
    pub(super) fn accept(&mut self, token: Token) -> Result<bool> {
        let is_next = self.next.token == token;
        if is_next {
            self.read_next()?;
        }
        Ok(is_next)
    }

    pub(super) fn expect(&mut self, token: Token, wanted: &str) -> Result<()> {
        if self.accept(token)? { Ok(()) } else { Err(self.next.unexpected(wanted)) }
    }
}

#[cold]
fn unreadable(offset: usize, first: u8) -> Error {
    match first {
        b'\'' | b'"' => error!(Syntax, "at offset {offset}: the quote is never closed"),
        b'0'..=b'9' | b'.' => error!(Syntax, "at offset {offset}: malformed number"),
        _ => error!(Syntax, "at offset {offset}: unexpected `{}`", first.escape_ascii()),
    }
}
