//! The value of each variable, and of each memory access, in each lane.

use warpscope_lang::types::{BitRange, Scalar, TABLE_POINTER, Type, TypeKind};
use warpscope_sim::code::{Variable, shape};
use warpscope_sim::device::Path;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::memory::{Buffer, ObjectDescription, Pointer};

use super::arrays::buffer_in;
use super::frame::Scene;
use super::view::{LaneValues, NumberFormat};

const MAX_ROWS: usize = 48;
/// Of an array, only the first few elements are shown.
const MAX_PARTS: usize = 8;
const DIGITS: usize = 6;

pub fn number_kind(scalar: Scalar) -> NumberFormat {
    match scalar {
        Scalar::Half => NumberFormat::Half,
        Scalar::BFloat16 => NumberFormat::BFloat16,
        Scalar::Float => NumberFormat::Float,
        Scalar::Double => NumberFormat::Double,
        _ if scalar.is_signed() => NumberFormat::Signed,
        _ => NumberFormat::Unsigned,
    }
}

/// Widens the bytes of a number to the 64 bits that [`NumberFormat`] expects.
pub fn widened(bits: u64, scalar: Scalar) -> u64 {
    let unused = 64 - 8 * scalar.size();
    if scalar.is_signed() {
        ((bits << unused) as i64 >> unused) as u64
    } else {
        bits << unused >> unused
    }
}

/// A scalar in a variable.
struct VariablePart {
    name: String,
    offset: u64,
    ty: Type,
    /// For a bit-field, which bits of `ty` it is, and the type of its value.
    bits: Option<(BitRange, Type)>,
}

/// Collects the first scalars of a value.
fn parts(whole: VariablePart, found: &mut Vec<VariablePart>) {
    if found.len() >= MAX_PARTS {
        return;
    }
    match (&whole.ty.kind, whole.ty.layout()) {
        (TypeKind::Array(element, length), _) => {
            for index in 0..length.unwrap_or(0).min(MAX_PARTS as u64) {
                let name = format!("{}[{index}]", whole.name);
                let offset = whole.offset + index * element.size().unwrap_or(0);
                parts(VariablePart { name, offset, ty: (**element).clone(), bits: None }, found);
            }
        }
        (_, Some(layout)) => {
            for field in layout.fields.iter().filter(|field| &*field.name != TABLE_POINTER) {
                let name = format!("{}.{}", whole.name, field.name);
                let offset = whole.offset + field.offset;
                parts(
                    VariablePart { name, offset, ty: field.ty.clone(), bits: field.bits.clone() },
                    found,
                );
            }
        }
        _ => found.push(whole),
    }
}

fn row(name: String, lanes: u32, value: impl Fn(usize) -> String) -> LaneValues {
    LaneValues {
        name,
        values: (0..WARP_SIZE)
            .map(|lane| if lanes >> lane & 1 == 1 { value(lane) } else { String::new() })
            .collect(),
    }
}

impl Scene<'_> {
    pub fn variables(&self) -> Vec<LaneValues> {
        let mut rows = self.thread_index_rows();
        self.add_access_rows(&mut rows);
        self.add_variable_rows(&mut rows);
        rows.truncate(MAX_ROWS);
        rows
    }

    /// A row for `threadIdx.x`, and for each other axis along which the block extends.
    fn thread_index_rows(&self) -> Vec<LaneValues> {
        let axes = ["x", "y", "z"].into_iter().zip(self.grid.launch().block.0);
        let mut rows = Vec::new();
        for ((axis, size), indices) in axes.zip(self.grid.thread_indices(self.watch.warp as usize))
        {
            if axis == "x" || size > 1 {
                let value = |lane: usize| indices[lane].to_string();
                rows.push(row(format!("threadIdx.{axis}"), self.lanes(), value));
            }
        }
        rows
    }

    fn add_access_rows(&self, rows: &mut Vec<LaneValues>) {
        for touch in &self.detail.touches {
            let Some(scalar) = touch.scalar(self.code) else { continue };
            let Some(buffer) = self.buffer(touch.object) else { continue };
            let name = self.code.quote(touch.pc);
            let value = |lane: usize| match &touch.returned {
                Some([low, high]) => Some(u64::from(high[lane]) << 32 | u64::from(low[lane])),
                None => buffer.value(touch.offsets[lane], touch.width),
            };
            rows.retain(|row| row.name != name);
            rows.push(row(name, touch.lanes, |lane| self.text(value(lane), &scalar.into())));
        }
    }

    fn add_variable_rows(&self, rows: &mut Vec<LaneValues>) {
        let code = self.code;
        let mut names = Vec::new();
        for (index, variable) in code.variables_in(code.site(self.step.site).scope).take(MAX_ROWS) {
            // Pointer arguments are the same in every lane, and the memory view shows their arrays.
            let is_hidden = names.contains(&&variable.name)
                || variable.register.is_constant() && variable.ty.pointee().is_some();
            names.push(&variable.name);
            if is_hidden {
                continue;
            }

            let mut found = Vec::new();
            let name = variable.name.to_string();
            parts(
                VariablePart { name, offset: 0, ty: variable.ty.clone(), bits: None },
                &mut found,
            );
            for part in found {
                let value = |lane| self.text_of_part(variable, &part, lane);
                rows.push(row(part.name.clone(), self.lanes_with(index), value));
            }
        }
    }

    /// The lanes for which a variable of the step's frame is in scope.
    fn lanes_with(&self, variable: usize) -> u32 {
        let paths = &self.detail.paths;
        let has_in_scope = |path: &&Path| {
            let mut outwards = paths.calls.outwards(path.at, path.mask, self.code);
            let in_frame = outwards.find(|at| at.depth <= self.detail.depth).unwrap_or(path.at);
            let scope = || self.code.origin(self.code.destination(in_frame.pc)).scope;
            in_frame.base == self.detail.base
                && self.code.variables_in(scope()).any(|(index, _)| index == variable)
        };
        paths
            .active()
            .chain(paths.parked())
            .filter(has_in_scope)
            .fold(self.step.mask, |lanes, path| lanes | path.mask)
    }

    fn text_of_part(&self, variable: &Variable, part: &VariablePart, lane: usize) -> String {
        let stored = self.read(variable, part.offset, &part.ty, lane);
        match &part.bits {
            Some((range, ty)) => self.text(stored.map(|stored| range.value(stored)), ty),
            None => self.text(stored, &part.ty),
        }
    }

    /// Reads a scalar in one lane's copy of a variable, unless it has no value.
    pub(super) fn read(
        &self,
        variable: &Variable,
        offset: u64,
        ty: &Type,
        lane: usize,
    ) -> Option<u64> {
        let base = self.detail.base;
        let size = ty.size()? as u32;
        let word = |row: u32| {
            u64::from(self.grid.register(self.warp, variable.register.plus(row), base)[lane])
        };
        if variable.in_memory {
            return self.warp.local(Pointer(word(1) << 32 | word(0)), lane, offset as u32, size);
        }
        let row = shape::row_at(&variable.ty, offset);
        let is_defined =
            self.warp.undefined_lanes(variable.register.plus(row), base) >> lane & 1 == 0;
        is_defined.then(|| if size == 8 { word(row + 1) << 32 | word(row) } else { word(row) })
    }

    /// The bytes of an object in shared or global memory.
    pub fn buffer(&self, pointer: Pointer) -> Option<&Buffer> {
        buffer_in(self.machine.heap(), self.block.shared(), pointer)
    }

    pub fn text(&self, bits: Option<u64>, ty: &Type) -> String {
        match (bits, ty.arithmetic()) {
            (None, _) => "?".into(),
            (Some(bits), Some(scalar)) => number_kind(scalar).text(widened(bits, scalar), DIGITS),
            (Some(0), None) => "null".into(),
            (Some(bits), None) => self.pointer_text(Pointer(bits), ty),
        }
    }

    /// A pointer as the address of an array's element, such as `&tile[3]`.
    fn pointer_text(&self, pointer: Pointer, ty: &Type) -> String {
        let element_size = ty.pointee().or(ty.referent()).and_then(Type::size).unwrap_or(1).max(1);
        let index = pointer.offset().div_euclid(element_size as i64);
        let object =
            ObjectDescription::of(self.code, self.machine.heap(), self.block.shared(), pointer);
        let name = object.map(|object| object.name);
        let name = name.filter(|name| !name.is_empty() && !name.contains(' '));
        format!("&{}[{index}]", name.as_deref().unwrap_or("…"))
    }
}
