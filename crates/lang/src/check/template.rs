//! Templates: their arguments, their packs, and the instances of those that are not functions.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use super::class::{ClassId, State};
use super::deduce::Deduction;
use super::scope::{ScopeId, ScopeKind};
use super::{Body, Checker, Symbol, build};
use crate::ast::{self, BaseType, Declaration, Ident, TemplateParameter, TypeName, TypeOrValue};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{Expr, ExprKind};
use crate::source::Span;
use crate::types::Type;

/// Stops a template that keeps asking for new instances of itself.
pub const MAX_INSTANCES: usize = 256;
/// Each level of `Pair<T, T>` doubles a name.
const LONGEST_NAME: usize = 2000;

/// One argument of a template. A function is held as its id.
#[derive(Clone, PartialEq)]
pub enum Binding {
    Type(Type),
    Value(i128, Type),
    Pack(Vec<Binding>),
}

impl Binding {
    fn symbol(&self) -> Symbol {
        let span = Span::default();
        match self {
            Self::Type(ty) => Symbol::Type(ty.clone()),
            Self::Value(value, ty) => Symbol::Value(match ty.arithmetic() {
                Some(scalar) => build::retype(build::integer(*value, scalar, span), ty.clone()),
                None => Expr::new(ExprKind::Function(*value as usize), ty.clone(), span),
            }),
            Self::Pack(all) => Symbol::Pack(all.iter().map(Self::symbol).collect()),
        }
    }

    /// The arguments one by one, as they would be written.
    pub fn flatten(bindings: &[Self]) -> Vec<Self> {
        let each =
            |it: &Self| if let Self::Pack(all) = it { all.clone() } else { vec![it.clone()] };
        bindings.iter().flat_map(each).collect()
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Type(ty) => ty.fmt(f),
            Self::Value(value, _) => value.fmt(f),
            Self::Pack(all) => {
                f.write_str(&all.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// `name<int, 4>`.
pub fn instance_name(name: &str, bindings: &[Binding], span: Span) -> Result<String> {
    match format!("{name}<{}>", Binding::Pack(Binding::flatten(bindings))) {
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
    definitions: RefCell<Vec<(Rc<Declaration>, Rc<ast::Record>)>>,
    /// Members that are defined outside the class.
    pub outside: RefCell<Vec<Rc<Declaration>>>,
    instances: RefCell<Vec<(Vec<Binding>, Symbol)>>,
}

/// The names that a type's `...` may be about.
pub fn pack_names(name: &TypeName) -> Vec<Ident> {
    let BaseType::Named(path) = &name.specifiers.base else { return Vec::new() };
    let segments = || path.qualifiers.iter().chain([&path.last]);
    let inner = segments().flat_map(|it| it.arguments.iter().flatten()).flat_map(|it| match it {
        TypeOrValue::Type(ty) => pack_names(ty),
        TypeOrValue::Value(_) => Vec::new(),
    });
    segments().map(|it| it.name.clone()).chain(inner).collect()
}

impl Checker<'_> {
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
        let is_special =
            record.is_some_and(|it| it.name.as_ref().is_some_and(|it| it.arguments.is_some()));
        let known = if is_special {
            Some(self.lookup(None, name)?)
        } else {
            self.innermost().symbols.get(&name.name).cloned()
        };
        let template = match known {
            Some(Symbol::Template(template)) if record.is_some() => template,
            _ => {
                let (definitions, outside, instances) = Default::default();
                let (scope, first) = (self.scope, declaration.clone());
                let template = Rc::new(Template {
                    name: name.clone(),
                    scope,
                    first,
                    definitions,
                    outside,
                    instances,
                });
                self.declare(name, Symbol::Template(template.clone()))?;
                template
            }
        };
        let defined = record.filter(|record| record.members.is_some());
        template
            .definitions
            .borrow_mut()
            .extend(defined.map(|it| (declaration.clone(), it.clone())));
        Ok(())
    }

    /// Checks a pattern once for each element of the packs that it names.
    pub(super) fn expand<T>(
        &mut self,
        names: &[Ident],
        span: Span,
        mut check: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let pack = |name: &Ident| match self.find(self.scope, &name.name, false)? {
            Symbol::Pack(all) => Some((name.name.clone(), all)),
            _ => None,
        };
        let packs: Vec<_> = names.iter().filter_map(pack).collect();
        let Some(length) = packs.iter().map(|pack| pack.1.len()).min() else {
            bail!(span, "there is no pack here for `...` to expand");
        };
        let element = |index: usize| {
            self.scoped(|checker| {
                let symbols = packs.iter().map(|(name, all)| (name.clone(), all[index].clone()));
                checker.innermost().symbols.extend(symbols);
                check(checker)
            })
        };
        (0..length).map(element).collect()
    }

    pub(super) fn bindings(&mut self, arguments: &[TypeOrValue]) -> Result<Vec<Binding>> {
        let mut bindings = Vec::new();
        for argument in arguments {
            match argument {
                TypeOrValue::Type(ty) if ty.declarator.is_pack => {
                    let each = |checker: &mut Self| checker.type_name(ty).map(Binding::Type);
                    bindings.extend(self.expand(&pack_names(ty), ty.specifiers.span, each)?);
                }
                TypeOrValue::Type(ty) => bindings.push(Binding::Type(self.type_name(ty)?)),
                TypeOrValue::Value(value) => {
                    let value = std::slice::from_ref(&**value);
                    for value in self.needing_constant(|checker| checker.arguments(value))? {
                        let value = self.number(value)?;
                        let value = self.folded(value);
                        bindings.push(match (value.integer(), value.kind) {
                            (Some(number), _) => Binding::Value(number, value.ty),
                            (_, ExprKind::Function(id)) => Binding::Value(id as i128, value.ty),
                            _ => bail!(value.span, "a template's argument must be known at compile time";
                                "use a literal, a `#define` or a `const int`"),
                        });
                    }
                }
            }
        }
        if bindings.len() > MAX_INSTANCES {
            return Err(Error::unsupported(
                self.diagnostics.statement,
                "so many template arguments are",
            ));
        }
        Ok(bindings)
    }

    /// A new scope inside `parent`, in which parameters stand for their arguments.
    pub(super) fn bind(
        &mut self,
        parent: ScopeId,
        parameters: &[TemplateParameter],
        bindings: &[Binding],
    ) -> ScopeId {
        let scope = self.new_scope(parent, ScopeKind::Block);
        let names = parameters.iter().map(|it| it.name.name.clone());
        self.scopes[scope].symbols.extend(names.zip(bindings.iter().map(Binding::symbol)));
        scope
    }

    /// Adds the defaults to the arguments that are known, and gives each value its parameter's type.
    pub(super) fn complete_bindings(
        &mut self,
        deduction: Deduction,
        parent: ScopeId,
        name: &Ident,
    ) -> Result<Vec<Binding>> {
        let (span, scope) = (name.span, self.new_scope(parent, ScopeKind::Block));
        let complete = |(parameter, known): (&TemplateParameter, Option<Binding>)| {
            let binding = match (known, &parameter.default) {
                (Some(binding), _) => Some(binding),
                _ if parameter.is_pack => Some(Binding::Pack(Vec::new())),
                (_, Some(default)) => {
                    self.in_scope(scope, |it| it.bindings(std::slice::from_ref(default)))?.pop()
                }
                _ => None,
            };
            let wanted =
                parameter.value_type.as_ref().map(|ty| self.in_scope(scope, |it| it.type_name(ty)));
            let binding = match (binding, wanted.transpose()?) {
                (None, _) => bail!(span, "`{}` cannot be worked out here", parameter.name.name;
                    "give it in angle brackets: `{}<…>`", name.name),
                (Some(it @ Binding::Type(_)), None) | (Some(it @ Binding::Pack(_)), _) => it,
                (Some(Binding::Value(value, given)), Some(ty))
                    if ty.is_integer() && given.is_integer() || ty.decayed() == given =>
                {
                    let narrowed =
                        ty.arithmetic().and_then(|it| build::integer(value, it, span).integer());
                    Binding::Value(narrowed.unwrap_or(value), ty.decayed())
                }
                _ => {
                    bail!(span, "this is the wrong kind of argument for `{}`", parameter.name.name)
                }
            };
            self.scopes[scope].symbols.insert(parameter.name.name.clone(), binding.symbol());
            Ok(binding)
        };
        deduction.parameters.iter().zip(deduction.found).map(complete).collect()
    }

    pub(super) fn instance(
        &mut self,
        template: &Rc<Template>,
        given: Vec<Binding>,
        span: Span,
    ) -> Result<Symbol> {
        let name = Ident { span, ..template.name.clone() };
        self.deeper(8, span, |checker| checker.find_instance(template, given, &name))
            .map_err(|error| error.blame(span))
    }

    fn find_instance(
        &mut self,
        template: &Rc<Template>,
        given: Vec<Binding>,
        name: &Ident,
    ) -> Result<Symbol> {
        let parameters = template.first.template_parameters();
        let bindings =
            self.complete_bindings(Deduction::new(parameters, given, name)?, template.scope, name)?;
        if let Some((_, symbol)) = template.instances.borrow().iter().find(|it| it.0 == bindings) {
            return Ok(symbol.clone());
        } else if template.instances.borrow().len() >= MAX_INSTANCES {
            bail!(name.span, "`{}` has more than {MAX_INSTANCES} instances", name.name);
        }
        // What a built-in template has in its parameters with `__` is its own business.
        let shown = parameters.iter().take_while(|it| !it.name.name.starts_with("__")).count();
        let shown = if template.name.span.is_builtin() { &bindings[..shown] } else { &bindings };
        let full = instance_name(&name.name, shown, name.span)?;
        let symbol = if template.first.declarators.is_empty() {
            let class = self.new_class(&full, template.scope);
            self.classes[class].instance_of = Some((template.clone(), bindings.clone()));
            Symbol::Type(self.classes[class].ty.clone())
        } else {
            let scope = self.bind(template.scope, parameters, &bindings);
            self.scopes[scope].prefix = format!("{full}::").into();
            self.elsewhere(Body::default(), scope, |it| {
                it.declarators(&template.first, &mut Vec::new())
            })
            .0?;
            self.lookup(Some(scope), name)?
        };
        template.instances.borrow_mut().push((bindings, symbol.clone()));
        Ok(symbol)
    }

    pub(super) fn template_of(&self, ty: &Type) -> Option<&(Rc<Template>, Vec<Binding>)> {
        self.classes[ty.class()?].instance_of.as_ref()
    }

    /// Completes an instance, unless it is of a class that is itself not complete yet, as the
    /// `List<Node> *` in a `Node` may be.
    pub(super) fn complete_if_possible(&mut self, ty: &Type, span: Span) -> Result<()> {
        let is_open = |it: &Binding| matches!(it, Binding::Type(ty) if ty.class().is_some() && ty.size().is_none());
        match self.template_of(ty) {
            Some((_, bindings)) if bindings.iter().any(is_open) => Ok(()),
            _ => self.complete(ty, span),
        }
    }

    pub(super) fn instantiate_class(&mut self, class: ClassId, span: Span) -> Result<()> {
        let Some((template, bindings)) = self.classes[class].instance_of.clone() else {
            return Ok(());
        };
        let definitions = template.definitions.borrow().clone();
        let mut fitting = Vec::new();
        for (declaration, record) in &definitions {
            let parameters = declaration.template_parameters();
            let own = match record.name.as_ref().and_then(|name| name.arguments.as_ref()) {
                Some(pattern) => self
                    .specialize(&template, parameters, pattern, &bindings)
                    .map(|own| (parameters.len(), own)),
                None => Some((usize::MAX, bindings.clone())),
            };
            fitting.extend(own.map(|(freedom, own)| (freedom, own, parameters, record)));
        }
        // The most specialised has the fewest parameters, and leaves the least for them to stand for.
        let generality =
            |freedom, own: &[Binding]| (freedom, Binding::Pack(own.to_vec()).to_string().len());
        let Some((_, own, parameters, record)) =
            fitting.into_iter().min_by_key(|it| generality(it.0, &it.1))
        else {
            return Ok(());
        };
        if self.classes[class].state != State::Declared {
            return Ok(());
        }
        let (scope, parent) =
            (self.classes[class].scope, self.bind(template.scope, parameters, &own));
        self.scopes[scope].parent = Some(parent);
        self.define_class(class, record).map_err(|error| error.blame(span))
    }

    /// The arguments that make a specialisation's pattern the instance for `bindings`.
    pub(super) fn specialize(
        &mut self,
        template: &Template,
        parameters: &[TemplateParameter],
        pattern: &[TypeOrValue],
        bindings: &[Binding],
    ) -> Option<Vec<Binding>> {
        let mut deduction = Deduction::new(parameters, Vec::new(), &template.name).ok()?;
        self.match_arguments(&mut deduction, pattern, &Binding::flatten(bindings)).ok()?;
        let own = self.complete_bindings(deduction, template.scope, &template.name).ok()?;
        let scope = self.bind(template.scope, parameters, &own);
        let written = self.in_scope(scope, |checker| checker.bindings(pattern)).ok()?;
        let written =
            Deduction::new(template.first.template_parameters(), written, &template.name).ok()?;
        (self.complete_bindings(written, template.scope, &template.name).ok()? == bindings)
            .then_some(own)
    }
}
