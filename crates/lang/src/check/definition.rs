//! The bodies of functions.

use std::rc::Rc;

use super::class::ClassId;
use super::function::side;
use super::pinned::returned_name;
use super::scope::{ScopeId, ScopeKind};
use super::special::Special;
use super::template::Binding;
use super::{Body, Callable, Checker, Symbol, bit_field, build};
use crate::ast::{
    self, CONSTRUCTOR, DESTRUCTOR, Declaration, Definition, Initializer, Parameter, Path,
};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, FunctionId, Side, Stmt, StmtKind};
use crate::source::Span;
use crate::types::Scalar;

/// A function whose body has not been checked.
pub struct Pending {
    pub callable: Rc<Callable>,
    pub bindings: Vec<Binding>,
    pub used_at: Span,
}

impl Checker<'_> {
    /// Checks a function's body, unless that has been done or there is none yet.
    pub(super) fn define_now(&mut self, id: FunctionId) {
        let Some(pending) = self.pending.remove(&id) else { return };
        let Some((declaration, scope)) = self.find_definition(&pending.callable, &pending.bindings)
        else {
            self.pending.insert(id, pending);
            return;
        };
        let Pending { callable, bindings, used_at } = pending;
        let scope = self.bind(scope, declaration.template_parameters(), &bindings);
        let keywords = callable.keywords();
        let body = Body {
            function: Some(id),
            name: callable.name.name.clone(),
            side: callable.side,
            is_either: callable.side == Side::Both && !keywords.device,
            class: callable.class,
            text: match declaration.definition.get() {
                Some(Definition::Code(members, body)) => {
                    members.first().map_or(body.span, |first| body.span.to(first.0.last.name.span))
                }
                _ => Span::default(),
            },
            position: (!declaration.span.is_builtin()).then(|| declaration.position.get()),
            undeduced: callable.deduces_result().then(|| declaration.clone()),
            ..Body::default()
        };
        let (reported, first_new) = (self.diagnostics.list.len(), self.program.functions.len());
        let consequences = self.diagnostics.consequences.len();
        let check = |checker: &mut Self| {
            let defined = checker.deeper(8, used_at, |it| it.define(id, &callable, &declaration));
            checker.add_result_parameter(id);
            defined
        };
        let (result, body) = self.elsewhere(body, scope, check);
        self.diagnostics.recover(result);
        body.jumps.missing_labels().for_each(|error| self.diagnostics.report(error));
        self.program.functions[id].locals = body.locals;
        self.program.functions[id].steps = body.unwinding.steps;
        // Nobody can edit a built-in header, so what goes wrong there belongs to the call.
        let errors = self.diagnostics.list[reported..].iter_mut().map(|it| &mut it.span);
        let mut spans: Vec<_> =
            errors.chain(&mut self.diagnostics.consequences[consequences..]).collect();
        spans.extend(
            self.pending.iter_mut().filter(|it| *it.0 >= first_new).map(|it| &mut it.1.used_at),
        );
        spans.into_iter().filter(|span| span.is_builtin()).for_each(|span| *span = used_at);
    }

    /// The declaration that has a function's body, and the scope around it.
    fn find_definition(
        &mut self,
        callable: &Callable,
        bindings: &[Binding],
    ) -> Option<(Rc<Declaration>, ScopeId)> {
        let later = callable.definitions.borrow().clone();
        let special = later.iter().find(|it| it.0.as_deref() == Some(bindings));
        let own = Some(&callable.declaration)
            .filter(|it| it.definition.get().is_some() || callable.intrinsic().is_some());
        let found = special.or(later.iter().find(|it| it.0.is_none())).map(|it| &it.1).or(own);
        // One outside a class template may specialise the one inside it.
        self.definition_outside(callable, bindings).or(found.map(|it| (it.clone(), callable.scope)))
    }

    fn definition_outside(
        &mut self,
        callable: &Callable,
        bindings: &[Binding],
    ) -> Option<(Rc<Declaration>, ScopeId)> {
        let ScopeKind::Class(class) = self.scopes[callable.scope].kind else { return None };
        let mut outside = self.members_outside(class, &callable.name.name);
        outside.retain(|it| {
            it.0.template_parameters().len() == bindings.len() && it.0.definition.get().is_some()
        });
        outside.sort_by_key(|it| it.0.class_template.as_ref().map(Vec::len));
        let wanted = self.signature_with(callable, bindings).ok()?;
        outside.into_iter().find(|(declaration, scope)| {
            let scope = self.bind(*scope, declaration.template_parameters(), bindings);
            let signature = self.in_scope(scope, |it| it.signature(declaration, 0, callable.class));
            signature.is_ok_and(|signature| signature.parameters == wanted.parameters)
        })
    }

    /// The definitions of a member that stand outside its class template, each with its scope.
    pub(super) fn members_outside(
        &mut self,
        class: ClassId,
        name: &str,
    ) -> Vec<(Rc<Declaration>, ScopeId)> {
        let Some((template, bindings)) = self.classes[class].instance_of.clone() else {
            return Vec::new();
        };
        let outside = template.outside.borrow().clone();
        let in_instance = |declaration: Rc<Declaration>| {
            let declarator = &declaration.declarators[0].declarator;
            declarator.name.as_ref().filter(|it| &*it.name == name)?;
            let (parameters, pattern) = (
                declaration.class_template.as_ref()?,
                declarator.qualifiers.last()?.arguments.as_ref()?,
            );
            let own = self.specialize(&template, parameters, pattern, &bindings)?;
            let scope = self.bind(self.classes[class].scope, parameters, &own);
            Some((declaration.clone(), scope))
        };
        outside.into_iter().filter_map(in_instance).collect()
    }

    fn define(
        &mut self,
        id: FunctionId,
        callable: &Callable,
        declaration: &Declaration,
    ) -> Result<()> {
        let declarator = if callable.intrinsic().is_some() {
            callable.declarator()
        } else {
            &declaration.declarators[0]
        };
        let (Some(name), Some(function)) =
            (&declarator.declarator.name, declarator.declarator.function())
        else {
            return Ok(());
        };
        // A failure leaves an empty body, so that nobody is also told that there is none.
        self.program.functions[id].body =
            Some(Stmt { kind: StmtKind::Block(Vec::new()), span: declaration.span });
        self.program.functions[id].span = name.span;
        self.diagnostics.statement = name.span;
        let result = self.program.functions[id].result.clone();
        self.complete(&result, name.span)?;
        if result.size().is_none() && !result.is_void() {
            bail!(name.span, "a function cannot return the incomplete type `{result}`");
        }
        if let Some(class) = callable.class {
            let this =
                self.classes[class].ty.qualified(function.is_const, false).reference_to(false);
            self.new_local("this".into(), this, name.span);
        }
        let mut parameters = Vec::new();
        for parameter in &function.parameters {
            parameters.append(&mut self.declare_parameter(parameter)?);
        }
        if callable.side == Side::Kernel {
            self.note_kernel_parameters(&parameters, name);
        }
        // The caller keeps, and destroys, what it passes to a kernel and what is pinned.
        for parameter in &parameters {
            if callable.side != Side::Kernel && !self.is_pinned(&parameter.ty) {
                self.own(parameter.clone())?;
            }
        }
        let (members, statements, span) = match declaration.definition.get() {
            Some(Definition::Code(
                members,
                ast::Stmt { kind: ast::StmtKind::Block(all), span },
            )) => (&members[..], &all[..], *span),
            _ => (&[][..], &[][..], declaration.span),
        };
        let mut output = match (&*name.name, callable.class, callable.intrinsic()) {
            (_, _, Some(intrinsic)) => {
                let value = self.intrinsic(intrinsic, parameters, result, span);
                vec![Stmt { kind: StmtKind::Return(Some(value)), span }]
            }
            (CONSTRUCTOR, Some(class), _) => self.initialize_members(class, members, name.span)?,
            (DESTRUCTOR, Some(class), _) => {
                for part in self.parts_of_this(class, span.last()) {
                    self.own(part)?;
                }
                Vec::from_iter(self.adopt_table(class, name.span)?)
            }
            _ => Vec::new(),
        };
        self.body.result_site.returned_name =
            returned_name(statements).map(|name| (name, self.scope));
        output.append(&mut self.contents(statements, span));
        output.extend(self.cleanups_since(0, span.last()));
        if &*name.name == "main" {
            let zero = build::constant(0, Scalar::Int, span.last());
            output.push(Stmt { kind: StmtKind::Return(Some(zero)), span: span.last() });
        }
        self.tune(id, &[&declaration.specifiers, &callable.declaration.specifiers])?;
        self.program.functions[id].body = Some(Stmt { kind: StmtKind::Block(output), span });
        Ok(())
    }

    fn declare_parameter(&mut self, parameter: &Parameter) -> Result<Vec<Expr>> {
        let declarator = &parameter.ty.declarator;
        let (name, span) = declarator
            .name
            .as_ref()
            .map_or(("".into(), parameter.ty.specifiers.span), |it| (it.name.clone(), it.span));
        let mut locals = Vec::new();
        for ty in self.parameter_types(&parameter.ty)? {
            self.complete(&ty, span)?;
            if ty.size().is_none() {
                bail!(span, "a parameter cannot have the incomplete type `{ty}`");
            }
            let id = self.body.locals.len();
            locals.push(if self.is_pinned(&ty) && self.body.side != Side::Kernel {
                build::deref(self.new_local(name.clone(), ty.reference_to(false), span), span)
            } else {
                self.new_local(name.clone(), ty, span)
            });
            self.body.locals[id].is_restrict = declarator.is_restrict;
        }
        let mut symbols = locals.iter().map(|it| Symbol::Local {
            body: self.body.id,
            place: it.clone(),
            constant: None,
        });
        let symbol =
            if declarator.is_pack { Some(Symbol::Pack(symbols.collect())) } else { symbols.next() };
        if let (Some(name), Some(symbol)) = (&declarator.name, symbol) {
            self.declare(name, symbol)?;
        }
        Ok(locals)
    }

    /// What a constructor does before its body.
    fn initialize_members(
        &mut self,
        class: ClassId,
        written: &[(Path, Initializer)],
        span: Span,
    ) -> Result<Vec<Stmt>> {
        let (parts, mut given) = (self.classes[class].parts.clone(), Vec::new());
        for (path, initializer) in written {
            let name = &path.last.name;
            // A parameter may have the same name as the member.
            let symbol = match self.find_in(self.classes[class].scope, &name.name) {
                Some(member @ Symbol::Member(_)) => member,
                _ => self.resolve_path(path)?,
            };
            let part = match &symbol {
                Symbol::Member(member) if member.class == class => Some(member),
                Symbol::Type(ty) if ty.class() == Some(class) => {
                    let (this, value) =
                        (self.this(span), self.initializer(initializer, ty, name.span)?);
                    let delegation = self.emplace(this, value);
                    return Ok(vec![build::statement(self.full(delegation))]);
                }
                Symbol::Type(ty) => {
                    parts.iter().find(|part| part.is_base && part.ty.kind == ty.kind)
                }
                _ => None,
            };
            let Some(part) = part else {
                bail!(name.span, "`{}` is not a member or a base of this class", name.name)
            };
            given.push((part.clone(), initializer, name.span));
        }
        let mut output = Vec::new();
        for part in &parts {
            // What is inside an anonymous union is given by its own name.
            let is_inside =
                |offset| (part.offset..part.offset + part.ty.size().unwrap_or(0)).contains(&offset);
            let is_anonymous = part.name.is_empty() && !part.is_base;
            let named: Vec<_> = given
                .iter()
                .filter(|it| {
                    Rc::ptr_eq(&it.0, part)
                        || is_anonymous && !it.0.is_base && is_inside(it.0.offset)
                })
                .collect();
            if named.is_empty() {
                output.extend(self.build_part(part, Special::Default, span)?.map(build::statement));
            }
            for (part, initializer, span) in named {
                let ty = part.bits.as_ref().map_or(&part.ty, |(_, ty)| ty);
                let value = self.initializer(initializer, ty, *span)?;
                let place = self.part_of(self.this(*span), part, *span);
                let store = match &part.bits {
                    Some(bits) => {
                        self.assign_bits(bit_field::read(place, bits), value, false, *span)?
                    }
                    None => self.emplace(place, value),
                };
                output.push(build::statement(self.full(store)));
            }
            let member = self.part_of(self.this(span), part, span);
            self.destroy_if_thrown(member)?;
            output.extend(self.after_making(part, span)?);
        }
        Ok(output)
    }

    /// The side that a lambda has unless it names one.
    pub(super) fn lambda_side(&self, declaration: &Declaration) -> Side {
        let around = if self.body.side == Side::Kernel { Side::Device } else { self.body.side };
        side(declaration.specifiers.keywords).unwrap_or(around)
    }
}
