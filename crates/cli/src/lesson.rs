//! `warpscope lesson`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use warpscope_scenario::lesson::{self, Lesson, Node, Step};
use warpscope_sim::config::File;

use crate::{FAILED, print, source};

#[derive(clap::Args)]
pub struct Check {
    /// The lesson's Markdown file, or a folder that has a lesson.md
    lesson: PathBuf,
    /// If all holds, writes the lesson to this new folder without its solution and further cases
    #[arg(long, value_name = "FOLDER")]
    publish: Option<PathBuf>,
}

impl Check {
    pub fn execute(self) -> Result<ExitCode, String> {
        let files = source::open_lesson(&self.lesson)?;
        let lesson = Lesson::prepare(&files)?;
        print(format!("# {}\n", lesson.title));
        for step in &lesson.steps {
            print_step(step);
        }
        let problems = lesson::problems(&lesson, &files)?;
        for problem in &problems {
            eprintln!("error: {problem}");
        }
        if !problems.is_empty() {
            return Ok(ExitCode::from(FAILED));
        }
        if let Some(folder) = &self.publish {
            write_to_new_folder(folder, &published(&files)?)
                .map_err(|error| format!("cannot publish to {}: {error}", folder.display()))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The files that learners get, once they are known to open by themselves.
pub fn published(files: &[File]) -> Result<Vec<File>, String> {
    let published = lesson::publish(files)?;
    Lesson::prepare(&published).map_err(|why| format!("without its private files, {why}"))?;
    Ok(published)
}

/// A folder that exists may be the lesson's own, or have private files in it.
fn write_to_new_folder(folder: &Path, files: &[File]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder.parent().unwrap_or(folder))?;
    std::fs::create_dir(folder)?;
    for file in files {
        let path = folder.join(&file.name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, &file.text)?;
    }
    Ok(())
}

fn print_step(step: &Step) {
    print(format!("\n## {}\n", step.title));
    step.text.iter().map(Node::text).for_each(|text| print(format!("\n{text}\n")));
    if let Some(prediction) = &step.prediction {
        print(format!("\n{}\n", prediction.question));
        for (index, option) in prediction.options.iter().enumerate() {
            let mark = if index == prediction.answer { "x" } else { " " };
            print(format!("- [{mark}] {option}\n"));
        }
    }
}
