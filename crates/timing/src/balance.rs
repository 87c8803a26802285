//! Corrects the time of a sample for blocks that do more or less work than the timed ones.
//!
//! Two rough schedules of the whole launch are kept. In one each block has its own load, and in the
//! other that of the block which was timed for it. Only the ratio of their lengths is used, so a
//! launch whose blocks are all alike is not corrected at all.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What a warp or a block has asked of its SM, in cycles.
#[derive(Clone, Copy, Debug, Default)]
pub struct SmLoad {
    /// The cycles of one scheduler.
    pub(crate) issue: u64,
    /// The cycles of the banks, which all schedulers share.
    pub(crate) passes: u64,
    /// The time that the work would take with the SM to itself.
    pub(crate) alone: u64,
}

impl SmLoad {
    /// The load of two warps that run side by side.
    pub fn beside(self, other: Self) -> Self {
        Self {
            issue: self.issue + other.issue,
            passes: self.passes + other.passes,
            alone: self.alone.max(other.alone),
        }
    }
}

/// Deals blocks out to SMs as their places become free.
#[derive(Clone)]
struct RoughSchedule {
    /// For each SM, the cycle in which it has done all the work given to it.
    free_at: Vec<u64>,
    /// The cycle in which each resident block ends, and its SM.
    endings: BinaryHeap<Reverse<(u64, usize)>>,
    length: u64,
}

impl RoughSchedule {
    fn add(&mut self, load: SmLoad, first_sm: Option<usize>, schedulers: u64) {
        let (start, sm) = match first_sm {
            Some(sm) => (0, sm),
            None => self.endings.pop().unwrap_or_default().0,
        };
        let busy = load.passes.max(load.issue / schedulers);
        self.free_at[sm] = self.free_at[sm].max(start) + busy;
        let end = self.free_at[sm].max(start + load.alone);
        self.endings.push(Reverse((end, sm)));
        self.length = self.length.max(end);
    }
}

/// The two schedules of one launch.
#[derive(Clone)]
pub struct Balance {
    as_run: RoughSchedule,
    as_timed: RoughSchedule,
    schedulers: u64,
}

impl Balance {
    pub fn new(sms: usize, schedulers: u32) -> Self {
        let empty = RoughSchedule { free_at: vec![0; sms], endings: BinaryHeap::new(), length: 0 };
        Self { as_run: empty.clone(), as_timed: empty, schedulers: schedulers.into() }
    }

    /// Adds a block that has ended. `first_sm` is its SM if it was among the first to start.
    pub fn add(&mut self, own: SmLoad, timed: SmLoad, first_sm: Option<usize>) {
        self.as_run.add(own, first_sm, self.schedulers);
        self.as_timed.add(timed, first_sm, self.schedulers);
    }

    /// How much longer the whole launch takes than its sample.
    pub fn stretch(&self) -> f64 {
        self.as_run.length.max(1) as f64 / self.as_timed.length.max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_long_block_stretches_a_single_wave_but_hardly_many() {
        let load = |cycles| SmLoad { issue: 4 * cycles, passes: 0, alone: cycles };
        let stretch = |blocks: usize| {
            let mut balance = Balance::new(10, 4);
            for block in 0..blocks {
                let own = load(if block == 3 { 300 } else { 100 });
                balance.add(own, load(100), (block < 10).then_some(block));
            }
            balance.stretch()
        };
        assert_eq!(stretch(10), 3.0);
        assert_eq!(stretch(1000), 1.01);
    }
}
