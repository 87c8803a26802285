//! The bodies of functions.

use std::rc::Rc;

use super::class::ClassPart;
use super::pinned::returned_name;
use super::scope::ScopeKind;
use super::special::SpecialMember;
use super::template::TemplateBinding;
use super::{BodyState, Callable, Checker, Nesting, Symbol, bit_field, build};
use crate::ast::{
    self, CONSTRUCTOR, DESTRUCTOR, Declaration, FunctionDefinition, Ident, Initializer, Parameter,
    QualifiedName,
};
use crate::diagnostic::{Result, bail};
use crate::ids::{ClassId, ScopeId};
use crate::ir::{Expr, FunctionId, Side, Stmt, StmtKind};
use crate::source::Span;
use crate::types::Scalar;

/// A function whose body has not been checked.
pub struct PendingBody {
    pub callable: Rc<Callable>,
    pub bindings: Vec<TemplateBinding>,
    pub used_at: Span,
}

/// A member or a base that a constructor's list gives a value.
struct GivenPart<'s> {
    part: Rc<ClassPart>,
    initializer: &'s Initializer,
    span: Span,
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
        let PendingBody { callable, bindings, used_at } = pending;
        let scope = self.bind(scope, declaration.template_parameters(), &bindings);
        let body = BodyState::of_function(id, &callable, &declaration);

        let old_errors = self.diagnostics.list.len();
        let old_consequences = self.diagnostics.consequences.len();
        let first_new_function = self.program.functions.next_key();
        let (result, body) = self.in_body(body, scope, |checker| {
            let defined = checker.deeper(Nesting::Definition, used_at, |checker| {
                checker.define(id, &callable, &declaration)
            });
            checker.add_result_parameter(id);
            defined
        });
        self.diagnostics.recover(result);
        for error in body.jumps.missing_labels() {
            self.diagnostics.report(error);
        }
        self.program.functions[id].locals = body.locals;
        self.program.functions[id].steps = body.unwinding.steps;

        // Nobody can edit a built-in header, so what goes wrong there belongs to the call.
        let blame_call = |span: &mut Span| {
            if span.is_builtin() {
                *span = used_at;
            }
        };
        for error in &mut self.diagnostics.list[old_errors..] {
            blame_call(&mut error.span);
        }
        for statement in &mut self.diagnostics.consequences[old_consequences..] {
            blame_call(statement);
        }
        for (&function, pending) in &mut self.pending {
            if function >= first_new_function {
                blame_call(&mut pending.used_at);
            }
        }
    }

    /// The declaration that has a function's body, and the scope around it.
    fn find_definition(
        &mut self,
        callable: &Callable,
        bindings: &[TemplateBinding],
    ) -> Option<(Rc<Declaration>, ScopeId)> {
        // A definition outside a class template may specialise the one inside it.
        if let Some(outside) = self.definition_outside(callable, bindings) {
            return Some(outside);
        }

        let definitions = callable.definitions.borrow();
        let specialized =
            definitions.iter().find(|later| later.bindings.as_deref() == Some(bindings));
        let general = definitions.iter().find(|later| later.bindings.is_none());
        if let Some(later) = specialized.or(general) {
            return Some((later.declaration.clone(), callable.scope));
        }

        let has_body =
            callable.declaration.definition.get().is_some() || callable.intrinsic().is_some();
        has_body.then(|| (callable.declaration.clone(), callable.scope))
    }

    /// The most specialised definition of a method that stands outside its class template.
    fn definition_outside(
        &mut self,
        callable: &Callable,
        bindings: &[TemplateBinding],
    ) -> Option<(Rc<Declaration>, ScopeId)> {
        let ScopeKind::Class(class) = self.scopes[callable.scope].kind else { return None };
        let mut outside = self.members_outside(class, &callable.name.name);
        outside.retain(|(declaration, _)| {
            declaration.template_parameters().len() == bindings.len()
                && declaration.definition.get().is_some()
        });
        outside.sort_by_key(|(declaration, _)| declaration.class_template.as_ref().map(Vec::len));

        let wanted = self.signature_with(callable, bindings).ok()?;
        outside.into_iter().find(|(declaration, scope)| {
            let scope = self.bind(*scope, declaration.template_parameters(), bindings);
            let signature =
                self.in_scope(scope, |checker| checker.signature(declaration, 0, callable.class));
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
            if &*declarator.name.as_ref()?.name != name {
                return None;
            }
            let parameters = declaration.class_template.as_ref()?;
            let pattern = declarator.qualifiers.last()?.arguments.as_ref()?;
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
        let Some(name) = &declarator.declarator.name else { return Ok(()) };
        let Some(function) = declarator.declarator.function() else { return Ok(()) };

        // A failure leaves an empty body, so that nobody is also told that there is none.
        self.program.functions[id].body = Some(build::block(Vec::new(), declaration.span));
        self.program.functions[id].span = name.span;
        self.diagnostics.statement = name.span;

        let result = self.program.functions[id].result.clone();
        self.complete(&result, name.span)?;
        if result.size().is_none() && !result.is_void() {
            bail!(name.span, "a function cannot return the incomplete type `{result}`");
        }
        let parameters = self.declare_parameters(callable, function, name)?;

        let (members, statements, span) = match declaration.definition.get() {
            Some(FunctionDefinition::Code(members, body))
                if let ast::StmtKind::Block(statements) = &body.kind =>
            {
                (&members[..], &statements[..], body.span)
            }
            _ => (&[][..], &[][..], declaration.span),
        };
        let mut output = match (&*name.name, callable.class) {
            _ if let Some(intrinsic) = callable.intrinsic() => {
                let value = self.intrinsic(intrinsic, parameters, result, span);
                vec![Stmt { kind: StmtKind::Return(Some(value)), span }]
            }
            (CONSTRUCTOR, Some(class)) => self.initialize_members(class, members, name.span)?,
            (DESTRUCTOR, Some(class)) => self.start_destructor(class, name.span, span.last())?,
            _ => Vec::new(),
        };

        self.body.result_site.returned_name =
            returned_name(statements).map(|name| (name, self.scope));
        output.append(&mut self.block_contents(statements, span));
        output.extend(self.cleanups_since(0, span.last()));
        if &*name.name == "main" {
            let zero = build::constant(0, Scalar::Int, span.last());
            output.push(Stmt { kind: StmtKind::Return(Some(zero)), span: span.last() });
        }

        self.tune(id, &[&declaration.specifiers, &callable.declaration.specifiers])?;
        self.program.functions[id].body = Some(build::block(output, span));
        Ok(())
    }

    /// Declares `this` and the written parameters as the first locals, and gives the latter.
    fn declare_parameters(
        &mut self,
        callable: &Callable,
        function: &ast::FunctionDeclarator,
        name: &Ident,
    ) -> Result<Vec<Expr>> {
        if let Some(class) = callable.class {
            let object = self.classes[class].ty.qualified(function.is_const, false);
            self.new_local("this".into(), object.reference_to(false), name.span);
        }
        let mut parameters = Vec::new();
        for parameter in &function.parameters {
            parameters.append(&mut self.declare_parameter(parameter)?);
        }

        // The caller keeps, and destroys, what it passes to a kernel and what is pinned.
        if callable.side == Side::Kernel {
            self.note_kernel_parameters(&parameters, name);
        } else {
            for parameter in &parameters {
                if !self.is_pinned(&parameter.ty) {
                    self.destroy_at_scope_end(parameter.clone())?;
                }
            }
        }
        Ok(parameters)
    }

    /// Declares a parameter and gives its place, or for a pack the place of each element.
    fn declare_parameter(&mut self, parameter: &Parameter) -> Result<Vec<Expr>> {
        let declarator = &parameter.ty.declarator;
        let unnamed = || Ident::new("", parameter.ty.specifiers.span);
        let Ident { name, span } = declarator.name.clone().unwrap_or_else(unnamed);

        let mut places = Vec::new();
        for ty in self.parameter_types(&parameter.ty)? {
            self.complete(&ty, span)?;
            if ty.size().is_none() {
                bail!(span, "a parameter cannot have the incomplete type `{ty}`");
            }
            let id = self.body.locals.next_key();
            places.push(if self.is_pinned(&ty) && self.body.side != Side::Kernel {
                build::deref(self.new_local(name.clone(), ty.reference_to(false), span), span)
            } else {
                self.new_local(name.clone(), ty, span)
            });
            self.body.locals[id].is_restrict = declarator.is_restrict;
        }

        let mut symbols = places.iter().map(|place| self.local_symbol(place.clone()));
        let symbol =
            if declarator.is_pack { Some(Symbol::Pack(symbols.collect())) } else { symbols.next() };
        if let Some(name) = &declarator.name
            && let Some(symbol) = symbol
        {
            self.declare(name, symbol)?;
        }
        Ok(places)
    }

    /// What a destructor does before its body. The members and bases are destroyed at its `end`.
    fn start_destructor(&mut self, class: ClassId, name: Span, end: Span) -> Result<Vec<Stmt>> {
        for part in self.parts_of_this(class, end) {
            self.destroy_at_scope_end(part)?;
        }
        Ok(Vec::from_iter(self.adopt_table(class, name)?))
    }

    /// What a constructor does before its body.
    fn initialize_members(
        &mut self,
        class: ClassId,
        written: &[(QualifiedName, Initializer)],
        span: Span,
    ) -> Result<Vec<Stmt>> {
        let parts = self.classes[class].parts.clone();
        let mut given = Vec::new();
        for (path, initializer) in written {
            let name = &path.last.name;
            // The class is searched first, because a parameter may have the name of a member.
            let symbol = match self.find_in(self.classes[class].scope, &name.name) {
                Some(member @ Symbol::Member(_)) => member,
                _ => self.resolve_path(path)?,
            };
            let part = match &symbol {
                Symbol::Member(member) if member.class == class => Some(member),
                Symbol::Type(ty) if ty.class() == Some(class) => {
                    let value = self.initializer(initializer, ty, name.span)?;
                    let delegation = self.emplace(self.this(span), value);
                    return Ok(vec![build::statement(self.end_full_expression(delegation))]);
                }
                Symbol::Type(ty) => {
                    parts.iter().find(|part| part.is_base && part.ty.kind == ty.kind)
                }
                _ => None,
            };
            let Some(part) = part else {
                bail!(name.span, "`{}` is not a member or a base of this class", name.name)
            };
            given.push(GivenPart { part: part.clone(), initializer, span: name.span });
        }

        let mut output = Vec::new();
        for part in &parts {
            let values: Vec<_> = given.iter().filter(|given| given.is_for(part)).collect();
            if values.is_empty() {
                output.extend(
                    self.special_for_part(part, SpecialMember::Default, span)?
                        .map(build::statement),
                );
            }
            for value in values {
                output.push(self.initialize_part(value)?);
            }
            let member = self.part_of(self.this(span), part, span);
            self.destroy_if_thrown(member)?;
            output.extend(self.after_making(part, span)?);
        }
        Ok(output)
    }

    fn initialize_part(&mut self, given: &GivenPart) -> Result<Stmt> {
        let GivenPart { ref part, initializer, span } = *given;
        let ty = part.bits.as_ref().map_or(&part.ty, |(_, ty)| ty);
        let value = self.initializer(initializer, ty, span)?;
        let place = self.part_of(self.this(span), part, span);
        let store = match &part.bits {
            Some(bits) => self.assign_bits(bit_field::read(place, bits), value, false, span)?,
            None => self.emplace(place, value),
        };
        Ok(build::statement(self.end_full_expression(store)))
    }
}

impl GivenPart<'_> {
    /// Whether this value goes into `part`. A member of an anonymous union is given by its own
    /// name, and so is known by its offset.
    fn is_for(&self, part: &Rc<ClassPart>) -> bool {
        let is_anonymous = part.name.is_empty() && !part.is_base;
        let bytes = part.offset..part.offset + part.ty.size().unwrap_or(0);
        let is_inside = is_anonymous && !self.part.is_base && bytes.contains(&self.part.offset);
        is_inside || Rc::ptr_eq(&self.part, part)
    }
}

impl BodyState {
    /// The state in which the checking of a function starts. `declaration` has its body.
    fn of_function(id: FunctionId, callable: &Callable, declaration: &Rc<Declaration>) -> Self {
        let text = match declaration.definition.get() {
            Some(FunctionDefinition::Code(members, body)) => match members.first() {
                Some((first, _)) => body.span.to(first.last.name.span),
                None => body.span,
            },
            _ => Span::default(),
        };
        Self {
            function: Some(id),
            name: callable.name.name.clone(),
            side: callable.side,
            is_either: callable.side == Side::Both && !callable.keywords().device,
            class: callable.class,
            text,
            position: (!declaration.span.is_builtin()).then(|| declaration.position.get()),
            undeduced: callable.deduces_result().then(|| declaration.clone()),
            ..Self::default()
        }
    }
}
