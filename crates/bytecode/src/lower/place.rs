//! Where things are stored, and the addresses of those in memory.

use warpscope_lang::Name;
use warpscope_lang::ir::{Expr, ExprKind, LocalId, Space};
use warpscope_lang::ops::Op;
use warpscope_lang::source::Span;
use warpscope_lang::types::{Class, Type};

use super::Lowering;
use crate::{
    Access, Address, Allocation, Index, Instruction, Load, LocalObject, Reg, Store, Variable, shape,
};

#[derive(Clone)]
pub enum Place {
    Registers(Reg),
    Memory(Location),
}

/// An address that one instruction can work out, and what is known of the memory there.
#[derive(Clone)]
pub struct Location {
    base: Reg,
    index: Option<(Reg, Index)>,
    scale: i32,
    offset: i32,
    is_volatile: bool,
    /// Whether it is known to lie in shared memory.
    is_shared: bool,
    /// The expression and the variable to name in messages.
    span: Option<Span>,
    array: Option<(Name, u32)>,
}

impl Location {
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
        }
    }

    pub fn indexed(base: Reg, bytes: Reg) -> Self {
        Self { index: Some((bytes, Index::Unsigned)), scale: 1, ..Self::at(base) }
    }

    /// The address of a member. Objects are at most 1 GiB, and offsets stay within that.
    pub fn plus(&self, bytes: u64) -> Self {
        Self { offset: self.offset.saturating_add(bytes as i32), ..self.clone() }
    }

    fn named(base: Reg, name: &Name, ty: &Type) -> Self {
        let element = ty.pointee().unwrap_or(ty).innermost_element();
        Self { array: Some((name.clone(), element.size().unwrap_or(1) as u32)), ..Self::at(base) }
    }
}

impl Lowering<'_, '_> {
    /// Makes room for a local. `bytes` is the size of an array of variable length.
    pub(super) fn storage(&mut self, id: LocalId, bytes: Option<Reg>) -> Place {
        let local = &self.source.locals[id];
        let place = if shape::in_registers(&local.ty) && !local.address_taken {
            Place::Registers(self.temporary(shape::rows(&local.ty)))
        } else {
            let allocation = self.allocate(&local.name, &local.ty, bytes);
            self.objects.push(allocation);
            Place::Memory(Location::named(allocation.result, &local.name, &local.ty))
        };
        self.declare(id, place.clone());
        place
    }

    pub(super) fn allocate(&mut self, name: &Name, ty: &Type, bytes: Option<Reg>) -> Allocation {
        let bytes = bytes.unwrap_or_else(|| self.constant(ty.size().unwrap_or(0)));
        let (pointer, object) = (self.temporary(2), self.linker.code.objects.len() as u32);
        self.linker.code.objects.push(LocalObject { name: name.clone(), ty: ty.clone() });
        let allocation = Allocation { result: pointer, bytes, object, may_exist: false };
        self.emit(Instruction::Allocate(allocation));
        allocation
    }

    pub(super) fn declare(&mut self, id: LocalId, place: Place) {
        let local = &self.source.locals[id];
        let (register, in_memory) = match &place {
            Place::Registers(first) => (*first, false),
            Place::Memory(address) => (address.base, true),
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
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let place = match &expr.kind {
            ExprKind::Local(id) => {
                self.locals[*id].clone().unwrap_or_else(|| self.storage(*id, None))
            }
            ExprKind::Global(id) => {
                let global = &self.linker.program.globals[*id];
                let named = Location::named(self.global(*id), &global.name, &global.ty);
                Place::Memory(Location { is_shared: global.space == Space::Shared, ..named })
            }
            ExprKind::Deref(pointer) => Place::Memory(self.address(pointer)),
            ExprKind::Field(object, offset) => {
                let place = self.place(object);
                member(&place, &object.ty, *offset)
            }
            _ if shape::in_registers(&expr.ty) => Place::Registers(self.value(expr, None)),
            _ => Place::Memory(Location::at(self.value(expr, None))),
        };
        match place {
            Place::Memory(address) => Place::Memory(Location {
                is_volatile: expr.ty.is_volatile,
                span: Some(expr.span).filter(|_| !self.is_inlined_builtin(expr.span)),
                ..address
            }),
            registers => registers,
        }
    }

    /// What a pointer points to, with as much of its arithmetic as fits left to the access.
    pub(super) fn address(&mut self, pointer: &Expr) -> Location {
        match &pointer.kind {
            ExprKind::AddressOf(place) => match self.place(place) {
                Place::Memory(address) => address,
                Place::Registers(first) => Location::at(first),
            },
            ExprKind::Retype(inner) if inner.ty.pointee().is_some() => self.address(inner),
            ExprKind::Offset { pointer, index, scale } => {
                let mut address = self.address(pointer);
                let bytes = index
                    .integer()
                    .map(|index| index * i128::from(*scale) + i128::from(address.offset));
                if let Some(bytes) = bytes.filter(|bytes| bytes.abs() < 1 << 29) {
                    return Location { offset: bytes as i32, ..address };
                }
                let kind = match index.ty.scalar().map(|scalar| scalar.class()) {
                    Some(Class::I32) => Index::Signed,
                    Some(Class::U32) => Index::Unsigned,
                    _ => Index::Wide,
                };
                if let Some(merged) = self.merge_indices(&address, index, kind, *scale) {
                    return merged;
                }
                if address.index.is_some() {
                    address = Location {
                        array: address.array.clone(),
                        ..Location::at(self.pointer(&address, None))
                    };
                }
                Location {
                    index: Some((self.value(index, None), kind)),
                    scale: *scale as i32,
                    ..address
                }
            }
            ExprKind::Call(_, arguments) if let Some((id, body)) = self.inlinable(pointer) => {
                let address = self.inline(id, pointer, |it| it.address(body));
                // An element of a container is named after the container.
                let owner = arguments
                    .first()
                    .filter(|_| address.index.is_some())
                    .and_then(|it| self.pointed_to(it));
                Location {
                    array: owner.map(|name| (name, address.scale as u32)).or(address.array.clone()),
                    ..address
                }
            }
            ExprKind::Local(id) => {
                let local = &self.source.locals[*id];
                Location::named(
                    self.value(pointer, None),
                    &local.name,
                    local.ty.referent().unwrap_or(&local.ty),
                )
            }
            _ => Location::at(self.value(pointer, None)),
        }
    }

    /// Makes one index of the two in `tile[y][x]`. Shared memory has 32-bit addresses, so there
    /// that is just what hardware does.
    fn merge_indices(
        &mut self,
        outer: &Location,
        index: &Expr,
        kind: Index,
        scale: i64,
    ) -> Option<Location> {
        let (row, _) = outer
            .index
            .filter(|(_, outer_kind)| *outer_kind != Index::Wide && kind != Index::Wide)?;
        if !outer.is_shared || i64::from(outer.scale) % scale != 0 {
            return None;
        }
        let (length, column) = (
            self.constant((i64::from(outer.scale) / scale) as u32 as u64),
            self.value(index, None),
        );
        let merged = self.temporary(1);
        self.compute(Op::MulAdd32, merged, [row, length, column]);
        Some(Location {
            index: Some((merged, Index::Signed)),
            scale: scale as i32,
            ..outer.clone()
        })
    }

    /// An address as a value.
    pub(super) fn pointer(&mut self, address: &Location, dst: Option<Reg>) -> Reg {
        if address.index.is_none() && address.offset == 0 {
            return self.moved(address.base, 2, true, dst);
        }
        let dst = dst.unwrap_or_else(|| self.temporary(2));
        self.emit_at(address, |address| Instruction::Locate { result: dst, address });
        dst
    }

    pub(super) fn load(&mut self, from: &Location, access: Access, result: Reg) {
        let access = Access { is_volatile: from.is_volatile, ..access };
        self.emit_at(from, |address| Instruction::Load(Load { result, address, access }));
    }

    pub(super) fn store(&mut self, to: &Location, access: Access, value: Reg) {
        let access = Access { is_volatile: to.is_volatile, ..access };
        self.emit_at(to, |address| Instruction::Store(Store { value, address, access }));
    }

    /// Emits an instruction that uses a location, and names it after that.
    fn emit_at(&mut self, location: &Location, instruction: impl FnOnce(Address) -> Instruction) {
        let Location { base, scale, offset, .. } = *location;
        let (index, index_type) = location.index.unwrap_or((Reg::ZERO, Index::Unsigned));
        let instruction = instruction(Address { base, index, index_type, scale, offset });
        self.origin.array.clone_from(&location.array);
        self.at(location.span.unwrap_or(self.origin.span), |lowering| lowering.emit(instruction));
    }

    /// The pointer operand of an atomic, whose instruction is named after the same variable.
    pub(super) fn atomic_pointer(&mut self, pointer: &Expr) -> (Reg, Option<(Name, u32)>) {
        let address = self.address(pointer);
        (self.pointer(&address, None), address.array)
    }
}

pub fn member(object: &Place, ty: &Type, offset: u64) -> Place {
    match object {
        Place::Registers(first) => Place::Registers(first.plus(shape::row_at(ty, offset))),
        Place::Memory(address) => Place::Memory(address.plus(offset)),
    }
}
