//! Lambdas: a class with a member for each capture, and an `operator()`.

use super::class::{Member, State};
use super::overload::{Call, Candidate};
use super::scope::ScopeKind;
use super::{Callable, Checker, Symbol};
use crate::ast::{self, ExprKind as Syntax, Ident, Lambda, Path};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, ExprKind};
use crate::source::Span;
use crate::types::{Layout, Type, TypeKind};

impl Checker<'_> {
    pub(super) fn lambda(&mut self, lambda: &Lambda, span: Span) -> Result<Expr> {
        self.note_lambda(&lambda.call, span);
        let around = self.body.function.map(|id| self.program.functions[id].name.clone());
        let fresh = self.lambdas.len() + 1;
        let number = *self.lambdas.entry((around.unwrap_or_default(), span)).or_insert(fresh);
        let class = self.new_class(&format!("lambda {number}"), self.scope);
        (self.classes[class].is_closure, self.classes[class].state) = (true, State::Opened);
        let (mut layout, mut values) = (Layout::new(1, false), Vec::new());
        let implied = self.implied_captures(lambda);
        for ast::Capture { name, by_reference, value } in lambda.captures.iter().chain(&implied) {
            let value = self.expression(value)?;
            let (ty, value) = match value.ty.kind {
                _ if *by_reference => {
                    (value.ty.clone().reference_to(false), self.address_of(value))
                }
                TypeKind::Array(..) => (value.ty.clone(), self.copy_array(value)?),
                _ => {
                    (value.ty.unqualified(), self.convert(value.clone(), &value.ty.unqualified())?)
                }
            };
            values.push((
                self.add_member(
                    &mut layout,
                    Member::new(name.name.clone(), class, ty),
                    1,
                    name.span,
                )?,
                value,
            ));
        }
        self.close_class(class, layout, span)?;
        let (scope, side) = (self.classes[class].scope, self.lambda_side(&lambda.call));
        let call =
            self.in_scope(scope, |checker| checker.callable(&lambda.call, 0, Some(class), side))?;
        self.scopes[scope]
            .symbols
            .insert(call.name.name.clone(), Symbol::Functions(vec![call.clone()]));
        if values.is_empty() {
            self.classes[class].as_function =
                Some(self.in_scope(scope, |it| it.callable(&lambda.call, 0, None, side))?);
        }
        if let Some(signature) = &call.signature {
            let id = self.function_id(&call, &[], signature, span)?;
            self.constexpr.insert(id);
            self.define_now(id);
        }
        Ok(Expr::new(ExprKind::Aggregate(values), self.classes[class].ty.clone(), span))
    }

    /// What `[=]` or `[&]` captures: the variables that the body names, and `this` for any member.
    fn implied_captures(&self, lambda: &Lambda) -> Vec<ast::Capture> {
        let Some(by_reference) = lambda.rest_by_reference else { return Vec::new() };
        let parameters = lambda.call.declarators[0]
            .declarator
            .function()
            .into_iter()
            .flat_map(|it| &it.parameters);
        let own = parameters
            .filter_map(|it| it.ty.declarator.name.as_ref())
            .chain(lambda.captures.iter().map(|it| &it.name));
        let mut taken: Vec<_> = own.map(|it| it.name.clone()).collect();
        let mut captures = Vec::new();
        for mention in &lambda.mentions {
            let is_variable = match self.find(self.scope, &mention.name, false) {
                _ if taken.contains(&mention.name) => continue,
                Some(Symbol::Local { body, constant: None, .. }) if body == self.body.id => true,
                Some(Symbol::Member(member)) => self.classes[member.class].is_closure,
                Some(Symbol::Functions(all)) if all.iter().any(|it| it.class.is_some()) => false,
                None if &*mention.name == "this" => false,
                _ => continue,
            };
            let (name, kind) = match is_variable {
                true => (mention.clone(), Syntax::Name(Path::of(mention.clone()))),
                false if self.written_this(mention.span).is_some() => {
                    (Ident::new("this", mention.span), Syntax::This)
                }
                false => continue,
            };
            if !taken.contains(&name.name) {
                taken.push(name.name.clone());
                let value = ast::Expr { kind, span: name.span };
                captures.push(ast::Capture {
                    name,
                    by_reference: by_reference && is_variable,
                    value,
                });
            }
        }
        captures
    }

    /// The function that a lambda is, if it captures nothing and `to` can point to it.
    pub(super) fn lambda_as_function(&mut self, from: &Type, to: &Type) -> Option<Candidate> {
        let (callable, TypeKind::Function(wanted)) =
            (self.classes[from.class()?].as_function.clone()?, &to.pointee()?.kind)
        else {
            return None;
        };
        let candidate = self
            .instantiate(&callable, &Call::new("", Vec::new(), callable.name.span), &[])
            .ok()?;
        (candidate.signature.parameters == wanted.parameters).then_some(candidate)
    }

    pub(super) fn is_lambda(&self, callable: &Callable) -> bool {
        let ScopeKind::Class(class) = self.scopes[callable.scope].kind else { return false };
        self.classes[class].is_closure
    }

    pub(super) fn this_pointer(&mut self, span: Span) -> Result<Expr> {
        match self.written_this(span) {
            Some(object) => Ok(self.address_of(object)),
            None => bail!(span, "there is no `this` here"),
        }
    }
}
