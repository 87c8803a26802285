//! The checker, which turns a syntax tree into the typed program.
//!
//! This file holds the [`Checker`]'s state and the order of its passes. Each other file adds the
//! methods for one part of the language. [`build`] makes typed expressions, and [`nvcc`] warns of
//! what runs here but would not compile with the real compiler.

mod aggregate;
mod allocation;
pub(crate) mod bit_field;
pub(crate) mod build;
mod call;
mod callable;
mod class;
mod constant;
mod conversion;
mod deduce;
mod definition;
mod entry;
mod enumeration;
mod exception;
mod expression;
mod fit;
mod function;
mod implicit;
mod initializer;
mod jump;
mod lambda;
mod launch;
mod layout;
mod lifetime;
mod link;
mod member;
mod narrow;
mod nvcc;
mod operator;
mod overload;
mod pinned;
mod postponed;
mod repeated;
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
use typed_index_collections::TiVec;

pub(crate) use self::callable::Callable;
use self::class::ClassInfo;
use self::definition::PendingBody;
use self::jump::JumpTargets;
use self::lifetime::Cleanup;
pub(crate) use self::scope::Symbol;
use self::scope::{ScopeKind, SymbolScope};
use self::statics::GlobalKey;
use crate::ast::{self, Declaration};
use crate::diagnostic::{Diagnostics, Error, ErrorCause, Result, bail};
use crate::ids::{ClassId, ScopeId};
use crate::ir::*;
use crate::lexer::{Name, Token};
use crate::parser::{self, ParsedUnit};
use crate::source::Span;
use crate::types::Type;

/// Bounds the stack, which templates and `auto` functions add to by checking one thing inside
/// another.
const MAX_DEPTH: usize = 900;

/// What the checker goes down into. The number is how much that counts towards [`MAX_DEPTH`].
#[derive(Clone, Copy)]
enum Nesting {
    /// An expression or a statement.
    Syntax = 1,
    TypeName = 2,
    /// A list in braces, or a default argument.
    Initializer = 4,
    /// A function, a class, the instance of a template, or a part of an object.
    Definition = 8,
}

/// Tells the locals of one body from those of the function around a lambda or a class.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct BodyId(usize);

/// The function being checked, or the initialiser of something outside any.
#[derive(Default)]
struct BodyState {
    id: BodyId,
    function: Option<FunctionId>,
    name: Name,
    side: Side,
    /// Nobody chose a side for this body, so it is judged on the side that calls it.
    is_either: bool,
    /// The class of `this`, which is then the first local.
    class: Option<ClassId>,
    /// The function's declaration, while its `auto` result waits for a `return`.
    undeduced: Option<Rc<Declaration>>,
    locals: TiVec<LocalId, Local>,
    jumps: JumpTargets,
    unwinding: exception::Unwinding,
    result_site: pinned::ResultSite,
    /// What to destroy on leaving the open scopes, oldest first.
    cleanups: Vec<Cleanup>,
    /// What to destroy at the end of the current full expression.
    temporaries: Vec<Cleanup>,
    /// Inside `sizeof`, nothing runs, so either side may be named.
    unevaluated: bool,
    /// Where the function's statements are written.
    text: Span,
    /// The [`Declaration::position`] of the function's definition, unless that is built in.
    position: Option<usize>,
    /// A name in the current expression whose value nvcc does not know while compiling.
    run_time_cause: Option<ast::Ident>,
}

/// The program so far, and all that is known of its names.
pub(crate) struct Checker<'a> {
    program: Program,
    /// Every scope that has been opened. None is dropped, because bodies and templates are checked
    /// long after their scopes have closed.
    scopes: TiVec<ScopeId, SymbolScope>,
    /// The scope that is being checked.
    scope: ScopeId,
    /// The outermost scope of the built-in headers.
    builtins: ScopeId,
    /// What belongs in `builtins`, but has not been asked for.
    postponed: postponed::PostponedPieces,
    /// The outermost scope of the user's file. It lies inside `builtins`, so that the file may
    /// reuse their names.
    root: ScopeId,
    classes: TiVec<ClassId, ClassInfo>,
    /// The scope of each enum, by its full name.
    enumerations: FxHashMap<Name, ScopeId>,
    body: BodyState,
    body_count: usize,
    /// How much of [`MAX_DEPTH`] is in use.
    depth: usize,
    /// The value of `__CUDA_ARCH__`.
    arch: u32,
    /// Which side's text this is, when `__CUDA_ARCH__` makes them differ.
    pass: Option<Side>,
    /// The names in declarations that the parser could not read. Their uses are not reported.
    skipped_names: FxHashSet<Name>,
    /// What any file defines outside every namespace.
    defined_names: FxHashSet<Name>,
    /// Bodies that are checked at the end, unless something needs them sooner.
    pending: FxHashMap<FunctionId, PendingBody>,
    /// The first use of each function, for the error if it is never defined.
    first_uses: FxHashMap<FunctionId, Span>,
    /// The functions that a constant expression may call.
    constexpr: FxHashSet<FunctionId>,
    /// A conversion by a constructor or an operator is under way, and a value may have only one.
    in_conversion: bool,
    /// The kernels of this pass, by the number of their `.cu` file and their signature.
    kernels: FxHashMap<(usize, String), FunctionId>,
    /// The globals of the host's pass, which the device's pass uses again.
    host_pass_globals: FxHashMap<GlobalKey, GlobalId>,
    /// The number of each lambda in both passes, by the function around it and its place.
    lambdas: FxHashMap<(Name, Span), usize>,
    /// Globals declared `extern`, which may be declared again.
    externs: FxHashSet<GlobalId>,
    linkage: link::Linkage,
    /// What static variables need done before `main`.
    startup: Vec<Stmt>,
    shutdown: shutdown::Shutdown,
    /// The program has a `try`.
    catches: bool,
    /// The types that the program throws or catches, in the order of their numbers.
    numbered_types: Vec<Type>,
    /// How many statements have been made so far to destroy objects at jumps.
    destructions_at_jumps: usize,
    nvcc: nvcc::WarningState,
    diagnostics: &'a mut Diagnostics,
}

/// Checks a program that has a unit for each `.cu` file. If `__CUDA_ARCH__` gives the device
/// another text, its units are checked in a second pass.
pub fn check(
    host: &[ParsedUnit],
    device: Option<&[ParsedUnit]>,
    arch: u32,
    diagnostics: &mut Diagnostics,
) -> Program {
    let mut checker = Checker::new(arch, diagnostics);
    checker.pass = device.map(|_| Side::Host);
    checker.catches = host.iter().any(|unit| unit.catches);
    checker.units(host);

    let main = checker.main_function();
    checker.finish_pass();
    checker.diagnostics.statement = Span::default();
    if let Some(main) = checker.diagnostics.recover(main) {
        checker.add_entry(main);
    }
    if let Some(device) = device {
        checker.device_pass(device);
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
    let expr = parser::parse_expression(&tokens, span)?;
    Ok(Checker::new(0, &mut Diagnostics::default()).integer_constant(&expr)? != 0)
}

impl<'a> Checker<'a> {
    pub(crate) fn new(arch: u32, diagnostics: &'a mut Diagnostics) -> Self {
        let mut scopes = TiVec::new();
        let outermost = scopes.push_and_get_key(SymbolScope::default());
        Self {
            program: Program::default(),
            scopes,
            scope: outermost,
            builtins: outermost,
            postponed: postponed::PostponedPieces::default(),
            root: outermost,
            classes: TiVec::new(),
            enumerations: FxHashMap::default(),
            body: BodyState::default(),
            body_count: 0,
            depth: 0,
            arch,
            pass: None,
            skipped_names: FxHashSet::default(),
            defined_names: FxHashSet::default(),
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
            nvcc: nvcc::WarningState::default(),
            diagnostics,
        }
    }

    /// Declares the built-in headers, and then checks each unit in a scope of its own.
    pub(crate) fn units(&mut self, units: &[ParsedUnit]) {
        self.skipped_names = units.iter().flat_map(|unit| unit.skipped_names.clone()).collect();
        self.defined_names = repeated::defined_names(units);
        self.nvcc.unnamed_namespaces =
            units.iter().flat_map(|unit| unit.unnamed_namespaces.clone()).collect();
        self.linkage = link::Linkage::default();

        self.builtins = self.scopes.push_and_get_key(SymbolScope::default());
        self.scope = self.builtins;
        self.root = self.builtins;
        self.postponed = postponed::PostponedPieces::default();
        if let Some(prelude) = &units[0].prelude {
            self.declare_prelude(prelude);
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

    /// Checks the device's text. Each of its kernels takes the place of the one that the host's
    /// text launches.
    fn device_pass(&mut self, units: &[ParsedUnit]) {
        let host_kernels = std::mem::take(&mut self.kernels);
        self.pass = Some(Side::Device);
        self.units(units);
        self.finish_pass();

        for (signature, &id) in &self.kernels {
            if let Some(&launched) = host_kernels.get(signature) {
                self.program.functions[launched] = self.program.functions[id].clone();
            }
        }
    }

    /// Checks the bodies that were put off, and those that they in turn ask for.
    fn define_all(&mut self) {
        let mut defined = 0;
        while defined < self.program.functions.len() {
            self.define_now(FunctionId::new(defined));
            defined += 1;
        }
    }

    /// Checks what was put off, and finds calls that lead nowhere.
    fn finish_pass(&mut self) {
        self.define_all();
        self.link_functions();

        let uses = std::mem::take(&mut self.first_uses);
        for (id, Function { name, body, .. }) in self.program.functions.iter_enumerated() {
            if body.is_none()
                && let Some(&span) = uses.get(&id)
            {
                let error = if self.skipped_names.contains(name) {
                    Error::ALREADY_REPORTED
                } else {
                    Error::new(span, format!("`{name}` is declared but never defined"))
                        .hint("define it, or add the .cu file that does".to_string())
                        .because(ErrorCause::Unsupported)
                };
                self.diagnostics.statement = span;
                self.diagnostics.report(error);
            }
        }
    }

    /// Adds a nameless host function that returns nothing.
    fn add_routine(
        &mut self,
        locals: TiVec<LocalId, Local>,
        parameter_count: usize,
        statements: Vec<Stmt>,
        span: Span,
    ) -> FunctionId {
        self.program.functions.push_and_get_key(Function {
            name: "".into(),
            span,
            side: Side::Host,
            result: Type::VOID,
            parameter_count,
            locals,
            body: Some(build::block(statements, span)),
            max_threads: None,
            tuning: Tuning::default(),
            steps: Vec::new(),
        })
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
    fn in_body<T>(
        &mut self,
        body: BodyState,
        scope: ScopeId,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, BodyState) {
        self.body_count += 1;
        let inner = BodyState { id: BodyId(self.body_count), ..body };
        let outer = std::mem::replace(&mut self.body, inner);
        let in_conversion = std::mem::take(&mut self.in_conversion);
        let statement = self.diagnostics.statement;

        let result = self.in_scope(scope, check);

        self.in_conversion = in_conversion;
        self.diagnostics.statement = statement;
        (result, std::mem::replace(&mut self.body, outer))
    }

    /// Counts a level of `nesting` towards [`MAX_DEPTH`] during `check`.
    fn deeper<T>(
        &mut self,
        nesting: Nesting,
        span: Span,
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth > MAX_DEPTH {
            bail!(span, "this is nested too deeply";
                "does a template ask for itself without end?");
        }
        self.depth += nesting as usize;
        let result = check(self);
        self.depth -= nesting as usize;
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
