//! What a program is given to read, and the files that it leaves.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Machine;

/// The most bytes that a program's files may hold together. Standard input has the same limit.
pub const MAX_FILE_BYTES: usize = 64 << 20;
pub const MAX_FILES: usize = 1000;

/// A file of the program's private folder. It exists only in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DataFile {
    pub name: String,
    pub bytes: Arc<Vec<u8>>,
}

/// Everything that a program can read: its arguments, its standard input and its files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProgramInput {
    /// The arguments as they would be typed after the program's name in a shell.
    pub arguments: String,
    pub standard_input: String,
    pub files: Vec<DataFile>,
}

impl ProgramInput {
    /// Splits the arguments as a shell would. Gives `None` if a quote is never closed.
    pub fn split_arguments(&self) -> Option<Vec<String>> {
        shlex::split(&self.arguments)
    }
}

impl Machine {
    /// Whether the run has paused for more of standard input.
    pub fn wants_input(&self) -> bool {
        self.host.folder.wants_input
    }

    /// Adds to standard input, or with no bytes ends it.
    pub fn give_input(&mut self, bytes: &[u8]) {
        self.host.folder.give_input(bytes);
    }

    pub fn written_files(&self) -> Vec<DataFile> {
        self.host.folder.written().cloned().collect()
    }
}

/// The name without the folders before it.
pub fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}
