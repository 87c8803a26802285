//! `__syncthreads` and fences. Arrivals count per thread, or per warp on a lockstep GPU.

use warpscope_lang::intrinsic;

use super::execute::Execution;
use super::grid::GridContext;
use super::{Block, Path, PathWait, Paths};
use crate::code::{Instruction, Pc, Reg, SiteKind};
use crate::event::{Event, Fault};
use crate::exec::lanes_where;
use crate::explain::{self, lane_list};
use crate::finding::{Explanation, FindingKind, Moment};
use crate::gpu::WARP_SIZE;

/// What a fence adds to the effort of a launch.
const FENCE_EFFORT: u32 = 8;

/// The state of one block's `__syncthreads`.
#[derive(Clone, Default)]
pub struct Barrier {
    /// Threads counted so far. In lockstep, a warp counts with all of its live lanes.
    pub arrived: u32,
    votes: Votes,
    /// The first arrival.
    pub first: Option<Arrival>,
    /// Lanes that a lockstep warp left behind with nothing to do but exit.
    leaving: u32,
    /// The votes of the last completed barrier.
    result: Votes,
    /// How many barriers the block has passed.
    pub passed: u64,
}

/// The predicates that threads brought to a barrier.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Votes {
    /// The threads that really arrived.
    voters: u32,
    /// The voters whose predicate was true.
    in_favour: u32,
}

/// Where and when a thread came to a barrier.
#[derive(Clone)]
pub struct Arrival {
    pub pc: Pc,
    /// The calls that led there, outermost first.
    pub calls: Vec<Pc>,
    user_pc: Pc,
    thread: usize,
    moment: Moment,
}

impl Arrival {
    /// The instructions at which a path parts ways with this one, if it does: their barriers, or
    /// calls that lead to one.
    fn parting(&self, paths: &Paths) -> Option<[Pc; 2]> {
        let Path { at, mask, .. } = paths.current;
        let barriers = [at.pc, self.pc];
        if at.pc != self.pc {
            return Some(barriers);
        }
        for (call, &earlier_call) in paths.calls.leading_to(at, mask).zip(&self.calls) {
            if call != earlier_call {
                return Some([call, earlier_call]);
            }
        }
        (at.depth as usize != self.calls.len()).then_some(barriers)
    }
}

impl Execution<'_, '_> {
    /// The current lanes wait at the block's barrier, and vote with the predicate in `operand`.
    pub fn arrive(&mut self, operand: Reg) {
        let mask = self.mask;
        let registers = self.registers();
        let predicate = registers.row(operand);
        let in_favour = match operand {
            Reg::ZERO => 0,
            _ => lanes_where::<WARP_SIZE>(|lane| predicate[lane] != 0) & mask,
        };

        let paths = &self.warp.paths;
        match &self.block.barrier.first {
            None => {
                self.block.barrier.first = Some(Arrival {
                    pc: self.pc(),
                    calls: paths.calls.leading_to(paths.current.at, mask).collect(),
                    user_pc: self.user_pc,
                    thread: self.number * WARP_SIZE + mask.trailing_zeros() as usize,
                    moment: self.moment(),
                });
            }
            Some(first) if let Some(places) = first.parting(paths) => {
                self.report_different_barriers(places, first.thread)
            }
            Some(_) => {}
        }

        let mut counted = mask;
        if self.context.settings.gpu.is_lockstep() {
            counted = self.warp.paths.live;
            self.check_converged();
        }
        let barrier = &mut self.block.barrier;
        barrier.arrived += counted.count_ones();
        barrier.votes.voters += mask.count_ones();
        barrier.votes.in_favour += in_favour.count_ones();

        self.warp.paths.block(PathWait::Barrier);
        self.warp.paths.settle();
    }

    /// A fence only orders, which is for observers to work out.
    pub fn fence(&mut self, scope: intrinsic::ThreadScope) {
        let event =
            Event::Fence { slot: self.block.slot, warp: self.number, lanes: self.mask, scope };
        self.context.observer.on(&event);
        self.spend_effort(FENCE_EFFORT);
    }

    /// Gives the lanes that leave a barrier the result of its vote, if it has one.
    pub fn depart(&mut self, kind: intrinsic::BarrierKind, register: Reg) {
        let Votes { voters, in_favour } = self.block.barrier.result;
        let result = match kind {
            intrinsic::BarrierKind::Plain => return,
            intrinsic::BarrierKind::Count => in_favour,
            intrinsic::BarrierKind::And => (in_favour == voters).into(),
            intrinsic::BarrierKind::Or => (in_favour > 0).into(),
        };
        let mask = self.mask;
        self.registers().fill(register, 1, result.into(), mask);
    }

    #[cold]
    fn report_different_barriers(&mut self, parting: [Pc; 2], other_thread: usize) {
        let code = self.context.code;
        let other = self.context.setup.launch.block.name(other_thread as u64);
        let branch = parting.iter().filter_map(|&pc| explain::deciding_branch(code, pc, &[])).max();
        let places: Vec<_> = parting.into_iter().chain(branch).collect();
        self.fault(FindingKind::BarrierDivergence, &places, self.mask, &|who| {
            explain::different_barriers(code, &places, who, &other)
        });
    }

    /// A lockstep warp arrives as a whole, whichever of its lanes are really there.
    fn check_converged(&mut self) {
        let code = self.context.code;
        let paths = &self.warp.paths;
        let is_leaving =
            |path: &&Path| *code.instruction(code.destination(path.at.pc)) == Instruction::Exit;
        let leaving = paths
            .active()
            .chain(paths.parked())
            .filter(is_leaving)
            .fold(0, |lanes, path| lanes | path.mask);
        let absent = paths.live & !self.mask & !leaving;
        self.block.barrier.leaving += leaving.count_ones();
        if absent != 0 {
            self.report_absent_lanes(absent);
        }
    }

    #[cold]
    fn report_absent_lanes(&mut self, absent: u32) {
        self.fault(FindingKind::BarrierDivergence, &[self.user_pc], self.mask, &|who| {
            let message = format!(
                "The warp of {who} reaches this barrier without {}. This GPU counts arrivals per \
                 warp, so the barrier opens without them, and later barriers pair up wrongly.",
                lane_list(absent),
            );
            Explanation::new(
                message,
                "Move the barrier out of the branch, so that the whole warp reaches it together.",
            )
        });
    }
}

/// Opens the barrier if it waits for nobody any more, and tells whether it did.
pub fn release_if_complete(block: &mut Block, context: &mut GridContext) -> bool {
    let state = &mut block.state;
    if state.barrier.arrived != state.live_threads {
        return false;
    }
    let Some(first) = state.barrier.first.take() else { return false };

    let exited = context.setup.launch.threads_per_block() - state.live_threads;
    let gone = exited + state.barrier.leaving;
    if gone > 0 {
        report_barrier_after_exit(&first, state.last_exit, gone, context);
    }

    let Barrier { votes, result, passed, .. } = state.barrier;
    context.grid.progress += u64::from(votes != result);
    state.barrier = Barrier { result: votes, passed: passed + 1, ..Barrier::default() };
    for warp in &mut block.warps {
        warp.paths.wake(PathWait::Barrier, u32::MAX);
    }
    context.observer.on(&Event::Barrier { launch: &context.setup.launch, block });
    true
}

/// `gone` threads have left the kernel, or are about to, without coming to the barrier.
#[cold]
fn report_barrier_after_exit(
    first: &Arrival,
    last_exit: Option<Pc>,
    gone: u32,
    context: &mut GridContext,
) {
    let code = context.code;
    let barrier = first.user_pc;
    let exit = last_exit.unwrap_or(barrier);
    // Threads that return on purpose have not just been led past the barrier.
    let is_return =
        code.origin(exit).site.is_some_and(|site| code.site(site).kind == SiteKind::Return);
    let branch =
        if is_return { None } else { explain::deciding_branch(code, first.pc, &first.calls) };

    let places: Vec<_> = [barrier, exit].into_iter().chain(branch).collect();
    context.observer.on(&Event::Fault(&Fault {
        kind: FindingKind::BarrierAfterExit,
        places: &places,
        moment: Some(first.moment),
        count: 1,
        reach: 0,
        explain: &|| explain::barrier_after_exit(code, &places, gone),
    }));
}
