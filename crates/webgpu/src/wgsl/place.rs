//! Where values are kept, and reading and writing them by words, halves and bytes.

use warpscope_lang::ir::{self, Expr, ExprKind};
use warpscope_lang::types::{Scalar, Type};
use warpscope_sim::memory::{Pointer, Region};

use super::Result;
use super::call::Body;
use super::value::{Ty, Value, bare, call};

/// A larger struct is not copied as a whole.
const MAX_COPIED_BYTES: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Shared,
    Local,
    /// Known only when the shader runs.
    Any,
}

impl Space {
    /// The library's function for this space.
    pub fn function(self, verb: &str) -> String {
        format!("{verb}_{}", ["global", "shared", "local", "any"][self as usize])
    }

    /// A pointer into the block's or the thread's one array.
    pub fn pointer(self, offset: u64) -> Value {
        let name = if self == Self::Shared { "SHARED" } else { "LOCAL" };
        Value::new(format!("vec2u({offset}u, {name})"), Ty::Wide)
    }
}

#[derive(Clone)]
pub enum Place {
    /// A WGSL variable of this type, from a byte offset on.
    Variable(String, u64, Ty),
    Memory(Value, Space),
}

impl Place {
    fn plus(&self, bytes: u64) -> Self {
        match self {
            _ if bytes == 0 => self.clone(),
            Self::Variable(name, offset, ty) => Self::Variable(name.clone(), offset + bytes, *ty),
            Self::Memory(pointer, space) => Self::Memory(
                Value::new(format!("at({}, {bytes}i)", pointer.text), Ty::Wide),
                *space,
            ),
        }
    }

    /// `width` bytes, as a `u32`.
    fn load(&self, width: u64) -> String {
        let (word, shift) = match self {
            Self::Variable(name, offset, _) => {
                (format!("{name}[{}]", offset / 4), format!("{}u", offset % 4 * 8))
            }
            Self::Memory(pointer, space) => (
                format!("{}({})", space.function("read"), pointer.text),
                format!("bit_of({})", pointer.text),
            ),
        };
        if width == 4 { word } else { format!("extractBits({word}, {shift}, {}u)", 8 * width) }
    }

    fn store(&self, width: u64, bits: &str) -> String {
        let bits = bare(bits);
        match (self, width) {
            (Self::Variable(name, offset, _), 4) => format!("{name}[{}] = {bits};", offset / 4),
            (Self::Variable(name, offset, _), _) => {
                let word = format!("{name}[{}]", offset / 4);
                format!("{word} = insertBits({word}, {bits}, {}u, {}u);", offset % 4 * 8, 8 * width)
            }
            (Self::Memory(pointer, space), 4) => {
                format!("{}({}, {bits});", space.function("write"), pointer.text)
            }
            (Self::Memory(pointer, space), _) => {
                format!(
                    "{}({}, {bits}, {}u);",
                    space.function("write_part"),
                    pointer.text,
                    8 * width
                )
            }
        }
    }

    /// The variable, if it holds exactly one value of this type.
    fn whole(&self, ty: &Type) -> Option<(&str, Ty)> {
        match self {
            Self::Variable(name, 0, own) if !matches!(own, Ty::Words(_)) => Some((name, *own)),
            Self::Variable(name, 0, own) if *own == Ty::of(ty) && ty.alignment() >= 4 => {
                Some((name, *own))
            }
            _ => None,
        }
    }
}

/// The offsets at which a type is moved, and how many bytes at each.
fn pieces(ty: &Type) -> (impl Iterator<Item = u64>, u64) {
    let width = ty.alignment().min(4);
    ((0..ty.size().unwrap_or(0)).step_by(width as usize), width)
}

impl Body<'_, '_> {
    pub fn place(&mut self, expr: &Expr) -> Result<Place> {
        self.module.has_volatile |= expr.ty.is_volatile;
        Ok(match &expr.kind {
            ExprKind::Local(id) => self.local(*id),
            ExprKind::Global(id) => self.global(*id),
            ExprKind::Field(object, offset) => self.place(object)?.plus(*offset),
            ExprKind::Deref(pointer) => {
                Place::Memory(self.address(pointer)?, self.space_of(pointer))
            }
            ExprKind::Previous if let Some(place) = self.assigned.last() => place.clone(),
            _ => {
                let value = self.value(expr)?;
                let kept = self.temporary(value.ty);
                self.out.line(&format!("{} = {};", kept.text, value.text));
                Place::Variable(kept.text, 0, kept.ty)
            }
        })
    }

    /// A pointer that is about to be followed, and so needs no carry into its high word.
    pub fn address(&mut self, pointer: &Expr) -> Result<Value> {
        let ExprKind::Offset { pointer, index, scale } = &pointer.kind else {
            return self.value(pointer);
        };
        let (pointer, bytes) = self.offset(pointer, index, *scale)?;
        Ok(Value::new(call("at", &[pointer.text, bytes]), Ty::Wide))
    }

    fn global(&mut self, id: ir::GlobalId) -> Place {
        let module = &mut *self.module;
        let global = &module.code.program.globals[id];
        let offset = match global.space {
            ir::Space::DynamicShared => 0,
            ir::Space::Shared => *module.shared.entry(id).or_insert_with(|| {
                let offset =
                    module.shared_bytes.next_multiple_of(global.ty.alignment().max(4) as u32);
                module.shared_bytes = offset + global.ty.size().unwrap_or(0) as u32;
                offset
            }),
            _ => {
                return Place::Memory(
                    Value::constant(Pointer::to(Region::Heap, id).0, Ty::Wide),
                    Space::Global,
                );
            }
        };
        Place::Memory(Space::Shared.pointer(offset.into()), Space::Shared)
    }

    /// Where a pointer leads, as far as the source tells.
    pub fn space_of(&self, pointer: &Expr) -> Space {
        match &pointer.kind {
            ExprKind::Offset { pointer, .. } | ExprKind::Retype(pointer) => self.space_of(pointer),
            ExprKind::Local(id) if pointer.ty.arithmetic().is_none() => self.spaces[*id],
            ExprKind::AddressOf(place) => match &place.outermost_object().kind {
                ExprKind::Local(_) => Space::Local,
                ExprKind::Deref(pointer) => self.space_of(pointer),
                ExprKind::Global(id) => match self.module.code.program.globals[*id].space {
                    ir::Space::Shared | ir::Space::DynamicShared => Space::Shared,
                    _ => Space::Global,
                },
                _ => Space::Any,
            },
            _ => Space::Any,
        }
    }

    fn check_size(&self, ty: &Type) -> Result<()> {
        match ty.size() {
            Some(..=MAX_COPIED_BYTES) => Ok(()),
            _ => self.module.refuse(
                "this struct is too large for a shader to copy at once",
                "use a pointer to it",
            ),
        }
    }

    pub fn read(&mut self, place: &Place, ty: &Type) -> Result<Value> {
        if let Some((name, own)) = place.whole(ty) {
            return Ok(Value::new(name, own).retyped(Ty::of(ty)));
        }
        self.check_size(ty)?;
        let (offsets, width) = pieces(ty);
        let parts: Vec<_> = offsets.map(|offset| place.plus(offset).load(width)).collect();
        let words = parts.chunks(4 / width as usize).map(|parts| match parts {
            [only] => only.clone(),
            _ => {
                let shifted = (0..)
                    .zip(parts)
                    .map(|(index, part)| format!("({part} << {}u)", index * 8 * width));
                format!("({})", shifted.collect::<Vec<_>>().join(" | "))
            }
        });
        let value = Value::of_words(words, Ty::of(ty));
        Ok(match ty.scalar().filter(|scalar| Scalar::is_signed(*scalar) && width < 4) {
            Some(_) => {
                Value::new(format!("extractBits({}, 0u, {}u)", value.text, 8 * width), Ty::I32)
            }
            None => value,
        })
    }

    pub fn write(&mut self, place: &Place, ty: &Type, mut value: Value) -> Result<()> {
        if let Some((name, own)) = place.whole(ty) {
            self.out.line(&format!("{name} = {};", bare(&value.to(own))));
            return Ok(());
        }
        self.check_size(ty)?;
        let (mut place, (offsets, width)) = (place.clone(), pieces(ty));
        if ty.size() > Some(width) {
            value = self.keep(value);
            if let Place::Memory(pointer, _) = &mut place {
                *pointer = self.keep(pointer.clone());
            }
        }
        for offset in offsets {
            let word = value.word(offset as usize / 4);
            let bits =
                if offset % 4 == 0 { word } else { format!("{word} >> {}u", offset % 4 * 8) };
            self.out.line(&place.plus(offset).store(width, &bits));
        }
        Ok(())
    }

    /// Gives a new variable its value. A list goes straight into it, however large.
    pub fn initialize(&mut self, place: &Place, ty: &Type, value: &Expr) -> Result<()> {
        let ExprKind::Aggregate(parts) = &value.kind else {
            let value = self.value(value)?;
            return self.write(place, ty, value);
        };
        self.out.line(&match place {
            Place::Variable(name, _, own) => format!("{name} = {own}();"),
            Place::Memory(pointer, _) => {
                format!("clear_local({}, {}u);", pointer.text, Ty::of(ty).words())
            }
        });
        for (offset, part) in parts {
            let value = self.value(part)?;
            self.write(&place.plus(*offset), &part.ty, value)?;
        }
        Ok(())
    }
}
