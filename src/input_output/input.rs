//! The line under the editor that opens to a program's arguments, standard input and files.

use warpscope_scenario::stored::kept_files;
use warpscope_sim::explain::count;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::input::{DataFile, ProgramInput};
use yew::{Html, html};

use super::{InputAction, size};
use crate::action::Dispatch;
use crate::browser::files;
use crate::model::Model;
use crate::widgets::file_chooser;

/// A source with none of these has no use for input.
const SIGNS_OF_READING: [&str; 12] = [
    "argv[", "argv)", "argv,", "scanf", "stdin", "getchar", "cin >", "cin>", "cin,", "fopen",
    "fstream", "sdkLoad",
];

impl Model {
    /// A lesson's runs have the input that its author gave them.
    pub fn can_change_input(&self) -> bool {
        !self.is_read_only() && self.lesson.is_none()
    }

    fn may_read_input(&self) -> bool {
        let reads =
            |line| SIGNS_OF_READING.iter().any(|sign| after_head_of_main(line).contains(sign));
        self.scenario.files.iter().flat_map(|file| file.text.lines()).any(reads)
    }
}

/// Leaves out the head of `main`, since to declare `argv` is not yet to use it.
fn after_head_of_main(line: &str) -> &str {
    match line.split_once("main(") {
        Some((_, rest)) => rest.split_once(')').map_or("", |(_, body)| body),
        None => line,
    }
}

pub fn input(model: &Model, dispatch: &Dispatch) -> Html {
    let input = &model.scenario.config.input;
    let is_empty = *input == ProgramInput::default();
    if is_empty && !(model.can_change_input() && model.may_read_input()) {
        return Html::default();
    }

    let lacks_file =
        model.findings().iter().any(|finding| finding.kind == FindingKind::MissingFile);
    let set_arguments = dispatch.on_value(|text| Some(InputAction::Arguments(text)));
    let set_standard_input = dispatch.on_value(|text| Some(InputAction::StandardInput(text)));
    html! {
        <details class="input">
            <summary>{summary(input, lacks_file)}</summary>
            <fieldset disabled={!model.can_change_input()}>
                <label for="arguments">{"Arguments"}</label>
                <input
                    id="arguments"
                    type="text"
                    spellcheck="false"
                    autocomplete="off"
                    value={input.arguments.clone()}
                    oninput={set_arguments}
                />
                if input.split_arguments().is_none() {
                    <small class="bad">
                        {"A quote is not closed, so the program gets no arguments."}
                    </small>
                }
                <label for="standard-input">{"Standard input"}</label>
                <textarea
                    id="standard-input"
                    rows="1"
                    spellcheck="false"
                    value={input.standard_input.clone()}
                    oninput={set_standard_input}
                />
                <span>{"Files"}</span>
                {given_files(&input.files, dispatch)}
            </fieldset>
        </details>
    }
}

fn summary(input: &ProgramInput, lacks_file: bool) -> String {
    let mut parts = Vec::new();
    if !input.arguments.is_empty() {
        parts.push("arguments".to_string());
    }
    if !input.standard_input.is_empty() {
        parts.push("standard input".into());
    }
    if !input.files.is_empty() {
        parts.push(count(input.files.len() as u64, "file"));
    }
    if lacks_file {
        parts.push("a file is missing".into());
    }
    format!("Input: {}", if parts.is_empty() { "none".into() } else { parts.join(", ") })
}

fn given_files(given: &[DataFile], dispatch: &Dispatch) -> Html {
    let kept = kept_files(given);
    html! {
        <ul>
            for (index, file) in given.iter().enumerate() {
                {given_file(index, file, kept.contains(&file), dispatch)}
            }
            <li>{file_chooser("button", "Add a file…", None, files::on_data_chosen(dispatch))}</li>
        </ul>
    }
}

fn given_file(index: usize, file: &DataFile, is_kept: bool, dispatch: &Dispatch) -> Html {
    let fate =
        if is_kept { "goes into links and drafts" } else { "too large for links and drafts" };
    html! {
        <li>
            <code>{&file.name}</code>
            <small>{format!("{}, {fate}", size(file.bytes.len()))}</small>
            <button
                class="quiet"
                aria-label={format!("Remove {}", file.name)}
                onclick={dispatch.on(InputAction::RemoveFile(index))}
            >
                {"Remove"}
            </button>
        </li>
    }
}
