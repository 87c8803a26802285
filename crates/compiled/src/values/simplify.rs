//! Constant folding and strength reduction.

use warpscope_bytecode::result_rows;
use warpscope_lang::math::MathFunction;
use warpscope_lang::ops::Op;

use super::{Pure, Sum, Value, Values};

pub fn compares(op: Op) -> bool {
    use Op::*;
    matches!(op, Eq32 | Eq64 | EqF32 | EqF64 | Ne32 | Ne64 | NeF32 | NeF64)
        || matches!(op, LtI32 | LtU32 | LtI64 | LtU64 | LtF32 | LtF64)
        || matches!(op, LeI32 | LeU32 | LeI64 | LeU64 | LeF32 | LeF64)
        || matches!(op, GtI32 | GtU32 | GtI64 | GtU64 | GtF32 | GtF64)
        || matches!(op, GeI32 | GeU32 | GeI64 | GeU64 | GeF32 | GeF64)
}

fn commutes(op: Op) -> bool {
    use Op::*;
    matches!(op, Eq32 | Ne32 | And32 | And64 | Or32 | Or64 | Xor32 | Xor64 | MulF32 | MulF64)
}

/// All bits up to the highest of a word.
fn ones_up_to(word: u64) -> i64 {
    (word + 1).next_power_of_two() as i64 - 1
}

impl Values {
    /// `operands` are just those that the operation has.
    pub fn compute(&mut self, op: Op, operands: &[Value]) -> Value {
        let rows = result_rows(op) as u8;
        if let Some(bits) = self.constants(operands) {
            return self.constant(op.evaluate(bits), rows);
        }
        // A constant goes second, which is where the rules below look for it.
        if let &[first, second] = operands
            && commutes(op)
            && self.as_constant(first).is_some()
        {
            return self.compute(op, &[second, first]);
        }
        if let Some(sum) = self.as_sum(op, operands) {
            return self.value_of(sum, rows);
        }
        self.reduce(op, operands).unwrap_or_else(|| self.pure(Pure::Compute(op), rows, operands))
    }

    pub fn math(&mut self, function: MathFunction, rows: u8, operands: &[Value]) -> Value {
        match self.constants(operands) {
            Some([a, b, _]) => self.constant(function.evaluate(rows == 2, a, b), rows),
            None => self.pure(Pure::Math(function), rows, operands),
        }
    }

    fn constants(&self, operands: &[Value]) -> Option<[u64; 3]> {
        let mut bits = [0; 3];
        for (bits, &operand) in bits.iter_mut().zip(operands) {
            *bits = self.as_constant(operand)?;
        }
        Some(bits)
    }

    fn as_sum(&mut self, op: Op, operands: &[Value]) -> Option<Sum> {
        Some(match (op, operands) {
            (Op::Add32 | Op::Add64, &[a, b]) => self.sum_of(a).plus(self.sum_of(b)),
            (Op::Sub32 | Op::Sub64, &[a, b]) => self.sum_of(a).minus(self.sum_of(b)),
            (Op::Mul32 | Op::Mul64, &[a, b]) => self.product(a, b),
            (Op::MulAdd32 | Op::MulAdd64, &[a, b, c]) => self.product(a, b).plus(self.sum_of(c)),
            (Op::Shl32 | Op::Shl64, &[a, shift]) => {
                let shift = self.as_constant(shift)? as u32;
                self.scaled(a, 1i64.unbounded_shl(shift))
            }
            // A signed sum may be assumed not to overflow.
            (Op::WidenI32, &[a]) => self.sum_of(a),
            _ => return None,
        })
    }

    fn product(&mut self, a: Value, b: Value) -> Sum {
        let rows = self[a].rows;
        let is_simpler = |value| (self.as_constant(value).is_some(), self[value].is_fixed, value);
        let (varying, steady) = if is_simpler(a) > is_simpler(b) { (b, a) } else { (a, b) };
        let steady_sum = self.sum_of(steady);
        if steady_sum.terms.is_empty() {
            return self.scaled(varying, steady_sum.constant);
        }
        let op = if rows == 1 { Op::Mul32 } else { Op::Mul64 };
        if !self[steady].is_fixed || self[varying].is_fixed {
            return Sum::of_term(self.pure(Pure::Compute(op), rows, &[varying, steady]));
        }
        // The rounds of an unrolled loop share the `k * n` of `(k + 1) * n`.
        let sum = self.sum_of(varying);
        let steps = self.scaled(steady, sum.constant);
        let variable = self.variable_part(sum, rows);
        Sum::of_term(self.pure(Pure::Compute(op), rows, &[variable, steady])).plus(steps)
    }

    /// A cheaper way to the same value, if one is known.
    fn reduce(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        use Op::*;
        let first = operands[0];
        let second = operands.get(1).and_then(|&operand| self.as_constant(operand));
        Some(match (op, second) {
            (Move32 | Move64, _) => first,
            (Select32 | Select64, _) => return self.choice(first, operands[1], operands[2]),
            (Or32 | Or64 | Xor32 | Xor64 | ShrI32 | ShrU32 | ShrI64 | ShrU64, Some(0)) => first,
            (And32 | And64, Some(0)) => operands[1],
            (LowHalf | HighHalf, _) if self.as_pure(first) == Some(Pure::Compute(JoinHalves)) => {
                self[first].operands[usize::from(op == HighHalf)]
            }
            (JoinHalves, _) => return self.word_of_halves(first, operands[1]),
            // Bits of a constant above a mask cannot change what is below it.
            (And32, Some(mask)) if self.sum_of(first).constant & !ones_up_to(mask) > 0 => {
                let mut sum = self.sum_of(first);
                sum.constant &= ones_up_to(mask);
                let reduced = self.value_of(sum, 1);
                self.compute(And32, &[reduced, operands[1]])
            }
            (Ne32, Some(0)) if self[first].is_predicate => first,
            // Whether a remainder is zero does not depend on its sign.
            (Eq32 | Ne32, Some(0)) if self.as_pure(first) == Some(Pure::Compute(RemMaskI32)) => {
                let masked = self.compute(And32, &self[first].operands.clone());
                self.compute(op, &[masked, operands[1]])
            }
            (MulF32, Some(bits)) if bits == u64::from(1f32.to_bits()) => first,
            (DivF32, Some(bits)) if bits << 41 == 0 => {
                let inverse =
                    self.constant((1.0 / f32::from_bits(bits as u32)).to_bits().into(), 1);
                self.compute(MulF32, &[first, inverse])
            }
            (DivF64, Some(bits)) if bits << 12 == 0 => {
                let inverse = self.constant((1.0 / f64::from_bits(bits)).to_bits(), 2);
                self.compute(MulF64, &[first, inverse])
            }
            (RemI32, _) => self.remainder(DivI32, MulAdd32, first, operands[1]),
            (RemU32, _) => self.remainder(DivU32, MulAdd32, first, operands[1]),
            (RemI64, _) => self.remainder(DivI64, MulAdd64, first, operands[1]),
            (RemU64, _) => self.remainder(DivU64, MulAdd64, first, operands[1]),
            (DivI32 | DivU32 | DivI64 | DivU64, Some(divisor)) if divisor.is_power_of_two() => {
                self.divide_by_shifting(op, first, divisor)
            }
            (DivI32 | DivU32, None) => {
                let reciprocal = self.pure(Pure::Reciprocal, 1, &[operands[1]]);
                self.pure(Pure::Compute(op), 1, &[first, operands[1], reciprocal])
            }
            _ => return None,
        })
    }

    /// The word whose two halves these are, if there is one.
    fn word_of_halves(&self, low: Value, high: Value) -> Option<Value> {
        let word_of = |half: Value, op| {
            (self.as_pure(half) == Some(Pure::Compute(op))).then(|| self[half].operands[0])
        };
        word_of(low, Op::LowHalf).filter(|&word| word_of(high, Op::HighHalf) == Some(word))
    }

    fn choice(&self, test: Value, if_true: Value, if_false: Value) -> Option<Value> {
        match self.as_constant(test) {
            Some(0) => Some(if_false),
            Some(_) => Some(if_true),
            None if if_true == if_false => Some(if_true),
            None => {
                let arms = (self.as_constant(if_true), self.as_constant(if_false));
                let is_the_test = self[test].is_predicate && self[if_true].rows == 1;
                (is_the_test && arms == (Some(1), Some(0))).then_some(test)
            }
        }
    }

    /// A remainder shares its quotient with any division of the same numbers.
    fn remainder(
        &mut self,
        divide: Op,
        multiply_add: Op,
        dividend: Value,
        divisor: Value,
    ) -> Value {
        let rows = self[dividend].rows;
        if let Some(power) = self.as_constant(divisor).filter(|bits| bits.is_power_of_two()) {
            let mask = self.constant(power - 1, rows);
            let masking = match divide {
                Op::DivI32 => Op::RemMaskI32,
                Op::DivI64 => Op::RemMaskI64,
                Op::DivU32 => Op::And32,
                _ => Op::And64,
            };
            return self.compute(masking, &[dividend, mask]);
        }
        let quotient = self.compute(divide, &[dividend, divisor]);
        self.pure(Pure::Compute(multiply_add), rows, &[quotient, divisor, dividend])
    }

    fn divide_by_shifting(&mut self, divide: Op, dividend: Value, power: u64) -> Value {
        let mask = self.constant(power - 1, self[dividend].rows);
        let shift = self.constant(power.ilog2().into(), 1);
        let (shifting, shifted) = match divide {
            Op::DivI32 => (Op::ShrI32, self.compute(Op::BiasI32, &[dividend, mask])),
            Op::DivI64 => (Op::ShrI64, self.compute(Op::BiasI64, &[dividend, mask])),
            Op::DivU32 => (Op::ShrU32, dividend),
            _ => (Op::ShrU64, dividend),
        };
        self.compute(shifting, &[shifted, shift])
    }
}
