//! Finds and reads what learners have handed in.

use std::path::{Path, PathBuf};

use warpscope_scenario::hand_in::{self, HandIn};
use warpscope_scenario::lesson::Exercise;

use crate::source;

const MOST_BYTES: u64 = 16 << 20;

/// What one learner has handed in.
pub struct Submission {
    /// The submission's path, or its link.
    pub origin: String,
    /// The name that the learner gave.
    pub name: String,
    /// For each exercise, the sources that may answer it.
    pub answers: Vec<Vec<String>>,
    /// Why the submission cannot be read.
    pub fault: Option<String>,
}

impl Submission {
    fn empty(origin: String, exercise_count: usize) -> Self {
        Self { origin, name: String::new(), answers: vec![Vec::new(); exercise_count], fault: None }
    }

    /// One learner's files, as one submission.
    pub fn of_parts(parts: Vec<Self>, exercise_count: usize) -> Self {
        let origins: Vec<_> = parts.iter().map(|part| part.origin.as_str()).collect();
        let mut whole = Self::empty(origins.join(", "), exercise_count);
        for part in parts {
            if whole.name.is_empty() {
                whole.name = part.name;
            }
            whole.fault = whole.fault.or(part.fault);
            for (all, more) in whole.answers.iter_mut().zip(part.answers) {
                all.extend(more);
            }
        }
        whole
    }
}

pub fn read_all(arguments: &[PathBuf], exercises: &[Exercise]) -> Result<Vec<Submission>, String> {
    let mut submissions = Vec::new();
    for argument in arguments {
        for path in expand(argument)? {
            submissions.extend(read(&path, exercises));
        }
    }
    Ok(submissions)
}

/// The files anywhere under a folder, as course platforms unpack them, or else the path itself.
fn expand(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.exists() && !source::is_link(path) {
        return Err(format!("there is no file or folder {}", path.display()));
    }
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries =
        walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown);
    // A link to elsewhere on this computer is no submission.
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    Ok(files.map(walkdir::DirEntry::into_path).collect())
}

/// Reads a path. A source is one submission, and any other file is one for each link in it.
fn read(path: &Path, exercises: &[Exercise]) -> Vec<Submission> {
    let hand_ins = hand_ins_at(path);
    let mut submissions = Vec::new();
    for (index, hand_in) in hand_ins.iter().enumerate() {
        let mut submission = Submission::empty(path.to_string_lossy().into(), exercises.len());
        if hand_ins.len() > 1 {
            submission.origin += &format!(" (link {})", index + 1);
        }
        match hand_in {
            Ok(hand_in) => {
                let answers = hand_in.answers(exercises, &source::file_name(path));
                submission.answers = answers.into_iter().map(Vec::from_iter).collect();
                submission.name = shown_name(hand_in);
            }
            Err(why) => submission.fault = Some(why.clone()),
        }
        submissions.push(submission);
    }
    submissions
}

/// What a link or a file hands in, or why it cannot be graded.
fn hand_ins_at(path: &Path) -> Vec<Result<HandIn, String>> {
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
