//! The program's GPU memory in one buffer, for as long as launches follow one another.

use warpscope_sim::Machine;
use warpscope_sim::code::shape;
use warpscope_sim::device::Launch;
use warpscope_sim::explain::grouped;
use warpscope_sim::memory::{Heap, Kind, Object, Pointer};

use super::Failure;
use super::device::Gpu;

/// As `cudaMalloc` aligns, so that accesses fall into sectors as they would under CUDA.
const ALIGNMENT: u64 = 256;

pub struct Memory {
    pub heap: wgpu::Buffer,
    pub objects: wgpu::Buffer,
    /// The word at which each object starts, as `objects` has it too.
    starts: Vec<u32>,
}

fn is_reachable(object: &Object) -> bool {
    object.kind != Kind::Host && object.buffer.size() > 0
}

impl Memory {
    pub fn upload(gpu: &Gpu, heap: &Heap) -> Result<Self, Failure> {
        // What a kernel must not use leads to the start, where nothing is kept.
        let (mut starts, mut end) = (Vec::new(), ALIGNMENT);
        for object in &heap.objects {
            starts.push(if is_reachable(object) { (end / 4) as u32 } else { 0 });
            end += u64::from(object.buffer.size()).next_multiple_of(ALIGNMENT)
                * u64::from(is_reachable(object));
        }
        let limits = gpu.device.limits();
        let room = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        if end > room {
            let (needed, room) = (grouped(end >> 20), grouped(room >> 20));
            return Err(Failure::OfDevice(format!(
                "the program needs {needed} MiB, and this GPU offers WebGPU {room}; make it smaller"
            )));
        }
        let memory =
            Self { heap: gpu.storage(end), objects: gpu.storage(4 * starts.len() as u64), starts };
        gpu.write_words(&memory.objects, &memory.starts);
        for (object, &start) in
            heap.objects.iter().zip(&memory.starts).filter(|it| is_reachable(it.0))
        {
            for (offset, bytes) in object.buffer.stored() {
                gpu.queue.write_buffer(&memory.heap, 4 * u64::from(start) + offset as u64, bytes);
            }
        }
        Ok(memory)
    }

    pub async fn download(self, gpu: &Gpu, heap: &mut Heap) -> Result<(), Failure> {
        let store = |bytes: &[u8]| {
            let is_writable = |object: &Object| {
                is_reachable(object) && !matches!(object.kind, Kind::Constant | Kind::Literal)
            };
            for (object, &start) in
                heap.objects.iter_mut().zip(&self.starts).filter(|it| is_writable(it.0))
            {
                object
                    .buffer
                    .write(0, &bytes[4 * start as usize..][..object.buffer.size() as usize]);
            }
        };
        let result = gpu.read(&self.heap, self.heap.size(), store).await;
        self.heap.destroy();
        result
    }
}

/// A launch's arguments as the shader takes them: each in whole words, and structs as in memory.
pub fn arguments(machine: &Machine, launch: &Launch) -> Vec<u32> {
    let (mut words, kernel) = (Vec::new(), &machine.code.program.functions[launch.kernel]);
    for (ty, rows) in launch.arguments_of(kernel).map(|(parameter, rows)| (&parameter.ty, rows)) {
        if ty.scalar().is_some() {
            words.extend(rows);
            continue;
        }
        let mut bytes = vec![0; ty.size().unwrap_or(0).next_multiple_of(4) as usize];
        match shape::leaves(ty) {
            Some(leaves) => {
                for (leaf, at) in leaves
                    .iter()
                    .flat_map(|leaf| (0..leaf.scalar.size() as usize).map(move |at| (leaf, at)))
                {
                    bytes[leaf.offset as usize + at] =
                        rows[leaf.row as usize + at / 4].to_le_bytes()[at % 4];
                }
            }
            None => {
                let copy = &machine.heap().objects[Pointer::of_words(rows).object()].buffer;
                (0..copy.size()).for_each(|at| bytes[at as usize] = copy.byte(at).0);
            }
        }
        words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    }
    words
}
