//! Generates the C header into `OUT_DIR` and gives the shared object its soname.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const PREAMBLE: &str = "src/ffi/preamble.h";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/ffi");
    println!("cargo::rerun-if-changed=src/ordered/plugin/abi.rs");
    println!("cargo::rerun-if-changed=cbindgen.toml");

    let mut config = cbindgen::Config::from_file("cbindgen.toml")?;
    config.header = Some(fs::read_to_string(PREAMBLE)?.trim_end().to_owned());
    cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/ffi/mod.rs")
        .with_src("src/ordered/plugin/abi.rs")
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("streamdex.h"));

    // Not `rustc-link-arg-cdylib`, which would also rename the shared objects of dependent crates.
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        println!("cargo::rustc-link-arg=-Wl,-soname,libstreamdex.so.0");
    }
    Ok(())
}
