//! `printf`'s formats, as glibc writes them.

use crate::memory::{Pointer, Problem, View};

/// Widths and precisions beyond this are cut, so that one call cannot exhaust memory.
const MAX_WIDTH: usize = 4096;

#[derive(Default)]
struct Spec {
    left: bool,
    zeros: bool,
    alternate: bool,
    /// What stands before a number that is not negative.
    sign: &'static str,
    width: usize,
    precision: Option<usize>,
    /// The size of an integer argument.
    bits: u32,
}

/// Formats `arguments`, of which the first is the format. An error is a string that cannot be read.
pub fn format(
    view: &mut View,
    arguments: &[u64],
    lane: usize,
) -> Result<Vec<u8>, (Pointer, Problem)> {
    let mut arguments = arguments.iter().copied();
    let mut next = || arguments.next().unwrap_or(0);
    let template = view.text(Pointer(next()), usize::MAX, lane)?;
    let (mut rest, mut output) = (&template[..], Vec::new());
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        output.extend(&rest[..percent]);
        let directive = &rest[percent..];
        rest = &directive[1..];
        let mut spec = Spec::parse(&mut rest, &mut next);
        let conversion = rest.split_off_first().copied().unwrap_or(0);
        let (prefix, body) = match conversion {
            b'%' => (String::new(), b"%".to_vec()),
            b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'p' => spec.integer(conversion, next()),
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                spec.float(conversion, f64::from_bits(next()))
            }
            b'c' => (String::new(), vec![next() as u8]),
            b's' => match next() {
                0 => (String::new(), b"(null)".to_vec()),
                pointer => (
                    String::new(),
                    view.text(Pointer(pointer), spec.precision.unwrap_or(usize::MAX), lane)?,
                ),
            },
            _ => (String::new(), directive[..directive.len() - rest.len()].to_vec()),
        };
        spec.zeros &= !matches!(conversion, b'c' | b's');
        spec.pad(prefix.as_bytes(), &body, &mut output);
    }
    output.extend(rest);
    Ok(output)
}

impl Spec {
    fn parse(rest: &mut &[u8], next: &mut impl FnMut() -> u64) -> Self {
        let mut spec = Self { bits: 32, ..Self::default() };
        while let [flag @ (b'-' | b'0' | b'#' | b'+' | b' ' | b'\''), tail @ ..] = rest {
            match flag {
                b'-' => spec.left = true,
                b'0' => spec.zeros = true,
                b'#' => spec.alternate = true,
                b'+' => spec.sign = "+",
                b' ' if spec.sign.is_empty() => spec.sign = " ",
                _ => {}
            }
            *rest = tail;
        }
        let width = number(rest, next);
        (spec.left, spec.width) =
            (spec.left || width < 0, MAX_WIDTH.min(width.unsigned_abs() as usize));
        if let [b'.', tail @ ..] = rest {
            *rest = tail;
            spec.precision = usize::try_from(number(rest, next)).ok();
        }
        while let [size @ (b'h' | b'l' | b'L' | b'z' | b'j' | b't' | b'q'), tail @ ..] = rest {
            spec.bits = if *size == b'h' { (spec.bits / 2).max(8) } else { 64 };
            *rest = tail;
        }
        spec
    }

    fn integer(&mut self, conversion: u8, bits: u64) -> (String, Vec<u8>) {
        let unused = if conversion == b'p' { 0 } else { 64 - self.bits };
        let (value, signed) = (bits << unused >> unused, (bits as i64) << unused >> unused);
        let marked = |mark| if self.alternate && value != 0 { mark } else { "" };
        let (prefix, mut digits) = match conversion {
            b'p' if value == 0 => ("", "(nil)".into()),
            b'p' => ("0x", format!("{value:x}")),
            b'x' => (marked("0x"), format!("{value:x}")),
            b'X' => (marked("0X"), format!("{value:X}")),
            b'o' => (marked("0"), format!("{value:o}")),
            b'u' => ("", value.to_string()),
            _ => (if signed < 0 { "-" } else { self.sign }, signed.unsigned_abs().to_string()),
        };
        if let Some(precision) = self.precision {
            self.zeros = false;
            digits = format!("{:0>1$}", digits.trim_start_matches('0'), precision.min(MAX_WIDTH));
        }
        (prefix.into(), digits.into())
    }

    fn float(&mut self, conversion: u8, value: f64) -> (String, Vec<u8>) {
        // The sign of a NaN differs between processors, so it is never shown.
        let sign = if value.is_sign_negative() && !value.is_nan() { "-" } else { self.sign };
        let (value, precision) = (value.abs(), self.precision.unwrap_or(6).min(MAX_WIDTH));
        self.zeros &= value.is_finite();
        let mut text = match conversion.to_ascii_lowercase() {
            _ if !value.is_finite() => if value.is_nan() { "nan" } else { "inf" }.into(),
            b'f' => format!(
                "{value:.precision$}{}",
                if self.alternate && precision == 0 { "." } else { "" }
            ),
            b'e' => scientific(value, precision, false),
            b'g' => general(value, precision.max(1), !self.alternate),
            _ => hexadecimal(value, self.precision),
        };
        if conversion.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        (sign.into(), text.into())
    }

    fn pad(&self, prefix: &[u8], body: &[u8], output: &mut Vec<u8>) {
        let padding = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match (self.left, self.zeros) {
            (true, _) => (0, 0, padding),
            (_, true) => (0, padding, 0),
            _ => (padding, 0, 0),
        };
        let repeat = std::iter::repeat_n;
        output.extend(
            repeat(&b' ', before)
                .chain(prefix)
                .chain(repeat(&b'0', zeros))
                .chain(body)
                .chain(repeat(&b' ', after)),
        );
    }
}

/// A width or a precision: digits, or `*` for the next argument.
fn number(rest: &mut &[u8], next: &mut impl FnMut() -> u64) -> i32 {
    if let [b'*', tail @ ..] = rest {
        *rest = tail;
        return next() as i32;
    }
    let mut value = 0i32;
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        (value, *rest) = (value.saturating_mul(10).saturating_add((digit - b'0').into()), tail);
    }
    value
}

fn mantissa_and_exponent(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.into(), exponent.parse().unwrap_or(0))
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

fn scientific(value: f64, precision: usize, trims: bool) -> String {
    let (mantissa, exponent) = mantissa_and_exponent(value, precision);
    format!("{}e{exponent:+03}", if trims { without_trailing_zeros(&mantissa) } else { &mantissa })
}

/// `%g` with this many significant digits.
pub fn general(value: f64, digits: usize, trims: bool) -> String {
    let exponent = mantissa_and_exponent(value, digits - 1).1;
    if exponent < -4 || exponent >= digits as i32 {
        return scientific(value, digits - 1, trims);
    }
    let text = format!("{value:.*}", (digits as i32 - 1 - exponent) as usize);
    if trims { without_trailing_zeros(&text).into() } else { text }
}

fn hexadecimal(value: f64, precision: Option<usize>) -> String {
    const DIGITS: usize = 13;
    let (exponent, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    let kept = precision.unwrap_or(DIGITS).min(DIGITS);
    let whole = (u64::from(exponent != 0) << 52 | fraction) as f64;
    let rounded = (whole / (1u64 << (4 * (DIGITS - kept))) as f64).round_ties_even() as u64;
    let mut mantissa = format!("{rounded:00$x}", kept + 1);
    mantissa.insert(1, '.');
    mantissa += &"0".repeat(precision.unwrap_or(0).min(MAX_WIDTH).saturating_sub(DIGITS));
    format!(
        "0x{}p{:+}",
        if precision.unwrap_or(0) == 0 { without_trailing_zeros(&mantissa) } else { &mantissa },
        if value == 0.0 { 0 } else { exponent.max(1) - 1023 }
    )
}
