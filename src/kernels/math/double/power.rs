//! Powers, cube roots and remainders.

use super::exponential::exp_of_long;
use super::logarithm::{longer_log, split_any_exponent};
use super::{Long, scaled, sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::special_powers::with_special_cases;
use crate::simd::float::{Bounded, Real};
use crate::simd::{f64x2, written_out};

/// xʸ with the special cases of C's `pow`, within 0.9 ULP: a power that `f64` can hold is exact.
#[inline(always)]
pub(crate) fn power(x: f64x2, y: f64x2, stage: &mut Stage) -> f64x2 {
    /// With such an exponent, every base but 1 overflows or vanishes.
    const FAR: f64 = 1e20;
    let (log, bounded) = (longer_log(x.abs(), stage), y.at_least(splat(-FAR)).at_most(splat(FAR)));
    let t = Long::product(log.high, bounded);
    let [high, low] = stage.cut([t.high, t.low + log.low * bounded]);
    let magnitude = exp_of_long(high, low, stage);
    if stage.is_reached() { with_special_cases(magnitude, x, y) } else { magnitude }
}

/// ∛x, within 0.6 ULP: two of Halley's steps from a straight line, and one of Newton's on the exact residual.
#[inline(always)]
pub(crate) fn cbrt(x: f64x2, stage: &mut Stage) -> f64x2 {
    let (exponent, mantissa) = split_any_exponent(x.abs());
    let third = ((exponent + splat(0.5)) * splat(1.0 / 3.0)).floor();
    let a = scaled(mantissa, exponent - splat(3.0) * third);
    let [third, a] = stage.cut([third, a]);
    let mut root = splat(0.83) + splat(0.18) * a;
    written_out!(for _step in ..2 => {
        let cube = root * root * root;
        [root] = stage.cut([root * (cube + a + a) / (cube + cube + a)]);
    });
    let square = Long::product(root, root);
    let cube = Long::product(square.high, root);
    let root = root - (cube.high - a + (cube.low + square.low * root)) / (splat(3.0) * square.high);
    (x.simd_ne(splat(0.0)) & x.abs().is_bounded()).select(scaled(root, third) | sign_of(x), x)
}

/// `a % b`, exactly.
#[inline(never)]
pub(crate) fn truncated_remainder(a: f64x2, b: f64x2) -> f64x2 {
    let (size, divisor) = (a.abs(), b.abs());
    let quotient = (size / divisor).trunc();
    let is_exact = quotient.simd_lt(splat(1e15)) & divisor.simd_gt(splat(1e-250)) & divisor.simd_lt(splat(1e250));
    let whole = Long::product(quotient, divisor);
    let left = size - whole.high - whole.low;
    // The quotient may have been rounded up to a whole number.
    let remainder = (left + (left.simd_lt(splat(0.0)) & divisor)) | sign_of(a);
    if is_exact.all() {
        return remainder;
    }
    // Missing values and zero divisors are too common to go lane by lane.
    let is_defined = size.is_bounded() & divisor.simd_gt(splat(0.0));
    if (is_exact | !is_defined).all() {
        return is_defined.select(remainder, splat(f64::NAN));
    }
    let ([a, other_a], [b, other_b]) = (a.to_array(), b.to_array());
    f64x2::from_array([remainder_of_any(a, b), remainder_of_any(other_a, other_b)])
}

/// The same by long division of the mantissas. Rust's `%` would add a kilobyte to the download.
#[inline(never)]
fn remainder_of_any(a: f64, b: f64) -> f64 {
    /// The bits that a mantissa leaves free in a `u64`.
    const SPARE_BITS: u64 = 11;
    if !a.is_finite() || b.is_nan() || b == 0.0 {
        return f64::NAN;
    } else if a.abs() < b.abs() {
        return a;
    }
    let parts = |x: f64| {
        let exponent = (x.abs().to_bits() >> 52).max(1);
        (x.abs().to_bits() - ((exponent - 1) << 52), exponent)
    };
    let ((dividend, mut exponent), (divisor, least_exponent)) = (parts(a), parts(b));
    let mut left = dividend % divisor;
    while exponent > least_exponent {
        let shift = SPARE_BITS.min(exponent - least_exponent);
        (left, exponent) = ((left << shift) % divisor, exponent - shift);
    }
    (left as f64 * (f64::from_bits(exponent << 52) * f64::EPSILON)).copysign(a)
}
