//! The machine at a cycle between the watched warp's steps, or before or after all of them.

use warpscope_sim::Machine;
use warpscope_sim::explain::grouped;

use super::block::{AT_END, AT_START};
use super::frame::{BlockPresence, Scene};
use super::view::{BlockView, Frame, Phrase, PhraseStyle, WarpState, WarpView};

impl<'a> Scene<'a> {
    /// This step's scene, with the block and memory as `machine` has them at a cycle.
    pub fn at_cycle(self, machine: &'a Machine, cycle: u64) -> Self {
        let later = Some(cycle);
        match Self::block_of(machine, self.watch).filter(|(_, block)| block.started_at() <= cycle) {
            Some((grid, block)) => {
                let warp = &block.warps()[self.watch.warp as usize];
                Self { machine, grid, block, warp, later, ..self }
            }
            None if cycle < self.step.cycle => {
                Self { machine, later, presence: BlockPresence::Queued, ..self }
            }
            None => Self { machine, later, presence: BlockPresence::Finished, ..self },
        }
    }

    /// Brings what a step's frame shows of the block to this scene's cycle.
    pub fn update(&self, frame: &mut Frame) {
        let absent = |state, position| {
            let idle = |warp: &WarpView| WarpView { mask: 0, state, position, ..*warp };
            let warps = frame.block.warps.iter().map(idle).collect();
            BlockView { warps, gate: None, ..frame.block.clone() }
        };
        frame.block = match self.presence {
            BlockPresence::Queued => absent(WarpState::Queued, AT_START),
            BlockPresence::Resident => self.block_view(),
            BlockPresence::Finished => absent(WarpState::Finished, AT_END),
        };

        let text = if self.presence == BlockPresence::Queued {
            "This warp's block is still waiting for room on an SM.".into()
        } else if self.is_exit() {
            format!("This warp finished at cycle {}.", grouped(self.step.cycle))
        } else {
            return;
        };
        frame.narration = vec![Phrase { text, style: PhraseStyle::Plain }];
    }
}
