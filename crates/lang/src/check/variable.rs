//! Declarations of variables and type names.

use std::rc::Rc;

use super::initializer::static_value;
use super::{Checker, Symbol, build, operator};
use crate::ast::{
    BaseType, BinaryOp, Declaration, Derived, Ident, InitDeclarator, Initializer, Keywords,
};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::*;
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

impl Checker<'_> {
    /// Declares everything in a declaration, and adds what it does at run time to `output`.
    pub(super) fn declaration(&mut self, declaration: &Rc<Declaration>, output: &mut Vec<Stmt>) {
        let is_deferred =
            declaration.template.is_some() || matches!(declaration.specifiers.base, BaseType::Auto);
        let base =
            if is_deferred { Ok(Type::VOID) } else { self.base_type(&declaration.specifiers) };
        let base = self.diagnostics.recover(base);
        let mut locals = Vec::new();
        for (index, declarator) in declaration.declarators.iter().enumerate() {
            let Some(name) = &declarator.declarator.name else { continue };
            let result = match &base {
                None => Err(Error::ALREADY_REPORTED),
                Some(base) if declaration.specifiers.keywords.is_typedef => {
                    self.alias(name, base, &declarator.declarator.derived)
                }
                Some(_) if declarator.declarator.parameters().is_some() => {
                    self.declare_function(declaration, index, name)
                }
                Some(base) => {
                    self.variable(declaration, declarator, name, base, &mut locals, output)
                }
            };
            if self.diagnostics.recover(result).is_none() {
                self.innermost().symbols.entry(name.name.clone()).or_insert(Symbol::Broken);
            }
        }
        if !locals.is_empty() {
            output.push(Stmt { kind: StmtKind::Declare(locals), span: declaration.span });
        }
    }

    fn alias(&mut self, name: &Ident, base: &Type, derived: &[Derived]) -> Result<()> {
        let ty = self.derive(base.clone(), derived, name.span)?;
        if let TypeKind::Record(record) = &ty.kind
            && derived.is_empty()
        {
            record.alias.get_or_init(|| name.name.clone());
        }
        self.declare(name, Symbol::Type(ty))
    }

    pub(super) fn new_local(&mut self, name: Name, ty: Type, span: Span) -> Expr {
        let local = Local {
            name,
            ty: ty.clone(),
            span,
            address_taken: false,
            reassigned: false,
            constant: None,
        };
        self.body.locals.push(local);
        Expr::new(ExprKind::Local(self.body.locals.len() - 1), ty, span)
    }

    fn variable(
        &mut self,
        declaration: &Declaration,
        declarator: &InitDeclarator,
        name: &Ident,
        base: &Type,
        locals: &mut Vec<(LocalId, Init)>,
        output: &mut Vec<Stmt>,
    ) -> Result<()> {
        let keywords = declaration.specifiers.keywords;
        let derived = &declarator.declarator.derived[..];
        let space = self.space(keywords, name)?;
        if space.is_none()
            && let Some((ty, bytes)) = self.variable_length_array(base, derived, name)?
        {
            if declarator.initializer.is_some() {
                bail!(
                    name.span,
                    "an array whose length is not constant cannot have initial values"
                );
            }
            return self.declare_local(name, ty).map(|id| locals.push((id, Init::Bytes(bytes))));
        }
        let ty = match declaration.specifiers.base {
            BaseType::Auto => self.deduce_auto(keywords, declarator, name)?,
            _ => self.derive(base.clone(), derived, name.span)?,
        };
        let ty = ty.qualified(keywords.is_constexpr, false);
        if let Some(coordinate) =
            declarator.intrinsic.as_ref().and_then(|binding| binding.parse().ok())
        {
            let axis = |axis| {
                (
                    4 * axis as u64,
                    Expr::new(ExprKind::Coordinate(coordinate, axis), Scalar::UInt, name.span),
                )
            };
            let axes = ExprKind::Aggregate((0..3).map(axis).collect());
            return self.declare(name, Symbol::Value(Expr::new(axes, ty, name.span)));
        }
        match space {
            Some(space) => {
                self.static_variable(name, ty, space, keywords, &declarator.initializer, output)
            }
            None => self.local(name, ty, &declarator.initializer).map(|local| locals.push(local)),
        }
    }

    /// Where a variable lives, or `None` for an ordinary local.
    fn space(&self, keywords: Keywords, name: &Ident) -> Result<Option<Space>> {
        let in_host_function = !self.at_file_level() && self.body.side == Side::Host;
        let on_device = keywords.shared || keywords.constant || keywords.managed || keywords.device;
        if keywords.global || keywords.host {
            bail!(name.span, "`__global__` and `__host__` are for functions"; "a variable on the GPU is `__device__`");
        }
        if on_device && in_host_function {
            bail!(name.span, "a GPU variable cannot be declared in a host function";
                "move it into a kernel, or outside every function");
        }
        Ok(Some(match keywords {
            Keywords { shared: true, is_extern: true, .. } => Space::DynamicShared,
            Keywords { shared: true, .. } => Space::Shared,
            Keywords { constant: true, .. } => Space::Constant,
            Keywords { managed: true, .. } => Space::Managed,
            Keywords { device: true, .. } => Space::Device,
            _ if !keywords.is_static && !keywords.is_extern && !self.at_file_level() => {
                return Ok(None);
            }
            _ if self.on_device() => Space::Device,
            _ => Space::Host,
        }))
    }

    fn declare_local(&mut self, name: &Ident, ty: Type) -> Result<LocalId> {
        let local = self.new_local(name.name.clone(), ty, name.span);
        self.declare(name, Symbol::Value(local))?;
        Ok(self.body.locals.len() - 1)
    }

    /// The type and size in bytes of `int a[n]`, which only host code may have.
    fn variable_length_array(
        &mut self,
        base: &Type,
        derived: &[Derived],
        name: &Ident,
    ) -> Result<Option<(Type, Expr)>> {
        let [element @ .., Derived::Array(Some(length))] = derived else { return Ok(None) };
        let length = self.value(length)?;
        if length.constant().is_some() || !length.ty.is_integer() || self.on_device() {
            return Ok(None);
        }
        let element = self.derive(base.clone(), element, name.span)?;
        let size = build::constant(element.size().unwrap_or(0), Scalar::Long, name.span);
        let bytes = operator::binary(BinaryOp::Mul, length, size, name.span)?;
        Ok(Some((TypeKind::Array(Rc::new(element), None).into(), bytes)))
    }

    fn deduce_auto(
        &mut self,
        keywords: Keywords,
        declarator: &InitDeclarator,
        name: &Ident,
    ) -> Result<Type> {
        let Some(Initializer::Value(value)) = &declarator.initializer else {
            bail!(name.span, "`auto` needs an initial value after `=`");
        };
        let (ty, derived) = (self.expression(value)?.ty, &declarator.declarator.derived[..]);
        let base = match (derived, ty.decayed().pointee()) {
            ([], _) => ty.decayed(),
            ([Derived::Reference], _) => ty,
            ([Derived::Pointer { .. }], Some(target)) => target.clone(),
            _ => bail!(name.span, "the type of `{}` cannot be worked out from `{ty}`", name.name),
        };
        self.derive(base.qualified(keywords.is_const, keywords.is_volatile), derived, name.span)
    }

    fn initializer(
        &mut self,
        initializer: &Option<Initializer>,
        ty: &Type,
        name: &Ident,
    ) -> Result<Option<Expr>> {
        Ok(Some(match initializer {
            Some(Initializer::Value(value)) => self.initial_value(value, ty)?,
            Some(Initializer::Arguments(only)) if only.len() == 1 => {
                self.initial_value(&only[0], ty)?
            }
            Some(Initializer::Arguments(arguments)) => self.construct(ty, arguments, name.span)?,
            None if ty.referent().is_some() => {
                bail!(name.span, "a reference must refer to something")
            }
            None if !self.constructors(ty).is_empty() => self.construct(ty, &[], name.span)?,
            None => return Ok(None),
        }))
    }

    /// Works out the length of `int a[] = {…}`, and refuses any other type without a size.
    fn complete(
        &mut self,
        ty: Type,
        initializer: &Option<Initializer>,
        name: &Ident,
    ) -> Result<Type> {
        let ty = match (&ty.kind, initializer) {
            (TypeKind::Array(_, None), Some(Initializer::Value(value))) => {
                Type { kind: self.initial_value(value, &ty)?.ty.kind, ..ty }
            }
            _ => ty,
        };
        match ty.size() {
            Some(1..) => Ok(ty),
            _ if matches!(ty.kind, TypeKind::Record(_)) && !self.diagnostics.0.is_empty() => {
                Err(Error::ALREADY_REPORTED)
            }
            _ => bail!(name.span, "the size of `{}` is unknown", ty.declare(&name.name)),
        }
    }

    fn local(
        &mut self,
        name: &Ident,
        ty: Type,
        initializer: &Option<Initializer>,
    ) -> Result<(LocalId, Init)> {
        let ty = self.complete(ty, initializer, name)?;
        let id = self.declare_local(name, ty.clone())?;
        let Some(value) = self.initializer(initializer, &ty, name)? else {
            return Ok((id, Init::None));
        };
        self.body.locals[id].constant = known_value(&ty, &value);
        Ok((id, Init::Value(value)))
    }

    fn static_variable(
        &mut self,
        name: &Ident,
        ty: Type,
        space: Space,
        keywords: Keywords,
        initializer: &Option<Initializer>,
        output: &mut Vec<Stmt>,
    ) -> Result<()> {
        let is_shared = matches!(space, Space::Shared | Space::DynamicShared);
        if is_shared && initializer.is_some() {
            bail!(name.span, "a `__shared__` variable cannot have an initial value";
                "let one thread assign it, then call `__syncthreads()`");
        }
        if ty.referent().is_some() {
            bail!(name.span, "only local variables and parameters can be references");
        }
        let ty =
            if space == Space::DynamicShared { ty } else { self.complete(ty, initializer, name)? };
        let id = self.global(name, &ty, space, keywords.is_extern)?;
        if is_shared {
            return Ok(());
        }
        let Some(value) = self.initializer(initializer, &ty, name)? else { return Ok(()) };
        if let Some(initial) = static_value(&value) {
            let global = &mut self.program.globals[id];
            global.initial = initial;
            global.constant = known_value(&ty, &value).filter(|_| space == Space::Host);
            if keywords.is_constexpr && space == Space::Host {
                global.space = Space::Literal;
            }
            return Ok(());
        }
        if space != Space::Host {
            bail!(value.span, "the initial value of a GPU variable must be known at compile time");
        }
        let span = name.span;
        let store =
            statement(build::assign(Expr::new(ExprKind::Global(id), ty, span), value, span));
        output.push(if self.at_file_level() { store } else { self.only_once(store) });
        Ok(())
    }

    /// Declares a global, or finds it again after `extern` or in the second pass.
    fn global(
        &mut self,
        name: &Ident,
        ty: &Type,
        space: Space,
        is_extern: bool,
    ) -> Result<GlobalId> {
        let earlier = self.scopes[..super::FILE_SCOPES.min(self.scopes.len())]
            .last()
            .and_then(|scope| scope.symbols.get(&name.name));
        let redeclared = match earlier {
            Some(Symbol::Value(Expr { kind: ExprKind::Global(id), ty: known, .. }))
                if known == ty
                    && (is_extern || self.at_file_level() && self.externs.contains(id)) =>
            {
                Some(*id)
            }
            _ => None,
        };
        let key = (name.name.clone(), name.span);
        let from_host_pass = self.host_pass_globals.get(&key).copied();
        let same = from_host_pass
            .filter(|&id| self.at_file_level() && self.program.globals[id].ty.size() == ty.size());
        let id = redeclared.or(same).unwrap_or_else(|| {
            let (name, span, ty) = (name.name.clone(), name.span, ty.clone());
            self.program.globals.push(Global {
                name,
                ty,
                span,
                space,
                initial: Vec::new(),
                constant: None,
            });
            self.program.globals.len() - 1
        });
        if self.pass == Some(Side::Host) {
            self.host_pass_globals.insert(key, id);
        }
        if is_extern {
            self.externs.insert(id);
        }
        if redeclared.is_none() {
            self.declare(
                name,
                Symbol::Value(Expr::new(ExprKind::Global(id), ty.clone(), name.span)),
            )?;
        }
        Ok(id)
    }

    /// Guards the initialiser of a `static` local with a flag of its own.
    fn only_once(&mut self, store: Stmt) -> Stmt {
        let (span, ty) = (store.span, Type::from(Scalar::Bool));
        let flag = Expr::new(ExprKind::Global(self.program.globals.len()), ty.clone(), span);
        self.program.globals.push(Global {
            name: "".into(),
            ty,
            span,
            space: Space::Host,
            initial: Vec::new(),
            constant: None,
        });
        let raise =
            statement(build::assign(flag.clone(), build::constant(1, Scalar::Bool, span), span));
        let then = Box::new(Stmt { kind: StmtKind::Block(vec![raise, store]), span });
        Stmt {
            kind: StmtKind::If { condition: build::not(flag, span), then, otherwise: None },
            span,
        }
    }
}

fn known_value(ty: &Type, value: &Expr) -> Option<u64> {
    value.constant().filter(|_| ty.is_const && !ty.is_volatile)
}

fn statement(expr: Expr) -> Stmt {
    Stmt { span: expr.span, kind: StmtKind::Expr(expr) }
}
