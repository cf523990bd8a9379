//! Logarithms, as e·ln 2 + 2·artanh(s) with x = 2ᵉ·(1 + s) / (1 − s), and the inverse hyperbolic functions.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_E};

use super::{LN_2_HIGH, LN_2_LOW, Long, ROUNDER, choose_long, cut_long, scaled, sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::extended::Extended;
use crate::kernels::math::log_limits::limit_of_log;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::float::Real;
use crate::simd::{f64x2, u64x2};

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
/// 2·artanh(s) = 2s + s³·(⅔ + s²·P(s²))
const LONG_LOG_TAIL: [f64; 8] = [
    0.3999999999999998,
    0.2857142857144379,
    0.22222222217807144,
    0.18181818841587216,
    0.15384558598771497,
    0.1333625795358075,
    0.11675911012993882,
    0.11980700046678615,
];
const TWO_THIRDS: Extended = Extended { high: 2.0 / 3.0, low: 3.700743415417188e-17 };
/// Below this, an odd function with a slope of 1 rounds to its argument.
const TINY: f64 = 1e-9;

/// ln x, within 1.5 ULP.
#[inline(always)]
pub(crate) fn log(x: f64x2, stage: &mut Stage) -> f64x2 {
    let (exponent, mantissa) = split_exponent(x);
    let logarithm = log_of_parts(exponent, mantissa, stage);
    let is_normal = x.simd_ge(splat(f64::MIN_POSITIVE)) & x.is_bounded();
    if !stage.is_reached() || is_normal.all() {
        return logarithm;
    }
    let is_subnormal = x.simd_gt(splat(0.0)) & x.simd_lt(splat(f64::MIN_POSITIVE));
    if is_subnormal.any() { log_of_any(x) } else { is_normal.select(logarithm, limit_of_log(x)) }
}

/// A positive normal `x` as a whole exponent and a mantissa between √½ and √2.
#[inline(always)]
pub(crate) fn split_exponent(x: f64x2) -> (f64x2, f64x2) {
    let shifted = x.to_bits() + u64x2::splat(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64x2::from_bits((shifted >> 52) | u64x2::splat(ROUNDER.to_bits())) - splat(ROUNDER + 1023.0);
    let mantissa = (shifted & u64x2::splat((1 << 52) - 1)) + u64x2::splat(FRAC_1_SQRT_2.to_bits());
    (exponent, f64x2::from_bits(mantissa))
}

#[inline(always)]
fn log_of_parts(exponent: f64x2, mantissa: f64x2, stage: &mut Stage) -> f64x2 {
    let f = mantissa - splat(1.0);
    let [exponent, f, s] = stage.cut([exponent, f, f / (mantissa + splat(1.0))]);
    let z = s * s;
    exponent * splat(LN_2) + (f - s * (f - z * polynomial(z, LOG_TAIL)))
}

#[cold]
#[inline(never)]
fn log_of_any(x: f64x2) -> f64x2 {
    let (exponent, mantissa) = split_any_exponent(x);
    with_limits(x, log_of_parts(exponent, mantissa, &mut Stage::whole()), &Stage::whole())
}

/// [`split_exponent`], also for a subnormal `x`.
#[inline(always)]
pub(super) fn split_any_exponent(x: f64x2) -> (f64x2, f64x2) {
    let subnormal = x.simd_lt(splat(f64::MIN_POSITIVE));
    let (exponent, mantissa) = split_exponent(subnormal.select(x * splat((1_u64 << 54) as f64), x));
    (exponent - (subnormal & splat(54.0)), mantissa)
}

/// Corrects a `logarithm` of `x` where that is not positive and finite.
#[inline(always)]
fn with_limits(x: f64x2, logarithm: f64x2, stage: &Stage) -> f64x2 {
    let is_ordinary = x.simd_gt(splat(0.0)) & x.is_bounded();
    if stage.is_reached() && !is_ordinary.all() { is_ordinary.select(logarithm, limit_of_log(x)) } else { logarithm }
}

/// e·ln 2 + ln(1 + f), to 56 bits. The low part has a twentieth of it, so that nothing waits for the series.
#[inline(always)]
fn long_log(exponent: f64x2, f: f64x2, stage: &mut Stage) -> Long {
    let [exponent, f, s] = stage.cut([exponent, f, f / (splat(2.0) + f)]);
    let (z, square) = (s * s, Long::product(f, f));
    let head = Long::ordered_sum(f, splat(-0.5) * square.high);
    let sum = Long::ordered_sum(exponent * splat(LN_2_HIGH), head.high);
    let small = sum.low + head.low + (exponent * splat(LN_2_LOW) - (splat(0.5) - splat(0.5) * s) * square.low);
    let [high, small, square] = stage.cut([sum.high, small, square.high]);
    Long { high, low: small + s * (splat(0.5) * square + z * polynomial(z, LOG_TAIL)) }
}

/// The logarithm of `high + low`.
#[inline(always)]
fn log_of_sum(high: f64x2, low: f64x2, stage: &mut Stage) -> f64x2 {
    let (exponent, mantissa) = split_exponent(high);
    let f = Long::ordered_sum(mantissa - splat(1.0), scaled(low, -exponent));
    let [exponent, f, correction] = stage.cut([exponent, f.high, f.low / mantissa]);
    let log = long_log(exponent, f, stage);
    with_limits(high, log.high + (log.low + correction), stage)
}

/// The same in one copy, for the rarer functions.
#[inline(never)]
fn whole_log_of_sum(high: f64x2, low: f64x2) -> f64x2 {
    log_of_sum(high, low, &mut Stage::whole())
}

/// The logarithm of a positive `x`, to 64 bits.
#[inline(always)]
pub(super) fn longer_log(x: f64x2, stage: &mut Stage) -> Long {
    let (exponent, mantissa) = split_any_exponent(x);
    let s = Long::from(mantissa - splat(1.0)).over(Long::sum(mantissa, splat(1.0)));
    let [exponent, high, low] = stage.cut([exponent, s.high, s.low]);
    let s = Long { high, low };
    let z = s.times(s);
    let factor = Long::ordered_sum(splat(TWO_THIRDS.high), z.high * polynomial(z.high, LONG_LOG_TAIL));
    let [high, low, z_high, z_low] =
        stage.cut([factor.high, factor.low + splat(TWO_THIRDS.low) + splat(0.4) * z.low, z.high, z.low]);
    let tail = cut_long(s.times(Long { high: z_high, low: z_low }).times(Long { high, low }), stage);
    let head = Long::ordered_sum(exponent * splat(LN_2_HIGH), s.high + s.high);
    let sum = Long::ordered_sum(head.high, tail.high);
    Long::ordered_sum(sum.high, sum.low + head.low + (s.low + s.low + tail.low + exponent * splat(LN_2_LOW)))
}

#[inline(always)]
fn log_times(x: f64x2, factor: Extended, stage: &mut Stage) -> f64x2 {
    let (exponent, mantissa) = split_any_exponent(x);
    let log = long_log(exponent, mantissa - splat(1.0), stage);
    let log = cut_long(log, stage);
    let head = Long::product(log.high, splat(factor.high));
    let rest = head.low + (log.high + log.low) * splat(factor.low);
    with_limits(x, head.high + (rest + log.low * splat(factor.high)), stage)
}

/// log₂ x, within 0.8 ULP.
#[inline(always)]
pub(crate) fn log2(x: f64x2, stage: &mut Stage) -> f64x2 {
    log_times(x, Extended { high: LOG2_E, low: 2.0355273740931033e-17 }, stage)
}

/// log₁₀ x, within 0.7 ULP.
#[inline(always)]
pub(crate) fn log10(x: f64x2, stage: &mut Stage) -> f64x2 {
    log_times(x, Extended { high: LOG10_E, low: 1.098319650216765e-17 }, stage)
}

/// ln(1 + x), within 0.9 ULP.
#[inline(always)]
pub(crate) fn log1p(x: f64x2, stage: &mut Stage) -> f64x2 {
    let Long { high, low } = Long::sum(splat(1.0), x);
    x.abs().simd_lt(splat(TINY * TINY)).select(x, log_of_sum(high, low, stage))
}

/// ln(a + √(a² + offset)), for a positive `a`.
#[inline(never)]
fn area(a: f64x2, offset: f64) -> f64x2 {
    let is_huge = a.simd_gt(splat(1.0 / TINY));
    let square = Long::product(a, a);
    let under = Long::sum(square.high, splat(offset));
    let root = Long::ordered_sum(under.high, under.low + square.low).root();
    let sum = Long::sum(a, root.high);
    let Long { high, low } = choose_long(is_huge, a.into(), Long { low: sum.low + root.low, ..sum });
    whole_log_of_sum(high, low) + (is_huge & splat(LN_2))
}

/// arsinh x, within 1.8 ULP.
#[inline(always)]
pub(crate) fn arcsinh(x: f64x2, _: &mut Stage) -> f64x2 {
    x.abs().simd_lt(splat(TINY)).select(x, area(x.abs(), 1.0) | sign_of(x))
}

/// arcosh x, within 2.1 ULP.
#[inline(always)]
pub(crate) fn arccosh(x: f64x2, _: &mut Stage) -> f64x2 {
    x.simd_lt(splat(1.0)).select(splat(f64::NAN), area(x, -1.0))
}

/// artanh x, within 1.7 ULP.
#[inline(always)]
pub(crate) fn arctanh(x: f64x2, _: &mut Stage) -> f64x2 {
    let a = x.abs();
    let ratio = Long::from(a + a).over(Long::ordered_sum(splat(1.0), -a));
    let Long { high, low } = Long::sum(splat(1.0), ratio.high);
    let magnitude = splat(0.5) * whole_log_of_sum(high, low + ratio.low);
    a.simd_lt(splat(TINY)).select(x, magnitude | sign_of(x))
}
