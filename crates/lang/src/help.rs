//! Help on every builtin, read from the built-in headers' own declarations and `///` comments.

use crate::check::{Callable, Checker, Symbol};
use crate::diagnostic::Diagnostics;
use crate::prelude::Prelude;
use crate::source::{Sources, Span};
use crate::types::Signature;
use crate::{headers, parser};

#[derive(Clone, Debug)]
pub struct Builtin {
    pub name: String,
    /// How it is declared; for an overloaded function, its first form.
    pub declaration: String,
    pub summary: String,
}

/// The documented functions, variables and constants, by name.
pub fn builtins() -> Vec<Builtin> {
    let (sources, mut diagnostics) = (Sources::of_builtins(), Diagnostics::default());
    let unit = parser::parse(Some(Prelude::core()), Vec::new(), Span::default(), &mut diagnostics);
    let mut checker = Checker::new(0, &mut diagnostics);
    checker.units(&[unit]);

    let describe = |(name, symbol): (&crate::Name, &Symbol)| {
        let (declaration, span) = match symbol {
            Symbol::Value(value) => (value.ty.declare(name), value.span),
            Symbol::Functions(overloads) => {
                let first = &overloads[0];
                let written = || {
                    sources
                        .text(first.declaration.span)
                        .split(['{', ';'])
                        .next()
                        .unwrap_or_default()
                };
                let template = || {
                    written()
                        .split(" asm(")
                        .next()
                        .unwrap_or_default()
                        .replace("BOTH ", "")
                        .replace("__attribute__((read_only_load)) ", "")
                        .trim()
                        .into()
                };
                (
                    first.signature.as_ref().map_or_else(template, |it| prototype(name, first, it)),
                    first.name.span,
                )
            }
            _ => return None,
        };
        Some(Builtin { name: name.to_string(), declaration, summary: summary(span)? })
    };
    let mut names: Vec<&str> = checker.builtins().keys().map(|name| &**name).collect();
    names.sort_unstable();
    names.into_iter().filter_map(|name| describe(checker.builtins().get_key_value(name)?)).collect()
}

/// The nearest `///` comment above a declaration, within its paragraph.
fn summary(span: Span) -> Option<String> {
    let paragraph = headers::core().file.text[..span.start as usize].rsplit("\n\n").next()?;
    let above = paragraph.lines().rev().map(|line| line.trim().strip_prefix("/// "));
    let mut lines: Vec<_> = above.skip_while(Option::is_none).map_while(|line| line).collect();
    lines.reverse();
    Some(lines.join(" ")).filter(|text| !text.is_empty())
}

/// A function's declaration, with the names of its parameters.
pub(crate) fn prototype(name: &str, callable: &Callable, signature: &Signature) -> String {
    let names = callable
        .parameters()
        .iter()
        .map(|it| it.ty.declarator.name.as_ref().map_or("", |name| &name.name));
    let mut parameters: Vec<_> = callable
        .written(signature)
        .iter()
        .zip(names.chain(std::iter::repeat("")))
        .map(|(ty, name)| ty.declare(name))
        .collect();
    parameters.extend(signature.variadic.then(|| "...".to_string()));
    let text = format!("{name}({})", parameters.join(", "));
    if callable.name.name.starts_with('(') { text } else { signature.result.declare(&text) }
}
