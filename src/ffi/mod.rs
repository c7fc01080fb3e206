//! The C boundary. Each function checks its arguments, converts them and calls the safe library.
//!
//! The doc comments of public items here become the header, in the order that `tools/header` gives.
//! "The header's contract", in a safety comment, is that each pointer is NULL or valid for what the
//! header says it points to, and that the caller keeps the rules in `preamble.h`.
#![allow(unsafe_code, non_camel_case_types)]

mod args;
mod compound;
mod guard;
mod handle;
mod ids;
mod keys;
mod last_error;
mod ordered;
mod plugin;
mod predicates;
mod rules;
mod snapshot;
mod stats;
mod status;
mod strings;
mod types;
mod version;
mod window;
