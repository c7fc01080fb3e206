//! Rules over many attributes, written as SQL conditions.
