//! Declaring functions, methods and function templates.

use std::cell::RefCell;
use std::rc::Rc;

use typed_index_collections::TiVec;

use super::callable::{LaterDefinition, declared_side};
use super::deduce::Deduction;
use super::definition::PendingBody;
use super::scope::ScopeKind;
use super::template::{MAX_INSTANCES, TemplateBinding, instance_name};
use super::{Callable, Checker, Symbol};
use crate::ast::{
    BaseType, CONSTRUCTOR, CONVERSION, DESTRUCTOR, Declaration, FunctionDefinition, Ident,
};
use crate::diagnostic::{Error, Result, bail};
use crate::ids::{ClassId, ScopeId};
use crate::ir::{Function, FunctionId, Side, Tuning};
use crate::source::Span;
use crate::types::{Signature, Type, TypeKind};

/// The operators that are static members of a class without saying so.
const ALLOCATORS: [&str; 4] =
    ["operator new", "operator delete", "operator new[]", "operator delete[]"];

impl Checker<'_> {
    /// The overload that a declaration's declarator number `index` declares in the current scope.
    pub(super) fn callable(
        &mut self,
        declaration: &Rc<Declaration>,
        index: usize,
        class: Option<ClassId>,
        usual_side: Side,
    ) -> Result<Rc<Callable>> {
        let declarator = &declaration.declarators[index].declarator;
        let name = declarator.name.clone().ok_or(Error::ALREADY_REPORTED)?;
        let is_template = !declaration.template_parameters().is_empty();
        let signature =
            if is_template { None } else { Some(self.signature(declaration, index, class)?) };
        Ok(Rc::new(Callable {
            signature,
            name,
            side: declared_side(declaration.specifiers.keywords).unwrap_or(usual_side),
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
            bail!(name.span, "a function cannot be defined inside another";
                "is a `}}` missing above it?");
        }

        // This function may clash with the builtins of its name, or be a later overload of them.
        self.declare_postponed(&name.name);
        let qualifiers = &declaration.declarators[index].declarator.qualifiers;
        let owner = self.owner(false, qualifiers)?;
        let home = owner.unwrap_or_else(|| self.home_of_externals());
        if declaration.template.as_ref().is_some_and(Vec::is_empty) {
            return self.in_scope(home, |checker| checker.specialize_function(declaration, name));
        }

        let is_static =
            declaration.specifiers.keywords.is_static || ALLOCATORS.contains(&&*name.name);
        let class = match self.scopes[home].kind {
            ScopeKind::Class(class) if !is_static => Some(class),
            _ => None,
        };
        let callable =
            self.in_scope(home, |checker| checker.callable(declaration, index, class, Side::Host))?;
        self.note_function(&callable);
        let declared = self.add_overload(home, callable, owner.is_some())?;

        // The user's own functions are checked even if nothing calls them.
        if let Some(signature) = &declared.signature
            && let Some(FunctionDefinition::Code(..)) = declaration.definition.get()
            && !name.span.is_builtin()
            && !self.is_in_class_instance(home)
        {
            let id = self.function_id(&declared, &[], signature, name.span)?;
            let pending =
                PendingBody { callable: declared, bindings: Vec::new(), used_at: name.span };
            self.pending.entry(id).or_insert(pending);
            // A method waits, because it may need members that are still to come.
            if self.innermost().kind == ScopeKind::Namespace {
                self.define_now(id);
            }
        }
        Ok(())
    }

    /// The scope of a function or a global that is declared here. Inside a function, that is the
    /// namespace around it.
    pub(super) fn home_of_externals(&self) -> ScopeId {
        if self.at_file_level() { self.scope } else { self.namespace_around(self.scope) }
    }

    /// Whether a scope lies in an instance of a class template.
    fn is_in_class_instance(&self, scope: ScopeId) -> bool {
        self.outwards(scope).any(|outer| match self.scopes[outer].kind {
            ScopeKind::Class(class) => self.classes[class].instance_of.is_some(),
            _ => false,
        })
    }

    /// Keeps a function that a class defines with `friend`, for calls to find through arguments.
    pub(super) fn friend(&mut self, class: ClassId, declaration: &Rc<Declaration>) -> Result<()> {
        if declaration.definition.get().is_some() {
            let callable = self.callable(declaration, 0, None, Side::Host)?;
            let friends = &mut self.classes[class].friends;
            friends.entry(callable.name.name.clone()).or_default().push(callable);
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
        let derived = match declaration.specifiers.base {
            // The `*` or `&` of an `auto` result is applied once the result is worked out.
            BaseType::Auto => &declarator.derived[declarator.derived.len() - 1..],
            _ => &declarator.derived,
        };
        let base = self.declared_base(declaration)?;
        let TypeKind::Function(mut signature) = self.derive(base, derived, span)?.kind else {
            return Err(Error::ALREADY_REPORTED);
        };

        if signature.variadic && !declaration.span.is_builtin() {
            return Err(Error::unsupported(span, "functions with `...` parameters are"));
        }
        if declaration.specifiers.keywords.global && !signature.result.is_void() {
            bail!(span, "a kernel must return `void`";
                "write its result through a pointer parameter");
        }

        if let Some(class) = class {
            if declaration.specifiers.keywords.global {
                bail!(span, "a kernel cannot be a method";
                    "move it out of the class, and pass the object");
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
        let name = &callable.name;
        let symbol = self.scopes[home].symbols.entry(name.name.clone());
        let Symbol::Functions(overloads) = symbol.or_insert(Symbol::Functions(Vec::new())) else {
            bail!(name.span, "`{}` is already declared as something else", name.name);
        };

        // The built-in headers declare nothing twice, so their overloads need not be compared.
        let may_be_known = must_exist || !callable.is_builtin();
        let is_same = |earlier: &&Rc<Callable>| {
            may_be_known && earlier.scope == home && earlier.is_redeclared_by(&callable)
        };
        match overloads.iter().find(is_same) {
            Some(earlier) => {
                redeclare(earlier, &callable)?;
                Ok(earlier.clone())
            }
            None if must_exist => bail!(name.span, "this matches no earlier declaration";
                "the parameters and `const` must agree"),
            None => Ok(overloads.push_mut(callable).clone()),
        }
    }

    /// `template <> void f<int>(int)`.
    fn specialize_function(&mut self, declaration: &Rc<Declaration>, name: &Ident) -> Result<()> {
        let Symbol::Functions(overloads) = self.lookup(None, name)? else {
            bail!(name.span, "`{}` is not a function template", name.name);
        };
        let arguments = &declaration.declarators[0].declarator.arguments;
        let given = self.bindings(arguments.as_deref().unwrap_or_default())?;
        let wanted = self.signature(declaration, 0, None)?;

        for callable in overloads {
            let Some(bindings) = self.bindings_for(&callable, &given, &wanted.parameters, name)
            else {
                continue;
            };
            if declaration.definition.get().is_some() {
                let later =
                    LaterDefinition { bindings: Some(bindings), declaration: declaration.clone() };
                callable.definitions.borrow_mut().push(later);
            }
            return Ok(());
        }
        bail!(name.span, "this specialises no template of `{}`", name.name)
    }

    /// The template arguments, starting with those `given`, for which an overload has exactly the
    /// `wanted` parameters.
    fn bindings_for(
        &mut self,
        callable: &Callable,
        given: &[TemplateBinding],
        wanted: &[Type],
        name: &Ident,
    ) -> Option<Vec<TemplateBinding>> {
        let parameters = callable.declaration.template_parameters();
        let mut deduction = Deduction::new(parameters, given.to_vec(), name).ok()?;
        self.match_parameters(&mut deduction, callable.parameters(), wanted).ok()?;
        let bindings = self.complete_bindings(deduction, callable.scope, name).ok()?;
        let signature = self.signature_with(callable, &bindings).ok()?;
        (callable.written(&signature) == wanted).then_some(bindings)
    }

    /// The signature of an overload, for some template arguments if it is a template.
    pub(super) fn signature_with(
        &mut self,
        callable: &Callable,
        bindings: &[TemplateBinding],
    ) -> Result<Rc<Signature>> {
        if let Some(signature) = &callable.signature {
            return Ok(signature.clone());
        }
        let scope = self.bind(callable.scope, callable.declaration.template_parameters(), bindings);
        self.in_scope(scope, |checker| {
            checker.signature(&callable.declaration, callable.index, callable.class)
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
        bindings: &[TemplateBinding],
        signature: &Rc<Signature>,
        used_at: Span,
    ) -> Result<FunctionId> {
        let mut instances = callable.instances.borrow_mut();
        if let Some((_, known)) = instances.iter().find(|(known, _)| known == bindings) {
            return Ok(*known);
        } else if instances.len() == MAX_INSTANCES {
            bail!(used_at, "this template has more than {MAX_INSTANCES} instances");
        }

        let id = self.program.functions.next_key();
        let mut name = self.title(callable);
        if !bindings.is_empty() {
            name = instance_name(&name, bindings, used_at)?;
        }
        instances.push((bindings.to_vec(), id));
        if callable.side == Side::Kernel {
            let declared = Type::from(TypeKind::Function(signature.clone())).declare(&name);
            self.kernels.insert((self.linkage.roots.len(), declared), id);
        }
        if callable.keywords().is_constexpr {
            self.constexpr.insert(id);
        }

        self.program.functions.push(Function {
            name: name.into(),
            span: callable.name.span,
            side: callable.side,
            result: signature.result.clone(),
            parameter_count: signature.parameters.len(),
            locals: TiVec::new(),
            body: None,
            max_threads: None,
            tuning: Tuning::default(),
            steps: Vec::new(),
        });
        let pending =
            PendingBody { callable: callable.clone(), bindings: bindings.to_vec(), used_at };
        self.pending.insert(id, pending);
        Ok(id)
    }
}

/// Checks that a `later` declaration agrees with the `earlier` one, and gives that its body.
fn redeclare(earlier: &Callable, later: &Callable) -> Result<()> {
    let name = &later.name;
    let old_result = earlier.signature.as_ref().map(|signature| &signature.result);
    let new_result = later.signature.as_ref().map(|signature| &signature.result);
    let has_other_side = declared_side(later.keywords()).is_some_and(|side| side != earlier.side);
    if old_result != new_result || has_other_side {
        bail!(name.span, "`{}` does not match its earlier declaration", name.name;
            "the return type and `__global__`, `__device__` or `__host__` must agree");
    }

    if later.declaration.definition.get().is_some() {
        if earlier.is_defined() {
            bail!(name.span, "`{}` is already defined", name.name);
        }
        let definition = LaterDefinition { bindings: None, declaration: later.declaration.clone() };
        earlier.definitions.borrow_mut().push(definition);
    }
    Ok(())
}
