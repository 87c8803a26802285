//! What passes between a program's private folder and the real disk. Only the user's options move
//! anything; no name that a program makes up is ever opened.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use warpscope_sim::Machine;
use warpscope_sim::explain::count;
use warpscope_sim::input::{DataFile, MAX_FILE_BYTES, base_name};

/// Reads the files that the user has named. Each takes the place of a link's file of that name.
pub fn add(paths: &[PathBuf], files: &mut Vec<DataFile>) -> Result<(), String> {
    for path in paths {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let name = path.to_string_lossy().to_string();
        files.retain(|file| file.name != name && file.name != base_name(&name));
        files.push(DataFile { name, bytes: bytes.into() });
        if files.iter().map(|file| file.bytes.len()).sum::<usize>() > MAX_FILE_BYTES {
            let most = MAX_FILE_BYTES >> 20;
            return Err(format!("with {}, the program's files are over {most} MB", path.display()));
        }
    }
    Ok(())
}

/// Waits for what comes next on the real standard input.
pub fn pass_input(machine: &mut Machine) {
    let mut input = std::io::stdin().lock();
    let bytes = input.fill_buf().unwrap_or_default();
    let length = bytes.len();
    machine.give_input(bytes);
    input.consume(length);
}

/// Saves written files in `folder`, or without one says how to.
pub fn keep(files: &[DataFile], folder: Option<&Path>, is_quiet: bool) -> Result<(), String> {
    let Some(folder) = folder else {
        if !files.is_empty() && !is_quiet {
            let names: Vec<_> =
                files.iter().take(5).map(|file| format!("{:?}", file.name)).collect();
            let more = if files.len() > names.len() { ", …" } else { "" };
            let written = count(files.len() as u64, "file");
            eprintln!(
                "The program wrote {written} in memory ({}{more}). \
                 To keep what it writes, add --save DIR.",
                names.join(", ")
            );
        }
        return Ok(());
    };
    let failed = |path: &Path, error| format!("cannot write {}: {error}", path.display());
    std::fs::create_dir_all(folder).map_err(|error| failed(folder, error))?;
    let mut taken: Vec<String> = Vec::new();
    for file in files {
        let mut name = flat_name(&file.name);
        while taken.iter().any(|other| other.eq_ignore_ascii_case(&name)) {
            name.insert(0, '_');
        }
        let path = folder.join(&name);
        std::fs::write(&path, &*file.bytes).map_err(|error| failed(&path, error))?;
        taken.push(name);
    }
    Ok(())
}

/// A name that stays inside a folder, and is not hidden there.
fn flat_name(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || " .-+=,()".contains(letter);
    let flat = base_name(name).replace(|letter| !is_plain(letter), "_");
    if flat.is_empty() || flat.starts_with('.') { format!("_{flat}") } else { flat }
}
