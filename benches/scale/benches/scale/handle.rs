//! Every kind of handle behind one set of calls, each of which checks its answer.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};
use std::slice;
use std::sync::LazyLock;

use harness::{Status, check, exports};

use crate::subject::{Condition, Item, Items, Kind};

const SDX_OK: Status = 0;
const SDX_I64: i32 = 1;
const SDX_TEXT: i32 = 4;
const SDX_EQ: i32 = 5;
const SDX_BETWEEN: i32 = 7;
const SDX_STATS_SUM: u32 = 1;

const SLIDES: u64 = 100;
const MOST_MATCHES: usize = 512;

type Raw = *mut c_void;
type Name = *const c_char;
type Bytes = *const u8;
type EntryFn = extern "C" fn(&mut Search, u64, u64) -> i32;
type StringFn = extern "C" fn(&mut Search, Bytes, usize, u64) -> i32;
type WindowFn = extern "C" fn(&mut Search, i64, u64, u64) -> i32;
type IdsFn = unsafe extern "C" fn(&mut Search, *const u64, usize) -> i32;

#[derive(Default)]
#[repr(C)]
struct WindowOptions {
    struct_size: usize,
    max_bytes: usize,
    value_type: i32,
    combine: i32,
    expiry: i32,
    group_bits: u32,
    destructor: [usize; 2],
}

/// An `sdx_rules_value`: its type, number, text and length.
#[repr(C)]
struct Value(i32, u64, Bytes, usize);

exports!(Api {
    sdx_ordered_create(Name, Raw, *mut Raw);
    sdx_ordered_insert(Raw, u64, u64);
    sdx_ordered_get(Raw, u64, *mut u64);
    sdx_ordered_range_map(Raw, u64, u64, EntryFn, *mut Search);
    sdx_ordered_delete(Raw, u64);
    sdx_ordered_delete_range(Raw, u64, u64, *mut u64);
    sdx_strings_create(Name, Raw, *mut Raw);
    sdx_strings_insert(Raw, Bytes, usize, u64);
    sdx_strings_get(Raw, Bytes, usize, *mut u64);
    sdx_strings_range_map(Raw, Bytes, usize, Bytes, usize, u32, StringFn, *mut Search);
    sdx_strings_delete(Raw, Bytes, usize);
    sdx_strings_delete_range(Raw, Bytes, usize, Bytes, usize, u32, *mut u64);
    sdx_window_create(Name, i64, i64, *const WindowOptions, *mut Raw);
    sdx_window_add(Raw, i64, u64, u64);
    sdx_window_stats(Raw, i64, i64, u64, u64, u32, *mut [u64; 5]);
    sdx_window_range_map(Raw, i64, i64, u64, u64, WindowFn, *mut Search);
    sdx_window_advance(Raw, i64);
    sdx_predicates_create(Name, i32, Raw, *mut Raw);
    sdx_predicates_insert_i64(Raw, u64, i32, i64, i64);
    sdx_predicates_match_into_i64(Raw, i64, *mut u64, usize, *mut usize);
    sdx_predicates_match_i64(Raw, i64, IdsFn, *mut Search);
    sdx_predicates_delete(Raw, u64);
    sdx_rules_create(Name, Name, Raw, *mut Raw);
    sdx_rules_insert(Raw, u64, Bytes);
    sdx_rules_match_into(Raw, *const [Value; 2], usize, *mut u64, usize, *mut usize);
    sdx_rules_match(Raw, *const [Value; 2], usize, IdsFn, *mut Search);
    sdx_rules_delete(Raw, u64);
});

static API: LazyLock<Api> = LazyLock::new(Api::load);

/// Counts the times that an id comes, as a match or as a value.
struct Search {
    id: u64,
    found: usize,
}

extern "C" fn on_entry(search: &mut Search, _: u64, value: u64) -> i32 {
    search.found += usize::from(value == search.id);
    0
}

extern "C" fn on_string(search: &mut Search, _: Bytes, _: usize, value: u64) -> i32 {
    on_entry(search, 0, value)
}

extern "C" fn on_window(search: &mut Search, _: i64, key: u64, value: u64) -> i32 {
    on_entry(search, key, value)
}

/// # Safety
/// There are `count` ids at `ids`.
unsafe extern "C" fn on_ids(search: &mut Search, ids: *const u64, count: usize) -> i32 {
    // SAFETY: promised by the caller.
    let ids = unsafe { slice::from_raw_parts(ids, count) };
    search.found += ids.iter().filter(|&&id| id == search.id).count();
    0
}

fn event(item: &Item) -> [Value; 2] {
    let symbol = Value(SDX_TEXT, 0, item.symbol.as_ptr(), item.symbol.len());
    [symbol, Value(SDX_I64, item.key, null(), 0)]
}

/// An item's value is its id, and in a window its time is its number.
pub struct Handle {
    raw: Raw,
    pub items: Items,
}

// SAFETY: the calls that take `&self` only read, which any number of threads may do.
unsafe impl Sync for Handle {}

impl Handle {
    pub fn empty(items: Items) -> Self {
        let (api, mut raw, defaults) = (&*API, null_mut(), null_mut());
        // SAFETY: the names end in NUL, and the other pointers are NULL or to live locals.
        check(unsafe {
            match items.kind {
                Kind::Ordered(engine) => {
                    (api.sdx_ordered_create)(engine.as_ptr(), defaults, &mut raw)
                }
                Kind::Strings => (api.sdx_strings_create)(null(), defaults, &mut raw),
                Kind::Window { expiry, group_bits } => {
                    let (struct_size, slide) = (size_of::<WindowOptions>(), slide(items));
                    let options =
                        WindowOptions { struct_size, expiry, group_bits, ..<_>::default() };
                    (api.sdx_window_create)(
                        null(),
                        SLIDES as i64 * slide,
                        slide,
                        &options,
                        &mut raw,
                    )
                }
                Kind::Predicates(engine, _) => {
                    (api.sdx_predicates_create)(engine.as_ptr(), SDX_I64, defaults, &mut raw)
                }
                Kind::Rules(_) => (api.sdx_rules_create)(
                    null(),
                    c"symbol TEXT, price INTEGER".as_ptr(),
                    defaults,
                    &mut raw,
                ),
            }
        });
        Self { raw, items }
    }

    pub fn full(items: Items) -> Self {
        let mut handle = Self::empty(items);
        items.in_chunks(0..items.count, |chunk| chunk.iter().for_each(|item| handle.insert(item)));
        handle
    }

    pub fn insert(&mut self, item: &Item) {
        let (api, raw, &Item { id, key, range: (low, high), ref text, .. }) =
            (&*API, self.raw, item);
        // SAFETY: the handle is live and of this kind, and the text of a rule ends in NUL.
        succeed(unsafe {
            match self.items.kind {
                Kind::Ordered(_) => (api.sdx_ordered_insert)(raw, key, id),
                Kind::Strings => (api.sdx_strings_insert)(raw, text.as_ptr(), text.len(), id),
                Kind::Window { .. } => (api.sdx_window_add)(raw, item.number as i64, key, id),
                Kind::Predicates(_, condition) => {
                    let op = if let Condition::Equal = condition { SDX_EQ } else { SDX_BETWEEN };
                    (api.sdx_predicates_insert_i64)(raw, id, op, low, high)
                }
                Kind::Rules(_) => (api.sdx_rules_insert)(raw, id, text.as_ptr()),
            }
        });
    }

    /// Looks up or matches an item's key, with no callback.
    pub fn find(&self, item: &Item) {
        let (api, raw, &Item { id, key, ref text, .. }) = (&*API, self.raw, item);
        let mut answer = [MaybeUninit::<u64>::uninit(); MOST_MATCHES];
        let (ids, mut count, time) = (answer.as_mut_ptr().cast(), 1, item.number as i64);
        let mut search = Search { id, found: 0 };
        // SAFETY: the handle is live and of this kind. After success, `count` ids are written.
        unsafe {
            succeed(match self.items.kind {
                Kind::Ordered(_) => (api.sdx_ordered_get)(raw, key, ids),
                Kind::Strings => (api.sdx_strings_get)(raw, text.as_ptr(), text.len(), ids),
                Kind::Window { .. } => {
                    let mut stats = [0; 5];
                    let status = (api.sdx_window_stats)(
                        raw,
                        time,
                        time,
                        key,
                        key,
                        SDX_STATS_SUM,
                        &mut stats,
                    );
                    ids.write(stats[1]);
                    status
                }
                Kind::Predicates(..) => (api.sdx_predicates_match_into_i64)(
                    raw,
                    key as i64,
                    ids,
                    MOST_MATCHES,
                    &mut count,
                ),
                Kind::Rules(_) => {
                    (api.sdx_rules_match_into)(raw, &event(item), 2, ids, MOST_MATCHES, &mut count)
                }
            });
            on_ids(&mut search, ids, count);
        }
        assert_eq!(search.found, 1, "item {}", item.number);
    }

    /// The same, through a callback.
    pub fn visit(&self, item: &Item) {
        let (api, raw, &Item { id, key, ref text, .. }) = (&*API, self.raw, item);
        let (search, time) = (&mut Search { id, found: 0 }, item.number as i64);
        // SAFETY: the handle is live and of this kind, and each callback takes a `Search`.
        succeed(unsafe {
            match self.items.kind {
                Kind::Ordered(_) => (api.sdx_ordered_range_map)(raw, key, key, on_entry, search),
                Kind::Strings => {
                    let (key, len) = (text.as_ptr(), text.len());
                    (api.sdx_strings_range_map)(raw, key, len, key, len, 0, on_string, search)
                }
                Kind::Window { .. } => {
                    (api.sdx_window_range_map)(raw, time, time, key, key, on_window, search)
                }
                Kind::Predicates(..) => {
                    (api.sdx_predicates_match_i64)(raw, key as i64, on_ids, search)
                }
                Kind::Rules(_) => (api.sdx_rules_match)(raw, &event(item), 2, on_ids, search),
            }
        });
        assert_eq!(search.found, 1, "item {}", item.number);
    }

    pub fn deletes_items(&self) -> bool {
        !matches!(self.items.kind, Kind::Window { .. })
    }

    pub fn delete(&mut self, item: &Item) {
        let (api, raw, &Item { id, key, ref text, .. }) = (&*API, self.raw, item);
        // SAFETY: the handle is live and of this kind.
        succeed(unsafe {
            match self.items.kind {
                Kind::Ordered(_) => (api.sdx_ordered_delete)(raw, key),
                Kind::Strings => (api.sdx_strings_delete)(raw, text.as_ptr(), text.len()),
                Kind::Window { .. } => unreachable!("a window only expires"),
                Kind::Predicates(..) => (api.sdx_predicates_delete)(raw, id),
                Kind::Rules(_) => (api.sdx_rules_delete)(raw, id),
            }
        });
    }

    pub fn deletes_ranges(&self) -> bool {
        !matches!(self.items.kind, Kind::Predicates(..) | Kind::Rules(_))
    }

    /// Deletes ascending items up to and including one, in one call.
    pub fn delete_through(&mut self, item: &Item) {
        let (api, raw, text) = (&*API, self.raw, &item.text);
        // SAFETY: the handle is live and of this kind.
        succeed(unsafe {
            match self.items.kind {
                Kind::Ordered(_) => (api.sdx_ordered_delete_range)(raw, 0, item.key, null_mut()),
                Kind::Strings => (api.sdx_strings_delete_range)(
                    raw,
                    null(),
                    0,
                    text.as_ptr(),
                    text.len(),
                    0,
                    null_mut(),
                ),
                Kind::Window { .. } => (api.sdx_window_advance)(
                    raw,
                    item.number as i64 + SLIDES as i64 * slide(self.items),
                ),
                Kind::Predicates(..) | Kind::Rules(_) => unreachable!("ids have no ranges"),
            }
        });
    }

    pub fn bytes(&self) -> f64 {
        self.report::<usize>("bytes") as f64
    }

    pub fn length(&self) -> u64 {
        self.report("length")
    }

    fn report<T: Default>(&self, verb: &str) -> T {
        let mut answer = T::default();
        // SAFETY: every handle has this function, of this type.
        succeed(unsafe {
            harness::symbol::<extern "C" fn(Raw, *mut T) -> Status>(&self.name_of(verb))(
                self.raw,
                &mut answer,
            )
        });
        answer
    }

    fn name_of(&self, verb: &str) -> String {
        let noun = match self.items.kind {
            Kind::Ordered(_) => "ordered",
            Kind::Strings => "strings",
            Kind::Window { .. } => "window",
            Kind::Predicates(..) => "predicates",
            Kind::Rules(_) => "rules",
        };
        format!("sdx_{noun}_{verb}")
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: every handle has this function, and this one is not used again.
        succeed(unsafe {
            harness::symbol::<extern "C" fn(Raw) -> Status>(&self.name_of("free"))(self.raw)
        });
    }
}

/// The length of a slide, such that all the items are in the window.
fn slide(items: Items) -> i64 {
    items.count.div_ceil(SLIDES).max(10) as i64
}

#[inline]
fn succeed(status: Status) {
    assert_eq!(check(status), SDX_OK);
}
