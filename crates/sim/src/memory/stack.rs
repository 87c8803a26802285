//! Locals that live in memory. One object holds a variable for every lane of a warp.

use super::{Buffer, MAX_OBJECTS};

#[derive(Clone)]
pub struct StackObject {
    /// Its index in `Code::objects`.
    pub variable: u32,
    /// Bytes per lane. Each lane's copy starts a multiple of 16 bytes into the buffer.
    pub size: u32,
    /// The lanes for which it exists right now.
    pub live: u32,
    pub buffer: Buffer,
}

impl StackObject {
    pub fn stride(&self) -> u32 {
        self.size.next_multiple_of(16)
    }
}

#[derive(Clone, Default)]
pub struct Stack {
    pub objects: Vec<StackObject>,
    /// The objects made at each call depth. One is reused only by the same variable.
    by_depth: Vec<Vec<u32>>,
    pub bytes: u64,
}

impl Stack {
    /// Makes a variable exist, unwritten, for `lanes` of `lane_count`. `None` if it is too large.
    pub fn allocate(
        &mut self,
        variable: u32,
        depth: usize,
        size: u64,
        lanes: u32,
        lane_count: u32,
        room: u64,
    ) -> Option<usize> {
        let index = self.find(variable, depth).or_else(|| self.add(variable, depth))?;
        let object = &mut self.objects[index];
        if u64::from(object.size) != size {
            let bytes = size.checked_next_multiple_of(16)?.checked_mul(lane_count.into())?;
            self.bytes = (self.bytes - u64::from(object.buffer.size()))
                .checked_add(bytes)
                .filter(|&all| all <= room)?;
            (object.size, object.buffer) = (size as u32, Buffer::new(bytes as u32, false));
        }
        for lane in crate::lanes(lanes) {
            object.buffer.forget(lane as u32 * object.stride(), object.size);
        }
        object.live |= lanes;
        Some(index)
    }

    pub fn find(&self, variable: u32, depth: usize) -> Option<usize> {
        let mut candidates = self.by_depth.get(depth)?.iter().map(|&index| index as usize);
        candidates.find(|&index| self.objects[index].variable == variable)
    }

    fn add(&mut self, variable: u32, depth: usize) -> Option<usize> {
        let index = Some(self.objects.len()).filter(|&index| index < MAX_OBJECTS)?;
        self.by_depth.resize(self.by_depth.len().max(depth + 1), Vec::new());
        self.by_depth[depth].push(index as u32);
        self.objects.push(StackObject { variable, size: 0, live: 0, buffer: Buffer::default() });
        Some(index)
    }

    /// Ends the variables of a call that `lanes` return from.
    pub fn leave(&mut self, depth: usize, lanes: u32) {
        for &index in self.by_depth.get(depth).into_iter().flatten() {
            self.objects[index as usize].live &= !lanes;
        }
    }
}
