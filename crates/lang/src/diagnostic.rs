//! Why a source text was refused.

use crate::source::Span;

/// More errors than this are noise, usually from text that is not CUDA at all.
const MAX_DIAGNOSTICS: usize = 20;

/// An error in the source, with a way out where we know one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
}

/// Abandons the current construct. It is empty when an earlier error already tells the cause.
#[derive(Debug)]
pub(crate) struct Error(Option<Box<Diagnostic>>);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub const ALREADY_REPORTED: Self = Self(None);

    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self(Some(Box::new(Diagnostic { span, message: message.into(), hint: None })))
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

#[derive(Debug, Default)]
pub(crate) struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    pub fn report(&mut self, error: Error) {
        let Some(diagnostic) = error.0 else { return };
        if !self.is_full() && !self.0.iter().any(|known| known.span == diagnostic.span) {
            self.0.push(*diagnostic);
        }
    }

    /// Reports a failure, so that the caller can go on to the next construct.
    pub fn recover<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.report(error)).ok()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_DIAGNOSTICS
    }
}

/// Suggests the candidate that `name` is most likely a misspelling of.
pub(crate) fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let plain = |text: &str| text.trim_matches('_').to_lowercase();
    let wanted = plain(name);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= 4)
        .map(|candidate| (strsim::osa_distance(&wanted, &plain(candidate)), candidate))
        .filter(|&(distance, _)| distance <= wanted.len() / 3)
        .min()
        .map(|(_, candidate)| format!("did you mean `{candidate}`?"))
}
