//! Bytecode: a register machine close to a GPU's own instructions.

mod flow;
pub mod limits;
mod lower;
pub mod pointer;
pub mod rounds;
pub mod shape;
mod site;
mod unit;

use rustc_hash::FxHashMap;
use warpscope_lang::intrinsic::{Atomic, Barrier, Collective, Coordinate, Library, Scope};
use warpscope_lang::ir::{FunctionId, GlobalId, Program};
use warpscope_lang::math::MathFunction;
use warpscope_lang::ops::Op;
use warpscope_lang::source::Sources;
use warpscope_lang::types::Type;

pub use self::lower::lower;
pub use self::site::{Origin, Site, SiteId, SiteKind, Variable};
pub use self::unit::Unit;
use crate::limits::WARP_SIZE;

pub type Pc = u32;

/// A 32-bit register in the current frame, or a constant. A 64-bit value takes two, low half first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u32);

impl Reg {
    const CONSTANT: u32 = 1 << 31;
    /// Zero, in 32 or 64 bits. It also fills operands that an instruction does not use.
    pub const ZERO: Self = Self::constant(0);
    /// The device's constants hold `blockDim` and then `gridDim` here.
    pub const DIMENSIONS: Self = Self::constant(2);

    #[inline]
    pub const fn constant(index: u32) -> Self {
        Self(Self::CONSTANT | index)
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.0 >= Self::CONSTANT
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !Self::CONSTANT) as usize
    }

    #[inline]
    pub fn plus(self, rows: u32) -> Self {
        Self(self.0 + rows)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    /// `dst = op(a, b, c)`.
    Alu(Op),
    /// The same, for a division whose divisor may be zero.
    Divide(Op),
    Math(MathFunction),
    /// `dst = a + b * scale + offset`, which is also the address of a load or a store.
    Offset,
    Load,
    /// Stores `c`.
    Store,
    /// Updates `*a` with `b`. Compare-and-swap expects `c`.
    Atomic(Scope),
    /// The lanes leave the kernel.
    Exit,
    /// Waits for the block, with the predicate `a`. A `Depart` follows.
    Arrive,
    Fence(Scope),
    /// Calls `calls[target]` with the arguments from `b` on.
    Library,
    /// Goes to `target` in the lanes where `a` and `b` compare so. Lanes meet again at `join`.
    BranchEq,
    BranchNe,
    BranchLt,
    BranchLe,
    BranchBelow,
    BranchBelowOrEq,
    Jump,
    /// Goes where `switches[target]` sends `a`.
    Switch,
    /// Calls the function that `a` points to. Its frame starts at `dst`: result, then arguments.
    Call,
    Return,
    /// Points `dst` to a fresh local object of `a` bytes, described by `objects[target]`.
    Allocate,
    /// The same after a label, where the object may exist already.
    Reallocate,
    /// Marks `dst` as never written.
    Undefine,
    Coordinate(Coordinate),
    Depart(Barrier),
    /// `a` is the mask, `b` the value, and `c` the source lane, followed by the width.
    Collective,
    ActiveMask,
    Clock,
    /// Launches the kernel `a`, with the configuration and then the arguments from `b` on.
    Launch,
}

impl Opcode {
    /// Whether no other warp can tell just when it runs.
    #[inline(always)]
    pub fn is_private(self) -> bool {
        use Opcode::*;
        !matches!(self, Load | Store | Atomic(_) | Exit | Arrive | Fence(_) | Library)
    }
}

/// The type of the index in an address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Index {
    #[default]
    Unsigned,
    Signed,
    Wide,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Access {
    /// Bytes per lane: 1, 2, 4, 8 or 16.
    pub width: u8,
    pub index: Index,
    pub sign_extends: bool,
    pub is_volatile: bool,
    /// Part of a struct copy, which may move padding and unset members without using them.
    pub is_copy: bool,
}

impl Access {
    /// Widens a loaded value to a register.
    #[inline(always)]
    pub fn extend(self, value: u32) -> u32 {
        match (self.sign_extends, self.width) {
            (true, 1) => value as i8 as u32,
            (true, 2) => value as i16 as u32,
            _ => value,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instr {
    pub opcode: Opcode,
    pub unit: Unit,
    /// How many registers from `dst` on are written.
    pub rows: u8,
    pub access: Access,
    pub dst: Reg,
    pub a: Reg,
    pub b: Reg,
    pub c: Reg,
    /// Where to jump, or the index in a side table; in an address, the offset.
    pub target: u32,
    /// The immediate post-dominator of a branch, or on the host its entry in [`Code::loops`]; in an
    /// address, the scale.
    pub join: u32,
}

impl Instr {
    #[inline]
    pub fn offset(&self) -> i32 {
        self.target as i32
    }

    #[inline]
    pub fn scale(&self) -> i32 {
        self.join as i32
    }

    #[inline]
    pub fn is_branch(&self) -> bool {
        use Opcode::*;
        matches!(
            self.opcode,
            BranchEq | BranchNe | BranchLt | BranchLe | BranchBelow | BranchBelowOrEq
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    Host,
    Device,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionCode {
    pub entry: Pc,
    pub end: Pc,
    /// The registers of one frame.
    pub rows: u32,
    /// Constants that each call copies into the frame, so that host code has one kind of operand.
    pub frame_constants: (u32, Vec<u32>),
    /// Where a launch puts a kernel's arguments among the constants.
    pub parameters: u32,
    /// Static shared memory, that of its callees included.
    pub shared_bytes: u32,
    /// The indices in [`Code::shared`] of the variables that it or its callees name.
    pub shared: Vec<usize>,
    /// The other globals that it or its callees name.
    pub globals: Vec<GlobalId>,
}

#[derive(Debug)]
pub struct SwitchTable {
    pub is_wide: bool,
    pub cases: Vec<(u64, Pc)>,
    pub default: Pc,
}

#[derive(Debug)]
pub struct LibraryCall {
    pub function: Library,
    pub parameters: Vec<Type>,
    /// The text of the first argument without `&` or casts, which names an allocation.
    pub subject: warpscope_lang::Name,
}

#[derive(Debug)]
pub struct LocalObject {
    pub name: warpscope_lang::Name,
    pub ty: Type,
}

/// A whole program, ready to run.
#[derive(Debug, Default)]
pub struct Code {
    pub sources: Sources,
    pub program: Program,
    pub instrs: Vec<Instr>,
    /// No function for the device lies before this.
    pub first_device_pc: Pc,
    /// Where each instruction came from. Running code never looks here, so markers cost nothing.
    pub origins: Vec<Origin>,
    pub sites: Vec<Site>,
    pub variables: Vec<Variable>,
    /// Each function's code for the host and for the device.
    pub functions: Vec<[Option<FunctionCode>; 2]>,
    pub device_constants: Vec<[u32; WARP_SIZE]>,
    /// The `__shared__` variables. Dynamic shared memory is the first, and may be unused.
    pub shared: Vec<Option<GlobalId>>,
    pub switches: Vec<SwitchTable>,
    pub calls: Vec<LibraryCall>,
    /// The types of each launch's configuration and arguments.
    pub launches: Vec<Vec<Type>>,
    pub objects: Vec<LocalObject>,
    /// For each loop, by its backward branch: the registers that it only accumulates in.
    pub counters: FxHashMap<Pc, Vec<usize>>,
    pub loops: Vec<rounds::Loop>,
    pub atomics: Vec<Atomic>,
    pub collectives: Vec<Collective>,
}

impl Code {
    #[inline]
    pub fn function(&self, id: FunctionId, processor: Processor) -> Option<&FunctionCode> {
        self.functions.get(id)?[processor as usize].as_ref()
    }

    #[inline]
    pub fn instr(&self, pc: Pc) -> &Instr {
        &self.instrs[pc as usize]
    }

    /// The instruction that does the next real work at `pc`, past any jumps.
    pub fn destination(&self, mut pc: Pc) -> Pc {
        while self.instr(pc).opcode == Opcode::Jump
            && !self.origin(pc).starts_site
            && self.instr(pc).target > pc
        {
            pc = self.instr(pc).target;
        }
        pc
    }
}
