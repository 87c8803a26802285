//! The machine: it runs a typed CUDA program on a simulated host and GPU.
//!
//! [`build`] turns source into bytecode, a [`Machine`] runs it and raises [`event`]s, and observers
//! such as the [`check`]ers make findings and counters of those. A run is a pure function of its
//! source and [`Settings`].

pub mod bus;
pub mod check;
mod clock;
pub mod config;
pub mod device;
mod error;
pub mod event;
pub mod exec;
pub mod explain;
mod external;
pub mod finding;
pub mod format;
mod host;
pub mod input;
mod machine;
pub mod memory;
pub mod occupancy;
mod random;
pub mod report;
mod settings;
pub mod span;
pub mod speed;

use std::collections::BinaryHeap;
use std::rc::Rc;

pub use warpscope_bytecode as code;
use warpscope_lang::source::Sources;
use warpscope_lang::{CompilerInput, Diagnostic};
pub use warpscope_timing::gpu;

use self::check::Checkers;
use self::code::Code;
use self::config::File;
use self::input::base_name;
pub use self::machine::{Machine, MachineStatus, ProgressEstimator, RunProgress};
use self::report::Report;
pub use self::settings::Settings;

/// A source that cannot run, and why.
pub struct Refusal {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Refusal {
    pub fn report(&self) -> Report {
        Report::of_diagnostics(&self.diagnostics, &self.sources)
    }
}

/// Compiles a source to bytecode.
pub fn build(input: &CompilerInput) -> Result<Rc<Code>, Refusal> {
    let warpscope_lang::Compilation { sources, result } = warpscope_lang::compile(input);
    let lowered = match result {
        Ok(program) => code::lower(program, sources),
        Err(diagnostics) => Err((sources, diagnostics)),
    };
    lowered.map(Rc::new).map_err(|(sources, diagnostics)| Refusal { sources, diagnostics })
}

/// Builds the first of some files, and the other `.cu` files with it. They may include each other
/// by name.
pub fn build_files(files: &[File], settings: &Settings) -> Result<Rc<Code>, Refusal> {
    with_input(files, settings, build)
}

/// Shows `read` the compiler's input for some files, of which the first is the main one.
pub fn with_input<T>(
    files: &[File],
    settings: &Settings,
    read: impl FnOnce(&CompilerInput) -> T,
) -> T {
    let include = |header: &str, _: &str| {
        let has_name = |file: &&File| file.name == header;
        let has_base_name = |file: &&File| base_name(&file.name) == base_name(header);
        let file = files.iter().find(has_name).or_else(|| files.iter().find(has_base_name))?;
        Some((file.name.clone(), file.text.clone()))
    };
    let main = files.first();
    let others = files.iter().skip(1).filter(|file| file.is_compiled());
    let other_files: Vec<_> = others.map(|file| (&*file.name, &*file.text)).collect();
    read(&CompilerInput {
        name: main.map_or("", |main| &main.name),
        text: main.map_or("", |main| &main.text),
        arch: settings.gpu.arch,
        include: &include,
        other_files: &other_files,
        macros: &settings.macros,
    })
}

/// Runs a source to its end, with every check on.
pub fn run(text: &str, settings: Settings) -> Report {
    let code = match build_files(&[File::main(text)], &settings) {
        Ok(code) => code,
        Err(refusal) => return refusal.report(),
    };
    let mut machine = Machine::new(code, settings);
    let mut checkers = Checkers::new(&machine);
    machine.run(u64::MAX, &mut checkers);
    Report::of_run(&machine, &mut checkers)
}

/// A heap sort, because the usual one adds kilobytes to the page for every type that it sorts.
pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    BinaryHeap::from_iter(items).into_sorted_vec()
}

/// The lanes in a mask, lowest first.
#[inline(always)]
pub fn lanes(mut mask: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}
