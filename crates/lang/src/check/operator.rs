//! Unary, binary, conditional and assignment operators.

use super::fit::FitRank;
use super::overload::{CallSite, Candidate};
use super::{Checker, Symbol, bit_field, build};
use crate::ast::{self, BinaryOp, UnaryOp};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{Expr, ExprKind, GlobalSpace};
use crate::ops::Op;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// What looking for an overloaded operator has led to.
pub enum OperatorLookup {
    /// The call of the overload.
    Overloaded(Expr),
    /// No overload fits, so the built-in operator gets the operands.
    BuiltIn { first: Expr, rest: Vec<Expr> },
}

impl Checker<'_> {
    /// Calls the overload of `op` that takes these operands, if there is one.
    pub(super) fn overloaded(
        &mut self,
        op: impl std::fmt::Display,
        first: Expr,
        rest: Vec<Expr>,
        span: Span,
    ) -> Result<OperatorLookup> {
        let operands = || [&first].into_iter().chain(&rest);
        let has_class = operands().any(|operand| operand.ty.class().is_some());
        if !has_class && !operands().any(|operand| is_enum(&operand.ty)) {
            return Ok(OperatorLookup::BuiltIn { first, rest });
        }

        self.complete(&first.ty, span)?;
        let name = format!("operator{op}");
        let methods =
            first.ty.class().and_then(|class| self.find_in(self.classes[class].scope, &name));
        let mut overloads = Vec::new();
        for symbol in [methods, self.find_outside_classes(self.scope, &name)] {
            if let Some(Symbol::Functions(functions)) = symbol {
                overloads.extend(functions);
            }
        }
        let mut call = CallSite { is_operator: true, ..CallSite::method(first, &name, rest, span) };
        self.add_associated(&mut overloads, &call);

        let mut viable = self.viable_candidates(&overloads, &call);
        if !has_class {
            viable.retain(is_operator_on_enums);
        }
        if viable.is_empty()
            && let Some(first) = call.object.take()
        {
            return Ok(OperatorLookup::BuiltIn { first, rest: call.arguments });
        }
        let chosen = self.best_candidate(viable, &call)?;
        self.invoke(chosen, call).map(OperatorLookup::Overloaded)
    }

    /// Applies an overloaded operator with two operands, or else `built_in`.
    fn with_two_operands(
        &mut self,
        op: impl std::fmt::Display,
        operands: [&ast::Expr; 2],
        span: Span,
        built_in: impl FnOnce(&mut Self, Expr, Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        let left = self.expression(operands[0])?;
        let right = self.operand(operands[1])?;
        match self.overloaded(op, left, vec![right], span)? {
            OperatorLookup::Overloaded(call) => Ok(call),
            OperatorLookup::BuiltIn { first, mut rest } => built_in(self, first, rest.remove(0)),
        }
    }

    pub(super) fn index(
        &mut self,
        array: &ast::Expr,
        index: &ast::Expr,
        span: Span,
    ) -> Result<Expr> {
        self.with_two_operands("[]", [array, index], span, |checker, array, index| {
            let array = checker.read_as_scalar(array)?;
            let index = checker.read_as_scalar(index)?;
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
            OperatorLookup::Overloaded(call) => return Ok(call),
            OperatorLookup::BuiltIn { first, .. } => first,
        };
        match op {
            UnaryOp::Not => Ok(build::not(self.read_as_bool(operand)?, span)),
            UnaryOp::Deref => dereference(self.read_as_scalar(operand)?, span),
            UnaryOp::AddressOf => self.written_address(operand, span),
            UnaryOp::Plus | UnaryOp::Minus | UnaryOp::Complement => {
                self.unary_arithmetic(op, operand, span)
            }
        }
    }

    /// `&operand`.
    fn written_address(&mut self, operand: Expr, span: Span) -> Result<Expr> {
        if let ExprKind::Function(_) = operand.kind {
            Ok(operand)
        } else if operand.has_address() {
            Ok(Expr { span, ..self.address_of(operand) })
        } else if let Some(address) = self.chosen_operand(&operand) {
            Ok(address)
        } else {
            bail!(span, "this value has no address"; "store it in a variable first")
        }
    }

    /// `+operand`, `-operand` or `~operand`.
    fn unary_arithmetic(&mut self, op: UnaryOp, operand: Expr, span: Span) -> Result<Expr> {
        let value = self.read_as_scalar(operand)?;
        let Some(scalar) = value.ty.arithmetic().map(Scalar::promoted) else {
            bail!(span, "expected a number, found `{}`", value.ty);
        };
        let value = build::convert(value, scalar);
        match op {
            UnaryOp::Plus => Ok(build::copied(value)),
            UnaryOp::Minus if scalar.is_float() => Ok(Expr { span, ..build::negated(value) }),
            UnaryOp::Minus => binary(BinaryOp::Sub, build::constant(0, scalar, span), value, span),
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
        self.with_two_operands(op, [left, right], span, |checker, left, right| match op {
            BinaryOp::And | BinaryOp::Or => checker.logical(op, left, right, span),
            BinaryOp::Comma => Ok(checker.comma(left, right, span)),
            _ => {
                let left = checker.read_as_scalar(left)?;
                let right = checker.read_as_scalar(right)?;
                checker.note_comparison(&left.ty, &right.ty, span);
                let left = checker.towards_base(left, &right.ty);
                let right = checker.towards_base(right, &left.ty);
                binary(op, left, right, span)
            }
        })
    }

    /// `left && right` or `left || right`.
    fn logical(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let left = self.read_as_bool(left)?;
        let right = self.read_as_bool(right)?;
        let truth = |value: bool| build::constant(value.into(), Scalar::Bool, span);
        Ok(match op {
            BinaryOp::Or => build::conditional(left, truth(true), right, span),
            _ => build::conditional(left, right, truth(false), span),
        })
    }

    /// `first, second`. An object on the right stays the same object.
    fn comma(&mut self, first: Expr, second: Expr, span: Span) -> Expr {
        let first = self.discard(first);
        if second.ty.class().is_some() && second.has_address() {
            build::deref(build::sequence(first, self.address_of(second)), span)
        } else {
            Expr { span, ..build::sequence(first, self.read(second)) }
        }
    }

    pub(super) fn conditional(&mut self, parts: &[ast::Expr; 3], span: Span) -> Result<Expr> {
        let [condition, then_syntax, otherwise_syntax] = parts;
        let condition = self.condition(condition)?;
        let then = self.expression(then_syntax)?;
        let otherwise = self.expression(otherwise_syntax)?;
        let mut then = self.read(then);
        let mut otherwise = self.read(otherwise);

        // A `throw` has the type of the other arm.
        if matches!(then_syntax.kind, ast::ExprKind::Throw(_)) {
            then = build::sequence(then, build::zero(&otherwise.ty, span));
        } else if matches!(otherwise_syntax.kind, ast::ExprKind::Throw(_)) {
            otherwise = build::sequence(otherwise, build::zero(&then.ty, span));
        }

        // Between two variables of one type, the result is one of them and no copy.
        if then.ty.kind == otherwise.ty.kind
            && (then.ty.class().is_some() || then.ty.is_volatile == otherwise.ty.is_volatile)
            && then.is_lvalue()
            && otherwise.is_lvalue()
        {
            then.ty = then.ty.qualified(otherwise.ty.is_const, otherwise.ty.is_volatile);
            otherwise.ty = then.ty.clone();
            return Ok(build::conditional(condition, then, otherwise, span));
        }
        if then.ty.is_void() && otherwise.ty.is_void() {
            return Ok(build::conditional(condition, then, otherwise, span));
        }

        let ty = self.common_type(&then, &otherwise);
        let then = self.convert(then, &ty)?;
        let otherwise = self.convert(otherwise, &ty)?;
        let result = build::conditional(condition, then, otherwise, span);
        Ok(if result.is_place() { result } else { Expr { ty, ..result } })
    }

    /// The type that both arms of a `?:` are converted to.
    fn common_type(&mut self, then: &Expr, otherwise: &Expr) -> Type {
        if let Some(first) = then.ty.arithmetic()
            && let Some(second) = otherwise.ty.arithmetic()
            && then.ty.kind != otherwise.ty.kind
        {
            return first.common(second).into();
        }
        let keeps_const = self.is_string_literal(otherwise) && then.ty.pointee().is_some();
        if !keeps_const && self.fit(otherwise, &then.ty.unqualified()).is_some() {
            then.ty.unqualified()
        } else {
            otherwise.ty.unqualified()
        }
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        place: &ast::Expr,
        value: &ast::Expr,
        span: Span,
    ) -> Result<Expr> {
        if let Some(op) = op {
            let update = |checker: &mut Self, place, operand| {
                let operand = checker.read_as_scalar(operand)?;
                checker.update(op, place, operand, false, span)
            };
            return self.with_two_operands(format_args!("{op}="), [place, value], span, update);
        }

        let place = self.expression(place)?;
        let value = self.operand(value)?;
        if place.ty.class().is_some() {
            return self.assign_object(place, value, span);
        } else if bit_field::is_bit_field(&place) {
            return self.assign_bits(place, value, false, span);
        }
        let place = self.assignable(place)?;
        let value = self.convert(value, &place.ty.unqualified())?;

        // The right side comes first, which shows in `a[i++] = i`.
        if let Some(id) = value.local()
            && place.has_assignment()
            && place.any(&|inner| inner.local() == Some(id))
        {
            let kept = self.new_temporary(value.ty.unqualified(), span);
            let keep = build::assign(kept.clone(), value, span);
            return Ok(build::sequence(keep, build::assign(place, kept, span)));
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
        let place = self.expression(place)?;
        let one = build::constant(1, Scalar::Int, span);
        // An overload of the postfix form is told apart by an extra `int`.
        let extra = if is_postfix { vec![one.clone()] } else { Vec::new() };
        match self.overloaded(format_args!("{op}{op}"), place, extra, span)? {
            OperatorLookup::Overloaded(call) => Ok(call),
            OperatorLookup::BuiltIn { first, .. } => self.update(op, first, one, is_postfix, span),
        }
    }

    /// `place op= operand`, and `++` and `--`.
    fn update(
        &mut self,
        op: BinaryOp,
        place: Expr,
        mut operand: Expr,
        yields_previous: bool,
        span: Span,
    ) -> Result<Expr> {
        if let Some(previous) = bit_field::previous(&place) {
            let value = binary(op, previous, operand, span)?;
            return self.assign_bits(place, value, yields_previous, span);
        }
        let place = self.assignable(place)?;
        let ty = place.ty.unqualified();

        // The right side comes first, which shows if either has effects and the place is computed.
        let mut first = None;
        if matches!(place.outermost_object().kind, ExprKind::Deref(_))
            && operand.ty.scalar().is_some()
            && operand.constant().is_none()
            && (place.has_effects() || operand.has_effects())
        {
            let kept = self.new_temporary(operand.ty.unqualified(), operand.span);
            first = Some(build::assign(kept.clone(), operand, span));
            operand = kept;
        }

        let previous = Expr::new(ExprKind::Previous, ty.clone(), place.span);
        let value = self.convert(binary(op, previous, operand, span)?, &ty)?;
        let kind = ExprKind::Assign { place: place.into(), value: value.into(), yields_previous };
        let update = Expr::new(kind, ty, span);
        Ok(match first {
            Some(first) => build::sequence(first, update),
            None => update,
        })
    }

    /// Checks that something can be assigned to, and gives it as a place.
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
            ExprKind::Global(id) if self.program.globals[id].space == GlobalSpace::Constant => {
                bail!(place.span, "`__constant__` memory cannot be assigned to";
                    "set it from the host with `cudaMemcpyToSymbol`");
            }
            _ => {}
        }
        Ok(place)
    }
}

fn is_enum(ty: &Type) -> bool {
    matches!(ty.kind, TypeKind::Enum(..))
}

/// Whether an overload may serve operands among which there is no class. It must take an enum, and
/// need no constructor to do so.
fn is_operator_on_enums(candidate: &Candidate) -> bool {
    candidate.fits.iter().all(|fit| fit.rank != FitRank::Custom)
        && candidate.signature.parameters.iter().any(|ty| is_enum(ty.referent().unwrap_or(ty)))
}

/// `*pointer`.
pub fn dereference(pointer: Expr, span: Span) -> Result<Expr> {
    match pointer.ty.pointee() {
        None => bail!(pointer.span, "expected a pointer or an array, found `{}`", pointer.ty),
        Some(target) if target.is_void() => {
            bail!(span, "a `void *` points to no particular type";
                "cast it first, as in `(int *)`");
        }
        Some(_) => Ok(build::deref(pointer, span)),
    }
}

/// Applies an arithmetic, bitwise or comparison operator to two values.
pub fn binary(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
    let left_type = left.ty.unqualified();
    let right_type = right.ty.unqualified();
    let is_left_pointer = left_type.pointee().is_some();
    let is_right_pointer = right_type.pointee().is_some();
    let is_address = |expr: &Expr| {
        matches!(expr.ty.kind, TypeKind::Pointer(_) | TypeKind::Null) || expr.integer() == Some(0)
    };
    let apply = |left, left_as, right, right_as| {
        build::arithmetic(op, build::convert(left, left_as), build::convert(right, right_as), span)
    };

    let result = match (op, left_type.arithmetic().zip(right_type.arithmetic())) {
        (BinaryOp::Shl | BinaryOp::Shr, Some((shifted, count))) if !count.is_float() => {
            apply(left, shifted.promoted(), right, Scalar::UInt)
        }
        (_, Some((first, second))) => {
            let common = first.common(second);
            apply(left, common, right, common)
        }
        (BinaryOp::Add | BinaryOp::Sub, _) if is_left_pointer && right_type.is_integer() => {
            let sign = if op == BinaryOp::Sub { -1 } else { 1 };
            Some(offset(left, right, sign, span)?)
        }
        (BinaryOp::Add, _) if left_type.is_integer() && is_right_pointer => {
            Some(offset(right, left, 1, span)?)
        }
        (BinaryOp::Sub, _) if is_left_pointer && is_right_pointer => {
            let size = build::constant(element_size(&left)?, Scalar::Long, span);
            let bytes = build::operation(Op::Sub64, vec![left, right], Scalar::Long, span);
            build::arithmetic(BinaryOp::Div, bytes, size, span)
        }
        _ if op.is_comparison() && is_address(&left) && is_address(&right) => {
            apply(left, Scalar::ULong, right, Scalar::ULong)
        }
        _ => None,
    };
    result.ok_or_else(|| wrong_operands(op, &left_type, &right_type, span))
}

fn wrong_operands(op: BinaryOp, left: &Type, right: &Type, span: Span) -> Error {
    let on_numbers = left.arithmetic().is_some() && right.arithmetic().is_some();
    let on_function = left.pointee().is_some_and(|ty| matches!(ty.kind, TypeKind::Function(_)));
    let hint = match op {
        BinaryOp::Rem if on_numbers => Some("use `fmodf` for floats"),
        BinaryOp::Shl | BinaryOp::Lt if on_function => Some(crate::parser::LAUNCH_BRACKETS),
        _ => None,
    };
    Error::new(span, format!("`{op}` cannot be used on `{left}` and `{right}`"))
        .hint(hint.map(String::from))
}

fn element_size(pointer: &Expr) -> Result<u64> {
    match pointer.ty.pointee().and_then(Type::size) {
        Some(size) => Ok(size.max(1)),
        None => bail!(pointer.span, "the size of what `{}` points to is unknown", pointer.ty),
    }
}

/// `pointer + index`, or with a `sign` of -1, `pointer - index`.
fn offset(pointer: Expr, index: Expr, sign: i64, span: Span) -> Result<Expr> {
    let scale = sign * element_size(&pointer)? as i64;
    let ty = pointer.ty.unqualified();
    let kind = ExprKind::Offset { pointer: pointer.into(), index: index.into(), scale };
    Ok(Expr::new(kind, ty, span))
}
