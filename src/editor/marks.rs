//! What the editor shows beside and under the text, as the JSON that `editor.ts` expects.

use serde::Serialize;
use warpscope_scenario::View;
use warpscope_sim::finding::Severity;
use warpscope_sim::report::SourcePlace;

use crate::canvas::painter::path_colour;
use crate::model::Model;
use crate::run::RunStatus;
use crate::widgets::code_spans;

/// A stretch of the text to underline, counted in UTF-16 units as CodeMirror counts.
#[derive(PartialEq, Serialize)]
struct Underline {
    from: u32,
    to: u32,
    severity: Severity,
    /// The message in parts, of which every other one is code.
    message: Vec<String>,
}

/// All that the gutters show.
#[derive(Serialize)]
struct GutterMarks {
    current: Option<u32>,
    groups: Vec<GutterGroup>,
    heat: Vec<GutterHeat>,
}

/// The lanes that stand at a line.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GutterGroup {
    line: u32,
    mask: u32,
    colour: String,
    is_running: bool,
}

/// A line's share of the launch's cycles.
#[derive(Serialize)]
struct GutterHeat {
    line: u32,
    share: f32,
}

/// Errors and findings, to be underlined.
pub fn problems(model: &Model) -> Option<String> {
    let file = model.file().filter(|_| model.status != RunStatus::Starting)?;
    let problem = |place: &SourcePlace, severity: Severity, message: &str, hint: &str| {
        let whole = format!("{message}\n{hint}");
        let message = message_parts(whole.trim_end());
        (place.file == file.name).then_some(Underline {
            from: place.from,
            to: place.to,
            severity,
            message,
        })
    };

    let real_errors = model.program.real.report.iter().flat_map(|report| report.errors());
    let errors = model.build.diagnostics.iter().chain(real_errors);
    let errors = errors
        .filter_map(|error| problem(&error.place, error.severity, &error.message, &error.hint));

    let shows_findings = model.status != RunStatus::Refused && !model.is_concealed();
    let findings = model.sides().filter(|_| shows_findings).flat_map(|shown| shown.side.findings());
    let findings = findings.flat_map(|finding| {
        let at_place = |place| problem(place, finding.severity, &finding.message, &finding.hint);
        finding.places.iter().filter_map(at_place)
    });

    // Two compared runs mostly have the same findings.
    let mut all: Vec<Underline> = Vec::new();
    for problem in errors.chain(findings).chain(ignored_edits(model)) {
        if !all.contains(&problem) {
            all.push(problem);
        }
    }
    serde_json::to_string(&all).ok()
}

fn message_parts(message: &str) -> Vec<String> {
    code_spans(message).into_iter().map(String::from).collect()
}

/// The lines of an answer whose edits will not count.
fn ignored_edits(model: &Model) -> Vec<Underline> {
    let mut problems = Vec::new();
    let Some(open) = model.lesson.as_ref().filter(|open| !open.is_replaying) else {
        return problems;
    };
    let reviewed = &open.attempt.reviewed_answer;
    let edits = &open.attempt.ignored_edits;
    if model.file().is_none_or(|file| file.text != *reviewed) {
        return problems;
    }

    let units = |text: &str| text.encode_utf16().count() as u32;
    let mut start = 0;
    for (number, line) in (1..).zip(reviewed.lines()) {
        let to = start + units(line);
        if let Some(edit) = edits.iter().find(|edit| edit.lines.contains(&number)) {
            let message = message_parts(&edit.message);
            let from = to - units(line.trim_start());
            problems.push(Underline { from, to, severity: Severity::Warning, message });
        }
        start = to + 1;
    }
    problems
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
    let groups = groups.map(|group| GutterGroup {
        line: group.line,
        mask: group.mask,
        colour: path_colour(group.colour).into(),
        is_running: group.is_running,
    });

    let profile = model.run.sides[0].answers.profile.as_deref().map_or(&[][..], |lines| lines);
    let shows_heat = model.shows(View::Profile) && !model.is_concealed();
    let lines = profile.iter().filter(|line| shows_heat && is_here(&line.file));
    let total = profile.iter().map(|line| line.counters.warp_cycles()).sum::<u64>().max(1);
    let heat = lines.map(|line| GutterHeat {
        line: line.line,
        share: line.counters.warp_cycles() as f32 / total as f32,
    });

    let current = frame.filter(|frame| is_here(&frame.file)).map(|frame| frame.line);
    let marks = GutterMarks { current, groups: groups.collect(), heat: heat.collect() };
    serde_json::to_string(&marks).unwrap_or_default()
}
