//! An event, from the values of the attributes' columns.

use streamdex::rules::{Type, Value as Attribute};

use crate::error::{Result, ensure, push};
use crate::host::{Connection, OwnedValue, Plan, Query, Value};

/// SQLite has no lists, so one is given as a JSON array. This reads its members.
pub fn members(connection: Connection) -> Query {
    let sql = "SELECT atom, type IN ('array', 'object') FROM json_each(?1)";
    Query::of_virtual_table(connection, sql.into())
}

/// The position and the members of each list that the event has.
pub fn lists(
    plan: Plan,
    schema: &[(String, Type)],
    members: &Query,
) -> Result<Vec<(usize, Vec<OwnedValue>)>> {
    let mut lists = Vec::new();
    for (column, _, given) in plan.terms() {
        let position = column as usize - 1;
        let (name, kind) = &schema[position];
        if kind.member().is_some() && given.get()? != Value::Null {
            lists.push((position, list(given.get()?, members).map_err(|error| error.about(name))?));
        }
    }
    Ok(lists)
}

fn list(json: Value, members: &Query) -> Result<Vec<OwnedValue>> {
    let is_array = matches!(json, Value::Text(text) if text.trim_ascii_start().starts_with(b"["));
    ensure!(is_array, ERROR, "a list is given as a JSON array, not as {json}");
    let (mut rows, mut list) = (members.run(&[json])?, Vec::new());
    while rows.step()? {
        ensure!(
            rows.get(1)? == Value::Integer(0),
            ERROR,
            "a list cannot hold an array or an object"
        );
        push(&mut list, rows.get(0)?.copied()?)?;
    }
    Ok(list)
}

/// Each value is converted as it would be for a column of its attribute's type.
pub fn with_values(
    plan: Plan,
    schema: &[(String, Type)],
    lists: &[(usize, Vec<OwnedValue>)],
    use_event: impl FnOnce(&[Attribute]) -> Result<()>,
) -> Result<()> {
    let mut members = Vec::new();
    for member in lists.iter().flat_map(|(_, list)| list) {
        push(&mut members, attribute(member.borrowed()))?;
    }
    let mut event = vec![Attribute::Null; schema.len()];
    for (column, _, given) in plan.terms() {
        let position = column as usize - 1;
        event[position] = attribute(match schema[position].1 {
            Type::Integer | Type::Real | Type::Boolean => given.for_numbers()?,
            Type::Text => given.for_texts()?,
            _ => given.get()?,
        });
    }
    let mut rest = &members[..];
    for (position, list) in lists {
        event[*position] =
            Attribute::List(rest.split_off(..list.len()).expect("each member is there"));
    }
    use_event(&event)
}

fn attribute(value: Value<'_>) -> Attribute<'_> {
    match value {
        Value::Null => Attribute::Null,
        Value::Integer(integer) => Attribute::Integer(integer),
        Value::Real(real) => Attribute::Real(real),
        Value::Text(bytes) | Value::Blob(bytes) => Attribute::Text(bytes),
    }
}
