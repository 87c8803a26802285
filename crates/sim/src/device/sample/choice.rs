//! Which launches are timed on a sample.

use super::Companions;
use crate::device::Launch;
use crate::device::grid::{GridContext, GridOutcome, UNTIMED_WORK};
use crate::event::Unobserved;

/// A launch on fewer SMs than this is timed whole.
const FEWEST_SMS: u64 = 8;
/// A launch of fewer instructions than this is timed whole in about a hundredth of a second.
const LONG_LAUNCH: u64 = 120_000;
/// Once a run has timed this many instructions, short launches are sampled too.
const LONG_RUN: u64 = 600_000;
/// A trial runs at least this many instructions, which is enough for a warp that waits to show it.
const SHORTEST_TRIAL: u64 = 2000;
/// A trial copies the table of objects. With more than this, a launch is sampled without one.
const MOST_OBJECTS_FOR_TRIAL: usize = 10_000;

pub fn should_sample(context: &mut GridContext) -> bool {
    let settings = context.settings;
    let launch = &context.setup.launch;
    let blocks = launch.grid.volume();
    let has_holds = settings.holds.iter().any(|hold| hold.warp.launch == launch.index);
    let has_enough_sms = blocks.min(settings.gpu.sms.into()) >= FEWEST_SMS;
    if !settings.samples_timing || has_holds || !has_enough_sms || context.setup.may_wait {
        return false;
    }
    if context.grid.timed_instructions >= LONG_RUN
        || context.heap.objects.len() > MOST_OBJECTS_FOR_TRIAL
    {
        return true;
    }

    let tried = blocks_to_try(launch);
    let blocks_for_each = blocks.div_ceil(tried.len() as u64);
    let most_instructions = LONG_LAUNCH.div_ceil(blocks_for_each).max(SHORTEST_TRIAL);
    try_blocks(context, &tried, most_instructions)
        .is_some_and(|instructions| instructions.saturating_mul(blocks_for_each) >= LONG_LAUNCH)
}

/// The first block, and two from the inside of the grid, since those near its edge often have less
/// to do.
fn blocks_to_try(launch: &Launch) -> [u64; 3] {
    let eighth = launch.grid.volume() / 8;
    let half_row = u64::from(launch.grid.0[0]).min(eighth) / 2;
    [0, 3 * eighth + half_row, 4 * eighth + half_row]
}

/// Runs some blocks on copies of everything, for up to about `most_instructions`, and gives the
/// instructions that they took. `None` if a block cannot go on by itself.
fn try_blocks(context: &mut GridContext, blocks: &[u64], most_instructions: u64) -> Option<u64> {
    let mut trial = GridContext {
        grid: &mut context.grid.clone(),
        heap: &mut context.heap.clone(),
        printed: &mut Default::default(),
        observer: &mut Unobserved,
        ..*context
    };
    trial.grid.work_allowed = trial.grid.work + most_instructions * UNTIMED_WORK;
    Companions::for_trial(blocks).run(&mut trial);

    let is_sound = matches!(trial.outcome, None | Some(GridOutcome::OutOfFuel));
    is_sound.then_some(trial.grid.work / UNTIMED_WORK)
}
