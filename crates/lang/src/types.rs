//! Types, with LP64 sizes and layout on every platform.

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;

use crate::ids::ClassId;
use crate::lexer::Name;
use crate::ops::narrow_float::NarrowFloat;

/// A built-in type of number. The order is that of C's usual arithmetic conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    Bool,
    Char,
    #[strum(serialize = "signed char")]
    SChar,
    #[strum(serialize = "unsigned char")]
    UChar,
    Short,
    #[strum(serialize = "unsigned short")]
    UShort,
    Int,
    #[strum(serialize = "unsigned")]
    UInt,
    Long,
    #[strum(serialize = "unsigned long")]
    ULong,
    #[strum(serialize = "long long")]
    LongLong,
    #[strum(serialize = "unsigned long long")]
    ULongLong,
    Half,
    #[strum(serialize = "nv_bfloat16")]
    BFloat16,
    Float,
    Double,
}

/// How a value is held in registers. Narrow integers are kept extended to 32 bits, and narrow
/// floats as their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum RegisterClass {
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    pub fn size(self) -> u64 {
        use Scalar::*;
        match self {
            Bool | Char | SChar | UChar => 1,
            Short | UShort | Half | BFloat16 => 2,
            Int | UInt | Float => 4,
            Long | ULong | LongLong | ULongLong | Double => 8,
        }
    }

    pub fn is_float(self) -> bool {
        self >= Self::Half
    }

    pub fn is_narrow_float(self) -> bool {
        self.narrow_float().is_some()
    }

    pub fn narrow_float(self) -> Option<NarrowFloat> {
        match self {
            Self::Half => Some(NarrowFloat::HALF),
            Self::BFloat16 => Some(NarrowFloat::BFLOAT16),
            _ => None,
        }
    }

    pub fn is_signed(self) -> bool {
        use Scalar::*;
        matches!(self, Char | SChar | Short | Int | Long | LongLong)
    }

    /// The type after C's integer promotions.
    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// The type in which C does arithmetic on these two.
    pub fn common(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::ULong, Self::LongLong) => Self::ULongLong,
            (Self::Half, Self::BFloat16) => Self::Float,
            (_, wider) => wider.promoted(),
        }
    }

    pub fn class(self) -> RegisterClass {
        match self.promoted() {
            Self::UInt | Self::Half | Self::BFloat16 => RegisterClass::U32,
            Self::Long | Self::LongLong => RegisterClass::I64,
            Self::ULong | Self::ULongLong => RegisterClass::U64,
            Self::Float => RegisterClass::F32,
            Self::Double => RegisterClass::F64,
            _ => RegisterClass::I32,
        }
    }

    /// The number that an integer's register bits stand for.
    pub fn integer(self, bits: u64) -> i128 {
        match self.class() {
            RegisterClass::I32 => bits as i32 as i128,
            RegisterClass::I64 => bits as i64 as i128,
            _ => bits as i128,
        }
    }
}

/// A type with its qualifiers.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: TypeKind,
    pub is_const: bool,
    pub is_volatile: bool,
}

/// A type without its own qualifiers.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    Void,
    /// The type of `nullptr`.
    Null,
    Scalar(Scalar),
    Enum(Name, Scalar),
    Pointer(Rc<Type>),
    /// Held as a pointer. Only declarations have this type, never expressions. True for `&&`.
    Reference(Rc<Type>, bool),
    Array(Rc<Type>, Option<u64>),
    Record(Rc<Record>),
    Function(Rc<Signature>),
    /// A list in braces, with its designators, until the checker has given it a real type.
    List(Rc<[Option<Name>]>),
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub variadic: bool,
}

/// A struct, a class or a union. Two records are the same type only if they are the same object.
pub struct Record {
    pub name: Name,
    /// Where the checker keeps its members.
    pub(crate) class: ClassId,
    /// The first `typedef` of a record that has no name.
    pub(crate) alias: OnceCell<Name>,
    /// `None` until the closing brace.
    pub(crate) layout: RefCell<Option<Rc<Layout>>>,
}

/// Where the members of a complete record lie.
#[derive(Debug)]
pub struct Layout {
    pub fields: Vec<Field>,
    pub size: u64,
    pub alignment: u64,
    pub is_union: bool,
    /// How many levels of arrays and records lie inside.
    pub(crate) depth: usize,
    /// The bits of its last byte so far that a further bit-field can use.
    pub(crate) spare_bits: u64,
}

impl Layout {
    pub(crate) fn new(alignment: u64, is_union: bool) -> Self {
        Self { fields: Vec::new(), size: 0, alignment, is_union, depth: 0, spare_bits: 0 }
    }
}

/// A data member. Those of bases and of anonymous members count as the record's own.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub offset: u64,
    /// The field belongs to a later member of a union, which a list without names passes over.
    pub is_alternative: bool,
    /// For a bit-field, which bits of `ty` it is, and the type of its value.
    pub bits: Option<(BitRange, Type)>,
}

/// The hidden member of a class with virtual functions. No program can spell it.
pub const TABLE_POINTER: &str = "(table)";

/// Which bits of its storage a bit-field has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitRange {
    pub shift: u8,
    pub width: u8,
    pub is_signed: bool,
}

impl BitRange {
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width) << self.shift
    }

    /// The field's value in 64 bits, given those of its storage.
    pub fn value(self, storage: u64) -> u64 {
        let unused = 64 - self.width;
        let at_top = storage << (unused - self.shift);
        if self.is_signed { (at_top as i64 >> unused) as u64 } else { at_top >> unused }
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Self {
        Self { kind, is_const: false, is_volatile: false }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        TypeKind::Scalar(scalar).into()
    }
}

impl Type {
    pub const VOID: Self = Self { kind: TypeKind::Void, is_const: false, is_volatile: false };

    pub fn pointer_to(self) -> Self {
        TypeKind::Pointer(Rc::new(self)).into()
    }

    /// A reference to a reference is `&&` only if both are.
    pub(crate) fn reference_to(self, is_rvalue: bool) -> Self {
        match self.kind {
            TypeKind::Reference(target, was_rvalue) => {
                TypeKind::Reference(target, is_rvalue && was_rvalue).into()
            }
            _ => TypeKind::Reference(Rc::new(self), is_rvalue).into(),
        }
    }

    /// Takes qualifiers away, from an array's elements too.
    pub(crate) fn without(&self, is_const: bool, is_volatile: bool) -> Self {
        let kind = match &self.kind {
            TypeKind::Array(element, length) => {
                TypeKind::Array(Rc::new(element.without(is_const, is_volatile)), *length)
            }
            kind => kind.clone(),
        };
        Self {
            kind,
            is_const: self.is_const && !is_const,
            is_volatile: self.is_volatile && !is_volatile,
        }
    }

    /// The type itself, or what an array of any rank holds.
    pub fn innermost_element(&self) -> &Self {
        if let TypeKind::Array(element, _) = &self.kind {
            element.innermost_element()
        } else {
            self
        }
    }

    pub(crate) fn class(&self) -> Option<ClassId> {
        if let TypeKind::Record(record) = &self.kind { Some(record.class) } else { None }
    }

    pub fn unqualified(&self) -> Self {
        self.kind.clone().into()
    }

    /// Adds qualifiers. An array passes them on to its elements.
    pub fn qualified(&self, is_const: bool, is_volatile: bool) -> Self {
        let kind = match &self.kind {
            TypeKind::Reference(..) => return self.clone(),
            TypeKind::Array(element, length) if is_const || is_volatile => {
                TypeKind::Array(Rc::new(element.qualified(is_const, is_volatile)), *length)
            }
            kind => kind.clone(),
        };
        Self {
            kind,
            is_const: self.is_const || is_const,
            is_volatile: self.is_volatile || is_volatile,
        }
    }

    /// The type of a value read from this: arrays and functions become pointers.
    pub fn decayed(&self) -> Self {
        match &self.kind {
            TypeKind::Array(element, _) => TypeKind::Pointer(element.clone()).into(),
            TypeKind::Function(_) => self.clone().pointer_to(),
            _ => self.unqualified(),
        }
    }

    /// The scalar of a number or an enum.
    pub fn arithmetic(&self) -> Option<Scalar> {
        match self.kind {
            TypeKind::Scalar(scalar) | TypeKind::Enum(_, scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        self.arithmetic().is_some_and(|scalar| !scalar.is_float())
    }

    /// The scalar that holds a value of this type. Addresses are `unsigned long`.
    pub fn scalar(&self) -> Option<Scalar> {
        match self.kind {
            TypeKind::Pointer(_) | TypeKind::Reference(..) | TypeKind::Null => Some(Scalar::ULong),
            _ => self.arithmetic(),
        }
    }

    pub fn pointee(&self) -> Option<&Type> {
        match &self.kind {
            TypeKind::Pointer(target) => Some(target),
            _ => None,
        }
    }

    pub fn referent(&self) -> Option<&Type> {
        match &self.kind {
            TypeKind::Reference(target, _) => Some(target),
            _ => None,
        }
    }

    pub fn layout(&self) -> Option<Rc<Layout>> {
        match &self.kind {
            TypeKind::Record(record) => record.layout.borrow().clone(),
            _ => None,
        }
    }

    pub fn is_void(&self) -> bool {
        self.kind == TypeKind::Void
    }

    /// `None` for a type that is incomplete.
    pub fn size(&self) -> Option<u64> {
        match &self.kind {
            TypeKind::Array(element, length) => element.size()?.checked_mul((*length)?),
            TypeKind::Record(_) => Some(self.layout()?.size),
            _ => Some(self.scalar()?.size()),
        }
    }

    pub fn alignment(&self) -> u64 {
        match &self.kind {
            TypeKind::Array(element, _) => element.alignment(),
            TypeKind::Record(_) => self.layout().map_or(1, |layout| layout.alignment),
            _ => self.size().unwrap_or(1),
        }
    }

    /// How many levels a walk over this type goes down.
    pub(crate) fn depth(&self) -> usize {
        1 + match &self.kind {
            TypeKind::Array(inner, _) => inner.depth(),
            TypeKind::Pointer(inner) | TypeKind::Reference(inner, _)
                if inner.layout().is_none() =>
            {
                inner.depth()
            }
            TypeKind::Record(_) => self.layout().map_or(0, |layout| layout.depth),
            TypeKind::Function(signature) => {
                signature.parameters.iter().chain([&signature.result]).map(Self::depth).sum()
            }
            _ => 0,
        }
    }

    /// Writes the type as C does, around `inner`, which is a name or empty.
    pub fn declare(&self, inner: &str) -> String {
        let const_word = if self.is_const { "const " } else { "" };
        let volatile_word = if self.is_volatile { "volatile " } else { "" };
        let qualifiers = format!("{const_word}{volatile_word}");
        let named =
            |name: &dyn fmt::Display| format!("{qualifiers}{name} {inner}").trim_end().into();
        let grouped =
            if inner.starts_with(['*', '&']) { format!("({inner})") } else { inner.into() };
        match &self.kind {
            TypeKind::Void => named(&"void"),
            TypeKind::Null => named(&"nullptr_t"),
            TypeKind::Scalar(scalar) => named(scalar),
            TypeKind::Enum(name, _) => named(name),
            TypeKind::Record(record) => named(record.alias.get().unwrap_or(&record.name)),
            TypeKind::Pointer(target) => target.declare(&format!("*{qualifiers}{inner}")),
            TypeKind::Reference(target, is_rvalue) => {
                target.declare(&format!("&{}{inner}", if *is_rvalue { "&" } else { "" }))
            }
            TypeKind::List(_) => named(&"{…}"),
            TypeKind::Array(element, Some(length)) => {
                element.declare(&format!("{grouped}[{length}]"))
            }
            TypeKind::Array(element, None) => element.declare(&format!("{grouped}[]")),
            TypeKind::Function(signature) => {
                let mut list: Vec<_> = signature.parameters.iter().map(Self::to_string).collect();
                if signature.variadic {
                    list.push("...".into());
                }
                signature.result.declare(&format!("{grouped}({})", list.join(", ")))
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.declare(""))
    }
}
