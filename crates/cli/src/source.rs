//! Programs and lessons on disk, with the files that they name.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use warpscope_lang::CompilerInput;
use warpscope_scenario::Scenario;
use warpscope_scenario::lesson::{check_encoding, file_of_bytes, named_files};
use warpscope_sim::code::Code;
use warpscope_sim::config::File;
use warpscope_sim::{Refusal, Settings};

/// Reads a source. Bytes that are not UTF-8 can only stand in comments and strings, where it does
/// no harm to replace them.
pub fn read(path: &Path) -> std::io::Result<File> {
    Ok(File {
        name: path.to_string_lossy().into(),
        text: String::from_utf8_lossy(&std::fs::read(path)?).into(),
    })
}

/// Whether an argument that should be a file or a link is the latter.
pub fn is_link(argument: &Path) -> bool {
    let text = argument.to_string_lossy();
    !argument.exists() && (text.contains('#') || text.contains("://"))
}

pub fn open(path: &Path) -> Result<Scenario, String> {
    let file = read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    Ok(Scenario { files: vec![file], ..Scenario::default() })
}

/// The files of one program.
pub fn open_all(paths: &[PathBuf]) -> Result<Scenario, String> {
    let mut files = Vec::new();
    for path in paths {
        files.append(&mut open(path)?.files);
    }
    Ok(Scenario { files, ..Scenario::default() })
}

/// A lesson with those of its files that are there. `path` is its Markdown, or its folder.
pub fn open_lesson(path: &Path) -> Result<Vec<File>, String> {
    let path = if path.is_dir() { path.join("lesson.md") } else { path.into() };
    let mut files = open(&path)?.files;
    files[0].name = file_name(&path);
    for (name, is_private) in named_files(&files[0]) {
        match std::fs::read(path.with_file_name(&name)) {
            Ok(bytes) => files.push(file_of_bytes(&name, &bytes)),
            // A published lesson lacks these on purpose, but its author should know.
            Err(error) if is_private => eprintln!("warning: cannot read {name}: {error}"),
            // The lesson tells the line that needs it.
            Err(_) => {}
        }
    }
    for file in &files {
        check_encoding(file)?;
    }
    Ok(files)
}

pub fn file_name(path: impl AsRef<Path>) -> String {
    path.as_ref().file_name().unwrap_or_default().to_string_lossy().into()
}

/// Builds some files, with headers from the including file's folder or from `folders`. Gives the
/// headers that were read too.
pub fn build(
    files: &[File],
    folders: &[PathBuf],
    settings: &Settings,
) -> (Result<Rc<Code>, Refusal>, Vec<File>) {
    let headers = RefCell::new(Vec::new());
    let include = |header: &str, from: &str| {
        let folders =
            Path::new(from).parent().into_iter().chain(folders.iter().map(PathBuf::as_path));
        let path = folders.map(|folder| folder.join(header)).find(|path| path.is_file())?;
        // The same header must get the same name however it is reached, for `#pragma once`.
        let path = path.canonicalize().ok()?;
        let is_same =
            |file: &&File| Path::new(&file.name).canonicalize().is_ok_and(|own| own == path);
        if let Some(given) = files.iter().find(is_same) {
            return Some((given.name.clone(), given.text.clone()));
        }
        let file = read(&path).ok()?;
        if !headers.borrow().contains(&file) {
            headers.borrow_mut().push(file.clone());
        }
        Some((file.name, file.text))
    };
    let built = warpscope_sim::build(&CompilerInput {
        name: &files[0].name,
        text: &files[0].text,
        arch: settings.gpu.arch,
        include: &include,
        other_files: &Vec::from_iter(files[1..].iter().map(|file| (&*file.name, &*file.text))),
        macros: &settings.macros,
    });
    (built, headers.take())
}
