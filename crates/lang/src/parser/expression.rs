//! Expressions, by precedence climbing.

use super::Parser;
use crate::ast::*;
use crate::diagnostic::{Error, Result};
use crate::lexer::TokenKind;
use crate::literal;
use crate::ops::Bits;
use crate::source::Span;
use crate::types::Scalar;

impl Parser<'_> {
    fn expr(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_from(start) }
    }

    fn binary_expr(&self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        self.expr(left.span, ExprKind::Binary(op, left.into(), right.into()))
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        let outer = std::mem::take(&mut self.closer);
        let result = self.nested(|parser| {
            let mut left = parser.assignment()?;
            while parser.eat(",") {
                parser.deepen()?;
                let right = parser.assignment()?;
                left = parser.binary_expr(BinaryOp::Comma, left, right);
            }
            Ok(left)
        });
        self.closer = outer;
        result
    }

    /// An expression or nothing, and then `close`.
    pub(super) fn optional_expression(&mut self, close: &str) -> Result<Option<Expr>> {
        let expr = if self.at(close) { None } else { Some(self.expression()?) };
        self.expect(close)?;
        Ok(expr)
    }

    pub(super) fn assignment(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            if parser.at("throw") {
                return parser.throw();
            }
            let left = parser.binary(1)?;
            let start = left.span;
            if parser.eat("?") {
                let then = parser.expression()?;
                parser.expect(":")?;
                let parts = [left, then, parser.assignment()?];
                return Ok(parser.expr(start, ExprKind::Conditional(parts.into())));
            }
            let token = parser.peek();
            let op = match token.text.strip_suffix('=') {
                Some(op) if token.kind == TokenKind::Punctuation => op.parse().ok(),
                _ => return Ok(left),
            };
            parser.advance();
            let right = parser.assignment()?;
            Ok(parser.expr(start, ExprKind::Assign(op, left.into(), right.into())))
        })
    }

    fn throw(&mut self) -> Result<Expr> {
        let start = self.advance().span;
        let value = if self.at(";") { None } else { Some(self.assignment()?.into()) };
        Ok(self.expr(start, ExprKind::Throw(value)))
    }

    /// One of a list, where `...` after it expands the packs in it.
    pub(super) fn argument(&mut self) -> Result<Expr> {
        let start = self.position;
        let value = self.assignment()?;
        if !self.eat("...") {
            return Ok(value);
        }
        Ok(self.expr(value.span, ExprKind::Expand(value.into(), self.mentions(start))))
    }

    /// What follows the `(` of a call.
    pub(super) fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.list(")", Self::argument)
    }

    /// Operands joined by operators whose precedence is `weakest` or more.
    pub(super) fn binary(&mut self, weakest: u8) -> Result<Expr> {
        let depth = self.depth;
        let mut left = self.unary()?;
        while let Some(op) = self.binary_operator().filter(|op| op.precedence() >= weakest) {
            // A `>>` has been split into two tokens.
            self.position += if op == BinaryOp::Shr { 2 } else { 1 };
            self.deepen()?;
            let right = self.binary(op.precedence() + 1)?;
            left = self.binary_expr(op, left, right);
        }
        self.depth = depth;
        Ok(left)
    }

    fn binary_operator(&self) -> Option<BinaryOp> {
        let op = self.peek().text.parse().ok()?;
        let has_second = self.ahead(1).is(">");
        let has_third = self.ahead(2).is(">");
        match (op, self.closer) {
            (BinaryOp::Gt, ">") => None,
            (BinaryOp::Gt, ">>>") if has_second && has_third => None,
            (BinaryOp::Gt, _) if has_second && !self.ahead(1).after_space => Some(BinaryOp::Shr),
            _ => Some(op),
        }
    }

    fn unary(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let start = parser.peek().span;
            if parser.at("::") && matches!(&*parser.ahead(1).text, "new" | "delete") {
                parser.advance();
            }
            let kind = match &*parser.peek().text {
                op if let Ok(op) = op.parse() => {
                    parser.advance();
                    ExprKind::Unary(op, parser.unary()?.into())
                }
                "++" | "--" => {
                    let op = parser.increment();
                    ExprKind::Increment { op, postfix: false, place: parser.unary()?.into() }
                }
                "sizeof" | "alignof" => parser.size_of()?,
                "new" => ExprKind::New(parser.allocation()?.into()),
                "delete" => {
                    parser.advance();
                    let is_array = parser.eat("[") && parser.eat("]");
                    ExprKind::Delete { pointer: parser.unary()?.into(), is_array }
                }
                "(" if parser.at_parenthesized_type() => {
                    ExprKind::Cast(parser.parenthesized_type()?, parser.unary()?.into())
                }
                _ => return parser.postfix(),
            };
            Ok(parser.expr(start, kind))
        })
    }

    fn allocation(&mut self) -> Result<NewExpr> {
        self.advance();
        let placement = if self.eat("(") { self.arguments()? } else { Vec::new() };
        let specifiers = self.specifiers()?;
        let mut derived = self.pointers()?;
        let count = if self.eat("[") { self.optional_expression("]")? } else { None };
        let rows = derived.len();
        while self.eat("[") {
            self.deepen()?;
            derived.insert(rows, TypeDerivation::Array(self.optional_expression("]")?));
        }
        let ty =
            TypeName { specifiers, declarator: Declarator { derived, ..Declarator::default() } };
        Ok(NewExpr { placement, ty, count, initializer: self.direct_initializer()? })
    }

    fn increment(&mut self) -> BinaryOp {
        if self.advance().is("++") { BinaryOp::Add } else { BinaryOp::Sub }
    }

    /// Tells `(float)` and `(int (*)[4])` from `(float(n) / 2)`.
    fn at_parenthesized_type(&self) -> bool {
        // `(half *)` can only be a cast, whose type is then unknown.
        let is_unknown = || {
            let end = self.unknown_path_end(1);
            end.is_some_and(|end| self.ahead(end).is("*") && self.ahead(end + 1).is(")"))
        };
        self.at("(") && (self.is_type_start(1) && !self.is_construction(1) || is_unknown())
    }

    fn parenthesized_type(&mut self) -> Result<Box<TypeName>> {
        self.expect("(")?;
        let ty = self.type_name()?;
        self.expect(")")?;
        Ok(ty.into())
    }

    fn size_of(&mut self) -> Result<ExprKind> {
        let keyword = self.advance();
        if self.eat("...") {
            self.expect("(")?;
            let pack = self.identifier()?;
            self.expect(")")?;
            return Ok(ExprKind::PackSize(pack));
        }
        let operand = if self.at_parenthesized_type() {
            TypeOrValue::Type(self.parenthesized_type()?)
        } else {
            TypeOrValue::Value(self.unary()?.into())
        };
        let kind = if keyword.is("sizeof") { ExprKind::SizeOf } else { ExprKind::AlignOf };
        Ok(kind(operand))
    }

    fn postfix(&mut self) -> Result<Expr> {
        let mut expr = self.primary()?;
        loop {
            let start = expr.span;
            let kind = if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                ExprKind::Index(expr.into(), index.into())
            } else if self.eat("(") {
                ExprKind::Call(expr.into(), self.arguments()?)
            } else if self.at(".") || self.at("->") {
                let through_pointer = self.advance().is("->");
                ExprKind::Member { object: expr.into(), name: self.member_path()?, through_pointer }
            } else if self.at("++") || self.at("--") {
                ExprKind::Increment { op: self.increment(), postfix: true, place: expr.into() }
            } else if self.eat_launch_opening() {
                let configuration = self.list(">>>", Self::assignment)?;
                self.expect("(")?;
                let arguments = self.arguments()?;
                ExprKind::Launch { kernel: expr.into(), configuration, arguments }
            } else {
                return Ok(expr);
            };
            self.deepen()?;
            expr = self.expr(start, kind);
        }
    }

    /// Takes `<<<`, or the `<< <` that code formatters make of it.
    fn eat_launch_opening(&mut self) -> bool {
        if self.at("<<") && self.ahead(1).is("<") {
            self.position += 2;
            return true;
        }
        self.eat("<<<")
    }

    pub(super) fn primary(&mut self) -> Result<Expr> {
        let token = self.peek().clone();
        let kind = match token.kind {
            TokenKind::Number => {
                let (scalar, bits) = literal::number(&self.advance())?;
                ExprKind::Number(scalar, bits)
            }
            TokenKind::Character => {
                let value = literal::character(&self.advance())? as i32;
                ExprKind::Number(Scalar::Char, value.to_word())
            }
            TokenKind::Text => ExprKind::Text(self.text()?),
            _ if self.eat("true") || self.eat("false") => {
                ExprKind::Number(Scalar::Bool, token.is("true") as u64)
            }
            _ if self.eat("nullptr") => ExprKind::Null,
            _ if self.eat("this") => ExprKind::This,
            _ if self.eat("(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                inner.kind
            }
            _ if self.eat("{") => ExprKind::List(self.list("}", Self::list_element)?),
            _ if self.eat("static_cast") => self.named_cast(ExprKind::StaticCast)?,
            _ if self.eat_any(&["reinterpret_cast", "const_cast"]) => {
                self.named_cast(ExprKind::Cast)?
            }
            _ if self.is_construction(0) || self.is_type_start(0) && self.ahead(1).is("(") => {
                self.construction()?
            }
            _ if self.at("[") => ExprKind::Lambda(self.scoped(None, Self::lambda)?.into()),
            _ if self.is_identifier(0) || self.at("::") || self.at("operator") => {
                ExprKind::Name(self.path()?)
            }
            _ if self.at("...") => {
                return Err(Error::unsupported(token.span, "fold expressions are"));
            }
            _ => return Err(self.unexpected("a value")),
        };
        Ok(self.expr(token.span, kind))
    }

    /// The `<type>(value)` after the name of a cast.
    fn named_cast(&mut self, cast: fn(Box<TypeName>, Box<Expr>) -> ExprKind) -> Result<ExprKind> {
        self.expect("<")?;
        let ty = self.type_name()?;
        self.expect(">")?;
        self.expect("(")?;
        let operand = self.expression()?;
        self.expect(")")?;
        Ok(cast(ty.into(), operand.into()))
    }

    /// `Type(arguments)` or `Type{list}`.
    fn construction(&mut self) -> Result<ExprKind> {
        // Among a class's members, its own name would be read as a constructor's.
        let class = self.class.take();
        let ty = TypeName { specifiers: self.specifiers()?, declarator: Declarator::default() };
        self.class = class;
        match self.direct_initializer()? {
            Some(Initializer::Value(list)) => Ok(ExprKind::Cast(ty.into(), list.into())),
            Some(Initializer::Arguments(arguments)) => {
                Ok(ExprKind::Construct(ty.into(), arguments))
            }
            None => Err(self.unexpected("`(`")),
        }
    }

    fn list_element(&mut self) -> Result<(Option<Ident>, Expr)> {
        let mut field = None;
        if self.eat(".") {
            field = Some(self.identifier()?);
            self.expect("=")?;
        }
        Ok((field, self.argument()?))
    }

    /// Adjacent string literals, joined.
    pub(super) fn text(&mut self) -> Result<Vec<u8>> {
        if self.peek().kind != TokenKind::Text {
            return Err(self.unexpected("a string"));
        }
        let mut bytes = Vec::new();
        while self.peek().kind == TokenKind::Text {
            bytes.extend(literal::bytes(&self.advance())?);
        }
        Ok(bytes)
    }
}
