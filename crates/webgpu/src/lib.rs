//! The real back end. [`wgsl`] translates a kernel of the typed program to a compute shader, and
//! `run` runs a whole program: the host in the interpreter, and its launches through WebGPU.

#[cfg(feature = "run")]
pub mod run;
pub mod wgsl;
