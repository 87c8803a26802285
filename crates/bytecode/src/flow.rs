//! Control flow: where divergent lanes meet again, and which branches hardware would predicate.

use warpscope_lang::ops::Op;

use super::{Code, Index, Instr, Opcode, Pc, Unit};

/// Compilers predicate up to about this many instructions rather than branch around them.
const MAX_PREDICATED: usize = 8;

/// Sets the `join` of every branch from `start` on, which is one function. Its last instruction
/// is its only way out.
pub fn find_joins(code: &mut Code, start: Pc) {
    let successors: Vec<Vec<usize>> = (start..code.instrs.len() as Pc)
        .map(|pc| code.successors(pc).into_iter().map(|next| (next - start) as usize).collect())
        .collect();
    let post_dominators = post_dominators(successors);
    for (pc, join) in (start as usize..).zip(post_dominators) {
        if !code.instrs[pc].is_branch() && code.instrs[pc].opcode != Opcode::Switch {
            continue;
        }
        let join = start as usize + join;
        code.instrs[pc].join = join as Pc;
        let Some(arms) = code
            .instrs
            .get_mut(pc..join)
            .filter(|arms| (1..=2 * MAX_PREDICATED).contains(&arms.len()))
        else {
            continue;
        };
        let is_short = arms.iter().filter(|it| it.unit != Unit::Free).count() <= 2 * MAX_PREDICATED;
        let is_straight = (pc..).zip(arms.iter()).all(|(at, instr)| match instr.opcode {
            Opcode::Call | Opcode::Switch | Opcode::Arrive | Opcode::Library => false,
            _ if instr.is_branch() || instr.opcode == Opcode::Jump => {
                (at + 1..=join).contains(&(instr.target as usize))
            }
            _ => true,
        });
        if is_short && is_straight {
            arms[0].unit = Unit::Predicate;
            arms.iter_mut()
                .filter(|it| it.opcode == Opcode::Jump)
                .for_each(|jump| jump.unit = Unit::Free);
        }
    }
}

/// Finds the registers that decide nothing within a small loop, such as a count of failed tries.
/// A loop whose other registers repeat will go on for ever.
pub fn find_counters(code: &mut Code, start: Pc) {
    const LONGEST: usize = 64;
    for pc in start as usize..code.instrs.len() {
        let branch = code.instrs[pc];
        let body = code
            .instrs
            .get(branch.target as usize..=pc)
            .filter(|body| (1..=LONGEST).contains(&body.len()));
        let Some(body) = body.filter(|_| branch.is_branch() || branch.opcode == Opcode::Jump)
        else {
            continue;
        };
        // Where an operand's width is not known, it is safe to assume two rows.
        let reads = |instr: &Instr, row: u32| {
            let rows = if matches!(instr.opcode, Opcode::Alu(Op::Add32 | Op::Sub32 | Op::Move32))
                || instr.is_branch()
            {
                1
            } else {
                2
            };
            let stored = if instr.opcode == Opcode::Store {
                instr.access.width.div_ceil(4).into()
            } else {
                rows
            };
            let index = if matches!(instr.opcode, Opcode::Load | Opcode::Store | Opcode::Atomic(_))
                && instr.access.width <= 4
                && instr.access.index != Index::Wide
            {
                1
            } else {
                rows
            };
            [(instr.a, rows), (instr.b, index), (instr.c, stored)]
                .iter()
                .any(|(first, rows)| (first.0..first.0 + rows).contains(&row))
        };
        let is_update = |instr: &&Instr| {
            matches!(instr.opcode, Opcode::Alu(_)) && (instr.a == instr.dst || instr.b == instr.dst)
        };
        let rows = body.iter().filter(is_update).flat_map(|update| {
            (0..update.rows.into()).map(move |row| (update.dst, update.dst.0 + row))
        });
        let counters = rows.filter(|&(dst, row)| {
            body.iter().all(|it| is_update(&it) && it.dst == dst || !reads(it, row))
        });
        let has_call =
            body.iter().any(|instr| matches!(instr.opcode, Opcode::Library | Opcode::Collective));
        if !has_call {
            code.counters.insert(pc as Pc, counters.map(|(_, row)| row as usize).collect());
        }
    }
}

impl Code {
    pub fn successors(&self, pc: Pc) -> Vec<Pc> {
        let instr = self.instr(pc);
        match instr.opcode {
            _ if pc as usize + 1 == self.instrs.len() => vec![],
            Opcode::Jump => vec![instr.target],
            Opcode::Switch => {
                let table = &self.switches[instr.target as usize];
                table.cases.iter().map(|case| case.1).chain([table.default]).collect()
            }
            _ if instr.is_branch() => vec![pc + 1, instr.target],
            // `Exit` falls through too: lanes that leave the kernel hold up no join.
            _ => vec![pc + 1],
        }
    }
}

/// Each node's immediate post-dominator, by the iteration of Cooper, Harvey and Kennedy.
fn post_dominators(mut successors: Vec<Vec<usize>>) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let exit = successors.len() - 1;
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (node, nexts) in successors.iter().enumerate() {
        nexts.iter().for_each(|&next| predecessors[next].push(node));
    }

    // Number the nodes in post-order of the reversed graph. An endless loop never reaches the
    // exit, so its last instruction is given an edge there.
    let mut order = Vec::new();
    let mut seen = vec![false; successors.len()];
    seen[exit] = true;
    let roots: Vec<_> = predecessors[exit].iter().copied().chain((0..exit).rev()).collect();
    for root in roots {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        successors[root].push(exit);
        let mut stack = vec![(root, 0)];
        while let Some((node, visited)) = stack.pop() {
            let Some(&earlier) = predecessors[node].get(visited) else {
                order.push(node);
                continue;
            };
            stack.push((node, visited + 1));
            if !std::mem::replace(&mut seen[earlier], true) {
                stack.push((earlier, 0));
            }
        }
    }
    let mut rank = vec![order.len(); successors.len()];
    order.iter().enumerate().for_each(|(position, &node)| rank[node] = position);

    let mut dominator = vec![UNKNOWN; successors.len()];
    dominator[exit] = exit;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &node in order.iter().rev() {
            let known = successors[node].iter().copied().filter(|&next| dominator[next] != UNKNOWN);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    if rank[a] < rank[b] { a = dominator[a] } else { b = dominator[b] }
                }
                a
            });
            changed |=
                std::mem::replace(&mut dominator[node], common.unwrap_or(exit)) != dominator[node];
        }
    }
    dominator
}
