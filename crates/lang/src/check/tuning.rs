//! What tunes a function's machine code: `__launch_bounds__`, attributes and `#pragma unroll`.

use super::Checker;
use crate::ast::{self, Specifiers};
use crate::diagnostic::Result;
use crate::ir::{FunctionId, Unroll};
use crate::source::Span;

impl Checker<'_> {
    /// `declarations` are those of the definition and of the prototype. Either may say it.
    pub(super) fn tune(&mut self, id: FunctionId, declarations: &[&Specifiers]) -> Result<()> {
        let mut bounds = Vec::new();
        if let Some(bounded) = declarations.iter().find(|each| !each.launch_bounds.is_empty()) {
            for bound in &bounded.launch_bounds {
                bounds.push(self.integer_constant(bound)? as u32);
            }
        }
        let function = &mut self.program.functions[id];
        function.max_threads = bounds.first().copied();
        function.tuning.min_blocks = bounds.get(1).copied();
        for Specifiers { keywords, span, .. } in declarations {
            function.tuning.is_noinline |= keywords.is_noinline;
            function.tuning.is_fast_math |= keywords.is_fast_math && span.is_builtin();
            function.tuning.is_read_only_load |= keywords.is_read_only_load && span.is_builtin();
        }
        Ok(())
    }

    /// A count that is not a positive constant is ignored.
    pub(super) fn note_unroll(&mut self, unroll: &ast::Unroll, repeat: Span) {
        let unroll = match unroll {
            ast::Unroll::Fully => Unroll::Fully,
            ast::Unroll::By(count) => match self.integer_constant(count).map(u32::try_from) {
                Ok(Ok(count @ 1..)) => Unroll::By(count),
                _ => return,
            },
        };
        if let Some(id) = self.body.function {
            self.program.functions[id].tuning.unrolls.push((repeat, unroll));
        }
    }
}
