//! The GPU's performance counters.

use serde::{Deserialize, Serialize};
use strum::EnumCount;
use warpscope_bytecode::limits::WARP_SIZE;

use crate::stall::Stall;

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The counters of a launch, a line or an instruction, named as in the JSON report.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
            /// Warp cycles spent waiting to issue, by [`Stall`].
            pub stall_cycles: [u64; Stall::COUNT],
        }

        impl Counters {
            pub fn add(&mut self, other: &Self) {
                $(self.$name += other.$name;)*
                for (sum, more) in self.stall_cycles.iter_mut().zip(other.stall_cycles) {
                    *sum += more;
                }
            }
        }
    };
}

counters! {
    global_load_requests,
    global_load_sectors,
    global_store_requests,
    global_store_sectors,
    shared_load_wavefronts,
    shared_store_wavefronts,
    /// Wavefronts beyond the fewest that so many bytes need.
    bank_conflicts,
    warp_instructions,
    thread_instructions,
        /// The decisions in the source, also those that the compiler turns into predicates.
    branches,
    divergent_branches,
    /// Cycles for which instructions kept their schedulers busy.
    issue_cycles,
}

impl Counters {
    /// The mean share of a warp's lanes that are active.
    pub fn simd_efficiency(&self) -> Option<f32> {
        ratio(self.thread_instructions, self.warp_instructions * WARP_SIZE as u64)
    }

    pub fn sectors_per_request(&self) -> Option<f32> {
        ratio(
            self.global_load_sectors + self.global_store_sectors,
            self.global_load_requests + self.global_store_requests,
        )
    }

    /// All the cycles that warps spent here, issuing or waiting.
    pub fn warp_cycles(&self) -> u64 {
        self.issue_cycles + self.stall_cycles.iter().sum::<u64>()
    }
}

pub fn ratio(part: u64, whole: u64) -> Option<f32> {
    (whole > 0).then(|| (part as f64 / whole as f64) as f32)
}
