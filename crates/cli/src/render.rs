//! Diagnostics and findings with excerpts of the source.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use warpscope_lang::source::{FileId, Sources, Span};
use warpscope_lang::{Diagnostic, ErrorCause, Warning};
use warpscope_sim::explain::grouped;
use warpscope_sim::finding::{Finding, Severity};
use warpscope_sim::report::LaunchReport;
use warpscope_sim::speed::{bytes_text, share_text};

pub fn diagnostics(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    let rendered = diagnostics.iter().map(|diagnostic| {
        let group = Group::with_title(Level::ERROR.primary_title(&diagnostic.message));
        let hint = match diagnostic.cause {
            ErrorCause::MissingHeader(_) => {
                "put it beside the file that includes it, or give its folder with -I"
            }
            _ => diagnostic.hint.as_deref().unwrap_or_default(),
        };
        render(group, sources, &[diagnostic.span], &[], hint)
    });
    rendered.collect()
}

pub fn warnings(warnings: &[Warning], sources: &Sources) -> String {
    let rendered = warnings.iter().map(|warning| {
        let group = Group::with_title(Level::WARNING.primary_title(&warning.message));
        render(group, sources, &[warning.span], &[], &warning.hint)
    });
    rendered.collect()
}

pub fn findings(findings: &[Finding], sources: &Sources) -> String {
    let rendered = findings.iter().map(|Finding { kind, places, explanation, count, .. }| {
        let level = if kind.severity() == Severity::Error { Level::ERROR } else { Level::WARNING };
        let times =
            if *count > 1 { format!(" ({} times)", grouped(*count)) } else { String::new() };
        let title =
            level.primary_title(format!("{}{times}", explanation.message)).id(kind.to_string());
        render(Group::with_title(title), sources, places, &explanation.labels, &explanation.hint)
    });
    rendered.collect()
}

/// Why each launch takes as long as it does. Of launches alike, the first stands for the rest.
pub fn speed(launches: &[LaunchReport]) -> String {
    let kind =
        |launch: &LaunchReport| (launch.kernel.clone(), launch.line, launch.grid, launch.block);
    let mut kinds = Vec::new();
    let mut text = String::new();
    for (index, launch) in launches.iter().enumerate() {
        let own = kind(launch);
        if !kinds.contains(&own) {
            let alike = launches[index..].iter().filter(|other| kind(other) == own).count();
            text += &speed_of(index, launch, alike);
            kinds.push(own);
        }
    }
    text
}

fn speed_of(index: usize, launch: &LaunchReport, alike: usize) -> String {
    let LaunchReport { kernel, grid, block, line, speed, .. } = launch;
    let mut text = format!("\nLaunch {index}: {kernel}<<<{grid}, {block}>>> on line {line}");
    if alike > 1 {
        text += &format!(", the first of {} alike", grouped(alike as u64));
    }
    text += "\n";
    if let Some(note) = launch.library_note() {
        return format!("{text}  {note}\n");
    }
    for figure in launch.figures() {
        text += &format!("  {:<14}{:>14}  {}\n", figure.name, figure.value, figure.context);
    }

    let hits = |rate: Option<f32>| {
        rate.map_or(String::new(), |rate| format!(" ({} hits)", share_text(rate.into())))
    };
    text += &format!(
        "  Traffic: shared {}, L1 {}{}, L2 {}{}, DRAM {}\n",
        bytes_text(speed.bytes.shared),
        bytes_text(speed.bytes.global + speed.bytes.local),
        hits(speed.l1_hit_rate),
        bytes_text(speed.bytes.l2),
        hits(speed.l2_hit_rate),
        bytes_text(speed.bytes.dram),
    );
    text += &format!("  {}\n  {}\n", speed.cause, speed.limit.remedy());
    for note in [launch.migration_note(), launch.sampling_note()].into_iter().flatten() {
        text += &format!("  {note}\n");
    }
    text
}

fn render<'a>(
    mut group: Group<'a>,
    sources: &'a Sources,
    places: &[Span],
    labels: &'a [String],
    hint: &'a str,
) -> String {
    let mut files: Vec<_> = places.iter().map(|span| span.file).collect();
    files.retain(|&file| file != FileId::BUILTIN);
    files.dedup();
    for id in files {
        let file = sources.file(id);
        let mut snippet = Snippet::source(&file.text).path(&file.name);
        for (index, span) in places.iter().enumerate().filter(|(_, span)| span.file == id) {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let range = span.start as usize..span.end as usize;
            snippet = snippet.annotation(kind.span(range).label(labels.get(index)));
        }
        group = group.element(snippet);
    }
    if !hint.is_empty() {
        group = group.element(Level::HELP.message(hint));
    }
    Renderer::styled().render(&[group]) + "\n\n"
}
