//! Why a launch does not run.

use warpscope_lang::ir::Function;

use super::{capitalized, grouped};
use crate::device::Dim3;
use crate::finding::Explanation;
use crate::gpu::{MAX_BLOCK_SIZE, MAX_BLOCK_THREADS, MAX_GRID_SIZE};

/// What is wrong, as the end of a sentence, and the usual fix.
pub type LaunchProblem = (String, &'static str);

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
    Some(if grid.volume() == 0 {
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
    })
}

pub fn shared_memory_problem(needed: u32, allowed: u32) -> Option<LaunchProblem> {
    (needed > allowed).then(|| {
        let (needed, allowed) = (grouped(needed.into()), grouped(allowed.into()));
        let problem =
            format!("a block needs {needed} bytes of shared memory, and the limit is {allowed}");
        (problem, "Ask for less, or raise the limit with `cudaFuncSetAttribute`.")
    })
}

pub fn never_runs(kernel: &Function, (problem, hint): &LaunchProblem) -> Explanation {
    let name = &kernel.name;
    Explanation::new(
        format!(
            "`{name}` never runs: {problem}. CUDA says nothing unless you call `cudaGetLastError`."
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
