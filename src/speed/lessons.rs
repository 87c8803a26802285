//! The lesson of the course that goes with each limit.

use warpscope_sim::speed::Limit;
use yew::{Html, html};

use crate::action::{Dispatch, Learn};
use crate::lesson::course::entry;
use crate::model::Model;

pub const STREAMS: &str = "27-streams";
pub const MANAGED_MEMORY: &str = "17-host-and-device";

pub fn lesson(limit: Limit) -> &'static str {
    match limit {
        Limit::Dram | Limit::L2 => "20-roofline",
        Limit::Uncoalesced | Limit::BankConflicts => "13-coalescing",
        Limit::L1 => "21-tiling",
        Limit::SharedMemory => "22-register-tiles",
        Limit::Occupancy | Limit::MemoryLatency | Limit::ArithmeticLatency => "12-latency",
        Limit::FewBlocks | Limit::SmallBlocks => "19-block-size",
        Limit::Atomics => "24-histograms",
        Limit::Divergence => "03-divergence",
        Limit::Barriers => "16-reduction",
        Limit::LaunchOverhead => "26-softmax",
        Limit::Arithmetic | Limit::TensorCores => "29-tensor-cores",
        Limit::Doubles | Limit::SpecialFunctions => "28-floating-point",
        Limit::ConstantMemory => "23-stencils",
        Limit::Bus => MANAGED_MEMORY,
    }
}

/// An embed stays with its own program, and an open lesson is not left by a slip.
pub fn link(folder: &'static str, model: &Model, dispatch: &Dispatch) -> Option<Html> {
    let title = entry(folder)?.title;
    (model.embed.is_none() && model.lesson.is_none()).then(|| {
        html! {
            <button class="link" onclick={dispatch.on(Learn::Open(folder.into()))}>
                {format!("Lesson: {title}")}
            </button>
        }
    })
}
