//! Finds `main`, and makes the function that the machine starts with.

use super::{Checker, Symbol, build};
use crate::diagnostic::{Error, ErrorCause, Result, bail};
use crate::ids::ScopeId;
use crate::intrinsic::{Intrinsic, LibraryFunction};
use crate::ir::{Function, FunctionId, Side};
use crate::source::{FileId, Span};
use crate::types::{Scalar, Signature, Type};

impl Checker<'_> {
    /// The `main` of the first file that has one.
    pub(super) fn main_function(&mut self) -> Result<FunctionId> {
        let main_of = |&root: &ScopeId| self.scopes[root].symbols.get("main");
        let Some(Symbol::Functions(mains)) = self.linkage.roots.iter().find_map(main_of) else {
            return Err(self.missing_main());
        };
        let main = mains[0].clone();
        let span = main.name.span;
        let signature = match &main.signature {
            Some(signature) if main.side == Side::Host && suits_main(signature) => signature,
            _ => bail!(span, "`main` must be `int main()` or `int main(int argc, char **argv)`"),
        };

        let id = self.function_id(&main, &[], signature, span)?;
        self.first_uses.insert(id, span);
        Ok(id)
    }

    fn missing_main(&self) -> Error {
        if self.skipped_names.contains("main") {
            return Error::ALREADY_REPORTED;
        }
        let kernel = self.program.functions.iter().find(|function| function.side == Side::Kernel);
        let start = Span { file: FileId::MAIN, start: 0, end: 0 };
        let span = kernel.map_or(start, |kernel| kernel.span);
        let name = kernel.map_or("kernel", |kernel| &kernel.name);
        let hint = format!("add `int main() {{ {name}<<<1, 32>>>(…); cudaDeviceSynchronize(); }}`");
        Error::new(span, "there is no `main` to launch a kernel")
            .hint(hint)
            .because(ErrorCause::MissingMain)
    }

    /// Makes the function that the machine starts with, and passes `argc` and `argv` to. It
    /// initialises the static variables, calls `main`, and exits with the result.
    pub(super) fn add_entry(&mut self, main: FunctionId) {
        let Function { span, parameter_count, .. } = self.program.functions[main];
        self.body.locals.clear();
        let argc = self.new_temporary(Scalar::Int.into(), span);
        let argv = self.new_temporary(Type::VOID.pointer_to(), span);
        let entry_parameter_count = self.body.locals.len();
        let status = self.new_temporary(Scalar::Int.into(), span);

        let arguments = [argc, argv].into_iter().take(parameter_count).collect();
        let call = build::call(build::function(main, span), arguments, Scalar::Int, span);
        let mut statements = std::mem::take(&mut self.startup);
        statements.push(build::statement(build::assign(status.clone(), call, span)));
        let exit = build::intrinsic(
            Intrinsic::Library(LibraryFunction::Exit),
            vec![status],
            Type::VOID,
            span,
        );
        statements.push(build::statement(exit));

        let locals = std::mem::take(&mut self.body.locals);
        self.program.entry = self.add_routine(locals, entry_parameter_count, statements, span);
        self.add_shutdown(span);
    }
}

fn suits_main(signature: &Signature) -> bool {
    let int = Type::from(Scalar::Int);
    let has_parameters_of_main = match &signature.parameters[..] {
        [] => true,
        [argc, argv] => *argc == int && argv.pointee().is_some(),
        _ => false,
    };
    signature.result == int && has_parameters_of_main
}
