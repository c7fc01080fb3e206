//! SQLite's C interface, as much of it as the tables need, in safe terms.
//!
//! Everything here is used only within a call from SQLite, which holds the connection's mutex, or
//! has been promised one thread at a time. So nothing is `Send`, and `Rc` and `RefCell` will do.
#![allow(unsafe_code)]

mod api;
mod connection;
pub mod entry;
mod module;
mod planner;
mod query;
mod table;
mod value;

pub use connection::Connection;
pub(crate) use entry::entry_point;
pub use planner::{Constraint, Op, Plan, Planner, ROWID};
pub use query::{Query, Rows};
pub use table::{Change, Cursor, Definition, Storage, StoredTable, Table};
pub use value::{Given, Output, OwnedValue, Value};
