//! The lesson of the course that goes with each limit.

use warpscope_sim::speed::Limit;
use yew::Html;

use crate::action::{Dispatch, LessonAction};
use crate::lesson::course::entry;
use crate::model::Model;
use crate::widgets::styled_button;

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

/// A button that opens a lesson. There is none in an embed, which stays with its own program, or in
/// a lesson, which a slip must not leave.
pub fn link(folder: &'static str, model: &Model, dispatch: &Dispatch) -> Option<Html> {
    if model.embed.is_some() || model.lesson.is_some() {
        return None;
    }
    let label = format!("Lesson: {}", entry(folder)?.title);
    Some(styled_button("link", &label, dispatch.on(LessonAction::Open(folder.into()))))
}
