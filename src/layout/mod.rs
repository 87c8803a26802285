//! What is on show, and where: the page's frame, tabs, dialogs, the theme and present mode.

mod fit;
pub mod header;
pub mod page;
pub mod settings;
pub mod stage;
mod update;
mod welcome;

use std::rc::Rc;

use warpscope_scenario::View;
pub use warpscope_scenario::lesson::Tab as InfoTab;

pub use self::update::apply_theme;
use crate::browser::drafts::DraftId;
use crate::browser::embed::{EmbedOptions, Pane};

/// The choices of what to show that no link holds.
#[derive(Default)]
pub struct LayoutState {
    pub info_tab: InfoTab,
    /// Of two compared runs, the one whose output and variables are shown.
    pub info_side: usize,
    /// Compare shows each run's block under its picture.
    pub compares_blocks: bool,
    pub theme: Theme,
    pub is_presenting: bool,
    pub dialog: Option<Dialog>,
    /// The choices in the Embed dialog.
    pub embed_draft: Rc<EmbedOptions>,
    /// The window's width and height, and the pane in front if an embed has no room for all.
    pub window: (u32, u32),
    pub front_pane: Option<Pane>,
    pub renamed_draft: Option<DraftId>,
}

/// The page's colours. `Auto` follows the browser's preference.
#[derive(
    Clone, Copy, Default, PartialEq, strum::EnumString, strum::Display, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Theme {
    #[default]
    Auto,
    Light,
    Dark,
}

/// A modal dialog, of which one at a time can be open.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    Share,
    Embed,
    Help,
    HandIn,
    Course,
}

/// A change in what is on show, which leaves the run as it is.
#[derive(Clone)]
pub enum LayoutAction {
    View(View),
    Info(InfoTab),
    InfoSide(usize),
    CompareBlocks(bool),
    File(usize),
    /// A line of the file with this name, or else of the first.
    Reveal(Option<String>, u32),
    Theme(Theme),
    Present(bool),
    Dialog(Option<Dialog>),
    EmbedOptions(Rc<EmbedOptions>),
    Notice(Option<String>),
    DismissNote,
    DismissWelcome,
    /// The draft whose name is being typed.
    Rename(Option<DraftId>),
    /// What the editor's history now allows.
    History {
        can_undo: bool,
        can_redo: bool,
    },
    /// The pane to show in an embed that has no room for all.
    Front(Pane),
    Resized,
    ExportPicture,
    Redraw,
}
