//! The real back end. [`wgsl`] translates a kernel of the typed program to a compute shader, and
//! `run` runs a whole program: the host in the interpreter, and its launches through WebGPU.

#[cfg(feature = "run")]
pub mod run;
pub mod summary;
pub mod wgsl;

use warpscope_lang::source::Span;
use warpscope_lang::{Diagnostic, ErrorCause};

/// Says why WebGPU cannot run this part of the source, and what to do instead.
fn refusal(span: Span, message: impl Into<String>, hint: &str) -> Diagnostic {
    Diagnostic {
        span,
        message: message.into(),
        hint: Some(hint.into()),
        cause: ErrorCause::default(),
    }
}
