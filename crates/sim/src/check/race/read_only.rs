//! Memory that no thread can write for now. Reads of it cannot race, so they need no records.
//!
//! Only a store through a constant, such as an argument or a named array, has a known object.
//! Anything else that may write counts as writing everywhere.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Code, Instr, Opcode, Pc, Processor};
use crate::device::{Block, Launch};
use crate::memory::{Pointer, Region};

#[derive(Default)]
pub struct ReadOnly {
    /// The heap objects that the running launch may write, if they are known.
    written: Option<Vec<usize>>,
    /// By resident slot: nothing writes the block's shared memory before its next barrier.
    shared: Vec<bool>,
    /// The same, for code that starts at an instruction of the running launch.
    from: FxHashMap<Pc, bool>,
}

impl ReadOnly {
    pub fn start_launch(&mut self, code: &Code, launch: &Launch) {
        self.from.clear();
        self.written = code.function(launch.kernel, Processor::Device).and_then(|kernel| {
            let writers = (kernel.entry..kernel.end).map(|pc| code.instr(pc)).filter(may_write);
            writers.map(|instr| Some(stored_to(instr, code, launch)?.object())).collect()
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
        match object.region() {
            Region::Shared => self.shared[slot],
            _ => self.written.as_ref().is_some_and(|it| !it.contains(&object.object())),
        }
    }
}

fn may_write(instr: &&Instr) -> bool {
    use Opcode::*;
    matches!(instr.opcode, Store | Atomic(_) | Call | Return | Library | Launch)
}

fn stored_to(instr: &Instr, code: &Code, launch: &Launch) -> Option<Pointer> {
    let parameters = code.function(launch.kernel, Processor::Device)?.parameters as usize;
    let word = |index: usize| {
        let argument = index.checked_sub(parameters).and_then(|it| launch.arguments.get(it));
        *argument.unwrap_or(&code.device_constants[index][0])
    };
    (instr.opcode == Opcode::Store && instr.a.is_constant())
        .then(|| Pointer::of_words(&[word(instr.a.index()), word(instr.a.index() + 1)]))
}

/// Whether every way from `start` gets to a barrier or an exit without writing shared memory.
fn spares_shared(start: Pc, code: &Code, launch: &Launch) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(pc) = pending.pop() {
        let instr = code.instr(pc);
        if may_write(&instr)
            && stored_to(instr, code, launch).is_none_or(|it| it.region() == Region::Shared)
        {
            return false;
        }
        if seen.insert(pc) && !matches!(instr.opcode, Opcode::Arrive | Opcode::Exit) {
            pending.extend(code.successors(pc));
        }
    }
    true
}
