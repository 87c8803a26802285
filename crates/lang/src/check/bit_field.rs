//! Bit-fields. Each is stored in the smallest aligned integer that holds its bits.
//!
//! Until the program is checked, reading one is an [`Intrinsic::BitField`] around that integer, by
//! which an assignment knows it.

use super::class::ClassPart;
use super::{Checker, build};
use crate::ast;
use crate::diagnostic::{Result, bail};
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind};
use crate::ops::Op;
use crate::source::Span;
use crate::types::{BitRange, Layout, Scalar, Type};

/// The integers that a bit-field may be stored in, smallest first.
const STORAGES: [Scalar; 4] = [Scalar::UChar, Scalar::UShort, Scalar::UInt, Scalar::ULong];

impl Checker<'_> {
    /// Makes room as GCC does: a field does not cross the edge of an object of its declared type.
    pub(super) fn add_bit_field(
        &mut self,
        layout: &mut Layout,
        member: ClassPart,
        width: &ast::Expr,
    ) -> Result<()> {
        let span = width.span;
        let Some(declared) = member.ty.arithmetic().filter(|scalar| !scalar.is_float()) else {
            bail!(span, "a bit-field is an integer, not `{}`", member.ty);
        };
        let unit = 8 * declared.size();
        let fewest = i128::from(!member.name.is_empty());
        let width = self.integer_constant(width)?;
        if !(fewest..=unit.into()).contains(&width) {
            bail!(span, "a bit-field of `{}` has 1 to {unit} bits", member.ty);
        }
        let width = width as u64;

        let fits_within = |start: u64, bits: u64| start % bits + width <= bits;
        let free = if layout.is_union { 0 } else { 8 * layout.size - layout.spare_bits };
        let start =
            if width > 0 && fits_within(free, unit) { free } else { free.next_multiple_of(unit) };
        layout.size = layout.size.max((start + width).div_ceil(8));
        layout.spare_bits = 8 * layout.size - (start + width);
        if member.name.is_empty() {
            return Ok(());
        }

        let fitting = STORAGES.into_iter().find(|storage| fits_within(start, 8 * storage.size()));
        let storage = fitting.unwrap_or(Scalar::ULong);
        let shift = start % (8 * storage.size());
        // An enum counts as unsigned, and what fits in an `int` is promoted to one.
        let is_plain = member.ty.kind == Type::from(declared).kind;
        let bits = BitRange {
            shift: shift as u8,
            width: width as u8,
            is_signed: is_plain && declared.is_signed(),
        };
        let value_type = if is_plain && width < 32 && declared.size() >= 4 {
            Scalar::Int.into()
        } else {
            member.ty.clone()
        };
        layout.alignment = layout.alignment.max(declared.size());
        let member = ClassPart {
            ty: storage.into(),
            offset: (start - shift) / 8,
            bits: Some((bits, value_type)),
            ..member
        };
        self.place_member(layout, member, span)
    }

    /// `field = value`, where `value` may be made from [`previous`].
    pub(super) fn assign_bits(
        &mut self,
        field: Expr,
        value: Expr,
        yields_previous: bool,
        span: Span,
    ) -> Result<Expr> {
        let Some((bits, storage)) = parts(&field) else { return Ok(field) };
        let place = self.assignable(storage.clone())?;
        let ty = place.ty.unqualified();
        let value = in_position(self.convert(value, &field.ty)?, bits);

        // The other fields may have no value yet, which must not spoil this one.
        let old = build::convert(Expr::new(ExprKind::Previous, ty.clone(), span), Scalar::ULong);
        let others = with_constant(Op::Keep64, old, !bits.mask());
        let merged = build::operation(Op::Or64, vec![others, value], Scalar::ULong, span);
        let value = self.convert(merged, &ty)?.into();
        let store =
            Expr::new(ExprKind::Assign { place: place.into(), value, yields_previous }, ty, span);
        Ok(read(store, &(bits, field.ty)))
    }

    /// A value in a list, as what it adds to each byte of its field's storage.
    pub(super) fn bytes_of_bits(&mut self, value: Expr, bits: BitRange) -> Vec<(u64, Expr)> {
        let span = value.span;
        let mut whole = in_position(value, bits);
        // The value is worked out for the first byte, and kept for the others.
        let kept = if whole.constant().is_some() {
            whole.clone()
        } else {
            let kept = self.new_temporary(Scalar::ULong.into(), span);
            whole = build::assign(kept.clone(), whole, span);
            kept
        };

        let first = u64::from(bits.shift / 8);
        let end = u64::from(bits.shift + bits.width).div_ceil(8);
        let mut bytes = Vec::new();
        for byte in first..end {
            let shifted = with_constant(Op::ShrU64, whole, 8 * byte);
            bytes.push((byte, build::convert(shifted, Scalar::UChar)));
            whole = kept.clone();
        }
        bytes
    }
}

/// The value of a bit-field, given the integer that stores it.
pub fn read(storage: Expr, (bits, ty): &(BitRange, Type)) -> Expr {
    let span = storage.span;
    build::intrinsic(Intrinsic::BitField(*bits), vec![storage], ty.unqualified(), span)
}

/// The bits and the storage of an expression that [`read`] has made.
fn parts(field: &Expr) -> Option<(BitRange, &Expr)> {
    let ExprKind::Intrinsic(Intrinsic::BitField(bits), storage) = &field.kind else { return None };
    Some((*bits, &storage[0]))
}

pub fn is_bit_field(expr: &Expr) -> bool {
    parts(expr).is_some()
}

/// What a bit-field holds before the assignment to it. Gives `None` for any other expression.
pub fn previous(field: &Expr) -> Option<Expr> {
    let (bits, storage) = parts(field)?;
    let old = Expr::new(ExprKind::Previous, storage.ty.unqualified(), field.span);
    Some(read(old, &(bits, field.ty.clone())))
}

/// Turns the reading of a bit-field into shifts, and leaves any other expression as it is.
pub fn spell_out(expr: &mut Expr) {
    let Some((bits, storage)) = parts(expr) else { return };
    let (scalar, up, down) = match storage.ty.size() {
        Some(8) if bits.is_signed => (Scalar::Long, Op::Shl64, Op::ShrI64),
        Some(8) => (Scalar::ULong, Op::Shl64, Op::ShrU64),
        _ if bits.is_signed => (Scalar::Int, Op::Shl32, Op::ShrI32),
        _ => (Scalar::UInt, Op::Shl32, Op::ShrU32),
    };

    let unused = 8 * scalar.size() - u64::from(bits.width);
    let storage = build::convert(storage.clone(), scalar);
    let at_top = with_constant(up, storage, unused - u64::from(bits.shift));
    let at_bottom = with_constant(down, at_top, unused);
    let value = build::convert(at_bottom, expr.ty.scalar().unwrap_or(scalar));
    *expr = build::retype(value, expr.ty.clone());
}

/// A value cut to the width of a field, and moved to its place.
fn in_position(value: Expr, bits: BitRange) -> Expr {
    let shifted = with_constant(Op::Shl64, build::convert(value, Scalar::ULong), bits.shift.into());
    with_constant(Op::And64, shifted, bits.mask())
}

/// `value op number`.
fn with_constant(op: Op, value: Expr, number: u64) -> Expr {
    let ty = value.ty.unqualified();
    let span = value.span;
    let is_wide = op.operand_rows()[1] == 2;
    let scalar = if is_wide { Scalar::ULong } else { Scalar::UInt };
    build::operation(op, vec![value, build::constant(number, scalar, span)], ty, span)
}
