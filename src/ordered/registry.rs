//! Finds ordered engines by name.

use std::ffi::CStr;

use super::Config;
use super::engine::Engine;
use super::engines::ENGINES;
use crate::Result;
use crate::error::unknown_engine;

/// The names that [`Options::engine`](super::Options::engine) takes, the default first.
pub fn engine_names() -> impl Iterator<Item = &'static str> + Clone {
    c_names().filter_map(|name| name.to_str().ok())
}

pub(crate) fn c_names() -> impl Iterator<Item = &'static CStr> + Clone {
    ENGINES.iter().map(|engine| engine.name)
}

/// Makes an empty engine. No name means the default.
pub(crate) fn create(name: Option<&str>, config: &Config) -> Result<Box<dyn Engine>> {
    let Some(name) = name else { return (ENGINES[0].create)(config) };
    match ENGINES.iter().find(|engine| engine.name.to_bytes() == name.as_bytes()) {
        Some(engine) => (engine.create)(config),
        None => Err(unknown_engine(name, engine_names())),
    }
}
