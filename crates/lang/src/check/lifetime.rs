//! Where objects are made and when they are destroyed.
//!
//! A value that has no address owns its object. It moves, as its bytes, to whatever it initialises:
//! a variable, a parameter or a result. Otherwise it becomes a temporary. An object that could tell
//! that it was moved is [pinned](super::pinned), and is made in its place.

use super::special::Special;
use super::{Checker, build};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, ExprKind, LabelId, LocalId, Stmt, StmtKind};
use crate::source::Span;
use crate::types::{Scalar, Type};
use crate::unwinding::Landing;

#[derive(Clone)]
pub struct Cleanup {
    pub local: Option<LocalId>,
    pub action: Expr,
    /// For a temporary, whether it was made: it may be in an arm that was not taken.
    pub flag: Option<Expr>,
    /// The jumps that have passed here, each with the label at which it does.
    pub exits: Vec<(Exit, LabelId)>,
    /// Where an exception goes while this is the newest object, once that is known.
    pub landing: Option<Landing>,
    pub is_only_for_exceptions: bool,
}

impl Cleanup {
    pub fn new(local: Option<LocalId>, action: Expr) -> Self {
        Self {
            local,
            action,
            flag: None,
            exits: Vec::new(),
            landing: None,
            is_only_for_exceptions: false,
        }
    }

    /// The end of a temporary.
    pub fn if_made(&self, span: Span) -> Expr {
        let action = self.action.clone();
        match self.flag.clone() {
            Some(flag) => build::conditional(flag, action, build::nothing(span), span),
            None => action,
        }
    }
}

/// Where a jump out of scopes leads. All `return`s of a function give their value the same way.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Return,
    Break,
    Continue,
    Goto(LabelId),
}

/// Jumps to one place share their code from every so many objects on. Otherwise many objects and
/// many jumps would make a program grow with the square of its length.
pub const OBJECTS_PER_LABEL: usize = 32;
/// Jumps to different places can share nothing.
const MAX_DESTRUCTIONS_AT_JUMPS: usize = 200_000;

impl Checker<'_> {
    /// The address of a place. Any other value is first put in a temporary.
    pub(super) fn address_of(&mut self, expr: Expr) -> Expr {
        let (ty, span) = (expr.ty.clone().pointer_to(), expr.span);
        match expr.kind {
            _ if expr.is_place() => {
                if let ExprKind::Local(id) = expr.outermost_object().kind {
                    self.body.locals[id].address_taken = true;
                }
                Expr::new(ExprKind::AddressOf(expr.into()), ty, span)
            }
            ExprKind::Field(object, offset) => {
                let object = build::deref(self.address_of(*object), span);
                self.address_of(Expr { kind: ExprKind::Field(object.into(), offset), ..expr })
            }
            _ if !expr.has_address() => self.materialize(expr),
            ExprKind::Conditional(parts) => {
                let [condition, then, otherwise] = *parts;
                build::conditional(
                    condition,
                    self.address_of(then),
                    self.address_of(otherwise),
                    span,
                )
            }
            ExprKind::Assign { place, value, .. } => {
                let pointer = self.new_local("".into(), ty, span);
                let find = build::assign(pointer.clone(), self.address_of(*place), span);
                let store = build::assign(build::deref(pointer.clone(), span), *value, span);
                build::sequence(find, build::sequence(store, pointer))
            }
            _ => self.materialize(expr),
        }
    }

    fn materialize(&mut self, value: Expr) -> Expr {
        if let Some(chosen) = self.chosen_operand(&value) {
            return chosen;
        }
        let span = value.span;
        let temporary = self.new_local("".into(), value.ty.unqualified(), span);
        let mut fill = self.emplace(temporary.clone(), value);
        let destruction = self.destroy(temporary.clone());
        if let Some(action) = self.diagnostics.recover(destruction).flatten() {
            let flag = self.new_local("".into(), Scalar::Bool.into(), span);
            fill = build::sequence(fill, build::set(&flag, true));
            self.body
                .temporaries
                .push(Cleanup { flag: Some(flag), ..Cleanup::new(temporary.local(), action) });
        }
        build::sequence(fill, self.address_of(temporary))
    }

    /// `std::min` and its like give a reference. For numbers the headers return a copy, which keeps
    /// variables in registers, and this gives the address where that is wanted after all.
    pub(super) fn chosen_operand(&mut self, value: &Expr) -> Option<Expr> {
        let ExprKind::Call(callee, arguments) = &value.kind else { return None };
        let ExprKind::Function(id) = callee.kind else { return None };
        let function = &self.program.functions[id];
        let helper = match (function.name.split_once('<')?.0, arguments.len()) {
            ("std::min", 2) => "__lesser",
            ("std::max", 2) => "__greater",
            ("std::clamp", 3) => "__clamped",
            _ => return None,
        };
        let is_of_numbers = function.span.is_builtin() && value.ty.arithmetic().is_some();
        let operands: Vec<_> = arguments.iter().map(without_retype).cloned().collect();
        if !is_of_numbers || !operands.iter().any(Expr::is_place) {
            return None;
        }
        let chosen = self.call_builtin(helper, operands, value.span).ok()?;
        Some(self.address_of(chosen))
    }

    /// The value that `function` makes at the address that it gets before `arguments`.
    pub(super) fn constructed(
        &mut self,
        ty: &Type,
        function: Expr,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let temporary = self.new_local("".into(), ty.unqualified(), span);
        arguments.insert(0, self.address_of(temporary.clone()));
        build::sequence(
            Expr::new(ExprKind::Call(function.into(), arguments), Type::VOID, span),
            temporary,
        )
    }

    /// For a value from [`Self::constructed`] or [`Self::call_value`], its temporary and which
    /// argument points to that.
    pub(super) fn construction_site(&self, value: &Expr) -> Option<(LocalId, usize)> {
        let ExprKind::Sequence(call, result) = &value.kind else { return None };
        let (ExprKind::Call(_, arguments), Some(id)) = (&call.kind, result.local()) else {
            return None;
        };
        let is_site =
            |it: &Expr| matches!(&it.kind, ExprKind::AddressOf(it) if it.local() == Some(id));
        let index = arguments.iter().position(is_site)?;
        self.body.locals[id].name.is_empty().then_some((id, index))
    }

    /// Initialises a place. A constructor runs right there, so that its `this` stays valid.
    pub(super) fn emplace(&mut self, place: Expr, value: Expr) -> Expr {
        let span = value.span;
        match (self.construction_site(&value), value.kind) {
            (Some((unused, index)), ExprKind::Sequence(mut call, _)) => {
                let local = &mut self.body.locals[unused];
                (local.ty, local.address_taken) = (Scalar::Bool.into(), false);
                if let ExprKind::Call(_, arguments) = &mut call.kind {
                    arguments[index] = self.address_of(place);
                }
                *call
            }
            (_, kind) if self.is_pinned(&value.ty) => {
                self.emplace_parts(place, Expr { kind, ..value })
            }
            (_, kind) => build::assign(place, Expr { kind, ..value }, span),
        }
    }

    /// An expression whose value nothing takes.
    pub(super) fn discard(&mut self, expr: Expr) -> Expr {
        if !expr.has_address() && self.needs(&expr.ty, Special::Destroy) {
            self.materialize(expr)
        } else {
            expr
        }
    }

    /// Ends an outermost expression, and with it its temporaries.
    pub(super) fn full(&mut self, expr: Expr) -> Expr {
        let (temporaries, span) = (std::mem::take(&mut self.body.temporaries), expr.span);
        let expr = self.guarded(expr, &temporaries);
        if temporaries.is_empty() {
            return expr;
        }
        let result =
            (!expr.ty.is_void()).then(|| self.new_local("".into(), expr.ty.unqualified(), span));
        let flags = temporaries.iter().filter_map(|it| it.flag.as_ref());
        let mut steps: Vec<_> = flags.map(|flag| build::set(flag, false)).collect();
        steps.push(match &result {
            Some(result) => build::assign(result.clone(), expr, span),
            None => expr,
        });
        steps.extend(temporaries.iter().rev().map(|temporary| temporary.if_made(span)));
        steps.extend(result.map(build::copied));
        Expr { span, ..build::sequence_of(steps, span) }
    }

    /// Makes the end of the current scope destroy an object.
    pub(super) fn own(&mut self, place: Expr) -> Result<()> {
        self.own_as(place.local(), place)
    }

    /// `local` is how a `return` names the object, to spare it.
    pub(super) fn own_as(&mut self, local: Option<LocalId>, place: Expr) -> Result<()> {
        if let Some(action) = self.destroy(place)? {
            self.body.cleanups.push(Cleanup::new(local, action));
        }
        Ok(())
    }

    /// Whether a variable of type `ty` would refer to a temporary in `value`.
    pub(super) fn binds_temporary(&self, ty: &Type, value: &Expr) -> bool {
        let is_temporary = |id: LocalId| self.body.locals[id].name.is_empty();
        let is_list = self.list_element(ty).is_some() && value.has_effects();
        is_list || ty.referent().is_some() && object_behind(value).is_some_and(is_temporary)
    }

    /// Ends the initial value of a variable of type `ty`. A temporary that it refers to lives on.
    pub(super) fn full_initial_value(&mut self, ty: &Type, value: Expr) -> Expr {
        let bound = object_behind(&value);
        let is_list = self.list_element(ty.referent().unwrap_or(ty)).is_some();
        let extended = self
            .body
            .temporaries
            .pop_if(|last| is_list || ty.referent().is_some() && last.local == bound);
        let value = self.full(value);
        self.body.cleanups.extend(extended);
        value
    }

    /// `jump`, after the end of the objects that it leaves behind.
    pub(super) fn leaving(
        &mut self,
        (exit, mut jump): (Exit, StmtKind),
        kept: usize,
        spared: Option<LocalId>,
        span: Span,
    ) -> Result<Vec<Stmt>> {
        if self.destructions_at_jumps > MAX_DESTRUCTIONS_AT_JUMPS {
            bail!(span, "too many jumps leave too many objects behind"; "give the objects smaller scopes");
        }
        let mut statements = Vec::new();
        for (index, cleanup) in self.body.cleanups.iter_mut().enumerate().skip(kept).rev() {
            if (index + 1 - kept).is_multiple_of(OBJECTS_PER_LABEL) {
                if let Some((_, label)) = cleanup.exits.iter().find(|known| known.0 == exit) {
                    jump = StmtKind::Goto(*label);
                    break;
                }
                let label = self.body.jumps.made_up_label();
                cleanup.exits.push((exit, label));
                statements.push(Stmt { kind: StmtKind::Label(label), span });
            }
            if !cleanup.is_only_for_exceptions && (spared.is_none() || cleanup.local != spared) {
                statements.push(build::statement(Expr { span, ..cleanup.action.clone() }));
            }
        }
        self.destructions_at_jumps += statements.len();
        statements.push(Stmt { kind: jump, span });
        Ok(statements)
    }

    /// Destroys what was made after the first `kept` objects.
    pub(super) fn cleanups_since(&self, kept: usize, span: Span) -> Vec<Stmt> {
        let all =
            self.body.cleanups.iter().skip(kept).rev().filter(|it| !it.is_only_for_exceptions);
        all.map(|it| build::statement(Expr { span, ..it.action.clone() })).collect()
    }
}

fn without_retype(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Retype(inner) if inner.ty.kind == expr.ty.kind => inner,
        _ => expr,
    }
}

/// The local that an address is of, or of a member or a base of.
fn object_behind(address: &Expr) -> Option<LocalId> {
    match &address.kind {
        ExprKind::AddressOf(place) => match &place.outermost_object().kind {
            ExprKind::Deref(pointer) => object_behind(pointer),
            _ => place.outermost_object().local(),
        },
        ExprKind::Sequence(_, inner)
        | ExprKind::Retype(inner)
        | ExprKind::Offset { pointer: inner, .. } => object_behind(inner),
        _ => None,
    }
}
