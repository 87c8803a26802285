//! The syntax tree. It holds no meaning, so a template can check the same tree again.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use crate::lexer::Name;
use crate::source::Span;
use crate::types::Scalar;

/// What special members are declared as. No program can spell these.
pub const CONSTRUCTOR: &str = "(constructor)";
pub const DESTRUCTOR: &str = "(destructor)";
pub const CONVERSION: &str = "(conversion)";

/// A name, and where it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

impl Ident {
    pub fn new(name: &str, span: Span) -> Self {
        Self { name: name.into(), span }
    }
}

/// A name and its template arguments.
#[derive(Debug)]
pub struct NameSegment {
    pub name: Ident,
    pub arguments: Option<Vec<TypeOrValue>>,
}

/// A name with its qualifiers, such as `std::vector<int>::iterator`.
#[derive(Debug)]
pub struct QualifiedName {
    /// The path starts with `::`.
    pub from_root: bool,
    pub qualifiers: Vec<NameSegment>,
    pub last: NameSegment,
}

impl QualifiedName {
    pub fn of(name: Ident) -> Self {
        Self {
            from_root: false,
            qualifiers: Vec::new(),
            last: NameSegment { name, arguments: None },
        }
    }

    pub fn is_qualified(&self) -> bool {
        self.from_root || !self.qualifiers.is_empty()
    }

    /// The name, if that is all there is.
    pub fn plain(&self) -> Option<&Name> {
        (!self.is_qualified() && self.last.arguments.is_none()).then_some(&self.last.name.name)
    }
}

/// Declares variables, functions or types. A function's definition has one declarator.
#[derive(Debug)]
pub struct Declaration {
    pub template: Option<Vec<TemplateParameter>>,
    /// For a member defined outside its class template, that template's parameters.
    pub class_template: Option<Vec<TemplateParameter>>,
    pub specifiers: Specifiers,
    pub declarators: Vec<InitDeclarator>,
    /// A method's body is parsed only once its whole class is known.
    pub definition: OnceCell<FunctionDefinition>,
    /// The index of a token in the declaration, which tells which of two functions comes first.
    /// For one with a body, it is the last token's.
    pub position: Cell<usize>,
    pub span: Span,
}

impl Declaration {
    pub fn new(specifiers: Specifiers, declarators: Vec<InitDeclarator>, span: Span) -> Self {
        Self {
            template: None,
            class_template: None,
            specifiers,
            declarators,
            definition: OnceCell::new(),
            position: Cell::new(0),
            span,
        }
    }

    pub fn template_parameters(&self) -> &[TemplateParameter] {
        self.template.as_deref().unwrap_or_default()
    }
}

/// What stands after a function's declarator in place of a `;`.
#[derive(Debug)]
pub enum FunctionDefinition {
    /// A constructor's list of members and bases, and the body.
    Code(Vec<(QualifiedName, Initializer)>, Stmt),
    Defaulted,
    Deleted,
}

/// One of the parameters in `template <…>`.
#[derive(Debug)]
pub struct TemplateParameter {
    pub name: Ident,
    /// The type of a value parameter, or `None` for a `typename`.
    pub value_type: Option<TypeName>,
    pub default: Option<TypeOrValue>,
    pub is_pack: bool,
}

/// A template's argument, or the operand of `sizeof`.
#[derive(Debug)]
pub enum TypeOrValue {
    Type(Box<TypeName>),
    Value(Box<Expr>),
}

/// What stands before a declaration's declarators, and holds for all of them.
#[derive(Debug)]
pub struct Specifiers {
    pub base: BaseType,
    pub keywords: Keywords,
    pub alignment: Option<Box<Expr>>,
    /// The arguments of `__launch_bounds__`.
    pub launch_bounds: Vec<Expr>,
    pub span: Span,
}

impl Specifiers {
    pub fn of(base: BaseType, span: Span) -> Self {
        Self {
            base,
            keywords: Keywords::default(),
            alignment: None,
            launch_bounds: Vec::new(),
            span,
        }
    }
}

/// The specifiers and attributes that are either there or not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Keywords {
    pub is_const: bool,
    pub is_constexpr: bool,
    pub is_volatile: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_typedef: bool,
    pub is_explicit: bool,
    pub is_friend: bool,
    pub is_mutable: bool,
    pub is_virtual: bool,
    /// A virtual function with `= 0`.
    pub is_pure: bool,
    /// The type is a member of something that depends on a template parameter, without `typename`.
    pub lacks_typename: bool,
    pub is_noinline: bool,
    pub is_fast_math: bool,
    pub is_read_only_load: bool,
    pub is_async_copy: bool,
    pub host: bool,
    pub device: bool,
    pub global: bool,
    pub shared: bool,
    pub constant: bool,
    pub managed: bool,
}

/// The type that the specifiers name, before a declarator derives another from it.
#[derive(Debug)]
pub enum BaseType {
    Void,
    Auto,
    Scalar(Scalar),
    Named(QualifiedName),
    /// True for `decltype((x))`.
    Decltype(Box<Expr>, bool),
    Record(Rc<RecordSpecifier>),
    Enum(Enum),
}

/// A struct, a class or a union. One that is only named has no members.
#[derive(Debug)]
pub struct RecordSpecifier {
    /// A name with arguments specialises a template.
    pub name: Option<NameSegment>,
    pub is_union: bool,
    pub alignment: Option<Box<Expr>>,
    pub bases: Vec<BaseSpecifier>,
    pub members: Option<Vec<Member>>,
    pub span: Span,
}

/// One of a class's bases.
#[derive(Debug)]
pub struct BaseSpecifier {
    pub path: QualifiedName,
    /// The base names a parameter of the template around it.
    pub is_dependent: bool,
}

/// A declaration inside a class.
#[derive(Debug)]
pub struct Member {
    pub stmt: Stmt,
    pub is_public: bool,
}

/// An enumeration. One that is only named has no values.
#[derive(Debug)]
pub struct Enum {
    pub name: Option<Ident>,
    pub is_scoped: bool,
    pub underlying: Option<Box<TypeName>>,
    pub values: Option<Vec<(Ident, Option<Expr>)>>,
}

/// A declarator, with what gives the thing its value.
#[derive(Debug)]
pub struct InitDeclarator {
    pub declarator: Declarator,
    pub initializer: Option<Initializer>,
    /// In a built-in header, `asm("Name")` binds the declaration to an intrinsic.
    pub intrinsic: Option<Name>,
}

impl InitDeclarator {
    pub fn without_value(declarator: Declarator) -> Self {
        Self { declarator, initializer: None, intrinsic: None }
    }
}

/// What gives a variable or a member its first value.
#[derive(Debug)]
pub enum Initializer {
    /// `= value`, or a list in braces.
    Value(Expr),
    Arguments(Vec<Expr>),
}

/// A declared name, with the pointers, arrays and parameter lists around it.
#[derive(Debug, Default)]
pub struct Declarator {
    pub name: Option<Ident>,
    /// The class or namespace of something that is defined outside it.
    pub qualifiers: Vec<NameSegment>,
    /// The arguments of the function template that this specialises.
    pub arguments: Option<Vec<TypeOrValue>>,
    /// The names in `auto [first, second]`.
    pub parts: Vec<Ident>,
    /// Applied to the base type in order: `int *a[3]` is a pointer, then an array.
    pub derived: Vec<TypeDerivation>,
    /// The declarator has `...`, and stands for one type of each in a pack.
    pub is_pack: bool,
    pub is_restrict: bool,
    /// How many bits a bit-field has.
    pub width: Option<Box<Expr>>,
}

/// One step from a type to another that is made of it.
#[derive(Debug)]
pub enum TypeDerivation {
    Pointer { is_const: bool, is_volatile: bool },
    Reference { is_rvalue: bool },
    Array(Option<Expr>),
    Function(FunctionDeclarator),
}

/// A parameter list, and the qualifiers after it.
#[derive(Debug, Default)]
pub struct FunctionDeclarator {
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
    /// A method that leaves its object as it is.
    pub is_const: bool,
    pub is_noexcept: bool,
    pub overrides: bool,
    /// The type after `->`.
    pub result: Option<Box<TypeName>>,
}

impl Declarator {
    /// The parameter list and what follows it, if this declares a function.
    pub fn function(&self) -> Option<&FunctionDeclarator> {
        match self.derived.last()? {
            TypeDerivation::Function(function) => Some(function),
            _ => None,
        }
    }
}

/// One parameter of a function.
#[derive(Debug)]
pub struct Parameter {
    pub ty: TypeName,
    pub default: Option<Expr>,
}

/// A type as it is written. In a parameter or a handler, it may have a name.
#[derive(Debug)]
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

/// A statement, or a declaration in a file or a class.
#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// The kinds of statement, with their parts.
#[derive(Debug)]
pub enum StmtKind {
    Expr(Expr),
    Declaration(Rc<Declaration>),
    StaticAssert(Expr, String),
    Namespace(Ident, Vec<Stmt>),
    NamespaceAlias(Ident, QualifiedName),
    UsingNamespace(QualifiedName),
    Using(QualifiedName),
    Block(Vec<Stmt>),
    If {
        condition: Expr,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
        is_constexpr: bool,
    },
    Loop(Box<Loop>),
    Switch {
        value: Expr,
        body: Box<Stmt>,
    },
    Try(Box<Stmt>, Vec<CatchHandler>),
    /// `case value:`, or `default:` without one.
    Case(Option<Expr>),
    Label(Ident),
    Goto(Ident),
    Break,
    Continue,
    Return(Option<Expr>),
}

impl StmtKind {
    /// The statements directly inside this one, in a function.
    pub fn inner(&self) -> Vec<&Stmt> {
        match self {
            Self::Block(statements) => statements.iter().collect(),
            Self::If { then, otherwise, .. } => {
                [&**then].into_iter().chain(otherwise.as_deref()).collect()
            }
            Self::Loop(repeat) => repeat.init.iter().chain([&repeat.body]).collect(),
            Self::Switch { body, .. } => vec![body],
            Self::Try(body, handlers) => {
                handlers.iter().map(|handler| &handler.body).chain([&**body]).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// One `catch` of a `try`.
#[derive(Debug)]
pub struct CatchHandler {
    /// `None` for `catch (...)`.
    pub caught: Option<TypeName>,
    pub body: Stmt,
}

/// A `for`, `while` or `do` loop.
#[derive(Debug)]
pub struct Loop {
    pub init: Option<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
    /// False for `do … while`.
    pub tests_first: bool,
    pub unroll: Option<Unroll>,
}

impl Loop {
    /// A loop with nothing but a test before each round.
    pub fn new(condition: Option<Expr>, body: Stmt) -> Self {
        Self { init: None, condition, step: None, body, tests_first: true, unroll: None }
    }
}

/// `#pragma unroll`, without or with a count.
#[derive(Debug)]
pub enum Unroll {
    Fully,
    By(Expr),
}

/// An expression as it is written.
#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// The kinds of expression, with their operands.
#[derive(Debug)]
pub enum ExprKind {
    Number(Scalar, u64),
    Text(Vec<u8>),
    Null,
    This,
    Name(QualifiedName),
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
        name: QualifiedName,
        through_pointer: bool,
    },
    Call(Box<Expr>, Vec<Expr>),
    Launch {
        kernel: Box<Expr>,
        configuration: Vec<Expr>,
        arguments: Vec<Expr>,
    },
    Cast(Box<TypeName>, Box<Expr>),
    StaticCast(Box<TypeName>, Box<Expr>),
    /// `dim3(4, 4)` or `float(n)`.
    Construct(Box<TypeName>, Vec<Expr>),
    /// `{1, .y = 2}`, which gets its type from where it is used.
    List(Vec<(Option<Ident>, Expr)>),
    SizeOf(TypeOrValue),
    AlignOf(TypeOrValue),
    PackSize(Ident),
    /// `pattern...`, with the names in the pattern.
    Expand(Box<Expr>, Vec<Ident>),
    Lambda(Box<Lambda>),
    New(Box<NewExpr>),
    Delete {
        pointer: Box<Expr>,
        is_array: bool,
    },
    Throw(Option<Box<Expr>>),
}

/// A lambda, as the parts of the class that it stands for.
#[derive(Debug)]
pub struct Lambda {
    pub captures: Vec<Capture>,
    /// `[&]` is `Some(true)`, and `[=]` is `Some(false)`.
    pub rest_by_reference: Option<bool>,
    /// Every name in the body, of which some may have to be captured.
    pub mentions: Vec<Ident>,
    /// The lambda's `operator()`.
    pub call: Rc<Declaration>,
}

/// A variable that a lambda names between its square brackets.
#[derive(Debug)]
pub struct Capture {
    pub name: Ident,
    pub by_reference: bool,
    pub value: Expr,
}

/// A `new` expression.
#[derive(Debug)]
pub struct NewExpr {
    pub placement: Vec<Expr>,
    pub ty: TypeName,
    /// The first length of an array.
    pub count: Option<Expr>,
    pub initializer: Option<Initializer>,
}

/// An operator that stands before its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display)]
pub enum UnaryOp {
    #[strum(serialize = "+")]
    Plus,
    #[strum(serialize = "-")]
    Minus,
    #[strum(serialize = "!")]
    Not,
    #[strum(serialize = "~")]
    Complement,
    #[strum(serialize = "*")]
    Deref,
    #[strum(serialize = "&")]
    AddressOf,
}

/// An operator that stands between its operands.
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
        use BinaryOp::*;
        matches!(self, Lt | Le | Gt | Ge | Eq | Ne)
    }
}
