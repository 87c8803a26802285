//! Calls, intrinsics and launches.

use warpscope_lang::Name;
use warpscope_lang::intrinsic::{AtomicOp, Collective, Intrinsic, LibraryFunction, ThreadScope};
use warpscope_lang::ir::{Expr, ExprKind, Side};
use warpscope_lang::ops::Op;
use warpscope_lang::types::Type;

use super::Lowering;
use crate::{
    AtomicUpdate, Instruction, LibraryCall, Processor, Reg, RegisterRows, WarpExchange, shape,
};

impl Lowering<'_, '_> {
    /// Computes arguments into consecutive registers at the top of the frame.
    fn arguments<'e>(&mut self, arguments: impl IntoIterator<Item = &'e Expr>) -> RegisterRows {
        let first = self.temporary(0);
        let mut slots = Vec::new();
        for argument in arguments {
            slots.push((argument, self.temporary(shape::rows(&argument.ty))));
        }
        let free = self.free;
        for (argument, slot) in self.argument_order(slots.len()).map(|index| slots[index]) {
            self.value(argument, Some(slot));
            self.free = free;
        }
        first.rows(free - first.0)
    }

    /// The order in which arguments are computed. C++ leaves it open: gcc goes from right to left,
    /// and nvcc's device compiler from left to right.
    pub(super) fn argument_order(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let is_reversed = self.processor == Processor::Host;
        (0..count).map(move |index| if is_reversed { count - 1 - index } else { index })
    }

    /// Refuses a call of something that does not exist on this processor.
    pub(super) fn require_side(&mut self, side: Side) {
        match side {
            Side::Host => self.require(Processor::Host),
            Side::Device | Side::Kernel => self.require(Processor::Device),
            Side::Both => {}
        }
    }

    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Expr], result: &Type) -> Reg {
        if let ExprKind::Function(id) = callee.kind {
            self.require_side(self.linker.program.functions[id].side);
        }
        let function = self.value(callee, None);
        let returns_in_memory = !result.is_void() && !shape::in_registers(result);
        let frame = if returns_in_memory {
            self.allocate(&"".into(), result, None).result
        } else {
            self.temporary(shape::rows(result))
        };
        let arguments = self.arguments(arguments);
        self.emit(Instruction::Call {
            function,
            result: frame.rows(shape::rows(result)),
            arguments,
        });
        self.free = frame.0 + shape::rows(result);
        frame
    }

    pub(super) fn launch(
        &mut self,
        kernel: &Expr,
        configuration: &[Expr],
        arguments: &[Expr],
    ) -> Reg {
        let kernel = self.value(kernel, None);
        let passed = || configuration.iter().chain(arguments);
        let arguments = self.arguments(passed());
        let launch = self.linker.code.launches.len() as u32;
        self.linker.code.launches.push(passed().map(|argument| argument.ty.clone()).collect());
        self.emit(Instruction::Launch { launch, kernel, arguments });
        Reg::ZERO
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Expr],
        ty: &Type,
        dst: Option<Reg>,
    ) -> Reg {
        let dst = self.destination(dst, ty);
        let result = dst.rows(shape::rows(ty));
        self.require_side(intrinsic.side());
        match intrinsic {
            Intrinsic::Math(function) => {
                let operands = [self.operand(arguments, 0), self.operand(arguments, 1)];
                let function =
                    if self.source.tuning.is_fast_math { function.fast() } else { function };
                self.emit(Instruction::Math { function, result, operands });
            }
            Intrinsic::PairAsWord => {
                let pair = self.operand(arguments, 0);
                self.compute(Op::JoinHalves, dst, [pair, pair.plus(1)]);
            }
            Intrinsic::WordAsPair => {
                let word = self.temporary(1);
                self.value(&arguments[0], Some(word));
                self.split_halves(word, dst);
            }
            Intrinsic::Atomic(atomic, scope) => self.atomic(atomic, scope, arguments, ty, dst),
            Intrinsic::Fence(scope) => self.emit(Instruction::Fence(scope)),
            Intrinsic::Barrier(barrier) => {
                let predicate = self.operand(arguments, 0);
                self.emit(Instruction::Arrive { predicate });
                self.emit(Instruction::Depart { barrier, result });
            }
            Intrinsic::Collective(collective) => self.collective(collective, arguments, result),
            Intrinsic::ActiveMask => self.emit(Instruction::ActiveMask { result: dst }),
            Intrinsic::Clock => self.emit(Instruction::Clock { result: dst }),
            Intrinsic::Library(function) => self.library(function, arguments, result),
            Intrinsic::Label(id) => {
                let label = self.named(id);
                self.bind(label);
            }
            Intrinsic::Goto(id) => {
                let label = self.named(id);
                self.jump(label);
            }
            // The front end has replaced these.
            Intrinsic::Op(_)
            | Intrinsic::OnPairs(_)
            | Intrinsic::Construct
            | Intrinsic::Guarded(_)
            | Intrinsic::BitField(_)
            | Intrinsic::IsOnGpu => {}
        }
        dst
    }

    /// Computes one of an intrinsic's arguments. One that is not given reads as zero.
    fn operand(&mut self, arguments: &[Expr], index: usize) -> Reg {
        arguments.get(index).map_or(Reg::ZERO, |argument| self.value(argument, None))
    }

    fn atomic(
        &mut self,
        atomic: AtomicOp,
        scope: ThreadScope,
        arguments: &[Expr],
        ty: &Type,
        result: Reg,
    ) {
        let location = self.address(&arguments[0]);
        let pointer = self.pointer(&location, None);
        let mut value = self.operand(arguments, 1);
        let mut expected = self.operand(arguments, 2);
        // `atomicCAS` takes the expected value before the new one.
        if atomic == AtomicOp::CompareAndSwap {
            std::mem::swap(&mut value, &mut expected);
        }

        self.origin.subscripts = location.subscripts();
        self.origin.array = location.array;
        self.origin.scalar = ty.arithmetic();
        let width = ty.size().unwrap_or(4) as u8;
        let update = AtomicUpdate { atomic, scope, width, result, pointer, value, expected };
        self.emit(Instruction::Update(update));
    }

    /// The arguments of a collective are its mask, its value, and what picks the source lane.
    fn collective(&mut self, collective: Collective, arguments: &[Expr], result: RegisterRows) {
        let mask = self.operand(arguments, 0);
        let value_rows = arguments.get(1).map_or(1, |value| shape::rows(&value.ty));
        let value = self.operand(arguments, 1).rows(value_rows);
        let source =
            if arguments.len() > 2 { self.arguments(&arguments[2..]).first } else { Reg::ZERO };
        self.emit(Instruction::Exchange(WarpExchange { collective, result, mask, value, source }));
    }

    fn library(&mut self, function: LibraryFunction, arguments: &[Expr], result: RegisterRows) {
        let passed = self.arguments(arguments);
        let parameters = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let subject =
            arguments.first().and_then(|first| self.pointed_to(first)).unwrap_or_default();
        let call = self.linker.code.calls.len() as u32;
        self.linker.code.calls.push(LibraryCall { function, parameters, subject });
        self.emit(Instruction::Library { call, result, arguments: passed });
    }

    /// The `d_x` of `(void **)&d_x`.
    pub(super) fn pointed_to(&self, pointer: &Expr) -> Option<Name> {
        match &pointer.kind {
            ExprKind::Retype(inner) => self.pointed_to(inner),
            ExprKind::AddressOf(place) if !place.span.is_builtin() => {
                Some(self.linker.code.sources.excerpt(place.span).into())
            }
            _ => None,
        }
    }
}
