//! `new` and `delete`.

use super::overload::Call;
use super::special::Special;
use super::{Checker, Symbol, build, operator};
use crate::ast::{self, BinaryOp, Initializer, New};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, ExprKind};
use crate::source::Span;
use crate::types::{Scalar, Type};

impl Checker<'_> {
    pub(super) fn new_object(&mut self, syntax: &New, span: Span) -> Result<Expr> {
        let ty = self.type_name(&syntax.ty)?;
        self.complete(&ty, span)?;
        self.refuse_abstract(&ty, span)?;
        let Some(size) = ty.size().filter(|_| ty.referent().is_none()) else {
            bail!(span, "the size of `{ty}` is unknown")
        };
        let pointer = self.new_local("".into(), ty.without(true, true).pointer_to(), span);
        let (mut bytes, mut steps) = (build::constant(size, Scalar::ULong, span), Vec::new());
        let mut count = None;
        if let Some(length) = &syntax.count {
            let (value, kept) = (
                self.initial_value(length, &bytes.ty)?,
                self.new_local("".into(), bytes.ty.clone(), span),
            );
            steps.push(build::assign(kept.clone(), value, span));
            (bytes, count) =
                (operator::binary(BinaryOp::Mul, kept.clone(), bytes, span)?, Some(kept));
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
            (None, None) => steps.extend(
                self.default_value(&ty, Special::Default, span)?.map(|it| self.emplace(object, it)),
            ),
            (Some(count), initializer) => {
                steps.extend(self.fill_array(&pointer, count, initializer.as_ref(), span)?)
            }
        }
        steps.push(build::copied(pointer));
        Ok(build::retype(build::sequence_of(steps, span), ty.pointer_to()))
    }

    fn fill_array(
        &mut self,
        first: &Expr,
        count: Expr,
        initializer: Option<&Initializer>,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let (element, mut steps) = (build::deref(first.clone(), span).ty, Vec::new());
        let listed = match initializer {
            Some(Initializer::Value(ast::Expr { kind: ast::ExprKind::List(all), .. })) => &all[..],
            Some(Initializer::Arguments(all)) if !all.is_empty() => {
                bail!(span, "an array is initialised with a list in braces")
            }
            None if !self.needs(&element, Special::Default) => return Ok(steps),
            _ => &[],
        };
        let index = |index: usize| build::constant(index as u64, Scalar::ULong, span);
        for (at, (_, value)) in listed.iter().enumerate() {
            let (place, value) = (
                operator::binary(BinaryOp::Add, first.clone(), index(at), span)?,
                self.initial_value(value, &element)?,
            );
            steps.push(self.emplace(build::deref(place, span), value));
        }
        let rest = operator::binary(BinaryOp::Add, first.clone(), index(listed.len()), span)?;
        let count = operator::binary(BinaryOp::Sub, count, index(listed.len()), span)?;
        steps.push(self.call_builtin(
            if initializer.is_some() { "__zero_each" } else { "__make_each" },
            vec![rest, count],
            span,
        )?);
        Ok(steps)
    }

    pub(super) fn delete(
        &mut self,
        pointer: &ast::Expr,
        is_array: bool,
        span: Span,
    ) -> Result<Expr> {
        let value = self.value(pointer)?;
        let Some(ty) = value.ty.pointee().map(|it| it.without(true, true)) else {
            bail!(value.span, "`delete` needs a pointer, not `{}`", value.ty);
        };
        self.complete(&ty, span)?;
        let kept = self.new_local("".into(), ty.clone().pointer_to(), span);
        let destruction = match is_array && self.needs(&ty, Special::Destroy) {
            true => Some(self.call_builtin("__destroy_allocated", vec![kept.clone()], span)?),
            false => self.destroy_whole(build::deref(kept.clone(), span))?,
        };
        let release = self.allocator("delete", is_array, &ty, vec![kept.clone()], span)?;
        let both = build::sequence_of(destruction.into_iter().chain([release]).collect(), span);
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
        let Some(Symbol::Functions(overloads)) = own.or_else(|| self.find(self.root, &name, true))
        else {
            bail!(span, "`{name}` is not a function");
        };
        self.call_overloaded(&overloads, Call::new(&name, arguments, span))
    }
}
