//! A connection's indexes, which outlast SQLite's views of their tables.
//!
//! SQLite makes those views anew whenever it rereads the schema, as after another connection's
//! `CREATE TABLE`. The new one takes the old index from here, and the log says what it is still good for.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use super::home::Home;

#[derive(Default)]
pub struct Shelf(RefCell<Vec<Shelved>>);

struct Shelved {
    home: Rc<Home>,
    arguments: String,
    index: Rc<dyn Any>,
}

impl Shelf {
    /// The index of a table that has these arguments. If there is none, `new` becomes it.
    pub(super) fn share<T: 'static>(&self, home: &Rc<Home>, arguments: String, new: T) -> Rc<T> {
        let mut all = self.0.take();
        let old =
            all.extract_if(.., |it| it.home.is(home)).last().filter(|it| it.arguments == arguments);
        let index = old.and_then(|it| it.index.downcast().ok()).unwrap_or_else(|| Rc::new(new));
        // SQLite says nothing of a table that was renamed, or that another connection dropped.
        all.retain(|it| Rc::strong_count(&it.index) > 1 || it.home.exists());
        all.push(Shelved { home: home.clone(), arguments, index: index.clone() });
        self.0.replace(all);
        index
    }

    pub(super) fn forget(&self, home: &Home) {
        self.0.borrow_mut().retain(|it| !it.home.is(home));
    }
}
