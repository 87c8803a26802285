//! `warpscope lesson`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use warpscope_scenario::lesson::{self, Lesson, LessonStep, bytes_of_file};
use warpscope_sim::config::File;

use crate::{FAILED, print, source};

const TEMPLATE: [(&str, &str); 5] = [
    ("lesson.md", include_str!("../template/lesson.md")),
    ("show.cu", include_str!("../template/show.cu")),
    ("task.cu", include_str!("../template/task.cu")),
    ("solution.cu", include_str!("../template/solution.cu")),
    ("private.txt", include_str!("../template/private.txt")),
];

/// The arguments of `warpscope lesson`.
#[derive(clap::Args)]
pub struct LessonCommand {
    /// The lesson's Markdown file, or a folder that has a lesson.md
    lesson: PathBuf,
    /// If all holds, writes the lesson to this new folder without its solution and further cases
    #[arg(long, value_name = "FOLDER")]
    publish: Option<PathBuf>,
    /// Starts a lesson in this new folder instead: a small homework, to edit
    #[arg(long, conflicts_with = "publish")]
    new: bool,
}

impl LessonCommand {
    pub fn execute(self) -> Result<ExitCode, String> {
        if self.new {
            return start(&self.lesson);
        }
        let files = source::open_lesson(&self.lesson)?;
        let lesson = Lesson::prepare(&files)?;
        print(format!("# {}\n", lesson.title));
        for step in &lesson.steps {
            print_step(step);
        }
        for warning in &lesson.warnings {
            eprintln!("warning: {warning}");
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

fn start(folder: &Path) -> Result<ExitCode, String> {
    let files = TEMPLATE.map(|(name, text)| File { name: name.into(), text: text.into() });
    let shown = folder.display();
    write_to_new_folder(folder, &files).map_err(|error| format!("cannot make {shown}: {error}"))?;
    print(format!("Edit the files in {shown}, and check them with `warpscope lesson {shown}`.\n"));
    Ok(ExitCode::SUCCESS)
}

/// The files that learners get, once they are known to open by themselves.
pub fn published(files: &[File]) -> Result<Vec<File>, String> {
    let published = lesson::publish(files)?;
    Lesson::prepare(&published).map_err(|why| format!("without its private files, {why}"))?;
    Ok(published)
}

/// Refuses a folder that exists, since that may be the lesson's own or have private files in it.
fn write_to_new_folder(folder: &Path, files: &[File]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder.parent().unwrap_or(folder))?;
    std::fs::create_dir(folder)?;
    for file in files {
        let path = folder.join(&file.name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, bytes_of_file(file))?;
    }
    Ok(())
}

fn print_step(step: &LessonStep) {
    print(format!("\n## {}\n", step.title));
    for node in &step.text {
        print(format!("\n{}\n", node.text()));
    }
    if let Some(prediction) = &step.prediction {
        print(format!("\n{}\n", prediction.question));
        for (index, option) in prediction.options.iter().enumerate() {
            let mark = if index == prediction.answer { "x" } else { " " };
            print(format!("- [{mark}] {option}\n"));
        }
    }
}
