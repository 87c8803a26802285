//! Picks the machine operation for each value. One instruction often does the work of two values.

use warpscope_bytecode::Pc;
use warpscope_lang::intrinsic::{AtomicOp, Collective};
use warpscope_lang::ops::Op;

use crate::costs::{self, OperationCost, plain};
use crate::graph::{KernelGraph, NodeId};
use crate::kernel::{AtomicStyle, OperationAction};
use crate::placement::ValuePlacement;
use crate::values::{KernelValues, MemoryLocation, PinnedOp, PureOp, SsaValue, ValueKind};

/// An operation that is yet to be scheduled.
#[derive(Clone)]
pub struct DraftOperation {
    pub value: SsaValue,
    pub node: NodeId,
    pub action: OperationAction,
    pub cost: OperationCost,
    pub source: Option<(NodeId, Pc)>,
    pub user_pc: Pc,
    pub inputs: Vec<SsaValue>,
    /// The registers of each thread that its result takes.
    pub rows: u8,
    pub location: Option<MemoryLocation>,
    /// Whether it is volatile or atomic, and so keeps its place among others like it.
    pub is_ordered: bool,
}

/// The machine operation that has been picked for each value.
pub struct Selection<'a> {
    values: &'a KernelValues,
    placement: &'a ValuePlacement,
    /// The cost of each value that needs an operation of its own.
    costs: Vec<Option<OperationCost>>,
    /// For each value, the wider access that has taken its place.
    pub replaced_by: Vec<Option<SsaValue>>,
    /// For each value, whether the lanes of a warp may disagree on it.
    varies: Vec<bool>,
}

impl<'a> Selection<'a> {
    pub fn of(graph: &'a KernelGraph, placement: &'a ValuePlacement) -> Self {
        let values = &graph.values;
        let mut selection = Self {
            values,
            placement,
            costs: vec![None; values.count()],
            replaced_by: vec![None; values.count()],
            varies: varying_values(values, placement),
        };
        let mut has_absorbed = vec![false; values.count()];
        for value in values.all().filter(|&value| placement.home(value).is_some()) {
            selection.costs[value.index()] = match values[value].kind {
                ValueKind::Pure(pure) => costs::of_pure(values, value, pure),
                ValueKind::Pinned(pinned) => Some(selection.of_pinned(value, pinned).1),
            };
            let mut operands = values[value].operands.iter().copied();
            let absorbed = operands.find(|&operand| {
                !has_absorbed[operand.index()] && selection.can_absorb(value, operand)
            });
            if let Some(operand) = absorbed {
                has_absorbed[value.index()] = true;
                selection.absorb(value, operand);
            }
        }
        selection
    }

    /// Lets one instruction compute both a value and one of its operands.
    fn absorb(&mut self, user: SsaValue, operand: SsaValue) {
        let inner = self.costs[operand.index()].take();
        let outer = self.costs[user.index()];
        let flops = inner.iter().chain(&outer).map(|cost| cost.flops).sum();
        let uses_a_pipe = |cost: &OperationCost| cost.pipes.iter().any(|&uses| uses > 0);
        let fused = inner.filter(uses_a_pipe).or(outer);
        self.costs[user.index()] = fused.map(|cost| OperationCost { flops, ..cost });
    }

    /// Whether one instruction can compute both a value and one of its operands.
    fn can_absorb(&self, user: SsaValue, operand: SsaValue) -> bool {
        use Op::*;
        let node_of = |value| self.placement.home(value).map(|home| home.node);
        let Some(outer) = self.values.as_pure(user) else { return false };
        let Some(inner) = self.values.as_pure(operand) else { return false };
        let is_private =
            self.placement.uses[operand.index()] == 1 && node_of(user) == node_of(operand);
        if !is_private
            || self.costs[operand.index()].is_none()
            || self.costs[user.index()].is_none()
        {
            return false;
        }

        let is_word = self.values[user].rows == 1;
        let is_bare_product =
            |operands: &[SsaValue]| self.values.as_constant(operands[1]).is_some();
        match (outer, inner) {
            (
                PureOp::Scaled(1 | -1) | PureOp::Offset(_),
                PureOp::Compute(Mul32) | PureOp::Scaled(1 | -1),
            ) => is_word,
            (PureOp::Scaled(1 | -1) | PureOp::Offset(_), PureOp::Scaled(_)) => {
                is_word && is_bare_product(&self.values[operand].operands)
            }
            (PureOp::Compute(And32 | Or32 | Xor32), PureOp::Compute(And32 | Or32 | Xor32)) => true,
            (PureOp::Compute(sum), PureOp::Compute(product)) if sum.fused().is_some() => {
                product.multiplies_floats()
            }
            (PureOp::Compute(JoinHalves), PureOp::Compute(F32ToF16 | F32ToB16)) => true,
            // A comparison can be combined with another predicate as it is made.
            (PureOp::Compute(Select32 | And32 | Or32), PureOp::Compute(_)) => {
                let is_comparison =
                    self.values[operand].operands.len() == 2 && self.values[operand].is_predicate;
                self.values[user].is_predicate && is_comparison
            }
            _ => false,
        }
    }

    fn of_pinned(&self, value: SsaValue, pinned: PinnedOp) -> (OperationAction, OperationCost) {
        let words = u16::from(self.values[value].rows);
        match pinned {
            PinnedOp::Phi | PinnedOp::Opaque => (OperationAction::Compute, OperationCost::FREE),
            PinnedOp::Load { location, .. } => {
                (OperationAction::Load { width: location.width }, plain(1, 0))
            }
            PinnedOp::Store { location, .. } => {
                (OperationAction::Store { width: location.width }, plain(1, 0))
            }
            PinnedOp::Update { location, atomic } => {
                let style = self.atomic_style(value, location, atomic);
                // Combining takes a vote, a sum across the warp, and the choice of one lane.
                let instructions = if style == AtomicStyle::Combined { 6 } else { 1 };
                (OperationAction::Update { width: location.width, style }, plain(instructions, 0))
            }
            PinnedOp::Exchange(Collective::SyncWarp | Collective::Tile) => {
                (OperationAction::Compute, OperationCost::ONE)
            }
            PinnedOp::Exchange(Collective::Multiply(factors)) => {
                (OperationAction::Compute, costs::of_tensor_core(factors))
            }
            PinnedOp::Exchange(Collective::Ballot | Collective::Any | Collective::All)
            | PinnedOp::Vote => (OperationAction::Compute, plain(2, 16)),
            PinnedOp::Exchange(Collective::Reduce(_) | Collective::MatchAny) => {
                (OperationAction::Compute, plain(2, 40))
            }
            PinnedOp::Exchange(
                Collective::Shuffle
                | Collective::ShuffleUp
                | Collective::ShuffleDown
                | Collective::ShuffleXor
                | Collective::Transpose,
            ) => (OperationAction::Shuffle, plain(words, 0)),
            PinnedOp::Fence(scope) => (OperationAction::Fence(scope), plain(1, 0)),
            PinnedOp::Copies(step) => (OperationAction::Copies(step), plain(1, 0)),
            PinnedOp::Launch => (OperationAction::Call, costs::LAUNCH),
            PinnedOp::Clock => (OperationAction::Clock, plain(1, 8)),
            PinnedOp::Call => (OperationAction::Call, costs::branching(10, 10, 0, 0, 40)),
            PinnedOp::Prologue => {
                (OperationAction::Compute, plain(2 + self.used_parameter_rows().div_ceil(2), 0))
            }
            PinnedOp::CountRounds { divides: false } => {
                (OperationAction::Compute, costs::branching(14, 14, 0, 0, 70))
            }
            PinnedOp::CountRounds { divides: true } => {
                (OperationAction::Compute, costs::branching(34, 36, 3, 0, 200))
            }
            PinnedOp::Branch => (OperationAction::Branch, plain(1, 0)),
            PinnedOp::Arrive => (OperationAction::Arrive, plain(1, 0)),
            PinnedOp::Exit => (OperationAction::Exit, plain(1, 0)),
        }
    }

    /// Arguments are fetched from the constant bank two words at a time.
    fn used_parameter_rows(&self) -> u16 {
        let parameters = self
            .values
            .all()
            .filter(|&value| matches!(self.values.as_pure(value), Some(PureOp::Parameter(_))));
        parameters.filter(|value| self.placement.uses[value.index()] > 0).count() as u16
    }

    fn atomic_style(
        &self,
        value: SsaValue,
        location: MemoryLocation,
        atomic: AtomicOp,
    ) -> AtomicStyle {
        let AtomicOp::Update(op) = atomic else { return AtomicStyle::Integer };
        let adds_one =
            op == Op::Add32 && self.values.as_constant(self.values[value].operands[0]) == Some(1);
        if op.fused().is_some() {
            AtomicStyle::Float
        } else if adds_one && location.root.is_shared() && self.placement.uses[value.index()] == 0 {
            AtomicStyle::Count
        } else if !self.varies[location.base.index()]
            && !matches!(op, Op::WrapInc32 | Op::WrapDec32)
        {
            AtomicStyle::Combined
        } else {
            AtomicStyle::Integer
        }
    }

    /// The operation that computes a value, if it needs one.
    pub fn draft(&self, value: SsaValue) -> Option<DraftOperation> {
        let cost = self.costs[value.index()]?;
        let home = self.placement.home(value)?;
        let definition = &self.values[value];
        let mut draft = DraftOperation {
            value,
            node: home.node,
            action: OperationAction::Compute,
            cost,
            source: (home.requested_in == home.node).then_some((home.node, home.request.pc)),
            user_pc: home.request.user_pc,
            inputs: definition.operands.clone(),
            rows: definition.rows,
            location: None,
            is_ordered: false,
        };

        // Predicates, and integers that all lanes agree on, have registers of their own.
        let is_uniform =
            !self.varies[value.index()] && cost.pipes[costs::Pipe::Float as usize] == 0;
        if definition.is_predicate || is_uniform || self.placement.uses[value.index()] == 0 {
            draft.rows = 0;
        }

        if let ValueKind::Pinned(pinned) = definition.kind {
            draft.action = self.of_pinned(value, pinned).0;
            if let PinnedOp::Load { location, is_volatile }
            | PinnedOp::Store { location, is_volatile, .. } = pinned
            {
                draft.location = Some(location);
                draft.is_ordered = is_volatile;
            } else if let PinnedOp::Update { location, .. } = pinned {
                draft.location = Some(location);
                draft.is_ordered = true;
            }
        }
        Some(draft)
    }

    /// The values with operations of their own that some operands come down to.
    pub fn holders(&self, operands: &[SsaValue]) -> Vec<SsaValue> {
        let mut holders = Vec::new();
        let mut pending = operands.to_vec();
        while let Some(operand) = pending.pop() {
            let operand = self.replaced_by[operand.index()].unwrap_or(operand);
            if self.costs[operand.index()].is_none() {
                pending.extend(&self.values[operand].operands);
            } else if !holders.contains(&operand) {
                holders.push(operand);
            }
        }
        holders
    }

    pub fn zeros(&self, value: SsaValue) -> u8 {
        self.values[value].zeros
    }

    pub fn varies(&self, value: SsaValue) -> bool {
        self.varies[value.index()]
    }

    pub fn is_phi(&self, value: SsaValue) -> bool {
        self.values[value].kind == ValueKind::Pinned(PinnedOp::Phi)
    }
}

/// Whether each value may differ between the lanes of a warp.
fn varying_values(values: &KernelValues, placement: &ValuePlacement) -> Vec<bool> {
    let needed: Vec<_> = values
        .all()
        .filter(|value| placement.uses[value.index()] > 0 || placement.home(*value).is_some())
        .collect();
    let mut varies = vec![false; values.count()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &value in &needed {
            let definition = &values[value];
            let is_source = matches!(
                definition.kind,
                ValueKind::Pure(PureOp::ThreadIndex(_))
                    | ValueKind::Pinned(
                        PinnedOp::Load { .. }
                            | PinnedOp::Update { .. }
                            | PinnedOp::Exchange(_)
                            | PinnedOp::Call
                            | PinnedOp::Opaque
                    )
            );
            let now =
                is_source || definition.operands.iter().any(|operand| varies[operand.index()]);
            has_changed |= std::mem::replace(&mut varies[value.index()], now) != now;
        }
    }
    varies
}
