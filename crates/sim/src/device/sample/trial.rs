//! Runs a few blocks on copies of everything before a launch starts, to learn what it is like.

use super::{Companions, GROUP_SMS, SampleRole};
use crate::device::Launch;
use crate::device::grid::{GridContext, GridOutcome, UNTIMED_WORK};
use crate::event::Unobserved;

/// A trial runs at least this many instructions, which is enough for a warp that waits to show it.
pub(super) const SHORTEST_TRIAL: u64 = 2000;
/// A trial copies the table of objects, and so there is none with more than this.
const MOST_OBJECTS: usize = 10_000;
/// To see what neighbours share, at most one in this many of a launch's blocks is tried.
const BLOCKS_FOR_EACH_TRIED: u64 = 4;

pub(super) fn can_afford_trial(context: &GridContext) -> bool {
    context.heap.objects.len() <= MOST_OBJECTS
}

/// The first block, and two from the inside of the grid, since those near its edge often have less
/// to do.
pub(super) fn blocks_to_try(launch: &Launch) -> [u64; 3] {
    let eighth = launch.grid.volume() / 8;
    let half_row = u64::from(launch.grid.0[0]).min(eighth) / 2;
    [0, 3 * eighth + half_row, 4 * eighth + half_row]
}

/// The instructions that some blocks take, up to about `most_instructions`. `None` if a block
/// cannot go on by itself.
pub(super) fn count_instructions(
    context: &GridContext,
    blocks: &[u64],
    most_instructions: u64,
) -> Option<u64> {
    on_copies(context, |trial| {
        run_blocks(trial, blocks, SampleRole::Trial, most_instructions);
        let is_sound = matches!(trial.outcome, None | Some(GridOutcome::OutOfFuel));
        is_sound.then_some(trial.grid.work / UNTIMED_WORK)
    })
}

/// Shows L2 how far the blocks of one group share lines. It learns that from each group that ends,
/// but by then the first blocks have all been timed, and they may be the whole launch.
pub fn try_sharing(context: &mut GridContext) {
    let may_overflow = context.grid.memory.addresses.may_overflow_with(context.heap.bytes);
    if !may_overflow || !can_afford_trial(context) {
        return;
    }

    let setup = context.setup;
    let [_, first_turn, _] = blocks_to_try(&setup.launch);
    let weight = (setup.launch.grid.volume() / BLOCKS_FOR_EACH_TRIED).min(GROUP_SMS as u64);
    let turns = first_turn..first_turn + weight;
    let group: Vec<u64> = turns.filter_map(|turn| setup.block_at(turn)).collect();
    let Some((&lead, companions)) = group.split_first() else { return };

    let learned = on_copies(context, |trial| {
        // This gives the objects their lines, which puts in L2 what the host has written.
        run_start_of(trial, lead);
        trial.grid.memory.addresses.begin_trial();

        run_start_of(trial, lead);
        trial.grid.memory.addresses.expect_trial_group(weight as u32);
        for &companion in companions {
            run_start_of(trial, companion);
        }
        std::mem::take(&mut trial.grid.memory.addresses)
    });
    context.grid.memory.addresses.learn_from_trial(&learned);
}

fn run_start_of(trial: &mut GridContext, block: u64) {
    run_blocks(trial, &[block], SampleRole::Companion, SHORTEST_TRIAL);
}

fn run_blocks(trial: &mut GridContext, blocks: &[u64], role: SampleRole, most_instructions: u64) {
    trial.outcome = None;
    trial.grid.work_allowed = trial.grid.work + most_instructions * UNTIMED_WORK;
    Companions::for_trial(blocks, role).run(trial);
}

fn on_copies<T>(context: &GridContext, run: impl FnOnce(&mut GridContext) -> T) -> T {
    run(&mut GridContext {
        grid: &mut context.grid.clone(),
        heap: &mut context.heap.clone(),
        printed: &mut Default::default(),
        observer: &mut Unobserved,
        ..*context
    })
}
