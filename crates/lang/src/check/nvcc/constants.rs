//! Values that are constants here, but that nvcc works out only when the program runs.

use std::rc::Rc;

use crate::ast::{self, CONSTRUCTOR, FunctionDefinition, Ident, Keywords};
use crate::check::overload::Candidate;
use crate::check::{Callable, Checker};
use crate::ir::{Expr, ExprKind, Function, GlobalId, GlobalSpace, Init, Side, Stmt, StmtKind};
use crate::nvcc::{Edit, Warning};
use crate::source::Span;
use crate::types::{Scalar, Type};

/// The functions whose results nvcc's front end may work out itself.
const FOLDED_BY_NVCC: [&str; 9] =
    ["abs", "fabs", "ceil", "copysign", "isnan", "isinf", "isfinite", "signbit", "strlen"];

impl Checker<'_> {
    /// Runs `check`, and tells the first name in it that keeps its value from being a constant.
    pub(in crate::check) fn watching_for_run_time<T>(
        &mut self,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, Option<Ident>) {
        let outer = self.body.run_time_cause.take();
        let result = check(self);
        (result, std::mem::replace(&mut self.body.run_time_cause, outer))
    }

    /// Runs `check` on something that must be a constant.
    pub(in crate::check) fn needing_constant<T>(
        &mut self,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (result, cause) = self.watching_for_run_time(check);
        if let Some(cause) = cause {
            self.warn_of_run_time(&cause, "is not a constant");
        }
        result
    }

    fn warn_of_run_time(&mut self, cause: &Ident, problem: &str) {
        let warning = if &*cause.name == "warpSize" {
            Warning::new(cause.span, format!("`warpSize` {problem}"), "write 32")
                .fixed_by(cause, vec![Edit::replace(cause.span, "32")])
        } else {
            let hint = "write the value out, or compute it in a `constexpr` function of your own";
            Warning::new(cause.span, format!("the result of `{}` {problem}", cause.name), hint)
        };
        self.warn(warning);
    }

    /// Remembers a call whose result nvcc does not know while compiling.
    pub(super) fn note_run_time_call(&mut self, callable: &Callable, name: &Ident) {
        let is_folded = callable.is_builtin()
            && (name.name.starts_with("__") || FOLDED_BY_NVCC.contains(&&*name.name));
        let is_constexpr = callable.keywords().is_constexpr || self.is_lambda(callable);
        if !is_folded && !is_constexpr && !may_be_empty_constructor(callable) {
            self.body.run_time_cause.get_or_insert(Ident::new(&self.title(callable), name.span));
        }
    }

    /// The constructor that a builtin calls for an array's elements, if it acts at run time.
    pub(super) fn constructor_of_elements(&self, ty: &Type, name: &Ident) -> Option<Ident> {
        let constructors = self.own_methods(ty.innermost_element().class()?, CONSTRUCTOR);
        let takes_nothing = |constructor: &&Rc<Callable>| {
            constructor.parameters().iter().all(|parameter| parameter.default.is_some())
        };
        let default = constructors.iter().find(takes_nothing)?;
        let runs = !default.keywords().is_constexpr && !may_be_empty_constructor(default);
        runs.then(|| Ident::new(&self.title(default), name.span))
    }

    /// Notes the use of a variable whose value nvcc does not know while compiling. `variable` has
    /// the span of its declaration, and `name` that of this use.
    pub(in crate::check) fn note_variable_use(&mut self, variable: &Expr, name: &Ident) {
        if name.span.is_builtin() || self.body.unevaluated {
            return;
        }
        if &*name.name == "warpSize" && variable.span.is_builtin() && variable.is_place() {
            self.body.run_time_cause.get_or_insert(name.clone());
            if self.body.side == Side::Host
                && let Some(function) = self.body.function
            {
                self.nvcc.warp_size_on_host.push((function, name.clone()));
            }
        }

        let Some(cause) = self.nvcc.run_time_constants.get(&variable.span).cloned() else { return };
        if self.is_host_variable(variable) && self.is_in_device_function(name.span) {
            let reason = format!(
                "device code cannot see `{}`, because its value comes from `{}` and so is not a \
                 constant",
                name.name, cause.name
            );
            let hint = "write the value out, or pass it as an argument";
            self.warn(Warning::new(name.span, reason, hint));
        } else {
            self.body.run_time_cause.get_or_insert(cause);
        }
    }

    fn is_host_variable(&self, variable: &Expr) -> bool {
        let ExprKind::Global(id) = variable.kind else { return false };
        matches!(self.program.globals[id].space, GlobalSpace::Host | GlobalSpace::Literal)
    }

    /// Warns of a variable that nvcc needs a constant for. `cause` is what keeps the initial value
    /// from being one.
    pub(super) fn note_initial_value(
        &mut self,
        variable: &Expr,
        keywords: Keywords,
        cause: Option<Ident>,
    ) {
        let mut is_on_gpu = false;
        if let ExprKind::Global(id) = variable.kind {
            let space = self.program.globals[id].space;
            is_on_gpu =
                matches!(space, GlobalSpace::Device | GlobalSpace::Constant | GlobalSpace::Managed);
            if space == GlobalSpace::Literal && self.at_file_level() {
                self.nvcc.host_tables.insert(id);
            }
        }

        let Some(cause) = cause else { return };
        if is_on_gpu && variable.ty.innermost_element().class().is_some() {
            let reason = format!("nothing runs `{}` for a variable in GPU memory", cause.name);
            let hint =
                "give its values in braces, or set it in a kernel or with `cudaMemcpyToSymbol`";
            self.warn(Warning::new(cause.span, reason, hint));
        } else if is_on_gpu {
            let problem = "is not a constant, as a GPU variable's first value must be";
            self.warn_of_run_time(&cause, problem);
        } else if keywords.is_constexpr {
            self.warn_of_run_time(&cause, "is not a constant");
        } else if variable.ty.is_const {
            self.nvcc.run_time_constants.insert(variable.span, cause);
        }
    }

    /// Warns of a host constant that is passed by reference. Device code may use its value, but not
    /// its address.
    pub(super) fn note_constants_by_reference(&mut self, chosen: &Candidate, arguments: &[Expr]) {
        let parameters = chosen.callable.written(&chosen.signature);
        for (argument, parameter) in arguments.iter().zip(parameters) {
            let binds = parameter.referent().is_some_and(|target| target.kind == argument.ty.kind);
            if let ExprKind::Global(id) = argument.kind
                && binds
                && self.is_host_variable(argument)
                && argument.ty.arithmetic().is_some()
                && !self.program.globals[id].span.is_builtin()
                && !chosen.callable.keywords().is_constexpr
            {
                let name = Ident::new(&self.program.globals[id].name, argument.span);
                let text = &name.name;
                let reason =
                    format!("`{text}` is a host constant, which device code cannot refer to");
                let warning = Warning::new(name.span, reason, format!("pass a copy: `+{text}`"));
                // A `+` would promote anything narrower than an `int`.
                let keeps_type = argument.ty.size() >= Some(Scalar::Int.size());
                let fix = keeps_type.then(|| Edit::before(name.span, "+"));
                self.warn(warning.fixed_by(&name, Vec::from_iter(fix)));
            }
        }
    }

    /// Warns of `warpSize` in host code. It is the linker that objects to that, so a function that
    /// is never called may do it.
    pub(in crate::check) fn note_warp_size_on_host(&mut self) {
        let uses = std::mem::take(&mut self.nvcc.warp_size_on_host);
        if uses.is_empty() {
            return;
        }
        let reached = self.program.reachable(self.program.roots());
        for (_, name) in uses.iter().filter(|(function, _)| reached.contains(function)) {
            self.warn_of_run_time(name, "exists only in device code");
        }
    }

    /// Finds the device code that indexes a `constexpr` array of the host. Uses in constant
    /// expressions, which nvcc allows, are gone by now.
    pub(in crate::check) fn note_host_tables(&mut self) {
        if self.nvcc.host_tables.is_empty() {
            return;
        }
        let program = &self.program;
        let mut uses: Vec<(GlobalId, Span)> = Vec::new();
        for id in program.reachable(program.functions_of(Side::Kernel)) {
            let function = &program.functions[id];
            if function.side != Side::Both
                && let Some(body) = &function.body
            {
                body.visit(&mut |stmt| {
                    if declares_only_constants(stmt, function) {
                        return;
                    }
                    let (expressions, _) = stmt.parts();
                    for expr in expressions {
                        expr.visit(&mut |expr| uses.extend(array_addressed(expr)));
                    }
                });
            }
        }

        for (id, span) in uses {
            if self.nvcc.host_tables.contains(&id) {
                let name = &self.program.globals[id].name;
                let reason =
                    format!("`{name}` is an array of the host, even though it is `constexpr`");
                let hint = "declare it `__constant__`, or inside the kernel";
                self.warn(Warning::new(span, reason, hint));
            }
        }
    }
}

/// Whether a statement declares only `const` locals whose values nvcc can work out itself.
fn declares_only_constants(stmt: &Stmt, function: &Function) -> bool {
    let StmtKind::Declare(locals) = &stmt.kind else { return false };
    let varies = |expr: &Expr| matches!(expr.kind, ExprKind::Local(_) | ExprKind::Coordinate(..));
    locals.iter().all(|(id, init)| {
        function.locals[*id].ty.is_const
            && matches!(init, Init::Value(value) if !value.any(&varies))
    })
}

/// The global that an expression takes the address of an array in, and where it does so.
fn array_addressed(expr: &Expr) -> Option<(GlobalId, Span)> {
    let ExprKind::AddressOf(place) = &expr.kind else { return None };
    let ExprKind::Global(id) = place.outermost_object().kind else { return None };
    (place.ty.innermost_element() != &place.ty).then_some((id, place.span))
}

/// Whether this is a constructor that may do nothing, which is the kind a GPU variable may have.
fn may_be_empty_constructor(callable: &Callable) -> bool {
    let is_empty = match callable.declaration.definition.get() {
        Some(FunctionDefinition::Code(members, body)) => {
            members.is_empty()
                && matches!(&body.kind, ast::StmtKind::Block(inner) if inner.is_empty())
        }
        _ => true,
    };
    is_empty && callable.is_constructor()
}
