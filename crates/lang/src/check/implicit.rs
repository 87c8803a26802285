//! The constructors, assignments and destructors that a class gets without writing them.

use typed_index_collections::TiVec;

use super::class::ClassPart;
use super::special::SpecialMember;
use super::{BodyState, Checker, Nesting, build};
use crate::diagnostic::Result;
use crate::ids::ClassId;
use crate::ir::{Expr, ExprKind, LocalId, Side, Stmt, StmtKind};
use crate::source::Span;
use crate::types::{Type, TypeKind};

/// The local that refers to the object which an implicit function copies or moves from.
const SOURCE: LocalId = LocalId::new(1);

impl Checker<'_> {
    /// A pointer to the function that does `special` to each part of a class in turn. The function
    /// is made on first use.
    pub(super) fn implicit_function(
        &mut self,
        class: ClassId,
        special: SpecialMember,
        span: Span,
    ) -> Result<Expr> {
        if let Some(&Some(id)) = self.classes[class].needs.get(&special) {
            return Ok(build::function(id, span));
        }
        let parameter_count = if special.has_source() { 2 } else { 1 };
        let id = self.add_routine(TiVec::new(), parameter_count, Vec::new(), span);
        self.classes[class].needs.insert(special, Some(id));
        self.constexpr.insert(id);

        let body = BodyState {
            function: Some(id),
            side: Side::Both,
            is_either: true,
            class: Some(class),
            ..BodyState::default()
        };
        let (statements, body) = self.in_body(body, self.classes[class].scope, |checker| {
            checker.implicit_statements(class, special, span)
        });

        let ty = self.classes[class].ty.clone();
        let function = &mut self.program.functions[id];
        function.name = ty.to_string().into();
        function.side = Side::Both;
        function.locals = body.locals;
        function.steps = body.unwinding.steps;
        function.result = if special.is_assignment() { ty.pointer_to() } else { Type::VOID };
        let statements = statements.map_err(|error| error.blame(span))?;
        function.body = Some(build::block(statements, span));
        Ok(build::function(id, span))
    }

    /// Declares the parameters of an implicit function, and gives its statements.
    fn implicit_statements(
        &mut self,
        class: ClassId,
        special: SpecialMember,
        span: Span,
    ) -> Result<Vec<Stmt>> {
        let ty = self.classes[class].ty.clone();
        let keeps_source = matches!(special, SpecialMember::Copy | SpecialMember::Assign);
        let source = ty.qualified(keeps_source, false).reference_to(false);
        self.new_local("this".into(), ty.reference_to(false), span);
        self.new_temporary(source, span);

        let mut parts = self.classes[class].parts.clone();
        if special == SpecialMember::Destroy {
            parts.reverse();
        } else if special.is_assignment() {
            parts.retain(|part| !part.is_table_pointer());
        }

        let constructs = !special.is_assignment() && special != SpecialMember::Destroy;
        let mut statements = Vec::new();
        for part in &parts {
            let step = self.deeper(Nesting::Definition, span, |checker| {
                checker.special_for_part(part, special, span)
            })?;
            statements.extend(step.map(build::statement));
            if constructs {
                statements.extend(self.after_making(part, span)?);
            }
        }

        if special.is_assignment() {
            let this = self.address_of(self.this(span));
            statements.push(Stmt { kind: StmtKind::Return(Some(this)), span });
        }
        Ok(statements)
    }

    /// Does `special` to one part of `this`.
    pub(super) fn special_for_part(
        &mut self,
        part: &ClassPart,
        special: SpecialMember,
        span: Span,
    ) -> Result<Option<Expr>> {
        let place = self.part_of(self.this(span), part, span);
        let step = match special {
            SpecialMember::Default | SpecialMember::Zero => {
                self.part_default(part, special, span)?.map(|value| self.emplace(place, value))
            }
            SpecialMember::Destroy => self.destroy(place)?,
            SpecialMember::Copy
            | SpecialMember::Move
            | SpecialMember::Assign
            | SpecialMember::MoveAssign => Some(self.copy_part(place, part, special, span)?),
        };
        Ok(step.map(|step| self.end_full_expression(step)))
    }

    /// Gives `place`, which is a part of `this`, the value of the same part of the source.
    fn copy_part(
        &mut self,
        place: Expr,
        part: &ClassPart,
        special: SpecialMember,
        span: Span,
    ) -> Result<Expr> {
        let other = Expr::new(ExprKind::Local(SOURCE), self.body.locals[SOURCE].ty.clone(), span);
        let mut source = self.part_of(build::deref(other, span), part, span);
        if matches!(special, SpecialMember::Move | SpecialMember::MoveAssign)
            && part.ty.class().is_some()
        {
            source = self.expiring(source);
        }

        if !self.needs(&part.ty, special) {
            return Ok(build::assign(place, source, span));
        }
        if special.is_assignment() {
            return self.assign_object(place, source, span);
        }
        let value = match part.ty.kind {
            TypeKind::Array(..) => self.copy_array(source)?,
            _ => self.construct(&part.ty, vec![source], span)?,
        };
        Ok(self.emplace(place, value))
    }

    /// What a part starts as when nothing gives it a value.
    pub(super) fn part_default(
        &mut self,
        part: &ClassPart,
        special: SpecialMember,
        span: Span,
    ) -> Result<Option<Expr>> {
        let Some(initializer) = part.initializer() else {
            return self.default_value(&part.ty, special, span);
        };
        let value = self.in_scope(self.classes[part.class].scope, |checker| {
            checker.deeper(Nesting::Definition, span, |checker| {
                checker.initializer(initializer, &part.ty, span)
            })
        })?;
        Ok(Some(value))
    }
}
