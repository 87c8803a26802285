//! WGSL expressions without effects, and their types.

use std::fmt;

use warpscope_lang::types::{RegisterClass, Scalar, Type};

/// The WGSL type that holds a CUDA value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WgslType {
    Bool,
    I32,
    U32,
    F32,
    /// Any 64 bits, the low word first.
    Wide,
    /// A struct, as it lies in memory.
    Words(usize),
}

impl WgslType {
    pub fn of(ty: &Type) -> Self {
        match ty.scalar() {
            None => Self::Words(ty.size().unwrap_or(1).div_ceil(4) as usize),
            Some(Scalar::Bool) => Self::Bool,
            Some(scalar) => match scalar.class() {
                RegisterClass::I32 => Self::I32,
                RegisterClass::U32 => Self::U32,
                RegisterClass::F32 => Self::F32,
                RegisterClass::I64 | RegisterClass::U64 | RegisterClass::F64 => Self::Wide,
            },
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Bool, Self::I32, Self::U32, Self::F32, Self::Wide]
            .into_iter()
            .find(|ty| ty.to_string() == name)
    }

    pub fn words(self) -> usize {
        match self {
            Self::Wide => 2,
            Self::Words(count) => count,
            _ => 1,
        }
    }
}

impl fmt::Display for WgslType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Wide => f.write_str("vec2u"),
            Self::Words(count) => write!(f, "array<u32, {count}>"),
            scalar => f.write_str(&format!("{scalar:?}").to_lowercase()),
        }
    }
}

/// A WGSL expression without effects.
#[derive(Clone)]
pub struct ShaderValue {
    /// The text, which is in parentheses if it has an operator.
    pub text: String,
    pub ty: WgslType,
    pub constant: Option<u64>,
    /// Whether the value stays the same whatever effects come later.
    pub is_fixed: bool,
    /// What this is a cast of, so that casting back leaves no trace.
    original: Option<Box<ShaderValue>>,
}

impl ShaderValue {
    pub fn new(text: impl Into<String>, ty: WgslType) -> Self {
        Self { text: text.into(), ty, constant: None, is_fixed: false, original: None }
    }

    pub fn fixed(name: String, ty: WgslType) -> Self {
        Self { is_fixed: true, ..Self::new(name, ty) }
    }

    /// What a `void` expression gives.
    pub fn nothing() -> Self {
        Self::constant(0, WgslType::U32)
    }

    pub fn constant(bits: u64, ty: WgslType) -> Self {
        let low = bits as u32;
        let high = (bits >> 32) as u32;
        let text = match ty {
            WgslType::Bool => (low != 0).to_string(),
            WgslType::I32 if (low as i32) < 0 => format!("i32({})", low as i32),
            WgslType::I32 => format!("{low}i"),
            WgslType::U32 => format!("{low}u"),
            WgslType::F32
                if low == 0
                    || (f32::MIN_POSITIVE..f32::MAX).contains(&f32::from_bits(low).abs()) =>
            {
                format!("{:?}f", f32::from_bits(low))
            }
            // WGSL refuses constants at the ends of the range, but not the result of a call.
            WgslType::F32 => format!("float_of({low:#x}u)"),
            WgslType::Wide if high == 0 => format!("vec2u({low}u, 0u)"),
            WgslType::Wide => format!("vec2u({low:#x}u, {high:#x}u)"),
            WgslType::Words(_) => format!("{ty}()"),
        };
        Self { text, ty, constant: Some(bits), is_fixed: true, original: None }
    }

    pub fn of_words(words: impl Iterator<Item = String>, ty: WgslType) -> Self {
        let list = words.collect::<Vec<_>>().join(", ");
        match ty {
            WgslType::Wide | WgslType::Words(_) => Self::new(format!("{ty}({list})"), ty),
            _ => Self::new(list, WgslType::U32).retyped(ty),
        }
    }

    /// The same bits as another type. A narrower type takes the low 32 of 64 bits.
    pub fn retyped(self, ty: WgslType) -> Self {
        let text = &self.text;
        match (self.ty, ty, self.constant) {
            _ if self.ty == ty => self,
            (_, _, Some(bits)) => Self::constant(bits, ty),
            (WgslType::Wide, ..) => Self::new(format!("{text}.x"), WgslType::U32).retyped(ty),
            (_, WgslType::Wide, _) => {
                Self::new(format!("vec2u({}, 0u)", self.to(WgslType::U32)), ty)
            }
            _ if let Some(original) = &self.original => original.clone().retyped(ty),
            _ => {
                let cast = if [self.ty, ty].contains(&WgslType::F32) {
                    format!("bitcast<{ty}>")
                } else {
                    ty.to_string()
                };
                let result = Self::new(format!("{cast}({})", bare(text)), ty);
                Self { original: (ty != WgslType::Bool).then(|| self.into()), ..result }
            }
        }
    }

    pub fn to(&self, ty: WgslType) -> String {
        self.clone().retyped(ty).text
    }

    pub fn word(&self, index: usize) -> String {
        match self.ty {
            WgslType::Wide | WgslType::Words(_) => format!("{}[{index}]", self.text),
            _ => self.to(WgslType::U32),
        }
    }
}

/// Drops the parentheses that enclose a whole expression, if it has them.
pub fn bare(text: &str) -> &str {
    let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
        return text;
    };
    let mut depths = inner.chars().scan(0, |depth, character| {
        *depth += i32::from(character == '(') - i32::from(character == ')');
        Some(*depth)
    });
    if depths.all(|depth| depth >= 0) { inner } else { text }
}

pub fn call(name: &str, arguments: &[String]) -> String {
    let arguments: Vec<_> = arguments.iter().map(|argument| bare(argument)).collect();
    format!("{name}({})", arguments.join(", "))
}
