//! The modules that users name, and the parts that they share.

mod by_rowid;
mod intervals;
mod ordered;
mod pages;
mod parameters;
mod rules;
mod source;
mod stats;
mod window;

pub use intervals::IntervalsTable;
pub use ordered::OrderedTable;
pub use rules::RulesTable;
pub use stats::StatsFunction;
pub use window::WindowTable;
