//! The syntax tree. It holds no meaning, so a template can check the same tree again.

use std::rc::Rc;

use crate::lexer::Name;
use crate::source::Span;
use crate::types::Scalar;

#[derive(Clone, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// Declares variables, functions or types. A function's definition has one declarator and a body.
#[derive(Debug)]
pub struct Declaration {
    pub template: Option<Vec<TemplateParameter>>,
    pub specifiers: Specifiers,
    pub declarators: Vec<InitDeclarator>,
    pub body: Option<Stmt>,
    pub span: Span,
}

#[derive(Debug)]
pub struct TemplateParameter {
    pub name: Ident,
    /// The type of a value parameter, or `None` for a `typename`.
    pub value_type: Option<TypeName>,
    pub default: Option<TypeOrValue>,
}

#[derive(Debug)]
pub enum TypeOrValue {
    Type(Box<TypeName>),
    Value(Box<Expr>),
}

#[derive(Debug)]
pub struct Specifiers {
    pub base: BaseType,
    pub keywords: Keywords,
    pub alignment: Option<Box<Expr>>,
    /// The most threads a block may have, from `__launch_bounds__`.
    pub launch_bounds: Option<Box<Expr>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Keywords {
    pub is_const: bool,
    pub is_constexpr: bool,
    pub is_volatile: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_typedef: bool,
    pub host: bool,
    pub device: bool,
    pub global: bool,
    pub shared: bool,
    pub constant: bool,
    pub managed: bool,
}

#[derive(Debug)]
pub enum BaseType {
    Void,
    Auto,
    Scalar(Scalar),
    Named(Ident),
    Record(Record),
    Enum(Enum),
}

#[derive(Debug)]
pub struct Record {
    pub name: Option<Ident>,
    pub is_union: bool,
    pub alignment: Option<Box<Expr>>,
    pub members: Option<Vec<Declaration>>,
}

#[derive(Debug)]
pub struct Enum {
    pub name: Option<Ident>,
    pub underlying: Option<Box<TypeName>>,
    pub values: Option<Vec<(Ident, Option<Expr>)>>,
}

#[derive(Debug)]
pub struct InitDeclarator {
    pub declarator: Declarator,
    pub initializer: Option<Initializer>,
    /// In a built-in header, `asm("Name")` binds the declaration to an intrinsic.
    pub intrinsic: Option<Name>,
}

#[derive(Debug)]
pub enum Initializer {
    Value(Expr),
    Arguments(Vec<Expr>),
}

#[derive(Debug, Default)]
pub struct Declarator {
    pub name: Option<Ident>,
    /// Applied to the base type in order: `int *a[3]` is a pointer, then an array.
    pub derived: Vec<Derived>,
}

#[derive(Debug)]
pub enum Derived {
    Pointer { is_const: bool, is_volatile: bool },
    Reference,
    Array(Option<Expr>),
    Function { parameters: Vec<Parameter>, variadic: bool },
}

impl Declarator {
    /// The parameters, if this declares a function.
    pub fn parameters(&self) -> Option<&[Parameter]> {
        match self.derived.last()? {
            Derived::Function { parameters, .. } => Some(parameters),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Parameter {
    pub ty: TypeName,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Expr(Expr),
    Declaration(Rc<Declaration>),
    StaticAssert(Expr, String),
    Block(Vec<Stmt>),
    If {
        condition: Expr,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
    },
    Loop(Box<Loop>),
    Switch {
        value: Expr,
        body: Box<Stmt>,
    },
    /// `case value:`, or `default:` without one.
    Case(Option<Expr>),
    Label(Ident),
    Goto(Ident),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Debug)]
pub struct Loop {
    pub init: Option<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
    /// False for `do … while`.
    pub tests_first: bool,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Number(Scalar, u64),
    Text(Vec<u8>),
    Null,
    Name(Ident, Option<Vec<TypeOrValue>>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `a = b`, or `a op= b`.
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Increment {
        op: BinaryOp,
        postfix: bool,
        place: Box<Expr>,
    },
    Conditional(Box<[Expr; 3]>),
    Index(Box<Expr>, Box<Expr>),
    Member {
        object: Box<Expr>,
        name: Ident,
        through_pointer: bool,
    },
    Call(Box<Expr>, Vec<Expr>),
    Launch {
        kernel: Box<Expr>,
        configuration: Vec<Expr>,
        arguments: Vec<Expr>,
    },
    Cast(Box<TypeName>, Box<Expr>),
    /// `dim3(4, 4)` or `float(n)`.
    Construct(Box<TypeName>, Vec<Expr>),
    /// `{1, .y = 2}`, which gets its type from where it is used.
    List(Vec<(Option<Ident>, Expr)>),
    SizeOf(TypeOrValue),
    AlignOf(TypeOrValue),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    Complement,
    Deref,
    AddressOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display)]
pub enum BinaryOp {
    #[strum(serialize = "*")]
    Mul,
    #[strum(serialize = "/")]
    Div,
    #[strum(serialize = "%")]
    Rem,
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Sub,
    #[strum(serialize = "<<")]
    Shl,
    #[strum(serialize = ">>")]
    Shr,
    #[strum(serialize = "<")]
    Lt,
    #[strum(serialize = "<=")]
    Le,
    #[strum(serialize = ">")]
    Gt,
    #[strum(serialize = ">=")]
    Ge,
    #[strum(serialize = "==")]
    Eq,
    #[strum(serialize = "!=")]
    Ne,
    #[strum(serialize = "&")]
    BitAnd,
    #[strum(serialize = "^")]
    BitXor,
    #[strum(serialize = "|")]
    BitOr,
    #[strum(serialize = "&&")]
    And,
    #[strum(serialize = "||")]
    Or,
    #[strum(serialize = ",")]
    Comma,
}

impl BinaryOp {
    /// Higher binds tighter.
    pub fn precedence(self) -> u8 {
        use BinaryOp::*;
        match self {
            Mul | Div | Rem => 10,
            Add | Sub => 9,
            Shl | Shr => 8,
            Lt | Le | Gt | Ge => 7,
            Eq | Ne => 6,
            BitAnd => 5,
            BitXor => 4,
            BitOr => 3,
            And => 2,
            Or => 1,
            Comma => 0,
        }
    }

    pub fn is_comparison(self) -> bool {
        matches!(self.precedence(), 6 | 7)
    }
}
