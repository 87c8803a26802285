//! Statements that C++ defines as shorthand for others. Names in brackets are hidden from people.

use std::rc::Rc;

use crate::ast::*;
use crate::source::Span;

/// `for (element : range) body`, with `__begin` and `__end` from the built-in headers.
pub fn range_for(mut element: Declaration, range: Expr, body: Stmt) -> StmtKind {
    let span = element.span.to(range.span);
    let expr = |kind| Expr { kind, span };
    let name = |name: &str| expr(ExprKind::Name(QualifiedName::of(Ident::new(name, span))));
    let of_range = |function| expr(ExprKind::Call(name(function).into(), vec![name("(range)")]));
    let current = expr(ExprKind::Unary(UnaryOp::Deref, name("(at)").into()));
    element.declarators[0].initializer = Some(Initializer::Value(current));

    let init = auto(span, [("(at)", of_range("__begin")), ("(end)", of_range("__end"))], false);
    let condition = expr(ExprKind::Binary(BinaryOp::Ne, name("(at)").into(), name("(end)").into()));
    let place = name("(at)").into();
    let step = expr(ExprKind::Increment { op: BinaryOp::Add, postfix: false, place });
    let body = Stmt { span: body.span, kind: StmtKind::Block(vec![declare(element), body]) };

    let repeat = Loop { init: Some(init), step: Some(step), ..Loop::new(Some(condition), body) };
    let repeat = Stmt { kind: StmtKind::Loop(repeat.into()), span };
    StmtKind::Block(vec![auto(span, [("(range)", range)], true), repeat])
}

/// `while (T x = value) body`.
pub fn while_declared(declaration: Stmt, condition: Expr, body: Stmt) -> StmtKind {
    let span = declaration.span.to(body.span);
    let otherwise = Some(Box::new(Stmt { kind: StmtKind::Break, span: condition.span }));
    let kind = StmtKind::If { condition, then: body.into(), otherwise, is_constexpr: false };
    let body = Stmt { kind: StmtKind::Block(vec![declaration, Stmt { kind, span }]), span };
    StmtKind::Loop(Loop::new(None, body).into())
}

/// Gives a `#pragma unroll` to the statement after it, if that is a loop.
pub fn advise_loop(kind: &mut StmtKind, unroll: Unroll) {
    match kind {
        StmtKind::Loop(repeat) => repeat.unroll = Some(unroll),
        // A range-based `for` has become a block that ends with its loop.
        StmtKind::Block(statements) => {
            if let Some(last) = statements.last_mut() {
                advise_loop(&mut last.kind, unroll);
            }
        }
        _ => {}
    }
}

pub fn declare(declaration: Declaration) -> Stmt {
    Stmt { span: declaration.span, kind: StmtKind::Declaration(Rc::new(declaration)) }
}

/// Declares variables with `auto`, or with `auto &&`.
fn auto<const N: usize>(span: Span, variables: [(&str, Expr); N], by_reference: bool) -> Stmt {
    let declarators = variables.map(|(name, value)| InitDeclarator {
        declarator: Declarator {
            name: Some(Ident::new(name, span)),
            derived: Vec::from_iter(
                by_reference.then_some(TypeDerivation::Reference { is_rvalue: true }),
            ),
            ..Declarator::default()
        },
        initializer: Some(Initializer::Value(value)),
        intrinsic: None,
    });
    declare(Declaration::new(Specifiers::of(BaseType::Auto, span), declarators.into(), span))
}
