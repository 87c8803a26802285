//! Gives each side its own arithmetic: the GPU fuses multiplications with additions, and the host
//! shifts and converts as an x86 does. A function for both sides gets a copy for the GPU.

use rustc_hash::FxHashMap;

use crate::check::bit_field;
use crate::contraction;
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind, FunctionId, GlobalSpace, InitialPart, Program, Side};
use crate::ops::Op;
use crate::types::Scalar;

/// Rewrites each function for the side that runs it. `first_copy` is from [`copy_for_device`].
pub fn specialize(program: &mut Program, first_copy: FunctionId) {
    for (id, function) in program.functions.iter_mut_enumerated() {
        let is_on_device = id >= first_copy || matches!(function.side, Side::Device | Side::Kernel);
        if let Some(body) = &mut function.body {
            body.rewrite_expressions(&mut |expr| {
                keep_own_arm(expr, is_on_device);
                bit_field::spell_out(expr);
            });
        }
        match &mut function.body {
            // Builtins such as `__fmul_rn` mean each operation as it is written.
            _ if function.span.is_builtin() => {}
            Some(_) if is_on_device => contraction::fuse(function),
            Some(body) => body.rewrite_expressions(&mut as_on_x86),
            None => {}
        }
    }
}

/// Copies the functions of both sides that the GPU can reach, and makes it use the copies.
/// The copies come after all other functions, and the result is the id of the first.
pub fn copy_for_device(program: &mut Program) -> FunctionId {
    let first_copy = program.functions.next_key();
    let mut on_device = program.functions_of(Side::Kernel);
    on_device.extend(program.functions_of(Side::Device));
    let mut roots = on_device.clone();
    roots.extend(pointers_on_device(program).map(|id| *id));

    let mut copies = FxHashMap::default();
    for id in program.reachable(roots) {
        if program.functions[id].side == Side::Both {
            let copy = program.functions.push_and_get_key(program.functions[id].clone());
            copies.insert(id, copy);
            on_device.push(copy);
        }
    }
    let redirect = |id: &mut FunctionId| *id = copies.get(id).copied().unwrap_or(*id);
    for id in pointers_on_device(program) {
        redirect(id);
    }
    for id in on_device {
        let Some(body) = &mut program.functions[id].body else { continue };
        body.rewrite_expressions(&mut |expr| {
            if let ExprKind::Function(id) = &mut expr.kind {
                redirect(id);
            }
        });
    }
    first_copy
}

/// The functions that the GPU's variables point to at the start.
fn pointers_on_device(program: &mut Program) -> impl Iterator<Item = &mut FunctionId> {
    let globals = program.globals.iter_mut();
    let on_device =
        globals.filter(|global| !matches!(global.space, GlobalSpace::Host | GlobalSpace::Literal));
    on_device.flat_map(|global| &mut global.initial).filter_map(|(_, initial)| match initial {
        InitialPart::Function(id) => Some(id),
        _ => None,
    })
}

/// Replaces `__is_on_gpu() ? a : b`, of whose arms only one can run on each side.
fn keep_own_arm(expr: &mut Expr, is_on_device: bool) {
    if let ExprKind::Conditional(parts) = &expr.kind
        && matches!(parts[0].kind, ExprKind::Intrinsic(Intrinsic::IsOnGpu, _))
    {
        *expr = parts[if is_on_device { 1 } else { 2 }].clone();
    }
}

/// Makes a shift or a conversion of a float do what it does on the host's processor.
fn as_on_x86(expr: &mut Expr) {
    use Op::*;
    let ExprKind::Op(op, operands) = &mut expr.kind else { return };
    match *op {
        Shl32 | ShrI32 | ShrU32 => wrap_count(&mut operands[1], 31),
        Shl64 | ShrI64 | ShrU64 => wrap_count(&mut operands[1], 63),
        _ => {}
    }

    // The host converts every float as a `double`.
    if matches!(op, F32ToI32 | F32ToU32 | F32ToI64 | F32ToU64) {
        apply(F32ToF64, &mut operands[0], None, Scalar::Double);
    }
    match *op {
        F32ToI32 | F64ToI32 => *op = HostF64ToI32,
        F32ToI64 | F64ToI64 => *op = HostF64ToI64,
        F32ToU64 | F64ToU64 => *op = HostF64ToU64,
        // An `unsigned` is the low half of a `long`.
        F32ToU32 | F64ToU32 => {
            apply(HostF64ToI64, &mut operands[0], None, Scalar::Long);
            *op = Move32;
        }
        _ => {}
    }
}

/// An x86 looks only at the low bits of a shift's count. Compilers fold a constant one.
fn wrap_count(count: &mut Expr, mask: u64) {
    if count.constant().is_none() {
        let mask = Expr::new(ExprKind::Constant(mask), Scalar::UInt, count.span);
        apply(Op::And32, count, Some(mask), Scalar::UInt);
    }
}

/// Replaces `first` with `op(first, second)`.
fn apply(op: Op, first: &mut Expr, second: Option<Expr>, result: Scalar) {
    let applied = Expr::new(ExprKind::Op(op, Vec::new()), result, first.span);
    let operand = std::mem::replace(first, applied);
    first.kind = ExprKind::Op(op, [operand].into_iter().chain(second).collect());
}
