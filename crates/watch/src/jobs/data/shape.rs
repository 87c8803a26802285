//! Infers an array's rows and channels from its declaration, its accesses and the kernel's numbers.

use warpscope_lang::ops::Op;
use warpscope_lang::types::{Scalar, TypeKind};
use warpscope_sim::code::{Code, Instruction, Processor, shape};
use warpscope_sim::device::Launch;

use super::strides::Strides;
use super::survey::ArrayRecord;
use super::view::CellLayout;
use crate::arrays::NamedArray;
use crate::frame::Scene;
use crate::looks::ArrayShape;

/// An array without rows is drawn in one row up to this length, and wrapped beyond it.
const LONGEST_ROW: u32 = 1024;
/// A row width needs this much evidence. See [`RowEvidence::score`].
const CONVINCING: i32 = 3;

/// The numbers of a launch that may be sizes.
pub struct SizeCandidates {
    /// Integer arguments, and whether each is named like a width.
    arguments: Vec<(u32, bool)>,
    /// What the kernel divides by, as in `i / width`.
    divisors: Vec<u32>,
    is_two_dimensional: bool,
}

impl SizeCandidates {
    pub fn of(scene: &Scene) -> Self {
        let code = scene.code;
        let launch = scene.grid.launch();
        let mut arguments = Vec::new();
        for (parameter, words) in launch.arguments_of(&code.program.functions[launch.kernel]) {
            let fields = parameter.ty.layout().map_or(Vec::new(), |layout| layout.fields.to_vec());
            let members = fields.iter().map(|field| (&field.name, &field.ty, field.offset));
            for (name, ty, offset) in members.chain([(&parameter.name, &parameter.ty, 0)]) {
                let row = || shape::row_at(&parameter.ty, offset) as usize;
                if ty.is_integer() && shape::in_registers(&parameter.ty) {
                    arguments.extend(words.get(row()).map(|&value| (value, names_a_width(name))));
                }
            }
        }
        let is_two_dimensional = launch.block.0[1] > 1 || launch.grid.0[1] > 1;
        Self { arguments, divisors: divisors(scene, code, launch), is_two_dimensional }
    }

    fn is_argument(&self, value: u32) -> bool {
        self.arguments.iter().any(|&(argument, _)| argument == value)
    }
}

fn names_a_width(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["w", "nx", "n", "ld"].contains(&&*name)
        || ["wid", "col", "pitch"].iter().any(|part| name.contains(part))
}

fn divisors(scene: &Scene, code: &Code, launch: &Launch) -> Vec<u32> {
    let Some(kernel) = code.function(launch.kernel, Processor::Device) else { return Vec::new() };
    let divisor = |pc| {
        let (Instruction::Compute(computation) | Instruction::Divide(computation)) =
            code.instruction(pc)
        else {
            return None;
        };
        let operand = Some(computation.operands[1]).filter(|operand| operand.is_constant())?;
        let value = scene.grid.register(scene.warp, operand, 0)[0];
        match computation.op {
            Op::DivI32 | Op::DivU32 | Op::DivI64 | Op::DivU64 => Some(value),
            Op::RemI32 | Op::RemU32 | Op::RemI64 | Op::RemU64 => Some(value),
            Op::RemMaskI32 | Op::RemMaskI64 => value.checked_add(1),
            _ => None,
        }
    };
    // Dividing by 32 or less mostly finds a lane or a place in a tile.
    (kernel.entry..kernel.end).filter_map(divisor).filter(|&divisor| divisor > 32).collect()
}

/// What speaks for one row width or another. All of it is in pixels.
struct RowEvidence<'a> {
    sizes: &'a SizeCandidates,
    pixels: u32,
    is_of_bytes: bool,
    /// The distances between threads that are not neighbours in memory.
    between_threads: Vec<u32>,
    between_rounds: Vec<u32>,
    between_blocks: Vec<u32>,
}

impl RowEvidence<'_> {
    /// Adds up the weights of the clues that rows have this many pixels.
    fn score(&self, columns: u32) -> i32 {
        let Self { sizes, pixels, .. } = *self;
        let rows = pixels / columns;
        let is_argument = sizes.is_argument(columns);
        let is_oblong = rows / 16 <= columns && columns / 16 <= rows;
        let fits_threads = self.between_threads.iter().all(|stride| stride.is_multiple_of(columns));
        let clues = [
            (self.between_threads.contains(&columns), 5),
            (
                self.between_rounds.contains(&columns) && (sizes.is_two_dimensional || is_argument),
                4,
            ),
            (self.between_blocks.contains(&columns) && is_argument, 3),
            (sizes.divisors.contains(&columns) && is_oblong, 3),
            (is_argument && sizes.is_argument(rows), 3),
            (sizes.arguments.contains(&(columns, true)), 1),
            (rows == columns && sizes.is_two_dimensional, 3),
            (rows == columns && self.is_of_bytes && columns >= 64, 3),
            (!fits_threads, -4),
        ];
        clues.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum()
    }

    fn row_width(&self) -> Option<u32> {
        let arguments = self.sizes.arguments.iter().map(|&(value, _)| value);
        let seen =
            self.between_threads.iter().chain(&self.between_rounds).chain(&self.sizes.divisors);
        let candidates = seen.copied().chain(arguments).chain([self.pixels.isqrt()]);
        let possible = candidates.filter(|&columns| {
            columns >= 3 && columns < self.pixels && self.pixels.is_multiple_of(columns)
        });
        let (score, columns) = possible.map(|columns| (self.score(columns), columns)).max()?;
        (score >= CONVINCING).then_some(columns)
    }
}

/// The lengths of the arrays within an element, outermost first.
fn declared_lengths(array: &NamedArray) -> Vec<u32> {
    let decayed = array.ty.decayed();
    let mut element = decayed.pointee().unwrap_or(&decayed);
    let mut lengths = Vec::new();
    while let TypeKind::Array(inner, Some(length)) = &element.kind {
        lengths.push(*length as u32);
        element = inner;
    }
    lengths
}

/// Bytes or floats in threes or fours are colours, if one thread takes them together.
fn channels(array: &NamedArray, members: u32, strides: &[Strides]) -> u32 {
    let size = array.cell_bytes();
    let is_taken_in =
        |count: u32| strides.iter().any(|own| own.width == size && own.along_x == count * size);
    match (array.scalar, members) {
        (Scalar::UChar | Scalar::Float, 3 | 4) => members,
        (Scalar::UChar | Scalar::Float, 1) if is_taken_in(3) => 3,
        (Scalar::UChar, 1) if is_taken_in(4) => 4,
        _ => 1,
    }
}

/// Finds an array's shape: the declared one, or the one that its accesses suggest, or none.
pub fn infer(record: &ArrayRecord, sizes: &SizeCandidates, launch: &Launch) -> CellLayout {
    let array = &record.array;
    let lengths = declared_lengths(array);
    let members = array.columns.unwrap_or(1) / lengths.iter().product::<u32>().max(1);
    match lengths[..] {
        [.., columns, channels @ (3 | 4)] if array.scalar == Scalar::UChar => {
            return with_rows(array, columns, channels);
        }
        [.., columns] if array.scalar == Scalar::UChar && matches!(members, 3 | 4) => {
            return with_rows(array, columns, members);
        }
        [.., columns] => return with_rows(array, columns * members, 1),
        [] => {}
    }

    let strides = record.probes.strides(launch);
    let row_width = |unit| row_width(array, unit, sizes, &strides);
    let channels = channels(array, members, &strides);
    if let Some(columns) = row_width(channels).filter(|_| channels > 1) {
        with_rows(array, columns, channels)
    } else if let Some(columns) = row_width(members) {
        with_rows(array, columns * members, 1)
    } else if array.length <= LONGEST_ROW {
        with_rows(array, array.length, 1)
    } else {
        let columns = (array.length / members).isqrt().next_power_of_two() * members;
        CellLayout { is_wrapped: true, ..with_rows(array, columns, 1) }
    }
}

/// The row width that the evidence supports, if a pixel has `unit` cells.
fn row_width(
    array: &NamedArray,
    unit: u32,
    sizes: &SizeCandidates,
    strides: &[Strides],
) -> Option<u32> {
    let pixel_bytes = unit * array.cell_bytes();
    let in_pixels = |distances: &dyn Fn(&Strides) -> u32| -> Vec<u32> {
        let whole = strides.iter().map(distances).filter(|bytes| bytes.is_multiple_of(pixel_bytes));
        whole.map(|bytes| bytes / pixel_bytes).filter(|&pixels| pixels > 2).collect()
    };
    // In one dimension, threads a few cells apart just take several each.
    let least_apart = if sizes.is_two_dimensional { 0 } else { 8 * pixel_bytes };
    let between_threads = |own: &Strides| {
        let bytes = own.along_x.max(own.along_y);
        if bytes >= least_apart { bytes } else { 0 }
    };

    let evidence = RowEvidence {
        sizes,
        pixels: array.length / unit,
        is_of_bytes: array.scalar == Scalar::UChar,
        between_threads: in_pixels(&between_threads),
        between_rounds: in_pixels(&|own| own.between_rounds),
        between_blocks: in_pixels(&|own| own.between_blocks),
    };
    evidence.row_width().filter(|_| array.length.is_multiple_of(unit))
}

pub fn chosen(array: &NamedArray, shape: &ArrayShape) -> CellLayout {
    with_rows(array, shape.columns, shape.channels.clamp(1, 4))
}

fn with_rows(array: &NamedArray, columns: u32, channels: u32) -> CellLayout {
    let pixels = array.length.div_ceil(channels);
    let columns = columns.clamp(1, pixels);
    CellLayout { columns, rows: pixels.div_ceil(columns), channels, is_wrapped: false }
}
