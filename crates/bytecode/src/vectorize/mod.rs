//! Finds the host's loops whose rounds can run side by side, one in each lane of a warp.
//!
//! Only registers are judged here. Whether rounds depend on each other through memory shows when
//! they run.

mod dependences;
mod registers;
mod splice;

use self::dependences::Dependences;
use self::registers::{RegisterSet, members, operands};
use self::splice::SplicedBody;
use crate::{Code, Instruction, Pc, Processor, Reg, RegisterRows};

/// No frame has so many registers. Those of the functions that a loop calls are numbered from here.
const FIRST_OWN_ROW: u32 = 1 << 30;

/// How a batch of rounds runs one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchTreatment {
    /// It runs in all lanes at once.
    Vector,
    /// It updates a register with values that the loop leaves alone, in every round. So each
    /// round's value is known beforehand.
    Counter,
    /// It updates a register that nothing has read yet, and so can go through the lanes in order.
    Reduction,
    /// `rand()`, in every round.
    Random,
    /// Rounds that get here run one by one.
    Scalar,
}

/// One instruction of a loop's body, and how a batch of rounds runs it.
#[derive(Debug)]
pub struct VectorizedInstruction {
    pub instruction: Instruction,
    pub treatment: BatchTreatment,
    /// Its operands are the same in all rounds of a batch.
    pub has_uniform_operands: bool,
}

/// The plan for running a batch of one loop's rounds.
#[derive(Debug)]
pub struct VectorizedLoop {
    /// Jumps name places in this list, and registers name those in `rows` followed by `own_rows`.
    pub body: Vec<VectorizedInstruction>,
    /// The rows of the frame that the loop uses.
    pub rows: Vec<u32>,
    /// What the registers of the functions that the loop calls start with.
    pub own_rows: Vec<u32>,
    /// The registers that the loop writes.
    pub written: Vec<usize>,
    /// The written registers whose values may outlast a round.
    pub carried: Vec<usize>,
    pub counters: Vec<Instruction>,
    /// The calls of `rand()` in each round.
    pub draws: usize,
}

/// All of the host's loops that can run in batches.
#[derive(Debug, Default)]
pub struct VectorizedLoops {
    pub loops: Vec<VectorizedLoop>,
    /// For each instruction of the host, the index of the loop that it is the backward branch of.
    closed_by: Vec<Option<u16>>,
}

impl VectorizedLoops {
    /// `code` holds the host's functions, and no others yet.
    pub(crate) fn find(code: &Code) -> Self {
        let mut found = Self { loops: Vec::new(), closed_by: vec![None; code.instructions.len()] };
        let functions = code.functions.keys().filter_map(|id| code.function(id, Processor::Host));
        for function in functions {
            for branch in function.entry..function.end {
                let Some(closed_loop) = code.flow.loop_closed_by(branch, code) else { continue };
                let mut spliced = SplicedBody::default();
                let body = closed_loop.instructions.start..branch + 1;
                if spliced.add(body, function, &|register| register, code).is_some()
                    && let Some(plan) = plan(&spliced, code)
                {
                    found.closed_by[branch as usize] = found.loops.len().try_into().ok();
                    found.loops.push(plan);
                }
            }
        }
        found
    }

    #[inline(always)]
    pub fn closed_by(&self, branch: Pc) -> Option<usize> {
        self.closed_by[branch as usize].map(usize::from)
    }
}

/// `None` if the loop has too many registers, or every round would have to run by itself.
fn plan(spliced: &SplicedBody, code: &Code) -> Option<VectorizedLoop> {
    let mut rows = used_rows(&spliced.body);
    if rows.len() > RegisterSet::BITS as usize {
        return None;
    }
    let renumbered = |register: Reg| Reg(rows.partition_point(|&row| row < register.0) as u32);
    let instructions: Vec<_> =
        spliced.body.iter().map(|instruction| instruction.with_registers(renumbered)).collect();

    let dependences = Dependences::of(&instructions);
    let treatments: Vec<_> =
        (0..instructions.len()).map(|at| dependences.treatment(at, code)).collect();
    let has_varying_operands = dependences.varying_operands(&treatments);
    let mut body = Vec::new();
    for (at, &treatment) in treatments.iter().enumerate() {
        if treatment == BatchTreatment::Scalar && dependences.is_certain[at] {
            return None;
        }
        body.push(VectorizedInstruction {
            instruction: instructions[at],
            treatment,
            has_uniform_operands: !has_varying_operands[at],
        });
    }

    let callees_rows = rows.split_off(rows.partition_point(|&row| row < FIRST_OWN_ROW));
    let initial_value = |row: u32| spliced.own_rows[(row - FIRST_OWN_ROW) as usize];
    let treated_as = |wanted| body.iter().filter(move |planned| planned.treatment == wanted);
    Some(VectorizedLoop {
        written: members(dependences.written()),
        carried: members(dependences.carried()),
        counters: treated_as(BatchTreatment::Counter).map(|planned| planned.instruction).collect(),
        draws: treated_as(BatchTreatment::Random).count(),
        body,
        rows,
        own_rows: callees_rows.into_iter().map(initial_value).collect(),
    })
}

/// The numbers of the registers that `body` names, in order and each once.
fn used_rows(body: &[Instruction]) -> Vec<u32> {
    let registers = body.iter().flat_map(operands).flat_map(RegisterRows::iter);
    let mut rows: Vec<u32> = registers.map(|register| register.0).collect();
    rows.sort_unstable();
    rows.dedup();
    rows
}
