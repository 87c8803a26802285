//! What messages and views call the object that a pointer names.

use warpscope_lang::Name;
use warpscope_lang::ir::GlobalId;
use warpscope_lang::types::Type;

use super::{Buffer, Heap, Pointer, PointerRegion, ReachableMemory};
use crate::code::{Code, Instruction, Pc, Processor};

/// What to call an object in a message.
pub struct ObjectDescription {
    pub name: Name,
    /// Its declared type. Allocations have none.
    pub ty: Option<Type>,
    pub size: u32,
    pub made_at: Option<Pc>,
}

impl ObjectDescription {
    /// Describes an object in the heap or in shared memory.
    pub fn of(code: &Code, heap: &Heap, shared: &[Buffer], pointer: Pointer) -> Option<Self> {
        if pointer.region() == PointerRegion::Shared {
            let global = (*code.shared.get(pointer.object())?)?;
            let buffer = shared.get(pointer.object())?;
            return Self::of_global(code, global, buffer.size());
        }

        let pointer = pointer.stands_for().unwrap_or(pointer);
        let object = heap.object(pointer)?;
        let size = object.buffer.size();
        let Some(pc) = object.made_at else {
            return Self::of_global(code, GlobalId::new(pointer.object()), size);
        };
        let name = match code.instruction(pc) {
            Instruction::Library { call, .. } => code.calls[*call as usize].subject.clone(),
            _ => "".into(),
        };
        Some(Self { name, ty: None, size, made_at: Some(pc) })
    }

    fn of_global(code: &Code, id: GlobalId, size: u32) -> Option<Self> {
        let global = code.program.globals.get(id)?;
        Some(Self::of_variable(&global.name, &global.ty, size))
    }

    fn of_variable(name: &Name, ty: &Type, size: u32) -> Self {
        Self { name: name.clone(), ty: Some(ty.clone()), size, made_at: None }
    }
}

impl ReachableMemory<'_> {
    /// Describes any object, this side's locals included.
    pub fn describe(&self, code: &Code, pointer: Pointer) -> Option<ObjectDescription> {
        let own_stack = match self.processor {
            Processor::Host => PointerRegion::HostStack,
            Processor::Device => PointerRegion::DeviceStack,
        };
        if pointer.region() != own_stack {
            return ObjectDescription::of(code, self.heap, self.shared, pointer);
        }
        let object = self.stack.objects.get(pointer.object())?;
        let variable = &code.objects[object.variable as usize];
        Some(ObjectDescription::of_variable(&variable.name, &variable.ty, object.size))
    }
}
