//! Virtual functions. An object starts with a pointer to its class's table of them.
//!
//! As under nvcc, the host and the GPU each have their own table, and a constructor stores that of
//! the side which runs it. So an object's virtual functions work only where it was made.

use std::rc::Rc;

use super::class::{ClassId, Member};
use super::overload::Candidate;
use super::special::Special;
use super::{Callable, Checker, Symbol, build};
use crate::ast::{self, DESTRUCTOR, StmtKind};
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind, FunctionId, GlobalId, Initial, Side, Space, Stmt, VIRTUAL_TABLE};
use crate::source::Span;
use crate::types::{Layout, Scalar, TABLE_POINTER, Type, TypeKind};

#[derive(Default)]
pub struct Virtuals {
    /// For each place in the table, the last function to override it.
    slots: Vec<Rc<Callable>>,
    /// The host's table and the GPU's, once something needs them.
    tables: [Option<GlobalId>; 2],
}

fn entry_type() -> Type {
    Type::VOID.pointer_to()
}

fn is_destructor(callable: &Callable) -> bool {
    &*callable.name.name == DESTRUCTOR
}

fn overrides(method: &Callable, inherited: &Callable) -> bool {
    let is_const = |callable: &Callable| {
        callable.declarator().declarator.function().map(|function| function.is_const)
    };
    let (Some(own), Some(other)) = (&method.signature, &inherited.signature) else { return false };
    method.name.name == inherited.name.name
        && method.written(own) == inherited.written(other)
        && is_const(method) == is_const(inherited)
}

impl Member {
    pub fn is_table_pointer(&self) -> bool {
        &*self.name == TABLE_POINTER
    }
}

impl Checker<'_> {
    pub(super) fn is_polymorphic(&self, ty: &Type) -> bool {
        ty.class().is_some_and(|class| !self.classes[class].virtuals.slots.is_empty())
    }

    /// Lays out the bases. The pointer to the table comes first, in one of them or by itself.
    pub(super) fn add_bases(
        &mut self,
        class: ClassId,
        syntax: &ast::Record,
        bases: Vec<(Type, Span)>,
        layout: &mut Layout,
    ) -> Result<()> {
        for (base, span) in &bases {
            self.complete(base, *span)?;
        }
        let (polymorphic, plain): (Vec<_>, Vec<_>) =
            bases.iter().partition(|(base, _)| self.is_polymorphic(base));
        if let [_, (_, span), ..] = polymorphic[..] {
            return Err(Error::unsupported(*span, "a second base with virtual functions is"));
        }
        let is_virtual = |member: &ast::Member| match &member.stmt.kind {
            StmtKind::Declaration(declaration) => declaration.specifiers.keywords.is_virtual,
            _ => false,
        };
        if polymorphic.is_empty() && syntax.members.iter().flatten().any(is_virtual) {
            let pointer = Member::new(TABLE_POINTER.into(), class, entry_type().pointer_to());
            self.add_member(layout, pointer, 1, syntax.span)?;
        }
        for (base, span) in polymorphic.into_iter().chain(plain) {
            let member = Member { is_base: true, ..Member::new("".into(), class, base.clone()) };
            self.add_member(layout, member, 1, *span)?;
        }
        // They are still made in the order in which they were named.
        self.classes[class]
            .parts
            .sort_by_key(|part| bases.iter().position(|base| base.0 == part.ty));
        Ok(())
    }

    /// Fills the places of a class's table, once its members are known.
    pub(super) fn find_virtuals(&mut self, class: ClassId) -> Result<()> {
        let bases = self.classes[class].parts.iter().filter(|part| part.is_base);
        let bases = bases.filter_map(|base| base.ty.class());
        let mut slots: Vec<_> =
            bases.flat_map(|base| self.classes[base].virtuals.slots.clone()).collect();

        for method in self.methods_in_order(class) {
            let function = method.declarator().declarator.function();
            match slots.iter_mut().find(|inherited| overrides(&method, inherited)) {
                Some(slot) => *slot = method,
                None if function.is_some_and(|function| function.overrides) => {
                    let title = self.title(&method);
                    bail!(method.name.span, "`{title}` overrides no virtual function of a base";
                        "its name, its parameters and `const` must be the same as there")
                }
                None if method.keywords().is_virtual => slots.push(method),
                None => {}
            }
        }
        if !slots.is_empty() {
            use Special::*;
            let destroys = slots.iter().any(|slot| is_destructor(slot)).then_some(Destroy);
            for special in
                [Default, Zero, Copy, Move, Assign, MoveAssign].into_iter().chain(destroys)
            {
                self.classes[class].needs.entry(special).or_default();
            }
        }
        self.classes[class].virtuals.slots = slots;
        Ok(())
    }

    fn methods_in_order(&self, class: ClassId) -> Vec<Rc<Callable>> {
        let mut methods = Vec::new();
        for symbol in self.scopes[self.classes[class].scope].symbols.values() {
            if let Symbol::Functions(overloads) = symbol {
                methods
                    .extend(overloads.iter().filter(|method| method.class == Some(class)).cloned());
            }
        }
        methods.sort_by_key(|method| method.declaration.position.get());
        methods
    }

    /// Refuses an object of a class that leaves a pure virtual function undefined.
    pub(super) fn refuse_abstract(&self, ty: &Type, span: Span) -> Result<()> {
        let Some(class) = ty.innermost_element().class() else { return Ok(()) };
        let is_missing = |slot: &&Rc<Callable>| {
            slot.keywords().is_pure && (!is_destructor(slot) || slot.class == Some(class))
        };
        match self.classes[class].virtuals.slots.iter().find(is_missing) {
            Some(pure) => {
                let ty = &self.classes[class].ty;
                bail!(span, "`{ty}` is abstract, so there can be no object of it";
                    "derive a class that defines `{}`", self.title(pure))
            }
            None => Ok(()),
        }
    }

    /// What a constructor does after making one of its parts. Once the bases are made, virtual
    /// calls go to the class's own functions.
    pub(super) fn after_making(&mut self, part: &Rc<Member>, span: Span) -> Result<Option<Stmt>> {
        let parts = &self.classes[part.class].parts;
        let last_base = parts.iter().rfind(|part| part.is_base || part.is_table_pointer());
        if last_base.is_some_and(|last| Rc::ptr_eq(last, part)) {
            self.adopt_table(part.class, span)
        } else {
            Ok(None)
        }
    }

    /// Makes `this` point to its class's table, if it has one.
    pub(super) fn adopt_table(&mut self, class: ClassId, span: Span) -> Result<Option<Stmt>> {
        if self.classes[class].virtuals.slots.is_empty() {
            return Ok(None);
        }
        let table = match self.body.side {
            Side::Host => self.table(class, Side::Host, span)?,
            Side::Device | Side::Kernel => self.table(class, Side::Device, span)?,
            Side::Both => {
                let is_on_gpu = Expr::new(
                    ExprKind::Intrinsic(Intrinsic::IsOnGpu, Vec::new()),
                    Scalar::Bool,
                    span,
                );
                let on_gpu = self.table(class, Side::Device, span)?;
                build::conditional(is_on_gpu, on_gpu, self.table(class, Side::Host, span)?, span)
            }
        };
        Ok(Some(build::statement(build::assign(table_pointer(self.this(span)), table, span))))
    }

    /// The address of a class's table on one side. It lacks the functions of the other side.
    fn table(&mut self, class: ClassId, side: Side, span: Span) -> Result<Expr> {
        let slots = self.classes[class].virtuals.slots.clone();
        let ty = Type::from(TypeKind::Array(entry_type().into(), Some(slots.len() as u64)));
        let index = usize::from(side == Side::Device);
        let id = self.classes[class].virtuals.tables[index].unwrap_or(self.program.globals.len());
        if self.classes[class].virtuals.tables[index].replace(id).is_none() {
            let space = if side == Side::Device { Space::Constant } else { Space::Host };
            self.add_global(VIRTUAL_TABLE.into(), ty.clone(), space, span);
            for (offset, slot) in (0..).step_by(8).zip(&slots) {
                let function = self.function_in_slot(class, slot, span)?;
                let is_here = |&id: &FunctionId| {
                    [side, Side::Both].contains(&self.program.functions[id].side)
                };
                if let Some(function) = function.filter(is_here) {
                    self.program.globals[id].initial.push((offset, Initial::Function(function)));
                }
            }
        }
        Ok(self.read(Expr::new(ExprKind::Global(id), ty, span)))
    }

    fn function_in_slot(
        &mut self,
        class: ClassId,
        slot: &Rc<Callable>,
        span: Span,
    ) -> Result<Option<FunctionId>> {
        let is_written = slot.class == Some(class) && !slot.is_defaulted();
        let function = match &slot.signature {
            _ if is_destructor(slot) && !is_written => {
                self.unwritten(class, Special::Destroy, span)?
            }
            Some(signature) if !slot.keywords().is_pure => {
                let mut chosen = Candidate {
                    callable: slot.clone(),
                    bindings: Vec::new(),
                    signature: signature.clone(),
                    fits: Vec::new(),
                };
                self.refer_to(&mut chosen, slot.name.span)?
            }
            _ => return Ok(None),
        };
        Ok(if let ExprKind::Function(id) = function.kind { Some(id) } else { None })
    }

    /// The place in the table through which a method is called, unless the object's class is known.
    pub(super) fn slot_of(&self, method: &Rc<Callable>, object: &Expr) -> Option<usize> {
        let slots = &self.classes[method.class?].virtuals.slots;
        let slot = slots.iter().position(|slot| Rc::ptr_eq(slot, method))?;
        (matches!(object.kind, ExprKind::Deref(_) | ExprKind::Conditional(_))
            && !is_destructor(method))
        .then_some(slot)
    }

    /// `arguments` follow the object.
    pub(super) fn call_through_table(
        &mut self,
        slot: usize,
        object: Expr,
        mut arguments: Vec<Expr>,
        result: Type,
        span: Span,
    ) -> Expr {
        let address = self.address_of(object);
        let this = self.new_local("".into(), address.ty.clone(), span);
        let table = table_pointer(build::deref(build::assign(this.clone(), address, span), span));
        let function = build::deref(build::moved(table, 8 * slot as i64), span);
        arguments.insert(0, this);
        self.call_value(function, arguments, result, span)
    }

    /// As [`Self::destroy`], for an object that may be of a derived class.
    pub(super) fn destroy_whole(&mut self, object: Expr) -> Result<Option<Expr>> {
        let slots = object.ty.class().map_or(&[][..], |class| &self.classes[class].virtuals.slots);
        let span = object.span;
        match slots.iter().position(|slot| is_destructor(slot)) {
            Some(slot) => {
                Ok(Some(self.call_through_table(slot, object, Vec::new(), Type::VOID, span)))
            }
            None => self.destroy(object),
        }
    }
}

fn table_pointer(object: Expr) -> Expr {
    let span = object.span;
    Expr::new(ExprKind::Field(object.into(), 0), entry_type().pointer_to(), span)
}
