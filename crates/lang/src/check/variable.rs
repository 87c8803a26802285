//! Declarations, and of those the local variables and type names.

use std::rc::Rc;

use super::class::UNNAMED_CLASS;
use super::special::SpecialMember;
use super::{Checker, Symbol, build, operator};
use crate::ast::{
    self, BaseType, BinaryOp, Declaration, Ident, InitDeclarator, Initializer, Keywords,
    Specifiers, TypeDerivation,
};
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::Coordinate;
use crate::ir::*;
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// A variable whose type is settled.
pub struct DeclaredVariable<'v> {
    pub name: &'v Ident,
    pub ty: Type,
    pub keywords: Keywords,
    pub initializer: Option<&'v Initializer>,
    /// The initial value, if that had to be checked to find the type.
    pub value: Option<Expr>,
}

/// Where a declaration puts what it does at run time.
struct DeclarationOutput<'o> {
    /// The locals, which become one statement at the end of the declaration.
    locals: Vec<(LocalId, Init)>,
    statements: &'o mut Vec<Stmt>,
}

impl Checker<'_> {
    /// Declares everything in a declaration, and adds what it does at run time to `output`.
    pub(super) fn declaration(
        &mut self,
        declaration: &Rc<Declaration>,
        output: &mut Vec<Stmt>,
    ) -> Result<()> {
        let first = declaration.declarators.first().map(|init| &init.declarator);
        // A member that is defined outside its class template waits for an instance to need it.
        if declaration.class_template.is_some()
            && let Some(first) = first
            && let [outer @ .., class] = &first.qualifiers[..]
        {
            let owner = self.owner(false, outer)?;
            let Symbol::Template(template) = self.lookup(owner, &class.name)? else {
                let what = "a member of a nested class, outside its template, is";
                return Err(Error::unsupported(class.name.span, what));
            };
            template.outside.borrow_mut().insert(0, declaration.clone());
            return Ok(());
        }

        let is_function = first.is_some_and(|first| first.function().is_some())
            && !declaration.specifiers.keywords.is_typedef;
        match declaration.template {
            Some(_) if !is_function => self.declare_template(declaration),
            _ => self.declarators(declaration, output),
        }
    }

    /// Declares each name in a declaration, even after one has failed, and gives the first error.
    pub(super) fn declarators(
        &mut self,
        declaration: &Rc<Declaration>,
        statements: &mut Vec<Stmt>,
    ) -> Result<()> {
        let is_one_function = match &declaration.declarators[..] {
            [only] => {
                only.declarator.function().is_some() && !declaration.specifiers.keywords.is_typedef
            }
            _ => false,
        };
        // A function works out its result itself, where its template parameters can be seen.
        let base = if is_one_function { Ok(Type::VOID) } else { self.declared_base(declaration) };

        let mut outcome = Ok(());
        let mut output = DeclarationOutput { locals: Vec::new(), statements };
        for (index, init) in declaration.declarators.iter().enumerate() {
            let Some(name) = &init.declarator.name else { continue };
            let result = match &base {
                Ok(base) => self.declarator(declaration, index, name, base, &mut output),
                Err(_) => Err(Error::ALREADY_REPORTED),
            };
            if result.is_err() {
                for name in init.declarator.parts.iter().chain([name]) {
                    self.innermost().symbols.entry(name.name.clone()).or_insert(Symbol::Broken);
                }
            }
            outcome = outcome.and(result);
        }

        if !output.locals.is_empty() {
            let kind = StmtKind::Declare(output.locals);
            output.statements.push(Stmt { kind, span: declaration.span });
        }
        base.and(outcome)
    }

    /// Declares the type, the function or the variable of declarator number `index`.
    fn declarator(
        &mut self,
        declaration: &Rc<Declaration>,
        index: usize,
        name: &Ident,
        base: &Type,
        output: &mut DeclarationOutput,
    ) -> Result<()> {
        let init = &declaration.declarators[index];
        if declaration.specifiers.keywords.is_typedef {
            return self.alias(name, base, &init.declarator.derived);
        }
        if self.declare_repeated(declaration, init, name, base)? {
            return Ok(());
        }
        if init.declarator.function().is_some() {
            return self.declare_function(declaration, index, name);
        }

        let (declared, cause) = self.watching_for_run_time(|checker| {
            checker.variable(&declaration.specifiers, init, name, base, output)
        });
        declared?;
        self.note_variable(declaration, init, cause);
        Ok(())
    }

    /// Declares the name of a `typedef` or a `using`.
    fn alias(&mut self, name: &Ident, base: &Type, derived: &[TypeDerivation]) -> Result<()> {
        let ty = self.derive(base.clone(), derived, name.span)?;
        // Messages call a struct by its first alias if it has no name of its own, or is `FILE`.
        let is_file = name.span.is_builtin() && &*name.name == "FILE";
        if let TypeKind::Record(record) = &ty.kind
            && (record.name.rsplit("::").next() == Some(UNNAMED_CLASS) || is_file)
        {
            record.alias.get_or_init(|| name.name.clone());
        }
        self.note_type_name(name, &ty);
        self.declare(name, Symbol::Type(ty))
    }

    pub(super) fn new_local(&mut self, name: Name, ty: Type, span: Span) -> Expr {
        let id = self.body.locals.push_and_get_key(Local::new(name, ty.clone(), span));
        Expr::new(ExprKind::Local(id), ty, span)
    }

    /// Adds a local that has no name.
    pub(super) fn new_temporary(&mut self, ty: Type, span: Span) -> Expr {
        self.new_local(Name::default(), ty, span)
    }

    /// The symbol for a place of the current body, whose value is not known.
    pub(super) fn local_symbol(&self, place: Expr) -> Symbol {
        Symbol::Local { body: self.body.id, place, constant: None }
    }

    fn variable(
        &mut self,
        specifiers: &Specifiers,
        init: &InitDeclarator,
        name: &Ident,
        base: &Type,
        output: &mut DeclarationOutput,
    ) -> Result<()> {
        let declarator = &init.declarator;
        let mut space = self.space(specifiers.keywords, name)?;
        if self.at_file_level() {
            self.body.locals.clear();
            self.body.is_either = space != Some(GlobalSpace::Host);
        }

        if space.is_none()
            && let Some((ty, bytes)) =
                self.variable_length_array(base, &declarator.derived, name)?
        {
            if init.initializer.is_some() {
                bail!(
                    name.span,
                    "an array whose length is not constant cannot have initial values"
                );
            }
            let (id, _) = self.declare_local(name, ty)?;
            output.locals.push((id, Init::Bytes(bytes)));
            return Ok(());
        }

        let mut variable = self.typed_variable(specifiers, init, name, base)?;
        if let Some(coordinate) = init.intrinsic.as_ref().and_then(|text| text.parse().ok()) {
            return self.declare_coordinate(name, coordinate, variable.ty);
        }
        self.settle_size(&mut variable, space)?;

        // Constant expressions can read a `constexpr` object only if it is not in a frame.
        if space.is_none() && variable.keywords.is_constexpr && variable.ty.scalar().is_none() {
            space = Some(GlobalSpace::Host);
        }
        match space {
            Some(space) => {
                let owner = self.owner(false, &declarator.qualifiers)?;
                self.in_scope(owner.unwrap_or(self.scope), |checker| {
                    checker.static_variable(variable, space, output.statements)
                })
            }
            None => {
                let (id, first_value) = self.local(variable, &declarator.parts)?;
                self.body.locals[id].is_restrict = declarator.is_restrict;
                output.locals.push((id, first_value));
                Ok(())
            }
        }
    }

    /// Works out a variable's type, from its initial value if it is declared with `auto`.
    fn typed_variable<'v>(
        &mut self,
        specifiers: &Specifiers,
        init: &'v InitDeclarator,
        name: &'v Ident,
        base: &Type,
    ) -> Result<DeclaredVariable<'v>> {
        let derived = &init.declarator.derived[..];
        let initializer = init.initializer.as_ref();
        let (ty, value) = if let BaseType::Auto = specifiers.base {
            let given = self.auto_value(initializer, derived, name)?;
            // `auto [a, b] = array` copies the array, where a plain `auto` would point to it.
            let copies_array = !init.declarator.parts.is_empty()
                && derived.is_empty()
                && matches!(given.ty.kind, TypeKind::Array(..));
            if copies_array {
                (given.ty.clone(), Some(self.copy_array(given)?))
            } else {
                let deduced = self.deduce_auto(specifiers, derived, &given)?;
                let value = self.convert(given, &deduced)?;
                (deduced, Some(value))
            }
        } else {
            (self.derive(base.clone(), derived, name.span)?, None)
        };

        let keywords = specifiers.keywords;
        let ty = ty.qualified(keywords.is_constexpr, false);
        Ok(DeclaredVariable { name, ty, keywords, initializer, value })
    }

    /// Gives an array its length from its initial value, and refuses a type that has no objects.
    fn settle_size(
        &mut self,
        variable: &mut DeclaredVariable,
        space: Option<GlobalSpace>,
    ) -> Result<()> {
        let name = variable.name;
        if let TypeKind::Array(_, None) = variable.ty.kind
            && let Some(initializer) = variable.initializer
        {
            let value = self.initializer(initializer, &variable.ty, name.span)?;
            variable.ty.kind = value.ty.kind.clone();
            variable.value = Some(value);
        }

        let ty = &variable.ty;
        self.complete(ty, name.span)?;
        self.refuse_abstract(ty, name.span)?;
        if ty.size().is_none_or(|size| size == 0) && space != Some(GlobalSpace::DynamicShared) {
            bail!(name.span, "the size of `{}` is unknown", ty.declare(&name.name));
        }
        Ok(())
    }

    /// Declares `threadIdx` or one of its like, as a value with a member for each axis.
    fn declare_coordinate(&mut self, name: &Ident, coordinate: Coordinate, ty: Type) -> Result<()> {
        let member = |axis: u8| {
            let offset = u64::from(axis) * Scalar::UInt.size();
            (offset, Expr::new(ExprKind::Coordinate(coordinate, axis), Scalar::UInt, name.span))
        };
        let axes = ExprKind::Aggregate((0..3).map(member).collect());
        self.declare(name, Symbol::Value(Expr::new(axes, ty, name.span)))
    }

    /// The value from which an `auto` variable gets its type.
    fn auto_value(
        &mut self,
        initializer: Option<&Initializer>,
        derived: &[TypeDerivation],
        name: &Ident,
    ) -> Result<Expr> {
        match initializer {
            Some(Initializer::Value(value))
                if derived.is_empty()
                    && let ast::ExprKind::List(elements) = &value.kind
                    && let [(None, only)] = &elements[..] =>
            {
                self.operand(only)
            }
            Some(Initializer::Value(value)) => self.operand(value),
            Some(Initializer::Arguments(arguments)) if let [only] = &arguments[..] => {
                self.operand(only)
            }
            _ => bail!(name.span, "`auto` needs an initial value after `=`"),
        }
    }

    fn declare_local(&mut self, name: &Ident, ty: Type) -> Result<(LocalId, Expr)> {
        // A name that the parser has made up starts with a bracket, and is not shown.
        let shown = if name.name.starts_with('(') { "".into() } else { name.name.clone() };
        let id = self.body.locals.next_key();
        let place = self.new_local(shown, ty, name.span);
        self.declare(name, self.local_symbol(place.clone()))?;
        Ok((id, place))
    }

    /// The type and size in bytes of `int a[n]`, which only host code may have.
    fn variable_length_array(
        &mut self,
        base: &Type,
        derived: &[TypeDerivation],
        name: &Ident,
    ) -> Result<Option<(Type, Expr)>> {
        let [element @ .., TypeDerivation::Array(Some(length))] = derived else { return Ok(None) };
        let length = self.value(length)?;
        let length = self.folded(length);
        if length.constant().is_some() || !length.ty.is_integer() || self.on_device() {
            return Ok(None);
        }

        let element = self.derive(base.clone(), element, name.span)?;
        if self.needs(&element, SpecialMember::Default)
            || self.needs(&element, SpecialMember::Destroy)
        {
            let what = "an array of objects whose length is not constant is";
            return Err(Error::unsupported(name.span, what));
        }
        let size = build::constant(element.size().unwrap_or(0), Scalar::Long, name.span);
        let bytes = operator::binary(BinaryOp::Mul, length, size, name.span)?;
        Ok(Some((TypeKind::Array(Rc::new(element), None).into(), self.end_full_expression(bytes))))
    }

    /// What a variable starts as, worked out now if it can never change.
    pub(super) fn first_value(&mut self, variable: &mut DeclaredVariable) -> Result<Option<Expr>> {
        let value = match (variable.value.take(), variable.initializer) {
            (Some(value), _) => Some(value),
            (None, Some(initializer)) => {
                Some(self.initializer(initializer, &variable.ty, variable.name.span)?)
            }
            (None, None) => {
                self.default_value(&variable.ty, SpecialMember::Default, variable.name.span)?
            }
        };
        let is_fixed =
            variable.keywords.is_constexpr || variable.ty.is_const && variable.ty.is_integer();
        Ok(value.map(|value| if is_fixed { self.folded(value) } else { value }))
    }

    /// Declares a local variable. `parts` are the names in `auto [a, b]`.
    pub(super) fn local(
        &mut self,
        mut variable: DeclaredVariable,
        parts: &[Ident],
    ) -> Result<(LocalId, Init)> {
        let name = variable.name;
        let ty = variable.ty.clone();
        if self.is_result(name, &ty) {
            return self.result_as_variable(variable);
        }

        let (id, place) = self.declare_local(name, ty.clone())?;
        let init = match self.first_value(&mut variable)? {
            None => Init::None,
            Some(value) if self.construction_site(&value).is_some() || self.is_pinned(&ty) => {
                let call = self.emplace(place.clone(), value);
                Init::InPlace(self.end_full_expression(call))
            }
            Some(value) => {
                let constant = known_value(&ty, &value);
                let symbol = Symbol::Local { body: self.body.id, place: place.clone(), constant };
                self.body.locals[id].constant = constant;
                self.innermost().symbols.insert(name.name.clone(), symbol);
                Init::Value(self.end_initial_value(&ty, value))
            }
        };

        self.destroy_at_scope_end(place.clone())?;
        self.declare_parts(place, parts)?;
        Ok((id, init))
    }

    /// Declares the variable that a function returns, at the address that its caller has given.
    fn result_as_variable(&mut self, mut variable: DeclaredVariable) -> Result<(LocalId, Init)> {
        let name = variable.name;
        let place = Expr { ty: variable.ty.clone(), ..self.result_place(&variable.ty, name.span) };
        self.declare(name, self.local_symbol(place.clone()))?;

        // A dummy local stands for the variable in its declaration and among the cleanups.
        let id = self.body.locals.next_key();
        self.new_temporary(Scalar::Bool.into(), name.span);
        let init = match self.first_value(&mut variable)? {
            Some(value) => {
                let call = self.emplace(place.clone(), value);
                Init::InPlace(self.end_full_expression(call))
            }
            None => Init::None,
        };

        self.body.result_site.named = Some(id);
        self.destroy_at_scope_end_as(Some(id), place)?;
        Ok((id, init))
    }

    /// Declares the names in `auto [a, b] = whole`.
    fn declare_parts(&mut self, whole: Expr, names: &[Ident]) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        let whole = build::follow_reference(whole);
        let parts = self.parts_to_bind(&whole.ty, names.len() as u64);
        if names.len() != parts.len() {
            bail!(whole.span, "`{}` does not have {} members", whole.ty, names.len());
        }

        for (name, (ty, offset)) in names.iter().zip(parts) {
            let ty = ty.qualified(whole.ty.is_const, false);
            let place = build::field(whole.clone(), offset, ty, name.span);
            self.declare(name, self.local_symbol(place))?;
        }
        Ok(())
    }

    /// The type and offset of each element of an array of `count` elements, or else of each member.
    fn parts_to_bind(&self, whole: &Type, count: u64) -> Vec<(Type, u64)> {
        let fields = whole.layout().map(|layout| layout.fields.clone()).unwrap_or_default();
        let is_std_array =
            self.template_of(whole).is_some_and(|(template, _)| &*template.name.name == "array");
        let unwrapped = match fields.first() {
            Some(elements) if is_std_array => &elements.ty,
            _ => whole,
        };
        match &unwrapped.kind {
            TypeKind::Array(element, Some(length)) if *length == count => {
                let size = element.size().unwrap_or(0);
                (0..count).map(|index| ((**element).clone(), index * size)).collect()
            }
            _ => fields.into_iter().map(|field| (field.ty, field.offset)).collect(),
        }
    }
}

/// The bits that a variable of type `ty` always has, if it starts as `value`.
pub fn known_value(ty: &Type, value: &Expr) -> Option<u64> {
    value.constant().filter(|_| ty.is_const && !ty.is_volatile && ty.referent().is_none())
}
