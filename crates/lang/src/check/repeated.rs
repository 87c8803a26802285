//! Declarations that only repeat one of the built-in headers', such as `double cos(double);`,
//! `extern int optind;` or `struct float4;`.
//!
//! A program may reuse a built-in name for something of its own, so such a declaration stands for
//! the builtin only if no file goes on to define that name.

use rustc_hash::FxHashSet;

use super::scope::add_overloads;
use super::{Checker, Symbol};
use crate::ast::{BaseType, Declaration, Ident, InitDeclarator, RecordSpecifier, StmtKind};
use crate::diagnostic::Result;
use crate::lexer::Name;
use crate::parser::ParsedUnit;
use crate::types::{Type, TypeKind};

/// The functions, variables and classes that a program defines outside every namespace.
pub fn defined_names(units: &[ParsedUnit]) -> FxHashSet<Name> {
    let mut names = FxHashSet::default();
    for item in units.iter().flat_map(|unit| &unit.items) {
        let StmtKind::Declaration(declaration) = &item.kind else { continue };
        if let BaseType::Record(record) = &declaration.specifiers.base
            && let Some(segment) = &record.name
            && record.members.is_some()
        {
            names.insert(segment.name.name.clone());
        }
        for init in &declaration.declarators {
            if let Some(name) = &init.declarator.name
                && init.declarator.qualifiers.is_empty()
                && !is_defined_elsewhere(declaration, init)
            {
                names.insert(name.name.clone());
            }
        }
    }
    names
}

/// Whether this is a prototype, or an `extern` variable without a value.
fn is_defined_elsewhere(declaration: &Declaration, init: &InitDeclarator) -> bool {
    let keywords = declaration.specifiers.keywords;
    if init.declarator.function().is_some() {
        declaration.definition.get().is_none()
    } else {
        keywords.is_extern && !keywords.shared && init.initializer.is_none()
    }
}

impl Checker<'_> {
    /// Whether a name that is being declared belongs to the file's scope, and is never defined.
    fn may_repeat_builtin(&self, name: &Ident) -> bool {
        !name.span.is_builtin()
            && self.home_of_externals() == self.root
            && !self.defined_names.contains(&name.name)
    }

    /// The built-in class that `struct name;` declares again.
    pub(super) fn repeated_class(&mut self, syntax: &RecordSpecifier) -> Option<Type> {
        let name = &syntax.name.as_ref()?.name;
        if syntax.members.is_some() || !self.at_file_level() || !self.may_repeat_builtin(name) {
            return None;
        }
        self.declare_postponed(&name.name);
        self.scopes[self.builtins].tags.get(&name.name).cloned()
    }

    /// Declares the built-in function or variable that a declarator repeats, if there is one.
    pub(super) fn declare_repeated(
        &mut self,
        declaration: &Declaration,
        init: &InitDeclarator,
        name: &Ident,
        base: &Type,
    ) -> Result<bool> {
        if !is_defined_elsewhere(declaration, init)
            || declaration.template.is_some()
            || !init.declarator.qualifiers.is_empty()
            || !self.may_repeat_builtin(name)
        {
            return Ok(false);
        }
        self.declare_postponed(&name.name);
        let Some(builtin) = self.builtins().get(&name.name).cloned() else { return Ok(false) };

        // `base` is not worked out for a function, which is left to find its own result.
        let is_function = init.declarator.function().is_some();
        let base = if is_function { self.declared_base(declaration)? } else { base.clone() };
        let ty = self.derive(base, &init.declarator.derived, name.span)?;
        let repeated = match (builtin, &ty.kind) {
            (Symbol::Functions(mut overloads), TypeKind::Function(signature)) => {
                overloads.retain(|overload| overload.signature.as_ref() == Some(signature));
                if overloads.is_empty() {
                    return Ok(false);
                }
                Symbol::Functions(overloads)
            }
            (Symbol::Value(variable), _) if variable.ty == ty => Symbol::Value(variable),
            _ => return Ok(false),
        };

        // As a name of the file's own, it needs no `#include`.
        let symbols = &mut self.scopes[self.root].symbols;
        let known = symbols.entry(name.name.clone()).or_insert_with(|| repeated.clone());
        if let (Symbol::Functions(overloads), Symbol::Functions(more)) = (known, &repeated) {
            add_overloads(overloads, more);
        }
        Ok(true)
    }
}
