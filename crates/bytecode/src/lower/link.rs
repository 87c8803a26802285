//! Finds the functions that a program needs on each side, and adds up the memory that they use.

use rustc_hash::FxHashMap;
use warpscope_lang::ir::{
    FunctionId, Global, GlobalId, Initial, Program, Side, Space, VIRTUAL_TABLE,
};
use warpscope_lang::source::{Sources, Span};
use warpscope_lang::{Cause, Diagnostic};

use super::Lowering;
use crate::limits::MAX_BYTES;
use crate::limits::{CONSTANT_BYTES, DEFAULT_SHARED_BYTES, WARP_SIZE};
use crate::{Code, Pc, Processor, Reg, RegisterFilter, rounds};

/// Lowers everything that `main` can reach. The errors are those that depend on what calls what.
pub fn lower(program: Program, sources: Sources) -> Result<Code, (Sources, Vec<Diagnostic>)> {
    let mut code =
        Code { sources, shared: vec![None], first_device_pc: Pc::MAX, ..Code::default() };
    code.functions.resize(program.functions.len(), [None, None]);
    code.device_constants.resize(Reg::DIMENSIONS.index() + 6, [0; WARP_SIZE]);
    let mut unit = Linker {
        program: &program,
        code,
        wanted: Default::default(),
        callees: Vec::new(),
        constants: FxHashMap::default(),
        errors: Vec::new(),
    };
    unit.want(program.entry, Processor::Host);
    // A table of virtual functions is needed only on a side that makes an object of its class.
    for global in program.globals.iter().filter(|global| &*global.name != VIRTUAL_TABLE) {
        unit.want_functions_in(global);
    }
    unit.lower_wanted(Processor::Host);
    unit.code.batched_loops = rounds::BatchedLoops::find(&unit.code);
    unit.code.first_device_pc = unit.code.instructions.len() as Pc;
    unit.lower_wanted(Processor::Device);
    unit.add_up_memory();
    let Linker { mut code, errors, .. } = unit;
    code.program = program;
    code.operand_filters = code.instructions.iter().map(RegisterFilter::of_operands).collect();
    if errors.is_empty() { Ok(code) } else { Err((code.sources, errors)) }
}

/// What the functions of one program share.
pub(super) struct Linker<'a> {
    pub program: &'a Program,
    pub code: Code,
    /// By processor.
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
            if global.space == Space::Host { Processor::Host } else { Processor::Device };
        for (_, initial) in &global.initial {
            if let Initial::Function(id) = initial {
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
            cause: Cause::Mistake,
        });
    }

    /// Gives each kernel the variables of its callees, and checks the sizes that nvcc checks.
    fn add_up_memory(&mut self) {
        let program = self.program;
        let size = |id: GlobalId| program.globals[id].ty.size().unwrap_or(0);
        for (id, kernel) in
            program.functions.iter().enumerate().filter(|(_, it)| it.side == Side::Kernel)
        {
            let (mut reached, mut shared, mut globals) = (vec![id], Vec::new(), Vec::new());
            let mut visited = 0;
            while let Some(&caller) = reached.get(visited) {
                visited += 1;
                for &(_, callee) in self.callees.iter().filter(|pair| pair.0 == caller) {
                    // A kernel that it launches has memory of its own.
                    let is_kernel = program.functions[callee].side == Side::Kernel;
                    if !is_kernel && !reached.contains(&callee) {
                        reached.push(callee);
                    }
                }
                if let Some(function) = self.code.function(caller, Processor::Device) {
                    shared.extend(&function.shared);
                    globals.extend(&function.globals);
                }
            }
            for list in [&mut shared, &mut globals] {
                list.sort_unstable();
                list.dedup();
            }
            let bytes: u64 = shared
                .iter()
                .filter(|&&it| it > 0)
                .filter_map(|&it| self.code.shared[it])
                .map(size)
                .sum();
            if bytes > DEFAULT_SHARED_BYTES.into() {
                let message = format!(
                    "`{}` declares {bytes} bytes of shared memory, and the limit is {DEFAULT_SHARED_BYTES}",
                    kernel.name
                );
                self.error(
                    kernel.span,
                    message,
                    Some("use smaller tiles, or dynamic shared memory with `cudaFuncSetAttribute`"),
                );
            }
            if let Some(function) = &mut self.code.functions[id][Processor::Device as usize] {
                (function.shared_bytes, function.shared, function.globals) =
                    (bytes as u32, shared, globals);
            }
        }
        let (mut constant, mut all) = (0, 0);
        for (id, global) in program.globals.iter().enumerate() {
            constant += if global.space == Space::Constant { size(id) } else { 0 };
            all += size(id);
            if constant > CONSTANT_BYTES.into() {
                return self.error(
                    global.span,
                    "`__constant__` variables take more than 64 KiB".into(),
                    None,
                );
            } else if all > MAX_BYTES {
                return self.error(
                    global.span,
                    "variables take more than the 1 GiB that Warpscope simulates".into(),
                    None,
                );
            }
        }
    }
}
