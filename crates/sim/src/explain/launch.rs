//! Why a launch does not run.

use warpscope_lang::ir::Function;

use super::{capitalized, grouped};
use crate::device::Dim3;
use crate::finding::Explanation;
use crate::gpu::{MAX_BLOCK_SIZE, MAX_BLOCK_THREADS, MAX_GRID_SIZE};
use crate::occupancy::{BlockDemand, SmResource};

/// What is wrong, as the end of a sentence, and the usual fix.
pub struct LaunchProblem {
    what: String,
    hint: &'static str,
}

pub fn launch_shape_problem(kernel: &Function, grid: Dim3, block: Dim3) -> Option<LaunchProblem> {
    let threads = block.volume();
    let over = |size: Dim3, limits: [u32; 3]| {
        let axis = (0..3).find(|&axis| size.0[axis] > limits[axis])?;
        Some(format!(
            "{} along {}, and the limit is {}",
            size.0[axis],
            ["x", "y", "z"][axis],
            limits[axis]
        ))
    };
    let (what, hint) = if grid.volume() == 0 {
        ("its grid has no blocks".into(), "Round the division up: `(n + threads - 1) / threads`.")
    } else if threads == 0 {
        ("its blocks have no threads".into(), "")
    } else if threads > MAX_BLOCK_THREADS.into() {
        let shape =
            if u64::from(block.0[0]) == threads { String::new() } else { format!(" ({block})") };
        (
            format!("a block has {} threads{shape}, and the limit is 1,024", grouped(threads)),
            "Use more blocks of fewer threads. The grid comes first: `<<<blocks, threads>>>`.",
        )
    } else if let Some(excess) = over(block, MAX_BLOCK_SIZE) {
        (format!("its block is {excess}"), "")
    } else if let Some(excess) = over(grid, MAX_GRID_SIZE) {
        (format!("its grid is {excess}"), "Only x can be longer than 65,535.")
    } else {
        let bound = kernel.max_threads.filter(|&bound| threads > bound.into())?;
        (format!("a block has {threads} threads, and `__launch_bounds__` allows {bound}"), "")
    };
    Some(LaunchProblem { what, hint })
}

pub fn shared_memory_problem(needed: u32, allowed: u32) -> Option<LaunchProblem> {
    (needed > allowed).then(|| {
        let what = format!(
            "a block needs {} bytes of shared memory, and the limit is {}",
            grouped(needed.into()),
            grouped(allowed.into())
        );
        LaunchProblem {
            what,
            hint: "Ask for less, or raise the limit with `cudaFuncSetAttribute`.",
        }
    })
}

/// An SM has too little of `lacking` for even one block.
pub fn no_block_fits(demand: BlockDemand, lacking: SmResource) -> LaunchProblem {
    let what = format!("not even one block fits in an SM's {lacking}");
    if lacking != SmResource::Registers {
        return LaunchProblem { what, hint: "Use smaller blocks." };
    }
    let threads = grouped(demand.threads.into());
    LaunchProblem {
        what: format!(
            "{what}, since each of its {threads} threads needs about {}",
            demand.registers
        ),
        hint: "Use smaller blocks, or make the compiler use fewer registers with \
            `__launch_bounds__`.",
    }
}

pub fn too_large_to_cooperate(blocks: u64, room: u64) -> LaunchProblem {
    LaunchProblem {
        what: format!(
            "a cooperative launch needs all of its {} blocks on the GPU at once, and {} fit",
            grouped(blocks),
            grouped(room)
        ),
        hint: "Launch no more blocks than SMs times \
            `cudaOccupancyMaxActiveBlocksPerMultiprocessor`, and use a grid-stride loop.",
    }
}

pub fn never_runs(kernel: &Function, LaunchProblem { what, hint }: &LaunchProblem) -> Explanation {
    let name = &kernel.name;
    Explanation::new(
        format!(
            "`{name}` never runs: {what}. CUDA says nothing unless you call `cudaGetLastError`."
        ),
        *hint,
    )
}

pub fn private_memory_for_child(who: &str, is_shared: bool) -> Explanation {
    let memory = if is_shared { "its block's shared memory" } else { "one of its own locals" };
    Explanation::new(
        format!(
            "{} launches a kernel with a pointer to {memory}, which no other grid can reach.",
            capitalized(who)
        ),
        "Pass the value itself, or put the data in global memory.",
    )
}

pub fn too_many_children(most: usize) -> Explanation {
    Explanation::new(
        format!(
            "More than {} launches by kernels are waiting to run, so the program was stopped.",
            grouped(most as u64)
        ),
        "Let only one thread of a block launch, and look for a recursion that never stops.",
    )
}
