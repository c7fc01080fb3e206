//! Sliding windows: keys and values over the latest stretch of time, which expire by themselves.
//!
//! Time is cut into *slides*, which start at the multiples of the slide's length. The window holds
//! the slide of the latest time that it was told of, and those before it up to its duration. An
//! *entry* is a value with its time and key. By default each value that is added is one. With
//! another [`Combine`], a key has one entry in each slide.
//!
//! ```
//! use streamdex::window::{Added, Options, Window};
//! use streamdex::{Number, Wanted};
//!
//! // Five minutes in slides of one, with the time in seconds.
//! let mut window = Window::new(300, 60, &Options::new())?;
//! for (time, key, value) in [(0, 7, 1), (70, 7, 20), (80, 7, 300), (310, 8, 4000)] {
//!     assert_eq!(window.add(time, key, value)?, Added::Stored);
//! }
//! assert_eq!(window.stats(.., 7..=7, Wanted::Totals).sum()?, Number::U64(320));
//! assert_eq!(window.quantiles(75.., .., [0.5])?, Some([2150.0]));
//! # Ok::<(), streamdex::Error>(())
//! ```

mod by_key;
mod clock;
mod combined;
mod contents;
mod disposal;
mod index;
mod iter;
mod kept;
mod names;
mod options;
mod outlet;
mod queries;
mod region;
mod reserve;
mod selection;
mod snapshot;
mod strings;
mod thread;
#[cfg(feature = "dynamic")]
pub(crate) mod timekeeper;
mod typed;
mod walks;

#[cfg(any(feature = "dynamic", feature = "ffi"))]
pub(crate) use {by_key::Group, selection::Selection};

pub use by_key::Top;
pub use index::{Added, Window};
pub use iter::Iter;
pub(crate) use options::Settings;
pub use options::{Combine, Expiry, Options};
pub use strings::StringWindow;
pub use typed::TypedWindow;
pub use walks::{Page, Position};
