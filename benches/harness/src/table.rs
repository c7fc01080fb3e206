//! Results as Markdown, in the form that the docs hold them.

use std::fmt;
use std::path::Path;

use crate::Times;

/// A table whose columns appear as rows name them.
pub struct Table {
    corner: String,
    columns: Vec<String>,
    rows: Vec<(String, Vec<(String, String)>)>,
}

impl Table {
    pub fn new(corner: &str) -> Self {
        Self { corner: corner.into(), columns: Vec::new(), rows: Vec::new() }
    }

    /// Adds a row of (column, cell) pairs.
    pub fn row(&mut self, label: &str, cells: impl IntoIterator<Item = (String, String)>) {
        let cells: Vec<_> = cells.into_iter().collect();
        for (column, _) in &cells {
            if !self.columns.contains(column) {
                self.columns.push(column.clone());
            }
        }
        self.rows.push((label.into(), cells));
    }

    /// Adds a race that was run: each time, and for each peer how many times the first contender's
    /// it is.
    pub fn race(&mut self, label: &str, times: Option<Times>) {
        let Some(times) = times else { return };
        let ours = times[0].1;
        let cells = times.into_iter().enumerate().map(|(position, (name, time))| match position {
            0 => (name, figure(time)),
            _ => (name, format!("{} ({}x)", figure(time), figure(time / ours))),
        });
        self.row(label, cells);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| {} | {} |", self.corner, self.columns.join(" | "))?;
        writeln!(f, "| --- |{}", " ---: |".repeat(self.columns.len()))?;
        for (label, cells) in &self.rows {
            let cell =
                |column| cells.iter().find(|(name, _)| name == column).map_or("", |(_, cell)| cell);
            writeln!(
                f,
                "| {label} | {} |",
                self.columns.iter().map(cell).collect::<Vec<_>>().join(" | ")
            )?;
        }
        Ok(())
    }
}

/// A number to about three digits, with its thousands marked.
pub fn figure(number: f64) -> String {
    match number {
        ..9.995 => format!("{number:.2}"),
        9.995..99.95 => format!("{number:.1}"),
        _ => {
            let digits = format!("{number:.0}");
            let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
            groups.collect::<Vec<_>>().join(",")
        }
    }
}

/// Prints the tables that have rows, and keeps them in `target/bench/NAME.md`.
pub fn publish(name: &str, tables: &[&Table]) {
    let filled = tables.iter().filter(|table| !table.rows.is_empty());
    let text = filled.map(ToString::to_string).collect::<Vec<_>>().join("\n");
    println!("\n{text}");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/bench");
    std::fs::create_dir_all(&folder).expect("the build folder is writable");
    std::fs::write(folder.join(name).with_extension("md"), text)
        .expect("the build folder is writable");
}
