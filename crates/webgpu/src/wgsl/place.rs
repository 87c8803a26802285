//! Where values are kept, and reading and writing them by words, halves and bytes.

use warpscope_lang::ir::{self, Expr, ExprKind};
use warpscope_lang::types::{Scalar, Type};
use warpscope_sim::memory::{Pointer, Region};

use super::Result;
use super::address::{Address, Space};
use super::call::{Body, identifier};
use super::value::{Ty, Value, bare, call};

/// A larger struct is not copied as a whole.
const MAX_COPIED_BYTES: u64 = 1024;

#[derive(Clone)]
pub enum Place {
    /// A WGSL variable of this type, from a byte offset on.
    Variable(String, u64, Ty),
    Memory(Address),
}

impl Place {
    /// What one of the module's named pointers leads to.
    pub fn named(name: String, space: Space) -> Self {
        Self::Memory(Address::new(Value::fixed(name, Ty::Wide), space))
    }

    fn plus(&self, bytes: u64) -> Self {
        match self.clone() {
            same if bytes == 0 => same,
            Self::Variable(name, offset, ty) => Self::Variable(name, offset + bytes, ty),
            Self::Memory(address) => {
                Self::Memory(address.plus(&Value::constant(1, Ty::I32), bytes as i64))
            }
        }
    }

    /// `width` bytes, as a `u32`.
    fn load(&self, width: u64) -> String {
        let (word, shift) = match self {
            Self::Variable(name, offset, _) => {
                (format!("{name}[{}]", offset / 4), format!("{}u", offset % 4 * 8))
            }
            Self::Memory(Address { base, index, start, space }) => {
                let (name, from) =
                    start.clone().map_or((space.function("read"), base.text.clone()), |start| {
                        ("read_from".into(), start)
                    });
                (call(&name, &[from, index.text.clone()]), format!("bit_of({})", base.text))
            }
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
            (Self::Memory(Address { base, index, space, .. }), 4) => {
                format!(
                    "{}({}, {}, {bits});",
                    space.function("write"),
                    base.text,
                    bare(&index.text)
                )
            }
            (Self::Memory(address), _) => {
                format!(
                    "{}({}, {bits}, {}u);",
                    address.space.function("write_part"),
                    address.pointer("at"),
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
            ExprKind::Deref(pointer) => Place::Memory(self.address(pointer)?),
            ExprKind::Previous if let Some(place) = self.assigned.last() => place.clone(),
            _ => {
                let value = self.value(expr)?;
                let kept = self.temporary(value.ty);
                self.out.line(&format!("{} = {};", kept.text, value.text));
                Place::Variable(kept.text, 0, kept.ty)
            }
        })
    }

    fn global(&mut self, id: ir::GlobalId) -> Place {
        let module = &mut *self.module;
        let global = &module.code.program.globals[id];
        let name = identifier(&global.name, format!("g{id}"));
        let is_shared = matches!(global.space, ir::Space::Shared | ir::Space::DynamicShared);
        if !module.pointers.contains_key(&name) {
            let mut pointer = Pointer::to(
                if is_shared { Region::Shared } else { Region::Heap },
                if is_shared { 0 } else { id },
            );
            if global.space == ir::Space::Shared {
                let offset =
                    module.shared_bytes.next_multiple_of(global.ty.alignment().max(4) as u32);
                (module.shared_bytes, pointer) =
                    (offset + global.ty.size().unwrap_or(0) as u32, pointer.plus(offset.into()));
            }
            module.pointers.insert(name.clone(), pointer);
        }
        Place::named(name, if is_shared { Space::Shared } else { Space::Global })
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
            if let Place::Memory(address) = &mut place {
                self.keep_address(address);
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
            Place::Memory(address) => {
                format!("clear_local({}, {}u);", address.pointer("at"), Ty::of(ty).words())
            }
        });
        for (offset, part) in parts {
            let value = self.value(part)?;
            self.write(&place.plus(*offset), &part.ty, value)?;
        }
        Ok(())
    }
}
