//! Overload resolution: which function a call means.

use std::cmp::{Ordering, Reverse};
use std::rc::Rc;

use super::conversion::{Fit, Rank, mismatch};
use super::deduce::Deduction;
use super::scope::{ScopeKind, add_overloads};
use super::template::Binding;
use super::{Callable, Checker, Symbol};
use crate::ast::{BaseType, CONSTRUCTOR, Ident};
use crate::diagnostic::{Error, Result, bail};
use crate::help::prototype;
use crate::ir::{Expr, Side};
use crate::nvcc::Warning;
use crate::source::Span;
use crate::types::{Signature, Type, TypeKind};

pub struct Call {
    pub name: Ident,
    pub explicit: Vec<Binding>,
    /// What a method is called on. For an operator, its first operand, which a plain function takes too.
    pub object: Option<Expr>,
    pub arguments: Vec<Expr>,
    pub is_operator: bool,
    /// Its name has a class before it, so it is no virtual call.
    pub is_qualified: bool,
    pub span: Span,
}

impl Call {
    pub fn new(name: &str, arguments: Vec<Expr>, span: Span) -> Self {
        let name = Ident::new(name, span);
        Self {
            name,
            explicit: Vec::new(),
            object: None,
            arguments,
            is_operator: false,
            is_qualified: false,
            span,
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.object.iter().filter(|_| self.is_operator).chain(&self.arguments)
    }

    fn types(&self) -> String {
        self.operands().map(|it| it.ty.decayed().to_string()).collect::<Vec<_>>().join(", ")
    }
}

/// An overload that can take a call's arguments.
pub struct Candidate {
    pub callable: Rc<Callable>,
    pub bindings: Vec<Binding>,
    pub signature: Rc<Signature>,
    pub fits: Vec<Fit>,
}

impl Candidate {
    /// How much of its parameters' types a template spells out.
    fn specificity(&self) -> (i32, usize, Reverse<usize>) {
        let each = self.callable.parameters().iter().map(|it| {
            let is_parameter = |name| self.callable.declaration.template_parameters().iter().any(|it| it.name.name == name);
            let is_open = matches!(&it.ty.specifiers.base, BaseType::Named(path) if path.plain().cloned().is_some_and(is_parameter));
            it.ty.declarator.derived.len() as i32 - 4 * i32::from(is_open) - 8 * i32::from(it.ty.declarator.is_pack)
        });
        let constants =
            self.callable.parameters().iter().filter(|it| it.ty.specifiers.keywords.is_const);
        (
            each.sum(),
            constants.count(),
            Reverse(self.callable.declaration.template_parameters().len()),
        )
    }
}

impl Checker<'_> {
    /// Adds the functions that are declared beside the classes and enums of a call's arguments.
    pub(super) fn add_associated(&self, overloads: &mut Vec<Rc<Callable>>, call: &Call) {
        let classes = call.operands().filter_map(|it| it.ty.pointee().unwrap_or(&it.ty).class());
        let enumeration = |it: &Expr| match &it.ty.kind {
            TypeKind::Enum(name, _) => self.enumerations.get(name).copied(),
            _ => None,
        };
        let mut homes: Vec<_> = call.operands().filter_map(enumeration).collect();
        for class in classes.flat_map(|class| self.lineage(class)) {
            let class = &self.classes[class];
            add_overloads(overloads, class.friends.get(&call.name.name).map_or(&[], Vec::as_slice));
            homes.push(class.scope);
        }
        for home in homes {
            let namespace = &self.scopes[self.namespace_around(home)];
            if let Some(Symbol::Functions(more)) = namespace.symbols.get(&call.name.name) {
                add_overloads(overloads, more);
            }
        }
    }

    /// A body is checked late, but sees only the functions declared above it. A later one can be
    /// found only through an argument's class or enum.
    pub(super) fn drop_later_overloads(&mut self, overloads: &mut Vec<Rc<Callable>>, call: &Call) {
        let Some(position) = self.body.position else { return };
        let is_later = |callable: &Rc<Callable>| {
            !callable.name.span.is_builtin()
                && callable.declaration.position.get() > position
                && self.scopes[callable.scope].kind == ScopeKind::Namespace
        };
        if !overloads.iter().any(is_later) || !call.operands().all(|it| is_fundamental(&it.ty)) {
            return;
        }
        let earlier: Vec<_> = overloads.iter().filter(|it| !is_later(it)).cloned().collect();
        if !self.viable(&earlier, call).is_empty() {
            *overloads = earlier;
        } else if !self.body.unevaluated && self.body.text.overlaps(call.span) {
            let reason = format!("`{}` is declared only further down", call.name.name);
            self.warn(Warning::new(call.name.span, reason, "declare it above this function"));
        }
    }

    /// A template's instance for some arguments. Whether they fit it is not checked.
    pub(super) fn instantiate(
        &mut self,
        callable: &Rc<Callable>,
        call: &Call,
        arguments: &[&Expr],
    ) -> Result<Candidate> {
        let mut bindings = Vec::new();
        if callable.signature.is_none() || !call.explicit.is_empty() {
            let parameters = callable.declaration.template_parameters();
            let mut deduction = Deduction::new(parameters, call.explicit.clone(), &call.name)?;
            self.match_call(&mut deduction, callable.parameters(), arguments)?;
            bindings = self.complete_bindings(deduction, callable.scope, &call.name)?;
        }
        let signature =
            self.signature_with(callable, &bindings).map_err(|it| it.blame(call.span))?;
        Ok(Candidate { callable: callable.clone(), bindings, signature, fits: Vec::new() })
    }

    fn candidate(&mut self, callable: &Rc<Callable>, call: &Call) -> Result<Candidate> {
        let arguments: Vec<_> = match callable.class {
            Some(_) => call.arguments.iter().collect(),
            None => call.operands().collect(),
        };
        let mut candidate = self.instantiate(callable, call, &arguments)?;
        let signature = candidate.signature.clone();
        let parameters = callable.written(&signature);
        let required = parameters
            .len()
            .saturating_sub(callable.parameters().iter().filter(|it| it.default.is_some()).count());
        if arguments.len() < required || arguments.len() > parameters.len() && !signature.variadic {
            let (name, plural) = (self.title(callable), if required == 1 { "" } else { "s" });
            bail!(call.span, "`{name}` takes {required} argument{plural}, but gets {}", arguments.len();
                "it is `{}`", prototype(&name, callable, &signature));
        }
        match (&call.object, signature.parameters.first().and_then(|it| it.referent())) {
            _ if callable.class.is_none() && call.is_operator => {}
            _ if callable.class.is_none() || &*callable.name.name == CONSTRUCTOR => {
                candidate.fits.push(Rank::Exact.into())
            }
            (Some(object), Some(this)) if this.is_const || !object.ty.is_const => {
                candidate.fits.push(Fit::new(
                    Rank::Exact,
                    Some((this.is_const != object.ty.is_const).into()),
                ));
            }
            (Some(_), _) => {
                bail!(call.span, "`{}` may change its object, which is `const` here", self.title(callable);
                "write `const` after its parameters if it does not")
            }
            (None, _) => {
                bail!(call.span, "`{}` is a method, and needs an object", self.title(callable))
            }
        }
        for (index, argument) in arguments.into_iter().enumerate() {
            candidate.fits.push(match parameters.get(index) {
                Some(ty) => self.fit(argument, ty).ok_or_else(|| mismatch(argument, ty))?,
                None => Rank::Variadic.into(),
            });
        }
        Ok(candidate)
    }

    pub(super) fn viable(&mut self, overloads: &[Rc<Callable>], call: &Call) -> Vec<Candidate> {
        overloads.iter().filter_map(|callable| self.candidate(callable, call).ok()).collect()
    }

    pub(super) fn resolve(&mut self, overloads: &[Rc<Callable>], call: &Call) -> Result<Candidate> {
        let viable = self.viable(overloads, call);
        let ([first, rest @ ..], []) = (overloads, &viable[..]) else {
            return self.best(viable, call);
        };
        if rest.first().is_none_or(|it| it.name.span.is_builtin() != first.name.span.is_builtin()) {
            return self.candidate(first, call);
        }
        let (name, signature) = (self.title(first), first.signature.as_ref());
        let wants_address = signature.and_then(|it| first.written(it).first()?.pointee()).is_some()
            && call
                .arguments
                .first()
                .is_some_and(|it| it.is_place() && it.ty.arithmetic().is_some());
        let hint = match wants_address {
            true => Some("use `&` to pass the first argument's address".into()),
            false => signature.map(|it| format!("one form is `{}`", prototype(&name, first, it))),
        };
        Err(Error::new(call.span, format!("no form of `{name}` takes ({})", call.types()))
            .hint(hint))
    }

    pub(super) fn best(&self, mut viable: Vec<Candidate>, call: &Call) -> Result<Candidate> {
        let suits = |it: &Candidate| match (self.body.side, it.callable.side) {
            (Side::Both, side) if self.pass.is_some() => {
                side == Side::Both || (side == Side::Device) == self.on_device()
            }
            (_, side) => self.can_call(side),
        };
        if viable.iter().any(suits) {
            viable.retain(suits);
        }
        let fits_as_well = |a: &Candidate, b: &Candidate| {
            a.fits.iter().zip(&b.fits).all(|(a, b)| a.compare(*b) != Ordering::Greater)
        };
        // Among equals: the user's own, a plain function, one for exactly this side, the host's,
        // the most specific.
        let preference = |it: &Candidate| {
            let is_other_side = (it.callable.side == Side::Both) != (self.body.side == Side::Both);
            let is_template = it.callable.signature.is_none();
            (
                it.callable.name.span.is_builtin(),
                is_template,
                is_other_side,
                it.callable.side == Side::Device,
                is_template.then(|| Reverse(it.specificity())),
            )
        };
        let is_best = |a: &Candidate| {
            let beats =
                |b| fits_as_well(a, b) && (!fits_as_well(b, a) || preference(a) < preference(b));
            viable.iter().all(|b| std::ptr::eq(a, b) || beats(b))
        };
        match viable.iter().position(is_best) {
            Some(index) => Ok(viable.swap_remove(index)),
            None => bail!(call.span, "several forms of `{}` fit ({}) equally well",
                viable.first().map(|it| self.title(&it.callable)).unwrap_or_default(), call.types();
                "cast the arguments to one type"),
        }
    }

    pub(super) fn can_call(&self, side: Side) -> bool {
        match (self.body.side, side) {
            (_, Side::Both) => true,
            // Such a function may be used on one side only, so the side that calls it is checked later.
            (Side::Both, _) => side != Side::Kernel,
            (Side::Host, _) => side != Side::Device,
            (Side::Device | Side::Kernel, _) => side == Side::Device,
        }
    }
}

/// Whether a type leads to no class and no enum.
fn is_fundamental(ty: &Type) -> bool {
    match &ty.kind {
        TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => is_fundamental(inner),
        kind => matches!(kind, TypeKind::Scalar(_) | TypeKind::Void | TypeKind::Null),
    }
}
