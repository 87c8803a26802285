//! The machine at a cycle between the watched warp's steps, or before or after all of them.

use std::rc::Rc;

use super::frame::Scene;
use super::view::{BlockView, Frame, Phrase, Style, WarpState, WarpView};
use warpscope_sim::event::PauseAfter;
use warpscope_sim::explain::grouped;
use warpscope_sim::{Machine, Status};

pub struct Between {
    machine: Machine,
    launch: u32,
    cycle: u64,
}

impl Between {
    pub fn new(mut machine: Machine, launch: u32, cycle: u64) -> Self {
        Rc::make_mut(&mut machine.settings).last_cycle = Some((launch, cycle));
        Self { machine, launch, cycle }
    }

    /// Works on, and tells whether the cycle has been reached.
    pub fn advance(&mut self, work: u64) -> bool {
        self.machine.run(work, &mut PauseAfter(self.launch)) != Status::Running
    }

    /// Brings what a step's frame shows of the block and of memory to this cycle.
    pub fn update(&self, frame: &mut Frame, at_step: Scene, memory: Option<&[(String, u32)]>) {
        let (cycle, ended_at) = (self.cycle, at_step.step.cycle);
        let resident = Scene::block_of(&self.machine, at_step.watch)
            .filter(|(_, block)| block.started_at() <= cycle);
        let block = resident.map_or(at_step.block, |(_, block)| block);
        let warp = &block.warps()[at_step.watch.warp as usize];
        let scene = Scene { machine: &self.machine, block, warp, later: Some(cycle), ..at_step };
        frame.memory = memory.map(|windows| scene.memory(windows));
        frame.block = scene.block_view();
        let is_early = resident.is_none() && cycle < ended_at;
        if resident.is_none() {
            let (state, position) =
                if is_early { (WarpState::Queued, 0.0) } else { (WarpState::Finished, 2.0) };
            let idle = |warp: &WarpView| WarpView { mask: 0, state, position, ..*warp };
            let warps = frame.block.warps.iter().map(idle).collect();
            frame.block = BlockView { name: frame.block.name.clone(), warps, gate: None };
            // Shared memory lasts only as long as its block.
            frame.memory.iter_mut().for_each(|it| it.arrays.retain(|array| !array.is_shared));
        }
        let text = if is_early {
            "This warp's block is still waiting for room on an SM.".into()
        } else if scene.is_exit() {
            format!("This warp finished at cycle {}.", grouped(ended_at))
        } else {
            return;
        };
        frame.narration = vec![Phrase { text, style: Style::Plain }];
    }
}
