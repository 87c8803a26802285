//! Changes to what is on show.

use gloo_utils::document_element;

use crate::action::LayoutAction;
use crate::app::App;
use crate::browser::{self, files, storage};
use crate::editor::EditorCommand;
use crate::layout::Theme;

impl App {
    pub fn layout(&mut self, action: LayoutAction) {
        let model = &mut self.model;
        match action {
            LayoutAction::View(view) if view == model.scenario.view => {}
            LayoutAction::View(view) => {
                model.scenario.view = view;
                self.forget_questions();
            }
            LayoutAction::Info(tab) => model.layout.info_tab = tab,
            LayoutAction::InfoSide(side) => model.layout.info_side = side,
            LayoutAction::CompareBlocks(shows) => model.layout.compares_blocks = shows,
            LayoutAction::File(index) => {
                model.playback.follows_file = false;
                model.scenario.open_file = index;
                self.save_settings();
            }
            LayoutAction::Reveal(name, line) => {
                let mut files = model.scenario.files.iter();
                let index = files.position(|file| Some(&file.name) == name.as_ref());
                model.scenario.open_file = index.unwrap_or(0);
                model.editor.give(EditorCommand::Reveal(line));
            }
            LayoutAction::Theme(theme) => {
                model.layout.theme = theme;
                apply_theme(theme);
                storage::set_theme(theme);
            }
            LayoutAction::Present(presents) => {
                // Esc comes here too, and closes the popover.
                model.run.why = None;
                if std::mem::replace(&mut model.layout.is_presenting, presents) != presents {
                    model.editor.give(EditorCommand::Follow);
                    self.pause();
                }
            }
            LayoutAction::Dialog(dialog) => {
                model.layout.dialog = dialog;
                self.pause();
            }
            LayoutAction::EmbedOptions(options) => model.layout.embed_draft = options,
            LayoutAction::Notice(notice) => model.notice = notice,
            LayoutAction::DismissWelcome => model.program.is_welcoming = false,
            LayoutAction::DismissNote => model.program.received_note.clear(),
            LayoutAction::Rename(draft) => model.layout.renamed_draft = draft,
            LayoutAction::History { can_undo, can_redo } => {
                model.editor.can_undo = can_undo;
                model.editor.can_redo = can_redo;
            }
            LayoutAction::Front(pane) => model.layout.front_pane = Some(pane),
            LayoutAction::Resized => model.layout.window = browser::window_size(),
            LayoutAction::ExportPicture => _ = files::download_picture(),
            LayoutAction::Redraw => {}
        }
    }
}

pub fn apply_theme(theme: Theme) {
    _ = document_element().set_attribute("data-theme", &theme.to_string());
}
