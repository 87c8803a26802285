//! Whether arguments fit their format, and what each conversion gets if they do not.

use warpscope_lang::types::{Type, TypeKind};

use super::PrintfFormat;
use super::directive::{ArgumentShape, Directive};
use crate::code::Processor;

/// The GPU's `printf` takes no more arguments than this after its format.
const MAX_GPU_ARGUMENTS: usize = 32;

/// The first thing wrong with a call. Each string is the text of the conversion at fault.
pub enum FormatMismatch {
    /// The argument with this index does not fit, though it would fit the conversion `fitting`.
    WrongType {
        conversion: String,
        argument: usize,
        fitting: Option<&'static str>,
    },
    MissingArgument(String),
    Unknown(String),
    UnknownOnGpu(String),
    TooManyForGpu(usize),
}

/// What the host's side of the GPU's `printf` is given.
pub struct GpuCall {
    pub values: Vec<u64>,
    /// The number of arguments that the GPU takes, which is what `printf` returns there.
    pub taken: usize,
}

fn shape_of(ty: &Type) -> ArgumentShape {
    match ty.scalar() {
        Some(scalar) if scalar.is_float() && !scalar.is_narrow_float() => ArgumentShape::Float,
        Some(scalar) if scalar.size() <= 4 => ArgumentShape::Word,
        _ => ArgumentShape::Wide,
    }
}

fn fitting_conversion(ty: &Type) -> Option<&'static str> {
    if let Some(pointee) = ty.pointee() {
        return Some(if pointee.size() == Some(1) { "%s" } else { "%p" });
    }
    let is_signed = ty.scalar()?.promoted().is_signed();
    Some(match shape_of(ty) {
        ArgumentShape::Float => "%f",
        ArgumentShape::Word if is_signed => "%d",
        ArgumentShape::Word => "%u",
        ArgumentShape::Wide if is_signed => "%ld",
        ArgumentShape::Wide => "%lu",
    })
}

fn fits(directive: &Directive, (index, shape): (usize, ArgumentShape), ty: &Type) -> bool {
    let is_string = directive.conversion == b's' && directive.argument == Some(index);
    match &ty.kind {
        TypeKind::Record(_) => false,
        TypeKind::Scalar(scalar) if scalar.is_narrow_float() => false,
        TypeKind::Pointer(pointee) if is_string => pointee.is_void() || pointee.size() == Some(1),
        TypeKind::Scalar(_) | TypeKind::Enum(..) if is_string => false,
        _ => shape_of(ty) == shape,
    }
}

impl PrintfFormat<'_> {
    /// `types` are those of the arguments after the format.
    pub fn mismatch(&self, types: &[Type], processor: Processor) -> Option<FormatMismatch> {
        let is_on_gpu = processor == Processor::Device;
        for directive in self.directives.iter().filter(|directive| directive.conversion != b'%') {
            let text =
                || String::from_utf8_lossy(&self.text[directive.range.clone()]).trim_end().into();
            if directive.argument.is_none() {
                return Some(FormatMismatch::Unknown(text()));
            }
            if is_on_gpu && !directive.suits_gpu {
                return Some(FormatMismatch::UnknownOnGpu(text()));
            }
            for need @ (argument, _) in directive.needs() {
                let Some(ty) = types.get(argument) else {
                    return Some(FormatMismatch::MissingArgument(text()));
                };
                if !fits(directive, need, ty) {
                    let fitting = fitting_conversion(ty);
                    return Some(FormatMismatch::WrongType {
                        conversion: text(),
                        argument,
                        fitting,
                    });
                }
                if is_on_gpu && argument >= MAX_GPU_ARGUMENTS {
                    return Some(FormatMismatch::TooManyForGpu(MAX_GPU_ARGUMENTS));
                }
            }
        }
        None
    }

    /// On x86-64, floats travel in registers of their own, so a conversion takes the next argument
    /// of its own kind.
    pub fn values_on_host(&self, arguments: &[u64], types: &[Type]) -> Vec<u64> {
        let passed = arguments.iter().zip(types.iter().map(shape_of));
        let mut floats = passed
            .clone()
            .filter_map(|(&bits, shape)| (shape == ArgumentShape::Float).then_some(bits));
        let mut integers = passed.filter_map(|(&bits, shape)| match shape {
            ArgumentShape::Word => Some(u64::from(bits as u32)),
            ArgumentShape::Wide => Some(bits),
            ArgumentShape::Float => None,
        });

        let mut shapes = vec![ArgumentShape::Wide; arguments.len()];
        for (index, shape) in self.directives.iter().flat_map(Directive::needs) {
            if let Some(wanted) = shapes.get_mut(index) {
                *wanted = shape;
            }
        }
        let next =
            |shape| if shape == ArgumentShape::Float { floats.next() } else { integers.next() };
        shapes.into_iter().map(next).map(|value| value.unwrap_or(0)).collect()
    }

    /// The GPU packs its arguments like the members of a struct, and reads them back as the format
    /// says, so one of the wrong size shifts all after it. It passes over a conversion that it does
    /// not know, which then gets the value meant for the next one that it does, or stays as text.
    pub fn call_on_gpu(&mut self, arguments: &[u64], types: &[Type]) -> GpuCall {
        let is_known = |directive: &Directive| directive.suits_gpu && directive.argument.is_some();
        let last_known = self.directives.iter().rfind(|directive| is_known(directive));
        let known_end = last_known.map_or(0, |directive| directive.range.end);
        self.directives.retain(|directive| {
            directive.suits_gpu || directive.bits == 8 || directive.range.end < known_end
        });

        let words_of = |shape| if shape == ArgumentShape::Word { 1 } else { 2 };
        let mut packed = Vec::new();
        for (&bits, ty) in arguments.iter().zip(types) {
            let words = words_of(shape_of(ty));
            packed.resize(packed.len().next_multiple_of(words), 0);
            packed.extend(&[bits as u32, (bits >> 32) as u32][..words]);
        }

        let mut call = GpuCall { values: Vec::new(), taken: 0 };
        let word = |index: usize| u64::from(packed.get(index).copied().unwrap_or(0));
        let mut at = 0usize;
        let mut wanted = 0;
        for directive in &self.directives {
            wanted += directive.needs().count();
            if !directive.suits_gpu {
                continue;
            }
            for (_, shape) in directive.needs().take(MAX_GPU_ARGUMENTS - call.taken) {
                let words = words_of(shape);
                at = at.next_multiple_of(words) + words;
                let value =
                    (at - words..at).rev().fold(0, |value, index| value << 32 | word(index));
                call.values.push(value);
                call.taken += 1;
            }
            call.values.resize(wanted, 0);
        }
        call
    }
}
