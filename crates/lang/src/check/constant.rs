//! Runs `constexpr` functions while compiling. Whatever it cannot do is left for the run.

use rustc_hash::FxHashMap;

use super::{Checker, build};
use crate::intrinsic::Intrinsic;
use crate::ir::*;
use crate::source::Span;
use crate::types::{Type, TypeKind};

const MAX_STEPS: u32 = 2_000_000;
const MAX_OBJECT_BYTES: u64 = 1 << 16;
const MAX_DEPTH: u32 = 1500;

type Bytes = Vec<u8>;
/// An object, counted from one, in the high half, and an offset in the low.
type Pointer = u64;

enum Flow {
    Next,
    Break,
    Continue,
    Return(Bytes),
}

struct Evaluator<'c, 'a> {
    checker: &'c mut Checker<'a>,
    calls_anything: bool,
    objects: Vec<Bytes>,
    globals: FxHashMap<GlobalId, Pointer>,
    /// The locals of the innermost call. Outside any call, only temporaries may be used.
    frame: FxHashMap<LocalId, Pointer>,
    function: Option<FunctionId>,
    assigned: Vec<Pointer>,
    steps: u32,
    depth: u32,
}

impl Checker<'_> {
    pub(super) fn folded(&mut self, expr: Expr) -> Expr {
        self.evaluated(expr, false)
    }

    /// The same value as constants, if it can be worked out.
    pub(super) fn evaluated(&mut self, expr: Expr, calls_anything: bool) -> Expr {
        if expr.constant().is_some() {
            return expr;
        }
        let (objects, globals, frame, assigned) = Default::default();
        let depth = self.depth as u32;
        let mut evaluator = Evaluator {
            checker: self,
            calls_anything,
            objects,
            globals,
            frame,
            function: None,
            assigned,
            steps: 0,
            depth,
        };
        let mut parts = Vec::new();
        match evaluator
            .value(&expr)
            .and_then(|bytes| take_apart(&bytes, &expr.ty, 0, expr.span, &mut parts))
        {
            None => expr,
            Some(()) if expr.ty.scalar().is_some() => parts.remove(0).1,
            Some(()) => Expr { kind: ExprKind::Aggregate(parts), ..expr },
        }
    }
}

/// The numbers in a value. `None` if it points to anything, because those objects end here.
fn take_apart(
    bytes: &[u8],
    ty: &Type,
    at: u64,
    span: Span,
    parts: &mut Vec<(u64, Expr)>,
) -> Option<()> {
    if let TypeKind::Array(element, length) = &ty.kind {
        let size = element.size()?;
        return (0..(*length)?)
            .try_for_each(|index| take_apart(bytes, element, at + index * size, span, parts));
    } else if let Some(layout) = ty.layout() {
        return layout
            .fields
            .iter()
            .try_for_each(|it| take_apart(bytes, &it.ty, at + it.offset, span, parts));
    }
    let bits = to_bits(bytes.get(at as usize..)?, ty)?;
    (ty.arithmetic().is_some() || bits == 0)
        .then(|| parts.push((at, build::constant(bits, ty.unqualified(), span))))
}

/// The statements of a `switch` from one of its labels on, unless that is in an inner block.
fn statements_from(label: LabelId, body: &Stmt) -> Option<&[Stmt]> {
    let StmtKind::Block(statements) = &body.kind else { return None };
    if let [only @ Stmt { kind: StmtKind::Block(_), .. }] = &statements[..] {
        return statements_from(label, only);
    }
    let start =
        statements.iter().position(|it| matches!(it.kind, StmtKind::Label(id) if id == label))?;
    Some(&statements[start..])
}

fn to_bits(bytes: &[u8], ty: &Type) -> Option<u64> {
    let scalar = ty.scalar()?;
    let bits = bytes
        .get(..scalar.size() as usize)?
        .iter()
        .rev()
        .fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    if scalar.size() < 4 && !scalar.is_float() {
        build::integer(bits.into(), scalar, Span::default()).constant()
    } else {
        Some(bits)
    }
}

fn to_bytes(bits: u64, ty: &Type) -> Bytes {
    bits.to_le_bytes()[..ty.size().unwrap_or(0).min(8) as usize].to_vec()
}

impl Evaluator<'_, '_> {
    fn allocate(&mut self, ty: &Type) -> Option<Pointer> {
        let size = ty.size().filter(|&size| size <= MAX_OBJECT_BYTES)?;
        self.steps += size as u32 / 8;
        self.objects.push(vec![0; size as usize]);
        Some((self.objects.len() as u64) << 32)
    }

    fn bytes(&mut self, pointer: Pointer, length: usize) -> Option<&mut [u8]> {
        self.steps += length as u32 / 64;
        self.objects
            .get_mut(((pointer >> 32) as usize).checked_sub(1)?)?
            .get_mut(pointer as u32 as usize..)?
            .get_mut(..length)
    }

    fn store(&mut self, pointer: Pointer, value: &[u8]) -> Option<()> {
        self.bytes(pointer, value.len()).map(|to| to.copy_from_slice(value))
    }

    fn bits(&mut self, expr: &Expr) -> Option<u64> {
        to_bits(&self.value(expr)?, &expr.ty)
    }

    fn local(&mut self, id: LocalId) -> Option<Pointer> {
        if !self.frame.contains_key(&id) {
            let local = match self.function {
                Some(function) => self.checker.program.functions[function].locals.get(id)?,
                None => self
                    .checker
                    .body
                    .locals
                    .get(id)
                    .filter(|it| it.name.is_empty() || it.constant.is_some())?,
            };
            let (ty, constant) = (local.ty.clone(), local.constant);
            let pointer = self.allocate(&ty)?;
            constant.map_or(Some(()), |bits| self.store(pointer, &to_bytes(bits, &ty)))?;
            self.frame.insert(id, pointer);
        }
        self.frame.get(&id).copied()
    }

    fn global(&mut self, id: GlobalId) -> Option<Pointer> {
        if !self.globals.contains_key(&id) {
            let global = &self.checker.program.globals[id];
            let global = (global.space == Space::Literal || global.constant.is_some())
                .then(|| global.clone())?;
            let pointer = self.allocate(&global.ty)?;
            for (offset, initial) in &global.initial {
                let Initial::Bytes(bytes) = initial else { return None };
                self.store(pointer + offset, bytes)?;
            }
            self.globals.insert(id, pointer);
        }
        self.globals.get(&id).copied()
    }

    fn place(&mut self, expr: &Expr) -> Option<Pointer> {
        match &expr.kind {
            ExprKind::Local(id) => self.local(*id),
            ExprKind::Global(id) => self.global(*id),
            ExprKind::Deref(pointer) => self.bits(pointer),
            ExprKind::Field(object, offset) => self.place(object)?.checked_add(*offset),
            ExprKind::Previous => self.assigned.last().copied(),
            _ => {
                let (value, pointer) = (self.value(expr)?, self.allocate(&expr.ty)?);
                self.store(pointer, &value).map(|()| pointer)
            }
        }
    }

    fn step<T>(&mut self, run: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let result =
            if self.steps < MAX_STEPS && self.depth < MAX_DEPTH { run(self) } else { None };
        self.depth -= 1;
        result
    }

    fn value(&mut self, expr: &Expr) -> Option<Bytes> {
        self.step(|it| it.value_here(expr))
    }

    fn value_here(&mut self, expr: &Expr) -> Option<Bytes> {
        let size = expr.ty.size().unwrap_or(0) as usize;
        let operands = |it: &mut Self, all: &[Expr]| {
            let mut values = [0; 3];
            all.iter()
                .zip(&mut values)
                .try_for_each(|(operand, value)| it.bits(operand).map(|bits| *value = bits))?;
            Some(values)
        };
        let bits = match &expr.kind {
            ExprKind::Constant(bits) => *bits,
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Deref(_)
            | ExprKind::Field(..)
            | ExprKind::Previous => {
                let pointer = self.place(expr)?;
                return Some(self.bytes(pointer, size)?.to_vec());
            }
            ExprKind::AddressOf(place) => self.place(place)?,
            ExprKind::Retype(inner) if expr.ty.scalar().is_some() => self.bits(inner)?,
            ExprKind::Retype(inner) => return self.value(inner),
            ExprKind::Op(op, all) => {
                op.evaluate(operands(self, all).filter(|it| !op.divides_integers() || it[1] != 0)?)
            }
            ExprKind::Intrinsic(Intrinsic::Math(function), all) => {
                operands(self, all).map(|[a, b, _]| function.evaluate(size == 8, a, b))?
            }
            ExprKind::Intrinsic(Intrinsic::Guarded(_), inner) => return self.value(&inner[0]),
            ExprKind::Offset { pointer, index, scale } => {
                let (pointer, count) =
                    (self.bits(pointer)?, index.ty.scalar()?.integer(self.bits(index)?));
                pointer.wrapping_add_signed((count as i64).wrapping_mul(*scale))
            }
            ExprKind::Assign { place, value, yields_previous } => {
                // Only a call's own variables, and temporaries, may change.
                let pointer = self
                    .place(place)
                    .filter(|it| !self.globals.values().any(|global| global >> 32 == it >> 32))?;
                let old = self.bytes(pointer, size)?.to_vec();
                self.assigned.push(pointer);
                let new = self.value(value)?;
                self.assigned.pop();
                return self
                    .store(pointer, &new)
                    .map(|()| if *yields_previous { old } else { new });
            }
            ExprKind::Conditional(parts) => {
                let chosen = if self.bits(&parts[0])? != 0 { 1 } else { 2 };
                return self.value(&parts[chosen]);
            }
            ExprKind::Sequence(first, second) => {
                return self.value(first).and_then(|_| self.value(second));
            }
            ExprKind::Aggregate(parts) => {
                let pointer = self.allocate(&expr.ty)?;
                parts.iter().try_for_each(|(at, part)| {
                    self.value(part).and_then(|it| self.store(pointer + at, &it))
                })?;
                return Some(self.bytes(pointer, size)?.to_vec());
            }
            ExprKind::Call(callee, arguments) if let ExprKind::Function(id) = callee.kind => {
                return self.call(id, arguments);
            }
            _ => return None,
        };
        Some(to_bytes(bits, &expr.ty))
    }

    fn call(&mut self, id: FunctionId, arguments: &[Expr]) -> Option<Bytes> {
        if !self.calls_anything && !self.checker.constexpr.contains(&id) {
            return None;
        }
        let arguments = arguments.iter().map(|it| self.value(it)).collect::<Option<Vec<_>>>()?;
        // Checking the function takes stack on top of this call's.
        let depth = std::mem::replace(&mut self.checker.depth, self.depth as usize);
        self.checker.define_now(id);
        self.checker.depth = depth;
        let body = self.checker.program.functions[id].body.clone()?;
        let outer = (std::mem::take(&mut self.frame), self.function.replace(id));
        arguments
            .iter()
            .enumerate()
            .try_for_each(|(id, value)| self.local(id).and_then(|to| self.store(to, value)))?;
        self.steps += 20;
        let flow = self.run(&body)?;
        (self.frame, self.function) = outer;
        if let Flow::Return(value) = flow {
            Some(value)
        } else {
            self.checker.program.functions[id].result.is_void().then(Vec::new)
        }
    }

    fn run(&mut self, stmt: &Stmt) -> Option<Flow> {
        self.step(|it| it.run_here(stmt))
    }

    fn run_here(&mut self, stmt: &Stmt) -> Option<Flow> {
        match &stmt.kind {
            StmtKind::Expr(expr) => _ = self.value(expr)?,
            StmtKind::Declare(locals) => {
                for (id, init) in locals {
                    match init {
                        Init::None => {}
                        Init::Value(value) => self
                            .value(value)
                            .zip(self.local(*id))
                            .and_then(|(value, to)| self.store(to, &value))?,
                        Init::InPlace(call) => _ = self.value(call)?,
                        Init::Bytes(_) => return None,
                    }
                }
            }
            StmtKind::Block(statements) => return self.run_all(statements),
            StmtKind::If { condition, then, otherwise } => {
                let arm = if self.bits(condition)? != 0 { Some(then) } else { otherwise.as_ref() };
                return arm.map_or(Some(Flow::Next), |arm| self.run(arm));
            }
            StmtKind::Loop { condition, step, body, tests_first } => {
                let mut tests = *tests_first;
                while !std::mem::replace(&mut tests, true)
                    || condition.as_ref().map_or(Some(1), |it| self.bits(it))? != 0
                {
                    match self.run(body)? {
                        Flow::Break => break,
                        done @ Flow::Return(_) => return Some(done),
                        _ => _ = step.as_ref().map_or(Some(Vec::new()), |it| self.value(it))?,
                    }
                }
            }
            StmtKind::Label(_) => {}
            StmtKind::Break => return Some(Flow::Break),
            StmtKind::Continue => return Some(Flow::Continue),
            StmtKind::Return(value) => {
                return value
                    .as_ref()
                    .map_or(Some(Vec::new()), |it| self.value(it))
                    .map(Flow::Return);
            }
            StmtKind::Switch { value, cases, default, body } => {
                let bits = self.bits(value)?;
                let chosen = cases.iter().find(|case| case.0 == bits).map(|case| case.1);
                if let Some(label) = chosen.or(*default) {
                    let flow = self.run_all(statements_from(label, body)?)?;
                    return Some(if let Flow::Break = flow { Flow::Next } else { flow });
                }
            }
            StmtKind::Goto(_) => return None,
        }
        Some(Flow::Next)
    }

    fn run_all(&mut self, statements: &[Stmt]) -> Option<Flow> {
        let mut flows = statements.iter().map(|stmt| self.run(stmt));
        flows.find(|flow| !matches!(flow, Some(Flow::Next))).unwrap_or(Some(Flow::Next))
    }
}
