//! Where values are kept, and reading and writing them by words, halves and bytes.

use warpscope_lang::ir::{self, Expr, ExprKind};
use warpscope_lang::types::{Scalar, Type};
use warpscope_sim::memory::{Pointer, PointerRegion};

use super::Result;
use super::address::{AddressSpace, WordAddress};
use super::call::{FunctionTranslator, identifier};
use super::value::{ShaderValue, WgslType, bare, call};

/// A larger struct is not copied as a whole.
const MAX_COPIED_BYTES: u64 = 1024;

/// Where a shader keeps a value.
#[derive(Clone)]
pub enum ShaderPlace {
    /// A WGSL variable of this type, from a byte offset on.
    Variable {
        name: String,
        offset: u64,
        ty: WgslType,
    },
    Memory(WordAddress),
}

impl ShaderPlace {
    pub fn variable(name: String, ty: WgslType) -> Self {
        Self::Variable { name, offset: 0, ty }
    }

    /// What one of the module's named pointers leads to.
    pub fn named(name: String, space: AddressSpace) -> Self {
        Self::Memory(WordAddress::new(ShaderValue::fixed(name, WgslType::Wide), space))
    }

    fn plus(&self, bytes: u64) -> Self {
        match self.clone() {
            same if bytes == 0 => same,
            Self::Variable { name, offset, ty } => {
                Self::Variable { name, offset: offset + bytes, ty }
            }
            Self::Memory(address) => {
                Self::Memory(address.plus(&ShaderValue::constant(1, WgslType::I32), bytes as i64))
            }
        }
    }

    /// An expression that reads `width` bytes as a `u32`.
    fn load(&self, width: u64) -> String {
        let (word, shift) = match self {
            Self::Variable { name, offset, .. } => {
                (format!("{name}[{}]", offset / 4), format!("{}u", offset % 4 * 8))
            }
            Self::Memory(WordAddress { base, index, start, space }) => {
                let word = match start {
                    Some(start) => call("read_from", &[start.clone(), index.text.clone()]),
                    None => call(&space.function("read"), &[base.text.clone(), index.text.clone()]),
                };
                (word, format!("bit_of({})", base.text))
            }
        };
        if width == 4 { word } else { format!("extractBits({word}, {shift}, {}u)", 8 * width) }
    }

    /// A statement that writes the low `width` bytes of `bits`.
    fn store(&self, width: u64, bits: &str) -> String {
        let bits = bare(bits);
        match (self, width) {
            (Self::Variable { name, offset, .. }, 4) => format!("{name}[{}] = {bits};", offset / 4),
            (Self::Variable { name, offset, .. }, _) => {
                let word = format!("{name}[{}]", offset / 4);
                format!("{word} = insertBits({word}, {bits}, {}u, {}u);", offset % 4 * 8, 8 * width)
            }
            (Self::Memory(WordAddress { base, index, space, .. }), 4) => {
                let write = space.function("write");
                format!("{write}({}, {}, {bits});", base.text, bare(&index.text))
            }
            (Self::Memory(address), _) => {
                let write = address.space.function("write_part");
                format!("{write}({}, {bits}, {}u);", address.pointer("at"), 8 * width)
            }
        }
    }

    /// The variable, if it holds exactly one value of this type.
    fn whole(&self, ty: &Type) -> Option<(&str, WgslType)> {
        let Self::Variable { name, offset: 0, ty: own } = self else { return None };
        let is_scalar = !matches!(own, WgslType::Words(_));
        let is_whole = is_scalar || *own == WgslType::of(ty) && ty.alignment() >= 4;
        is_whole.then_some((name, *own))
    }
}

/// The offsets at which a type is moved, and how many bytes at each.
fn pieces(ty: &Type) -> (impl Iterator<Item = u64>, u64) {
    let width = ty.alignment().min(4);
    ((0..ty.size().unwrap_or(0)).step_by(width as usize), width)
}

impl FunctionTranslator<'_, '_> {
    pub fn place(&mut self, expr: &Expr) -> Result<ShaderPlace> {
        self.module.has_volatile |= expr.ty.is_volatile;
        Ok(match &expr.kind {
            ExprKind::Local(id) => self.local(*id),
            ExprKind::Global(id) => self.global(*id),
            ExprKind::Field(object, offset) => self.place(object)?.plus(*offset),
            ExprKind::Deref(pointer) => ShaderPlace::Memory(self.address(pointer)?),
            ExprKind::Previous if let Some(place) = self.assigned.last() => place.clone(),
            _ => {
                let value = self.value(expr)?;
                let kept = self.temporary(value.ty);
                self.out.line(&format!("{} = {};", kept.text, value.text));
                ShaderPlace::variable(kept.text, kept.ty)
            }
        })
    }

    fn global(&mut self, id: ir::GlobalId) -> ShaderPlace {
        let module = &mut *self.module;
        let global = &module.code.program.globals[id];
        let name = identifier(&global.name, format!("g{}", id.index()));
        let is_shared =
            matches!(global.space, ir::GlobalSpace::Shared | ir::GlobalSpace::DynamicShared);
        if !module.pointers.contains_key(&name) {
            let mut pointer = if is_shared {
                Pointer::to(PointerRegion::Shared, 0)
            } else {
                Pointer::to_global(id)
            };
            if global.space == ir::GlobalSpace::Shared {
                let offset =
                    module.shared_bytes.next_multiple_of(global.ty.alignment().max(4) as u32);
                module.shared_bytes = offset + global.ty.size().unwrap_or(0) as u32;
                pointer = pointer.plus(offset.into());
            }
            module.pointers.insert(name.clone(), pointer);
        }
        ShaderPlace::named(
            name,
            if is_shared { AddressSpace::Shared } else { AddressSpace::Global },
        )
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

    pub fn read(&mut self, place: &ShaderPlace, ty: &Type) -> Result<ShaderValue> {
        if let Some((name, own)) = place.whole(ty) {
            return Ok(ShaderValue::new(name, own).retyped(WgslType::of(ty)));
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
        let value = ShaderValue::of_words(words, WgslType::of(ty));

        if width < 4 && ty.scalar().is_some_and(Scalar::is_signed) {
            let extended = format!("extractBits({}, 0u, {}u)", value.text, 8 * width);
            return Ok(ShaderValue::new(extended, WgslType::I32));
        }
        Ok(value)
    }

    pub fn write(&mut self, place: &ShaderPlace, ty: &Type, mut value: ShaderValue) -> Result<()> {
        if let Some((name, own)) = place.whole(ty) {
            self.out.line(&format!("{name} = {};", bare(&value.to(own))));
            return Ok(());
        }
        self.check_size(ty)?;

        let mut place = place.clone();
        let (offsets, width) = pieces(ty);
        if ty.size() > Some(width) {
            value = self.keep(value);
            if let ShaderPlace::Memory(address) = &mut place {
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
    pub fn initialize(&mut self, place: &ShaderPlace, ty: &Type, value: &Expr) -> Result<()> {
        let ExprKind::Aggregate(parts) = &value.kind else {
            let value = self.value(value)?;
            return self.write(place, ty, value);
        };
        self.out.line(&match place {
            ShaderPlace::Variable { name, ty: own, .. } => format!("{name} = {own}();"),
            ShaderPlace::Memory(address) => {
                format!("clear_local({}, {}u);", address.pointer("at"), WgslType::of(ty).words())
            }
        });
        for (offset, part) in parts {
            let value = self.value(part)?;
            self.write(&place.plus(*offset), &part.ty, value)?;
        }
        Ok(())
    }
}
