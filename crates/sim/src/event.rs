//! What the machine tells its observers. Checkers, counters and recorders know it only by these.

use std::rc::Rc;

use warpscope_lang::intrinsic::Scope;

use crate::code::{Instr, Pc};
use crate::device::traffic::Footprint;
use crate::device::{Block, Launch, Point, Stall, Work};
use crate::finding::{Explanation, Kind, Moment};
use crate::memory::{Buffer, Heap, Pointer};

pub enum Event<'a> {
    LaunchQueued(&'a Rc<Launch>),
    /// `is_awaited` tells that the host will not run again before it has synchronised.
    LaunchStarted {
        launch: &'a Rc<Launch>,
        is_awaited: bool,
        work: Work,
        start: &'a Point,
        /// Work in other streams may be in no order with it.
        has_streams: bool,
    },
    LaunchEnded {
        launch: &'a Launch,
        cycles: u64,
    },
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
    /// A warp has run one instruction.
    Issued(&'a Issue<'a>),
    Access(&'a Access<'a>),
    /// The memory system's work for one load, store or atomic.
    Traffic(Traffic),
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
        scope: Scope,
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
        work: Work,
        start: &'a Point,
        is_awaited: bool,
        heap: &'a Heap,
    },
    /// The host has waited for some of the GPU's work, or for all so far.
    Synchronized {
        awaited: &'a Point,
        is_all: bool,
    },
    /// The host has released this heap object.
    Freed(usize),
    Fault(&'a Fault<'a>),
}

pub struct Issue<'a> {
    pub launch: &'a Launch,
    /// The state after the instruction.
    pub block: &'a Block,
    pub warp: usize,
    pub pc: Pc,
    pub instr: &'a Instr,
    /// In built-in code, the call to it; otherwise `pc`.
    pub user_pc: Pc,
    /// The frame that it ran in, and how many calls deep that is.
    pub base: u32,
    pub depth: usize,
    pub mask: u32,
    /// For a branch, the lanes that jumped; for a `switch`, those that go first.
    pub taken: u32,
    pub cycle: u64,
    /// The cycles for which it keeps its scheduler busy.
    pub slots: u64,
    /// The warp could not issue from `waiting_since` until `ready_at`, because of `stall`.
    pub waiting_since: u64,
    pub ready_at: u64,
    pub stall: Stall,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Atomic(Scope),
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

#[derive(Clone, Copy, Debug)]
pub struct Traffic {
    pub pc: Pc,
    pub kind: AccessKind,
    pub lanes: u32,
    pub width: u32,
    /// 32-byte sectors of global memory.
    pub sectors: u32,
    /// Passes through shared memory's banks.
    pub wavefronts: u32,
}

/// Something wrong with the program. It is explained only if it is the first of its kind and places.
pub struct Fault<'a> {
    pub kind: Kind,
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

pub trait Observer {
    /// Returning true pauses the machine, after an instruction or at either end of a launch.
    fn on(&mut self, event: &Event) -> bool;
}

impl dyn Observer + '_ {
    /// Raises a fault that has no moment on the GPU.
    pub fn fault(&mut self, kind: Kind, places: &[Pc], explain: &dyn Fn() -> Explanation) {
        self.on(&Event::Fault(&Fault { kind, places, moment: None, count: 1, reach: 0, explain }));
    }
}

impl<A: Observer, B: Observer> Observer for (&mut A, &mut B) {
    #[inline(always)]
    fn on(&mut self, event: &Event) -> bool {
        self.0.on(event) | self.1.on(event)
    }
}

/// Pauses the machine at the end of one launch.
pub struct PauseAfter(pub u32);

impl Observer for PauseAfter {
    fn on(&mut self, event: &Event) -> bool {
        matches!(event, Event::LaunchEnded { launch, .. } if launch.index == self.0)
    }
}
