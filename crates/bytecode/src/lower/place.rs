//! Where things are stored, and the addresses of those in memory.

use warpscope_lang::Name;
use warpscope_lang::ir::{Expr, ExprKind, GlobalSpace, LocalId};
use warpscope_lang::ops::Op;
use warpscope_lang::source::Span;
use warpscope_lang::types::{RegisterClass, Type, TypeKind};

use super::Lowering;
use crate::pointer::Pointer;
use crate::{
    AccessMode, Address, IndexType, Instruction, Load, LocalAllocation, LocalObject, Processor,
    Reg, Store, Subscript, Variable, shape,
};

/// A constant index goes into an address's offset only while that stays below this many bytes.
const FARTHEST_OFFSET: i128 = 1 << 29;

/// Where a value is stored.
#[derive(Clone)]
pub enum ValuePlace {
    Registers(Reg),
    Memory(MemoryPlace),
}

/// An address that one instruction can work out, and what is known of the memory there.
#[derive(Clone)]
pub struct MemoryPlace {
    base: Reg,
    index: Option<(Reg, IndexType)>,
    scale: i32,
    offset: i32,
    is_volatile: bool,
    /// Whether the address is known to lie in shared memory.
    is_shared: bool,
    /// The expression and the variable to name in messages.
    span: Option<Span>,
    pub array: Option<(Name, u32)>,
    subscripts: Vec<Subscript>,
}

impl MemoryPlace {
    pub fn at(base: Reg) -> Self {
        Self {
            base,
            index: None,
            scale: 0,
            offset: 0,
            is_volatile: false,
            is_shared: false,
            span: None,
            array: None,
            subscripts: Vec::new(),
        }
    }

    pub fn indexed(base: Reg, bytes: Reg) -> Self {
        Self { index: Some((bytes, IndexType::Unsigned)), scale: 1, ..Self::at(base) }
    }

    /// The address of a member. Objects are at most 1 GiB, and offsets stay within that.
    pub fn plus(&self, bytes: u64) -> Self {
        Self { offset: self.offset.saturating_add(bytes as i32), ..self.clone() }
    }

    pub fn subscripts(&self) -> Option<Box<[Subscript]>> {
        (!self.subscripts.is_empty()).then(|| self.subscripts[..].into())
    }

    fn named(base: Reg, name: &Name, ty: &Type) -> Self {
        let element = ty.pointee().unwrap_or(ty).innermost_element();
        Self { array: Some((name.clone(), element.size().unwrap_or(1) as u32)), ..Self::at(base) }
    }
}

impl Lowering<'_, '_> {
    /// Makes room for a local. `bytes` is the size of an array of variable length.
    pub(super) fn storage(&mut self, id: LocalId, bytes: Option<Reg>) -> ValuePlace {
        let local = &self.source.locals[id];
        let place = if shape::in_registers(&local.ty) && !local.address_taken {
            ValuePlace::Registers(self.temporary(shape::rows(&local.ty)))
        } else {
            let allocation = self.allocate(&local.name, &local.ty, bytes);
            self.objects.push(allocation);
            ValuePlace::Memory(MemoryPlace::named(allocation.result, &local.name, &local.ty))
        };
        self.declare(id, place.clone());
        place
    }

    pub(super) fn allocate(
        &mut self,
        name: &Name,
        ty: &Type,
        bytes: Option<Reg>,
    ) -> LocalAllocation {
        let bytes = bytes.unwrap_or_else(|| self.constant(ty.size().unwrap_or(0)));
        let pointer = self.temporary(2);
        let object = self.linker.code.objects.len() as u32;
        self.linker.code.objects.push(LocalObject { name: name.clone(), ty: ty.clone() });
        let allocation = LocalAllocation { result: pointer, bytes, object, may_exist: false };
        self.emit(Instruction::Allocate(allocation));
        allocation
    }

    pub(super) fn declare(&mut self, id: LocalId, place: ValuePlace) {
        let local = &self.source.locals[id];
        let (register, in_memory) = match &place {
            ValuePlace::Registers(first) => (*first, false),
            ValuePlace::Memory(address) => (address.base, true),
        };
        if !local.name.is_empty() {
            let variables = &mut self.linker.code.variables;
            let outer = self.origin.scope.replace(variables.len());
            variables.push(Variable {
                name: local.name.clone(),
                ty: local.ty.clone(),
                register,
                in_memory,
                outer,
            });
        }
        self.locals[id] = Some(place);
    }

    /// Where an expression's value is. One that is not stored anywhere is computed first.
    pub(super) fn place(&mut self, expr: &Expr) -> ValuePlace {
        let place = match &expr.kind {
            ExprKind::Local(id) => {
                self.locals[*id].clone().unwrap_or_else(|| self.storage(*id, None))
            }
            ExprKind::Global(id) => {
                let global = &self.linker.program.globals[*id];
                let is_on_gpu = matches!(global.space, GlobalSpace::Device | GlobalSpace::Constant);
                let address = if is_on_gpu && self.processor == Processor::Host {
                    self.constant(Pointer::stand_in(*id).0)
                } else {
                    self.global(*id)
                };
                let named = MemoryPlace::named(address, &global.name, &global.ty);
                ValuePlace::Memory(MemoryPlace {
                    is_shared: global.space == GlobalSpace::Shared,
                    ..named
                })
            }
            ExprKind::Deref(pointer) => ValuePlace::Memory(self.address(pointer)),
            ExprKind::Field(object, offset) => {
                let place = self.place(object);
                member(&place, &object.ty, *offset)
            }
            _ if shape::in_registers(&expr.ty) => ValuePlace::Registers(self.value(expr, None)),
            _ => ValuePlace::Memory(MemoryPlace::at(self.value(expr, None))),
        };
        match place {
            ValuePlace::Memory(address) => ValuePlace::Memory(MemoryPlace {
                is_volatile: expr.ty.is_volatile,
                span: Some(expr.span).filter(|_| !self.is_inlined_builtin(expr.span)),
                ..address
            }),
            registers => registers,
        }
    }

    /// What a pointer points to, with as much of its arithmetic as fits left to the access.
    pub(super) fn address(&mut self, pointer: &Expr) -> MemoryPlace {
        match &pointer.kind {
            ExprKind::AddressOf(place) => match self.place(place) {
                ValuePlace::Memory(address) => address,
                ValuePlace::Registers(first) => MemoryPlace::at(first),
            },
            ExprKind::Retype(inner) if inner.ty.pointee().is_some() => self.address(inner),
            ExprKind::Offset { pointer, index, scale } => self.element(pointer, index, *scale),
            ExprKind::Call(_, arguments) if let Some((id, body)) = self.inlinable(pointer) => {
                let mut address = self.inline(id, pointer, |lowering| lowering.address(body));
                // An element of a container is named after the container.
                if address.index.is_some()
                    && let Some(first) = arguments.first()
                    && let Some(container) = self.pointed_to(first)
                {
                    address.array = Some((container, address.scale as u32));
                }
                address
            }
            ExprKind::Local(id) => {
                let local = &self.source.locals[*id];
                let ty = local.ty.referent().unwrap_or(&local.ty);
                MemoryPlace::named(self.value(pointer, None), &local.name, ty)
            }
            _ => MemoryPlace::at(self.value(pointer, None)),
        }
    }

    /// `pointer + index`, where each step is `scale` bytes.
    fn element(&mut self, pointer: &Expr, index: &Expr, scale: i64) -> MemoryPlace {
        let mut address = self.address(pointer);
        let row_length = row_length(pointer, scale).filter(|_| self.processor == Processor::Device);
        // Arithmetic on a plain pointer may go wherever the array does.
        if decayed_array(pointer).is_none() {
            address.subscripts.clear();
        }
        let index_type = match index.ty.scalar().map(|scalar| scalar.class()) {
            Some(RegisterClass::I32) => IndexType::Signed,
            Some(RegisterClass::U32) => IndexType::Unsigned,
            _ => IndexType::Wide,
        };
        let subscript = |index| row_length.map(|length| Subscript { index, index_type, length });

        if let Some(number) = index.integer()
            && let bytes = number * i128::from(scale) + i128::from(address.offset)
            && bytes.abs() < FARTHEST_OFFSET
        {
            if row_length.is_some_and(|length| !(0..length.into()).contains(&number)) {
                address.subscripts.extend(subscript(self.constant(number as u64)));
            }
            return MemoryPlace { offset: bytes as i32, ..address };
        }
        if let Some((mut merged, column)) = self.merge_indices(&address, index, index_type, scale) {
            merged.subscripts.extend(subscript(column));
            return merged;
        }
        if address.index.is_some() {
            let base = self.pointer(&address, None);
            address = MemoryPlace {
                array: address.array,
                subscripts: address.subscripts,
                ..MemoryPlace::at(base)
            };
        }
        let index = self.value(index, None);
        address.subscripts.extend(subscript(index));
        MemoryPlace { index: Some((index, index_type)), scale: scale as i32, ..address }
    }

    /// Makes one index of the two in `tile[y][x]`. Shared memory has 32-bit addresses, so there
    /// that is just what hardware does. Also gives the register of `x`.
    fn merge_indices(
        &mut self,
        outer: &MemoryPlace,
        index: &Expr,
        kind: IndexType,
        scale: i64,
    ) -> Option<(MemoryPlace, Reg)> {
        let (row, row_type) = outer.index?;
        let are_narrow = row_type != IndexType::Wide && kind != IndexType::Wide;
        if !are_narrow || !outer.is_shared || i64::from(outer.scale) % scale != 0 {
            return None;
        }

        let length = self.constant((i64::from(outer.scale) / scale) as u32 as u64);
        let column = self.value(index, None);
        let merged = self.temporary(1);
        self.compute(Op::MulAdd32, merged, [row, length, column]);
        let index = Some((merged, IndexType::Signed));
        Some((MemoryPlace { index, scale: scale as i32, ..outer.clone() }, column))
    }

    /// An address as a value.
    pub(super) fn pointer(&mut self, address: &MemoryPlace, dst: Option<Reg>) -> Reg {
        if address.index.is_none() && address.offset == 0 {
            return self.moved(address.base, 2, true, dst);
        }
        let dst = dst.unwrap_or_else(|| self.temporary(2));
        self.emit_at(address, |address| Instruction::Locate { result: dst, address });
        dst
    }

    pub(super) fn load(&mut self, from: &MemoryPlace, access: AccessMode, result: Reg) {
        let access = AccessMode { is_volatile: from.is_volatile, ..access };
        self.emit_at(from, |address| Instruction::Load(Load { result, address, access }));
    }

    pub(super) fn store(&mut self, to: &MemoryPlace, access: AccessMode, value: Reg) {
        let access = AccessMode { is_volatile: to.is_volatile, ..access };
        self.emit_at(to, |address| Instruction::Store(Store { value, address, access }));
    }

    /// Emits an instruction that uses an address, and attributes it to the address's expression.
    fn emit_at(
        &mut self,
        location: &MemoryPlace,
        instruction: impl FnOnce(Address) -> Instruction,
    ) {
        let MemoryPlace { base, scale, offset, .. } = *location;
        let (index, index_type) = location.index.unwrap_or((Reg::ZERO, IndexType::Unsigned));
        let instruction = instruction(Address { base, index, index_type, scale, offset });
        self.origin.array.clone_from(&location.array);
        self.origin.subscripts = location.subscripts();
        self.at(location.span.unwrap_or(self.origin.span), |lowering| lowering.emit(instruction));
    }
}

/// The array that a pointer is the start of, if it is written as the array itself.
fn decayed_array(pointer: &Expr) -> Option<&Expr> {
    match &pointer.kind {
        ExprKind::Retype(inner) => decayed_array(inner),
        ExprKind::AddressOf(array) if matches!(array.ty.kind, TypeKind::Array(..)) => Some(array),
        _ => None,
    }
}

/// The length of the row of an array of arrays that a pointer starts, if it steps by elements.
fn row_length(pointer: &Expr, scale: i64) -> Option<u32> {
    let row = decayed_array(pointer)?;
    let TypeKind::Array(element, Some(length)) = &row.ty.kind else { return None };
    let is_element =
        matches!(&row.kind, ExprKind::Deref(at) if matches!(at.kind, ExprKind::Offset { .. }));
    (is_element && element.size() == Some(scale as u64)).then_some(*length as u32)
}

/// The place of the member at `offset` in an object of type `ty`.
pub fn member(object: &ValuePlace, ty: &Type, offset: u64) -> ValuePlace {
    match object {
        ValuePlace::Registers(first) => {
            ValuePlace::Registers(first.plus(shape::row_at(ty, offset)))
        }
        ValuePlace::Memory(address) => ValuePlace::Memory(address.plus(offset)),
    }
}
