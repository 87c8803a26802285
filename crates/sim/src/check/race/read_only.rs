//! Memory that no thread can write for now. Reads of it cannot race, so they need no records.
//!
//! Only a store through a constant, such as an argument or a named array, has a known object.
//! Anything else that may write counts as writing everywhere.

use rustc_hash::FxHashMap;

use crate::code::{Code, Effect, Instruction, Pc, Processor};
use crate::device::{Block, Launch};
use crate::memory::{Pointer, Region};

#[derive(Default)]
pub struct ReadOnly {
    is_used: bool,
    /// The heap objects that the running launch may write, if they are known.
    written: Option<Vec<usize>>,
    /// By resident slot: nothing writes the block's shared memory before its next barrier.
    shared: Vec<bool>,
    /// The same, for code that starts at an instruction of the running launch.
    from: FxHashMap<Pc, bool>,
}

impl ReadOnly {
    pub fn new(is_used: bool) -> Self {
        Self { is_used, ..Self::default() }
    }

    pub fn start_launch(&mut self, code: &Code, launch: &Launch) {
        self.from.clear();
        self.written = code.function(launch.kernel, Processor::Device).and_then(|kernel| {
            let writers = (kernel.entry..kernel.end)
                .map(|pc| code.instruction(pc))
                .filter(|instruction| instruction.effect().may_write());
            writers
                .map(|instruction| Some(stored_to(instruction, code, launch)?.object()))
                .collect()
        });
    }

    pub fn start_block(&mut self, slot: usize) {
        self.shared.resize(self.shared.len().max(slot + 1), false);
        self.shared[slot] = false;
    }

    pub fn pass_barrier(&mut self, code: &Code, launch: &Launch, block: &Block) {
        let mut paths =
            block.warps.iter().flat_map(|it| it.paths.active().chain(it.paths.parked()));
        self.shared[block.common.slot] = paths.all(|path| {
            let pc = path.at.pc;
            *self.from.entry(pc).or_insert_with(|| spares_shared(pc, code, launch))
        });
    }

    #[inline(always)]
    pub fn includes(&self, object: Pointer, slot: usize) -> bool {
        self.is_used
            && match object.region() {
                Region::Shared => self.shared[slot],
                _ => self.written.as_ref().is_some_and(|it| !it.contains(&object.object())),
            }
    }
}

fn stored_to(instruction: &Instruction, code: &Code, launch: &Launch) -> Option<Pointer> {
    let parameters = code.function(launch.kernel, Processor::Device)?.parameters as usize;
    let word = |index: usize| {
        let argument = index.checked_sub(parameters).and_then(|it| launch.arguments.get(it));
        *argument.unwrap_or(&code.device_constants[index][0])
    };
    let base = match instruction {
        Instruction::Store(store) => store.address.base,
        Instruction::Update(update) => update.pointer,
        _ => return None,
    };
    base.is_constant().then(|| Pointer::of_words(&[word(base.index()), word(base.index() + 1)]))
}

/// Whether every way from `start` gets to a barrier or an exit without writing shared memory.
fn spares_shared(start: Pc, code: &Code, launch: &Launch) -> bool {
    let reached = code.flow.reachable(start, |pc| code.instruction(pc).effect() == Effect::Arrives);
    let instructions = reached.into_iter().map(|pc| code.instruction(pc));
    instructions.filter(|instruction| instruction.effect().may_write()).all(|writer| {
        stored_to(writer, code, launch).is_some_and(|object| object.region() != Region::Shared)
    })
}
