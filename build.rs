//! Gives the shared object its soname.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Not `rustc-link-arg-cdylib`, which would also rename the shared objects of dependent crates.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg=-Wl,-soname,libstreamdex.so.1");
    }
}
