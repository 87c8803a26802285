//! Declarations, and of those the local variables and type names.

use std::rc::Rc;

use super::special::Special;
use super::{Checker, Symbol, build, operator};
use crate::ast::{
    BaseType, BinaryOp, Declaration, Derived, Ident, InitDeclarator, Initializer, Keywords,
};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::*;
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// A variable whose type is settled.
pub struct Variable<'v> {
    pub name: &'v Ident,
    pub ty: Type,
    pub keywords: Keywords,
    pub initializer: Option<&'v Initializer>,
    /// Its value, if that had to be checked for the type.
    pub value: Option<Expr>,
}

impl Checker<'_> {
    /// Declares everything in a declaration, and adds what it does at run time to `output`.
    pub(super) fn declaration(
        &mut self,
        declaration: &Rc<Declaration>,
        output: &mut Vec<Stmt>,
    ) -> Result<()> {
        let first = declaration.declarators.first().map(|it| &it.declarator);
        if let (Some(_), Some([outer @ .., class])) =
            (&declaration.class_template, first.map(|it| &it.qualifiers[..]))
        {
            let owner = self.owner(false, outer)?;
            let Symbol::Template(template) = self.lookup(owner, &class.name)? else {
                return Err(Error::unsupported(
                    class.name.span,
                    "a member of a nested class, outside its template, is",
                ));
            };
            template.outside.borrow_mut().insert(0, declaration.clone());
            return Ok(());
        }
        let is_function = first.is_some_and(|it| it.function().is_some())
            && !declaration.specifiers.keywords.is_typedef;
        match declaration.template {
            Some(_) if !is_function => self.declare_template(declaration),
            _ => self.declarators(declaration, output),
        }
    }

    pub(super) fn declarators(
        &mut self,
        declaration: &Rc<Declaration>,
        output: &mut Vec<Stmt>,
    ) -> Result<()> {
        let keywords = declaration.specifiers.keywords;
        let only_functions =
            matches!(&declaration.declarators[..], [only] if only.declarator.function().is_some());
        let (base, mut outcome) = match only_functions && !keywords.is_typedef {
            true => (Some(Type::VOID), Ok(())),
            false => self
                .declared_base(declaration)
                .map_or_else(|error| (None, Err(error)), |base| (Some(base), Ok(()))),
        };
        let mut locals = Vec::new();
        for (index, declarator) in declaration.declarators.iter().enumerate() {
            let Some(name) = &declarator.declarator.name else { continue };
            let result = match &base {
                None => Err(Error::ALREADY_REPORTED),
                Some(base) if keywords.is_typedef => {
                    self.alias(name, base, &declarator.declarator.derived)
                }
                Some(_) if declarator.declarator.function().is_some() => {
                    self.declare_function(declaration, index, name)
                }
                Some(base) => {
                    let (result, cause) = self.watching_for_run_time(|checker| {
                        checker.variable(declaration, declarator, name, base, &mut locals, output)
                    });
                    result.map(|()| self.note_variable(declaration, declarator, cause))
                }
            };
            for name in declarator.declarator.parts.iter().chain([name]).filter(|_| result.is_err())
            {
                self.innermost().symbols.entry(name.name.clone()).or_insert(Symbol::Broken);
            }
            outcome = outcome.and(result);
        }
        if !locals.is_empty() {
            output.push(Stmt { kind: StmtKind::Declare(locals), span: declaration.span });
        }
        outcome
    }

    fn alias(&mut self, name: &Ident, base: &Type, derived: &[Derived]) -> Result<()> {
        let ty = self.derive(base.clone(), derived, name.span)?;
        if let TypeKind::Record(record) = &ty.kind
            && (record.name.ends_with("struct")
                || name.span.is_builtin() && matches!(&*name.name, "FILE"))
        {
            record.alias.get_or_init(|| name.name.clone());
        }
        self.note_type_name(name, &ty);
        self.declare(name, Symbol::Type(ty))
    }

    pub(super) fn new_local(&mut self, name: Name, ty: Type, span: Span) -> Expr {
        self.body.locals.push(Local::new(name, ty.clone(), span));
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
        let (specifiers, derived) = (&declaration.specifiers, &declarator.declarator.derived[..]);
        let (keywords, initializer) = (specifiers.keywords, declarator.initializer.as_ref());
        let mut space = self.space(keywords, name)?;
        if self.at_file_level() {
            (self.body.locals, self.body.is_either) = (Vec::new(), space != Some(Space::Host));
        }
        if space.is_none()
            && let Some((ty, bytes)) = self.variable_length_array(base, derived, name)?
        {
            if initializer.is_some() {
                bail!(
                    name.span,
                    "an array whose length is not constant cannot have initial values"
                );
            }
            return self
                .declare_local(name, ty)
                .map(|(id, _)| locals.push((id, Init::Bytes(bytes))));
        }
        let (mut ty, mut value) = (None, None);
        if let BaseType::Auto = specifiers.base {
            let given = self.auto_value(initializer, derived, name)?;
            let copies_array = !declarator.declarator.parts.is_empty()
                && derived.is_empty()
                && matches!(given.ty.kind, TypeKind::Array(..));
            (ty, value) = if copies_array {
                (Some(given.ty.clone()), Some(self.copy_array(given)?))
            } else {
                let deduced = self.deduce_auto(specifiers, derived, &given)?;
                (Some(deduced.clone()), Some(self.convert(given, &deduced)?))
            };
        }
        let mut ty = ty
            .map_or_else(|| self.derive(base.clone(), derived, name.span), Ok)?
            .qualified(keywords.is_constexpr, false);
        if let Some(coordinate) = declarator.intrinsic.as_ref().and_then(|it| it.parse().ok()) {
            let axis = |axis| {
                (
                    4 * axis as u64,
                    Expr::new(ExprKind::Coordinate(coordinate, axis), Scalar::UInt, name.span),
                )
            };
            return self.declare(
                name,
                Symbol::Value(Expr::new(
                    ExprKind::Aggregate((0..3).map(axis).collect()),
                    ty,
                    name.span,
                )),
            );
        }
        if let (TypeKind::Array(_, None), Some(initializer)) = (&ty.kind, initializer) {
            ty.kind = value.insert(self.initializer(initializer, &ty, name.span)?).ty.kind.clone();
        }
        self.complete(&ty, name.span)?;
        self.refuse_abstract(&ty, name.span)?;
        if ty.size().is_none_or(|size| size == 0) && space != Some(Space::DynamicShared) {
            bail!(name.span, "the size of `{}` is unknown", ty.declare(&name.name));
        }
        // Constant expressions can read a `constexpr` object only if it is not in a frame.
        space = space.or((keywords.is_constexpr && ty.scalar().is_none()).then_some(Space::Host));
        let variable = Variable { name, ty, keywords, initializer, value };
        match space {
            Some(space) => {
                let owner = self.owner(false, &declarator.declarator.qualifiers)?;
                self.in_scope(owner.unwrap_or(self.scope), |it| {
                    it.static_variable(variable, space, output)
                })
            }
            None => {
                let (id, init) = self.local(variable, &declarator.declarator.parts)?;
                self.body.locals[id].is_restrict = declarator.declarator.is_restrict;
                locals.push((id, init));
                Ok(())
            }
        }
    }

    fn auto_value(
        &mut self,
        initializer: Option<&Initializer>,
        derived: &[Derived],
        name: &Ident,
    ) -> Result<Expr> {
        use crate::ast::ExprKind::List;
        match initializer {
            Some(Initializer::Value(value))
                if let (List(all), []) = (&value.kind, derived)
                    && let [(None, only)] = &all[..] =>
            {
                self.operand(only)
            }
            Some(Initializer::Value(value)) => self.operand(value),
            Some(Initializer::Arguments(all)) if let [only] = &all[..] => self.operand(only),
            _ => bail!(name.span, "`auto` needs an initial value after `=`"),
        }
    }

    fn declare_local(&mut self, name: &Ident, ty: Type) -> Result<(LocalId, Expr)> {
        let shown = if name.name.starts_with('(') { "".into() } else { name.name.clone() };
        let place = self.new_local(shown, ty, name.span);
        self.declare(
            name,
            Symbol::Local { body: self.body.id, place: place.clone(), constant: None },
        )?;
        Ok((self.body.locals.len() - 1, place))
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
        let length = self.folded(length);
        if length.constant().is_some() || !length.ty.is_integer() || self.on_device() {
            return Ok(None);
        }
        let element = self.derive(base.clone(), element, name.span)?;
        if self.needs(&element, Special::Default) || self.needs(&element, Special::Destroy) {
            return Err(Error::unsupported(
                name.span,
                "an array of objects whose length is not constant is",
            ));
        }
        let size = build::constant(element.size().unwrap_or(0), Scalar::Long, name.span);
        let bytes = operator::binary(BinaryOp::Mul, length, size, name.span)?;
        Ok(Some((TypeKind::Array(Rc::new(element), None).into(), self.full(bytes))))
    }

    /// What a variable starts as, worked out now if it can never change.
    pub(super) fn first_value(&mut self, variable: &mut Variable) -> Result<Option<Expr>> {
        let value = match (variable.value.take(), variable.initializer) {
            (Some(value), _) => Some(value),
            (None, Some(initializer)) => {
                Some(self.initializer(initializer, &variable.ty, variable.name.span)?)
            }
            (None, None) => {
                self.default_value(&variable.ty, Special::Default, variable.name.span)?
            }
        };
        let is_fixed =
            variable.keywords.is_constexpr || variable.ty.is_const && variable.ty.is_integer();
        Ok(value.map(|value| if is_fixed { self.folded(value) } else { value }))
    }

    pub(super) fn local(
        &mut self,
        mut variable: Variable,
        parts: &[Ident],
    ) -> Result<(LocalId, Init)> {
        let (name, ty) = (variable.name, variable.ty.clone());
        if self.is_result(name, &ty) {
            return self.result_as_variable(variable);
        }
        let (id, place) = self.declare_local(name, ty.clone())?;
        let init = match self.first_value(&mut variable)? {
            None => Init::None,
            Some(value) if self.construction_site(&value).is_some() || self.is_pinned(&ty) => {
                let call = self.emplace(place.clone(), value);
                Init::InPlace(self.full(call))
            }
            Some(value) => {
                let constant = known_value(&ty, &value);
                let symbol = Symbol::Local { body: self.body.id, place: place.clone(), constant };
                self.body.locals[id].constant = constant;
                self.innermost().symbols.insert(name.name.clone(), symbol);
                Init::Value(self.full_initial_value(&ty, value))
            }
        };
        self.own(place.clone())?;
        self.declare_parts(place, parts).map(|()| (id, init))
    }

    /// Declares the variable that a function returns, at the address that its caller has given.
    fn result_as_variable(&mut self, mut variable: Variable) -> Result<(LocalId, Init)> {
        let name = variable.name;
        let place = Expr { ty: variable.ty.clone(), ..self.result_place(&variable.ty, name.span) };
        self.declare(
            name,
            Symbol::Local { body: self.body.id, place: place.clone(), constant: None },
        )?;
        let id = self.body.locals.len();
        self.new_local("".into(), Scalar::Bool.into(), name.span);
        let init = match self.first_value(&mut variable)? {
            Some(value) => {
                let call = self.emplace(place.clone(), value);
                Init::InPlace(self.full(call))
            }
            None => Init::None,
        };
        self.body.result_site.named = Some(id);
        self.own_as(Some(id), place).map(|()| (id, init))
    }

    /// The names in `auto [a, b] = whole`.
    fn declare_parts(&mut self, whole: Expr, names: &[Ident]) -> Result<()> {
        let span = whole.span;
        let whole = if whole.ty.referent().is_some() { build::deref(whole, span) } else { whole };
        let fields = whole.ty.layout().map(|layout| layout.fields.clone()).unwrap_or_default();
        let is_wrapper = self.template_of(&whole.ty).is_some_and(|it| &*it.0.name.name == "array");
        let parts: Vec<_> =
            match &fields.first().filter(|_| is_wrapper).map_or(&whole.ty, |it| &it.ty).kind {
                TypeKind::Array(element, Some(length)) if *length == names.len() as u64 => (0
                    ..*length)
                    .map(|index| ((**element).clone(), index * element.size().unwrap_or(0)))
                    .collect(),
                _ => fields.into_iter().map(|field| (field.ty, field.offset)).collect(),
            };
        if !names.is_empty() && names.len() != parts.len() {
            bail!(span, "`{}` does not have {} members", whole.ty, names.len());
        }
        for (name, (ty, offset)) in names.iter().zip(parts) {
            let ty = ty.qualified(whole.ty.is_const, false);
            let place = Expr::new(ExprKind::Field(whole.clone().into(), offset), ty, name.span);
            self.declare(name, Symbol::Local { body: self.body.id, place, constant: None })?;
        }
        Ok(())
    }
}

pub fn known_value(ty: &Type, value: &Expr) -> Option<u64> {
    value.constant().filter(|_| ty.is_const && !ty.is_volatile && ty.referent().is_none())
}
