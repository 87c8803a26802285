//! What the program prints.

use warpscope_sim::explain::grouped;
use yew::{Html, html};

use crate::run::Side;

/// Of a longer text, the middle is left out.
const SHOWN_BYTES: usize = 20_000;

pub fn abridged(text: &str) -> String {
    if text.len() <= SHOWN_BYTES {
        return text.into();
    }
    let (head, tail) = (
        text.floor_char_boundary(SHOWN_BYTES / 2),
        text.floor_char_boundary(text.len() - SHOWN_BYTES / 2),
    );
    format!(
        "{}\n… {} more bytes …\n{}",
        &text[..head],
        grouped((tail - head) as u64),
        &text[tail..]
    )
}

/// What has been printed by this step, what the GPU holds back, and what the rest of the run prints.
pub fn output(side: &Side, is_at_end: bool) -> Html {
    let Some(report) = &side.report else { return Html::default() };
    let frame = side.frame.as_ref().filter(|_| !is_at_end);
    let (printed, later) = report.stdout.split_at(
        report.stdout.floor_char_boundary(frame.map_or(usize::MAX, |frame| frame.printed as usize)),
    );
    let part = |class: &'static str, title: &str, text: &str| {
        html! {
            if !text.is_empty() {
                if !title.is_empty() { <h3>{title}</h3> }
                <pre {class}>{abridged(text)}</pre>
            }
        }
    };
    let buffered = frame.map_or("", |frame| &frame.buffered);
    html! {
        <div class="output">
            {part("printed", "", printed)}
            {part("buffered", "In the GPU's buffer until the host synchronises", buffered)}
            {part("later", "Printed later in the run", later)}
            {part("stderr", "Standard error", &report.stderr)}
            {crate::input_output::written_files(&side.written)}
            if let Some(code) = report.exit_code.filter(|&code| code != 0) {
                <h3>{format!("The program exits with code {code}.")}</h3>
            } else if report.stdout.is_empty() && report.stderr.is_empty() && buffered.is_empty() && side.written.is_empty() {
                <p class="empty">{"Nothing is printed."}</p>
            }
        </div>
    }
}
