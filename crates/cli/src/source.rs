//! Programs on disk, and their headers.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use warpscope_lang::Input;
use warpscope_scenario::Scenario;
use warpscope_sim::code::Code;
use warpscope_sim::config::File;
use warpscope_sim::{Refusal, Settings};

/// Bytes that are not UTF-8 can only stand in comments and strings, where they do no harm.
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

/// Builds a file with headers from the including file's folder or `folders`, and gives those too.
pub fn build(
    main: &File,
    folders: &[PathBuf],
    settings: &Settings,
) -> (Result<Rc<Code>, Refusal>, Vec<File>) {
    let headers = RefCell::new(Vec::new());
    let include = |header: &str, from: &str| {
        let folders =
            Path::new(from).parent().into_iter().chain(folders.iter().map(PathBuf::as_path));
        let path = folders.map(|folder| folder.join(header)).find(|path| path.is_file())?;
        // The same header must get the same name however it is reached, for `#pragma once`.
        let file = read(&path.canonicalize().ok()?).ok()?;
        if !headers.borrow().contains(&file) {
            headers.borrow_mut().push(file.clone());
        }
        Some((file.name, file.text))
    };
    let built = warpscope_sim::build(&Input {
        name: &main.name,
        text: &main.text,
        arch: settings.gpu.arch,
        include: &include,
    });
    (built, headers.take())
}
