//! `warpscope grade`.

use std::io::Stdout;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::ProgressIterator;
use warpscope_scenario::hand_in::{self, HandIn};
use warpscope_scenario::lesson::{Check, Exercise, Verdict};
use warpscope_scenario::link;

use crate::{isolated, source};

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
        let files = source::open_lesson(&self.lesson)?;
        let exercise = Exercise::read(&files)?;
        exercise.check_for_grading()?;
        let mut paths = Vec::new();
        for submission in &self.submissions {
            paths.extend(expand(submission)?);
        }

        let mut table = csv::Writer::from_writer(std::io::stdout());
        let mut header = ["submission", "name", "result"].map(String::from).to_vec();
        header.extend(exercise.goals());
        header.extend(["reason", "replay"].map(String::from));
        write_row(&mut table, &header)?;

        for path in paths.iter().progress() {
            let hand_ins = read(path);
            for (index, hand_in) in hand_ins.iter().enumerate() {
                let mut submission = path.to_string_lossy().to_string();
                if hand_ins.len() > 1 {
                    submission += &format!(" (link {})", index + 1);
                }
                let name = hand_in.as_ref().map(shown_name).unwrap_or_default();
                let verdict = match hand_in {
                    Ok(hand_in) => isolated::grade(&exercise, &files, &hand_in.source)?,
                    Err(why) => exercise.refuse(why.clone()),
                };
                write_row(&mut table, &[vec![submission, name], self.cells(&verdict)].concat())?;
            }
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

/// What a link or a file hands in, or why it cannot be graded.
fn read(path: &Path) -> Vec<Result<HandIn, String>> {
    const MOST_BYTES: u64 = 16 << 20;
    let text = if source::is_link(path) {
        path.to_string_lossy().into_owned()
    } else if path.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
        return vec![Err(format!("it is larger than {} MB", MOST_BYTES >> 20))];
    } else {
        match source::read(path) {
            Ok(file) => file.text,
            Err(error) => return vec![Err(format!("it cannot be read: {error}"))],
        }
    };
    let hand_ins = hand_in::read(&text).into_iter();
    hand_ins.map(|hand_in| hand_in.map_err(|error| error.to_string())).collect()
}

fn shown_name(HandIn { name, .. }: &HandIn) -> String {
    if name.contains(char::REPLACEMENT_CHARACTER) {
        format!("{name} (letters are lost, because the file is not UTF-8)")
    } else {
        name.clone()
    }
}

/// Each row goes out at once, so that an interrupted run keeps what it has graded.
fn write_row(table: &mut csv::Writer<Stdout>, row: &[String]) -> Result<(), String> {
    table.write_record(row.iter().map(|cell| inert(cell))).map_err(|error| error.to_string())?;
    table.flush().map_err(|error| error.to_string())
}

/// A spreadsheet runs a cell that starts like a formula.
fn inert(cell: &str) -> String {
    let cell = cell.replace(char::is_control, " ");
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}
