//! A long launch is timed on a sample of its SMs, while every thread still runs with every check.
//!
//! The SMs form groups, and one of each group is timed. Each block on it stands for a block on each
//! of the others. Those are its companions, and they run without timing once it has ended.

mod choice;
mod companions;
mod polling;
mod trial;

use std::ops::Range;

pub use self::choice::should_sample;
pub use self::companions::Companions;
pub use self::polling::may_wait_for_other_blocks;
pub use self::trial::try_sharing;

/// A timed SM stands for about this many.
const GROUP_SMS: usize = 32;
const FEWEST_GROUPS: usize = 2;
/// Each group's timed SM is this much further into it than the last group's, because the first SM
/// of every group could get only blocks from the edge of the grid.
const TIMED_SM_STAGGER: usize = 5;

/// Some SMs that are taken to behave alike.
#[derive(Clone, Debug)]
pub struct SmGroup {
    pub sms: Range<usize>,
    /// The SM that is timed.
    pub timed: usize,
}

/// A block that runs without timing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Companion {
    pub block: u64,
    pub sm: usize,
}

/// What timing hears of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SampleRole {
    #[default]
    Timed,
    /// Only its instructions and accesses are counted.
    Companion,
    /// Nothing: it runs on a copy of memory, to see how long the launch is.
    Trial,
}

/// Without sampling, each SM is a group of its own.
pub fn sm_groups(sms: usize, is_sampled: bool) -> Vec<SmGroup> {
    let count = if is_sampled { (sms / GROUP_SMS).max(FEWEST_GROUPS) } else { sms };
    let group = |index: usize| {
        let sms = index * sms / count..(index + 1) * sms / count;
        let timed = sms.start + TIMED_SM_STAGGER * index % sms.len();
        SmGroup { sms, timed }
    };
    (0..count).map(group).collect()
}
