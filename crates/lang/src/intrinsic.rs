//! Operations that a back end provides. The built-in headers bind names to them with `asm("…")`.

use strum::EnumString;

use crate::ir::{LabelId, Side};
use crate::math::MathFunction;
use crate::ops::Op;
use crate::types::BitRange;
use crate::unwinding::ExceptionLanding;

/// An operation that has no body in the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Op(Op),
    Math(MathFunction),
    /// Builds the result's struct from one argument per field.
    Construct,
    /// An operation on pairs of narrow floats. The front end spells it with the next two.
    OnPairs(Op),
    PairAsWord,
    WordAsPair,
    Atomic(AtomicOp, ThreadScope),
    Fence(ThreadScope),
    Barrier(BarrierKind),
    Collective(Collective),
    ActiveMask,
    Clock,
    Library(LibraryFunction),
    /// A label and a jump inside an expression, on an exception's way. Only the host has these.
    Label(LabelId),
    Goto(LabelId),
    /// The value of its argument. The front end replaces this, so no back end meets it.
    Guarded(ExceptionLanding),
    /// Some bits of its argument. The front end replaces this too.
    BitField(BitRange),
    /// The test of a `?:`, of which the front end keeps one arm for each side.
    IsOnGpu,
}

/// What an atomic stores in place of the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    /// Stores `op(old, value)`.
    Update(Op),
    Exchange,
    CompareAndSwap,
}

/// Which threads an atomic or a fence holds for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum ThreadScope {
    Block,
    Device,
}

/// What a block's barrier makes of the predicates that its threads bring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum BarrierKind {
    Plain,
    Count,
    And,
    Or,
}

/// A `*_sync` operation among the lanes that its mask names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum Collective {
    SyncWarp,
    Shuffle,
    ShuffleUp,
    ShuffleDown,
    ShuffleXor,
    Ballot,
    Any,
    All,
    MatchAny,
    #[strum(disabled)]
    Reduce(Op),
    /// The whole warp is about to load or store a tile, or has just done so. Each lane passes the
    /// tile's address, and the bytes from one of its rows to the next.
    Tile,
    /// Turns a matrix of 8 by 8 halves, of which each lane holds two neighbours.
    Transpose,
    /// One instruction of a tensor core, on four words of A, two of B and four of C in each lane.
    #[strum(disabled)]
    Multiply(TensorFactors),
}

/// What a tensor core multiplies. It sums in floats, unless the name or the factors say otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum TensorFactors {
    Halves,
    HalvesIntoHalves,
    BFloat16s,
    /// Floats, of which it uses 19 bits.
    TensorFloats,
    SignedBytes,
    UnsignedBytes,
    Doubles,
}

/// The coordinates that CUDA gives each thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum Coordinate {
    ThreadIdx,
    BlockIdx,
    BlockDim,
    GridDim,
}

/// The part of the C library and the CUDA runtime that cannot be written in the language itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum LibraryFunction {
    Printf,
    Fprintf,
    Snprintf,
    Sprintf,
    AssertFailed,
    Trap,
    Exit,
    Malloc,
    Calloc,
    Realloc,
    Free,
    Memmove,
    Memset,
    Rand,
    Srand,
    AllocationSize,
    Throw,
    Strtod,
    Nanoseconds,
    #[strum(disabled)]
    File(FileCall),
    #[strum(disabled)]
    Capture(CaptureCall),
    #[strum(disabled)]
    Cuda(RuntimeCall),
    /// A launch by a call, whose arguments lie behind pointers.
    CudaLaunch,
    /// Stands around a launch argument that is the host's address of a device variable.
    CudaPassSymbol,
    /// Stands at the start of `grid.sync()`.
    RequireCooperativeLaunch,
    #[strum(disabled)]
    Device(DeviceCall),
}

/// What hardware does for a kernel, and the language cannot say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum DeviceCall {
    /// Makes the bytes that the thread has just stored a copy that is still on its way. It takes
    /// their address, their number, and the barrier that waits for them or null.
    StartCopy,
    /// Makes one group of the thread's new copies.
    CommitCopies,
    /// Waits for all but so many of the thread's latest groups.
    AwaitCopies,
    /// Waits for the thread's copies that belong to a barrier.
    AwaitCopiesOf,
    /// The address of the texel nearest to some coordinates.
    LocateTexel,
    /// The four channels of a texture at some coordinates.
    Sample,
    SmNumber,
    SmCount,
    DynamicSharedBytes,
    /// The warp's place on its SM.
    WarpSlot,
    Nanoseconds,
    CreateStream,
    /// The error of the thread's last launch. It is cleared if the argument says so.
    LastError,
}

/// A call on the program's private files and standard streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum FileCall {
    Open,
    Close,
    Remove,
    Rename,
    Read,
    Write,
    Get,
    Unget,
    Seek,
    Tell,
    HasEnded,
    HasFailed,
    Clear,
}

/// What graphs are built on: recording the operations of a stream, and replaying them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum CaptureCall {
    Begin,
    End,
    State,
    Count,
    Origin,
    Predecessor,
    HostFunction,
    SetReplaying,
    Replay,
}

/// A call of the CUDA runtime. A copy or a fill is asynchronous if it is also given a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum RuntimeCall {
    GetLastError,
    PeekAtLastError,
    /// Has nothing to do, but like any call returns the error of a kernel that has failed.
    Succeed,
    /// Reports a wrong argument, given its error and the reason.
    Refuse,
    NoSuchDevice,
    DeviceAttribute,
    DeviceName,
    DeviceReset,
    SetLimit,
    GetLimit,
    Synchronize,
    Malloc,
    MallocManaged,
    MallocHost,
    MallocAsync,
    Free,
    FreeHost,
    FreeAsync,
    HostGetDevicePointer,
    HostRegister,
    HostUnregister,
    MemoryType,
    MemoryInUse,
    SymbolAddress,
    SymbolSize,
    Prefetch,
    Advise,
    Memcpy,
    Memcpy2D,
    MemcpyToSymbol,
    MemcpyFromSymbol,
    Memset,
    Memset2D,
    StreamCreate,
    StreamDestroy,
    StreamQuery,
    StreamSynchronize,
    StreamWaitEvent,
    EventCreate,
    EventDestroy,
    EventRecord,
    EventQuery,
    EventSynchronize,
    EventElapsedTime,
    AllowSharedMemory,
    MostThreads,
    KernelRegisters,
    KernelSharedBytes,
    /// Says what the next launch, which is a library's, must at least do.
    LibraryWork,
    Occupancy,
}

impl LibraryFunction {
    fn side(self) -> Side {
        match self {
            Self::Printf
            | Self::AssertFailed
            | Self::Malloc
            | Self::Free
            | Self::AllocationSize => Side::Both,
            Self::Trap | Self::RequireCooperativeLaunch | Self::Device(_) => Side::Device,
            _ => Side::Host,
        }
    }
}

impl Collective {
    /// Whether the lanes' accesses before it come before those after it.
    pub fn orders_memory(self) -> bool {
        matches!(self, Self::SyncWarp | Self::Tile | Self::Multiply(_))
    }

    pub fn is_on_matrices(self) -> bool {
        matches!(self, Self::Tile | Self::Transpose | Self::Multiply(_))
    }

    pub fn is_shuffle(self) -> bool {
        matches!(self, Self::Shuffle | Self::ShuffleUp | Self::ShuffleDown | Self::ShuffleXor)
    }
}

impl Intrinsic {
    /// Reads a binding such as `Op Popcount32` or `Atomic Device Add32`.
    pub(crate) fn parse(binding: &str) -> Option<Self> {
        let words: Vec<_> = binding.split(' ').collect();
        Some(match words[..] {
            ["Op", op] => Self::Op(op.parse().ok()?),
            ["Math", function] => Self::Math(function.parse().ok()?),
            ["Construct"] => Self::Construct,
            ["OnPairs", op] => Self::OnPairs(op.parse().ok()?),
            ["PairAsWord"] => Self::PairAsWord,
            ["WordAsPair"] => Self::WordAsPair,
            ["Atomic", scope, kind] => {
                let atomic = match kind {
                    "Exchange" => AtomicOp::Exchange,
                    "CompareAndSwap" => AtomicOp::CompareAndSwap,
                    op => AtomicOp::Update(op.parse().ok()?),
                };
                Self::Atomic(atomic, scope.parse().ok()?)
            }
            ["Fence", scope] => Self::Fence(scope.parse().ok()?),
            ["Barrier", kind] => Self::Barrier(kind.parse().ok()?),
            ["Warp", "Reduce", op] => Self::Collective(Collective::Reduce(op.parse().ok()?)),
            ["Warp", "Multiply", factors] => {
                Self::Collective(Collective::Multiply(factors.parse().ok()?))
            }
            ["Warp", kind] => Self::Collective(kind.parse().ok()?),
            ["ActiveMask"] => Self::ActiveMask,
            ["IsOnGpu"] => Self::IsOnGpu,
            ["Device", call] => Self::Library(LibraryFunction::Device(call.parse().ok()?)),
            ["Clock"] => Self::Clock,
            ["File", call] => Self::Library(LibraryFunction::File(call.parse().ok()?)),
            ["Capture", call] => Self::Library(LibraryFunction::Capture(call.parse().ok()?)),
            ["Cuda", call] => Self::Library(LibraryFunction::Cuda(call.parse().ok()?)),
            [function] => Self::Library(function.parse().ok()?),
            _ => return None,
        })
    }

    /// Where this can run.
    pub fn side(self) -> Side {
        match self {
            Self::Library(function) => function.side(),
            Self::Atomic(..)
            | Self::Fence(_)
            | Self::Barrier(_)
            | Self::Collective(_)
            | Self::ActiveMask
            | Self::Clock => Side::Device,
            _ => Side::Both,
        }
    }

    /// The first compute capability that has this, as in `__CUDA_ARCH__`.
    pub(crate) fn first_arch(self) -> u32 {
        match self {
            Self::Collective(Collective::Multiply(
                TensorFactors::BFloat16s | TensorFactors::TensorFloats | TensorFactors::Doubles,
            )) => 800,
            Self::Collective(
                Collective::MatchAny
                | Collective::Tile
                | Collective::Transpose
                | Collective::Multiply(_),
            ) => 700,
            Self::Collective(Collective::Reduce(_)) => 800,
            Self::Library(LibraryFunction::Device(
                DeviceCall::StartCopy
                | DeviceCall::CommitCopies
                | DeviceCall::AwaitCopies
                | DeviceCall::AwaitCopiesOf,
            )) => 700,
            _ => 0,
        }
    }
}
