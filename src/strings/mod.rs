//! Ordered indexes with byte-string keys.
