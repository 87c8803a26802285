//! Memory as one thread sees it: which pointers it may follow, and what they lead to.

use warpscope_lang::Name;
use warpscope_lang::types::Type;

use super::{Buffer, Heap, Kind, Pointer, Region, Stack, interleaved};
use crate::code::{Code, Instruction, Pc, Processor};

/// Why a pointer cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Null,
    /// It was never a pointer to any object.
    Wild,
    /// It leads to the other side's memory.
    WrongSide,
    /// It is what the host gets for the name of a variable on the GPU.
    StandIn,
    Freed(Pc),
    /// Its function has returned.
    Dangling,
    ReadOnly,
    OutOfBounds,
    Misaligned,
    /// It was given to `free`, but is not the start of such an allocation.
    NotAllocated,
}

pub struct View<'a> {
    pub processor: Processor,
    pub heap: &'a mut Heap,
    pub stack: &'a mut Stack,
    pub shared: &'a mut [Buffer],
}

/// The object that a pointer names.
pub struct Target<'a> {
    pub buffer: &'a mut Buffer,
    pub size: u32,

    /// `None` for shared and local memory.
    pub kind: Option<Kind>,
}

/// A C string that has been read.
#[derive(Default)]
pub struct Text {
    pub bytes: Vec<u8>,
    /// With the byte that ended it.
    pub bytes_read: usize,
    /// It ended at a byte that nothing has written.
    pub ends_unwritten: bool,
}

/// What to call an object in a message.
pub struct Description {
    pub name: Name,
    /// Its declared type. Allocations have none.
    pub ty: Option<Type>,
    pub size: u32,
    pub made_at: Option<Pc>,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn of_host(heap: &'a mut Heap, stack: &'a mut Stack) -> Self {
        Self { processor: Processor::Host, heap, stack, shared: &mut [] }
    }

    /// Finds a pointer's object for these lanes, without looking at the offset.
    #[inline(always)]
    pub fn target(
        &mut self,
        pointer: Pointer,
        lanes: u32,
        writes: bool,
    ) -> Result<Target<'_>, Problem> {
        let (index, on_host) = (pointer.object(), self.processor == Processor::Host);
        match pointer.region() {
            Region::Heap => {
                let missing = || {
                    if pointer.stands_for().is_some() { Problem::StandIn } else { Problem::Wild }
                };
                let object = self.heap.objects.get_mut(index).ok_or_else(missing)?;
                match (object.kind, object.freed_at) {
                    (_, Some(at)) => Err(Problem::Freed(at)),
                    (Kind::Host | Kind::HostLiteral, _) if !on_host => Err(Problem::WrongSide),
                    (Kind::Device | Kind::Constant, _) if on_host => Err(Problem::WrongSide),
                    (Kind::Constant | Kind::Literal | Kind::HostLiteral, _) if writes => {
                        Err(Problem::ReadOnly)
                    }
                    (kind, _) => Ok(Target {
                        size: object.buffer.size(),
                        buffer: &mut object.buffer,

                        kind: Some(kind),
                    }),
                }
            }
            Region::Shared if !on_host => {
                let buffer = self.shared.get_mut(index).ok_or(Problem::Wild)?;
                Ok(Target { size: buffer.size(), buffer, kind: None })
            }
            region @ (Region::HostStack | Region::DeviceStack)
                if on_host == (region == Region::HostStack) =>
            {
                let object =
                    self.stack.objects.get_mut(index).filter(|it| it.live & lanes == lanes);
                let object = object.ok_or(Problem::Dangling)?;
                Ok(Target { size: object.size, buffer: &mut object.buffer, kind: None })
            }
            Region::Shared | Region::HostStack | Region::DeviceStack => Err(Problem::WrongSide),
            Region::Nowhere if (pointer.0 as i64).unsigned_abs() < 1 << 36 => Err(Problem::Null),
            Region::Nowhere | Region::Function => Err(Problem::Wild),
        }
    }

    /// The buffer of a range of bytes, and where in it the range starts. A local on the GPU is
    /// [`interleaved`], so only the bytes of one word follow from there.
    pub fn range(
        &mut self,
        pointer: Pointer,
        length: u64,
        lane: usize,
        writes: bool,
    ) -> Result<(&mut Buffer, u32), Problem> {
        let target = self.target(pointer, 1 << lane, writes)?;
        let offset = u64::try_from(pointer.offset())
            .ok()
            .filter(|offset| offset.saturating_add(length) <= target.size.into());
        let offset = offset.ok_or(Problem::OutOfBounds)? as u32;
        let is_interleaved = pointer.region() == Region::DeviceStack;
        Ok((target.buffer, if is_interleaved { interleaved(offset, lane) } else { offset }))
    }

    /// Reads a C string of at most `most` bytes. An error tells where the string went wrong.
    pub fn text(
        &mut self,
        pointer: Pointer,
        most: usize,
        lane: usize,
    ) -> Result<Text, (Pointer, Problem)> {
        let mut text = Text::default();
        while text.bytes_read < most {
            let at = pointer.plus(text.bytes_read as i64);
            let (buffer, offset) =
                self.range(at, 1, lane, false).map_err(|problem| (at, problem))?;
            let (byte, is_defined) = buffer.byte(offset);
            text.bytes_read += 1;
            text.ends_unwritten = !is_defined;
            if byte == 0 || !is_defined {
                break;
            }
            text.bytes.push(byte);
        }
        Ok(text)
    }

    pub fn describe(&self, code: &Code, pointer: Pointer) -> Option<Description> {
        let own_stack =
            if self.processor == Processor::Host { Region::HostStack } else { Region::DeviceStack };
        if pointer.region() != own_stack {
            return Description::of(code, self.heap, self.shared, pointer);
        }
        let object = self.stack.objects.get(pointer.object())?;
        let variable = &code.objects[object.variable as usize];
        Some(Description {
            name: variable.name.clone(),
            ty: Some(variable.ty.clone()),
            size: object.size,
            made_at: None,
        })
    }
}

impl Description {
    /// Describes an object in the heap or in shared memory.
    pub fn of(code: &Code, heap: &Heap, shared: &[Buffer], pointer: Pointer) -> Option<Self> {
        let declared = |id: usize, size| {
            let global = code.program.globals.get(id)?;
            Some(Self {
                name: global.name.clone(),
                ty: Some(global.ty.clone()),
                size,
                made_at: None,
            })
        };
        if pointer.region() == Region::Shared {
            return declared(
                (*code.shared.get(pointer.object())?)?,
                shared.get(pointer.object())?.size(),
            );
        }
        let pointer = pointer.stands_for().unwrap_or(pointer);
        let object = heap.object(pointer)?;
        let Some(pc) = object.made_at else {
            return declared(pointer.object(), object.buffer.size());
        };
        let name = if let Instruction::Library { call, .. } = code.instruction(pc) {
            code.calls[*call as usize].subject.clone()
        } else {
            "".into()
        };
        Some(Self { name, ty: None, size: object.buffer.size(), made_at: Some(pc) })
    }
}
