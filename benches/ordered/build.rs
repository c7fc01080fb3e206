//! Compiles the Abseil shim for this CPU, and links Judy.

fn main() {
    println!("cargo::rerun-if-changed=src/abseil.cc");
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .flag("-march=native")
        .define("NDEBUG", None)
        .warnings_into_errors(true)
        .file("src/abseil.cc")
        .compile("abseil_shim");
    println!("cargo::rustc-link-lib=Judy");
}
