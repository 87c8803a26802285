//! Undefined values in registers. They travel through copies and arithmetic with their origin,
//! and matter only when they decide something or become visible.

use warpscope_lang::ops::Op;
use warpscope_lang::types::Type;

use super::{Registers, lanes_where};
use crate::code::{Instr, Opcode, Pc, Reg, shape};

/// The lanes of one register that hold no defined value, and the instruction where that began.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub lanes: u32,
    pub origin: Pc,
}

impl Mark {
    pub fn within(self, lanes: u32) -> Self {
        Self { lanes: self.lanes & lanes, ..self }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            lanes: self.lanes | other.lanes,
            origin: if self.lanes == 0 { other.origin } else { self.origin },
        }
    }

    pub fn found(self) -> Option<Self> {
        Some(self).filter(|mark| mark.lanes != 0)
    }
}

/// How an undefined value came to matter.
#[derive(Clone, Copy, Debug)]
pub enum Use {
    Branch,
    Address,
    Store,
    Argument,
}

#[derive(Clone, Default)]
pub struct Marks {
    marks: Vec<Mark>,
    /// Registers with any mark. While it is zero, instructions skip all of this.
    count: u32,
}

impl Marks {
    #[inline(always)]
    pub fn any(&self) -> bool {
        self.count != 0
    }

    #[inline(always)]
    pub fn get(&self, base: u32, register: Reg) -> Mark {
        self.marks.get((base + register.0) as usize).copied().unwrap_or_default()
    }

    /// Whether an instruction reads or overwrites a marked register.
    #[inline(always)]
    pub fn touch(&self, instr: &Instr, base: u32) -> bool {
        let lanes = |register| self.get(base, register).lanes;
        let is_vector = instr.rows > 2 || instr.access.width > 8;
        let high = lanes(instr.dst.plus(1))
            | if instr.access.width == 8 { lanes(instr.c.plus(1)) } else { 0 };
        lanes(instr.a) | lanes(instr.b) | lanes(instr.c) | lanes(instr.dst) | high != 0 || is_vector
    }

    /// Replaces the marks of the `written` lanes of a row.
    pub fn set(&mut self, row: u32, written: u32, mark: Mark) {
        if row as usize >= self.marks.len() {
            if mark.lanes == 0 {
                return;
            }
            self.marks.resize(row as usize + 1, Mark::default());
        }
        let slot = &mut self.marks[row as usize];
        let updated = mark.within(written).or(slot.within(!written));
        self.count = self.count + u32::from(updated.lanes != 0) - u32::from(slot.lanes != 0);
        *slot = updated;
    }

    #[inline]
    pub fn clear(&mut self, first: u32, rows: u32, lanes: u32) {
        if self.any() {
            (first..first + rows).for_each(|row| self.set(row, lanes, Mark::default()));
        }
    }

    /// The first undefined scalar among the arguments of a library call or a launch.
    pub fn in_arguments(
        &self,
        instr: &Instr,
        parameters: &[Type],
        base: u32,
        mask: u32,
    ) -> Option<Mark> {
        let mut scalars = shape::consecutive(instr.b, parameters)
            .filter(|(_, ty)| self.any() && ty.scalar().is_some());
        scalars.find_map(|(register, _)| self.get(base, register).within(mask).found())
    }

    /// Carries marks through an instruction that is about to run, and gives any that it uses.
    pub fn follow<const N: usize>(
        &mut self,
        instr: &Instr,
        registers: &Registers<N>,
        base: u32,
        mask: u32,
    ) -> Option<(Use, Mark)> {
        let [a, b, c] =
            [instr.a, instr.b, instr.c].map(|register| self.get(base, register).within(mask));
        let none = Mark::default();
        let (result, used) = match instr.opcode {
            Opcode::Alu(Op::Select32 | Op::Select64) => {
                let test = registers.row(instr.a);
                let chosen = lanes_where::<N>(|lane| test[lane] != 0);
                (a.or(b.within(chosen)).or(c.within(!chosen)), None)
            }
            Opcode::Alu(_) | Opcode::Divide(_) | Opcode::Math(_) | Opcode::Offset => {
                (a.or(b).or(c), None)
            }
            Opcode::Load | Opcode::Store => (none, Some((Use::Address, a.or(b)))),
            Opcode::Atomic(_) if a.lanes == 0 => (none, Some((Use::Store, b.or(c)))),
            Opcode::Atomic(_) | Opcode::Call => (none, Some((Use::Address, a))),
            // A collective may have to wait, and moves its marks between lanes itself.
            Opcode::Collective => return Some((Use::Branch, a.found()?)),
            Opcode::Switch | Opcode::Arrive => (none, Some((Use::Branch, a))),
            _ if instr.is_branch() => (none, Some((Use::Branch, a.or(b)))),
            _ => (none, None),
        };
        (0..instr.rows.into()).for_each(|row| self.set(base + instr.dst.0 + row, mask, result));
        used.filter(|(_, mark)| mark.lanes != 0)
    }
}
