//! Exponentials, as 2ⁿ·eʳ with x = n·ln 2 + r, and the hyperbolic functions that are sums of two.

use std::f64::consts::{LN_2, LOG2_E};

use super::{LN_2_HIGH, LN_2_LOW, Long, ROUNDER, scaled, sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::f64x2;
use crate::simd::float::Bounded;

/// Here both factors of 2ⁿ are zero, which spares a slow underflow.
pub(super) const VANISHES: f64 = -1418.0;
const OVERFLOW: f64 = 710.0;
/// eʳ = 1 + r + r²·P(r)
const EXP_TAIL: [f64; 10] = [
    0.5000000000000011,
    0.1666666666666643,
    0.04166666666652689,
    0.008333333333483624,
    0.0013888888944380213,
    0.00019841269529744142,
    2.4801492396063978e-05,
    2.7557565842273004e-06,
    2.763048031509574e-07,
    2.5006531841378893e-08,
];
/// eʳ = 1 + r + r²/2 + r³·P(r), to more digits.
const EXPM1_TAIL: [f64; 10] = [
    0.16666666666666677,
    0.04166666666666662,
    0.008333333333321466,
    0.0013888888888915752,
    0.00019841269886475025,
    2.4801587253706416e-05,
    2.7557243902012558e-06,
    2.755733929738331e-07,
    2.510913363593e-08,
    2.0893587830893015e-09,
];
/// sinh x = x + x³·P(x²), up to 1.
const SINH_TAIL: [f64; 7] = [
    0.16666666666666669,
    0.008333333333332969,
    0.0001984126984153284,
    2.7557319129808467e-06,
    2.5052126949654293e-08,
    1.6056993221611614e-10,
    7.766116394255234e-13,
];

/// eˣ, within 1.0 ULP.
#[inline(always)]
pub(crate) fn exp(x: f64x2, stage: &mut Stage) -> f64x2 {
    let (rounded, rest) =
        exp_parts(x.at_least(splat(VANISHES)).at_most(splat(OVERFLOW)), ROUNDER + 2.0 * 1023.0, stage);
    let first = (rounded.to_bits() >> 1) << 52;
    let second = (rounded.to_bits() << 52) - first;
    (rest + splat(1.0)) * f64x2::from_bits(first) * f64x2::from_bits(second)
}

/// 2⁶⁴·eˣ for x ≤ 0.
#[inline(always)]
pub(crate) fn lifted_exp(x: f64x2, stage: &mut Stage) -> f64x2 {
    const LIFTED_VANISHES: f64 = -753.5;
    let (rounded, rest) = exp_parts(x.at_least(splat(LIFTED_VANISHES)), ROUNDER + 1023.0 + 64.0, stage);
    (rest + splat(1.0)) * f64x2::from_bits(rounded.to_bits() << 52)
}

/// `n + rounder` and eʳ − 1, where x = n·ln 2 + r.
#[inline(always)]
fn exp_parts(x: f64x2, rounder: f64, stage: &mut Stage) -> (f64x2, f64x2) {
    let rounded = x * splat(LOG2_E) + splat(rounder);
    let n = rounded - splat(rounder);
    let [rounded, r] = stage.cut([rounded, x - n * splat(LN_2_HIGH) - n * splat(LN_2_LOW)]);
    (rounded, r + r * r * polynomial(r, EXP_TAIL))
}

/// `n` and eʳ − 1, where `large + small` = n·ln 2 + r without that sum being rounded.
#[inline(always)]
pub(super) fn exp_of_sum(large: f64x2, small: f64x2, stage: &mut Stage) -> (f64x2, f64x2) {
    let n = (large + small) * splat(LOG2_E) + splat(ROUNDER) - splat(ROUNDER);
    let [n, r] = stage.cut([n, (large - n * splat(LN_2_HIGH)) + (small - n * splat(LN_2_LOW))]);
    (n, stage.cut([r + r * r * polynomial(r, EXP_TAIL)])[0])
}

/// `n` and `r`, where `high + low` = n·ln 2 + r.
#[inline(always)]
fn long_reduction(high: f64x2, low: f64x2, stage: &mut Stage) -> (f64x2, Long) {
    let n = high * splat(LOG2_E) + splat(ROUNDER) - splat(ROUNDER);
    let r = Long::sum(high - n * splat(LN_2_HIGH), low - n * splat(LN_2_LOW));
    let [n, high, low] = stage.cut([n, r.high, r.low]);
    (n, Long { high, low })
}

/// eˣ, which is rounded only once unless it is subnormal.
#[inline(always)]
pub(super) fn exp_of_long(high: f64x2, low: f64x2, stage: &mut Stage) -> f64x2 {
    let bounded = high.at_least(splat(VANISHES)).at_most(splat(OVERFLOW));
    let (n, r) = long_reduction(bounded, low & bounded.simd_eq(high), stage);
    let head = Long::ordered_sum(splat(1.0), r.high);
    let tail = r.high * r.high * polynomial(r.high, EXP_TAIL);
    scaled(head.high + (tail + (head.low + r.low * head.high)), n)
}

/// 2ˣ, within 0.8 ULP.
#[inline(always)]
pub(crate) fn exp2(x: f64x2, stage: &mut Stage) -> f64x2 {
    const LN_2_REST: f64 = 2.3190468138462996e-17;
    let t = Long::product(x, splat(LN_2));
    exp_of_long(t.high, t.low + x * splat(LN_2_REST), stage)
}

/// eˣ − 1, as 2ⁿ·((1 − 2⁻ⁿ) + (eʳ − 1)), within 0.9 ULP.
#[inline(always)]
pub(crate) fn expm1(x: f64x2, stage: &mut Stage) -> f64x2 {
    /// Below this the result rounds to −1, and from this `n` up 2⁻ⁿ is lost beside 1.
    const SATURATED: f64 = -40.0;
    const NEGLIGIBLE: f64 = 128.0;
    let (n, r) = long_reduction(x.at_least(splat(SATURATED)).at_most(splat(OVERFLOW)), splat(0.0), stage);
    let inverse = f64x2::from_bits((splat(ROUNDER + 1023.0) - n.at_most(splat(NEGLIGIBLE))).to_bits() << 52);
    let (start, square) = (Long::sum(splat(1.0), -inverse), r.high * r.high);
    let linear = Long::sum(start.high, r.high);
    let head = Long::ordered_sum(linear.high, splat(0.5) * square);
    let rest = square * r.high * polynomial(r.high, EXPM1_TAIL) + (r.low + r.low * r.high);
    scaled(head.high + (rest + (head.low + linear.low + start.low)), n) | sign_of(x)
}

/// eᵃ / 2, which is finite a little longer than eᵃ.
#[inline(always)]
fn half_exp(a: f64x2, stage: &mut Stage) -> f64x2 {
    let Long { high, low } = Long::sum(a, splat(-LN_2_HIGH));
    let half = exp_of_long(high, low - splat(LN_2_LOW), stage);
    stage.cut([half])[0]
}

/// sinh x, within 1.8 ULP.
#[inline(always)]
pub(crate) fn sinh(x: f64x2, stage: &mut Stage) -> f64x2 {
    let (a, z) = (x.abs(), x * x);
    let half = half_exp(a, stage);
    a.simd_lt(splat(1.0)).select(a + a * z * polynomial(z, SINH_TAIL), half - splat(0.25) / half) | sign_of(x)
}

/// cosh x, within 1.3 ULP.
#[inline(always)]
pub(crate) fn cosh(x: f64x2, stage: &mut Stage) -> f64x2 {
    let half = half_exp(x.abs(), stage);
    half + splat(0.25) / half
}
