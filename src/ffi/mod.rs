//! The C boundary. Each function checks its arguments, converts them and calls the safe library.
//!
//! The doc comments of public items here become the header. "The header's contract", in a safety
//! comment, is that each pointer is NULL or valid for what the header says it points to, and that
//! the caller keeps the rules in `preamble.h`.
#![allow(unsafe_code, non_camel_case_types)]

mod args;
mod guard;
mod handle;
mod last_error;

// The order of the header.
mod status;

mod version;

mod types;

mod keys;

mod stats;

mod ordered;

mod strings;

mod plugin;

mod compound;

mod window;

mod predicates;

mod rules;
