//! Undefined values in registers. They travel through copies and arithmetic with their origin,
//! and matter only when they decide something or become visible.

use std::ops::Range;

use warpscope_lang::ops::Op;
use warpscope_lang::types::Type;

use super::{Registers, lanes_where};
use crate::code::{Code, Instruction, OperandRole, Pc, Reg, RegisterFilter, RegisterRows, shape};

/// The lanes of one register that hold no defined value, and the instruction where that began.
#[derive(Clone, Copy, Debug, Default)]
pub struct UndefinedMark {
    pub lanes: u32,
    pub origin: Pc,
}

impl UndefinedMark {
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
pub enum UndefinedUse {
    Branch,
    Address,
    Store,
    Argument,
}

/// Which lanes of which registers hold no defined value.
#[derive(Clone, Default)]
pub struct UndefinedMarks {
    marks: Vec<UndefinedMark>,
    /// The registers with any mark. Instructions that name none of them skip all of this.
    marked: RegisterFilter,
    /// How many marked registers share each bit of `marked`. Empty until there is a mark.
    counts: Vec<u32>,
}

impl UndefinedMarks {
    #[inline(always)]
    pub fn any(&self) -> bool {
        !self.marked.is_empty()
    }

    #[inline(always)]
    pub fn get(&self, base: u32, register: Reg) -> UndefinedMark {
        self.marks.get((base + register.0) as usize).copied().unwrap_or_default()
    }

    /// Whether an instruction reads or overwrites a register that is marked in a lane of `mask`.
    #[inline(always)]
    pub fn touch(&self, code: &Code, pc: Pc, base: u32, mask: u32) -> bool {
        self.marked.may_meet(code.operand_filters[pc as usize], base)
            && self.lanes_in_operands(code.instruction(pc), base) & mask != 0
    }

    /// The first of some instructions that touches a mark, or else their end.
    #[inline(never)]
    pub fn first_touching(&self, code: &Code, stretch: Range<Pc>, base: u32, mask: u32) -> Pc {
        stretch.clone().find(|&pc| self.touch(code, pc, base, mask)).unwrap_or(stretch.end)
    }

    #[inline(never)]
    fn lanes_in_operands(&self, instruction: &Instruction, base: u32) -> u32 {
        let mut marked = 0;
        instruction.for_each_operand(|_, rows| {
            for register in rows.iter() {
                marked |= self.get(base, register).lanes;
            }
        });
        marked
    }

    /// Replaces the marks of the `written` lanes of a row.
    pub fn set(&mut self, row: u32, written: u32, mark: UndefinedMark) {
        if row as usize >= self.marks.len() {
            if mark.lanes == 0 {
                return;
            }
            self.marks.resize(row as usize + 1, UndefinedMark::default());
            self.counts.resize(RegisterFilter::PERIOD as usize, 0);
        }
        let slot = &mut self.marks[row as usize];
        let updated = mark.within(written).or(slot.within(!written));
        let count = &mut self.counts[(row % RegisterFilter::PERIOD) as usize];
        *count = *count + u32::from(updated.lanes != 0) - u32::from(slot.lanes != 0);
        *slot = updated;
        self.marked.set(row, *count != 0);
    }

    #[inline]
    pub fn clear(&mut self, first: u32, rows: u32, lanes: u32) {
        if self.any() {
            for row in first..first + rows {
                self.set(row, lanes, UndefinedMark::default());
            }
        }
    }

    /// A number is undefined as a whole if any of its rows is.
    pub fn spread(&mut self, number: RegisterRows, base: u32, lanes: u32) {
        let marks = number.iter().map(|register| self.get(base, register).within(lanes));
        let mark = marks.fold(UndefinedMark::default(), UndefinedMark::or);
        for register in number.iter() {
            self.set(base + register.0, mark.lanes, mark);
        }
    }

    #[inline]
    pub fn clear_all(&mut self) {
        self.marks.clear();
        self.counts.clear();
        self.marked = RegisterFilter::default();
    }

    /// The first undefined scalar among the arguments of a library call or a launch.
    pub fn in_arguments(
        &self,
        first: Reg,
        parameters: &[Type],
        base: u32,
        mask: u32,
    ) -> Option<UndefinedMark> {
        let mut scalars = shape::consecutive(first, parameters)
            .filter(|(_, ty)| self.any() && ty.scalar().is_some());
        scalars.find_map(|(register, _)| self.get(base, register).within(mask).found())
    }

    /// Carries marks through an instruction that is about to run, and gives any that it uses.
    pub fn follow<const N: usize>(
        &mut self,
        instruction: &Instruction,
        registers: &Registers<N>,
        base: u32,
        mask: u32,
    ) -> Option<(UndefinedUse, UndefinedMark)> {
        let mark_of = |register| self.get(base, register).within(mask);
        let mut carried = UndefinedMark::default();
        let mut used = None;
        instruction.for_each_operand(|role, rows| {
            let mark = mark_of(rows.first);
            let how = match role {
                OperandRole::Input => return carried = carried.or(mark),
                OperandRole::Pointer => UndefinedUse::Address,
                OperandRole::Condition => UndefinedUse::Branch,
                OperandRole::Combined => UndefinedUse::Store,
                OperandRole::Passed | OperandRole::Result => return,
            };
            used = used.or(mark.found().map(|mark| (how, mark)));
        });
        if let Instruction::Compute(select) = instruction
            && matches!(select.op, Op::Select32 | Op::Select64)
        {
            let [test, if_true, if_false] = select.operands;
            let chosen = lanes_where::<N>(|lane| registers.row(test)[lane] != 0);
            let arms = mark_of(if_true).within(chosen).or(mark_of(if_false).within(!chosen));
            carried = mark_of(test).or(arms);
        }
        if matches!(instruction, Instruction::Compute(computation) if computation.op == Op::Keep64)
        {
            carried = UndefinedMark::default();
        }
        // A collective may have to wait, and moves its marks between lanes itself.
        if !matches!(instruction, Instruction::Exchange(_)) {
            for register in instruction.defs().iter() {
                self.set(base + register.0, mask, carried);
            }
        }
        used
    }
}
