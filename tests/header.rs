//! The committed header and the shipped library against the source.

use std::path::PathBuf;

const COMMITTED: &str = include_str!("../include/streamdex.h");
const GENERATED: &str = include_str!(concat!(env!("OUT_DIR"), "/streamdex.h"));

#[test]
fn the_committed_header_is_the_generated_one() {
    assert!(COMMITTED == GENERATED, "include/streamdex.h is out of date: run `make header`");
}

#[test]
fn the_shared_object_exports_every_declared_function() {
    // `make test` names the release build. A bare `cargo test` has one beside this program.
    let path = std::env::var_os("STREAMDEX_LIBRARY").map(PathBuf::from).unwrap_or_else(|| {
        std::env::current_exe().unwrap().with_file_name(libloading::library_filename("streamdex"))
    });
    // SAFETY: the library runs no code when it is loaded.
    let library = unsafe { libloading::Library::new(&path) }.unwrap();

    let declarations = COMMITTED.lines().filter(|line| !line.starts_with([' ', '/', '#']));
    let names: Vec<&str> = declarations
        .filter(|line| !line.starts_with("typedef"))
        .filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next())
        .filter(|name| name.starts_with("sdx_"))
        .collect();
    assert!(names.contains(&"sdx_ordered_create") && names.contains(&"sdx_last_error"));
    for name in names {
        // SAFETY: the symbol is only looked up.
        assert!(unsafe { library.get::<*const ()>(name) }.is_ok(), "{name} is not exported");
    }
}
