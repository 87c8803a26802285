//! Help on every builtin, read from the built-in headers' own declarations and `///` comments.

use crate::check::{Callable, Checker, Symbol};
use crate::diagnostic::Diagnostics;
use crate::prelude::Prelude;
use crate::source::{Sources, Span};
use crate::types::Signature;
use crate::{headers, parser};

/// What the editor says about one built-in name.
#[derive(Clone, Debug)]
pub struct Builtin {
    pub name: String,
    /// How the name is declared; for an overloaded function, its first form.
    pub declaration: String,
    pub summary: String,
}

/// The documented functions, variables and constants, by name.
pub fn builtins() -> Vec<Builtin> {
    let sources = Sources::of_builtins();
    let mut diagnostics = Diagnostics::default();
    let unit = parser::parse(Prelude::core(), &[], Span::default(), &mut diagnostics);
    let mut checker = Checker::new(0, &mut diagnostics);
    checker.units(&[unit]);
    checker.declare_all_postponed();

    let describe = |(name, symbol): (&crate::Name, &Symbol)| {
        let (declaration, span) = match symbol {
            Symbol::Value(value) => (value.ty.declare(name), value.span),
            Symbol::Functions(overloads) => {
                let first = &overloads[0];
                let declaration = match &first.signature {
                    Some(signature) => prototype(name, first, signature),
                    None => template_prototype(sources.text(first.declaration.span)),
                };
                (declaration, first.name.span)
            }
            _ => return None,
        };
        Some(Builtin { name: name.to_string(), declaration, summary: summary(span)? })
    };
    let mut names: Vec<&str> = checker.builtins().keys().map(|name| &**name).collect();
    names.sort_unstable();
    names.into_iter().filter_map(|name| describe(checker.builtins().get_key_value(name)?)).collect()
}

/// A template's declaration on one line, without its body and what only the headers may say.
fn template_prototype(written: &str) -> String {
    let head = written.split(['{', ';']).next().unwrap_or_default();
    let head = head.split_whitespace().collect::<Vec<_>>().join(" ").replace("( ", "(");
    let head = head.split(" asm(").next().unwrap_or_default();
    head.replace("BOTH ", "").replace("__attribute__((read_only_load)) ", "")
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
    let mut parameters = Vec::new();
    for (index, ty) in callable.written(signature).iter().enumerate() {
        let declared = callable.parameters().get(index);
        let name = declared.and_then(|parameter| parameter.ty.declarator.name.as_ref());
        parameters.push(ty.declare(name.map_or("", |name| &name.name)));
    }
    if signature.variadic {
        parameters.push("...".into());
    }
    let text = format!("{name}({})", parameters.join(", "));
    let is_special_member = callable.name.name.starts_with('(');
    if is_special_member { text } else { signature.result.declare(&text) }
}

#[cfg(test)]
mod tests {
    use super::builtins;

    #[test]
    fn a_wrapped_template_is_shown_on_one_line() {
        let builtins = builtins();
        let help = builtins.iter().find(|builtin| builtin.name == "cudaMallocPitch").unwrap();
        assert_eq!(
            help.declaration,
            "cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height)"
        );
        for builtin in &builtins {
            assert!(!builtin.declaration.contains('\n'), "{}", builtin.declaration);
            assert!(!builtin.declaration.contains("asm("), "{}", builtin.declaration);
        }
    }

    #[test]
    fn private_helpers_do_not_take_the_help_of_their_neighbours() {
        let helpers = "__advise __cache_preference __capture_host_function __library_work \
            __most_threads __read_digits __split";
        for builtin in builtins() {
            assert!(!helpers.split(' ').any(|name| name == builtin.name), "{}", builtin.name);
        }
    }
}
