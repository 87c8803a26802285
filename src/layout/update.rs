//! Changes to what is on show.

use gloo_utils::document_element;

use crate::action::Layout;
use crate::app::App;
use crate::browser::{self, files, storage};
use crate::editor::EditorCommand;
use crate::layout::Theme;

impl App {
    pub fn layout(&mut self, action: Layout) {
        let model = &mut self.model;
        match action {
            Layout::View(view) if view == model.scenario.view => {}
            Layout::View(view) => {
                model.scenario.view = view;
                self.forget_questions();
            }
            Layout::Info(tab) => model.layout.info_tab = tab,
            Layout::InfoSide(side) => model.layout.info_side = side,
            Layout::CompareBlocks(shows) => model.layout.compares_blocks = shows,
            Layout::File(index) => {
                model.playback.follows_file = false;
                model.scenario.open_file = index;
                self.save_settings();
            }
            Layout::Reveal(name, line) => {
                let mut files = model.scenario.files.iter();
                let index = files.position(|file| Some(&file.name) == name.as_ref());
                model.scenario.open_file = index.unwrap_or(0);
                model.editor.give(EditorCommand::Reveal(line));
            }
            Layout::Theme(theme) => {
                model.layout.theme = theme;
                apply_theme(theme);
                storage::set_theme(theme);
            }
            Layout::Present(presents) => {
                // Esc comes here too, and closes the popover.
                model.run.why = None;
                if std::mem::replace(&mut model.layout.is_presenting, presents) != presents {
                    model.editor.give(EditorCommand::Follow);
                    self.pause();
                }
            }
            Layout::Dialog(dialog) => {
                model.layout.dialog = dialog;
                self.pause();
            }
            Layout::EmbedOptions(options) => model.layout.embed_draft = options,
            Layout::Notice(notice) => model.notice = notice,
            Layout::DismissWelcome => model.program.is_welcoming = false,
            Layout::DismissNote => model.program.received_note.clear(),
            Layout::Rename(draft) => model.layout.renamed_draft = draft,
            Layout::History { can_undo, can_redo } => {
                model.editor.can_undo = can_undo;
                model.editor.can_redo = can_redo;
            }
            Layout::Front(pane) => model.layout.front_pane = Some(pane),
            Layout::Resized => model.layout.window = browser::window_size(),
            Layout::ExportPicture => _ = files::download_picture(),
            Layout::Redraw => {}
        }
    }
}

pub fn apply_theme(theme: Theme) {
    _ = document_element().set_attribute("data-theme", &theme.to_string());
}
