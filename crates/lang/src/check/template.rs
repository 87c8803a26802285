//! Function templates: working out their arguments, and remembering their instances.

use std::fmt;
use std::rc::Rc;

use super::{Callable, Checker, Symbol, build};
use crate::ast::{BaseType, Declaration, Derived, TypeName, TypeOrValue};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, FunctionId};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// Stops a template that keeps asking for new instances of itself.
const MAX_INSTANCES: usize = 256;

/// One argument of a template.
#[derive(Clone, PartialEq)]
pub enum Binding {
    Type(Type),
    Value(i128, Scalar),
}

impl Binding {
    pub fn symbol(&self) -> Symbol {
        match self {
            Self::Type(ty) => Symbol::Type(ty.clone()),
            Self::Value(value, scalar) => {
                Symbol::Value(build::integer(*value, *scalar, Span::default()))
            }
        }
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Type(ty) => ty.fmt(f),
            Self::Value(value, _) => value.fmt(f),
        }
    }
}

pub struct Template {
    /// The declaration with the body, which may come after the first one.
    pub definition: Rc<Declaration>,
    instances: Vec<(Vec<Binding>, FunctionId)>,
}

impl Template {
    pub fn new(declaration: &Rc<Declaration>) -> Self {
        Self { definition: declaration.clone(), instances: Vec::new() }
    }

    /// Finds the instance for these arguments, or notes that `new` is about to be it.
    pub fn instance(
        &mut self,
        bindings: &[Binding],
        new: FunctionId,
        span: Span,
    ) -> Result<Option<FunctionId>> {
        if let Some((_, id)) = self.instances.iter().find(|(known, _)| known == bindings) {
            return Ok(Some(*id));
        }
        if self.instances.len() == MAX_INSTANCES {
            bail!(span, "this template has more than {MAX_INSTANCES} instances");
        }
        self.instances.push((bindings.to_vec(), new));
        Ok(None)
    }
}

impl Checker<'_> {
    pub(super) fn binding(&mut self, argument: &TypeOrValue) -> Result<Binding> {
        Ok(match argument {
            TypeOrValue::Type(ty) => Binding::Type(self.type_name(ty)?),
            TypeOrValue::Value(value) => {
                Binding::Value(self.integer_constant(value)?, Scalar::Long)
            }
        })
    }

    /// Completes the `explicit` arguments of a template from those of a call, then from defaults.
    pub(super) fn deduce(
        &mut self,
        callable: &Callable,
        explicit: &[Binding],
        arguments: &[Expr],
        span: Span,
    ) -> Result<Vec<Binding>> {
        let parameters = callable.declaration.template.as_deref().unwrap_or_default();
        if explicit.len() > parameters.len() {
            bail!(span, "`{}` takes {} template arguments", callable.name.name, parameters.len());
        }
        let mut bindings = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let name = &parameter.name.name;
            let uses = callable.parameters().iter().zip(arguments);
            let mut deduced =
                uses.filter_map(|(it, argument)| match_type(&it.ty, name, &argument.ty));
            let binding = match (explicit.get(index), deduced.next(), &parameter.default) {
                (Some(binding), ..) => binding.clone(),
                (_, Some(ty), _) => match deduced.find(|other| *other != ty) {
                    Some(other) => {
                        bail!(span, "`{name}` would have to be both `{ty}` and `{other}`")
                    }
                    None => Binding::Type(ty),
                },
                (.., Some(default)) => {
                    self.at_declaration(callable, &bindings, |checker| checker.binding(default))?
                }
                _ => bail!(span, "`{name}` cannot be worked out from this call";
                    "give it in angle brackets: `{}<…>`", callable.name.name),
            };
            let value_type = parameter.value_type.as_ref().map(|ty| {
                self.at_declaration(callable, &bindings, |checker| checker.type_name(ty))
            });
            bindings.push(match (binding, value_type.transpose()?.map(|ty| ty.arithmetic())) {
                (binding @ Binding::Type(_), None) => binding,
                (Binding::Value(value, _), Some(Some(scalar))) if !scalar.is_float() => {
                    Binding::Value(value, scalar)
                }
                _ => bail!(span, "this is the wrong kind of argument for `{name}`"),
            });
        }
        Ok(bindings)
    }
}

/// The type that `name` must be for a parameter written as `pattern` to take an `argument`.
fn match_type(pattern: &TypeName, name: &str, argument: &Type) -> Option<Type> {
    if !matches!(&pattern.specifiers.base, BaseType::Named(base) if &*base.name == name) {
        return None;
    }
    let (derived, mut ty) = match &pattern.declarator.derived[..] {
        [inner @ .., Derived::Reference] => (inner, argument.clone()),
        all => (all, argument.decayed()),
    };
    for _ in derived {
        let (TypeKind::Pointer(inner) | TypeKind::Array(inner, _)) = &ty.kind else { return None };
        ty = (**inner).clone();
    }
    let keywords = pattern.specifiers.keywords;
    ty.is_const &= !keywords.is_const;
    ty.is_volatile &= !keywords.is_volatile;
    Some(ty)
}
