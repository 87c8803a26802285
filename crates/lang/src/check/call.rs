//! Calls of functions, methods and objects.

use std::rc::Rc;

use super::overload::{CallSite, Candidate};
use super::{Callable, Checker, Nesting, Symbol, build, narrow};
use crate::ast::{self, DESTRUCTOR, ExprKind as Syntax, Ident, QualifiedName};
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind, FunctionId, Side};
use crate::source::Span;
use crate::types::{Scalar, Signature, Type, TypeKind};

/// What stands before the brackets of a call.
pub enum Callee {
    Overloads(Vec<Rc<Callable>>, CallSite),
    /// A pointer to a function, or an object with `operator()`.
    Value(Expr, Vec<Expr>),
}

/// A call through a pointer to a function, with its arguments converted.
pub struct IndirectCall {
    pub pointer: Expr,
    pub signature: Rc<Signature>,
    pub arguments: Vec<Expr>,
}

impl Checker<'_> {
    /// Checks the arguments of a call, with any packs among them expanded.
    pub(super) fn arguments(&mut self, arguments: &[ast::Expr]) -> Result<Vec<Expr>> {
        let mut checked = Vec::new();
        for argument in arguments {
            match &argument.kind {
                Syntax::Expand(pattern, names) => {
                    let element = |checker: &mut Self| checker.operand(pattern);
                    checked.extend(self.expand(names, argument.span, element)?);
                }
                _ => checked.push(self.operand(argument)?),
            }
        }
        Ok(checked)
    }

    /// Checks what a call or a launch names, and its arguments, but chooses no overload yet.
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
        let mut call = CallSite {
            name: name.clone(),
            is_qualified: path.is_qualified(),
            ..CallSite::new("", self.arguments(arguments)?, span)
        };

        // A name that is not declared here may still be found through the arguments.
        let mut overloads = match &symbol {
            Ok(Symbol::Functions(overloads)) => overloads.clone(),
            Ok(other) => {
                let value = self.symbol_value(other.clone(), object, name, callee.span)?;
                return Ok(Callee::Value(value, call.arguments));
            }
            Err(_) => Vec::new(),
        };
        let class = overloads.iter().find_map(|callable| callable.class);
        let is_plain_function = object.is_none() && class.is_none();
        if is_plain_function && !path.is_qualified() {
            self.add_associated(&mut overloads, &call);
            // The library's iterators are pointers here, and unlike real ones do not lead to `std`.
            if overloads.is_empty()
                && call.arguments.iter().any(|argument| argument.ty.pointee().is_some())
                && let Ok(Symbol::Functions(standard)) = self.builtin(&["std", &name.name])
            {
                overloads = standard;
            }
        }
        if overloads.is_empty() {
            symbol?;
        }

        call.explicit = self.bindings(path.last.arguments.as_deref().unwrap_or_default())?;
        if is_plain_function {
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
        if span.is_builtin()
            && let Syntax::Name(path) = &callee.kind
            && &*path.last.name.name == "__relocation"
            && let [pointer] = arguments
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
                let call = CallSite::method(object, "operator()", arguments, span);
                self.call_overloaded(&overloads, call)
            }
            Callee::Value(pointer, arguments) => {
                let IndirectCall { pointer, signature, arguments } =
                    self.indirect_call(pointer, arguments, span)?;
                let arguments = self.pass_pinned_by_address(arguments, &signature.parameters);
                let call = self.call_value(pointer, arguments, signature.result.clone(), span);
                Ok(build::follow_reference(call))
            }
        }
    }

    pub(super) fn indirect_call(
        &mut self,
        pointer: Expr,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<IndirectCall> {
        let pointer = self.read(pointer);
        let Some(TypeKind::Function(signature)) = pointer.ty.pointee().map(|ty| ty.kind.clone())
        else {
            bail!(pointer.span, "this is a `{}`, not a function", pointer.ty);
        };
        let wanted = signature.parameters.len();
        if arguments.len() != wanted {
            bail!(span, "this function takes {wanted} arguments, but gets {}", arguments.len());
        }

        let mut converted = Vec::new();
        for (argument, ty) in arguments.into_iter().zip(&signature.parameters) {
            converted.push(self.convert(argument, ty)?);
        }
        Ok(IndirectCall { pointer, signature, arguments: converted })
    }

    pub(super) fn call_overloaded(
        &mut self,
        overloads: &[Rc<Callable>],
        call: CallSite,
    ) -> Result<Expr> {
        let chosen = self.resolve_overload(overloads, &call)?;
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
        self.call_overloaded(&overloads, CallSite::new(name, arguments, span))
    }

    /// Calls the overload that has been chosen.
    pub(super) fn invoke(&mut self, mut chosen: Candidate, call: CallSite) -> Result<Expr> {
        let CallSite { name, mut object, mut arguments, is_operator, is_qualified, span, .. } =
            call;
        let callable = chosen.callable.clone();
        self.check_callable(&callable, name.span)?;
        if callable.class.is_none() && is_operator {
            arguments.splice(0..0, object.take());
        }

        self.note_call(&chosen, &name, &arguments);
        let converted = self.convert_arguments(&chosen, arguments, span)?;
        let passed = self.pass_pinned_by_address(converted, callable.written(&chosen.signature));
        let constructed_type = match callable.class {
            Some(class) if callable.is_constructor() => Some(self.classes[class].ty.clone()),
            _ => None,
        };

        if let Some(intrinsic) = callable.intrinsic() {
            let ty = constructed_type.unwrap_or(chosen.signature.result.clone());
            return Ok(build::follow_reference(self.intrinsic(intrinsic, passed, ty, span)));
        }

        if !is_qualified
            && let Some(slot) = object.as_ref().and_then(|object| self.slot_of(&callable, object))
            && let Some(object) = object
        {
            let ty = chosen.signature.result.clone();
            self.complete(&ty, span)?;
            let call = self.call_through_table(slot, object, passed, ty, span);
            return Ok(build::follow_reference(call));
        }

        let function = self.refer_to(&mut chosen, name.span)?;
        Ok(match constructed_type {
            Some(ty) => self.constructed(&ty, function, passed, span),
            None => self.call_in_order(&chosen, function, object, passed, &name, span),
        })
    }

    /// Calls a function or a method directly. C++ works out the object before the arguments, and
    /// the left side of `<<` before the right.
    fn call_in_order(
        &mut self,
        chosen: &Candidate,
        function: Expr,
        object: Option<Expr>,
        mut passed: Vec<Expr>,
        name: &Ident,
        span: Span,
    ) -> Expr {
        let class = chosen.callable.class;
        let mut first = None;
        match (object, class) {
            (Some(object), Some(class)) => {
                let object = self.as_base(object, class);
                passed.insert(0, self.address_of(object));
            }
            (Some(object), None) if object.has_effects() => first = Some(self.discard(object)),
            _ => {}
        }

        let is_ordered = class.is_some() && !name.name.ends_with('=')
            || matches!(&*name.name, "operator<<" | "operator>>");
        if let [early, _, ..] = &mut passed[..]
            && is_ordered
            && early.ty.pointee().is_some()
            && early.has_effects()
        {
            let kept = self.new_temporary(early.ty.clone(), early.span);
            let value = std::mem::replace(early, kept.clone());
            first = Some(build::assign(kept, value, span));
        }

        let mut call = self.call_value(function, passed, chosen.signature.result.clone(), span);
        if let Some(first) = first {
            call = build::sequence(first, call);
        }
        build::follow_reference(call)
    }

    /// The value of a built-in function that has no body, folded if its arguments are constants.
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
            Intrinsic::Math(function)
                if arguments.iter().all(|argument| argument.constant().is_some()) =>
            {
                let operand = |index| arguments.get(index).and_then(Expr::constant).unwrap_or(0);
                let is_double = ty.size() == Some(8);
                ExprKind::Constant(function.evaluate(is_double, operand(0), operand(1)))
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

    /// Refuses a call of a function that is deleted, a kernel, too new for the GPU, or for the
    /// other side.
    fn check_callable(&self, callable: &Callable, span: Span) -> Result<()> {
        let name = || self.title(callable);
        if callable.is_deleted() {
            bail!(span, "this form of `{}` is deleted", name());
        }
        if self.body.unevaluated {
            return Ok(());
        }
        if callable.side == Side::Kernel {
            bail!(span, "`{}` is a kernel, which is launched rather than called", name();
                "write `{}<<<blocks, threads>>>(…)`", name());
        }

        let is_host_pass = self.pass == Some(Side::Host);
        let first_arch = callable.intrinsic().map_or(0, Intrinsic::first_arch);
        if first_arch > self.arch && !is_host_pass {
            let name = if span.is_builtin() { self.body.name.to_string() } else { name() };
            bail!(span, "`{name}` needs compute capability {}.0", first_arch / 100;
                "choose a newer GPU");
        }

        // The host's pass leaves device code for the device's pass to judge.
        let is_judged_later = is_host_pass && self.on_device();
        // A GPU variable's first value is worked out while compiling.
        let runs_while_compiling = self.at_file_level() && self.body.is_either;
        if self.can_call(callable.side) || is_judged_later || runs_while_compiling {
            return Ok(());
        }
        match callable.side {
            Side::Host if callable.is_builtin() => {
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
        // A call inside `sizeof` never runs, so any id will do for it.
        let mut id = FunctionId::default();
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

    /// The value of a function's name where it is not called.
    pub(super) fn function_pointer(
        &mut self,
        path: &QualifiedName,
        overloads: &[Rc<Callable>],
    ) -> Result<Expr> {
        let name = &path.last.name;
        let mut call = CallSite::new(&name.name, Vec::new(), name.span);
        call.explicit = self.bindings(path.last.arguments.as_deref().unwrap_or_default())?;

        // The user's own overloads hide those of the built-in headers.
        let mut own =
            overloads.iter().filter(|callable| callable.is_builtin() == overloads[0].is_builtin());
        match (own.next(), own.next()) {
            (Some(method), _) if method.class.is_some() => {
                bail!(name.span, "`{}` is a method", name.name; "call it with `{}(…)`", name.name)
            }
            (Some(only), None)
                if only.signature.as_ref().is_none_or(|signature| !signature.variadic) =>
            {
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
    pub(super) fn convert_arguments(
        &mut self,
        chosen: &Candidate,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let callable = &chosen.callable;
        let mut arguments = arguments.into_iter();
        let mut passed = Vec::new();
        for (index, ty) in callable.written(&chosen.signature).iter().enumerate() {
            passed.push(match arguments.next() {
                Some(argument) => self.convert(argument, ty)?,
                None => self.default_argument(chosen, index, ty, span)?,
            });
        }
        for argument in arguments {
            passed.push(self.variadic_argument(argument)?);
        }
        Ok(passed)
    }

    /// The value of parameter number `index`, of type `ty`, for a call that leaves it out.
    fn default_argument(
        &mut self,
        chosen: &Candidate,
        index: usize,
        ty: &Type,
        span: Span,
    ) -> Result<Expr> {
        let callable = &chosen.callable;
        let parameter = callable.parameters().get(index);
        let Some(default) = parameter.and_then(|parameter| parameter.default.as_ref()) else {
            bail!(span, "an argument is missing");
        };

        let parameters = callable.declaration.template_parameters();
        let scope = self.bind(callable.scope, parameters, &chosen.bindings);
        let value = self.in_scope(scope, |checker| {
            checker.deeper(Nesting::Initializer, span, |checker| checker.initial_value(default, ty))
        });
        Ok(Expr { span, ..value.map_err(|error| error.blame(span))? })
    }

    /// An argument for `...`, after C's default promotions.
    fn variadic_argument(&mut self, argument: Expr) -> Result<Expr> {
        let value = self.read(argument);
        match value.ty.arithmetic() {
            Some(Scalar::Float) => Ok(build::convert(value, Scalar::Double)),
            Some(scalar) => Ok(build::convert(value, scalar.promoted())),
            None if value.ty.scalar().is_some() => Ok(value),
            None => {
                bail!(value.span, "a `{}` cannot be printed as a whole", value.ty.unqualified();
                "pass its members one by one, or a string's `c_str()`")
            }
        }
    }
}
