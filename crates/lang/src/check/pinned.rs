//! Objects that must stay where they were made, because their class has its own way to copy or
//! destroy them. As in real C++, a function gets the address of such a parameter. After its other
//! parameters, it gets the address at which to make such a result.

use std::rc::Rc;

use super::special::SpecialMember;
use super::{Callable, Checker, Symbol, build};
use crate::ast::{self, Ident};
use crate::diagnostic::Result;
use crate::ids::{ClassId, ScopeId};
use crate::ir::{Expr, ExprKind, FunctionId, LocalId, StmtKind};
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// How a function that returns a pinned object makes it.
#[derive(Default)]
pub struct ResultSite {
    /// The local that points to the result, and that becomes the last parameter.
    pointer: Option<Expr>,
    /// The name that every `return` gives, and the body's outermost scope. Such a variable is
    /// the result itself.
    pub returned_name: Option<(Name, ScopeId)>,
    /// Stands for that variable among the objects to destroy, once it is declared.
    pub named: Option<LocalId>,
}

/// How a `vector` that grows takes its elements along. The built-in headers know these numbers.
enum Relocation {
    AsBytes = 0,
    ByMoving = 1,
    /// The elements are copied, because a move might throw.
    ByCopying = 2,
}

impl Checker<'_> {
    pub(super) fn is_pinned(&self, ty: &Type) -> bool {
        ty.innermost_element().class().is_some_and(|class| self.classes[class].is_pinned)
    }

    /// Whether a class is pinned, by its own methods or by a part. The methods of the built-in
    /// classes do not count, because those classes never point into themselves.
    pub(super) fn must_be_pinned(&self, class: ClassId) -> bool {
        let written = [SpecialMember::Copy, SpecialMember::Destroy]
            .map(|special| self.written_for(class, special));
        let has_own_way = written.iter().flatten().any(|method| !method.is_defaulted());
        has_own_way && !self.classes[class].is_builtin
            || self.classes[class].parts.iter().any(|part| self.is_pinned(&part.ty))
    }

    /// Turns converted arguments into what a function receives: a pinned one becomes its address.
    pub(super) fn pass_pinned_by_address(
        &mut self,
        arguments: Vec<Expr>,
        parameters: &[Type],
    ) -> Vec<Expr> {
        let mut passed = Vec::new();
        for (index, argument) in arguments.into_iter().enumerate() {
            let is_pinned = parameters.get(index).is_some_and(|ty| self.is_pinned(ty));
            passed.push(if is_pinned {
                self.address_of(build::copied(argument))
            } else {
                argument
            });
        }
        passed
    }

    /// A call, whose value is made in a temporary if it is pinned.
    pub(super) fn call_value(
        &mut self,
        callee: Expr,
        mut arguments: Vec<Expr>,
        ty: Type,
        span: Span,
    ) -> Expr {
        if self.body.unevaluated || !self.is_pinned(&ty) {
            return build::call(callee, arguments, ty, span);
        }
        let temporary = self.new_temporary(ty, span);
        arguments.push(self.address_of(temporary.clone()));
        build::sequence(build::call(callee, arguments, Type::VOID, span), temporary)
    }

    /// The place of the current function's result.
    pub(super) fn result_place(&mut self, ty: &Type, span: Span) -> Expr {
        let pointer = match self.body.result_site.pointer.take() {
            Some(pointer) => pointer,
            None => self.new_temporary(ty.unqualified().pointer_to(), span),
        };
        self.body.result_site.pointer = Some(pointer.clone());
        build::deref(Expr { span, ..pointer }, span)
    }

    /// Whether a variable that is being declared is the function's result.
    pub(super) fn is_result(&self, name: &Ident, ty: &Type) -> bool {
        let Some(id) = self.body.function else { return false };
        let Some((returned, scope)) = &self.body.result_site.returned_name else { return false };
        let has_result_type = match &self.body.undeduced {
            // A plain `auto` result, without `*` or `&`, takes the type of the variable.
            Some(declaration) => declaration.declarators[0].declarator.derived.len() == 1,
            None => self.program.functions[id].result.kind == ty.kind,
        };
        *returned == name.name
            && *scope == self.scope
            && has_result_type
            && ty.class().is_some()
            && self.is_pinned(ty)
    }

    /// What a `return` does to make a pinned result.
    pub(super) fn make_result(
        &mut self,
        syntax: &ast::Expr,
        mut value: Expr,
        ty: &Type,
    ) -> Result<Expr> {
        let span = value.span;
        if self.body.result_site.named.is_some() {
            return Ok(build::nothing(span));
        }
        let symbol = plain_name(syntax).and_then(|name| self.find(self.scope, name));
        if matches!(symbol, Some(Symbol::Local { place, .. }) if place.ty.kind == ty.kind) {
            value = self.expiring(value);
        }
        let value = self.convert(value, ty)?;
        let place = self.result_place(ty, span);
        let made = self.emplace(place, value);
        Ok(build::retype(made, Type::VOID))
    }

    /// Makes the pointer to a pinned result the last parameter of a function that is now checked.
    pub(super) fn add_result_parameter(&mut self, id: FunctionId) {
        let result = self.program.functions[id].result.clone();
        let span = self.program.functions[id].span;
        if !self.is_pinned(&result) {
            return;
        }
        self.result_place(&result, span);
        let Some(pointer) = self.body.result_site.pointer.as_ref().and_then(Expr::local) else {
            return;
        };

        // The pointer trades places with the first local after the parameters.
        let function = &mut self.program.functions[id];
        let last = LocalId::new(function.parameter_count).min(pointer);
        function.parameter_count = last.index() + 1;
        self.body.locals.swap(pointer, last);

        let swap = |id: &mut LocalId| {
            if *id == pointer {
                *id = last;
            } else if *id == last {
                *id = pointer;
            }
        };
        let Some(body) = &mut function.body else { return };
        body.rewrite(&mut |stmt| {
            if let StmtKind::Declare(locals) = &mut stmt.kind {
                for (id, _) in locals {
                    swap(id);
                }
            }
        });
        let mut rename = |expr: &mut Expr| {
            if let ExprKind::Local(id) = &mut expr.kind {
                swap(id);
            }
        };
        body.rewrite_expressions(&mut rename);
        for step in &mut self.body.unwinding.steps {
            step.action.rewrite(&mut rename);
        }
    }

    /// To the back ends, a function that makes its result in place returns nothing.
    pub(super) fn drop_pinned_results(&mut self) {
        for id in self.program.functions.keys() {
            if self.is_pinned(&self.program.functions[id].result) {
                self.program.functions[id].result = Type::VOID;
            }
        }
    }

    /// Initialises a place with a pinned value that is more than one call.
    pub(super) fn emplace_parts(&mut self, place: Expr, value: Expr) -> Expr {
        let span = value.span;
        match value.kind {
            ExprKind::Sequence(first, second) if !second.is_place() => {
                build::sequence(*first, self.emplace(place, *second))
            }
            ExprKind::Conditional(parts) => {
                let [condition, then, otherwise] = *parts;
                let then = build::retype(self.emplace(place.clone(), then), Type::VOID);
                let otherwise = build::retype(self.emplace(place, otherwise), Type::VOID);
                build::conditional(condition, then, otherwise, span)
            }
            ExprKind::Aggregate(parts) => {
                let mut steps =
                    vec![build::assign(place.clone(), build::zero(&value.ty, span), span)];
                // Taking the address keeps the object in memory, where an offset finds any member.
                self.address_of(place.clone());
                for (offset, part) in parts {
                    let member = build::field(place.clone(), offset, part.ty.unqualified(), span);
                    steps.push(self.emplace(member, part));
                }
                steps.push(build::nothing(span));
                build::sequence_of(steps, span)
            }
            kind => build::assign(place, Expr { kind, ..value }, span),
        }
    }

    /// `__relocation(pointer)` in the built-in headers: the [`Relocation`] for what is pointed to.
    pub(super) fn relocation(&mut self, pointer: &ast::Expr) -> Result<Expr> {
        let ty = self.unevaluated(pointer)?.ty.pointee().cloned().unwrap_or(Type::VOID);
        let relocation = if !self.is_pinned(&ty) {
            Relocation::AsBytes
        } else if self.can_copy(&ty) && self.move_may_throw(&ty) {
            Relocation::ByCopying
        } else {
            Relocation::ByMoving
        };
        Ok(build::constant(relocation as u64, Scalar::Int, pointer.span))
    }

    /// The copy constructor and the move constructor that a class has written.
    fn own_copy_and_move(&self, class: ClassId) -> [Option<Rc<Callable>>; 2] {
        let written = self.written_for(class, SpecialMember::Copy);
        let moves =
            |constructor: &Callable| match constructor.signature.as_ref()?.parameters[1].kind {
                TypeKind::Reference(_, is_rvalue) => Some(is_rvalue),
                _ => None,
            };
        let copying = written.iter().find(|constructor| moves(constructor) == Some(false));
        let moving = written.iter().find(|constructor| moves(constructor) == Some(true));
        [copying.cloned(), moving.cloned()]
    }

    fn can_copy(&self, ty: &Type) -> bool {
        let Some(class) = ty.innermost_element().class() else { return true };
        match self.own_copy_and_move(class) {
            [Some(copy), _] => !copy.is_deleted(),
            [None, Some(_)] => false,
            [None, None] => self.classes[class].parts.iter().all(|part| self.can_copy(&part.ty)),
        }
    }

    fn move_may_throw(&self, ty: &Type) -> bool {
        let Some(class) = ty.innermost_element().class().filter(|_| self.is_pinned(ty)) else {
            return false;
        };
        let [copy, moving] = self.own_copy_and_move(class);
        match moving.or(copy).filter(|constructor| !constructor.is_defaulted()) {
            Some(own) => !own.function_syntax().is_some_and(|function| function.is_noexcept),
            None => self.classes[class].parts.iter().any(|part| self.move_may_throw(&part.ty)),
        }
    }
}

fn plain_name(expr: &ast::Expr) -> Option<&Name> {
    if let ast::ExprKind::Name(path) = &expr.kind { path.plain() } else { None }
}

/// The name that every `return` among some statements gives, unless an inner block declares that
/// name again.
pub fn returned_name(statements: &[ast::Stmt]) -> Option<Name> {
    let mut to_visit: Vec<_> = statements.iter().map(|stmt| (stmt, false)).collect();
    let mut returned = Vec::new();
    let mut inner_names = Vec::new();
    while let Some((stmt, is_inner)) = to_visit.pop() {
        match &stmt.kind {
            ast::StmtKind::Return(value) => returned.push(plain_name(value.as_ref()?)?),
            ast::StmtKind::Declaration(declaration) if is_inner => {
                for ast::InitDeclarator { declarator, .. } in &declaration.declarators {
                    inner_names.extend(declarator.name.iter().chain(&declarator.parts));
                }
            }
            ast::StmtKind::Try(_, handlers) => {
                let caught = handlers.iter().filter_map(|handler| handler.caught.as_ref());
                inner_names.extend(caught.filter_map(|ty| ty.declarator.name.as_ref()));
            }
            _ => {}
        }
        to_visit.extend(stmt.kind.inner().into_iter().map(|inner| (inner, true)));
    }

    let first = *returned.first()?;
    let is_only = returned.iter().all(|name| *name == first);
    (is_only && inner_names.iter().all(|inner| inner.name != *first)).then(|| first.clone())
}
