//! Prints the C header. It runs in the root of the repository.
//!
//! cbindgen translates the declarations, but groups them by kind. They are regrouped here by
//! handle: in each section the types and constants, and then the functions, in the source's order.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

const WIDTH: usize = 100;
const FFI: &str = "src/ffi";
const CLOSING: &str = "\n#ifdef __cplusplus\n} // extern \"C\"\n#endif\n\n#endif\n";

/// Each section's title, and its files under [`FFI`].
const SECTIONS: [(&str, &[&str]); 13] = [
    ("Statuses", &["status"]),
    ("Versions", &["version"]),
    ("Types, keys and values", &["types", "keys"]),
    ("Statistics", &["stats"]),
    ("Snapshots", &["snapshot"]),
    (
        "sdx_ordered",
        &["ordered/mod", "ordered/entries", "ordered/ranges", "ordered/batch", "ordered/snapshot"],
    ),
    (
        "sdx_strings",
        &[
            "strings/mod",
            "strings/keys",
            "strings/entries",
            "strings/ranges",
            "strings/batch",
            "strings/snapshot",
        ],
    ),
    (
        "sdx_window",
        &[
            "window/mod",
            "window/options",
            "window/changes",
            "window/answers",
            "window/queries",
            "window/walks",
            "window/snapshot",
        ],
    ),
    (
        "sdx_window with string keys",
        &["window/string_changes", "window/string_queries", "window/string_walks"],
    ),
    (
        "sdx_predicates",
        &["predicates/mod", "predicates/options", "predicates/typed", "predicates/snapshot"],
    ),
    (
        "sdx_rules",
        &[
            "rules/mod",
            "rules/batch",
            "rules/events",
            "rules/json",
            "rules/arrow",
            "rules/snapshot",
        ],
    ),
    ("sdx_compound", &["compound"]),
    ("sdx_plugin", &["../ordered/plugin/abi", "plugin"]),
];

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", header()?);
    Ok(())
}

fn header() -> Result<String, Box<dyn Error>> {
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file("tools/header/cbindgen.toml")?)
        .with_src("src/ffi/mod.rs")
        .with_src("src/ordered/plugin/abi.rs")
        .generate()?
        .write(&mut generated);
    let blocks = str::from_utf8(&generated)?.trim().split("\n\n");
    let mut unplaced: BTreeMap<_, _> = blocks.map(|block| (c_name(block), block)).collect();

    let mut header = fs::read_to_string(Path::new(FFI).join("preamble.h"))?;
    for (title, files) in SECTIONS {
        header += &format!("\n/* {:=<1$} */\n", format!("==== {title} "), WIDTH - 6);
        let read = |file| fs::read_to_string(format!("{FFI}/{file}.rs"));
        let source = files.iter().map(read).collect::<Result<String, _>>()?;
        let mut items: Vec<&str> = source.lines().filter(|line| line.starts_with("pub ")).collect();
        items.sort_by_key(|item| item.contains(" fn "));
        let mut is_in_list = false;
        for item in items {
            let block = names(item).next().and_then(|name| unplaced.remove(name));
            let block = block.ok_or_else(|| format!("cbindgen left out {item}"))?;
            // Constants stand close under their type, and under each other.
            let is_constant = item.starts_with("pub const");
            header += if is_constant && is_in_list { "" } else { "\n" };
            header += &lay_out(block);
            is_in_list = is_constant || item.starts_with("pub type");
        }
    }
    match unplaced.into_values().next() {
        Some(block) => Err(format!("SECTIONS lacks the file of {block}").into()),
        None => Ok(header + CLOSING),
    }
}

/// The words of a line that are names of this library's.
fn names(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with("sdx_") || word.starts_with("SDX_"))
}

/// What a block of C declares: the last name before its parameters or fields.
fn c_name(block: &str) -> &str {
    let code = block.lines().find(|line| !line.starts_with(['/', ' '])).unwrap_or(block);
    names(code.rsplit_once('(').map_or(code, |(head, _)| head)).last().unwrap_or(code)
}

/// Puts comments on one line where they fit, and tidies the declarations.
fn lay_out(block: &str) -> String {
    let lines: Vec<&str> = block.lines().collect();
    let (mut text, mut rest) = (String::new(), &lines[..]);
    while let [line, later @ ..] = rest {
        rest = later;
        text += &match later {
            [only, close, after @ ..] if is_short_comment([line, only, close]) => {
                rest = after;
                format!("{line}{} */", only.trim().trim_start_matches('*'))
            }
            _ if line.ends_with(';') && !line.trim().starts_with('*') => declaration(line),
            _ => line.to_string(),
        };
        text.push('\n');
    }
    text
}

fn is_short_comment([open, only, close]: [&str; 3]) -> bool {
    open.trim() == "/**" && close.trim() == "*/" && only.len() + "/ */".len() <= WIDTH
}

/// Drops the tags that a typedef makes needless, gives Arrow's structs theirs, and wraps the
/// parameters.
fn declaration(line: &str) -> String {
    if line.starts_with("typedef struct") {
        return line.to_owned();
    }
    let line = line.replace("struct sdx_", "sdx_").replace("union sdx_", "sdx_");
    let line = line.replace("const Arrow", "const struct Arrow");
    let indent = line.find(")(").map(|at| at + 1).or(line.find('(')).map_or(0, |at| at + 1);
    let (mut lines, mut depth) = (vec![String::new()], 0);
    let ends_parameter = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 1
    };
    for part in line.split_inclusive(ends_parameter) {
        match lines.last_mut() {
            Some(last) if last.len() + part.len() <= WIDTH => *last += part,
            _ => lines.push(" ".repeat(indent) + part.trim_start()),
        }
    }
    lines.join("\n")
}
