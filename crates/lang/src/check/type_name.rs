//! Type syntax to types, and the layout of structs.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::{Checker, Symbol, build};
use crate::ast::{self, BaseType, Derived, Specifiers, TypeName};
use crate::diagnostic::{Result, bail};
use crate::source::Span;
use crate::types::{Field, Layout, Record, Scalar, Signature, Type, TypeKind};

/// The largest array or struct that can be declared.
const MAX_OBJECT_BYTES: u64 = 1 << 30;
const MAX_TYPE_DEPTH: usize = 100;

impl Checker<'_> {
    pub(super) fn type_name(&mut self, name: &TypeName) -> Result<Type> {
        let base = self.base_type(&name.specifiers)?;
        self.derive(base, &name.declarator.derived, name.specifiers.span)
    }

    pub(super) fn base_type(&mut self, specifiers: &Specifiers) -> Result<Type> {
        let ty = match &specifiers.base {
            BaseType::Void => Type::VOID,
            BaseType::Scalar(scalar) => (*scalar).into(),
            BaseType::Auto => {
                bail!(specifiers.span, "`auto` needs a variable with an initial value")
            }
            BaseType::Named(name) => match (self.lookup(name)?, self.lookup_tag(&name.name)) {
                (Symbol::Type(ty), _) | (_, Some(ty)) => ty,
                _ => bail!(name.span, "`{}` is not a type", name.name),
            },
            BaseType::Record(record) => self.record(record, specifiers.span)?,
            BaseType::Enum(enumeration) => self.enumeration(enumeration, specifiers.span)?,
        };
        Ok(ty.qualified(specifiers.keywords.is_const, specifiers.keywords.is_volatile))
    }

    /// Applies a declarator's pointers, arrays and parameter lists to a base type.
    pub(super) fn derive(&mut self, mut ty: Type, derived: &[Derived], span: Span) -> Result<Type> {
        for step in derived {
            if ty.referent().is_some() && !matches!(step, Derived::Function { .. }) {
                bail!(span, "there are no pointers to, or arrays of, references");
            }
            ty = match step {
                Derived::Pointer { is_const, is_volatile } => {
                    ty.pointer_to().qualified(*is_const, *is_volatile)
                }
                Derived::Reference if ty.is_void() => {
                    bail!(span, "there are no references to `void`")
                }
                Derived::Reference => TypeKind::Reference(Rc::new(ty)).into(),
                Derived::Array(length) => self.array(ty, length.as_ref(), span)?,
                Derived::Function { parameters, variadic } => {
                    if ty.size().is_none() && !ty.is_void()
                        || matches!(ty.kind, TypeKind::Array(..))
                    {
                        bail!(span, "a function cannot return `{ty}`");
                    }
                    let parameters =
                        parameters.iter().map(|it| Ok(self.parameter_type(&it.ty)?.unqualified()));
                    let parameters = parameters.collect::<Result<_>>()?;
                    TypeKind::Function(Rc::new(Signature {
                        result: ty.unqualified(),
                        parameters,
                        variadic: *variadic,
                    }))
                    .into()
                }
            };
            if ty.depth() > MAX_TYPE_DEPTH {
                bail!(span, "this type is nested too deeply");
            }
        }
        Ok(ty)
    }

    pub(super) fn parameter_type(&mut self, name: &TypeName) -> Result<Type> {
        let (base, span) = (self.base_type(&name.specifiers)?, name.specifiers.span);
        // The first length of an array parameter means nothing, so it need not be constant.
        if let [element @ .., Derived::Array(_)] = &name.declarator.derived[..] {
            return Ok(self.derive(base, element, span)?.pointer_to());
        }
        let ty = self.derive(base, &name.declarator.derived, span)?;
        match ty.kind {
            TypeKind::Array(..) | TypeKind::Function(_) => Ok(ty.decayed()),
            _ if ty.size().is_none() => {
                bail!(span, "a parameter cannot have the incomplete type `{ty}`")
            }
            _ => Ok(ty),
        }
    }

    fn array(&mut self, element: Type, length: Option<&ast::Expr>, span: Span) -> Result<Type> {
        let Some(element_size) = element.size() else {
            bail!(span, "an array cannot hold `{element}`, whose size is unknown");
        };
        let mut count = None;
        if let Some(length) = length {
            let value = self.integer_constant(length)?;
            if value <= 0 {
                bail!(length.span, "an array needs at least one element, not {value}");
            }
            if value * element_size as i128 > MAX_OBJECT_BYTES as i128 {
                bail!(length.span, "this array is larger than 1 GiB");
            }
            count = Some(value as u64);
        }
        let (is_const, is_volatile) = (element.is_const, element.is_volatile);
        Ok(Type { kind: TypeKind::Array(Rc::new(element), count), is_const, is_volatile })
    }

    fn record(&mut self, syntax: &ast::Record, span: Span) -> Result<Type> {
        let known = syntax.name.as_ref().and_then(|name| match syntax.members {
            Some(_) => self.innermost().tags.get(&name.name).cloned(),
            None => self.lookup_tag(&name.name),
        });
        let ty = known.unwrap_or_else(|| {
            let name = syntax.name.as_ref().map_or("struct".into(), |name| name.name.clone());
            let record =
                Rc::new(Record { name, alias: OnceCell::new(), layout: RefCell::new(None) });
            self.program.records.push(record.clone());
            TypeKind::Record(record).into()
        });
        if let Some(name) = &syntax.name
            && (syntax.members.is_some() || self.lookup_tag(&name.name).is_none())
        {
            self.innermost().tags.insert(name.name.clone(), ty.clone());
        }
        if let Some(members) = &syntax.members {
            let (TypeKind::Record(record), None) = (&ty.kind, ty.layout()) else {
                bail!(span, "`{ty}` is already defined");
            };
            let layout = self.lay_out(syntax, members, span)?;
            record.layout.replace(Some(Rc::new(layout)));
        }
        Ok(ty)
    }

    fn alignment(&mut self, requested: &Option<Box<ast::Expr>>) -> Result<u64> {
        let Some(expr) = requested else { return Ok(1) };
        match self.integer_constant(expr)? {
            value @ 1..=4096 if (value as u64).is_power_of_two() => Ok(value as u64),
            value => bail!(expr.span, "an alignment is a power of two up to 4096, not {value}"),
        }
    }

    fn lay_out(
        &mut self,
        syntax: &ast::Record,
        members: &[ast::Declaration],
        span: Span,
    ) -> Result<Layout> {
        let alignment = self.alignment(&syntax.alignment)?;
        let mut layout =
            Layout { fields: Vec::new(), size: 0, alignment, is_union: syntax.is_union, depth: 0 };
        for member in members {
            let base = self.base_type(&member.specifiers)?;
            let requested = self.alignment(&member.specifiers.alignment)?;
            let follows_in_union = |layout: &Layout| syntax.is_union && !layout.fields.is_empty();
            // The members of an unnamed struct or union become this one's own.
            if let (BaseType::Record(ast::Record { name: None, .. }), [], Some(inner)) =
                (&member.specifiers.base, &member.declarators[..], base.layout())
            {
                let (is_later, start) =
                    (follows_in_union(&layout), place_member(&mut layout, &base, requested));
                layout.fields.extend(inner.fields.iter().map(|field| Field {
                    offset: start + field.offset,
                    is_alternative: field.is_alternative || is_later,
                    ..field.clone()
                }));
            }
            for ast::InitDeclarator { declarator, initializer, .. } in &member.declarators {
                let Some(name) = &declarator.name else { continue };
                let ty = self.derive(base.clone(), &declarator.derived, name.span)?;
                if declarator.parameters().is_some() {
                    bail!(name.span, "member functions are not supported");
                }
                if initializer.is_some()
                    || member.specifiers.keywords.is_static
                    || ty.referent().is_some()
                {
                    bail!(
                        name.span,
                        "static members, reference members and default values are not supported"
                    );
                }
                if ty.size().is_none() {
                    bail!(name.span, "a member cannot have the incomplete type `{ty}`");
                }
                if layout.fields.iter().any(|field| field.name == name.name) {
                    bail!(name.span, "there is already a member `{}`", name.name);
                }
                let offset = place_member(&mut layout, &ty, requested);
                let is_alternative = follows_in_union(&layout);
                layout.fields.push(Field { name: name.name.clone(), ty, offset, is_alternative });
            }
        }
        layout.size = layout.size.max(1).next_multiple_of(layout.alignment);
        if layout.size > MAX_OBJECT_BYTES || layout.depth > MAX_TYPE_DEPTH {
            bail!(span, "this struct is too large, or nested too deeply");
        }
        Ok(layout)
    }

    fn enumeration(&mut self, syntax: &ast::Enum, span: Span) -> Result<Type> {
        let name = syntax.name.as_ref().map_or("enum".into(), |name| name.name.clone());
        let Some(values) = &syntax.values else {
            return self
                .lookup_tag(&name)
                .map_or_else(|| bail!(span, "`enum {name}` is not defined"), Ok);
        };
        let mut scalar = Scalar::Int;
        if let Some(underlying) = &syntax.underlying {
            let Some(fixed) = self.type_name(underlying)?.arithmetic().filter(|it| !it.is_float())
            else {
                bail!(span, "an enum must be based on an integer type");
            };
            scalar = fixed;
        }
        // Later values may use earlier ones, whose type is settled only at the end.
        let numbers = self.scoped(|checker| {
            let mut numbers: Vec<i128> = Vec::new();
            for (name, value) in values {
                let next = numbers.last().map_or(0, |last| last + 1);
                let number =
                    value.as_ref().map_or(Ok(next), |value| checker.integer_constant(value))?;
                checker.declare(
                    name,
                    Symbol::Value(build::integer(number, Scalar::Long, name.span)),
                )?;
                numbers.push(number);
            }
            Result::Ok(numbers)
        })?;
        let holds = |scalar: &Scalar| {
            numbers.iter().all(|&n| build::integer(n, *scalar, span).integer() == Some(n))
        };
        if syntax.underlying.is_none() {
            scalar = [Scalar::Int, Scalar::UInt, Scalar::Long]
                .into_iter()
                .find(holds)
                .unwrap_or(Scalar::ULong);
        }
        let ty = Type::from(TypeKind::Enum(name.clone(), scalar));
        self.innermost().tags.insert(name, ty.clone());
        for ((name, _), number) in values.iter().zip(numbers) {
            let value = build::retype(build::integer(number, scalar, name.span), ty.clone());
            self.declare(name, Symbol::Value(value))?;
        }
        Ok(ty)
    }
}

/// Makes room for a member and gives its offset.
fn place_member(layout: &mut Layout, ty: &Type, requested_alignment: u64) -> u64 {
    let alignment = ty.alignment().max(requested_alignment);
    let offset = if layout.is_union { 0 } else { layout.size.next_multiple_of(alignment) };
    layout.size = layout.size.max(offset + ty.size().unwrap_or(0));
    layout.alignment = layout.alignment.max(alignment);
    layout.depth = layout.depth.max(ty.depth());
    offset
}
