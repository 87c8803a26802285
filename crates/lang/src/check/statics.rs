//! Variables that outlive calls, and the bytes that they start with.

use super::scope::ScopeKind;
use super::variable::{Variable, known_value};
use super::{Checker, Symbol, build};
use crate::ast::{Ident, Keywords};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::*;
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type};

impl Checker<'_> {
    /// Where a variable lives, or `None` for an ordinary local.
    pub(super) fn space(&self, keywords: Keywords, name: &Ident) -> Result<Option<Space>> {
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
            _ if self.on_device() && !keywords.is_constexpr => Space::Device,
            _ => Space::Host,
        }))
    }

    pub(super) fn add_global(&mut self, name: Name, ty: Type, space: Space, span: Span) -> Expr {
        let global =
            Global { name, ty: ty.clone(), span, space, initial: Vec::new(), constant: None };
        self.program.globals.push(global);
        Expr::new(ExprKind::Global(self.program.globals.len() - 1), ty, span)
    }

    pub(super) fn static_variable(
        &mut self,
        mut variable: Variable,
        space: Space,
        output: &mut Vec<Stmt>,
    ) -> Result<()> {
        let (name, ty, keywords) = (variable.name, variable.ty.clone(), variable.keywords);
        let (span, is_shared) = (name.span, matches!(space, Space::Shared | Space::DynamicShared));
        if is_shared && variable.initializer.is_some() {
            bail!(span, "a `__shared__` variable cannot have an initial value";
                "let one thread assign it, then call `__syncthreads()`");
        }
        let class =
            if let ScopeKind::Class(class) = self.innermost().kind { Some(class) } else { None };
        let is_defined_elsewhere = variable.initializer.is_none()
            && (keywords.is_extern || class.is_some() && keywords.is_static);
        let is_exported = !is_shared
            && (keywords.is_extern
                || self.at_file_level() && (class.is_some() || !keywords.is_static));
        let id = self.global(name, &ty, space, is_defined_elsewhere, is_exported)?;
        if is_exported {
            self.export_variable(id, span, is_defined_elsewhere);
        }
        if is_shared || is_defined_elsewhere {
            let outside = class.and_then(|class| self.members_outside(class, &name.name).pop());
            let Some((declaration, scope)) = outside else { return Ok(()) };
            let initializer = declaration.declarators[0].initializer.as_ref();
            return self.in_scope(scope, |it| {
                it.initialize_static(id, &mut Variable { initializer, ..variable }, output)
            });
        }
        let outcome = self.initialize_static(id, &mut variable, output);
        if outcome.is_err() {
            // Its error may be passed over as unused, so a use must fail too.
            self.innermost().symbols.insert(name.name.clone(), Symbol::Broken);
        }
        outcome
    }

    fn initialize_static(
        &mut self,
        id: GlobalId,
        variable: &mut Variable,
        output: &mut Vec<Stmt>,
    ) -> Result<()> {
        let (space, ty, span) =
            (self.program.globals[id].space, variable.ty.clone(), variable.name.span);
        let place = Expr::new(ExprKind::Global(id), ty.clone(), span);
        let mut value = self.first_value(variable)?;
        if value.as_ref().is_some_and(|value| self.binds_temporary(&ty, value)) {
            return Err(Error::unsupported(
                span,
                "a global or `static` that refers to a temporary is",
            )
            .hint("declare an ordinary variable or an array".to_string()));
        }
        if space != Space::Host {
            value = value.map(|value| self.evaluated(value, true));
        }
        let mut store = None;
        if let Some(value) = value {
            let global = &mut self.program.globals[id];
            if let Some(initial) = static_value(&value) {
                global.initial = initial;
                global.constant = known_value(&ty, &value)
                    .filter(|_| matches!(space, Space::Host | Space::Literal));
                if variable.keywords.is_constexpr && space == Space::Host {
                    global.space = Space::Literal;
                }
            } else if space != Space::Host {
                bail!(
                    value.span,
                    "the initial value of a GPU variable must be known at compile time"
                );
            } else {
                let call = self.emplace(place.clone(), value);
                store = Some(build::statement(self.full(call)));
            }
        }
        let destruction =
            if space == Space::Host { self.destroy(place)?.map(build::statement) } else { None };
        let enlist = destruction.map(|it| self.destroy_at_exit(it)).unwrap_or_default();
        if self.at_file_level() {
            if let Some(store) = store {
                let locals = std::mem::take(&mut self.body.locals);
                let routine = self.add_routine(locals, 0, vec![store], span);
                self.startup.push(build::statement(build::call(
                    routine,
                    Vec::new(),
                    Type::VOID,
                    span,
                )));
            }
            self.startup.extend(enlist);
        } else if store.is_some() || !enlist.is_empty() {
            // A `static` local is made the first time that it is reached.
            let made = self.add_global("".into(), Scalar::Bool.into(), Space::Host, span);
            let mut first = vec![build::statement(build::set(&made, true))];
            first.extend(store);
            first.extend(enlist);
            output.push(build::when(build::not(made, span), first));
        }
        Ok(())
    }

    /// Declares a global, or finds it again after `extern`, in another file or in the second pass.
    fn global(
        &mut self,
        name: &Ident,
        ty: &Type,
        space: Space,
        is_extern: bool,
        is_exported: bool,
    ) -> Result<GlobalId> {
        let home =
            if self.at_file_level() { self.scope } else { self.namespace_around(self.scope) };
        if let Some(Symbol::Value(Expr { kind: ExprKind::Global(id), ty: known, .. })) =
            self.scopes[home].symbols.get(&name.name)
            && known == ty
            && (is_extern
                || self.at_file_level()
                    && (self.externs.contains(id)
                        || self.scopes[home].kind != ScopeKind::Namespace))
        {
            return Ok(*id);
        }
        let prefix = if self.at_file_level() { &self.scopes[home].prefix } else { "" };
        let key =
            (Name::from(format!("{prefix}{}", name.name)), name.span, self.linkage.roots.len());
        let linked = self.linked_variable(&key.0, ty, is_extern).filter(|_| is_exported);
        let from_host_pass = self.host_pass_globals.get(&key).copied();
        let same = from_host_pass
            .filter(|&id| self.at_file_level() && self.program.globals[id].ty.size() == ty.size());
        let id = same.or(linked).unwrap_or_else(|| {
            self.add_global(key.0.clone(), ty.clone(), space, name.span);
            self.program.globals.len() - 1
        });
        if self.pass == Some(Side::Host) {
            self.host_pass_globals.insert(key, id);
        }
        self.externs.extend(is_extern.then_some(id));
        self.declare(name, Symbol::Value(Expr::new(ExprKind::Global(id), ty.clone(), name.span)))?;
        Ok(id)
    }
}

/// The bytes of a value that is known before the program starts.
fn static_value(value: &Expr) -> Option<Vec<(u64, Initial)>> {
    let scalar = |value: &Expr| match value.kind {
        ExprKind::Constant(bits) => {
            Some(Initial::Bytes(bits.to_le_bytes()[..value.ty.size()? as usize].to_vec()))
        }
        ExprKind::Function(id) => Some(Initial::Function(id)),
        _ => static_address(value).map(|(id, offset)| Initial::Address(id, offset)),
    };
    match &value.kind {
        ExprKind::Aggregate(parts) => {
            parts.iter().map(|(at, part)| Some((*at, scalar(part)?))).collect()
        }
        _ => Some(vec![(0, scalar(value)?)]),
    }
}

pub fn static_address(pointer: &Expr) -> Option<(GlobalId, i64)> {
    fn of_place(place: &Expr) -> Option<(GlobalId, i64)> {
        match &place.kind {
            ExprKind::Global(id) => Some((*id, 0)),
            ExprKind::Field(object, offset) => {
                of_place(object).map(|(id, at)| (id, at.wrapping_add(*offset as i64)))
            }
            ExprKind::Deref(pointer) => static_address(pointer),
            _ => None,
        }
    }
    match &pointer.kind {
        ExprKind::AddressOf(place) => of_place(place),
        ExprKind::Retype(inner) => static_address(inner),
        ExprKind::Offset { pointer, index, scale } => {
            let (id, at) = static_address(pointer)?;
            Some((id, at.wrapping_add((index.integer()? as i64).wrapping_mul(*scale))))
        }
        _ => None,
    }
}
