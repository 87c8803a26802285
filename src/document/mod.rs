//! The program: its text and settings, and where it comes from.

pub mod code;
mod editing;
pub mod examples;
mod launch_form;
pub mod menu;
mod nvcc;
mod opening;
mod update;

use std::rc::Rc;

use warpscope_lang::assist::{LaunchForm, Offer};
use warpscope_scenario::nvcc::NvccAdvice;
use warpscope_sim::config::{Config, File};
use warpscope_sim::report::DiagnosticReport;

use crate::browser::drafts::DraftId;

/// What the compiler makes of the latest text.
#[derive(Default)]
pub struct BuildOutcome {
    pub diagnostics: Vec<DiagnosticReport>,
    pub offers: Vec<Offer>,
    pub nvcc: NvccAdvice,
}

/// Changes to what is run.
#[derive(Clone)]
pub enum DocumentAction {
    Edit(EditorChange),
    /// Replaces the main file, in a way that can be undone.
    Rewrite(Rc<str>),
    Undo,
    Redo,
    AddHeader(String),
    Launch(LaunchForm),
    Run,
    /// Runs the launches on the visitor's own GPU.
    RunForReal {
        in_float: bool,
    },
    Stop,
    KeepGoing,
    Configure(Config),
    Compare(Option<Config>),
    New,
    OpenExample(usize),
    OpenDraft(DraftId),
    DeleteDraft(DraftId),
    NameDraft(DraftId, String),
    /// Lists the drafts and lessons again, since other tabs may have changed them.
    ListSaved,
    OpenFiles(Vec<File>),
    /// The fragment of the page's address has changed.
    OpenLink,
    /// The parent of an embed sends a program, or a request that makes no sense.
    Load(Result<LoadRequest, String>),
    Note(String),
    Download,
}

/// A change in the editor.
#[derive(Clone)]
pub struct EditorChange {
    pub text: String,
    /// Most of the text has just been pasted.
    pub adds_most: bool,
    /// Most of the text that was there is gone.
    pub removes_most: bool,
    /// The edit is a [`DocumentAction::Rewrite`], or the undoing of one.
    pub is_rewrite: bool,
}

/// A program that an embed's parent has sent.
#[derive(Clone)]
pub struct LoadRequest {
    pub source: String,
    pub config: Config,
    pub is_for_real: bool,
}
