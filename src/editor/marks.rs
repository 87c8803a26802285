//! What the editor shows beside and under the text, as the JSON that `editor.ts` expects.

use serde_json::json;
use warpscope_scenario::View;
use warpscope_sim::finding::Severity;
use warpscope_sim::report::Place;

use crate::model::{Model, RunStatus};
use crate::pictures::painter::path_colour;

/// Errors and findings, to be underlined.
pub fn problems(model: &Model) -> Option<String> {
    let file = model.file().filter(|_| model.status != RunStatus::Starting)?;
    let problem = |place: &Place, severity: Severity, message: &str, hint: &str| {
        let message = format!("{message}\n{hint}");
        (place.file == file.name).then(|| json!({ "from": place.from, "to": place.to, "severity": severity, "message": message.trim_end() }))
    };
    let errors = model
        .diagnostics
        .iter()
        .chain(model.real.report.iter().flat_map(|report| &report.diagnostics))
        .filter_map(|it| problem(&it.place, it.severity, &it.message, &it.hint));
    let findings = model
        .findings()
        .iter()
        .filter(|_| model.status != RunStatus::Refused && !model.is_concealed());
    let findings = findings.flat_map(|it| {
        it.places.iter().filter_map(|place| problem(place, it.severity, &it.message, &it.hint))
    });
    Some(json!(errors.chain(findings).collect::<Vec<_>>()).to_string())
}

/// The current line, the lanes at each line, and the profile's heat.
pub fn marks(model: &Model) -> String {
    let is_here =
        |file: &str| model.file().is_some_and(|open| open.name == file) && !model.is_stale();
    let frame = model.frame().filter(|_| !model.is_concealed());
    let groups = frame
        .iter()
        .flat_map(|frame| &frame.groups)
        .filter(|group| is_here(&group.file) && !model.shows(View::Profile));
    let groups = groups.map(|it| json!({ "line": it.line, "mask": it.mask, "colour": path_colour(it.colour), "isRunning": it.is_running }));

    let lines = model.profile.iter().filter(|line| {
        line.in_main_file
            && model.open_file == 0
            && model.shows(View::Profile)
            && !model.is_stale()
            && !model.is_concealed()
    });
    let total = model.profile.iter().map(|line| line.counters.warp_cycles()).sum::<u64>().max(1);
    let heat = lines.map(|line| json!({ "line": line.line, "share": line.counters.warp_cycles() as f64 / total as f64 }));
    let current = frame.filter(|frame| is_here(&frame.file)).map(|frame| frame.line);
    json!({ "current": current, "groups": groups.collect::<Vec<_>>(), "heat": heat.collect::<Vec<_>>() }).to_string()
}
