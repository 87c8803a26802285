//! The panel under the editor: output, findings and variables.

mod findings;
mod output;
mod variables;

use warpscope_sim::finding::Severity;
use yew::{Html, classes, html};

pub use self::output::{abridged, output};
use self::variables::{lane_picker, variables};
use crate::action::{Dispatch, Layout};
use crate::compare::side_name;
use crate::layout::InfoTab;
use crate::model::Model;
use crate::widgets::{select, tab};

pub fn results(model: &Model, dispatch: &Dispatch) -> Html {
    let open_tab = model.layout.info_tab;
    let shown = model.side(if model.is_comparing() { model.layout.info_side } else { 0 });
    let lane = model.scenario.lane;
    let findings = || model.sides().flat_map(|shown| shown.side.findings());
    let severities = findings()
        .map(|finding| if finding.severity == Severity::Error { "error" } else { "warning" });
    let worst = severities.min();
    let badge = html! { <>{"Findings "}<span class={classes!("badge", worst)}>{findings().count()}</span></> };
    let open = |label: Html, which| tab(label, open_tab == which, Layout::Info(which), dispatch);

    let body = match open_tab {
        InfoTab::Output => {
            let is_last_launch = model
                .timeline()
                .is_some_and(|timeline| timeline.watch.launch + 1 >= timeline.launch_count);
            output(shown.side, is_last_launch && model.is_at_end())
        }
        InfoTab::Findings => findings::findings(model, dispatch),
        InfoTab::Variables => shown
            .frame()
            .map_or(Html::default(), |frame| variables(shown.index, frame, lane, dispatch)),
    };
    let sides = (0..2).map(|side| (side_name(side).into(), Layout::InfoSide(side))).collect();
    let is_tall = open_tab == InfoTab::Findings && worst.is_some()
        || open_tab == InfoTab::Output && shown.side.written.iter().any(|file| file.is_picture());
    html! {
        <section class={classes!("panel", "info", is_tall.then_some("tall"))} aria-label="Results">
            <div class="bar">
                <div class="tabs">
                    {open("Output".into(), InfoTab::Output)}
                    {open(badge, InfoTab::Findings)}
                    {open("Variables".into(), InfoTab::Variables)}
                </div>
                if model.is_comparing() && open_tab != InfoTab::Findings {
                    <div class="picker">{select("Run to show", sides, shown.index, dispatch)}</div>
                }
                if let Some(frame) = shown.frame().filter(|_| open_tab == InfoTab::Variables) {
                    {lane_picker(shown.index, frame, lane, dispatch)}
                }
            </div>
            <div class="scroll" tabindex="0" key={open_tab as u32}>{body}</div>
        </section>
    }
}
