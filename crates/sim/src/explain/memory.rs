//! Naming objects and elements, and explaining accesses that went wrong.

use warpscope_lang::ir::VIRTUAL_TABLE;
use warpscope_lang::types::{Type, TypeKind};

use super::{capitalized, count};
use crate::code::{Code, Pc, Processor};
use crate::finding::{Explanation, FindingKind};
use crate::memory::{ObjectDescription, Pointer, PointerProblem, PointerRegion};

/// The variable that the instruction at `pc` reaches an object through, and its element size.
fn through(code: &Code, pc: Pc) -> Option<(&str, u32)> {
    code.origin(pc).array.as_ref().map(|(name, size)| (&**name, (*size).max(1)))
}

pub fn object_name(code: &Code, object: &ObjectDescription) -> String {
    match object.made_at {
        Some(pc) if object.name.is_empty() => format!("the allocation at {}", code.place(pc)),
        _ if object.name.is_empty() => "a temporary".into(),
        _ if object.name.contains(' ') && object.made_at.is_none() => object.name.to_string(),
        _ => format!("`{}`", object.name),
    }
}

/// Names what lies at an offset, as in `tile[3][7]` or `points[2].x`.
pub fn element(code: &Code, pc: Pc, object: &ObjectDescription, offset: i64) -> String {
    if let Some(ty) = object.ty.as_ref().filter(|_| !object.name.contains(' ')) {
        return format!("`{}{}`", object.name, path(ty, offset, true));
    }
    match through(code, pc) {
        // An allocation has no type, so the access lends it one, and its name if it has none.
        Some((name, size)) if object.made_at.is_some() => {
            let name = if object.name.is_empty() { name } else { &object.name };
            format!("`{name}[{}]`", offset.div_euclid(size.into()))
        }
        _ => format!("byte {offset} of {}", object_name(code, object)),
    }
}

/// The indices and fields that lead to an offset within a type, as in `[2].x`.
fn path(ty: &Type, offset: i64, is_outermost: bool) -> String {
    if let TypeKind::Array(inner, _) = &ty.kind {
        let size = inner.size().unwrap_or(1).max(1) as i64;
        let rest = path(inner, offset.rem_euclid(size), false);
        return format!("[{}]{rest}", offset.div_euclid(size));
    }
    let size = ty.size().unwrap_or(1).max(1) as i64;
    if is_outermost && !(0..size).contains(&offset) {
        return format!("[{}]", offset.div_euclid(size));
    }
    let layout = ty.layout();
    let field = layout
        .iter()
        .flat_map(|layout| &layout.fields)
        .rfind(|field| field.offset as i64 <= offset);
    field.map_or(String::new(), |field| {
        format!(".{}{}", field.name, path(&field.ty, offset - field.offset as i64, false))
    })
}

/// An index that is outside its row, though the element is inside the array.
pub struct PastRow<'a> {
    pub code: &'a Code,
    pub pc: Pc,
    pub index: i64,
    pub length: u32,
    pub pointer: Pointer,
    pub object: Option<ObjectDescription>,
}

impl PastRow<'_> {
    pub fn explain(&self, who: &str) -> Explanation {
        let Self { code, pc, index, length, .. } = *self;
        let declared = self.object.as_ref().filter(|object| object.ty.is_some());
        let target = declared
            .map_or("an element".into(), |object| element(code, pc, object, self.pointer.offset()));
        let message = format!(
            "{} uses the index {index} in `{}`, but a row has {}. It gets {target}, which is in \
             another row.",
            capitalized(who),
            code.quote(pc),
            count(length, "element")
        );
        Explanation::new(
            message,
            "Make the rows wide enough for the halo, or guard the threads at the edge. To walk \
             the whole array, use a pointer to its first element.",
        )
    }
}

/// An access that was not allowed.
pub struct BadAccess<'a> {
    pub code: &'a Code,
    pub pc: Pc,
    pub processor: Processor,
    pub problem: PointerProblem,
    pub pointer: Pointer,
    pub bytes: u64,
    pub writes: bool,
    pub object: Option<ObjectDescription>,
}

impl PointerProblem {
    pub fn kind(self) -> FindingKind {
        match self {
            Self::OutOfBounds => FindingKind::OutOfBounds,
            Self::Misaligned => FindingKind::Misaligned,
            _ => FindingKind::BadPointer,
        }
    }
}

impl BadAccess<'_> {
    pub fn explain(&self, who: &str) -> Explanation {
        let code = self.code;
        let who = capitalized(who);
        let does = format!("{who} {}", if self.writes { "writes" } else { "reads" });
        let text = code.quote(self.pc);
        let name =
            self.object.as_ref().map_or("that memory".into(), |object| object_name(code, object));
        let (message, hint) = match (self.problem, &self.object) {
            (PointerProblem::WrongSide, Some(object)) if &*object.name == VIRTUAL_TABLE => {
                return self.object_of_other_side(&who);
            }
            (PointerProblem::OutOfBounds, Some(object)) => {
                return self.out_of_bounds(&does, object);
            }
            (PointerProblem::Null, _) => (
                format!("{does} through a null pointer in `{text}`."),
                "Was the memory allocated, and did the allocation succeed?",
            ),
            (PointerProblem::WrongSide | PointerProblem::StandIn, _) => {
                return self.wrong_side(&does, &name);
            }
            (PointerProblem::Freed(at), _) => (
                format!("{who} uses {name} in `{text}`, after {} freed it.", code.place(at)),
                "Free memory once, after its last use.",
            ),
            (PointerProblem::Dangling, _) => (
                format!(
                    "{does} {name} in `{text}`, a local of a call that is over or of another \
                     thread."
                ),
                "Do not keep or share the address of a local variable.",
            ),
            (PointerProblem::ReadOnly, _) => {
                (format!("{does} to {name} in `{text}`, which is read-only."), "")
            }
            (PointerProblem::NotAllocated, _) => (
                format!("`{text}` is given a pointer that its kind of allocation did not return."),
                "`malloc` goes with `free`, `cudaMalloc` and `cudaMallocManaged` with `cudaFree`, \
                 and `cudaMallocHost` with `cudaFreeHost`.",
            ),
            (PointerProblem::Misaligned, _) => (
                format!(
                    "{does} {} bytes at byte {} of {name} in `{text}`. A GPU needs the address to \
                     be a multiple of {0}, so the launch fails.",
                    self.bytes,
                    self.pointer.offset()
                ),
                "Pad the data so that it is aligned, or copy it byte by byte with `memcpy`.",
            ),
            _ => (
                format!("{does} through a pointer that leads to no object in `{text}`."),
                "Was the pointer ever set?",
            ),
        };
        Explanation::new(message, hint)
    }

    /// The host uses the GPU's memory, or a kernel the host's.
    fn wrong_side(&self, does: &str, name: &str) -> Explanation {
        let text = self.code.quote(self.pc);
        let (message, hint) = match (self.processor, self.problem) {
            (Processor::Host, PointerProblem::StandIn) => (
                format!(
                    "{does} {name} in `{text}`. That variable is on the GPU, and on the host its \
                     name is only a stand-in."
                ),
                "Use `cudaMemcpyToSymbol` and `cudaMemcpyFromSymbol`, or get its real address \
                 with `cudaGetSymbolAddress`.",
            ),
            (Processor::Host, _) => (
                format!(
                    "{does} GPU memory in `{text}`. The host cannot reach {name}, and crashes."
                ),
                "Copy it with `cudaMemcpy` (or `cudaMemcpyToSymbol` and `cudaMemcpyFromSymbol`), \
                 or use managed memory.",
            ),
            (Processor::Device, PointerProblem::StandIn) => (
                format!(
                    "{does} {name} in `{text}`, through an address that the host took. That is \
                     only a stand-in, so the launch fails with an illegal address."
                ),
                "Use the variable by name inside the kernel, or get its real address with \
                 `cudaGetSymbolAddress`.",
            ),
            (Processor::Device, _) => (
                format!(
                    "{does} host memory in `{text}`. A kernel cannot reach {name}, so the launch \
                     fails with an illegal address."
                ),
                "Pass the pointer from `cudaMalloc` after copying the data to it, or use \
                 `cudaMallocManaged`.",
            ),
        };
        Explanation::new(message, hint)
    }

    fn object_of_other_side(&self, who: &str) -> Explanation {
        let (made_on, effect, hint) = match self.processor {
            Processor::Device => (
                "the host",
                "the launch fails with an illegal address",
                "Make the object in a kernel, with `new`. Or pass plain data, and choose the \
                 function with a `switch`.",
            ),
            Processor::Host => (
                "the GPU",
                "the host crashes",
                "Call it in a kernel, or copy just the data into an object that the host has made.",
            ),
        };
        let message = format!(
            "{who} calls a virtual function in `{}`, of an object that was made on {made_on}. The \
             object still points to the table of functions there, so {effect}.",
            self.code.quote(self.pc)
        );
        Explanation::new(message, hint)
    }

    fn out_of_bounds(&self, does: &str, object: &ObjectDescription) -> Explanation {
        let code = self.code;
        let offset = self.pointer.offset();
        let name = object_name(code, object);
        let Some((_, element_size)) = through(code, self.pc) else {
            let start = if offset == 0 { String::new() } else { format!(" from byte {offset} on") };
            let message = format!(
                "{does} {}{start} in `{}`, but {name} has only {}.",
                count(self.bytes, "byte"),
                code.quote(self.pc),
                count(object.size, "byte")
            );
            return Explanation::new(
                message,
                "Sizes are in bytes: check both the allocation and this use.",
            );
        };

        let is_dynamic =
            self.pointer.region() == PointerRegion::Shared && self.pointer.object() == 0;
        let size = match &object.ty {
            Some(ty @ Type { kind: TypeKind::Array(_, Some(_)), .. }) => {
                format!("it is declared as `{}`", ty.declare(&object.name))
            }
            _ => format!(
                "{name} has room for {} ({})",
                count(object.size / element_size, "element"),
                count(object.size, "byte")
            ),
        };
        let hint = match offset {
            _ if is_dynamic => {
                "The third value in `<<<…>>>` is the size of dynamic shared memory in bytes, not \
                 in elements."
            }
            _ if offset < 0 || offset / i64::from(element_size) > i32::MAX.into() => {
                "The index is below zero. An unsigned one then wraps around to a huge number."
            }
            _ if self.processor == Processor::Host => {
                "Check the loop's bound against the size of the array."
            }
            _ => {
                "Guard the access, as in `if (i < n)`: a grid often has more threads than there \
                 are elements."
            }
        };
        let target = element(code, self.pc, object, offset);
        Explanation::new(format!("{does} {target} in `{}`, but {size}.", code.quote(self.pc)), hint)
    }
}
