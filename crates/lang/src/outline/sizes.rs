//! The whole numbers that a source gives a name, any of which may set the size of its problem.

use std::ops::Range;

use super::{last_statement, range, rest_of_line};
use crate::ast::BinaryOp;
use crate::lexer::{Token, TokenKind, tokenize};
use crate::literal;
use crate::source::FileId;

const INTEGER_TYPES: [&str; 9] =
    ["int", "unsigned", "long", "size_t", "auto", "uint32_t", "uint64_t", "int32_t", "int64_t"];
/// A value has at most this many tokens, which bounds the stack that its brackets need.
const LONGEST_VALUE: usize = 100;

/// A macro or a variable whose value is written with numbers alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedNumber {
    pub name: String,
    pub value: u64,
    /// Where that value is written.
    pub range: Range<usize>,
    /// The source shifts by it, so that it stands for a power of two.
    pub is_exponent: bool,
}

/// The named numbers of a text in their order, and only the first of each name.
pub fn named_numbers(text: &str) -> Vec<NamedNumber> {
    let tokens = tokenize(text, FileId::MAIN);
    let mut numbers: Vec<NamedNumber> = Vec::new();
    for (at, name) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Word) {
        let Some(written) = value_after(&tokens, at) else { continue };
        let Some(value) = evaluate(written) else { continue };
        if value > 1 && numbers.iter().all(|known| known.name != *name.text) {
            let is_exponent = tokens.array_windows().any(|[base, shift, count]| {
                base.kind == TokenKind::Number && shift.is("<<") && count.is(&name.text)
            });
            let range = range(&written[0]).start..range(&written[written.len() - 1]).end;
            numbers.push(NamedNumber { name: name.text.to_string(), value, range, is_exponent });
        }
    }
    numbers
}

/// The tokens of the value, if the name at `at` is being defined or declared as an integer.
fn value_after(tokens: &[Token], at: usize) -> Option<&[Token]> {
    let before = &tokens[..at];
    let after = &tokens[at + 1..];
    if before.last()?.is("define") {
        return Some(rest_of_line(after));
    }
    let (equals, value) = after.split_first()?;
    if !equals.is("=") {
        return None;
    }

    let declaration = last_statement(before);
    let from_type = declaration.iter().rposition(|token| INTEGER_TYPES.contains(&&*token.text))?;
    // The counter of a loop comes after a bracket.
    let count = |bracket| declaration.iter().filter(|token| token.is(bracket)).count();
    let is_in_brackets = count("(") > count(")");
    let follows_type = before.last()?.is(",")
        || declaration[from_type + 1..].iter().all(|token| token.is("const"));
    let end = value.iter().position(|token| token.is(";") || token.is(","))?;
    (follows_type && !is_in_brackets).then_some(&value[..end])
}

/// The value of sums, differences, products and shifts of numbers.
fn evaluate(tokens: &[Token]) -> Option<u64> {
    if tokens.len() > LONGEST_VALUE {
        return None;
    }
    // A cast changes no size.
    let mut terms: Vec<&Token> = Vec::new();
    for token in tokens.iter().filter(|token| !INTEGER_TYPES.contains(&&*token.text)) {
        let ends_cast = terms.pop_if(|last| last.is("(") && token.is(")")).is_some();
        if !ends_cast {
            terms.push(token);
        }
    }

    let mut rest = &terms[..];
    let value = binary(&mut rest, 0)?;
    rest.is_empty().then_some(value)
}

/// Reads an operand, and then the operators that bind tighter than `outer_precedence`.
fn binary(rest: &mut &[&Token], outer_precedence: u8) -> Option<u64> {
    let mut value = operand(rest)?;
    while let Some(op) = rest.first().and_then(|token| token.text.parse::<BinaryOp>().ok())
        && op.precedence() > outer_precedence
    {
        *rest = &rest[1..];
        let right = binary(rest, op.precedence())?;
        value = match op {
            BinaryOp::Mul => value.checked_mul(right)?,
            BinaryOp::Shl => value.checked_mul(2u64.checked_pow(right.try_into().ok()?)?)?,
            BinaryOp::Add => value.checked_add(right)?,
            BinaryOp::Sub => value.checked_sub(right)?,
            _ => return None,
        };
    }
    Some(value)
}

/// Reads a number, or a value in brackets.
fn operand(rest: &mut &[&Token]) -> Option<u64> {
    let first = rest.split_off_first()?;
    if !first.is("(") {
        return number(first);
    }
    let value = binary(rest, 0)?;
    rest.split_off_first()?.is(")").then_some(value)
}

/// An integer, or one written as `1e8`.
fn number(token: &Token) -> Option<u64> {
    if token.kind != TokenKind::Number {
        return None;
    }
    let (scalar, bits) = literal::number(token).ok()?;
    if !scalar.is_float() {
        return Some(bits);
    }
    let (digits, zeros) = token.text.split_once(['e', 'E'])?;
    digits.parse::<u64>().ok()?.checked_mul(10u64.checked_pow(zeros.parse().ok()?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_bind_as_in_c() {
        for (written, value) in [
            ("1 + 1024 * 1024", Some(1 + 1024 * 1024)),
            ("1 << 10 + 2", Some(1 << 12)),
            ("(1 << 10) + 2", Some(1026)),
            ("3 + (1 << 10)", Some(1027)),
            ("4 * (1000 + 24)", Some(4096)),
            ("100 - 10 - 1", Some(89)),
            ("(unsigned long)2 * size_t(8)", Some(16)),
            ("(8", None),
            ("8 / 2", None),
        ] {
            assert_eq!(evaluate(&tokenize(written, FileId::MAIN)), value, "{written}");
        }
    }

    #[test]
    fn sizes_are_found_as_books_write_them() {
        let text = "#define N (2048 * 2048)\n#define PI 3.14\n#define TWICE(x) 2\n
            const size_t BYTES = (size_t)1 << 30, other = N;
            int main() { int nx = 1 << 14, ny = 1e4; int power = 24; int n = 1 << power;
                float scale = 1000; for (int i = 2000; i > 0; i--) n = 5; }";
        let found: Vec<_> = named_numbers(text)
            .into_iter()
            .map(|number| (number.name, number.value, &text[number.range], number.is_exponent))
            .collect();
        let expected = [
            ("N", 1 << 22, "(2048 * 2048)", false),
            ("BYTES", 1 << 30, "(size_t)1 << 30", false),
            ("nx", 1 << 14, "1 << 14", false),
            ("ny", 10_000, "1e4", false),
            ("power", 24, "24", true),
        ];
        assert_eq!(
            found,
            expected.map(|(name, value, text, is_exponent)| (
                name.to_string(),
                value,
                text,
                is_exponent
            ))
        );
    }
}
