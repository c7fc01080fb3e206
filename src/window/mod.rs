//! Ordered indexes over a sliding window of time.
