//! Expressions: names, members and literals here, and the dispatch to everything else.

use std::rc::Rc;

use super::{Checker, Symbol, build, operator};
use crate::ast::{self, BinaryOp, ExprKind as Syntax, Ident, TypeOrValue};
use crate::diagnostic::{Error, Result, bail, did_you_mean};
use crate::ir::{Expr, ExprKind, Global, Initial, Side, Space};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

impl Checker<'_> {
    /// Checks an expression. The result may be a place; see [`Checker::value`].
    pub(super) fn expression(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let span = expr.span;
        match &expr.kind {
            Syntax::Number(scalar, bits) => Ok(build::constant(*bits, *scalar, span)),
            Syntax::Text(bytes) => Ok(self.text(bytes, span)),
            Syntax::Null => Ok(build::constant(0, TypeKind::Null, span)),
            Syntax::Name(name, arguments) => self.name(name, arguments.as_deref(), span),
            Syntax::Unary(op, operand) => self.unary(*op, operand, span),
            Syntax::Binary(op, left, right) => self.binary(*op, left, right, span),
            Syntax::Assign(None, place, value) => self.assignment(place, value, span),
            Syntax::Assign(Some(op), place, operand) => {
                let operand = self.value(operand)?;
                self.update(*op, place, operand, false, span)
            }
            Syntax::Increment { op, postfix, place } => {
                self.update(*op, place, build::constant(1, Scalar::Int, span), *postfix, span)
            }
            Syntax::Conditional(parts) => self.conditional(parts, span),
            Syntax::Index(array, index) => self.index(array, index, span),
            Syntax::Member { object, name, through_pointer } => {
                self.member(object, name, *through_pointer, span)
            }
            Syntax::Call(callee, arguments) => self.call(callee, arguments, span),
            Syntax::Launch { kernel, configuration, arguments } => {
                self.launch(kernel, configuration, arguments, span)
            }
            Syntax::Cast(ty, operand) => {
                let ty = self.type_name(ty)?;
                if let Syntax::List(_) = operand.kind {
                    return self.initial_value(operand, &ty);
                }
                let operand = self.expression(operand)?;
                self.cast(operand, &ty, span)
            }
            Syntax::Construct(ty, arguments) => {
                let ty = self.type_name(ty)?;
                self.construct(&ty, arguments, span)
            }
            Syntax::List(_) => bail!(span, "a `{{…}}` list can only initialise a variable"),
            Syntax::SizeOf(operand) => match self.operand_type(operand)?.size() {
                Some(size) => Ok(build::constant(size, Scalar::ULong, span)),
                None => bail!(span, "the size of this is not known at compile time"),
            },
            Syntax::AlignOf(operand) => {
                Ok(build::constant(self.operand_type(operand)?.alignment(), Scalar::ULong, span))
            }
        }
    }

    fn operand_type(&mut self, operand: &TypeOrValue) -> Result<Type> {
        match operand {
            TypeOrValue::Type(ty) => self.type_name(ty),
            TypeOrValue::Value(expr) => {
                let outer = std::mem::replace(&mut self.body.unevaluated, true);
                let expr = self.expression(expr);
                self.body.unevaluated = outer;
                Ok(expr?.ty)
            }
        }
    }

    fn text(&mut self, bytes: &[u8], span: Span) -> Expr {
        let element = Type::from(Scalar::Char);
        let ty = Type::from(TypeKind::Array(Rc::new(element), Some(bytes.len() as u64 + 1)));
        let initial = vec![(0, Initial::Bytes(bytes.to_vec()))];
        let (name, space) = ("a string literal".into(), Space::Literal);
        self.program.globals.push(Global {
            name,
            ty: ty.clone(),
            span,
            space,
            initial,
            constant: None,
        });
        Expr::new(ExprKind::Global(self.program.globals.len() - 1), ty, span)
    }

    fn name(
        &mut self,
        name: &Ident,
        arguments: Option<&[TypeOrValue]>,
        span: Span,
    ) -> Result<Expr> {
        if &*name.name == "__func__" {
            return Ok(self.text(self.body.name.clone().as_bytes(), span));
        }
        let expr = match self.lookup(name)? {
            Symbol::Value(expr) => Expr { span, ..expr },
            Symbol::Functions(overloads) => {
                return self.function_pointer(name, &overloads, arguments);
            }
            _ => bail!(span, "`{}` is a type, not a value", name.name),
        };
        if !self.body.unevaluated {
            self.check_visible(name, &expr)?;
        }
        Ok(if expr.ty.referent().is_some() { build::deref(expr, span) } else { expr })
    }

    /// Refuses a variable that belongs to the other side.
    fn check_visible(&self, name: &Ident, expr: &Expr) -> Result<()> {
        let on_host = self.body.side == Side::Host;
        match &expr.kind {
            ExprKind::Aggregate(_) if on_host => {
                bail!(name.span, "`{}` exists only in device code", name.name;
                    "mark this function `__global__` or `__device__`");
            }
            ExprKind::Global(id) => match &self.program.globals[*id] {
                Global { space: Space::Host, constant: None, .. } if self.on_device() => {
                    bail!(name.span, "`{}` is a host variable, which device code cannot see", name.name;
                        "pass it as an argument, or declare it `__device__` or `__managed__`");
                }
                Global { space: Space::Shared | Space::DynamicShared, .. } if on_host => {
                    bail!(name.span, "`{}` is `__shared__`, which host code cannot see", name.name);
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn index(&mut self, array: &ast::Expr, index: &ast::Expr, span: Span) -> Result<Expr> {
        let (array, index) = (self.value(array)?, self.value(index)?);
        if array.ty.pointee().is_none() && index.ty.pointee().is_none() {
            bail!(array.span, "expected an array or a pointer, found `{}`", array.ty);
        }
        if !index.ty.is_integer() && !array.ty.is_integer() {
            bail!(index.span, "an index must be an integer, not `{}`", index.ty);
        }
        operator::dereference(operator::binary(BinaryOp::Add, array, index, span)?, span)
    }

    fn member(
        &mut self,
        object: &ast::Expr,
        name: &Ident,
        through_pointer: bool,
        span: Span,
    ) -> Result<Expr> {
        let mut object = self.expression(object)?;
        if through_pointer {
            let pointer = self.read(object);
            if pointer.ty.layout().is_some() {
                bail!(span, "`{}` is not a pointer", pointer.ty; "use `.` in place of `->`");
            }
            let pointer_span = pointer.span;
            object = operator::dereference(pointer, pointer_span)?;
        }
        let Some(layout) = object.ty.layout() else {
            if matches!(&object.ty.kind, TypeKind::Record(_)) && !self.diagnostics.0.is_empty() {
                return Err(Error::ALREADY_REPORTED);
            }
            let is_pointer = object.ty.pointee().is_some_and(|target| target.layout().is_some());
            return Err(Error::new(span, format!("`{}` has no members", object.ty))
                .hint(is_pointer.then(|| "use `->` on a pointer".to_string())));
        };
        let Some(field) = layout.fields.iter().find(|field| field.name == name.name) else {
            let names = || layout.fields.iter().map(|field| &*field.name);
            let all = || {
                (names().count() <= 8)
                    .then(|| format!("it has {}", names().collect::<Vec<_>>().join(", ")))
            };
            let message = format!("`{}` has no member `{}`", object.ty.unqualified(), name.name);
            return Err(
                Error::new(name.span, message).hint(did_you_mean(&name.name, names()).or_else(all))
            );
        };
        if let ExprKind::Aggregate(axes) = &object.kind
            && axes.iter().all(|(_, axis)| matches!(axis.kind, ExprKind::Coordinate(..)))
            && let Some((_, axis)) = axes.iter().find(|(offset, _)| *offset == field.offset)
        {
            return Ok(Expr { span, ..axis.clone() });
        }
        let ty = field.ty.qualified(object.ty.is_const, object.ty.is_volatile);
        Ok(Expr::new(ExprKind::Field(object.into(), field.offset), ty, span))
    }
}
