//! Findings: what is wrong with a program that compiled.

use serde::{Deserialize, Serialize};
use warpscope_lang::source::Span;

use crate::code::Pc;

/// The kind of mistake that a finding is about. Reports spell it in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingKind {
    Race,
    BarrierDivergence,
    Deadlock,
    WarpMask,
    OutOfBounds,
    BadPointer,
    Misaligned,
    Uninitialized,
    InvalidLaunch,
    Assert,
    DivisionByZero,
    Limit,
    SameValueRace,
    BarrierAfterExit,
    LostOutput,
    BadFormat,
    PastRow,
    InvalidCall,
    MissingFile,
}

/// Whether a finding makes the program wrong, or only suspect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Error,
    Warning,
}

impl FindingKind {
    /// A kind is an error unless it is listed here.
    pub fn severity(self) -> Severity {
        match self {
            Self::SameValueRace
            | Self::BarrierAfterExit
            | Self::LostOutput
            | Self::BadFormat
            | Self::PastRow
            | Self::InvalidCall
            | Self::MissingFile => Severity::Warning,
            _ => Severity::Error,
        }
    }

    /// Whether the mistake keeps an access, a launch or the rest of a kernel from happening.
    pub(crate) fn skips_work(self) -> bool {
        matches!(
            self,
            Self::InvalidLaunch
                | Self::BadPointer
                | Self::Misaligned
                | Self::Assert
                | Self::OutOfBounds
        )
    }
}

/// One warp of a run. Blocks are numbered with x counting fastest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WarpId {
    pub launch: u32,
    pub block: u64,
    pub warp: u32,
}

/// A point in one run: a warp, and how many instructions it had run before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    pub warp: WarpId,
    pub issued: u64,
}

/// One link in a chain of waiting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitChainEntry {
    /// The waiters, such as "lanes 1–31 of warp 0" or "36 blocks".
    pub who: String,
    /// Their state, such as "waiting at the barrier for 32 more threads".
    pub what: String,
    pub line: u32,
    /// The name of the header that the line is in, if it is in one.
    pub header: Option<String>,
    pub warp: Option<WarpId>,
    /// In the last link of a deadlock, the earlier link that it waits for in turn.
    pub back_to: Option<usize>,
    #[serde(skip)]
    pub(crate) pc: Pc,
}

/// What a finding says to the user.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    pub message: String,
    /// The usual fix.
    pub hint: String,
    /// What happens at each of the finding's places.
    pub labels: Vec<String>,
    /// For a deadlock, who waits for whom.
    pub chain: Vec<WaitChainEntry>,
}

impl Explanation {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into(), ..Self::default() }
    }

    pub fn labelled(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: labels.into_iter().map(Into::into).collect(), ..self }
    }
}

/// One mistake in a program, however often it happened.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub places: Vec<Span>,
    pub explanation: Explanation,
    /// How often the mistake happened. The explanation describes one of those times.
    pub count: u64,
    pub moment: Option<Moment>,
    /// Of several faults, the one with the greatest reach supplies the explanation.
    pub(crate) reach: u8,
}
