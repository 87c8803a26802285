//! Follows each value through a function's variables, to learn what uses each product.
//!
//! As in a compiler, two expressions that must be equal are one value, so `a * b - a * b` is zero.

use std::ops::Range;

use rustc_hash::FxHashMap;
use typed_index_collections::{TiSlice, TiVec, ti_vec};

use super::acts;
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind, GlobalId, Init, Local, LocalId, Stmt, StmtKind};
use crate::ops::Op;

/// An index into the function's values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TracedId(pub usize);

/// How much later in rank the code after a branch is.
const NEW_BLOCK: u64 = 1 << 16;

/// Names an operation by where its operands are stored, which stays the same when it is moved.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OperationId(*const Expr);

impl OperationId {
    pub fn of(expr: &Expr) -> Option<Self> {
        let ExprKind::Op(_, operands) = &expr.kind else { return None };
        Some(Self(operands.as_ptr()))
    }
}

/// What an expression gives.
#[derive(Clone, Copy)]
pub struct HeldValue {
    pub value: TracedId,
    pub is_negated: bool,
    /// The multiplication that made it.
    pub product: Option<OperationId>,
    /// A factor has a minus sign, which nvcc moves out of the product.
    pub has_negated_factor: bool,
    /// How late the value is known: constants are first, then parameters, then loads in their
    /// order. Each operation is one later than its operands.
    pub rank: u64,
}

impl HeldValue {
    fn identity(self) -> (TracedId, bool, Option<OperationId>) {
        (self.value, self.is_negated, self.product)
    }
}

/// One value that the function computes, however many expressions and variables hold it.
#[derive(Default)]
pub struct TracedValue {
    constant: Option<u64>,
    pub has_constant_factor: bool,
    /// The value is a division by a power of two, which nvcc multiplies. Fusing changes nothing.
    pub is_exact: bool,
    /// The value is twice something, which nvcc adds unless it has fused it early.
    pub is_doubling: bool,
    /// Something other than a sum needs it.
    pub is_needed: bool,
    /// Where paths meet, the values that it may be.
    sources: Vec<TracedId>,
}

/// What tells that two values are the same.
#[derive(PartialEq, Eq, Hash)]
enum ValueRecipe {
    Constant(u64),
    Operation(u32, Vec<(TracedId, bool)>),
    Global(GlobalId),
    Local(LocalId),
    Coordinate(u8, u8),
    Offset(TracedId, TracedId, i64),
    Field(TracedId, u64),
    /// An address, and how many stores there have been.
    Load(TracedId, usize),
}

impl ValueRecipe {
    /// A product's minus signs are no part of its recipe, because nvcc moves them out of it.
    fn of_operation(op: Op, operands: &[HeldValue], is_product: bool) -> Self {
        let input = |operand: &HeldValue| (operand.value, operand.is_negated && !is_product);
        let mut inputs: Vec<_> = operands.iter().map(input).collect();
        let is_addition = op.fused().is_some() && !op.subtracts_floats();
        if op.multiplies_floats() || is_addition {
            inputs.sort_unstable();
        }
        Self::Operation(op as u32, inputs)
    }
}

/// An addition or a subtraction.
pub struct FloatSum {
    pub node: OperationId,
    pub subtracts: bool,
    pub operands: [HeldValue; 2],
    pub are_written_out: [bool; 2],
    /// The operand only reads a variable, so other variables can stand in for it.
    pub are_replaceable: [bool; 2],
    /// An operand of a lower rank is the same in every round of the loop around the sum.
    pub loop_rank: u64,
}

/// Walks through a function, and keeps track of the value that each variable holds.
struct ValueTracer<'f> {
    locals: &'f TiSlice<LocalId, Local>,
    values: Vec<TracedValue>,
    known: FxHashMap<ValueRecipe, TracedId>,
    variables: TiVec<LocalId, Option<HeldValue>>,
    /// How many times memory may have changed so far.
    stores: usize,
    last_rank: u64,
    loop_rank: u64,
    /// The places of the enclosing assignments, for `Previous`.
    assigned: Vec<TracedPlace>,
    /// For each enclosing loop or `switch`, the variables that it changes, and their merged values.
    repeats: Vec<Vec<(LocalId, TracedId)>>,
    /// For each enclosing loop, the values that its test makes.
    tests: Vec<Range<TracedId>>,
    sums: Vec<FloatSum>,
}

/// What an expression reads or assigns to.
#[derive(Clone, Copy)]
enum TracedPlace {
    Variable(LocalId),
    Memory { address: TracedId, is_volatile: bool },
}

/// Gives the values of a function, and its sums in the order in which they are met.
pub fn follow(
    body: &Stmt,
    locals: &TiSlice<LocalId, Local>,
    parameter_count: usize,
) -> (Vec<TracedValue>, Vec<FloatSum>) {
    let mut tracer = ValueTracer {
        locals,
        values: Vec::new(),
        known: FxHashMap::default(),
        variables: ti_vec![None; locals.len()],
        stores: 0,
        last_rank: NEW_BLOCK,
        loop_rank: 0,
        assigned: Vec::new(),
        repeats: Vec::new(),
        tests: Vec::new(),
        sums: Vec::new(),
    };
    for id in locals.keys().take(parameter_count) {
        tracer.variables[id] =
            Some(HeldValue { rank: id.index() as u64 + 1, ..tracer.add(TracedValue::default()) });
    }
    tracer.statement(body);
    tracer.spread_needs();
    (tracer.values, tracer.sums)
}

impl ValueTracer<'_> {
    fn add(&mut self, value: TracedValue) -> HeldValue {
        self.values.push(value);
        plain(TracedId(self.values.len() - 1))
    }

    /// A value that is like no other, and is known only from here on.
    fn unknown(&mut self) -> HeldValue {
        self.last_rank += 1;
        HeldValue { rank: self.last_rank, ..self.fresh() }
    }

    fn fresh(&mut self) -> HeldValue {
        self.add(TracedValue::default())
    }

    /// The value of a recipe, which `make` gives if the recipe is new.
    fn made(
        &mut self,
        recipe: ValueRecipe,
        make: impl FnOnce(&mut Self) -> HeldValue,
    ) -> HeldValue {
        if let Some(&value) = self.known.get(&recipe) {
            return plain(value);
        }
        let held = make(self);
        self.known.insert(recipe, held.value);
        held
    }

    fn constant(&mut self, bits: u64) -> HeldValue {
        self.made(ValueRecipe::Constant(bits), |tracer| {
            tracer.add(TracedValue { constant: Some(bits), ..TracedValue::default() })
        })
    }

    fn need(&mut self, held: HeldValue) -> TracedId {
        self.values[held.value.0].is_needed = true;
        held.value
    }

    fn needed(&mut self, expr: &Expr) -> TracedId {
        let held = self.expression(expr);
        self.need(held)
    }

    fn is_variable(&self, id: LocalId) -> bool {
        !self.locals[id].address_taken && self.locals[id].ty.scalar().is_some()
    }

    fn place(&mut self, expr: &Expr) -> TracedPlace {
        let address = match &expr.kind {
            ExprKind::Local(id) if self.is_variable(*id) => return TracedPlace::Variable(*id),
            ExprKind::Local(id) => self.made(ValueRecipe::Local(*id), Self::fresh).value,
            ExprKind::Global(id) => self.made(ValueRecipe::Global(*id), Self::fresh).value,
            ExprKind::Field(object, offset) => match self.place(object) {
                TracedPlace::Memory { address, .. } => {
                    self.made(ValueRecipe::Field(address, *offset), Self::fresh).value
                }
                TracedPlace::Variable(_) => self.unknown().value,
            },
            ExprKind::Deref(pointer) => self.needed(pointer),
            _ => self.needed(expr),
        };
        TracedPlace::Memory { address, is_volatile: expr.ty.is_volatile }
    }

    fn read(&mut self, place: TracedPlace) -> HeldValue {
        match place {
            TracedPlace::Variable(id) => {
                let held = self.variables[id].unwrap_or_else(|| self.unknown());
                *self.variables[id].insert(held)
            }
            TracedPlace::Memory { is_volatile: true, .. } => self.unknown(),
            TracedPlace::Memory { address, .. } => {
                self.last_rank += 1;
                HeldValue {
                    rank: self.last_rank,
                    ..self.made(ValueRecipe::Load(address, self.stores), Self::fresh)
                }
            }
        }
    }

    fn expression(&mut self, expr: &Expr) -> HeldValue {
        match &expr.kind {
            ExprKind::Constant(bits) => self.constant(*bits),
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Deref(_) | ExprKind::Field(..) => {
                let place = self.place(expr);
                self.read(place)
            }
            ExprKind::Previous if let Some(&place) = self.assigned.last() => self.read(place),
            ExprKind::AddressOf(place) => match self.place(place) {
                TracedPlace::Memory { address, .. } => plain(address),
                TracedPlace::Variable(_) => self.unknown(),
            },
            ExprKind::Coordinate(coordinate, axis) => {
                self.made(ValueRecipe::Coordinate(*coordinate as u8, *axis), Self::fresh)
            }
            ExprKind::Retype(inner) => self.expression(inner),
            ExprKind::Op(op, operands) => self.operation(expr, *op, operands),
            ExprKind::Offset { pointer, index, scale } => {
                let recipe = ValueRecipe::Offset(self.needed(pointer), self.needed(index), *scale);
                self.made(recipe, Self::fresh)
            }
            ExprKind::Assign { place, value, yields_previous } => {
                self.assignment(place, value, *yields_previous)
            }
            ExprKind::Conditional(parts) => {
                self.needed(&parts[0]);
                let mut changed = Vec::new();
                expr.visit(&mut |part| changed.extend(assigned_variable(part)));
                self.either(changed, |tracer, arm| _ = tracer.needed(&parts[1 + arm]));
                self.unknown()
            }
            ExprKind::Sequence(first, second) => {
                self.expression(first);
                self.expression(second)
            }
            ExprKind::Aggregate(parts) => self.opaque(parts.iter().map(|(_, part)| part), false),
            ExprKind::Call(callee, arguments) => {
                self.opaque([&**callee].into_iter().chain(arguments), true)
            }
            ExprKind::Intrinsic(intrinsic, arguments) => {
                self.opaque(arguments.iter(), !matches!(intrinsic, Intrinsic::Math(_)))
            }
            _ => self.unknown(),
        }
    }

    /// The result of something that needs all its operands as they are.
    fn opaque<'e>(
        &mut self,
        operands: impl Iterator<Item = &'e Expr>,
        may_store: bool,
    ) -> HeldValue {
        for operand in operands {
            self.needed(operand);
        }
        self.stores += usize::from(may_store);
        self.unknown()
    }

    fn assignment(&mut self, place: &Expr, value: &Expr, yields_previous: bool) -> HeldValue {
        let place = self.place(place);
        let previous = yields_previous.then(|| self.read(place));
        self.assigned.push(place);
        let held = self.expression(value);
        self.assigned.pop();
        match place {
            TracedPlace::Variable(id) => self.variables[id] = Some(held),
            TracedPlace::Memory { .. } => {
                self.need(held);
                self.stores += 1;
                self.last_rank += 1;
            }
        }
        previous.unwrap_or(held)
    }

    fn operation(&mut self, expr: &Expr, op: Op, operands: &[Expr]) -> HeldValue {
        let held = self.operands(operands);
        let constants: Vec<_> =
            held.iter().map(|operand| self.values[operand.value.0].constant).collect();
        if constants.iter().all(Option::is_some) {
            let bits = |index: usize| constants.get(index).copied().flatten().unwrap_or(0);
            return self.constant(op.evaluate([0, 1, 2].map(bits)));
        }
        if matches!(op, Op::NegF32 | Op::NegF64) {
            return HeldValue { is_negated: !held[0].is_negated, ..held[0] };
        }

        if op.fused().is_some()
            && let Some(node) = OperationId::of(expr)
        {
            self.note_sum(node, op, operands, [held[0], held[1]]);
        } else {
            for operand in &held {
                self.need(*operand);
            }
        }

        let is_exact = divides_by_power_of_two(op, &constants);
        let is_product = is_exact || op.multiplies_floats();
        let factor = constant_factor(op, &constants);
        let value = TracedValue {
            has_constant_factor: factor.is_some(),
            is_exact,
            is_doubling: !is_exact && factor == Some(2.0),
            ..TracedValue::default()
        };
        let result =
            self.made(ValueRecipe::of_operation(op, &held, is_product), |tracer| tracer.add(value));
        // nvcc moves a loop's test to its end, so what the body shares with the test comes round in
        // a variable.
        if self.tests.iter().any(|made_in_test| made_in_test.contains(&result.value)) {
            self.need(result);
        }

        let negated_operands = held.iter().filter(|operand| operand.is_negated).count();
        let signs = negated_operands + usize::from(factor.is_some_and(|factor| factor < 0.0));
        HeldValue {
            product: OperationId::of(expr).filter(|_| is_product),
            has_negated_factor: is_product && signs == 1,
            rank: 1 + held.iter().map(|operand| operand.rank).max().unwrap_or(0),
            ..result
        }
    }

    fn operands(&mut self, operands: &[Expr]) -> Vec<HeldValue> {
        // In `x += f()`, `x` is read after the call.
        let mut order: Vec<_> = (0..operands.len()).collect();
        if operands[0].starts_from_previous() {
            order.reverse();
        }
        let mut held = vec![plain(TracedId(0)); operands.len()];
        for index in order {
            held[index] = self.expression(&operands[index]);
        }
        held
    }

    fn note_sum(&mut self, node: OperationId, op: Op, written: &[Expr], operands: [HeldValue; 2]) {
        let has_effects = written.iter().any(acts);
        let is_replaceable = |side: usize| !has_effects && !written[side].any(&is_written_product);
        self.sums.push(FloatSum {
            node,
            subtracts: op.subtracts_floats(),
            operands,
            are_written_out: [0, 1].map(|side| is_written_product(&written[side])),
            are_replaceable: [0, 1].map(is_replaceable),
            loop_rank: self.loop_rank,
        });
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Expr(expr) => _ = self.expression(expr),
            StmtKind::Declare(locals) => {
                for (id, init) in locals {
                    self.declare(*id, init);
                }
            }
            StmtKind::Block(statements) => {
                for statement in statements {
                    self.statement(statement);
                }
            }
            StmtKind::If { condition, then, otherwise } => {
                self.needed(condition);
                self.either(assigned_variables(stmt), |tracer, arm| {
                    if let Some(arm) = [Some(then), otherwise.as_ref()][arm] {
                        tracer.statement(arm);
                    }
                });
            }
            StmtKind::Loop { condition, step, body, tests_first } => {
                self.repeating(stmt, |tracer| {
                    let first_in_test = TracedId(tracer.values.len());
                    if *tests_first && let Some(condition) = condition {
                        tracer.needed(condition);
                        tracer.flow_into(tracer.repeats.len() - 1);
                    }
                    tracer.tests.push(first_in_test..TracedId(tracer.values.len()));
                    tracer.statement(body);
                    tracer.tests.pop();
                    tracer.meet_again();
                    if let Some(step) = step {
                        tracer.expression(step);
                    }
                    if !tests_first && let Some(condition) = condition {
                        tracer.needed(condition);
                    }
                })
            }
            StmtKind::Switch { value, body, .. } => {
                self.needed(value);
                self.repeating(stmt, |tracer| tracer.statement(body));
            }
            StmtKind::Break | StmtKind::Continue => {
                for depth in 0..self.repeats.len() {
                    self.flow_into(depth);
                }
            }
            StmtKind::Label(_) | StmtKind::Goto(_) => self.forget_all(),
            StmtKind::Return(Some(value)) => _ = self.needed(value),
            StmtKind::Return(None) => {}
        }
    }

    fn declare(&mut self, id: LocalId, init: &Init) {
        self.variables[id] = None;
        match init {
            Init::Value(value) if self.is_variable(id) => {
                self.variables[id] = Some(self.expression(value))
            }
            Init::Value(expr) | Init::InPlace(expr) | Init::Bytes(expr) => {
                self.needed(expr);
            }
            Init::None => {}
        }
    }

    /// Goes through arm 0 and arm 1, between which only the variables in `changed` can differ.
    fn either(&mut self, changed: Vec<LocalId>, mut arm: impl FnMut(&mut Self, usize)) {
        let before: Vec<_> = changed.iter().map(|&id| self.variables[id]).collect();
        arm(self, 0);
        let after_first: Vec<_> = changed.iter().map(|&id| self.variables[id]).collect();
        for (&id, held) in changed.iter().zip(before) {
            self.variables[id] = held;
        }
        arm(self, 1);
        self.last_rank += NEW_BLOCK;
        for (&id, first) in changed.iter().zip(after_first) {
            let second = self.variables[id];
            if first.map(HeldValue::identity) != second.map(HeldValue::identity) {
                let merged = self.unknown();
                self.values[merged.value.0].sources =
                    first.iter().chain(&second).map(|held| held.value).collect();
                self.variables[id] = Some(merged);
            }
        }
    }

    /// Goes through a statement in which paths meet. Each variable that it changes is one merged
    /// value at all those places.
    fn repeating(&mut self, stmt: &Stmt, inside: impl FnOnce(&mut Self)) {
        let merged =
            assigned_variables(stmt).into_iter().map(|id| (id, self.unknown().value)).collect();
        self.repeats.push(merged);
        let outer_rank = std::mem::replace(&mut self.loop_rank, self.last_rank + NEW_BLOCK);
        self.meet_again();
        inside(self);
        self.meet_again();
        self.loop_rank = outer_rank;
        self.repeats.pop();
    }

    /// Notes that the variables may reach the repeat at `depth` with the values that they now hold.
    fn flow_into(&mut self, depth: usize) {
        for &(id, merged) in &self.repeats[depth] {
            let sources = &mut self.values[merged.0].sources;
            if let Some(held) = self.variables[id]
                && sources.last() != Some(&held.value)
            {
                sources.push(held.value);
            }
        }
    }

    /// Passes a place in the innermost repeat at which paths meet.
    fn meet_again(&mut self) {
        let depth = self.repeats.len() - 1;
        self.flow_into(depth);
        self.stores += 1;
        self.last_rank += NEW_BLOCK;
        for index in 0..self.repeats[depth].len() {
            // The variable has a new value each time, which is needed wherever the merged one is.
            let (id, merged) = self.repeats[depth][index];
            let held = self.unknown();
            self.values[held.value.0].sources.push(merged);
            self.variables[id] = Some(held);
        }
    }

    /// At a label nothing is known of a variable that a jump may have skipped or changed.
    fn forget_all(&mut self) {
        self.stores += 1;
        for id in self.variables.keys() {
            if let Some(held) = self.variables[id].take() {
                self.need(held);
            }
        }
    }

    /// Whatever goes into a merged value is needed as it is, if anything uses that one.
    fn spread_needs(&mut self) {
        let added = self.sums.iter().flat_map(|sum| sum.operands).map(|held| held.value);
        let needed = (0..self.values.len()).filter(|&id| self.values[id].is_needed).map(TracedId);
        let mut used: Vec<_> = added.chain(needed).collect();
        while let Some(id) = used.pop() {
            for source in std::mem::take(&mut self.values[id.0].sources) {
                self.values[source.0].is_needed = true;
                used.push(source);
            }
        }
    }
}

fn plain(value: TracedId) -> HeldValue {
    HeldValue { value, is_negated: false, product: None, has_negated_factor: false, rank: 0 }
}

/// `constants` has the bits of each operand that is a constant.
fn divides_by_power_of_two(op: Op, constants: &[Option<u64>]) -> bool {
    let fraction_bits = match op {
        Op::DivF32 => f32::MANTISSA_DIGITS - 1,
        Op::DivF64 => f64::MANTISSA_DIGITS - 1,
        _ => return false,
    };
    matches!(constants, [_, Some(divisor)] if divisor.trailing_zeros() >= fraction_bits)
}

/// The first constant among an operation's operands, read as a float.
fn constant_factor(op: Op, constants: &[Option<u64>]) -> Option<f64> {
    let bits = *constants.iter().flatten().next()?;
    let is_double = matches!(op, Op::MulF64 | Op::DivF64);
    Some(if is_double { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() })
}

/// Whether this is a multiplication, under nothing but minus signs.
fn is_written_product(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Op(Op::NegF32 | Op::NegF64, inner) => is_written_product(&inner[0]),
        kind => matches!(kind, ExprKind::Op(op, _) if op.multiplies_floats()),
    }
}

fn assigned_variable(expr: &Expr) -> Option<LocalId> {
    let ExprKind::Assign { place, .. } = &expr.kind else { return None };
    place.local()
}

fn assigned_variables(stmt: &Stmt) -> Vec<LocalId> {
    let mut changed = Vec::new();
    stmt.visit_expressions(&mut |expr| changed.extend(assigned_variable(expr)));
    changed.sort_unstable();
    changed.dedup();
    changed
}
