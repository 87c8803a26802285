//! How far each loop is unrolled. The limits are those that nvcc 13 shows on loops of growing size.

use warpscope_bytecode::analysis::NaturalLoop;
use warpscope_lang::ir::Unroll;
use warpscope_lang::ops::Op;

use super::loops::{RolledLoop, Unrolling};
use super::state::{WordSlot, is_in_registers};
use super::{PendingEdge, Translator};
use crate::graph::ValueRequest;
use crate::values::{PinnedOp, PureOp, SsaValue};

/// The most instructions that a loop of known length is unrolled into: by default, where that puts
/// an array in registers, and where a pragma asks for it.
const FULL_SIZE: u32 = 900;
const FULL_SIZE_FOR_ARRAYS: u32 = 3600;
const FULL_SIZE_ON_REQUEST: u32 = 20_000;
/// The copies of a longer loop of known length, by the most instructions that its body may have.
const COPIES_IF_KNOWN: [(u32, u32); 4] = [(16, 25), (8, 70), (4, 140), (2, 280)];
/// The copies of a loop whose length is known only when it starts, in the same form.
const COPIES_IF_COUNTED: [(u32, u32); 3] = [(16, 13), (4, 50), (2, 80)];
const COPIES_ON_REQUEST: u32 = 4;
/// A loop over a local array that may end early is unrolled if it is sure to end by this round.
const MOST_UNDECIDED_ROUNDS: u32 = 16;
const LARGEST_PEELED: u32 = 200;

/// How a value changes from one round to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stride {
    Constant,
    /// By the same amount each time, which is known only when the loop starts.
    Steady,
    Irregular,
}

/// Why a loop was not unrolled fully.
#[derive(PartialEq)]
enum UnrollRefusal {
    TooLong,
    UnknownLength,
}

impl Translator<'_> {
    /// Translates a loop, and gives the edges out of it.
    pub(super) fn repeat(
        &mut self,
        source: &NaturalLoop,
        mut entry: PendingEdge,
    ) -> Vec<PendingEdge> {
        let backward_branch = self.code.origin(source.instructions.end - 1);
        let request = backward_branch.unroll;
        let has_signed_step = backward_branch.has_signed_step;
        let start = self.mark();
        let refusal = match self.unroll_fully(source, &entry, request) {
            Ok(exits) => return exits,
            Err(refusal) => refusal,
        };

        self.rewind(start);
        let first_node = self.graph.nodes.len();
        let rolled = self.roll(source, &entry, &Unrolling::default());
        let size = self.size.instructions - start.size.instructions;
        let has_inner_loop =
            self.graph.nodes[first_node + 1..].iter().any(|node| node.loop_end.is_some());
        if has_inner_loop || !self.has_time() {
            return rolled.last.exits;
        }

        let stride = self.stride_of_test(&rolled);
        // An unsigned counter may step past its limit and wrap, so its rounds cannot be counted.
        let is_counted =
            stride == Stride::Constant || (stride == Stride::Steady && has_signed_step);
        let copies = if is_counted { copies(&refusal, size, request) } else { 1 };
        let peels = size <= LARGEST_PEELED && self.learns_for_good(&rolled);
        if copies == 1 && !peels {
            return rolled.last.exits;
        }

        let unrolling = Unrolling { extra_copies: copies - 1, steps: self.steps(&rolled) };
        self.rewind(start);
        let mut exits = Vec::new();
        if peels {
            let first = self.round(source, entry);
            exits = first.exits;
            let Some(back) = first.back else { return exits };
            entry = back;
        }
        if copies > 1 && refusal == UnrollRefusal::UnknownLength && !self.graph.nodes.is_empty() {
            self.count_rounds(&entry, stride);
        }
        exits.extend(self.roll(source, &entry, &unrolling).last.exits);
        exits
    }

    fn unroll_fully(
        &mut self,
        source: &NaturalLoop,
        entry: &PendingEdge,
        request: Option<Unroll>,
    ) -> Result<Vec<PendingEdge>, UnrollRefusal> {
        let most_rounds = if let Some(Unroll::By(copies)) = request { copies } else { u32::MAX };
        let before = self.size;
        let mut exits = Vec::new();
        let mut edge = entry.clone();
        let mut undecided_rounds = 0;
        for _ in 0..most_rounds {
            let limit = match request {
                Some(_) => FULL_SIZE_ON_REQUEST,
                None if self.size.indexed_locals > before.indexed_locals => FULL_SIZE_FOR_ARRAYS,
                None => FULL_SIZE,
            };
            if self.size.instructions - before.instructions > limit || !self.has_time() {
                break;
            }

            let size_so_far = self.size.instructions;
            let mut round = self.round(source, edge);
            self.size.instructions = self.size.instructions.max(size_so_far + 1);
            let is_undecided =
                |back: &PendingEdge| round.exits.iter().any(|exit| exit.from == back.from);
            undecided_rounds += u32::from(round.back.as_ref().is_some_and(is_undecided));
            let uses_array = self.size.indexed_locals > before.indexed_locals;
            let most_undecided = if uses_array { MOST_UNDECIDED_ROUNDS } else { 0 };
            if undecided_rounds > most_undecided {
                return Err(UnrollRefusal::UnknownLength);
            }
            exits.append(&mut round.exits);
            match round.back {
                Some(back) => edge = back,
                None => return Ok(exits),
            }
        }
        Err(if undecided_rounds > 0 {
            UnrollRefusal::UnknownLength
        } else {
            UnrollRefusal::TooLong
        })
    }

    /// Adds the cost of splitting a loop's rounds into groups and a rest to the node before it.
    fn count_rounds(&mut self, entry: &PendingEdge, stride: Stride) {
        let Some(&before) = entry.from.last() else { return };
        let counting = PinnedOp::CountRounds { divides: stride == Stride::Steady };
        let value = self.graph.values.pinned(counting, 0, Vec::new());
        let requests = &mut self.graph.nodes[before.index()].requests;
        if let Some(&last) = requests.last() {
            requests.insert(requests.len() - 1, ValueRequest { value, ..last });
        }
    }

    /// Whether a round loads or stores at a place that all rounds share. With the first round
    /// written out before the loop, the others find that word in a register.
    fn learns_for_good(&self, rolled: &RolledLoop) -> bool {
        let learnt = rolled.last.back.iter().flat_map(|back| &back.state.memory);
        learnt.map(|(location, _)| location).any(|location| {
            !is_in_registers(location)
                && self.graph.values[location.base].rank <= rolled.outer_rank
                && rolled.at_header.get(WordSlot::Memory(*location)).is_none()
        })
    }

    fn steps(&self, rolled: &RolledLoop) -> Vec<(WordSlot, i64)> {
        let values = &self.graph.values;
        let step = |&(slot, phi): &(WordSlot, SsaValue)| {
            let change = values.sum_of(*values[phi].operands.get(1)?).minus(values.sum_of(phi));
            change.terms.is_empty().then_some((slot, change.constant))
        };
        rolled.phis.iter().filter_map(step).collect()
    }

    fn stride_of_test(&mut self, rolled: &RolledLoop) -> Stride {
        let branch = rolled.last.only_test().and_then(|node| self.graph.node(node).branch);
        let Some(branch) = branch else { return Stride::Irregular };
        let values = &self.graph.values;
        let mut test = values[branch].operands[0];
        // A test may be tested again, as `!test` is.
        while let [inner, other] = values[test].operands[..]
            && values[inner].is_predicate
            && values.as_constant(other).is_some()
        {
            test = inner;
        }
        match values[test].operands[..] {
            [left, right] if values[test].is_predicate => {
                self.stride(left, rolled).max(self.stride(right, rolled))
            }
            _ => Stride::Irregular,
        }
    }

    fn stride(&mut self, value: SsaValue, rolled: &RolledLoop) -> Stride {
        let mut worst = Stride::Constant;
        for (term, _) in self.graph.values.sum_of(value).terms {
            let values = &self.graph.values;
            if values[term].rank <= rolled.outer_rank {
                continue;
            } else if values.as_pure(term) == Some(PureOp::Compute(Op::WidenU32)) {
                worst = worst.max(self.stride(values[term].operands[0], rolled));
                continue;
            }
            let Some(next) = self.in_next_round(term, rolled) else { return Stride::Irregular };
            let values = &self.graph.values;
            for (change, _) in values.sum_of(next).minus(values.sum_of(term)).terms {
                let is_steady = values[change].rank <= rolled.outer_rank;
                worst = worst.max(if is_steady { Stride::Steady } else { Stride::Irregular });
            }
        }
        worst
    }
}

/// How many times the body of a loop that stays a loop is written.
fn copies(refusal: &UnrollRefusal, size: u32, request: Option<Unroll>) -> u32 {
    let by_size = |table: &[(u32, u32)]| {
        table.iter().find(|&&(_, largest)| size <= largest).map_or(1, |&(copies, _)| copies)
    };
    match request {
        Some(Unroll::By(copies)) => copies.min(FULL_SIZE_ON_REQUEST / size.max(1)).max(1),
        _ if *refusal == UnrollRefusal::TooLong => by_size(&COPIES_IF_KNOWN),
        Some(Unroll::Fully) => COPIES_ON_REQUEST,
        None => by_size(&COPIES_IF_COUNTED),
    }
}
