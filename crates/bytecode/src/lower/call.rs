//! Calls, intrinsics and launches.

use warpscope_lang::Name;
use warpscope_lang::intrinsic::{Atomic, Intrinsic, Library};
use warpscope_lang::ir::{Expr, ExprKind, FunctionId, Side};
use warpscope_lang::ops::Op;
use warpscope_lang::types::Type;

use super::Lowering;
use crate::{Exchange, Instruction, LibraryCall, Processor, Reg, Rows, Update, shape};

impl Lowering<'_, '_> {
    /// Computes arguments into consecutive registers at the top of the frame.
    fn arguments<'e>(&mut self, arguments: impl IntoIterator<Item = &'e Expr>) -> Rows {
        let first = self.temporary(0);
        let slots: Vec<_> =
            arguments.into_iter().map(|it| (it, self.temporary(shape::rows(&it.ty)))).collect();
        let free = self.free;
        for (argument, slot) in self.argument_order(slots.len()).map(|index| slots[index]) {
            self.value(argument, Some(slot));
            self.free = free;
        }
        first.rows(free - first.0)
    }

    /// The order is open in C++. These are the orders of gcc and of nvcc's device compiler.
    pub(super) fn argument_order(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let is_reversed = self.processor == Processor::Host;
        (0..count).map(move |index| if is_reversed { count - 1 - index } else { index })
    }

    pub(super) fn require_side_of(&mut self, id: FunctionId) {
        match self.linker.program.functions[id].side {
            Side::Host => self.require(Processor::Host),
            Side::Device | Side::Kernel => self.require(Processor::Device),
            Side::Both => {}
        }
    }

    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Expr], result: &Type) -> Reg {
        if let ExprKind::Function(id) = callee.kind {
            self.require_side_of(id);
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
        let operand = |it: &mut Self, index: usize| {
            arguments.get(index).map_or(Reg::ZERO, |argument| it.value(argument, None))
        };
        if intrinsic.is_only_on_gpu() {
            self.require(Processor::Device);
        }
        match intrinsic {
            Intrinsic::Math(function) => {
                let operands = [operand(self, 0), operand(self, 1)];
                let function =
                    if self.source.tuning.is_fast_math { function.fast() } else { function };
                self.emit(Instruction::Math { function, result, operands });
            }
            Intrinsic::PairAsWord => {
                let pair = operand(self, 0);
                self.compute(Op::JoinHalves, dst, [pair, pair.plus(1)]);
            }
            Intrinsic::WordAsPair => {
                let word = self.temporary(1);
                self.value(&arguments[0], Some(word));
                self.split_halves(word, dst);
            }
            Intrinsic::Atomic(atomic, scope) => {
                let (pointer, location) = self.atomic_pointer(&arguments[0]);
                let (second, third) = (operand(self, 1), operand(self, 2));
                let (value, expected) = if atomic == Atomic::CompareAndSwap {
                    (third, second)
                } else {
                    (second, third)
                };
                let width = ty.size().unwrap_or(4) as u8;
                self.origin.subscripts = location.subscripts();
                self.origin.array = location.array;
                self.origin.scalar = ty.arithmetic();
                let update = Update { atomic, scope, width, result: dst, pointer, value, expected };
                self.emit(Instruction::Update(update));
            }
            Intrinsic::Fence(scope) => self.emit(Instruction::Fence(scope)),
            Intrinsic::Barrier(barrier) => {
                let predicate = operand(self, 0);
                self.emit(Instruction::Arrive { predicate });
                self.emit(Instruction::Depart { barrier, result });
            }
            Intrinsic::Collective(collective) => {
                let mask = operand(self, 0);
                let value_rows = arguments.get(1).map_or(1, |value| shape::rows(&value.ty));
                let value = operand(self, 1).rows(value_rows);
                let source = if arguments.len() > 2 {
                    self.arguments(&arguments[2..]).first
                } else {
                    Reg::ZERO
                };
                self.emit(Instruction::Exchange(Exchange {
                    collective,
                    result,
                    mask,
                    value,
                    source,
                }));
            }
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

    fn library(&mut self, function: Library, arguments: &[Expr], result: Rows) {
        match function {
            Library::Printf
            | Library::AssertFailed
            | Library::Malloc
            | Library::Free
            | Library::AllocationSize => {}
            Library::Trap | Library::RequireCooperativeLaunch | Library::Device(_) => {
                self.require(Processor::Device)
            }
            _ => self.require(Processor::Host),
        }
        let passed = self.arguments(arguments);
        let parameters = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let subject = arguments.first().and_then(|it| self.pointed_to(it)).unwrap_or_default();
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
