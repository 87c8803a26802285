//! Finds the host's loops whose rounds can run side by side, one in each lane of a warp.
//!
//! Only registers are judged here. Whether rounds depend on each other through memory shows when
//! they run.

mod splice;

use warpscope_lang::intrinsic::Library;

use self::splice::Spliced;
use crate::{Code, Index, Instr, Opcode, Pc, Processor, Reg};

/// No frame has so many registers. Those of the functions that a loop calls are numbered from here.
const FIRST_OWN_ROW: u32 = 1 << 30;

/// A set of the loop's registers.
type Rows = u128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// It updates a register with values that the loop leaves alone, in every round. So each
    /// round's value is known beforehand.
    Counter,
    /// It updates a register that nothing has read yet, and so can go through the lanes in order.
    Total,
    /// `rand()`, in every round.
    Random,
    /// Rounds that get here run one by one.
    Alone,
}

#[derive(Debug)]
pub struct Loop {
    /// Its jumps name places in this, and its registers those in `rows` followed by `own_rows`.
    pub body: Vec<(Instr, Role)>,
    /// The rows of the frame that it uses.
    pub rows: Vec<u32>,
    /// What the registers of the functions that it calls start with.
    pub own_rows: Vec<u32>,
}

/// Gives each such loop an entry in [`Code::loops`]. Its backward branch then has one more than
/// that index as its `join`.
pub fn find_loops(code: &mut Code) {
    let mut found = Vec::new();
    for function in (0..code.functions.len()).filter_map(|id| code.function(id, Processor::Host)) {
        for end in function.entry..function.end {
            let (branch, mut spliced) = (code.instr(end), Spliced::default());
            if jumps(branch)
                && branch.target <= end
                && spliced.add(branch.target..end + 1, function, &|it| it, code).is_some()
            {
                found.extend(plan(&spliced, code).map(|plan| (end, plan)));
            }
        }
    }
    for (end, plan) in found {
        code.loops.push(plan);
        code.instrs[end as usize].join = code.loops.len() as Pc;
    }
}

fn jumps(instr: &Instr) -> bool {
    instr.is_branch() || instr.opcode == Opcode::Jump
}

/// The rows of `dst`, `a`, `b` and `c`. Of an instruction that runs alone, no operand matters.
fn widths(instr: &Instr) -> [u32; 4] {
    let (rows, index) = (instr.rows.into(), 1 + u32::from(instr.access.index == Index::Wide));
    let [a, b, c] = match instr.opcode {
        Opcode::Alu(op) | Opcode::Divide(op) => op.operand_rows(),
        Opcode::Math(_) => [rows, rows, 0],
        Opcode::Offset | Opcode::Load => [2, index, 0],
        Opcode::Store => [2, index, instr.access.width.div_ceil(4).into()],
        _ if instr.is_branch() => [1, 1, 0],
        _ => [0; 3],
    };
    [rows, a, b, c]
}

fn operands(instr: &Instr) -> impl Iterator<Item = (Reg, u32)> {
    [instr.dst, instr.a, instr.b, instr.c].into_iter().zip(widths(instr))
}

fn set_of((first, rows): (Reg, u32)) -> Rows {
    (first.0..first.0 + rows).fold(0, |set, row| set | 1 << row)
}

fn writes(instr: &Instr) -> Rows {
    set_of((instr.dst, instr.rows.into()))
}

fn reads(instr: &Instr) -> Rows {
    operands(instr).skip(1).fold(0, |set, operand| set | set_of(operand))
}

fn plan(Spliced { body, own_rows }: &Spliced, code: &Code) -> Option<Loop> {
    let used = body.iter().flat_map(operands).flat_map(|(first, rows)| first.0..first.0 + rows);
    let mut rows: Vec<u32> = used.collect();
    rows.sort_unstable();
    rows.dedup();
    if rows.len() > Rows::BITS as usize {
        return None;
    }
    let renumber = |instr: &Instr| {
        let [dst, a, b, c] = [instr.dst, instr.a, instr.b, instr.c]
            .map(|register| Reg(rows.partition_point(|&row| row < register.0) as u32));
        Instr { dst, a, b, c, ..*instr }
    };
    let body: Vec<_> = body.iter().map(renumber).collect();
    let flow = Flow::of(&body);
    let body: Vec<_> = (0..body.len()).map(|at| (body[at], flow.role(&body, at, code))).collect();
    let is_hopeless = |(at, (_, role)): (usize, &_)| *role == Role::Alone && flow.is_certain[at];
    let own = rows.split_off(rows.partition_point(|&row| row < FIRST_OWN_ROW));
    let own_rows = own.iter().map(|row| own_rows[(row - FIRST_OWN_ROW) as usize]).collect();
    (!body.iter().enumerate().any(is_hopeless)).then_some(Loop { body, rows, own_rows })
}

struct Flow {
    /// For each instruction, the registers that it may read as an earlier round left them.
    inherited: Vec<Rows>,
    /// Whether every round that gets to the end runs it.
    is_certain: Vec<bool>,
}

impl Flow {
    fn of(body: &[Instr]) -> Self {
        let mut flow = Self { inherited: Vec::new(), is_certain: Vec::new() };
        // What is written on every way to each instruction.
        let (mut written, mut farthest_jump) = (vec![Rows::MAX; body.len() + 1], 0);
        written[0] = 0;
        for (at, instr) in body.iter().enumerate() {
            flow.inherited.push(reads(instr) & !written[at]);
            flow.is_certain.push(farthest_jump <= at);
            let (after, target) = (written[at] | writes(instr), instr.target as usize);
            if instr.opcode != Opcode::Jump {
                written[at + 1] &= after;
            }
            if jumps(instr) && (at + 1..body.len()).contains(&target) {
                written[target] &= after;
                farthest_jump = farthest_jump.max(target);
            }
        }
        flow
    }

    fn role(&self, body: &[Instr], at: usize, code: &Code) -> Role {
        let (instr, own) = (&body[at], writes(&body[at]));
        let others = || (0..body.len()).filter(move |&other| other != at);
        let written_by_others = others().fold(0, |set, other| set | writes(&body[other]));
        let inherited_by_others = others().fold(0, |set, other| set | self.inherited[other]);
        let is_carried = own & (inherited_by_others | self.inherited[at]) != 0;
        // Each operand is either the register itself or apart from it.
        let is_update = own & written_by_others == 0
            && reads(instr) & own != 0
            && operands(instr).all(|it| set_of(it) == own || set_of(it) & own == 0);
        match instr.opcode {
            Opcode::Alu(_) if is_update && own & inherited_by_others == 0 => Role::Total,
            Opcode::Alu(_)
                if is_update && self.is_certain[at] && reads(instr) & written_by_others == 0 =>
            {
                Role::Counter
            }
            _ if is_carried || instr.access.is_volatile || instr.access.width > 8 => Role::Alone,
            Opcode::Library
                if code.calls[instr.target as usize].function == Library::Rand
                    && self.is_certain[at] =>
            {
                Role::Random
            }
            Opcode::Alu(_) | Opcode::Divide(_) | Opcode::Math(_) => Role::Plain,
            Opcode::Offset | Opcode::Load | Opcode::Store => Role::Plain,
            // Of the jumps back, only the last is this loop's.
            _ if jumps(instr) && (instr.target as usize > at || at + 1 == body.len()) => {
                Role::Plain
            }
            _ => Role::Alone,
        }
    }
}
