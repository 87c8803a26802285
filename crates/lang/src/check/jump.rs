//! Labels, and the statements that jump: `switch`, `goto`, `break`, `continue` and `return`.

use rustc_hash::FxHashMap;

use super::lifetime::{ExitKind, OBJECTS_PER_LABEL};
use super::special::SpecialMember;
use super::{Checker, build};
use crate::ast::{self, Ident};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{
    Expr, FIRST_MADE_UP_LABEL, Function, FunctionId, LabelId, LocalId, Stmt, StmtKind,
};
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type};

/// What the jumps in one function can reach.
#[derive(Default)]
pub struct JumpTargets {
    labels: FxHashMap<Name, NamedLabel>,
    label_count: usize,
    /// The temporary that holds the result while objects are destroyed.
    result: Option<Expr>,
    switches: Vec<OpenSwitch>,
    /// How many objects are alive where `break` and `continue` lead, innermost last.
    pub breaks: Vec<usize>,
    pub continues: Vec<usize>,
    pub blocks: Vec<OpenBlock>,
}

/// A block whose end has not been reached yet.
pub struct OpenBlock {
    /// How many objects are alive at the start of the block.
    pub objects: usize,
    /// The labels that stand directly in the block.
    pub labels: Vec<Name>,
}

/// A label that the program has written, or jumps to.
struct NamedLabel {
    id: LabelId,
    first_use: Span,
    /// How many objects are alive at the label, once it has been passed.
    objects: Option<usize>,
}

/// A `switch` whose cases are being collected.
struct OpenSwitch {
    scalar: Scalar,
    cases: Vec<(u64, LabelId)>,
    default: Option<LabelId>,
}

impl JumpTargets {
    fn named(&mut self, name: &Ident) -> &mut NamedLabel {
        self.label_count += 1;
        let id = LabelId::new(self.label_count);
        let label = NamedLabel { id, first_use: name.span, objects: None };
        self.labels.entry(name.name.clone()).or_insert(label)
    }

    pub fn made_up_label(&mut self) -> LabelId {
        self.label_count += 1;
        LabelId::new(FIRST_MADE_UP_LABEL.index() + self.label_count)
    }

    /// An error for each label that a `goto` names, but that the function lacks.
    pub fn missing_labels(&self) -> impl Iterator<Item = Error> {
        let missing = self.labels.iter().filter(|(_, label)| label.objects.is_none());
        missing.map(|(name, label)| {
            let message = format!("there is no label `{name}`");
            Error::new(label.first_use, message)
        })
    }

    /// How many objects will still be alive at a label further down, if `objects` are alive now.
    fn objects_at_later_label(&self, name: &Name, objects: usize) -> usize {
        let home = self.blocks.iter().position(|block| block.labels.contains(name));
        let outermost_left = home.and_then(|home| self.blocks.get(home + 1));
        outermost_left.map_or(objects, |block| block.objects)
    }
}

impl Checker<'_> {
    pub(super) fn label(&mut self, name: &Ident) -> Result<LabelId> {
        let label = self.body.jumps.named(name);
        if label.objects.replace(self.body.cleanups.len()).is_some() {
            bail!(name.span, "there is already a label `{}`", name.name);
        }
        Ok(label.id)
    }

    pub(super) fn goto_statement(&mut self, name: &Ident, span: Span) -> Result<StmtKind> {
        let if_later = self.body.jumps.objects_at_later_label(&name.name, self.body.cleanups.len());
        let label = self.body.jumps.named(name);
        let id = label.id;
        let kept = label.objects.unwrap_or(if_later);
        self.jump_with_cleanups(ExitKind::Goto(id), StmtKind::Goto(id), kept, None, span)
            .map(as_one)
    }

    pub(super) fn break_statement(&mut self, span: Span) -> Result<StmtKind> {
        let Some(&kept) = self.body.jumps.breaks.last() else {
            bail!(span, "`break` is not inside a loop or a `switch`");
        };
        self.jump_with_cleanups(ExitKind::Break, StmtKind::Break, kept, None, span).map(as_one)
    }

    pub(super) fn continue_statement(&mut self, span: Span) -> Result<StmtKind> {
        let Some(&kept) = self.body.jumps.continues.last() else {
            bail!(span, "`continue` is not inside a loop");
        };
        self.jump_with_cleanups(ExitKind::Continue, StmtKind::Continue, kept, None, span)
            .map(as_one)
    }

    pub(super) fn switch(&mut self, value: &ast::Expr, body: &ast::Stmt) -> Result<StmtKind> {
        let value = self.value(value)?;
        let value = self.end_full_expression(value);
        let scalar = match value.ty.arithmetic() {
            Some(scalar) if !scalar.is_float() => scalar.promoted(),
            _ => bail!(value.span, "`switch` needs an integer, not `{}`", value.ty),
        };

        self.body.jumps.switches.push(OpenSwitch { scalar, cases: Vec::new(), default: None });
        self.body.jumps.breaks.push(self.body.cleanups.len());
        let body = self.substatement(body);
        self.body.jumps.breaks.pop();
        let OpenSwitch { cases, default, .. } =
            self.body.jumps.switches.pop().ok_or(Error::ALREADY_REPORTED)?;
        Ok(StmtKind::Switch { value: build::convert(value, scalar), cases, default, body })
    }

    /// `case value:`, or `default:` without one.
    pub(super) fn case(&mut self, value: Option<&ast::Expr>, span: Span) -> Result<LabelId> {
        let value = value.map(|value| self.integer_constant(value)).transpose()?;
        let jumps = &mut self.body.jumps;
        let Some(switch) = jumps.switches.last_mut() else {
            bail!(span, "this is not inside a `switch`")
        };

        jumps.label_count += 1;
        let label = LabelId::new(jumps.label_count);
        match value.and_then(|value| build::integer(value, switch.scalar, span).constant()) {
            Some(bits) if switch.cases.iter().all(|(known, _)| *known != bits) => {
                switch.cases.push((bits, label))
            }
            None if switch.default.is_none() => switch.default = Some(label),
            _ => bail!(span, "this `switch` already has this case"),
        }
        Ok(label)
    }

    pub(super) fn return_statement(
        &mut self,
        syntax: Option<&ast::Expr>,
        span: Span,
    ) -> Result<StmtKind> {
        let id = self.body.function.ok_or(Error::ALREADY_REPORTED)?;
        let value = syntax.map(|value| self.operand(value)).transpose()?;
        if let Some(declaration) = self.body.undeduced.take()
            && let Some(value) = &value
        {
            let derived = &declaration.declarators[0].declarator.derived;
            let around_result = &derived[..derived.len() - 1];
            let ty = self.deduce_auto(&declaration.specifiers, around_result, value)?;
            self.program.functions[id].result = ty.unqualified();
        }

        let ty = self.program.functions[id].result.clone();
        let statements = match (syntax, value) {
            (Some(syntax), Some(value)) if self.is_pinned(&ty) => {
                self.return_in_place(syntax, value, &ty, span)?
            }
            (_, value) => self.return_value(id, value, ty, span)?,
        };
        Ok(as_one(statements))
    }

    /// Returns a pinned object, which is made at the address that the caller has given.
    fn return_in_place(
        &mut self,
        syntax: &ast::Expr,
        value: Expr,
        ty: &Type,
        span: Span,
    ) -> Result<Vec<Stmt>> {
        let made = self.make_result(syntax, value, ty)?;
        let made = self.end_full_expression(made);
        let mut statements = vec![Stmt { kind: StmtKind::Expr(made), span }];
        statements.extend(self.leave_function(None, self.body.result_site.named, span)?);
        Ok(statements)
    }

    /// Returns nothing, or a value that can move as its bytes. `ty` is the function's result.
    fn return_value(
        &mut self,
        id: FunctionId,
        value: Option<Expr>,
        ty: Type,
        span: Span,
    ) -> Result<Vec<Stmt>> {
        let Function { name, parameter_count, .. } = &self.program.functions[id];

        // A local that is returned becomes the result, and a parameter is moved from.
        let is_object =
            self.needs(&ty, SpecialMember::Copy) || self.needs(&ty, SpecialMember::Destroy);
        let returned_local = match &value {
            Some(value) if is_object && value.ty.kind == ty.kind => value.local(),
            _ => None,
        };
        let shares_code = self.body.cleanups.len() >= OBJECTS_PER_LABEL;
        let spared =
            returned_local.filter(|local| local.index() >= *parameter_count && !shares_code);

        let value = match value {
            None if !ty.is_void() => bail!(span, "`{name}` must return a `{ty}`"),
            Some(value) if ty.is_void() && !value.ty.is_void() => {
                bail!(value.span, "`{name}` is `void` and returns no value")
            }
            Some(value) if !ty.is_void() && spared.is_none() => {
                let value = if returned_local.is_some() { self.expiring(value) } else { value };
                Some(self.convert(value, &ty)?)
            }
            value => value,
        };
        let mut value = value.map(|value| self.end_full_expression(value));

        // The value is worked out before any object that it may read is destroyed.
        let mut statements = Vec::new();
        let destroys = self.body.cleanups.iter().any(|cleanup| !cleanup.is_for(spared));
        if destroys && let Some(early) = value.take() {
            if ty.is_void() {
                statements.push(build::statement(early));
            } else {
                let kept = Expr { span, ..self.result_variable(ty, span) };
                statements.push(build::statement(build::assign(kept.clone(), early, span)));
                value = Some(kept);
            }
        }
        statements.extend(self.leave_function(value, spared, span)?);
        Ok(statements)
    }

    /// Destroys every object but the `spared` local, and returns.
    fn leave_function(
        &mut self,
        value: Option<Expr>,
        spared: Option<LocalId>,
        span: Span,
    ) -> Result<Vec<Stmt>> {
        self.jump_with_cleanups(ExitKind::Return, StmtKind::Return(value), 0, spared, span)
    }

    /// The temporary in which all `return`s of a function keep their value.
    fn result_variable(&mut self, ty: Type, span: Span) -> Expr {
        let known = self.body.jumps.result.take();
        let variable = known.unwrap_or_else(|| self.new_temporary(ty, span));
        self.body.jumps.result.insert(variable).clone()
    }
}

/// Some statements as a single one.
fn as_one(mut statements: Vec<Stmt>) -> StmtKind {
    if statements.len() == 1 { statements.remove(0).kind } else { StmtKind::Block(statements) }
}
