//! `asm("…" : outputs : inputs)`. Each PTX instruction becomes a call of a function in `ptx.cuh`.
//!
//! `mul.wide.u32 %0, %1, 3` is written as `%0 = __ptx::mul_wide_<unsigned>(%1, 3)`, which is then
//! parsed.

use super::Parser;
use super::ptx::{PtxTranslation, RegisterType};
use super::tidy::{balanced, tidy};
use crate::ast::StmtKind;
use crate::diagnostic::{Error, Result};
use crate::lexer::{Token, TokenKind, tokenize};
use crate::source::Span;

/// One of the outputs or inputs of an `asm`.
struct AssemblyOperand {
    register: RegisterType,
    /// The operand's expression, in brackets.
    tokens: Vec<Token>,
}

impl Parser<'_> {
    /// What follows the word `asm`.
    pub(super) fn assembly(&mut self, start: Span) -> Result<StmtKind> {
        while self.eat_any(&["volatile", "__volatile__", "inline"]) {}
        self.expect("(")?;
        let text = self.text()?;
        let mut operands = Vec::new();
        while !self.eat(")") {
            if !self.eat_any(&[":", "::", ","]) {
                operands.extend(self.operand_of_assembly()?);
            }
        }
        let span = self.span_from(start);

        let registers: Vec<_> = operands.iter().map(|operand| operand.register).collect();
        let is_known = |function: &str| self.names.kind(Some("__ptx"), function).is_some();
        let source = PtxTranslation::of(&String::from_utf8_lossy(&text), &registers, &is_known)
            .map_err(|piece| {
                Error::unsupported(span, format!("`{piece}` in inline assembly is"))
            })?;

        let mut tokens = Vec::new();
        for token in tidy(&tokenize(&source, span.file)).tokens {
            let number =
                token.text.strip_prefix('$').and_then(|number| number.parse::<usize>().ok());
            match number.and_then(|number| operands.get(number)) {
                Some(operand) => tokens.extend(operand.tokens.iter().cloned()),
                None => tokens.push(token),
            }
        }
        for token in &mut tokens {
            token.span = span;
        }
        tokens.push(Token::new(TokenKind::End, "", span));
        Ok(self.parse_apart(tokens, Self::block)?.kind)
    }

    /// Parses `"=r"(x)`. A clobber such as `"memory"` makes no difference here, and gives `None`.
    fn operand_of_assembly(&mut self) -> Result<Option<AssemblyOperand>> {
        let span = self.peek().span;
        let constraint = self.text()?;
        if !self.at("(") {
            return Ok(None);
        }
        let register = constraint.last().and_then(|&letter| RegisterType::of_constraint(letter));
        let register = register
            .ok_or_else(|| Error::unsupported(span, "this constraint of inline assembly is"))?;
        let rest = &self.tokens[self.position..self.tokens.len() - 1];
        let tokens = rest[..balanced(rest, "(", ")")].to_vec();
        self.position += tokens.len();
        Ok(Some(AssemblyOperand { register, tokens }))
    }
}
