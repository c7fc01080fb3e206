//! `streamdex_rules`. Its columns are the rule, then a hidden one for each attribute, and last a
//! hidden one with the table's name, for `MATCH`.

mod event;

use std::cell::RefCell;
use std::rc::Rc;

use streamdex::Flow;
use streamdex::rules::{Options, Rules, Type as Attribute};

use super::by_rowid::{DESCENDS, RowidCursor, SCAN, Scan, id_of};
use super::parameters::{self, Parameters};
use crate::columns::{Column, Type, integer_of};
use crate::error::{Error, Result, ensure};
use crate::host::{Change, Cursor, Definition, Given, Op, Output, Plan, Planner, Query};
use crate::host::{Storage, StoredTable, Table, Value};
use crate::names::{Quoted, unused};
use crate::storage::{Index, SHADOW_NAMES, Store};

const RULE: i32 = 0;

const EVENT: &str = "event";
const JSON: &str = "json";

/// A flag of the plans that have no event in columns, when the statement reads one of those.
const LACKS_EVENT: i32 = DESCENDS << 1;

pub struct RulesTable {
    store: Store<Rules>,
    scan: Scan,
    attributes: Vec<(String, Attribute)>,
    /// An empty set, which checks a rule before it is stored.
    checker: RefCell<Rules>,
    members: Query,
}

impl Index for Rules {
    fn clear(&mut self) {
        self.clear();
    }

    fn put(&mut self, row: &[Value]) -> Result<()> {
        Ok(self.replace(id_of(row[0]), text_of(row[1])).map(drop)?)
    }

    fn remove(&mut self, id: Value) {
        self.delete(id_of(id));
    }
}

fn text_of(rule: Value<'_>) -> &[u8] {
    let Value::Text(text) = rule else { unreachable!("the column is TEXT") };
    text
}

impl RulesTable {
    fn match_column(&self) -> i32 {
        self.attributes.len() as i32 + 1
    }
}

impl Table for RulesTable {
    type Cursor = RulesCursor;

    fn connect(definition: &Definition) -> Result<(Self, String)> {
        let schema = definition.arguments.join(", ");
        let (rules, checker) =
            (Rules::new(&schema, &Options::new())?, Rules::new(&schema, &Options::new())?);
        let attributes: Vec<_> =
            rules.attributes().map(|(name, kind)| (name.to_owned(), kind)).collect();

        let mut names = vec!["rowid".to_owned(), "rule".to_owned()];
        names.push(unused(definition.name, names.iter().map(String::as_str)));
        for (name, _) in &attributes {
            names.push(unused(name, names.iter().map(String::as_str)));
        }
        // They have no type, so that SQLite finds each equal to what it was given.
        let hidden =
            names[3..].iter().chain([&names[2]]).map(|name| format!(", {} HIDDEN", Quoted(name)));
        let columns = format!("(rule TEXT{})", hidden.collect::<String>());

        let store =
            Store::new(definition, vec![Column::rowid(), Column::new("rule", Type::Text)], rules);
        let (scan, members) = (Scan::new(&store.shadow), event::members(definition.connection));
        Ok((Self { store, scan, attributes, checker: RefCell::new(checker), members }, columns))
    }

    fn plan(&self, mut planner: Planner) -> Result<()> {
        let (constraints, last) = (planner.constraints(), self.match_column());
        let Some(event) = parameters::choose(&constraints, 1..last) else {
            return planner.refuse();
        };
        let mut matches = constraints.iter().filter(|it| it.column == last && it.op == Op::Match);
        // An UPDATE reads every column, and needs no event for that.
        let reads_event =
            (1..last).any(|it| planner.reads(it)) && !(0..=last).all(|it| planner.reads(it));
        let tests_event = constraints.iter().any(|it| (1..last).contains(&it.column));
        let flags = if reads_event || tests_event { LACKS_EVENT } else { 0 };
        // An event is cheaper than any plan that SQLite could make of the parts of an OR, without it.
        let (rows, cost) = (10, 2.0);
        if let Some(json) = matches.next() {
            ensure!(
                event.is_empty() && matches.next().is_none(),
                ERROR,
                "rules match one event at a time"
            );
            if !json.is_usable {
                return planner.refuse();
            }
            planner.take(json, true);
            planner.choose(JSON, flags, rows, cost)
        } else if !event.is_empty() {
            let flags = parameters::take(&mut planner, &event);
            planner.choose(EVENT, flags, rows, cost)
        } else {
            Scan::plan(planner, &Scan::rowids(&constraints), flags)
        }
    }

    fn open(self: Rc<Self>) -> RulesCursor {
        self.store.note_statement();
        RulesCursor { table: self, rows: RowidCursor::default(), event: Parameters::default() }
    }
}

impl StoredTable for RulesTable {
    const SHADOW_NAMES: &[&str] = SHADOW_NAMES;

    fn storage(&self) -> &impl Storage {
        &self.store
    }

    fn delete(&self, id: Given) -> Result<()> {
        self.store.delete(id)
    }

    fn write(&self, change: &Change) -> Result<Option<i64>> {
        let name = &self.store.shadow.home.name;
        for (column, (attribute, _)) in (1..).zip(&self.attributes) {
            let is_unset = change.column(column).get()? == Value::Null;
            ensure!(is_unset, ERROR, "{name} stores only rules, and {attribute} belongs to events");
        }
        let row = [self.store.new_rowid(change)?, self.store.accept(1, change.column(RULE))?];
        let outcome = self.checker.borrow_mut().check(text_of(row[1]));
        outcome.map_err(|error| {
            Error::from(error).about(format_args!("{name}: in the rule {}", row[1]))
        })?;
        self.store.write(change, &row).map(|id| Some(integer_of(id)))
    }
}

pub struct RulesCursor {
    table: Rc<RulesTable>,
    rows: RowidCursor,
    event: Parameters,
}

impl RulesCursor {
    fn search(&mut self, plan: Plan) -> Result<()> {
        let RulesTable { store, scan, attributes, members, .. } = &*self.table;
        let name = &store.shadow.home.name;
        let in_event = |error: Error| error.about(format_args!("{name}: in the event"));
        if plan.way == EVENT.as_bytes() {
            self.event.read(plan)?;
            let lists = event::lists(plan, attributes, members).map_err(in_event)?;
            return event::with_values(plan, attributes, &lists, |event| {
                self.rows.search(store, |rules, visit| {
                    rules.match_each(event, visit).map_err(|it| in_event(it.into()))
                })
            });
        }
        self.event.clear();
        ensure!(
            plan.flags & LACKS_EVENT == 0,
            ERROR,
            "an attribute of {name} has a value only in an event: write {name}(value, ...)"
        );
        if plan.way == SCAN.as_bytes() {
            return self.rows.scan(scan, &store.shadow, plan);
        }
        let (_, _, json) = plan.terms().next().expect("MATCH was taken");
        self.rows.search(store, |rules, visit| match json.for_texts()? {
            Value::Text(json) | Value::Blob(json) => {
                rules.match_json_each(json, visit).map_err(|error| in_event(error.into()))
            }
            _ => Ok(Flow::Continue(())),
        })
    }
}

impl Cursor for RulesCursor {
    fn start(&mut self, plan: Plan) -> Result<bool> {
        self.search(plan)?;
        self.step()
    }

    fn step(&mut self) -> Result<bool> {
        self.rows.step(&self.table.store, |rules, id| rules.get(id).is_some())
    }

    fn column(&self, column: i32, output: Output) -> Result<()> {
        let store = &self.table.store;
        match (column, self.rows.stored()) {
            (RULE, Some(row)) => output.set(store.shadow.read(row)?[1]),
            (RULE, None) => output
                .set(store.index()?.get(self.rows.rowid as u64).map_or(Value::Null, Value::Text)),
            _ if output.is_for_update() => {}
            _ => output.set(self.event.get(column).unwrap_or_default()),
        }
        Ok(())
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.rows.rowid)
    }
}
