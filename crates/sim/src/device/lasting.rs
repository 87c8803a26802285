//! What the GPU keeps from one launch to the next.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_lang::ir::FunctionId;
use warpscope_timing::memory::AddressMap;
use warpscope_timing::{Plan, Recorder};

use super::pattern::Patterns;
use crate::code::{Code, Pc};
use crate::exec::Row;
use crate::gpu::WARP_SIZE;
use crate::settings::Settings;

/// The kernels that have been compiled, each when it was first needed.
#[derive(Clone, Default)]
pub struct Plans(FxHashMap<FunctionId, Rc<Plan>>);

impl Plans {
    pub fn of(&mut self, kernel: FunctionId, code: &Code, settings: &Settings) -> &Rc<Plan> {
        let compile = || Rc::new(Plan::new(code, kernel, &settings.gpu, settings.registers));
        self.0.entry(kernel).or_insert_with(compile)
    }
}

/// A launch takes this over, and gives it back at its end. All but L2 is here only because it is
/// as large as the program, and so too slow to make for each launch.
#[derive(Clone)]
pub struct Lasting {
    pub addresses: AddressMap,
    pub constants: Rc<Vec<Row<WARP_SIZE>>>,
    pub patterns: Patterns,
    pub recorder: Recorder,
}

impl Lasting {
    pub fn new(code: &Code, settings: &Settings) -> Self {
        let instructions = code.first_device_pc..code.instructions.len() as Pc;
        Self {
            addresses: AddressMap::new(&settings.gpu),
            constants: Rc::new(code.device_constants.clone()),
            patterns: Patterns::new(instructions.clone()),
            recorder: Recorder::new(instructions),
        }
    }
}
