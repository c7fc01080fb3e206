//! streamdex as a SQLite extension. `docs/sqlite.md` is its manual.
//!
//! Each part uses only those after it:
//!
//! - [`tables`] are the modules that users name. They check rows, plan queries and answer them.
//! - [`storage`] keeps a table's rows in shadow tables, and its index in step with them.
//! - [`arguments`], [`bounds`], [`columns`] and [`names`] turn SQL's terms into the library's.
//! - [`host`] is SQLite's C interface in safe terms. It has all the `unsafe` code.
#![deny(unsafe_code)]

mod arguments;
mod bounds;
mod columns;
mod error;
mod host;
mod names;
mod storage;
mod tables;

use std::rc::Rc;

use error::Result;
use host::Connection;

/// Called for each connection that loads the extension.
fn register(connection: Connection) -> Result<()> {
    let shelf = Rc::new(storage::Shelf::default());
    connection.add_module::<tables::RulesTable>(c"streamdex_rules", shelf.clone())?;
    connection.add_module::<tables::IntervalsTable>(c"streamdex_intervals", shelf.clone())?;
    connection.add_module::<tables::OrderedTable>(c"streamdex_ordered", shelf.clone())?;
    connection.add_module::<tables::WindowTable>(c"streamdex_window", shelf)?;
    connection.add_function::<tables::StatsFunction<false>>(c"streamdex_stats")?;
    connection.add_function::<tables::StatsFunction<true>>(c"streamdex_key_stats")
}

host::entry_point!(register);
