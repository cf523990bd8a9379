//! The digits of a wide integer.

use std::fmt::{self, Display, Formatter, Write};

/// Shows as the `i128` does, for a smaller download.
pub(crate) struct Integer(pub(crate) i128);

impl Display for Integer {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        if self.0 < 0 {
            formatter.write_char('-')?;
        }
        let (mut rest, mut digits, mut count) = (self.0.unsigned_abs(), [0; 39], 0);
        while count == 0 || rest > 0 {
            let (high, low) = ((rest >> 64) as u64, rest as u64);
            // 2⁶⁴ is 6 more than ten times `u64::MAX / 10`.
            let carried = 6 * (high % 10) + low % 10;
            rest = u128::from(high / 10) << 64 | u128::from(high % 10 * (u64::MAX / 10) + low / 10 + carried / 10);
            (digits[count], count) = (b'0' + (carried % 10) as u8, count + 1);
        }
        digits[..count].iter().rev().try_for_each(|&digit| formatter.write_char(digit.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::Integer;
    use crate::testing::test;

    #[test]
    fn an_integer_has_the_digits_of_the_standard_library() {
        let powers = (0..127).map(|bits| 1 << bits).chain((0..39).map(|zeros| 10_i128.pow(zeros)));
        for value in powers.flat_map(|power| [power - 1, power, -power - 1]).chain([i128::MIN, i128::MAX]) {
            assert_eq!(Integer(value).to_string(), value.to_string());
        }
    }
}
