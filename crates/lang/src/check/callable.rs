//! One overload of a function's name, as it was declared.

use std::cell::RefCell;
use std::rc::Rc;

use super::template::TemplateBinding;
use crate::ast::{
    self, BaseType, CONSTRUCTOR, CONVERSION, DESTRUCTOR, Declaration, FunctionDefinition, Ident,
    Keywords, Parameter,
};
use crate::ids::{ClassId, ScopeId};
use crate::intrinsic::Intrinsic;
use crate::ir::{FunctionId, Side};
use crate::types::{Signature, Type};

/// A later declaration that gives a function its body.
#[derive(Clone)]
pub struct LaterDefinition {
    /// The template arguments that this specialises for, or `None` for the general definition.
    pub bindings: Option<Vec<TemplateBinding>>,
    pub declaration: Rc<Declaration>,
}

/// One overload of a name.
pub struct Callable {
    pub name: Ident,
    pub side: Side,
    pub declaration: Rc<Declaration>,
    /// Which of the declaration's declarators this is.
    pub index: usize,
    pub scope: ScopeId,
    /// For a method, the class of `this`, a reference to which is the first parameter.
    pub class: Option<ClassId>,
    /// A template has no signature until its arguments are known.
    pub signature: Option<Rc<Signature>>,
    pub definitions: RefCell<Vec<LaterDefinition>>,
    /// The functions that have been made of this overload, by their template arguments.
    pub instances: RefCell<Vec<(Vec<TemplateBinding>, FunctionId)>>,
}

impl Callable {
    pub fn declarator(&self) -> &ast::InitDeclarator {
        &self.declaration.declarators[self.index]
    }

    /// The parameter list and what follows it.
    pub fn function_syntax(&self) -> Option<&ast::FunctionDeclarator> {
        self.declarator().declarator.function()
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.function_syntax().map_or(&[], |function| &function.parameters)
    }

    pub fn keywords(&self) -> Keywords {
        self.declaration.specifiers.keywords
    }

    pub fn intrinsic(&self) -> Option<Intrinsic> {
        Intrinsic::parse(self.declarator().intrinsic.as_ref()?)
    }

    /// Whether a built-in header declares this overload.
    pub fn is_builtin(&self) -> bool {
        self.name.span.is_builtin()
    }

    pub fn is_constructor(&self) -> bool {
        &*self.name.name == CONSTRUCTOR
    }

    pub fn is_destructor(&self) -> bool {
        &*self.name.name == DESTRUCTOR
    }

    /// Whether this is a method that leaves its object as it is.
    pub fn is_const(&self) -> bool {
        self.function_syntax().is_some_and(|function| function.is_const)
    }

    pub fn is_defaulted(&self) -> bool {
        matches!(self.declaration.definition.get(), Some(FunctionDefinition::Defaulted))
    }

    pub fn is_deleted(&self) -> bool {
        matches!(self.declaration.definition.get(), Some(FunctionDefinition::Deleted))
    }

    /// Whether only the body tells what this function returns.
    pub fn deduces_result(&self) -> bool {
        matches!(self.declaration.specifiers.base, BaseType::Auto)
            && self.function_syntax().is_some_and(|function| function.result.is_none())
    }

    /// The types of the parameters that a call writes out.
    pub fn written<'s>(&self, signature: &'s Signature) -> &'s [Type] {
        &signature.parameters[usize::from(self.class.is_some())..]
    }

    /// The type that the first written parameter takes, by value or by reference.
    pub fn first_operand_type(&self) -> Option<&Type> {
        let ty = self.written(self.signature.as_ref()?).first()?;
        Some(ty.referent().unwrap_or(ty))
    }

    /// Whether `later`, which has the same name and scope, declares this overload again.
    pub fn is_redeclared_by(&self, later: &Callable) -> bool {
        match (&self.signature, &later.signature) {
            // A static method does not say so again outside its class.
            (Some(old), Some(new)) if self.class.is_none() => old.parameters == later.written(new),
            (Some(old), Some(new)) => {
                old.parameters == new.parameters
                    && (&*later.name.name != CONVERSION || old.result == new.result)
            }
            (None, None) => !self.is_defined() && self.resembles(&later.declaration),
            _ => false,
        }
    }

    /// Whether a template's later declaration looks like this one.
    fn resembles(&self, other: &Declaration) -> bool {
        let Some(function) = other.declarators[0].declarator.function() else { return false };
        let depth = |parameter: &Parameter| parameter.ty.declarator.derived.len();
        self.declaration.template_parameters().len() == other.template_parameters().len()
            && function.parameters.iter().map(depth).eq(self.parameters().iter().map(depth))
    }

    pub fn is_defined(&self) -> bool {
        self.declaration.definition.get().is_some()
            || self.definitions.borrow().iter().any(|later| later.bindings.is_none())
    }
}

/// The side that a function's keywords name, if they name any. A `constexpr` function serves both
/// sides, as under `nvcc --expt-relaxed-constexpr`.
pub fn declared_side(keywords: Keywords) -> Option<Side> {
    match keywords {
        Keywords { global: true, .. } => Some(Side::Kernel),
        Keywords { device: true, host: true, .. } => Some(Side::Both),
        Keywords { device: true, .. } => Some(Side::Device),
        Keywords { is_constexpr: true, .. } => Some(Side::Both),
        Keywords { host: true, .. } => Some(Side::Host),
        _ => None,
    }
}
