//! Adding ordered engines at run time.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::args::{offer, optional_text, required};
use super::guard::guard;
use super::status::{SDX_OK, sdx_status};
use crate::cancellation;
use crate::ordered::plugin::abi::sdx_plugin;
use crate::ordered::plugin::{load_path, register};

/// Adds an ordered engine, for all threads and for the life of the process. The struct and its
/// name are copied; the functions must never be unloaded. A wrong version, an absent function, or
/// a name that is invalid or taken is SDX_ERR_PLUGIN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_plugin_register(plugin: *const sdx_plugin) -> sdx_status {
    guard(|| {
        let plugin = required(NonNull::new(plugin.cast_mut()), "plugin")?;
        // SAFETY: the header's contract.
        unsafe { register(plugin) }.map(|_| SDX_OK)
    })
}

/// Loads a shared object, which runs its code, and registers what its sdx_plugin_init returns.
/// Sets *name, which may be NULL, to the engine's name, as static text. The path is UTF-8. One with no
/// slash is searched for by a dlopen from this library: in the program's RPATH, LD_LIBRARY_PATH and
/// the system's folders, and in the program's RUNPATH only if it is linked with libstreamdex.a.
/// A file that cannot be loaded, a missing symbol and whatever sdx_plugin_register refuses are
/// SDX_ERR_PLUGIN. A file once loaded stays loaded, even if it is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_plugin_load(
    path: *const c_char,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> sdx_status {
    guard(|| {
        // SAFETY: the header's contract.
        let plugin = cancellation::postponed(|| unsafe {
            load_path(required(optional_text(path, "path")?, "path")?.as_ref())
        });
        offer(name, plugin.map(CStr::as_ptr)?);
        Ok(SDX_OK)
    })
}
