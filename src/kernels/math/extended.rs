//! Numbers of about 104 bits, for the few steps where 53 are too few.

use std::f64::consts::{LN_2, LOG2_E};
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::simd::f64x2;

/// `f64`, or a vector of it.
pub(crate) trait Part:
    Copy
    + From<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
}

impl Part for f64 {}
impl Part for f64x2 {}

/// The sum of two parts, of which `high` is the nearest to the whole, or all but.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extended<T = f64> {
    pub(super) high: T,
    pub(super) low: T,
}

impl<T: Part> Extended<T> {
    /// `a + b` exactly.
    #[inline(always)]
    pub(super) fn sum(a: T, b: T) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// `a + b` exactly, where `a` is 0 or no smaller than `b`.
    #[inline(always)]
    pub(super) fn ordered_sum(a: T, b: T) -> Self {
        let high = a + b;
        Self { high, low: b - (high - a) }
    }

    /// `a · b` exactly, by Dekker's halving of each factor.
    #[inline(always)]
    pub(super) fn product(a: T, b: T) -> Self {
        let (high, [a_head, a_rest], [b_head, b_rest]) = (a * b, halves(a), halves(b));
        Self { high, low: a_head * b_head - high + a_head * b_rest + a_rest * b_head + a_rest * b_rest }
    }

    /// The product, whose `high` may be off by an ULP or two.
    #[inline(always)]
    pub(super) fn times(self, other: Self) -> Self {
        let product = Self::product(self.high, other.high);
        Self { high: product.high, low: product.low + (self.high * other.low + self.low * other.high) }
    }

    /// The quotient, likewise.
    #[inline(always)]
    pub(super) fn over(self, other: Self) -> Self {
        let (high, inverse) = (self.high / other.high, T::from(1.0) / other.high);
        let back = Self::product(high, other.high);
        Self { high, low: (self.high - back.high - back.low + (self.low - high * other.low)) * inverse }
    }

    #[inline(always)]
    pub(super) fn rounded(self) -> T {
        self.high + self.low
    }
}

#[inline(always)]
fn halves<T: Part>(x: T) -> [T; 2] {
    let spread = x * T::from(f64::from((1 << 27) + 1));
    let head = spread - (spread - x);
    [head, x - head]
}

impl Extended<f64x2> {
    #[inline(always)]
    pub(super) fn root(self) -> Self {
        let high = self.high.sqrt();
        let back = Self::product(high, high);
        let low = (self.high - back.high - back.low + self.low) * (f64x2::HALF / high);
        Self { high, low: low & high.simd_gt(f64x2::ZERO) }
    }
}

impl Extended {
    /// `n` and eʳ − 1, where `self` = n·ln 2 + r. For magnitudes up to 1000.
    pub(super) fn exp_parts(self) -> (i32, Self) {
        const HALVINGS: i32 = 5;
        /// With 13 terms, every coefficient of 13!·(eʳ − 1) is a whole number that `f64` holds.
        const TERMS: u32 = 13;
        const FACTORIAL_INVERSE: Extended = Extended { high: 1.6059043836821613e-10, low: 1.2585294588752098e-26 };
        let n = libm::rint(self.high * LOG2_E);
        let r = self - Self::product(n, LN_2) - Self::product(n, 2.3190468138462996e-17);
        let r = r.scaled(-HALVINGS);
        let (mut sum, mut coefficient) = (r, 1.0);
        for k in (2..=TERMS).rev() {
            coefficient *= f64::from(k);
            sum = (sum + coefficient.into()) * r;
        }
        (n as i32, (0..HALVINGS).fold(sum * FACTORIAL_INVERSE, |e, _| e * (e + 2.0.into())))
    }

    /// `self` · 2ⁿ
    pub(super) fn scaled(self, n: i32) -> Self {
        Self { high: libm::scalbn(self.high, n), low: libm::scalbn(self.low, n) }
    }
}

impl<T: Part> From<T> for Extended<T> {
    #[inline(always)]
    fn from(high: T) -> Self {
        Self { high, low: T::from(0.0) }
    }
}

impl<T: Part> Neg for Extended<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl<T: Part> Add for Extended<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        Self::sum(sum.high, sum.low + (self.low + other.low))
    }
}

impl<T: Part> Sub for Extended<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<T: Part> Mul for Extended<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = self.times(other);
        Self::sum(product.high, product.low)
    }
}
