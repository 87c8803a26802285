//! The real run's times and output, beside the simulator's.

use warpscope_sim::explain::{capitalized, count, duration, grouped};
use warpscope_sim::report::{BufferCheck, DiagnosticReport, RealRun, Report, Timing};
use warpscope_webgpu::summary::{
    LineDifference, differing_lines, earlier_timing, headline, refused_launches, shape,
};
use warpscope_webgpu::wgsl::NEEDS_DOUBLE;
use yew::{Html, html};

use crate::action::{Dispatch, Document, Layout};
use crate::model::Model;
use crate::results::abridged;
use crate::widgets::{place_name, prose};

pub fn real(model: &Model, dispatch: &Dispatch) -> Html {
    let state = &model.program.real;
    let result =
        state.report.as_ref().map(|report| match (&report.webgpu, report.diagnostics.first()) {
            (Some(real), _) => outcome(report, real, &state.earlier),
            (_, error) => error.map(|error| refusal(error, dispatch)).unwrap_or_default(),
        });
    html! {
        <div class="scroll real" tabindex="0">
            <p class="summary">
                if state.is_running {
                    <button onclick={dispatch.on(Document::Stop)}>{"Stop"}</button>
                    <span role="status">{"Simulating first, then running and timing each kernel…"}</span>
                } else {
                    <button class="primary" disabled={!model.build.diagnostics.is_empty()}
                        onclick={dispatch.on(Document::RunForReal { in_float: false })}>{"Run on my GPU"}</button>
                    <span class="hint">{"The kernels are translated to WGSL and run through WebGPU. Any vendor's GPU will do."}</span>
                }
            </p>
            {result}
        </div>
    }
}

fn refusal(error: &DiagnosticReport, dispatch: &Dispatch) -> Html {
    html! {
        <div class="refusal" role="alert">
            <p>
                if error.line > 0 {
                    <button onclick={dispatch.on(Layout::Reveal(Some(error.place.file.clone()), error.line))}>{place_name(&error.place)}</button>{" "}
                }
                {prose(&capitalized(&error.message))}{"."}
            </p>
            <p class="hint">{prose(&capitalized(&error.hint))}</p>
            if error.message == NEEDS_DOUBLE {
                <p><button onclick={dispatch.on(Document::RunForReal { in_float: true })}>{"Run it in float"}</button></p>
            }
        </div>
    }
}

fn outcome(report: &Report, real: &RealRun, earlier: &[Timing]) -> Html {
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
                <pre class="printed stderr">{abridged(&report.stderr)}</pre>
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
    const MOST_SHOWN: usize = 5;
    let (times, others): (Vec<_>, Vec<_>) = differing_lines(printed, simulated.unwrap_or(printed))
        .into_iter()
        .partition(LineDifference::is_of_times);
    let verdict = match simulated {
        None => "too large to simulate first".into(),
        Some(_) if !others.is_empty() => {
            format!("not the same as the simulator's, in {}", count(others.len() as u64, "line"))
        }
        Some(_) if !times.is_empty() => "the same as the simulator's, but for its times".into(),
        Some(_) => "the same as the simulator's".to_string(),
    };
    let cell = |line: Option<&str>| match line {
        Some(line) => html! { <td><code>{format!("{line:.200}")}</code></td> },
        None => html! { <td class="hint">{"no such line"}</td> },
    };
    html! {
        if !printed.is_empty() || !others.is_empty() {
            <h3>{format!("Output: {verdict}")}</h3>
            <pre class="printed">{abridged(printed)}</pre>
            if !others.is_empty() || !times.is_empty() {
                <table class="differences">
                    <thead><tr>
                        for name in ["Line", "Your GPU", "The simulator"] {
                            <th scope="col">{name}</th>
                        }
                    </tr></thead>
                    <tbody>
                        for line in others.iter().chain(&times).take(MOST_SHOWN) {
                            <tr>
                                <th scope="row">{line.number}</th>
                                {cell(line.real)}
                                {cell(line.simulated)}
                            </tr>
                        }
                    </tbody>
                </table>
            }
        }
    }
}

/// One that the launch form makes has no line.
fn launch(timing: &Timing) -> Html {
    html! {
        <>
            <code>{&timing.kernel}{shape(timing)}</code>
            {(timing.line > 0).then(|| format!(", line {}", timing.line))}
        </>
    }
}

/// Kernels of one program are set against the fastest, and each against its time before an edit.
fn times(timings: &[Timing], earlier: &[Timing]) -> Html {
    let fastest = timings.iter().map(|it| it.median_ms).fold(f64::INFINITY, f64::min);
    let row = |(index, it): (usize, &Timing)| {
        let before = earlier_timing(timings, index, earlier);
        html! {
            <tr>
                <th scope="row">{launch(it)}</th>
                <td>
                    <b>{duration(it.median_ms)}</b>
                    {(timings.len() > 1 && fastest > 0.0).then(|| format!(" ({:.1}×)", it.median_ms / fastest))}
                </td>
                <td>{format!("{} to {}", duration(it.fastest_ms), duration(it.slowest_ms))}</td>
                <td>{duration(it.first_ms)}</td>
                <td>{before.map_or("–".into(), |before| duration(before.median_ms))}</td>
            </tr>
        }
    };
    html! {
        if !timings.is_empty() {
            <table class="times">
                <thead><tr>for name in ["Launch", "Median", "Spread", "First run", "Last time"] { <th scope="col">{name}</th> }</tr></thead>
                <tbody>{for timings.iter().enumerate().map(row)}</tbody>
            </table>
        }
    }
}

fn buffer(buffer: &BufferCheck) -> Html {
    let values = count(buffer.length, "value");
    html! {
        <li>
            <code>{&buffer.name}</code>
            if let Some(first) = &buffer.first {
                <b class="bad">{format!(" differs in {} of {values}. ", grouped(buffer.differing.into()))}</b>{prose(first)}
            } else {
                {format!(" is the same as in the simulator ({values}).")}
            }
        </li>
    }
}
