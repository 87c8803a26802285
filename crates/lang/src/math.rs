//! The math library. It is computed in software, so results are the same on every platform.

use crate::ops::Bits;

macro_rules! functions {
    (unary: $($unary:ident)*; binary: $($binary:ident)*;) => {
        /// A function of `<math.h>`, under its C name.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
        pub enum MathFunction { $($unary,)* $($binary,)* fast_sin, fast_cos }

        impl MathFunction {
            fn on_doubles(self, x: f64, y: f64) -> f64 {
                match self {
                    $(Self::$unary => libm::$unary(x),)*
                    $(Self::$binary => libm::$binary(x, y),)*
                    Self::fast_sin => libm::sin(within_one_turn(x)),
                    Self::fast_cos => libm::cos(within_one_turn(x)),
                }
            }
        }
    };
}

functions! {
    unary: sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1
        log log2 log10 log1p cbrt erf erfc tgamma lgamma floor ceil trunc round rint;
    binary: pow atan2 hypot fmod remainder copysign fdim;
}

/// The hardware's sine first counts turns in a float, so a large angle loses its digits.
fn within_one_turn(angle: f64) -> f64 {
    let turns = f64::from(angle as f32 * (1.0 / std::f32::consts::TAU));
    (turns - libm::rint(turns)) * std::f64::consts::TAU
}

impl MathFunction {
    /// What this is in a builtin such as `__sinf`.
    pub fn fast(self) -> Self {
        match self {
            Self::sin => Self::fast_sin,
            Self::cos => Self::fast_cos,
            other => other,
        }
    }

    /// The `float` form rounds the `double` result, which is well within CUDA's error bounds.
    pub fn evaluate(self, is_double: bool, x: u64, y: u64) -> u64 {
        if is_double {
            return self.on_doubles(f64::from_word(x), f64::from_word(y)).to_word();
        }
        let result = self.on_doubles(f32::from_word(x).into(), f32::from_word(y).into());
        (result as f32).to_word()
    }

    /// Whether hardware does this in about one instruction.
    pub fn is_cheap(self) -> bool {
        matches!(
            self,
            Self::floor | Self::ceil | Self::trunc | Self::round | Self::rint | Self::copysign
        )
    }
}
