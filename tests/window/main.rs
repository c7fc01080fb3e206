//! Sliding windows.

mod cases;
mod kept;
mod model;
mod questions;
mod strays;
mod streams;
mod strings;
mod twins;
