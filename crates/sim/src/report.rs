//! The result of a run as plain data: what `--json` prints, and what an embed sends its parent.

use serde::{Deserialize, Serialize};
use warpscope_lang::source::{FileId, Sources, Span};
use warpscope_lang::{Diagnostic, Warning};

use crate::check::{Checkers, Counters, LaunchRecord};
use crate::code::Code;
use crate::device::Dim3;
use crate::explain::{count, duration, listed};
use crate::finding::{Finding, FindingKind, Moment, Severity, WaitChainEntry};
use crate::gpu::Gpu;
use crate::machine::{Machine, MachineStatus};
use crate::occupancy::Occupancy;
use crate::sorted;
use crate::speed::{Speed, time_text};

/// Everything that a run produced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub backend: String,
    pub stdout: String,
    pub stderr: String,
    /// `None` if the program was refused, hung, or was stopped.
    pub exit_code: Option<i32>,
    /// The errors of a refused program, or the warnings of one that nvcc would refuse.
    pub diagnostics: Vec<DiagnosticReport>,
    pub findings: Vec<FindingReport>,
    pub launches: Vec<LaunchReport>,
    /// The files that the program has written.
    pub files: Vec<WrittenFileReport>,
    pub webgpu: Option<RealRun>,
}

/// The name and the size of a file that the program has written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrittenFileReport {
    pub name: String,
    pub bytes: usize,
}

/// What a run on a real GPU adds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RealRun {
    /// The adapter's name, which is empty if the browser keeps it to itself.
    pub adapter: String,
    pub is_software: bool,
    /// Without timestamps, times are taken on the host, and include its overheads.
    pub has_timestamps: bool,
    /// Whether doubles were computed in float.
    pub in_float: bool,
    /// The times of the first launch of each kernel, line and shape.
    pub timings: Vec<MeasuredTiming>,
    /// `None` if the program is too large to simulate first.
    pub simulated_stdout: Option<String>,
    /// How the buffers compare with the simulator's, as the last launch left them.
    pub buffers: Vec<BufferCheck>,
}

/// The measured times of one launch on a real GPU.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeasuredTiming {
    pub kernel: String,
    pub line: u32,
    pub grid: Dim3,
    pub block: Dim3,
    pub first_ms: f64,
    pub median_ms: f64,
    pub fastest_ms: f64,
    pub slowest_ms: f64,
    pub wgsl: String,
}

/// How one buffer from a real GPU compares with the simulator's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferCheck {
    pub name: String,
    pub length: u32,
    pub differing: u32,
    /// The first difference from the simulator, and its likely cause.
    pub first: Option<String>,
}

impl RealRun {
    pub fn describe(&self) -> String {
        let kind =
            if self.is_software { "a software renderer, not a real GPU" } else { "your GPU" };
        let name =
            if self.adapter.is_empty() { String::new() } else { format!(" ({})", self.adapter) };
        let precision = if self.in_float { ", with doubles computed in float" } else { "" };
        let clock = if self.has_timestamps {
            ""
        } else {
            " It has no timer of its own, so times include overheads."
        };
        format!("Ran on {kind}{name}{precision}.{clock}")
    }
}

impl MeasuredTiming {
    pub fn describe(&self) -> String {
        let [median, fastest, slowest, first] =
            [self.median_ms, self.fastest_ms, self.slowest_ms, self.first_ms].map(duration);
        format!("{median} (from {fastest} to {slowest}; first run {first})")
    }
}

/// An error or a warning from the compiler.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DiagnosticReport {
    pub severity: Severity,
    pub line: u32,
    pub message: String,
    pub hint: String,
    pub place: SourcePlace,
}

/// A finding, with its places resolved to files and lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingReport {
    pub kind: FindingKind,
    pub severity: Severity,
    pub lines: Vec<u32>,
    pub message: String,
    pub hint: String,
    pub count: u64,
    pub places: Vec<SourcePlace>,
    pub moment: Option<Moment>,
    pub chain: Vec<WaitChainEntry>,
}

/// A range of the source that a message points at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourcePlace {
    pub file: String,
    pub in_main_file: bool,
    pub line: u32,
    pub column: u32,
    /// The range in the file, in UTF-16 code units, with line endings as one.
    pub from: u32,
    pub to: u32,
    pub label: String,
}

/// The shape, the time and the counters of one launch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchReport {
    pub kernel: String,
    /// Whether the launch is the work of Thrust, CUB, cuBLAS or cuRAND. Its time is then an
    /// estimate, and the other figures are those of a stand-in.
    pub is_library: bool,
    pub line: u32,
    pub grid: Dim3,
    pub block: Dim3,
    pub cycles: u64,
    /// The duration as Nsight Compute would report it, with the fixed overhead of any launch.
    pub nanoseconds: u64,
    /// The registers per thread: the estimate, or the setting that overrides it.
    pub registers: u32,
    pub counters: Counters,
    pub occupancy: Occupancy,
    /// The mean share of warp slots in use, on SMs that have any block.
    pub achieved_occupancy: f32,
    /// The share of those SMs' scheduler cycles in which something issues.
    pub scheduler_use: f32,
    pub speed: Speed,
    /// How many SMs were timed, if only a sample of them was.
    pub sampled_sms: Option<u32>,
}

impl LaunchReport {
    fn new(record: &LaunchRecord, code: &Code, gpu: &Gpu) -> Self {
        let launch = &record.launch;
        let kernel = &code.program.functions[launch.kernel];
        Self {
            kernel: kernel.name.to_string(),
            is_library: kernel.is_library_kernel(),
            line: code.line(launch.pc),
            grid: launch.grid,
            block: launch.block,
            cycles: record.cycles,
            nanoseconds: record.nanoseconds,
            registers: launch.demand.registers,
            counters: record.counters,
            occupancy: launch.occupancy.clone(),
            achieved_occupancy: record.achieved_occupancy(gpu),
            scheduler_use: record.scheduler_use(gpu),
            speed: record.speed.clone(),
            sampled_sms: record.sampled_sms,
        }
    }

    /// What there is to say of a library's launch, whose other figures are those of a stand-in.
    pub fn library_note(&self) -> Option<String> {
        let time = time_text(self.speed.kernel_nanoseconds);
        self.is_library.then(|| {
            format!("This launch is a library's work, and its time of {time} is an estimate.")
        })
    }
}

impl WaitChainEntry {
    /// Why a block of a launch has not started.
    pub fn for_room(launch: &LaunchReport, block: u64) -> Vec<Self> {
        let limits: Vec<_> = launch.occupancy.limited_by.iter().map(ToString::to_string).collect();
        let fit = count(launch.occupancy.blocks_per_sm, "block");
        let link = |who, what| Self {
            who,
            what,
            line: launch.line,
            header: None,
            warp: None,
            back_to: None,
            pc: 0,
        };
        let limits = listed(&limits);
        let full = format!("full with {fit}, limited by its {limits}, until one of them finishes");
        vec![
            link(format!("block {}", launch.grid.name(block)), "waiting for room on an SM".into()),
            link("every SM".into(), full),
        ]
    }
}

impl SourcePlace {
    fn new(sources: &Sources, span: Span, label: String) -> Self {
        let (from, to) = sources.utf16_range(span);
        Self {
            file: sources.file(span.file).name.clone(),
            in_main_file: span.file == FileId::MAIN,
            line: sources.line(span),
            column: sources.column(span),
            from,
            to,
            label,
        }
    }
}

impl DiagnosticReport {
    pub fn of_warning(warning: &Warning, sources: &Sources) -> Self {
        Self {
            severity: Severity::Warning,
            line: sources.line(warning.span),
            message: warning.message.clone(),
            hint: warning.hint.clone(),
            place: SourcePlace::new(sources, warning.span, String::new()),
        }
    }
}

impl FindingReport {
    pub fn new(finding: &Finding, sources: &Sources) -> Self {
        let Finding { kind, count, moment, explanation, .. } = finding.clone();
        let labels = explanation.labels.into_iter().chain(std::iter::repeat(String::new()));
        let places: Vec<_> = finding
            .places
            .iter()
            .zip(labels)
            .map(|(&span, label)| SourcePlace::new(sources, span, label))
            .collect();
        let mut lines = sorted(places.iter().map(|place| place.line));
        lines.dedup();
        Self {
            kind,
            severity: kind.severity(),
            lines,
            message: explanation.message,
            hint: explanation.hint,
            count,
            places,
            moment,
            chain: explanation.chain,
        }
    }
}

impl Report {
    fn empty() -> Self {
        Self {
            backend: "sim".into(),
            stdout: String::new(),
            stderr: String::new(),
            exit_code: None,
            diagnostics: Vec::new(),
            findings: Vec::new(),
            launches: Vec::new(),
            files: Vec::new(),
            webgpu: None,
        }
    }

    pub fn of_diagnostics(diagnostics: &[Diagnostic], sources: &Sources) -> Self {
        let report = |diagnostic: &Diagnostic| DiagnosticReport {
            severity: Severity::Error,
            line: sources.line(diagnostic.span),
            message: diagnostic.message.clone(),
            hint: diagnostic.hint.clone().unwrap_or_default(),
            place: SourcePlace::new(sources, diagnostic.span, String::new()),
        };
        Self { diagnostics: diagnostics.iter().map(report).collect(), ..Self::empty() }
    }

    /// A refusal that is about no place in the source, such as an unknown GPU.
    pub fn of_refusal(message: String) -> Self {
        Self::of_refusal_at(message, "", SourcePlace::default())
    }

    pub fn of_refusal_at(message: String, hint: &str, place: SourcePlace) -> Self {
        let error = DiagnosticReport {
            severity: Severity::Error,
            line: place.line,
            message,
            hint: hint.into(),
            place,
        };
        Self { diagnostics: vec![error], ..Self::empty() }
    }

    pub fn of_run(machine: &Machine, checkers: &mut Checkers) -> Self {
        checkers.profile.catch_up(machine);

        let code = &machine.code;
        let gpu = &machine.settings.gpu;
        let warnings = code.program.warnings.iter();
        let findings = checkers.findings.list.iter();
        let launches = checkers.profile.launches.iter();
        let files = machine.written_files().into_iter();
        Self {
            diagnostics: warnings
                .map(|warning| DiagnosticReport::of_warning(warning, &code.sources))
                .collect(),
            stdout: String::from_utf8_lossy(&machine.output.stdout).into(),
            stderr: String::from_utf8_lossy(&machine.output.stderr).into(),
            exit_code: if let MachineStatus::Exited(code) = machine.status() {
                Some(code)
            } else {
                None
            },
            findings: findings.map(|finding| FindingReport::new(finding, &code.sources)).collect(),
            launches: launches.map(|record| LaunchReport::new(record, code, gpu)).collect(),
            files: files
                .map(|file| WrittenFileReport { bytes: file.bytes.len(), name: file.name })
                .collect(),
            ..Self::empty()
        }
    }

    /// The diagnostics that kept the program from running.
    pub fn errors(&self) -> Vec<&DiagnosticReport> {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == Severity::Error)
            .collect()
    }

    pub fn has_error(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }
}
