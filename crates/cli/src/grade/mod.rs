//! `warpscope grade`.

mod formats;
mod submissions;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use indicatif::ProgressBar;
use warpscope_scenario::lesson::{EarnedPoints, Exercise, Verdict};
use warpscope_sim::config::File;

use self::formats::{GradeFormat, GradePrinter};
use self::submissions::Submission;
use crate::isolated::{self, GradingJob};
use crate::{FAILED, source};

/// The arguments of `warpscope grade`.
#[derive(clap::Args)]
pub struct GradeCommand {
    /// The lesson's Markdown file, or a folder that has a lesson.md
    lesson: PathBuf,
    /// What was handed in: folders, links, .cu files, or text files that hold a link
    #[arg(required = true, value_name = "FOLDER|LINK|FILE")]
    submissions: Vec<PathBuf>,
    /// Where Warpscope is hosted, for the links that replay failures
    #[arg(long, value_name = "URL", default_value = "http://localhost:8080/")]
    base: String,
    /// How to print the grades
    #[arg(long, value_enum, default_value_t)]
    format: GradeFormat,
    /// Takes all the files as one learner's, as `--format gradescope` always does
    #[arg(long)]
    together: bool,
    /// Grades with a published lesson, and so on its public cases alone
    #[arg(long)]
    public: bool,
    /// Exits with 1 unless every submission passes
    #[arg(long)]
    strict: bool,
    /// How many cores to use [default: all]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

/// One learner's verdict for each exercise.
pub struct GradedSubmission<'s> {
    pub submission: &'s Submission,
    pub verdicts: Vec<Verdict>,
}

impl GradedSubmission<'_> {
    pub fn has_passed(&self) -> bool {
        self.verdicts.iter().all(Verdict::has_passed)
    }

    pub fn score(&self) -> EarnedPoints {
        self.verdicts.iter().map(Verdict::score).sum()
    }
}

impl GradeCommand {
    pub fn execute(self) -> Result<ExitCode, String> {
        let files = source::open_lesson(&self.lesson)?;
        let exercises = Exercise::read_all(&files)?;
        for exercise in &exercises {
            exercise.check_for_grading(self.public)?;
        }
        let mut submissions = submissions::read_all(&self.submissions, &exercises)?;
        if self.together || self.format == GradeFormat::Gradescope {
            submissions = vec![Submission::of_parts(submissions, exercises.len())];
        }

        let mut printer = GradePrinter::new(self.format, &exercises, &self.base)?;
        let progress = ProgressBar::new(submissions.len() as u64);
        let mut have_all_passed = true;
        self.grade_in_order(&files, &submissions, |graded| {
            have_all_passed &= graded.has_passed();
            progress.inc(1);
            progress.suspend(|| printer.print(&graded))
        })?;
        progress.finish_and_clear();
        printer.finish();
        Ok(if self.strict && !have_all_passed { FAILED.into() } else { ExitCode::SUCCESS })
    }

    /// Grades several submissions at once, and delivers each as soon as those before it are done.
    fn grade_in_order<'s>(
        &self,
        files: &[File],
        submissions: &'s [Submission],
        mut deliver: impl FnMut(GradedSubmission<'s>) -> Result<(), String>,
    ) -> Result<(), String> {
        let cores = self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        // Cores that no submission needs share the cases of one.
        let threads = (cores / submissions.len().max(1)).max(1);
        let next = &AtomicUsize::new(0);
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for _ in 0..cores.min(submissions.len()) {
                let sender = sender.clone();
                scope.spawn(move || {
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(submission) = submissions.get(index) else { break };
                        if sender.send((index, grade(files, submission, threads))).is_err() {
                            break;
                        }
                    }
                });
            }
            drop(sender);

            let mut waiting = BTreeMap::new();
            let mut delivered = 0;
            for (index, graded) in receiver {
                waiting.insert(index, graded);
                while let Some(graded) = waiting.remove(&delivered) {
                    deliver(graded?)?;
                    delivered += 1;
                }
            }
            Ok(())
        })
    }
}

fn grade<'s>(
    files: &[File],
    submission: &'s Submission,
    threads: usize,
) -> Result<GradedSubmission<'s>, String> {
    let mut verdicts = Vec::new();
    for (index, exercise) in Exercise::read_all(files)?.iter().enumerate() {
        let mut attempts = Vec::new();
        for answer in &submission.answers[index] {
            let job = GradingJob {
                files: files.to_vec(),
                exercise: index,
                answer: answer.clone(),
                threads,
            };
            attempts.push(isolated::grade(exercise, &job)?);
        }
        let best = attempts.into_iter().max_by(|left, right| merit(left).total_cmp(&merit(right)));
        let reason = submission.fault.as_deref().unwrap_or("it has no answer to this exercise");
        verdicts.push(best.unwrap_or_else(|| exercise.refuse(reason.into())));
    }
    Ok(GradedSubmission { submission, verdicts })
}

/// Ranks a learner's files, of which the one with the most points counts. Among those with none,
/// one that runs has the more useful reason.
fn merit(verdict: &Verdict) -> f64 {
    let has_replay = verdict.failures().all(|failure| !failure.replay.files.is_empty());
    if has_replay { verdict.score().points } else { -1.0 }
}
