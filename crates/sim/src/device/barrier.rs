//! `__syncthreads` and fences. Arrivals count per thread, or per warp on a lockstep GPU.

use warpscope_lang::intrinsic;

use super::execute::Execution;
use super::grid::Context;
use super::{Block, Path, Paths, Wait};
use crate::code::{Instruction, Pc, Reg, SiteKind};
use crate::event::{Event, Fault};
use crate::exec::lanes_where;
use crate::explain::{self, lane_list};
use crate::finding::{Explanation, Kind, Moment};
use crate::gpu::WARP_SIZE;

#[derive(Clone, Default)]
pub struct Barrier {
    /// Threads counted so far. In lockstep, a warp counts with all of its live lanes.
    pub arrived: u32,
    /// Threads that really arrived, and those of them whose predicate was true.
    votes: (u32, u32),
    /// The first arrival.
    pub first: Option<Arrival>,
    /// Lanes that a lockstep warp left behind with nothing to do but exit.
    leaving: u32,
    /// The votes of the last completed barrier.
    result: (u32, u32),
    /// How many barriers the block has passed.
    pub passed: u64,
}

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
        let barriers = Some([at.pc, self.pc]);
        if at.pc != self.pc {
            return barriers;
        }
        let mut calls = paths.calls.leading_to(at, mask).zip(&self.calls).map(|(a, &b)| [a, b]);
        calls.find(|[a, b]| a != b).or(barriers.filter(|_| at.depth as usize != self.calls.len()))
    }
}

impl Execution<'_, '_> {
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
        barrier.votes =
            (barrier.votes.0 + mask.count_ones(), barrier.votes.1 + in_favour.count_ones());
        self.warp.paths.block(Wait::Barrier);
        self.warp.paths.settle();
    }

    /// A fence only orders, which is for observers to work out.
    pub fn fence(&mut self, scope: intrinsic::Scope) {
        const EFFORT: u32 = 8;
        let event =
            Event::Fence { slot: self.block.slot, warp: self.number, lanes: self.mask, scope };
        self.context.observer.on(&event);
        self.spend_effort(EFFORT);
    }

    pub fn depart(&mut self, kind: intrinsic::Barrier, register: Reg) {
        let (voters, in_favour) = self.block.barrier.result;
        let result = match kind {
            intrinsic::Barrier::Plain => return,
            intrinsic::Barrier::Count => in_favour,
            intrinsic::Barrier::And => (in_favour == voters).into(),
            intrinsic::Barrier::Or => (in_favour > 0).into(),
        };
        let mask = self.mask;
        self.registers().fill(register, 1, result.into(), mask);
    }

    #[cold]
    fn report_different_barriers(&mut self, parting: [Pc; 2], other: usize) {
        let code = self.context.code;
        let other = self.context.setup.launch.block.name(other as u64);
        let branch = parting.iter().filter_map(|&pc| explain::deciding_branch(code, pc, &[])).max();
        let places: Vec<_> = parting.into_iter().chain(branch).collect();
        self.fault(Kind::BarrierDivergence, &places, self.mask, &|who| {
            explain::different_barriers(code, &places, who, &other)
        });
    }

    /// A lockstep warp arrives as a whole, whichever of its lanes are really there.
    fn check_converged(&mut self) {
        let (code, paths) = (self.context.code, &self.warp.paths);
        let is_leaving =
            |path: &&Path| *code.instruction(code.destination(path.at.pc)) == Instruction::Exit;
        let leaving = paths
            .active()
            .chain(paths.parked())
            .filter(is_leaving)
            .fold(0, |lanes, path| lanes | path.mask);
        let (absent, pc) = (paths.live & !self.mask & !leaving, self.user_pc);
        self.block.barrier.leaving += leaving.count_ones();
        if absent != 0 {
            self.fault(Kind::BarrierDivergence, &[pc], self.mask, &|who| {
                let message = format!(
                    "The warp of {who} reaches this barrier without {}. This GPU counts arrivals per warp, \
                     so the barrier opens without them, and later barriers pair up wrongly.",
                    lane_list(absent),
                );
                Explanation::new(message, "Move the barrier out of the branch, so that the whole warp reaches it together.")
            });
        }
    }
}

/// Opens the barrier if it waits for nobody any more.
pub fn release_if_complete(block: &mut Block, context: &mut Context) -> bool {
    let state = &mut block.state;
    if state.barrier.arrived != state.live_threads {
        return false;
    }
    let Some(first) = state.barrier.first.take() else { return false };
    let gone =
        context.setup.launch.threads_per_block() - state.live_threads + state.barrier.leaving;
    if gone > 0 {
        let barrier = first.user_pc;
        let (code, exit) = (context.code, state.last_exit.unwrap_or(barrier));
        // Threads that return on purpose have not just been led past the barrier.
        let is_return =
            code.origin(exit).site.is_some_and(|site| code.site(site).kind == SiteKind::Return);
        let branch =
            if is_return { None } else { explain::deciding_branch(code, first.pc, &first.calls) };
        let places: Vec<_> = [barrier, exit].into_iter().chain(branch).collect();
        let explain = &|| explain::barrier_after_exit(code, &places, gone);
        context.observer.on(&Event::Fault(&Fault {
            kind: Kind::BarrierAfterExit,
            places: &places,
            moment: Some(first.moment),
            count: 1,
            reach: 0,
            explain,
        }));
    }
    let Barrier { votes, result, passed, .. } = state.barrier;
    context.grid.progress += u64::from(votes != result);
    state.barrier = Barrier { result: votes, passed: passed + 1, ..Barrier::default() };
    block.warps.iter_mut().for_each(|warp| warp.paths.wake(Wait::Barrier, u32::MAX));
    context.observer.on(&Event::Barrier { launch: &context.setup.launch, block });
    true
}
