//! What the machine tells its observers. Checkers, counters and recorders know it only by these.

use std::rc::Rc;

use warpscope_lang::intrinsic::ThreadScope;
use warpscope_timing::Issue;

use crate::code::Pc;
use crate::device::traffic::Footprint;
use crate::device::{
    Block, ExecutedInstruction, Grid, Launch, LaunchParent, LaunchPlacement, StreamClock, WorkId,
};
use crate::finding::{Explanation, FindingKind, Moment};
use crate::memory::{Buffer, Heap, Pointer, PointerRegion};
use crate::span::TimeSpan;

/// Something that has just happened. A `slot` is a block's place among those that are resident.
pub enum Event<'a> {
    LaunchQueued(&'a Rc<Launch>),
    /// A thread has launched a kernel that need not wait for it.
    ChildLaunched(LaunchParent),
    LaunchStarted {
        launch: &'a Rc<Launch>,
        placement: &'a LaunchPlacement,
    },
    LaunchEnded(&'a Grid),
    BlockStarted {
        launch: &'a Launch,
        block: &'a Block,
        cycle: u64,
    },
    BlockEnded {
        launch: &'a Launch,
        block: &'a Block,
        cycle: u64,
    },
    /// A warp of an SM that is followed has run one instruction, which left `block` as it is.
    Executed {
        block: &'a Block,
        warp: usize,
        executed: &'a ExecutedInstruction,
    },
    /// A warp of an SM that is followed has issued one compiled operation.
    Issued {
        slot: usize,
        warp: usize,
        issue: &'a Issue,
    },
    Access(&'a Access<'a>),
    /// The block has passed a barrier.
    Barrier {
        launch: &'a Launch,
        block: &'a Block,
    },
    WarpSync {
        slot: usize,
        warp: usize,
        lanes: u32,
    },
    Fence {
        slot: usize,
        warp: usize,
        lanes: u32,
        scope: ThreadScope,
    },
    /// The host uses memory that kernels can reach too, before it has waited for all of them.
    HostAccess {
        pc: Pc,
        pointer: Pointer,
        bytes: u64,
        writes: bool,
        is_volatile: bool,
        heap: &'a Heap,
    },
    /// A copy or a fill uses memory that other work may use too.
    Copied {
        pc: Pc,
        pointer: Pointer,
        bytes: u64,
        writes: bool,
        work: WorkId,
        start: &'a StreamClock,
        is_awaited: bool,
        heap: &'a Heap,
    },
    /// The host has waited for some of the GPU's work, or for all so far.
    Synchronized {
        awaited: &'a StreamClock,
        is_all: bool,
    },
    /// The host or the GPU has spent some time on something.
    Spent(&'a TimeSpan),
    /// The host has released this heap object.
    Freed(usize),
    Fault(&'a Fault<'a>),
}

/// What an access does to the memory that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Atomic(ThreadScope),
}

/// Some lanes of a warp use one object in shared or global memory.
pub struct Access<'a> {
    pub pc: Pc,
    pub kind: AccessKind,
    pub is_volatile: bool,
    pub slot: usize,
    pub moment: Moment,
    /// The lanes whose store changed what was there.
    pub changed: u32,
    /// The start of the object.
    pub object: Pointer,
    pub object_bytes: u32,
    pub footprint: &'a Footprint<'a>,
    pub heap: &'a Heap,
    pub shared: &'a [Buffer],
}

/// Something wrong with the program. Only the first of its kind and places is explained.
pub struct Fault<'a> {
    pub kind: FindingKind,
    /// The main place first.
    pub places: &'a [Pc],
    pub moment: Option<Moment>,
    /// How many threads did it.
    pub count: u32,
    /// A later fault of greater reach explains the finding better: a race between blocks needs
    /// another fix than one between lanes.
    pub reach: u8,
    pub explain: &'a dyn Fn() -> Explanation,
}

/// Some objects in the heap and in shared memory, one bit each. Those whose numbers differ by a
/// multiple of 64 count as one.
#[derive(Clone, Copy)]
pub struct ObjectSet {
    pub heap: u64,
    pub shared: u64,
}

impl ObjectSet {
    pub const NONE: Self = Self { heap: 0, shared: 0 };
    pub const ALL: Self = Self { heap: u64::MAX, shared: u64::MAX };

    #[inline(always)]
    pub fn contains(self, object: Pointer) -> bool {
        let members =
            if object.region() == PointerRegion::Shared { self.shared } else { self.heap };
        members & Self::bit_of(object) != 0
    }

    /// The bit that stands for an object, in the half of its region.
    #[inline(always)]
    pub fn bit_of(object: Pointer) -> u64 {
        1 << (object.object() % u64::BITS as usize)
    }

    #[inline(always)]
    pub fn common_with(self, other: Self) -> Self {
        Self { heap: self.heap & other.heap, shared: self.shared & other.shared }
    }
}

/// Hears the machine's events.
pub trait Observer {
    /// Returning true pauses the machine, after an instruction or at either end of a launch.
    fn on(&mut self, event: &Event) -> bool;

    /// The objects that the block in a slot may read plainly without an event. Most accesses are
    /// such reads. The machine asks again after each barrier.
    fn ignored_reads(&self, _slot: usize) -> ObjectSet {
        ObjectSet::NONE
    }

    /// Whether to hear of each instruction of an SM, which is slow. The machine asks again whenever
    /// a block has started.
    fn follows(&self, _sm: usize) -> bool {
        false
    }
}

impl dyn Observer + '_ {
    /// Raises a fault that has no moment on the GPU.
    pub fn fault(&mut self, kind: FindingKind, places: &[Pc], explain: &dyn Fn() -> Explanation) {
        self.on(&Event::Fault(&Fault { kind, places, moment: None, count: 1, reach: 0, explain }));
    }
}

/// Both hear every event, and either can pause the machine.
impl<A: Observer, B: Observer> Observer for (&mut A, &mut B) {
    #[inline(always)]
    fn on(&mut self, event: &Event) -> bool {
        self.0.on(event) | self.1.on(event)
    }

    fn ignored_reads(&self, slot: usize) -> ObjectSet {
        self.0.ignored_reads(slot).common_with(self.1.ignored_reads(slot))
    }

    fn follows(&self, sm: usize) -> bool {
        self.0.follows(sm) || self.1.follows(sm)
    }
}

/// Hears nothing.
#[derive(Clone)]
pub struct Unobserved;

impl Observer for Unobserved {
    fn on(&mut self, _: &Event) -> bool {
        false
    }

    fn ignored_reads(&self, _: usize) -> ObjectSet {
        ObjectSet::ALL
    }
}

/// Pauses the machine at the end of the launch with this index.
pub struct PauseAfter(pub u32);

impl Observer for PauseAfter {
    fn on(&mut self, event: &Event) -> bool {
        matches!(event, Event::LaunchEnded(grid) if grid.setup.launch.index == self.0)
    }

    fn ignored_reads(&self, _: usize) -> ObjectSet {
        ObjectSet::ALL
    }
}
