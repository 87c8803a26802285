//! Makes one run of instructions of a loop's body and the functions that it calls.

use std::ops::Range;

use super::FIRST_OWN_ROW;
use crate::pointer::Pointer;
use crate::{Code, FunctionCode, Instruction, Pc, Processor, Reg};

const MOST_INSTRUCTIONS: usize = 200;
const MOST_CALLEE_INSTRUCTIONS: usize = MOST_INSTRUCTIONS / 2;
const MOST_CALLEE_ROWS: u32 = 200;

/// A loop's body, with the small functions that it calls written into it.
#[derive(Default)]
pub struct SplicedBody {
    /// Jumps name places in this list. Those that leave it name one beyond its end.
    pub body: Vec<Instruction>,
    /// What the callees' registers start with, from [`FIRST_OWN_ROW`] on.
    pub own_rows: Vec<u32>,
}

impl SplicedBody {
    /// Adds a part of a function, whose registers are at `place`. `None` if it gets too long.
    pub fn add(
        &mut self,
        part: Range<Pc>,
        function: &FunctionCode,
        place: &dyn Fn(Reg) -> Reg,
        code: &Code,
    ) -> Option<()> {
        let mut starts = Vec::new();
        for instruction in part.clone().map(|pc| code.instruction(pc)) {
            let start = self.body.len();
            if start >= MOST_INSTRUCTIONS {
                return None;
            }
            starts.push(start);

            let placed = instruction.with_registers(place);
            // A call and a return still count as an instruction each.
            let passing = Instruction::Jump { target: start as Pc + 1 };
            if let Instruction::Call { function: pointer, result, .. } = *instruction
                && let Some(callee) = small_callee(pointer, function, code)
            {
                self.body.push(passing);
                self.add_call(callee, place(result.first), code)?;
            } else {
                self.body.push(if placed == Instruction::Return { passing } else { placed });
            }
        }

        for (pc, &start) in part.clone().zip(&starts) {
            if let Some(target) = code.instruction(pc).target() {
                let spliced = starts.get(target.wrapping_sub(part.start) as usize);
                *self.body[start].target_mut()? = spliced.map_or(Pc::MAX, |&at| at as Pc);
            }
        }
        Some(())
    }

    /// The result and the arguments are the caller's registers from `frame` on.
    fn add_call(&mut self, callee: &FunctionCode, frame: Reg, code: &Code) -> Option<()> {
        let (passed, ref constants) = callee.frame_constants;
        let first = self.own_rows.len();
        self.own_rows.extend(constants);
        self.own_rows.resize(first + (callee.rows - passed) as usize, 0);
        let place = |register: Reg| match register.0.checked_sub(passed) {
            Some(row) => Reg(FIRST_OWN_ROW + first as u32 + row),
            None => frame.plus(register.0),
        };
        self.add(callee.entry..callee.end, callee, &place, code)
    }
}

/// The function that a register names, if that is a constant and the function is small.
fn small_callee<'a>(
    function: Reg,
    caller: &FunctionCode,
    code: &'a Code,
) -> Option<&'a FunctionCode> {
    let (first, constants) = &caller.frame_constants;
    let at = function.0.checked_sub(*first)? as usize;
    let pointer = Pointer::of_words(constants.get(at..at + 2)?);
    let is_function = pointer == Pointer::to_function(pointer.function());
    let callee = code.function(pointer.function(), Processor::Host).filter(|_| is_function)?;

    let length = (callee.end - callee.entry) as usize;
    let is_small = callee.rows <= MOST_CALLEE_ROWS && length <= MOST_CALLEE_INSTRUCTIONS;
    is_small.then_some(callee)
}
