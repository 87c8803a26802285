//! Makes one run of instructions of a loop's body and the functions that it calls.

use std::ops::Range;

use super::{FIRST_OWN_ROW, jumps};
use crate::pointer::{Pointer, Region};
use crate::{Code, FunctionCode, Instr, Opcode, Pc, Processor, Reg};

const MOST_INSTRUCTIONS: usize = 200;
const MOST_ROWS: u32 = 200;

#[derive(Default)]
pub struct Spliced {
    /// Jumps name places in this. Those that leave it name one beyond its end.
    pub body: Vec<Instr>,
    /// What the callees' registers start with, from [`FIRST_OWN_ROW`] on.
    pub own_rows: Vec<u32>,
}

impl Spliced {
    /// Adds a part of a function, whose registers are at `place`. `None` if it gets too long.
    pub fn add(
        &mut self,
        part: Range<Pc>,
        function: &FunctionCode,
        place: &dyn Fn(Reg) -> Reg,
        code: &Code,
    ) -> Option<()> {
        let mut starts = Vec::new();
        for instr in part.clone().map(|pc| code.instr(pc)) {
            let start = Some(self.body.len()).filter(|&start| start < MOST_INSTRUCTIONS)?;
            starts.push(start);
            let [dst, a, b, c] = [instr.dst, instr.a, instr.b, instr.c].map(place);
            let placed = Instr { dst, a, b, c, ..*instr };
            // A call and a return still count as an instruction each.
            let passing = Instr { opcode: Opcode::Jump, target: start as Pc + 1, ..placed };
            if let Some(callee) = callee(instr, function, code) {
                self.body.push(passing);
                self.add_call(callee, dst, code)?;
            } else {
                self.body.push(if instr.opcode == Opcode::Return { passing } else { placed });
            }
        }
        for (pc, &start) in part.clone().zip(&starts).filter(|it| jumps(code.instr(it.0))) {
            let target = starts.get(code.instr(pc).target.wrapping_sub(part.start) as usize);
            self.body[start].target = target.map_or(Pc::MAX, |&it| it as Pc);
        }
        Some(())
    }

    /// The result and the arguments are the caller's registers from `frame` on.
    fn add_call(&mut self, callee: &FunctionCode, frame: Reg, code: &Code) -> Option<()> {
        let (&(passed, ref constants), first) = (&callee.frame_constants, self.own_rows.len());
        self.own_rows.extend(constants);
        self.own_rows.resize(first + (callee.rows - passed) as usize, 0);
        let place = |register: Reg| match register.0.checked_sub(passed) {
            Some(row) => Reg(FIRST_OWN_ROW + first as u32 + row),
            None => frame.plus(register.0),
        };
        self.add(callee.entry..callee.end, callee, &place, code)
    }
}

/// The small function that an instruction calls by name, if it does.
fn callee<'a>(instr: &Instr, caller: &FunctionCode, code: &'a Code) -> Option<&'a FunctionCode> {
    let (first, constants) = &caller.frame_constants;
    let at = instr.a.0.checked_sub(*first).filter(|_| instr.opcode == Opcode::Call)? as usize;
    let pointer = Pointer::of_words(constants.get(at..at + 2)?);
    let is_function = pointer == Pointer::to(Region::Function, pointer.object());
    let callee = code.function(pointer.object(), Processor::Host).filter(|_| is_function)?;
    (callee.rows <= MOST_ROWS && (callee.end - callee.entry) as usize <= MOST_INSTRUCTIONS / 2)
        .then_some(callee)
}
