//! Jumps into the scope of a variable, past its initial value.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Notes, Warning};
use crate::ir::{Function, Init, LabelId, LocalId, Program, Side, Stmt, StmtKind, is_made_up};
use crate::source::Span;

/// Places are counted in statements from the start of the function.
#[derive(Default)]
struct Scopes {
    place: usize,
    /// Each variable that has an initial value, and where it can be named.
    variables: Vec<(LocalId, Range<usize>)>,
    /// Indices into `variables` of those in scope now.
    open: Vec<usize>,
    /// The newest variable in scope at each label, and the label's span.
    labels: FxHashMap<LabelId, (usize, Span)>,
    /// Where each jump starts and leads. A `goto` has its span, and a `switch` none.
    jumps: Vec<(usize, LabelId, Option<Span>)>,
}

impl Scopes {
    fn scan(&mut self, function: &Function, stmt: &Stmt) {
        self.place += 1;
        match &stmt.kind {
            StmtKind::Declare(locals) => {
                for (id, init) in locals {
                    if !matches!(init, Init::None) && !function.locals[*id].name.is_empty() {
                        self.open.push(self.variables.len());
                        self.variables.push((*id, self.place..usize::MAX));
                    }
                }
                return;
            }
            StmtKind::Label(label) if let Some(&newest) = self.open.last() => {
                self.labels.insert(*label, (newest, stmt.span));
            }
            StmtKind::Goto(label) if !is_made_up(*label) => {
                self.jumps.push((self.place, *label, Some(stmt.span)));
            }
            // It is the host's compiler that objects to this, and it never sees device code.
            StmtKind::Switch { cases, default, .. } if function.side == Side::Host => {
                let labels = cases.iter().map(|(_, label)| label).chain(default);
                self.jumps.extend(labels.map(|label| (self.place, *label, None)));
            }
            _ => {}
        }
        let outer = self.open.len();
        for inner in stmt.parts().1 {
            self.scan(function, inner);
        }
        for ended in self.open.drain(outer..) {
            self.variables[ended].1.end = self.place + 1;
        }
    }
}

pub fn check(program: &Program, notes: &mut Notes) {
    for function in program.functions.iter().filter(|function| !function.span.is_builtin()) {
        let Some(body) = &function.body else { continue };
        let mut scopes = Scopes::default();
        scopes.scan(function, body);
        for (from, label, goto) in scopes.jumps {
            let Some(&(newest, at_label)) = scopes.labels.get(&label) else { continue };
            let (id, scope) = &scopes.variables[newest];
            if !scope.contains(&from) {
                let name = &function.locals[*id].name;
                notes.warn(Warning::new(
                    goto.unwrap_or(at_label),
                    format!("the jump passes over the initial value of `{name}`"),
                    format!("put braces around the code that declares and uses `{name}`"),
                ));
            }
        }
    }
}
