//! The program's GPU memory in one buffer, for as long as launches follow one another.

use warpscope_sim::Machine;
use warpscope_sim::code::shape;
use warpscope_sim::device::Launch;
use warpscope_sim::explain::grouped;
use warpscope_sim::memory::{Heap, MemoryKind, Object, Pointer};

use super::GpuFailure;
use super::device::OpenGpu;

/// Objects are aligned as by `cudaMalloc`, so that accesses fall into the same sectors as in CUDA.
const ALIGNMENT: u64 = 256;

/// The objects of the host's heap that kernels can reach, copied to the GPU.
pub struct UploadedMemory {
    pub heap: wgpu::Buffer,
    pub objects: wgpu::Buffer,
    /// The word at which each object starts, as `objects` has it too.
    starts: Vec<u32>,
}

fn is_reachable(object: &Object) -> bool {
    object.kind != MemoryKind::Host && object.buffer.size() > 0
}

impl UploadedMemory {
    pub fn upload(gpu: &OpenGpu, heap: &Heap) -> Result<Self, GpuFailure> {
        // An object that a kernel must not use starts at word 0, where nothing is kept.
        let mut starts = Vec::new();
        let mut end = ALIGNMENT;
        for object in &heap.objects {
            if is_reachable(object) {
                starts.push((end / 4) as u32);
                end += u64::from(object.buffer.size()).next_multiple_of(ALIGNMENT);
            } else {
                starts.push(0);
            }
        }

        let limits = gpu.device.limits();
        let room = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        if end > room {
            let needed = grouped(end >> 20);
            let room = grouped(room >> 20);
            return Err(GpuFailure::OfDevice(format!(
                "the program needs {needed} MiB, and this GPU offers WebGPU {room}; make it smaller"
            )));
        }

        let memory =
            Self { heap: gpu.storage(end), objects: gpu.storage(4 * starts.len() as u64), starts };
        gpu.write_words(&memory.objects, &memory.starts);
        let placed = heap.objects.iter().zip(&memory.starts);
        for (object, &start) in placed.filter(|(object, _)| is_reachable(object)) {
            for (offset, bytes) in object.buffer.stored() {
                gpu.queue.write_buffer(&memory.heap, 4 * u64::from(start) + offset as u64, bytes);
            }
        }
        Ok(memory)
    }

    pub async fn download(self, gpu: &OpenGpu, heap: &mut Heap) -> Result<(), GpuFailure> {
        let store = |bytes: &[u8]| {
            for (object, &start) in heap.objects.iter_mut().zip(&self.starts) {
                if is_reachable(object)
                    && !matches!(object.kind, MemoryKind::Constant | MemoryKind::Literal)
                {
                    let size = object.buffer.size() as usize;
                    object.buffer.write(0, &bytes[4 * start as usize..][..size]);
                }
            }
        };
        let result = gpu.read(&self.heap, self.heap.size(), store).await;
        self.heap.destroy();
        result
    }
}

/// A launch's arguments as the shader takes them: each in whole words, and structs as in memory.
pub fn arguments(machine: &Machine, launch: &Launch) -> Vec<u32> {
    let kernel = &machine.code.program.functions[launch.kernel];
    let mut words = Vec::new();
    for (parameter, rows) in launch.arguments_of(kernel) {
        let ty = &parameter.ty;
        if ty.scalar().is_some() {
            words.extend(rows);
            continue;
        }

        let mut bytes = vec![0; ty.size().unwrap_or(0).next_multiple_of(4) as usize];
        match shape::leaves(ty) {
            Some(leaves) => {
                for leaf in leaves.iter() {
                    for at in 0..leaf.scalar.size() as usize {
                        let word = rows[leaf.row as usize + at / 4];
                        bytes[leaf.offset as usize + at] = word.to_le_bytes()[at % 4];
                    }
                }
            }
            None => {
                let copy = &machine.heap().objects[Pointer::of_words(rows).object()].buffer;
                for at in 0..copy.size() {
                    bytes[at as usize] = copy.byte(at).0;
                }
            }
        }
        words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    }
    words
}
