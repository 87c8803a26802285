//! Variables that outlive calls, and the bytes that they start with.

use super::scope::ScopeKind;
use super::variable::{DeclaredVariable, known_value};
use super::{Checker, Symbol, build};
use crate::ast::{Ident, Keywords};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::*;
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type};

/// What identifies a file-level variable in both passes over a file.
#[derive(PartialEq, Eq, Hash)]
pub struct GlobalKey {
    name: Name,
    span: Span,
    /// The number of the `.cu` file, since several may include the same declaration.
    file: usize,
}

impl Checker<'_> {
    /// Where a variable lives, or `None` for an ordinary local.
    pub(super) fn space(&self, keywords: Keywords, name: &Ident) -> Result<Option<GlobalSpace>> {
        let in_host_function = !self.at_file_level() && self.body.side == Side::Host;
        let on_device = keywords.shared || keywords.constant || keywords.managed || keywords.device;
        if keywords.global || keywords.host {
            bail!(name.span, "`__global__` and `__host__` are for functions";
                "a variable on the GPU is `__device__`");
        }
        if on_device && in_host_function {
            bail!(name.span, "a GPU variable cannot be declared in a host function";
                "move it into a kernel, or outside every function");
        }

        Ok(Some(match keywords {
            Keywords { shared: true, is_extern: true, .. } => GlobalSpace::DynamicShared,
            Keywords { shared: true, .. } => GlobalSpace::Shared,
            Keywords { constant: true, .. } => GlobalSpace::Constant,
            Keywords { managed: true, .. } => GlobalSpace::Managed,
            Keywords { device: true, .. } => GlobalSpace::Device,
            _ if !keywords.is_static && !keywords.is_extern && !self.at_file_level() => {
                return Ok(None);
            }
            _ if self.on_device() && !keywords.is_constexpr => GlobalSpace::Device,
            _ => GlobalSpace::Host,
        }))
    }

    pub(super) fn add_global(
        &mut self,
        name: Name,
        ty: Type,
        space: GlobalSpace,
        span: Span,
    ) -> Expr {
        let global =
            Global { name, ty: ty.clone(), span, space, initial: Vec::new(), constant: None };
        let id = self.program.globals.push_and_get_key(global);
        Expr::new(ExprKind::Global(id), ty, span)
    }

    /// Adds a constant global that starts with `bytes`, and that both sides may read.
    pub(super) fn add_literal(&mut self, name: Name, ty: Type, bytes: Vec<u8>, span: Span) -> Expr {
        let id = self.program.globals.next_key();
        let literal = self.add_global(name, ty, GlobalSpace::Literal, span);
        self.program.globals[id].initial = vec![(0, InitialPart::Bytes(bytes))];
        literal
    }

    /// Declares a variable that outlives calls. What makes a `static` local goes to `output`.
    pub(super) fn static_variable(
        &mut self,
        mut variable: DeclaredVariable,
        space: GlobalSpace,
        output: &mut Vec<Stmt>,
    ) -> Result<()> {
        let DeclaredVariable { name, keywords, .. } = variable;
        let span = name.span;
        let is_shared = matches!(space, GlobalSpace::Shared | GlobalSpace::DynamicShared);
        if is_shared && variable.initializer.is_some() {
            bail!(span, "a `__shared__` variable cannot have an initial value";
                "let one thread assign it, then call `__syncthreads()`");
        }

        let class = match self.innermost().kind {
            ScopeKind::Class(class) => Some(class),
            _ => None,
        };
        let is_defined_elsewhere = variable.initializer.is_none()
            && (keywords.is_extern || class.is_some() && keywords.is_static);
        let is_exported = !is_shared
            && (keywords.is_extern
                || self.at_file_level() && (class.is_some() || !keywords.is_static));
        let id = self.global(name, &variable.ty, space, is_defined_elsewhere, is_exported)?;
        if is_exported {
            self.export_variable(id, span, is_defined_elsewhere);
        }

        if is_shared || is_defined_elsewhere {
            // The static member of a class template may have its value outside the template.
            let outside = class.and_then(|class| self.members_outside(class, &name.name).pop());
            let Some((declaration, scope)) = outside else { return Ok(()) };
            let initializer = declaration.declarators[0].initializer.as_ref();
            let mut variable = DeclaredVariable { initializer, ..variable };
            return self
                .in_scope(scope, |checker| checker.initialize_static(id, &mut variable, output));
        }
        let outcome = self.initialize_static(id, &mut variable, output);
        if outcome.is_err() {
            // The error may be passed over as being in unused code, so a use must fail too.
            self.innermost().symbols.insert(name.name.clone(), Symbol::Broken);
        }
        outcome
    }

    fn initialize_static(
        &mut self,
        id: GlobalId,
        variable: &mut DeclaredVariable,
        output: &mut Vec<Stmt>,
    ) -> Result<()> {
        let space = self.program.globals[id].space;
        let span = variable.name.span;
        let place = Expr::new(ExprKind::Global(id), variable.ty.clone(), span);
        let store = match self.first_value(variable)? {
            Some(value) => self.set_first_value(id, space, variable, value)?,
            None => None,
        };

        let mut enlist = Vec::new();
        if space == GlobalSpace::Host
            && let Some(destruction) = self.destroy(place)?
        {
            enlist = self.destroy_at_exit(build::statement(destruction));
        }

        if self.at_file_level() {
            if let Some(store) = store {
                let locals = std::mem::take(&mut self.body.locals);
                let routine = self.add_routine(locals, 0, vec![store], span);
                let callee = build::function(routine, span);
                let call = build::call(callee, Vec::new(), Type::VOID, span);
                self.startup.push(build::statement(call));
            }
            self.startup.extend(enlist);
        } else if store.is_some() || !enlist.is_empty() {
            // A `static` local is made the first time that it is reached.
            let made = self.add_global("".into(), Scalar::Bool.into(), GlobalSpace::Host, span);
            let mut first = vec![build::statement(build::set(&made, true))];
            first.extend(store);
            first.extend(enlist);
            output.push(build::when(build::not(made, span), first));
        }
        Ok(())
    }

    /// Makes `value` the bytes that a global starts with. If the value is not known before the
    /// program starts, this gives the statement that stores it instead.
    fn set_first_value(
        &mut self,
        id: GlobalId,
        space: GlobalSpace,
        variable: &DeclaredVariable,
        mut value: Expr,
    ) -> Result<Option<Stmt>> {
        let ty = &variable.ty;
        let span = variable.name.span;
        if self.binds_temporary(ty, &value) {
            let what = "a global or `static` that refers to a temporary is";
            let hint = "declare an ordinary variable or an array";
            return Err(Error::unsupported(span, what).hint(hint.to_string()));
        }
        if space != GlobalSpace::Host {
            value = self.evaluated(value, true);
        }

        if let Some(initial) = static_value(&value) {
            let global = &mut self.program.globals[id];
            let may_be_constant = matches!(space, GlobalSpace::Host | GlobalSpace::Literal);
            global.initial = initial;
            global.constant = known_value(ty, &value).filter(|_| may_be_constant);
            if variable.keywords.is_constexpr && space == GlobalSpace::Host {
                global.space = GlobalSpace::Literal;
            }
            return Ok(None);
        }

        if space != GlobalSpace::Host {
            bail!(value.span, "the initial value of a GPU variable must be known at compile time");
        }
        let store = self.emplace(Expr::new(ExprKind::Global(id), ty.clone(), span), value);
        Ok(Some(build::statement(self.end_full_expression(store))))
    }

    /// Declares a global, or finds it again after `extern`, in another file or in the second pass.
    fn global(
        &mut self,
        name: &Ident,
        ty: &Type,
        space: GlobalSpace,
        is_extern: bool,
        is_exported: bool,
    ) -> Result<GlobalId> {
        let home = &self.scopes[self.home_of_externals()];
        if let Some(Symbol::Value(known)) = home.symbols.get(&name.name)
            && let ExprKind::Global(id) = known.kind
            && known.ty == *ty
        {
            let awaits_definition = self.externs.contains(&id) || home.kind != ScopeKind::Namespace;
            if is_extern || self.at_file_level() && awaits_definition {
                return Ok(id);
            }
        }

        let prefix = if self.at_file_level() { &home.prefix } else { "" };
        let key = GlobalKey {
            name: format!("{prefix}{}", name.name).into(),
            span: name.span,
            file: self.linkage.roots.len(),
        };
        let linked = self.linked_variable(&key.name, ty, is_extern).filter(|_| is_exported);
        let from_host_pass = self.host_pass_globals.get(&key).copied();
        let same = from_host_pass
            .filter(|&id| self.at_file_level() && self.program.globals[id].ty.size() == ty.size());
        let id = same.or(linked).unwrap_or_else(|| {
            let id = self.program.globals.next_key();
            self.add_global(key.name.clone(), ty.clone(), space, name.span);
            id
        });

        if self.pass == Some(Side::Host) {
            self.host_pass_globals.insert(key, id);
        }
        if is_extern {
            self.externs.insert(id);
        }
        self.declare(name, Symbol::Value(Expr::new(ExprKind::Global(id), ty.clone(), name.span)))?;
        Ok(id)
    }
}

/// The bytes of a value that is known before the program starts.
fn static_value(value: &Expr) -> Option<Vec<(u64, InitialPart)>> {
    let scalar = |value: &Expr| match value.kind {
        ExprKind::Constant(bits) => {
            let size = value.ty.size()? as usize;
            Some(InitialPart::Bytes(bits.to_le_bytes()[..size].to_vec()))
        }
        ExprKind::Function(id) => Some(InitialPart::Function(id)),
        _ => static_address(value).map(|(id, offset)| InitialPart::Address(id, offset)),
    };
    match &value.kind {
        ExprKind::Aggregate(parts) => {
            parts.iter().map(|(offset, part)| Some((*offset, scalar(part)?))).collect()
        }
        _ => Some(vec![(0, scalar(value)?)]),
    }
}

/// The global that a pointer points into, and the offset in it, if both are known while compiling.
pub fn static_address(pointer: &Expr) -> Option<(GlobalId, i64)> {
    fn of_place(place: &Expr) -> Option<(GlobalId, i64)> {
        match &place.kind {
            ExprKind::Global(id) => Some((*id, 0)),
            ExprKind::Field(object, offset) => {
                let (id, start) = of_place(object)?;
                Some((id, start.wrapping_add(*offset as i64)))
            }
            ExprKind::Deref(pointer) => static_address(pointer),
            _ => None,
        }
    }
    match &pointer.kind {
        ExprKind::AddressOf(place) => of_place(place),
        ExprKind::Retype(inner) => static_address(inner),
        ExprKind::Offset { pointer, index, scale } => {
            let (id, start) = static_address(pointer)?;
            let bytes = (index.integer()? as i64).wrapping_mul(*scale);
            Some((id, start.wrapping_add(bytes)))
        }
        _ => None,
    }
}
