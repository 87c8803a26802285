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
mod ids;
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

use std::ops::Range;
use std::rc::Rc;

use assist::repair;
pub use diagnostic::{Diagnostic, ErrorCause};
use diagnostic::{Diagnostics, Error, MAX_SHOWN};
pub use headers::fetch_libraries_with;
pub use lexer::Name;
use lexer::Token;
pub use nvcc::Warning;
use parser::ParsedUnit;
use prelude::Prelude;
use source::{FileId, Sources, Span};

pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// Finds a header, given its name and the name of the including file. Gives its name and text.
pub type IncludeResolver<'a> = &'a dyn Fn(&str, &str) -> Option<(String, String)>;

/// A program's text, and the options that it is compiled with.
pub struct CompilerInput<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// The value of `__CUDA_ARCH__` in device code.
    pub arch: u32,
    pub include: IncludeResolver<'a>,
    /// The names and texts of the program's other `.cu` files. One that is included is only that.
    pub other_files: &'a [(&'a str, &'a str)],
    /// Macros to define, each as `NAME` or `NAME=VALUE`, as after `-D`.
    pub macros: &'a [String],
}

impl<'a> CompilerInput<'a> {
    /// A program of one file.
    pub fn new(name: &'a str, text: &'a str, arch: u32) -> Self {
        Self { name, text, arch, include: &|_, _| None, other_files: &[], macros: &[] }
    }

    /// The name and text of each `.cu` file, the main one first.
    fn files(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        [(self.name, self.text)].into_iter().chain(self.other_files.iter().copied())
    }
}

/// The program or its errors, and the files that their spans point into.
pub struct Compilation {
    pub sources: Sources,
    pub result: Result<ir::Program, Vec<Diagnostic>>,
}

/// Compiles a program. If its errors come of damage to pasted text, or of another language, that is
/// the only error given.
pub fn compile(input: &CompilerInput) -> Compilation {
    let mut compiled = compile_as_it_is(input);
    let Err(errors) = &mut compiled.result else { return compiled };
    let text = &compiled.sources.file(FileId::MAIN).text;
    if let Some(cause) = underlying_error(input, text, errors) {
        *errors = vec![cause];
    }
    compiled
}

/// The one error that explains all the others in the main file's text, if there is one.
fn underlying_error(
    input: &CompilerInput,
    text: &str,
    errors: &[Diagnostic],
) -> Option<Diagnostic> {
    let span =
        |at: Range<usize>| Span { file: FileId::MAIN, start: at.start as u32, end: at.end as u32 };
    if let Some((at, language)) = repair::other_language(text) {
        return Some(Diagnostic {
            span: span(at),
            message: format!("this is {language}"),
            hint: Some("Warpscope runs CUDA C++: paste a `__global__` kernel".into()),
            cause: ErrorCause::Mistake,
        });
    }

    let repair = repair::repair(text)?;
    let helps = match compile_as_it_is(&CompilerInput { text: &repair.text, ..*input }).result {
        Ok(_) => true,
        Err(left) => left.len() < errors.len() || left[0].message != errors[0].message,
    };
    helps.then(|| Diagnostic {
        span: span(repair.at),
        message: repair.cause,
        hint: None,
        cause: ErrorCause::Damaged,
    })
}

fn compile_as_it_is(input: &CompilerInput) -> Compilation {
    let mut sources = Sources::of_builtins();
    let result = run_stages(input, &mut sources);
    Compilation { sources, result }
}

fn run_stages(
    input: &CompilerInput,
    sources: &mut Sources,
) -> Result<ir::Program, Vec<Diagnostic>> {
    let mut diagnostics = Diagnostics::default();
    for (name, text) in input.files() {
        if let Some(message) = why_unreadable(text) {
            let file = sources.add(name, "");
            diagnostics.report(Error::new(Span { file, ..Span::START }, message));
            return Err(diagnostics.list);
        }
        sources.add(name, text);
    }

    // Like nvcc, read the text once for each side, and check it twice only if it differs.
    let host = preprocess::each_file(input, None, sources, &mut diagnostics);
    let mut libraries = host.libraries;
    let mut device_files = None;
    if sources.mention("__CUDA_ARCH__") {
        let device = preprocess::each_file(input, Some(input.arch), sources, &mut diagnostics);
        libraries = libraries.union(device.libraries);
        device_files = Some(device.files);
    }
    // What follows a missing header or a broken macro would only be errors about their names.
    if !diagnostics.list.is_empty() {
        diagnostics.list.truncate(MAX_SHOWN);
        return Err(diagnostics.list);
    }

    let Some(prelude) = diagnostics.recover(Prelude::with(libraries, Span::START)) else {
        return Err(diagnostics.list);
    };
    let units = parse_files(host.files, &prelude, &mut diagnostics);
    let device_units = device_files.map(|files| parse_files(files, &prelude, &mut diagnostics));

    let mut program = check::check(&units, device_units.as_deref(), input.arch, &mut diagnostics);
    let all_units = units.iter().chain(device_units.iter().flatten());
    let parts: Vec<_> = all_units.flat_map(|unit| unit.parts.iter().copied()).collect();
    let notes = std::mem::take(&mut diagnostics.nvcc);
    let errors = unused::errors_that_count(diagnostics, host.unknown_headers, &parts, &program);
    if !errors.is_empty() {
        return Err(errors);
    }

    program.warnings = notes.finish(&program, sources);
    label_library_kernels(&mut program);
    let first_copy = sides::copy_for_device(&mut program);
    if units.iter().any(|unit| unit.catches) {
        unwinding::add_jumps(&mut program, first_copy);
    }
    sides::specialize(&mut program, first_copy);
    Ok(program)
}

fn parse_files(
    files: Vec<Vec<Token>>,
    prelude: &Rc<Prelude>,
    diagnostics: &mut Diagnostics,
) -> Vec<ParsedUnit> {
    let mut units = Vec::new();
    for tokens in files {
        units.push(parser::parse(prelude.clone(), &tokens, Span::START, diagnostics));
    }
    units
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
