//! The instructions, and the kinds of operand that they have.

use warpscope_lang::intrinsic::{AtomicOp, BarrierKind, Collective, ThreadScope};
use warpscope_lang::math::MathFunction;
use warpscope_lang::ops::Op;

/// The place of an instruction in [`Code::instructions`](crate::Code).
pub type Pc = u32;

/// A 32-bit register in the current frame, or a constant. A 64-bit value takes two, low half first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u32);

impl Reg {
    /// The bit that marks a constant.
    const CONSTANT: u32 = 1 << 31;
    /// Zero, in 32 or 64 bits. It also fills the operands that an operation lacks.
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

    /// This register and those after it.
    #[inline]
    pub fn rows(self, count: u32) -> RegisterRows {
        RegisterRows { first: self, count }
    }
}

/// Registers that follow one another. Each is a row, with a word for every lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterRows {
    pub first: Reg,
    pub count: u32,
}

impl RegisterRows {
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Reg> {
        (0..self.count).map(move |row| self.first.plus(row))
    }

    pub fn contains(self, register: Reg) -> bool {
        register.0.wrapping_sub(self.first.0) < self.count
    }
}

/// The type of the index in an address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IndexType {
    #[default]
    Unsigned,
    Signed,
    Wide,
}

impl IndexType {
    /// The registers that such an index takes.
    pub fn rows(self) -> u32 {
        match self {
            Self::Unsigned | Self::Signed => 1,
            Self::Wide => 2,
        }
    }
}

/// `base + index * scale + offset`, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Reg,
    pub index: Reg,
    pub index_type: IndexType,
    pub scale: i32,
    pub offset: i32,
}

impl Address {
    /// Just what a pointer points to.
    pub fn at(base: Reg) -> Self {
        Self { base, index: Reg::ZERO, index_type: IndexType::Unsigned, scale: 0, offset: 0 }
    }
}

/// How a load or a store moves its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AccessMode {
    /// Bytes per lane: 1, 2, 4, 8 or 16.
    pub width: u8,
    pub sign_extends: bool,
    pub is_volatile: bool,
    /// Part of a struct copy, which may move padding and unset members without using them.
    pub is_copy: bool,
}

impl AccessMode {
    /// The registers that the value takes.
    #[inline(always)]
    pub fn rows(self) -> u32 {
        self.width.div_ceil(4).into()
    }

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

/// How a branch compares two words. `Below` is for unsigned ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Below,
    BelowOrEqual,
}

impl Comparison {
    #[inline(always)]
    pub fn op(self) -> Op {
        match self {
            Self::Equal => Op::Eq32,
            Self::NotEqual => Op::Ne32,
            Self::Less => Op::LtI32,
            Self::LessOrEqual => Op::LeI32,
            Self::Below => Op::LtU32,
            Self::BelowOrEqual => Op::LeU32,
        }
    }
}

/// `result = op(operands)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Computation {
    pub op: Op,
    pub result: Reg,
    pub operands: [Reg; 3],
}

/// Reads the value at `address` into `result`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Load {
    pub result: Reg,
    pub address: Address,
    pub access: AccessMode,
}

/// Writes `value` to `address`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Store {
    pub value: Reg,
    pub address: Address,
    pub access: AccessMode,
}

/// Changes what `pointer` points to in one step, and gives what was there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AtomicUpdate {
    pub atomic: AtomicOp,
    pub scope: ThreadScope,
    /// Bytes per lane.
    pub width: u8,
    pub result: Reg,
    pub pointer: Reg,
    pub value: Reg,
    /// What a compare-and-swap has to find.
    pub expected: Reg,
}

/// A `*_sync` operation among the lanes that `mask` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WarpExchange {
    pub collective: Collective,
    pub result: RegisterRows,
    pub mask: Reg,
    pub value: RegisterRows,
    /// A shuffle's source lane, followed by its width.
    pub source: Reg,
}

/// Points `result` to a fresh local object, which `Code::objects[object]` describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalAllocation {
    pub result: Reg,
    pub bytes: Reg,
    pub object: u32,
    /// After a label the object may exist already, and then stays as it is.
    pub may_exist: bool,
}

/// One instruction of the host or the device. `operands.rs` says what each reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Instruction {
    Compute(Computation),
    /// A division of integers whose divisor may be zero.
    Divide(Computation),
    /// The operands are as wide as the result.
    Math {
        function: MathFunction,
        result: RegisterRows,
        operands: [Reg; 2],
    },
    /// Makes a pointer of an address.
    Locate {
        result: Reg,
        address: Address,
    },
    Load(Load),
    Store(Store),
    Update(AtomicUpdate),
    Fence(ThreadScope),
    /// Goes to `target` in the lanes in which the comparison holds.
    Branch {
        comparison: Comparison,
        left: Reg,
        right: Reg,
        target: Pc,
    },
    Jump {
        target: Pc,
    },
    /// Goes where `Code::switches[table]` sends the value.
    Switch {
        value: RegisterRows,
        table: u32,
    },
    /// The callee's frame starts with `result`, and `arguments` follow at once.
    Call {
        function: Reg,
        result: RegisterRows,
        arguments: RegisterRows,
    },
    Return,
    /// The lanes leave the kernel.
    Exit,
    /// Waits for the block. A `Depart` follows.
    Arrive {
        predicate: Reg,
    },
    Depart {
        barrier: BarrierKind,
        result: RegisterRows,
    },
    Exchange(WarpExchange),
    /// Makes the call that `Code::calls[call]` describes.
    Library {
        call: u32,
        result: RegisterRows,
        arguments: RegisterRows,
    },
    /// `arguments` are the configuration and then the kernel's, as `Code::launches[launch]` lists.
    Launch {
        launch: u32,
        kernel: Reg,
        arguments: RegisterRows,
    },
    Allocate(LocalAllocation),
    /// Marks registers as never written.
    Undefine {
        result: RegisterRows,
    },
    ThreadIndex {
        result: Reg,
        axis: u8,
    },
    BlockIndex {
        result: Reg,
        axis: u8,
    },
    ActiveMask {
        result: Reg,
    },
    Clock {
        result: Reg,
    },
}
