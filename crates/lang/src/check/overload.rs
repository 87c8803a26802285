//! Overload resolution: which function a call means.

use std::cmp::{Ordering, Reverse};
use std::rc::Rc;

use super::deduce::Deduction;
use super::fit::{ArgumentFit, FitRank, mismatch};
use super::scope::{ScopeKind, add_overloads};
use super::template::TemplateBinding;
use super::{Callable, Checker, Symbol};
use crate::ast::{BaseType, Ident, Parameter};
use crate::diagnostic::{Error, Result, bail};
use crate::help::prototype;
use crate::ir::{Expr, Side};
use crate::nvcc::Warning;
use crate::source::Span;
use crate::types::{Signature, Type, TypeKind};

/// A call whose arguments are checked, but whose overload is still to be chosen.
pub struct CallSite {
    pub name: Ident,
    /// The template arguments that the call writes out.
    pub explicit: Vec<TemplateBinding>,
    /// What a method is called on. For an operator this is the first operand, which a plain
    /// function takes too.
    pub object: Option<Expr>,
    pub arguments: Vec<Expr>,
    pub is_operator: bool,
    /// The name has a class before it, so this is no virtual call.
    pub is_qualified: bool,
    pub span: Span,
}

impl CallSite {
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

    pub fn method(object: Expr, name: &str, arguments: Vec<Expr>, span: Span) -> Self {
        Self { object: Some(object), ..Self::new(name, arguments, span) }
    }

    /// What a plain function would get as its arguments.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.object.iter().filter(|_| self.is_operator).chain(&self.arguments)
    }

    /// The types of the operands, for a message.
    fn types(&self) -> String {
        let types: Vec<_> =
            self.operands().map(|operand| operand.ty.decayed().to_string()).collect();
        types.join(", ")
    }
}

/// An overload that can take a call's arguments.
pub struct Candidate {
    pub callable: Rc<Callable>,
    pub bindings: Vec<TemplateBinding>,
    pub signature: Rc<Signature>,
    pub fits: Vec<ArgumentFit>,
}

/// How much of its parameters' types a template spells out. The greater is the more specific, and
/// the fields count in their order.
#[derive(PartialEq, PartialOrd)]
struct Specificity {
    /// A point for each `*`, `&` and `[]`, less some for each type that is left open.
    structure: i32,
    const_parameters: usize,
    template_parameters: Reverse<usize>,
}

impl Specificity {
    const OPEN_TYPE_PENALTY: i32 = 4;
    const PACK_PENALTY: i32 = 8;

    fn of(template: &Callable) -> Self {
        let template_parameters = template.declaration.template_parameters();
        let mut structure = 0;
        let mut const_parameters = 0;
        for Parameter { ty, .. } in template.parameters() {
            structure += ty.declarator.derived.len() as i32;
            if let BaseType::Named(path) = &ty.specifiers.base
                && let Some(name) = path.plain()
                && template_parameters.iter().any(|parameter| parameter.name.name == *name)
            {
                structure -= Self::OPEN_TYPE_PENALTY;
            }
            if ty.declarator.is_pack {
                structure -= Self::PACK_PENALTY;
            }
            if ty.specifiers.keywords.is_const {
                const_parameters += 1;
            }
        }
        Self {
            structure,
            const_parameters,
            template_parameters: Reverse(template_parameters.len()),
        }
    }
}

/// Decides between overloads that fit equally well. The lesser wins, and the fields count in their
/// order.
#[derive(PartialEq, PartialOrd)]
struct Handicap {
    is_builtin: bool,
    is_template: bool,
    /// Either the caller or the overload is for both sides, and the other is not.
    is_for_other_sides: bool,
    is_device_only: bool,
    generality: Option<Reverse<Specificity>>,
}

impl Candidate {
    /// Whether no argument fits `other` better than it fits this.
    fn fits_as_well_as(&self, other: &Self) -> bool {
        let mut pairs = self.fits.iter().zip(&other.fits);
        pairs.all(|(own, theirs)| own.compare(*theirs) != Ordering::Greater)
    }

    fn handicap(&self, caller: Side) -> Handicap {
        let callable = &self.callable;
        let is_template = callable.signature.is_none();
        Handicap {
            is_builtin: callable.is_builtin(),
            is_template,
            is_for_other_sides: (callable.side == Side::Both) != (caller == Side::Both),
            is_device_only: callable.side == Side::Device,
            generality: is_template.then(|| Reverse(Specificity::of(callable))),
        }
    }

    fn beats(&self, other: &Self, caller: Side) -> bool {
        self.fits_as_well_as(other)
            && (!other.fits_as_well_as(self) || self.handicap(caller) < other.handicap(caller))
    }
}

impl Checker<'_> {
    /// Adds the functions that are declared beside the classes and enums of a call's arguments.
    pub(super) fn add_associated(&self, overloads: &mut Vec<Rc<Callable>>, call: &CallSite) {
        let classes =
            call.operands().filter_map(|Expr { ty, .. }| ty.pointee().unwrap_or(ty).class());
        let enumeration = |operand: &Expr| match &operand.ty.kind {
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

    /// Drops the overloads that are declared below the current body, which is checked late and so
    /// would see them. C++ finds such a function only through an argument's class or enum.
    pub(super) fn drop_later_overloads(
        &mut self,
        overloads: &mut Vec<Rc<Callable>>,
        call: &CallSite,
    ) {
        let Some(position) = self.body.position else { return };
        let is_later = |callable: &Rc<Callable>| {
            !callable.is_builtin()
                && callable.declaration.position.get() > position
                && self.scopes[callable.scope].kind == ScopeKind::Namespace
        };
        if !overloads.iter().any(is_later)
            || !call.operands().all(|operand| is_fundamental(&operand.ty))
        {
            return;
        }

        let earlier: Vec<_> =
            overloads.iter().filter(|callable| !is_later(callable)).cloned().collect();
        if !self.viable_candidates(&earlier, call).is_empty() {
            *overloads = earlier;
        } else if !self.body.unevaluated && self.body.text.overlaps(call.span) {
            let reason = format!("`{}` is declared only further down", call.name.name);
            self.warn(Warning::new(call.name.span, reason, "declare it above this function"));
        }
    }

    /// A template's instance for some arguments. This does not check whether they fit it.
    pub(super) fn instantiate(
        &mut self,
        callable: &Rc<Callable>,
        call: &CallSite,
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
            self.signature_with(callable, &bindings).map_err(|error| error.blame(call.span))?;
        Ok(Candidate { callable: callable.clone(), bindings, signature, fits: Vec::new() })
    }

    /// How a call fits one overload, or why it does not.
    fn candidate(&mut self, callable: &Rc<Callable>, call: &CallSite) -> Result<Candidate> {
        let arguments: Vec<_> = match callable.class {
            Some(_) => call.arguments.iter().collect(),
            None => call.operands().collect(),
        };
        let mut candidate = self.instantiate(callable, call, &arguments)?;
        let signature = candidate.signature.clone();
        let parameters = callable.written(&signature);

        let optional = callable.parameters().iter().filter(|parameter| parameter.default.is_some());
        let required = parameters.len().saturating_sub(optional.count());
        let given = arguments.len();
        if given < required || given > parameters.len() && !signature.variadic {
            let name = self.title(callable);
            let plural = if required == 1 { "" } else { "s" };
            bail!(call.span, "`{name}` takes {required} argument{plural}, but gets {given}";
                "it is `{}`", prototype(&name, callable, &signature));
        }

        // An operator that is a plain function has its first operand among the arguments.
        if callable.class.is_some() || !call.is_operator {
            candidate.fits.push(self.object_fit(callable, &signature, call)?);
        }
        for (index, argument) in arguments.into_iter().enumerate() {
            candidate.fits.push(match parameters.get(index) {
                Some(ty) => self.fit(argument, ty).ok_or_else(|| mismatch(argument, ty))?,
                None => FitRank::Variadic.into(),
            });
        }
        Ok(candidate)
    }

    /// How the object of a call fits `this`. An overload that needs no object fits exactly.
    fn object_fit(
        &self,
        callable: &Callable,
        signature: &Signature,
        call: &CallSite,
    ) -> Result<ArgumentFit> {
        if callable.class.is_none() || callable.is_constructor() {
            return Ok(FitRank::Exact.into());
        }
        let name = || self.title(callable);
        let Some(object) = &call.object else {
            bail!(call.span, "`{}` is a method, and needs an object", name());
        };
        match signature.parameters.first().and_then(Type::referent) {
            Some(this) if this.is_const || !object.ty.is_const => {
                let adds_const = this.is_const != object.ty.is_const;
                Ok(ArgumentFit::new(FitRank::Exact, Some(adds_const.into())))
            }
            _ => bail!(call.span, "`{}` may change its object, which is `const` here", name();
                "write `const` after its parameters if it does not"),
        }
    }

    /// The overloads that can take a call's arguments.
    pub(super) fn viable_candidates(
        &mut self,
        overloads: &[Rc<Callable>],
        call: &CallSite,
    ) -> Vec<Candidate> {
        overloads.iter().filter_map(|callable| self.candidate(callable, call).ok()).collect()
    }

    /// The overload that a call means.
    pub(super) fn resolve_overload(
        &mut self,
        overloads: &[Rc<Callable>],
        call: &CallSite,
    ) -> Result<Candidate> {
        let viable = self.viable_candidates(overloads, call);
        if !viable.is_empty() || overloads.is_empty() {
            return self.best_candidate(viable, call);
        }

        // If only one overload can have been meant, its own error says the most.
        let first = &overloads[0];
        if overloads.get(1).is_none_or(|second| second.is_builtin() != first.is_builtin()) {
            return self.candidate(first, call);
        }
        Err(self.no_form_fits(first, call))
    }

    /// The error for a call that fits none of several overloads, of which `first` is one.
    fn no_form_fits(&self, first: &Callable, call: &CallSite) -> Error {
        let name = self.title(first);
        let hint = first.signature.as_ref().map(|signature| {
            let wants_pointer = first.written(signature).first().and_then(Type::pointee).is_some();
            let is_number_variable =
                |value: &Expr| value.is_place() && value.ty.arithmetic().is_some();
            if wants_pointer && call.arguments.first().is_some_and(is_number_variable) {
                "use `&` to pass the first argument's address".into()
            } else {
                format!("one form is `{}`", prototype(&name, first, signature))
            }
        });
        Error::new(call.span, format!("no form of `{name}` takes ({})", call.types())).hint(hint)
    }

    /// The candidate that beats all others. Those for the caller's side come first.
    pub(super) fn best_candidate(
        &self,
        mut viable: Vec<Candidate>,
        call: &CallSite,
    ) -> Result<Candidate> {
        let caller = self.body.side;
        let suits_caller = |candidate: &Candidate| {
            let side = candidate.callable.side;
            if caller == Side::Both && self.pass.is_some() {
                side == Side::Both || (side == Side::Device) == self.on_device()
            } else {
                self.can_call(side)
            }
        };
        if viable.iter().any(suits_caller) {
            viable.retain(suits_caller);
        }

        let is_best = |candidate: &Candidate| {
            let mut rivals = viable.iter().filter(|rival| !std::ptr::eq(candidate, *rival));
            rivals.all(|rival| candidate.beats(rival, caller))
        };
        let Some(index) = viable.iter().position(is_best) else {
            let name = viable.first().map(|first| self.title(&first.callable)).unwrap_or_default();
            bail!(call.span, "several forms of `{name}` fit ({}) equally well", call.types();
                "cast the arguments to one type");
        };
        Ok(viable.swap_remove(index))
    }

    /// Whether the current body may call a function of `side`.
    pub(super) fn can_call(&self, side: Side) -> bool {
        match (self.body.side, side) {
            (_, Side::Both) => true,
            // A function for both sides may be used on only one, so its calls are checked later.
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
