//! `warpscope run`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use warpscope_lang::Input;
use warpscope_sim::check::Checkers;
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::Report;
use warpscope_sim::{Machine, Settings, Status};

use crate::render;

const FAILED: u8 = 1;
const REFUSED: u8 = 2;

#[derive(clap::Args)]
pub struct Run {
    /// The CUDA source, with a main()
    file: PathBuf,
    /// The GPU to simulate
    #[arg(long, default_value_t, value_parser = crate::gpu_names())]
    gpu: Preset,
    /// Picks another legal order of blocks, warps and divergent paths
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Prints only a JSON report, which holds the output and the findings
    #[arg(long)]
    json: bool,
    /// Another folder to look for headers in
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// What runs the kernels
    #[arg(long, default_value = "sim", value_parser = ["sim"])]
    backend: String,
    /// Lets the run go on this many times longer before it is taken to be endless
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    patience: u64,
    /// Arguments for main()
    #[arg(last = true)]
    arguments: Vec<String>,
}

/// Bytes that are not UTF-8 can only stand in comments and strings, where they do no harm.
fn read(path: &Path) -> std::io::Result<String> {
    Ok(String::from_utf8_lossy(&std::fs::read(path)?).into())
}

impl Run {
    pub fn execute(self) -> ExitCode {
        let name = self.file.to_string_lossy();
        let text = match read(&self.file) {
            Ok(text) => text,
            Err(error) => {
                let message = format!("cannot read {name}: {error}");
                return self
                    .refuse(&Report::of_refusal(message.clone()), &format!("error: {message}\n"));
            }
        };
        let arguments = std::iter::once(name.to_string()).chain(self.arguments.clone()).collect();
        let settings = Settings {
            seed: self.seed,
            patience: self.patience,
            arguments,
            ..Settings::new(self.gpu)
        };
        let input = Input {
            name: &name,
            text: &text,
            arch: settings.gpu.arch,
            include: &|header, from| self.find_header(header, from),
        };
        let mut machine = match warpscope_sim::build(&input) {
            Ok(code) => Machine::new(code, settings),
            Err(refusal) => return self.refuse(&refusal.report(), &render::diagnostics(&refusal)),
        };

        let mut checkers = Checkers::new(&machine);
        self.run_with_progress(&mut machine, &mut checkers);
        let report = Report::of_run(&machine, &mut checkers);
        if self.json {
            print_json(&report);
        } else {
            anstream::eprint!(
                "{}",
                render::findings(&checkers.findings.list, &machine.code.sources)
            );
            if machine.status() == Status::OverBudget {
                eprintln!(
                    "To let it run longer, add --patience {}.",
                    self.patience.saturating_mul(10)
                );
            }
        }
        ExitCode::from(if report.has_error() || report.exit_code != Some(0) { FAILED } else { 0 })
    }

    fn find_header(&self, header: &str, from: &str) -> Option<(String, String)> {
        let folders =
            Path::new(from).parent().into_iter().chain(self.include.iter().map(PathBuf::as_path));
        let path = folders.map(|folder| folder.join(header)).find(|path| path.is_file())?;
        // The same header must get the same name however it is reached, for `#pragma once`.
        Some((path.canonicalize().ok()?.to_string_lossy().into(), read(&path).ok()?))
    }

    fn refuse(&self, report: &Report, rendered: &str) -> ExitCode {
        if self.json {
            print_json(report);
        } else {
            anstream::eprint!("{rendered}");
        }
        ExitCode::from(REFUSED)
    }

    /// Passes output on as it appears. On a terminal, a long run shows how far it has got.
    fn run_with_progress(&self, machine: &mut Machine, checkers: &mut Checkers) {
        const SLICE: u64 = 20_000_000;
        let (started, spinner) = (Instant::now(), ProgressBar::new_spinner());
        let mut shown = (0, 0);
        while !machine.is_over() {
            machine.run(SLICE, checkers);
            let (stdout, stderr) = (&machine.output.stdout, &machine.output.stderr);
            if !self.json {
                // A reader that has gone away, such as `head`, is no reason to fail.
                spinner.suspend(|| {
                    _ = std::io::stdout()
                        .write_all(&stdout[shown.0..])
                        .and_then(|()| std::io::stdout().flush());
                    _ = std::io::stderr().write_all(&stderr[shown.1..]);
                });
            }
            shown = (stdout.len(), stderr.len());
            if started.elapsed() > Duration::from_secs(1) {
                spinner.set_message(machine.describe_progress().0);
            }
        }
        spinner.finish_and_clear();
    }
}

pub fn print_json(report: &impl serde::Serialize) {
    _ = serde_json::to_writer_pretty(std::io::stdout().lock(), report);
    _ = writeln!(std::io::stdout());
}
