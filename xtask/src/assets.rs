//! The site's generated files: the editor's bundle and the fonts with their licences, the
//! libraries that programs include, and the course.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::libraries::LIBRARIES;

const FONTS: [&str; 2] = ["inter", "jetbrains-mono"];
/// The packages and scopes that end up in the site.
const SHIPPED: [&str; 7] = [
    "@codemirror",
    "@lezer",
    "@marijn",
    "@fontsource-variable",
    "crelt",
    "style-mod",
    "w3c-keyname",
];

pub fn build(shell: &Shell, npm: &Path) -> Result<()> {
    cmd!(shell, "{npm} run --silent bundle").run()?;
    copy_course(shell)?;
    write_libraries(shell)?;
    copy_fonts(shell)?;
    write_licences(shell)
}

fn copy_fonts(shell: &Shell) -> Result<()> {
    let folder = shell.create_dir("static/generated/fonts")?;
    for font in FONTS {
        let package = format!("node_modules/@fontsource-variable/{font}");
        shell.copy_file(format!("{package}/files/{font}-latin-wght-normal.woff2"), &folder)?;
    }
    Ok(())
}

fn write_licences(shell: &Shell) -> Result<()> {
    let mut licences = String::new();
    for package in shipped_packages(shell)? {
        let licence = shell.read_file(format!("node_modules/{package}/LICENSE"))?;
        licences += &format!("# {package}\n\n{licence}\n\n");
    }
    Ok(shell.write_file("static/generated/licences.txt", licences)?)
}

/// The names in [`SHIPPED`], with each scope replaced by its installed packages.
fn shipped_packages(shell: &Shell) -> Result<Vec<String>> {
    let mut packages = Vec::new();
    for name in SHIPPED {
        if !name.starts_with('@') {
            packages.push(name.into());
            continue;
        }
        for folder in shell.read_dir(format!("node_modules/{name}"))? {
            let own_name = folder.file_name().unwrap_or_default().to_string_lossy();
            packages.push(format!("{name}/{own_name}"));
        }
    }
    Ok(packages)
}

fn write_libraries(shell: &Shell) -> Result<()> {
    let folder = Path::new("static/generated/libraries");
    shell.remove_path(folder)?;
    for library in LIBRARIES {
        shell.write_file(folder.join(format!("{}.txt", library.name)), library.text)?;
    }
    Ok(())
}

/// Site generators turn Markdown files into web pages or drop them, so the site's are `lesson.txt`.
fn copy_course(shell: &Shell) -> Result<()> {
    let course = Path::new("static/generated/lessons");
    shell.remove_path(course)?;
    for folder in shell.read_dir("static/lessons")?.into_iter().filter(|path| path.is_dir()) {
        let copy = shell.create_dir(course.join(folder.file_name().unwrap_or_default()))?;
        for file in shell.read_dir(&folder)? {
            let is_lesson = file.ends_with("lesson.md");
            let destination = if is_lesson { copy.join("lesson.txt") } else { copy.clone() };
            shell.copy_file(&file, destination)?;
        }
    }
    Ok(())
}
