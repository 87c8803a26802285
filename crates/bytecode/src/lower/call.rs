//! Calls, intrinsics and launches.

use warpscope_lang::Name;
use warpscope_lang::intrinsic::{Atomic, Intrinsic, Library};
use warpscope_lang::ir::{Expr, ExprKind, FunctionId, Side};
use warpscope_lang::types::Type;

use super::Lowering;
use crate::{LibraryCall, Opcode, Processor, Reg, Unit, shape};

impl Lowering<'_, '_> {
    /// Computes arguments into consecutive registers at the top of the frame.
    fn arguments<'e>(&mut self, arguments: impl IntoIterator<Item = &'e Expr>) -> Reg {
        let first = self.temporary(0);
        let slots: Vec<_> =
            arguments.into_iter().map(|it| (it, self.temporary(shape::rows(&it.ty)))).collect();
        let free = self.free;
        for (argument, slot) in self.argument_order(slots.len()).map(|index| slots[index]) {
            self.value(argument, Some(slot));
            self.free = free;
        }
        first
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
            self.allocate(&"".into(), result, None).dst
        } else {
            self.temporary(shape::rows(result))
        };
        self.arguments(arguments);
        self.emit_into(Opcode::Call, frame, 0, [function]);
        self.free = frame.0 + shape::rows(result);
        frame
    }

    pub(super) fn launch(
        &mut self,
        kernel: &Expr,
        configuration: &[Expr],
        arguments: &[Expr],
    ) -> Reg {
        let function = self.value(kernel, None);
        let first = self.arguments(configuration.iter().chain(arguments));
        let parameters = configuration.iter().chain(arguments).map(|it| it.ty.clone()).collect();
        let index = self.linker.code.launches.len() as u32;
        self.linker.code.launches.push(parameters);
        self.emit(Opcode::Launch, [function, first]).target = index;
        Reg::ZERO
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Expr],
        result: &Type,
        dst: Option<Reg>,
    ) -> Reg {
        let (dst, rows) = (self.destination(dst, result), shape::rows(result));
        let operand = |it: &mut Self, index: usize| {
            arguments.get(index).map_or(Reg::ZERO, |argument| it.value(argument, None))
        };
        if !matches!(intrinsic, Intrinsic::Math(_) | Intrinsic::Library(_)) {
            self.require(Processor::Device);
        }
        match intrinsic {
            Intrinsic::Math(function) => {
                let operands = [operand(self, 0), operand(self, 1)];
                self.emit_into(Opcode::Math(function), dst, rows, operands);
            }
            Intrinsic::Atomic(atomic, scope) => {
                let (pointer, array) = self.atomic_pointer(&arguments[0]);
                let (second, third) = (operand(self, 1), operand(self, 2));
                let operands = if atomic == Atomic::CompareAndSwap {
                    [pointer, third, second]
                } else {
                    [pointer, second, third]
                };
                let index = self.linker.code.atomics.len() as u32;
                self.linker.code.atomics.push(atomic);
                (self.origin.array, self.origin.scalar) = (array, result.arithmetic());
                let instr = self.emit_into(Opcode::Atomic(scope), dst, rows, operands);
                (instr.target, instr.access.width) = (index, result.size().unwrap_or(4) as u8);
            }
            Intrinsic::Fence(scope) => _ = self.emit(Opcode::Fence(scope), []),
            Intrinsic::Barrier(barrier) => {
                let predicate = operand(self, 0);
                self.emit(Opcode::Arrive, [predicate]);
                self.emit_into(Opcode::Depart(barrier), dst, rows, []);
            }
            Intrinsic::Collective(collective) => {
                let (mask, value) = (operand(self, 0), operand(self, 1));
                let source =
                    if arguments.len() > 2 { self.arguments(&arguments[2..]) } else { Reg::ZERO };
                let index = self.linker.code.collectives.len() as u32;
                self.linker.code.collectives.push(collective);
                let instr = self.emit_into(Opcode::Collective, dst, rows, [mask, value, source]);
                instr.target = index;
                instr.access.width =
                    arguments.get(1).and_then(|it| it.ty.size()).unwrap_or(4) as u8;
                if rows == 0 {
                    instr.unit = Unit::Arithmetic;
                }
            }
            Intrinsic::ActiveMask => _ = self.emit_into(Opcode::ActiveMask, dst, rows, []),
            Intrinsic::Clock => _ = self.emit_into(Opcode::Clock, dst, rows, []),
            Intrinsic::Library(function) => self.library(function, arguments, dst, rows),
            // The checker has turned these into operations and aggregates.
            Intrinsic::Op(_) | Intrinsic::Construct => {}
        }
        dst
    }

    fn library(&mut self, function: Library, arguments: &[Expr], dst: Reg, rows: u32) {
        match function {
            Library::Printf
            | Library::AssertFailed
            | Library::Malloc
            | Library::Free
            | Library::AllocationSize => {}
            Library::Trap | Library::RequireCooperativeLaunch => self.require(Processor::Device),
            _ => self.require(Processor::Host),
        }
        let first = self.arguments(arguments);
        let parameters = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let subject = arguments.first().and_then(|it| self.pointed_to(it)).unwrap_or_default();
        let index = self.linker.code.calls.len() as u32;
        self.linker.code.calls.push(LibraryCall { function, parameters, subject });
        self.emit_into(Opcode::Library, dst, rows, [Reg::ZERO, first]).target = index;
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
