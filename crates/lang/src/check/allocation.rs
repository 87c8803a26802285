//! `new` and `delete`.

use super::overload::CallSite;
use super::special::SpecialMember;
use super::{Checker, Symbol, build, operator};
use crate::ast::{self, BinaryOp, Ident, Initializer, NewExpr};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, ExprKind};
use crate::source::Span;
use crate::types::{Scalar, Type};

impl Checker<'_> {
    pub(super) fn new_object(&mut self, syntax: &NewExpr, span: Span) -> Result<Expr> {
        let ty = self.type_name(&syntax.ty)?;
        self.complete(&ty, span)?;
        self.refuse_abstract(&ty, span)?;
        let Some(size) = ty.size().filter(|_| ty.referent().is_none()) else {
            bail!(span, "the size of `{ty}` is unknown")
        };

        let pointer = self.new_temporary(ty.without(true, true).pointer_to(), span);
        let mut steps = Vec::new();
        let mut bytes = build::constant(size, Scalar::ULong, span);
        let mut count = None;
        if let Some(length) = &syntax.count {
            let length = self.initial_value(length, &bytes.ty)?;
            if let Some(length) = length.constant()
                && let Ok(length) = usize::try_from(length)
                && let Some((_, extra)) = listed(syntax.initializer.as_ref()).get(length)
            {
                bail!(extra.span, "too many values for an array of {length}");
            }
            let kept = self.new_temporary(bytes.ty.clone(), span);
            steps.push(build::assign(kept.clone(), length, span));
            bytes = operator::binary(BinaryOp::Mul, kept.clone(), bytes, span)?;
            count = Some(kept);
        }

        let mut arguments = self.arguments(&syntax.placement)?;
        let memory = match &arguments[..] {
            [address] if address.ty.decayed().pointee().is_some() => self.read(arguments.remove(0)),
            _ => {
                arguments.insert(0, bytes);
                self.allocator("new", count.is_some(), &ty, arguments, span)?
            }
        };
        steps.push(build::assign(pointer.clone(), build::retype(memory, pointer.ty.clone()), span));

        let object = build::deref(pointer.clone(), span);
        match (count, &syntax.initializer) {
            (None, Some(initializer)) => {
                let value = self.initializer(initializer, &ty, span)?;
                steps.push(self.emplace(object, value));
            }
            (None, None) => {
                if let Some(value) = self.default_value(&ty, SpecialMember::Default, span)? {
                    steps.push(self.emplace(object, value));
                }
            }
            (Some(count), initializer) => {
                steps.extend(self.fill_array(&pointer, count, initializer.as_ref(), span)?)
            }
        }
        steps.push(build::copied(pointer));
        Ok(build::retype(build::sequence_of(steps, span), ty.pointer_to()))
    }

    /// The steps that give their values to the `count` elements of a new array.
    fn fill_array(
        &mut self,
        first: &Expr,
        count: Expr,
        initializer: Option<&Initializer>,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let element = build::deref(first.clone(), span).ty;
        match initializer {
            Some(Initializer::Arguments(arguments)) if !arguments.is_empty() => {
                bail!(span, "an array is initialised with a list in braces")
            }
            None if !self.needs(&element, SpecialMember::Default) => return Ok(Vec::new()),
            _ => {}
        }

        let listed = listed(initializer);
        let number = |number: usize| build::constant(number as u64, Scalar::ULong, span);
        let mut steps = Vec::new();
        for (index, (_, value)) in listed.iter().enumerate() {
            let address = operator::binary(BinaryOp::Add, first.clone(), number(index), span)?;
            let value = self.initial_value(value, &element)?;
            steps.push(self.emplace(build::deref(address, span), value));
        }

        let rest = operator::binary(BinaryOp::Add, first.clone(), number(listed.len()), span)?;
        let mut left = operator::binary(BinaryOp::Sub, count.clone(), number(listed.len()), span)?;
        // The list may prove longer than the array only when the program runs.
        if !listed.is_empty() {
            let has_room = operator::binary(BinaryOp::Gt, count, number(listed.len()), span)?;
            left = build::conditional(has_room, left, number(0), span);
        }
        let helper = if initializer.is_some() { "__zero_each" } else { "__make_each" };
        steps.push(self.call_builtin(helper, vec![rest, left], span)?);
        Ok(steps)
    }

    pub(super) fn delete(
        &mut self,
        pointer: &ast::Expr,
        is_array: bool,
        span: Span,
    ) -> Result<Expr> {
        let value = self.value(pointer)?;
        let Some(ty) = value.ty.pointee().map(|target| target.without(true, true)) else {
            bail!(value.span, "`delete` needs a pointer, not `{}`", value.ty);
        };
        self.complete(&ty, span)?;

        let kept = self.new_temporary(ty.clone().pointer_to(), span);
        let destruction = if is_array && self.needs(&ty, SpecialMember::Destroy) {
            Some(self.call_builtin("__destroy_allocated", vec![kept.clone()], span)?)
        } else {
            self.destroy_whole(build::deref(kept.clone(), span))?
        };
        let release = self.allocator("delete", is_array, &ty, vec![kept.clone()], span)?;
        let both = build::sequence_of(destruction.into_iter().chain([release]).collect(), span);

        // Deleting a null pointer does nothing.
        let guarded = [build::convert(kept.clone(), Scalar::Bool), both, build::nothing(span)];
        let guarded = Expr::new(ExprKind::Conditional(guarded.into()), Type::VOID, span);
        Ok(build::sequence(build::assign(kept, value, span), guarded))
    }

    /// Calls the class's `operator new` or `operator delete`, or else the program's.
    fn allocator(
        &mut self,
        word: &str,
        is_array: bool,
        ty: &Type,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let name = format!("operator {word}{}", if is_array { "[]" } else { "" });
        let own = ty.class().and_then(|class| self.find_in(self.classes[class].scope, &name));
        let found = own.or_else(|| self.find_outside_classes(self.root, &name));
        let Some(Symbol::Functions(overloads)) = found else {
            bail!(span, "`{name}` is not a function");
        };
        self.call_overloaded(&overloads, CallSite::new(&name, arguments, span))
    }
}

/// The values between the braces of an initialiser, if it has those.
fn listed(initializer: Option<&Initializer>) -> &[(Option<Ident>, ast::Expr)] {
    match initializer {
        Some(Initializer::Value(list)) if let ast::ExprKind::List(values) = &list.kind => values,
        _ => &[],
    }
}
