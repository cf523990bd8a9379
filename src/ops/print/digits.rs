//! The shortest decimal digits that tell a float from its neighbours, by Steele and White's method.
//!
//! The standard library's formatter knows no half types and no cut-off, and is several times the size.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::dtype::DType;

/// Enough 32-bit limbs for the ratio of any `f64` to a power of ten, with room to multiply.
const LIMBS: usize = 36;

/// A whole number, with its most significant limb first.
struct Big([u32; LIMBS]);

impl Big {
    /// `value * 2^twos * 10^tens`, where a negative power counts as 0.
    #[inline(never)]
    fn new(value: u64, twos: i32, tens: i32) -> Self {
        let mut big = Self([0; LIMBS]);
        big.0[LIMBS - 2..].copy_from_slice(&[(value >> 32) as u32, value as u32]);
        for (base, mut power) in [(2_i64, twos), (10, tens)] {
            while power > 0 {
                big = big.combine(base.pow(power.min(8) as u32), &big, 0);
                power -= 8;
            }
        }
        big
    }

    /// `self * factor + other * other_factor`, which is not negative.
    #[inline(never)]
    fn combine(&self, factor: i64, other: &Self, other_factor: i64) -> Self {
        let (mut result, mut carry) = (Self([0; LIMBS]), 0);
        for limb in (0..LIMBS).rev() {
            carry += i64::from(self.0[limb]) * factor + i64::from(other.0[limb]) * other_factor;
            result.0[limb] = carry as u32;
            carry >>= 32;
        }
        result
    }

    #[inline(never)]
    fn compare(&self, other: &Self) -> Ordering {
        self.0
            .iter()
            .zip(&other.0)
            .find(|(own, other)| own != other)
            .map_or(Ordering::Equal, |(own, other)| own.cmp(other))
    }

    fn times(&self, factor: i64) -> Self {
        self.combine(factor, self, 0)
    }
}

/// The magnitude of a finite float, as `d.ddd × 10^exponent` with no zero at the end. Zero has no digits.
pub(super) struct Decimal {
    pub(super) digits: SmallVec<[u8; 24]>,
    pub(super) exponent: i32,
}

/// How many digits to give after the decimal point.
#[derive(Clone, Copy)]
pub(super) struct Places {
    pub(super) least: i32,
    pub(super) most: i32,
    /// Whether the point follows the first digit, rather than the units.
    pub(super) scientific: bool,
}

/// `value` as `significand * 2^exponent` in `dtype`, and whether its lower neighbour is the nearer by half.
fn decompose(value: f64, dtype: DType) -> (u64, i32, bool) {
    let (precision, least_exponent) = match dtype {
        DType::Float16 => (11, -24),
        DType::BFloat16 => (8, -133),
        DType::Float32 => (24, -149),
        _ => (53, -1074),
    };
    let exponent = (libm::ilogb(value) + 1 - precision).max(least_exponent);
    let significand = libm::scalbn(value.abs(), -exponent) as u64;
    (significand, exponent, significand == 1 << (precision - 1) && exponent > least_exponent)
}

impl Decimal {
    /// The fewest digits within `places` that tell `value` from the other values of `dtype`.
    pub(super) fn new(value: f64, dtype: DType, places: Places) -> Self {
        let mut decimal = Self { digits: SmallVec::new(), exponent: 0 };
        if value == 0.0 {
            return decimal;
        }
        let (significand, twos, is_lopsided) = decompose(value, dtype);
        // This is the exponent of the first digit, or one more.
        decimal.exponent = (f64::from(libm::ilogb(value) + 1) * std::f64::consts::LOG10_2).floor() as i32;
        // What is left of the value, and half the gaps to its neighbours, over one unit of the current digit.
        let mut fractions =
            [4 * significand, 2 - u64::from(is_lopsided), 2].map(|n| Big::new(n, twos, -decimal.exponent));
        let unit = Big::new(4, -twos, decimal.exponent);
        if fractions[0].compare(&unit).is_lt() {
            decimal.exponent -= 1;
            fractions = fractions.map(|fraction| fraction.times(10));
        }

        // A value half way to a neighbour reads back as the even one of the two.
        let reaches = |order: Ordering| order.is_lt() || (order.is_eq() && significand % 2 == 0);
        let mut place = if places.scientific { 0 } else { -decimal.exponent };
        loop {
            let [left, below, above] = &mut fractions;
            let mut digit = 0;
            while left.compare(&unit).is_ge() {
                (*left, digit) = (left.combine(1, &unit, -1), digit + 1);
            }
            decimal.digits.push(digit);
            let (may_fall, may_rise) =
                (reaches(left.compare(below)), reaches(unit.compare(&left.combine(1, above, 1))));
            if place >= places.most || (place >= places.least && (may_fall || may_rise)) {
                let is_nearer_above = left.times(2).compare(&unit).then((digit % 2).cmp(&0)).is_gt();
                return decimal.rounded(if may_fall == may_rise { is_nearer_above } else { may_rise });
            }
            (fractions, place) = (fractions.map(|fraction| fraction.times(10)), place + 1);
        }
    }

    fn rounded(mut self, up: bool) -> Self {
        let dropped = if up { 9 } else { 0 };
        while self.digits.last() == Some(&dropped) {
            self.digits.pop();
        }
        match self.digits.last_mut() {
            Some(last) => *last += u8::from(up),
            None => {
                self.digits.push(1);
                self.exponent += 1;
            }
        }
        self
    }

    /// The digit that counts `10^power`.
    pub(super) fn digit(&self, power: i32) -> char {
        let digit = usize::try_from(self.exponent - power).ok().and_then(|index| self.digits.get(index));
        char::from(b'0' + digit.copied().unwrap_or(0))
    }
}
