//! The words for a `printf` whose arguments do not fit its format, and for unwritten strings.

use warpscope_lang::types::{Scalar, Type};

use super::count;
use crate::code::{Code, Pc, Processor};
use crate::finding::Explanation;
use crate::format::FormatMismatch;

/// `types` are those of the arguments after the format.
pub fn bad_format(mismatch: &FormatMismatch, types: &[Type], processor: Processor) -> Explanation {
    match mismatch {
        FormatMismatch::WrongType { conversion, argument, fitting } => {
            let effect = match processor {
                Processor::Host => "What is printed for it cannot be trusted.",
                Processor::Device => {
                    "On a GPU, one of the wrong size also shifts every argument after it."
                }
            };
            let message = format!(
                "`{conversion}` does not fit argument {} after the format, which has the type \
                 `{}`. {effect}",
                argument + 1,
                types[*argument].unqualified()
            );
            let is_narrow = types[*argument].scalar().is_some_and(Scalar::is_narrow_float);
            let hint = match fitting {
                _ if is_narrow => "Cast it to `float`, and print that with `%f`.".into(),
                Some(fitting) => format!("Print it with `{fitting}`, or cast it."),
                None => "Print its members one by one.".into(),
            };
            Explanation::new(message, hint)
        }
        FormatMismatch::MissingArgument(conversion) => Explanation::new(
            format!(
                "`{conversion}` has nothing to print: the format is followed by {}.",
                count(types.len() as u64, "argument")
            ),
            "Pass one argument for each conversion. A percent sign itself is written `%%`.",
        ),
        FormatMismatch::Unknown(conversion) => Explanation::new(
            format!("`{conversion}` is no conversion that `printf` knows."),
            "A percent sign itself is written `%%`.",
        ),
        FormatMismatch::UnknownOnGpu(conversion) => Explanation::new(
            format!(
                "The GPU's `printf` does not know `{conversion}`, so it prints those characters \
                 themselves, or wrong values from there on."
            ),
            "In a kernel the only sizes are `h`, `l` and `ll`, and a precision cannot be `*`. \
             Print a `size_t` with `%lu`.",
        ),
        FormatMismatch::TooManyForGpu(most) => Explanation::new(
            format!(
                "The GPU's `printf` takes {most} arguments after its format, and prints wrong \
                 values for the rest."
            ),
            "Split it into several calls.",
        ),
    }
}

pub fn unwritten_text(code: &Code, pc: Pc, length: usize, who: &str) -> Explanation {
    Explanation::new(
        format!(
            "In `{}`, {who} reads a string that runs into memory that nothing has written, after \
             {}.",
            code.quote(pc),
            count(length as u64, "character")
        ),
        "Write the text first, and end it with a zero byte. When copying a string, copy \
         `strlen(text) + 1` bytes.",
    )
}
