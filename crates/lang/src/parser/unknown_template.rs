//! The `<` after a template that nothing declares is read as "less than", and leads to an error
//! further on. This names the template instead.

use super::Parser;
use crate::diagnostic::Error;
use crate::headers::explain_missing;
use crate::lexer::TokenKind;

impl Parser<'_> {
    /// The error for a library's name in the statement so far that is unknown and has a `<` next.
    pub(super) fn unknown_template(&self) -> Option<Error> {
        let ends_statement = |at: &usize| matches!(&*self.tokens[*at].text, ";" | "{" | "}");
        let statement = (1..self.position).rev().take_while(|at| !ends_statement(at));
        statement.filter(|&at| self.tokens[at].is("<")).find_map(|at| self.unknown_name(at - 1))
    }

    fn unknown_name(&self, last: usize) -> Option<Error> {
        let mut first = last;
        while first >= 2
            && self.tokens[first - 1].is("::")
            && self.tokens[first - 2].kind == TokenKind::Word
        {
            first -= 2;
        }
        let owner = (first < last).then(|| &*self.tokens[last - 2].text);
        if self.names.kind(owner, &self.tokens[last].text).is_some() {
            return None;
        }
        let name: String = self.tokens[first..=last].iter().map(|token| &*token.text).collect();
        explain_missing(&name, false)?;
        let span = self.tokens[first].span.to(self.tokens[last].span);
        Some(Error::undeclared(span, format!("`{name}` is not declared"), &name, None))
    }
}
