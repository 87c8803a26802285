//! Type syntax to types.

use std::rc::Rc;

use super::template::pack_names;
use super::{Checker, Nesting, Symbol, build};
use crate::ast::{
    self, BaseType, Declaration, QualifiedName, Specifiers, TypeDerivation, TypeName,
};
use crate::diagnostic::{Error, ErrorCause, Result, bail};
use crate::ir::{Expr, ExprKind, Side};
use crate::nvcc::{Edit, Warning};
use crate::source::Span;
use crate::types::{Signature, Type, TypeKind};

/// The largest array or struct that can be declared.
pub const MAX_OBJECT_BYTES: u64 = 1 << 30;
/// How many pointers, arrays and structs may lie inside each other.
pub const MAX_TYPE_DEPTH: usize = 100;

impl Checker<'_> {
    pub(super) fn type_name(&mut self, name: &TypeName) -> Result<Type> {
        let base = self.base_type(&name.specifiers)?;
        self.derive(base, &name.declarator.derived, name.specifiers.span)
    }

    /// The type that a declaration's declarators start from. That of `auto` is still to be found.
    pub(super) fn declared_base(&mut self, declaration: &Declaration) -> Result<Type> {
        match &declaration.specifiers.base {
            BaseType::Auto => Ok(Type::VOID),
            BaseType::Record(record) if declaration.declarators.is_empty() => {
                self.record(record, true)
            }
            _ => self.base_type(&declaration.specifiers),
        }
    }

    fn base_type(&mut self, specifiers: &Specifiers) -> Result<Type> {
        let span = specifiers.span;
        let ty = self.deeper(Nesting::TypeName, span, |checker| match &specifiers.base {
            BaseType::Void => Ok(Type::VOID),
            BaseType::Scalar(scalar) => Ok((*scalar).into()),
            BaseType::Auto => bail!(span, "`auto` needs a variable with an initial value"),
            BaseType::Named(path) => checker.named_type(path),
            BaseType::Decltype(expr, is_bracketed) => checker.declared_type(expr, *is_bracketed),
            BaseType::Record(record) => checker.record(record, false),
            BaseType::Enum(enumeration) => checker.enumeration(enumeration, span),
        })?;
        if specifiers.keywords.lacks_typename
            && let BaseType::Named(path) = &specifiers.base
        {
            self.note_missing_typename(path);
        }
        Ok(ty.qualified(specifiers.keywords.is_const, specifiers.keywords.is_volatile))
    }

    fn note_missing_typename(&mut self, path: &QualifiedName) {
        let Some(first) = path.qualifiers.first() else { return };
        let warning = Warning::new(
            first.name.span.to(path.last.name.span),
            format!("whether `{}` is a type depends on a template parameter", path.last.name.name),
            "write `typename` before it",
        );
        let fix = (!path.from_root).then(|| Edit::before(first.name.span, "typename "));
        self.warn(warning.fixed_by(&first.name, Vec::from_iter(fix)));
    }

    pub(super) fn named_type(&mut self, path: &QualifiedName) -> Result<Type> {
        let name = &path.last.name;
        let ty = match self.resolve_path(path)? {
            Symbol::Type(ty) => ty,
            Symbol::Template(_) => {
                let message = format!("`{}` needs its arguments in `<…>`", name.name);
                let hint = "working them out from a constructor is not supported";
                let error = Error::new(name.span, message).hint(hint.to_string());
                return Err(error.because(ErrorCause::Unsupported));
            }
            _ if let Some(ty) = self.lookup_tag(&name.name) => ty,
            _ => bail!(name.span, "`{}` is not a type", name.name),
        };
        self.complete_if_possible(&ty, name.span)?;
        Ok(ty)
    }

    /// `decltype`: the type of a variable, or of an expression with a reference if it is a place.
    fn declared_type(&mut self, syntax: &ast::Expr, is_bracketed: bool) -> Result<Type> {
        let expr = self.unevaluated(syntax)?;
        let is_name = !is_bracketed
            && matches!(syntax.kind, ast::ExprKind::Name(_) | ast::ExprKind::Member { .. });
        Ok(match &expr.kind {
            ExprKind::Deref(pointer) if pointer.ty.referent().is_some() => pointer.ty.clone(),
            _ if expr.is_place() && !is_name => expr.ty.reference_to(false),
            _ => expr.ty,
        })
    }

    /// Checks an expression that never runs, such as that in `sizeof`.
    pub(super) fn unevaluated(&mut self, syntax: &ast::Expr) -> Result<Expr> {
        let outer = std::mem::replace(&mut self.body.unevaluated, true);
        let temporaries = self.body.temporaries.len();
        let expr = self.expression(syntax);
        self.body.temporaries.truncate(temporaries);
        self.body.unevaluated = outer;
        expr
    }

    /// Applies a declarator's pointers, arrays and parameter lists to a base type.
    pub(super) fn derive(
        &mut self,
        mut ty: Type,
        derived: &[TypeDerivation],
        span: Span,
    ) -> Result<Type> {
        for step in derived {
            ty = match step {
                TypeDerivation::Pointer { .. } | TypeDerivation::Array(_)
                    if ty.referent().is_some() =>
                {
                    bail!(span, "there are no pointers to, or arrays of, references")
                }
                TypeDerivation::Pointer { is_const, is_volatile } => {
                    ty.pointer_to().qualified(*is_const, *is_volatile)
                }
                TypeDerivation::Reference { .. } if ty.is_void() => {
                    bail!(span, "there are no references to `void`")
                }
                TypeDerivation::Reference { is_rvalue } => ty.reference_to(*is_rvalue),
                TypeDerivation::Array(length) => self.array(ty, length.as_ref(), span)?,
                TypeDerivation::Function(function) => {
                    let signature = self.function_type(ty, function, span)?;
                    TypeKind::Function(Rc::new(signature)).into()
                }
            };
            if ty.depth() > MAX_TYPE_DEPTH {
                bail!(span, "this type is nested too deeply");
            }
        }
        Ok(ty)
    }

    fn function_type(
        &mut self,
        mut result: Type,
        function: &ast::FunctionDeclarator,
        span: Span,
    ) -> Result<Signature> {
        let mut parameters = Vec::new();
        let mut names = Vec::new();
        for parameter in &function.parameters {
            let types = self.parameter_types(&parameter.ty)?;
            let stand_in = |ty: &Type| Symbol::Value(build::stand_in(ty, span));
            let symbol = match &types[..] {
                [only] if !parameter.ty.declarator.is_pack => stand_in(only),
                pack => Symbol::Pack(pack.iter().map(stand_in).collect()),
            };
            if let Some(name) = &parameter.ty.declarator.name {
                names.push((name.name.clone(), symbol));
            }
            parameters.extend(types.iter().map(Type::unqualified));
        }

        // A result after `->` may name the parameters, as in `decltype(a + b)`.
        if let Some(written) = &function.result {
            result = self.in_new_scope(|checker| {
                checker.innermost().symbols.extend(names);
                checker.type_name(written)
            })?;
        }
        if matches!(result.kind, TypeKind::Array(..) | TypeKind::Function(_)) {
            bail!(span, "a function cannot return `{result}`");
        }
        Ok(Signature { result: result.unqualified(), parameters, variadic: function.variadic })
    }

    /// The type of a parameter, or of each one in a pack.
    pub(super) fn parameter_types(&mut self, name: &TypeName) -> Result<Vec<Type>> {
        if !name.declarator.is_pack {
            return Ok(vec![self.parameter_type(name)?]);
        }
        self.expand(&pack_names(name), name.specifiers.span, |checker| checker.parameter_type(name))
    }

    fn parameter_type(&mut self, name: &TypeName) -> Result<Type> {
        let base = self.base_type(&name.specifiers)?;
        let span = name.specifiers.span;
        // The first length of an array parameter means nothing, so it need not be constant.
        if let [element @ .., TypeDerivation::Array(_)] = &name.declarator.derived[..] {
            return Ok(self.derive(base, element, span)?.pointer_to());
        }
        let ty = self.derive(base, &name.declarator.derived, span)?;
        match ty.kind {
            TypeKind::Array(..) | TypeKind::Function(_) => Ok(ty.decayed()),
            TypeKind::Void => bail!(span, "a parameter cannot be `void`"),
            _ => Ok(ty),
        }
    }

    fn array_length(&mut self, length: &ast::Expr) -> Result<i128> {
        if self.at_file_level() || self.body.side != Side::Host {
            return self.integer_constant(length);
        }
        // On the host nvcc needs no constant here, so there is nothing to warn of.
        let (value, _) = self.watching_for_run_time(|checker| checker.value(length));
        match self.folded(value?).integer() {
            Some(length) => Ok(length),
            None => self.integer_constant(length),
        }
    }

    fn array(&mut self, element: Type, length: Option<&ast::Expr>, span: Span) -> Result<Type> {
        self.complete(&element, span)?;
        let Some(element_size) = element.size() else {
            bail!(span, "an array cannot hold `{element}`, whose size is unknown");
        };

        let mut count = None;
        if let Some(length) = length {
            let value = self.array_length(length)?;
            if value <= 0 {
                bail!(length.span, "an array needs at least one element, not {value}");
            }
            if value * element_size as i128 > MAX_OBJECT_BYTES as i128 {
                bail!(length.span, "this array is larger than 1 GiB");
            }
            count = Some(value as u64);
        }

        let Type { is_const, is_volatile, .. } = element;
        Ok(Type { kind: TypeKind::Array(Rc::new(element), count), is_const, is_volatile })
    }
}
