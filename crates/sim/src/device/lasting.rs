//! What the GPU keeps from one launch to the next.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_lang::ir::FunctionId;
use warpscope_timing::Plan;
use warpscope_timing::memory::AddressMap;

use super::pattern::Patterns;
use super::sample::may_wait_for_other_blocks;
use crate::code::Code;
use crate::exec::Row;
use crate::gpu::WARP_SIZE;
use crate::settings::Settings;

/// What is known of a kernel before it runs.
#[derive(Clone)]
pub struct CompiledKernel {
    pub plan: Rc<Plan>,
    pub may_wait: bool,
}

/// The kernels that have been compiled, each when it was first needed.
#[derive(Clone, Default)]
pub struct KernelPlans(FxHashMap<FunctionId, CompiledKernel>);

impl KernelPlans {
    pub fn of(&mut self, kernel: FunctionId, code: &Code, settings: &Settings) -> &Rc<Plan> {
        &self.compiled(kernel, code, settings).plan
    }

    pub fn compiled(
        &mut self,
        kernel: FunctionId,
        code: &Code,
        settings: &Settings,
    ) -> &CompiledKernel {
        self.0.entry(kernel).or_insert_with(|| CompiledKernel {
            plan: Rc::new(Plan::new(code, kernel, &settings.gpu, settings.registers)),
            may_wait: may_wait_for_other_blocks(code, kernel),
        })
    }
}

/// The state that a launch takes over, and gives back at its end. The constants and the patterns
/// are here only because they are too slow to make for each launch.
#[derive(Clone)]
pub struct PersistentState {
    pub addresses: AddressMap,
    pub constants: Rc<Vec<Row<WARP_SIZE>>>,
    pub patterns: Patterns,
    /// The instructions that have been timed.
    pub timed_instructions: u64,
}

impl PersistentState {
    pub fn new(code: &Code, settings: &Settings) -> Self {
        Self {
            addresses: AddressMap::new(&settings.gpu),
            constants: Rc::new(code.device_constants.clone()),
            patterns: Patterns::default(),
            timed_instructions: 0,
        }
    }
}
