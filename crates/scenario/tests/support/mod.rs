//! Lessons from the rest of the repository.

use std::path::Path;

use warpscope_scenario::lesson;
use warpscope_sim::config::File;

/// A file, by its path from the repository's root.
pub fn read(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn open(folder: &str) -> Vec<File> {
    let file = |name: &str| File { name: name.into(), text: read(&format!("{folder}/{name}")) };
    let mut files = vec![file("lesson.md")];
    for (name, _) in lesson::named_files(&files[0]) {
        files.push(file(&name));
    }
    files
}
