//! Moving whole values between registers and memory, in as few accesses as hardware would use.

use warpscope_lang::ir::{Expr, ExprKind};
use warpscope_lang::ops::Op;
use warpscope_lang::types::Type;

use super::Lowering;
use super::place::{MemoryPlace, ValuePlace, member};
use crate::shape::{self, ScalarLeaf};
use crate::{AccessMode, Comparison, Instruction, Reg};

/// The most bytes that one load or store moves.
const WIDEST_ACCESS: u64 = 16;
/// The constant zero is only this many bytes wide.
const WIDEST_ZEROS: u64 = 8;
/// Longer copies become a loop.
const MAX_UNROLLED: u64 = 16;

/// One access of a value that lives in registers.
struct CopyPiece {
    offset: u64,
    row: u32,
    access: AccessMode,
}

/// How to move a value. `None` for narrow members that share one access, such as a `uchar4`'s.
fn pieces(ty: &Type, leaves: &[ScalarLeaf]) -> Option<Vec<CopyPiece>> {
    let size = ty.size().unwrap_or(0);
    let is_copy = ty.scalar().is_none();
    let has_padding = leaves.iter().map(|leaf| leaf.scalar.size()).sum::<u64>() != size;
    let is_narrow = leaves.iter().any(|leaf| leaf.scalar.size() < 4);
    let piece = |offset, row, width: u64, sign_extends| CopyPiece {
        offset,
        row,
        access: AccessMode { width: width as u8, sign_extends, is_copy, ..AccessMode::default() },
    };

    if !has_padding && !is_narrow {
        let width = ty.alignment().min(WIDEST_ACCESS);
        let offsets = (0..size).step_by(width as usize);
        return Some(
            offsets.map(|offset| piece(offset, offset as u32 / 4, width, false)).collect(),
        );
    }

    let fits_one_access = size <= 8 || size == WIDEST_ACCESS && are_narrow_floats(leaves);
    let is_packed = is_copy
        && !has_padding
        && size == ty.alignment()
        && fits_one_access
        && leaves.iter().all(|leaf| leaf.scalar.size() < 4);
    if is_packed {
        return None;
    }
    let of_leaf = |leaf: &ScalarLeaf| {
        piece(leaf.offset, leaf.row, leaf.scalar.size(), leaf.scalar.is_signed())
    };
    Some(leaves.iter().map(of_leaf).collect())
}

/// Whether a value is made of pairs such as `half2`, which hardware keeps in one register.
fn are_narrow_floats(leaves: &[ScalarLeaf]) -> bool {
    leaves.len().is_multiple_of(2) && leaves.iter().all(|leaf| leaf.scalar.is_narrow_float())
}

fn copy_access(width: u64) -> AccessMode {
    AccessMode { width: width as u8, is_copy: true, ..AccessMode::default() }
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

    pub(super) fn read(&mut self, place: &ValuePlace, ty: &Type, dst: Option<Reg>) -> Reg {
        let address = match place {
            ValuePlace::Registers(first) => return self.moved_value(*first, ty, dst),
            ValuePlace::Memory(address) => address,
        };
        let Some(leaves) = shape::leaves(ty) else { return self.pointer(address, dst) };
        let pieces = pieces(ty, &leaves);
        self.origin.scalar = ty.arithmetic();

        // Several loads must not overwrite the pointer that they use, as in `node = *node.next`.
        let is_one_load = pieces.as_ref().is_none_or(|pieces| pieces.len() == 1);
        let first = self.destination(dst.filter(|_| is_one_load), ty);
        match pieces {
            Some(pieces) => {
                for piece in pieces {
                    self.load(&address.plus(piece.offset), piece.access, first.plus(piece.row));
                }
            }
            None => self.read_packed(address, ty, &leaves, first),
        }
        self.moved_value(first, ty, dst)
    }

    /// Loads narrow members in one access, and gives each its own register from `first` on.
    fn read_packed(&mut self, address: &MemoryPlace, ty: &Type, leaves: &[ScalarLeaf], first: Reg) {
        if are_narrow_floats(leaves) {
            let words = self.temporary(4);
            self.load(address, copy_access(ty.alignment()), words);
            for word in 0..leaves.len() as u32 / 2 {
                self.split_halves(words.plus(word), first.plus(2 * word));
            }
            return;
        }

        let packed = self.temporary(2);
        self.load(address, copy_access(ty.alignment()), packed);
        for leaf in leaves {
            // A member is shifted to the top of its word and back, which extends its sign.
            let start = leaf.offset % 4 * 8;
            let bits = leaf.scalar.size() * 8;
            let up = self.constant(32 - start - bits);
            let down = self.constant(32 - bits);
            let member = first.plus(leaf.row);
            self.compute(Op::Shl32, member, [packed.plus(leaf.offset as u32 / 4), up]);
            let shift = if leaf.scalar.is_signed() { Op::ShrI32 } else { Op::ShrU32 };
            self.compute(shift, member, [member, down]);
        }
    }

    pub(super) fn write(&mut self, place: &ValuePlace, ty: &Type, value: Reg) {
        let address = match place {
            ValuePlace::Registers(first) => {
                self.moved_value(value, ty, Some(*first));
                return;
            }
            ValuePlace::Memory(address) => address,
        };
        let Some(leaves) = shape::leaves(ty) else { return self.fill(address, ty, Some(value)) };
        self.origin.scalar = ty.arithmetic();
        let Some(pieces) = pieces(ty, &leaves) else {
            return self.write_packed(address, ty, &leaves, value);
        };
        for piece in pieces {
            self.store(&address.plus(piece.offset), piece.access, value.plus(piece.row));
        }
    }

    /// Joins narrow members, which each have a register from `value` on, and stores them at once.
    fn write_packed(
        &mut self,
        address: &MemoryPlace,
        ty: &Type,
        leaves: &[ScalarLeaf],
        value: Reg,
    ) {
        if are_narrow_floats(leaves) {
            let words = self.temporary(4);
            for word in 0..leaves.len() as u32 / 2 {
                let low = value.plus(2 * word);
                self.compute(Op::JoinHalves, words.plus(word), [low, low.plus(1)]);
            }
            return self.store(address, copy_access(ty.alignment()), words);
        }

        let packed = self.temporary(2);
        let part = self.temporary(1);
        for leaf in leaves {
            let word = packed.plus(leaf.offset as u32 / 4);
            let mask = self.constant((1 << (leaf.scalar.size() * 8)) - 1);
            let weight = self.constant(1 << (leaf.offset % 4 * 8));
            let so_far = if leaf.offset % 4 == 0 { Reg::ZERO } else { word };
            self.compute(Op::And32, part, [value.plus(leaf.row), mask]);
            self.compute(Op::MulAdd32, word, [part, weight, so_far]);
        }
        self.store(address, copy_access(ty.alignment()), packed);
    }

    /// Fills an object in memory from the one that `from` points to, or else with zeros.
    fn fill(&mut self, to: &MemoryPlace, ty: &Type, from: Option<Reg>) {
        let size = ty.size().unwrap_or(0);
        let widest = if from.is_some() { WIDEST_ACCESS } else { WIDEST_ZEROS };
        let width = ty.alignment().min(widest);
        let carried = if from.is_some() { self.temporary(4) } else { Reg::ZERO };
        let copy_piece = |lowering: &mut Self, to: &MemoryPlace, from: Option<MemoryPlace>| {
            if let Some(from) = from {
                lowering.load(&from, copy_access(width), carried);
            }
            lowering.store(to, copy_access(width), carried);
        };

        if size / width <= MAX_UNROLLED {
            for offset in (0..size).step_by(width as usize) {
                let source = from.map(|from| MemoryPlace::at(from).plus(offset));
                copy_piece(self, &to.plus(offset), source);
            }
            return;
        }

        let to = self.pointer(to, None);
        let done = self.temporary(1);
        let top = self.label();
        self.moved(Reg::ZERO, 1, true, Some(done));
        self.bind(top);
        let source = from.map(|from| MemoryPlace::indexed(from, done));
        copy_piece(self, &MemoryPlace::indexed(to, done), source);
        let width = self.constant(width);
        let size = self.constant(size);
        self.compute(Op::Add32, done, [done, width]);
        let comparison = Comparison::Below;
        self.emit(Instruction::Branch { comparison, left: done, right: size, target: top.0 });
    }

    fn clear(&mut self, place: &ValuePlace, ty: &Type) {
        match place {
            ValuePlace::Registers(first) => {
                for row in 0..shape::rows(ty) {
                    self.moved(Reg::ZERO, 1, true, Some(first.plus(row)));
                }
            }
            ValuePlace::Memory(address) => self.fill(address, ty, None),
        }
    }

    /// Computes `value` into a place that it does not itself read.
    pub(super) fn initialize(&mut self, place: &ValuePlace, value: &Expr) {
        let free = self.free;
        // A small struct that goes to memory is built in registers, and stored whole.
        let is_built_in_place =
            || matches!(place, ValuePlace::Registers(_)) || !shape::in_registers(&value.ty);
        if let ExprKind::Aggregate(parts) = &value.kind
            && is_built_in_place()
        {
            let covered: u64 = parts.iter().filter_map(|(_, part)| part.ty.size()).sum();
            if Some(covered) != value.ty.size() {
                self.clear(place, &value.ty);
            }
            for (offset, part) in parts {
                self.initialize(&member(place, &value.ty, *offset), part);
            }
        } else if let ValuePlace::Registers(first) = place {
            self.value(value, Some(*first));
        } else {
            let register = self.value(value, None);
            self.write(place, &value.ty, register);
        }
        self.free = free;
    }
}
