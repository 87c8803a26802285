//! Grades each answer in a process of its own, so that one which exhausts memory, overflows the
//! stack or never compiles fails only itself.

use std::io::Write;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warpscope_scenario::lesson::{Exercise, GradingShare, GradingTrial, Verdict};
use warpscope_sim::config::File;

/// The hidden command that does [`serve`].
pub const COMMAND: &str = "grade-one";
/// The most memory that grading one answer may take.
const MOST_GIB: u64 = 4;
/// The exit code of a grader that has run for too long.
const OUT_OF_TIME: i32 = 3;
/// Each thread gets the stack of a main thread on Linux, so that an answer fares the same on any.
const STACK_BYTES: usize = 8 << 20;

/// One answer to grade, as the grading process is told of it.
#[derive(Serialize, Deserialize)]
pub struct GradingJob {
    /// The lesson's files.
    pub files: Vec<File>,
    pub exercise: usize,
    pub answer: String,
    pub threads: usize,
}

impl GradingJob {
    /// Reads the exercise. It cannot pass between threads, so each reads its own.
    fn exercise(&self) -> Result<Exercise, String> {
        Exercise::read_one(&self.files, self.exercise)
    }

    fn try_on_threads(&self) -> Result<Vec<GradingTrial>, String> {
        std::thread::scope(|scope| {
            let mut threads = Vec::new();
            for index in 0..self.threads {
                let share = GradingShare { index, count: self.threads };
                let work =
                    move || self.exercise().map(|exercise| exercise.try_share(&self.answer, share));
                let thread =
                    std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
                threads.push(thread.map_err(|error| error.to_string())?);
            }
            let mut trials = Vec::new();
            for thread in threads {
                trials.extend(thread.join().or(Err("a thread failed"))??);
            }
            Ok(trials)
        })
    }
}

/// Grades an answer in a new process. This fails only if no process can be started.
pub fn grade(exercise: &Exercise, job: &GradingJob) -> Result<Verdict, String> {
    let output = run_grader(job).map_err(|error| format!("cannot grade: {error}"))?;
    Ok(match serde_json::from_slice(&output.stdout) {
        Ok(verdict) => verdict,
        Err(_) if output.status.code() == Some(OUT_OF_TIME) => {
            exercise.refuse("it takes too long to compile or to check".into())
        }
        Err(_) if String::from_utf8_lossy(&output.stderr).contains("memory allocation") => {
            exercise.refuse("it runs out of memory".into())
        }
        Err(_) => exercise.refuse(format!("it brought the grader down ({})", output.status)),
    })
}

fn run_grader(job: &GradingJob) -> std::io::Result<std::process::Output> {
    let job = serde_json::to_vec(job)?;
    let mut grader = Command::new(std::env::current_exe()?)
        .arg(COMMAND)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    if let Some(mut input) = grader.stdin.take() {
        // If the grader is gone already, its status tells why.
        _ = input.write_all(&job);
    }
    grader.wait_with_output()
}

/// Reads a [`GradingJob`] from stdin, and prints the verdict.
pub fn serve() -> Result<ExitCode, String> {
    #[cfg(unix)]
    {
        // A lower limit that is in force already does as well.
        _ = rlimit::Resource::DATA.set(MOST_GIB << 30, MOST_GIB << 30);
        _ = rlimit::Resource::CORE.set(0, 0);
    }
    let job: GradingJob =
        serde_json::from_reader(std::io::stdin().lock()).map_err(|error| error.to_string())?;
    let exercise = job.exercise()?;

    // Runs are limited by their work. This is far more time than that takes on any computer.
    let patience = Duration::from_secs(60 + 10 * exercise.run_count());
    std::thread::spawn(move || {
        std::thread::sleep(patience);
        std::process::exit(OUT_OF_TIME);
    });
    crate::print_json(&exercise.conclude(&job.answer, job.try_on_threads()?));
    Ok(ExitCode::SUCCESS)
}
