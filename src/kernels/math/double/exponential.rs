//! Exponentials, as 2ⁿ·eʳ with x = n·ln 2 + r.

use std::f64::consts::{LN_2, LOG2_E};

use super::{LN_2_HIGH, LN_2_LOW, Long, ROUNDER, scaled, splat};
use crate::kernels::math::polynomial::polynomial;
use crate::simd::f64x2;
use crate::simd::float::Bounded;

const UNDERFLOW: f64 = -746.0;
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

/// eˣ, within 1.0 ULP.
#[inline(always)]
pub(crate) fn exp(x: f64x2) -> f64x2 {
    let (rounded, rest) = exp_parts(x.at_least(splat(UNDERFLOW)).at_most(splat(OVERFLOW)), ROUNDER + 2.0 * 1023.0);
    let first = (rounded.to_bits() >> 1) << 52;
    let second = (rounded.to_bits() << 52) - first;
    (rest + splat(1.0)) * f64x2::from_bits(first) * f64x2::from_bits(second)
}

/// 2⁶⁴·eˣ for x ≤ 0.
#[inline(always)]
pub(crate) fn lifted_exp(x: f64x2) -> f64x2 {
    const VANISHES: f64 = -753.5;
    let (rounded, rest) = exp_parts(x.at_least(splat(VANISHES)), ROUNDER + 1023.0 + 64.0);
    (rest + splat(1.0)) * f64x2::from_bits(rounded.to_bits() << 52)
}

/// `n + rounder` and eʳ − 1, where x = n·ln 2 + r.
#[inline(always)]
fn exp_parts(x: f64x2, rounder: f64) -> (f64x2, f64x2) {
    let rounded = x * splat(LOG2_E) + splat(rounder);
    let n = rounded - splat(rounder);
    let r = x - n * splat(LN_2_HIGH) - n * splat(LN_2_LOW);
    (rounded, r + r * r * polynomial(r, EXP_TAIL))
}

/// `n` and eʳ − 1, where `large + small` = n·ln 2 + r without that sum being rounded.
#[inline(always)]
pub(super) fn exp_of_sum(large: f64x2, small: f64x2) -> (f64x2, f64x2) {
    let n = (large + small) * splat(LOG2_E) + splat(ROUNDER) - splat(ROUNDER);
    let r = (large - n * splat(LN_2_HIGH)) + (small - n * splat(LN_2_LOW));
    (n, r + r * r * polynomial(r, EXP_TAIL))
}

/// eˣ, which is rounded only once unless it is subnormal.
#[inline(never)]
pub(super) fn exp_of_long(high: f64x2, low: f64x2) -> f64x2 {
    let bounded = high.at_least(splat(UNDERFLOW)).at_most(splat(OVERFLOW));
    let n = bounded * splat(LOG2_E) + splat(ROUNDER) - splat(ROUNDER);
    let r = Long::sum(bounded - n * splat(LN_2_HIGH), (low & bounded.simd_eq(high)) - n * splat(LN_2_LOW));
    let head = Long::ordered_sum(splat(1.0), r.high);
    let tail = r.high * r.high * polynomial(r.high, EXP_TAIL);
    scaled(head.high + (tail + (head.low + r.low * head.high)), n)
}

/// 2ˣ, within 0.8 ULP.
#[inline(always)]
pub(crate) fn exp2(x: f64x2) -> f64x2 {
    const LN_2_REST: f64 = 2.3190468138462996e-17;
    let t = Long::product(x, splat(LN_2));
    exp_of_long(t.high, t.low + x * splat(LN_2_REST))
}
