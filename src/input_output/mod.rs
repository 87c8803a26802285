//! What a program is given to read, and the files that it writes.

mod input;
mod written;

use warpscope_sim::explain::{count, grouped};
use warpscope_sim::input::{DataFile, MAX_FILE_BYTES, MAX_FILES};

pub use self::input::input;
pub use self::written::{ShownFile, written_files};
use crate::action::DocumentAction;
use crate::app::App;

/// The pause in typing after which the program runs.
const TYPING_PAUSE_MS: f64 = 300.0;

/// A change to what the program is given.
#[derive(Clone)]
pub enum InputAction {
    Arguments(String),
    StandardInput(String),
    AddFiles(Vec<DataFile>),
    RemoveFile(usize),
}

impl App {
    pub fn change_input(&mut self, action: InputAction) {
        if !self.model.can_change_input() {
            self.model.notice = Some("This program cannot be given files here.".into());
            return;
        }

        let input = &mut self.model.scenario.config.input;
        match action {
            InputAction::Arguments(text) => input.arguments = text,
            InputAction::StandardInput(text) => input.standard_input = text,
            InputAction::RemoveFile(index) if index < input.files.len() => {
                _ = input.files.remove(index)
            }
            InputAction::RemoveFile(_) => {}
            InputAction::AddFiles(added) => {
                let mut files = input.files.clone();
                files.retain(|old| added.iter().all(|new| new.name != old.name));
                files.extend(added);
                let bytes: usize = files.iter().map(|file| file.bytes.len()).sum();
                if bytes > MAX_FILE_BYTES || files.len() > MAX_FILES {
                    self.model.notice = Some(too_much());
                    return;
                }
                input.files = files;
            }
        }
        self.save();
        self.edit_timer = self.after(TYPING_PAUSE_MS, DocumentAction::Run);
    }
}

/// The notice for files that are more than a program may be given.
pub fn too_much() -> String {
    format!("Nothing was opened: a program's files can hold {} MB in all.", MAX_FILE_BYTES >> 20)
}

/// Writes a size as "512 bytes" or "38 KB".
fn size(bytes: usize) -> String {
    match bytes {
        ..10_000 => count(bytes as u64, "byte"),
        _ => format!("{} KB", grouped(bytes as u64 / 1024)),
    }
}
