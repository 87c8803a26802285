//! `warpscope lesson`.

use std::path::PathBuf;
use std::process::ExitCode;

use warpscope_scenario::lesson::{self, Lesson, Node, Step};

use crate::{FAILED, print, source};

#[derive(clap::Args)]
pub struct Check {
    /// The lesson's Markdown file, or a folder that has a lesson.md
    lesson: PathBuf,
}

impl Check {
    pub fn execute(self) -> Result<ExitCode, String> {
        let files = source::open_lesson(&self.lesson, true)?;
        let lesson = Lesson::prepare(&files)?;
        print(format!("# {}\n", lesson.title));
        lesson.steps.iter().for_each(print_step);
        let problems = lesson::problems(&lesson, &files)?;
        problems.iter().for_each(|problem| eprintln!("error: {problem}"));
        Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(FAILED) })
    }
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
