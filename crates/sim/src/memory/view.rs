//! Memory as one thread sees it: which pointers it may follow, and what they lead to.

use super::{Buffer, Heap, MemoryKind, Pointer, PointerRegion, Stack, interleaved};
use crate::code::{Pc, Processor};

/// A pointer this close to null is taken for a null pointer with an index or a member added.
const NEAR_NULL_BYTES: u64 = 1 << 36;

/// Why a pointer cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerProblem {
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

/// All memory that the host, or one warp, can name.
pub struct ReachableMemory<'a> {
    pub processor: Processor,
    pub heap: &'a mut Heap,
    pub stack: &'a mut Stack,
    pub shared: &'a mut [Buffer],
}

/// The object that a pointer names.
pub struct PointedObject<'a> {
    pub buffer: &'a mut Buffer,
    /// For a local on the GPU, the bytes of one lane.
    pub size: u32,
    /// `None` for shared and local memory.
    pub kind: Option<MemoryKind>,
}

/// A C string that has been read.
#[derive(Default)]
pub struct ReadString {
    pub bytes: Vec<u8>,
    /// With the byte that ended it.
    pub bytes_read: usize,
    /// It ended at a byte that nothing has written.
    pub ends_unwritten: bool,
}

impl<'a> ReachableMemory<'a> {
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
    ) -> Result<PointedObject<'_>, PointerProblem> {
        let index = pointer.object();
        let on_host = self.processor == Processor::Host;
        match pointer.region() {
            PointerRegion::Heap => {
                let missing = || {
                    if pointer.stands_for().is_some() {
                        PointerProblem::StandIn
                    } else {
                        PointerProblem::Wild
                    }
                };
                let object = self.heap.objects.get_mut(index).ok_or_else(missing)?;
                match (object.kind, object.freed_at) {
                    (_, Some(at)) => Err(PointerProblem::Freed(at)),
                    (MemoryKind::Host | MemoryKind::HostLiteral, _) if !on_host => {
                        Err(PointerProblem::WrongSide)
                    }
                    (MemoryKind::Device | MemoryKind::Constant, _) if on_host => {
                        Err(PointerProblem::WrongSide)
                    }
                    (MemoryKind::Constant | MemoryKind::Literal | MemoryKind::HostLiteral, _)
                        if writes =>
                    {
                        Err(PointerProblem::ReadOnly)
                    }
                    (kind, _) => Ok(PointedObject {
                        size: object.buffer.size(),
                        buffer: &mut object.buffer,
                        kind: Some(kind),
                    }),
                }
            }
            PointerRegion::Shared if !on_host => {
                let buffer = self.shared.get_mut(index).ok_or(PointerProblem::Wild)?;
                Ok(PointedObject { size: buffer.size(), buffer, kind: None })
            }
            region @ (PointerRegion::HostStack | PointerRegion::DeviceStack)
                if on_host == (region == PointerRegion::HostStack) =>
            {
                let object = self.stack.objects.get_mut(index);
                let object = object
                    .filter(|object| object.live & lanes == lanes)
                    .ok_or(PointerProblem::Dangling)?;
                Ok(PointedObject { size: object.size, buffer: &mut object.buffer, kind: None })
            }
            PointerRegion::Shared | PointerRegion::HostStack | PointerRegion::DeviceStack => {
                Err(PointerProblem::WrongSide)
            }
            PointerRegion::Nowhere if (pointer.0 as i64).unsigned_abs() < NEAR_NULL_BYTES => {
                Err(PointerProblem::Null)
            }
            PointerRegion::Nowhere | PointerRegion::Function => Err(PointerProblem::Wild),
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
    ) -> Result<(&mut Buffer, u32), PointerProblem> {
        let target = self.target(pointer, 1 << lane, writes)?;
        let fits = |offset: &u64| offset.saturating_add(length) <= target.size.into();
        let offset = u64::try_from(pointer.offset()).ok().filter(fits);
        let offset = offset.ok_or(PointerProblem::OutOfBounds)? as u32;

        let is_interleaved = pointer.region() == PointerRegion::DeviceStack;
        let start = if is_interleaved { interleaved(offset, lane) } else { offset };
        Ok((target.buffer, start))
    }

    /// Reads a C string of at most `most` bytes. An error tells where the string went wrong.
    pub fn text(
        &mut self,
        pointer: Pointer,
        most: usize,
        lane: usize,
    ) -> Result<ReadString, (Pointer, PointerProblem)> {
        let mut text = ReadString::default();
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
}
