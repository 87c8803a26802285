//! Expressions. Each is computed straight into its destination where there is one.

use warpscope_lang::intrinsic::Coordinate;
use warpscope_lang::ir::{Expr, ExprKind};
use warpscope_lang::ops::Op;

use super::Lowering;
use super::place::{Location, Place};
use crate::pointer::{Pointer, Region};
use crate::{Computation, Instruction, Processor, Reg, shape};

impl Lowering<'_, '_> {
    /// Computes an expression, into `dst` if given, and tells which register has the result.
    /// `dst` is written last, so the expression may read it.
    pub(super) fn value(&mut self, expr: &Expr, dst: Option<Reg>) -> Reg {
        self.at(expr.span, |it| it.value_here(expr, dst))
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
                let place = self.assigned.last().cloned().unwrap_or(Place::Registers(Reg::ZERO));
                return self.read(&place, ty, dst);
            }
            ExprKind::AddressOf(_) | ExprKind::Offset { .. } => {
                let address = self.address(expr);
                return self.pointer(&address, dst);
            }
            ExprKind::Function(id) => {
                self.linker.want(*id, self.processor);
                if self.processor == Processor::Device {
                    self.linker.callees.push((self.id, *id));
                }
                self.constant(Pointer::to(Region::Function, *id).0)
            }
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
            ExprKind::Aggregate(_) if shape::in_registers(ty) => {
                let first = self.temporary(shape::rows(ty));
                self.initialize(&Place::Registers(first), expr);
                first
            }
            ExprKind::Aggregate(_) => {
                let pointer = self.allocate(&"".into(), ty, None).result;
                self.initialize(&Place::Memory(Location::at(pointer)), expr);
                pointer
            }
            ExprKind::Call(..) if let Some((id, body)) = self.inlinable(expr) => {
                return self.inline(id, expr, |it| {
                    if ty.is_void() {
                        it.discard(body);
                        Reg::ZERO
                    } else {
                        it.value(body, dst)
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

    /// Runs an expression for its effects.
    pub(super) fn discard(&mut self, expr: &Expr) {
        let free = self.free;
        match &expr.kind {
            ExprKind::Assign { place, value, .. } => {
                _ = self.at(expr.span, |it| it.assign(place, value, false))
            }
            ExprKind::Sequence(first, second) => {
                [first, second].into_iter().for_each(|it| self.discard(it))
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
        let early = (!is_update && !is_plain_local).then(|| self.value(value, None));
        let place = self.place(target);
        let previous = yields_previous.then(|| {
            let copy = self.temporary(shape::rows(ty));
            self.read(&place, ty, Some(copy))
        });
        self.assigned.push(previous.map_or(place.clone(), Place::Registers));
        let dst = if let Place::Registers(first) = place { Some(first) } else { None };
        let result = early.unwrap_or_else(|| self.value(value, dst));
        self.assigned.pop();
        self.write(&place, ty, result);
        previous.unwrap_or(result)
    }

    fn operation(&mut self, expr: &Expr, op: Op, operands: &[Expr], dst: Option<Reg>) -> Reg {
        let (op, mut operands) = fuse(op, operands);
        let divisor = operands.get(1).and_then(|it| it.integer()).filter(|_| op.divides_integers());
        let is_update = operands[0].starts_from_previous();
        let free = self.free;
        // In `x += f()`, `x` is read after the call.
        if is_update {
            operands.reverse();
        }
        // A later operand may assign to the variable that an earlier one is, as in `i << (i = 1)`.
        let assigns = operands[1..]
            .iter()
            .any(|operand| operand.any(&|it| matches!(it.kind, ExprKind::Assign { .. })));
        let mut registers: Vec<_> = (operands.iter())
            .map(|operand| {
                let copy = assigns.then(|| self.temporary(shape::rows(&operand.ty)));
                self.value(operand, copy)
            })
            .collect();
        if is_update {
            registers.reverse();
        }
        registers.resize(3, Reg::ZERO);
        let op = match divisor {
            Some(divisor) if divisor > 0 && (divisor as u64).is_power_of_two() => {
                self.divide_by_power_of_two(op, divisor as u64, &mut registers)
            }
            _ => op,
        };
        self.free = free;
        let dst = self.destination(dst, &expr.ty);
        let operands = [registers[0], registers[1], registers[2]];
        let computation = Computation { op, result: dst, operands };
        if op.divides_integers() && matches!(divisor, Some(0) | None) {
            self.emit(Instruction::Divide(computation));
        } else {
            self.emit(Instruction::Compute(computation));
        }
        dst
    }

    /// Rewrites the operands for a shift or a mask, and gives that operation.
    fn divide_by_power_of_two(&mut self, op: Op, divisor: u64, operands: &mut [Reg]) -> Op {
        let (mask, shift) = (self.constant(divisor - 1), self.constant(divisor.ilog2().into()));
        let (op, operand, bias) = match op {
            Op::RemU32 => (Op::And32, mask, None),
            Op::RemU64 => (Op::And64, mask, None),
            Op::RemI32 => (Op::RemMaskI32, mask, None),
            Op::RemI64 => (Op::RemMaskI64, mask, None),
            Op::DivU32 => (Op::ShrU32, shift, None),
            Op::DivU64 => (Op::ShrU64, shift, None),
            Op::DivI32 => (Op::ShrI32, shift, Some((Op::BiasI32, 1))),
            _ => (Op::ShrI64, shift, Some((Op::BiasI64, 2))),
        };
        if let Some((bias, rows)) = bias {
            let biased = self.temporary(rows);
            self.compute(bias, biased, [operands[0], mask]);
            operands[0] = biased;
        }
        operands[1] = operand;
        op
    }

    fn conditional(
        &mut self,
        expr: &Expr,
        [condition, then, otherwise]: &[Expr; 3],
        dst: Option<Reg>,
    ) -> Reg {
        let is_harmless = |arm: &Expr| !arm.any(&|it| !self.can_speculate(it));
        if let Some(scalar) = expr.ty.scalar()
            && is_harmless(then)
            && is_harmless(otherwise)
        {
            let [test, a, b] = [condition, then, otherwise].map(|part| self.value(part, None));
            let (dst, rows) = (self.destination(dst, &expr.ty), shape::scalar_rows(scalar));
            self.compute(if rows == 2 { Op::Select64 } else { Op::Select32 }, dst, [test, a, b]);
            return dst;
        }
        let (dst, skip, end) = (self.destination(dst, &expr.ty), self.label(), self.label());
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
            ExprKind::Local(id) => matches!(self.locals[*id], Some(Place::Registers(_))),
            ExprKind::Op(op, operands) => {
                !op.divides_integers() || operands[1].constant().is_some_and(|it| it != 0)
            }
            ExprKind::Constant(_) | ExprKind::Coordinate(..) | ExprKind::Field(..) => true,
            ExprKind::Retype(_) | ExprKind::Conditional(_) | ExprKind::Offset { .. } => true,
            _ => false,
        }
    }
}

/// Turns an integer `a * b + c` into one instruction, as a GPU has.
fn fuse(op: Op, operands: &[Expr]) -> (Op, Vec<&Expr>) {
    let fused = match op {
        Op::Add32 => Some((Op::Mul32, Op::MulAdd32)),
        Op::Add64 => Some((Op::Mul64, Op::MulAdd64)),
        _ => None,
    };
    if let (Some((multiply, fused)), [left, right]) = (fused, operands) {
        let has_call = |expr: &Expr| {
            expr.any(&|it| matches!(it.kind, ExprKind::Call(..) | ExprKind::Intrinsic(..)))
        };
        match (&left.kind, &right.kind) {
            (ExprKind::Op(op, factors), _) if *op == multiply => {
                return (fused, vec![&factors[0], &factors[1], right]);
            }
            (_, ExprKind::Op(op, factors)) if *op == multiply && !has_call(left) => {
                return (fused, vec![&factors[0], &factors[1], left]);
            }
            _ => {}
        }
    }
    (op, operands.iter().collect())
}
