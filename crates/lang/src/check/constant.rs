//! Runs `constexpr` functions while compiling. Whatever it cannot do is left for the run.

use rustc_hash::FxHashMap;

use super::{Checker, build};
use crate::intrinsic::Intrinsic;
use crate::ir::*;
use crate::source::Span;
use crate::types::{Type, TypeKind};

/// How much work one expression may take. An expression or a statement is one step.
const MAX_STEPS: u32 = 2_000_000;
const STEPS_PER_CALL: u32 = 20;
const BYTES_ALLOCATED_PER_STEP: u32 = 8;
const BYTES_ACCESSED_PER_STEP: u32 = 64;
const MAX_EVALUATED_BYTES: u64 = 1 << 16;
/// Bounds the stack, together with the depth that the checker has already reached.
const MAX_EVALUATION_DEPTH: u32 = 1500;

/// A value as it would lie in memory.
type ValueBytes = Vec<u8>;
/// A pointer, with the number of its object in the high half and an offset in the low. Objects are
/// counted from one, so that a null pointer leads to none.
type ObjectAddress = u64;

fn object_number(address: ObjectAddress) -> usize {
    (address >> 32) as usize
}

/// How a statement has ended.
enum StatementOutcome {
    Next,
    Break,
    Continue,
    Return(ValueBytes),
}

/// An interpreter of the typed program. Each of its methods gives `None` for what it cannot do.
struct Evaluator<'c, 'a> {
    checker: &'c mut Checker<'a>,
    /// Functions that are not `constexpr` may be called too.
    calls_anything: bool,
    objects: Vec<ValueBytes>,
    globals: FxHashMap<GlobalId, ObjectAddress>,
    /// The locals of the innermost call. Outside any call, only temporaries may be used.
    frame: FxHashMap<LocalId, ObjectAddress>,
    function: Option<FunctionId>,
    /// The places of the assignments that are under way, for [`ExprKind::Previous`].
    assigned: Vec<ObjectAddress>,
    steps: u32,
    depth: u32,
}

impl Checker<'_> {
    /// The same value as constants, if it can be worked out with only `constexpr` calls.
    pub(super) fn folded(&mut self, expr: Expr) -> Expr {
        self.evaluated(expr, false)
    }

    /// The same value as constants, if it can be worked out.
    pub(super) fn evaluated(&mut self, expr: Expr, calls_anything: bool) -> Expr {
        if expr.constant().is_some() {
            return expr;
        }
        let mut evaluator = Evaluator {
            depth: self.depth as u32,
            checker: self,
            calls_anything,
            objects: Vec::new(),
            globals: FxHashMap::default(),
            frame: FxHashMap::default(),
            function: None,
            assigned: Vec::new(),
            steps: 0,
        };
        let Some(bytes) = evaluator.value(&expr) else { return expr };

        let mut parts = Vec::new();
        if take_apart(&bytes, &expr.ty, 0, expr.span, &mut parts).is_none() {
            expr
        } else if expr.ty.scalar().is_some() {
            let (_, only) = parts.remove(0);
            only
        } else {
            Expr { kind: ExprKind::Aggregate(parts), ..expr }
        }
    }
}

/// Adds the numbers in a value to `parts`. Gives `None` if the value points to anything, because
/// the evaluator's objects end with the evaluation.
fn take_apart(
    bytes: &[u8],
    ty: &Type,
    offset: u64,
    span: Span,
    parts: &mut Vec<(u64, Expr)>,
) -> Option<()> {
    if let TypeKind::Array(element, length) = &ty.kind {
        let size = element.size()?;
        for index in 0..(*length)? {
            take_apart(bytes, element, offset + index * size, span, parts)?;
        }
    } else if let Some(layout) = ty.layout() {
        for field in &layout.fields {
            take_apart(bytes, &field.ty, offset + field.offset, span, parts)?;
        }
    } else {
        let bits = to_bits(bytes.get(offset as usize..)?, ty)?;
        if ty.arithmetic().is_none() && bits != 0 {
            return None;
        }
        parts.push((offset, build::constant(bits, ty.unqualified(), span)));
    }
    Some(())
}

/// The statements of a `switch` from one of its labels on, unless that is in an inner block.
fn statements_from(label: LabelId, body: &Stmt) -> Option<&[Stmt]> {
    let StmtKind::Block(statements) = &body.kind else { return None };
    if let [only @ Stmt { kind: StmtKind::Block(_), .. }] = &statements[..] {
        return statements_from(label, only);
    }
    let is_label = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Label(id) if id == label);
    let start = statements.iter().position(is_label)?;
    Some(&statements[start..])
}

/// The scalar at the start of `bytes`, as a register would hold it.
fn to_bits(bytes: &[u8], ty: &Type) -> Option<u64> {
    let scalar = ty.scalar()?;
    let bytes = bytes.get(..scalar.size() as usize)?;
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    if scalar.size() < 4 && !scalar.is_float() {
        build::integer(bits.into(), scalar, Span::default()).constant()
    } else {
        Some(bits)
    }
}

fn to_bytes(bits: u64, ty: &Type) -> ValueBytes {
    let size = ty.size().unwrap_or(0).min(8) as usize;
    bits.to_le_bytes()[..size].to_vec()
}

impl Evaluator<'_, '_> {
    fn allocate(&mut self, ty: &Type) -> Option<ObjectAddress> {
        let size = ty.size().filter(|&size| size <= MAX_EVALUATED_BYTES)?;
        self.steps += size as u32 / BYTES_ALLOCATED_PER_STEP;
        self.objects.push(vec![0; size as usize]);
        Some((self.objects.len() as u64) << 32)
    }

    fn bytes(&mut self, address: ObjectAddress, length: usize) -> Option<&mut [u8]> {
        self.steps += length as u32 / BYTES_ACCESSED_PER_STEP;
        let object = self.objects.get_mut(object_number(address).checked_sub(1)?)?;
        let offset = address as u32 as usize;
        object.get_mut(offset..)?.get_mut(..length)
    }

    fn load(&mut self, address: ObjectAddress, ty: &Type) -> Option<ValueBytes> {
        let size = ty.size().unwrap_or(0) as usize;
        Some(self.bytes(address, size)?.to_vec())
    }

    fn store(&mut self, address: ObjectAddress, value: &[u8]) -> Option<()> {
        self.bytes(address, value.len())?.copy_from_slice(value);
        Some(())
    }

    fn bits(&mut self, expr: &Expr) -> Option<u64> {
        to_bits(&self.value(expr)?, &expr.ty)
    }

    fn holds(&mut self, condition: &Expr) -> Option<bool> {
        Some(self.bits(condition)? != 0)
    }

    /// The address of a local, which is made on first use.
    fn local(&mut self, id: LocalId) -> Option<ObjectAddress> {
        if let Some(&address) = self.frame.get(&id) {
            return Some(address);
        }
        let is_usable = |local: &&Local| local.name.is_empty() || local.constant.is_some();
        let local = match self.function {
            Some(function) => self.checker.program.functions[function].locals.get(id)?,
            None => self.checker.body.locals.get(id).filter(is_usable)?,
        };
        let ty = local.ty.clone();
        let constant = local.constant;

        let address = self.allocate(&ty)?;
        if let Some(bits) = constant {
            self.store(address, &to_bytes(bits, &ty))?;
        }
        self.frame.insert(id, address);
        Some(address)
    }

    /// The address of a copy of a global that never changes.
    fn global(&mut self, id: GlobalId) -> Option<ObjectAddress> {
        if let Some(&address) = self.globals.get(&id) {
            return Some(address);
        }
        let global = &self.checker.program.globals[id];
        if global.space != GlobalSpace::Literal && global.constant.is_none() {
            return None;
        }
        let global = global.clone();

        let address = self.allocate(&global.ty)?;
        for (offset, initial) in &global.initial {
            let InitialPart::Bytes(bytes) = initial else { return None };
            self.store(address + offset, bytes)?;
        }
        self.globals.insert(id, address);
        Some(address)
    }

    /// The address of a place. Any other value is first put in a new object.
    fn place(&mut self, expr: &Expr) -> Option<ObjectAddress> {
        match &expr.kind {
            ExprKind::Local(id) => self.local(*id),
            ExprKind::Global(id) => self.global(*id),
            ExprKind::Deref(pointer) => self.bits(pointer),
            ExprKind::Field(object, offset) => self.place(object)?.checked_add(*offset),
            ExprKind::Previous => self.assigned.last().copied(),
            _ => {
                let value = self.value(expr)?;
                let address = self.allocate(&expr.ty)?;
                self.store(address, &value)?;
                Some(address)
            }
        }
    }

    /// Does `run`, unless the evaluation has already gone on too long or too deep.
    fn step<T>(&mut self, run: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.steps += 1;
        self.depth += 1;
        let may_go_on = self.steps < MAX_STEPS && self.depth < MAX_EVALUATION_DEPTH;
        let result = if may_go_on { run(self) } else { None };
        self.depth -= 1;
        result
    }

    fn value(&mut self, expr: &Expr) -> Option<ValueBytes> {
        self.step(|evaluator| evaluator.value_here(expr))
    }

    fn value_here(&mut self, expr: &Expr) -> Option<ValueBytes> {
        let bits = match &expr.kind {
            ExprKind::Constant(bits) => *bits,
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Deref(_)
            | ExprKind::Field(..)
            | ExprKind::Previous => {
                let address = self.place(expr)?;
                return self.load(address, &expr.ty);
            }
            ExprKind::AddressOf(place) => self.place(place)?,
            ExprKind::Retype(inner) if expr.ty.scalar().is_some() => self.bits(inner)?,
            ExprKind::Retype(inner) => return self.value(inner),
            ExprKind::Op(op, operands) => {
                let values = self.operands(operands)?;
                if op.divides_integers() && values[1] == 0 {
                    return None;
                }
                op.evaluate(values)
            }
            ExprKind::Intrinsic(Intrinsic::Math(function), operands) => {
                let [first, second, _] = self.operands(operands)?;
                let is_double = expr.ty.size() == Some(8);
                function.evaluate(is_double, first, second)
            }
            ExprKind::Intrinsic(Intrinsic::Guarded(_), inner) => return self.value(&inner[0]),
            ExprKind::Offset { pointer, index, scale } => {
                let address = self.bits(pointer)?;
                let count = index.ty.scalar()?.integer(self.bits(index)?);
                address.wrapping_add_signed((count as i64).wrapping_mul(*scale))
            }
            ExprKind::Assign { place, value, yields_previous } => {
                return self.assign(place, value, &expr.ty, *yields_previous);
            }
            ExprKind::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                let arm = if self.holds(condition)? { then } else { otherwise };
                return self.value(arm);
            }
            ExprKind::Sequence(first, second) => {
                self.value(first)?;
                return self.value(second);
            }
            ExprKind::Aggregate(parts) => return self.aggregate(parts, &expr.ty),
            ExprKind::Call(callee, arguments) if let ExprKind::Function(id) = callee.kind => {
                return self.call(id, arguments);
            }
            _ => return None,
        };
        Some(to_bytes(bits, &expr.ty))
    }

    fn operands(&mut self, operands: &[Expr]) -> Option<[u64; 3]> {
        let mut values = [0; 3];
        for (operand, value) in operands.iter().zip(&mut values) {
            *value = self.bits(operand)?;
        }
        Some(values)
    }

    fn assign(
        &mut self,
        place: &Expr,
        value: &Expr,
        ty: &Type,
        yields_previous: bool,
    ) -> Option<ValueBytes> {
        let address = self.place(place)?;
        // Only a call's own variables, and temporaries, may change.
        if self.globals.values().any(|&global| object_number(global) == object_number(address)) {
            return None;
        }

        let old = self.load(address, ty)?;
        self.assigned.push(address);
        let new = self.value(value)?;
        self.assigned.pop();
        self.store(address, &new)?;
        Some(if yields_previous { old } else { new })
    }

    fn aggregate(&mut self, parts: &[(u64, Expr)], ty: &Type) -> Option<ValueBytes> {
        let address = self.allocate(ty)?;
        for (offset, part) in parts {
            let value = self.value(part)?;
            self.store(address + offset, &value)?;
        }
        self.load(address, ty)
    }

    fn call(&mut self, id: FunctionId, arguments: &[Expr]) -> Option<ValueBytes> {
        if !self.calls_anything && !self.checker.constexpr.contains(&id) {
            return None;
        }
        let mut values = Vec::new();
        for argument in arguments {
            values.push(self.value(argument)?);
        }

        // Checking the function takes stack on top of this call's.
        let depth = std::mem::replace(&mut self.checker.depth, self.depth as usize);
        self.checker.define_now(id);
        self.checker.depth = depth;
        let body = self.checker.program.functions[id].body.clone()?;

        let outer_frame = std::mem::take(&mut self.frame);
        let outer_function = self.function.replace(id);
        for (parameter, value) in values.iter().enumerate() {
            let address = self.local(LocalId::new(parameter))?;
            self.store(address, value)?;
        }
        self.steps += STEPS_PER_CALL;
        let outcome = self.run(&body)?;
        self.frame = outer_frame;
        self.function = outer_function;

        match outcome {
            StatementOutcome::Return(value) => Some(value),
            _ => self.checker.program.functions[id].result.is_void().then(Vec::new),
        }
    }

    fn run(&mut self, stmt: &Stmt) -> Option<StatementOutcome> {
        self.step(|evaluator| evaluator.run_here(stmt))
    }

    fn run_here(&mut self, stmt: &Stmt) -> Option<StatementOutcome> {
        match &stmt.kind {
            StmtKind::Expr(expr) => _ = self.value(expr)?,
            StmtKind::Declare(locals) => {
                for (id, init) in locals {
                    self.initialize(*id, init)?;
                }
            }
            StmtKind::Block(statements) => return self.run_all(statements),
            StmtKind::If { condition, then, otherwise } => {
                if self.holds(condition)? {
                    return self.run(then);
                } else if let Some(otherwise) = otherwise {
                    return self.run(otherwise);
                }
            }
            StmtKind::Loop { condition, step, body, tests_first } => {
                return self.run_loop(condition.as_ref(), step.as_ref(), body, *tests_first);
            }
            StmtKind::Label(_) => {}
            StmtKind::Break => return Some(StatementOutcome::Break),
            StmtKind::Continue => return Some(StatementOutcome::Continue),
            StmtKind::Return(None) => return Some(StatementOutcome::Return(Vec::new())),
            StmtKind::Return(Some(value)) => {
                return self.value(value).map(StatementOutcome::Return);
            }
            StmtKind::Switch { value, cases, default, body } => {
                let bits = self.bits(value)?;
                let chosen = cases.iter().find(|(case, _)| *case == bits).map(|(_, label)| *label);
                if let Some(label) = chosen.or(*default) {
                    match self.run_all(statements_from(label, body)?)? {
                        StatementOutcome::Break => {}
                        outcome => return Some(outcome),
                    }
                }
            }
            StmtKind::Goto(_) => return None,
        }
        Some(StatementOutcome::Next)
    }

    fn initialize(&mut self, id: LocalId, init: &Init) -> Option<()> {
        match init {
            Init::None => {}
            Init::Value(value) => {
                let value = self.value(value)?;
                let address = self.local(id)?;
                self.store(address, &value)?;
            }
            Init::InPlace(call) => _ = self.value(call)?,
            Init::Bytes(_) => return None,
        }
        Some(())
    }

    fn run_loop(
        &mut self,
        condition: Option<&Expr>,
        step: Option<&Expr>,
        body: &Stmt,
        tests_first: bool,
    ) -> Option<StatementOutcome> {
        let mut tests = tests_first;
        loop {
            if tests
                && let Some(condition) = condition
                && !self.holds(condition)?
            {
                return Some(StatementOutcome::Next);
            }
            tests = true;

            match self.run(body)? {
                StatementOutcome::Break => return Some(StatementOutcome::Next),
                returned @ StatementOutcome::Return(_) => return Some(returned),
                StatementOutcome::Next | StatementOutcome::Continue => {}
            }
            if let Some(step) = step {
                self.value(step)?;
            }
        }
    }

    fn run_all(&mut self, statements: &[Stmt]) -> Option<StatementOutcome> {
        for stmt in statements {
            match self.run(stmt)? {
                StatementOutcome::Next => {}
                jump => return Some(jump),
            }
        }
        Some(StatementOutcome::Next)
    }
}
