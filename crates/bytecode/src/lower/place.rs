//! Where things are stored, and the addresses of those in memory.

use warpscope_lang::Name;
use warpscope_lang::ir::{Expr, ExprKind, LocalId, Space};
use warpscope_lang::ops::Op;
use warpscope_lang::source::Span;
use warpscope_lang::types::{Class, Type};

use super::Lowering;
use crate::{Access, Index, Instr, LocalObject, Opcode, Reg, Variable, shape};

#[derive(Clone)]
pub enum Place {
    Registers(Reg),
    Memory(Address),
}

/// `base + index * scale + offset`, which one instruction can work out.
#[derive(Clone)]
pub struct Address {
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

impl Address {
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
            Place::Memory(Address::named(allocation.dst, &local.name, &local.ty))
        };
        self.declare(id, place.clone());
        place
    }

    pub(super) fn allocate(&mut self, name: &Name, ty: &Type, bytes: Option<Reg>) -> Instr {
        let bytes = bytes.unwrap_or_else(|| self.constant(ty.size().unwrap_or(0)));
        let (pointer, object) = (self.temporary(2), self.linker.code.objects.len() as u32);
        self.linker.code.objects.push(LocalObject { name: name.clone(), ty: ty.clone() });
        let instr = self.emit_into(Opcode::Allocate, pointer, 2, [bytes]);
        instr.target = object;
        *instr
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
                let named = Address::named(self.global(*id), &global.name, &global.ty);
                Place::Memory(Address { is_shared: global.space == Space::Shared, ..named })
            }
            ExprKind::Deref(pointer) => Place::Memory(self.address(pointer)),
            ExprKind::Field(object, offset) => {
                let place = self.place(object);
                member(&place, &object.ty, *offset)
            }
            _ if shape::in_registers(&expr.ty) => Place::Registers(self.value(expr, None)),
            _ => Place::Memory(Address::at(self.value(expr, None))),
        };
        match place {
            Place::Memory(address) => Place::Memory(Address {
                is_volatile: expr.ty.is_volatile,
                span: Some(expr.span).filter(|_| !self.is_inlined_builtin(expr.span)),
                ..address
            }),
            registers => registers,
        }
    }

    /// What a pointer points to, with as much of its arithmetic as fits left to the access.
    pub(super) fn address(&mut self, pointer: &Expr) -> Address {
        match &pointer.kind {
            ExprKind::AddressOf(place) => match self.place(place) {
                Place::Memory(address) => address,
                Place::Registers(first) => Address::at(first),
            },
            ExprKind::Retype(inner) if inner.ty.pointee().is_some() => self.address(inner),
            ExprKind::Offset { pointer, index, scale } => {
                let mut address = self.address(pointer);
                let bytes = index
                    .integer()
                    .map(|index| index * i128::from(*scale) + i128::from(address.offset));
                if let Some(bytes) = bytes.filter(|bytes| bytes.abs() < 1 << 29) {
                    return Address { offset: bytes as i32, ..address };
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
                    address = Address {
                        array: address.array.clone(),
                        ..Address::at(self.pointer(&address, None))
                    };
                }
                Address {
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
                Address {
                    array: owner.map(|name| (name, address.scale as u32)).or(address.array.clone()),
                    ..address
                }
            }
            ExprKind::Local(id) => {
                let local = &self.source.locals[*id];
                Address::named(
                    self.value(pointer, None),
                    &local.name,
                    local.ty.referent().unwrap_or(&local.ty),
                )
            }
            _ => Address::at(self.value(pointer, None)),
        }
    }

    /// Makes one index of the two in `tile[y][x]`. Shared memory has 32-bit addresses, so there
    /// that is just what hardware does.
    fn merge_indices(
        &mut self,
        outer: &Address,
        index: &Expr,
        kind: Index,
        scale: i64,
    ) -> Option<Address> {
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
        self.emit_into(Opcode::Alu(Op::MulAdd32), merged, 1, [row, length, column]);
        Some(Address { index: Some((merged, Index::Signed)), scale: scale as i32, ..outer.clone() })
    }

    /// An address as a value.
    pub(super) fn pointer(&mut self, address: &Address, dst: Option<Reg>) -> Reg {
        if address.index.is_none() && address.offset == 0 {
            return self.moved(address.base, 2, true, dst);
        }
        let dst = dst.unwrap_or_else(|| self.temporary(2));
        self.access(Opcode::Offset, address, Access::default(), dst, 2, Reg::ZERO);
        dst
    }

    pub(super) fn access(
        &mut self,
        opcode: Opcode,
        address: &Address,
        access: Access,
        dst: Reg,
        rows: u32,
        value: Reg,
    ) {
        let (index, kind) = address.index.unwrap_or((Reg::ZERO, Index::Unsigned));
        self.origin.array.clone_from(&address.array);
        self.at(address.span.unwrap_or(self.origin.span), |it| {
            let instr = it.emit_into(opcode, dst, rows, [address.base, index, value]);
            instr.access = Access { index: kind, is_volatile: address.is_volatile, ..access };
            (instr.target, instr.join) = (address.offset as u32, address.scale as u32);
        });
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
