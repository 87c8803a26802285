//! Diagnostics and findings with excerpts of the source.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use warpscope_lang::source::{FileId, Sources, Span};
use warpscope_lang::{Cause, Diagnostic, Warning};
use warpscope_sim::explain::grouped;
use warpscope_sim::finding::{Finding, Severity};

pub fn diagnostics(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    let rendered = diagnostics.iter().map(|diagnostic| {
        let group = Group::with_title(Level::ERROR.primary_title(&diagnostic.message));
        let hint = match diagnostic.cause {
            Cause::MissingHeader(_) => {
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
        let annotations =
            places.iter().enumerate().filter(|(_, span)| span.file == id).map(|(index, span)| {
                let kind =
                    if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                kind.span(span.start as usize..span.end as usize).label(labels.get(index))
            });
        group =
            group.element(Snippet::source(&file.text).path(&file.name).annotations(annotations));
    }
    if !hint.is_empty() {
        group = group.element(Level::HELP.message(hint));
    }
    Renderer::styled().render(&[group]) + "\n\n"
}
