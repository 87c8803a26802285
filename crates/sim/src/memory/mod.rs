//! Memory: a table of objects, whose addresses are never reused.

mod buffer;
mod stack;
mod view;

pub use warpscope_bytecode::limits::MAX_BYTES;
pub use warpscope_bytecode::pointer::{MAX_OBJECTS, Pointer, Region};
use warpscope_lang::ir::{Initial, Program, Space};

pub use self::buffer::{Buffer, PAGE_BYTES, Page};
pub use self::stack::Stack;
pub use self::view::{Description, Problem, View};
use crate::code::Pc;

/// Who can reach an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Host,
    Device,
    Constant,
    Managed,
    Pinned,
    /// Read by both sides, written by neither.
    Literal,
}

impl Kind {
    /// Whether the host and a kernel can both use it, and so race on it.
    pub fn is_common(self) -> bool {
        matches!(self, Self::Managed | Self::Pinned)
    }
}

#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    pub buffer: Buffer,
    /// The call that made it. Static variables have none; their index is their `GlobalId`.
    pub made_at: Option<Pc>,
    pub freed_at: Option<Pc>,
}

#[derive(Clone, Default)]
pub struct Heap {
    pub objects: Vec<Object>,
    pub bytes: u64,
}

impl Heap {
    pub fn new(program: &Program) -> Self {
        let mut heap = Self::default();
        for global in &program.globals {
            let (kind, size) = match global.space {
                Space::Shared | Space::DynamicShared => (Kind::Device, None),
                Space::Host => (Kind::Host, global.ty.size()),
                Space::Device => (Kind::Device, global.ty.size()),
                Space::Constant => (Kind::Constant, global.ty.size()),
                Space::Managed => (Kind::Managed, global.ty.size()),
                Space::Literal => (Kind::Literal, global.ty.size()),
            };
            let mut buffer = Buffer::new(size.unwrap_or(0) as u32, true);
            for (offset, initial) in &global.initial {
                let pointer = match initial {
                    Initial::Bytes(bytes) => {
                        buffer.write(*offset as u32, bytes);
                        continue;
                    }
                    Initial::Address(id, offset) => Pointer::to(Region::Heap, *id).plus(*offset),
                    Initial::Function(id) => Pointer::to(Region::Function, *id),
                };
                buffer.write(*offset as u32, &pointer.0.to_le_bytes());
            }
            heap.bytes += u64::from(buffer.size());
            heap.objects.push(Object { kind, buffer, made_at: None, freed_at: None });
        }
        heap
    }

    /// `None` past the simulator's limits.
    pub fn allocate(&mut self, kind: Kind, bytes: u64, zeroed: bool, at: Pc) -> Option<Pointer> {
        if bytes > MAX_BYTES.saturating_sub(self.bytes) || self.objects.len() == MAX_OBJECTS {
            return None;
        }
        self.bytes += bytes;
        self.objects.push(Object {
            kind,
            buffer: Buffer::new(bytes as u32, zeroed),
            made_at: Some(at),
            freed_at: None,
        });
        Some(Pointer::to(Region::Heap, self.objects.len() - 1))
    }

    pub fn object(&self, pointer: Pointer) -> Option<&Object> {
        self.objects.get(pointer.object()).filter(|_| pointer.region() == Region::Heap)
    }

    pub fn size_of(&self, pointer: Pointer) -> u64 {
        self.object(pointer).map_or(0, |object| object.buffer.size().into())
    }

    pub fn free(&mut self, object: usize, at: Pc) {
        let object = &mut self.objects[object];
        self.bytes -= u64::from(std::mem::take(&mut object.buffer).size());
        object.freed_at = Some(at);
    }

    /// Frees what `pointer` is the start of, if it is a live allocation of one of these kinds.
    pub fn release(&mut self, pointer: Pointer, kinds: &[Kind], at: Pc) -> Result<(), Problem> {
        match self.object(pointer) {
            _ if pointer.0 == 0 => {}
            Some(Object { freed_at: Some(at), .. }) => return Err(Problem::Freed(*at)),
            Some(Object { kind, made_at: Some(_), .. })
                if kinds.contains(kind) && pointer.offset() == 0 =>
            {
                self.free(pointer.object(), at);
            }
            _ => return Err(Problem::NotAllocated),
        }
        Ok(())
    }
}
