//! The panel under the editor: output, findings and variables.

mod findings;
mod output;
mod variables;

use warpscope_sim::finding::Severity;
use yew::{Html, classes, html};

pub use self::output::{abridged, output};
use self::variables::{lane_picker, variables};
use crate::action::{Dispatch, LayoutAction};
use crate::compare::side_name;
use crate::layout::InfoTab;
use crate::model::Model;
use crate::view::ShownSide;
use crate::widgets::{select, tab};

pub fn results(model: &Model, dispatch: &Dispatch) -> Html {
    let open_tab = model.layout.info_tab;
    let shown = model.side(if model.is_comparing() { model.layout.info_side } else { 0 });
    let lane = model.scenario.lane;
    let is_tall = match open_tab {
        InfoTab::Output => shown.side.written.iter().any(|file| file.is_picture()),
        InfoTab::Findings => model.has_findings(),
        InfoTab::Variables => false,
    };
    let class = classes!("panel", "info", is_tall.then_some("tall"));
    html! {
        <section {class} aria-label="Results">
            <div class="bar">
                {tabs(model, dispatch)}
                if model.is_comparing() && open_tab != InfoTab::Findings {
                    <div class="picker">{side_list(shown.index, dispatch)}</div>
                }
                if let Some(frame) = shown.frame().filter(|_| open_tab == InfoTab::Variables) {
                    {lane_picker(shown.index, frame, lane, dispatch)}
                }
            </div>
            <div class="scroll" tabindex="0" key={open_tab as u32}>{body(shown, dispatch)}</div>
        </section>
    }
}

fn tabs(model: &Model, dispatch: &Dispatch) -> Html {
    let findings = || model.sides().flat_map(|shown| shown.side.findings());
    let worst = if findings().any(|finding| finding.severity == Severity::Error) {
        Some("error")
    } else {
        findings().next().map(|_| "warning")
    };
    let findings_label = html! {
        <>
            {"Findings "}
            <span class={classes!("badge", worst)}>{findings().count()}</span>
        </>
    };
    let info_tab = |label: Html, which| {
        tab(label, model.layout.info_tab == which, dispatch.on(LayoutAction::Info(which)))
    };
    html! {
        <div class="tabs">
            {info_tab("Output".into(), InfoTab::Output)}
            {info_tab(findings_label, InfoTab::Findings)}
            {info_tab("Variables".into(), InfoTab::Variables)}
        </div>
    }
}

fn side_list(chosen: usize, dispatch: &Dispatch) -> Html {
    let sides = (0..2).map(|side| (side_name(side).into(), LayoutAction::InfoSide(side))).collect();
    select("Run to show", sides, chosen, dispatch)
}

fn body(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let model = shown.model;
    match model.layout.info_tab {
        InfoTab::Output => {
            let is_last_launch = model
                .timeline()
                .is_some_and(|timeline| timeline.watch.launch + 1 >= timeline.launch_count);
            output(shown.side, is_last_launch && model.is_at_end())
        }
        InfoTab::Findings => findings::findings(model, dispatch),
        InfoTab::Variables => match shown.frame() {
            Some(frame) => variables(shown.index, frame, model.scenario.lane, dispatch),
            None => Html::default(),
        },
    }
}
