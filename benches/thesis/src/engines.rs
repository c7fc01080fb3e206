//! The contenders: whatever engines the shipped library lists, and Judy.

use std::ffi::{CStr, CString, c_char};
use std::ptr::{null, null_mut};

use harness::{check, exports};
use ordered::{Judy, Map, Streamdex};

exports!(Api {
    sdx_ordered_engine_name(usize, *mut *const c_char);
    sdx_plugin_load(*const c_char, *mut *const c_char);
});

pub fn load_plugin(path: &str) {
    let path = CString::new(path).expect("an argument has no NUL");
    // SAFETY: the path is a string, and the user vouches for the code that it names.
    check(unsafe { (Api::load().sdx_plugin_load)(path.as_ptr(), null_mut()) });
}

pub fn all() -> Vec<Box<dyn Map>> {
    let engines = (0..).map_while(name).map(|name| Box::new(Streamdex::new(name)) as Box<dyn Map>);
    engines.chain([Box::new(Judy::default()) as Box<dyn Map>]).collect()
}

fn name(position: usize) -> Option<&'static str> {
    let mut name = null();
    // SAFETY: on success the library sets `name` to static text.
    unsafe {
        let status = check((Api::load().sdx_ordered_engine_name)(position, &mut name));
        (status == 0).then(|| CStr::from_ptr(name).to_str().expect("names are UTF-8"))
    }
}
