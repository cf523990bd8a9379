//! Functions of two `f64` lanes, by the methods of their namesakes in `single`.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::polynomial::polynomial;
use crate::simd::float::Bounded;
use crate::simd::{f64x2, u64x2};

/// Adding this rounds a value below 2⁵¹ to an integer, which then stands in the low bits of the sum.
pub(crate) const ROUNDER: f64 = (3_u64 << 51) as f64;
/// ln 2 in two parts. The first is short enough for its product with an exponent to be exact.
pub(super) const LN_2_HIGH: f64 = 0.6931471805601177;
pub(super) const LN_2_LOW: f64 = -1.7239444525614835e-13;
/// eʳ = 1 + r + r²·P(r)
pub(super) const EXP_TAIL: [f64; 10] = [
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
/// 2·artanh(s) = 2s + s³·P(s²)
const LOG_TAIL: [f64; 7] = [
    0.6666666666666734,
    0.39999999999416647,
    0.28571428742033284,
    0.22222198603693127,
    0.18183562966994518,
    0.15314080760164275,
    0.14795684919238836,
];

#[inline(always)]
fn splat(value: f64) -> f64x2 {
    f64x2::splat(value)
}

/// eˣ, within 1.0 ULP.
#[inline(always)]
pub(crate) fn exp(x: f64x2) -> f64x2 {
    const UNDERFLOW: f64 = -746.0;
    const OVERFLOW: f64 = 710.0;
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

/// ln x, within 1.5 ULP.
#[inline(always)]
pub(crate) fn log(x: f64x2) -> f64x2 {
    if (x.simd_ge(splat(f64::MIN_POSITIVE)) & x.simd_lt(splat(f64::INFINITY))).all() {
        let (exponent, mantissa) = split_exponent(x);
        log_of_parts(exponent, mantissa)
    } else {
        log_of_any(x)
    }
}

/// A positive normal `x` as a whole exponent and a mantissa between √½ and √2.
#[inline(always)]
pub(super) fn split_exponent(x: f64x2) -> (f64x2, f64x2) {
    let shifted = x.to_bits() + u64x2::splat(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64x2::from_bits((shifted >> 52) | u64x2::splat(ROUNDER.to_bits())) - splat(ROUNDER + 1023.0);
    let mantissa = (shifted & u64x2::splat((1 << 52) - 1)) + u64x2::splat(FRAC_1_SQRT_2.to_bits());
    (exponent, f64x2::from_bits(mantissa))
}

#[inline(always)]
fn log_of_parts(exponent: f64x2, mantissa: f64x2) -> f64x2 {
    let f = mantissa - splat(1.0);
    let s = f / (mantissa + splat(1.0));
    let z = s * s;
    exponent * splat(LN_2) + (f - s * (f - z * polynomial(z, LOG_TAIL)))
}

#[cold]
#[inline(never)]
fn log_of_any(x: f64x2) -> f64x2 {
    let subnormal = x.simd_lt(splat(f64::MIN_POSITIVE));
    let (exponent, mantissa) = split_exponent(subnormal.select(x * splat((1_u64 << 54) as f64), x));
    let result = log_of_parts(exponent - (subnormal & splat(54.0)), mantissa);
    let result = x.simd_lt(splat(f64::INFINITY)).select(result, x);
    let result = x.simd_eq(splat(0.0)).select(splat(f64::NEG_INFINITY), result);
    x.simd_lt(splat(0.0)).select(splat(f64::NAN), result)
}
