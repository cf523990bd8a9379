//! Numbers of about 104 bits, for the few steps where 53 are too few.

use std::f64::consts::{LN_2, LOG2_E};
use std::ops::{Add, Mul, Neg, Sub};

/// The sum of two `f64`, of which `high` is the nearest to the whole.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extended {
    pub(super) high: f64,
    pub(super) low: f64,
}

impl Extended {
    /// `a + b` exactly.
    pub(super) fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// `a · b` exactly, by Dekker's halving of each factor.
    pub(super) fn product(a: f64, b: f64) -> Self {
        let halves = |x: f64| {
            let spread = x * ((1 << 27) + 1) as f64;
            let head = spread - (spread - x);
            (head, x - head)
        };
        let (high, (a_head, a_rest), (b_head, b_rest)) = (a * b, halves(a), halves(b));
        Self { high, low: a_head * b_head - high + a_head * b_rest + a_rest * b_head + a_rest * b_rest }
    }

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

impl From<f64> for Extended {
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Neg for Extended {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Add for Extended {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        Self::sum(sum.high, sum.low + (self.low + other.low))
    }
}

impl Sub for Extended {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Extended {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = Self::product(self.high, other.high);
        Self::sum(product.high, product.low + (self.high * other.low + self.low * other.high))
    }
}
