//! The preprocessor: directives here, `#include` in [`include`], and expansion in [`macros`].

mod include;
mod macros;

use rustc_hash::FxHashSet;

pub use self::macros::Macros;
use crate::ast::Ident;
use crate::diagnostic::{Diagnostics, Error, Result, bail, did_you_mean};
use crate::headers::{HeaderPart, LibrarySet};
use crate::lexer::{Name, Token, TokenKind, tokenize, tokenize_from};
use crate::nvcc::{Edit, Warning};
use crate::prelude::Prelude;
use crate::source::{FileId, Sources, Span};
use crate::{CompilerInput, check};

/// A macro's arguments are waited for across directives only up to this many tokens.
const LONGEST_SPLIT_CALL: usize = 1000;

/// What preprocessing a whole program gives.
#[derive(Default)]
pub struct Preprocessed {
    /// The tokens of each `.cu` file.
    pub files: Vec<Vec<Token>>,
    /// The libraries that the program includes or names.
    pub libraries: LibrarySet,
    /// An error for each unknown `<header>`. They matter only if something is then missing.
    pub unknown_headers: Vec<Error>,
}

/// Preprocesses the program's `.cu` files. `arch` defines `__CUDA_ARCH__`.
pub fn each_file(
    input: &CompilerInput,
    arch: Option<u32>,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Preprocessed {
    let mut all = Preprocessed::default();
    let mut read = FxHashSet::default();
    for (name, text) in input.files() {
        let file = sources.add(name, text);
        if !read.insert(file) {
            continue;
        }
        let preprocessor = one_file(input, file, arch, sources, diagnostics);
        read.extend(preprocessor.included);
        all.libraries = all.libraries.union(preprocessor.libraries);
        all.unknown_headers.extend(preprocessor.unknown_headers);
        all.files.push(preprocessor.output);
    }
    all
}

fn one_file<'a>(
    input: &'a CompilerInput,
    file: FileId,
    arch: Option<u32>,
    sources: &'a mut Sources,
    diagnostics: &'a mut Diagnostics,
) -> Preprocessor<'a> {
    let mut preprocessor = Preprocessor::new(input, sources, diagnostics);
    preprocessor.macros = Prelude::core().macros.clone();
    if let Some(arch) = arch {
        preprocessor.define(&format!("__CUDA_ARCH__ {arch}"));
    }
    for definition in input.macros {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        preprocessor.define(&format!("{name} {value}"));
    }
    preprocessor.macros.settle_assert();
    preprocessor.file(file, 0);
    for (name, span) in std::mem::take(&mut preprocessor.macros.builtin_uses) {
        if !preprocessor.tested.contains(&name) {
            preprocessor.diagnostics.nvcc.note_use(name.to_string(), span);
        }
    }
    preprocessor.libraries.insert_named(&preprocessor.output);
    preprocessor
}

/// Preprocesses a part of the built-in headers. Gives the macros after it, and its tokens.
pub fn builtins(
    macros: Macros,
    part: HeaderPart,
    diagnostics: &mut Diagnostics,
) -> (Macros, Vec<Token>) {
    let input = CompilerInput::new("", "", 0);
    let sources = &mut Sources::of_builtins();
    let mut preprocessor = Preprocessor::new(&input, sources, diagnostics);
    preprocessor.macros = macros;
    preprocessor.define("BOTH __host__ __device__");
    preprocessor.lines(&tokenize_from(&part.file.text, FileId::BUILTIN, part.start), 0);
    preprocessor.macros.undefine("BOTH");
    (preprocessor.macros, preprocessor.output)
}

/// The state of preprocessing one `.cu` file, with the headers that it includes.
struct Preprocessor<'a> {
    input: &'a CompilerInput<'a>,
    sources: &'a mut Sources,
    diagnostics: &'a mut Diagnostics,
    macros: Macros,
    included: FxHashSet<FileId>,
    included_once: FxHashSet<FileId>,
    /// The names in conditions. A program that tests for a macro may be ready to do without it.
    tested: FxHashSet<Name>,
    has_included_assert: bool,
    includes: usize,
    included_bytes: usize,
    libraries: LibrarySet,
    output: Vec<Token>,
    unknown_headers: Vec<Error>,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    span: Span,
    active: bool,
    /// No later arm may be taken: one was, or the whole `#if` is inside skipped text.
    decided: bool,
}

impl<'a> Preprocessor<'a> {
    fn new(
        input: &'a CompilerInput,
        sources: &'a mut Sources,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        Self {
            input,
            sources,
            diagnostics,
            macros: Macros::default(),
            included: FxHashSet::default(),
            included_once: FxHashSet::default(),
            tested: FxHashSet::default(),
            has_included_assert: false,
            includes: 0,
            included_bytes: 0,
            libraries: LibrarySet::default(),
            output: Vec::new(),
            unknown_headers: Vec::new(),
        }
    }

    /// Does what `#define` does with this text.
    fn define(&mut self, definition: &str) {
        let defined = self.macros.define(&tokenize(definition, FileId::BUILTIN), Span::default());
        self.diagnostics.recover(defined);
    }

    fn file(&mut self, file: FileId, depth: usize) {
        self.lines(&tokenize(&self.sources.file(file).text, file), depth);
    }

    fn lines(&mut self, tokens: &[Token], depth: usize) {
        let mut open: Vec<Conditional> = Vec::new();
        let mut text = Vec::new();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            if line[0].is("#") {
                // A directive may stand among a macro's arguments, which then stay together.
                let count =
                    |bracket| text.iter().filter(|token: &&Token| token.is(bracket)).count();
                if text.len() > LONGEST_SPLIT_CALL || count("(") <= count(")") {
                    self.emit(&text);
                    text.clear();
                }
                let result = self.directive(line, &mut open, depth);
                self.diagnostics.recover(result);
            } else if open.last().is_none_or(|conditional| conditional.active) {
                text.extend_from_slice(line);
            }
        }
        self.emit(&text);
        if let Some(conditional) = open.pop() {
            self.diagnostics.report(Error::new(conditional.span, "this `#if` has no `#endif`"));
        }
    }

    fn emit(&mut self, text: &[Token]) {
        let expanded = self.macros.expand(text, self.sources);
        let mut rest = self.diagnostics.recover(expanded).unwrap_or_default().into_iter();
        while let Some(token) = rest.next() {
            match rest.as_slice() {
                [_, text, _, ..] if token.is("_Pragma") && text.kind == TokenKind::Text => {
                    let words = tokenize(text.text.trim_matches('"'), text.span.file);
                    let words = words.into_iter().map(|word| Token { span: text.span, ..word });
                    self.unroll(words.collect(), text.span);
                    // The text and its two brackets are done with.
                    rest.nth(2);
                }
                _ => self.output.push(token),
            }
        }
    }

    /// Passes the words of a pragma on to the parser, as `_Pragma(unroll 4)`, if it is that one.
    fn unroll(&mut self, words: Vec<Token>, span: Span) {
        let [name, written @ ..] = &words[..] else { return };
        let Ok(count) = self.macros.expand(written, self.sources) else { return };
        let uses = |bracket| count.iter().filter(|token| token.is(bracket)).count();
        if name.is("unroll") && uses("(") == uses(")") {
            self.note_macro_in_unroll(written, &count);
            self.output.push(Token::new(TokenKind::Word, "_Pragma", span));
            self.output.push(Token::new(TokenKind::Punctuation, "(", span));
            self.output.push(name.clone());
            self.output.extend(count);
            self.output.push(Token::new(TokenKind::Punctuation, ")", span));
        }
    }

    fn note_macro_in_unroll(&mut self, written: &[Token], expanded: &[Token]) {
        let Some(name) = written.iter().find(|word| self.macros.is_defined(&word.text)) else {
            return;
        };
        let warning = Warning::new(
            name.span,
            format!("macros such as `{}` are not expanded in `#pragma unroll`", name.text),
            "write the number, or use a `constexpr int`",
        );
        let count: String = expanded.iter().map(|token| &*token.text).collect();
        let fix = (written.len() == 1).then(|| Edit::replace(name.span, count));
        let anchor = Ident::new(&name.text, name.span);
        let warning = warning.fixed_by(&anchor, Vec::from_iter(fix));
        self.diagnostics.nvcc.macros_in_unroll.insert(name.span, warning);
    }

    fn directive(
        &mut self,
        line: &[Token],
        open: &mut Vec<Conditional>,
        depth: usize,
    ) -> Result<()> {
        let [hash, name, rest @ ..] = line else { return Ok(()) };
        let span = hash.span.to(line[line.len() - 1].span);
        let active = open.last().is_none_or(|conditional| conditional.active);
        match &*name.text {
            "if" | "ifdef" | "ifndef" | "elif" | "else" => {
                if name.text.starts_with("if") {
                    open.push(Conditional { span, active: false, decided: !active });
                }
                let Some(conditional) = open.last_mut() else {
                    bail!(span, "`#{}` without `#if`", name.text);
                };
                conditional.active = false;
                if !conditional.decided {
                    conditional.active = self.condition(&name.text, rest, span)?;
                    conditional.decided = conditional.active;
                }
            }
            "endif" if open.pop().is_none() => bail!(span, "`#endif` without `#if`"),
            "endif" => {}
            _ if !active => {}
            "define" => {
                self.macros.define(rest, span)?;
                if rest[0].is("NDEBUG") && !self.has_included_assert {
                    self.macros.settle_assert();
                }
            }
            "undef" => self.macros.undefine(&macro_name(rest, span)?.text),
            "include" => self.include(rest, span, depth)?,
            "error" => bail!(span, "{}", self.sources.text(span)),
            "pragma" => self.pragma(rest, span)?,
            "warning" => {}
            other => {
                let known = ["define", "include", "ifdef", "ifndef", "endif", "pragma", "undef"];
                return Err(Error::new(span, format!("unknown directive `#{other}`"))
                    .hint(did_you_mean(other, known)));
            }
        }
        Ok(())
    }

    /// A pragma that is not known is ignored, as compilers do.
    fn pragma(&mut self, words: &[Token], span: Span) -> Result<()> {
        match words.first().map_or("", |word| &word.text) {
            "once" => _ = self.included_once.insert(span.file),
            "pack" => return Err(Error::unsupported(span, "`#pragma pack` is")),
            "unroll" => self.unroll(words.to_vec(), span),
            _ => {}
        }
        Ok(())
    }

    /// Whether the arm that this directive starts is taken, if no earlier one was.
    fn condition(&mut self, directive: &str, mut rest: &[Token], span: Span) -> Result<bool> {
        self.tested.extend(rest.iter().map(|token| token.text.clone()));
        match directive {
            "else" => return Ok(true),
            "ifdef" => return Ok(self.macros.is_defined(&macro_name(rest, span)?.text)),
            "ifndef" => return Ok(!self.macros.is_defined(&macro_name(rest, span)?.text)),
            _ => {}
        }

        let truth = |value| Token::new(TokenKind::Number, if value { "1L" } else { "0L" }, span);
        let mut tokens = Vec::new();
        while let [first, tail @ ..] = rest {
            rest = tail;
            if !first.is("defined") {
                tokens.push(first.clone());
                continue;
            }
            let brackets = usize::from(rest.first().is_some_and(|token| token.is("(")));
            let name = macro_name(&rest[brackets..], span)?;
            tokens.push(truth(self.macros.is_defined(&name.text)));
            rest = rest.get(1 + 2 * brackets..).unwrap_or_default();
        }
        let mut tokens = self.macros.expand(&tokens, self.sources)?;
        for token in &mut tokens {
            match token.kind {
                TokenKind::Word => *token = truth(token.is("true")),
                // All arithmetic in `#if` is done in 64 bits.
                TokenKind::Number if !token.text.contains(['l', 'L']) => {
                    token.text = format!("{}L", token.text).into();
                }
                _ => {}
            }
        }
        check::preprocessor_condition(tokens, span)
    }
}

fn macro_name(tokens: &[Token], directive: Span) -> Result<&Token> {
    match tokens.first() {
        Some(token) if token.kind == TokenKind::Word => Ok(token),
        _ => bail!(directive, "expected the name of a macro"),
    }
}
