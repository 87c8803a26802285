//! Expressions, by precedence climbing.

use super::{NameKind, Parser};
use crate::ast::*;
use crate::diagnostic::{Result, bail};
use crate::lexer::TokenKind;
use crate::literal;
use crate::ops::Bits;
use crate::source::Span;
use crate::types::Scalar;

impl Parser<'_> {
    fn expr(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_from(start) }
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        let outer = std::mem::replace(&mut self.in_angles, false);
        let result = self.nested(|parser| {
            let mut left = parser.assignment()?;
            while parser.eat(",") {
                parser.deepen()?;
                let (start, right) = (left.span, parser.assignment()?);
                left = parser
                    .expr(start, ExprKind::Binary(BinaryOp::Comma, left.into(), right.into()));
            }
            Ok(left)
        });
        self.in_angles = outer;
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

    fn binary(&mut self, weakest: u8) -> Result<Expr> {
        let depth = self.depth;
        let mut left = self.unary()?;
        while let Some(op) = self.binary_operator().filter(|op| op.precedence() >= weakest) {
            self.advance();
            self.deepen()?;
            let (start, right) = (left.span, self.binary(op.precedence() + 1)?);
            left = self.expr(start, ExprKind::Binary(op, left.into(), right.into()));
        }
        self.depth = depth;
        Ok(left)
    }

    fn binary_operator(&self) -> Option<BinaryOp> {
        let op = self.peek().text.parse().ok()?;
        let next = self.ahead(1);
        let closes = match op {
            BinaryOp::Gt => true,
            BinaryOp::Shr => next.is(">") || next.is("("),
            _ => false,
        };
        (!(self.in_angles && closes)).then_some(op)
    }

    fn unary(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let start = parser.peek().span;
            let op = match &*parser.peek().text {
                "+" => UnaryOp::Plus,
                "-" => UnaryOp::Minus,
                "!" => UnaryOp::Not,
                "~" => UnaryOp::Complement,
                "*" => UnaryOp::Deref,
                "&" => UnaryOp::AddressOf,
                "++" | "--" => {
                    let (op, place) = (parser.increment(), parser.unary()?.into());
                    return Ok(
                        parser.expr(start, ExprKind::Increment { op, postfix: false, place })
                    );
                }
                "sizeof" | "alignof" => return parser.size_of(),
                "(" if parser.at_parenthesized_type() => {
                    let ty = parser.parenthesized_type()?;
                    let operand = parser.unary()?;
                    return Ok(parser.expr(start, ExprKind::Cast(ty, operand.into())));
                }
                _ => return parser.postfix(),
            };
            parser.advance();
            let operand = parser.unary()?;
            Ok(parser.expr(start, ExprKind::Unary(op, operand.into())))
        })
    }

    fn increment(&mut self) -> BinaryOp {
        if self.advance().is("++") { BinaryOp::Add } else { BinaryOp::Sub }
    }

    /// Tells `(float)` and `(int (*)[4])` from `(float(n) / 2)`.
    fn at_parenthesized_type(&self) -> bool {
        let is_pointer = self.ahead(3).is("*") && (self.ahead(4).is(")") || self.ahead(4).is("*"));
        let constructs = self.ahead(2).is("(") && !is_pointer || self.ahead(2).is("{");
        self.at("(") && self.is_type_start(1) && !constructs
    }

    fn parenthesized_type(&mut self) -> Result<Box<TypeName>> {
        self.expect("(")?;
        let ty = self.type_name()?;
        self.expect(")")?;
        Ok(ty.into())
    }

    fn size_of(&mut self) -> Result<Expr> {
        let keyword = self.advance();
        let operand = if self.at_parenthesized_type() {
            TypeOrValue::Type(self.parenthesized_type()?)
        } else {
            TypeOrValue::Value(self.unary()?.into())
        };
        let kind = if keyword.is("sizeof") { ExprKind::SizeOf } else { ExprKind::AlignOf };
        Ok(self.expr(keyword.span, kind(operand)))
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
                ExprKind::Call(expr.into(), self.list(")", Self::assignment)?)
            } else if self.at(".") || self.at("->") {
                let through_pointer = self.advance().is("->");
                ExprKind::Member { object: expr.into(), name: self.identifier()?, through_pointer }
            } else if self.at("++") || self.at("--") {
                ExprKind::Increment { op: self.increment(), postfix: true, place: expr.into() }
            } else if self.eat_launch_opening() {
                let configuration = self.list(">>>", Self::assignment)?;
                self.expect("(")?;
                let arguments = self.list(")", Self::assignment)?;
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
        let is_spaced = self.at("<<") && self.ahead(1).is("<");
        self.position += 2 * is_spaced as usize;
        is_spaced || self.eat("<<<")
    }

    fn primary(&mut self) -> Result<Expr> {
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
            _ if self.eat("(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                inner.kind
            }
            _ if self.eat("{") => ExprKind::List(self.list("}", Self::list_element)?),
            _ if self.eat("static_cast")
                || self.eat("reinterpret_cast")
                || self.eat("const_cast") =>
            {
                self.expect("<")?;
                let ty = self.type_name()?;
                self.close(">")?;
                self.expect("(")?;
                let operand = self.expression()?;
                self.expect(")")?;
                ExprKind::Cast(ty.into(), operand.into())
            }
            _ if self.is_type_start(0) && (self.ahead(1).is("(") || self.ahead(1).is("{")) => {
                let ty =
                    TypeName { specifiers: self.specifiers()?, declarator: Declarator::default() };
                let arguments = if self.eat("(") {
                    self.list(")", Self::assignment)?
                } else {
                    vec![self.primary()?]
                };
                ExprKind::Construct(ty.into(), arguments)
            }
            _ if self.at("[") => bail!(token.span, "lambdas are not supported"),
            _ if self.at_identifier() => self.name()?,
            _ => return Err(self.unexpected("a value")),
        };
        Ok(self.expr(token.span, kind))
    }

    fn name(&mut self) -> Result<ExprKind> {
        let name = self.identifier()?;
        if self.at("::") {
            bail!(name.span.to(self.ahead(1).span), "`{}::{}` is not supported", name.name, self.ahead(1).text;
                "Warpscope runs C-style CUDA, with the C library and no namespaces");
        }
        let has_arguments = self.name_kind(&name.name) == Some(NameKind::Template) && self.eat("<");
        let arguments =
            if has_arguments { Some(self.list(">", Self::type_or_value)?) } else { None };
        Ok(ExprKind::Name(name, arguments))
    }

    fn list_element(&mut self) -> Result<(Option<Ident>, Expr)> {
        let mut field = None;
        if self.eat(".") {
            field = Some(self.identifier()?);
            self.expect("=")?;
        }
        Ok((field, self.assignment()?))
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
