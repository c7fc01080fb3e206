//! The C interface of `strings`.
