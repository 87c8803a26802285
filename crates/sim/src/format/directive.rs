//! The parts of a format that begin with `%`.

use std::ops::Range;

/// A width or a precision.
#[derive(Clone, Copy)]
pub enum FormatCount {
    Written(i32),
    /// `*`, with the index of the argument that it takes.
    Argument(usize),
}

/// The characters between the `%` and the width.
#[derive(Clone, Copy, Default)]
pub struct FormatFlags {
    pub left: bool,
    pub zeros: bool,
    pub alternate: bool,
    /// What stands before a number that is not negative.
    pub sign: &'static str,
}

/// How a value is passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArgumentShape {
    Word,
    Wide,
    Float,
}

/// One conversion of a format, such as `%-8.3f`.
pub struct Directive {
    pub range: Range<usize>,
    pub flags: FormatFlags,
    pub width: FormatCount,
    pub precision: Option<FormatCount>,
    /// The size of the integer that is printed, if one is.
    pub bits: u32,
    pub conversion: u8,
    /// The index of the argument that is printed.
    pub argument: Option<usize>,
    /// Whether the directive has only what the GPU's `printf` knows.
    pub suits_gpu: bool,
}

impl Directive {
    /// The index and the shape of each argument that the directive takes.
    pub fn needs(&self) -> impl Iterator<Item = (usize, ArgumentShape)> {
        let counts = [Some(self.width), self.precision].into_iter().filter_map(|count| {
            let FormatCount::Argument(index) = count? else { return None };
            Some((index, ArgumentShape::Word))
        });
        counts.chain(self.argument.zip(shape(self.conversion, self.bits)))
    }
}

fn shape(conversion: u8, bits: u32) -> Option<ArgumentShape> {
    match conversion {
        b'd' | b'i' | b'u' | b'x' | b'X' | b'o' if bits == 64 => Some(ArgumentShape::Wide),
        b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'c' => Some(ArgumentShape::Word),
        b's' | b'p' => Some(ArgumentShape::Wide),
        b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => Some(ArgumentShape::Float),
        _ => None,
    }
}

pub fn parse(format: &[u8]) -> Vec<Directive> {
    let mut parser = FormatParser { format, at: 0, next_argument: 0 };
    let mut directives = Vec::new();
    while let Some(skipped) = format[parser.at..].iter().position(|&byte| byte == b'%') {
        parser.at += skipped;
        directives.push(parser.directive());
    }
    directives
}

/// A position in a format, and the argument that the next conversion takes.
struct FormatParser<'a> {
    format: &'a [u8],
    at: usize,
    next_argument: usize,
}

impl<'a> FormatParser<'a> {
    fn directive(&mut self) -> Directive {
        let start = self.at;
        self.at += 1;
        let position = self.position();
        let letters = self.take_while(|byte| b"-0#+ '".contains(&byte));
        let flags = FormatFlags {
            left: letters.contains(&b'-'),
            zeros: letters.contains(&b'0'),
            alternate: letters.contains(&b'#'),
            sign: ["+", " "]
                .into_iter()
                .find(|sign| letters.contains(&sign.as_bytes()[0]))
                .unwrap_or(""),
        };
        let width = self.count();
        let precision = self.take(b'.').then(|| self.count());
        let size = self.take_while(|byte| b"hlLzjtq".contains(&byte));
        let bits = match size {
            b"" => 32,
            b"h" => 16,
            b"hh" => 8,
            _ => 64,
        };
        let conversion = self.format.get(self.at).copied().unwrap_or(0);
        self.at = self.format.len().min(self.at + 1);

        let argument = shape(conversion, bits).map(|_| self.argument(position));
        let suits_gpu = position.is_none()
            && !letters.contains(&b'\'')
            && !matches!(precision, Some(FormatCount::Argument(_)))
            && matches!(size, b"" | b"h" | b"l" | b"ll");
        Directive {
            range: start..self.at,
            flags,
            width,
            precision,
            bits,
            conversion,
            argument,
            suits_gpu,
        }
    }

    fn count(&mut self) -> FormatCount {
        if !self.take(b'*') {
            return FormatCount::Written(self.number());
        }
        let position = self.position();
        FormatCount::Argument(self.argument(position))
    }

    /// The `2$` that names an argument by its place.
    fn position(&mut self) -> Option<usize> {
        let start = self.at;
        let number = self.number();
        if number > 0 && self.take(b'$') {
            return Some(number as usize - 1);
        }
        self.at = start;
        None
    }

    fn argument(&mut self, position: Option<usize>) -> usize {
        position.unwrap_or_else(|| {
            self.next_argument += 1;
            self.next_argument - 1
        })
    }

    fn number(&mut self) -> i32 {
        let digits = self.take_while(|byte| byte.is_ascii_digit()).iter();
        digits.fold(0, |value: i32, digit| {
            value.saturating_mul(10).saturating_add((digit - b'0').into())
        })
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.format.get(self.at) == Some(&byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.format[self.at..];
        let length = rest.iter().take_while(|&&byte| belongs(byte)).count();
        self.at += length;
        &rest[..length]
    }
}
