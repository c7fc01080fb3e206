//! A module's arguments: columns, such as `price REAL` or just `REAL`, and options, such as `slide = 60`.

use crate::columns::{Column, Type};
use crate::error::{Result, ensure, error};
use crate::names::{Quoted, unquoted};

pub struct Arguments {
    columns: Vec<(Option<String>, Type)>,
    options: Vec<(String, String)>,
}

impl Arguments {
    pub fn parse(written: &[&str], option_names: &[&str]) -> Result<Self> {
        let mut arguments = Self { columns: Vec::new(), options: Vec::new() };
        for argument in written {
            if let Some(column) = column(argument) {
                arguments.columns.push(column);
                continue;
            }
            let Some((name, value)) = argument.split_once('=') else {
                return Err(error!(
                    ERROR,
                    "expected a name and INTEGER, REAL or TEXT, found `{argument}`"
                ));
            };
            let (name, value) = (name.trim().to_ascii_lowercase(), value.trim());
            let known =
                if option_names.is_empty() { "none".into() } else { option_names.join(", ") };
            ensure!(
                option_names.contains(&&*name),
                ERROR,
                "unknown option `{name}`; it has {known}"
            );
            ensure!(arguments.option(&name).is_none(), ERROR, "`{name}` is given twice");
            arguments.options.push((name, unquoted(value).unwrap_or_else(|| value.into())));
        }
        Ok(arguments)
    }

    /// The table's columns, which are all given or all left as they `usually` are.
    pub fn columns<const N: usize>(&self, mut usually: [Column; N]) -> Result<[Column; N]> {
        let given = self.columns.len();
        let usual = declared(&usually).replace('"', "");
        ensure!(
            given == 0 || given == N,
            ERROR,
            "expected columns like ({usual}), but found {given}"
        );
        for (column, (name, kind)) in usually.iter_mut().zip(&self.columns) {
            column.name = name.as_ref().unwrap_or(&column.name).clone();
            column.kind = *kind;
        }
        Ok(usually)
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|it| it.0 == name).map(|it| it.1.as_str())
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        match self.option(name).map(str::to_ascii_lowercase).as_deref() {
            None | Some("false" | "0") => Ok(false),
            Some("true" | "1") => Ok(true),
            Some(other) => Err(error!(ERROR, "`{name}` must be TRUE or FALSE, not `{other}`")),
        }
    }

    pub fn integer(&self, name: &str) -> Result<Option<i64>> {
        let parse = |it: &str| {
            it.parse().map_err(|_| error!(ERROR, "`{name}` must be an integer, not `{it}`"))
        };
        self.option(name).map(parse).transpose()
    }
}

fn column(written: &str) -> Option<(Option<String>, Type)> {
    match written.rsplit_once(char::is_whitespace) {
        Some((name, kind)) => Some((Some(unquoted(name.trim_end())?), Type::named(kind)?)),
        None => Some((None, Type::named(written)?)),
    }
}

/// Columns as `CREATE TABLE` lists them.
pub fn declared(columns: &[Column]) -> String {
    let each: Vec<String> =
        columns.iter().map(|it| format!("{} {}", Quoted(&it.name), it.kind)).collect();
    each.join(", ")
}
