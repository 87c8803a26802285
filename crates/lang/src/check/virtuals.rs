//! Virtual functions. An object starts with a pointer to its class's table of them.
//!
//! As under nvcc, the host and the GPU each have their own table, and a constructor stores that of
//! the side which runs it. So an object's virtual functions work only where it was made.

use std::rc::Rc;

use super::class::ClassPart;
use super::overload::Candidate;
use super::special::SpecialMember;
use super::{Callable, Checker, Symbol, build};
use crate::ast::{self, StmtKind};
use crate::diagnostic::{Error, Result, bail};
use crate::ids::ClassId;
use crate::intrinsic::Intrinsic;
use crate::ir::{
    Expr, ExprKind, FunctionId, GlobalId, GlobalSpace, InitialPart, Side, Stmt, VIRTUAL_TABLE,
};
use crate::source::Span;
use crate::types::{Layout, Scalar, TABLE_POINTER, Type, TypeKind};

/// The size of a slot in a table, which is that of a pointer.
const SLOT_BYTES: usize = 8;

/// The virtual functions of one class.
#[derive(Default)]
pub struct VirtualFunctions {
    /// For each place in the table, the last function to override it.
    slots: Vec<Rc<Callable>>,
    /// The host's table and the GPU's, once something needs them.
    tables: [Option<GlobalId>; 2],
}

fn entry_type() -> Type {
    Type::VOID.pointer_to()
}

fn overrides(method: &Callable, inherited: &Callable) -> bool {
    let Some(own) = &method.signature else { return false };
    let Some(other) = &inherited.signature else { return false };
    method.name.name == inherited.name.name
        && method.written(own) == inherited.written(other)
        && method.is_const() == inherited.is_const()
}

impl ClassPart {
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
        syntax: &ast::RecordSpecifier,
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
            let pointer = ClassPart::new(TABLE_POINTER.into(), class, entry_type().pointer_to());
            self.add_member(layout, pointer, 1, syntax.span)?;
        }
        for (base, span) in polymorphic.into_iter().chain(plain) {
            let member =
                ClassPart { is_base: true, ..ClassPart::new("".into(), class, base.clone()) };
            self.add_member(layout, member, 1, *span)?;
        }

        // The bases are still constructed in the order in which they were named.
        let parts = &mut self.classes[class].parts;
        parts.sort_by_key(|part| bases.iter().position(|(base, _)| *base == part.ty));
        Ok(())
    }

    /// Fills the places of a class's table, once its members are known.
    pub(super) fn find_virtuals(&mut self, class: ClassId) -> Result<()> {
        let bases = self.bases(class).filter_map(|base| base.ty.class());
        let mut slots: Vec<_> =
            bases.flat_map(|base| self.classes[base].virtuals.slots.clone()).collect();

        for method in self.methods_in_order(class) {
            let function = method.function_syntax();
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

        // Every way to make or assign an object must look after the pointer to its table.
        if !slots.is_empty() {
            let is_destructor_virtual = slots.iter().any(|slot| slot.is_destructor());
            for &special in <SpecialMember as strum::VariantArray>::VARIANTS {
                if special != SpecialMember::Destroy || is_destructor_virtual {
                    self.classes[class].needs.entry(special).or_default();
                }
            }
        }
        self.classes[class].virtuals.slots = slots;
        Ok(())
    }

    fn methods_in_order(&self, class: ClassId) -> Vec<Rc<Callable>> {
        let mut methods = Vec::new();
        for symbol in self.scopes[self.classes[class].scope].symbols.values() {
            if let Symbol::Functions(overloads) = symbol {
                let own = overloads.iter().filter(|method| method.class == Some(class));
                methods.extend(own.cloned());
            }
        }
        methods.sort_by_key(|method| method.declaration.position.get());
        methods
    }

    /// Refuses an object of a class that leaves a pure virtual function undefined.
    pub(super) fn refuse_abstract(&self, ty: &Type, span: Span) -> Result<()> {
        let Some(class) = ty.innermost_element().class() else { return Ok(()) };
        let is_missing = |slot: &&Rc<Callable>| {
            slot.keywords().is_pure && (!slot.is_destructor() || slot.class == Some(class))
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
    pub(super) fn after_making(
        &mut self,
        part: &Rc<ClassPart>,
        span: Span,
    ) -> Result<Option<Stmt>> {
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
                let is_on_gpu =
                    build::intrinsic(Intrinsic::IsOnGpu, Vec::new(), Scalar::Bool, span);
                let on_gpu = self.table(class, Side::Device, span)?;
                let on_host = self.table(class, Side::Host, span)?;
                build::conditional(is_on_gpu, on_gpu, on_host, span)
            }
        };
        let store = build::assign(table_pointer(self.this(span)), table, span);
        Ok(Some(build::statement(store)))
    }

    /// The address of a class's table on one side. The table is made on first use.
    fn table(&mut self, class: ClassId, side: Side, span: Span) -> Result<Expr> {
        let virtuals = &self.classes[class].virtuals;
        let length = virtuals.slots.len() as u64;
        let ty = Type::from(TypeKind::Array(entry_type().into(), Some(length)));
        let index = usize::from(side == Side::Device);

        let id = match virtuals.tables[index] {
            Some(id) => id,
            None => {
                // The table is known before it is filled, because its functions may ask for it.
                let id = self.program.globals.next_key();
                self.classes[class].virtuals.tables[index] = Some(id);
                let space =
                    if side == Side::Device { GlobalSpace::Constant } else { GlobalSpace::Host };
                self.add_global(VIRTUAL_TABLE.into(), ty.clone(), space, span);
                self.fill_table(id, class, side, span)?;
                id
            }
        };
        Ok(self.read(Expr::new(ExprKind::Global(id), ty, span)))
    }

    /// Puts into a table the virtual functions that `side` can run. The other slots stay null.
    fn fill_table(
        &mut self,
        table: GlobalId,
        class: ClassId,
        side: Side,
        span: Span,
    ) -> Result<()> {
        let slots = self.classes[class].virtuals.slots.clone();
        for (offset, slot) in (0..).step_by(SLOT_BYTES).zip(&slots) {
            if let Some(function) = self.function_in_slot(class, slot, span)?
                && [side, Side::Both].contains(&self.program.functions[function].side)
            {
                self.program.globals[table].initial.push((offset, InitialPart::Function(function)));
            }
        }
        Ok(())
    }

    fn function_in_slot(
        &mut self,
        class: ClassId,
        slot: &Rc<Callable>,
        span: Span,
    ) -> Result<Option<FunctionId>> {
        let is_written = slot.class == Some(class) && !slot.is_defaulted();
        let function = match &slot.signature {
            _ if slot.is_destructor() && !is_written => {
                self.implicit_function(class, SpecialMember::Destroy, span)?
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

    /// The slot through which a method is called, unless the object's class is known.
    pub(super) fn slot_of(&self, method: &Rc<Callable>, object: &Expr) -> Option<usize> {
        let slots = &self.classes[method.class?].virtuals.slots;
        let slot = slots.iter().position(|slot| Rc::ptr_eq(slot, method))?;
        let may_be_derived = matches!(object.kind, ExprKind::Deref(_) | ExprKind::Conditional(_));
        (may_be_derived && !method.is_destructor()).then_some(slot)
    }

    /// Calls the virtual function in `slot`, with the object before the `arguments`.
    pub(super) fn call_through_table(
        &mut self,
        slot: usize,
        object: Expr,
        mut arguments: Vec<Expr>,
        result: Type,
        span: Span,
    ) -> Expr {
        let address = self.address_of(object);
        let this = self.new_temporary(address.ty.clone(), span);
        let object = build::deref(build::assign(this.clone(), address, span), span);
        let entry = build::moved(table_pointer(object), (SLOT_BYTES * slot) as i64);
        let function = build::deref(entry, span);

        arguments.insert(0, this);
        self.call_value(function, arguments, result, span)
    }

    /// As [`Self::destroy`], for an object that may be of a derived class.
    pub(super) fn destroy_whole(&mut self, object: Expr) -> Result<Option<Expr>> {
        let slots = object.ty.class().map_or(&[][..], |class| &self.classes[class].virtuals.slots);
        let span = object.span;
        match slots.iter().position(|slot| slot.is_destructor()) {
            Some(slot) => {
                Ok(Some(self.call_through_table(slot, object, Vec::new(), Type::VOID, span)))
            }
            None => self.destroy(object),
        }
    }
}

fn table_pointer(object: Expr) -> Expr {
    let span = object.span;
    build::field(object, 0, entry_type().pointer_to(), span)
}
