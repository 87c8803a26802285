//! Which libraries a program asks for.

use super::libraries::{LIBRARIES, Library};
use crate::lexer::{Token, TokenKind};

/// A row of the table of libraries.
#[derive(Clone, Copy)]
pub struct LibraryId(pub(super) usize);

/// Some rows of the table of libraries, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LibrarySet(u64);

impl LibrarySet {
    #[cfg(test)]
    pub const ALL: Self = Self((1 << LIBRARIES.len()) - 1);

    /// Adds a library, and those that it builds on.
    pub fn insert(&mut self, LibraryId(index): LibraryId) {
        self.0 |= 1 << index;
        for name in LIBRARIES[index].needs.split_whitespace() {
            let needed = LIBRARIES[..index].iter().position(|library| library.name == name);
            let needed = needed.expect("a library builds on those above it in the table");
            self.insert(LibraryId(needed));
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The library that is lowest in the table, and the others.
    pub fn split_last(self) -> Option<(LibraryId, Self)> {
        let last = self.0.checked_ilog2()?;
        Some((LibraryId(last as usize), Self(self.0 & !(1 << last))))
    }

    /// Adds the libraries that a program names.
    pub fn insert_named(&mut self, program: &[Token]) {
        for (index, library) in LIBRARIES.iter().enumerate() {
            if library.phrases.split_terminator(',').any(|phrase| has(program, phrase.trim())) {
                self.insert(LibraryId(index));
            }
        }
    }
}

/// Whether a program has one of a [`Library`]'s phrases.
fn has(program: &[Token], phrase: &str) -> bool {
    if let Some((first, second)) = phrase.split_once(' ') {
        return program.windows(2).any(|two| two[0].is(first) && two[1].is(second));
    }
    let mut words = program.iter().filter(|token| token.kind == TokenKind::Word);
    match phrase.strip_suffix('*') {
        Some(start) => words.any(|word| word.text.starts_with(start)),
        None => words.any(|word| word.is(phrase)),
    }
}

/// The libraries that `#include` of this name asks for.
pub fn included_by(header: &str) -> impl Iterator<Item = LibraryId> {
    let answers = move |library: &Library| {
        let mut names = library.headers.split_whitespace();
        names.any(|name| name == header || name.ends_with('/') && header.starts_with(name))
    };
    (0..LIBRARIES.len()).filter(move |&index| answers(&LIBRARIES[index])).map(LibraryId)
}
