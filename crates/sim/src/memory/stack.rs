//! Locals that live in memory. One object holds a variable for every lane of a warp.

use super::{Buffer, MAX_OBJECTS};
use crate::code::Processor;
use crate::gpu::WARP_SIZE;

const WORD_BYTES: u32 = 4;
/// The distance between two words of one lane's local.
pub const INTERLEAVED_WORD_BYTES: u32 = WORD_BYTES * WARP_SIZE as u32;

/// Where a lane's byte of a local lies. As on a GPU, the same word of all lanes is side by side, so
/// an array takes room only around the indices that are used.
#[inline(always)]
pub fn interleaved(offset: u32, lane: usize) -> u32 {
    offset / WORD_BYTES * INTERLEAVED_WORD_BYTES + WORD_BYTES * lane as u32 + offset % WORD_BYTES
}

/// One variable at one call depth.
#[derive(Clone)]
pub struct StackObject {
    /// Its index in `Code::objects`.
    pub variable: u32,
    /// Bytes per lane.
    pub size: u32,
    /// The lanes for which it exists right now.
    pub live: u32,
    pub buffer: Buffer,
}

/// The locals of the host, or of one warp.
#[derive(Clone, Default)]
pub struct Stack {
    pub objects: Vec<StackObject>,
    /// The objects made at each call depth. One is reused only by the same variable.
    by_depth: Vec<Vec<u32>>,
    /// The size of all objects, for one lane.
    pub bytes: u64,
}

impl Stack {
    /// Makes a variable exist, unwritten, for `lanes`, and gives the index of its object. `None` if
    /// a lane would need more than `room`.
    pub fn allocate(
        &mut self,
        variable: u32,
        depth: usize,
        size: u64,
        lanes: u32,
        processor: Processor,
        room: u64,
    ) -> Option<usize> {
        let index = self.find(variable, depth).or_else(|| self.add(variable, depth))?;
        let object = &mut self.objects[index];
        if u64::from(object.size) != size {
            let all = (self.bytes - u64::from(object.size)).checked_add(size);
            self.bytes = all.filter(|&all| all <= room)?;
            object.size = size as u32;
            let buffer_bytes = match processor {
                Processor::Host => object.size,
                Processor::Device => object.size.div_ceil(WORD_BYTES) * INTERLEAVED_WORD_BYTES,
            };
            object.buffer = Buffer::new(buffer_bytes, false);
        }

        match processor {
            Processor::Host if lanes != 0 => object.buffer.forget(0, object.size),
            Processor::Host => {}
            Processor::Device => object.buffer.forget_lanes(lanes),
        }
        object.live |= lanes;
        Some(index)
    }

    pub fn find(&self, variable: u32, depth: usize) -> Option<usize> {
        let mut candidates = self.by_depth.get(depth)?.iter().map(|&index| index as usize);
        candidates.find(|&index| self.objects[index].variable == variable)
    }

    fn add(&mut self, variable: u32, depth: usize) -> Option<usize> {
        let index = self.objects.len();
        if index >= MAX_OBJECTS {
            return None;
        }
        self.by_depth.resize(self.by_depth.len().max(depth + 1), Vec::new());
        self.by_depth[depth].push(index as u32);
        self.objects.push(StackObject { variable, size: 0, live: 0, buffer: Buffer::default() });
        Some(index)
    }

    /// Ends all variables, and gives the bytes of pages that are no longer held.
    #[inline]
    pub fn clear(&mut self) -> u64 {
        let mut released = 0;
        for object in &mut self.objects {
            let held = object.buffer.held_bytes();
            object.live = 0;
            object.buffer.clear();
            released += u64::from(held - object.buffer.held_bytes());
        }
        released
    }

    /// Ends the variables of a call that `lanes` return from.
    pub fn leave(&mut self, depth: usize, lanes: u32) {
        for &index in self.by_depth.get(depth).into_iter().flatten() {
            self.objects[index as usize].live &= !lanes;
        }
    }
}
