//! Declaring functions, methods and function templates.

use std::cell::RefCell;
use std::rc::Rc;

use super::class::ClassId;
use super::deduce::Deduction;
use super::definition::Pending;
use super::scope::{ScopeId, ScopeKind};
use super::template::{Binding, MAX_INSTANCES, instance_name};
use super::{Checker, Symbol};
use crate::ast::{
    self, BaseType, CONSTRUCTOR, CONVERSION, DESTRUCTOR, Declaration, Definition, Ident, Keywords,
    Parameter,
};
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::Intrinsic;
use crate::ir::{Function, FunctionId, Side, Tuning};
use crate::source::Span;
use crate::types::{Signature, Type, TypeKind};

/// A later declaration that has a body: a specialisation, or without arguments the general one.
type LaterDefinition = (Option<Vec<Binding>>, Rc<Declaration>);

/// One overload of a name.
pub struct Callable {
    pub name: Ident,
    pub side: Side,
    pub declaration: Rc<Declaration>,
    /// Which of the declaration's declarators this is.
    index: usize,
    pub scope: ScopeId,
    /// For a method, the class of `this`, a reference to which is the first parameter.
    pub class: Option<ClassId>,
    /// `None` for a template.
    pub signature: Option<Rc<Signature>>,
    pub definitions: RefCell<Vec<LaterDefinition>>,
    pub instances: RefCell<Vec<(Vec<Binding>, FunctionId)>>,
}

impl Callable {
    pub fn declarator(&self) -> &ast::InitDeclarator {
        &self.declaration.declarators[self.index]
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.declarator().declarator.function().map_or(&[], |function| &function.parameters)
    }

    pub fn keywords(&self) -> Keywords {
        self.declaration.specifiers.keywords
    }

    pub fn intrinsic(&self) -> Option<Intrinsic> {
        Intrinsic::parse(self.declarator().intrinsic.as_ref()?)
    }

    pub fn is_defaulted(&self) -> bool {
        matches!(self.declaration.definition.get(), Some(Definition::Defaulted))
    }

    /// Whether only its body tells what it returns.
    pub fn deduces_result(&self) -> bool {
        matches!(self.declaration.specifiers.base, BaseType::Auto)
            && self.declarator().declarator.function().is_some_and(|it| it.result.is_none())
    }

    /// The types of the parameters that a call writes out.
    pub fn written<'s>(&self, signature: &'s Signature) -> &'s [Type] {
        &signature.parameters[usize::from(self.class.is_some())..]
    }

    /// Whether a template's later declaration looks like this one.
    fn resembles(&self, other: &Declaration) -> bool {
        let shape = |parameters: &[Parameter]| {
            parameters.iter().map(|it| it.ty.declarator.derived.len()).collect::<Vec<_>>()
        };
        let function = other.declarators[0].declarator.function();
        self.declaration.template_parameters().len() == other.template_parameters().len()
            && function.is_some_and(|it| shape(&it.parameters) == shape(self.parameters()))
    }

    fn is_defined(&self) -> bool {
        self.declaration.definition.get().is_some()
            || self.definitions.borrow().iter().any(|it| it.0.is_none())
    }
}

/// A `constexpr` function serves both sides, as under `nvcc --expt-relaxed-constexpr`.
pub fn side(keywords: Keywords) -> Option<Side> {
    match keywords {
        Keywords { global: true, .. } => Some(Side::Kernel),
        Keywords { device: true, host: true, .. } => Some(Side::Both),
        Keywords { device: true, .. } => Some(Side::Device),
        Keywords { is_constexpr: true, .. } => Some(Side::Both),
        Keywords { host: true, .. } => Some(Side::Host),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn callable(
        &mut self,
        declaration: &Rc<Declaration>,
        index: usize,
        class: Option<ClassId>,
        usual_side: Side,
    ) -> Result<Rc<Callable>> {
        let name = declaration.declarators[index]
            .declarator
            .name
            .clone()
            .ok_or(Error::ALREADY_REPORTED)?;
        let is_template = !declaration.template_parameters().is_empty();
        Ok(Rc::new(Callable {
            signature: if is_template {
                None
            } else {
                Some(self.signature(declaration, index, class)?)
            },
            name,
            side: side(declaration.specifiers.keywords).unwrap_or(usual_side),
            declaration: declaration.clone(),
            index,
            scope: self.scope,
            class,
            definitions: RefCell::default(),
            instances: RefCell::default(),
        }))
    }

    pub(super) fn declare_function(
        &mut self,
        declaration: &Rc<Declaration>,
        index: usize,
        name: &Ident,
    ) -> Result<()> {
        let has_body = declaration.definition.get().is_some();
        if has_body && !self.at_file_level() {
            bail!(name.span, "a function cannot be defined inside another"; "is a `}}` missing above it?");
        }
        let qualifiers = &declaration.declarators[index].declarator.qualifiers;
        let owner = self.owner(false, qualifiers)?;
        let home = owner.unwrap_or(if self.at_file_level() {
            self.scope
        } else {
            self.namespace_around(self.scope)
        });
        if declaration.template.as_ref().is_some_and(Vec::is_empty) {
            return self.in_scope(home, |checker| checker.specialize_function(declaration, name));
        }
        let is_static = declaration.specifiers.keywords.is_static
            || matches!(
                &*name.name,
                "operator new" | "operator delete" | "operator new[]" | "operator delete[]"
            );
        let class = match self.scopes[home].kind {
            ScopeKind::Class(class) if !is_static => Some(class),
            _ => None,
        };
        let callable =
            self.in_scope(home, |checker| checker.callable(declaration, index, class, Side::Host))?;
        self.note_function(&callable);
        let declared = self.add_overload(home, callable, owner.is_some())?;
        let in_instance = self.outwards(home).any(|scope| matches!(self.scopes[scope].kind, ScopeKind::Class(class) if self.classes[class].instance_of.is_some()));
        // The user's own functions are checked even if nothing calls them.
        if let (Some(signature), Some(Definition::Code(..))) =
            (&declared.signature, declaration.definition.get())
            && !name.span.is_builtin()
            && !in_instance
        {
            let id = self.function_id(&declared, &[], signature, name.span)?;
            self.pending.entry(id).or_insert(Pending {
                callable: declared,
                bindings: Vec::new(),
                used_at: name.span,
            });
            // A method may need members that are still to come.
            if self.innermost().kind == ScopeKind::Namespace {
                self.define_now(id);
            }
        }
        Ok(())
    }

    pub(super) fn friend(&mut self, class: ClassId, declaration: &Rc<Declaration>) -> Result<()> {
        if declaration.definition.get().is_some() {
            let callable = self.callable(declaration, 0, None, Side::Host)?;
            self.classes[class]
                .friends
                .entry(callable.name.name.clone())
                .or_default()
                .push(callable);
        }
        Ok(())
    }

    pub(super) fn signature(
        &mut self,
        declaration: &Declaration,
        index: usize,
        class: Option<ClassId>,
    ) -> Result<Rc<Signature>> {
        let declarator = &declaration.declarators[index].declarator;
        let span = declarator.name.as_ref().map_or(declaration.span, |name| name.span);
        let is_auto = matches!(declaration.specifiers.base, BaseType::Auto);
        let base = self.declared_base(declaration)?;
        let ty = self.derive(
            base,
            &declarator.derived[if is_auto { declarator.derived.len() - 1 } else { 0 }..],
            span,
        )?;
        let TypeKind::Function(mut signature) = ty.kind else {
            return Err(Error::ALREADY_REPORTED);
        };
        if signature.variadic && !declaration.span.is_builtin() {
            return Err(Error::unsupported(span, "functions with `...` parameters are"));
        }
        if declaration.specifiers.keywords.global && !signature.result.is_void() {
            bail!(span, "a kernel must return `void`"; "write its result through a pointer parameter");
        }
        if let Some(class) = class {
            if declaration.specifiers.keywords.global {
                bail!(span, "a kernel cannot be a method"; "move it out of the class, and pass the object");
            }
            let is_const = declarator.function().is_some_and(|function| function.is_const);
            let this = self.classes[class].ty.qualified(is_const, false).reference_to(false);
            Rc::make_mut(&mut signature).parameters.insert(0, this);
        }
        Ok(signature)
    }

    /// Adds an overload to a scope, or finds the earlier declaration of it.
    fn add_overload(
        &mut self,
        home: ScopeId,
        callable: Rc<Callable>,
        must_exist: bool,
    ) -> Result<Rc<Callable>> {
        let (name, declaration) = (&callable.name, &callable.declaration);
        let symbol = self.scopes[home].symbols.entry(name.name.clone());
        let Symbol::Functions(overloads) = symbol.or_insert(Symbol::Functions(Vec::new())) else {
            bail!(name.span, "`{}` is already declared as something else", name.name);
        };
        let is_same = |earlier: &&Rc<Callable>| match (&earlier.signature, &callable.signature) {
            _ if name.span.is_builtin() && !must_exist || earlier.scope != home => false,
            // A static method does not say so again outside its class.
            (Some(old), Some(new)) if earlier.class.is_none() => {
                old.parameters == callable.written(new)
            }
            (Some(old), Some(new)) => {
                old.parameters == new.parameters
                    && (&*name.name != CONVERSION || old.result == new.result)
            }
            (None, None) => !earlier.is_defined() && earlier.resembles(declaration),
            _ => false,
        };
        let Some(earlier) = overloads.iter().find(is_same) else {
            if must_exist {
                bail!(name.span, "this matches no earlier declaration"; "the parameters and `const` must agree");
            }
            return Ok(overloads.push_mut(callable).clone());
        };
        let result =
            |it: &Callable| it.signature.as_ref().map(|signature| signature.result.clone());
        let has_other_side = side(callable.keywords()).is_some_and(|side| side != earlier.side);
        if result(earlier) != result(&callable) || has_other_side {
            bail!(name.span, "`{}` does not match its earlier declaration", name.name;
                "the return type and `__global__`, `__device__` or `__host__` must agree");
        }
        if declaration.definition.get().is_some() {
            if earlier.is_defined() {
                bail!(name.span, "`{}` is already defined", name.name);
            }
            earlier.definitions.borrow_mut().push((None, declaration.clone()));
        }
        Ok(earlier.clone())
    }

    /// `template <> void f<int>(int)`.
    fn specialize_function(&mut self, declaration: &Rc<Declaration>, name: &Ident) -> Result<()> {
        let Symbol::Functions(overloads) = self.lookup(None, name)? else {
            bail!(name.span, "`{}` is not a function template", name.name);
        };
        let given = self.bindings(
            declaration.declarators[0].declarator.arguments.as_deref().unwrap_or_default(),
        )?;
        let wanted = self.signature(declaration, 0, None)?;
        for callable in overloads {
            let Ok(mut deduction) =
                Deduction::new(callable.declaration.template_parameters(), given.clone(), name)
            else {
                continue;
            };
            let bindings = self
                .match_parameters(&mut deduction, callable.parameters(), &wanted.parameters)
                .and_then(|()| self.complete_bindings(deduction, callable.scope, name));
            if let Ok(bindings) = bindings
                && self
                    .signature_with(&callable, &bindings)
                    .is_ok_and(|it| callable.written(&it) == wanted.parameters)
            {
                let defined =
                    declaration.definition.get().map(|_| (Some(bindings), declaration.clone()));
                callable.definitions.borrow_mut().extend(defined);
                return Ok(());
            }
        }
        bail!(name.span, "this specialises no template of `{}`", name.name)
    }

    pub(super) fn signature_with(
        &mut self,
        callable: &Callable,
        bindings: &[Binding],
    ) -> Result<Rc<Signature>> {
        if let Some(signature) = &callable.signature {
            return Ok(signature.clone());
        }
        let scope = self.bind(callable.scope, callable.declaration.template_parameters(), bindings);
        self.in_scope(scope, |it| {
            it.signature(&callable.declaration, callable.index, callable.class)
        })
    }

    /// What to call a function in a message.
    pub(super) fn title(&self, callable: &Callable) -> String {
        let prefix = &self.scopes[callable.scope].prefix;
        let class = prefix.trim_end_matches(':');
        match &*callable.name.name {
            CONSTRUCTOR => class.into(),
            DESTRUCTOR => format!("~{class}"),
            CONVERSION => format!("{prefix}operator"),
            name => format!("{prefix}{name}"),
        }
    }

    /// The function that an overload stands for, made on first use.
    pub(super) fn function_id(
        &mut self,
        callable: &Rc<Callable>,
        bindings: &[Binding],
        signature: &Rc<Signature>,
        used_at: Span,
    ) -> Result<FunctionId> {
        let (id, mut instances) = (self.program.functions.len(), callable.instances.borrow_mut());
        if let Some((_, known)) = instances.iter().find(|it| it.0 == bindings) {
            return Ok(*known);
        } else if instances.len() == MAX_INSTANCES {
            bail!(used_at, "this template has more than {MAX_INSTANCES} instances");
        }
        let mut name = self.title(callable);
        if !bindings.is_empty() {
            name = instance_name(&name, bindings, used_at)?;
        }
        instances.push((bindings.to_vec(), id));
        if callable.side == Side::Kernel {
            let declared = Type::from(TypeKind::Function(signature.clone())).declare(&name);
            self.kernels.insert((self.linkage.roots.len(), declared), id);
        }
        self.constexpr.extend(callable.keywords().is_constexpr.then_some(id));
        self.program.functions.push(Function {
            name: name.into(),
            span: callable.name.span,
            side: callable.side,
            result: signature.result.clone(),
            parameter_count: signature.parameters.len(),
            locals: Vec::new(),
            body: None,
            max_threads: None,
            tuning: Tuning::default(),
            steps: Vec::new(),
        });
        self.pending.insert(
            id,
            Pending { callable: callable.clone(), bindings: bindings.to_vec(), used_at },
        );
        Ok(id)
    }
}
