//! The built-in headers, read once and kept. They are much longer than most programs, so their
//! functions are parsed only when the checker asks for them.

mod pieces;

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::pieces::PieceKind;
use crate::ast::Stmt;
use crate::diagnostic::{Diagnostics, Error, Result};
use crate::headers::{self, HeaderPart, LibrarySet};
use crate::lexer::Token;
use crate::parser::{self, DeclaredNames, NameKind, ParsedUnit};
use crate::preprocess::{self, Macros};
use crate::source::Span;

/// The core, or one library on top of the prelude before it.
pub struct Prelude {
    pub before: Option<Rc<Prelude>>,
    /// The macros that are defined at its end. The program's own never reach a library.
    pub macros: Macros,
    /// What the grammar knows at its end.
    pub names: DeclaredNames,
    /// The [`ParsedUnit::parts`] of this and of all before it.
    pub parts: Vec<Span>,
    pub pieces: Vec<HeaderPiece>,
    tokens: Vec<Token>,
    /// A copy of `names` for parsing functions later, which must leave no trace in `names`.
    names_for_functions: RefCell<DeclaredNames>,
}

/// One or more declarations outside every namespace.
pub struct HeaderPiece {
    pub kind: PieceKind,
    tokens: Range<usize>,
    syntax: OnceCell<Vec<Stmt>>,
}

thread_local! {
    static CORE: Rc<Prelude> = Prelude::read(None, headers::core());
    static WITH_LIBRARIES: RefCell<FxHashMap<LibrarySet, Rc<Prelude>>> = RefCell::default();
}

impl Prelude {
    /// The declarations in one of this prelude's own pieces.
    pub fn syntax<'p>(&self, piece: &'p HeaderPiece) -> &'p [Stmt] {
        piece.syntax.get_or_init(|| {
            let names = &mut self.names_for_functions.borrow_mut();
            parse(&self.tokens[piece.tokens.clone()], names).items
        })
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
        debug_assert_eq!(diagnostics.count(), 0, "{:?}", diagnostics.list);

        let mut names = before.as_ref().map(|before| before.names.clone()).unwrap_or_default();
        let mut parts = before.as_ref().map(|before| before.parts.clone()).unwrap_or_default();
        let mut pieces = Vec::new();
        let mut start = 0;
        while start < tokens.len() {
            let (kind, length) = pieces::first_piece(&tokens[start..]);
            let own_tokens = &tokens[start..start + length];
            let syntax = if let PieceKind::Function { name, is_template } = &kind {
                let kind = if *is_template { NameKind::ValueTemplate } else { NameKind::Value };
                names.declare(name, kind);
                parts.push(own_tokens[0].span.to(own_tokens[length - 1].span));
                OnceCell::new()
            } else {
                let unit = parse(own_tokens, &mut names);
                parts.extend(unit.parts);
                OnceCell::from(unit.items)
            };
            pieces.push(HeaderPiece { kind, tokens: start..start + length, syntax });
            start += length;
        }

        let names_for_functions = RefCell::new(names.clone());
        Rc::new(Self { before, macros, names, parts, pieces, tokens, names_for_functions })
    }
}

fn parse(tokens: &[Token], names: &mut DeclaredNames) -> ParsedUnit {
    let diagnostics = &mut Diagnostics::default();
    let unit = parser::parse_with(names, tokens, Span::default(), diagnostics);
    debug_assert_eq!(diagnostics.count(), 0, "{:?}", diagnostics.list);
    unit
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ast::{BaseType, StmtKind};
    use crate::check::Checker;

    /// A tree as text, without the positions, which count from the start of what was parsed.
    fn shape(stmt: &Stmt) -> String {
        let text = format!("{stmt:?}").replace("(parts ", "Cell { value: ");
        let without_number = |rest| str::trim_start_matches(rest, |c: char| c.is_ascii_digit());
        text.split("Cell { value: ").map(without_number).collect()
    }

    fn declares_what_it_says(kind: &PieceKind, syntax: &[Stmt]) -> bool {
        let [Stmt { kind: StmtKind::Declaration(declaration), .. }] = syntax else {
            return matches!(kind, PieceKind::Other);
        };
        match (kind, &declaration.declarators[..], &declaration.specifiers.base) {
            (PieceKind::Function { name, is_template }, [only], _) => {
                only.declarator.function().is_some()
                    && only.declarator.name.as_ref().is_some_and(|own| own.name == *name)
                    && declaration.template.is_some() == *is_template
            }
            (PieceKind::Struct { name }, [], BaseType::Record(record)) => {
                record.name.as_ref().is_some_and(|own| own.name.name == *name)
            }
            _ => matches!(kind, PieceKind::Other),
        }
    }

    #[test]
    fn the_pieces_are_what_the_parser_makes_of_the_whole() {
        let mut next = Prelude::with(LibrarySet::ALL, Span::START).ok();
        while let Some(part) = next {
            let before = part.before.as_ref();
            let mut names = before.map(|before| before.names.clone()).unwrap_or_default();
            let mut whole = parse(&part.tokens, &mut names).items.into_iter();
            for piece in &part.pieces {
                let syntax = part.syntax(piece);
                assert!(declares_what_it_says(&piece.kind, syntax), "{syntax:?}");
                for stmt in syntax {
                    assert_eq!(shape(stmt), shape(&whole.next().unwrap()));
                }
            }
            assert!(whole.next().is_none());
            next = before.cloned();
        }
    }

    #[test]
    fn every_piece_can_be_declared() {
        let mut diagnostics = Diagnostics::default();
        let prelude = Prelude::with(LibrarySet::ALL, Span::START).unwrap();
        let unit = parser::parse(prelude, &[], Span::START, &mut diagnostics);
        let mut checker = Checker::new(900, &mut diagnostics);
        checker.units(&[unit]);
        checker.declare_all_postponed();
        assert_eq!(diagnostics.count(), 0, "{:?}", diagnostics.list);
    }
}
