//! Where objects are made and when they are destroyed.
//!
//! A value that has no address owns its object. It moves, as its bytes, to whatever it initialises:
//! a variable, a parameter or a result. Otherwise it becomes a temporary.

use super::special::Special;
use super::{Checker, build};
use crate::diagnostic::Result;
use crate::ir::{Expr, ExprKind, LocalId, Stmt};
use crate::source::Span;
use crate::types::{Scalar, Type};

#[derive(Clone)]
pub struct Cleanup {
    pub local: Option<LocalId>,
    action: Expr,
    /// For a temporary, whether it was made: it may be in an arm that was not taken.
    flag: Option<Expr>,
}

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
        let span = value.span;
        let temporary = self.new_local("".into(), value.ty.unqualified(), span);
        let mut fill = self.emplace(temporary.clone(), value);
        let destruction = self.destroy(temporary.clone());
        if let Some(action) = self.diagnostics.recover(destruction).flatten() {
            let flag = self.new_local("".into(), Scalar::Bool.into(), span);
            fill = build::sequence(fill, build::set(&flag, true));
            self.body.temporaries.push(Cleanup {
                local: temporary.local(),
                action,
                flag: Some(flag),
            });
        }
        build::sequence(fill, self.address_of(temporary))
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

    /// The temporary of a value from [`Self::constructed`].
    pub(super) fn construction_site(&self, value: &Expr) -> Option<LocalId> {
        let ExprKind::Sequence(call, result) = &value.kind else { return None };
        let (ExprKind::Call(_, arguments), Some(id)) = (&call.kind, result.local()) else {
            return None;
        };
        let is_site =
            matches!(&arguments.first()?.kind, ExprKind::AddressOf(it) if it.local() == Some(id));
        (is_site && self.body.locals[id].name.is_empty()).then_some(id)
    }

    /// Initialises a place. A constructor runs right there, so that its `this` stays valid.
    pub(super) fn emplace(&mut self, place: Expr, value: Expr) -> Expr {
        let span = value.span;
        match (self.construction_site(&value), value.kind) {
            (Some(unused), ExprKind::Sequence(mut call, _)) => {
                let local = &mut self.body.locals[unused];
                (local.ty, local.address_taken) = (Scalar::Bool.into(), false);
                if let ExprKind::Call(_, arguments) = &mut call.kind {
                    arguments[0] = self.address_of(place);
                }
                *call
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
        for Cleanup { action, flag, .. } in temporaries.into_iter().rev() {
            steps.extend(
                flag.map(|flag| build::conditional(flag, action, build::nothing(span), span)),
            );
        }
        steps.extend(result.map(build::copied));
        Expr { span, ..build::sequence_of(steps, span) }
    }

    /// Makes the end of the current scope destroy an object.
    pub(super) fn own(&mut self, place: Expr) -> Result<()> {
        let (local, action) = (place.local(), self.destroy(place)?);
        self.body.cleanups.extend(action.map(|action| Cleanup { local, action, flag: None }));
        Ok(())
    }

    /// Whether a variable of type `ty` would refer to a temporary in `value`.
    pub(super) fn binds_temporary(&self, ty: &Type, value: &Expr) -> bool {
        let is_temporary = |id: LocalId| self.body.locals[id].name.is_empty();
        let is_list = self.list_element(ty).is_some() && value.has_effects();
        is_list || ty.referent().is_some() && object_behind(value).is_some_and(is_temporary)
    }

    /// Lets the temporary that a variable of type `ty` refers to live as long as the variable.
    pub(super) fn extend_lifetime(&mut self, ty: &Type, value: &Expr) {
        let bound = object_behind(value);
        let is_list = self.list_element(ty.referent().unwrap_or(ty)).is_some();
        let extended = self
            .body
            .temporaries
            .pop_if(|last| is_list || ty.referent().is_some() && last.local == bound);
        self.body.cleanups.extend(extended);
    }

    /// Destroys what was made after the first `kept` objects, but for one that is being returned.
    pub(super) fn cleanups_since(
        &self,
        kept: usize,
        spared: Option<LocalId>,
        span: Span,
    ) -> Vec<Stmt> {
        let all = self.body.cleanups.iter().skip(kept).rev();
        let wanted = all.filter(|it| spared.is_none() || it.local != spared);
        wanted.map(|it| build::statement(Expr { span, ..it.action.clone() })).collect()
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
