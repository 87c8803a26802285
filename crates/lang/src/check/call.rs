//! Calls of functions, methods and objects.

use std::rc::Rc;

use super::overload::{Call, Candidate};
use super::{Callable, Checker, Symbol, build, narrow};
use crate::ast::{self, CONSTRUCTOR, DESTRUCTOR, Definition, ExprKind as Syntax, Path};
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind, Side};
use crate::source::Span;
use crate::types::{Scalar, Signature, Type, TypeKind};

/// What stands before the brackets of a call.
pub enum Callee {
    Overloads(Vec<Rc<Callable>>, Call),
    /// A pointer to a function, or an object with `operator()`.
    Value(Expr, Vec<Expr>),
}

impl Checker<'_> {
    pub(super) fn arguments(&mut self, arguments: &[ast::Expr]) -> Result<Vec<Expr>> {
        let mut checked = Vec::new();
        for argument in arguments {
            match &argument.kind {
                Syntax::Expand(pattern, names) => {
                    checked.extend(self.expand(names, argument.span, |it| it.operand(pattern))?)
                }
                _ => checked.push(self.operand(argument)?),
            }
        }
        Ok(checked)
    }

    pub(super) fn callee(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Callee> {
        let (object, path, symbol) = match &callee.kind {
            Syntax::Name(path) if &*path.last.name.name != "__func__" => {
                (None, path, self.resolve_path(path))
            }
            Syntax::Member { object, name, through_pointer } => {
                let object = self.object(object, *through_pointer, callee.span)?;
                let symbol = self.member_symbol(&object, name, callee.span)?;
                (Some(object), name, Ok(symbol))
            }
            _ => return Ok(Callee::Value(self.expression(callee)?, self.arguments(arguments)?)),
        };
        let name = &path.last.name;
        let mut call = Call {
            name: name.clone(),
            is_qualified: path.is_qualified(),
            ..Call::new("", self.arguments(arguments)?, span)
        };
        let mut overloads = match &symbol {
            Ok(Symbol::Functions(overloads)) => overloads.clone(),
            Ok(other) => {
                return Ok(Callee::Value(
                    self.symbol_value(other.clone(), object, name, callee.span)?,
                    call.arguments,
                ));
            }
            Err(_) => Vec::new(),
        };
        let class = overloads.iter().find_map(|it| it.class);
        if object.is_none() && class.is_none() && !path.is_qualified() {
            self.add_associated(&mut overloads, &call);
            // The library's iterators are pointers here, which lead to no namespace as its own do.
            if let (true, Ok(Symbol::Functions(standard))) =
                (overloads.is_empty(), self.builtin(&["std", &name.name]))
                && call.arguments.iter().any(|it| it.ty.pointee().is_some())
            {
                overloads = standard;
            }
        }
        if overloads.is_empty() {
            symbol?;
        }
        call.explicit = self.bindings(path.last.arguments.as_deref().unwrap_or_default())?;
        if object.is_none() && class.is_none() {
            self.drop_later_overloads(&mut overloads, &call);
        }
        call.object = object.or_else(|| self.implicit_object(class?, callee.span));
        Ok(Callee::Overloads(overloads, call))
    }

    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Expr> {
        if let Syntax::Member { object, name, through_pointer } = &callee.kind
            && &*name.last.name.name == DESTRUCTOR
        {
            let object = self.object(object, *through_pointer, span)?;
            // With nothing to destroy, finding the object may still have effects.
            return Ok(match self.destroy_whole(object.clone())? {
                Some(call) => call,
                None => build::retype(self.address_of(object), Type::VOID),
            });
        }
        if let (Syntax::Name(path), [pointer], true) = (&callee.kind, arguments, span.is_builtin())
            && &*path.last.name.name == "__relocation"
        {
            return self.relocation(pointer);
        }
        match self.callee(callee, arguments, span)? {
            Callee::Overloads(overloads, call) => self.call_overloaded(&overloads, call),
            Callee::Value(object, arguments) if let Some(class) = object.ty.class() => {
                let Some(Symbol::Functions(overloads)) =
                    self.find_in(self.classes[class].scope, "operator()")
                else {
                    bail!(callee.span, "a `{}` cannot be called", object.ty);
                };
                self.call_overloaded(
                    &overloads,
                    Call { object: Some(object), ..Call::new("operator()", arguments, span) },
                )
            }
            Callee::Value(pointer, arguments) => {
                let (pointer, signature, arguments) = self.indirect(pointer, arguments, span)?;
                let arguments = self.all_passed(arguments, &signature.parameters);
                Ok(result(self.call_value(pointer, arguments, signature.result.clone(), span)))
            }
        }
    }

    pub(super) fn indirect(
        &mut self,
        pointer: Expr,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<(Expr, Rc<Signature>, Vec<Expr>)> {
        let pointer = self.read(pointer);
        let Some(TypeKind::Function(signature)) = pointer.ty.pointee().map(|ty| ty.kind.clone())
        else {
            bail!(pointer.span, "this is a `{}`, not a function", pointer.ty);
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
            arguments.into_iter().zip(&signature.parameters).map(|(it, ty)| self.convert(it, ty));
        let arguments = arguments.collect::<Result<_>>()?;
        Ok((pointer, signature, arguments))
    }

    pub(super) fn call_overloaded(
        &mut self,
        overloads: &[Rc<Callable>],
        call: Call,
    ) -> Result<Expr> {
        let chosen = self.resolve(overloads, &call)?;
        self.invoke(chosen, call)
    }

    /// Calls a function of the built-in headers.
    pub(super) fn call_builtin(
        &mut self,
        name: &str,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let Symbol::Functions(overloads) = self.builtin(&[name])? else {
            return Err(Error::ALREADY_REPORTED);
        };
        self.call_overloaded(&overloads, Call::new(name, arguments, span))
    }

    pub(super) fn invoke(&mut self, mut chosen: Candidate, call: Call) -> Result<Expr> {
        let Call { name, mut object, mut arguments, is_operator, is_qualified, span, .. } = call;
        let callable = chosen.callable.clone();
        self.check_callable(&callable, name.span)?;
        if callable.class.is_none() && is_operator {
            arguments.splice(0..0, object.take());
        }
        self.note_call(&chosen, &name, &arguments);
        let converted = self.pass(&chosen, arguments, span)?;
        let mut passed = self.all_passed(converted, callable.written(&chosen.signature));
        let made = callable
            .class
            .filter(|_| &*callable.name.name == CONSTRUCTOR)
            .map(|it| self.classes[it].ty.clone());
        if let Some(intrinsic) = callable.intrinsic() {
            return Ok(result(self.intrinsic(
                intrinsic,
                passed,
                made.unwrap_or(chosen.signature.result.clone()),
                span,
            )));
        }
        let slot = object.as_ref().and_then(|object| self.slot_of(&callable, object));
        if let Some(slot) = slot.filter(|_| !is_qualified)
            && let Some(object) = object
        {
            let ty = chosen.signature.result.clone();
            self.complete(&ty, span)?;
            return Ok(result(self.call_through_table(slot, object, passed, ty, span)));
        }
        let function = self.refer_to(&mut chosen, name.span)?;
        if let Some(ty) = made {
            return Ok(self.constructed(&ty, function, passed, span));
        }
        // The object comes before the arguments, and the left side of `<<` before the right.
        let is_ordered = callable.class.is_some() && !name.name.ends_with('=')
            || matches!(&*name.name, "operator<<" | "operator>>");
        let mut first = None;
        match (object, callable.class) {
            (Some(object), Some(class)) => {
                let object = self.as_base(object, class);
                passed.insert(0, self.address_of(object));
            }
            (Some(object), None) if object.has_effects() => first = Some(self.discard(object)),
            _ => {}
        }
        if let [early, _, ..] = &mut passed[..]
            && is_ordered
            && early.ty.pointee().is_some()
            && early.has_effects()
        {
            let kept = self.new_local("".into(), early.ty.clone(), early.span);
            first = Some(build::assign(kept.clone(), std::mem::replace(early, kept), span));
        }
        let call = self.call_value(function, passed, chosen.signature.result.clone(), span);
        Ok(result(first.into_iter().fold(call, |call, first| build::sequence(first, call))))
    }

    pub(super) fn intrinsic(
        &self,
        intrinsic: Intrinsic,
        arguments: Vec<Expr>,
        ty: Type,
        span: Span,
    ) -> Expr {
        let kind = match intrinsic {
            Intrinsic::Op(op) => return build::operation(op, arguments, ty, span),
            Intrinsic::OnPairs(op) => return narrow::on_pairs(op, arguments, ty, span),
            Intrinsic::Math(function) if arguments.iter().all(|it| it.constant().is_some()) => {
                let operand = |index| arguments.get(index).and_then(Expr::constant).unwrap_or(0);
                ExprKind::Constant(function.evaluate(ty.size() == Some(8), operand(0), operand(1)))
            }
            Intrinsic::Construct => {
                let fields = ty.layout().map(|layout| layout.fields.clone()).unwrap_or_default();
                let mut parts: Vec<_> =
                    fields.iter().map(|field| field.offset).zip(arguments).collect();
                // Host compilers evaluate arguments last to first, which `rand()` makes visible.
                if !self.on_device() {
                    parts.reverse();
                }
                ExprKind::Aggregate(parts)
            }
            _ => ExprKind::Intrinsic(intrinsic, arguments),
        };
        Expr::new(kind, ty, span)
    }

    fn check_callable(&self, callable: &Callable, span: Span) -> Result<()> {
        let first_arch = callable.intrinsic().map_or(0, Intrinsic::first_arch);
        let name = || self.title(callable);
        match callable.side {
            _ if matches!(callable.declaration.definition.get(), Some(Definition::Deleted)) => {
                bail!(span, "this form of `{}` is deleted", name())
            }
            _ if self.body.unevaluated => Ok(()),
            Side::Kernel => {
                bail!(span, "`{}` is a kernel, which is launched rather than called", name();
                "write `{}<<<blocks, threads>>>(…)`", name())
            }
            _ if first_arch > self.arch && self.pass != Some(Side::Host) => {
                let name = if span.is_builtin() { self.body.name.to_string() } else { name() };
                bail!(span, "`{name}` needs compute capability {}.0", first_arch / 100; "choose a newer GPU");
            }
            // Device code is not what the host's text is read for.
            _ if self.can_call(callable.side)
                || self.pass == Some(Side::Host) && self.on_device() =>
            {
                Ok(())
            }
            // A GPU variable's first value is worked out while compiling.
            _ if self.at_file_level() && self.body.is_either => Ok(()),
            Side::Host if callable.name.span.is_builtin() => {
                bail!(span, "`{}` is not available in device code", name())
            }
            Side::Host => {
                bail!(span, "`{}` is a host function, which device code cannot call", name();
                "mark it `__device__`, or `__host__ __device__` for both sides")
            }
            _ => bail!(span, "`{}` runs on the GPU, and host code cannot call it", name();
                "call it from a kernel, which is marked `__global__`"),
        }
    }

    /// A pointer to the chosen function. This settles an `auto` result.
    pub(super) fn refer_to(&mut self, chosen: &mut Candidate, span: Span) -> Result<Expr> {
        let deduces = chosen.callable.deduces_result();
        let mut id = 0;
        if deduces || !self.body.unevaluated {
            id = self.function_id(&chosen.callable, &chosen.bindings, &chosen.signature, span)?;
            self.first_uses.entry(id).or_insert(span);
        }
        if deduces {
            let failures = self.diagnostics.count();
            self.define_now(id);
            if self.diagnostics.count() > failures {
                return Err(Error::ALREADY_REPORTED);
            }
            Rc::make_mut(&mut chosen.signature).result = self.program.functions[id].result.clone();
        }
        self.complete(&chosen.signature.result, span)?;
        let ty = Type::from(TypeKind::Function(chosen.signature.clone())).pointer_to();
        Ok(Expr::new(ExprKind::Function(id), ty, span))
    }

    pub(super) fn function_pointer(
        &mut self,
        path: &Path,
        overloads: &[Rc<Callable>],
    ) -> Result<Expr> {
        let name = &path.last.name;
        let mut call = Call::new(&name.name, Vec::new(), name.span);
        call.explicit = self.bindings(path.last.arguments.as_deref().unwrap_or_default())?;
        let mut own = overloads
            .iter()
            .filter(|it| it.name.span.is_builtin() == overloads[0].name.span.is_builtin());
        match (own.next(), own.next()) {
            (Some(method), _) if method.class.is_some() => {
                bail!(name.span, "`{}` is a method", name.name; "call it with `{}(…)`", name.name)
            }
            (Some(only), None) if only.signature.as_ref().is_none_or(|it| !it.variadic) => {
                let mut chosen = self.instantiate(only, &call, &[])?;
                self.refer_to(&mut chosen, name.span)
            }
            _ => {
                let what =
                    format!("`{}` has several forms, and using one as a value is", name.name);
                Err(Error::unsupported(name.span, what)
                    .hint(format!("call it with `{}(…)`, if need be inside a lambda", name.name)))
            }
        }
    }

    /// Converts the arguments to the parameters' types, and adds the defaults.
    pub(super) fn pass(
        &mut self,
        chosen: &Candidate,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let (callable, mut arguments, mut passed) =
            (&chosen.callable, arguments.into_iter(), Vec::new());
        for (index, ty) in callable.written(&chosen.signature).iter().enumerate() {
            let default = callable.parameters().get(index).and_then(|it| it.default.as_ref());
            passed.push(match (arguments.next(), default) {
                (Some(argument), _) => self.convert(argument, ty)?,
                (None, Some(default)) => {
                    let scope = self.bind(
                        callable.scope,
                        callable.declaration.template_parameters(),
                        &chosen.bindings,
                    );
                    let value = self.in_scope(scope, |it| {
                        it.deeper(4, span, |it| it.initial_value(default, ty))
                    });
                    Expr { span, ..value.map_err(|error| error.blame(span))? }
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
                    "pass its members one by one, or a string's `c_str()`")
                }
            });
        }
        Ok(passed)
    }
}

fn result(call: Expr) -> Expr {
    let span = call.span;
    if call.ty.referent().is_some() { build::deref(call, span) } else { call }
}
