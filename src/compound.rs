//! Keys made of several fields.
