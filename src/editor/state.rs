//! What the page keeps of the editor, and what it can tell it to do.

use std::rc::Rc;

/// The editor's part of the model. The text itself is in the scenario.
#[derive(Default)]
pub struct EditorState {
    /// Goes up when the files are replaced from outside, which also ends their undo history.
    pub revision: u32,
    /// The editor's help, as JSON.
    pub builtins: Rc<str>,
    /// The last command, and a count so that the same one can be given again.
    pub command: Option<EditorCommand>,
    pub command_count: u32,
    pub can_undo: bool,
    pub can_redo: bool,
}

/// Something for the editor to do once, after the next render.
#[derive(Clone, PartialEq)]
pub enum EditorCommand {
    /// Takes this text as an edit.
    Rewrite(Rc<str>),
    Reveal(u32),
    /// Keeps the current line in sight again, which stops while someone types.
    Follow,
    Focus,
    Undo,
    Redo,
}

impl EditorState {
    pub fn give(&mut self, command: EditorCommand) {
        self.command = Some(command);
        self.command_count += 1;
    }
}
