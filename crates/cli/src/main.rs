//! The `warpscope` command.

mod data_files;
mod grade;
mod isolated;
mod lesson;
mod link;
mod occupancy;
mod render;
mod run;
mod size;
mod source;
mod webgpu;
mod wgsl;

use std::io::Write;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use strum::VariantNames;
use warpscope_sim::gpu::Preset;

/// Runs CUDA programs on a simulated GPU and explains what goes wrong.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: WarpscopeCommand,
}

#[derive(Subcommand)]
enum WarpscopeCommand {
    /// Runs a program. Its output goes to stdout, and findings to stderr.
    ///
    /// Exits with 1 after an error finding or a non-zero exit, and with 2 if the source is refused.
    Run(run::RunCommand),
    /// Tells how many blocks fit on one SM at a time, and what limits that.
    Occupancy(occupancy::OccupancyCommand),
    /// Prints a link that opens a program in the page.
    Link(link::LinkCommand),
    /// Prints each kernel as the WGSL shader that runs it through WebGPU.
    Wgsl(wgsl::WgslCommand),
    /// Runs everything in a lesson, prints its text, and says what does not hold. Or starts one.
    Lesson(lesson::LessonCommand),
    /// Grades answers to a lesson's exercises, as CSV, as JSON or for Gradescope.
    Grade(grade::GradeCommand),
    #[command(name = isolated::COMMAND, hide = true)]
    GradeOne,
}

/// Reading the built-in headers makes many small objects. With the system's allocator, that and the
/// faults on its fresh pages take a third of a short run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit code when the program, the lesson or an answer is at fault.
const FAILED: u8 = 1;
/// The exit code when nothing could be run.
const REFUSED: u8 = 2;

/// Writes to stdout. A reader that has gone away, such as `head`, is no reason to fail.
fn print(text: impl AsRef<[u8]>) {
    let mut stdout = std::io::stdout().lock();
    _ = stdout.write_all(text.as_ref()).and_then(|()| stdout.flush());
}

fn print_json(report: &impl serde::Serialize) {
    print(serde_json::to_string_pretty(report).unwrap_or_default() + "\n");
}

fn gpu_names() -> impl TypedValueParser<Value = Preset> {
    PossibleValuesParser::new(Preset::VARIANTS).try_map(|name| name.parse())
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        WarpscopeCommand::Run(run) => Ok(run.execute()),
        WarpscopeCommand::Occupancy(occupancy) => Ok(occupancy.execute()),
        WarpscopeCommand::Link(link) => link.execute(),
        WarpscopeCommand::Wgsl(wgsl) => Ok(wgsl.execute()),
        WarpscopeCommand::Lesson(check) => check.execute(),
        WarpscopeCommand::Grade(grade) => grade.execute(),
        WarpscopeCommand::GradeOne => isolated::serve(),
    };
    outcome.unwrap_or_else(|message| {
        eprintln!("error: {message}");
        ExitCode::from(REFUSED)
    })
}
