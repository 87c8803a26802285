//! `warpscope lesson`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use warpscope_scenario::lesson::{self, Lesson, Node, Step};
use warpscope_sim::config::File;

use crate::{FAILED, source};

#[derive(clap::Args)]
pub struct Check {
    /// The lesson's Markdown file, or a folder that has a lesson.md
    lesson: PathBuf,
}

/// A lesson with those of its files that are there.
pub fn open(path: &Path, with_private: bool) -> Result<Vec<File>, String> {
    let path = if path.is_dir() { path.join("lesson.md") } else { path.into() };
    let mut files = source::open(&path)?.files;
    files[0].name = path.file_name().unwrap_or_default().to_string_lossy().into();
    for (name, _) in lesson::named_files(&files[0]).into_iter().filter(|it| with_private || !it.1) {
        files.extend(source::read(&path.with_file_name(&name)).map(|file| File { name, ..file }));
    }
    Ok(files)
}

impl Check {
    pub fn execute(self) -> Result<ExitCode, String> {
        let files = open(&self.lesson, true)?;
        let lesson = Lesson::prepare(&files)?;
        println!("# {}", lesson.title);
        lesson.steps.iter().for_each(print_step);
        let problems = lesson::problems(&lesson, &files)?;
        problems.iter().for_each(|problem| eprintln!("error: {problem}"));
        Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(FAILED) })
    }
}

fn print_step(step: &Step) {
    println!("\n## {}", step.title);
    step.text.iter().map(Node::text).for_each(|text| println!("\n{text}"));
    if let Some(prediction) = &step.prediction {
        println!("\n{}", prediction.question);
        for (index, option) in prediction.options.iter().enumerate() {
            println!("- [{}] {option}", if index == prediction.answer { "x" } else { " " });
        }
    }
}
