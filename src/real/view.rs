//! The real run's times and output, beside the simulator's.

use warpscope_sim::explain::{capitalized, count, duration, grouped};
use warpscope_sim::report::{BufferCheck, DiagnosticReport, MeasuredTiming, RealRun, Report};
use warpscope_webgpu::summary::{
    LineDifference, differing_lines, earlier_timing, headline, refused_launches, shape,
};
use warpscope_webgpu::wgsl::NEEDS_DOUBLE;
use yew::{Html, html};

use crate::action::{Dispatch, DocumentAction, LayoutAction};
use crate::model::Model;
use crate::results::abridged;
use crate::widgets::{button, place_name, prose, table_head};

const WHILE_RUNNING: &str = "Simulating first, then running and timing each kernel…";
const HOW_IT_RUNS: &str =
    "The kernels are translated to WGSL and run through WebGPU. Any vendor's GPU will do.";

/// No more lines of output than this are set beside the simulator's.
const MOST_DIFFERENCES: usize = 5;

pub fn real(model: &Model, dispatch: &Dispatch) -> Html {
    let state = &model.program.real;
    let result = state.report.as_ref().and_then(|report| match &report.webgpu {
        Some(real) => Some(outcome(report, real, &state.earlier)),
        None => report.diagnostics.first().map(|error| refusal(error, dispatch)),
    });
    let has_errors = !model.build.diagnostics.is_empty();
    let run = dispatch.on(DocumentAction::RunForReal { in_float: false });
    html! {
        <div class="scroll real" tabindex="0">
            <p class="summary">
                if state.is_running {
                    {button("Stop", dispatch.on(DocumentAction::Stop))}
                    <span role="status">{WHILE_RUNNING}</span>
                } else {
                    <button class="primary" disabled={has_errors} onclick={run}>
                        {"Run on my GPU"}
                    </button>
                    <span class="hint">{HOW_IT_RUNS}</span>
                }
            </p>
            {result}
        </div>
    }
}

fn refusal(error: &DiagnosticReport, dispatch: &Dispatch) -> Html {
    let reveal = dispatch.on(LayoutAction::Reveal(Some(error.place.file.clone()), error.line));
    let run_in_float = dispatch.on(DocumentAction::RunForReal { in_float: true });
    html! {
        <div class="refusal" role="alert">
            <p>
                if error.line > 0 {
                    {button(&place_name(&error.place), reveal)}{" "}
                }
                {prose(&capitalized(&error.message))}{"."}
            </p>
            <p class="hint">{prose(&capitalized(&error.hint))}</p>
            if error.message == NEEDS_DOUBLE {
                <p>{button("Run it in float", run_in_float)}</p>
            }
        </div>
    }
}

fn outcome(report: &Report, real: &RealRun, earlier: &[MeasuredTiming]) -> Html {
    html! {
        <>
            <p class="adapter">{headline(real)}</p>
            for finding in refused_launches(report) {
                <div class="refusal" role="alert"><p>{prose(&finding.message)}</p></div>
            }
            {times(&real.timings, earlier)}
            {output(&report.stdout, real.simulated_stdout.as_deref())}
            if !report.stderr.is_empty() {
                <h3>{"Standard error"}</h3>
                <pre class="printed stderr" tabindex="0">{abridged(&report.stderr)}</pre>
            }
            if report.exit_code != Some(0) {
                <h3 class="bad">{ending(report.exit_code)}</h3>
            }
            if !real.buffers.is_empty() {
                <h3>{"Memory after the last launch"}</h3>
                <ul class="buffers">{for real.buffers.iter().map(buffer)}</ul>
            }
            for timing in &real.timings {
                <details open={real.timings.len() == 1}>
                    <summary>{"WGSL of "}{launch(timing)}</summary>
                    <pre class="wgsl" tabindex="0">{&timing.wgsl}</pre>
                </details>
            }
        </>
    }
}

fn ending(exit_code: Option<i32>) -> String {
    match exit_code {
        Some(code) => format!("The program exits with code {code}."),
        None => "The program does not run to its end.".into(),
    }
}

fn output(printed: &str, simulated: Option<&str>) -> Html {
    let differences = differing_lines(printed, simulated.unwrap_or(printed));
    let (times, others): (Vec<_>, Vec<_>) =
        differences.into_iter().partition(LineDifference::is_of_times);
    let verdict = match simulated {
        None => "too large to simulate first".into(),
        Some(_) if !others.is_empty() => {
            format!("not the same as the simulator's, in {}", count(others.len() as u64, "line"))
        }
        Some(_) if !times.is_empty() => "the same as the simulator's, but for its times".into(),
        Some(_) => "the same as the simulator's".to_string(),
    };
    html! {
        if !printed.is_empty() || !others.is_empty() {
            <h3>{format!("Output: {verdict}")}</h3>
            <pre class="printed" tabindex="0">{abridged(printed)}</pre>
            if !others.is_empty() || !times.is_empty() {
                <table class="differences">
                    {table_head(&["Line", "Your GPU", "The simulator"])}
                    <tbody>
                        {for others.iter().chain(&times).take(MOST_DIFFERENCES).map(difference_row)}
                    </tbody>
                </table>
            }
        }
    }
}

fn difference_row(line: &LineDifference) -> Html {
    let cell = |line: Option<&str>| match line {
        Some(line) => html! { <td><code>{format!("{line:.200}")}</code></td> },
        None => html! { <td class="hint">{"no such line"}</td> },
    };
    html! {
        <tr>
            <th scope="row">{line.number}</th>
            {cell(line.real)}
            {cell(line.simulated)}
        </tr>
    }
}

/// Names a launch by its kernel, shape and line. One that the launch form makes has no line.
fn launch(timing: &MeasuredTiming) -> Html {
    html! {
        <>
            <code>{&timing.kernel}{shape(timing)}</code>
            {(timing.line > 0).then(|| format!(", line {}", timing.line))}
        </>
    }
}

/// Kernels of one program are set against the fastest, and each against its time before an edit.
fn times(timings: &[MeasuredTiming], earlier: &[MeasuredTiming]) -> Html {
    let fastest = timings.iter().map(|timing| timing.median_ms).fold(f64::INFINITY, f64::min);
    let is_compared = timings.len() > 1 && fastest > 0.0;
    let row = |(index, timing): (usize, &MeasuredTiming)| {
        let ratio = is_compared.then(|| format!(" ({:.1}×)", timing.median_ms / fastest));
        let spread = format!("{} to {}", duration(timing.fastest_ms), duration(timing.slowest_ms));
        let before = earlier_timing(timings, index, earlier);
        html! {
            <tr>
                <th scope="row">{launch(timing)}</th>
                <td><b>{duration(timing.median_ms)}</b>{ratio}</td>
                <td>{spread}</td>
                <td>{duration(timing.first_ms)}</td>
                <td>{before.map_or("–".into(), |before| duration(before.median_ms))}</td>
            </tr>
        }
    };
    html! {
        if !timings.is_empty() {
            <table class="times">
                {table_head(&["Launch", "Median", "Spread", "First run", "Last time"])}
                <tbody>{for timings.iter().enumerate().map(row)}</tbody>
            </table>
        }
    }
}

fn buffer(buffer: &BufferCheck) -> Html {
    let values = count(buffer.length, "value");
    let differing = grouped(buffer.differing.into());
    html! {
        <li>
            <code>{&buffer.name}</code>
            if let Some(first) = &buffer.first {
                <b class="bad">{format!(" differs in {differing} of {values}. ")}</b>
                {prose(first)}
            } else {
                {format!(" is the same as in the simulator ({values}).")}
            }
        </li>
    }
}
