//! `warpscope run --backend webgpu`.

use std::rc::Rc;

use warpscope_sim::Settings;
use warpscope_sim::code::Code;
use warpscope_sim::report::Report;
use warpscope_webgpu::summary::{headline, shape};

#[cfg(feature = "webgpu")]
pub fn run(code: Rc<Code>, settings: Settings, in_float: bool) -> Option<Report> {
    use warpscope_webgpu::run::{Options, run};
    pollster::block_on(run(
        code,
        settings,
        Options { in_float, ..Options::default() },
        async || true,
    ))
}

#[cfg(not(feature = "webgpu"))]
pub fn run(_: Rc<Code>, _: Settings, _: bool) -> Option<Report> {
    None
}

/// What is said of the run beside the program's own output.
pub fn summary(report: &Report) -> String {
    let errors = report.errors().into_iter().map(|it| match it.line {
        0 => format!("error: {}", it.message),
        line => format!("error: {}:{line}: {}; {}", it.place.file, it.message, it.hint),
    });
    let findings = report.findings.iter().map(|it| format!("{}: {}", it.kind, it.message));
    let real = report.webgpu.iter().flat_map(|real| {
        let timings = real.timings.iter().map(|timing| {
            format!(
                "{}{}, line {}: {}",
                timing.kernel,
                shape(timing),
                timing.line,
                timing.describe()
            )
        });
        let differences = real.buffers.iter().filter_map(|buffer| buffer.first.clone());
        [headline(real)].into_iter().chain(timings).chain(differences)
    });
    errors.chain(findings).chain(real).map(|line| line + "\n").collect()
}
