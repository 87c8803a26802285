//! Declaring and defining functions.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::template::{Binding, Template};
use super::{Body, Checker, FILE_SCOPES, Scope, Symbol, build};
use crate::ast::{self, Declaration, Ident, Keywords, Parameter};
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::Intrinsic;
use crate::ir::{Function, FunctionId, Side, Stmt, StmtKind};
use crate::source::Span;
use crate::types::{Scalar, Signature, Type, TypeKind};

/// One overload of a name.
pub struct Callable {
    pub name: Ident,
    pub side: Side,
    pub declaration: Rc<Declaration>,
    /// Which of the declaration's declarators this is.
    index: usize,
    pub kind: CallableKind,
}

pub enum CallableKind {
    Plain { signature: Rc<Signature>, id: Cell<Option<FunctionId>> },
    Template(RefCell<Template>),
}

/// A body that is checked only because something calls it: a built-in, or a template's instance.
pub struct Deferred {
    pub id: FunctionId,
    pub callable: Rc<Callable>,
    pub bindings: Vec<Binding>,
    pub used_at: Span,
}

impl Callable {
    pub fn declarator(&self) -> &ast::InitDeclarator {
        &self.declaration.declarators[self.index]
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.declarator().declarator.parameters().unwrap_or_default()
    }

    pub fn intrinsic(&self) -> Option<Intrinsic> {
        Intrinsic::parse(self.declarator().intrinsic.as_ref()?)
    }

    pub fn signature(&self) -> Option<&Rc<Signature>> {
        match &self.kind {
            CallableKind::Plain { signature, .. } => Some(signature),
            CallableKind::Template(_) => None,
        }
    }

    pub fn first_parameter(&self) -> Option<&Type> {
        self.signature()?.parameters.first()
    }
}

fn side(keywords: Keywords) -> Side {
    match keywords {
        Keywords { global: true, .. } => Side::Kernel,
        Keywords { device: true, host: true, .. } => Side::Both,
        Keywords { device: true, .. } => Side::Device,
        _ => Side::Host,
    }
}

impl Checker<'_> {
    pub(super) fn declare_function(
        &mut self,
        declaration: &Rc<Declaration>,
        index: usize,
        name: &Ident,
    ) -> Result<()> {
        if declaration.body.is_some() && !self.at_file_level() {
            bail!(name.span, "a function cannot be defined inside another"; "is a `}}` missing above it?");
        }
        let side = side(declaration.specifiers.keywords);
        let kind = match declaration.template {
            Some(_) => CallableKind::Template(RefCell::new(Template::new(declaration))),
            None => CallableKind::Plain {
                signature: self.signature(declaration, index, name.span)?,
                id: Cell::new(None),
            },
        };
        let callable = Rc::new(Callable {
            name: name.clone(),
            side,
            declaration: declaration.clone(),
            index,
            kind,
        });
        let declared = self.add_overload(callable.clone())?;
        if let (Some(_), Some(signature), false) =
            (&declaration.body, callable.signature(), name.span.is_builtin())
        {
            let id = self.function_id(&declared, &[], signature, name.span)?;
            if self.program.functions[id].body.is_some() {
                bail!(name.span, "`{}` is already defined", name.name);
            }
            self.define(id, &callable)?;
        }
        Ok(())
    }

    pub(super) fn signature(
        &mut self,
        declaration: &Declaration,
        index: usize,
        span: Span,
    ) -> Result<Rc<Signature>> {
        let base = self.base_type(&declaration.specifiers)?;
        let ty = self.derive(base, &declaration.declarators[index].declarator.derived, span)?;
        let TypeKind::Function(signature) = ty.kind else { return Err(Error::ALREADY_REPORTED) };
        if signature.variadic && !declaration.span.is_builtin() {
            bail!(span, "functions with `...` parameters are not supported");
        }
        if declaration.specifiers.keywords.global {
            if !signature.result.is_void() {
                bail!(span, "a kernel must return `void`"; "write its result through a pointer parameter");
            }
            if signature.parameters.iter().any(|ty| ty.referent().is_some()) {
                bail!(span, "a kernel cannot take a reference"; "pass a pointer to GPU memory, or a value");
            }
        }
        Ok(signature)
    }

    /// Adds an overload to the file's scope, or finds the earlier declaration of it.
    fn add_overload(&mut self, callable: Rc<Callable>) -> Result<Rc<Callable>> {
        let name = &callable.name;
        let file = self.scopes.len().min(FILE_SCOPES) - 1;
        let symbol = self.scopes[file].symbols.entry(name.name.clone());
        let Symbol::Functions(overloads) = symbol.or_insert(Symbol::Functions(Vec::new())) else {
            bail!(name.span, "`{}` is already declared as something else", name.name);
        };
        for earlier in overloads.iter().filter(|_| !name.span.is_builtin()) {
            match (&earlier.kind, &callable.kind) {
                (
                    CallableKind::Plain { signature: old, .. },
                    CallableKind::Plain { signature: new, .. },
                ) if old.parameters == new.parameters => {
                    if old.result != new.result || earlier.side != callable.side {
                        bail!(name.span, "`{}` does not match its earlier declaration", name.name;
                            "the return type and `__global__`, `__device__` or `__host__` must agree");
                    }
                    return Ok(earlier.clone());
                }
                (CallableKind::Template(template), CallableKind::Template(_))
                    if earlier.declaration.body.is_none()
                        && earlier.parameters().len() == callable.parameters().len() =>
                {
                    template.borrow_mut().definition = callable.declaration.clone();
                    return Ok(earlier.clone());
                }
                _ => {}
            }
        }
        overloads.push(callable.clone());
        Ok(callable)
    }

    /// The function that an overload stands for, made on first use.
    pub(super) fn function_id(
        &mut self,
        callable: &Rc<Callable>,
        bindings: &[Binding],
        signature: &Rc<Signature>,
        used_at: Span,
    ) -> Result<FunctionId> {
        let id = self.program.functions.len();
        let known = match &callable.kind {
            CallableKind::Plain { id: known, .. } => {
                known.get().or_else(|| known.replace(Some(id)))
            }
            CallableKind::Template(template) => {
                template.borrow_mut().instance(bindings, id, used_at)?
            }
        };
        if let Some(known) = known {
            return Ok(known);
        }
        let mut name = callable.name.name.clone();
        if !bindings.is_empty() {
            let arguments: Vec<_> = bindings.iter().map(Binding::to_string).collect();
            name = format!("{name}<{}>", arguments.join(", ")).into();
        }
        if callable.side == Side::Kernel {
            self.kernels
                .insert(Type::from(TypeKind::Function(signature.clone())).declare(&name), id);
        }
        self.program.functions.push(Function {
            name,
            span: callable.name.span,
            side: callable.side,
            result: signature.result.clone(),
            parameter_count: signature.parameters.len(),
            locals: Vec::new(),
            body: None,
            max_threads: None,
        });
        if callable.name.span.is_builtin() || !bindings.is_empty() {
            self.deferred.push(Deferred {
                id,
                callable: callable.clone(),
                bindings: bindings.to_vec(),
                used_at,
            });
        }
        Ok(id)
    }

    /// Runs `check` as if at the callable's own declaration, with its template arguments bound.
    pub(super) fn at_declaration<T>(
        &mut self,
        callable: &Callable,
        bindings: &[Binding],
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let visible = if callable.name.span.is_builtin() { 1 } else { FILE_SCOPES };
        let hidden = self.scopes.split_off(visible.min(self.scopes.len()));
        let names = callable.declaration.template.iter().flatten().map(|it| it.name.name.clone());
        let symbols = names.zip(bindings.iter().map(Binding::symbol)).collect();
        self.scopes.push(Scope { symbols, ..Scope::default() });
        let result = check(self);
        self.scopes.pop();
        self.scopes.extend(hidden);
        result
    }

    pub(super) fn check_deferred(
        &mut self,
        Deferred { id, mut callable, bindings, used_at }: Deferred,
    ) {
        if let CallableKind::Template(template) = &callable.kind {
            let declaration = template.borrow().definition.clone();
            let kind = CallableKind::Template(RefCell::new(Template::new(&declaration)));
            callable =
                Rc::new(Callable { name: callable.name.clone(), declaration, kind, ..*callable });
        }
        let reported = self.diagnostics.0.len();
        let result =
            self.at_declaration(&callable, &bindings, |checker| checker.define(id, &callable));
        self.diagnostics.recover(result);
        // Nobody can edit a built-in header, so the error belongs to the call.
        for diagnostic in
            self.diagnostics.0[reported..].iter_mut().filter(|it| it.span.is_builtin())
        {
            diagnostic.span = used_at;
        }
    }

    fn define(&mut self, id: FunctionId, callable: &Callable) -> Result<()> {
        let Some(ast::Stmt { kind: ast::StmtKind::Block(statements), span }) =
            &callable.declaration.body
        else {
            return Ok(());
        };
        let bounds = callable.declaration.specifiers.launch_bounds.as_ref();
        let max_threads = bounds.map(|bounds| self.integer_constant(bounds)).transpose()?;
        let result = Some(self.program.functions[id].result.clone());
        let body = Body {
            name: callable.name.name.clone(),
            side: callable.side,
            result,
            ..Body::default()
        };
        let outer = std::mem::replace(&mut self.body, body);
        let mut statements = self.scoped(|checker| {
            for parameter in callable.parameters() {
                let declared = checker.declare_parameter(parameter);
                checker.diagnostics.recover(declared);
            }
            checker.statements(statements)
        });
        let body = std::mem::replace(&mut self.body, outer);
        body.jumps.missing_labels().for_each(|error| self.diagnostics.report(error));
        if &*body.name == "main" {
            let end = Span { start: span.end.saturating_sub(1), ..*span };
            statements.push(Stmt {
                kind: StmtKind::Return(Some(build::constant(0, Scalar::Int, end))),
                span: end,
            });
        }
        let function = &mut self.program.functions[id];
        function.span = callable.name.span;
        function.locals = body.locals;
        function.body = Some(Stmt { kind: StmtKind::Block(statements), span: *span });
        function.max_threads = max_threads.map(|threads| threads as u32);
        Ok(())
    }

    fn declare_parameter(&mut self, parameter: &Parameter) -> Result<()> {
        let ty = self.parameter_type(&parameter.ty)?;
        let Some(name) = &parameter.ty.declarator.name else {
            self.new_local("".into(), ty, parameter.ty.specifiers.span);
            return Ok(());
        };
        let local = self.new_local(name.name.clone(), ty, name.span);
        self.declare(name, Symbol::Value(local))
    }

    pub(super) fn main_function(
        &mut self,
        main: &Rc<Callable>,
    ) -> Result<(FunctionId, Rc<Signature>)> {
        let span = main.name.span;
        let int = Type::from(Scalar::Int);
        let is_valid = |signature: &&Rc<Signature>| {
            let takes_arguments = matches!(&signature.parameters[..], [count, values] if *count == int && values.pointee().is_some());
            signature.result == int
                && main.side == Side::Host
                && (signature.parameters.is_empty() || takes_arguments)
        };
        let Some(signature) = main.signature().filter(is_valid) else {
            bail!(span, "`main` must be `int main()` or `int main(int argc, char **argv)`");
        };
        let id = self.function_id(main, &[], signature, span)?;
        self.first_uses.insert(id, span);
        Ok((id, signature.clone()))
    }
}
