//! An event, from JSON or from the values of the attributes' columns.

use streamdex::Flow;
use streamdex::rules::{Rules, Type, Value as Attribute};

use crate::error::{Result, ensure, push};
use crate::host::{Connection, Given, OwnedValue, Plan, Query, Value};

/// SQLite has no lists, so one is given as a JSON array. This reads its members.
pub fn members_query(connection: Connection) -> Query {
    let sql = "SELECT atom, type IN ('array', 'object') FROM json_each(?1)";
    Query::of_virtual_table(connection, sql.into())
}

#[derive(Default)]
pub struct Event {
    /// If there is any, it is the whole event.
    json: Option<OwnedValue>,
    /// Each of these is an attribute's position, and its value or its members.
    values: Vec<(usize, OwnedValue)>,
    lists: Vec<(usize, Vec<OwnedValue>)>,
}

impl Event {
    /// Each value is converted as it would be for a column of its attribute's type.
    pub fn read(&mut self, plan: Plan, schema: &[(String, Type)], members: &Query) -> Result<()> {
        self.json = None;
        self.values.clear();
        self.lists.clear();
        for (column, _, given) in plan.terms() {
            let position = column as usize - 1;
            let Some((name, kind)) = schema.get(position) else {
                self.json = Some(given.for_texts()?.copied()?);
                continue;
            };
            match convert(given, *kind)? {
                Value::Null => {}
                json if kind.member().is_some() => {
                    self.lists.push((position, list(json, members).map_err(|it| it.about(name))?));
                }
                value => self.values.push((position, value.copied()?)),
            }
        }
        Ok(())
    }

    /// Visits the ids of the rules that are true of it.
    pub fn find(&self, rules: &Rules, visit: &mut dyn FnMut(&[u64]) -> Flow) -> Result<Flow> {
        match self.json.as_ref().map(OwnedValue::borrowed) {
            Some(Value::Text(json) | Value::Blob(json)) => {
                return Ok(rules.match_json_each(json, visit)?);
            }
            Some(_) => return Ok(Flow::Continue(())),
            None => {}
        }
        let mut members = Vec::new();
        for member in self.lists.iter().flat_map(|(_, list)| list) {
            push(&mut members, attribute(member))?;
        }
        let (mut event, mut rest) = (vec![Attribute::Null; rules.attributes().len()], &members[..]);
        for (position, value) in &self.values {
            event[*position] = attribute(value);
        }
        for (position, list) in &self.lists {
            event[*position] =
                Attribute::List(rest.split_off(..list.len()).expect("each member is there"));
        }
        Ok(rules.match_each(&event, visit)?)
    }
}

fn convert(given: Given<'_>, kind: Type) -> Result<Value<'_>> {
    Ok(match kind {
        Type::Text => given.for_texts()?,
        Type::Integer | Type::Real | Type::Boolean => given.for_numbers()?.empty_as_null(),
        _ => given.get()?.empty_as_null(),
    })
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

fn attribute(value: &OwnedValue) -> Attribute<'_> {
    match value.borrowed() {
        Value::Null => Attribute::Null,
        Value::Integer(integer) => Attribute::Integer(integer),
        Value::Real(real) => Attribute::Real(real),
        Value::Text(bytes) | Value::Blob(bytes) => Attribute::Text(bytes),
    }
}
