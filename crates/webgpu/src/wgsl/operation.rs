//! Arithmetic. The library has a function for each operation that WGSL lacks or does differently.

use warpscope_lang::ir::{Expr, ExprKind};
use warpscope_lang::math::MathFunction;
use warpscope_lang::ops::Op;
use warpscope_lang::types::Scalar;

use super::call::FunctionTranslator;
use super::value::{ShaderValue, WgslType, call};
use super::{NEEDS_DOUBLE, Result, library};

/// The WGSL operator for each way that the name of an [`Op`] can start.
const OPERATORS: [(&str, &str); 16] = [
    ("Add", "+"),
    ("Sub", "-"),
    ("Mul", "*"),
    ("Div", "/"),
    ("Rem", "%"),
    ("And", "&"),
    ("Or", "|"),
    ("Xor", "^"),
    ("Shl", "<<"),
    ("Shr", ">>"),
    ("Eq", "=="),
    ("Ne", "!="),
    ("Lt", "<"),
    ("Le", "<="),
    ("Gt", ">"),
    ("Ge", ">="),
];

/// The operator for an operation's name, and the type that it works on if the sign matters.
fn operator(name: &str) -> Option<(&'static str, Option<WgslType>)> {
    OPERATORS.iter().find_map(|&(verb, symbol)| match name.strip_prefix(verb)? {
        "32" => Some((symbol, None)),
        "64" if "&|^".contains(symbol) => Some((symbol, Some(WgslType::Wide))),
        class => Some((symbol, Some(WgslType::named(&class.to_lowercase())?))),
    })
}

/// A double as a float, if it is sure to be one exactly.
fn as_float(expr: &Expr) -> Option<Expr> {
    match &expr.kind {
        ExprKind::Op(Op::F32ToF64, operand) => Some(operand[0].clone()),
        ExprKind::Constant(bits) => {
            let single = f64::from_bits(*bits) as f32;
            let kind = ExprKind::Constant(single.to_bits().into());
            (f64::from(single).to_bits() == *bits)
                .then(|| Expr::new(kind, Scalar::Float, expr.span))
        }
        _ => None,
    }
}

/// The `float` counterpart of an operation on doubles.
fn in_float(op: Op) -> Option<Op> {
    format!("{op:?}").replace("F64", "F32").parse().ok().filter(|&single| single != op)
}

/// The same computation in `float`, where that gives the same result as in `double`.
fn exactly_in_float(op: Op, operands: &[Expr]) -> Option<(Op, Vec<Expr>)> {
    use Op::*;
    let (op, operands) = match (op, &operands[0].kind) {
        // A double has so many more digits that rounding twice is the same as rounding once.
        (
            F64ToF32,
            ExprKind::Op(
                op @ (AddF64 | SubF64 | MulF64 | DivF64 | SqrtF64 | MinF64 | MaxF64),
                inner,
            ),
        ) => (*op, &inner[..]),
        (EqF64 | NeF64 | LtF64 | LeF64 | GtF64 | GeF64 | F64ToI32 | F64ToU32, _) => (op, operands),
        _ => return None,
    };
    Some((in_float(op)?, operands.iter().map(as_float).collect::<Option<_>>()?))
}

impl FunctionTranslator<'_, '_> {
    pub fn operation(&mut self, op: Op, operands: &[Expr], expr: &Expr) -> Result<ShaderValue> {
        if let Some((op, operands)) = exactly_in_float(op, operands) {
            let values = self.values(&operands)?;
            return self.apply(op, values);
        }
        // In `x += f()`, `x` is read after the call.
        let values = if operands[0].starts_from_previous() {
            self.values(operands.iter().rev())?.into_iter().rev().collect()
        } else {
            self.values(operands)?
        };
        let is_in_library = || library::signature(&library::name_of(op)).is_some();
        if let Some(single) = in_float(op)
            && !is_in_library()
        {
            let compute = |body: &mut Self, values| body.apply(single, values);
            return self.without_doubles(values, operands, expr, compute);
        }
        self.apply(op, values)
    }

    pub fn math(
        &mut self,
        function: MathFunction,
        operands: &[Expr],
        expr: &Expr,
    ) -> Result<ShaderValue> {
        let values = self.values(operands)?;
        self.without_doubles(values, operands, expr, |body, values| {
            if let Some(result) = library_call(&format!("{function:?}f"), &values) {
                return Ok(result);
            }
            let message = format!("there is no accurate `{function:?}` for WebGPU");
            body.module.refuse(message, "compute it on the host")
        })
    }

    /// Computes on floats, converting from and to any doubles if the user has asked for that.
    fn without_doubles(
        &mut self,
        values: Vec<ShaderValue>,
        operands: &[Expr],
        expr: &Expr,
        compute: impl FnOnce(&mut Self, Vec<ShaderValue>) -> Result<ShaderValue>,
    ) -> Result<ShaderValue> {
        let is_double = |expr: &Expr| expr.ty.scalar() == Some(Scalar::Double);
        if !self.module.shape.in_float && (is_double(expr) || operands.iter().any(is_double)) {
            let hint = match self.source.span.is_builtin() {
                true => &format!("`{}` needs it for an accurate result", self.source.name),
                false => "use `float`, and literals such as `0.1f`",
            };
            return self.module.refuse(NEEDS_DOUBLE, hint);
        }

        let mut narrowed = Vec::new();
        for (mut value, operand) in values.into_iter().zip(operands) {
            if is_double(operand) {
                value = self.apply(Op::F64ToF32, vec![value])?;
            }
            narrowed.push(value);
        }
        let result = compute(self, narrowed)?;
        if is_double(expr) { self.apply(Op::F32ToF64, vec![result]) } else { Ok(result) }
    }

    /// Applies an operation, with WGSL's own operator where that means the same as CUDA's.
    pub fn apply(&mut self, op: Op, values: Vec<ShaderValue>) -> Result<ShaderValue> {
        if matches!(op, Op::Move32 | Op::Move64) {
            return Ok(values[0].clone());
        }

        // WGSL agrees with CUDA on a division or a shift by these constants.
        let is_tame = values.get(1).and_then(|right| right.constant).is_some_and(|by| {
            by != 0 && (op.divides_integers() || by < 32 && values[1].ty != WgslType::F32)
        });
        let native = operator(&format!("{op:?}"));
        let own = library_call(&library::name_of(op), &values);
        if let Some(own) = own.filter(|_| !is_tame || native.is_none()) {
            return Ok(own);
        }

        let (Some((symbol, class)), [left, right]) = (native, &values[..]) else {
            return self.module.refuse("WebGPU lacks this operation", "compute it on the host");
        };
        if op == Op::Eq32 && left.ty == WgslType::Bool && right.constant == Some(0) {
            return Ok(ShaderValue::new(format!("(!{})", left.text), WgslType::Bool));
        }

        let own_ty = if left.constant.is_some() { right.ty } else { left.ty };
        let is_shift = matches!(symbol, "<<" | ">>");
        let is_signed = own_ty == WgslType::I32 || is_shift && left.ty == WgslType::I32;
        let left_ty = class.unwrap_or(if is_signed { WgslType::I32 } else { WgslType::U32 });
        let right_ty = if is_shift { WgslType::U32 } else { left_ty };
        let is_comparison = !is_shift && symbol.contains(['=', '<', '>']);
        let text = format!("({} {symbol} {})", left.to(left_ty), right.to(right_ty));
        Ok(ShaderValue::new(text, if is_comparison { WgslType::Bool } else { left_ty }))
    }
}

/// A call of the library's function of this name, if there is one.
fn library_call(name: &str, values: &[ShaderValue]) -> Option<ShaderValue> {
    let (parameters, result) = library::signature(name)?;
    let arguments: Vec<_> = values.iter().zip(parameters).map(|(value, ty)| value.to(ty)).collect();
    Some(ShaderValue::new(call(name, &arguments), result))
}
