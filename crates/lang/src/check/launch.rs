//! `kernel<<<…>>>(…)`.

use super::call::Callee;
use super::special::SpecialMember;
use super::statics::static_address;
use super::{Checker, Symbol, build};
use crate::ast;
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::{Intrinsic, LibraryFunction};
use crate::ir::{Expr, ExprKind, GlobalSpace, Side};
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
        let configuration = self.launch_configuration(configuration, span)?;

        let (kernel, arguments) = match self.callee(kernel, arguments, span)? {
            Callee::Overloads(overloads, call) => {
                let mut chosen = self.resolve_overload(&overloads, &call)?;
                if chosen.callable.side != Side::Kernel {
                    bail!(call.name.span, "`{}` is not a kernel", call.name.name;
                        "mark it `__global__`");
                }
                let kernel = self.refer_to(&mut chosen, call.name.span)?;
                (kernel, self.convert_arguments(&chosen, call.arguments, span)?)
            }
            Callee::Value(pointer, arguments) => {
                let call = self.indirect_call(pointer, arguments, span)?;
                (call.pointer, call.arguments)
            }
        };
        let arguments =
            arguments.into_iter().map(|argument| self.launch_argument(argument)).collect();
        let kind = ExprKind::Launch { kernel: kernel.into(), configuration, arguments };
        Ok(Expr::new(kind, Type::VOID, span))
    }

    /// The grid, the block, the bytes of shared memory and the stream. The last two default to 0.
    fn launch_configuration(&mut self, written: &[ast::Expr], span: Span) -> Result<Vec<Expr>> {
        if !(2..=4).contains(&written.len()) {
            bail!(span, "a launch needs a grid size and a block size";
                "write `<<<blocks, threads>>>`");
        }
        let Symbol::Type(dim3) = self.builtin(&["dim3"])? else {
            return Err(Error::ALREADY_REPORTED);
        };

        let types = [dim3.clone(), dim3, Scalar::ULong.into(), Type::VOID.pointer_to()];
        let mut configuration = Vec::new();
        for (index, ty) in types.into_iter().enumerate() {
            configuration.push(match written.get(index) {
                Some(given) => self.initial_value(given, &ty)?,
                None => build::constant(0, ty, span),
            });
        }
        Ok(configuration)
    }

    fn launch_argument(&mut self, argument: Expr) -> Expr {
        let ty = argument.ty.clone();
        let span = argument.span;
        match static_address(&argument).map(|(id, _)| self.program.globals[id].space) {
            // nvcc lets the host pass a device variable's address, so it is for the run to object.
            Some(GlobalSpace::Device | GlobalSpace::Constant) if self.body.side == Side::Host => {
                let pass_symbol = Intrinsic::Library(LibraryFunction::CudaPassSymbol);
                build::intrinsic(pass_symbol, vec![argument], ty, span)
            }
            // The kernel gets the bytes of a copy, which the host then destroys.
            _ if self.needs(&ty, SpecialMember::Destroy) => {
                build::deref(self.address_of(argument), span)
            }
            _ => argument,
        }
    }
}
