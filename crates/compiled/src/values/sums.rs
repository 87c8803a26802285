//! Integers as sums of terms. Building each sum in one order, with what changes most often last,
//! shares and hoists the rest, and leaves constants to the offsets of accesses.

use super::{KernelValues, PureOp, SsaValue};

/// A longer chain of additions is no index but a total, and is left as it is.
const MOST_TERMS: usize = 5;

/// An integer as a constant plus multiples of other values.
#[derive(Clone, Debug, Default)]
pub struct LinearSum {
    /// Each value with its factor.
    pub terms: Vec<(SsaValue, i64)>,
    pub constant: i64,
}

impl LinearSum {
    pub fn of_term(term: SsaValue) -> Self {
        Self { terms: vec![(term, 1)], constant: 0 }
    }

    pub fn times(mut self, factor: i64) -> Self {
        for (_, own) in &mut self.terms {
            *own = own.wrapping_mul(factor);
        }
        self.constant = self.constant.wrapping_mul(factor);
        self
    }

    pub fn plus(mut self, other: Self) -> Self {
        for (term, factor) in other.terms {
            match self.terms.iter_mut().find(|(own, _)| *own == term) {
                Some((_, own)) => *own = own.wrapping_add(factor),
                None => self.terms.push((term, factor)),
            }
        }
        self.terms.retain(|&(_, factor)| factor != 0);
        self.constant = self.constant.wrapping_add(other.constant);
        self
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.times(-1))
    }
}

fn wrapped(number: i64, rows: u8) -> i64 {
    if rows == 1 { (number as i32).into() } else { number }
}

impl KernelValues {
    pub fn sum_of(&self, mut value: SsaValue) -> LinearSum {
        let mut sum = LinearSum::default();
        loop {
            let definition = &self[value];
            match self.as_pure(value) {
                Some(PureOp::Constant(bits)) => {
                    sum.constant = sum.constant.wrapping_add(wrapped(bits as i64, definition.rows));
                    return sum;
                }
                Some(PureOp::Offset(offset)) => {
                    sum.constant = sum.constant.wrapping_add(offset);
                    value = definition.operands[0];
                }
                Some(PureOp::Scaled(factor)) if sum.terms.len() < MOST_TERMS => {
                    sum.terms.push((definition.operands[0], factor));
                    value = definition.operands[1];
                }
                _ => return sum.plus(LinearSum::of_term(value)),
            }
        }
    }

    pub fn value_of(&mut self, sum: LinearSum, rows: u8) -> SsaValue {
        let constant = wrapped(sum.constant, rows);
        let variable = self.variable_part(sum, rows);
        match self.as_constant(variable) {
            Some(_) => self.constant(constant as u64, rows),
            None if constant == 0 => variable,
            None => self.pure(PureOp::Offset(constant), rows, &[variable]),
        }
    }

    /// A sum without its constant.
    pub fn variable_part(&mut self, LinearSum { mut terms, .. }: LinearSum, rows: u8) -> SsaValue {
        // A stride such as `n` comes last: the rounds of an unrolled loop differ in its factor.
        terms.sort_unstable_by_key(|&(term, _)| {
            let definition = &self[term];
            (definition.is_fixed && definition.rows == 1, definition.rank, term)
        });
        let zero = self.constant(0, rows);
        let mut total = zero;
        for (term, factor) in terms {
            total = match wrapped(factor, rows) {
                0 => total,
                1 if total == zero && self[term].rows == rows => term,
                factor => self.pure(PureOp::Scaled(factor), rows, &[term, total]),
            };
        }
        total
    }

    /// A value times a constant. Multiplying each of several terms would only add work.
    pub fn scaled(&mut self, value: SsaValue, factor: i64) -> LinearSum {
        let sum = self.sum_of(value);
        if sum.terms.len() <= 1 || factor == 1 {
            return sum.times(factor);
        }
        let constant = sum.constant;
        let variable = self.variable_part(sum, self[value].rows);
        LinearSum { constant, ..LinearSum::of_term(variable) }.times(factor)
    }
}
