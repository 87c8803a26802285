//! When a warp's asynchronous copies arrive.

use warpscope_compiled::CopyStep;

/// Hardware can leave no more groups than this waiting.
const MOST_GROUPS: usize = 8;

/// The groups of copies that one warp has committed.
#[derive(Clone, Default)]
pub struct CopyGroups {
    /// The cycle by which each of the latest groups has arrived, the newest first.
    arrivals: [u64; MOST_GROUPS],
    unawaited: usize,
}

impl CopyGroups {
    /// Gives the cycle that the warp has to wait for. Its loads so far are back by `last_return`.
    #[inline(never)]
    pub fn step(&mut self, step: CopyStep, last_return: u64) -> u64 {
        let kept = match step {
            CopyStep::Commit => {
                self.arrivals.rotate_right(1);
                self.arrivals[0] = last_return;
                self.unawaited += 1;
                return 0;
            }
            CopyStep::AwaitAllBut(kept) => kept.into(),
            CopyStep::AwaitOldest => self.unawaited.saturating_sub(1),
        };
        if self.unawaited <= kept {
            return 0;
        }
        self.unawaited = kept;
        self.arrivals[kept.min(MOST_GROUPS - 1)]
    }
}
