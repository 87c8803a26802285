//! Counts the rounds of the loops that a warp's lanes are in.

use std::ops::Range;

use warpscope_sim::code::{Code, Pc};
use warpscope_sim::device::ExecutedInstruction;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::lanes;

/// A loop that some lanes are in, at one depth of calls.
#[derive(Clone)]
struct OpenLoop {
    instructions: Range<Pc>,
    depth: u32,
    /// The rounds that each lane has finished.
    finished: [u32; WARP_SIZE],
}

/// The loops that a warp's lanes are in.
#[derive(Clone, Default)]
pub struct Rounds {
    loops: Vec<OpenLoop>,
}

impl Rounds {
    /// Notes that lanes have come to the test at the end of a loop. Gives the round that they
    /// would begin.
    pub fn begin_another(&mut self, test: &ExecutedInstruction, code: &Code) -> u32 {
        let around = code.flow.loops.iter().filter(|own| own.instructions.contains(&test.at.pc));
        let Some(innermost) = around.min_by_key(|own| own.instructions.len()) else { return 2 };
        let instructions = innermost.instructions.clone();
        let depth = test.at.depth;

        let is_same = |open: &OpenLoop| open.instructions == instructions && open.depth == depth;
        let index = self.loops.iter().position(is_same).unwrap_or_else(|| {
            self.loops.push(OpenLoop { instructions, depth, finished: [0; WARP_SIZE] });
            self.loops.len() - 1
        });
        let finished = &mut self.loops[index].finished;
        for lane in lanes(test.mask) {
            finished[lane] += 1;
        }
        1 + lanes(test.mask).map(|lane| finished[lane]).max().unwrap_or(1)
    }

    /// Lanes that run anything outside a loop have left it, in whatever way.
    pub fn forget_loops_left(&mut self, executed: &ExecutedInstruction) {
        let at = executed.at;
        self.loops.retain_mut(|open| {
            let is_inside = at.depth == open.depth && open.instructions.contains(&at.pc);
            if is_inside || at.depth > open.depth {
                return true;
            }
            for lane in lanes(executed.mask) {
                open.finished[lane] = 0;
            }
            open.finished != [0; WARP_SIZE]
        });
    }
}
