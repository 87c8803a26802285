//! The lesson of the course that goes with each limit.

use warpscope_sim::speed::SpeedLimit;
use yew::Html;

use crate::action::{Dispatch, LessonAction};
use crate::lesson::course::entry;
use crate::model::Model;
use crate::widgets::styled_button;

pub const STREAMS: &str = "27-streams";
pub const MANAGED_MEMORY: &str = "17-host-and-device";

pub fn lesson(limit: SpeedLimit) -> &'static str {
    match limit {
        SpeedLimit::Dram | SpeedLimit::L2 => "20-roofline",
        SpeedLimit::Uncoalesced | SpeedLimit::BankConflicts => "13-coalescing",
        SpeedLimit::L1 => "21-tiling",
        SpeedLimit::SharedMemory => "22-register-tiles",
        SpeedLimit::Occupancy | SpeedLimit::MemoryLatency | SpeedLimit::ArithmeticLatency => {
            "12-latency"
        }
        SpeedLimit::FewBlocks | SpeedLimit::SmallBlocks => "19-block-size",
        SpeedLimit::Atomics => "24-histograms",
        SpeedLimit::Divergence => "03-divergence",
        SpeedLimit::Barriers => "16-reduction",
        SpeedLimit::LaunchOverhead => "26-softmax",
        SpeedLimit::Arithmetic | SpeedLimit::TensorCores => "29-tensor-cores",
        SpeedLimit::Doubles | SpeedLimit::SpecialFunctions => "28-floating-point",
        SpeedLimit::ConstantMemory => "23-stencils",
        SpeedLimit::Bus => MANAGED_MEMORY,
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
