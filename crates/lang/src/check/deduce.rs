//! Works out a template's arguments by laying the types as written over the types that are given.
//!
//! What does not fit is passed over, and fails once the arguments are put in.

use super::Checker;
use super::template::{TemplateBinding, pack_names};
use crate::ast::{
    self, BaseType, Ident, Parameter, Specifiers, TemplateParameter, TypeDerivation, TypeName,
    TypeOrValue,
};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, ExprKind};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// The arguments of a template, as far as they are known.
pub struct Deduction<'t> {
    pub parameters: &'t [TemplateParameter],
    /// The argument of each parameter, once it is known.
    pub found: Vec<Option<TemplateBinding>>,
    /// How many arguments were written out, and so are not worked out.
    explicit: usize,
    span: Span,
}

impl<'t> Deduction<'t> {
    pub fn new(
        parameters: &'t [TemplateParameter],
        given: Vec<TemplateBinding>,
        name: &Ident,
    ) -> Result<Self> {
        let explicit = given.len();
        let mut given = given.into_iter().peekable();
        let mut found = Vec::new();
        for parameter in parameters {
            found.push(if parameter.is_pack && given.peek().is_some() {
                Some(TemplateBinding::Pack(given.by_ref().collect()))
            } else {
                given.next()
            });
        }
        if given.next().is_some() {
            bail!(name.span, "`{}` takes {} template arguments", name.name, parameters.len());
        }
        Ok(Self { parameters, found, explicit, span: name.span })
    }

    /// The index of the parameter that a path names, unless its argument was written out.
    fn index(&self, path: &ast::QualifiedName) -> Option<usize> {
        let name = path.plain()?;
        let index = self.parameters.iter().position(|parameter| parameter.name.name == *name);
        index.filter(|&index| index >= self.explicit)
    }

    /// Records the argument for the parameter that a path names, if it names one.
    fn settle(&mut self, path: &ast::QualifiedName, binding: TemplateBinding) -> Result<()> {
        let Some(index) = self.index(path) else { return Ok(()) };
        match (self.found[index].get_or_insert_with(|| binding.clone()), &binding) {
            (TemplateBinding::Value(known, _), TemplateBinding::Value(value, _))
                if known == value =>
            {
                Ok(())
            }
            (known, _) if *known == binding => Ok(()),
            (known, _) => bail!(
                self.span,
                "`{}` would have to be both `{known}` and `{binding}`",
                path.last.name.name
            ),
        }
    }

    fn settle_value(&mut self, pattern: &ast::Expr, binding: TemplateBinding) -> Result<()> {
        if let ast::ExprKind::Name(path) = &pattern.kind {
            self.settle(path, binding)
        } else {
            Ok(())
        }
    }

    /// Matches a pattern with `...` against each of `given`, and makes a pack of what that finds.
    fn match_pack<T>(
        &mut self,
        pattern: &TypeName,
        given: &[T],
        mut match_one: impl FnMut(&mut Self, &TypeName, &T) -> Result<()>,
    ) -> Result<()> {
        let names = pack_names(pattern);
        let is_named = |parameter: &TemplateParameter| {
            parameter.is_pack && names.iter().any(|name| name.name == parameter.name.name)
        };
        let index = self.parameters.iter().position(is_named);
        let Some(index) = index.filter(|&index| index >= self.explicit) else { return Ok(()) };

        let mut elements = Vec::new();
        for argument in given {
            self.found[index] = None;
            match_one(self, pattern, argument)?;
            elements.extend(self.found[index].take());
        }
        self.found[index] = Some(TemplateBinding::Pack(elements));
        Ok(())
    }

    /// Matches each of a function's parameters against what is given for it.
    fn match_in_order<T>(
        &mut self,
        parameters: &[Parameter],
        given: &[T],
        mut match_one: impl FnMut(&mut Self, &TypeName, &T) -> Result<()>,
    ) -> Result<()> {
        for (index, Parameter { ty, .. }) in parameters.iter().enumerate().take(given.len()) {
            if ty.declarator.is_pack {
                self.match_pack(ty, &given[index..], &mut match_one)?;
            } else {
                match_one(self, ty, &given[index])?;
            }
        }
        Ok(())
    }
}

impl Checker<'_> {
    pub(super) fn match_call(
        &self,
        deduction: &mut Deduction,
        parameters: &[Parameter],
        arguments: &[&Expr],
    ) -> Result<()> {
        deduction.match_in_order(parameters, arguments, |deduction, pattern, argument| {
            self.match_argument(deduction, pattern, argument)
        })
    }

    pub(super) fn match_parameters(
        &self,
        deduction: &mut Deduction,
        parameters: &[Parameter],
        types: &[Type],
    ) -> Result<()> {
        deduction.match_in_order(parameters, types, |deduction, pattern, ty| {
            self.match_type(deduction, &pattern.specifiers, &pattern.declarator.derived, ty)
        })
    }

    fn match_argument(
        &self,
        deduction: &mut Deduction,
        pattern: &TypeName,
        argument: &Expr,
    ) -> Result<()> {
        let specifiers = &pattern.specifiers;
        if let TypeKind::List(_) = argument.ty.kind
            && let ExprKind::Aggregate(elements) = &argument.kind
        {
            if let BaseType::Named(path) = &specifiers.base
                && &*path.last.name.name == "initializer_list"
                && let Some([TypeOrValue::Type(element_pattern)]) = path.last.arguments.as_deref()
            {
                for (_, element) in elements {
                    self.match_argument(deduction, element_pattern, element)?;
                }
            }
            return Ok(());
        }

        let derived = &pattern.declarator.derived[..];
        let is_plain_name =
            matches!(&specifiers.base, BaseType::Named(path) if path.plain().is_some());
        let (derived, ty) = match derived {
            // `T &&` takes a variable as a reference, and any other value as it is.
            [TypeDerivation::Reference { is_rvalue: true }]
                if argument.is_lvalue() && is_plain_name =>
            {
                (&[][..], argument.ty.clone().reference_to(false))
            }
            [inner @ .., TypeDerivation::Reference { .. }] => (inner, argument.ty.clone()),
            [inner @ .., TypeDerivation::Array(_)]
                if let Some(element) = argument.ty.decayed().pointee() =>
            {
                (inner, element.clone())
            }
            [.., TypeDerivation::Function(_)] if let Some(function) = argument.ty.pointee() => {
                (derived, function.clone())
            }
            _ => (derived, argument.ty.decayed()),
        };
        self.match_type(deduction, specifiers, derived, &ty)
    }

    fn match_type(
        &self,
        deduction: &mut Deduction,
        specifiers: &Specifiers,
        derived: &[TypeDerivation],
        mut ty: &Type,
    ) -> Result<()> {
        for step in derived.iter().rev() {
            ty = match (step, &ty.kind) {
                (TypeDerivation::Pointer { .. }, TypeKind::Pointer(inner))
                | (TypeDerivation::Reference { .. }, TypeKind::Reference(inner, _)) => inner,
                (TypeDerivation::Array(pattern), TypeKind::Array(inner, length)) => {
                    if let Some(pattern) = pattern
                        && let Some(length) = *length
                    {
                        let length = TemplateBinding::Value(length.into(), Scalar::ULong.into());
                        deduction.settle_value(pattern, length)?;
                    }
                    inner
                }
                (TypeDerivation::Function(pattern), TypeKind::Function(signature)) => {
                    self.match_parameters(deduction, &pattern.parameters, &signature.parameters)?;
                    &signature.result
                }
                _ => return Ok(()),
            };
        }

        let BaseType::Named(path) = &specifiers.base else { return Ok(()) };
        let Some(pattern) = &path.last.arguments else {
            let keywords = specifiers.keywords;
            let bare = ty.without(keywords.is_const, keywords.is_volatile);
            return deduction.settle(path, TemplateBinding::Type(bare));
        };

        // A pattern such as `Base<T>` also fits a class that derives from an instance of it.
        let lineage = ty.class().map(|class| self.lineage(class)).unwrap_or_default();
        let mut instances =
            lineage.iter().filter_map(|&class| self.classes[class].instance_of.as_ref());
        match instances.find(|(template, _)| template.name.name == path.last.name.name) {
            Some((_, bindings)) => {
                self.match_arguments(deduction, pattern, &TemplateBinding::flatten(bindings))
            }
            None => Ok(()),
        }
    }

    /// Matches the arguments in a pattern's `<…>` against those of an instance.
    pub(super) fn match_arguments(
        &self,
        deduction: &mut Deduction,
        patterns: &[TypeOrValue],
        given: &[TemplateBinding],
    ) -> Result<()> {
        let match_one = |deduction: &mut Deduction,
                         pattern: &TypeName,
                         binding: &TemplateBinding| match binding {
            TemplateBinding::Type(ty) => {
                self.match_type(deduction, &pattern.specifiers, &pattern.declarator.derived, ty)
            }
            _ => Ok(()),
        };
        for (index, pattern) in patterns.iter().enumerate().take(given.len()) {
            match pattern {
                TypeOrValue::Type(ty) if ty.declarator.is_pack => {
                    deduction.match_pack(ty, &given[index..], match_one)?
                }
                TypeOrValue::Type(ty) => match_one(deduction, ty, &given[index])?,
                TypeOrValue::Value(value) => deduction.settle_value(value, given[index].clone())?,
            }
        }
        Ok(())
    }

    /// What `auto`, with a declarator's `derived`, is for a value.
    pub(super) fn deduce_auto(
        &mut self,
        specifiers: &Specifiers,
        derived: &[TypeDerivation],
        value: &Expr,
    ) -> Result<Type> {
        let keywords = specifiers.keywords;
        let span = value.span;
        let ty = match (&value.ty.kind, &value.kind) {
            (TypeKind::List(_), ExprKind::Aggregate(elements))
                if let Some((_, first)) = elements.first() =>
            {
                self.initializer_list_of(first.ty.decayed(), span)?
            }
            (TypeKind::List(_), _) => bail!(span, "an empty list has no type for `auto`"),
            _ => value.ty.clone(),
        };

        let mut base = match derived {
            [TypeDerivation::Reference { is_rvalue: true }] if value.is_lvalue() => {
                ty.reference_to(false)
            }
            [.., TypeDerivation::Reference { .. }] => ty,
            _ => ty.decayed(),
        };
        for _ in derived.iter().filter(|step| matches!(step, TypeDerivation::Pointer { .. })) {
            let Some(target) = base.pointee() else {
                bail!(span, "`auto *` needs a pointer, not `{base}`")
            };
            base = target.clone();
        }
        self.derive(base.qualified(keywords.is_const, keywords.is_volatile), derived, span)
    }
}
