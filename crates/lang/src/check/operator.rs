//! Unary, binary, conditional and assignment operators.

use super::conversion::Rank;
use super::overload::Call;
use super::{Checker, Symbol, bit_field, build};
use crate::ast::{self, BinaryOp, UnaryOp};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{Expr, ExprKind, Space};
use crate::ops::Op;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// The call of an overloaded operator, or else the operands back.
type Overloaded = std::result::Result<Expr, (Expr, Vec<Expr>)>;

impl Checker<'_> {
    pub(super) fn overloaded(
        &mut self,
        op: impl std::fmt::Display,
        first: Expr,
        rest: Vec<Expr>,
        span: Span,
    ) -> Result<Overloaded> {
        let any = |test: fn(&TypeKind) -> bool| {
            [&first].into_iter().chain(&rest).any(|it| test(&it.ty.kind))
        };
        let has_class = any(|kind| matches!(kind, TypeKind::Record(_)));
        if !has_class && !any(|kind| matches!(kind, TypeKind::Enum(..))) {
            return Ok(Err((first, rest)));
        }
        self.complete(&first.ty, span)?;
        let name = format!("operator{op}");
        let methods =
            first.ty.class().and_then(|class| self.find_in(self.classes[class].scope, &name));
        let functions =
            |symbol| if let Some(Symbol::Functions(all)) = symbol { all } else { Vec::new() };
        let mut overloads = [methods, self.find(self.scope, &name, true)].map(functions).concat();
        let mut call =
            Call { object: Some(first), is_operator: true, ..Call::new(&name, rest, span) };
        self.add_associated(&mut overloads, &call);
        let mut viable = self.viable(&overloads, &call);
        viable.retain(|it| {
            has_class
                || it.fits.iter().all(|fit| fit.rank != Rank::Custom)
                    && it
                        .signature
                        .parameters
                        .iter()
                        .any(|it| matches!(it.referent().unwrap_or(it).kind, TypeKind::Enum(..)))
        });
        match call.object.take_if(|_| viable.is_empty()) {
            Some(first) => Ok(Err((first, call.arguments))),
            None => self.invoke(self.best(viable, &call)?, call).map(Ok),
        }
    }

    /// Applies an overloaded operator with two operands, or else `built_in`.
    fn with_two(
        &mut self,
        op: impl std::fmt::Display,
        operands: [&ast::Expr; 2],
        span: Span,
        built_in: impl FnOnce(&mut Self, Expr, Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        let (left, right) = (self.expression(operands[0])?, self.operand(operands[1])?);
        match self.overloaded(op, left, vec![right], span)? {
            Ok(call) => Ok(call),
            Err((left, mut rest)) => built_in(self, left, rest.remove(0)),
        }
    }

    pub(super) fn index(
        &mut self,
        array: &ast::Expr,
        index: &ast::Expr,
        span: Span,
    ) -> Result<Expr> {
        self.with_two("[]", [array, index], span, |checker, array, index| {
            let (array, index) = (checker.number(array)?, checker.number(index)?);
            if array.ty.pointee().is_none() && index.ty.pointee().is_none() {
                bail!(array.span, "expected an array or a pointer, found `{}`", array.ty);
            }
            if !index.ty.is_integer() && !array.ty.is_integer() {
                bail!(index.span, "an index must be an integer, not `{}`", index.ty);
            }
            checker.note_implicit_conversion(&index, &Scalar::Long.into());
            dereference(binary(BinaryOp::Add, array, index, span)?, span)
        })
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: &ast::Expr, span: Span) -> Result<Expr> {
        let operand = self.expression(operand)?;
        let operand = match self.overloaded(op, operand, Vec::new(), span)? {
            Ok(call) => return Ok(call),
            Err((operand, _)) => operand,
        };
        let value = match (op, &operand.kind) {
            (UnaryOp::Not, _) => return Ok(build::not(self.truth(operand)?, span)),
            (UnaryOp::Deref, _) => return dereference(self.number(operand)?, span),
            (UnaryOp::AddressOf, ExprKind::Function(_)) => return Ok(operand),
            (UnaryOp::AddressOf, _) if operand.has_address() => {
                return Ok(Expr { span, ..self.address_of(operand) });
            }
            (UnaryOp::AddressOf, _) => {
                if let Some(address) = self.chosen_operand(&operand) {
                    return Ok(address);
                }
                bail!(span, "this value has no address"; "store it in a variable first")
            }
            _ => self.number(operand)?,
        };
        let Some(scalar) = value.ty.arithmetic().map(Scalar::promoted) else {
            bail!(span, "expected a number, found `{}`", value.ty);
        };
        let value = build::convert(value, scalar);
        match (op, scalar) {
            (UnaryOp::Plus, _) => Ok(build::copied(value)),
            (UnaryOp::Minus, _) if scalar.is_float() => Ok(Expr { span, ..build::negated(value) }),
            (UnaryOp::Minus, _) => {
                binary(BinaryOp::Sub, build::constant(0, scalar, span), value, span)
            }
            _ if scalar.is_float() => bail!(span, "`~` needs an integer, not `{scalar}`"),
            _ => binary(BinaryOp::BitXor, value, build::integer(-1, scalar, span), span),
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> Result<Expr> {
        match op {
            BinaryOp::And | BinaryOp::Or => {
                self.with_two(op, [left, right], span, |checker, left, right| {
                    let (left, right) = (checker.truth(left)?, checker.truth(right)?);
                    let decided = build::constant((op == BinaryOp::Or) as u64, Scalar::Bool, span);
                    let (then, otherwise) =
                        if op == BinaryOp::Or { (decided, right) } else { (right, decided) };
                    Ok(build::conditional(left, then, otherwise, span))
                })
            }
            BinaryOp::Comma => self.with_two(op, [left, right], span, |checker, first, second| {
                let first = checker.discard(first);
                Ok(match second.ty.class().is_some() && second.has_address() {
                    true => build::deref(build::sequence(first, checker.address_of(second)), span),
                    false => Expr { span, ..build::sequence(first, checker.read(second)) },
                })
            }),
            _ => self.with_two(op, [left, right], span, |checker, left, right| {
                let (left, right) = (checker.number(left)?, checker.number(right)?);
                checker.note_comparison(&left.ty, &right.ty, span);
                let left = checker.towards_base(left, &right.ty);
                let right = checker.towards_base(right, &left.ty);
                binary(op, left, right, span)
            }),
        }
    }

    pub(super) fn conditional(&mut self, parts: &[ast::Expr; 3], span: Span) -> Result<Expr> {
        let condition = self.condition(&parts[0])?;
        let (then, otherwise) = (self.expression(&parts[1])?, self.expression(&parts[2])?);
        let (mut then, mut otherwise) = (self.read(then), self.read(otherwise));
        // A `throw` has the type of the other arm.
        if matches!(parts[1].kind, ast::ExprKind::Throw(_)) {
            then = build::sequence(then, build::zero(&otherwise.ty, span));
        } else if matches!(parts[2].kind, ast::ExprKind::Throw(_)) {
            otherwise = build::sequence(otherwise, build::zero(&then.ty, span));
        }
        // Between two variables of one type, the result is one of them and no copy.
        if then.ty.kind == otherwise.ty.kind
            && (then.ty.class().is_some() || then.ty.is_volatile == otherwise.ty.is_volatile)
            && then.is_lvalue()
            && otherwise.is_lvalue()
        {
            let ty = then.ty.qualified(otherwise.ty.is_const, otherwise.ty.is_volatile);
            return Ok(build::conditional(
                condition,
                Expr { ty: ty.clone(), ..then },
                Expr { ty, ..otherwise },
                span,
            ));
        }
        let ty: Type = match (then.ty.arithmetic(), otherwise.ty.arithmetic()) {
            _ if then.ty.is_void() && otherwise.ty.is_void() => {
                return Ok(build::conditional(condition, then, otherwise, span));
            }
            (Some(a), Some(b)) if then.ty.kind != otherwise.ty.kind => a.common(b).into(),
            _ if self.is_string_literal(&otherwise) && then.ty.pointee().is_some() => {
                otherwise.ty.unqualified()
            }
            _ if self.fit(&otherwise, &then.ty.unqualified()).is_some() => then.ty.unqualified(),
            _ => otherwise.ty.unqualified(),
        };
        let (then, otherwise) = (self.convert(then, &ty)?, self.convert(otherwise, &ty)?);
        let result = build::conditional(condition, then, otherwise, span);
        Ok(if result.is_place() { result } else { Expr { ty, ..result } })
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        place: &ast::Expr,
        value: &ast::Expr,
        span: Span,
    ) -> Result<Expr> {
        if let Some(op) = op {
            return self.with_two(
                format_args!("{op}="),
                [place, value],
                span,
                |checker, place, operand| {
                    let operand = checker.number(operand)?;
                    checker.update(op, place, operand, false, span)
                },
            );
        }
        let (place, value) = (self.expression(place)?, self.operand(value)?);
        if place.ty.class().is_some() {
            return self.assign_object(place, value, span);
        } else if bit_field::is_bit_field(&place) {
            return self.assign_bits(place, value, false, span);
        }
        let place = self.assignable(place)?;
        let value = self.convert(value, &place.ty.unqualified())?;
        // The right side comes first, which shows in `a[i++] = i`.
        let assigns = place.any(&|it| matches!(it.kind, ExprKind::Assign { .. }));
        if let Some(id) = value.local().filter(|_| assigns)
            && place.any(&|it| it.local() == Some(id))
        {
            let kept = self.new_local("".into(), value.ty.unqualified(), span);
            return Ok(build::sequence(
                build::assign(kept.clone(), value, span),
                build::assign(place, kept, span),
            ));
        }
        Ok(build::assign(place, value, span))
    }

    pub(super) fn increment(
        &mut self,
        op: BinaryOp,
        is_postfix: bool,
        place: &ast::Expr,
        span: Span,
    ) -> Result<Expr> {
        let (place, one) = (self.expression(place)?, build::constant(1, Scalar::Int, span));
        let mark = is_postfix.then(|| one.clone()).into_iter().collect();
        match self.overloaded(format_args!("{op}{op}"), place, mark, span)? {
            Ok(call) => Ok(call),
            Err((place, _)) => self.update(op, place, one, is_postfix, span),
        }
    }

    /// `place op= operand`, and `++` and `--`.
    fn update(
        &mut self,
        op: BinaryOp,
        place: Expr,
        operand: Expr,
        yields_previous: bool,
        span: Span,
    ) -> Result<Expr> {
        if let Some(previous) = bit_field::previous(&place) {
            return self.assign_bits(
                place,
                binary(op, previous, operand, span)?,
                yields_previous,
                span,
            );
        }
        let place = self.assignable(place)?;
        let ty = place.ty.unqualified();
        // The right side comes first, which shows if either has effects and the place is computed.
        let (operand, first) = if matches!(place.outermost_object().kind, ExprKind::Deref(_))
            && operand.ty.scalar().is_some()
            && operand.constant().is_none()
            && (place.has_effects() || operand.has_effects())
        {
            let kept = self.new_local("".into(), operand.ty.unqualified(), operand.span);
            (kept.clone(), Some(build::assign(kept, operand, span)))
        } else {
            (operand, None)
        };
        let previous = Expr::new(ExprKind::Previous, ty.clone(), place.span);
        let value = self.convert(binary(op, previous, operand, span)?, &ty)?;
        let kind = ExprKind::Assign { place: place.into(), value: value.into(), yields_previous };
        let update = Expr::new(kind, ty.clone(), span);
        Ok(match first {
            Some(first) => Expr::new(ExprKind::Sequence(first.into(), update.into()), ty, span),
            None => update,
        })
    }

    pub(super) fn assignable(&mut self, mut place: Expr) -> Result<Expr> {
        let span = place.span;
        if !place.has_address() {
            bail!(place.span, "this is a value, not a variable that can be assigned to");
        }
        if !place.is_place() {
            place = build::deref(self.address_of(place), span);
        }
        if place.ty.is_const {
            bail!(place.span, "this is `const` and cannot be changed");
        }
        if matches!(place.ty.kind, TypeKind::Array(..) | TypeKind::Function(_)) {
            bail!(place.span, "an array cannot be assigned to"; "copy its elements one by one");
        }
        match place.outermost_object().kind {
            ExprKind::Local(id) => self.body.locals[id].reassigned = true,
            ExprKind::Global(id) if self.program.globals[id].space == Space::Constant => {
                bail!(place.span, "`__constant__` memory cannot be assigned to";
                    "set it from the host with `cudaMemcpyToSymbol`");
            }
            _ => {}
        }
        Ok(place)
    }
}

pub fn dereference(pointer: Expr, span: Span) -> Result<Expr> {
    match pointer.ty.pointee() {
        None => bail!(pointer.span, "expected a pointer or an array, found `{}`", pointer.ty),
        Some(target) if target.is_void() => {
            bail!(span, "a `void *` points to no particular type"; "cast it first, as in `(int *)`");
        }
        Some(_) => Ok(build::deref(pointer, span)),
    }
}

/// Applies an arithmetic, bitwise or comparison operator to two values.
pub fn binary(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
    let (left_type, right_type) = (left.ty.unqualified(), right.ty.unqualified());
    let is_address = |expr: &Expr| {
        matches!(expr.ty.kind, TypeKind::Pointer(_) | TypeKind::Null) || expr.integer() == Some(0)
    };
    let result = match (op, left_type.arithmetic(), right_type.arithmetic()) {
        (BinaryOp::Shl | BinaryOp::Shr, Some(a), Some(b)) if !b.is_float() => build::arithmetic(
            op,
            build::convert(left, a.promoted()),
            build::convert(right, Scalar::UInt),
            span,
        ),
        (_, Some(a), Some(b)) => {
            let common = a.common(b);
            build::arithmetic(op, build::convert(left, common), build::convert(right, common), span)
        }
        (BinaryOp::Add | BinaryOp::Sub, ..)
            if left_type.pointee().is_some() && right_type.is_integer() =>
        {
            Some(offset(left, right, if op == BinaryOp::Sub { -1 } else { 1 }, span)?)
        }
        (BinaryOp::Add, ..) if left_type.is_integer() && right_type.pointee().is_some() => {
            Some(offset(right, left, 1, span)?)
        }
        (BinaryOp::Sub, ..) if left_type.pointee().is_some() && right_type.pointee().is_some() => {
            let size = build::constant(element_size(&left)?, Scalar::Long, span);
            let bytes = build::operation(Op::Sub64, vec![left, right], Scalar::Long, span);
            build::arithmetic(BinaryOp::Div, bytes, size, span)
        }
        _ if op.is_comparison() && is_address(&left) && is_address(&right) => build::arithmetic(
            op,
            build::convert(left, Scalar::ULong),
            build::convert(right, Scalar::ULong),
            span,
        ),
        _ => None,
    };
    result.ok_or_else(|| {
        let on_numbers = left_type.arithmetic().is_some() && right_type.arithmetic().is_some();
        let on_function =
            left_type.pointee().is_some_and(|it| matches!(it.kind, TypeKind::Function(_)));
        let hint = match op {
            BinaryOp::Rem if on_numbers => Some("use `fmodf` for floats"),
            BinaryOp::Shl | BinaryOp::Lt if on_function => Some(crate::parser::LAUNCH_BRACKETS),
            _ => None,
        };
        Error::new(span, format!("`{op}` cannot be used on `{left_type}` and `{right_type}`"))
            .hint(hint.map(String::from))
    })
}

fn element_size(pointer: &Expr) -> Result<u64> {
    match pointer.ty.pointee().and_then(Type::size) {
        Some(size) => Ok(size.max(1)),
        None => bail!(pointer.span, "the size of what `{}` points to is unknown", pointer.ty),
    }
}

fn offset(pointer: Expr, index: Expr, sign: i64, span: Span) -> Result<Expr> {
    let (scale, ty) = (sign * element_size(&pointer)? as i64, pointer.ty.unqualified());
    Ok(Expr::new(
        ExprKind::Offset { pointer: pointer.into(), index: index.into(), scale },
        ty,
        span,
    ))
}
