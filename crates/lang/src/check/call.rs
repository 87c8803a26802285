//! Calls and launches, with overload resolution.

use std::rc::Rc;

use super::conversion::{Rank, mismatch};
use super::initializer::static_address;
use super::template::Binding;
use super::{Callable, Checker, Symbol, build};
use crate::ast::{self, ExprKind as Syntax, Ident, TypeOrValue};
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::{Intrinsic, Library};
use crate::ir::{Expr, ExprKind, Side, Space};
use crate::source::Span;
use crate::types::{Scalar, Signature, Type, TypeKind};

/// An overload that can take a call's arguments.
struct Candidate {
    callable: Rc<Callable>,
    bindings: Vec<Binding>,
    signature: Rc<Signature>,
    ranks: Vec<Rank>,
}

type Explicit<'a> = Option<&'a [TypeOrValue]>;

impl Checker<'_> {
    /// The overloads that a callee names, unless it is a pointer to a function.
    fn overloads<'s>(
        &self,
        callee: &'s ast::Expr,
    ) -> Option<(&'s Ident, Vec<Rc<Callable>>, Explicit<'s>)> {
        let Syntax::Name(name, explicit) = &callee.kind else { return None };
        let Ok(Symbol::Functions(overloads)) = self.lookup(name) else { return None };
        Some((name, overloads, explicit.as_deref()))
    }

    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Expr> {
        if let Some((name, overloads, explicit)) = self.overloads(callee) {
            let arguments = self.arguments(arguments)?;
            return self.call_overloaded(name, &overloads, explicit, arguments, span);
        }
        let (pointer, signature, arguments) = self.indirect(callee, arguments, span)?;
        Ok(result(ExprKind::Call(pointer.into(), arguments), &signature, span))
    }

    /// Checks every argument, so that each one's error is reported.
    pub(super) fn arguments(&mut self, arguments: &[ast::Expr]) -> Result<Vec<Expr>> {
        let checked: Vec<_> = arguments
            .iter()
            .map(|argument| {
                let result = self.expression(argument);
                self.diagnostics.recover(result)
            })
            .collect();
        checked.into_iter().collect::<Option<_>>().ok_or(Error::ALREADY_REPORTED)
    }

    fn indirect(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<(Expr, Rc<Signature>, Vec<Expr>)> {
        let pointer = self.value(callee)?;
        let Some(TypeKind::Function(signature)) = pointer.ty.pointee().map(|ty| ty.kind.clone())
        else {
            bail!(callee.span, "this is a `{}`, not a function", pointer.ty);
        };
        if arguments.len() != signature.parameters.len() {
            bail!(
                span,
                "this function takes {} arguments, but gets {}",
                signature.parameters.len(),
                arguments.len()
            );
        }
        let arguments =
            arguments.iter().zip(&signature.parameters).map(|(it, ty)| self.initial_value(it, ty));
        let arguments = arguments.collect::<Result<_>>()?;
        Ok((pointer, signature, arguments))
    }

    pub(super) fn call_overloaded(
        &mut self,
        name: &Ident,
        overloads: &[Rc<Callable>],
        explicit: Explicit,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let chosen = self.resolve(name, overloads, explicit, &arguments, span)?;
        if !self.body.unevaluated {
            self.check_callable(name, &chosen.callable)?;
        }
        let arguments = self.pass(&chosen, arguments, span)?;
        let ty = chosen.signature.result.clone();
        let kind = match chosen.callable.intrinsic() {
            Some(Intrinsic::Op(op)) => return Ok(build::operation(op, arguments, ty, span)),
            Some(Intrinsic::Math(function))
                if arguments.iter().all(|it| it.constant().is_some()) =>
            {
                let operand = |index| arguments.get(index).and_then(Expr::constant).unwrap_or(0);
                ExprKind::Constant(function.evaluate(ty.size() == Some(8), operand(0), operand(1)))
            }
            Some(Intrinsic::Construct) => {
                let fields = ty.layout().map(|layout| layout.fields.clone()).unwrap_or_default();
                let mut parts: Vec<_> =
                    fields.iter().map(|field| field.offset).zip(arguments).collect();
                // Host compilers evaluate arguments last to first, which `rand()` makes visible.
                if !self.on_device() {
                    parts.reverse();
                }
                ExprKind::Aggregate(parts)
            }
            Some(intrinsic) => ExprKind::Intrinsic(intrinsic, arguments),
            None => ExprKind::Call(self.refer_to(&chosen, name.span)?.into(), arguments),
        };
        Ok(result(kind, &chosen.signature, span))
    }

    fn can_call(&self, side: Side) -> bool {
        match (self.body.side, side) {
            (_, Side::Both) => true,
            (Side::Both, _) if self.pass.is_some() => (side == Side::Device) == self.on_device(),
            // Such a function may be used on one side only; the run checks the side that it is on.
            (Side::Both, _) => side != Side::Kernel,
            (Side::Host, _) => side != Side::Device,
            (Side::Device | Side::Kernel, _) => side == Side::Device,
        }
    }

    fn check_callable(&self, Ident { name, span }: &Ident, callable: &Callable) -> Result<()> {
        let first_arch = callable.intrinsic().map_or(0, Intrinsic::first_arch);
        match callable.side {
            Side::Kernel => {
                bail!(*span, "`{name}` is a kernel, which is launched rather than called";
                "write `{name}<<<blocks, threads>>>(…)`")
            }
            _ if first_arch > self.arch && self.pass != Some(Side::Host) => {
                bail!(*span, "`{name}` needs compute capability {}.0", first_arch / 100; "choose a newer GPU");
            }
            // Device code is not what the host's text is read for.
            _ if self.can_call(callable.side)
                || self.pass == Some(Side::Host) && self.on_device() =>
            {
                Ok(())
            }
            Side::Host if callable.name.span.is_builtin() => {
                bail!(*span, "`{name}` is not available in device code")
            }
            Side::Host => {
                bail!(*span, "`{name}` is a host function, which device code cannot call";
                "mark it `__device__`, or `__host__ __device__` for both sides")
            }
            _ => bail!(*span, "`{name}` runs on the GPU, and host code cannot call it";
                "call it from a kernel, which is marked `__global__`"),
        }
    }

    fn refer_to(&mut self, chosen: &Candidate, span: Span) -> Result<Expr> {
        let id = self.function_id(&chosen.callable, &chosen.bindings, &chosen.signature, span)?;
        self.first_uses.entry(id).or_insert(span);
        let ty = Type::from(TypeKind::Function(chosen.signature.clone())).pointer_to();
        Ok(Expr::new(ExprKind::Function(id), ty, span))
    }

    pub(super) fn function_pointer(
        &mut self,
        name: &Ident,
        overloads: &[Rc<Callable>],
        explicit: Explicit,
    ) -> Result<Expr> {
        let own = overloads
            .iter()
            .take_while(|it| it.name.span.is_builtin() == overloads[0].name.span.is_builtin());
        let Some(callable) =
            overloads.first().filter(|first| own.count() == 1 && first.intrinsic().is_none())
        else {
            bail!(name.span, "`{}` is a function", name.name; "call it with `{}(…)`", name.name);
        };
        let explicit = self.bindings(explicit)?;
        let chosen = self.instantiate(callable, &explicit, &[], name.span)?;
        self.refer_to(&chosen, name.span)
    }

    fn bindings(&mut self, explicit: Explicit) -> Result<Vec<Binding>> {
        explicit.into_iter().flatten().map(|argument| self.binding(argument)).collect()
    }

    fn instantiate(
        &mut self,
        callable: &Rc<Callable>,
        explicit: &[Binding],
        arguments: &[Expr],
        span: Span,
    ) -> Result<Candidate> {
        let bindings = self.deduce(callable, explicit, arguments, span)?;
        let signature = match callable.signature() {
            Some(signature) => signature.clone(),
            None => self.at_declaration(callable, &bindings, |checker| {
                checker.signature(&callable.declaration, 0, span)
            })?,
        };
        Ok(Candidate { callable: callable.clone(), bindings, signature, ranks: Vec::new() })
    }

    fn candidate(
        &mut self,
        callable: &Rc<Callable>,
        explicit: &[Binding],
        arguments: &[Expr],
        span: Span,
    ) -> Result<Candidate> {
        let mut candidate = self.instantiate(callable, explicit, arguments, span)?;
        let Signature { parameters, variadic, .. } = &*candidate.signature;
        let required = callable.parameters().iter().filter(|it| it.default.is_none()).count();
        if arguments.len() < required || arguments.len() > parameters.len() && !variadic {
            let (name, plural) = (&callable.name.name, if required == 1 { "" } else { "s" });
            bail!(span, "`{name}` takes {required} argument{plural}, but gets {}", arguments.len();
                "it is `{}`", crate::help::prototype(callable, &candidate.signature));
        }
        for (index, argument) in arguments.iter().enumerate() {
            candidate.ranks.push(match parameters.get(index) {
                Some(ty) => self.rank(argument, ty).ok_or_else(|| mismatch(argument, ty))?,
                None => Rank::Variadic,
            });
        }
        Ok(candidate)
    }

    fn resolve(
        &mut self,
        name: &Ident,
        overloads: &[Rc<Callable>],
        explicit: Explicit,
        arguments: &[Expr],
        span: Span,
    ) -> Result<Candidate> {
        let explicit = self.bindings(explicit)?;
        let (mut viable, mut errors) = (Vec::new(), Vec::new());
        for callable in overloads {
            match self.candidate(callable, &explicit, arguments, span) {
                Ok(candidate) => viable.push(candidate),
                Err(error) => errors.push((callable, error)),
            }
        }
        let types = || {
            arguments.iter().map(|it| it.ty.decayed().to_string()).collect::<Vec<_>>().join(", ")
        };
        if viable.is_empty() {
            let (first, error) = errors.swap_remove(0);
            if errors.is_empty()
                || errors[0].0.name.span.is_builtin() != first.name.span.is_builtin()
            {
                return Err(error);
            }
            let example = first
                .signature()
                .map(|it| format!("one form is `{}`", crate::help::prototype(first, it)));
            let wants_address = first.first_parameter().is_some_and(|ty| ty.pointee().is_some())
                && arguments
                    .first()
                    .is_some_and(|it| it.is_place() && it.ty.arithmetic().is_some());
            let hint = if wants_address {
                Some("use `&` to pass the first argument's address".into())
            } else {
                example
            };
            return Err(Error::new(
                span,
                format!("no form of `{}` takes ({})", name.name, types()),
            )
            .hint(hint));
        }
        if viable.iter().any(|it| self.can_call(it.callable.side)) {
            viable.retain(|it| self.can_call(it.callable.side));
        }
        let fits_as_well =
            |a: &Candidate, b: &Candidate| a.ranks.iter().zip(&b.ranks).all(|(a, b)| a <= b);
        // Among equals: the user's own, a plain function, and one made for exactly this side.
        let preference = |it: &Candidate| {
            let side = it.callable.side;
            (
                it.callable.name.span.is_builtin(),
                !it.bindings.is_empty(),
                (side == Side::Both) != (self.body.side == Side::Both),
            )
        };
        let is_best = |a: &Candidate| {
            viable.iter().all(|b| {
                std::ptr::eq(a, b)
                    || fits_as_well(a, b) && (!fits_as_well(b, a) || preference(a) < preference(b))
            })
        };
        let only_templates_tie =
            viable.iter().all(|it| !it.bindings.is_empty() && it.ranks == viable[0].ranks);
        let most_specific = || {
            let pointers = |it: &Candidate| {
                it.callable
                    .parameters()
                    .iter()
                    .map(|p| p.ty.declarator.derived.len())
                    .sum::<usize>()
            };
            (0..viable.len())
                .max_by_key(|&index| pointers(&viable[index]))
                .filter(|_| only_templates_tie)
        };
        match viable.iter().position(is_best).or_else(most_specific) {
            Some(index) => Ok(viable.swap_remove(index)),
            None => bail!(span, "several forms of `{}` fit ({}) equally well", name.name, types();
                "cast the arguments to one type"),
        }
    }

    /// Converts the arguments to the parameters' types, and adds the defaults.
    fn pass(&mut self, chosen: &Candidate, arguments: Vec<Expr>, span: Span) -> Result<Vec<Expr>> {
        let mut arguments = arguments.into_iter();
        let mut passed = Vec::new();
        for (parameter, ty) in chosen.callable.parameters().iter().zip(&chosen.signature.parameters)
        {
            passed.push(match (arguments.next(), &parameter.default) {
                (Some(argument), _) => self.convert(argument, ty)?,
                (None, Some(default)) => {
                    let value = self.at_declaration(&chosen.callable, &chosen.bindings, |it| {
                        it.initial_value(default, ty)
                    })?;
                    Expr { span, ..value }
                }
                (None, None) => bail!(span, "an argument is missing"),
            });
        }
        for argument in arguments {
            let value = self.read(argument);
            passed.push(match (value.ty.arithmetic(), value.ty.scalar()) {
                (Some(Scalar::Float), _) => build::convert(value, Scalar::Double),
                (Some(scalar), _) => build::convert(value, scalar.promoted()),
                (None, Some(_)) => value,
                (None, None) => {
                    bail!(value.span, "a `{}` cannot be printed as a whole", value.ty.unqualified();
                    "pass its members one by one")
                }
            });
        }
        Ok(passed)
    }

    /// nvcc accepts a device variable's address as an argument, so it is for the run to object.
    fn flag_symbol(&self, argument: Expr) -> Expr {
        match static_address(&argument).map(|(id, _)| self.program.globals[id].space) {
            Some(Space::Device | Space::Constant) => {
                let (ty, span) = (argument.ty.clone(), argument.span);
                Expr::new(
                    ExprKind::Intrinsic(
                        Intrinsic::Library(Library::CudaPassSymbol),
                        vec![argument],
                    ),
                    ty,
                    span,
                )
            }
            _ => argument,
        }
    }

    pub(super) fn launch(
        &mut self,
        kernel: &ast::Expr,
        configuration: &[ast::Expr],
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Expr> {
        if self.body.side != Side::Host {
            bail!(span, "launching a kernel from device code is not supported");
        }
        if !(2..=4).contains(&configuration.len()) {
            bail!(span, "a launch needs a grid size and a block size"; "write `<<<blocks, threads>>>`");
        }
        let dim3 = self.scopes[0].tags.get("dim3").cloned().ok_or(Error::ALREADY_REPORTED)?;
        let types = [dim3.clone(), dim3, Scalar::ULong.into(), Type::VOID.pointer_to()];
        let configuration =
            types.iter().enumerate().map(|(index, ty)| match configuration.get(index) {
                Some(given) => self.initial_value(given, ty),
                None => Ok(build::constant(0, ty.clone(), span)),
            });
        let configuration = configuration.collect::<Result<_>>()?;
        let (kernel, arguments) = if let Some((name, overloads, explicit)) = self.overloads(kernel)
        {
            let arguments = self.arguments(arguments)?;
            let chosen = self.resolve(name, &overloads, explicit, &arguments, span)?;
            if chosen.callable.side != Side::Kernel {
                bail!(name.span, "`{}` is not a kernel", name.name; "mark it `__global__`");
            }
            (self.refer_to(&chosen, name.span)?, self.pass(&chosen, arguments, span)?)
        } else {
            let (pointer, _, arguments) = self.indirect(kernel, arguments, span)?;
            (pointer, arguments)
        };
        let arguments = arguments.into_iter().map(|it| self.flag_symbol(it)).collect();
        Ok(Expr::new(
            ExprKind::Launch { kernel: kernel.into(), configuration, arguments },
            Type::VOID,
            span,
        ))
    }
}

fn result(call: ExprKind, signature: &Signature, span: Span) -> Expr {
    let call = Expr::new(call, signature.result.clone(), span);
    if call.ty.referent().is_some() { build::deref(call, span) } else { call }
}
