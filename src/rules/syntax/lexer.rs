//! SQL's tokens, for both schemas and rules.

use std::fmt;

use winnow::ascii::digit1;
use winnow::combinator::{alt, delimited, dispatch, empty, fail, not, opt, peek, repeat};
use winnow::error::EmptyError;
use winnow::stream::Stream;
use winnow::token::{any, one_of, take_till};
use winnow::{Parser, Result as Parsed};

use crate::memory::{Array, Shortage};
use crate::rules::MAX_LENGTH;
use crate::rules::evaluation::{Operation, Operator};
use crate::rules::values::{CASE_BITS, each_byte, first_word};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Name,
    QuotedName,
    Text,
    Number,
    Test(Operator),
    /// `*`, `/` or `%`.
    Product(Operation),
    And,
    Or,
    Not,
    Between,
    In,
    Is,
    Null,
    Open,
    Close,
    /// `::`.
    Cast,
    OpenList,
    CloseList,
    Comma,
    Plus,
    Minus,
    End,
    /// No token starts here. Nothing accepts this, so it is reported as soon as it is reached.
    Unreadable,
}

/// The reserved words, each shorter than eight letters. Any other is told by where it stands.
const KEYWORDS: [(&[u8], Token); 7] = [
    (b"AND", Token::And),
    (b"OR", Token::Or),
    (b"NOT", Token::Not),
    (b"BETWEEN", Token::Between),
    (b"IN", Token::In),
    (b"IS", Token::Is),
    (b"NULL", Token::Null),
];

const NAME_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
        byte += 1;
    }
    table
};

#[inline(always)]
fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[usize::from(byte)]
}

/// How many of a word's bytes come before the first that is not an ASCII letter.
#[inline(always)]
fn leading_letters(word: u64) -> usize {
    const TOP: u8 = 0x80;
    let upper_case = word & !CASE_BITS & !each_byte(TOP);
    let at_least = |byte: u8| upper_case + each_byte(TOP - byte);
    let others = (word | !at_least(b'A') | at_least(b'Z' + 1)) & each_byte(TOP);
    others.trailing_zeros() as usize / 8
}

/// `take_while`, in a form that is always inlined.
#[inline(always)]
fn take_all<'a>(input: &mut &'a [u8], test: impl Fn(u8) -> bool) -> &'a [u8] {
    input.next_slice(input.offset_for(|byte| !test(byte)).unwrap_or(input.len()))
}

#[inline(always)]
fn word(input: &mut &[u8]) -> Parsed<Token, EmptyError> {
    let head = first_word(input);
    let letters = input.next_slice(leading_letters(head)).len();
    let mut others = take_all(input, is_name_byte).len();
    // Before a digit, a dot starts a number: `BETWEEN.5 AND.7`.
    while let [b'.', next, ..] = **input
        && is_name_byte(next)
        && !next.is_ascii_digit()
    {
        others += input.next_slice(1).len() + take_all(input, is_name_byte).len();
    }
    if others > 0 || letters == size_of::<u64>() {
        return Ok(Token::Name);
    }
    let upper_case = head & !CASE_BITS & !(u64::MAX << (8 * letters));
    let keyword = KEYWORDS.iter().find(|(keyword, _)| first_word(keyword) == upper_case);
    Ok(keyword.map_or(Token::Name, |&(_, token)| token))
}

#[inline(always)]
fn number(input: &mut &[u8]) -> Parsed<Token, EmptyError> {
    let mut digits = take_all(input, |byte| byte.is_ascii_digit()).len();
    if opt(b'.').parse_next(input)?.is_some() {
        digits += take_all(input, |byte| byte.is_ascii_digit()).len();
    }
    let exponent = (one_of([b'e', b'E']), opt(one_of([b'+', b'-'])), digit1);
    let boundary = not(one_of(|byte| is_name_byte(byte) || byte == b'.'));
    (opt(exponent), boundary).verify(|_| digits > 0).value(Token::Number).parse_next(input)
}

/// A doubled quote stands for itself, so a quoted token is some quoted pieces with nothing between.
fn quoted<'a>(quote: u8) -> impl Parser<&'a [u8], (), EmptyError> {
    repeat(1.., delimited(quote, take_till(0.., quote), quote).void())
}

#[inline(always)]
fn punctuation(input: &mut &[u8]) -> Parsed<Token, EmptyError> {
    use Operator::{
        Eq, Ge, Gt, Holds, Le, Lt, Ne, Overlaps, StrictlyHolds, StrictlyWithin, Within,
    };
    dispatch! { any;
        b'(' => empty.value(Token::Open),
        b')' => empty.value(Token::Close),
        b'[' => empty.value(Token::OpenList),
        b']' => empty.value(Token::CloseList),
        b'*' => empty.value(Token::Product(Operation::Multiply)),
        b'/' => empty.value(Token::Product(Operation::Divide)),
        b'%' => empty.value(Token::Product(Operation::Remainder)),
        b':' => b':'.value(Token::Cast),
        b'&' => b'&'.value(Token::Test(Overlaps)),
        b'@' => b'>'.value(Token::Test(Holds)),
        b',' => empty.value(Token::Comma),
        b'+' => empty.value(Token::Plus),
        b'-' => empty.value(Token::Minus),
        b'=' => opt(b'=').value(Token::Test(Eq)),
        b'!' => b'='.value(Token::Test(Ne)),
        b'<' => alt((
            b'='.value(Le),
            b'>'.value(Ne),
            b'@'.value(Within),
            b"<=".value(Within),
            b'<'.value(StrictlyWithin),
            empty.value(Lt),
        ))
        .map(Token::Test),
        b'>' => alt((b'='.value(Ge), b">=".value(Holds), b'>'.value(StrictlyHolds), empty.value(Gt)))
            .map(Token::Test),
        _ => fail,
    }
    .parse_next(input)
}

#[inline(always)]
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
    #[inline(always)]
    pub(super) fn meaning<'s>(self, scratch: &'s mut Array<u8>) -> Result<&'s [u8], Shortage>
    where
        'a: 's,
    {
        match (self.token, self.source) {
            (Token::Text | Token::QuotedName, [quote, inside @ .., _]) => {
                if inside.iter().all(|byte| byte != quote) {
                    return Ok(inside);
                }
                scratch.truncate(0);
                unquote(self.source).try_for_each(|byte| scratch.push(byte))?;
                Ok(scratch)
            }
            (_, bare) => Ok(bare),
        }
    }

    /// Whether it is this word, unquoted.
    #[inline(always)]
    pub(super) fn is_word(self, word: &str) -> bool {
        self.token == Token::Name && self.source.eq_ignore_ascii_case(word.as_bytes())
    }

    #[cold]
    pub(super) fn error(self, kind: ErrorKind, cause: fmt::Arguments<'_>) -> Error {
        Error::at_offset(self.offset, kind, cause)
    }

    #[cold]
    pub(super) fn unexpected(self, wanted: &str) -> Error {
        let fault = |cause: fmt::Arguments<'_>| self.error(ErrorKind::Syntax, cause);
        match (self.token, self.source) {
            (Token::Unreadable, b"'" | b"\"") => fault(format_args!("the quote is never closed")),
            (Token::Unreadable, [b'0'..=b'9' | b'.']) => fault(format_args!("malformed number")),
            (Token::Unreadable, byte) => {
                fault(format_args!("unexpected `{}`", byte.escape_ascii()))
            }
            _ => fault(format_args!("expected {wanted}, found {self}")),
        }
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
fn unquote(source: &[u8]) -> impl Iterator<Item = u8> {
    let mut inside = source[1..source.len() - 1].iter();
    std::iter::from_fn(move || {
        let byte = *inside.next()?;
        if byte == source[0] {
            inside.next();
        }
        Some(byte)
    })
}

/// Skips spaces and comments. As in SQLite, the end closes a comment, and a byte order mark is a space.
#[inline(never)]
fn skip_blanks(mut rest: &[u8]) -> &[u8] {
    loop {
        rest = match rest.trim_ascii_start() {
            [b'-', b'-', comment @ ..] => {
                comment.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default()
            }
            [b'/', b'*', comment @ ..] => {
                comment.windows(2).position(|two| two == b"*/").map_or(&[], |at| &comment[at + 2..])
            }
            [0xef, 0xbb, 0xbf, after @ ..] => after,
            other => return other,
        };
    }
}

/// Reads tokens, one ahead.
#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a [u8],
    /// The next token, and where it stands.
    pub(super) token: Token,
    start: usize,
    end: usize,
}

impl<'a> Lexer<'a> {
    #[inline(always)]
    pub(super) fn new(text: &'a [u8]) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            let cause = format_args!("the text has {} bytes, over {MAX_LENGTH}", text.len());
            return Err(Error::at_offset(MAX_LENGTH, ErrorKind::Limit, cause));
        }
        let mut lexer = Self { text, token: Token::End, start: 0, end: 0 };
        lexer.read_next();
        Ok(lexer)
    }

    #[inline(always)]
    pub(super) fn next(&self) -> Lexeme<'a> {
        let offset = self.start;
        Lexeme { token: self.token, offset, source: &self.text[offset..self.end] }
    }

    /// Moves past the next token and returns it.
    #[inline(always)]
    pub(super) fn advance(&mut self) -> Lexeme<'a> {
        let passed = self.next();
        self.read_next();
        passed
    }

    /// The token after the next.
    pub(super) fn peek(&self) -> Token {
        let mut ahead = self.clone();
        ahead.read_next();
        ahead.token
    }

    fn read_next(&mut self) {
        // One space or none is by far the most common, and needs no loop.
        let rest = &self.text[self.end..];
        let rest = match rest.strip_prefix(b" ").unwrap_or(rest) {
            rest @ [..=b' ' | b'-' | b'/' | 0xef, ..] => skip_blanks(rest),
            rest => rest,
        };
        let (after, token) =
            token.parse_peek(rest).unwrap_or_else(|_| (&rest[1..], Token::Unreadable));
        self.token = token;
        (self.start, self.end) = (self.text.len() - rest.len(), self.text.len() - after.len());
    }

    /// Moves past the next token if it is this one.
    #[inline(always)]
    pub(super) fn accept(&mut self, token: Token) -> bool {
        let is_next = self.token == token;
        if is_next {
            self.read_next();
        }
        is_next
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, token: Token, wanted: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { Err(self.next().unexpected(wanted)) }
    }

    /// Whether the next token is one of some words that are not reserved.
    pub(super) fn is_word(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.next().is_word(word))
    }

    pub(super) fn accept_word(&mut self, word: &str) -> bool {
        self.next().is_word(word) && self.accept(Token::Name)
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.accept_word(word) { Ok(()) } else { Err(self.next().unexpected(word)) }
    }

    /// Reads the name after `COLLATE`, and says whether it ignores case.
    pub(super) fn collation(&mut self) -> Result<bool> {
        if self.accept_word("BINARY") {
            return Ok(false);
        }
        self.accept_word("NOCASE")
            .then_some(true)
            .ok_or_else(|| self.next().unexpected("NOCASE or BINARY"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_end_at_any_other_byte() {
        for (position, byte) in (0..8).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
            let mut word = *b"aZzAmQzA";
            word[position] = byte;
            let expected = if byte.is_ascii_alphabetic() { 8 } else { position };
            assert_eq!(leading_letters(first_word(&word)), expected);
            assert_eq!(leading_letters(first_word(&word[..position])), position);
        }
    }
}
