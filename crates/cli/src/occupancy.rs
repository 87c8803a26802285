//! `warpscope occupancy`.

use std::process::ExitCode;

use warpscope_sim::explain::count;
use warpscope_sim::gpu::Preset;
use warpscope_sim::occupancy::{BlockDemand, DEFAULT_REGISTERS, occupancy};

use crate::{print, print_json};

/// The arguments of `warpscope occupancy`.
#[derive(clap::Args)]
pub struct OccupancyCommand {
    #[arg(long, default_value_t, value_parser = crate::gpu_names())]
    gpu: Preset,
    /// Threads per block
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    threads: u32,
    /// Registers per thread, as `nvcc --resource-usage` reports them
    #[arg(long, default_value_t = DEFAULT_REGISTERS)]
    registers: u32,
    /// Shared memory per block, static and dynamic. Above 48 KiB, the kernel must opt in
    #[arg(long, default_value_t = 0, value_name = "BYTES")]
    shared: u32,
    #[arg(long)]
    json: bool,
}

impl OccupancyCommand {
    pub fn execute(self) -> ExitCode {
        let gpu = self.gpu.gpu();
        let demand = BlockDemand {
            threads: self.threads,
            registers: self.registers,
            shared_bytes: self.shared,
        };
        let fit = occupancy(&gpu, demand);
        if self.json {
            print_json(&fit);
        } else {
            let blocks = count(fit.blocks_per_sm, "block");
            let share = 100.0 * fit.occupancy;
            let warps = format!("{} of {} warps", fit.warps_per_sm, gpu.warps_per_sm);
            print(format!("{blocks} per SM: {warps}, {share:.0}% occupancy\n"));
            for (resource, blocks) in fit.limits {
                let mark = if fit.limited_by.contains(&resource) { "  <- the limit" } else { "" };
                print(format!("  {:<14} room for {blocks}{mark}\n", resource.to_string()));
            }
        }
        ExitCode::SUCCESS
    }
}
