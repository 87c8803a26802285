//! The `warpscope` command.

mod render;
mod run;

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
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Runs a program. Its output goes to stdout, and findings to stderr.
    ///
    /// Exits with 1 after an error finding or a non-zero exit, and with 2 if the source is refused.
    Run(run::Run),
}

fn gpu_names() -> impl TypedValueParser<Value = Preset> {
    PossibleValuesParser::new(Preset::VARIANTS).try_map(|name| name.parse())
}

fn main() -> ExitCode {
    match Arguments::parse().command {
        Command::Run(run) => run.execute(),
    }
}
