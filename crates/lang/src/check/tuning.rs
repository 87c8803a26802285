//! What tunes a function's machine code: `__launch_bounds__`, attributes and `#pragma unroll`.

use super::Checker;
use crate::ast::{self, Specifiers};
use crate::diagnostic::Result;
use crate::ir::{FunctionId, Side, Unroll};
use crate::nvcc::Warning;
use crate::source::Span;

impl Checker<'_> {
    /// Applies a function's launch bounds and attributes. `declarations` are the specifiers of its
    /// definition and of its prototype, since either may have them.
    pub(super) fn tune(&mut self, id: FunctionId, declarations: &[&Specifiers]) -> Result<()> {
        let mut bounds = Vec::new();
        if let Some(bounded) = declarations.iter().find(|written| !written.launch_bounds.is_empty())
        {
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
            function.tuning.is_async_copy |= keywords.is_async_copy && span.is_builtin();
            function.tuning.is_read_only_load |= keywords.is_read_only_load && span.is_builtin();
        }
        Ok(())
    }

    /// Records a loop's `#pragma unroll`. A count that is not a positive constant is ignored.
    pub(super) fn note_unroll(&mut self, unroll: &ast::Unroll, repeat: Span) {
        let unroll = match unroll {
            ast::Unroll::Fully => Some(Unroll::Fully),
            ast::Unroll::By(count) => self.unroll_count(count).map(Unroll::By),
        };
        if let Some(id) = self.body.function
            && let Some(unroll) = unroll
        {
            self.program.functions[id].tuning.unrolls.push((repeat, unroll));
        }
    }

    fn unroll_count(&mut self, count: &ast::Expr) -> Option<u32> {
        // The host's compiler does not know this pragma, and passes over it.
        if self.body.side == Side::Host {
            return None;
        }
        let value = self.integer_constant(count);
        if self.is_in_device_function(count.span) {
            let from = Span { end: 0, ..count.span };
            let macros = self.diagnostics.nvcc.macros_in_unroll.range(from..).next();
            if let Some((_, warning)) = macros.filter(|(span, _)| span.overlaps(count.span)) {
                self.warn(warning.clone());
            } else if value.is_err() {
                let reason = "the count of `#pragma unroll` is not a constant";
                self.warn(Warning::new(count.span, reason, "write a number, or none"));
            }
        }
        u32::try_from(value.ok()?).ok().filter(|&count| count > 0)
    }
}
