//! `warpscope run --backend webgpu`.

use std::rc::Rc;

use warpscope_sim::Settings;
use warpscope_sim::code::Code;
use warpscope_sim::report::{DiagnosticReport, Report};
use warpscope_webgpu::summary::{headline, shape};

#[cfg(feature = "webgpu")]
pub fn run(code: Rc<Code>, settings: Settings, in_float: bool) -> Option<Report> {
    use warpscope_webgpu::run::{GpuOptions, run};
    let options = GpuOptions { in_float, ..GpuOptions::default() };
    pollster::block_on(run(code, settings, options, async || true))
}

#[cfg(not(feature = "webgpu"))]
pub fn run(_: Rc<Code>, _: Settings, _: bool) -> Option<Report> {
    None
}

/// What is said of the run beside the program's own output.
pub fn summary(report: &Report) -> String {
    let mut lines = Vec::new();
    for DiagnosticReport { line, place, message, hint, .. } in report.errors() {
        lines.push(match line {
            0 => format!("error: {message}"),
            _ => format!("error: {}:{line}: {message}; {hint}", place.file),
        });
    }
    for finding in &report.findings {
        lines.push(format!("{}: {}", finding.kind, finding.message));
    }
    if let Some(real) = &report.webgpu {
        lines.push(headline(real));
        for timing in &real.timings {
            let launch = format!("{}{}", timing.kernel, shape(timing));
            lines.push(format!("{launch}, line {}: {}", timing.line, timing.describe()));
        }
        lines.extend(real.buffers.iter().filter_map(|buffer| buffer.first.clone()));
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
