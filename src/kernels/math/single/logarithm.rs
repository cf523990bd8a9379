//! Logarithms: write x = 2ⁿ·(1 + f) with 1 + f between √½ and √2. Then ln(1 + f) = 2·artanh(f / (2 + f)).

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_E};

use super::{sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::log_limits::limit_of_log;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::{f32x4, i32x4};

/// 2·artanh(s) = 2s + s³·P(s²)
const LOG_TAIL: [f32; 3] = [0.66666776, 0.39977583, 0.29870808];

/// ln x, within 1.1 ULP.
#[inline(always)]
pub(crate) fn log(x: f32x4, stage: &mut Stage) -> f32x4 {
    let [n, rest] = log_parts(x, stage);
    n * splat(LN_2) + rest
}

/// log₂ x, within 1.9 ULP, and exact for a power of two.
#[inline(always)]
pub(crate) fn log2(x: f32x4, stage: &mut Stage) -> f32x4 {
    let [n, rest] = log_parts(x, stage);
    n + rest * splat(LOG2_E)
}

/// log₁₀ x, within 2.1 ULP, and exact for a power of ten.
#[inline(always)]
pub(crate) fn log10(x: f32x4, stage: &mut Stage) -> f32x4 {
    /// log₁₀ 2 in two parts. The first is short enough for its product with `n` to be exact.
    const HIGH: f32 = 1233.0 / 4096.0;
    const LOW: f32 = (std::f64::consts::LOG10_2 - HIGH as f64) as f32;
    let [n, rest] = log_parts(x, stage);
    n * splat(HIGH) + (n * splat(LOW) + rest * splat(LOG10_E))
}

/// ln(1 + x), within 1.5 ULP.
#[inline(always)]
pub(crate) fn log1p(x: f32x4, stage: &mut Stage) -> f32x4 {
    let sum = splat(1.0) + x;
    let [n, rest] = log_parts(sum, stage);
    // What the sum lost, as a share of it, is NaN where the sum is 0 or infinite.
    let lost = (x - (sum - splat(1.0))) / sum;
    (n * splat(LN_2) + (rest + (lost & lost.simd_eq(lost)))) | sign_of(x)
}

/// `n` and ln(1 + f). Where `x` is not positive and finite, they are its logarithm and some finite number.
#[inline(always)]
fn log_parts(x: f32x4, stage: &mut Stage) -> [f32x4; 2] {
    let mut parts = parts_of_normal(x, stage);
    // One signed comparison finds every lane that is not positive, normal and finite.
    let mut is_unusual = (x.to_bits().cast_signed() + i32x4::splat(1 << 23)).simd_lt(i32x4::splat(2 << 23));
    if stage.is_reached() && is_unusual.any() {
        let is_subnormal = is_subnormal(x);
        if is_subnormal.any() {
            parts = parts_of_positive(x);
            is_unusual ^= is_subnormal.to_bits().cast_signed();
        }
        parts[0] += f32x4::from_bits(is_unusual.cast_unsigned()) & limit_of_log(x);
    }
    parts
}

#[inline(always)]
fn parts_of_normal(x: f32x4, stage: &mut Stage) -> [f32x4; 2] {
    let bits = x.to_bits().cast_signed();
    let n: i32x4 = (bits - i32x4::splat(FRAC_1_SQRT_2.to_bits() as i32)) >> 23;
    let mantissa = f32x4::from_bits((bits - (n << 23_u32)).cast_unsigned());
    let f = mantissa - splat(1.0);
    let [n, f, s] = stage.cut([f32x4::from_i32x4(n), f, f / (mantissa + splat(1.0))]);
    let z = s * s;
    // 2s = f − s·f, which leaves the rounding of `s` in a small term.
    [n, f - s * (f - z * polynomial(z, LOG_TAIL))]
}

#[cold]
#[inline(never)]
fn parts_of_positive(x: f32x4) -> [f32x4; 2] {
    let subnormal = is_subnormal(x);
    let [n, rest] = parts_of_normal(subnormal.select(x * splat((1 << 24) as f32), x), &mut Stage::whole());
    [n - (subnormal & splat(24.0)), rest]
}

#[inline(always)]
fn is_subnormal(x: f32x4) -> f32x4 {
    x.simd_gt(splat(0.0)) & x.simd_lt(splat(f32::MIN_POSITIVE))
}
