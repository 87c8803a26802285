//! `#include`, of the program's own files and of what is built in.

use super::Preprocessor;
use crate::MAX_SOURCE_BYTES;
use crate::diagnostic::{Error, ErrorCause, Result, bail};
use crate::headers::{self, LibrarySet};
use crate::lexer::{Token, TokenKind};
use crate::prelude::Prelude;
use crate::source::Span;

const MAX_INCLUDE_DEPTH: usize = 32;
const MAX_INCLUDES: usize = 1000;
/// What one `.cu` file may include in all, counting a header each time.
const MAX_INCLUDED_BYTES: usize = 8 * MAX_SOURCE_BYTES;

impl Preprocessor<'_> {
    /// `rest` is what follows `#include`, in a file that is `depth` includes deep.
    pub(super) fn include(&mut self, rest: &[Token], span: Span, depth: usize) -> Result<()> {
        let name = header_name(rest, span)?;
        let is_system = rest[0].is("<");
        // A program's own "helper_cuda.h" or "time.h" comes before ours.
        let is_surely_ours = is_system && headers::provides(&name);
        let own = if is_surely_ours { None } else { self.find_own_header(&name, span) };
        let Some((path, text)) = own else { return self.include_builtin(name, is_system, span) };

        self.includes += 1;
        if depth >= MAX_INCLUDE_DEPTH || self.includes > MAX_INCLUDES {
            bail!(span, "too many nested includes"; "does \"{name}\" include itself?");
        }
        self.included_bytes += text.len();
        if text.len() > MAX_SOURCE_BYTES || self.included_bytes > MAX_INCLUDED_BYTES {
            bail!(span, "\"{name}\" makes the source larger than {} KB", MAX_SOURCE_BYTES / 1024);
        }

        let file = self.sources.add(&path, &text);
        self.included.insert(file);
        if !self.included_once.contains(&file) {
            self.file(file, depth + 1);
        }
        Ok(())
    }

    /// The path and the text of a header that the program brings.
    fn find_own_header(&self, name: &str, directive: Span) -> Option<(String, String)> {
        (self.input.include)(name, &self.sources.file(directive.file).name)
    }

    /// Handles a header that none of the program's files stands for.
    fn include_builtin(&mut self, name: String, is_system: bool, directive: Span) -> Result<()> {
        if matches!(&*name, "assert.h" | "cassert") {
            self.has_included_assert = true;
            self.macros.settle_assert();
        }
        // Where the program brings a header of that name, nvcc finds it too.
        if self.find_own_header(&name, directive).is_some() {
            self.diagnostics.nvcc.headers.insert(name.clone());
        } else {
            self.diagnostics.nvcc.note_include(&name, directive);
        }

        if headers::provides(&name) {
            return self.include_libraries(&name, directive);
        }
        if !is_system {
            let error = Error::new(directive, format!("cannot find the header \"{name}\""));
            return Err(error.because(ErrorCause::MissingHeader(name)));
        }
        let error = Error::unsupported(directive, format!("the header <{name}> is"));
        let hint =
            "Warpscope has the CUDA runtime and the everyday parts of the C and C++ libraries";
        self.unknown_headers.push(error.hint(hint.to_string()));
        Ok(())
    }

    fn include_libraries(&mut self, header: &str, directive: Span) -> Result<()> {
        for library in headers::included_by(header) {
            self.libraries.insert(library);
            let mut alone = LibrarySet::default();
            alone.insert(library);
            self.macros.adopt(&Prelude::with(alone, directive)?.macros, &Prelude::core().macros);
        }
        Ok(())
    }
}

/// What stands between the quotes or the angle brackets.
fn header_name(tokens: &[Token], directive: Span) -> Result<String> {
    match tokens {
        [quoted] if quoted.kind == TokenKind::Text => Ok(quoted.text.trim_matches('"').into()),
        [open, name @ .., close] if open.is("<") && close.is(">") => {
            Ok(name.iter().map(|token| &*token.text).collect())
        }
        _ => bail!(directive, "expected a file name after `#include`";
            "write `#include <stdio.h>`; a web page may have hidden the part in `<>`"),
    }
}
