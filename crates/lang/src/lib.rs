//! The front end: CUDA source to a typed, structured [`ir::Program`], or to diagnostics.
//!
//! Text goes through the lexer, the preprocessor, the parser and the checker, in that order.

pub mod assist;
mod ast;
mod check;
mod contraction;
mod diagnostic;
mod headers;
pub mod help;
pub mod intrinsic;
pub mod ir;
mod lexer;
mod literal;
pub mod math;
pub mod nvcc;
pub mod ops;
pub mod outline;
mod parser;
mod prelude;
mod preprocess;
mod sides;
pub mod source;
pub mod types;
mod unused;
mod unwinding;
mod walk;

use assist::repair::{self, Repair};
pub use diagnostic::{Cause, Diagnostic};
use diagnostic::{Diagnostics, Error, MAX_SHOWN};
pub use headers::fetch_libraries_with;
pub use lexer::Name;
pub use nvcc::Warning;
use prelude::Prelude;
use source::{FileId, Sources, Span};

pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// Finds a header, given its name and the name of the including file. Gives its name and text.
pub type IncludeResolver<'a> = &'a dyn Fn(&str, &str) -> Option<(String, String)>;

pub struct Input<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// The value of `__CUDA_ARCH__` in device code.
    pub arch: u32,
    pub include: IncludeResolver<'a>,
    /// The names and texts of the program's other `.cu` files. One that is included is only that.
    pub other_files: &'a [(&'a str, &'a str)],
    /// Each is `NAME` or `NAME=VALUE`, as after `-D`.
    pub macros: &'a [String],
}

impl<'a> Input<'a> {
    /// A program of one file.
    pub fn new(name: &'a str, text: &'a str, arch: u32) -> Self {
        Self { name, text, arch, include: &|_, _| None, other_files: &[], macros: &[] }
    }
}

pub struct Compilation {
    pub sources: Sources,
    pub result: Result<ir::Program, Vec<Diagnostic>>,
}

/// If the errors come of damage to pasted text, or of another language, that is the only one given.
pub fn compile(input: &Input) -> Compilation {
    let mut compiled = compile_as_it_is(input);
    let Err(errors) = &mut compiled.result else { return compiled };
    let text = &compiled.sources.file(FileId::MAIN).text;
    let helps =
        |repair: &Repair| match compile_as_it_is(&Input { text: &repair.text, ..*input }).result {
            Ok(_) => true,
            Err(left) => left.len() < errors.len() || left[0].message != errors[0].message,
        };
    let (at, message, hint, cause) = match (repair::other_language(text), repair::repair(text)) {
        (Some((at, language)), _) => (
            at,
            format!("this is {language}"),
            Some("Warpscope runs CUDA C++: paste a `__global__` kernel".into()),
            Cause::Mistake,
        ),
        (_, Some(repair)) if helps(&repair) => (repair.at, repair.cause, None, Cause::Damaged),
        _ => return compiled,
    };
    let span = Span { file: FileId::MAIN, start: at.start as u32, end: at.end as u32 };
    *errors = vec![Diagnostic { span, message, hint, cause }];
    compiled
}

fn compile_as_it_is(input: &Input) -> Compilation {
    let mut sources = Sources::of_builtins();
    let mut diagnostics = Diagnostics::default();
    let start = Span { file: FileId::MAIN, start: 0, end: 0 };
    for (name, text) in [(input.name, input.text)].iter().chain(input.other_files) {
        let Some(message) = why_unreadable(text) else {
            sources.add(name, text);
            continue;
        };
        let file = sources.add(name, "");
        diagnostics.report(Error::new(Span { file, ..start }, message));
        return Compilation { sources, result: Err(diagnostics.list) };
    }

    // Like nvcc, read the text once for each side, and check it twice only if it differs.
    let host = preprocess::each_file(input, None, &mut sources, &mut diagnostics);
    let device = sources
        .mention("__CUDA_ARCH__")
        .then(|| preprocess::each_file(input, Some(input.arch), &mut sources, &mut diagnostics));
    // What follows a missing header or a broken macro would only be errors about their names.
    if !diagnostics.list.is_empty() {
        diagnostics.list.truncate(MAX_SHOWN);
        return Compilation { sources, result: Err(diagnostics.list) };
    }
    let libraries =
        host.libraries.union(device.as_ref().map(|it| it.libraries).unwrap_or_default());
    let Some(prelude) = diagnostics.recover(Prelude::with(libraries, start)) else {
        return Compilation { sources, result: Err(diagnostics.list) };
    };
    let mut parse = |files: Vec<_>| {
        let parse_one =
            |tokens| parser::parse(Some(prelude.clone()), tokens, start, &mut diagnostics);
        files.into_iter().map(parse_one).collect::<Vec<_>>()
    };
    let units = parse(host.files);
    let device_units = device.map(|device| parse(device.files));
    let mut program = check::check(&units, device_units.as_deref(), input.arch, &mut diagnostics);
    let all_units = units.iter().chain(device_units.iter().flatten());
    let parts: Vec<_> = all_units.flat_map(|unit| unit.parts.iter().copied()).collect();
    let notes = std::mem::take(&mut diagnostics.nvcc);
    let errors = unused::errors_that_count(diagnostics, host.unknown_headers, &parts, &program);
    if !errors.is_empty() {
        return Compilation { sources, result: Err(errors) };
    }
    program.warnings = notes.finish(&program, &sources);
    label_library_kernels(&mut program);
    let first_copy = sides::copy_for_device(&mut program);
    if units.iter().any(|unit| unit.catches) {
        unwinding::add_jumps(&mut program, first_copy);
    }
    sides::specialize(&mut program, first_copy);
    Compilation { sources, result: Ok(program) }
}

fn why_unreadable(text: &str) -> Option<String> {
    if text.len() > MAX_SOURCE_BYTES {
        return Some(format!("the source is larger than {} KB", MAX_SOURCE_BYTES / 1024));
    }
    text.contains('\0')
        .then(|| "this file is binary, or UTF-16 text; save the source as UTF-8".into())
}

/// Turns a name such as `thrust::__sort<int>` into `thrust::sort (library)`.
fn label_library_kernels(program: &mut ir::Program) {
    for function in &mut program.functions {
        if function.is_library_kernel() {
            let name = function.name.split('<').next().unwrap_or_default().replace("__", "");
            function.name = format!("{name} (library)").into();
        }
    }
}

impl ir::Function {
    pub fn is_library_kernel(&self) -> bool {
        self.side == ir::Side::Kernel && self.span.is_builtin()
    }
}
