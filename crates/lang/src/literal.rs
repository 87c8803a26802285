//! The values of number, character and string tokens.

use crate::diagnostic::{Error, Result, bail};
use crate::lexer::Token;
use crate::ops::Bits;
use crate::types::Scalar;

/// The type and bits of a number.
pub fn number(token: &Token) -> Result<(Scalar, u64)> {
    let text = token.text.replace('\'', "").to_ascii_lowercase();
    let is_float =
        if text.starts_with("0x") { text.contains('p') } else { text.contains(['.', 'e']) };
    let value = if is_float { float(&text) } else { integer(&text) };
    value.ok_or_else(|| {
        let whole = text.strip_suffix('f').filter(|digits| digits.parse::<u64>().is_ok());
        Error::new(token.span, format!("`{}` is not a valid number", token.text))
            .hint(whole.map(|digits| format!("a float needs a decimal point: `{digits}.0f`")))
    })
}

fn float(text: &str) -> Option<(Scalar, u64)> {
    if let Some(digits) = text.strip_suffix('f') {
        let value = digits.parse().ok().or_else(|| Some(hexadecimal_float(digits)? as f32))?;
        return Some((Scalar::Float, value.to_word()));
    }
    let digits = text.strip_suffix('l').unwrap_or(text);
    let value = digits.parse().ok().or_else(|| hexadecimal_float(digits))?;
    Some((Scalar::Double, value.to_word()))
}

/// The value of a float such as `0x1.8p3`.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.strip_prefix("0x")?.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()?.saturating_sub(4 * fraction.len() as i32);
    Some(libm::ldexp(mantissa as f64, exponent))
}

fn integer(text: &str) -> Option<(Scalar, u64)> {
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    let (unsigned, longs) = match suffix {
        "" | "l" | "ll" => (false, suffix.len()),
        "u" | "ul" | "lu" | "ull" | "llu" => (true, suffix.len() - 1),
        _ => return None,
    };

    // The type is the first that the suffix allows and that can hold the value.
    use Scalar::*;
    let fits = |scalar: &Scalar| {
        let allowed = if scalar.is_signed() { !unsigned } else { unsigned || radix != 10 };
        let value_bits = 8 * scalar.size() - u64::from(scalar.is_signed());
        allowed && value <= u64::MAX >> (64 - value_bits)
    };
    let candidates = [Int, UInt, Long, ULong, LongLong, ULongLong];
    let scalar = candidates.into_iter().skip(2 * longs).find(fits).unwrap_or(ULong);
    Some((scalar, value))
}

/// The value of a character literal, which is a signed `char`.
pub fn character(token: &Token) -> Result<i8> {
    match bytes(token)?[..] {
        [byte] => Ok(byte as i8),
        _ => bail!(token.span, "{} is not a single character", token.text;
            "text goes in double quotes"),
    }
}

/// What stands between a literal's quotes, with its escapes resolved.
pub fn bytes(token: &Token) -> Result<Vec<u8>> {
    let raw = token.text.strip_prefix("R\"").and_then(|raw| raw.split_once('('));
    if let Some((delimiter, rest)) = raw {
        return Ok(rest.as_bytes()[..rest.len() - delimiter.len() - 2].to_vec());
    }
    let mut rest = &token.text.as_bytes()[1..token.text.len() - 1];
    let mut bytes = Vec::new();
    loop {
        match rest {
            [] => return Ok(bytes),
            [b'\\', b'\n', tail @ ..] => rest = tail,
            [b'\\', b'0'..=b'7', ..] => {
                rest = &rest[1..];
                bytes.push(take_digits(&mut rest, 8, 3) as u8);
            }
            [b'\\', b'x', tail @ ..] => {
                rest = tail;
                bytes.push(take_digits(&mut rest, 16, 8) as u8);
            }
            [b'\\', size @ (b'u' | b'U'), tail @ ..] => {
                rest = tail;
                let code = take_digits(&mut rest, 16, if *size == b'u' { 4 } else { 8 });
                let Some(character) = char::from_u32(code) else {
                    bail!(token.span, "U+{code:X} is not a character");
                };
                bytes.extend(character.to_string().bytes());
            }
            [b'\\', letter, tail @ ..] => {
                bytes.push(escaped(*letter));
                rest = tail;
            }
            [byte, tail @ ..] => {
                bytes.push(*byte);
                rest = tail;
            }
        }
    }
}

/// The byte that a backslash and this letter stand for.
fn escaped(letter: u8) -> u8 {
    match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b'e' => 0x1b,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        other => other,
    }
}

/// Takes at most `most` digits from the start of `rest`, and gives their value.
fn take_digits(rest: &mut &[u8], radix: u32, most: usize) -> u32 {
    let digits = rest.iter().take(most).map_while(|&byte| (byte as char).to_digit(radix));
    let mut value = 0;
    for digit in digits {
        value = value * radix + digit;
        *rest = &rest[1..];
    }
    value
}

/// A string literal whose value is `text`.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
