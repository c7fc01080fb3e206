//! Dependencies point one way.

use std::fs;
use std::path::Path;

/// Each may use those after it. All other modules are shared ground, and may use none of these.
const LAYERS: [&str; 7] =
    ["ffi", "rules", "window", "compound", "predicates", "strings", "ordered"];

fn layer_of(module: &str) -> usize {
    LAYERS.iter().position(|&layer| layer == module).unwrap_or(LAYERS.len())
}

/// The words that follow `crate::`, alone or in braces, outside comments.
fn names_used(source: &str) -> Vec<String> {
    let code = Vec::from_iter(source.lines().filter_map(|line| line.split("//").next())).join(" ");
    let paths = code.split("crate::").skip(1);
    let names = paths.flat_map(|path| match path.strip_prefix('{') {
        Some(list) => Vec::from_iter(list.split(';').take(1).flat_map(|list| list.split(','))),
        None => vec![path],
    });
    let is_in_word = |letter: &char| letter.is_alphanumeric() || *letter == '_';
    names.map(|name| name.trim_start().chars().take_while(is_in_word).collect()).collect()
}

fn check(path: &Path, layer: usize) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| check(&entry.unwrap().path(), layer));
    }
    for name in names_used(&fs::read_to_string(path).unwrap()) {
        assert!(layer_of(&name) >= layer, "{} uses {name}, which lies above it", path.display());
    }
}

#[test]
fn no_module_uses_one_above_it() {
    let sample = "use crate::{Flow, rules::Set};\nlet _ = crate::ffi::f(); // crate::window";
    assert_eq!(names_used(sample), ["Flow", "rules", "ffi"]);
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        check(&path, layer_of(path.file_stem().unwrap().to_str().unwrap()));
    }
}
