//! `kernel<<<…>>>(…)`.

use super::call::Callee;
use super::special::Special;
use super::statics::static_address;
use super::{Checker, Symbol, build};
use crate::ast;
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::{Intrinsic, Library};
use crate::ir::{Expr, ExprKind, Side, Space};
use crate::nvcc::Warning;
use crate::source::Span;
use crate::types::{Scalar, Type};

impl Checker<'_> {
    pub(super) fn launch(
        &mut self,
        kernel: &ast::Expr,
        configuration: &[ast::Expr],
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Expr> {
        if self.is_in_device_function(span) {
            let reason = "a launch from device code needs separate compilation";
            self.warn(Warning::new(span, reason, "build with -rdc=true").allowed_by("-rdc=true"));
        }
        if !(2..=4).contains(&configuration.len()) {
            bail!(span, "a launch needs a grid size and a block size"; "write `<<<blocks, threads>>>`");
        }
        let Symbol::Type(dim3) = self.builtin(&["dim3"])? else {
            return Err(Error::ALREADY_REPORTED);
        };
        let types = [dim3.clone(), dim3, Scalar::ULong.into(), Type::VOID.pointer_to()];
        let configuration =
            types.iter().enumerate().map(|(index, ty)| match configuration.get(index) {
                Some(given) => self.initial_value(given, ty),
                None => Ok(build::constant(0, ty.clone(), span)),
            });
        let configuration = configuration.collect::<Result<_>>()?;
        let (kernel, arguments) = match self.callee(kernel, arguments, span)? {
            Callee::Overloads(overloads, call) => {
                let mut chosen = self.resolve(&overloads, &call)?;
                if chosen.callable.side != Side::Kernel {
                    bail!(call.name.span, "`{}` is not a kernel", call.name.name; "mark it `__global__`");
                }
                (
                    self.refer_to(&mut chosen, call.name.span)?,
                    self.pass(&chosen, call.arguments, span)?,
                )
            }
            Callee::Value(pointer, arguments) => {
                let (pointer, _, arguments) = self.indirect(pointer, arguments, span)?;
                (pointer, arguments)
            }
        };
        let arguments = arguments.into_iter().map(|it| self.launch_argument(it)).collect();
        Ok(Expr::new(
            ExprKind::Launch { kernel: kernel.into(), configuration, arguments },
            Type::VOID,
            span,
        ))
    }

    fn launch_argument(&mut self, argument: Expr) -> Expr {
        let (ty, span) = (argument.ty.clone(), argument.span);
        match static_address(&argument).map(|(id, _)| self.program.globals[id].space) {
            // nvcc accepts a device variable's address as an argument, so it is for the run to object.
            Some(Space::Device | Space::Constant) if self.body.side == Side::Host => Expr::new(
                ExprKind::Intrinsic(Intrinsic::Library(Library::CudaPassSymbol), vec![argument]),
                ty,
                span,
            ),
            // The kernel gets the bytes of a copy, which the host then destroys.
            _ if self.needs(&ty, Special::Destroy) => build::deref(self.address_of(argument), span),
            _ => argument,
        }
    }
}
