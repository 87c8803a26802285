//! Why a source text was refused.

use crate::source::Span;

/// More errors than this are noise, usually from text that is not CUDA at all.
pub(crate) const MAX_SHOWN: usize = 20;
/// Many more are collected, because those in unused functions may not count.
const MAX_COLLECTED: usize = 500;

/// An error in the source, with a way out where we know one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
    pub cause: ErrorCause,
}

/// The kind of an error, which decides what help is offered for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ErrorCause {
    #[default]
    Mistake,
    /// The code may well be right, but lies outside what Warpscope runs.
    Unsupported,
    /// A name or a type that nothing declares.
    Undeclared,
    MissingHeader(String),
    MissingMain,
    /// Copying the code out of a book or a web page has changed it.
    Damaged,
}

/// Abandons the current construct. It is empty when an earlier error already tells the cause.
#[derive(Debug)]
pub(crate) struct Error(Option<Box<Diagnostic>>);

/// The outcome of reading or checking one construct.
pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub const ALREADY_REPORTED: Self = Self(None);

    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self(Some(Box::new(Diagnostic {
            span,
            message: message.into(),
            hint: None,
            cause: ErrorCause::Mistake,
        })))
    }

    /// `what` is the subject and its verb, as in "bit-fields are".
    pub fn unsupported(span: Span, what: impl std::fmt::Display) -> Self {
        Self::new(span, format!("{what} not supported")).because(ErrorCause::Unsupported)
    }

    /// `likely` is what it may be a misspelling of.
    pub fn undeclared(span: Span, message: String, name: &str, likely: Option<String>) -> Self {
        let error = Self::new(span, message);
        match crate::headers::explain_missing(name, likely.is_some()) {
            Some(why) => error.hint(why).because(ErrorCause::Unsupported),
            None => error.hint(likely).because(ErrorCause::Undeclared),
        }
    }

    pub fn because(mut self, cause: ErrorCause) -> Self {
        if let Some(diagnostic) = &mut self.0 {
            diagnostic.cause = cause;
        }
        self
    }

    /// Moves an error out of the built-in headers, which nobody can edit.
    pub fn blame(mut self, span: Span) -> Self {
        if let Some(diagnostic) = &mut self.0
            && diagnostic.span.is_builtin()
        {
            diagnostic.span = span;
        }
        self
    }

    pub fn hint(mut self, hint: impl Into<Option<String>>) -> Self {
        if let Some(diagnostic) = &mut self.0 {
            diagnostic.hint = hint.into();
        }
        self
    }
}

/// Returns an error: `bail!(span, "message {}", argument; "optional hint")`.
macro_rules! bail {
    ($span:expr, $($message:expr),+ $(; $($hint:expr),+)?) => {
        return Err($crate::diagnostic::Error::new($span, format!($($message),+))
            $(.hint(format!($($hint),+)))?)
    };
}
pub(crate) use bail;

/// What one compilation has found so far.
#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    pub list: Vec<Diagnostic>,
    /// The statement being read.
    pub statement: Span,
    /// The statements that failed only because of an error elsewhere.
    pub consequences: Vec<Span>,
    pub nvcc: crate::nvcc::NvccNotes,
}

impl Diagnostics {
    pub fn report(&mut self, error: Error) {
        let Some(diagnostic) = error.0 else { return self.consequences.push(self.statement) };
        if !self.is_full() && !self.list.iter().any(|known| known.span == diagnostic.span) {
            self.list.push(*diagnostic);
        }
    }

    /// Reports a failure, so that the caller can go on to the next construct.
    pub fn recover<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.report(error);
                None
            }
        }
    }

    /// How many failures there have been, said or not.
    pub fn count(&self) -> usize {
        self.list.len() + self.consequences.len()
    }

    pub fn is_full(&self) -> bool {
        self.list.len() >= MAX_COLLECTED
    }
}

/// Suggests the candidate that `name` is most likely a misspelling of.
pub(crate) fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    // A name may have lost the two underscores at each of its ends.
    const MOST_LOST: usize = 4;
    let plain = |text: &str| text.trim_matches('_').to_ascii_lowercase();
    let wanted = plain(name);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= MOST_LOST)
        .map(|candidate| (strsim::osa_distance(&wanted, &plain(candidate)), candidate))
        .filter(|&(distance, _)| distance <= wanted.len() / 3)
        .min()
        .map(|(_, candidate)| format!("did you mean `{candidate}`?"))
}
