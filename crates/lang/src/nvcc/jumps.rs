//! Jumps into the scope of a variable, past its initial value.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{NvccNotes, Warning};
use crate::ir::{Function, Init, LabelId, LocalId, Program, Side, Stmt, StmtKind, is_made_up};
use crate::source::Span;

/// The variables, labels and jumps of a function. Places are counted in statements from its start.
#[derive(Default)]
struct JumpScan {
    place: usize,
    variables: Vec<InitializedVariable>,
    /// Indices into `variables` of those in scope now.
    open: Vec<usize>,
    labels: FxHashMap<LabelId, JumpTarget>,
    jumps: Vec<JumpSource>,
}

/// A variable that has an initial value, and the places at which it can be named.
struct InitializedVariable {
    id: LocalId,
    scope: Range<usize>,
}

/// A label that lies in the scope of some variable with an initial value.
struct JumpTarget {
    /// The index of the newest such variable.
    newest: usize,
    span: Span,
}

/// A `goto`, or one case of a `switch`.
struct JumpSource {
    place: usize,
    label: LabelId,
    /// The span of a `goto`. For a `switch`, the warning is shown at the label.
    goto: Option<Span>,
}

impl JumpScan {
    fn scan(&mut self, function: &Function, stmt: &Stmt) {
        self.place += 1;
        let place = self.place;
        match &stmt.kind {
            StmtKind::Declare(locals) => {
                for (id, init) in locals {
                    if !matches!(init, Init::None) && !function.locals[*id].name.is_empty() {
                        self.open.push(self.variables.len());
                        self.variables
                            .push(InitializedVariable { id: *id, scope: place..usize::MAX });
                    }
                }
                return;
            }
            StmtKind::Label(label) if let Some(&newest) = self.open.last() => {
                self.labels.insert(*label, JumpTarget { newest, span: stmt.span });
            }
            StmtKind::Goto(label) if !is_made_up(*label) => {
                self.jumps.push(JumpSource { place, label: *label, goto: Some(stmt.span) });
            }
            // Only the host's compiler objects to such a jump in a `switch`.
            StmtKind::Switch { cases, default, .. } if function.side == Side::Host => {
                for &label in cases.iter().map(|(_, label)| label).chain(default) {
                    self.jumps.push(JumpSource { place, label, goto: None });
                }
            }
            _ => {}
        }

        let outer = self.open.len();
        for inner in stmt.parts().1 {
            self.scan(function, inner);
        }
        for ended in self.open.drain(outer..) {
            self.variables[ended].scope.end = self.place + 1;
        }
    }
}

pub fn check(program: &Program, notes: &mut NvccNotes) {
    for function in program.functions.iter().filter(|function| !function.span.is_builtin()) {
        let Some(body) = &function.body else { continue };
        let mut found = JumpScan::default();
        found.scan(function, body);
        for jump in found.jumps {
            let Some(target) = found.labels.get(&jump.label) else { continue };
            let variable = &found.variables[target.newest];
            if !variable.scope.contains(&jump.place) {
                let name = &function.locals[variable.id].name;
                notes.warn(Warning::new(
                    jump.goto.unwrap_or(target.span),
                    format!("the jump passes over the initial value of `{name}`"),
                    format!("put braces around the code that declares and uses `{name}`"),
                ));
            }
        }
    }
}
