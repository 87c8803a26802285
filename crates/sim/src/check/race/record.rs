//! What is remembered of one thread's access, and which kinds of access conflict.

use crate::code::Pc;
use crate::gpu::WARP_SIZE;

/// The kind of an access, as far as races go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AccessClass {
    /// The class of an empty record.
    #[default]
    None,
    Read,
    /// A plain read of the value that an `atomicCAS` starts from.
    Guess,
    VolatileRead,
    Write,
    VolatileWrite,
    /// A volatile store after a fence.
    Release,
    Atomic,
    BlockAtomic,
}

impl AccessClass {
    pub fn is_write(self) -> bool {
        matches!(self, Self::Write | Self::VolatileWrite | Self::Release)
    }

    pub fn is_read(self) -> bool {
        matches!(self, Self::Read | Self::Guess | Self::VolatileRead)
    }

    /// Neither volatile nor atomic.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Read | Self::Guess | Self::Write)
    }

    /// Whether an access of this class races with a later one, unless something orders them.
    #[inline(always)]
    pub fn conflicts_with(self, later: Self, is_same_block: bool) -> bool {
        use AccessClass::*;
        match (self, later) {
            (None, _) | (Read | Guess | VolatileRead, Read | Guess | VolatileRead) => false,
            (BlockAtomic, _) | (_, BlockAtomic) if !is_same_block => true,
            (Release, Release) => true,
            // These are how threads are meant to signal each other.
            (
                Atomic | BlockAtomic | Release | VolatileRead,
                Atomic | BlockAtomic | Release | VolatileRead,
            ) => false,
            _ => true,
        }
    }
}

/// One access by one thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AccessRecord {
    pub block: u32,
    /// The block's count of barriers, warp syncs and fences at the time.
    pub time: u32,
    pub pc: Pc,
    pub thread: u16,
    pub class: AccessClass,
}

impl AccessRecord {
    pub fn lane(&self) -> usize {
        usize::from(self.thread) % WARP_SIZE
    }

    pub fn warp(&self) -> usize {
        usize::from(self.thread) / WARP_SIZE
    }

    /// The same access by another lane, given that of lane 0.
    #[inline(always)]
    pub fn for_lane(self, lane: usize) -> Self {
        Self { thread: self.thread + lane as u16, ..self }
    }

    pub fn is_same_warp(&self, other: &Self) -> bool {
        self.block == other.block && self.warp() == other.warp()
    }
}

/// How an old record stands to a new one, and so how much it is worth keeping.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordDistance {
    /// It happens before the new one, which can take its place.
    Covered,
    /// It is by another lane of the same warp.
    Lane,
    /// It is by another warp of the same block.
    Warp,
    /// It is by another block.
    Block,
}
