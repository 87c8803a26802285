//! Makes one program of several `.cu` files.
//!
//! Each file is checked in a scope of its own. A function that one of them only declares then gets
//! a copy of another's definition, and an `extern` variable is the other's from the start.

use rustc_hash::FxHashMap;

use super::scope::ScopeKind;
use super::{Callable, Checker, Symbol};
use crate::ids::ScopeId;
use crate::ir::{FunctionId, GlobalId};
use crate::lexer::Name;
use crate::nvcc::Warning;
use crate::source::Span;
use crate::types::{Type, TypeKind};

/// What the `.cu` files of a program share.
#[derive(Default)]
pub struct Linkage {
    /// The outermost scope of each file so far.
    pub roots: Vec<ScopeId>,
    /// The variables that other files can name, and whether any file has defined each.
    variables: FxHashMap<Name, (GlobalId, bool)>,
}

impl Checker<'_> {
    pub(super) fn is_in_unnamed_namespace(&self, span: Span) -> bool {
        self.nvcc.unnamed_namespaces.iter().any(|namespace| namespace.overlaps(span))
    }

    /// The variable of an earlier file that this declaration stands for.
    pub(super) fn linked_variable(
        &self,
        name: &Name,
        ty: &Type,
        is_extern: bool,
    ) -> Option<GlobalId> {
        let &(id, is_defined) = self.linkage.variables.get(name)?;
        let is_alike = self.program.globals[id].ty.declare("") == ty.declare("");
        (is_alike && (is_extern || !is_defined)).then_some(id)
    }

    /// Lets later files name a variable that is not `static`.
    pub(super) fn export_variable(&mut self, id: GlobalId, span: Span, is_extern: bool) {
        if !span.is_builtin() && !self.is_in_unnamed_namespace(span) {
            let name = self.program.globals[id].name.clone();
            let (_, is_defined) = self.linkage.variables.entry(name).or_insert((id, false));
            *is_defined |= !is_extern;
        }
    }

    /// Gives each function that one file only declares the body that another file has for it.
    pub(super) fn link_functions(&mut self) {
        if self.linkage.roots.len() < 2 {
            return;
        }
        let functions = self.external_functions();
        let mut definitions: FxHashMap<&str, FunctionId> = FxHashMap::default();
        for (signature, id) in &functions {
            let function = &self.program.functions[*id];
            if function.body.is_none() {
                continue;
            }
            let first = *definitions.entry(signature).or_insert(*id);
            if first != *id && &*function.name == "main" {
                self.diagnostics.nvcc.warn(Warning::new(
                    function.span,
                    "an earlier file has a `main` too, and only that one runs",
                    "the .cu files are one program, so remove one `main`",
                ));
            }
        }

        for (signature, id) in &functions {
            if self.program.functions[*id].body.is_none()
                && let Some(&defined) = definitions.get(signature.as_str())
            {
                self.program.functions[*id] = self.program.functions[defined].clone();
                self.pending.remove(id);
            }
        }
    }

    /// The functions that other files can call, in the order of the files. Each file has its own
    /// copy of a class, so signatures are given as text.
    fn external_functions(&self) -> Vec<(String, FunctionId)> {
        let mut functions = Vec::new();
        for scope in &self.scopes[self.linkage.roots[0]..] {
            for symbol in scope.symbols.values() {
                let Symbol::Functions(overloads) = symbol else { continue };
                for callable in overloads.iter().filter(|callable| self.is_external(callable)) {
                    functions.extend(self.external_function(callable));
                }
            }
        }
        functions
    }

    fn is_external(&self, callable: &Callable) -> bool {
        let is_member = self.scopes[callable.scope].kind != ScopeKind::Namespace;
        let span = callable.name.span;
        (is_member || !callable.keywords().is_static)
            && !span.is_builtin()
            && !self.is_in_unnamed_namespace(span)
    }

    fn external_function(&self, callable: &Callable) -> Option<(String, FunctionId)> {
        let ty = Type::from(TypeKind::Function(callable.signature.clone()?));
        let &(_, id) = callable.instances.borrow().first()?;
        Some((ty.declare(&self.program.functions[id].name), id))
    }
}
