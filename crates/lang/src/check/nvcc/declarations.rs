//! Declarations that nvcc would refuse.

use std::rc::Rc;

use crate::ast::{Declaration, Ident, InitDeclarator, Keywords};
use crate::check::{Callable, Checker, Symbol};
use crate::ir::Expr;
use crate::nvcc::{EXTENDED_LAMBDA, Edit, Warning};
use crate::source::Span;
use crate::types::{Type, TypeKind};

/// The most bytes that the parameters of a kernel may take together.
const MAX_PARAMETER_BYTES: u64 = 32_764;

/// Functions that nvcc declares in every file, although Warpscope has none of them.
const OTHER_FUNCTIONS: [&str; 14] = [
    "j0", "j1", "jn", "y0", "y1", "yn", "gamma", "norm", "normf", "index", "rindex", "div",
    "select", "ffs",
];
/// How the names start of the functions that have their bodies in CUDA's headers.
const DEFINED_IN_HEADERS: [&str; 7] = ["rsqrtf", "min", "max", "umin", "umax", "atomic", "make_"];
/// The cooperative groups that have no default constructor.
const GROUPS: [&str; 4] = ["thread_block", "thread_block_tile", "grid_group", "coalesced_group"];

impl Checker<'_> {
    /// Warns of a variable that has just been declared, if nvcc would refuse it. `cause` is what
    /// keeps its initial value from being a constant.
    pub(in crate::check) fn note_variable(
        &mut self,
        declaration: &Declaration,
        declarator: &InitDeclarator,
        cause: Option<Ident>,
    ) {
        let Some(name) = &declarator.declarator.name else { return };
        if name.span.is_builtin() || !declarator.declarator.qualifiers.is_empty() {
            return;
        }
        let variable = match self.innermost().symbols.get(&name.name) {
            Some(Symbol::Value(variable) | Symbol::Local { place: variable, .. }) => {
                variable.clone()
            }
            _ => return,
        };

        let keywords = declaration.specifiers.keywords;
        let has_values = declarator.initializer.is_some() || keywords.is_extern;
        let cause = match cause {
            None if !has_values => self.constructor_of_elements(&variable.ty, name),
            cause => cause,
        };
        self.note_initial_value(&variable, keywords, cause);
        self.note_memory_space(declaration, name, &variable);
        if keywords.is_extern {
            return;
        }

        self.note_global_name(name);
        let class = self.builtin_class_name(&variable.ty).map(String::from).unwrap_or_default();
        self.diagnostics.nvcc.note_use(format!("{class}{{}}"), name.span);
        if declarator.initializer.is_some() || keywords.shared || self.at_file_level() {
            return;
        }

        let group = class.strip_prefix("cooperative_groups::");
        if group.is_some_and(|group| GROUPS.contains(&group)) {
            let hint = "give it a value, such as `this_thread_block()`";
            self.warn(Warning::new(name.span, format!("a `{class}` has no default value"), hint));
        } else if variable.ty.is_const && variable.ty.scalar().is_some() {
            let reason = format!("`{}` is `const`, but has no value", name.name);
            self.warn(Warning::new(name.span, reason, "give it one, or drop the `const`"));
        }
    }

    fn note_memory_space(&mut self, declaration: &Declaration, name: &Ident, variable: &Expr) {
        let Keywords { shared, constant, managed, device, is_static, is_extern, .. } =
            declaration.specifiers.keywords;
        if shared && is_extern {
            let key = (self.namespace_around(self.scope), name.name.clone());
            let element = variable.ty.innermost_element().clone();
            let earlier = self.nvcc.dynamic_shared.entry(key).or_insert(element.clone()).clone();
            if earlier != element {
                let reason = format!(
                    "the `extern __shared__` array `{}` holds both `{earlier}` and `{element}`",
                    name.name
                );
                let hint = "give each type its own name; in a template, declare bytes and cast \
                            their address";
                self.warn(Warning::new(name.span, reason, hint));
            }
        } else if managed && variable.ty.is_const {
            let reason = "a `__managed__` variable cannot be `const`";
            self.warn(Warning::new(name.span, reason, "drop the `const`, or use `__constant__`"));
        } else if (constant || managed || device)
            && !shared
            && !is_static
            && !is_extern
            && !self.at_file_level()
        {
            let warning = Warning::new(
                name.span,
                format!("`{}` is in GPU memory, so it cannot be an ordinary local", name.name),
                "move it out of the function, or make it `static`",
            );
            let fix = Edit::before(declaration.specifiers.span, "static ");
            self.warn(warning.fixed_by(name, vec![fix]));
        }
    }

    /// Whether a name that is being declared meets the one of that spelling in nvcc's headers.
    fn meets_headers(&self, name: &Ident) -> bool {
        self.scope == self.root
            && !name.span.is_builtin()
            && !name.name.starts_with("__")
            && !self.is_in_unnamed_namespace(name.span)
            && self.diagnostics.nvcc.is_declared_for_nvcc(&name.name)
    }

    fn warn_of_clash(&mut self, name: &Ident, hint: &str) {
        let reason =
            format!("`{}` is already declared in the headers that every CUDA file sees", name.name);
        self.warn(Warning::new(name.span, reason, hint));
    }

    /// Warns of a variable or an enumerator whose name CUDA's headers have taken.
    pub(in crate::check) fn note_global_name(&mut self, name: &Ident) {
        self.declare_postponed(&name.name);
        let is_taken = match self.builtins().get(&name.name) {
            Some(Symbol::Namespace(_)) => false,
            Some(_) => &*name.name != "warpSize",
            None => OTHER_FUNCTIONS.contains(&&*name.name),
        };
        if is_taken && self.meets_headers(name) {
            self.warn_of_clash(name, "choose another name");
        }
    }

    /// Warns of a `typedef`, or the definition of a class, whose name CUDA's headers have taken.
    pub(in crate::check) fn note_type_name(&mut self, name: &Ident, ty: &Type) {
        self.declare_postponed(&name.name);
        let builtins = &self.scopes[self.builtins];
        let theirs = match builtins.symbols.get(&name.name) {
            Some(Symbol::Type(theirs)) => Some(theirs),
            _ => builtins.tags.get(&name.name),
        };
        // Without <sys/time.h>, a program may have a `struct timezone` of its own.
        if theirs.is_some_and(|theirs| theirs != ty)
            && &*name.name != "timezone"
            && self.meets_headers(name)
        {
            self.warn_of_clash(name, "remove yours, or choose another name");
        }
    }

    /// Warns of a function whose keywords conflict, or that clashes with one in CUDA's headers.
    pub(in crate::check) fn note_function(&mut self, callable: &Callable) {
        let name = &callable.name;
        let keywords = callable.keywords();
        if keywords.global && (keywords.host || keywords.device) {
            let reason = "a kernel cannot also be `__host__` or `__device__`";
            self.warn(Warning::new(name.span, reason, "keep only `__global__`"));
        }

        let Some(own) = &callable.signature else { return };
        let Some(Symbol::Functions(overloads)) = self.builtins().get(&name.name) else { return };
        let is_defined_twice = callable.declaration.definition.get().is_some()
            && DEFINED_IN_HEADERS.iter().any(|start| name.name.starts_with(start));
        let clashes = |builtin: &Rc<Callable>| {
            builtin.signature.as_ref().is_some_and(|theirs| {
                let has_other_result = theirs.result.arithmetic() != own.result.arithmetic();
                theirs.parameters == own.parameters && (is_defined_twice || has_other_result)
            })
        };
        if overloads.iter().any(clashes) && self.meets_headers(name) {
            self.warn_of_clash(name, "remove yours, or choose another name");
        }
    }

    pub(in crate::check) fn note_kernel_parameters(&mut self, parameters: &[Expr], kernel: &Ident) {
        let mut bytes: u64 = 0;
        for Expr { ty, span, .. } in parameters {
            bytes = bytes.next_multiple_of(ty.alignment()) + ty.size().unwrap_or(0);
            if matches!(ty.kind, TypeKind::Reference(_, true)) || self.list_element(ty).is_some() {
                let reason = format!("a kernel cannot have a parameter of type `{ty}`");
                self.warn(Warning::new(*span, reason, "pass a value, or a pointer to GPU memory"));
            }
        }
        if bytes > MAX_PARAMETER_BYTES {
            let reason = format!(
                "the parameters of `{}` take {bytes} bytes, and the limit is {MAX_PARAMETER_BYTES}",
                kernel.name
            );
            let hint = "copy the data to GPU memory, and pass a pointer";
            self.warn(Warning::new(kernel.span, reason, hint));
        }
    }

    pub(in crate::check) fn note_lambda(&mut self, call: &Declaration, span: Span) {
        let keywords = call.specifiers.keywords;
        if keywords.device || keywords.host {
            let warning = Warning::new(
                Span { end: call.span.end, ..span },
                "a lambda that is marked `__device__` or `__host__` needs an option",
                format!("build with {EXTENDED_LAMBDA}"),
            );
            self.warn(warning.allowed_by(EXTENDED_LAMBDA));
        }
    }
}
