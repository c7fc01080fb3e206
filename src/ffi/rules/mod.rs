//! `sdx_rules`: creation, the schema, and changes.

mod arrow;
mod batch;
mod events;
mod json;
mod snapshot;

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::args::{
    OptionsStruct, c_bytes, cap, offer, optional_text, output_array, read_options, required,
    sole_engine, switch,
};
use super::handle::{self, Handle, opaque};
use super::ids;
use super::status::{SDX_EXISTS, SDX_NOT_FOUND, SDX_OK, filled, found, sdx_status};
use super::types::{
    SDX_BOOL, SDX_F64, SDX_I64, SDX_INET, SDX_LIST, SDX_TEXT, SDX_TIMESTAMP, sdx_type,
};
use crate::output::OutputSlice;
use crate::rules::{self, Options, Rules, Type};

/// A set of rules: standing SQL conditions on many attributes, each under an id of the caller's
/// choosing, such as "symbol = 'ACME' AND price BETWEEN 90 AND 110". A rule is what
/// may follow WHERE: comparisons, BETWEEN, IN, IS, LIKE and GLOB, arithmetic, CASE, CAST and a few
/// functions, under AND, OR and NOT. Its meaning is SQLite's, and PostgreSQL's for times, for networks
/// (ip <<= '10.0.0.0/8') and for lists ('a' = ANY(tags), && and @>). A missing value or NaN is NULL,
/// and a rule matches only when it is true. Text is never taken for a number without a CAST.
/// docs/rule-language.md has it all. A match gives each id once, in no promised order. It allocates
/// only for a very large event, and can then give SDX_ERR_NO_MEMORY. It holds up to 32 GiB of rules.
pub struct sdx_rules(Handle<Rules>);

opaque!(sdx_rules, Rules);

/// The most attributes in a schema.
pub const SDX_RULES_MAX_ATTRIBUTES: usize = 1024;
/// The most bytes in a rule or a schema.
pub const SDX_RULES_MAX_LENGTH: usize = 67108864;
/// The most conditions in a rule. An IN list is one condition, however long.
pub const SDX_RULES_MAX_CONDITIONS: usize = 1000000;
/// The most parentheses that may be open at once in a rule, and objects and arrays in JSON.
pub const SDX_RULES_MAX_NESTING: usize = 64;

const _: () = assert!(
    SDX_RULES_MAX_ATTRIBUTES == rules::MAX_ATTRIBUTES
        && SDX_RULES_MAX_LENGTH == rules::MAX_LENGTH
        && SDX_RULES_MAX_CONDITIONS == rules::MAX_CONDITIONS
        && SDX_RULES_MAX_NESTING == rules::MAX_NESTING
);

/// The options of sdx_rules_create.
#[repr(C)]
pub struct sdx_rules_options {
    pub struct_size: usize,
    /// The most memory that the rules may hold. The default is no cap.
    pub max_bytes: usize,
    /// 1 lets any threads read and change it at once. Each call is then atomic.
    pub shared: u64,
}

// SAFETY: it is all words, and starts with its size.
unsafe impl OptionsStruct for sdx_rules_options {
    const FIRST_SIZE: usize = 2 * size_of::<usize>() + 8;
}

/// Makes an empty set for a schema in UTF-8, such as "symbol TEXT, price REAL, volume INTEGER". A
/// fault in it is SDX_ERR_SYNTAX, whose cause starts "at offset N:", counting bytes from 0. There is
/// one engine, "tree".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_rules_create(
    engine: *const c_char,
    schema: *const c_char,
    options: *const sdx_rules_options,
    out: Option<&mut MaybeUninit<*mut sdx_rules>>,
) -> sdx_status {
    handle::create(out, || {
        // SAFETY: the header's contract.
        let (schema, given) = unsafe {
            sole_engine(engine, "tree")?;
            (optional_text(schema, "schema")?, read_options(options)?)
        };
        let options = Options { max_bytes: cap(given.max_bytes) };
        Ok((Rules::new(required(schema, "schema")?, &options)?, switch(given.shared, "shared")?))
    })
}

/// Frees a set of rules. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_rules_free(rules: *mut sdx_rules) -> sdx_status {
    // SAFETY: the header's contract.
    unsafe { handle::free(rules) }
}

/// Deletes every rule and gives the memory back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_rules_clear(rules: *mut sdx_rules) -> sdx_status {
    let clear = |rules: &mut Rules| {
        rules.clear();
        Ok(SDX_OK)
    };
    // SAFETY: the header's contract.
    unsafe { handle::change(rules, clear) }
}

/// Sets *length to the number of rules. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_rules_length(
    rules: Option<&sdx_rules>,
    length: Option<&mut MaybeUninit<u64>>,
) -> sdx_status {
    handle::query(rules, length, "length", |rules| Ok(rules.len()))
}

/// Sets *bytes to the memory that the rules hold, which is what max_bytes caps. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_rules_bytes(
    rules: Option<&sdx_rules>,
    bytes: Option<&mut MaybeUninit<usize>>,
) -> sdx_status {
    handle::query(rules, bytes, "bytes", |rules| Ok(rules.bytes()))
}

/// Reads the name and type of an attribute, counting from 0, or gives SDX_NOT_FOUND after the
/// last. INTEGER is SDX_I64, REAL is SDX_F64, BOOLEAN is SDX_BOOL, and each other type has a
/// constant of its own name. The name has no quotes, and lasts as long as the handle. Either output
/// may be NULL. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_rules_attribute(
    rules: Option<&sdx_rules>,
    position: usize,
    name: Option<&mut MaybeUninit<*const c_char>>,
    r#type: Option<&mut MaybeUninit<sdx_type>>,
) -> sdx_status {
    handle::read(rules, |rules| {
        let Some((text, kind)) = rules.c_attribute(position) else { return Ok(SDX_NOT_FOUND) };
        offer(name, text.as_ptr());
        offer(r#type, type_code(kind));
        Ok(SDX_OK)
    })
}

fn type_code(kind: Type) -> sdx_type {
    match kind {
        Type::Integer => SDX_I64,
        Type::Real => SDX_F64,
        Type::Text => SDX_TEXT,
        Type::Boolean => SDX_BOOL,
        Type::Timestamp => SDX_TIMESTAMP,
        Type::Inet => SDX_INET,
        list => SDX_LIST | list.member().map_or(0, type_code),
    }
}

/// Sets *position to where an attribute stands in the schema, or gives SDX_NOT_FOUND. The name has
/// no quotes, and ASCII case is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_rules_attribute_position(
    rules: Option<&sdx_rules>,
    name: *const c_char,
    position: Option<&mut MaybeUninit<usize>>,
) -> sdx_status {
    handle::read(rules, |rules| {
        // SAFETY: the header's contract.
        let name = required(unsafe { optional_text(name, "name") }?, "name")?;
        let position = required(position, "position")?;
        Ok(found(rules.attribute_position(name).map(|at| position.write(at)).is_some()))
    })
}

/// Adds one attribute, such as "b REAL", to the end of the schema, and sets *position, which may be
/// NULL, to where it stands. No rule is touched. An event may leave it out, and then has NULL for it.
/// A name that is in use is SDX_ERR_SYNTAX. So are TRUE, FALSE, CASE and DISTINCT, since the stored
/// rules may have them as words of SQL. O(1).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_rules_add_attribute(
    rules: *mut sdx_rules,
    declaration: *const c_char,
    position: Option<&mut MaybeUninit<usize>>,
) -> sdx_status {
    // SAFETY: the header's contract.
    unsafe {
        handle::change(rules, |rules| {
            let declaration = required(optional_text(declaration, "declaration")?, "declaration")?;
            offer(position, rules.add_attribute(declaration)?);
            Ok(SDX_OK)
        })
    }
}

/// Stores a rule under an id, or gives SDX_EXISTS if the id is in use. Bad grammar or an unknown
/// name is SDX_ERR_SYNTAX, a literal or operator that does not suit its attribute is SDX_ERR_TYPE,
/// and passing an SDX_RULES_MAX_ limit is SDX_ERR_LIMIT. The cause starts "at offset N:", counting
/// bytes from 0. The time follows the length of the text, and the log of the number of rules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_rules_insert(
    rules: *mut sdx_rules,
    id: u64,
    text: *const c_char,
) -> sdx_status {
    // SAFETY: the header's contract.
    unsafe {
        handle::change(rules, |rules| {
            Ok(if rules.insert(id, c_bytes(text, "text")?)? { SDX_OK } else { SDX_EXISTS })
        })
    }
}

/// Stores a rule in place of any that has its id, in one step. Gives SDX_EXISTS if there was one, and
/// SDX_OK if not. The errors are those of sdx_rules_insert, and after any of them the old rule stays.
/// For a moment both take memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_rules_replace(
    rules: *mut sdx_rules,
    id: u64,
    text: *const c_char,
) -> sdx_status {
    // SAFETY: the header's contract.
    unsafe {
        handle::change(rules, |rules| {
            Ok(if rules.replace(id, c_bytes(text, "text")?)? { SDX_EXISTS } else { SDX_OK })
        })
    }
}

/// Reads a rule back as it was inserted, or gives SDX_NOT_FOUND. Sets *length to its bytes, not
/// counting a NUL. As snprintf does, writes what fits of it and a NUL, unless capacity is 0.
/// SDX_TRUNCATED unless capacity is more than *length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_rules_get(
    rules: Option<&sdx_rules>,
    id: u64,
    text: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> sdx_status {
    handle::read(rules, |rules| {
        let length = required(length, "length")?;
        // SAFETY: the header's contract.
        let buffer = unsafe { output_array(text.cast::<u8>(), capacity, "text") }?;
        let Some(rule) = rules.get(id) else { return Ok(SDX_NOT_FOUND) };
        if let Some(room) = capacity.checked_sub(1) {
            let fitting = room.min(rule.len());
            buffer[..fitting].copy_from(&rule[..fitting]);
            buffer[fitting].set(0);
        }
        Ok(filled(*length.write(rule.len()) + 1, capacity))
    })
}

/// Writes the ids in use, in no promised order, and sets *count to their number. SDX_TRUNCATED if
/// that is more than capacity. O(k).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_rules_ids(
    rules: Option<&sdx_rules>,
    ids: *mut u64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> sdx_status {
    // SAFETY: the header's contract.
    unsafe {
        ids::fill(rules, ids, capacity, count, |rules, slots| {
            Ok(ids::list(rules.ids(), rules.len(), slots))
        })
    }
}

/// Deletes the rule that has an id, or gives SDX_NOT_FOUND. The time follows the rule's length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_rules_delete(rules: *mut sdx_rules, id: u64) -> sdx_status {
    // SAFETY: the header's contract.
    unsafe { handle::change(rules, |rules| Ok(found(rules.delete(id)))) }
}
