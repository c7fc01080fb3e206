//! `streamdex_rules`. Its columns are the rule, then a hidden one for each attribute, and last a
//! hidden one with the table's name, for `MATCH`.

mod event;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use streamdex::Flow;
use streamdex::rules::{Options, Rules, Type as Attribute};

use super::by_rowid::{RowidCursor, SCAN, Scan, id_of};
use super::parameters::{self, Choice, HIDDEN, INCOMPLETE, Parameters};
use crate::columns::{Column, Type, integer_of};
use crate::error::{Error, Result, ensure};
use crate::host::{Change, Cursor, Definition, Op, Output, Plan, Planner, Query};
use crate::host::{StoredTable, Table, Value};
use crate::names::{Quoted, unused};
use crate::storage::{Index, Store};
use event::Event;

const RULE: i32 = 0;

pub struct RulesTable {
    store: Store<Rules>,
    scan: Scan,
    attributes: Vec<(String, Attribute)>,
    /// An empty set, in which one rule at a time is tried.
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

    fn is_true(&self, rule: &[u8], event: &Event) -> Result<bool> {
        let mut checker = self.checker.borrow_mut();
        checker.replace(0, rule)?;
        let flow = event.find(&checker, &mut |_| Flow::Break(()));
        checker.delete(0);
        Ok(flow?.is_break())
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
        let hidden =
            names[3..].iter().chain([&names[2]]).map(|name| format!(", {} {HIDDEN}", Quoted(name)));
        let columns = format!("(rule TEXT{})", hidden.collect::<String>());

        let store =
            Store::new(definition, vec![Column::rowid(), Column::new("rule", Type::Text)], rules);
        let (scan, members) =
            (Scan::new(&store.shadow), event::members_query(definition.connection));
        Ok((Self { store, scan, attributes, checker: RefCell::new(checker), members }, columns))
    }

    fn plan(&self, mut planner: Planner) -> Result<()> {
        let (constraints, last) = (planner.constraints(), self.match_column());
        let mut event = match parameters::choose(&planner, &constraints, 1..last) {
            Choice::Ready(chosen) => chosen,
            Choice::TooEarly => return planner.refuse(),
            Choice::Incomplete => return parameters::plan_incomplete(planner),
        };
        // As for FTS5, `t = x` means `t MATCH x`. So does an argument after the last attribute's.
        for json in constraints
            .iter()
            .filter(|it| it.column == last && (it.op == Op::Match || it.op.is_equality()))
        {
            ensure!(
                event.is_empty(),
                ERROR,
                "rules match one event at a time: one JSON object, or up to {} values",
                last - 1
            );
            if !json.is_usable {
                return planner.refuse();
            }
            event.push(*json);
        }
        if event.is_empty() && planner.names(last) {
            return parameters::plan_incomplete(planner);
        } else if event.is_empty() {
            return Scan::plan(planner, &Scan::rowids(&constraints));
        }
        event.iter().for_each(|constraint| planner.take(constraint, true));
        // It is cheaper than any plan that SQLite could make of the parts of an OR, without the event.
        planner.choose("event", 0, 10, 2.0)
    }

    fn open(self: Rc<Self>) -> RulesCursor {
        self.store.note_statement();
        RulesCursor {
            table: self,
            rows: RowidCursor::default(),
            inputs: Parameters::default(),
            event: Event::default(),
            lacks_input: Cell::new(false),
        }
    }
}

impl StoredTable for RulesTable {
    type Storage = Store<Rules>;

    fn storage(&self) -> &Self::Storage {
        &self.store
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
    inputs: Parameters,
    event: Event,
    /// An attribute that was not given has been read. The planner cannot always foresee that.
    lacks_input: Cell<bool>,
}

impl RulesCursor {
    fn check_inputs(&self) -> Result<()> {
        let name = &self.table.store.shadow.home.name;
        ensure!(
            !self.lacks_input.get(),
            ERROR,
            "an attribute of {name} has a value only if the event gives it one: write {name}(value, ...)"
        );
        Ok(())
    }

    fn hidden_column(&self, column: i32, output: Output) -> Result<()> {
        if output.is_for_update() {
            return self.check_inputs();
        }
        match self.inputs.get(column) {
            Some(input) => output.set(input),
            // For `UPDATE ... FROM`, SQLite 3.40 reads every column as if it were wanted, and this one last.
            None => self.lacks_input.set(column != self.table.match_column()),
        }
        Ok(())
    }

    fn search(&mut self, plan: Plan) -> Result<()> {
        self.lacks_input.update(|lacks| lacks || plan.way == INCOMPLETE.as_bytes());
        self.check_inputs()?;
        let RulesTable { store, scan, attributes, members, .. } = &*self.table;
        let name = &store.shadow.home.name;
        self.inputs.read(plan, 1..self.table.match_column())?;
        if plan.way == SCAN.as_bytes() {
            return self.rows.scan(scan, &store.shadow, plan);
        }
        let in_event = |error: Error| error.about(format_args!("{name}: in the event"));
        self.event.read(plan, attributes, members).map_err(in_event)?;
        self.rows.search(store, |rules, visit| self.event.find(rules, visit).map_err(in_event))
    }
}

impl Cursor for RulesCursor {
    fn start(&mut self, plan: Plan) -> Result<bool> {
        self.search(plan)?;
        self.step()
    }

    fn step(&mut self) -> Result<bool> {
        self.check_inputs()?;
        self.rows.step(&self.table.store, |rules, id| {
            rules.get(id).map_or(Ok(false), |rule| self.table.is_true(rule, &self.event))
        })
    }

    fn column(&self, column: i32, output: Output) -> Result<()> {
        let store = &self.table.store;
        match (column, self.rows.stored()) {
            (RULE, Some(row)) => output.set(store.shadow.read(row)?[1]),
            (RULE, None) => output
                .set(store.index()?.get(self.rows.rowid as u64).map_or(Value::Null, Value::Text)),
            _ => self.hidden_column(column, output)?,
        }
        Ok(())
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.rows.rowid)
    }
}
