//! The built-in headers, read once and kept. They are much longer than most programs.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::ast::Stmt;
use crate::diagnostic::Diagnostics;
use crate::headers::{CORE, LIBRARIES};
use crate::lexer::Token;
use crate::parser::{self, Unit};
use crate::preprocess::{self, Macros};
use crate::source::Span;

pub struct Prelude {
    /// A program sees only the core's. A library is in turn untouched by the program's.
    pub macros: Macros,
    pub unit: Unit,
}

thread_local! {
    /// By the set of libraries, as bits.
    static READ: [OnceCell<Rc<Prelude>>; 1 << LIBRARIES.len()] = Default::default();
}

impl Prelude {
    /// Its declarations, the core's first.
    pub fn items(&self) -> impl Iterator<Item = &[Stmt]> {
        let core = self.unit.prelude.as_deref();
        core.into_iter().chain([self]).map(|prelude| &prelude.unit.items[..])
    }

    /// The core, and the libraries that a program names.
    pub fn of(program: &[Token]) -> Rc<Self> {
        let has_phrase = |phrase: &&str| match phrase.split_once(' ') {
            Some((first, second)) => {
                program.windows(2).any(|two| two[0].is(first) && two[1].is(second))
            }
            None => program.iter().any(|token| token.is(phrase)),
        };
        let mut is_named = LIBRARIES.map(|(phrases, _)| phrases.iter().any(has_phrase));
        // The collections go on from the rest of the standard library.
        is_named[1] &= is_named[0];
        let set = is_named.iter().fold(0, |set, &is_named| 2 * set + usize::from(is_named));
        let read = || {
            // Libraries go on from the core, which is so read only once.
            let core = (set != 0).then(|| Self::of(&[]));
            let libraries = LIBRARIES.into_iter().zip(is_named).filter(|it| it.1).map(|it| it.0.1);
            let parts = core.is_none().then_some(CORE).into_iter().chain(libraries);
            let macros = core.as_ref().map(|core| core.macros.clone()).unwrap_or_default();
            let diagnostics = &mut Diagnostics::default();
            let (macros, tokens) = preprocess::builtins(macros, parts, diagnostics);
            let unit = parser::parse(core, tokens, Span::default(), diagnostics);
            debug_assert_eq!(diagnostics.count(), 0, "{:?}", diagnostics.list);
            Rc::new(Self { macros, unit })
        };
        READ.with(|preludes| preludes[set].get_or_init(read).clone())
    }
}
