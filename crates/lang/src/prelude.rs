//! The built-in headers, read once and kept. They are much longer than most programs.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ast::Stmt;
use crate::diagnostic::{Diagnostics, Error, Result};
use crate::headers::{self, HeaderPart, LibrarySet};
use crate::parser::{self, Unit};
use crate::preprocess::{self, Macros};
use crate::source::Span;

/// The core, or one library on top of the prelude before it.
pub struct Prelude {
    /// The macros that are defined at its end. The program's own never reach a library.
    pub macros: Macros,
    pub unit: Unit,
}

thread_local! {
    static CORE: Rc<Prelude> = Prelude::read(None, headers::core());
    static WITH_LIBRARIES: RefCell<FxHashMap<LibrarySet, Rc<Prelude>>> = RefCell::default();
}

impl Prelude {
    /// The declarations of each part, the core's first.
    pub fn items(&self) -> impl Iterator<Item = &[Stmt]> {
        let chain = std::iter::successors(Some(self), |prelude| prelude.unit.prelude.as_deref());
        let parts: Vec<_> = chain.map(|prelude| &prelude.unit.items[..]).collect();
        parts.into_iter().rev()
    }

    pub fn core() -> Rc<Self> {
        CORE.with(Rc::clone)
    }

    /// The core and some libraries. `asked_at` takes the blame if one cannot be fetched.
    pub fn with(libraries: LibrarySet, asked_at: Span) -> Result<Rc<Self>> {
        let Some((last, others)) = libraries.split_last() else { return Ok(Self::core()) };
        if let Some(known) = WITH_LIBRARIES.with_borrow(|read| read.get(&libraries).cloned()) {
            return Ok(known);
        }
        let before = Self::with(others, asked_at)?;
        let text = headers::library(last).map_err(|reason| {
            Error::new(asked_at, format!("cannot fetch a library that this needs: {reason}"))
                .hint("check the connection, and run the program again".to_string())
        })?;
        let prelude = Self::read(Some(before), text);
        WITH_LIBRARIES.with_borrow_mut(|read| read.insert(libraries, prelude.clone()));
        Ok(prelude)
    }

    fn read(before: Option<Rc<Self>>, text: HeaderPart) -> Rc<Self> {
        let macros = before.as_ref().map(|before| before.macros.clone()).unwrap_or_default();
        let diagnostics = &mut Diagnostics::default();
        let (macros, tokens) = preprocess::builtins(macros, text, diagnostics);
        let unit = parser::parse(before, tokens, Span::default(), diagnostics);
        debug_assert_eq!(diagnostics.count(), 0, "{:?}", diagnostics.list);
        Rc::new(Self { macros, unit })
    }
}
