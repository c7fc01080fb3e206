//! The C interface of `plugin`.
