//! Accesses that cannot race, and so need no records: reads of an object that nothing writes, and
//! atomics on one that nothing else uses. That is worked out for the heap over a whole launch, and
//! for shared memory from one barrier to the next.

use rustc_hash::FxHashMap;
use warpscope_lang::intrinsic::{LibraryFunction, ThreadScope};
use warpscope_lang::ir::FunctionId;

use super::means::OrderingMeans;
use crate::code::analysis::{Pointees, callee, reachable_instructions};
use crate::code::{Code, Effect, Instruction, Pc, Processor};
use crate::device::{Block, Launch};
use crate::event::{AccessKind, ObjectSet};
use crate::memory::{Pointer, PointerRegion};

/// One region's half of an [`ObjectSet`].
type ObjectMask = u64;
const ALL: ObjectMask = u64::MAX;

/// What some code may do to the objects of one region.
#[derive(Clone, Copy, Default)]
struct RegionUses {
    read: ObjectMask,
    written: ObjectMask,
    /// By atomics.
    updated: ObjectMask,
}

impl RegionUses {
    const ANY: Self = Self { read: ALL, written: ALL, updated: ALL };

    fn union(self, other: Self) -> Self {
        Self {
            read: self.read | other.read,
            written: self.written | other.written,
            updated: self.updated | other.updated,
        }
    }
}

/// What stays the same for all launches of a kernel.
struct KernelFacts {
    pointees: Pointees,
    instructions: Vec<Pc>,
}

/// Knows which objects the running launch cannot race on.
#[derive(Default)]
pub struct HarmlessObjects {
    /// Without this, no access counts as harmless.
    is_enabled: bool,
    kernels: FxHashMap<FunctionId, KernelFacts>,
    /// With fences, an atomic may pass on an order, and so has to be seen.
    has_fences: bool,
    heap: RegionUses,
    /// By resident slot, until the block's next barrier.
    shared: Vec<RegionUses>,
    /// The same for code that starts at an instruction, in the running launch.
    shared_from: FxHashMap<Pc, RegionUses>,
}

impl HarmlessObjects {
    pub fn new(is_enabled: bool) -> Self {
        Self { is_enabled, ..Self::default() }
    }

    pub fn start_launch(&mut self, code: &Code, launch: &Launch, means: OrderingMeans) {
        let kernel = self.kernels.entry(launch.kernel).or_insert_with(|| {
            let instructions = reachable_instructions(code, launch.kernel);
            KernelFacts { pointees: Pointees::of(code, launch.kernel), instructions }
        });
        let search = UseSearch { code, launch, kernel, region: PointerRegion::Heap };
        self.heap = search.uses(&kernel.instructions);
        self.has_fences = means.has_fences;
        self.shared_from.clear();
    }

    /// The block has started, or has passed a barrier.
    pub fn start_phase(&mut self, code: &Code, launch: &Launch, block: &Block) {
        let mut uses = RegionUses::default();
        let mut last_pc = None;
        let mut add = |pc: Pc| {
            if last_pc.replace(pc) != Some(pc) {
                uses = uses.union(self.uses_from(pc, code, launch));
            }
        };
        for warp in &block.warps {
            if warp.paths.is_converged() {
                add(warp.paths.current.at.pc);
                continue;
            }
            for path in warp.paths.active().chain(warp.paths.parked()) {
                add(path.at.pc);
            }
        }

        let slot = block.state.slot;
        self.shared.resize(self.shared.len().max(slot + 1), RegionUses::ANY);
        self.shared[slot] = uses;
    }

    /// What may be done to shared memory from an instruction until the next barrier.
    #[inline(never)]
    fn uses_from(&mut self, start: Pc, code: &Code, launch: &Launch) -> RegionUses {
        *self.shared_from.entry(start).or_insert_with(|| {
            let Some(kernel) = self.kernels.get(&launch.kernel) else { return RegionUses::ANY };
            let search = UseSearch { code, launch, kernel, region: PointerRegion::Shared };
            search.uses_until_barrier(start)
        })
    }

    /// The objects on which the block in a slot cannot race by an access of some kind.
    #[inline(always)]
    pub fn objects(&self, kind: AccessKind, slot: usize) -> ObjectSet {
        let rivals = |uses: &RegionUses| match kind {
            _ if !self.is_enabled => ALL,
            AccessKind::Read => uses.written | uses.updated,
            AccessKind::Atomic(_) if !self.has_fences => uses.written | uses.read,
            AccessKind::Atomic(_) | AccessKind::Write => ALL,
        };
        ObjectSet { heap: !rivals(&self.heap), shared: !self.shared.get(slot).map_or(ALL, rivals) }
    }
}

/// Looks through a launch's code for what it does to one region.
struct UseSearch<'a> {
    code: &'a Code,
    launch: &'a Launch,
    kernel: &'a KernelFacts,
    region: PointerRegion,
}

impl UseSearch<'_> {
    fn uses_until_barrier(&self, start: Pc) -> RegionUses {
        let code = self.code;
        let is_barrier = |pc| code.instruction(pc).effect() == Effect::Arrives;
        let own = code.flow.reachable(start, is_barrier);
        let mut uses = self.uses(&own);
        for pc in own {
            let beyond = match *code.instruction(pc) {
                Instruction::Call { function, .. } => callee(code, function),
                // It may go on in any caller.
                Instruction::Return => None,
                _ => continue,
            };
            let Some(callee) = beyond else { return self.uses(&self.kernel.instructions) };
            uses = uses.union(self.uses(&reachable_instructions(code, callee)));
        }
        uses
    }

    fn uses(&self, instructions: &[Pc]) -> RegionUses {
        let mut uses = RegionUses::default();
        for &pc in instructions {
            match self.code.instruction(pc) {
                Instruction::Load(_) => uses.read |= self.objects(pc),
                Instruction::Store(_) => uses.written |= self.objects(pc),
                // Between blocks, an atomic for one block is no better than a store.
                Instruction::Update(update)
                    if update.scope == ThreadScope::Block && self.region == PointerRegion::Heap =>
                {
                    uses.written |= self.objects(pc)
                }
                Instruction::Update(_) => uses.updated |= self.objects(pc),
                Instruction::Library { call, .. } if self.only_prints(*call) => uses.read = ALL,
                other if other.effect() == Effect::Anything => return RegionUses::ANY,
                _ => {}
            }
        }
        uses
    }

    /// Whether a call of the library writes nothing, and reads only the strings that it prints.
    fn only_prints(&self, call: u32) -> bool {
        matches!(
            self.code.calls[call as usize].function,
            LibraryFunction::Printf | LibraryFunction::AssertFailed
        )
    }

    /// The objects that an access may use.
    fn objects(&self, access: Pc) -> ObjectMask {
        let Some(high_words) = self.kernel.pointees.high_words(access) else { return ALL };
        let pointers = high_words.map(|word| Pointer::of_words(&[0, self.constant(word.index())]));
        let in_region = pointers.filter(|pointer| pointer.region() == self.region);
        in_region.fold(0, |objects, pointer| objects | ObjectSet::bit_of(pointer))
    }

    /// The value of a constant register in this launch, which may be one of its arguments.
    fn constant(&self, index: usize) -> u32 {
        let kernel = self.code.function(self.launch.kernel, Processor::Device);
        let place = kernel.and_then(|kernel| index.checked_sub(kernel.parameters as usize));
        let argument = place.and_then(|place| self.launch.arguments.get(place));
        *argument.unwrap_or(&self.code.device_constants[index][0])
    }
}
