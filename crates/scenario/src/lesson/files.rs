//! Which files make up a lesson, and what they are called.

use std::collections::BTreeMap;

use warpscope_sim::config::File;

use super::Result;
use super::markdown::{LessonDocument, MarkdownNode, MarkdownTag};

/// Whether these files are a lesson, whose Markdown comes first.
pub fn is_lesson(files: &[File]) -> bool {
    files.first().is_some_and(|file| file.name.to_ascii_lowercase().ends_with(".md"))
}

/// The one spelling of a path, however the lesson writes it.
pub(super) fn normal_name(written: &str) -> String {
    let parts = written.trim_matches('"').split(['/', '\\']).filter(|part| *part != ".");
    parts.collect::<Vec<_>>().join("/")
}

/// The files that a lesson names, by their paths from its folder, each with whether it is private.
pub fn named_files(lesson: &File) -> Vec<(String, bool)> {
    let mut document = LessonDocument::read(lesson);
    let figures = figures_in(&mut document);
    let mut runs: Vec<&str> = values_in(&lesson.text).collect();
    let mut private = Vec::new();
    let mut public = figures;
    for line in document.blocks().flat_map(|block| &block.lines) {
        match line.scored_field() {
            Ok(("solution" | "more", _, name)) => private.push(normal_name(name)),
            Ok(("rank", _, rung)) => {
                let source = line.halves(rung).map_or("", |(_, source)| source);
                if !source.is_empty() && source.parse::<f64>().is_err() {
                    private.push(normal_name(source));
                }
            }
            Ok(("expected", _, name)) => public.push(normal_name(name)),
            Ok(("hint", ..)) => {}
            Ok(("case" | "timed", _, case)) => runs.extend(case.split('|').next()),
            _ => runs.extend(line.text.rsplit('|').next()),
        }
    }

    let mut names = BTreeMap::new();
    let words = runs
        .iter()
        .flat_map(|run| run.split(|letter: char| letter.is_whitespace() || letter == ':'));
    public.extend(words.filter(|word| word.ends_with(".cu")).map(normal_name));
    for name in public {
        // Some file systems ignore case, so another case may be the same private file.
        let is_private = private.iter().any(|other| other.eq_ignore_ascii_case(&name));
        // What is published must not come from elsewhere on the author's computer.
        let is_inside = name.split('/').all(|part| !matches!(part, "" | ".."));
        if is_private || is_inside {
            names.insert(name, is_private);
        }
    }
    for name in private {
        names.insert(name, true);
    }
    names.into_iter().collect()
}

/// What stands inside each `{{…}}`.
fn values_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("{{").skip(1).filter_map(|rest| rest.split("}}").next())
}

fn figures_in(document: &mut LessonDocument) -> Vec<String> {
    let mut figures = Vec::new();
    for node in document.steps.iter_mut().flat_map(|step| &mut step.text) {
        node.visit(&mut |node| {
            if let MarkdownNode::Element(MarkdownTag::Img(path), _) = node {
                figures.push(path.clone());
            }
        });
    }
    figures
}

/// Gives chosen files the paths that their lesson uses, since a file dialog tells no folders.
pub fn restore_folders(files: &mut [File]) {
    let Some((lesson, others)) = files.split_first_mut() else { return };
    let named = named_files(lesson);
    for file in others {
        let in_folder = format!("/{}", file.name);
        let is_named = named.iter().any(|(name, _)| *name == file.name);
        let path = named.iter().find(|(name, _)| name.ends_with(&in_folder));
        if !is_named && let Some((path, _)) = path {
            file.name.clone_from(path);
        }
    }
}

/// Refuses a file in which reading it as UTF-8 has replaced some bytes.
pub fn check_encoding(file: &File) -> Result<()> {
    match file.text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
        Some(index) => Err(format!(
            "{}, line {}: this is not UTF-8 text; save the file as UTF-8",
            file.name,
            index + 1
        )),
        None => Ok(()),
    }
}
