//! `--set`, and the advice to use it.

use std::rc::Rc;

use warpscope_scenario::scale_down::{SizeSearch, set_value};
use warpscope_sim::Settings;
use warpscope_sim::code::Code;
use warpscope_sim::config::File;

/// A constant and its new value, as `--set` gives them.
#[derive(Clone)]
pub struct ConstantAssignment {
    name: String,
    value: String,
}

pub fn assignment(text: &str) -> Result<ConstantAssignment, String> {
    let parts = text.split_once('=').filter(|(name, value)| !name.is_empty() && !value.is_empty());
    let (name, value) = parts.ok_or("write it as NAME=VALUE")?;
    Ok(ConstantAssignment { name: name.trim().into(), value: value.into() })
}

/// Rewrites each constant in the first file that has it.
pub fn apply(assignments: &[ConstantAssignment], files: &mut [File]) -> Result<(), String> {
    for ConstantAssignment { name, value } in assignments {
        let rewritten = files.iter_mut().find_map(|file| {
            let text = set_value(&warpscope_lang::source::plain(&file.text), name, value)?;
            Some((file, text))
        });
        let (file, text) =
            rewritten.ok_or(format!("the program has no constant `{name}` to set"))?;
        file.text = text;
    }
    Ok(())
}

/// The options with which a program that has hit a limit would run, if any are found.
pub fn options_to_fit(
    files: &[File],
    settings: &Settings,
    build: impl Fn(&[File]) -> Option<Rc<Code>>,
) -> Option<String> {
    const SLICE: u64 = 5_000_000;
    let build = |text: &str| {
        let mut files = files.to_vec();
        files[0].text = text.into();
        build(&files)
    };
    let mut search = SizeSearch::new(&files[0].text, settings.clone());
    let scaled = loop {
        if let Some(result) = search.advance(SLICE, &build) {
            break result?;
        }
    };
    let options: Vec<_> =
        scaled.changes.iter().map(|(name, value)| format!("--set {name}={value}")).collect();
    Some(options.join(" "))
}
