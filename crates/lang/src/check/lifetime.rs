//! Where objects are made and when they are destroyed.
//!
//! A value that has no address owns its object. It moves, as its bytes, to whatever it
//! initialises: a variable, a parameter or a result. Otherwise it becomes a temporary. An object
//! that could tell that it was moved is [pinned](super::pinned), and is made in its place.

use super::special::SpecialMember;
use super::{Checker, build};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, ExprKind, LabelId, LocalId, Stmt, StmtKind};
use crate::source::Span;
use crate::types::{Scalar, Type};
use crate::unwinding::ExceptionLanding;

/// What must be done when the life of one object ends.
#[derive(Clone)]
pub struct Cleanup {
    pub local: Option<LocalId>,
    pub action: Expr,
    /// For a temporary, whether it was made: it may be in an arm that was not taken.
    pub flag: Option<Expr>,
    /// The jumps whose code passes here, each with the label at which later ones can join it.
    pub exits: Vec<(ExitKind, LabelId)>,
    /// Where an exception goes while this is the newest object, once that is known.
    pub landing: Option<ExceptionLanding>,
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

    /// Whether there is a `local`, and this destroys it.
    pub fn is_for(&self, local: Option<LocalId>) -> bool {
        local.is_some() && self.local == local
    }

    /// The action as a statement at `span`.
    fn statement(&self, span: Span) -> Stmt {
        build::statement(Expr { span, ..self.action.clone() })
    }

    /// The action for a temporary, which is skipped unless the temporary was made.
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
pub enum ExitKind {
    Return,
    Break,
    Continue,
    Goto(LabelId),
}

/// Jumps to one place share their code from every so many objects on. Otherwise many objects and
/// many jumps would make a program grow with the square of its length.
pub const OBJECTS_PER_LABEL: usize = 32;
/// Bounds the code for jumps to different places, which can share nothing.
const MAX_DESTRUCTIONS_AT_JUMPS: usize = 200_000;

impl Checker<'_> {
    /// The address of a place. Any other value is first put in a temporary.
    pub(super) fn address_of(&mut self, expr: Expr) -> Expr {
        let ty = expr.ty.clone().pointer_to();
        let span = expr.span;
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
                let then = self.address_of(then);
                let otherwise = self.address_of(otherwise);
                build::conditional(condition, then, otherwise, span)
            }
            ExprKind::Assign { place, value, .. } => {
                let pointer = self.new_temporary(ty, span);
                let find = build::assign(pointer.clone(), self.address_of(*place), span);
                let store = build::assign(build::deref(pointer.clone(), span), *value, span);
                build::sequence(find, build::sequence(store, pointer))
            }
            _ => self.materialize(expr),
        }
    }

    /// Puts a value in a temporary that lasts to the end of the full expression, and gives the
    /// temporary's address.
    fn materialize(&mut self, value: Expr) -> Expr {
        if let Some(chosen) = self.chosen_operand(&value) {
            return chosen;
        }
        let span = value.span;
        let temporary = self.new_temporary(value.ty.unqualified(), span);
        let mut fill = self.emplace(temporary.clone(), value);

        let destruction = self.destroy(temporary.clone());
        if let Some(action) = self.diagnostics.recover(destruction).flatten() {
            let flag = self.new_temporary(Scalar::Bool.into(), span);
            fill = build::sequence(fill, build::set(&flag, true));
            let cleanup = Cleanup { flag: Some(flag), ..Cleanup::new(temporary.local(), action) };
            self.body.temporaries.push(cleanup);
        }
        build::sequence(fill, self.address_of(temporary))
    }

    /// The address of the operand that a call of `std::min` or its like chooses. C++ returns a
    /// reference there, but for numbers the built-in headers return a copy, which keeps variables
    /// in registers.
    pub(super) fn chosen_operand(&mut self, value: &Expr) -> Option<Expr> {
        let ExprKind::Call(callee, arguments) = &value.kind else { return None };
        let ExprKind::Function(id) = callee.kind else { return None };
        let function = &self.program.functions[id];
        let (template, _) = function.name.split_once('<')?;
        let helper = match (template, arguments.len()) {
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
        let temporary = self.new_temporary(ty.unqualified(), span);
        arguments.insert(0, self.address_of(temporary.clone()));
        build::sequence(build::call(function, arguments, Type::VOID, span), temporary)
    }

    /// For a value from [`Self::constructed`] or [`Self::call_value`], its temporary and which
    /// argument points to that.
    pub(super) fn construction_site(&self, value: &Expr) -> Option<(LocalId, usize)> {
        let ExprKind::Sequence(call, result) = &value.kind else { return None };
        let ExprKind::Call(_, arguments) = &call.kind else { return None };
        let id = result.local()?;
        let is_site = |argument: &Expr| match &argument.kind {
            ExprKind::AddressOf(place) => place.local() == Some(id),
            _ => false,
        };
        let index = arguments.iter().position(is_site)?;
        self.body.locals[id].name.is_empty().then_some((id, index))
    }

    /// Initialises a place. A constructor runs right there, so that its `this` stays valid.
    pub(super) fn emplace(&mut self, place: Expr, value: Expr) -> Expr {
        let span = value.span;
        match (self.construction_site(&value), value.kind) {
            (Some((unused, index)), ExprKind::Sequence(mut call, _)) => {
                // The temporary is no longer needed, so it shrinks to a single byte.
                let local = &mut self.body.locals[unused];
                local.ty = Scalar::Bool.into();
                local.address_taken = false;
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
        if !expr.has_address() && self.needs(&expr.ty, SpecialMember::Destroy) {
            self.materialize(expr)
        } else {
            expr
        }
    }

    /// Ends an outermost expression, and with it its temporaries.
    pub(super) fn end_full_expression(&mut self, expr: Expr) -> Expr {
        let temporaries = std::mem::take(&mut self.body.temporaries);
        let span = expr.span;
        let expr = self.guarded(expr, &temporaries);
        if temporaries.is_empty() {
            return expr;
        }

        let result = if expr.ty.is_void() {
            None
        } else {
            Some(self.new_temporary(expr.ty.unqualified(), span))
        };
        let flags = temporaries.iter().filter_map(|temporary| temporary.flag.as_ref());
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
    pub(super) fn destroy_at_scope_end(&mut self, place: Expr) -> Result<()> {
        self.destroy_at_scope_end_as(place.local(), place)
    }

    /// As [`Self::destroy_at_scope_end`], where `local` is how a `return` names the object in order
    /// to spare it.
    pub(super) fn destroy_at_scope_end_as(
        &mut self,
        local: Option<LocalId>,
        place: Expr,
    ) -> Result<()> {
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
    pub(super) fn end_initial_value(&mut self, ty: &Type, value: Expr) -> Expr {
        let bound = object_behind(&value);
        let is_list = self.list_element(ty.referent().unwrap_or(ty)).is_some();
        let lives_on =
            |last: &mut Cleanup| is_list || ty.referent().is_some() && last.local == bound;
        let extended = self.body.temporaries.pop_if(lives_on);
        let value = self.end_full_expression(value);
        self.body.cleanups.extend(extended);
        value
    }

    /// The statements that destroy what `jump` leaves behind, and then the jump itself. The first
    /// `kept` objects live on, and so does the `spared` local.
    pub(super) fn jump_with_cleanups(
        &mut self,
        exit: ExitKind,
        mut jump: StmtKind,
        kept: usize,
        spared: Option<LocalId>,
        span: Span,
    ) -> Result<Vec<Stmt>> {
        if self.destructions_at_jumps > MAX_DESTRUCTIONS_AT_JUMPS {
            bail!(span, "too many jumps leave too many objects behind";
                "give the objects smaller scopes");
        }

        let mut statements = Vec::new();
        for (index, cleanup) in self.body.cleanups.iter_mut().enumerate().skip(kept).rev() {
            if (index + 1 - kept).is_multiple_of(OBJECTS_PER_LABEL) {
                if let Some((_, label)) = cleanup.exits.iter().find(|(known, _)| *known == exit) {
                    jump = StmtKind::Goto(*label);
                    break;
                }
                let label = self.body.jumps.made_up_label();
                cleanup.exits.push((exit, label));
                statements.push(Stmt { kind: StmtKind::Label(label), span });
            }
            if !cleanup.is_only_for_exceptions && !cleanup.is_for(spared) {
                statements.push(cleanup.statement(span));
            }
        }

        self.destructions_at_jumps += statements.len();
        statements.push(Stmt { kind: jump, span });
        Ok(statements)
    }

    /// Destroys what was made after the first `kept` objects.
    pub(super) fn cleanups_since(&self, kept: usize, span: Span) -> Vec<Stmt> {
        let newest_first = self.body.cleanups.iter().skip(kept).rev();
        let ordinary = newest_first.filter(|cleanup| !cleanup.is_only_for_exceptions);
        ordinary.map(|cleanup| cleanup.statement(span)).collect()
    }
}

fn without_retype(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Retype(inner) if inner.ty.kind == expr.ty.kind => inner,
        _ => expr,
    }
}

/// The local that an address points into, be it to the whole, a member or a base.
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
