//! Which values live in registers, and how they are spread over them.

use warpscope_lang::types::{Scalar, Type};

use super::Reg;

/// Larger structs live in memory, as do all arrays, unions and bit-fields.
const MAX_LEAVES: usize = 16;

/// One scalar of a value.
#[derive(Clone, Copy, Debug)]
pub struct ScalarLeaf {
    pub offset: u64,
    pub scalar: Scalar,
    /// The scalar's first register, counted from the value's first.
    pub row: u32,
}

pub fn scalar_rows(scalar: Scalar) -> u32 {
    scalar.size().div_ceil(4) as u32
}

/// The scalars of a value that fits in registers.
pub fn leaves(ty: &Type) -> Option<Vec<ScalarLeaf>> {
    let mut leaves = Vec::new();
    collect(ty, 0, &mut leaves)?;
    Some(leaves)
}

fn collect(ty: &Type, offset: u64, leaves: &mut Vec<ScalarLeaf>) -> Option<()> {
    let Some(scalar) = ty.scalar() else {
        let layout = ty.layout()?;
        for field in &layout.fields {
            if field.bits.is_some() {
                return None;
            }
            collect(&field.ty, offset + field.offset, leaves)?;
        }
        return Some(());
    };

    let last = leaves.last();
    let overlaps = last.is_some_and(|last| offset < last.offset + last.scalar.size());
    let row = last.map_or(0, |last| last.row + scalar_rows(last.scalar));
    leaves.push(ScalarLeaf { offset, scalar, row });
    (!overlaps && leaves.len() <= MAX_LEAVES).then_some(())
}

pub fn in_registers(ty: &Type) -> bool {
    ty.scalar().is_some() || leaves(ty).is_some()
}

/// The registers that a value takes. One that lives in memory is represented by its address.
pub fn rows(ty: &Type) -> u32 {
    match ty.scalar() {
        Some(scalar) => scalar_rows(scalar),
        None if ty.is_void() => 0,
        None => {
            leaves(ty).map_or(2, |leaves| leaves.iter().map(|leaf| scalar_rows(leaf.scalar)).sum())
        }
    }
}

/// The first register of each of several values that follow one another.
pub fn consecutive(first: Reg, types: &[Type]) -> impl Iterator<Item = (Reg, &Type)> {
    let mut next = first;
    types.iter().map(move |ty| {
        let own = next;
        next = own.plus(rows(ty));
        (own, ty)
    })
}

/// The register of the member at `offset`, counted from the value's first.
pub fn row_at(ty: &Type, offset: u64) -> u32 {
    let leaves = leaves(ty).unwrap_or_default();
    leaves.iter().find(|leaf| leaf.offset >= offset).map_or(0, |leaf| leaf.row)
}
