//! The programs in the Examples menu. The first is what a new visitor sees.

use warpscope_scenario::{Scenario, View};
use warpscope_sim::config::{Config, File};
use warpscope_sim::gpu::Preset;

/// A program of the menu, with the GPU and the view that show it best.
pub struct Example {
    pub title: &'static str,
    name: &'static str,
    text: &'static str,
    preset: Preset,
    view: View,
}

/// What **New program** starts with.
pub const NEW_PROGRAM: &str = "\
__global__ void kernel() {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
}

int main() {
    kernel<<<1, 32>>>();
    cudaDeviceSynchronize();
}
";

macro_rules! examples {
    ($($name:literal, $preset:ident, $view:ident, $title:literal;)*) => {
        pub const EXAMPLES: &[Example] = &[$(Example {
            title: $title,
            name: $name,
            text: include_str!(concat!("../../static/examples/", $name)),
            preset: Preset::$preset,
            view: View::$view,
        },)*];
    };
}

examples! {
    "diverge.cu", H100, Warp, "A warp splits and meets again";
    "breaks.cu", H100, Warp, "Nested loops with breaks";
    "partial.cu", H100, Warp, "A partial warp and an early return";
    "reduce.cu", H100, Warp, "A reduction with barriers";
    "shuffle.cu", H100, Warp, "A sum with shuffles";
    "race.cu", H100, Warp, "A race: the missing barrier";
    "lock.cu", Gtx1080, Warp, "A spin lock that hangs in lockstep";
    "grid_barrier.cu", Mini, Gpu, "Blocks that wait for each other";
    "latency.cu", Mini, Gpu, "Hiding latency with more warps";
    "transpose.cu", H100, Memory, "Coalescing and bank conflicts";
    "saxpy.cu", H100, Gpu, "A million threads";
    "tiled_matmul.cu", H100, Data, "Multiplying matrices, tile by tile";
    "hillis_steele.cu", H100, Flow, "A scan, round by round";
    "pipeline.cu", H100, Timeline, "Four streams overlap their copies";
}

impl Example {
    pub fn scenario(&self) -> Scenario {
        let files = vec![File { name: self.name.into(), text: self.text.into() }];
        Scenario {
            files,
            config: Config { preset: self.preset, ..Config::default() },
            view: self.view,
            ..Scenario::default()
        }
    }
}
