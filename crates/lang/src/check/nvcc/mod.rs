//! What the checker lets pass but nvcc would refuse. See [`crate::nvcc`].

mod calls;
mod constants;
mod conversions;
mod declarations;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::ScopeKind;
use super::{Checker, Symbol};
use crate::ast::Ident;
use crate::ids::ScopeId;
use crate::ir::{FunctionId, GlobalId, Side};
use crate::lexer::Name;
use crate::nvcc::{Edit, Warning};
use crate::source::Span;
use crate::types::Type;

/// What `cudaDeviceProp` lost in CUDA 13, with the attribute that tells the same.
const REMOVED_PROPERTIES: [(&str, &str); 5] = [
    ("clockRate", "cudaDevAttrClockRate"),
    ("memoryClockRate", "cudaDevAttrMemoryClockRate"),
    ("deviceOverlap", "cudaDevAttrGpuOverlap"),
    ("kernelExecTimeoutEnabled", "cudaDevAttrKernelExecTimeout"),
    ("computeMode", "cudaDevAttrComputeMode"),
];

/// What the warnings need to remember.
#[derive(Default)]
pub struct WarningState {
    /// The constants that nvcc cannot work out, by their declaration, each with the reason.
    run_time_constants: FxHashMap<Span, Ident>,
    /// `constexpr` objects that are declared outside functions, and so are the host's.
    host_tables: FxHashSet<GlobalId>,
    /// The type of each `extern __shared__` name of a namespace.
    dynamic_shared: FxHashMap<(ScopeId, Name), Type>,
    /// Each use of `warpSize` in a host function.
    warp_size_on_host: Vec<(FunctionId, Ident)>,
    pub is_scoped_enum: FxHashMap<Name, bool>,
    /// The declarations of the methods that only their class and its heirs may call.
    pub private_methods: FxHashSet<Span>,
    pub unnamed_namespaces: Vec<Span>,
}

impl Checker<'_> {
    pub(super) fn warn(&mut self, warning: Warning) {
        self.diagnostics.nvcc.warn(warning);
    }

    /// Whether `span` is written in a function that only the GPU runs. In a function for both
    /// sides, nvcc has no more than a warning for what the GPU lacks.
    pub(super) fn is_in_device_function(&self, span: Span) -> bool {
        matches!(self.body.side, Side::Device | Side::Kernel)
            && self.body.text.overlaps(span)
            && self.pass != Some(Side::Host)
            && !self.body.unevaluated
    }

    /// Notes what a name that has been looked up needs: a header, or `this->`.
    pub(super) fn note_name(&mut self, owner: Option<ScopeId>, name: &Ident, symbol: &Symbol) {
        if name.span.is_builtin() {
            return;
        }
        if let Some(full) = self.builtin_name(owner, &name.name) {
            self.diagnostics.nvcc.note_use(full, name.span);
        }
        if owner.is_none() && self.is_only_in_dependent_base(&name.name) {
            let is_member = match symbol {
                Symbol::Functions(overloads) => {
                    overloads.iter().any(|callable| callable.class.is_some())
                }
                _ => matches!(symbol, Symbol::Member(_)),
            };
            let fix = is_member.then(|| Edit::before(name.span, "this->"));
            let warning = Warning::new(
                name.span,
                format!("`{}` is in a base class that depends on a template parameter", name.name),
                "write `this->` or the base's name before it",
            );
            self.warn(warning.fixed_by(name, Vec::from_iter(fix)));
        }
    }

    /// The full name of the builtin that a name stands for, such as `std::vector`.
    fn builtin_name(&self, owner: Option<ScopeId>, name: &str) -> Option<String> {
        let qualified = owner.filter(|&owner| owner != self.root);
        let home = match qualified {
            Some(owner) => self.home_of(owner, name),
            None => self
                .outwards(owner.unwrap_or(self.scope))
                .find_map(|scope| self.home_of(scope, name)),
        }?;
        if home >= self.root || self.scopes[home].kind != ScopeKind::Namespace {
            return None;
        }

        let prefix = match qualified {
            Some(owner) => &self.scopes[owner].prefix,
            None if self.home_of(self.builtins, name).is_some() => "",
            None => &self.scopes[home].prefix,
        };
        Some(format!("{prefix}{name}"))
    }

    pub(super) fn note_member(&mut self, object: &Type, name: &Ident) {
        let removed = REMOVED_PROPERTIES.iter().find(|(member, _)| *member == &*name.name);
        if let Some((member, attribute)) = removed
            && self.builtin_class_name(object) == Some("cudaDeviceProp")
        {
            self.warn(Warning::new(
                name.span,
                format!("CUDA 13 removed `{member}` from `cudaDeviceProp`"),
                format!("ask with `cudaDeviceGetAttribute(&value, {attribute}, device)`"),
            ));
        }
    }

    /// The name of a class of the built-in headers, without its template arguments.
    fn builtin_class_name(&self, ty: &Type) -> Option<&str> {
        let class = &self.classes[ty.class()?];
        let name = self.scopes[class.scope].prefix.trim_end_matches(':');
        class.is_builtin.then(|| name.split('<').next().unwrap_or(name))
    }
}
