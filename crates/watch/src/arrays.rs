//! The memory that a kernel has names for, seen as arrays of numbers.

use warpscope_lang::types::{Scalar, Type, TypeKind};
use warpscope_sim::code::{Code, Processor, shape};
use warpscope_sim::device::Launch;
use warpscope_sim::event::{Access, AccessKind};
use warpscope_sim::lanes;
use warpscope_sim::memory::{Buffer, Heap, MemoryKind, ObjectDescription, Pointer, PointerRegion};

use crate::frame::{BlockPresence, Scene};
use crate::variables::{number_kind, widened};

/// No view shows more arrays than this.
pub const MAX_ARRAYS: usize = 12;

/// A stretch of memory with a name, seen as cells that all hold one kind of number.
#[derive(Clone)]
pub struct NamedArray {
    pub name: String,
    pub start: Pointer,
    pub ty: Type,
    pub scalar: Scalar,
    /// The cells in each element, if there are several: a row, or the members of a struct.
    pub columns: Option<u32>,
    pub length: u32,
    /// "shared", "global", "constant" or "host".
    pub space: &'static str,
}

/// The kind of number in an element's cells, and how many cells it has if there are several.
/// An element that mixes kinds is seen as words or bytes.
pub fn cells_of(element: &Type) -> (Scalar, Option<u32>) {
    let leaves = shape::leaves(innermost(element)).unwrap_or_default();
    let first = leaves.first().map(|leaf| leaf.scalar);
    let uniform = first.filter(|&scalar| leaves.iter().all(|leaf| leaf.scalar == scalar));
    let scalar =
        uniform.unwrap_or(if element.alignment() >= 4 { Scalar::Int } else { Scalar::UChar });
    let columns = (element.size().unwrap_or(1) / scalar.size()) as u32;
    (scalar, Some(columns).filter(|&columns| columns > 1))
}

fn innermost(mut ty: &Type) -> &Type {
    while let TypeKind::Array(element, _) = &ty.kind {
        ty = element;
    }
    ty
}

/// The bytes of the object that an access uses.
pub fn buffer_of<'a>(access: &Access<'a>) -> Option<&'a Buffer> {
    buffer_in(access.heap, access.shared, access.object)
}

pub fn buffer_in<'a>(heap: &'a Heap, shared: &'a [Buffer], pointer: Pointer) -> Option<&'a Buffer> {
    match pointer.region() {
        PointerRegion::Shared => shared.get(pointer.object()),
        _ => heap.object(pointer).map(|object| &object.buffer),
    }
}

/// A pointer that a kernel knows by name, and that may lead to an array.
struct NamedPointer {
    name: String,
    start: Pointer,
    ty: Type,
}

/// Collects the pointers in a value that lies in registers.
fn pointers_in(name: String, ty: &Type, words: &[u32], found: &mut Vec<NamedPointer>) {
    if ty.pointee().is_some() && words.len() >= 2 {
        found.push(NamedPointer { name, start: Pointer::of_words(words), ty: ty.unqualified() });
    } else if let Some(layout) = ty.layout().filter(|_| shape::in_registers(ty)) {
        for field in &layout.fields {
            let own = words.get(shape::row_at(ty, field.offset) as usize..).unwrap_or_default();
            pointers_in(format!("{name}.{}", field.name), &field.ty, own, found);
        }
    }
}

/// Lists a launch's arrays: shared variables, then what the arguments point to, then the globals
/// that the kernel names.
pub fn arrays_of(code: &Code, launch: &Launch, heap: &Heap, shared: &[Buffer]) -> Vec<NamedArray> {
    let Some(kernel) = code.function(launch.kernel, Processor::Device) else { return Vec::new() };
    let declared = |start: Pointer| {
        let object = ObjectDescription::of(code, heap, shared, start)?;
        let pointer = NamedPointer { name: object.name.to_string(), start, ty: object.ty? };
        (!pointer.name.contains(' ')).then_some(pointer)
    };

    let mut named: Vec<_> = kernel
        .shared
        .iter()
        .filter_map(|&index| declared(Pointer::to(PointerRegion::Shared, index)))
        .collect();
    for (parameter, words) in launch.arguments_of(&code.program.functions[launch.kernel]) {
        pointers_in(parameter.name.to_string(), &parameter.ty, words, &mut named);
    }
    named.extend(kernel.globals.iter().filter_map(|&id| declared(Pointer::to_global(id))));

    let array = |NamedPointer { name, start, ty }| NamedArray::new(name, start, ty, heap, shared);
    named.into_iter().filter_map(array).take(MAX_ARRAYS).collect()
}

impl NamedArray {
    /// Makes the array that reaches from `start` to the end of its object, unless that is empty.
    pub fn new(
        name: String,
        start: Pointer,
        ty: Type,
        heap: &Heap,
        shared: &[Buffer],
    ) -> Option<Self> {
        let (scalar, columns) = cells_of(ty.decayed().pointee().unwrap_or(&ty));
        let size = buffer_in(heap, shared, start)?.size();
        let bytes = size.checked_sub(u32::try_from(start.offset()).ok()?)?;
        let length = Some(bytes / scalar.size() as u32).filter(|&length| length > 0)?;
        let space = match heap.object(start).map(|object| object.kind) {
            None => "shared",
            Some(MemoryKind::Constant) => "constant",
            Some(MemoryKind::Host) => "host",
            Some(_) => "global",
        };
        Some(Self { name, start, ty, scalar, columns, length, space })
    }

    pub fn is_shared(&self) -> bool {
        self.start.region() == PointerRegion::Shared
    }

    pub fn cell_bytes(&self) -> u32 {
        self.scalar.size() as u32
    }

    pub fn pointer_to(&self, cell: u32) -> Pointer {
        self.start.plus((cell * self.cell_bytes()).into())
    }

    /// The cells that are covered by `width` bytes at an offset in the array's object.
    #[inline]
    pub fn cells_at(&self, offset: u32, width: u32) -> std::ops::Range<u32> {
        let shift = self.cell_bytes().trailing_zeros();
        match offset.checked_sub(self.start.offset() as u32) {
            Some(at) => {
                let last = (at + width - 1) >> shift;
                at >> shift..(last + 1).min(self.length)
            }
            None => 0..0,
        }
    }

    /// Reads a cell, which gives `None` if it holds no value.
    pub fn bits(&self, buffer: &Buffer, cell: u32) -> Option<u64> {
        let size = self.cell_bytes();
        let offset = self.start.offset() as u32 + cell * size;
        if size > 4 {
            return buffer.value(offset, size);
        }
        let (bits, undefined_since) = buffer.load(offset, size as usize, false, 0);
        undefined_since.is_none().then_some(bits.into())
    }

    pub fn text(&self, bits: u64, digits: usize) -> String {
        number_kind(self.scalar).text(widened(bits, self.scalar), digits)
    }

    /// A number as a picture's cell shows it: three digits, or all those before the point where
    /// that is shorter than an exponent.
    pub fn short_text(&self, bits: u64) -> String {
        let size = number_kind(self.scalar).value(widened(bits, self.scalar)).abs();
        let digits =
            if (999.5..999_999.0).contains(&size) { size.round().log10() as usize + 1 } else { 3 };
        self.text(bits, digits)
    }

    /// A cell's name as the source would write it.
    pub fn name_of(&self, cell: u32) -> String {
        match self.columns {
            _ if self.length == 1 && self.ty.arithmetic().is_some() => self.name.clone(),
            Some(columns) => format!("{}[{}][{}]", self.name, cell / columns, cell % columns),
            None => format!("{}[{cell}]", self.name),
        }
    }
}

impl Scene<'_> {
    /// The cells that this step uses: each with its lane, and whether it is written.
    pub fn touched_cells(&self, array: &NamedArray) -> Vec<(u32, u8, bool)> {
        let mut touched = Vec::new();
        for touch in self.detail.touches.iter().filter(|touch| touch.object == array.start.base()) {
            let writes = touch.kind != AccessKind::Read;
            for lane in lanes(touch.lanes) {
                let cells = array.cells_at(touch.offsets[lane], touch.width);
                touched.extend(cells.map(|cell| (cell, lane as u8, writes)));
            }
        }
        touched
    }

    pub fn arrays(&self) -> Vec<NamedArray> {
        let launch = self.grid.launch();
        let mut arrays = arrays_of(self.code, launch, self.machine.heap(), self.block.shared());
        // Shared memory lasts only as long as its block.
        arrays.retain(|array| !array.is_shared() || self.presence == BlockPresence::Resident);
        arrays
    }
}
