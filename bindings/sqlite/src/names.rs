//! Names in SQL.

use std::fmt;

/// Shows a name so that SQL reads it as that name, whatever it holds.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.replace('"', "\"\""))
    }
}

/// The name that is written as one word, or in any of SQLite's quotes.
pub fn unquoted(written: &str) -> Option<String> {
    let between = |open: char, close: char| written.strip_prefix(open)?.strip_suffix(close);
    for quote in ['"', '\'', '`'] {
        if let Some(inside) = between(quote, quote) {
            let parts: Vec<&str> = inside.split(&format!("{quote}{quote}")).collect();
            let is_one = parts.iter().all(|part| !part.contains(quote));
            return is_one.then(|| parts.join(&quote.to_string()));
        }
    }
    let is_in_word = |it: char| it.is_alphanumeric() || "_$".contains(it) || !it.is_ascii();
    let is_word = !written.is_empty() && written.chars().all(is_in_word);
    between('[', ']').or(is_word.then_some(written)).map(str::to_owned)
}

/// `wanted`, with as many underscores after it as keep it from the names that are `taken`.
pub fn unused<'a>(wanted: &str, taken: impl Iterator<Item = &'a str> + Clone) -> String {
    let mut name = wanted.to_owned();
    while taken.clone().any(|other| other.eq_ignore_ascii_case(&name)) {
        name.push('_');
    }
    name
}
