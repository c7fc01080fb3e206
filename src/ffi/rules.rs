//! The C interface of `rules`.
