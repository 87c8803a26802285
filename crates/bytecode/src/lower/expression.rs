//! Expressions. Each is computed straight into its destination where there is one.

use warpscope_lang::intrinsic::Coordinate;
use warpscope_lang::ir::{Expr, ExprKind, FunctionId};
use warpscope_lang::ops::Op;

use super::Lowering;
use super::place::{MemoryPlace, ValuePlace};
use crate::pointer::Pointer;
use crate::{Computation, Instruction, Processor, Reg, shape};

impl Lowering<'_, '_> {
    /// Computes an expression, into `dst` if given, and tells which register has the result.
    /// `dst` is written last, so the expression may read it.
    pub(super) fn value(&mut self, expr: &Expr, dst: Option<Reg>) -> Reg {
        self.at(expr.span, |lowering| lowering.value_here(expr, dst))
    }

    fn value_here(&mut self, expr: &Expr, dst: Option<Reg>) -> Reg {
        let ty = &expr.ty;
        let register = match &expr.kind {
            ExprKind::Constant(bits) => self.constant(*bits),
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Deref(_) | ExprKind::Field(..) => {
                let place = self.place(expr);
                return self.read(&place, ty, dst);
            }
            ExprKind::Previous => {
                let place =
                    self.assigned.last().cloned().unwrap_or(ValuePlace::Registers(Reg::ZERO));
                return self.read(&place, ty, dst);
            }
            ExprKind::AddressOf(_) | ExprKind::Offset { .. } => {
                let address = self.address(expr);
                return self.pointer(&address, dst);
            }
            ExprKind::Function(id) => self.function_address(*id),
            ExprKind::Coordinate(coordinate, axis) => {
                return self.coordinate(*coordinate, *axis, dst);
            }
            ExprKind::Retype(inner) if ty.is_void() => {
                self.discard(inner);
                Reg::ZERO
            }
            ExprKind::Retype(inner) => return self.value(inner, dst),
            ExprKind::Op(op, operands) => return self.operation(expr, *op, operands, dst),
            ExprKind::Assign { place, value, yields_previous } => {
                self.assign(place, value, *yields_previous)
            }
            ExprKind::Conditional(parts) => return self.conditional(expr, parts, dst),
            ExprKind::Sequence(first, second) => {
                self.discard(first);
                return self.value(second, dst);
            }
            ExprKind::Aggregate(_) => self.aggregate(expr),
            ExprKind::Call(..) if let Some((id, body)) = self.inlinable(expr) => {
                return self.inline(id, expr, |lowering| {
                    if ty.is_void() {
                        lowering.discard(body);
                        Reg::ZERO
                    } else {
                        lowering.value(body, dst)
                    }
                });
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, ty),
            ExprKind::Intrinsic(intrinsic, arguments) => {
                return self.intrinsic(*intrinsic, arguments, ty, dst);
            }
            ExprKind::Launch { kernel, configuration, arguments } => {
                self.launch(kernel, configuration, arguments)
            }
        };
        self.moved_value(register, ty, dst)
    }

    /// The address of a function, which the program then needs.
    fn function_address(&mut self, id: FunctionId) -> Reg {
        self.linker.want(id, self.processor);
        if self.processor == Processor::Device {
            self.linker.callees.push((self.id, id));
        }
        self.constant(Pointer::to_function(id).0)
    }

    /// Builds a struct or an array in new registers, or in a new object if it lives in memory.
    fn aggregate(&mut self, expr: &Expr) -> Reg {
        if shape::in_registers(&expr.ty) {
            let first = self.temporary(shape::rows(&expr.ty));
            self.initialize(&ValuePlace::Registers(first), expr);
            return first;
        }
        let pointer = self.allocate(&"".into(), &expr.ty, None).result;
        self.initialize(&ValuePlace::Memory(MemoryPlace::at(pointer)), expr);
        pointer
    }

    /// Runs an expression for its effects.
    pub(super) fn discard(&mut self, expr: &Expr) {
        let free = self.free;
        match &expr.kind {
            ExprKind::Assign { place, value, .. } => {
                self.at(expr.span, |lowering| lowering.assign(place, value, false));
            }
            ExprKind::Sequence(first, second) => {
                self.discard(first);
                self.discard(second);
            }
            _ => _ = self.value(expr, None),
        }
        self.free = free;
    }

    fn coordinate(&mut self, coordinate: Coordinate, axis: u8, dst: Option<Reg>) -> Reg {
        self.require(Processor::Device);
        let constant = match coordinate {
            Coordinate::BlockDim => Reg::DIMENSIONS,
            Coordinate::GridDim => Reg::DIMENSIONS.plus(3),
            Coordinate::ThreadIdx | Coordinate::BlockIdx => {
                let dst = dst.unwrap_or_else(|| self.temporary(1));
                self.emit(if coordinate == Coordinate::ThreadIdx {
                    Instruction::ThreadIndex { result: dst, axis }
                } else {
                    Instruction::BlockIndex { result: dst, axis }
                });
                return dst;
            }
        };
        self.moved(constant.plus(axis.into()), 1, true, dst)
    }

    fn assign(&mut self, target: &Expr, value: &Expr, yields_previous: bool) -> Reg {
        let ty = &target.ty;
        let is_update = value.starts_from_previous();
        // C++ evaluates the right side first, which shows in `a[i++] = i` or with `rand()`.
        let is_plain_local = matches!(target.outermost_object().kind, ExprKind::Local(_));
        let is_value_first = !is_update && !is_plain_local;
        let early = if is_value_first { Some(self.value(value, None)) } else { None };
        let place = self.place(target);
        let mut previous = None;
        if yields_previous {
            let copy = self.temporary(shape::rows(ty));
            previous = Some(self.read(&place, ty, Some(copy)));
        }

        self.assigned.push(previous.map_or(place.clone(), ValuePlace::Registers));
        let dst = if let ValuePlace::Registers(first) = place { Some(first) } else { None };
        let result = early.unwrap_or_else(|| self.value(value, dst));
        self.assigned.pop();
        self.write(&place, ty, result);
        previous.unwrap_or(result)
    }

    fn operation(&mut self, expr: &Expr, op: Op, operands: &[Expr], dst: Option<Reg>) -> Reg {
        let (mut op, operands) = fuse(op, operands);
        let divisor = if op.divides_integers() { operands[1].integer() } else { None };
        let free = self.free;
        let mut operands = self.operands(operands);
        if let Some(divisor) = divisor
            && divisor > 0
            && (divisor as u64).is_power_of_two()
        {
            op = self.divide_by_power_of_two(op, divisor as u64, &mut operands);
        }
        self.free = free;

        let dst = self.destination(dst, &expr.ty);
        let computation = Computation { op, result: dst, operands };
        if op.divides_integers() && matches!(divisor, Some(0) | None) {
            self.emit(Instruction::Divide(computation));
        } else {
            self.emit(Instruction::Compute(computation));
        }
        dst
    }

    /// Computes the operands of an operation. Those that it lacks read as zero.
    fn operands(&mut self, mut operands: Vec<&Expr>) -> [Reg; 3] {
        // In `x += f()`, `x` is read after the call.
        let is_update = operands[0].starts_from_previous();
        if is_update {
            operands.reverse();
        }
        // A later operand may assign to the variable that an earlier one is, as in `i << (i = 1)`.
        let assigns = operands[1..].iter().any(|operand| operand.has_assignment());

        let mut registers = [Reg::ZERO; 3];
        for (register, operand) in registers.iter_mut().zip(&operands) {
            *register = self.value_or_copy(operand, assigns);
        }
        if is_update {
            registers[..operands.len()].reverse();
        }
        registers
    }

    /// Computes an expression. With `copies`, the result is safe from later assignments.
    pub(super) fn value_or_copy(&mut self, expr: &Expr, copies: bool) -> Reg {
        let copy = if copies { Some(self.temporary(shape::rows(&expr.ty))) } else { None };
        self.value(expr, copy)
    }

    /// Rewrites the operands for a shift or a mask, and gives that operation.
    fn divide_by_power_of_two(&mut self, op: Op, divisor: u64, operands: &mut [Reg]) -> Op {
        let mask = self.constant(divisor - 1);
        let shift = self.constant(divisor.ilog2().into());
        let (cheaper, operand) = match op {
            Op::RemU32 => (Op::And32, mask),
            Op::RemU64 => (Op::And64, mask),
            Op::RemI32 => (Op::RemMaskI32, mask),
            Op::RemI64 => (Op::RemMaskI64, mask),
            Op::DivU32 => (Op::ShrU32, shift),
            Op::DivU64 => (Op::ShrU64, shift),
            Op::DivI32 => (Op::ShrI32, shift),
            _ => (Op::ShrI64, shift),
        };
        operands[1] = operand;

        // A signed shift rounds down, and a bias makes it round towards zero.
        let (bias, rows) = match cheaper {
            Op::ShrI32 => (Op::BiasI32, 1),
            Op::ShrI64 => (Op::BiasI64, 2),
            _ => return cheaper,
        };
        let biased = self.temporary(rows);
        self.compute(bias, biased, [operands[0], mask]);
        operands[0] = biased;
        cheaper
    }

    fn conditional(
        &mut self,
        expr: &Expr,
        [condition, then, otherwise]: &[Expr; 3],
        dst: Option<Reg>,
    ) -> Reg {
        let is_harmless = |arm: &Expr| !arm.any(&|part| !self.can_speculate(part));
        if let Some(scalar) = expr.ty.scalar()
            && is_harmless(then)
            && is_harmless(otherwise)
        {
            let operands = [condition, then, otherwise].map(|part| self.value(part, None));
            let dst = self.destination(dst, &expr.ty);
            let select = if shape::scalar_rows(scalar) == 2 { Op::Select64 } else { Op::Select32 };
            self.compute(select, dst, operands);
            return dst;
        }

        let dst = self.destination(dst, &expr.ty);
        let skip = self.label();
        let end = self.label();
        self.branch(condition, false, skip, false);
        self.value(then, Some(dst));
        self.jump(end);
        self.bind(skip);
        self.value(otherwise, Some(dst));
        self.bind(end);
        dst
    }

    /// Whether lanes that do not need this value may compute it anyway.
    fn can_speculate(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Local(id) => matches!(self.locals[*id], Some(ValuePlace::Registers(_))),
            ExprKind::Op(op, operands) => {
                !op.divides_integers() || operands[1].constant().is_some_and(|bits| bits != 0)
            }
            ExprKind::Constant(_) | ExprKind::Coordinate(..) | ExprKind::Field(..) => true,
            ExprKind::Retype(_) | ExprKind::Conditional(_) | ExprKind::Offset { .. } => true,
            _ => false,
        }
    }
}

/// Turns an integer `a * b + c` into one instruction, as a GPU has.
fn fuse(op: Op, operands: &[Expr]) -> (Op, Vec<&Expr>) {
    let (multiply, fused) = match op {
        Op::Add32 => (Op::Mul32, Op::MulAdd32),
        Op::Add64 => (Op::Mul64, Op::MulAdd64),
        _ => return (op, operands.iter().collect()),
    };
    let has_call = |expr: &Expr| {
        expr.any(&|part| matches!(part.kind, ExprKind::Call(..) | ExprKind::Intrinsic(..)))
    };
    if let [left, right] = operands {
        if let ExprKind::Op(inner, factors) = &left.kind
            && *inner == multiply
        {
            return (fused, vec![&factors[0], &factors[1], right]);
        }
        // The factors are computed first, so this order must not move them ahead of a call.
        if let ExprKind::Op(inner, factors) = &right.kind
            && *inner == multiply
            && !has_call(left)
        {
            return (fused, vec![&factors[0], &factors[1], left]);
        }
    }
    (op, operands.iter().collect())
}
