//! Templates: their arguments, their packs, and the instances of those that are not functions.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use super::class::ClassState;
use super::deduce::Deduction;
use super::scope::ScopeKind;
use super::{BodyState, Checker, Nesting, Symbol, build};
use crate::ast::{self, BaseType, Declaration, Ident, TemplateParameter, TypeName, TypeOrValue};
use crate::diagnostic::{Error, Result, bail};
use crate::ids::{ClassId, ScopeId};
use crate::ir::{Expr, ExprKind, FunctionId};
use crate::source::Span;
use crate::types::Type;

/// Stops a template that keeps asking for new instances of itself.
pub const MAX_INSTANCES: usize = 256;
/// Bounds the name of an instance, which each level of `Pair<T, T>` doubles.
const LONGEST_NAME: usize = 2000;

/// One argument of a template. A function is held as its id.
#[derive(Clone, PartialEq)]
pub enum TemplateBinding {
    Type(Type),
    Value(i128, Type),
    Pack(Vec<TemplateBinding>),
}

impl TemplateBinding {
    fn symbol(&self) -> Symbol {
        let span = Span::default();
        match self {
            Self::Type(ty) => Symbol::Type(ty.clone()),
            Self::Value(value, ty) => Symbol::Value(match ty.arithmetic() {
                Some(scalar) => build::retype(build::integer(*value, scalar, span), ty.clone()),
                None => Expr::new(
                    ExprKind::Function(FunctionId::new(*value as usize)),
                    ty.clone(),
                    span,
                ),
            }),
            Self::Pack(elements) => Symbol::Pack(elements.iter().map(Self::symbol).collect()),
        }
    }

    /// The arguments one by one, as they would be written.
    pub fn flatten(bindings: &[Self]) -> Vec<Self> {
        let mut flat = Vec::new();
        for binding in bindings {
            match binding {
                Self::Pack(elements) => flat.extend_from_slice(elements),
                single => flat.push(single.clone()),
            }
        }
        flat
    }
}

impl fmt::Display for TemplateBinding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Type(ty) => ty.fmt(f),
            Self::Value(value, _) => value.fmt(f),
            Self::Pack(elements) => {
                let texts: Vec<_> = elements.iter().map(Self::to_string).collect();
                f.write_str(&texts.join(", "))
            }
        }
    }
}

/// `name<int, 4>`.
pub fn instance_name(name: &str, bindings: &[TemplateBinding], span: Span) -> Result<String> {
    match format!("{name}<{}>", TemplateBinding::Pack(TemplateBinding::flatten(bindings))) {
        name if name.len() <= LONGEST_NAME => Ok(name),
        _ => bail!(span, "the arguments of `{name}` are nested too deeply"),
    }
}

/// The template of a class, an alias or a variable.
pub struct Template {
    pub name: Ident,
    scope: ScopeId,
    /// The first declaration, which has the defaults.
    first: Rc<Declaration>,
    /// The definitions of a class, general and specialised.
    definitions: RefCell<Vec<(Rc<Declaration>, Rc<ast::RecordSpecifier>)>>,
    /// Members that are defined outside the class.
    pub outside: RefCell<Vec<Rc<Declaration>>>,
    instances: RefCell<Vec<(Vec<TemplateBinding>, Symbol)>>,
}

/// A definition of a class template that can serve for one instance.
struct FittingDefinition<'d> {
    record: &'d ast::RecordSpecifier,
    parameters: &'d [TemplateParameter],
    /// What the definition's own `parameters` stand for in that instance.
    bindings: Vec<TemplateBinding>,
    is_specialization: bool,
}

impl FittingDefinition<'_> {
    /// The most specialised definition has the fewest parameters, and leaves the least for them to
    /// stand for.
    fn generality(&self) -> (usize, usize) {
        let freedom = if self.is_specialization { self.parameters.len() } else { usize::MAX };
        (freedom, TemplateBinding::Pack(self.bindings.clone()).to_string().len())
    }
}

/// The names that a type's `...` may be about.
pub fn pack_names(name: &TypeName) -> Vec<Ident> {
    let BaseType::Named(path) = &name.specifiers.base else { return Vec::new() };
    let segments = || path.qualifiers.iter().chain([&path.last]);
    let mut names: Vec<_> = segments().map(|segment| segment.name.clone()).collect();
    for argument in segments().flat_map(|segment| segment.arguments.iter().flatten()) {
        if let TypeOrValue::Type(ty) = argument {
            names.extend(pack_names(ty));
        }
    }
    names
}

impl Checker<'_> {
    /// Declares the template of a class, an alias or a variable, or adds a definition to one.
    pub(super) fn declare_template(&mut self, declaration: &Rc<Declaration>) -> Result<()> {
        let (name, record) = match (&declaration.specifiers.base, &declaration.declarators[..]) {
            (BaseType::Record(record), []) if let Some(name) = &record.name => {
                (&name.name, Some(record))
            }
            (_, [only])
                if let Some(name) = &only.declarator.name
                    && only.declarator.arguments.is_none() =>
            {
                (name, None)
            }
            _ => return Err(Error::unsupported(declaration.span, "this kind of template is")),
        };

        let is_specialization = record.is_some_and(|record| specialized_for(record).is_some());
        let known = if is_specialization {
            Some(self.lookup(None, name)?)
        } else {
            self.innermost().symbols.get(&name.name).cloned()
        };
        let template = match known {
            Some(Symbol::Template(template)) if record.is_some() => template,
            _ => {
                let template = Rc::new(Template {
                    name: name.clone(),
                    scope: self.scope,
                    first: declaration.clone(),
                    definitions: RefCell::default(),
                    outside: RefCell::default(),
                    instances: RefCell::default(),
                });
                self.declare(name, Symbol::Template(template.clone()))?;
                template
            }
        };

        if let Some(record) = record
            && record.members.is_some()
        {
            template.definitions.borrow_mut().push((declaration.clone(), record.clone()));
        }
        Ok(())
    }

    /// Checks a pattern once for each element of the packs that it names.
    pub(super) fn expand<T>(
        &mut self,
        names: &[Ident],
        span: Span,
        mut check: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let pack = |name: &Ident| match self.find(self.scope, &name.name)? {
            Symbol::Pack(elements) => Some((name.name.clone(), elements)),
            _ => None,
        };
        let packs: Vec<_> = names.iter().filter_map(pack).collect();
        let Some(length) = packs.iter().map(|(_, elements)| elements.len()).min() else {
            bail!(span, "there is no pack here for `...` to expand");
        };

        let mut expanded = Vec::new();
        for index in 0..length {
            let checked = self.in_new_scope(|checker| {
                for (name, elements) in &packs {
                    checker.innermost().symbols.insert(name.clone(), elements[index].clone());
                }
                check(checker)
            });
            expanded.push(checked?);
        }
        Ok(expanded)
    }

    /// Checks the arguments in `<…>`, with any packs among them expanded.
    pub(super) fn bindings(&mut self, arguments: &[TypeOrValue]) -> Result<Vec<TemplateBinding>> {
        let mut bindings = Vec::new();
        for argument in arguments {
            match argument {
                TypeOrValue::Type(ty) if ty.declarator.is_pack => {
                    let element =
                        |checker: &mut Self| checker.type_name(ty).map(TemplateBinding::Type);
                    bindings.extend(self.expand(&pack_names(ty), ty.specifiers.span, element)?);
                }
                TypeOrValue::Type(ty) => bindings.push(TemplateBinding::Type(self.type_name(ty)?)),
                TypeOrValue::Value(value) => {
                    let value = std::slice::from_ref(&**value);
                    for value in self.needing_constant(|checker| checker.arguments(value))? {
                        bindings.push(self.value_binding(value)?);
                    }
                }
            }
        }

        if bindings.len() > MAX_INSTANCES {
            let span = self.diagnostics.statement;
            return Err(Error::unsupported(span, "so many template arguments are"));
        }
        Ok(bindings)
    }

    fn value_binding(&mut self, value: Expr) -> Result<TemplateBinding> {
        let value = self.read_as_scalar(value)?;
        let value = self.folded(value);
        match value.kind {
            _ if let Some(number) = value.integer() => Ok(TemplateBinding::Value(number, value.ty)),
            ExprKind::Function(id) => Ok(TemplateBinding::Value(id.index() as i128, value.ty)),
            _ => bail!(value.span, "a template's argument must be known at compile time";
                "use a literal, a `#define` or a `const int`"),
        }
    }

    /// A new scope inside `parent`, in which parameters stand for their arguments.
    pub(super) fn bind(
        &mut self,
        parent: ScopeId,
        parameters: &[TemplateParameter],
        bindings: &[TemplateBinding],
    ) -> ScopeId {
        let scope = self.new_scope(parent, ScopeKind::Block);
        let names = parameters.iter().map(|parameter| parameter.name.name.clone());
        self.scopes[scope].symbols.extend(names.zip(bindings.iter().map(TemplateBinding::symbol)));
        scope
    }

    /// Adds the defaults to the known arguments, and gives each value its parameter's type.
    pub(super) fn complete_bindings(
        &mut self,
        deduction: Deduction,
        parent: ScopeId,
        name: &Ident,
    ) -> Result<Vec<TemplateBinding>> {
        let scope = self.new_scope(parent, ScopeKind::Block);
        self.in_scope(scope, |checker| {
            let mut bindings = Vec::new();
            for (parameter, known) in deduction.parameters.iter().zip(deduction.found) {
                let binding = checker.complete_binding(parameter, known, name)?;
                // The types and defaults of later parameters may name this one.
                checker.innermost().symbols.insert(parameter.name.name.clone(), binding.symbol());
                bindings.push(binding);
            }
            Ok(bindings)
        })
    }

    /// The argument for one parameter of the template `name`.
    fn complete_binding(
        &mut self,
        parameter: &TemplateParameter,
        known: Option<TemplateBinding>,
        name: &Ident,
    ) -> Result<TemplateBinding> {
        let span = name.span;
        let binding = match (known, &parameter.default) {
            (Some(binding), _) => Some(binding),
            _ if parameter.is_pack => Some(TemplateBinding::Pack(Vec::new())),
            (_, Some(default)) => self.bindings(std::slice::from_ref(default))?.pop(),
            _ => None,
        };
        let value_type = parameter.value_type.as_ref().map(|ty| self.type_name(ty)).transpose()?;
        let Some(binding) = binding else {
            bail!(span, "`{}` cannot be worked out here", parameter.name.name;
                "give it in angle brackets: `{}<…>`", name.name);
        };

        match (binding, value_type) {
            (binding @ TemplateBinding::Type(_), None)
            | (binding @ TemplateBinding::Pack(_), _) => Ok(binding),
            (TemplateBinding::Value(value, given), Some(ty))
                if ty.is_integer() && given.is_integer() || ty.decayed() == given =>
            {
                let narrow = |scalar| build::integer(value, scalar, span).integer();
                let narrowed = ty.arithmetic().and_then(narrow).unwrap_or(value);
                Ok(TemplateBinding::Value(narrowed, ty.decayed()))
            }
            _ => bail!(span, "this is the wrong kind of argument for `{}`", parameter.name.name),
        }
    }

    /// What `template<given>` names. A class gets its members only once they are needed.
    pub(super) fn instance(
        &mut self,
        template: &Rc<Template>,
        given: Vec<TemplateBinding>,
        span: Span,
    ) -> Result<Symbol> {
        let name = Ident { span, ..template.name.clone() };
        self.deeper(Nesting::Definition, span, |checker| {
            checker.find_instance(template, given, &name)
        })
        .map_err(|error| error.blame(span))
    }

    fn find_instance(
        &mut self,
        template: &Rc<Template>,
        given: Vec<TemplateBinding>,
        name: &Ident,
    ) -> Result<Symbol> {
        let parameters = template.first.template_parameters();
        let deduction = Deduction::new(parameters, given, name)?;
        let bindings = self.complete_bindings(deduction, template.scope, name)?;
        let instances = &template.instances;
        if let Some((_, symbol)) = instances.borrow().iter().find(|(known, _)| *known == bindings) {
            return Ok(symbol.clone());
        } else if instances.borrow().len() >= MAX_INSTANCES {
            bail!(name.span, "`{}` has more than {MAX_INSTANCES} instances", name.name);
        }

        // The name of a built-in template's instance ends before a parameter that starts with `__`.
        let is_hidden = |parameter: &TemplateParameter| {
            template.name.span.is_builtin() && parameter.name.name.starts_with("__")
        };
        let shown = parameters.iter().position(is_hidden).unwrap_or(bindings.len());
        let full = instance_name(&name.name, &bindings[..shown], name.span)?;

        let symbol = if template.first.declarators.is_empty() {
            let class = self.new_class(&full, template.scope);
            self.classes[class].instance_of = Some((template.clone(), bindings.clone()));
            Symbol::Type(self.classes[class].ty.clone())
        } else {
            let scope = self.bind(template.scope, parameters, &bindings);
            self.scopes[scope].prefix = format!("{full}::").into();
            let (declared, _) = self.in_body(BodyState::default(), scope, |checker| {
                checker.declarators(&template.first, &mut Vec::new())
            });
            declared?;
            self.lookup(Some(scope), name)?
        };
        instances.borrow_mut().push((bindings, symbol.clone()));
        Ok(symbol)
    }

    /// The template that a class is an instance of, and the arguments.
    pub(super) fn template_of(&self, ty: &Type) -> Option<&(Rc<Template>, Vec<TemplateBinding>)> {
        self.classes[ty.class()?].instance_of.as_ref()
    }

    /// Completes an instance, unless it is of a class that is itself not complete yet, as the
    /// `List<Node> *` in a `Node` may be.
    pub(super) fn complete_if_possible(&mut self, ty: &Type, span: Span) -> Result<()> {
        let is_open = |binding: &TemplateBinding| match binding {
            TemplateBinding::Type(ty) => ty.class().is_some() && ty.size().is_none(),
            _ => false,
        };
        match self.template_of(ty) {
            Some((_, bindings)) if bindings.iter().any(is_open) => Ok(()),
            _ => self.complete(ty, span),
        }
    }

    /// Gives an instance the members of the most specialised definition that fits it, if any does.
    pub(super) fn instantiate_class(&mut self, class: ClassId, span: Span) -> Result<()> {
        let Some((template, bindings)) = self.classes[class].instance_of.clone() else {
            return Ok(());
        };
        let definitions = template.definitions.borrow().clone();
        let mut fitting = Vec::new();
        for (declaration, record) in &definitions {
            let parameters = declaration.template_parameters();
            let pattern = specialized_for(record);
            let own = match pattern {
                Some(pattern) => self.specialize(&template, parameters, pattern, &bindings),
                None => Some(bindings.clone()),
            };
            if let Some(bindings) = own {
                let is_specialization = pattern.is_some();
                fitting.push(FittingDefinition { record, parameters, bindings, is_specialization });
            }
        }

        let Some(best) = fitting.into_iter().min_by_key(FittingDefinition::generality) else {
            return Ok(());
        };
        // Trying the specialisations may itself have instantiated the class.
        if self.classes[class].state != ClassState::Declared {
            return Ok(());
        }

        let parent = self.bind(template.scope, best.parameters, &best.bindings);
        self.scopes[self.classes[class].scope].parent = Some(parent);
        self.define_class(class, best.record).map_err(|error| error.blame(span))
    }

    /// The arguments that make a specialisation's pattern the instance for `bindings`.
    pub(super) fn specialize(
        &mut self,
        template: &Template,
        parameters: &[TemplateParameter],
        pattern: &[TypeOrValue],
        bindings: &[TemplateBinding],
    ) -> Option<Vec<TemplateBinding>> {
        let mut deduction = Deduction::new(parameters, Vec::new(), &template.name).ok()?;
        self.match_arguments(&mut deduction, pattern, &TemplateBinding::flatten(bindings)).ok()?;
        let own = self.complete_bindings(deduction, template.scope, &template.name).ok()?;

        // Deduction passes over what does not fit, so the pattern is filled in and compared.
        let scope = self.bind(template.scope, parameters, &own);
        let written = self.in_scope(scope, |checker| checker.bindings(pattern)).ok()?;
        let written =
            Deduction::new(template.first.template_parameters(), written, &template.name).ok()?;
        let completed = self.complete_bindings(written, template.scope, &template.name).ok()?;
        (completed == bindings).then_some(own)
    }
}

/// The arguments after the name of a class, if its definition specialises a template.
fn specialized_for(record: &ast::RecordSpecifier) -> Option<&[TypeOrValue]> {
    record.name.as_ref()?.arguments.as_deref()
}
