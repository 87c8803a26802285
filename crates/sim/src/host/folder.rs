//! The program's private folder, and its open streams. Nothing here knows of a real disk.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Settings;
use crate::input::{DataFile, MAX_FILE_BYTES, MAX_FILES, base_name};

/// The values of `FILE *`. Those of opened files follow.
pub const STDOUT: u64 = 1;
pub const STDERR: u64 = 2;
pub const STDIN: u64 = 3;
/// As under Linux's usual limit, `fopen` fails beyond this.
const MAX_OPEN: usize = 1024;

/// The folder would hold more than its limits allow.
pub struct FolderFull;

/// One file of the folder.
#[derive(Clone, Default)]
struct FolderEntry {
    file: DataFile,
    /// A file that has been removed is no longer listed, but may still be open.
    is_listed: bool,
    is_written: bool,
}

/// What a `FILE *` stands for.
#[derive(Clone, Default)]
pub struct OpenFile {
    entry: usize,
    pub position: usize,
    pub can_read: bool,
    pub can_write: bool,
    appends: bool,
    /// What `ungetc` has put back, last first.
    pub put_back: Vec<u8>,
    pub has_ended: bool,
    pub has_failed: bool,
}

/// All files that a program can see, and all streams that it has open.
#[derive(Clone, Default)]
pub struct Folder {
    /// The files. The first holds standard input.
    entries: Vec<FolderEntry>,
    pub open: FxHashMap<u64, OpenFile>,
    /// How many times a file has been opened.
    opened: u64,
    /// The size of all files together, without standard input.
    bytes: usize,
    /// Whether more of standard input may still come.
    is_input_live: bool,
    pub wants_input: bool,
}

impl Folder {
    pub fn new(settings: &Settings) -> Self {
        let typed = settings.standard_input.clone().into_bytes();
        let input = DataFile { name: String::new(), bytes: Arc::new(typed) };
        let mut folder = Self { is_input_live: settings.is_input_live, ..Self::default() };
        folder.entries.push(FolderEntry { file: input, ..FolderEntry::default() });
        folder.open.insert(STDIN, OpenFile { can_read: true, ..OpenFile::default() });
        for handle in [STDOUT, STDERR] {
            folder.open.insert(handle, OpenFile { can_write: true, ..OpenFile::default() });
        }
        for file in &settings.files {
            folder.bytes += file.bytes.len();
            folder.entries.push(FolderEntry {
                file: file.clone(),
                is_listed: true,
                is_written: false,
            });
        }
        folder
    }

    pub fn written(&self) -> impl Iterator<Item = &DataFile> {
        let written = self.entries.iter().filter(|entry| entry.is_listed && entry.is_written);
        written.map(|entry| &entry.file)
    }

    /// Adds to standard input, or with no bytes ends it.
    pub fn give_input(&mut self, bytes: &[u8]) {
        let input = Arc::make_mut(&mut self.entries[0].file.bytes);
        if let Some(stream) = self.open.get_mut(&STDIN) {
            input.drain(..std::mem::take(&mut stream.position));
        }
        input.extend(bytes);
        self.is_input_live = !bytes.is_empty();
        self.wants_input = false;
    }

    fn named(&self, name: &str) -> Option<usize> {
        let name = name.trim_start_matches("./");
        let has_name = |entry: &FolderEntry| entry.file.name.trim_start_matches("./") == name;
        self.entries.iter().position(|entry| entry.is_listed && has_name(entry))
    }

    /// A file that the program was given is found under any path that ends in its name.
    fn find(&self, name: &str) -> Option<usize> {
        let is_given = |entry: &FolderEntry| {
            entry.is_listed && !entry.is_written && base_name(&entry.file.name) == base_name(name)
        };
        self.named(name).or_else(|| self.entries.iter().position(is_given))
    }

    /// `mode` is that of `fopen`. Gives the handle, unless there is no such file.
    pub fn open(&mut self, name: &str, mode: &[u8]) -> Result<Option<u64>, FolderFull> {
        if base_name(name).is_empty() || self.open.len() >= MAX_OPEN {
            return Ok(None);
        }
        let entry = match (mode.first(), self.find(name)) {
            (Some(b'w'), Some(_)) if mode.contains(&b'x') => return Ok(None),
            (Some(b'r' | b'a'), Some(entry)) => entry,
            (Some(b'w' | b'a'), _) => self.create(name)?,
            _ => return Ok(None),
        };

        let appends = mode[0] == b'a';
        let does_both = mode.contains(&b'+');
        let stream = OpenFile {
            entry,
            position: if appends && !does_both { self.entries[entry].file.bytes.len() } else { 0 },
            can_read: mode[0] == b'r' || does_both,
            can_write: mode[0] != b'r' || does_both,
            appends,
            ..OpenFile::default()
        };
        self.opened += 1;
        self.open.insert(STDIN + self.opened, stream);
        Ok(Some(STDIN + self.opened))
    }

    /// Makes an empty file, or empties the one of this name.
    fn create(&mut self, name: &str) -> Result<usize, FolderFull> {
        let is_unused = |&index: &usize| {
            !self.entries[index].is_listed && self.open.values().all(|open| open.entry != index)
        };
        let reused = self.named(name).or_else(|| (1..self.entries.len()).find(is_unused));
        let index = reused.unwrap_or(self.entries.len());
        if index > MAX_FILES {
            return Err(FolderFull);
        }
        if reused.is_none() {
            self.entries.push(FolderEntry::default());
        }
        self.bytes -= self.entries[index].file.bytes.len();
        let file = DataFile { name: name.into(), bytes: Arc::default() };
        self.entries[index] = FolderEntry { file, is_listed: true, is_written: true };
        Ok(index)
    }

    pub fn remove(&mut self, name: &str) -> bool {
        let Some(index) = self.find(name) else { return false };
        self.entries[index].is_listed = false;
        true
    }

    pub fn rename(&mut self, old: &str, new: &str) -> bool {
        let Some(index) = self.find(old) else { return false };
        if let Some(replaced) = self.named(new) {
            self.entries[replaced].is_listed = false;
        }
        let entry = &mut self.entries[index];
        entry.file.name = new.into();
        entry.is_listed = true;
        entry.is_written = true;
        true
    }

    pub fn size(&self, handle: u64) -> usize {
        self.entries[self.open[&handle].entry].file.bytes.len()
    }

    /// Reads from an open stream. `None` if standard input must be given more first.
    pub fn read(&mut self, handle: u64, count: usize) -> Option<Vec<u8>> {
        let stream = self.open.get_mut(&handle)?;
        if !stream.can_read {
            stream.has_failed = true;
            return Some(Vec::new());
        }
        let rest = self.entries[stream.entry].file.bytes.get(stream.position..).unwrap_or_default();
        let is_short = stream.put_back.len() + rest.len() < count;
        if is_short && handle == STDIN && self.is_input_live && rest.len() < MAX_FILE_BYTES {
            self.wants_input = true;
            return None;
        }

        let mut bytes = stream.put_back.split_off(stream.put_back.len().saturating_sub(count));
        bytes.reverse();
        let taken = &rest[..rest.len().min(count - bytes.len())];
        bytes.extend(taken);
        stream.position += taken.len();
        stream.has_ended |= is_short;
        Some(bytes)
    }

    /// Writes to an open file, and tells whether it may be written.
    pub fn write(&mut self, handle: u64, bytes: &[u8]) -> Result<bool, FolderFull> {
        let Some(stream) = self.open.get_mut(&handle) else { return Ok(false) };
        if !stream.can_write {
            stream.has_failed = true;
            return Ok(false);
        }
        let entry = &mut self.entries[stream.entry];
        let size = entry.file.bytes.len();
        let put_back = std::mem::take(&mut stream.put_back).len();
        let start = if stream.appends { size } else { stream.position.saturating_sub(put_back) };
        let end = start.saturating_add(bytes.len());
        let growth = end.saturating_sub(size);
        if self.bytes.saturating_add(growth) > MAX_FILE_BYTES {
            return Err(FolderFull);
        }

        self.bytes += growth;
        let contents = Arc::make_mut(&mut entry.file.bytes);
        contents.resize(size + growth, 0);
        contents[start..end].copy_from_slice(bytes);
        entry.is_written = true;
        stream.position = end;
        Ok(true)
    }
}
