//! The checker: a syntax tree to the typed program. This file holds its state.

mod allocation;
pub(crate) mod bit_field;
pub(crate) mod build;
mod call;
mod class;
mod constant;
mod conversion;
mod deduce;
mod definition;
mod enumeration;
mod exception;
mod expression;
mod function;
mod initializer;
mod lambda;
mod launch;
mod lifetime;
mod link;
mod member;
mod narrow;
mod nvcc;
mod operator;
mod overload;
mod pinned;
mod scope;
mod shutdown;
mod special;
mod statement;
mod statics;
mod template;
mod tuning;
mod type_name;
mod variable;
mod virtuals;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::class::{Class, ClassId};
use self::definition::Pending;
pub(crate) use self::function::Callable;
use self::lifetime::Cleanup;
pub(crate) use self::scope::Symbol;
use self::scope::{Scope, ScopeId, ScopeKind};
use self::statement::Jumps;
use crate::ast::{self, Declaration};
use crate::diagnostic::{Cause, Diagnostics, Error, Result, bail};
use crate::intrinsic::{Intrinsic, Library};
use crate::ir::*;
use crate::lexer::{Name, Token};
use crate::parser::{self, Unit};
use crate::source::{FileId, Span};
use crate::types::{Scalar, Type};

/// Bounds the stack, which templates and `auto` functions add to by checking one thing inside another.
const MAX_DEPTH: usize = 900;

/// The function being checked, or the initialiser of something outside any.
#[derive(Default)]
struct Body {
    /// Tells its locals from those of the function around a lambda or a class.
    id: usize,
    function: Option<FunctionId>,
    name: Name,
    side: Side,
    /// Nobody chose its side, so it is judged on the side that calls it.
    is_either: bool,
    /// The class of `this`, which is then the first local.
    class: Option<ClassId>,
    /// Its declaration, while its `auto` result waits for a `return`.
    undeduced: Option<Rc<Declaration>>,
    locals: Vec<Local>,
    jumps: Jumps,
    unwinding: exception::Unwinding,
    result_site: pinned::ResultSite,
    /// What to destroy on leaving the open scopes, and at the end of the current expression.
    cleanups: Vec<Cleanup>,
    temporaries: Vec<Cleanup>,
    /// Inside `sizeof`, nothing runs, so either side may be named.
    unevaluated: bool,
    /// Where its statements are written, and the [`Declaration::position`] of its definition.
    text: Span,
    position: Option<usize>,
    /// A name in the current expression whose value nvcc does not know while compiling.
    run_time_cause: Option<ast::Ident>,
}

pub(crate) struct Checker<'a> {
    program: Program,
    scopes: Vec<Scope>,
    scope: ScopeId,
    /// The user's file has a scope inside that of the built-in headers, so it may reuse their names.
    builtins: ScopeId,
    root: ScopeId,
    classes: Vec<Class>,
    enumerations: FxHashMap<Name, ScopeId>,
    body: Body,
    bodies: usize,
    depth: usize,
    arch: u32,
    /// Which side's text this is, when `__CUDA_ARCH__` makes them differ.
    pass: Option<Side>,
    skipped_names: FxHashSet<Name>,
    /// Bodies that are checked at the end, unless something needs them sooner.
    pending: FxHashMap<FunctionId, Pending>,
    /// The first use of each function, for the error if it is never defined.
    first_uses: FxHashMap<FunctionId, Span>,
    constexpr: FxHashSet<FunctionId>,
    /// Only one conversion by a constructor or an operator may happen to a value.
    in_conversion: bool,
    /// Kernels by signature, file-level variables and lambdas by place: the two passes share them.
    /// The number is that of the `.cu` file.
    kernels: FxHashMap<(usize, String), FunctionId>,
    host_pass_globals: FxHashMap<(Name, Span, usize), GlobalId>,
    lambdas: FxHashMap<(Name, Span), usize>,
    /// Globals declared `extern`, which may be declared again.
    externs: FxHashSet<GlobalId>,
    linkage: link::Linkage,
    /// What static variables need done before `main`, and after it.
    startup: Vec<Stmt>,
    shutdown: shutdown::Shutdown,
    /// The program has a `try`. The types that it throws or catches are numbered.
    catches: bool,
    numbered_types: Vec<Type>,
    destructions_at_jumps: usize,
    nvcc: nvcc::Memory,
    diagnostics: &'a mut Diagnostics,
}

/// There is a unit for each `.cu` file.
pub fn check(
    host: &[Unit],
    device: Option<&[Unit]>,
    arch: u32,
    diagnostics: &mut Diagnostics,
) -> Program {
    let mut checker = Checker::new(arch, diagnostics);
    checker.pass = device.map(|_| Side::Host);
    checker.catches = host.iter().any(|unit| unit.catches);
    checker.units(host);
    let main = checker.main_function();
    checker.finish_unit();
    checker.diagnostics.statement = Span::default();
    if let Some(main) = checker.diagnostics.recover(main) {
        checker.entry(main);
    }
    if let Some(device) = device {
        let host_kernels = std::mem::take(&mut checker.kernels);
        checker.pass = Some(Side::Device);
        checker.units(device);
        checker.finish_unit();
        for (signature, &id) in &checker.kernels {
            if let Some(&launched) = host_kernels.get(signature) {
                checker.program.functions[launched] = checker.program.functions[id].clone();
            }
        }
    }
    checker.note_host_tables();
    checker.note_warp_size_on_host();
    checker.drop_pinned_results();
    checker.program
}

/// Evaluates the expression of an `#if`.
pub fn preprocessor_condition(tokens: Vec<Token>, span: Span) -> Result<bool> {
    if tokens.is_empty() {
        bail!(span, "expected a condition");
    }
    let expr = parser::parse_expression(tokens, span)?;
    Ok(Checker::new(0, &mut Diagnostics::default()).integer_constant(&expr)? != 0)
}

impl<'a> Checker<'a> {
    pub(crate) fn new(arch: u32, diagnostics: &'a mut Diagnostics) -> Self {
        Self {
            program: Program::default(),
            scopes: vec![Scope::default()],
            scope: 0,
            builtins: 0,
            root: 0,
            classes: Vec::new(),
            enumerations: FxHashMap::default(),
            body: Body::default(),
            bodies: 0,
            depth: 0,
            arch,
            pass: None,
            skipped_names: FxHashSet::default(),
            pending: FxHashMap::default(),
            first_uses: FxHashMap::default(),
            constexpr: FxHashSet::default(),
            in_conversion: false,
            kernels: FxHashMap::default(),
            host_pass_globals: FxHashMap::default(),
            lambdas: FxHashMap::default(),
            externs: FxHashSet::default(),
            linkage: link::Linkage::default(),
            startup: Vec::new(),
            shutdown: shutdown::Shutdown::default(),
            catches: false,
            numbered_types: Vec::new(),
            destructions_at_jumps: 0,
            nvcc: nvcc::Memory::default(),
            diagnostics,
        }
    }

    pub(crate) fn units(&mut self, units: &[Unit]) {
        self.skipped_names = units.iter().flat_map(|unit| unit.skipped_names.clone()).collect();
        self.nvcc.unnamed_namespaces =
            units.iter().flat_map(|unit| unit.unnamed_namespaces.clone()).collect();
        self.linkage = link::Linkage::default();
        (self.scope, self.builtins) = (self.scopes.len(), self.scopes.len());
        self.scopes.push(Scope::default());
        self.root = self.builtins;
        for items in units[0].prelude.iter().flat_map(|prelude| prelude.items()) {
            self.statements(items);
        }
        for unit in units {
            if !self.linkage.roots.is_empty() {
                self.define_all();
            }
            self.root = self.new_scope(self.builtins, ScopeKind::Namespace);
            self.scope = self.root;
            self.linkage.roots.push(self.root);
            self.statements(&unit.items);
        }
    }

    pub(crate) fn builtins(&self) -> &FxHashMap<Name, Symbol> {
        &self.scopes[self.builtins].symbols
    }

    /// Checks the bodies that were put off.
    fn define_all(&mut self) {
        let mut id = 0;
        while id < self.program.functions.len() {
            self.define_now(id);
            id += 1;
        }
    }

    /// Checks what was put off, and finds calls that lead nowhere.
    fn finish_unit(&mut self) {
        self.define_all();
        self.link_functions();
        let uses = std::mem::take(&mut self.first_uses);
        for (id, Function { name, body, .. }) in self.program.functions.iter().enumerate() {
            let (Some(&span), None) = (uses.get(&id), body) else { continue };
            let error = Error::new(span, format!("`{name}` is declared but never defined"));
            self.diagnostics.statement = span;
            self.diagnostics.report(match self.skipped_names.contains(name) {
                true => Error::ALREADY_REPORTED,
                false => error
                    .hint("define it, or add the .cu file that does".to_string())
                    .because(Cause::Unsupported),
            });
        }
    }

    fn main_function(&mut self) -> Result<FunctionId> {
        let main_of = |&root: &ScopeId| self.scopes[root].symbols.get("main");
        let Some(Symbol::Functions(mains)) = self.linkage.roots.iter().find_map(main_of) else {
            if self.skipped_names.contains("main") {
                return Err(Error::ALREADY_REPORTED);
            }
            let start = Span { file: FileId::MAIN, start: 0, end: 0 };
            let kernel = self.program.functions.iter().find(|it| it.side == Side::Kernel);
            let name = kernel.map_or("kernel", |kernel| &kernel.name);
            let error = Error::new(
                kernel.map_or(start, |it| it.span),
                "there is no `main` to launch a kernel",
            );
            let hint =
                format!("add `int main() {{ {name}<<<1, 32>>>(…); cudaDeviceSynchronize(); }}`");
            return Err(error.hint(hint).because(Cause::MissingMain));
        };
        let (main, int) = (mains[0].clone(), Type::from(Scalar::Int));
        let signature = main.signature.clone().filter(|signature| {
            let takes_arguments = matches!(&signature.parameters[..], [count, values] if *count == int && values.pointee().is_some());
            signature.result == int && main.side == Side::Host && (signature.parameters.is_empty() || takes_arguments)
        });
        let Some(signature) = signature else {
            bail!(
                main.name.span,
                "`main` must be `int main()` or `int main(int argc, char **argv)`"
            );
        };
        let id = self.function_id(&main, &[], &signature, main.name.span)?;
        self.first_uses.insert(id, main.name.span);
        Ok(id)
    }

    /// Makes the function that the machine starts with, and passes `argc` and `argv` to.
    fn entry(&mut self, main: FunctionId) {
        let Function { span, parameter_count, .. } = self.program.functions[main];
        self.body.locals.clear();
        let types = [Scalar::Int.into(), Type::VOID.pointer_to(), Scalar::Int.into()];
        let [count, values, status] = types.map(|ty| self.new_local("".into(), ty, span));
        let arguments = [count, values].into_iter().take(parameter_count).collect();
        let call = build::call(main, arguments, Scalar::Int, span);
        let mut statements = std::mem::take(&mut self.startup);
        statements.push(build::statement(build::assign(status.clone(), call, span)));
        let exit = ExprKind::Intrinsic(Intrinsic::Library(Library::Exit), vec![status]);
        statements.push(build::statement(Expr::new(exit, Type::VOID, span)));
        let locals = std::mem::take(&mut self.body.locals);
        self.program.entry = self.add_routine(locals, 2, statements, span);
        self.add_shutdown(span);
    }

    /// Adds a nameless host function that returns nothing.
    fn add_routine(
        &mut self,
        locals: Vec<Local>,
        parameter_count: usize,
        statements: Vec<Stmt>,
        span: Span,
    ) -> FunctionId {
        self.program.functions.push(Function {
            name: "".into(),
            span,
            side: Side::Host,
            result: Type::VOID,
            parameter_count,
            locals,
            body: Some(Stmt { kind: StmtKind::Block(statements), span }),
            max_threads: None,
            tuning: Tuning::default(),
            steps: Vec::new(),
        });
        self.program.functions.len() - 1
    }

    fn at_file_level(&self) -> bool {
        self.body.function.is_none()
    }

    /// Whether the current code must be able to run on the GPU.
    fn on_device(&self) -> bool {
        match self.body.side {
            Side::Host => false,
            Side::Both => self.pass != Some(Side::Host),
            Side::Device | Side::Kernel => true,
        }
    }

    /// Checks something as part of another body, in another scope. Gives that body back too.
    fn elsewhere<T>(
        &mut self,
        body: Body,
        scope: ScopeId,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, Body) {
        self.bodies += 1;
        let outer = std::mem::replace(&mut self.body, Body { id: self.bodies, ..body });
        let state = (std::mem::take(&mut self.in_conversion), self.diagnostics.statement);
        let result = self.in_scope(scope, check);
        (self.in_conversion, self.diagnostics.statement) = state;
        (result, std::mem::replace(&mut self.body, outer))
    }

    /// Counts `levels` towards [`MAX_DEPTH`] during `check`.
    fn deeper<T>(
        &mut self,
        levels: usize,
        span: Span,
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth > MAX_DEPTH {
            bail!(span, "this is nested too deeply"; "does a template ask for itself without end?");
        }
        self.depth += levels;
        let result = check(self);
        self.depth -= levels;
        result
    }

    fn integer_constant(&mut self, expr: &ast::Expr) -> Result<i128> {
        let value = self.needing_constant(|checker| checker.value(expr))?;
        match self.folded(value).integer() {
            Some(value) => Ok(value),
            None => bail!(expr.span, "this must be a whole number known at compile time";
                "use a literal, a `#define` or a `const int`"),
        }
    }
}
