//! Ways to go through the typed program, for the passes that follow the checker.

use typed_index_collections::{TiVec, ti_vec};

use crate::ir::{Expr, ExprKind, FunctionId, Init, InitialPart, Program, Side, Stmt, StmtKind};

impl Expr {
    /// The expressions directly inside this one.
    pub(crate) fn parts_mut(&mut self) -> Vec<&mut Expr> {
        use ExprKind::*;
        match &mut self.kind {
            Constant(_) | Local(_) | Global(_) | Function(_) | Coordinate(..) | Previous => {
                Vec::new()
            }
            Deref(inner) | Field(inner, _) | AddressOf(inner) | Retype(inner) => vec![inner],
            Offset { pointer: first, index: second, .. }
            | Assign { place: first, value: second, .. }
            | Sequence(first, second) => vec![first, second],
            Op(_, list) | Intrinsic(_, list) => list.iter_mut().collect(),
            Conditional(parts) => parts.iter_mut().collect(),
            Aggregate(parts) => parts.iter_mut().map(|(_, part)| part).collect(),
            Call(callee, list) => [&mut **callee].into_iter().chain(list).collect(),
            Launch { kernel, configuration, arguments } => {
                [&mut **kernel].into_iter().chain(configuration).chain(arguments).collect()
            }
        }
    }

    /// Shows `visit` this expression and all inside it.
    pub(crate) fn visit(&self, visit: &mut impl FnMut(&Expr)) {
        let visit = std::cell::RefCell::new(visit);
        self.any(&|expr| {
            visit.borrow_mut()(expr);
            false
        });
    }

    /// Lets `change` alter the expressions inside this one, and then this one.
    pub(crate) fn rewrite(&mut self, change: &mut impl FnMut(&mut Expr)) {
        for part in self.parts_mut() {
            part.rewrite(change);
        }
        change(self);
    }
}

impl Stmt {
    /// The expressions and the statements directly inside this one.
    pub(crate) fn parts_mut(&mut self) -> (Vec<&mut Expr>, Vec<&mut Stmt>) {
        use StmtKind::*;
        match &mut self.kind {
            Expr(expr) | Return(Some(expr)) => (vec![expr], Vec::new()),
            Declare(locals) => {
                (locals.iter_mut().filter_map(|(_, init)| init.expr_mut()).collect(), Vec::new())
            }
            Block(statements) => (Vec::new(), statements.iter_mut().collect()),
            If { condition, then, otherwise } => {
                let arms = [&mut **then].into_iter().chain(otherwise.as_deref_mut());
                (vec![condition], arms.collect())
            }
            Loop { condition, step, body, .. } => {
                (condition.iter_mut().chain(step).collect(), vec![body])
            }
            Switch { value, body, .. } => (vec![value], vec![body]),
            Label(_) | Goto(_) | Break | Continue | Return(None) => Default::default(),
        }
    }

    /// Shows `visit` this statement and all inside it.
    pub fn visit(&self, visit: &mut impl FnMut(&Stmt)) {
        visit(self);
        for inner in self.parts().1 {
            inner.visit(visit);
        }
    }

    pub(crate) fn visit_expressions(&self, visit: &mut impl FnMut(&Expr)) {
        self.visit(&mut |stmt| {
            for expr in stmt.parts().0 {
                expr.visit(visit);
            }
        });
    }

    /// Lets `change` alter this statement, and then those inside it.
    pub(crate) fn rewrite(&mut self, change: &mut impl FnMut(&mut Stmt)) {
        change(self);
        for inner in self.parts_mut().1 {
            inner.rewrite(change);
        }
    }

    pub(crate) fn rewrite_expressions(&mut self, change: &mut impl FnMut(&mut Expr)) {
        self.rewrite(&mut |stmt| {
            for expr in stmt.parts_mut().0 {
                expr.rewrite(change);
            }
        });
    }
}

impl Init {
    pub(crate) fn expr_mut(&mut self) -> Option<&mut Expr> {
        match self {
            Self::None => None,
            Self::Value(expr) | Self::InPlace(expr) | Self::Bytes(expr) => Some(expr),
        }
    }
}

impl Program {
    /// The functions that one calls, launches or takes the address of.
    pub(crate) fn named_by(&self, id: FunctionId) -> Vec<FunctionId> {
        let mut named = Vec::new();
        if let Some(body) = &self.functions[id].body {
            body.visit_expressions(&mut |expr| {
                if let ExprKind::Function(id) = expr.kind {
                    named.push(id);
                }
            });
        }
        named
    }

    /// `wanted`, and the functions that those lead to.
    pub(crate) fn reachable(&self, mut wanted: Vec<FunctionId>) -> Vec<FunctionId> {
        let mut is_reached: TiVec<FunctionId, bool> = ti_vec![false; self.functions.len()];
        let mut reached = Vec::new();
        while let Some(id) = wanted.pop() {
            if !std::mem::replace(&mut is_reached[id], true) {
                reached.push(id);
                wanted.extend(self.named_by(id));
            }
        }
        reached
    }

    /// The entry, and the functions that a global points to.
    pub(crate) fn roots(&self) -> Vec<FunctionId> {
        let mut roots = vec![self.entry];
        for (_, initial) in self.globals.iter().flat_map(|global| &global.initial) {
            if let InitialPart::Function(id) = initial {
                roots.push(*id);
            }
        }
        roots
    }

    pub(crate) fn functions_of(&self, side: Side) -> Vec<FunctionId> {
        self.functions.keys().filter(|&id| self.functions[id].side == side).collect()
    }
}
