//! A program's static variables and literals, which are the first objects of its heap.

use typed_index_collections::{TiVec, ti_vec};
use warpscope_lang::ir::{Global, GlobalId, GlobalSpace, InitialPart, Program};

use super::{Buffer, Heap, KernelHeap, MemoryKind, Object, PageHome, Pointer};
use crate::code::{Code, Processor};

impl Heap {
    pub fn new(code: &Code) -> Self {
        let mut heap = Self::default();
        for (global, is_on_gpu) in code.program.globals.iter().zip(globals_on_gpu(code)) {
            let kind = match global.space {
                GlobalSpace::Shared | GlobalSpace::DynamicShared | GlobalSpace::Device => {
                    MemoryKind::Device
                }
                GlobalSpace::Host => MemoryKind::Host,
                GlobalSpace::Constant => MemoryKind::Constant,
                GlobalSpace::Managed => MemoryKind::Managed,
                GlobalSpace::Literal if is_on_gpu => MemoryKind::Literal,
                GlobalSpace::Literal => MemoryKind::HostLiteral,
            };
            let buffer = initial_buffer(global, &code.program);
            heap.bytes += u64::from(buffer.size());
            heap.objects.push(Object {
                kind,
                buffer,
                made_at: None,
                freed_at: None,
                is_from_kernel: false,
            });
        }
        heap
    }

    /// Gives the GPU's variables their first values again, and its heap its first size.
    pub fn reset_device(&mut self, program: &Program) {
        for (object, global) in self.objects.iter_mut().zip(&program.globals) {
            // Managed variables keep their values.
            if matches!(global.space, GlobalSpace::Device | GlobalSpace::Constant) {
                object.buffer = initial_buffer(global, program);
            }
        }
        self.kernel_heap = KernelHeap::default();
    }
}

fn is_device_variable(global: &Global) -> bool {
    matches!(global.space, GlobalSpace::Device | GlobalSpace::Constant | GlobalSpace::Managed)
}

fn initial_buffer(global: &Global, program: &Program) -> Buffer {
    // Each block has its own shared variables.
    let is_shared = matches!(global.space, GlobalSpace::Shared | GlobalSpace::DynamicShared);
    let size = global.ty.size().filter(|_| !is_shared);
    let mut buffer = Buffer::new(size.unwrap_or(0) as u32, true);

    for (offset, initial) in &global.initial {
        let pointer = match initial {
            InitialPart::Bytes(bytes) => {
                buffer.write(*offset as u32, bytes);
                continue;
            }
            // The host has only a stand-in for the address of a variable on the GPU.
            InitialPart::Address(id, offset)
                if global.space == GlobalSpace::Host
                    && matches!(
                        program.globals[*id].space,
                        GlobalSpace::Device | GlobalSpace::Constant
                    ) =>
            {
                Pointer::stand_in(*id).plus(*offset)
            }
            InitialPart::Address(id, offset) => Pointer::to_global(*id).plus(*offset),
            InitialPart::Function(id) => Pointer::to_function(*id),
        };
        buffer.write(*offset as u32, &pointer.0.to_le_bytes());
    }

    if global.space == GlobalSpace::Managed {
        buffer.manage(PageHome::Nowhere);
    }
    buffer
}

/// For each global, whether device code names it, or a first value on the GPU points to it.
fn globals_on_gpu(code: &Code) -> TiVec<GlobalId, bool> {
    let globals = &code.program.globals;
    let functions = code.functions.keys().filter_map(|id| code.function(id, Processor::Device));
    let mut pending: Vec<_> = functions.flat_map(|function| function.globals.clone()).collect();
    pending.extend(globals.keys().filter(|&id| is_device_variable(&globals[id])));

    let mut is_on_gpu = ti_vec![false; globals.len()];
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut is_on_gpu[id], true) {
            continue;
        }
        for (_, initial) in &globals[id].initial {
            if let InitialPart::Address(target, _) = initial {
                pending.push(*target);
            }
        }
    }
    is_on_gpu
}
