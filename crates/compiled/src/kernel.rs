//! A compiled kernel, as the timing model sees it.

use rustc_hash::FxHashMap;
use warpscope_bytecode::Pc;
use warpscope_bytecode::analysis::BlockId;
use warpscope_lang::intrinsic::ThreadScope;

use crate::{NodeId, OperationCost};

/// How many results of varying latency a warp can wait for one by one.
pub const SCOREBOARDS: usize = 32;

/// The place of a region in [`Kernel::regions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegionId(pub u32);

/// The result of compiling a kernel.
#[derive(Debug)]
pub struct Kernel {
    /// The nodes, of which a warp starts at the first.
    pub nodes: Vec<KernelNode>,
    pub regions: Vec<KernelRegion>,
    /// Some copy of each block, for lanes that get to it by no edge: from a call that was not
    /// inlined, or after undefined behaviour.
    pub any_copy: FxHashMap<BlockId, NodeId>,
    /// The registers per thread.
    pub registers: u32,
}

/// One copy of a block of bytecode. Inlining and unrolling make several.
#[derive(Debug)]
pub struct KernelNode {
    pub block: BlockId,
    pub region: RegionId,
    /// The node whose being reached makes this one's operations issue: itself, or for a
    /// predicated one the branch before it.
    pub guard: NodeId,
    pub successors: Vec<NodeId>,
    /// In built-in code, the call to it; otherwise its last instruction.
    pub user_pc: Pc,
}

/// Nodes that follow one another, and whose operations are scheduled together. Lanes may leave
/// early, as in the last rounds of an unrolled loop, and the later nodes then cost nothing.
#[derive(Debug)]
pub struct KernelRegion {
    /// The operations, in the order of issue.
    pub operations: Vec<Operation>,
}

/// One machine instruction, or a fixed sequence of them.
#[derive(Clone, Debug)]
pub struct Operation {
    pub action: OperationAction,
    pub cost: OperationCost,
    pub node: NodeId,
    /// The instruction that has to run before this can issue. An access gets its addresses there.
    pub source: Option<(NodeId, Pc)>,
    /// The user's instruction that it is counted under.
    pub user_pc: Pc,
    /// The earlier operations of its region whose results it reads after a fixed latency.
    pub inputs: Vec<usize>,
    /// The scoreboards that it waits for, one bit each.
    pub awaits: u32,
    /// The scoreboard that tells when its result has arrived, if anything waits for that.
    pub signals: Option<u8>,
}

/// What an operation does, as far as timing has to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationAction {
    Compute,
    /// The width is in bytes per lane.
    Load {
        width: u8,
    },
    Store {
        width: u8,
    },
    Update {
        width: u8,
        style: AtomicStyle,
    },
    /// Moves a register that does not fit to local memory, or back.
    Spill,
    Reload,
    Shuffle,
    Fence(ThreadScope),
    Copies(CopyStep),
    Clock,
    /// A call of a function that was not inlined, or of the library.
    Call,
    Branch,
    Arrive,
    Exit,
}

/// What a thread does about its asynchronous copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyStep {
    /// The thread's new copies become a group.
    Commit,
    /// The thread waits for all but so many of the latest groups.
    AwaitAllBut(u8),
    AwaitOldest,
}

/// How an atomic treats lanes that name the same address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicStyle {
    /// The lanes take turns.
    Integer,
    /// The lanes take slower turns. In shared memory, each is a round of compare-and-swap.
    Float,
    /// The atomic adds 1 and its result is not used, so shared memory can count the lanes instead.
    Count,
    /// All lanes are known to name one address, so the warp combines its values first.
    Combined,
}

impl OperationAction {
    /// Whether its result takes a time that only running can tell.
    pub fn has_varying_latency(self) -> bool {
        matches!(self, Self::Load { .. } | Self::Update { .. } | Self::Shuffle)
    }

    /// The bytes that each lane moves, if it stands for an access in the source.
    pub fn width(self) -> Option<u8> {
        match self {
            Self::Load { width } | Self::Store { width } | Self::Update { width, .. } => {
                Some(width)
            }
            Self::Compute
            | Self::Spill
            | Self::Reload
            | Self::Shuffle
            | Self::Fence(_)
            | Self::Copies(_)
            | Self::Clock
            | Self::Call
            | Self::Branch
            | Self::Arrive
            | Self::Exit => None,
        }
    }
}
