//! `printf`: its formats, how arguments reach them on each side, and the text that glibc writes.

mod arguments;
mod directive;
mod numbers;

pub use self::arguments::{FormatMismatch, GpuCall};
use self::directive::{Directive, FormatCount};
use self::numbers::FormatSpec;
pub use self::numbers::general;
use crate::memory::Pointer;

/// A format, taken apart.
pub struct PrintfFormat<'a> {
    text: &'a [u8],
    directives: Vec<Directive>,
}

impl<'a> PrintfFormat<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, directives: directive::parse(text) }
    }

    /// Writes the format out. `read_text` gets a string's address and its greatest length.
    pub fn write<E>(
        &self,
        values: &[u64],
        mut read_text: impl FnMut(Pointer, usize) -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let value_at = |index: usize| values.get(index).copied().unwrap_or(0);
        let number = |count: FormatCount| match count {
            FormatCount::Written(number) => number,
            FormatCount::Argument(index) => value_at(index) as i32,
        };
        let mut output = Vec::new();
        let mut written = 0;
        for directive in &self.directives {
            output.extend(&self.text[written..directive.range.start]);
            written = directive.range.end;

            let conversion = directive.conversion;
            let value = directive.argument.map_or(0, value_at);
            let precision = directive.precision.map(number);
            let mut spec = FormatSpec::new(directive, number(directive.width), precision);
            match conversion {
                b'%' => output.push(b'%'),
                b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'p' => {
                    spec.write_integer(conversion, value, &mut output)
                }
                b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                    spec.write_float(conversion, f64::from_bits(value), &mut output)
                }
                b'c' => spec.write_text(&[value as u8], &mut output),
                b's' if value == 0 => spec.write_text(b"(null)", &mut output),
                b's' => {
                    let text = read_text(Pointer(value), spec.precision.unwrap_or(usize::MAX))?;
                    spec.write_text(&text, &mut output)
                }
                _ => output.extend(&self.text[directive.range.clone()]),
            }
        }
        output.extend(&self.text[written..]);
        Ok(output)
    }
}
