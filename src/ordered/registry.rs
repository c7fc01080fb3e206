//! Finds ordered engines by name: the built-in ones, then plug-ins in order of registration.

use std::ffi::CStr;
use std::iter;
use std::sync::OnceLock;

use super::Config;
use super::engine::Engine;
use super::engines::{BuiltIn, ENGINES};
use super::plugin::{self, Plugin};
use crate::Result;
use crate::error::{ensure, unknown_engine};
use crate::memory::try_box;

/// A list that only grows, so that readers take no lock and names last as long as the process.
static PLUGINS: OnceLock<Box<Registered>> = OnceLock::new();

struct Registered {
    plugin: Plugin,
    next: OnceLock<Box<Registered>>,
}

/// The names that [`Options::engine`](super::Options::engine) takes, the default first.
pub fn engine_names() -> impl Iterator<Item = &'static str> + Clone {
    c_names().filter_map(|name| name.to_str().ok())
}

pub(crate) fn c_names() -> impl Iterator<Item = &'static CStr> + Clone {
    ENGINES.iter().map(|engine| engine.name).chain(plugins().map(Plugin::c_name))
}

/// Makes an empty engine. No name means the default.
pub(super) fn create(name: Option<&str>, config: &Config) -> Result<Box<dyn Engine>> {
    let Some(name) = name else { return (ENGINES[0].create)(config) };
    if let Some(engine) = built_in(name) {
        return (engine.create)(config);
    }
    match plugins().find(|plugin| plugin.name() == name) {
        Some(plugin) => plugin::create(plugin, config),
        None => Err(unknown_engine(name, engine_names())),
    }
}

/// Adds a plug-in for good, unless its name is taken, and returns the name.
pub(super) fn add(plugin: Plugin) -> Result<&'static CStr> {
    let name = plugin.name();
    ensure!(built_in(name).is_none(), Plugin, "the name \"{name}\" is taken by a built-in engine");
    let (mut added, mut link) = (try_box(Registered { plugin, next: OnceLock::new() })?, &PLUGINS);
    loop {
        let outcome = link.set(added);
        let occupant = link.get().expect("this thread or another has set the link");
        let Err(refused) = outcome else { return Ok(occupant.plugin.c_name()) };
        let name = occupant.plugin.name();
        ensure!(name != refused.plugin.name(), Plugin, "the name \"{name}\" is taken by a plug-in");
        (added, link) = (refused, &occupant.next);
    }
}

fn built_in(name: &str) -> Option<&'static BuiltIn> {
    ENGINES.iter().find(|engine| engine.name.to_bytes() == name.as_bytes())
}

fn plugins() -> impl Iterator<Item = &'static Plugin> + Clone {
    iter::successors(PLUGINS.get(), |entry| entry.next.get()).map(|entry| &entry.plugin)
}
