//! Values that are constants here, but that nvcc works out only when the program runs.

use std::rc::Rc;

use crate::ast::{self, CONSTRUCTOR, Definition, Ident, Keywords};
use crate::check::overload::Candidate;
use crate::check::{Callable, Checker};
use crate::ir::{Expr, ExprKind, GlobalId, Init, Side, Space, Stmt, StmtKind};
use crate::nvcc::{Edit, Warning};
use crate::source::Span;
use crate::types::Type;

/// nvcc's front end may work these out itself.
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

    pub(super) fn note_run_time_call(&mut self, callable: &Callable, name: &Ident) {
        let is_folded = callable.name.span.is_builtin()
            && (name.name.starts_with("__") || FOLDED_BY_NVCC.contains(&&*name.name));
        let is_constexpr = callable.keywords().is_constexpr || self.is_lambda(callable);
        if !is_folded && !is_constexpr && !may_be_empty_constructor(callable) {
            self.body.run_time_cause.get_or_insert(Ident::new(&self.title(callable), name.span));
        }
    }

    /// The constructor of an array's elements, which a builtin calls, if it does anything at run time.
    pub(super) fn constructor_of_elements(&self, ty: &Type, name: &Ident) -> Option<Ident> {
        let constructors = self.own_methods(ty.innermost_element().class()?, CONSTRUCTOR);
        let takes_nothing =
            |it: &&Rc<Callable>| it.parameters().iter().all(|it| it.default.is_some());
        let default = constructors.iter().find(takes_nothing)?;
        let runs = !default.keywords().is_constexpr && !may_be_empty_constructor(default);
        runs.then(|| Ident::new(&self.title(default), name.span))
    }

    /// `variable` has the span of its declaration, and `name` that of this use.
    pub(in crate::check) fn note_variable_use(&mut self, variable: &Expr, name: &Ident) {
        if name.span.is_builtin() || self.body.unevaluated {
            return;
        }
        if &*name.name == "warpSize" && variable.span.is_builtin() && variable.is_place() {
            self.body.run_time_cause.get_or_insert(name.clone());
            if let (Some(function), Side::Host) = (self.body.function, self.body.side) {
                self.nvcc.warp_size_on_host.push((function, name.clone()));
            }
        }
        let Some(cause) = self.nvcc.run_time_constants.get(&variable.span).cloned() else { return };
        if self.is_host_variable(variable) && self.is_in_device_function(name.span) {
            let reason = format!(
                "device code cannot see `{}`, because its value comes from `{}` and so is not a constant",
                name.name, cause.name
            );
            self.warn(Warning::new(
                name.span,
                reason,
                "write the value out, or pass it as an argument",
            ));
        } else {
            self.body.run_time_cause.get_or_insert(cause);
        }
    }

    fn is_host_variable(&self, variable: &Expr) -> bool {
        let ExprKind::Global(id) = variable.kind else { return false };
        matches!(self.program.globals[id].space, Space::Host | Space::Literal)
    }

    /// `cause` is what keeps the initial value of `variable` from being a constant.
    pub(super) fn note_initial_value(
        &mut self,
        variable: &Expr,
        keywords: Keywords,
        cause: Option<Ident>,
    ) {
        let mut is_on_gpu = false;
        if let ExprKind::Global(id) = variable.kind {
            let space = self.program.globals[id].space;
            is_on_gpu = matches!(space, Space::Device | Space::Constant | Space::Managed);
            if space == Space::Literal && self.at_file_level() {
                self.nvcc.host_tables.insert(id);
            }
        }
        match cause {
            Some(cause) if is_on_gpu && variable.ty.innermost_element().class().is_some() => {
                let reason = format!("nothing runs `{}` for a variable in GPU memory", cause.name);
                let hint =
                    "give its values in braces, or set it in a kernel or with `cudaMemcpyToSymbol`";
                self.warn(Warning::new(cause.span, reason, hint));
            }
            Some(cause) if is_on_gpu => self.warn_of_run_time(
                &cause,
                "is not a constant, as a GPU variable's first value must be",
            ),
            Some(cause) if keywords.is_constexpr => {
                self.warn_of_run_time(&cause, "is not a constant")
            }
            Some(cause) if variable.ty.is_const => {
                self.nvcc.run_time_constants.insert(variable.span, cause);
            }
            _ => {}
        }
    }

    /// Device code may use the value of a host constant, but not its address.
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
                let warning = Warning::new(
                    name.span,
                    format!(
                        "`{}` is a host constant, which device code cannot refer to",
                        name.name
                    ),
                    format!("pass a copy: `+{}`", name.name),
                );
                let keeps_type = argument.ty.size() >= Some(4);
                let fix = keeps_type.then(|| Edit::before(name.span, "+"));
                self.warn(warning.fixed_by(&name, Vec::from_iter(fix)));
            }
        }
    }

    /// It is the linker that objects to this, so a function that is never called may do it.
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
            let Some(body) = function.body.as_ref().filter(|_| function.side != Side::Both) else {
                continue;
            };
            let makes_constant = |stmt: &Stmt| match &stmt.kind {
                StmtKind::Declare(locals) => locals.iter().all(|(id, init)| {
                    let varies = |it: &Expr| {
                        matches!(it.kind, ExprKind::Local(_) | ExprKind::Coordinate(..))
                    };
                    function.locals[*id].ty.is_const
                        && matches!(init, Init::Value(value) if !value.any(&varies))
                }),
                _ => false,
            };
            body.visit(&mut |stmt| {
                for expr in stmt.parts().0.into_iter().filter(|_| !makes_constant(stmt)) {
                    expr.visit(&mut |expr| uses.extend(array_addressed(expr)));
                }
            });
        }
        for (id, span) in uses {
            if self.nvcc.host_tables.contains(&id) {
                let name = &self.program.globals[id].name;
                let reason =
                    format!("`{name}` is an array of the host, even though it is `constexpr`");
                self.warn(Warning::new(
                    span,
                    reason,
                    "declare it `__constant__`, or inside the kernel",
                ));
            }
        }
    }
}

fn array_addressed(expr: &Expr) -> Option<(GlobalId, Span)> {
    let ExprKind::AddressOf(place) = &expr.kind else { return None };
    let ExprKind::Global(id) = place.outermost_object().kind else { return None };
    (place.ty.innermost_element() != &place.ty).then_some((id, place.span))
}

/// A GPU variable may have a constructor that does nothing.
fn may_be_empty_constructor(callable: &Callable) -> bool {
    let is_empty = match callable.declaration.definition.get() {
        Some(Definition::Code(members, body)) => {
            members.is_empty() && matches!(&body.kind, ast::StmtKind::Block(all) if all.is_empty())
        }
        _ => true,
    };
    is_empty && &*callable.name.name == CONSTRUCTOR
}
