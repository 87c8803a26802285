//! Constructing, copying, assigning and destroying objects.

use std::rc::Rc;

use super::class::ClassPart;
use super::overload::{CallSite, Candidate};
use super::{Callable, Checker, build};
use crate::ast::{CONSTRUCTOR, DESTRUCTOR};
use crate::diagnostic::{Result, bail};
use crate::ids::ClassId;
use crate::ir::Expr;
use crate::source::Span;
use crate::types::{Scalar, Type};

/// A job that a class does with a special member function, whether it has written that or not.
#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum SpecialMember {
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

impl SpecialMember {
    /// Whether this makes an object out of nothing.
    pub fn is_default_construction(self) -> bool {
        matches!(self, Self::Default | Self::Zero)
    }

    pub fn is_assignment(self) -> bool {
        matches!(self, Self::Assign | Self::MoveAssign)
    }

    /// Whether this takes its value from another object of the class.
    pub fn has_source(self) -> bool {
        !self.is_default_construction() && self != Self::Destroy
    }
}

/// Whether a value may be moved from.
fn is_movable(source: &Expr) -> bool {
    !source.is_lvalue() && !source.ty.is_const
}

impl Checker<'_> {
    /// Whether `special` takes more for a type than copying bytes or doing nothing.
    pub(super) fn needs(&self, ty: &Type, special: SpecialMember) -> bool {
        let class = ty.innermost_element().class();
        class.is_some_and(|class| self.classes[class].needs.contains_key(&special))
    }

    /// The methods that a class has written for `special`, in place of the implicit one.
    pub(super) fn written_for(&self, class: ClassId, special: SpecialMember) -> Vec<Rc<Callable>> {
        let name = match special {
            SpecialMember::Default
            | SpecialMember::Zero
            | SpecialMember::Copy
            | SpecialMember::Move => CONSTRUCTOR,
            SpecialMember::Assign | SpecialMember::MoveAssign => "operator=",
            SpecialMember::Destroy => DESTRUCTOR,
        };
        let mut methods = self.own_methods(class, name);
        if special.has_source() {
            methods.retain(|method| {
                method.first_operand_type().is_some_and(|ty| ty.class() == Some(class))
                    && method.parameters()[1..].iter().all(|parameter| parameter.default.is_some())
            });
        }
        methods
    }

    /// Works out what [`Self::needs`] says of a class, once its members are known.
    pub(super) fn find_needs(&mut self, class: ClassId, is_union: bool) {
        for &special in <SpecialMember as strum::VariantArray>::VARIANTS {
            let written = self.written_for(class, special);
            let is_written = if special.is_default_construction() {
                let is_trivial =
                    |method: &Rc<Callable>| method.is_defaulted() && method.parameters().is_empty();
                !written.is_empty() && !written.iter().any(is_trivial)
            } else {
                written.iter().any(|method| !method.is_defaulted())
            };
            let part_needs = |part: &Rc<ClassPart>| {
                let has_default = special.is_default_construction() && part.default.is_some();
                has_default || !is_union && self.needs(&part.ty, special)
            };
            if is_written || self.classes[class].parts.iter().any(part_needs) {
                self.classes[class].needs.insert(special, None);
            }
        }
    }

    /// The value of `T x;` or of `T()`. Gives `None` if that is nothing but unwritten memory.
    pub(super) fn default_value(
        &mut self,
        ty: &Type,
        special: SpecialMember,
        span: Span,
    ) -> Result<Option<Expr>> {
        if ty.referent().is_some() {
            bail!(span, "a reference must refer to something");
        }
        let zeroes = special == SpecialMember::Zero;
        if !self.needs(ty, special) {
            return Ok(zeroes.then(|| build::zero(ty, span)));
        }

        let value = match ty.class() {
            Some(class) => self.construct_class(class, Vec::new(), Some(special), true, span)?,
            None => {
                let helper = if zeroes { "__zero_each" } else { "__make_each" };
                self.make_each(ty, helper, None, span)?
            }
        };
        Ok(Some(value))
    }

    /// `T(arguments)`.
    pub(super) fn construct(
        &mut self,
        ty: &Type,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        self.complete(ty, span)?;
        if ty.size().is_none() && !ty.is_void() {
            bail!(span, "the size of `{ty}` is unknown");
        }
        match (ty.class(), &arguments[..]) {
            (_, []) => Ok(self
                .default_value(ty, SpecialMember::Zero, span)?
                .unwrap_or(build::nothing(span))),
            (Some(class), [only]) if let Some(special) = self.as_copy(only, class) => {
                // A value without an address already is a new object, and needs no copy.
                if only.ty.class() == Some(class) && !only.has_address() {
                    return Ok(arguments.remove(0));
                }
                self.construct_class(class, arguments, Some(special), true, span)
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

    /// Whether `source` would be copied or moved into a `class`, if it is of that class or an heir.
    fn as_copy(&self, source: &Expr, class: ClassId) -> Option<SpecialMember> {
        self.base_offset(source.ty.class()?, class)?;
        Some(if is_movable(source) { SpecialMember::Move } else { SpecialMember::Copy })
    }

    fn constructors(&self, class: ClassId, allows_explicit: bool) -> Vec<Rc<Callable>> {
        let mut constructors = self.own_methods(class, CONSTRUCTOR);
        constructors.retain(|constructor| allows_explicit || !constructor.keywords().is_explicit);
        constructors
    }

    /// Whether a constructor that is not `explicit` takes these arguments.
    pub(super) fn can_construct(&mut self, ty: &Type, arguments: Vec<Expr>, span: Span) -> bool {
        if self.complete(ty, span).is_err() {
            return false;
        }
        let Some(class) = ty.class() else { return false };
        let call = CallSite::new(CONSTRUCTOR, arguments, span);
        !self.viable_candidates(&self.constructors(class, false), &call).is_empty()
    }

    /// Makes an object of a class. `special` is what the class does for these arguments if it has
    /// not written that itself.
    fn construct_class(
        &mut self,
        class: ClassId,
        arguments: Vec<Expr>,
        special: Option<SpecialMember>,
        is_direct: bool,
        span: Span,
    ) -> Result<Expr> {
        let mut call = CallSite::new(CONSTRUCTOR, arguments, span);
        if special.is_none_or(|special| !self.written_for(class, special).is_empty()) {
            let chosen = self.choose_constructor(class, &call, is_direct)?;
            if !chosen.callable.is_defaulted() {
                return self.invoke(chosen, call);
            }
            let addresses = self.convert_arguments(&chosen, call.arguments, span)?;
            call.arguments =
                addresses.into_iter().map(|address| build::deref(address, span)).collect();
        }

        let source = call.arguments.pop().map(|source| self.as_base(source, class));
        self.construct_implicitly(class, special.unwrap_or(SpecialMember::Copy), source, span)
    }

    fn choose_constructor(
        &mut self,
        class: ClassId,
        call: &CallSite,
        is_direct: bool,
    ) -> Result<Candidate> {
        let constructors = self.constructors(class, is_direct);
        if constructors.is_empty() {
            let ty = &self.classes[class].ty;
            bail!(call.span, "`{ty}` has no constructor"; "give its members in braces: `{{…}}`");
        }
        if is_direct {
            self.resolve_overload(&constructors, call)
        } else {
            self.converting(|checker| checker.resolve_overload(&constructors, call))
        }
    }

    /// Makes an object as a constructor that is not written, or is `= default`, does.
    fn construct_implicitly(
        &mut self,
        class: ClassId,
        special: SpecialMember,
        source: Option<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let ty = self.classes[class].ty.clone();
        if !self.needs(&ty, special) {
            return Ok(match source {
                // Whatever takes the value must destroy it, and so must not take it for the
                // original.
                Some(source) if self.needs(&ty, SpecialMember::Destroy) => build::copied(source),
                Some(source) => source,
                None => build::zero(&ty, span),
            });
        }

        let function = self.implicit_function(class, special, span)?;
        let source = source.map(|source| self.address_of(source));
        Ok(self.constructed(&ty, function, source.into_iter().collect(), span))
    }

    /// A copy of an array.
    pub(super) fn copy_array(&mut self, source: Expr) -> Result<Expr> {
        let ty = source.ty.without(true, false);
        let span = source.span;
        if self.needs(&ty, SpecialMember::Copy) {
            self.make_each(&ty, "__copy_each", Some(source), span)
        } else {
            Ok(build::copied(source))
        }
    }

    /// A new array, whose elements the built-in function `helper` makes.
    fn make_each(
        &mut self,
        ty: &Type,
        helper: &str,
        source: Option<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let temporary = self.new_temporary(ty.without(true, false), span);
        let fill = self.call_on_elements(helper, temporary.clone(), source)?;
        Ok(build::sequence(fill, temporary))
    }

    /// Calls a built-in function that does something to every element of an array.
    fn call_on_elements(
        &mut self,
        helper: &str,
        array: Expr,
        source: Option<Expr>,
    ) -> Result<Expr> {
        let element = array.ty.innermost_element().unqualified();
        let span = array.span;
        let count = array.ty.size().unwrap_or(0) / element.size().unwrap_or(1);

        let mut start_of =
            |array| Expr { ty: element.clone().pointer_to(), ..self.address_of(array) };
        let mut arguments = vec![start_of(array), build::constant(count, Scalar::ULong, span)];
        arguments.extend(source.map(start_of));
        self.call_builtin(helper, arguments, span)
    }

    /// `place = source` for a class or an array of them.
    pub(super) fn assign_object(&mut self, place: Expr, source: Expr, span: Span) -> Result<Expr> {
        let Some(class) = place.ty.class() else {
            return self.call_on_elements("__assign_each", place, Some(source));
        };
        let is_copy = self.as_copy(&source, class).is_some();
        let mut call = CallSite::method(place, "operator=", vec![source], span);
        if !is_copy || !self.written_for(class, SpecialMember::Assign).is_empty() {
            let viable = self.viable_candidates(&self.own_methods(class, "operator="), &call);
            if !viable.is_empty() {
                let chosen = self.best_candidate(viable, &call)?;
                if !chosen.callable.is_defaulted() {
                    return self.invoke(chosen, call);
                }
            }
        }

        let source = call.arguments.remove(0);
        let place = self.assignable(call.object.unwrap_or(build::nothing(span)))?;
        let source = if is_copy {
            self.as_base(source, class)
        } else {
            self.convert(source, &place.ty.unqualified())?
        };
        self.assign_implicitly(class, place, source, span)
    }

    /// Assigns as an `operator=` that is not written, or is `= default`, does.
    fn assign_implicitly(
        &mut self,
        class: ClassId,
        place: Expr,
        mut source: Expr,
        span: Span,
    ) -> Result<Expr> {
        let special =
            if is_movable(&source) { SpecialMember::MoveAssign } else { SpecialMember::Assign };
        if !self.needs(&place.ty, special) {
            if self.needs(&place.ty, SpecialMember::Destroy) {
                source = build::deref(self.address_of(source), span);
            }
            return Ok(build::assign(place, source, span));
        }

        let function = self.implicit_function(class, special, span)?;
        let result = place.ty.clone().pointer_to();
        let arguments = vec![self.address_of(place), self.address_of(source)];
        Ok(build::deref(build::call(function, arguments, result, span), span))
    }

    /// The call that destroys an object, if it needs one.
    pub(super) fn destroy(&mut self, place: Expr) -> Result<Option<Expr>> {
        let span = place.span;
        let place = Expr { ty: place.ty.without(true, true), ..place };
        if !self.needs(&place.ty, SpecialMember::Destroy) {
            return Ok(None);
        }
        let Some(class) = place.ty.class() else {
            return self.call_on_elements("__destroy_each", place, None).map(Some);
        };

        let written = self.written_for(class, SpecialMember::Destroy);
        if written.iter().any(|destructor| !destructor.is_defaulted()) {
            let call = CallSite::method(place, DESTRUCTOR, Vec::new(), span);
            return self.call_overloaded(&written, call).map(Some);
        }

        let function = self.implicit_function(class, SpecialMember::Destroy, span)?;
        let this = self.address_of(place);
        Ok(Some(build::call(function, vec![this], Type::VOID, span)))
    }

    /// A place as `std::move` gives it.
    pub(super) fn expiring(&mut self, place: Expr) -> Expr {
        let ty = place.ty.clone().reference_to(true);
        let span = place.span;
        build::deref(build::retype(self.address_of(place), ty), span)
    }
}
