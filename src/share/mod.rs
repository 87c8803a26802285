//! Links and embeds, and the dialogs that make them.

pub mod copyable;
pub mod dialogs;
mod embed_dialog;
pub mod links;
