//! Which launches are timed on a sample.

use super::trial::{SHORTEST_TRIAL, blocks_to_try, can_afford_trial, count_instructions};
use crate::device::grid::GridContext;

/// A launch on fewer SMs than this is timed whole.
const FEWEST_SMS: u64 = 8;
/// A launch of fewer instructions than this is timed whole in about a hundredth of a second.
const LONG_LAUNCH: u64 = 120_000;
/// Once a run has timed this many instructions, short launches are sampled too.
const LONG_RUN: u64 = 600_000;

pub fn should_sample(context: &GridContext) -> bool {
    let settings = context.settings;
    let launch = &context.setup.launch;
    let blocks = launch.grid.volume();
    let has_holds = settings.holds.iter().any(|hold| hold.warp.launch == launch.index);
    let has_enough_sms = blocks.min(settings.gpu.sms.into()) >= FEWEST_SMS;
    if !settings.samples_timing || has_holds || !has_enough_sms || context.setup.may_wait {
        return false;
    }
    if context.grid.timed_instructions >= LONG_RUN || !can_afford_trial(context) {
        return true;
    }

    let tried = blocks_to_try(launch);
    let blocks_for_each = blocks.div_ceil(tried.len() as u64);
    let most_instructions = LONG_LAUNCH.div_ceil(blocks_for_each).max(SHORTEST_TRIAL);
    count_instructions(context, &tried, most_instructions)
        .is_some_and(|instructions| instructions.saturating_mul(blocks_for_each) >= LONG_LAUNCH)
}
