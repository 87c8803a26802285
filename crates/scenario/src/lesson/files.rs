//! Which files make up a lesson.

use std::collections::BTreeMap;

use warpscope_sim::config::File;

use super::markdown::Document;

/// Whether these files are a lesson, whose Markdown comes first.
pub fn is_lesson(files: &[File]) -> bool {
    files.first().is_some_and(|file| file.name.to_ascii_lowercase().ends_with(".md"))
}

/// The files beside it that a lesson names, each with whether it may be kept private.
pub fn named_files(lesson: &File) -> Vec<(String, bool)> {
    let document = Document::read(lesson);
    let lines = document.blocks().flat_map(|block| &block.lines);
    let values = lesson.text.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
    let (mut private, mut runs) = (Vec::new(), values.collect::<Vec<_>>());
    for line in lines {
        match line.field() {
            Ok(("solution" | "more", name)) => private.push((name, true)),
            Ok(("hint", _)) => {}
            _ => runs.extend(line.text.rsplit('|').next()),
        }
    }
    let words = runs.iter().flat_map(|run| run.split(|it: char| it.is_whitespace() || it == ':'));
    let public = words.filter(|word| word.ends_with(".cu")).map(|name| (name, false));
    // A file that is named both ways is public.
    let names: BTreeMap<_, _> = private.into_iter().chain(public).collect();
    let is_beside = |name: &str| name.chars().all(|it| it.is_alphanumeric() || "._-".contains(it));
    let names = names.into_iter().filter(|(name, _)| is_beside(name));
    names.map(|(name, is_private)| (name.into(), is_private)).collect()
}
