//! Bytecode: a register machine close to a GPU's own instructions.

pub mod analysis;
mod disassemble;
mod filter;
mod instruction;
pub mod limits;
mod lower;
mod operands;
pub mod pointer;
pub mod shape;
mod site;
pub mod vectorize;

use typed_index_collections::TiVec;
use warpscope_lang::Name;
use warpscope_lang::intrinsic::LibraryFunction;
use warpscope_lang::ir::{FunctionId, GlobalId, Program};
use warpscope_lang::source::Sources;
use warpscope_lang::types::Type;

use self::analysis::ControlFlow;
pub use self::filter::RegisterFilter;
pub use self::instruction::{
    AccessMode, Address, AtomicUpdate, Comparison, Computation, IndexType, Instruction, Load,
    LocalAllocation, Pc, Reg, RegisterRows, Store, WarpExchange,
};
use self::limits::WARP_SIZE;
pub use self::lower::lower;
pub use self::operands::{Effect, OperandRole, result_rows};
pub use self::site::{InstructionOrigin, Site, SiteId, SiteKind, Subscript, Variable};

/// What runs a function's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    Host,
    Device,
}

/// Where a function's instructions lie, and the registers and memory that they use.
#[derive(Clone, Debug, Default)]
pub struct FunctionCode {
    pub entry: Pc,
    pub end: Pc,
    /// The registers of one frame.
    pub rows: u32,
    /// Constants that each call copies into the frame, so that host code has one kind of operand.
    /// The number is the first register that they fill.
    pub frame_constants: (u32, Vec<u32>),
    /// Where a launch puts a kernel's arguments among the constants.
    pub parameters: u32,
    /// Static shared memory, that of its callees included.
    pub shared_bytes: u32,
    /// The indices in [`Code::shared`] of the variables that the function or its callees name.
    pub shared: Vec<usize>,
    /// The other globals that the function or its callees name.
    pub globals: Vec<GlobalId>,
}

/// Where a `switch` jumps for each value.
#[derive(Debug)]
pub struct SwitchTable {
    pub cases: Vec<(u64, Pc)>,
    pub default: Pc,
}

impl SwitchTable {
    #[inline]
    pub fn target(&self, value: u64) -> Pc {
        let case = self.cases.iter().find(|&&(bits, _)| bits == value);
        case.map_or(self.default, |&(_, target)| target)
    }
}

/// One call of a function that the back end provides.
#[derive(Debug)]
pub struct LibraryCall {
    pub function: LibraryFunction,
    pub parameters: Vec<Type>,
    /// The text of the first argument without `&` or casts, which names an allocation.
    pub subject: Name,
}

/// A local that lives in memory rather than in registers.
#[derive(Debug)]
pub struct LocalObject {
    pub name: Name,
    pub ty: Type,
}

/// A whole program, ready to run.
#[derive(Debug, Default)]
pub struct Code {
    pub sources: Sources,
    pub program: Program,
    pub instructions: Vec<Instruction>,
    /// The registers that each instruction names.
    pub operand_filters: Vec<RegisterFilter>,
    /// No function for the device lies before this.
    pub first_device_pc: Pc,
    /// Where each instruction came from. Running code never looks here, so markers cost nothing.
    pub origins: Vec<InstructionOrigin>,
    pub sites: Vec<Site>,
    pub variables: Vec<Variable>,
    /// Each function's code for the host and for the device.
    pub functions: TiVec<FunctionId, [Option<FunctionCode>; 2]>,
    pub device_constants: Vec<[u32; WARP_SIZE]>,
    /// The `__shared__` variables. Dynamic shared memory is the first, and may be unused.
    pub shared: Vec<Option<GlobalId>>,
    pub switches: Vec<SwitchTable>,
    pub calls: Vec<LibraryCall>,
    /// The types of each launch's configuration and arguments.
    pub launches: Vec<Vec<Type>>,
    pub objects: Vec<LocalObject>,
    pub flow: ControlFlow,
    /// The host's loops whose rounds can run side by side.
    pub vectorized_loops: vectorize::VectorizedLoops,
}

impl Code {
    #[inline]
    pub fn function(&self, id: FunctionId, processor: Processor) -> Option<&FunctionCode> {
        self.functions.get(id)?[processor as usize].as_ref()
    }

    #[inline]
    pub fn instruction(&self, pc: Pc) -> &Instruction {
        &self.instructions[pc as usize]
    }

    /// The 64 bits of a constant on the device.
    pub fn device_constant(&self, register: Reg) -> u64 {
        let word = |register: Reg| u64::from(self.device_constants[register.index()][0]);
        word(register.plus(1)) << 32 | word(register)
    }

    /// The instruction that does the next real work at `pc`, past any jumps.
    pub fn destination(&self, mut pc: Pc) -> Pc {
        while let Instruction::Jump { target } = *self.instruction(pc)
            && !self.origin(pc).starts_site
            && target > pc
        {
            pc = target;
        }
        pc
    }
}
