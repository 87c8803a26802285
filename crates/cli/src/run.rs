//! `warpscope run`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use warpscope_scenario::{Scenario, link};
use warpscope_sim::check::Checkers;
use warpscope_sim::code::Code;
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::Report;
use warpscope_sim::{Machine, Settings, Status};

use crate::{FAILED, REFUSED, print, print_json, render, source, webgpu};

#[derive(clap::Args)]
pub struct Run {
    /// A CUDA source file with a main(), or a Warpscope link
    #[arg(value_name = "FILE|LINK")]
    program: PathBuf,
    /// The GPU to simulate [default: the link's, or h100]
    #[arg(long, value_parser = crate::gpu_names())]
    gpu: Option<Preset>,
    /// Picks another legal order of blocks, warps and divergent paths [default: the link's, or 0]
    #[arg(long)]
    seed: Option<u64>,
    /// Prints only a JSON report, which holds the output and the findings
    #[arg(long)]
    json: bool,
    /// After the run, says how fast each launch is and what limits it
    #[arg(long)]
    speed: bool,
    /// Another folder to look for headers in
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// What runs the kernels
    #[arg(long, default_value = "sim", value_parser = ["sim", "webgpu"])]
    backend: String,
    /// With WebGPU, does arithmetic on doubles in float, where it would otherwise be refused
    #[arg(long)]
    float: bool,
    /// Lets the run go on this many times longer before it is taken to be endless
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    patience: u64,
    /// Arguments for main()
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Run {
    pub fn execute(self) -> ExitCode {
        let name = self.program.to_string_lossy();
        let is_link = source::is_link(&self.program);
        let opened = if is_link {
            link::open(&name).map(Scenario::with_main).map_err(|error| error.to_string())
        } else {
            source::open(&self.program)
        };
        let Scenario { files, mut config, .. } = match opened {
            Ok(scenario) => scenario,
            Err(message) => {
                return self
                    .refuse(&Report::of_refusal(message.clone()), &format!("error: {message}\n"));
            }
        };
        if let Some(preset) = self.gpu {
            (config.preset, config.edits) = (preset, Vec::new());
        }
        config.seed = self.seed.unwrap_or(config.seed);
        let arguments =
            std::iter::once(files[0].name.clone()).chain(self.arguments.clone()).collect();
        let settings = Settings { patience: self.patience, arguments, ..config.settings() };
        // A link may come from anyone, so it can include only what it holds itself.
        let built = if is_link {
            warpscope_sim::build_files(&files, &settings)
        } else {
            source::build(&files[0], &self.include, &settings).0
        };
        let code = match built {
            Ok(code) => code,
            Err(refusal) => {
                return self.refuse(
                    &refusal.report(),
                    &render::diagnostics(&refusal.diagnostics, &refusal.sources),
                );
            }
        };
        if !self.json {
            anstream::eprint!("{}", render::warnings(&code.program.warnings, &code.sources));
        }
        let report = if self.backend == "sim" {
            self.simulate(Machine::new(code, settings))
        } else {
            self.run_for_real(code, settings)
        };
        if self.json {
            print_json(&report);
        }
        ExitCode::from(match report.exit_code {
            _ if !report.errors().is_empty() => REFUSED,
            Some(0) if !report.has_error() => 0,
            _ => FAILED,
        })
    }

    fn run_for_real(&self, code: Rc<Code>, settings: Settings) -> Report {
        let report = webgpu::run(code, settings, self.float).unwrap_or_else(|| {
            Report::of_refusal(
                "this build has no WebGPU; install it with `--features webgpu`".into(),
            )
        });
        if !self.json {
            print(&report.stdout);
            eprint!("{}{}", report.stderr, webgpu::summary(&report));
        }
        report
    }

    fn simulate(&self, mut machine: Machine) -> Report {
        let mut checkers = Checkers::new(&machine);
        self.run_with_progress(&mut machine, &mut checkers);
        if !self.json {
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
        let report = Report::of_run(&machine, &mut checkers);
        if self.speed && !self.json {
            eprint!("{}", render::speed(&report.launches));
        }
        report
    }

    fn refuse(&self, report: &Report, rendered: &str) -> ExitCode {
        if self.json {
            print_json(&Report { backend: self.backend.clone(), ..report.clone() });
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
                spinner.suspend(|| {
                    print(&stdout[shown.0..]);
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
