//! Expressions: names and literals here, and the dispatch to everything else.

use std::rc::Rc;

use super::member::not_captured;
use super::{Checker, Nesting, Symbol, build};
use crate::ast::{self, ExprKind as Syntax, Ident, QualifiedName, TypeOrValue};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{Expr, ExprKind, Global, GlobalSpace, Side};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// The name of the global that holds the bytes of a string literal.
const STRING_LITERAL: &str = "a string literal";

impl Checker<'_> {
    /// Checks an expression. The result may be a place; see [`Checker::value`].
    pub(super) fn expression(&mut self, expr: &ast::Expr) -> Result<Expr> {
        self.deeper(Nesting::Syntax, expr.span, |checker| checker.expression_here(expr))
    }

    fn expression_here(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let span = expr.span;
        let count = |count: u64| Ok(build::constant(count, Scalar::ULong, span));
        match &expr.kind {
            Syntax::Number(scalar, bits) => Ok(build::constant(*bits, *scalar, span)),
            Syntax::Text(bytes) => Ok(self.text(bytes, span)),
            Syntax::Null => Ok(build::constant(0, TypeKind::Null, span)),
            Syntax::This => self.this_pointer(span),
            Syntax::Name(path) => self.name(path, span),
            Syntax::Unary(op, operand) => self.unary(*op, operand, span),
            Syntax::Binary(op, left, right) => self.binary(*op, left, right, span),
            Syntax::Assign(op, place, value) => self.assignment(*op, place, value, span),
            Syntax::Increment { op, postfix, place } => self.increment(*op, *postfix, place, span),
            Syntax::Conditional(parts) => self.conditional(parts, span),
            Syntax::Index(array, index) => self.index(array, index, span),
            Syntax::Member { object, name, through_pointer } => {
                self.member(object, name, *through_pointer, span)
            }
            Syntax::Call(callee, arguments) => self.call(callee, arguments, span),
            Syntax::Launch { kernel, configuration, arguments } => {
                self.launch(kernel, configuration, arguments, span)
            }
            Syntax::Cast(ty, operand) => self.written_cast(ty, std::slice::from_ref(operand), span),
            Syntax::StaticCast(ty, operand) => {
                let ty = self.type_name(ty)?;
                let value = self.operand(operand)?;
                self.note_static_cast(&value, &ty, span);
                self.cast(value, &ty, span)
            }
            Syntax::Construct(ty, arguments) => self.written_cast(ty, arguments, span),
            Syntax::List(_) => bail!(span, "a `{{…}}` list can only initialise something"),
            Syntax::Expand(..) => bail!(span, "`...` can only expand a pack in a list"),
            Syntax::SizeOf(operand) => match self.operand_type(operand, span)?.size() {
                Some(size) => count(size),
                None => bail!(span, "the size of this is not known at compile time"),
            },
            Syntax::AlignOf(operand) => count(self.operand_type(operand, span)?.alignment()),
            Syntax::PackSize(name) => {
                let elements = self.expand(std::slice::from_ref(name), span, |_| Ok(()))?;
                count(elements.len() as u64)
            }
            Syntax::Lambda(lambda) => self.lambda(lambda, span),
            Syntax::New(new) => self.new_object(new, span),
            Syntax::Delete { pointer, is_array } => self.delete(pointer, *is_array, span),
            Syntax::Throw(value) => self.throw(value.as_deref(), span),
        }
    }

    /// `(T)x`, `T(x, y)` or `T{x, y}`.
    fn written_cast(
        &mut self,
        ty: &ast::TypeName,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Expr> {
        let ty = self.type_name(ty)?;
        let mut arguments = self.arguments(arguments)?;
        if arguments.len() != 1 {
            return self.construct(&ty, arguments, span);
        }
        self.note_cast(&arguments[0], &ty, span);
        self.cast(arguments.remove(0), &ty, span)
    }

    /// The type that `sizeof` or `alignof` is asked about.
    fn operand_type(&mut self, operand: &TypeOrValue, span: Span) -> Result<Type> {
        let ty = match operand {
            TypeOrValue::Type(ty) => self.type_name(ty)?,
            TypeOrValue::Value(expr) => self.unevaluated(expr)?.ty,
        };
        let ty = ty.referent().cloned().unwrap_or(ty);
        self.complete(&ty, span)?;
        Ok(ty)
    }

    /// A string literal. `bytes` lacks the closing zero.
    fn text(&mut self, bytes: &[u8], span: Span) -> Expr {
        let array = TypeKind::Array(Rc::new(Scalar::Char.into()), Some(bytes.len() as u64 + 1));
        let ty = Type::from(array).qualified(true, false);
        self.add_literal(STRING_LITERAL.into(), ty, bytes.to_vec(), span)
    }

    pub(super) fn is_string_literal(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Global(id) => &*self.program.globals[*id].name == STRING_LITERAL,
            ExprKind::AddressOf(inner) => self.is_string_literal(inner),
            ExprKind::Conditional(parts) => {
                parts[1..].iter().all(|arm| self.is_string_literal(arm))
            }
            _ => false,
        }
    }

    fn name(&mut self, path: &QualifiedName, span: Span) -> Result<Expr> {
        if &*path.last.name.name == "__func__" {
            return Ok(self.text(self.body.name.clone().as_bytes(), span));
        }
        match self.resolve_path(path)? {
            Symbol::Functions(overloads) => self.function_pointer(path, &overloads),
            symbol => self.symbol_value(symbol, None, &path.last.name, span),
        }
    }

    fn member(
        &mut self,
        object: &ast::Expr,
        path: &QualifiedName,
        through_pointer: bool,
        span: Span,
    ) -> Result<Expr> {
        let object = self.object(object, through_pointer, span)?;
        match self.member_symbol(&object, path, span)? {
            Symbol::Functions(overloads) => self.function_pointer(path, &overloads),
            symbol => self.symbol_value(symbol, Some(object), &path.last.name, span),
        }
    }

    /// The value of a name that is no function's. `object` is what stands before its `.` or `->`.
    pub(super) fn symbol_value(
        &mut self,
        symbol: Symbol,
        object: Option<Expr>,
        name: &Ident,
        span: Span,
    ) -> Result<Expr> {
        if let Symbol::Value(variable) | Symbol::Local { place: variable, .. } = &symbol {
            self.note_variable_use(variable, name);
        }

        let expr = match symbol {
            Symbol::Member(member) => return self.member_value(&member, object, name, span),
            Symbol::Value(expr) => expr,
            Symbol::Local { body, place, .. } if body == self.body.id => place,
            Symbol::Local { place, constant: Some(bits), .. } => {
                build::constant(bits, place.ty.unqualified(), span)
            }
            Symbol::Local { place, .. } if self.body.unevaluated => {
                build::stand_in(&place.ty, span)
            }
            Symbol::Local { .. } => return Err(not_captured(name)),
            Symbol::Pack(_) => bail!(span, "`{}` is a pack, and needs `...` after it", name.name),
            Symbol::Broken => return Err(Error::ALREADY_REPORTED),
            _ => bail!(span, "`{}` is not a value", name.name),
        };

        if !self.body.unevaluated && !self.body.is_either {
            self.check_visible(name, &expr)?;
        }
        Ok(build::follow_reference(Expr { span, ..expr }))
    }

    /// Refuses a variable that belongs to the other side.
    fn check_visible(&self, name: &Ident, expr: &Expr) -> Result<()> {
        let on_host = self.body.side == Side::Host;
        match &expr.kind {
            // The only names whose values are aggregates are `threadIdx` and its like.
            ExprKind::Aggregate(_) if on_host => {
                bail!(name.span, "`{}` exists only in device code", name.name;
                    "mark this function `__global__` or `__device__`");
            }
            ExprKind::Global(id) => match &self.program.globals[*id] {
                Global { space: GlobalSpace::Host, constant: None, span, .. }
                    if self.on_device() && span.is_builtin() =>
                {
                    bail!(name.span, "`{}` is not available in device code", name.name;
                        "a kernel prints with `printf`");
                }
                Global { space: GlobalSpace::Host, constant: None, .. } if self.on_device() => {
                    bail!(name.span,
                        "`{}` is a host variable, which device code cannot see", name.name;
                        "pass it as an argument, or declare it `__device__` or `__managed__`");
                }
                Global { space: GlobalSpace::Shared | GlobalSpace::DynamicShared, .. }
                    if on_host =>
                {
                    bail!(name.span, "`{}` is `__shared__`, which host code cannot see", name.name);
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }
}
