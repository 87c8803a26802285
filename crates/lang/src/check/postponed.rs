//! The functions and plain structs of the built-in headers, which are declared only once something
//! mentions their name. There are more than a thousand, and most programs use a dozen.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{BodyState, Checker};
use crate::lexer::Name;
use crate::prelude::{HeaderPiece, PieceKind, Prelude};

/// The pieces that have not been declared, by their name and in their order.
#[derive(Default)]
pub struct PostponedPieces(FxHashMap<Name, Vec<PostponedPiece>>);

struct PostponedPiece {
    part: Rc<Prelude>,
    index: usize,
}

impl PostponedPiece {
    fn piece(&self) -> &HeaderPiece {
        &self.part.pieces[self.index]
    }
}

impl PostponedPieces {
    pub fn function_names(&self) -> impl Iterator<Item = &Name> {
        let is_function = |postponed: &PostponedPiece| {
            matches!(postponed.piece().kind, PieceKind::Function { .. })
        };
        self.0
            .iter()
            .filter(move |(_, pieces)| pieces.iter().any(is_function))
            .map(|(name, _)| name)
    }
}

impl Checker<'_> {
    /// Declares what cannot wait of a part of the built-in headers, and of those before it.
    pub(super) fn declare_prelude(&mut self, part: &Rc<Prelude>) {
        if let Some(before) = &part.before {
            self.declare_prelude(before);
        }
        for (index, piece) in part.pieces.iter().enumerate() {
            let name = match &piece.kind {
                PieceKind::Function { name, .. } => name,
                // A struct that has been mentioned can be reached without its name.
                PieceKind::Struct { name } if !self.innermost().tags.contains_key(name) => name,
                _ => {
                    self.statements(part.syntax(piece));
                    continue;
                }
            };
            let postponed = PostponedPiece { part: part.clone(), index };
            self.postponed.0.entry(name.clone()).or_default().push(postponed);
        }
    }

    /// Declares the builtins of this name. Call it before looking for a name among the builtins.
    pub(super) fn declare_postponed(&mut self, name: &str) {
        let Some(pieces) = self.postponed.0.remove(name) else { return };
        let root = std::mem::replace(&mut self.root, self.builtins);
        let depth = std::mem::take(&mut self.depth);
        self.in_body(BodyState::default(), self.builtins, |checker| {
            for postponed in &pieces {
                checker.statements(postponed.part.syntax(postponed.piece()));
            }
        });
        self.root = root;
        self.depth = depth;
    }

    pub(crate) fn declare_all_postponed(&mut self) {
        let names: Vec<Name> = self.postponed.0.keys().cloned().collect();
        for name in names {
            self.declare_postponed(&name);
        }
    }
}
