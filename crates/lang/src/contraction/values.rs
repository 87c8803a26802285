//! Follows each value through a function's variables, to learn what uses each product.
//!
//! As in a compiler, two expressions that must be equal are one value, so `a * b - a * b` is zero.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::acts;
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind, Init, Local, LocalId, Stmt, StmtKind};
use crate::ops::Op;

type ValueId = usize;

/// How much later in rank the code after a branch is.
const NEW_BLOCK: u64 = 1 << 16;

/// Names an operation by where its operands are stored, which stays the same when it is moved.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(*const Expr);

impl Node {
    pub fn of(expr: &Expr) -> Option<Self> {
        let ExprKind::Op(_, operands) = &expr.kind else { return None };
        Some(Self(operands.as_ptr()))
    }
}

/// What an expression gives.
#[derive(Clone, Copy)]
pub struct Held {
    pub value: ValueId,
    pub is_negated: bool,
    /// The multiplication that made it.
    pub product: Option<Node>,
    /// A factor has a minus sign, which nvcc moves out of the product.
    pub has_negated_factor: bool,
    /// How late it is known: constants are first, then parameters, then loads in their order. Each
    /// operation is one later than its operands.
    pub rank: u64,
}

impl Held {
    fn identity(self) -> (ValueId, bool, Option<Node>) {
        (self.value, self.is_negated, self.product)
    }
}

#[derive(Default)]
pub struct Value {
    constant: Option<u64>,
    pub has_constant_factor: bool,
    /// It is a division by a power of two, which nvcc multiplies. Fusing that changes nothing.
    pub is_exact: bool,
    /// It is twice something, which nvcc adds unless it has fused it early.
    pub is_doubling: bool,
    /// Something other than a sum needs it.
    pub is_needed: bool,
    /// Where paths meet, the values that it may be.
    sources: Vec<ValueId>,
}

/// What tells that two values are the same.
#[derive(PartialEq, Eq, Hash)]
enum Recipe {
    Constant(u64),
    Operation(u32, Vec<(ValueId, bool)>),
    Global(usize),
    Local(LocalId),
    Coordinate(u8, u8),
    Offset(ValueId, ValueId, i64),
    Field(ValueId, u64),
    /// An address, and how many stores there have been.
    Load(ValueId, usize),
}

/// An addition or a subtraction.
pub struct Sum {
    pub node: Node,
    pub subtracts: bool,
    pub operands: [Held; 2],
    pub are_written_out: [bool; 2],
    /// The operand only reads a variable, so other variables can stand in for it.
    pub are_replaceable: [bool; 2],
    /// An operand of a lower rank is the same in every round of the loop around the sum.
    pub loop_rank: u64,
}

struct Flow<'f> {
    locals: &'f [Local],
    values: Vec<Value>,
    known: FxHashMap<Recipe, ValueId>,
    variables: Vec<Option<Held>>,
    stores: usize,
    last_rank: u64,
    loop_rank: u64,
    /// The places of the enclosing assignments, for `Previous`.
    assigned: Vec<Place>,
    /// For each enclosing loop or `switch`, the variables that it changes and their values at its start.
    repeats: Vec<Vec<(LocalId, ValueId)>>,
    /// For each enclosing loop, the values that its test makes.
    tests: Vec<Range<ValueId>>,
    sums: Vec<Sum>,
}

#[derive(Clone, Copy)]
enum Place {
    Variable(LocalId),
    Memory { address: ValueId, is_volatile: bool },
}

pub fn follow(body: &Stmt, locals: &[Local], parameter_count: usize) -> (Vec<Value>, Vec<Sum>) {
    let mut flow = Flow {
        locals,
        values: Vec::new(),
        known: FxHashMap::default(),
        variables: vec![None; locals.len()],
        stores: 0,
        last_rank: NEW_BLOCK,
        loop_rank: 0,
        assigned: Vec::new(),
        repeats: Vec::new(),
        tests: Vec::new(),
        sums: Vec::new(),
    };
    for id in 0..parameter_count.min(locals.len()) {
        flow.variables[id] = Some(Held { rank: id as u64 + 1, ..flow.add(Value::default()) });
    }
    flow.statement(body);
    flow.spread_needs();
    (flow.values, flow.sums)
}

impl Flow<'_> {
    fn add(&mut self, value: Value) -> Held {
        self.values.push(value);
        plain(self.values.len() - 1)
    }

    /// A value that is like no other, and is known only from here on.
    fn unknown(&mut self) -> Held {
        self.last_rank += 1;
        Held { rank: self.last_rank, ..self.fresh() }
    }

    fn fresh(&mut self) -> Held {
        self.add(Value::default())
    }

    fn made(&mut self, recipe: Recipe, make: impl FnOnce(&mut Self) -> Held) -> Held {
        if let Some(&value) = self.known.get(&recipe) {
            return plain(value);
        }
        let held = make(self);
        self.known.insert(recipe, held.value);
        held
    }

    fn constant(&mut self, bits: u64) -> Held {
        self.made(Recipe::Constant(bits), |flow| {
            flow.add(Value { constant: Some(bits), ..Value::default() })
        })
    }

    fn need(&mut self, held: Held) -> ValueId {
        self.values[held.value].is_needed = true;
        held.value
    }

    fn needed(&mut self, expr: &Expr) -> ValueId {
        let held = self.expression(expr);
        self.need(held)
    }

    fn is_variable(&self, id: LocalId) -> bool {
        !self.locals[id].address_taken && self.locals[id].ty.scalar().is_some()
    }

    fn place(&mut self, expr: &Expr) -> Place {
        let address = match &expr.kind {
            ExprKind::Local(id) if self.is_variable(*id) => return Place::Variable(*id),
            ExprKind::Local(id) => self.made(Recipe::Local(*id), Self::fresh).value,
            ExprKind::Global(id) => self.made(Recipe::Global(*id), Self::fresh).value,
            ExprKind::Field(object, offset) => match self.place(object) {
                Place::Memory { address, .. } => {
                    self.made(Recipe::Field(address, *offset), Self::fresh).value
                }
                Place::Variable(_) => self.unknown().value,
            },
            ExprKind::Deref(pointer) => self.needed(pointer),
            _ => self.needed(expr),
        };
        Place::Memory { address, is_volatile: expr.ty.is_volatile }
    }

    fn read(&mut self, place: Place) -> Held {
        match place {
            Place::Variable(id) => {
                let held = self.variables[id].unwrap_or_else(|| self.unknown());
                *self.variables[id].insert(held)
            }
            Place::Memory { is_volatile: true, .. } => self.unknown(),
            Place::Memory { address, .. } => {
                self.last_rank += 1;
                Held {
                    rank: self.last_rank,
                    ..self.made(Recipe::Load(address, self.stores), Self::fresh)
                }
            }
        }
    }

    fn expression(&mut self, expr: &Expr) -> Held {
        match &expr.kind {
            ExprKind::Constant(bits) => self.constant(*bits),
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Deref(_) | ExprKind::Field(..) => {
                let place = self.place(expr);
                self.read(place)
            }
            ExprKind::Previous if let Some(&place) = self.assigned.last() => self.read(place),
            ExprKind::AddressOf(place) => match self.place(place) {
                Place::Memory { address, .. } => plain(address),
                Place::Variable(_) => self.unknown(),
            },
            ExprKind::Coordinate(coordinate, axis) => {
                self.made(Recipe::Coordinate(*coordinate as u8, *axis), Self::fresh)
            }
            ExprKind::Retype(inner) => self.expression(inner),
            ExprKind::Op(op, operands) => self.operation(expr, *op, operands),
            ExprKind::Offset { pointer, index, scale } => {
                let recipe = Recipe::Offset(self.needed(pointer), self.needed(index), *scale);
                self.made(recipe, Self::fresh)
            }
            ExprKind::Assign { place, value, yields_previous } => {
                self.assignment(place, value, *yields_previous)
            }
            ExprKind::Conditional(parts) => {
                self.needed(&parts[0]);
                let mut changed = Vec::new();
                expr.visit(&mut |part| changed.extend(assigned_variable(part)));
                self.either(changed, |flow, arm| _ = flow.needed(&parts[1 + arm]));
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

    fn opaque<'e>(&mut self, operands: impl Iterator<Item = &'e Expr>, may_store: bool) -> Held {
        for operand in operands {
            self.needed(operand);
        }
        self.stores += usize::from(may_store);
        self.unknown()
    }

    fn assignment(&mut self, place: &Expr, value: &Expr, yields_previous: bool) -> Held {
        let place = self.place(place);
        let previous = yields_previous.then(|| self.read(place));
        self.assigned.push(place);
        let held = self.expression(value);
        self.assigned.pop();
        match place {
            Place::Variable(id) => self.variables[id] = Some(held),
            Place::Memory { .. } => {
                self.need(held);
                self.stores += 1;
                self.last_rank += 1;
            }
        }
        previous.unwrap_or(held)
    }

    fn operation(&mut self, expr: &Expr, op: Op, operands: &[Expr]) -> Held {
        use Op::*;
        let mut held = vec![plain(0); operands.len()];
        // In `x += f()`, `x` is read after the call.
        let mut order: Vec<_> = (0..operands.len()).collect();
        if operands[0].starts_from_previous() {
            order.reverse();
        }
        for index in order {
            held[index] = self.expression(&operands[index]);
        }

        let constants: Vec<_> = held.iter().map(|it| self.values[it.value].constant).collect();
        if constants.iter().all(Option::is_some) {
            let bits = |index: usize| constants.get(index).copied().flatten().unwrap_or(0);
            return self.constant(op.evaluate([0, 1, 2].map(bits)));
        }
        match (op, Node::of(expr)) {
            (NegF32 | NegF64, _) => return Held { is_negated: !held[0].is_negated, ..held[0] },
            (_, Some(node)) if op.fused().is_some() => self.sums.push(Sum {
                node,
                subtracts: op.subtracts_floats(),
                operands: [held[0], held[1]],
                are_written_out: [0, 1].map(|side| is_written_product(&operands[side])),
                are_replaceable: [0, 1].map(|side| {
                    !operands.iter().any(acts) && !operands[side].any(&is_written_product)
                }),
                loop_rank: self.loop_rank,
            }),
            _ => {
                for operand in &held {
                    self.need(*operand);
                }
            }
        }
        let is_exact = match (op, &constants[..]) {
            (DivF32, [_, Some(divisor)]) => divisor.trailing_zeros() >= 23,
            (DivF64, [_, Some(divisor)]) => divisor.trailing_zeros() >= 52,
            _ => false,
        };
        let is_double = matches!(op, MulF64 | DivF64);
        let number = |bits: u64| {
            if is_double { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
        };
        let factor = constants.iter().flatten().next().map(|bits| number(*bits));
        let signs = held.iter().filter(|it| it.is_negated).count()
            + usize::from(factor.is_some_and(|it| it < 0.0));
        let value = Value {
            has_constant_factor: factor.is_some(),
            is_exact,
            is_doubling: !is_exact && factor == Some(2.0),
            ..Value::default()
        };
        let rank = 1 + held.iter().map(|it| it.rank).max().unwrap_or(0);
        let is_product = is_exact || op.multiplies_floats();
        let mut inputs: Vec<_> =
            held.iter().map(|it| (it.value, it.is_negated && !is_product)).collect();
        if op.multiplies_floats() || op.fused().is_some() && !op.subtracts_floats() {
            inputs.sort_unstable();
        }
        let result = self.made(Recipe::Operation(op as u32, inputs), |flow| flow.add(value));
        // nvcc moves a loop's test to its end, so what the body shares with it comes round in a variable.
        if self.tests.iter().any(|made_in_test| made_in_test.contains(&result.value)) {
            self.need(result);
        }
        let product = Node::of(expr).filter(|_| is_product);
        Held { product, has_negated_factor: is_product && signs == 1, rank, ..result }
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
                self.either(assigned_variables(stmt), |flow, arm| {
                    if let Some(arm) = [Some(then), otherwise.as_ref()][arm] {
                        flow.statement(arm);
                    }
                });
            }
            StmtKind::Loop { condition, step, body, tests_first } => self.repeating(stmt, |flow| {
                let first_in_test = flow.values.len();
                if let (Some(condition), true) = (condition, tests_first) {
                    flow.needed(condition);
                    flow.flow_into(flow.repeats.len() - 1);
                }
                flow.tests.push(first_in_test..flow.values.len());
                flow.statement(body);
                flow.tests.pop();
                flow.meet_again();
                if let Some(step) = step {
                    flow.expression(step);
                }
                if let (Some(condition), false) = (condition, tests_first) {
                    flow.needed(condition);
                }
            }),
            StmtKind::Switch { value, body, .. } => {
                self.needed(value);
                self.repeating(stmt, |flow| flow.statement(body));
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
            if first.map(Held::identity) != second.map(Held::identity) {
                let merged = self.unknown();
                self.values[merged.value].sources =
                    first.iter().chain(&second).map(|it| it.value).collect();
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

    fn flow_into(&mut self, depth: usize) {
        for &(id, merged) in &self.repeats[depth] {
            let sources = &mut self.values[merged].sources;
            sources.extend(
                self.variables[id].map(|held| held.value).filter(|it| sources.last() != Some(it)),
            );
        }
    }

    fn meet_again(&mut self) {
        let depth = self.repeats.len() - 1;
        self.flow_into(depth);
        self.stores += 1;
        self.last_rank += NEW_BLOCK;
        for index in 0..self.repeats[depth].len() {
            // It is a new value each time, which is needed wherever the merged one is.
            let (id, merged) = self.repeats[depth][index];
            let held = self.unknown();
            self.values[held.value].sources.push(merged);
            self.variables[id] = Some(held);
        }
    }

    /// At a label nothing is known of a variable that a jump may have skipped or changed.
    fn forget_all(&mut self) {
        self.stores += 1;
        for id in 0..self.variables.len() {
            if let Some(held) = self.variables[id].take() {
                self.need(held);
            }
        }
    }

    /// Whatever goes into a merged value is needed as it is, if anything uses that one.
    fn spread_needs(&mut self) {
        let added = self.sums.iter().flat_map(|sum| sum.operands).map(|held| held.value);
        let needed = (0..self.values.len()).filter(|&id| self.values[id].is_needed);
        let mut used: Vec<_> = added.chain(needed).collect();
        while let Some(id) = used.pop() {
            for source in std::mem::take(&mut self.values[id].sources) {
                self.values[source].is_needed = true;
                used.push(source);
            }
        }
    }
}

fn plain(value: ValueId) -> Held {
    Held { value, is_negated: false, product: None, has_negated_factor: false, rank: 0 }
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
