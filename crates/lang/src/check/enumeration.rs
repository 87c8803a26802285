//! Enums.

use super::scope::ScopeKind;
use super::{Checker, Symbol, build};
use crate::ast::{self, Ident};
use crate::diagnostic::{Result, bail};
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

impl Checker<'_> {
    /// The type that `enum …` names or defines.
    pub(super) fn enumeration(&mut self, syntax: &ast::Enum, span: Span) -> Result<Type> {
        let name = syntax.name.as_ref().map_or("enum".into(), |name| name.name.clone());
        let Some(values) = &syntax.values else {
            let Some(ty) = self.lookup_tag(&name) else {
                bail!(span, "`enum {name}` is not defined");
            };
            return Ok(ty);
        };

        let scope = self.new_scope(self.scope, ScopeKind::Block);
        let numbers = self.in_scope(scope, |checker| checker.enumerator_numbers(values))?;
        let scalar = self.underlying_type(syntax, &numbers, span)?;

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

    /// Works out the enumerators. Later ones may use earlier ones, so each is declared as a `long`
    /// until the enum's type is settled.
    fn enumerator_numbers(&mut self, values: &[(Ident, Option<ast::Expr>)]) -> Result<Vec<i128>> {
        let mut numbers: Vec<i128> = Vec::new();
        for (name, value) in values {
            let number = match value {
                Some(value) => self.integer_constant(value)?,
                None => numbers.last().map_or(0, |last| last + 1),
            };
            self.declare(name, Symbol::Value(build::integer(number, Scalar::Long, name.span)))?;
            numbers.push(number);
        }
        Ok(numbers)
    }

    /// The integer type that an enum names, or else the first that holds all of its numbers.
    fn underlying_type(
        &mut self,
        syntax: &ast::Enum,
        numbers: &[i128],
        span: Span,
    ) -> Result<Scalar> {
        if let Some(underlying) = &syntax.underlying {
            return match self.type_name(underlying)?.arithmetic() {
                Some(scalar) if !scalar.is_float() => Ok(scalar),
                _ => bail!(span, "an enum must be based on an integer type"),
            };
        }

        let holds_all = |&scalar: &Scalar| {
            let holds =
                |&number: &i128| build::integer(number, scalar, span).integer() == Some(number);
            numbers.iter().all(holds)
        };
        let fitting = [Scalar::Int, Scalar::UInt, Scalar::Long].into_iter().find(holds_all);
        Ok(fitting.unwrap_or(Scalar::ULong))
    }
}
