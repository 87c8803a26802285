//! How bytecode maps back to the source: statements to step through, and variables to show.

use warpscope_lang::Name;
use warpscope_lang::ir::Unroll;
use warpscope_lang::source::{FileId, Span};
use warpscope_lang::types::{Scalar, Type};

use super::{Code, IndexType, Pc, Reg};

/// An index into [`Code::sites`].
pub type SiteId = u32;

/// What the source says about one instruction.
#[derive(Clone, Debug)]
pub struct InstructionOrigin {
    /// The expression that the instruction belongs to.
    pub span: Span,
    /// `None` in built-in functions, and in what no statement owns.
    pub site: Option<SiteId>,
    pub starts_site: bool,
    /// The branch that decides an `if`, a loop or a `switch`, and whether jumping means true.
    pub decides: Option<bool>,
    /// The last variable declared before this point.
    pub scope: Option<usize>,
    /// For a memory access, the variable that the address starts from, and the element size.
    pub array: Option<(Name, u32)>,
    /// For a memory access on the device, the indices that have to stay within their rows.
    pub subscripts: Option<Box<[Subscript]>>,
    /// For the access of one number, its type.
    pub scalar: Option<Scalar>,
    /// The instruction is part of a builtin such as `__expf`, for which hardware only approximates.
    pub is_fast_math: bool,
    /// The instruction is the load of `__ldg`, which promises that the launch does not write there.
    pub is_read_only: bool,
    /// The instruction is the load or the store of an asynchronous copy.
    pub is_async_copy: bool,
    /// For a loop's backward branch, what `#pragma unroll` asks for.
    pub unroll: Option<Unroll>,
    /// For a loop's backward branch: its counter steps in signed arithmetic, so a compiler may
    /// assume that it never wraps around.
    pub has_signed_step: bool,
}

/// The `x` of `tile[y][x]`, whose register still holds it at the access.
#[derive(Clone, Copy, Debug)]
pub struct Subscript {
    pub index: Reg,
    pub index_type: IndexType,
    pub length: u32,
}

/// A statement, or the test of one: what a step runs.
#[derive(Clone, Debug)]
pub struct Site {
    pub span: Span,
    pub kind: SiteKind,
    /// The last variable declared once the statement has run.
    pub scope: Option<usize>,
}

/// The kind of statement that a step runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Plain,
    If,
    /// The test before the first round of a loop.
    LoopEntry,
    /// The step and test after each round.
    LoopAgain,
    Switch,
    Break,
    Continue,
    Goto,
    Return,
    /// The closing brace of a kernel.
    End,
}

/// A named local, and where its value is.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub register: Reg,
    /// The register holds the variable's address, not its value.
    pub in_memory: bool,
    /// The variable declared before this one.
    pub outer: Option<usize>,
}

impl Code {
    #[inline]
    pub fn origin(&self, pc: Pc) -> &InstructionOrigin {
        &self.origins[pc as usize]
    }

    pub fn site(&self, id: SiteId) -> &Site {
        &self.sites[id as usize]
    }

    #[inline]
    pub fn span(&self, pc: Pc) -> Span {
        self.origin(pc).span
    }

    pub fn line(&self, pc: Pc) -> u32 {
        self.sources.line(self.span(pc))
    }

    /// The line of the statement that lanes at `pc` run next.
    pub fn statement_line(&self, pc: Pc) -> u32 {
        let origin = self.origin(self.destination(pc));
        self.sources.line(origin.site.map_or(origin.span, |site| self.site(site).span))
    }

    /// The source of the expression at `pc`, to quote in a sentence.
    pub fn quote(&self, pc: Pc) -> String {
        self.sources.excerpt(self.span(pc))
    }

    /// "line 7", with the file's name if it is a header.
    pub fn place(&self, pc: Pc) -> String {
        match self.span(pc).file {
            FileId::MAIN => format!("line {}", self.line(pc)),
            file => format!("line {} of {}", self.line(pc), self.sources.file(file).name),
        }
    }

    /// The variables in a scope, innermost first, with their indices.
    pub fn variables_in(&self, scope: Option<usize>) -> impl Iterator<Item = (usize, &Variable)> {
        let indices = std::iter::successors(scope, |&index| self.variables[index].outer);
        indices.map(|index| (index, &self.variables[index]))
    }
}
