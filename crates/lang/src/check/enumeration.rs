//! Enums.

use super::scope::ScopeKind;
use super::{Checker, Symbol, build};
use crate::ast;
use crate::diagnostic::{Result, bail};
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

impl Checker<'_> {
    pub(super) fn enumeration(&mut self, syntax: &ast::Enum, span: Span) -> Result<Type> {
        let name = syntax.name.as_ref().map_or("enum".into(), |name| name.name.clone());
        let Some(values) = &syntax.values else {
            return self
                .lookup_tag(&name)
                .map_or_else(|| bail!(span, "`enum {name}` is not defined"), Ok);
        };
        let scope = self.new_scope(self.scope, ScopeKind::Block);
        // Later values may use earlier ones, whose type is settled only at the end.
        let numbers = self.in_scope(scope, |checker| {
            let mut numbers: Vec<i128> = Vec::new();
            for (name, value) in values {
                let next = numbers.last().map_or(0, |last| last + 1);
                let number = value.as_ref().map_or(Ok(next), |it| checker.integer_constant(it))?;
                checker.declare(
                    name,
                    Symbol::Value(build::integer(number, Scalar::Long, name.span)),
                )?;
                numbers.push(number);
            }
            Result::Ok(numbers)
        })?;
        let holds = |scalar: &Scalar| {
            numbers.iter().all(|&n| build::integer(n, *scalar, span).integer() == Some(n))
        };
        let scalar = match &syntax.underlying {
            Some(underlying) => match self.type_name(underlying)?.arithmetic() {
                Some(scalar) if !scalar.is_float() => scalar,
                _ => bail!(span, "an enum must be based on an integer type"),
            },
            None => [Scalar::Int, Scalar::UInt, Scalar::Long]
                .into_iter()
                .find(holds)
                .unwrap_or(Scalar::ULong),
        };
        let full = Name::from(format!("{}{name}", self.innermost().prefix));
        let ty = Type::from(TypeKind::Enum(full.clone(), scalar));
        self.scopes[scope].prefix = format!("{full}::").into();
        self.nvcc.is_scoped_enum.insert(full.clone(), syntax.is_scoped);
        self.enumerations.insert(full, scope);
        self.innermost().tags.insert(name, ty.clone());
        for ((name, _), number) in values.iter().zip(numbers) {
            let value = build::retype(build::integer(number, scalar, name.span), ty.clone());
            self.scopes[scope].symbols.insert(name.name.clone(), Symbol::Value(value.clone()));
            if !syntax.is_scoped {
                self.note_global_name(name);
                self.declare(name, Symbol::Value(value))?;
            }
        }
        Ok(ty)
    }
}
