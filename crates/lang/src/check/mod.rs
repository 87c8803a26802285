//! The checker: a syntax tree to the typed program. This file holds its state and scopes.

mod build;
mod call;
mod conversion;
mod expression;
mod function;
mod initializer;
mod operator;
mod statement;
mod template;
mod type_name;
mod variable;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::function::Callable;
use self::function::Deferred;
use self::statement::Jumps;
use crate::ast::{self, Ident};
use crate::diagnostic::{Diagnostics, Error, Result, bail, did_you_mean};
use crate::intrinsic::{Intrinsic, Library};
use crate::ir::*;
use crate::lexer::{Name, Token};
use crate::parser::{self, Unit};
use crate::source::{FileId, Span};
use crate::types::{Scalar, Type};

#[derive(Clone)]
pub(crate) enum Symbol {
    /// A variable, an enumerator or a coordinate.
    Value(Expr),
    Type(Type),
    Functions(Vec<Rc<Callable>>),
    /// Its declaration had an error, so its uses are not reported.
    Broken,
}

#[derive(Default)]
struct Scope {
    symbols: FxHashMap<Name, Symbol>,
    /// `struct` and `enum` names, which a variable or function does not hide.
    tags: FxHashMap<Name, Type>,
}

/// The built-in headers have the outermost scope, so that the user's file may reuse their names.
const FILE_SCOPES: usize = 2;

/// The function being checked. At file level, it is the program's entry.
#[derive(Default)]
struct Body {
    name: Name,
    side: Side,
    result: Option<Type>,
    locals: Vec<Local>,
    jumps: Jumps,
    /// Inside `sizeof`, nothing runs, so either side may be named.
    unevaluated: bool,
}

pub(crate) struct Checker<'a> {
    program: Program,
    scopes: Vec<Scope>,
    body: Body,
    arch: u32,
    /// Which side's text this is, when `__CUDA_ARCH__` makes them differ.
    pass: Option<Side>,
    skipped_names: FxHashSet<Name>,
    deferred: Vec<Deferred>,
    /// The first use of each function, for the error if it is never defined.
    first_uses: FxHashMap<FunctionId, Span>,
    /// Kernels by signature and file-level variables by place: the two passes share them.
    kernels: FxHashMap<String, FunctionId>,
    host_pass_globals: FxHashMap<(Name, Span), GlobalId>,
    /// Globals declared `extern`, which may be declared again.
    externs: FxHashSet<GlobalId>,
    /// Initialisers of file-level variables that must run before `main`.
    startup: Vec<Stmt>,
    diagnostics: &'a mut Diagnostics,
}

pub fn check(
    host: &Unit,
    device: Option<&Unit>,
    arch: u32,
    diagnostics: &mut Diagnostics,
) -> Program {
    let mut checker = Checker::new(arch, diagnostics);
    checker.pass = device.map(|_| Side::Host);
    // The machine passes `argc` and `argv` to the entry.
    checker.new_local("".into(), Scalar::Int.into(), Span::default());
    checker.new_local("".into(), Type::VOID.pointer_to(), Span::default());
    checker.unit(host);
    let entry = checker.entry();
    checker.diagnostics.recover(entry);
    checker.finish_unit();
    if let Some(device) = device {
        let host_kernels = std::mem::take(&mut checker.kernels);
        checker.pass = Some(Side::Device);
        checker.unit(device);
        checker.finish_unit();
        for (signature, &id) in &checker.kernels {
            if let Some(&launched) = host_kernels.get(signature) {
                checker.program.functions[launched] = checker.program.functions[id].clone();
            }
        }
    }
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
            scopes: Vec::new(),
            body: Body::default(),
            arch,
            pass: None,
            skipped_names: FxHashSet::default(),
            deferred: Vec::new(),
            first_uses: FxHashMap::default(),
            kernels: FxHashMap::default(),
            host_pass_globals: FxHashMap::default(),
            externs: FxHashSet::default(),
            startup: Vec::new(),
            diagnostics,
        }
    }

    pub(crate) fn unit(&mut self, unit: &Unit) {
        self.skipped_names.clone_from(&unit.skipped_names);
        self.scopes = vec![Scope::default()];
        let builtins = unit.items.iter().take_while(|item| item.span.is_builtin()).count();
        self.statements(&unit.items[..builtins]);
        self.scopes.push(Scope::default());
        let mut initializers = self.statements(&unit.items[builtins..]);
        self.startup.append(&mut initializers);
    }

    pub(crate) fn builtins(&self) -> impl Iterator<Item = (&Name, &Symbol)> {
        self.scopes[0].symbols.iter()
    }

    /// Checks what was put off until its first use, and finds calls that lead nowhere.
    pub(crate) fn finish_unit(&mut self) {
        while let Some(deferred) = self.deferred.pop() {
            self.check_deferred(deferred);
        }
        let mut uses: Vec<_> = self.first_uses.drain().collect();
        uses.sort_unstable();
        for (id, span) in uses {
            let function = &self.program.functions[id];
            if function.body.is_none() && !self.skipped_names.contains(&function.name) {
                let message = format!("`{}` is declared but never defined", function.name);
                self.diagnostics.report(Error::new(span, message));
            }
        }
    }

    fn entry(&mut self) -> Result<()> {
        let start = Span { file: FileId::MAIN, start: 0, end: 0 };
        let Some(Symbol::Functions(mains)) = self.scopes[FILE_SCOPES - 1].symbols.get("main")
        else {
            if !self.diagnostics.0.is_empty() {
                return Ok(());
            }
            let kernel =
                self.program.functions.iter().find(|function| function.side == Side::Kernel);
            let name = kernel.map_or("kernel", |kernel| &kernel.name);
            bail!(kernel.map_or(start, |kernel| kernel.span), "there is no `main` to launch a kernel";
                "add `int main() {{ {name}<<<1, 32>>>(…); cudaDeviceSynchronize(); }}`");
        };
        let main = mains[0].clone();
        let (id, signature) = self.main_function(&main)?;
        let span = main.name.span;
        let callee = Expr::new(ExprKind::Function(id), Type::VOID.pointer_to(), span);
        let argument = |(id, ty): (_, &Type)| Expr::new(ExprKind::Local(id), ty.clone(), span);
        let arguments = signature.parameters.iter().enumerate().map(argument).collect();
        let status = Expr::new(ExprKind::Call(callee.into(), arguments), Scalar::Int, span);
        let exit = ExprKind::Intrinsic(Intrinsic::Library(Library::Exit), vec![status]);
        let mut statements = std::mem::take(&mut self.startup);
        statements.push(Stmt { kind: StmtKind::Expr(Expr::new(exit, Type::VOID, span)), span });
        self.program.entry = self.program.functions.len();
        self.program.functions.push(Function {
            name: "".into(),
            span,
            side: Side::Host,
            result: Type::VOID,
            parameter_count: 2,
            locals: std::mem::take(&mut self.body.locals),
            body: Some(Stmt { kind: StmtKind::Block(statements), span }),
            max_threads: None,
        });
        Ok(())
    }

    fn at_file_level(&self) -> bool {
        self.body.result.is_none()
    }

    /// Whether the current code must be able to run on the GPU.
    fn on_device(&self) -> bool {
        match self.body.side {
            Side::Host => false,
            Side::Both => self.pass != Some(Side::Host),
            Side::Device | Side::Kernel => true,
        }
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let result = check(self);
        self.scopes.pop();
        result
    }

    fn innermost(&mut self) -> &mut Scope {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    fn declare(&mut self, name: &Ident, symbol: Symbol) -> Result<()> {
        let previous = self.innermost().symbols.insert(name.name.clone(), symbol.clone());
        match (previous, symbol) {
            (None | Some(Symbol::Broken), _) => Ok(()),
            (Some(Symbol::Type(old)), Symbol::Type(new)) if old == new => Ok(()),
            _ => bail!(name.span, "`{}` is already declared in this scope", name.name),
        }
    }

    fn lookup(&self, name: &Ident) -> Result<Symbol> {
        let mut found = self.scopes.iter().rev().filter_map(|scope| {
            let tag = || scope.tags.get(&name.name).cloned().map(Symbol::Type);
            scope.symbols.get(&name.name).cloned().or_else(tag)
        });
        match found.next() {
            Some(Symbol::Broken) => Err(Error::ALREADY_REPORTED),
            Some(Symbol::Functions(mut overloads)) => {
                for outer in found {
                    if let Symbol::Functions(more) = outer {
                        overloads.extend(more);
                    }
                }
                Ok(Symbol::Functions(overloads))
            }
            Some(symbol) => Ok(symbol),
            None if self.skipped_names.contains(&name.name) => Err(Error::ALREADY_REPORTED),
            None => {
                let names = self.scopes.iter().flat_map(|scope| scope.symbols.keys());
                let hint = crate::headers::explain_missing(&name.name)
                    .or_else(|| did_you_mean(&name.name, names.map(|name| &**name)));
                Err(Error::new(name.span, format!("`{}` is not declared", name.name)).hint(hint))
            }
        }
    }

    fn lookup_tag(&self, name: &str) -> Option<Type> {
        self.scopes.iter().rev().find_map(|scope| scope.tags.get(name).cloned())
    }

    fn integer_constant(&mut self, expr: &ast::Expr) -> Result<i128> {
        match self.value(expr)?.integer() {
            Some(value) => Ok(value),
            None => bail!(expr.span, "this must be a whole number known at compile time";
                "use a literal, a `#define` or a `const int`"),
        }
    }
}
