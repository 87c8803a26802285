//! One value as glibc writes it.

use std::iter::repeat_n;

use super::directive::Directive;

/// Widths and precisions beyond this are cut, so that one call cannot exhaust memory.
const MAX_WIDTH: usize = 4096;

/// How to write one value, once any `*` has been replaced by its argument.
pub struct FormatSpec {
    left: bool,
    zeros: bool,
    alternate: bool,
    /// What stands before a number that is not negative.
    sign: &'static str,
    width: usize,
    pub precision: Option<usize>,
    /// The size of an integer argument.
    bits: u32,
}

impl FormatSpec {
    pub fn new(directive: &Directive, width: i32, precision: Option<i32>) -> Self {
        let flags = directive.flags;
        Self {
            left: flags.left || width < 0,
            zeros: flags.zeros,
            alternate: flags.alternate,
            sign: flags.sign,
            width: MAX_WIDTH.min(width.unsigned_abs() as usize),
            precision: precision.and_then(|precision| precision.try_into().ok()),
            bits: directive.bits,
        }
    }

    pub fn write_text(&mut self, text: &[u8], output: &mut Vec<u8>) {
        self.zeros = false;
        self.pad(b"", text, output);
    }

    pub fn write_integer(&mut self, conversion: u8, bits: u64, output: &mut Vec<u8>) {
        let unused = if conversion == b'p' { 0 } else { 64 - self.bits };
        let value = bits << unused >> unused;
        let signed = (bits as i64) << unused >> unused;
        let marked = |mark| if self.alternate && value != 0 { mark } else { "" };
        let (prefix, mut digits) = match conversion {
            b'p' if value == 0 => ("", "(nil)".into()),
            b'p' => ("0x", format!("{value:x}")),
            b'x' => (marked("0x"), format!("{value:x}")),
            b'X' => (marked("0X"), format!("{value:X}")),
            b'o' => ("", format!("{value:o}")),
            b'u' => ("", value.to_string()),
            _ => (if signed < 0 { "-" } else { self.sign }, signed.unsigned_abs().to_string()),
        };
        if let Some(precision) = self.precision {
            self.zeros = false;
            digits = format!("{:0>1$}", digits.trim_start_matches('0'), precision.min(MAX_WIDTH));
        }
        if conversion == b'o' && self.alternate && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.pad(prefix.as_bytes(), digits.as_bytes(), output);
    }

    pub fn write_float(&mut self, conversion: u8, value: f64, output: &mut Vec<u8>) {
        // The sign of a NaN differs between processors, so it is never shown.
        let sign = if value.is_sign_negative() && !value.is_nan() { "-" } else { self.sign };
        let value = value.abs();
        let precision = self.precision.unwrap_or(6).min(MAX_WIDTH);
        self.zeros &= value.is_finite();

        let mut text = match conversion.to_ascii_lowercase() {
            _ if !value.is_finite() => if value.is_nan() { "nan" } else { "inf" }.into(),
            b'f' => format!("{value:.precision$}"),
            b'e' => scientific(value, precision, false),
            b'g' => general(value, precision.max(1), !self.alternate),
            _ => hexadecimal(value, self.precision),
        };
        if self.alternate && value.is_finite() && !text.contains('.') {
            let exponent = text.rfind(['e', 'p']);
            text.insert(exponent.unwrap_or(text.len()), '.');
        }
        if conversion.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }

        // Zeros for padding go after the `0x` of a hexadecimal number.
        let is_hexadecimal = conversion.eq_ignore_ascii_case(&b'a') && value.is_finite();
        let (mark, digits) = text.split_at(if is_hexadecimal { 2 } else { 0 });
        self.pad([sign, mark].concat().as_bytes(), digits.as_bytes(), output);
    }

    fn pad(&self, prefix: &[u8], body: &[u8], output: &mut Vec<u8>) {
        let padding = self.width.saturating_sub(prefix.len() + body.len());
        if self.left {
            output.extend(prefix.iter().chain(body).chain(repeat_n(&b' ', padding)));
        } else if self.zeros {
            output.extend(prefix.iter().chain(repeat_n(&b'0', padding)).chain(body));
        } else {
            output.extend(repeat_n(&b' ', padding).chain(prefix).chain(body));
        }
    }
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
    let exponent = (value.to_bits() >> 52) as i32;
    let fraction = value.to_bits() & ((1 << 52) - 1);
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
