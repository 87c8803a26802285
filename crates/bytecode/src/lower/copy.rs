//! Moving whole values between registers and memory, in as few accesses as hardware would use.

use warpscope_lang::ir::{Expr, ExprKind};
use warpscope_lang::ops::Op;
use warpscope_lang::types::Type;

use super::Lowering;
use super::place::{Location, Place, member};
use crate::shape::{self, Leaf};
use crate::{Access, Comparison, Instruction, Pc, Reg};

const WIDEST_ACCESS: u64 = 16;
/// Longer copies become a loop.
const MAX_UNROLLED: u64 = 16;

/// One access of a value that lives in registers.
struct Piece {
    offset: u64,
    row: u32,
    access: Access,
}

/// How to move a value. `None` for narrow members that share one access, such as a `uchar4`'s.
fn pieces(ty: &Type, leaves: &[Leaf]) -> Option<Vec<Piece>> {
    let (size, is_copy) = (ty.size().unwrap_or(0), ty.scalar().is_none());
    let has_padding = leaves.iter().map(|leaf| leaf.scalar.size()).sum::<u64>() != size;
    let is_narrow = leaves.iter().any(|leaf| leaf.scalar.size() < 4);
    let piece = |offset, row, width: u64, sign_extends| Piece {
        offset,
        row,
        access: Access { width: width as u8, sign_extends, is_copy, ..Access::default() },
    };
    if !has_padding && !is_narrow {
        let width = ty.alignment().min(WIDEST_ACCESS);
        return Some(
            (0..size)
                .step_by(width as usize)
                .map(|offset| piece(offset, offset as u32 / 4, width, false))
                .collect(),
        );
    }
    let is_packed = is_copy
        && !has_padding
        && size == ty.alignment()
        && (size <= 8 || size == WIDEST_ACCESS && are_narrow_floats(leaves))
        && leaves.iter().all(|leaf| leaf.scalar.size() < 4);
    (!is_packed).then(|| {
        leaves
            .iter()
            .map(|leaf| piece(leaf.offset, leaf.row, leaf.scalar.size(), leaf.scalar.is_signed()))
            .collect()
    })
}

/// Whether a value is made of pairs such as `half2`, which hardware keeps in one register.
fn are_narrow_floats(leaves: &[Leaf]) -> bool {
    leaves.len().is_multiple_of(2) && leaves.iter().all(|leaf| leaf.scalar.is_narrow_float())
}

fn copy_access(width: u64) -> Access {
    Access { width: width as u8, is_copy: true, ..Access::default() }
}

impl Lowering<'_, '_> {
    /// `from`, or a copy of it if a destination is wanted.
    pub(super) fn moved(&mut self, from: Reg, rows: u32, is_scalar: bool, dst: Option<Reg>) -> Reg {
        let Some(dst) = dst.filter(|&dst| dst != from) else { return from };
        if is_scalar && rows == 2 {
            self.compute(Op::Move64, dst, [from]);
        } else {
            for row in 0..rows {
                self.compute(Op::Move32, dst.plus(row), [from.plus(row)]);
            }
        }
        dst
    }

    pub(super) fn split_halves(&mut self, word: Reg, pair: Reg) {
        self.compute(Op::LowHalf, pair, [word]);
        self.compute(Op::HighHalf, pair.plus(1), [word]);
    }

    pub(super) fn moved_value(&mut self, from: Reg, ty: &Type, dst: Option<Reg>) -> Reg {
        self.moved(from, shape::rows(ty), ty.scalar().is_some(), dst)
    }

    pub(super) fn read(&mut self, place: &Place, ty: &Type, dst: Option<Reg>) -> Reg {
        let address = match place {
            Place::Registers(first) => return self.moved_value(*first, ty, dst),
            Place::Memory(address) => address,
        };
        let Some(leaves) = shape::leaves(ty) else { return self.pointer(address, dst) };
        let pieces = pieces(ty, &leaves);
        self.origin.scalar = ty.arithmetic();
        // Several loads must not overwrite the pointer that they use, as in `node = *node.next`.
        let first =
            self.destination(dst.filter(|_| pieces.as_ref().is_none_or(|it| it.len() == 1)), ty);
        match pieces {
            Some(pieces) => pieces.iter().for_each(|piece| {
                self.load(&address.plus(piece.offset), piece.access, first.plus(piece.row))
            }),
            None if are_narrow_floats(&leaves) => {
                let words = self.temporary(4);
                self.load(address, copy_access(ty.alignment()), words);
                for word in 0..leaves.len() as u32 / 2 {
                    self.split_halves(words.plus(word), first.plus(2 * word));
                }
            }
            None => {
                let packed = self.temporary(2);
                self.load(address, copy_access(ty.alignment()), packed);
                for leaf in leaves {
                    let (dst, start, bits) =
                        (first.plus(leaf.row), leaf.offset % 4 * 8, leaf.scalar.size() * 8);
                    let (up, down) = (self.constant(32 - start - bits), self.constant(32 - bits));
                    self.compute(Op::Shl32, dst, [packed.plus(leaf.offset as u32 / 4), up]);
                    let shift = if leaf.scalar.is_signed() { Op::ShrI32 } else { Op::ShrU32 };
                    self.compute(shift, dst, [dst, down]);
                }
            }
        }
        self.moved_value(first, ty, dst)
    }

    pub(super) fn write(&mut self, place: &Place, ty: &Type, value: Reg) {
        let address = match place {
            Place::Registers(first) => {
                self.moved_value(value, ty, Some(*first));
                return;
            }
            Place::Memory(address) => address,
        };
        let Some(leaves) = shape::leaves(ty) else { return self.fill(address, ty, Some(value)) };
        self.origin.scalar = ty.arithmetic();
        if let Some(pieces) = pieces(ty, &leaves) {
            return pieces.iter().for_each(|piece| {
                self.store(&address.plus(piece.offset), piece.access, value.plus(piece.row))
            });
        }
        if are_narrow_floats(&leaves) {
            let words = self.temporary(4);
            for word in 0..leaves.len() as u32 / 2 {
                let low = value.plus(2 * word);
                self.compute(Op::JoinHalves, words.plus(word), [low, low.plus(1)]);
            }
            return self.store(address, copy_access(ty.alignment()), words);
        }
        let (packed, part) = (self.temporary(2), self.temporary(1));
        for leaf in leaves {
            let word = packed.plus(leaf.offset as u32 / 4);
            let (mask, weight) = (
                self.constant((1 << (leaf.scalar.size() * 8)) - 1),
                self.constant(1 << (leaf.offset % 4 * 8)),
            );
            self.compute(Op::And32, part, [value.plus(leaf.row), mask]);
            self.compute(
                Op::MulAdd32,
                word,
                [part, weight, if leaf.offset % 4 == 0 { Reg::ZERO } else { word }],
            );
        }
        self.store(address, copy_access(ty.alignment()), packed);
    }

    /// Fills an object in memory from the one that `from` points to, or else with zeros.
    fn fill(&mut self, to: &Location, ty: &Type, from: Option<Reg>) {
        let (size, width) = (
            ty.size().unwrap_or(0),
            ty.alignment().min(if from.is_some() { WIDEST_ACCESS } else { 8 }),
        );
        let carried = if from.is_some() { self.temporary(4) } else { Reg::ZERO };
        let copy_piece = |it: &mut Self, to: &Location, from: Option<Location>| {
            from.iter().for_each(|from| it.load(from, copy_access(width), carried));
            it.store(to, copy_access(width), carried);
        };
        if size / width <= MAX_UNROLLED {
            for offset in (0..size).step_by(width as usize) {
                copy_piece(
                    self,
                    &to.plus(offset),
                    from.map(|from| Location::at(from).plus(offset)),
                );
            }
            return;
        }
        let (to, done, top) = (self.pointer(to, None), self.temporary(1), self.label());
        self.moved(Reg::ZERO, 1, true, Some(done));
        self.bind(top);
        copy_piece(
            self,
            &Location::indexed(to, done),
            from.map(|from| Location::indexed(from, done)),
        );
        let (width, size) = (self.constant(width), self.constant(size));
        self.compute(Op::Add32, done, [done, width]);
        let comparison = Comparison::Below;
        self.emit(Instruction::Branch { comparison, left: done, right: size, target: top.0 as Pc });
    }

    /// Computes `value` into a place that it does not itself read.
    pub(super) fn initialize(&mut self, place: &Place, value: &Expr) {
        let free = self.free;
        match (&value.kind, place) {
            (ExprKind::Aggregate(parts), _)
                if matches!(place, Place::Registers(_)) || !shape::in_registers(&value.ty) =>
            {
                let covered: u64 = parts.iter().filter_map(|(_, part)| part.ty.size()).sum();
                match place {
                    _ if Some(covered) == value.ty.size() => {}
                    Place::Registers(first) => (0..shape::rows(&value.ty))
                        .for_each(|row| _ = self.moved(Reg::ZERO, 1, true, Some(first.plus(row)))),
                    Place::Memory(address) => self.fill(address, &value.ty, None),
                }
                parts.iter().for_each(|(offset, part)| {
                    self.initialize(&member(place, &value.ty, *offset), part)
                });
            }
            (_, Place::Registers(first)) => _ = self.value(value, Some(*first)),
            (_, Place::Memory(_)) => {
                let register = self.value(value, None);
                self.write(place, &value.ty, register);
            }
        }
        self.free = free;
    }
}
