//! Where threads are in the code, and the calls that led them there.

use super::row::{Row, write_lanes};
use crate::code::{Code, Instruction, Pc};

/// An instruction, and the frame in which it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallPosition {
    pub pc: Pc,
    /// The first register of the current frame.
    pub base: u32,
    /// How many calls have yet to return.
    pub depth: u32,
}

/// The call that each lane is in, by depth. Lanes have their own, so a split copies nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Calls<const N: usize>(Vec<Row<N>>);

impl<const N: usize> Calls<N> {
    /// Notes that the lanes of `mask` make the call at `at`.
    #[inline]
    pub fn push(&mut self, at: CallPosition, mask: u32) {
        if self.0.len() == at.depth as usize {
            self.0.push([0; N]);
        }
        write_lanes(&mut self.0[at.depth as usize], &[at.pc; N], mask);
    }

    /// The call that the lanes of `mask` are in, unless they are in none.
    #[inline]
    pub fn caller(&self, at: CallPosition, mask: u32, code: &Code) -> Option<CallPosition> {
        let depth = at.depth.checked_sub(1)?;
        let pc = self.0[depth as usize][mask.trailing_zeros() as usize % N];
        let Instruction::Call { result, .. } = code.instruction(pc) else { return None };
        Some(CallPosition { pc, base: at.base - result.first.0, depth })
    }

    /// `at`, and then each call that led to it.
    pub fn outwards<'a>(
        &'a self,
        at: CallPosition,
        mask: u32,
        code: &'a Code,
    ) -> impl Iterator<Item = CallPosition> + 'a {
        std::iter::successors(Some(at), move |&at| self.caller(at, mask, code))
    }

    /// The calls that led to `at`, outermost first.
    pub fn leading_to(&self, at: CallPosition, mask: u32) -> impl Iterator<Item = Pc> {
        self.0[..at.depth as usize].iter().map(move |row| row[mask.trailing_zeros() as usize % N])
    }

    /// The innermost instruction that the user wrote: built-in code is blamed on its caller.
    #[inline]
    pub fn user_pc(&self, at: CallPosition, mask: u32, code: &Code) -> Pc {
        if at.depth == 0 || !code.span(at.pc).is_builtin() {
            return at.pc;
        }
        let mut outwards = self.outwards(at, mask, code).map(|position| position.pc);
        outwards.find(|&pc| !code.span(pc).is_builtin()).unwrap_or(at.pc)
    }
}
