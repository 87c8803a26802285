//! `warpscope grade`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::ProgressIterator;
use warpscope_scenario::lesson::{Check, Exercise, Verdict};
use warpscope_scenario::{hand_in, link};

use crate::source;

#[derive(clap::Args)]
pub struct Grade {
    /// The lesson's Markdown file, or a folder that has a lesson.md
    lesson: PathBuf,
    /// What was handed in: folders, links, .cu files, or text files that hold a link
    #[arg(required = true, value_name = "FOLDER|LINK|FILE")]
    submissions: Vec<PathBuf>,
    /// Where Warpscope is hosted, for the links that replay failures
    #[arg(long, value_name = "URL", default_value = "http://localhost:8080/")]
    base: String,
}

impl Grade {
    pub fn execute(self) -> Result<ExitCode, String> {
        let exercise = Exercise::read(&source::open_lesson(&self.lesson, true)?)?;
        let submissions = self
            .submissions
            .iter()
            .map(|path| expand(path))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        let mut table = csv::Writer::from_writer(std::io::stdout());
        let mut write = |row: Vec<String>| {
            table.write_record(row.iter().map(|it| inert(it))).map_err(|error| error.to_string())
        };
        let (first, last) = (["submission", "name", "result"], ["reason", "replay"]);
        let header = first.map(String::from).into_iter().chain(exercise.goals());
        write(header.chain(last.map(String::from)).collect())?;
        for path in submissions.iter().progress() {
            let (name, verdict) = match read(path) {
                Ok((name, answer)) => (name, exercise.grade(&answer)),
                Err(why) => (String::new(), exercise.refuse(why)),
            };
            write([vec![path.to_string_lossy().into(), name], self.cells(&verdict)].concat())?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn cells(&self, verdict: &Verdict) -> Vec<String> {
        let word = |check: &Check| match check {
            Check::Passed => "pass",
            Check::Failed(_) => "fail",
            Check::NotTried => "not tried",
        };
        let failure = verdict.failures().next();
        let replay = failure
            .filter(|it| !it.replay.files.is_empty())
            .and_then(|it| link::make(&it.replay, &self.base, "").ok());
        let overall = [if verdict.has_passed() { "pass" } else { "fail" }]
            .into_iter()
            .chain(verdict.checks.iter().map(word));
        overall
            .map(String::from)
            .chain([failure.map(|it| it.reason.clone()), replay].map(Option::unwrap_or_default))
            .collect()
    }
}

/// The files anywhere under a folder, as course platforms unpack them, or else the path itself.
fn expand(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.exists() && !source::is_link(path) {
        return Err(format!("there is no file or folder {}", path.display()));
    } else if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries =
        walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown);
    // A link to elsewhere on this computer is no submission.
    Ok(entries
        .flatten()
        .filter(|it| it.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect())
}

/// The learner's name and source.
fn read(path: &Path) -> Result<(String, String), String> {
    let text = match source::is_link(path) {
        true => path.to_string_lossy().into(),
        false => source::read(path).map_err(|error| format!("it cannot be read: {error}"))?.text,
    };
    hand_in::read(&text).map_err(|error| error.to_string())
}

/// A spreadsheet runs a cell that starts like a formula.
fn inert(cell: &str) -> String {
    let cell = cell.replace(char::is_control, " ");
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}
