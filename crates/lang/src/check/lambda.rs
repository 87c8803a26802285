//! Lambdas: a class with a member for each capture, and an `operator()`.

use std::rc::Rc;

use super::callable::declared_side;
use super::class::{ClassPart, ClassState};
use super::overload::{CallSite, Candidate};
use super::scope::ScopeKind;
use super::{Callable, Checker, Symbol};
use crate::ast::{self, Declaration, ExprKind as Syntax, Ident, Lambda, QualifiedName};
use crate::diagnostic::Result;
use crate::ids::ClassId;
use crate::ir::{Expr, ExprKind, Side};
use crate::source::Span;
use crate::types::{Layout, Type, TypeKind};

impl Checker<'_> {
    pub(super) fn lambda(&mut self, lambda: &Lambda, span: Span) -> Result<Expr> {
        self.note_lambda(&lambda.call, span);
        let class = self.closure_class(span);
        let mut layout = Layout::new(1, false);
        let mut values = Vec::new();
        let implied = self.implied_captures(lambda);
        for capture in lambda.captures.iter().chain(&implied) {
            let (ty, value) = self.captured_value(capture)?;
            let member = ClassPart::new(capture.name.name.clone(), class, ty);
            let offset = self.add_member(&mut layout, member, 1, capture.name.span)?;
            values.push((offset, value));
        }
        self.close_class(class, layout, span)?;

        let scope = self.classes[class].scope;
        let side = self.lambda_side(&lambda.call);
        let call =
            self.in_scope(scope, |checker| checker.callable(&lambda.call, 0, Some(class), side))?;
        let overloads = Symbol::Functions(vec![call.clone()]);
        self.scopes[scope].symbols.insert(call.name.name.clone(), overloads);
        if values.is_empty() {
            let function =
                self.in_scope(scope, |checker| checker.callable(&lambda.call, 0, None, side))?;
            self.classes[class].as_function = Some(function);
        }

        if let Some(signature) = &call.signature {
            let id = self.function_id(&call, &[], signature, span)?;
            self.constexpr.insert(id);
            self.define_now(id);
        }
        Ok(Expr::new(ExprKind::Aggregate(values), self.classes[class].ty.clone(), span))
    }

    /// Opens the class of the lambda at `span`. The class has the same name in both passes.
    fn closure_class(&mut self, span: Span) -> ClassId {
        let around = self.body.function.map(|id| self.program.functions[id].name.clone());
        let fresh = self.lambdas.len() + 1;
        let number = *self.lambdas.entry((around.unwrap_or_default(), span)).or_insert(fresh);

        let class = self.new_class(&format!("lambda {number}"), self.scope);
        self.classes[class].is_closure = true;
        self.classes[class].state = ClassState::Opened;
        class
    }

    /// The type of the member that holds a capture, and its value.
    fn captured_value(&mut self, capture: &ast::Capture) -> Result<(Type, Expr)> {
        let value = self.expression(&capture.value)?;
        Ok(if capture.by_reference {
            (value.ty.clone().reference_to(false), self.address_of(value))
        } else if let TypeKind::Array(..) = value.ty.kind {
            (value.ty.clone(), self.copy_array(value)?)
        } else {
            let ty = value.ty.unqualified();
            let copy = self.convert(value, &ty)?;
            (ty, copy)
        })
    }

    /// The side that a lambda names, or else that of the function around it.
    fn lambda_side(&self, declaration: &Declaration) -> Side {
        let around = if self.body.side == Side::Kernel { Side::Device } else { self.body.side };
        declared_side(declaration.specifiers.keywords).unwrap_or(around)
    }

    /// What `[=]` or `[&]` captures: the variables that the body names, and `this` for any member.
    fn implied_captures(&self, lambda: &Lambda) -> Vec<ast::Capture> {
        let Some(by_reference) = lambda.rest_by_reference else { return Vec::new() };
        let function = lambda.call.declarators[0].declarator.function();
        let parameters = function.into_iter().flat_map(|function| &function.parameters);
        let parameter_names =
            parameters.filter_map(|parameter| parameter.ty.declarator.name.as_ref());
        let capture_names = lambda.captures.iter().map(|capture| &capture.name);
        let mut taken: Vec<_> =
            parameter_names.chain(capture_names).map(|name| name.name.clone()).collect();

        let mut captures = Vec::new();
        for mention in &lambda.mentions {
            if taken.contains(&mention.name) {
                continue;
            }
            // A name that is no variable is a member, for which the lambda needs `this`.
            let is_method = |callable: &Rc<Callable>| callable.class.is_some();
            let is_variable = match self.find(self.scope, &mention.name) {
                Some(Symbol::Local { body, constant: None, .. }) if body == self.body.id => true,
                Some(Symbol::Member(member)) => self.classes[member.class].is_closure,
                Some(Symbol::Functions(overloads)) if overloads.iter().any(is_method) => false,
                None if &*mention.name == "this" => false,
                _ => continue,
            };
            let (name, kind) = if is_variable {
                (mention.clone(), Syntax::Name(QualifiedName::of(mention.clone())))
            } else if self.written_this(mention.span).is_some() {
                (Ident::new("this", mention.span), Syntax::This)
            } else {
                continue;
            };

            if !taken.contains(&name.name) {
                taken.push(name.name.clone());
                let value = ast::Expr { kind, span: name.span };
                let by_reference = by_reference && is_variable;
                captures.push(ast::Capture { name, by_reference, value });
            }
        }
        captures
    }

    /// The function that a lambda is, if it captures nothing and `to` can point to it.
    pub(super) fn lambda_as_function(&mut self, from: &Type, to: &Type) -> Option<Candidate> {
        let callable = self.classes[from.class()?].as_function.clone()?;
        let TypeKind::Function(wanted) = &to.pointee()?.kind else { return None };
        let call = CallSite::new("", Vec::new(), callable.name.span);
        let candidate = self.instantiate(&callable, &call, &[]).ok()?;
        (candidate.signature.parameters == wanted.parameters).then_some(candidate)
    }

    pub(super) fn is_lambda(&self, callable: &Callable) -> bool {
        let ScopeKind::Class(class) = self.scopes[callable.scope].kind else { return false };
        self.classes[class].is_closure
    }
}
