//! Calls that nvcc would refuse.

use crate::ast::Ident;
use crate::check::overload::Candidate;
use crate::check::scope::ScopeKind;
use crate::check::{Callable, Checker};
use crate::ir::{Expr, ExprKind, Side};
use crate::nvcc::{Edit, RELAXED_CONSTEXPR, Warning};
use crate::source::Span;
use crate::types::{Scalar, Type};

/// The GPU has these functions for `float` and for `double`. For any other mix of arguments there
/// is only the host's template.
const MATHS_OF_ONE_TYPE: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh \
    exp exp2 expm1 log log2 log10 log1p sqrt cbrt hypot erf erfc tgamma lgamma floor ceil trunc \
    round rint nearbyint lround llround lrint llrint fmod remainder copysign fdim fabs fmin fmax \
    fma isnan isinf isfinite signbit nextafter logb ilogb";
/// The GPU has these functions only for a first argument that is a `float` or a `double`.
const MATHS_WITH_EXPONENT: [&str; 3] = ["ldexp", "scalbn", "frexp"];
/// The warp functions without a mask, which Volta replaced.
const UNSYNCHRONIZED: [&str; 7] =
    ["__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all"];
const VOLTA: u32 = 700;
/// The device number that stands for the host.
const CPU_DEVICE_ID: i128 = -1;

impl Checker<'_> {
    /// Warns of a call that nvcc would refuse. The `arguments` have not been converted yet.
    pub(in crate::check) fn note_call(
        &mut self,
        chosen: &Candidate,
        name: &Ident,
        arguments: &[Expr],
    ) {
        if name.span.is_builtin() || self.body.unevaluated {
            return;
        }
        let callable = &chosen.callable;
        self.note_run_time_call(callable, name);
        self.note_private_call(callable, name);
        if callable.is_builtin() {
            self.note_removed_call(chosen, name, arguments);
            self.note_maths(callable, name, arguments);
            self.note_library_call(callable, name, arguments);
        } else if self.is_in_device_function(name.span) {
            self.note_own_constexpr(chosen, name);
            self.note_constants_by_reference(chosen, arguments);
        }
    }

    fn note_private_call(&mut self, callable: &Callable, name: &Ident) {
        // A class that a macro declares has one span for all of its members.
        if let ScopeKind::Class(class) = self.scopes[callable.scope].kind
            && self.nvcc.private_methods.contains(&callable.declaration.span)
            && callable.declaration.span != callable.name.span
            && !callable.is_destructor()
            && !self.is_inside(class)
        {
            let reason = format!("`{}` is private", self.title(callable));
            self.warn(Warning::new(name.span, reason, "put `public:` above it"));
        }
    }

    /// Warns of a builtin that CUDA 13 has dropped or changed, or does not have in this form.
    fn note_removed_call(&mut self, chosen: &Candidate, name: &Ident, arguments: &[Expr]) {
        let warning = match &*name.name {
            "cudaThreadSynchronize" => Some(renamed(name, "cudaDeviceSynchronize")),
            "cudaThreadExit" => Some(renamed(name, "cudaDeviceReset")),
            "cudaMemPrefetchAsync" => takes_location(chosen, name, arguments, 2, ", 0"),
            "cudaMemAdvise" => takes_location(chosen, name, arguments, 3, ""),
            function if self.arch >= VOLTA && UNSYNCHRONIZED.contains(&function) => {
                Some(needs_mask(name, arguments))
            }
            "synchronize" => Some(renamed(name, "sync")),
            "__ldg" if !self.can_load_read_only(&chosen.signature.result) => {
                let reason = format!("there is no `__ldg` for `{}`", chosen.signature.result);
                let hint = "read it through a `const __restrict__` pointer";
                Some(Warning::new(name.span, reason, hint))
            }
            "__int_as_float"
                if self.body.side == Side::Host && self.body.text.overlaps(name.span) =>
            {
                let reason = "`__int_as_float` exists only in device code";
                Some(Warning::new(name.span, reason, "on the host, copy the bits with `memcpy`"))
            }
            _ => None,
        };
        if let Some(warning) = warning {
            self.warn(warning);
        }
    }

    /// Whether CUDA has `__ldg` for a type: it does for numbers, and its vectors of two and four.
    fn can_load_read_only(&self, ty: &Type) -> bool {
        match ty.class() {
            Some(_) => self.builtin_class_name(ty).is_some_and(|name| name.ends_with(['2', '4'])),
            None => ty.arithmetic().is_some_and(|scalar| scalar != Scalar::Bool),
        }
    }

    /// Warns of a maths function whose arguments have a mix of types that CUDA has no form for.
    fn note_maths(&mut self, callable: &Callable, name: &Ident, arguments: &[Expr]) {
        let function = &*name.name;
        let numbers = match function {
            _ if callable.scope != self.builtins => return,
            "rsqrt" | "exp10" => arguments,
            _ if !self.is_in_device_function(name.span) => return,
            _ if MATHS_WITH_EXPONENT.contains(&function) => &arguments[..1],
            _ if MATHS_OF_ONE_TYPE.split(' ').any(|known| known == function) => arguments,
            _ => return,
        };
        let types: Option<Vec<_>> = numbers.iter().map(|number| number.ty.arithmetic()).collect();
        let Some(types) = types else { return };
        let may_mix = function == "copysign";
        if types.iter().all(|ty| ty.is_float() && (may_mix || *ty == types[0])) {
            return;
        }

        let names: Vec<_> = types.iter().map(Scalar::to_string).collect();
        let call = format!("`{function}({})`", names.join(", "));
        let hint = "give it only `float`s, or only `double`s";
        let warning = match function {
            "rsqrt" | "exp10" => {
                Warning::new(name.span, format!("{call} could mean either of two forms"), hint)
            }
            _ => Warning::new(name.span, format!("the GPU has no {call}"), hint)
                .allowed_by(RELAXED_CONSTEXPR),
        };

        // C++ computes such a call in `double`, so the fix keeps its value.
        let others = numbers.iter().filter(|number| number.ty.arithmetic() != Some(Scalar::Double));
        let fix = others.flat_map(|number| wrapped(name, number.span, "double(", ")")).collect();
        self.warn(warning.fixed_by(name, fix));
    }

    /// Warns of a function of the C++ library that device code calls.
    fn note_library_call(&mut self, callable: &Callable, name: &Ident, arguments: &[Expr]) {
        if !self.is_in_device_function(name.span) {
            return;
        }
        let range = arguments.first().and_then(|range| self.builtin_class_name(&range.ty));
        let title = match (&*name.name, range) {
            ("__begin", Some("std::array")) => "std::array::begin".into(),
            _ => self.title(callable).replace("__Limits", "numeric_limits"),
        };
        let is_on_gpu_too = matches!(&*title, "std::move" | "std::forward")
            || title.starts_with("std::initializer_list");
        if !title.starts_with("std::") || is_on_gpu_too {
            return;
        }

        let reason = format!("`{title}` is a host function");
        let warning = match &*title {
            // These are not `constexpr` before C++20, so no option helps.
            "std::swap" | "std::exchange" => {
                Warning::new(name.span, reason, "use a temporary variable")
            }
            _ => {
                let instead = match &*title {
                    "std::min" | "std::max" => format!("use CUDA's own `{}`", name.name),
                    _ if title.starts_with("std::numeric_limits") => {
                        "use a macro such as `FLT_MAX` or `INT_MAX`".into()
                    }
                    _ => "do without it in device code".into(),
                };
                let hint = format!("{instead}, or build with {RELAXED_CONSTEXPR}");
                let warning = Warning::new(name.span, reason, hint).allowed_by(RELAXED_CONSTEXPR);
                with_cuda_form(warning, &title, name, arguments)
            }
        };
        self.warn(warning);
    }

    /// Warns of a `constexpr` function that device code calls, but that is not `__device__`.
    fn note_own_constexpr(&mut self, chosen: &Candidate, name: &Ident) {
        let callable = &chosen.callable;
        let keywords = callable.keywords();
        let definitions = callable.definitions.borrow().clone();
        let is_marked = keywords.device
            || definitions.iter().any(|later| later.declaration.specifiers.keywords.device);
        if !keywords.is_constexpr || is_marked || self.is_lambda(callable) {
            return;
        }
        let warning = Warning::new(
            name.span,
            format!("`{}` is a host function, even though it is `constexpr`", self.title(callable)),
            format!("mark it `__host__ __device__`, or build with {RELAXED_CONSTEXPR}"),
        );

        // For a function of both sides that calls one of the host, nvcc makes code that cannot
        // work. So the fix is offered only for a function that calls nothing.
        let can_be_marked =
            definitions.is_empty() && !callable.is_constructor() && self.calls_nothing(chosen);
        let mark = Edit::before(callable.declaration.specifiers.span, "__host__ __device__ ");
        let fix = Vec::from_iter(can_be_marked.then_some(mark));
        self.warn(warning.fixed_by(&callable.name, fix).allowed_by(RELAXED_CONSTEXPR));
    }

    /// Whether a function calls no other than itself.
    fn calls_nothing(&mut self, chosen: &Candidate) -> bool {
        let Candidate { callable, bindings, signature, .. } = chosen;
        let Ok(id) = self.function_id(callable, bindings, signature, callable.name.span) else {
            return false;
        };
        self.define_now(id);
        let Some(body) = &self.program.functions[id].body else { return false };
        let mut calls = false;
        body.visit_expressions(&mut |expr| {
            calls |= matches!(expr.kind, ExprKind::Function(callee) if callee != id);
        });
        !calls
    }
}

/// The warning for a function that CUDA 13 has only under a `new` name.
fn renamed(name: &Ident, new: &str) -> Warning {
    let reason = format!("CUDA 13 removed `{}`", name.name);
    let warning = Warning::new(name.span, reason, format!("call `{new}`"));
    warning.fixed_by(name, vec![Edit::replace(name.span, new)])
}

/// The warning for a call whose argument number `index` is a device number, where CUDA 13 wants a
/// location and then the text `after`.
fn takes_location(
    chosen: &Candidate,
    name: &Ident,
    arguments: &[Expr],
    index: usize,
    after: &str,
) -> Option<Warning> {
    let device = arguments.get(index)?;
    chosen.signature.parameters.get(index)?.arithmetic()?;

    let kind = if device.integer() == Some(CPU_DEVICE_ID) { "Host" } else { "Device" };
    let location = format!("cudaMemLocation{{cudaMemLocationType{kind}, ");
    let reason = format!("since CUDA 13, `{}` takes a location, not a device number", name.name);
    let hint = format!("pass `{location}device}}{after}`");
    let fix = wrapped(name, device.span, &location, &format!("}}{after}"));
    Some(Warning::new(name.span, reason, hint).fixed_by(name, fix))
}

/// The warning for one of the [`UNSYNCHRONIZED`] functions.
fn needs_mask(name: &Ident, arguments: &[Expr]) -> Warning {
    let reason = format!("since Volta there is no `{}`", name.name);
    let hint = format!("call `{}_sync`, whose first argument is a mask of lanes", name.name);
    let mut fix = match arguments.first() {
        Some(first) => wrapped(name, first.span, "__activemask(), ", ""),
        None => Vec::new(),
    };
    if !fix.is_empty() {
        fix.insert(0, Edit::after(name.span, "_sync"));
    }
    Warning::new(name.span, reason, hint).fixed_by(name, fix)
}

/// Puts text around an argument of a call, unless a macro has moved that away from the name.
fn wrapped(name: &Ident, argument: Span, before: &str, after: &str) -> Vec<Edit> {
    if argument.file != name.span.file || argument.start < name.span.end {
        return Vec::new();
    }
    vec![Edit::before(argument, before), Edit::after(argument, after)]
}

/// Adds the fix that writes a call of the library as CUDA has it, where there is such a way.
fn with_cuda_form(warning: Warning, title: &str, name: &Ident, arguments: &[Expr]) -> Warning {
    let limit = title.strip_prefix("std::numeric_limits<").and_then(|rest| rest.split_once(">::"));
    let (written, replacement) = match (limit, arguments) {
        (Some((ty, limit)), _) if let Some(constant) = limit_as_macro(ty, limit) => {
            (format!("{title}()"), constant)
        }
        (None, [first, _])
            if matches!(title, "std::min" | "std::max") && first.ty.arithmetic().is_some() =>
        {
            (format!("{title}("), format!("{}(", name.name))
        }
        _ => return warning,
    };

    // The fix is dropped unless the source has just this text there.
    let Some(start) = name.span.end.checked_sub(title.len() as u32) else { return warning };
    let span = Span { start, end: start + written.len() as u32, ..name.span };
    warning.fixed_by(&Ident::new(&written, span), vec![Edit::replace(span, replacement)])
}

/// The C macro for `std::numeric_limits<ty>::limit()`.
fn limit_as_macro(ty: &str, limit: &str) -> Option<String> {
    let prefix = match ty {
        "float" => "FLT",
        "double" => "DBL",
        "int" => "INT",
        _ => return None,
    };
    Some(match (limit, ty) {
        ("max" | "min", _) | ("epsilon", "float" | "double") => {
            format!("{prefix}_{}", limit.to_uppercase())
        }
        ("lowest", "int") => "INT_MIN".into(),
        ("lowest", _) => format!("(-{prefix}_MAX)"),
        ("infinity", "float") => "INFINITY".into(),
        ("infinity", "double") => "HUGE_VAL".into(),
        _ => return None,
    })
}
