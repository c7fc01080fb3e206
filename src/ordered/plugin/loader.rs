//! Takes plug-ins in, from a struct or from a shared object.
#![allow(unsafe_code)]

use std::error::Error as _;
use std::ffi::CStr;
use std::path::Path;
use std::ptr::NonNull;

use libloading::Library;

use super::Plugin;
use super::abi::sdx_plugin;
use crate::Result;
use crate::error::{ensure, error};
use crate::ordered::registry;

type Init = unsafe extern "C" fn() -> *const sdx_plugin;

/// Loads a plug-in for the life of the process, and returns the name of its engine. The system
/// searches for a path that has no slash.
///
/// A missing file or `sdx_plugin_init`, a wrong version, an absent function and a name that is
/// taken, as it is on a second load, are `Plugin` errors.
///
/// # Safety
/// Loading runs the file's code. If it exports `sdx_plugin_init`, that function and those which it
/// names must do what the C header says.
pub unsafe fn load(path: impl AsRef<Path>) -> Result<&'static str> {
    // SAFETY: promised by the caller.
    unsafe { load_path(path.as_ref()) }.map(|name| name.to_str().expect("a name is ASCII"))
}

/// # Safety
/// As for [`load`].
pub(crate) unsafe fn load_path(path: &Path) -> Result<&'static CStr> {
    // To the system's loader, an empty path means the running program.
    ensure!(!path.as_os_str().is_empty(), Plugin, "the plug-in's path is empty");
    // SAFETY: promised by the caller.
    let library = unsafe { open(path) }.map_err(|fault| {
        error!(Plugin, "the plug-in cannot be loaded: {}", fault.source().unwrap_or(&fault))
    })?;
    // Never closed, even on failure: its initialisers may have registered an engine already.
    let library = std::mem::ManuallyDrop::new(library);
    let file = path.display();
    // SAFETY: the caller promises that a symbol of this name has this type.
    let symbol = unsafe { library.get::<Option<Init>>(c"sdx_plugin_init") };
    let init = symbol.ok().and_then(|symbol| *symbol);
    let init = init.ok_or_else(|| error!(Plugin, "{file} does not export sdx_plugin_init"))?;
    // SAFETY: the library is loaded, and the function takes no arguments.
    let description = NonNull::new(unsafe { init() }.cast_mut())
        .ok_or_else(|| error!(Plugin, "the sdx_plugin_init of {file} returned NULL"))?;
    // SAFETY: promised by the caller, and the library is never closed.
    unsafe { register(description) }
}

/// # Safety
/// `description` is as the header says, and its functions last as long as the process.
pub(crate) unsafe fn register(description: NonNull<sdx_plugin>) -> Result<&'static CStr> {
    // SAFETY: promised by the caller.
    registry::add(unsafe { Plugin::new(description) }?)
}

/// Binds every symbol at once: a missing one is then an error here, and does not end the process
/// at its first use.
///
/// # Safety
/// The file's initialisers are safe to run.
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    #[cfg(unix)]
    {
        use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};
        // SAFETY: promised by the caller.
        unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Library::from)
    }
    #[cfg(not(unix))]
    // SAFETY: promised by the caller.
    unsafe {
        Library::new(path)
    }
}
