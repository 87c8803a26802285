//! Constructing, copying and destroying objects, with the members that a class gets unwritten.

use std::rc::Rc;

use super::class::{ClassId, Member};
use super::overload::Call;
use super::{Body, Callable, Checker, build};
use crate::ast::{CONSTRUCTOR, DESTRUCTOR};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, ExprKind, Side, Stmt, StmtKind};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum Special {
    /// `T x;`, which leaves numbers unwritten.
    Default,
    /// `T()`, which makes them zero.
    Zero,
    Copy,
    Move,
    Assign,
    MoveAssign,
    Destroy,
}

impl Checker<'_> {
    /// Whether this takes more than copying bytes or doing nothing.
    pub(super) fn needs(&self, ty: &Type, special: Special) -> bool {
        ty.innermost_element()
            .class()
            .is_some_and(|it| self.classes[it].needs.contains_key(&special))
    }

    /// The class's own members that take the place of an unwritten one.
    pub(super) fn written_for(&self, class: ClassId, special: Special) -> Vec<Rc<Callable>> {
        let takes_own = |it: &Rc<Callable>| {
            let first = it.signature.as_ref().and_then(|signature| it.written(signature).first());
            first.is_some_and(|ty| ty.referent().unwrap_or(ty).class() == Some(class))
                && it.parameters()[1..].iter().all(|it| it.default.is_some())
        };
        let (name, of_own) = match special {
            Special::Default | Special::Zero => (CONSTRUCTOR, false),
            Special::Copy | Special::Move => (CONSTRUCTOR, true),
            Special::Assign | Special::MoveAssign => ("operator=", true),
            Special::Destroy => (DESTRUCTOR, false),
        };
        self.own_methods(class, name).into_iter().filter(|it| !of_own || takes_own(it)).collect()
    }

    pub(super) fn find_needs(&mut self, class: ClassId, is_union: bool) {
        for &special in <Special as strum::VariantArray>::VARIANTS {
            let (written, parts) = (self.written_for(class, special), &self.classes[class].parts);
            let makes = matches!(special, Special::Default | Special::Zero);
            let is_written = match makes
                && written.iter().any(|it| it.is_defaulted() && it.parameters().is_empty())
            {
                true => false,
                false => written.iter().any(|it| makes || !it.is_defaulted()),
            };
            let is_needed = |part: &Rc<Member>| {
                makes && part.default.is_some() || !is_union && self.needs(&part.ty, special)
            };
            if is_written || parts.iter().any(is_needed) {
                self.classes[class].needs.insert(special, None);
            }
        }
    }

    /// The value of `T x;` or of `T()`. `None` if that is nothing but unwritten memory.
    pub(super) fn default_value(
        &mut self,
        ty: &Type,
        special: Special,
        span: Span,
    ) -> Result<Option<Expr>> {
        Ok(Some(match ty.class() {
            _ if ty.referent().is_some() => bail!(span, "a reference must refer to something"),
            _ if !self.needs(ty, special) => {
                return Ok((special == Special::Zero).then(|| build::zero(ty, span)));
            }
            Some(class) => self.construct_class(class, Vec::new(), Some(special), true, span)?,
            None => self.make_each(
                ty,
                if special == Special::Zero { "__zero_each" } else { "__make_each" },
                None,
                span,
            )?,
        }))
    }

    /// `T(arguments)`.
    pub(super) fn construct(
        &mut self,
        ty: &Type,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        self.complete(ty, span)?;
        match (ty.class(), &arguments[..]) {
            _ if ty.size().is_none() && !ty.is_void() => {
                bail!(span, "the size of `{ty}` is unknown")
            }
            (_, []) => {
                Ok(self.default_value(ty, Special::Zero, span)?.unwrap_or(build::nothing(span)))
            }
            (Some(class), [only]) if let Some(special) = self.as_copy(only, class) => {
                match only.ty.class() == Some(class) && !only.has_address() {
                    true => Ok(arguments.remove(0)),
                    false => self.construct_class(class, arguments, Some(special), true, span),
                }
            }
            (Some(class), _) => self.construct_class(class, arguments, None, true, span),
            (None, [_]) => self.cast(arguments.remove(0), ty, span),
            (None, _) => bail!(span, "`{ty}` is made from one value"),
        }
    }

    /// The implicit conversion of a value to a class.
    pub(super) fn copy_or_construct(
        &mut self,
        ty: &Type,
        value: Expr,
        is_custom: bool,
    ) -> Result<Expr> {
        let span = value.span;
        match ty.class() {
            Some(class) if is_custom => self.construct_class(class, vec![value], None, false, span),
            _ => self.construct(ty, vec![value], span),
        }
    }

    fn as_copy(&self, source: &Expr, class: ClassId) -> Option<Special> {
        self.base_offset(source.ty.class()?, class)?;
        Some(if source.is_lvalue() || source.ty.is_const { Special::Copy } else { Special::Move })
    }

    fn constructors(&self, class: ClassId, allows_explicit: bool) -> Vec<Rc<Callable>> {
        let all = self.own_methods(class, CONSTRUCTOR).into_iter();
        all.filter(|it| allows_explicit || !it.keywords().is_explicit).collect()
    }

    pub(super) fn can_construct(&mut self, ty: &Type, arguments: Vec<Expr>, span: Span) -> bool {
        let (Ok(()), Some(class)) = (self.complete(ty, span), ty.class()) else { return false };
        !self
            .viable(&self.constructors(class, false), &Call::new(CONSTRUCTOR, arguments, span))
            .is_empty()
    }

    /// `special` is what the class does for these arguments if it has not written that itself.
    fn construct_class(
        &mut self,
        class: ClassId,
        arguments: Vec<Expr>,
        special: Option<Special>,
        is_direct: bool,
        span: Span,
    ) -> Result<Expr> {
        let (ty, mut call) =
            (self.classes[class].ty.clone(), Call::new(CONSTRUCTOR, arguments, span));
        if special.is_none_or(|special| !self.written_for(class, special).is_empty()) {
            let constructors = self.constructors(class, is_direct);
            if constructors.is_empty() {
                bail!(span, "`{ty}` has no constructor"; "give its members in braces: `{{…}}`");
            }
            let chosen = match is_direct {
                true => self.resolve(&constructors, &call)?,
                false => self.converting(|checker| checker.resolve(&constructors, &call))?,
            };
            if !chosen.callable.is_defaulted() {
                return self.invoke(chosen, call);
            }
            call.arguments = self
                .pass(&chosen, call.arguments, span)?
                .into_iter()
                .map(|it| build::deref(it, span))
                .collect();
        }
        let source = call.arguments.pop().map(|source| self.as_base(source, class));
        let special = special.unwrap_or(Special::Copy);
        if !self.needs(&ty, special) {
            // Whatever takes the value must not take it for the original, and leave it undestroyed.
            let is_owned = self.needs(&ty, Special::Destroy);
            return Ok(source.map_or(build::zero(&ty, span), |it| {
                if is_owned { build::copied(it) } else { it }
            }));
        }
        let (function, source) =
            (self.unwritten(class, special, span)?, source.map(|it| self.address_of(it)));
        Ok(self.constructed(&ty, function, source.into_iter().collect(), span))
    }

    /// A copy of an array.
    pub(super) fn copy_array(&mut self, source: Expr) -> Result<Expr> {
        let (ty, span) = (source.ty.without(true, false), source.span);
        match self.needs(&ty, Special::Copy) {
            true => self.make_each(&ty, "__copy_each", Some(source), span),
            false => Ok(build::copied(source)),
        }
    }

    fn make_each(
        &mut self,
        ty: &Type,
        helper: &str,
        source: Option<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let temporary = self.new_local("".into(), ty.without(true, false), span);
        Ok(build::sequence(self.each(helper, temporary.clone(), source)?, temporary))
    }

    /// Calls a built-in function that does something to every element of an array.
    fn each(&mut self, helper: &str, array: Expr, source: Option<Expr>) -> Result<Expr> {
        let (element, span) = (array.ty.innermost_element().unqualified(), array.span);
        let count = array.ty.size().unwrap_or(0) / element.size().unwrap_or(1);
        let mut first = |array| Expr { ty: element.clone().pointer_to(), ..self.address_of(array) };
        let mut arguments = vec![first(array), build::constant(count, Scalar::ULong, span)];
        arguments.extend(source.map(first));
        self.call_builtin(helper, arguments, span)
    }

    /// `place = source` for a class or an array of them.
    pub(super) fn assign_object(
        &mut self,
        place: Expr,
        mut source: Expr,
        span: Span,
    ) -> Result<Expr> {
        let Some(class) = place.ty.class() else {
            return self.each("__assign_each", place, Some(source));
        };
        let overloads = self.own_methods(class, "operator=");
        let mut call = Call { object: Some(place), ..Call::new("operator=", vec![source], span) };
        let copy = self.as_copy(&call.arguments[0], class);
        let viable = match copy.is_some() && self.written_for(class, Special::Assign).is_empty() {
            true => Vec::new(),
            false => self.viable(&overloads, &call),
        };
        if !viable.is_empty() {
            let chosen = self.best(viable, &call)?;
            if !chosen.callable.is_defaulted() {
                return self.invoke(chosen, call);
            }
        }
        source = call.arguments.remove(0);
        let place = self.assignable(call.object.unwrap_or(build::nothing(span)))?;
        source = if copy.is_some() {
            self.as_base(source, class)
        } else {
            self.convert(source, &place.ty.unqualified())?
        };
        let special = if source.is_lvalue() || source.ty.is_const {
            Special::Assign
        } else {
            Special::MoveAssign
        };
        if !self.needs(&place.ty, special) {
            if self.needs(&place.ty, Special::Destroy) {
                source = build::deref(self.address_of(source), span);
            }
            return Ok(build::assign(place, source, span));
        }
        let (function, ty) = (self.unwritten(class, special, span)?, place.ty.clone().pointer_to());
        let arguments = vec![self.address_of(place), self.address_of(source)];
        Ok(build::deref(Expr::new(ExprKind::Call(function.into(), arguments), ty, span), span))
    }

    /// The call that destroys an object, if it needs one.
    pub(super) fn destroy(&mut self, place: Expr) -> Result<Option<Expr>> {
        let (span, place) = (place.span, Expr { ty: place.ty.without(true, true), ..place });
        if !self.needs(&place.ty, Special::Destroy) {
            return Ok(None);
        }
        let Some(class) = place.ty.class() else {
            return self.each("__destroy_each", place, None).map(Some);
        };
        let written = self.written_for(class, Special::Destroy);
        if written.iter().any(|it| !it.is_defaulted()) {
            let call = Call { object: Some(place), ..Call::new(DESTRUCTOR, Vec::new(), span) };
            return self.call_overloaded(&written, call).map(Some);
        }
        let (function, this) =
            (self.unwritten(class, Special::Destroy, span)?, self.address_of(place));
        Ok(Some(Expr::new(ExprKind::Call(function.into(), vec![this]), Type::VOID, span)))
    }

    /// The function that does something to each part of a class in turn.
    pub(super) fn unwritten(
        &mut self,
        class: ClassId,
        special: Special,
        span: Span,
    ) -> Result<Expr> {
        let pointer = |id| Expr::new(ExprKind::Function(id), Type::VOID.pointer_to(), span);
        if let Some(&Some(id)) = self.classes[class].needs.get(&special) {
            return Ok(pointer(id));
        }
        let ty = self.classes[class].ty.clone();
        let has_source = !matches!(special, Special::Default | Special::Zero | Special::Destroy);
        let id = self.add_routine(Vec::new(), 1 + usize::from(has_source), Vec::new(), span);
        self.classes[class].needs.insert(special, Some(id));
        self.constexpr.insert(id);
        let body = Body {
            function: Some(id),
            side: Side::Both,
            is_either: true,
            class: Some(class),
            ..Body::default()
        };
        let assigns = matches!(special, Special::Assign | Special::MoveAssign);
        let (statements, body) = self.elsewhere(body, self.classes[class].scope, |checker| {
            checker.new_local("this".into(), ty.clone().reference_to(false), span);
            let is_const = matches!(special, Special::Copy | Special::Assign);
            checker.new_local("".into(), ty.qualified(is_const, false).reference_to(false), span);
            let (mut parts, mut statements) = (checker.classes[class].parts.clone(), Vec::new());
            if special == Special::Destroy {
                parts.reverse();
            }
            for part in parts.iter().filter(|part| !part.is_table_pointer() || !assigns) {
                let step = checker.deeper(8, span, |it| it.build_part(part, special, span))?;
                statements.extend(step.map(build::statement));
                if !assigns && special != Special::Destroy {
                    statements.extend(checker.after_making(part, span)?);
                }
            }
            let this = checker.address_of(checker.this(span));
            statements.extend(assigns.then_some(Stmt { kind: StmtKind::Return(Some(this)), span }));
            Result::Ok(statements)
        });
        let function = &mut self.program.functions[id];
        (function.name, function.side, function.locals) =
            (ty.to_string().into(), Side::Both, body.locals);
        function.steps = body.unwinding.steps;
        function.result = if assigns { ty.pointer_to() } else { Type::VOID };
        function.body =
            Some(Stmt { kind: StmtKind::Block(statements.map_err(|it| it.blame(span))?), span });
        Ok(pointer(id))
    }

    /// Does something to one part of `this`. What it copies from is the second local.
    pub(super) fn build_part(
        &mut self,
        part: &Member,
        special: Special,
        span: Span,
    ) -> Result<Option<Expr>> {
        let place = self.part_of(self.this(span), part, span);
        let source = |checker: &mut Self| {
            let other = Expr::new(ExprKind::Local(1), checker.body.locals[1].ty.clone(), span);
            let source = checker.part_of(build::deref(other, span), part, span);
            let moves =
                matches!(special, Special::Move | Special::MoveAssign) && part.ty.class().is_some();
            if moves { checker.expiring(source) } else { source }
        };
        let step = match special {
            Special::Default | Special::Zero => {
                self.part_default(part, special, span)?.map(|it| self.emplace(place, it))
            }
            Special::Destroy => self.destroy(place)?,
            _ if !self.needs(&part.ty, special) => Some(build::assign(place, source(self), span)),
            Special::Assign | Special::MoveAssign => {
                let source = source(self);
                Some(self.assign_object(place, source, span)?)
            }
            Special::Copy | Special::Move => {
                let source = source(self);
                let is_array = matches!(part.ty.kind, TypeKind::Array(..));
                let value = if is_array {
                    self.copy_array(source)?
                } else {
                    self.construct(&part.ty, vec![source], span)?
                };
                Some(self.emplace(place, value))
            }
        };
        Ok(step.map(|step| self.full(step)))
    }

    /// What a part starts as when nothing gives it a value.
    pub(super) fn part_default(
        &mut self,
        part: &Member,
        special: Special,
        span: Span,
    ) -> Result<Option<Expr>> {
        let Some(initializer) = part.initializer() else {
            return self.default_value(&part.ty, special, span);
        };
        let scope = self.classes[part.class].scope;
        self.in_scope(scope, |checker| {
            checker.deeper(8, span, |it| it.initializer(initializer, &part.ty, span))
        })
        .map(Some)
    }

    /// A place as `std::move` gives it.
    pub(super) fn expiring(&mut self, place: Expr) -> Expr {
        let (ty, span) = (place.ty.clone().reference_to(true), place.span);
        build::deref(build::retype(self.address_of(place), ty), span)
    }
}
