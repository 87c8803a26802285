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
use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::{Finding, FindingKind};
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::Report;
use warpscope_sim::{Machine, MachineStatus, ProgressEstimator, Refusal, Settings};

use crate::{FAILED, REFUSED, data_files, print, print_json, render, size, source, webgpu};

/// The arguments of `warpscope run`.
#[derive(clap::Args)]
pub struct RunCommand {
    /// The CUDA source files of one program, or a Warpscope link
    #[arg(value_name = "FILE|LINK", required = true)]
    program: Vec<PathBuf>,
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
    /// Defines a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = macro_definition)]
    macros: Vec<String>,
    /// Gives a constant of the program another value
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = size::assignment)]
    assignments: Vec<size::ConstantAssignment>,
    /// A file that the program may read
    #[arg(long = "file", value_name = "FILE")]
    data_files: Vec<PathBuf>,
    /// Saves the files that the program writes in this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// What runs the kernels
    #[arg(long, default_value = "sim", value_parser = ["sim", "webgpu"])]
    backend: String,
    /// With WebGPU, does arithmetic on doubles in float, where it would otherwise be refused
    #[arg(long)]
    float: bool,
    /// Lets the run go on this many times longer before it is taken to be endless
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    patience: u64,
    /// Arguments for main(). The program may read the files among them, unless it is a link
    #[arg(last = true)]
    arguments: Vec<String>,
}

fn macro_definition(text: &str) -> Result<String, String> {
    let name = text.split(['=', '(']).next().unwrap_or_default();
    let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let starts_well = name.starts_with(|letter: char| !letter.is_ascii_digit());
    if is_word && starts_well { Ok(text.into()) } else { Err("it must start with a name".into()) }
}

impl RunCommand {
    fn is_link(&self) -> bool {
        source::is_link(&self.program[0])
    }

    /// The program, with the files that it may read.
    fn open(&self) -> Result<Scenario, String> {
        let mut named = self.data_files.clone();
        let mut scenario = if !self.is_link() {
            named.extend(self.arguments.iter().map(PathBuf::from).filter(|path| path.is_file()));
            source::open_all(&self.program)?
        } else if let [link] = &self.program[..] {
            link::open(&link.to_string_lossy()).map_err(|error| error.to_string())?.with_main()
        } else {
            return Err("a link is a whole program, so give no other files with it".into());
        };
        size::apply(&self.assignments, &mut scenario.files)?;
        data_files::add(&named, &mut scenario.config.input.files)?;
        Ok(scenario)
    }

    /// The settings of a scenario, with those of the options in their place.
    fn settings(&self, mut config: Config, program_name: &str) -> Settings {
        if let Some(preset) = self.gpu {
            config.preset = preset;
            config.edits.clear();
        }
        config.seed = self.seed.unwrap_or(config.seed);

        let mut settings =
            Settings { patience: self.patience, macros: self.macros.clone(), ..config.settings() };
        settings.arguments[0] = program_name.into();
        if !self.arguments.is_empty() {
            settings.arguments.splice(1.., self.arguments.clone());
        }
        settings
    }

    pub fn execute(self) -> ExitCode {
        let Scenario { files, config, .. } = match self.open() {
            Ok(scenario) => scenario,
            Err(message) => {
                let rendered = format!("error: {message}\n");
                return self.refuse(&Report::of_refusal(message), &rendered);
            }
        };
        let settings = self.settings(config, &files[0].name);
        let code = match self.build(&files, &settings) {
            Ok(code) => code,
            Err(refusal) => {
                let rendered = render::diagnostics(&refusal.diagnostics, &refusal.sources);
                return self.refuse(&refusal.report(), &rendered);
            }
        };
        if !self.json {
            anstream::eprint!("{}", render::warnings(&code.program.warnings, &code.sources));
        }

        let mut kept = Ok(());
        let report = if self.backend == "sim" {
            let is_input_live = settings.standard_input.is_empty();
            let mut machine = Machine::new(code, Settings { is_input_live, ..settings });
            let report = self.simulate(&mut machine, &files);
            kept = data_files::keep(&machine.written_files(), self.save.as_deref(), self.json);
            report
        } else {
            self.run_for_real(code, settings)
        };

        if self.json {
            print_json(&report);
        }
        if let Err(message) = kept {
            eprintln!("error: {message}");
            return ExitCode::from(REFUSED);
        }
        ExitCode::from(match report.exit_code {
            _ if !report.errors().is_empty() => REFUSED,
            Some(0) if !report.has_error() => 0,
            _ => FAILED,
        })
    }

    fn build(&self, files: &[File], settings: &Settings) -> Result<Rc<Code>, Refusal> {
        // A link may come from anyone, so it can include only what it holds itself.
        if self.is_link() {
            warpscope_sim::build_files(files, settings)
        } else {
            source::build(files, &self.include, settings).0
        }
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

    fn simulate(&self, machine: &mut Machine, files: &[File]) -> Report {
        let mut checkers = Checkers::new(machine);
        self.run_with_progress(machine, &mut checkers);
        if !self.json {
            let findings = &checkers.findings.list;
            anstream::eprint!("{}", render::findings(findings, &machine.code.sources));
            self.advise_on_limits(machine, findings, files);
        }
        let report = Report::of_run(machine, &mut checkers);
        if self.speed && !self.json {
            eprint!("{}", render::speed(&report.launches));
        }
        report
    }

    /// Names the options with which a run that has hit a limit could go through.
    fn advise_on_limits(&self, machine: &Machine, findings: &[Finding], files: &[File]) {
        let has_hit_limit = findings.iter().any(|finding| finding.kind == FindingKind::Limit);
        let settings = &Settings { is_input_live: false, ..(*machine.settings).clone() };
        let build = |files: &[File]| self.build(files, settings).ok();
        if has_hit_limit && let Some(options) = size::options_to_fit(files, settings, build) {
            eprintln!("To scale it down, add {options}.");
        }
        if machine.status() == MachineStatus::OverBudget {
            let patience = self.patience.saturating_mul(10);
            eprintln!("To let it run longer, add --patience {patience}.");
        }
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
        let started = Instant::now();
        let spinner = ProgressBar::new_spinner();
        let mut estimator = ProgressEstimator::default();
        let mut stdout_shown = 0;
        let mut stderr_shown = 0;
        while !machine.is_over() {
            machine.run(SLICE, checkers);
            let output = &machine.output;
            if !self.json {
                spinner.suspend(|| {
                    print(&output.stdout[stdout_shown..]);
                    _ = std::io::stderr().write_all(&output.stderr[stderr_shown..]);
                });
            }
            stdout_shown = output.stdout.len();
            stderr_shown = output.stderr.len();

            if machine.wants_input() {
                spinner.suspend(|| data_files::pass_input(machine));
            } else if started.elapsed() > Duration::from_secs(1) {
                let progress = estimator.progress(machine, started.elapsed().as_secs_f64());
                spinner.set_message(progress.text);
            }
        }
        spinner.finish_and_clear();
    }
}
