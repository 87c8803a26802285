//! Finds the functions that a program needs on each side, and adds up the memory that they use.

use rustc_hash::FxHashMap;
use warpscope_lang::ir::{
    FunctionId, Global, GlobalId, GlobalSpace, InitialPart, Program, Side, VIRTUAL_TABLE,
};
use warpscope_lang::source::{Sources, Span};
use warpscope_lang::{Diagnostic, ErrorCause};

use super::Lowering;
use crate::limits::{CONSTANT_BYTES, DEFAULT_SHARED_BYTES, MAX_BYTES, WARP_SIZE};
use crate::vectorize::VectorizedLoops;
use crate::{Code, Pc, Processor, Reg, RegisterFilter};

/// The constants at [`Reg::DIMENSIONS`]: three of `blockDim`, and three of `gridDim`.
const DIMENSION_COUNT: usize = 6;
/// The index in [`Code::shared`] of dynamic shared memory, whose size each launch gives.
pub(super) const DYNAMIC_SHARED: usize = 0;

/// Lowers everything that `main` can reach. The errors are those that depend on what calls what.
pub fn lower(program: Program, sources: Sources) -> Result<Code, (Sources, Vec<Diagnostic>)> {
    let mut code =
        Code { sources, shared: vec![None], first_device_pc: Pc::MAX, ..Code::default() };
    code.functions.resize(program.functions.len(), [None, None]);
    code.device_constants.resize(Reg::DIMENSIONS.index() + DIMENSION_COUNT, [0; WARP_SIZE]);
    let mut linker = Linker {
        program: &program,
        code,
        wanted: Default::default(),
        callees: Vec::new(),
        constants: FxHashMap::default(),
        errors: Vec::new(),
    };

    linker.want(program.entry, Processor::Host);
    // A table of virtual functions is needed only on a side that makes an object of its class.
    for global in program.globals.iter().filter(|global| &*global.name != VIRTUAL_TABLE) {
        linker.want_functions_in(global);
    }
    linker.lower_wanted(Processor::Host);
    linker.code.vectorized_loops = VectorizedLoops::find(&linker.code);

    linker.code.first_device_pc = linker.code.instructions.len() as Pc;
    linker.lower_wanted(Processor::Device);

    for (id, function) in program.functions.iter_enumerated() {
        if function.side == Side::Kernel {
            linker.add_up_kernel_memory(id);
        }
    }
    linker.check_sizes_of_globals();

    let Linker { mut code, errors, .. } = linker;
    code.program = program;
    code.operand_filters = code.instructions.iter().map(RegisterFilter::of_operands).collect();
    if errors.is_empty() { Ok(code) } else { Err((code.sources, errors)) }
}

/// What the functions of one program share.
pub(super) struct Linker<'a> {
    pub program: &'a Program,
    pub code: Code,
    /// The functions that wait to be lowered, by processor.
    wanted: [Vec<FunctionId>; 2],
    /// Pairs of a device function and one that it names.
    pub callees: Vec<(FunctionId, FunctionId)>,
    pub constants: FxHashMap<u64, Reg>,
    pub errors: Vec<Diagnostic>,
}

impl Linker<'_> {
    pub fn want(&mut self, id: FunctionId, caller: Processor) {
        let processor = match self.program.functions[id].side {
            Side::Host => Processor::Host,
            Side::Both => caller,
            Side::Device | Side::Kernel => Processor::Device,
        };
        self.wanted[processor as usize].push(id);
    }

    pub fn want_functions_in(&mut self, global: &Global) {
        let processor =
            if global.space == GlobalSpace::Host { Processor::Host } else { Processor::Device };
        for (_, initial) in &global.initial {
            if let InitialPart::Function(id) = initial {
                self.want(*id, processor);
            }
        }
    }

    fn lower_wanted(&mut self, processor: Processor) {
        while let Some(id) = self.wanted[processor as usize].pop() {
            if self.code.function(id, processor).is_none() {
                let function = Lowering::new(self, id, processor).function();
                self.code.functions[id][processor as usize] = Some(function);
            }
        }
    }

    pub fn error(&mut self, span: Span, message: String, hint: Option<&str>) {
        self.errors.push(Diagnostic {
            span,
            message,
            hint: hint.map(String::from),
            cause: ErrorCause::Mistake,
        });
    }

    /// A kernel and all that it calls. A kernel that it launches has memory of its own, and so is
    /// not among them.
    fn reached_from(&self, kernel: FunctionId) -> Vec<FunctionId> {
        let mut reached = vec![kernel];
        let mut visited = 0;
        while let Some(&function) = reached.get(visited) {
            visited += 1;
            for &(_, callee) in self.callees.iter().filter(|&&(caller, _)| caller == function) {
                let is_kernel = self.program.functions[callee].side == Side::Kernel;
                if !is_kernel && !reached.contains(&callee) {
                    reached.push(callee);
                }
            }
        }
        reached
    }

    fn size_of(&self, id: GlobalId) -> u64 {
        self.program.globals[id].ty.size().unwrap_or(0)
    }

    /// Gives a kernel the variables of its callees, and checks its shared memory as nvcc does.
    fn add_up_kernel_memory(&mut self, id: FunctionId) {
        let mut shared: Vec<usize> = Vec::new();
        let mut globals = Vec::new();
        for reached in self.reached_from(id) {
            if let Some(function) = self.code.function(reached, Processor::Device) {
                shared.extend(&function.shared);
                globals.extend(&function.globals);
            }
        }
        shared.sort_unstable();
        shared.dedup();
        globals.sort_unstable();
        globals.dedup();

        let shared_bytes: u64 = shared
            .iter()
            .filter(|&&index| index != DYNAMIC_SHARED)
            .filter_map(|&index| self.code.shared[index])
            .map(|variable| self.size_of(variable))
            .sum();
        if shared_bytes > DEFAULT_SHARED_BYTES.into() {
            let kernel = &self.program.functions[id];
            let message = format!(
                "`{}` declares {shared_bytes} bytes of shared memory, and the limit is \
                 {DEFAULT_SHARED_BYTES}",
                kernel.name
            );
            let hint = "use smaller tiles, or dynamic shared memory with `cudaFuncSetAttribute`";
            self.error(kernel.span, message, Some(hint));
        }

        if let Some(function) = &mut self.code.functions[id][Processor::Device as usize] {
            function.shared_bytes = shared_bytes as u32;
            function.shared = shared;
            function.globals = globals;
        }
    }

    /// Blames the first variable that does not fit.
    fn check_sizes_of_globals(&mut self) {
        let mut constant_bytes = 0;
        let mut all_bytes = 0;
        for (id, global) in self.program.globals.iter_enumerated() {
            all_bytes += self.size_of(id);
            if global.space == GlobalSpace::Constant {
                constant_bytes += self.size_of(id);
            }

            if constant_bytes > CONSTANT_BYTES.into() {
                let message = "`__constant__` variables take more than 64 KiB";
                return self.error(global.span, message.into(), None);
            }
            if all_bytes > MAX_BYTES {
                let message = "variables take more than the 1 GiB that Warpscope simulates";
                return self.error(global.span, message.into(), None);
            }
        }
    }
}
