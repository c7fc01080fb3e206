//! The C interface of `compound`.
