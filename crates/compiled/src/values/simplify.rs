//! Constant folding and strength reduction.

use warpscope_bytecode::result_rows;
use warpscope_lang::math::MathFunction;
use warpscope_lang::ops::Op;

use super::{KernelValues, LinearSum, PureOp, SsaValue};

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

impl KernelValues {
    /// `operands` are just those that the operation has.
    pub fn compute(&mut self, op: Op, operands: &[SsaValue]) -> SsaValue {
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
        self.reduce(op, operands).unwrap_or_else(|| self.pure(PureOp::Compute(op), rows, operands))
    }

    pub fn math(&mut self, function: MathFunction, rows: u8, operands: &[SsaValue]) -> SsaValue {
        match self.constants(operands) {
            Some([first, second, _]) => {
                self.constant(function.evaluate(rows == 2, first, second), rows)
            }
            None => self.pure(PureOp::Math(function), rows, operands),
        }
    }

    fn constants(&self, operands: &[SsaValue]) -> Option<[u64; 3]> {
        let mut bits = [0; 3];
        for (bits, &operand) in bits.iter_mut().zip(operands) {
            *bits = self.as_constant(operand)?;
        }
        Some(bits)
    }

    fn as_sum(&mut self, op: Op, operands: &[SsaValue]) -> Option<LinearSum> {
        Some(match (op, operands) {
            (Op::Add32 | Op::Add64, &[left, right]) => self.sum_of(left).plus(self.sum_of(right)),
            (Op::Sub32 | Op::Sub64, &[left, right]) => self.sum_of(left).minus(self.sum_of(right)),
            (Op::Mul32 | Op::Mul64, &[left, right]) => self.product(left, right),
            (Op::MulAdd32 | Op::MulAdd64, &[left, right, addend]) => {
                self.product(left, right).plus(self.sum_of(addend))
            }
            (Op::Shl32 | Op::Shl64, &[value, shift]) => {
                let shift = self.as_constant(shift)? as u32;
                self.scaled(value, 1i64.unbounded_shl(shift))
            }
            // A signed sum may be assumed not to overflow.
            (Op::WidenI32, &[value]) => self.sum_of(value),
            _ => return None,
        })
    }

    fn product(&mut self, left: SsaValue, right: SsaValue) -> LinearSum {
        let rows = self[left].rows;
        let is_simpler = |value| (self.as_constant(value).is_some(), self[value].is_fixed, value);
        let (varying, steady) =
            if is_simpler(left) > is_simpler(right) { (right, left) } else { (left, right) };
        let steady_sum = self.sum_of(steady);
        if steady_sum.terms.is_empty() {
            return self.scaled(varying, steady_sum.constant);
        }

        let op = if rows == 1 { Op::Mul32 } else { Op::Mul64 };
        if !self[steady].is_fixed || self[varying].is_fixed {
            return LinearSum::of_term(self.pure(PureOp::Compute(op), rows, &[varying, steady]));
        }
        // The rounds of an unrolled loop share the `k * n` of `(k + 1) * n`.
        let sum = self.sum_of(varying);
        let steps = self.scaled(steady, sum.constant);
        let variable = self.variable_part(sum, rows);
        LinearSum::of_term(self.pure(PureOp::Compute(op), rows, &[variable, steady])).plus(steps)
    }

    /// A cheaper way to the same value, if one is known.
    fn reduce(&mut self, op: Op, operands: &[SsaValue]) -> Option<SsaValue> {
        use Op::*;
        let first = operands[0];
        let second = operands.get(1).and_then(|&operand| self.as_constant(operand));
        Some(match (op, second) {
            (Move32 | Move64, _) => first,
            (Select32 | Select64, _) => return self.choice(first, operands[1], operands[2]),
            (Or32 | Or64 | Xor32 | Xor64 | ShrI32 | ShrU32 | ShrI64 | ShrU64, Some(0)) => first,
            (And32 | And64, Some(0)) => operands[1],
            (LowHalf | HighHalf, _) if self.as_pure(first) == Some(PureOp::Compute(JoinHalves)) => {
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
            (Eq32 | Ne32, Some(0)) if self.as_pure(first) == Some(PureOp::Compute(RemMaskI32)) => {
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
                let reciprocal = self.pure(PureOp::Reciprocal, 1, &[operands[1]]);
                self.pure(PureOp::Compute(op), 1, &[first, operands[1], reciprocal])
            }
            _ => return None,
        })
    }

    /// The word whose two halves these are, if there is one.
    fn word_of_halves(&self, low: SsaValue, high: SsaValue) -> Option<SsaValue> {
        let word_of = |half: SsaValue, op| {
            (self.as_pure(half) == Some(PureOp::Compute(op))).then(|| self[half].operands[0])
        };
        word_of(low, Op::LowHalf).filter(|&word| word_of(high, Op::HighHalf) == Some(word))
    }

    fn choice(&self, test: SsaValue, if_true: SsaValue, if_false: SsaValue) -> Option<SsaValue> {
        match self.as_constant(test) {
            Some(0) => Some(if_false),
            Some(_) => Some(if_true),
            None if if_true == if_false => Some(if_true),
            None => {
                let is_one_or_zero =
                    self.as_constant(if_true) == Some(1) && self.as_constant(if_false) == Some(0);
                let is_the_test = self[test].is_predicate && self[if_true].rows == 1;
                (is_the_test && is_one_or_zero).then_some(test)
            }
        }
    }

    /// A remainder shares its quotient with any division of the same numbers.
    fn remainder(
        &mut self,
        divide: Op,
        multiply_add: Op,
        dividend: SsaValue,
        divisor: SsaValue,
    ) -> SsaValue {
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
        self.pure(PureOp::Compute(multiply_add), rows, &[quotient, divisor, dividend])
    }

    fn divide_by_shifting(&mut self, divide: Op, dividend: SsaValue, power: u64) -> SsaValue {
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
