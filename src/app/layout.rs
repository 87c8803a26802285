//! What is on show: tabs, dialogs, the theme and present mode.

use gloo_utils::document_element;

use super::App;
use crate::action::Layout;
use crate::browser::{self, files, storage};
use crate::model::{EditorCommand, Theme};

impl App {
    pub(super) fn layout(&mut self, action: Layout) {
        let model = &mut self.model;
        match action {
            Layout::View(view) => {
                model.scenario.view = view;
                self.show_view();
                self.refresh_launch();
            }
            Layout::Info(tab) => model.info_tab = tab,
            Layout::File(index) => {
                model.scenario.open_file = index;
                self.save_settings();
            }
            Layout::Reveal(line) => model.editor.give(EditorCommand::Reveal(line)),
            Layout::Theme(theme) => {
                model.theme = theme;
                apply_theme(theme);
                storage::set_theme(theme);
            }
            Layout::Present(presents) => {
                // Esc comes here too, and closes the popover.
                model.why = None;
                if std::mem::replace(&mut model.is_presenting, presents) != presents {
                    model.editor.give(EditorCommand::Follow);
                    self.pause();
                }
            }
            Layout::Dialog(dialog) => {
                model.dialog = dialog;
                self.pause();
            }
            Layout::EmbedOptions(options) => model.embed_draft = options,
            Layout::Notice(notice) => model.notice = notice,
            Layout::DismissNote => model.received_note.clear(),
            Layout::Rename(draft) => model.renamed_draft = draft,
            Layout::History { can_undo, can_redo } => {
                model.editor.can_undo = can_undo;
                model.editor.can_redo = can_redo;
            }
            Layout::Front(pane) => model.front_pane = Some(pane),
            Layout::Resized => model.window = browser::window_size(),
            Layout::ExportPicture => {
                let phrases = model.frame().into_iter().flat_map(|frame| &frame.narration);
                _ = files::download_picture(
                    &phrases.map(|phrase| phrase.text.as_str()).collect::<String>(),
                );
            }
            Layout::Redraw => {}
        }
    }
}

pub fn apply_theme(theme: Theme) {
    _ = document_element().set_attribute("data-theme", &theme.to_string());
}
