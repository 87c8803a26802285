//! The two floats of 16 bits. They are computed in software, so every platform rounds alike.

/// The layout of such a float. The sign is its highest bit, and the exponent has what is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NarrowFloat {
    fraction_bits: u32,
}

const SIGN: u32 = 0x8000;
/// The one NaN that a GPU makes.
const NAN: u32 = 0x7fff;

#[inline(always)]
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl NarrowFloat {
    pub const HALF: Self = Self { fraction_bits: 10 };
    pub const BFLOAT16: Self = Self { fraction_bits: 7 };

    #[inline(always)]
    fn infinity(self) -> u32 {
        NAN >> self.fraction_bits << self.fraction_bits
    }

    /// The exponent of the smallest normal number, which the subnormal ones share.
    #[inline(always)]
    pub fn lowest_exponent(self) -> i32 {
        2 - (1 << (14 - self.fraction_bits))
    }

    /// The number in the low 16 bits of a word.
    #[inline(always)]
    pub fn value(self, word: u32) -> f32 {
        // In a float's place the exponent is too low by a constant, also for subnormal numbers.
        let moved = (word & NAN) << (23 - self.fraction_bits);
        let finite = f32::from_bits(moved) * power_of_two(126 + self.lowest_exponent()) as f32;
        let is_finite = word & NAN < self.infinity();
        let unsigned = if is_finite { finite.to_bits() } else { moved | f32::INFINITY.to_bits() };
        f32::from_bits(unsigned | (word & SIGN) << 16)
    }

    /// The bits of the nearest number. Of two, it is the one whose last bit is zero.
    #[inline(never)]
    pub fn nearest(self, value: f64) -> u32 {
        if value.is_nan() {
            return NAN;
        }
        let magnitude = value.abs().min(f32::MAX.into());
        let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(self.lowest_exponent());

        // Adding a number whose last place is the result's makes the processor round there.
        let shifter = power_of_two(exponent + 52 - self.fraction_bits as i32);
        let digits = (magnitude + shifter).to_bits() as u32;
        let steps_up = (exponent - self.lowest_exponent()) as u32;
        let unsigned = ((steps_up << self.fraction_bits) + digits).min(self.infinity());
        if value.is_sign_negative() { unsigned | SIGN } else { unsigned }
    }

    /// Applies `operation` to the low halves of some words, and to their high halves. A single
    /// number has zeros in its high half, which stay.
    #[inline(never)]
    pub fn on_pairs(self, words: [u32; 3], operation: fn([f64; 3]) -> f64) -> u32 {
        let on_halves =
            |halves: [u32; 3]| self.nearest(operation(halves.map(|bits| self.value(bits).into())));
        let high_halves = words.map(|word| word >> 16);
        let high = if high_halves == [0; 3] { 0 } else { on_halves(high_halves) };
        high << 16 | on_halves(words)
    }
}

#[cfg(test)]
mod tests {
    use super::NarrowFloat;

    #[test]
    fn every_number_survives_and_ties_go_to_the_even_neighbour() {
        for format in [NarrowFloat::HALF, NarrowFloat::BFLOAT16] {
            for bits in 0..format.infinity() - 1 {
                let value = f64::from(format.value(bits));
                let next = f64::from(format.value(bits + 1));
                let tie = (value + next) / 2.0;
                assert_eq!(format.nearest(-value), bits | 0x8000);
                assert_eq!(format.nearest(tie), bits.next_multiple_of(2));
                assert_eq!(format.nearest(tie.next_up()), bits + 1);
            }
        }
        assert_eq!(NarrowFloat::HALF.value(0x7bff), 65504.0);
        assert_eq!(NarrowFloat::HALF.nearest(65520.0), 0x7c00);
        assert_eq!(NarrowFloat::BFLOAT16.nearest(1e300), 0x7f80);
    }
}
