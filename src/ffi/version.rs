//! The library's version, at compile time and at run time.

/// The major version of this header.
pub const SDX_VERSION_MAJOR: u32 = 0;
/// The minor version of this header.
pub const SDX_VERSION_MINOR: u32 = 2;
/// The patch version of this header.
pub const SDX_VERSION_PATCH: u32 = 0;
/// The version of this header, as major * 1000000 + minor * 1000 + patch.
pub const SDX_VERSION: u32 = 2000;

const _: () = {
    const fn number(digits: &str) -> u32 {
        match u32::from_str_radix(digits, 10) {
            Ok(number) => number,
            Err(_) => panic!("a version is made of numbers"),
        }
    }
    assert!(SDX_VERSION_MAJOR == number(env!("CARGO_PKG_VERSION_MAJOR")));
    assert!(SDX_VERSION_MINOR == number(env!("CARGO_PKG_VERSION_MINOR")));
    assert!(SDX_VERSION_PATCH == number(env!("CARGO_PKG_VERSION_PATCH")));
    assert!(
        SDX_VERSION == (SDX_VERSION_MAJOR * 1000 + SDX_VERSION_MINOR) * 1000 + SDX_VERSION_PATCH
    );
};

/// The version of the library that is running, in the form of SDX_VERSION. A program works with
/// any library whose version is at least that of its header.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_version() -> u32 {
    SDX_VERSION
}
