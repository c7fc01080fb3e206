//! A connection's indexes, which outlast SQLite's views of their tables.
//!
//! SQLite makes those views anew whenever it rereads the schema, as after another connection's
//! `CREATE TABLE`. The new one takes the old index from here, and the log says what it is still good for.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use super::home::Home;

pub(super) trait Retire: Any {
    /// Frees the index. An idle statement may keep an old view, and so this object, for ever.
    fn retire(&self);
}

#[derive(Default)]
pub struct Shelf(RefCell<Vec<Shelved>>);

struct Shelved {
    home: Rc<Home>,
    arguments: String,
    index: Rc<dyn Retire>,
}

impl Shelf {
    /// The index of a table that has these arguments. If there is none, `new` becomes it.
    pub(super) fn share<T: Retire>(&self, home: &Rc<Home>, arguments: String, new: T) -> Rc<T> {
        let same = |it: &Shelved| {
            let index: Rc<dyn Any> = it.index.clone();
            index.downcast::<T>().ok().filter(|_| it.home.is(home) && it.arguments == arguments)
        };
        // SQLite says nothing of a table that another connection has dropped or replaced.
        self.retire(|it| if it.home.is(home) { same(it).is_none() } else { !it.home.exists() });
        let old = self.0.borrow().iter().find_map(same);
        old.unwrap_or_else(|| {
            let index = Rc::new(new);
            self.0.borrow_mut().push(Shelved {
                home: home.clone(),
                arguments,
                index: index.clone(),
            });
            index
        })
    }

    pub(super) fn forget(&self, home: &Home) {
        self.retire(|it| it.home.is(home));
    }

    fn retire(&self, is_gone: impl Fn(&Shelved) -> bool) {
        // Asking SQLite may end a view, which comes back here.
        let mut all = self.0.take();
        all.extract_if(.., |it| is_gone(it)).for_each(|it| it.index.retire());
        self.0.replace(all);
    }
}
