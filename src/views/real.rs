//! The "My GPU" view: the same program, with its launches on the visitor's own GPU.

use warpscope_sim::explain::{capitalized, count, duration, grouped};
use warpscope_sim::report::{BufferCheck, DiagnosticReport, RealRun, Report, Timing};
use warpscope_webgpu::wgsl::NEEDS_DOUBLE;
use yew::{Html, html};

use super::info::abridged;
use super::widgets::prose;
use crate::action::{Dispatch, Document, Layout};
use crate::model::Model;

pub fn real(model: &Model, dispatch: &Dispatch) -> Html {
    let state = &model.real;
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
                    <button class="primary" disabled={!model.diagnostics.is_empty()}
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
                    <button onclick={dispatch.on(Layout::Reveal(error.line))}>{format!("Line {}", error.line)}</button>{" "}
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
    let verdict = match &real.simulated_stdout {
        None => "too large to simulate first",
        Some(simulated) if *simulated == report.stdout => "the same as the simulator's",
        Some(_) => "not the same as the simulator's",
    };
    html! {
        <>
            <p class="adapter">{real.describe()}</p>
            {times(&real.timings, earlier)}
            if !report.stdout.is_empty() {
                <h3>{format!("Output: {verdict}")}</h3>
                <pre class="printed">{abridged(&report.stdout)}</pre>
            }
            if !real.buffers.is_empty() {
                <h3>{"Memory after the last launch"}</h3>
                <ul class="buffers">{for real.buffers.iter().map(buffer)}</ul>
            }
            for timing in &real.timings {
                <details open={real.timings.len() == 1}>
                    <summary>{format!("WGSL of {}, line {}", timing.kernel, timing.line)}</summary>
                    <pre class="wgsl" tabindex="0">{&timing.wgsl}</pre>
                </details>
            }
        </>
    }
}

/// Kernels of one program are set against the fastest, and each against its time before an edit.
fn times(timings: &[Timing], earlier: &[Timing]) -> Html {
    let fastest = timings.iter().map(|it| it.median_ms).fold(f64::INFINITY, f64::min);
    let row = |(index, it): (usize, &Timing)| {
        let before = earlier.get(index).filter(|before| before.kernel == it.kernel);
        html! {
            <tr>
                <th scope="row"><code>{&it.kernel}</code>{format!(", line {}", it.line)}</th>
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
