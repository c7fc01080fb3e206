//! The C interface of `window`.
