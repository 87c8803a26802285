//! The typed, structured program that back ends consume.
//!
//! Names are resolved, every conversion is explicit, references are pointers, and constant
//! expressions are folded. A *place* (`Local`, `Global`, `Deref`, or a `Field` of a place) that is
//! used as a value is read.

use std::rc::Rc;

use typed_index_collections::{TiSlice, TiVec};

pub use crate::ids::{FunctionId, GlobalId, LabelId, LocalId};
use crate::intrinsic::{Coordinate, Intrinsic};
use crate::lexer::Name;
use crate::nvcc::Warning;
use crate::ops::Op;
use crate::source::Span;
use crate::types::{Record, Type, TypeKind};
use crate::unwinding::UnwindStep;

pub(crate) const FIRST_MADE_UP_LABEL: LabelId = LabelId::new(1 << 30);

/// The name of each class's table of virtual functions, which is a [`Global`].
pub const VIRTUAL_TABLE: &str = "a table of virtual functions";

/// Whether the checker made this label. No jump to it skips a variable that is then used.
pub fn is_made_up(label: LabelId) -> bool {
    label >= FIRST_MADE_UP_LABEL
}

/// A whole checked program.
#[derive(Debug, Default)]
pub struct Program {
    pub functions: TiVec<FunctionId, Function>,
    pub globals: TiVec<GlobalId, Global>,
    /// Runs the initialisers that are not constant, then `main`, and exits with its result.
    pub entry: FunctionId,
    /// What runs here, but would not with plain nvcc.
    pub warnings: Vec<Warning>,
    pub(crate) records: Vec<Rc<Record>>,
}

impl Drop for Program {
    /// A struct that points to its own type is a cycle of `Rc`s.
    fn drop(&mut self) {
        for record in &self.records {
            record.layout.take();
        }
    }
}

/// Where a function can run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    #[default]
    Host,
    Device,
    Both,
    Kernel,
}

/// A function, or one instance of a function template.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub span: Span,
    pub side: Side,
    pub result: Type,
    /// The first locals are the parameters.
    pub parameter_count: usize,
    pub locals: TiVec<LocalId, Local>,
    /// `None` for a function that nothing calls and that was never defined or checked.
    pub body: Option<Stmt>,
    /// The first argument of `__launch_bounds__`: the most threads that a block may have.
    pub max_threads: Option<u32>,
    pub tuning: Tuning,
    /// What an exception destroys on its way out of the function.
    pub(crate) steps: Vec<UnwindStep>,
}

impl Function {
    /// The locals that are parameters. A function whose body was never checked has none.
    pub fn parameters(&self) -> &TiSlice<LocalId, Local> {
        &self.locals[..LocalId::new(self.parameter_count.min(self.locals.len()))]
    }

    pub fn is_parameter(&self, id: LocalId) -> bool {
        id.index() < self.parameter_count
    }

    pub fn is_library_kernel(&self) -> bool {
        self.side == Side::Kernel && self.span.is_builtin()
    }
}

/// What the source says about the machine code that a function should become.
#[derive(Clone, Debug, Default)]
pub struct Tuning {
    /// The second argument of `__launch_bounds__`: how many blocks should fit on an SM.
    pub min_blocks: Option<u32>,
    /// The function is marked `__noinline__`.
    pub is_noinline: bool,
    /// The function is a builtin such as `__expf`, whose maths functions and divisions are the
    /// hardware's approximate instructions.
    pub is_fast_math: bool,
    /// The function is `__ldg`, whose load goes through the read-only cache.
    pub is_read_only_load: bool,
    /// The function's load and store are an asynchronous copy, which passes through no register.
    pub is_async_copy: bool,
    /// Each `#pragma unroll`, by the span of its loop.
    pub(crate) unrolls: Vec<(Span, Unroll)>,
}

/// What a `#pragma unroll` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    Fully,
    /// `#pragma unroll N`, where 1 forbids unrolling.
    By(u32),
}

impl Tuning {
    /// The `#pragma unroll` of a [`StmtKind::Loop`] in this function.
    pub fn unroll(&self, repeat: &Stmt) -> Option<Unroll> {
        self.unrolls.iter().find(|(span, _)| *span == repeat.span).map(|(_, unroll)| *unroll)
    }
}

/// A parameter or a variable of a function. A temporary has an empty name.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
    pub address_taken: bool,
    pub reassigned: bool,
    /// The local is marked `__restrict__`.
    pub is_restrict: bool,
    pub(crate) constant: Option<u64>,
}

impl Local {
    pub(crate) fn new(name: Name, ty: Type, span: Span) -> Self {
        Self {
            name,
            ty,
            span,
            address_taken: false,
            reassigned: false,
            is_restrict: false,
            constant: None,
        }
    }
}

/// The memory in which a global lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalSpace {
    Host,
    Device,
    Constant,
    Managed,
    Shared,
    /// `extern __shared__`: all such arrays name the same bytes, sized by the launch.
    DynamicShared,
    /// String literals and constant tables, which both sides may read.
    Literal,
}

/// A variable that outlives calls. It starts as zeros, overwritten by `initial`.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
    pub space: GlobalSpace,
    pub initial: Vec<(u64, InitialPart)>,
    pub(crate) constant: Option<u64>,
}

/// Part of what a global holds when the program starts.
#[derive(Clone, Debug)]
pub enum InitialPart {
    Bytes(Vec<u8>),
    Address(GlobalId, i64),
    Function(FunctionId),
}

/// A checked statement.
#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// The kinds of statement, with their parts.
#[derive(Clone, Debug)]
pub enum StmtKind {
    Expr(Expr),
    Declare(Vec<(LocalId, Init)>),
    /// A scope: its locals end with it.
    Block(Vec<Stmt>),
    If {
        condition: Expr,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
    },
    Loop {
        condition: Option<Expr>,
        step: Option<Expr>,
        body: Box<Stmt>,
        tests_first: bool,
    },
    /// The labels stand somewhere in `body`.
    Switch {
        value: Expr,
        cases: Vec<(u64, LabelId)>,
        default: Option<LabelId>,
        body: Box<Stmt>,
    },
    Label(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    Return(Option<Expr>),
}

/// How a declared local gets its first value.
#[derive(Clone, Debug)]
pub enum Init {
    None,
    Value(Expr),
    /// A call that fills the variable through its address.
    InPlace(Expr),
    /// An array whose size in bytes is known only now.
    Bytes(Expr),
}

/// A checked expression, with its type.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

/// The kinds of expression, with their operands.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(u64),
    Local(LocalId),
    Global(GlobalId),
    Deref(Box<Expr>),
    /// The member at a byte offset.
    Field(Box<Expr>, u64),
    AddressOf(Box<Expr>),
    Function(FunctionId),
    /// One axis of a coordinate.
    Coordinate(Coordinate, u8),
    /// The same bits under this expression's type; for `void`, the operand's effects alone.
    Retype(Box<Expr>),
    Op(Op, Vec<Expr>),
    /// `pointer + index * scale` bytes.
    Offset {
        pointer: Box<Expr>,
        index: Box<Expr>,
        scale: i64,
    },
    /// Stores `value`, in which [`ExprKind::Previous`] is what `place` held.
    Assign {
        place: Box<Expr>,
        value: Box<Expr>,
        yields_previous: bool,
    },
    Previous,
    /// `&&` and `||` are conditionals too.
    Conditional(Box<[Expr; 3]>),
    Sequence(Box<Expr>, Box<Expr>),
    /// A struct or array of zeros, with these values at these byte offsets.
    Aggregate(Vec<(u64, Expr)>),
    /// The callee is a pointer to a function, usually [`ExprKind::Function`].
    Call(Box<Expr>, Vec<Expr>),
    Intrinsic(Intrinsic, Vec<Expr>),
    /// The configuration is grid, block, bytes of dynamic shared memory, and stream.
    Launch {
        kernel: Box<Expr>,
        configuration: Vec<Expr>,
        arguments: Vec<Expr>,
    },
}

impl Stmt {
    /// The expressions and the statements directly inside this one.
    pub fn parts(&self) -> (Vec<&Expr>, Vec<&Stmt>) {
        use StmtKind::*;
        match &self.kind {
            Expr(expr) | Return(Some(expr)) => (vec![expr], Vec::new()),
            Declare(locals) => {
                (locals.iter().filter_map(|(_, init)| init.expr()).collect(), Vec::new())
            }
            Block(statements) => (Vec::new(), statements.iter().collect()),
            If { condition, then, otherwise } => {
                (vec![condition], [&**then].into_iter().chain(otherwise.as_deref()).collect())
            }
            Loop { condition, step, body, .. } => {
                (condition.iter().chain(step).collect(), vec![body])
            }
            Switch { value, body, .. } => (vec![value], vec![body]),
            Label(_) | Goto(_) | Break | Continue | Return(None) => Default::default(),
        }
    }

    /// Whether `test` holds for this statement or any inside it.
    pub fn any(&self, test: &impl Fn(&Stmt) -> bool) -> bool {
        test(self) || self.parts().1.iter().any(|inner| inner.any(test))
    }
}

impl Init {
    fn expr(&self) -> Option<&Expr> {
        match self {
            Self::None => None,
            Self::Value(expr) | Self::InPlace(expr) | Self::Bytes(expr) => Some(expr),
        }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: impl Into<Type>, span: Span) -> Self {
        Self { kind, ty: ty.into(), span }
    }

    pub fn is_place(&self) -> bool {
        match &self.kind {
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Deref(_) => true,
            ExprKind::Field(object, _) => object.is_place(),
            _ => false,
        }
    }

    pub fn local(&self) -> Option<LocalId> {
        if let ExprKind::Local(id) = self.kind { Some(id) } else { None }
    }

    /// Whether any part of this expression is an assignment.
    pub fn has_assignment(&self) -> bool {
        self.any(&|part| matches!(part.kind, ExprKind::Assign { .. }))
    }

    pub(crate) fn has_effects(&self) -> bool {
        self.any(&|part| matches!(part.kind, ExprKind::Assign { .. } | ExprKind::Call(..)))
    }

    /// Whether this has an address, and was not given up by `std::move`.
    pub(crate) fn is_lvalue(&self) -> bool {
        let is_expiring = |pointer: &Expr| {
            !pointer.is_place() && matches!(pointer.ty.kind, TypeKind::Reference(_, true))
        };
        self.has_address()
            && !matches!(&self.kind, ExprKind::Deref(pointer) if is_expiring(pointer))
    }

    /// Whether this is a place, an assignment to one, or a `?:` between two.
    pub(crate) fn has_address(&self) -> bool {
        match &self.kind {
            ExprKind::Conditional(parts) => {
                parts[1..].iter().all(|arm| arm.has_address() && arm.ty == self.ty)
            }
            ExprKind::Assign { yields_previous, .. } => !yields_previous,
            _ => self.is_place(),
        }
    }

    /// The expression itself, or the struct that it is a member of.
    pub fn outermost_object(&self) -> &Expr {
        match &self.kind {
            ExprKind::Field(object, _) => object.outermost_object(),
            _ => self,
        }
    }

    /// Whether `test` holds for this expression or any inside it.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        use ExprKind::*;
        let in_list = |list: &[Expr]| list.iter().any(|expr| expr.any(test));
        test(self)
            || match &self.kind {
                Constant(_) | Local(_) | Global(_) | Function(_) | Coordinate(..) | Previous => {
                    false
                }
                Deref(inner) | Field(inner, _) | AddressOf(inner) | Retype(inner) => {
                    inner.any(test)
                }
                Offset { pointer: first, index: second, .. }
                | Assign { place: first, value: second, .. }
                | Sequence(first, second) => first.any(test) || second.any(test),
                Op(_, list) | Intrinsic(_, list) => in_list(list),
                Conditional(parts) => in_list(&parts[..]),
                Aggregate(parts) => parts.iter().any(|(_, part)| part.any(test)),
                Call(callee, list) => callee.any(test) || in_list(list),
                Launch { kernel, configuration, arguments } => {
                    kernel.any(test) || in_list(configuration) || in_list(arguments)
                }
            }
    }

    /// Whether this is the value of an update such as `+=`, and does not merely hold one.
    pub fn starts_from_previous(&self) -> bool {
        match &self.kind {
            ExprKind::Previous => true,
            ExprKind::Op(_, operands)
            | ExprKind::Intrinsic(Intrinsic::PairAsWord | Intrinsic::WordAsPair, operands) => {
                operands.iter().any(Self::starts_from_previous)
            }
            ExprKind::Retype(inner) => inner.starts_from_previous(),
            ExprKind::Offset { pointer, index, .. } => {
                pointer.starts_from_previous() || index.starts_from_previous()
            }
            _ => false,
        }
    }

    pub fn constant(&self) -> Option<u64> {
        match self.kind {
            ExprKind::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// The value of an integer constant.
    pub fn integer(&self) -> Option<i128> {
        let scalar = self.ty.arithmetic().filter(|scalar| !scalar.is_float())?;
        Some(scalar.integer(self.constant()?))
    }
}
