//! The typed program to bytecode. This file lowers whole functions and hands out registers.

mod call;
mod copy;
mod expression;
mod inline;
mod link;
mod place;
mod statement;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::{TiVec, ti_vec};

use warpscope_lang::ir::{self, FunctionId, GlobalId, GlobalSpace, LocalId, Side, Tuning};
use warpscope_lang::ops::Op;
use warpscope_lang::source::Span;
use warpscope_lang::types::Type;

pub use self::link::lower;
use self::link::{DYNAMIC_SHARED, Linker};
use self::place::ValuePlace;
use super::{
    Computation, FunctionCode, Instruction, InstructionOrigin, LocalAllocation, Pc, Processor, Reg,
    Site, SiteId, SiteKind, shape,
};
use crate::limits::WARP_SIZE;
use crate::pointer::{Pointer, PointerRegion};

/// A place in the code that may not exist yet.
#[derive(Clone, Copy)]
struct Label(u32);

/// A label of the typed program.
#[derive(Clone, Copy)]
struct LoweredLabel {
    label: Label,
    /// How many objects the program had when the label was first named.
    objects_before: u32,
}

/// The state of lowering one function.
struct Lowering<'a, 'p> {
    linker: &'a mut Linker<'p>,
    id: FunctionId,
    source: &'p ir::Function,
    processor: Processor,
    output: FunctionCode,
    /// Registers are handed out like a stack, and this is its top.
    free: u32,
    locals: TiVec<LocalId, Option<ValuePlace>>,
    constants: FxHashMap<u64, Reg>,
    /// Where each [`Label`] has been bound.
    labels: Vec<Pc>,
    named_labels: FxHashMap<ir::LabelId, LoweredLabel>,
    /// The labels that a `goto` further down leads to.
    backward_targets: FxHashSet<ir::LabelId>,
    breaks: Vec<Label>,
    continues: Vec<Label>,
    /// Where `return` jumps to.
    end: Label,
    /// What the enclosing assignments write to, for `Previous`.
    assigned: Vec<ValuePlace>,
    /// Local objects in scope, which a jump may have skipped the making of.
    objects: Vec<LocalAllocation>,
    /// The functions whose expression is being lowered in place of a call.
    inlined: Vec<FunctionId>,
    origin: InstructionOrigin,
}

impl<'a, 'p> Lowering<'a, 'p> {
    fn new(linker: &'a mut Linker<'p>, id: FunctionId, processor: Processor) -> Self {
        let source = &linker.program.functions[id];
        let entry = linker.code.instructions.len() as Pc;
        Self {
            linker,
            id,
            source,
            processor,
            output: FunctionCode {
                entry,
                frame_constants: (0, vec![0, 0]),
                ..FunctionCode::default()
            },
            free: 0,
            locals: ti_vec![None; source.locals.len()],
            constants: FxHashMap::default(),
            labels: vec![0],
            named_labels: FxHashMap::default(),
            backward_targets: FxHashSet::default(),
            breaks: Vec::new(),
            continues: Vec::new(),
            end: Label(0),
            assigned: Vec::new(),
            objects: Vec::new(),
            inlined: Vec::new(),
            origin: InstructionOrigin {
                span: source.span,
                site: None,
                starts_site: false,
                decides: None,
                scope: None,
                array: None,
                subscripts: None,
                scalar: None,
                is_fast_math: false,
                is_read_only: false,
                is_async_copy: false,
                unroll: None,
                has_signed_step: false,
            },
        }
    }

    fn function(mut self) -> FunctionCode {
        let source = self.source;
        let first_switch = self.linker.code.switches.len();
        self.temporary(shape::rows(&source.result));
        let passed = self.parameters();
        let mut end = source.span;
        if let Some(body) = &source.body {
            self.body(body);
            end = Span { start: body.span.end.saturating_sub(1), ..body.span };
        }

        self.origin.span = end;
        self.origin.site = None;
        // Reaching the end without a `return` gives no value.
        if shape::in_registers(&source.result) {
            self.emit(Instruction::Undefine { result: Reg(0).rows(shape::rows(&source.result)) });
        }
        self.bind(self.end);
        if source.side == Side::Kernel {
            self.start_site(SiteKind::End, end);
            self.emit(Instruction::Exit);
        } else {
            self.emit(Instruction::Return);
        }

        self.output.end = self.linker.code.instructions.len() as Pc;
        self.resolve_labels(first_switch);
        let code = &mut self.linker.code;
        let mut flow = std::mem::take(&mut code.flow);
        flow.add_function(self.output.entry..self.output.end, code);
        code.flow = flow;
        if self.processor == Processor::Host {
            self.move_constants_into_frame(passed);
        }
        self.output
    }

    /// Turns the labels in the function's jumps and switch tables into places in the code.
    fn resolve_labels(&mut self, first_switch: usize) {
        let code = &mut self.linker.code;
        for instruction in &mut code.instructions[self.output.entry as usize..] {
            if let Some(target) = instruction.target_mut() {
                *target = self.labels[*target as usize];
            }
        }
        for table in &mut code.switches[first_switch..] {
            for (_, target) in &mut table.cases {
                *target = self.labels[*target as usize];
            }
            table.default = self.labels[table.default as usize];
        }
    }

    /// Gives the parameters their places, and counts the registers that a caller fills.
    fn parameters(&mut self) -> u32 {
        let parameters = self.source.parameters();
        let rows = parameters.iter().map(|parameter| shape::rows(&parameter.ty)).sum();
        let mut register = if self.source.side == Side::Kernel {
            let pool = &mut self.linker.code.device_constants;
            self.output.parameters = pool.len() as u32;
            pool.resize(pool.len() + rows as usize, [0; WARP_SIZE]);
            Reg::constant(self.output.parameters)
        } else {
            self.temporary(rows)
        };
        let passed = self.free;
        for (id, parameter) in parameters.iter_enumerated() {
            let stays = shape::in_registers(&parameter.ty) && !parameter.address_taken;
            // A kernel's parameters lie among the constants, which cannot be written.
            let needs_copy = parameter.reassigned && register.is_constant();
            if stays && !needs_copy {
                self.declare(id, ValuePlace::Registers(register));
            } else {
                let place = self.storage(id, None);
                self.write(&place, &parameter.ty, register);
            }
            register = register.plus(shape::rows(&parameter.ty));
        }
        passed
    }

    /// Puts a host function's constants in its frame, after the registers that its caller fills.
    fn move_constants_into_frame(&mut self, passed: u32) {
        self.output.frame_constants.0 = passed;
        let count = self.output.frame_constants.1.len() as u32;
        self.output.rows += count;
        for instruction in &mut self.linker.code.instructions[self.output.entry as usize..] {
            *instruction = instruction.with_registers(|register| {
                if register.is_constant() {
                    Reg(passed + register.index() as u32)
                } else if register.0 >= passed {
                    register.plus(count)
                } else {
                    register
                }
            });
        }
    }

    /// Takes registers from the top of the stack. They are given back by resetting `free`.
    fn temporary(&mut self, rows: u32) -> Reg {
        let first = Reg(self.free);
        self.free += rows;
        // The frame has a spare register, because a struct without scalars still names one.
        self.output.rows = self.output.rows.max(self.free + 1);
        first
    }

    fn destination(&mut self, wanted: Option<Reg>, ty: &Type) -> Reg {
        wanted.unwrap_or_else(|| self.temporary(shape::rows(ty)))
    }

    /// A constant, which can be read as 32 or 64 bits.
    fn constant(&mut self, bits: u64) -> Reg {
        let halves = [bits as u32, (bits >> 32) as u32];
        match self.processor {
            _ if bits == 0 => Reg::ZERO,
            Processor::Host => *self.constants.entry(bits).or_insert_with(|| {
                let pool = &mut self.output.frame_constants.1;
                pool.extend(halves);
                Reg::constant(pool.len() as u32 - 2)
            }),
            Processor::Device => *self.linker.constants.entry(bits).or_insert_with(|| {
                let pool = &mut self.linker.code.device_constants;
                pool.extend(halves.map(|half| [half; WARP_SIZE]));
                Reg::constant(pool.len() as u32 - 2)
            }),
        }
    }

    /// The address of a global, which is noted as one that the function uses.
    fn global(&mut self, id: GlobalId) -> Reg {
        let shared = &mut self.linker.code.shared;
        let index = match self.linker.program.globals[id].space {
            GlobalSpace::DynamicShared => {
                shared[DYNAMIC_SHARED] = Some(id);
                DYNAMIC_SHARED
            }
            GlobalSpace::Shared => {
                shared.iter().position(|&known| known == Some(id)).unwrap_or_else(|| {
                    shared.push(Some(id));
                    shared.len() - 1
                })
            }
            _ => {
                let program = self.linker.program;
                if &*program.globals[id].name == ir::VIRTUAL_TABLE {
                    self.linker.want_functions_in(&program.globals[id]);
                }
                self.output.globals.push(id);
                return self.constant(Pointer::to_global(id).0);
            }
        };
        self.output.shared.push(index);
        self.constant(Pointer::to(PointerRegion::Shared, index).0)
    }

    fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.linker.code.instructions.len() as Pc;
    }

    fn jump(&mut self, label: Label) {
        self.emit(Instruction::Jump { target: label.0 });
    }

    /// Makes the next instruction the start of a step. Built-in code has no steps.
    fn start_site(&mut self, kind: SiteKind, span: Span) {
        let sites = &mut self.linker.code.sites;
        self.origin.span = span;
        self.origin.site = (!span.is_builtin()).then_some(sites.len() as SiteId);
        self.origin.starts_site = self.origin.site.is_some();
        sites.push(Site { span, kind, scope: self.origin.scope });
    }

    /// Built-in code that stands in place of a call counts as that call.
    fn is_inlined_builtin(&self, span: Span) -> bool {
        span.is_builtin() && !self.inlined.is_empty()
    }

    /// Attributes what `lower` emits to `span`.
    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let span = if self.is_inlined_builtin(span) { self.origin.span } else { span };
        let outer = std::mem::replace(&mut self.origin.span, span);
        let result = lower(self);
        self.origin.span = outer;
        result
    }

    fn compute<const N: usize>(&mut self, op: Op, result: Reg, given: [Reg; N]) {
        let operands = std::array::from_fn(|index| given.get(index).copied().unwrap_or(Reg::ZERO));
        self.emit(Instruction::Compute(Computation { op, result, operands }));
    }

    /// Until the function is complete, the target of a branch or a jump is the number of a label.
    fn emit(&mut self, instruction: Instruction) {
        let code = &mut self.linker.code;
        let Tuning { is_fast_math, is_read_only_load, is_async_copy, .. } = self.source.tuning;
        code.origins.push(InstructionOrigin {
            is_fast_math,
            is_read_only: is_read_only_load,
            is_async_copy,
            ..self.origin.clone()
        });
        // What was noted for this one instruction does not hold for the next.
        self.origin = InstructionOrigin {
            starts_site: false,
            decides: None,
            array: None,
            subscripts: None,
            scalar: None,
            unroll: None,
            has_signed_step: false,
            ..self.origin
        };
        code.instructions.push(instruction);
    }

    /// Refuses what a `__host__ __device__` function does on the wrong side.
    fn require(&mut self, processor: Processor) {
        if processor == self.processor {
            return;
        }
        let side = match self.processor {
            Processor::Host => "the host",
            Processor::Device => "the GPU",
        };
        let message =
            format!("`{}` is called on {side}, where this does not exist", self.source.name);
        let hint = "separate the two sides with `#ifdef __CUDA_ARCH__`";
        self.linker.error(self.origin.span, message, Some(hint));
    }
}
