//! Bandwidth that all SMs share. They advance in turns, so requests do not come in the order of
//! time, and each window of time keeps its own account.

use std::collections::VecDeque;

const WINDOW_CYCLES: u64 = 64;
/// Work is counted in parts of a cycle.
pub const CYCLE: u32 = 1 << 14;
const WINDOW_WORK: u32 = WINDOW_CYCLES as u32 * CYCLE;

/// One resource that does a cycle of work in each cycle.
#[derive(Clone, Default)]
pub struct Channel {
    /// The work done in each window from number `first` on.
    used: VecDeque<u32>,
    first: u64,
    /// A run of windows that are full, which spares looking through a long queue.
    full: std::ops::Range<u64>,
    pub total_work: u64,
    /// The cycle in which all work so far is done.
    pub drained_at: u64,
}

impl Channel {
    /// Queues work, and gives the cycle in which it is done.
    /// No request comes before `floor` any more.
    #[inline]
    pub fn serve(&mut self, cycle: u64, mut work: u32, floor: u64) -> u64 {
        if self.first < floor / WINDOW_CYCLES {
            self.forget_before(floor / WINDOW_CYCLES);
        }
        self.total_work += u64::from(work);

        let wanted = (cycle / WINDOW_CYCLES).max(self.first);
        let is_queued = self.full.contains(&wanted);
        let mut window = if is_queued { self.full.end } else { wanted };
        let used = loop {
            let index = (window - self.first) as usize;
            if index >= self.used.len() {
                self.used.resize(index + 8, 0);
            }
            let used = &mut self.used[index];
            let taken = work.min(WINDOW_WORK - *used);
            *used += taken;
            work -= taken;
            if work == 0 {
                break *used;
            }
            window += 1;
        };

        if window > wanted {
            let first_full = if is_queued { self.full.start } else { wanted };
            self.full = first_full..window;
        }
        let done = cycle.max(window * WINDOW_CYCLES + u64::from(used / CYCLE));
        self.drained_at = self.drained_at.max(done);
        done
    }

    #[inline(never)]
    fn forget_before(&mut self, window: u64) {
        let passed = (window - self.first).min(self.used.len() as u64);
        self.used.drain(..passed as usize);
        self.first = window;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_request_does_not_hold_up_an_earlier_one() {
        let mut channel = Channel::default();
        assert_eq!(channel.serve(640, 100 * CYCLE, 0), 740);
        assert_eq!(channel.serve(10, CYCLE, 0), 10);
        assert_eq!(channel.serve(650, 10 * CYCLE, 0), 750);
    }

    #[test]
    fn a_full_channel_does_one_cycle_of_work_in_each() {
        let mut channel = Channel::default();
        let mut done = 0;
        for request in 0..1000 {
            done = channel.serve(request, 5 * CYCLE, request);
        }
        assert_eq!(done, 5000);
    }
}
