//! What the program prints.

use warpscope_sim::explain::grouped;
use yew::{Html, html};

use crate::input_output::written_files;
use crate::run::RunSide;
use crate::widgets::empty_note;

/// A text that is longer than this is shown without its middle.
const SHOWN_BYTES: usize = 20_000;

pub fn abridged(text: &str) -> String {
    if text.len() <= SHOWN_BYTES {
        return text.into();
    }

    let head_end = text.floor_char_boundary(SHOWN_BYTES / 2);
    let tail_start = text.floor_char_boundary(text.len() - SHOWN_BYTES / 2);
    let left_out = grouped((tail_start - head_end) as u64);
    format!("{}\n… {left_out} more bytes …\n{}", &text[..head_end], &text[tail_start..])
}

/// What has been printed by this step, what the GPU holds back, and what is printed later.
pub fn output(side: &RunSide, is_at_end: bool) -> Html {
    let Some(report) = &side.report else { return Html::default() };
    let frame = side.frame.as_ref().filter(|_| !is_at_end);
    let printed_bytes = frame.map_or(usize::MAX, |frame| frame.printed as usize);
    let (printed, later) = report.stdout.split_at(report.stdout.floor_char_boundary(printed_bytes));
    let buffered = frame.map_or("", |frame| &frame.buffered);
    let is_silent = report.stdout.is_empty()
        && report.stderr.is_empty()
        && buffered.is_empty()
        && side.written.is_empty();

    let part = |class: &'static str, title: &str, text: &str| {
        html! {
            if !text.is_empty() {
                if !title.is_empty() {
                    <h3>{title}</h3>
                }
                <pre {class}>{abridged(text)}</pre>
            }
        }
    };
    html! {
        <div class="output">
            {part("printed", "", printed)}
            {part("buffered", "In the GPU's buffer until the host synchronises", buffered)}
            {part("later", "Printed later in the run", later)}
            {part("stderr", "Standard error", &report.stderr)}
            {written_files(&side.written)}
            if let Some(code) = report.exit_code.filter(|&code| code != 0) {
                <h3>{format!("The program exits with code {code}.")}</h3>
            } else if is_silent {
                {empty_note("Nothing is printed.")}
            }
        </div>
    }
}
