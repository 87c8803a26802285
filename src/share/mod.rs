//! Links and embeds, and the dialogs that make them.

pub mod copyable;
pub mod dialogs;
pub mod links;
